"""The order of the instructions within a block that is being edited."""

from __future__ import annotations

from typing import Final

from amdgpu_isel.mir.instr import Instr

_SPACING: Final = 1 << 40


class InstrOrder:
    """Tells which of two instructions of a block comes first, by labels given out on demand.

    Instructions may be inserted freely. One that is erased or moved must be forgotten.
    """

    def precedes(self, first: Instr, second: Instr) -> bool:
        if first.order is not self:
            self._label_around(first)
        if second.order is not self:
            self._label_around(second)
        return first.label < second.label

    def earliest(self, instrs: list[Instr]) -> Instr:
        found = instrs[0]
        for instr in instrs[1:]:
            if not self.precedes(found, instr):
                found = instr
        return found

    def forget(self, instr: Instr) -> None:
        instr.order = None

    def _label_around(self, instr: Instr) -> None:
        while instr.prev is not None and instr.prev.order is not self:
            instr = instr.prev
        low = 0 if instr.prev is None else instr.prev.label
        end: Instr | None = instr
        count = 1
        # Taking in neighbours until the gap is roomy keeps relabelling to O(log n), amortised.
        while end is not None and (end.order is not self or end.label - low <= count * count):
            end, count = end.next, count + 1
        step = _SPACING if end is None else (end.label - low) // count
        member: Instr | None = instr
        while member is not None and member is not end:
            low += step
            member.order, member.label = self, low
            member = member.next
