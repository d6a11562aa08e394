"""Sets one function's explanations for several chips side by side."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from amdgpu_isel.explain.records import Access, Comparison, Explanation, Offset, Outcome
from amdgpu_isel.explain.steps import explain
from amdgpu_isel.mir import Function
from amdgpu_isel.options import Options
from amdgpu_isel.targets.choice import Target

# What differs between chips in the same instruction: sources, numbers and metadata.
_NUMBERING = re.compile(r"[%!]\d+|\$[sv]gpr\w+|(?<= )%[\w.]+")


def compare(
    function: Function, targets: Iterable[Target], options: Options | None = None
) -> Comparison:
    """`explain` for each of `targets`. A chip on which the function fails has a `failure`."""
    if isinstance(targets, str):
        raise TypeError("targets must be a list of chips")
    return side_by_side([explain(function, target, options) for target in targets])


def side_by_side(chips: Sequence[Explanation]) -> Comparison:
    """Like `compare`, for a function that a front end has made anew for each chip."""
    if not chips:
        raise ValueError("there is no chip to compare")
    offsets = tabulate_offsets([chip.accesses for chip in chips])
    differing = tuple(offset for offset in offsets if offset.folds_on_some_only)
    return Comparison(chips[0].function, tuple(chips), differing, _aligned(chips))


def tabulate_offsets(accesses_by_chip: Sequence[Iterable[Access]]) -> list[Offset]:
    """Every constant offset, with what each chip makes of it."""
    groups: dict[tuple[str, int], list[list[Access]]]
    groups = defaultdict(lambda: [[] for _ in accesses_by_chip])
    for column, accesses in enumerate(accesses_by_chip):
        for access in accesses:
            if access.offset:
                groups[access.memory, access.offset][column].append(access)
    return [Offset(*key, tuple(map(_outcome, groups[key]))) for key in sorted(groups)]


def _outcome(accesses: Sequence[Access]) -> Outcome | None:
    if not accesses:
        return None
    unfolded = [access for access in accesses if not access.folds]
    return Outcome(len(accesses), len(accesses) - len(unfolded), (unfolded or accesses)[0])


def _aligned(chips: Sequence[Explanation]) -> tuple[tuple[int | None, ...], ...]:
    """Merges each chip's instructions into the rows so far, as a diff would.

    Earlier passes give each chip code of its own, and number its registers differently.
    """
    rows: list[tuple[str, dict[int, int]]] = []
    for column, chip in enumerate(chips):
        keys = [step.block + _NUMBERING.sub("%", step.text) for step in chip.steps]
        known = [key for key, _ in rows]
        if keys == known:
            matches = [(0, 0, len(keys))]
        else:
            matches = [*SequenceMatcher(None, known, keys).get_matching_blocks()]
        merged: list[tuple[str, dict[int, int]]] = []
        next_row = next_step = 0
        for row, step, size in matches:
            merged += rows[next_row:row]
            merged += [(keys[index], {column: index}) for index in range(next_step, step)]
            next_row, next_step = row + size, step + size
            for index, (key, cells) in enumerate(rows[row:next_row], step):
                merged.append((key, cells | {column: index}))
        rows = merged
    return tuple(tuple(map(cells.get, range(len(chips)))) for _, cells in rows)
