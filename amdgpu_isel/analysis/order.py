"""The order of the instructions within a block that is being edited."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Final

from amdgpu_isel.mir.instr import Instr

_SPACING: Final = 1 << 40


class InstrOrder:
    """Tells which of two instructions of a block comes first, by labels given out on demand.

    Instructions may be inserted freely. One that is erased or moved must be forgotten.
    """

    def __init__(self) -> None:
        self._labels: dict[Instr, int] = {}

    def precedes(self, first: Instr, second: Instr) -> bool:
        labels = self._labels
        if first not in labels:
            self._label_around(first)
        if second not in labels:
            self._label_around(second)
        return labels[first] < labels[second]

    def earliest(self, instrs: Iterable[Instr]) -> Instr:
        return reduce(lambda one, other: one if self.precedes(one, other) else other, instrs)

    def forget(self, instr: Instr) -> None:
        self._labels.pop(instr, None)

    def _label_around(self, instr: Instr) -> None:
        labels = self._labels
        while instr.prev is not None and instr.prev not in labels:
            instr = instr.prev
        low = 0 if instr.prev is None else labels[instr.prev]
        run: list[Instr] = []
        end: Instr | None = instr
        # Taking in neighbours until the gap is roomy keeps relabelling to O(log n), amortised.
        while end is not None and labels.get(end, low) - low <= (len(run) + 1) ** 2:
            run.append(end)
            end = end.next
        step = _SPACING if end is None else (labels[end] - low) // (len(run) + 1)
        for member in run:
            labels[member] = low = low + step
