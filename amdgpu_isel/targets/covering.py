"""Chooses the fewest bases from which all of some offsets are in an instruction's range."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from amdgpu_isel.targets.offsets import OffsetRange

_WORTH_AN_ARRAY = 64  # answers


def cover(
    reach: OffsetRange, offsets: Sequence[int], *, anywhere: bool = True, batch: bool = False
) -> dict[int, int]:
    """The base for each of `offsets`, which are distinct and ascending.

    The lowest offset without a base is always served next, by the candidate that serves the most
    others. Unless a base may lie `anywhere`, it is one of the offsets and serves only higher ones.
    With `batch`, numpy answers a large matrix of candidates against offsets at once.
    """
    bases: dict[int, int] = {}
    span = reach.highest - reach.lowest
    for start, first in enumerate(offsets):
        if first in bases:
            continue
        near = [o for o in offsets[start : bisect_right(offsets, first + span)] if o not in bases]
        # A round base is the likeliest to serve other blocks too, or to be a stride from the last.
        lower, higher = first - reach.low_part(first), first - reach.lowest
        candidates = (
            [lower, first, higher - reach.low_part(higher), higher] if anywhere else [first]
        )
        rows = _folds(reach, candidates, near, batch)
        base, row = max(
            zip(candidates, rows, strict=True), key=lambda each: each[1][0] * sum(each[1])
        )
        bases |= {offset: base for offset, folds in zip(near, row, strict=True) if folds}
    return bases


def _folds(
    reach: OffsetRange, bases: list[int], offsets: list[int], batch: bool
) -> list[list[bool]]:
    """For each base, which offsets fold from it."""
    if not batch or len(bases) * len(offsets) < _WORTH_AN_ARRAY:
        return [[reach.holds(offset - base) for offset in offsets] for base in bases]
    from amdgpu_isel.targets import arrays

    origin = offsets[0]  # so that nothing comes near the ends of int64
    columns = arrays.offsets([offset - origin for offset in offsets])
    rows = arrays.offsets([base - origin for base in bases])
    matrix: list[list[bool]] = reach.holds(columns - rows[:, None]).tolist()
    return matrix
