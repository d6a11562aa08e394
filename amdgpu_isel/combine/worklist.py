"""Decides which instruction is looked at next, and sweeps up what a combine leaves dead."""

from __future__ import annotations

from amdgpu_isel.mir.function import MANY_SOURCES, Function, Listener
from amdgpu_isel.mir.instr import Instr, Operand, VReg


class Worklist(Listener):
    """Goes through a function from the top, and back to whatever an edit may have affected."""

    def __init__(self, function: Function, *, sweep: bool) -> None:
        self._stack: list[Instr] = []  # an entry counts while its instruction `is_waiting`
        self._touched: dict[Instr, None] = {}
        self._less_used: dict[VReg, None] = {}
        self._postponed: dict[Instr, list[Operand]] = {}  # each with the operands that it had
        for block in function.post_order():
            for instr in reversed(block):
                if sweep and instr.is_dead:
                    instr.erase()
                else:
                    instr.is_waiting = True
                    self._stack.append(instr)

    def __len__(self) -> int:
        return len(self._stack)

    def take(self) -> Instr | None:
        """The next to look at. What was postponed comes when nothing else waits."""
        while self._stack or self._postponed:
            if not self._stack:
                instr, operands = self._postponed.popitem()
                self._release(operands)
                self._touched[instr] = None
                self.settle()
            elif (instr := self._stack.pop()).is_waiting:
                instr.is_waiting = False
                return instr
        return None

    def _push(self, instr: Instr) -> None:
        if not instr.is_waiting:
            instr.is_waiting = True
            self._stack.append(instr)

    def inserted(self, instr: Instr) -> None:
        self._touched[instr] = None

    def changing(self, instr: Instr) -> None:
        if len(instr.uses) <= MANY_SOURCES:
            self._release(instr.uses)
        elif instr not in self._postponed:  # it is looked at again only when nothing else waits
            self._postponed[instr] = instr.uses.copy()

    def changed(self, instr: Instr) -> None:
        if instr not in self._postponed:
            self._touched[instr] = None

    def erasing(self, instr: Instr) -> None:
        instr.is_waiting = False
        if instr in self._touched:
            del self._touched[instr]
        if self._postponed:
            self._release(self._postponed.pop(instr, []))
        self._release(instr.uses)

    def _release(self, operands: list[Operand]) -> None:
        for operand in operands:
            if type(operand) is VReg:
                self._less_used[operand] = None

    def settle(self) -> None:
        """Take account of the edits since the last call."""
        while self._touched:
            instr = self._touched.popitem()[0]
            if instr.is_dead:
                instr.erase()
                continue
            for result in instr.defs:
                if type(result) is VReg:
                    self._push_users(result)
            self._push(instr)
        while self._less_used:
            reg = self._less_used.popitem()[0]
            source = reg.definition
            if source is None:
                continue
            if source.is_dead:
                source.erase()
                continue
            if len(reg.users) == 1:  # many patterns ask for a sole use
                self._push_users(reg)
            self._push(source)

    def _push_users(self, reg: VReg) -> None:
        for user in reg.users:
            self._push(user)
