"""Lays out each chip's offset ranges, and the code's offsets, on a symmetric logarithmic axis."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import attrs

from amdgpu_isel.explain.records import Access

_MOST_TICKS = 16
_PREFIXES = ("", "K", "M", "G", "T", "P", "E")


@attrs.frozen
class Mark:
    x: float
    folds: bool
    caption: str


@attrs.frozen
class Bar:
    """One range of one chip. Like every position here, `start` and `end` lie in 0..1."""

    cpu: str
    limits: str
    lowest: int
    highest: int
    start: float
    end: float
    marks: list[Mark]


@attrs.frozen
class Picture:
    ticks: list[tuple[float, str]]
    bars: dict[str, list[Bar]]  # by the kind of memory


def lay_out(cpus: Sequence[str], accesses_by_chip: Sequence[Iterable[Access]]) -> Picture | None:
    """A bar for each range that the code uses; None if it has no access to memory."""
    groups: dict[tuple[str, int, str, int, int], dict[tuple[int, bool], Access]] = defaultdict(dict)
    for column, accesses in enumerate(accesses_by_chip):
        for each in accesses:
            key = each.memory, column, each.limits, each.lowest, each.highest
            groups[key].setdefault((each.offset, each.folds), each)
    if not groups:
        return None
    values = [value for key in groups for value in key[3:]]
    values += [offset for group in groups.values() for offset, _ in group]
    left, right = _symlog(min(values)) - 1, _symlog(max(*values, 256)) + 1

    def position(value: int) -> float:
        return (_symlog(value) - left) / (right - left)

    bars: dict[str, list[Bar]] = defaultdict(list)
    for (memory, column, limits, lowest, highest), group in sorted(groups.items()):
        marks = [Mark(position(a.offset), a.folds, str(a)) for a in group.values() if a.offset]
        ends = position(lowest), position(highest)
        bars[memory].append(Bar(cpus[column], limits, lowest, highest, *ends, marks))
    stride = 4 * math.ceil((right - left) / (4 * _MOST_TICKS))
    powers = [sign << power for power in range(stride, 64, stride) for sign in (-1, 1)]
    ticks = [(position(value), _abbreviated(value)) for value in (0, *powers)]
    return Picture([tick for tick in ticks if 0 <= tick[0] <= 1], dict(bars))


def _symlog(value: int) -> float:
    return math.copysign(math.log2(1 + abs(value)), value)


def _abbreviated(power_of_two: int) -> str:
    thousands = max(0, power_of_two.bit_length() - 1) // 10
    return f"{power_of_two >> 10 * thousands}{_PREFIXES[thousands]}"
