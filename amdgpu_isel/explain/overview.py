"""Sums up the comparisons of a file's functions."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

from amdgpu_isel.explain.comparison import tabulate_offsets
from amdgpu_isel.explain.records import Access, Comparison, Counts, Offset


@attrs.frozen
class Overview:
    """Its lists have an entry for each chip, apart from `offsets`.

    `totals` can be compared only over the same functions: the `complete` ones, which every chip
    selects.
    """

    cpus: list[str]
    functions: int
    complete: int
    totals: list[Counts]
    failures: list[int]
    accesses: list[list[Access]]
    offsets: list[Offset]

    @staticmethod
    def of(comparisons: Sequence[Comparison]) -> Overview:
        """`comparisons` must have the same number of chips."""
        columns = list(zip(*(comparison.chips for comparison in comparisons), strict=True))
        complete = [each for each in comparisons if not each.failing]
        accesses = [[access for each in column for access in each.accesses] for column in columns]
        return Overview(
            cpus=[", ".join(dict.fromkeys(each.cpu for each in column)) for column in columns],
            functions=len(comparisons),
            complete=len(complete),
            totals=[
                Counts.of(step for each in complete for step in each.chips[column].steps)
                for column in range(len(columns))
            ],
            failures=[sum(bool(each.failure) for each in column) for column in columns],
            accesses=accesses,
            offsets=tabulate_offsets(accesses),
        )
