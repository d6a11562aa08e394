"""A minimum and a maximum that hold a value between two bounds: a median, or a clamp."""

from __future__ import annotations

from itertools import permutations

from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import after, nth
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import inner, j, k, x
from amdgpu_isel.match import G, const, float_const, named, root, through_copies, variables
from amdgpu_isel.match.facts import (
    clamps_nan_to_zero,
    flagged,
    flags_of,
    has,
    in_ieee_mode,
    never_nan,
    never_signaling,
    type_of,
)
from amdgpu_isel.match.numbers import is_nan, rank
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir.flags import FAST_MATH, NNAN
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, s64, v2s16

rules = Combines()
combine = rules.combine


low, high = variables("low high")


def bounded(minimum: Op, maximum: Op, least: object, most: object) -> tuple[Op, Op]:
    """`x` held between two bounds: with the maximum first, and with the minimum first."""
    lower, upper = named(low, through_copies(least)), named(high, through_copies(most))
    return (
        minimum[VGPR](named(inner, maximum(x, lower)), upper),
        maximum[VGPR](named(inner, minimum(x, upper)), lower),
    )


_HAS_MEDIAN = (type_of(x) == s32) | (type_of(x) == s16) & has("med3-16")

for minimum, maximum, median, is_signed in (
    (G.SMIN, G.SMAX, G.AMDGPU_SMED3, True),
    (G.UMIN, G.UMAX, G.AMDGPU_UMED3, False),
):
    bounds = const(j, signed=is_signed), const(k, signed=is_signed)
    combine(
        bounded(minimum, maximum, *bounds),
        median(x, low, high, flags=flags_of(root)),
        requires=_HAS_MEDIAN & (j <= k),
        stages=Stage.AFTER_BANKS,
        name="form_median",
    )


@question(Basis.HEURISTIC)
def is_cheap(c: Combiner, bound: VReg, number: FloatConst) -> bool:
    """A minimum or a maximum can hold a literal, but for a median it may need a register."""
    is_inline = c.subtarget.inline_constants(number.pattern, number.bits, "float")
    return bool(is_inline) or not source_of(bound).has_one_use


_SHARED_FLAGS = flags_of(root) & flags_of(inner) & FAST_MATH
# The first of the two drops a NaN, so what the second promises is not about `x`.
_MEETS_NO_NAN = flagged(inner, NNAN) | never_nan(x)
_FLOAT_BOUNDS = float_const(j), float_const(k)
for minimum, maximum in ((G.FMINNUM, G.FMAXNUM), (G.FMINNUM_IEEE, G.FMAXNUM_IEEE)):
    units, spans = bounded(minimum, maximum, 0.0, 1.0), bounded(minimum, maximum, *_FLOAT_BOUNDS)
    for unit, span in zip(units, spans, strict=True):
        clamps = treats_nan_alike = _MEETS_NO_NAN
        if unit.name == "G_FMINNUM_IEEE":  # the maximum has made the lower bound of a quiet NaN
            clamps |= in_ieee_mode() & clamps_nan_to_zero() & never_signaling(x)
            treats_nan_alike |= in_ieee_mode()
        combine(
            unit,
            G.AMDGPU_CLAMP(x, flags=_SHARED_FLAGS),
            requires=clamps,
            stages=Stage.AFTER_BANKS,
            name="form_clamp",
        )
        combine(
            span,
            G.AMDGPU_FMED3(x, low, high, flags=_SHARED_FLAGS),
            requires=[_HAS_MEDIAN, ~is_nan(j) & ~is_nan(k), rank(j) <= rank(k), treats_nan_alike],
            worth=is_cheap(low, j) & is_cheap(high, k),
            stages=Stage.AFTER_BANKS,
            name="form_median",
        )

# Given a signaling NaN, a median is its last operand; given a quiet one, the least of the others.
for operands in permutations((x, 0.0, 1.0)):
    zeroes_nan = in_ieee_mode() & clamps_nan_to_zero()
    if operands[2] is x or operands[2]:
        zeroes_nan &= never_signaling(x)
    combine(
        G.AMDGPU_FMED3(*operands),
        G.AMDGPU_CLAMP(x),
        requires=flagged(root, NNAN) | never_nan(x) | zeroes_nan,
        keeps=FAST_MATH,
        stages=Stage.AFTER_BANKS,
        name="form_clamp",
    )

# Saturating each half to 16 bits gives a word that lies on the same side of both bounds.
_HALVES = G.UNMERGE_VALUES[s32](x)
_PACKED = G.AMDGPU_CVT_PK_I16_I32[v2s16](nth(0, _HALVES), nth(1, _HALVES))
_LEAST, _MOST = G.CONSTANT[s32](j), G.CONSTANT[s32](k)
combine(
    [
        G.TRUNC[s16](G.SMIN[s64](G.SMAX(x, const(j)), const(k))),
        G.TRUNC[s16](G.SMAX[s64](G.SMIN(x, const(k)), const(j))),
    ],
    after(_PACKED, _LEAST, _MOST, G.TRUNC(G.AMDGPU_SMED3[s32](_LEAST, G.BITCAST(_PACKED), _MOST))),
    requires=(j >= -(1 << 15)) & (j < k - 1) & (k < 1 << 15),
    stages=Stage.BEFORE_LEGALIZER,
    name="clamp_long_to_short",
)
