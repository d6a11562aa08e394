"""Lowers G_IS_FPCLASS to tests of ranges.

Read as an unsigned number, the magnitude of a float runs through the classes in order: zero,
subnormal, normal, infinite, signaling, quiet. All its bits do so twice, once for each sign. So a
run of neighbouring classes is one range, even if it wraps round.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

from amdgpu_isel.legalize import float_math as classes
from amdgpu_isel.legalize.actions.tables import lowers
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.float_math import format_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg

_NANS = (classes.SIGNALING_NAN, classes.QUIET_NAN)
_POSITIVE = (
    *(classes.POSITIVE_ZERO, classes.POSITIVE_SUBNORMAL),
    *(classes.POSITIVE_NORMAL, classes.POSITIVE_INFINITY, *_NANS),
)
_NEGATIVE = (
    *(classes.NEGATIVE_ZERO, classes.NEGATIVE_SUBNORMAL),
    *(classes.NEGATIVE_NORMAL, classes.NEGATIVE_INFINITY, *_NANS),
)

_Range = tuple[int, int]  # from the first up to the second, which is lower if it wraps round


@lowers(op.G_IS_FPCLASS)
def _lower_class_test(b: ActionBuilder, instr: Instr) -> None:
    dest, (source, mask) = instr.defs[0], instr.uses
    positive, negative = ([bool(mask & bit) for bit in bits] for bits in (_POSITIVE, _NEGATIVE))
    if len({*positive, *negative}) == 1:
        b.constant(dest, int(positive[0]))
        return
    layout = format_of(source.type)
    first_quiet = layout.infinity | layout.smallest_normal >> 1
    starts = [0, 1, layout.smallest_normal, layout.infinity, layout.infinity + 1, first_quiet]
    with_signs = starts + [layout.sign | start for start in starts]

    # What holds for both signs is tested once, on the magnitude, unless that takes more tests.
    either = [one and other for one, other in zip(positive, negative, strict=True)]
    rest = [wanted > done for wanted, done in zip(positive + negative, either * 2, strict=True)]
    of_magnitude, of_bits = _runs(either, starts), _runs(rest, with_signs)
    if len(whole := _runs(positive + negative, with_signs)) <= len(of_magnitude + of_bits):
        of_magnitude, of_bits = [], whole
    tests = [_lies_in(b, source, run, 2 * layout.sign) for run in of_bits]
    if of_magnitude:
        magnitude = b.apply_constant(op.G_AND, source, layout.sign - 1)
        tests += [_lies_in(b, magnitude, run, layout.sign) for run in of_magnitude]
    b.resize(op.G_ZEXT, dest, reduce(partial(b.apply, op.G_OR), tests))


def _runs(wanted: Sequence[bool], starts: Sequence[int]) -> list[_Range]:
    """The classes lie on a circle, and each begins at one of `starts`."""
    edges = [place for place in range(len(wanted)) if wanted[place] != wanted[place - 1]]
    following = edges[1:] + edges[:1]
    return [(starts[a], starts[z]) for a, z in zip(edges, following, strict=True) if wanted[a]]


def _lies_in(b: ActionBuilder, value: VReg, run: _Range, limit: int) -> VReg:
    """`value` is below `limit`."""
    start, end = run[0], run[1] or limit
    is_inside = start < end
    start, end = sorted((start, end))
    if end == start + 1:
        tests, bound = ("ne", "eq"), start
    elif end == limit:
        tests, bound = ("ult", "uge"), start
    else:
        value = b.apply_constant(op.G_SUB, value, start) if start else value
        tests, bound = ("uge", "ult"), end - start
    return b.icmp(tests[is_inside], value, b.constant(value.type, bound))
