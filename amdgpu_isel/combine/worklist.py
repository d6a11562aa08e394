"""Decides which instruction is looked at next, and sweeps up what a combine leaves dead."""

from __future__ import annotations

from amdgpu_isel.mir.function import Function, Listener
from amdgpu_isel.mir.instr import Instr, VReg


class Worklist(Listener):
    """Goes through a function from the top, and back to whatever an edit may have affected."""

    def __init__(self, function: Function, *, sweep: bool) -> None:
        self.waiting: dict[Instr, None] = {}  # a stack without repeats
        self._touched: dict[Instr, None] = {}
        self._less_used: dict[VReg, None] = {}
        for block in function.post_order():
            for instr in reversed(block):
                if sweep and instr.is_dead:
                    instr.erase()
                else:
                    self.waiting[instr] = None

    def inserted(self, instr: Instr) -> None:
        self._touched[instr] = None

    changed = inserted

    def changing(self, instr: Instr) -> None:
        for operand in instr.uses:
            if type(operand) is VReg:
                self._less_used[operand] = None

    def erasing(self, instr: Instr) -> None:
        self.waiting.pop(instr, None)
        self._touched.pop(instr, None)
        self.changing(instr)

    def settle(self) -> None:
        """Take account of the edits since the last call."""
        waiting = self.waiting
        while self._touched:
            instr = self._touched.popitem()[0]
            if instr.is_dead:
                instr.erase()
                continue
            for result in instr.defs:
                if type(result) is VReg:
                    waiting.update(result.users)
            waiting[instr] = None
        while self._less_used:
            reg = self._less_used.popitem()[0]
            source = reg.definition
            if source is None:
                continue
            if source.is_dead:
                source.erase()
                continue
            if len(reg.users) == 1:  # many patterns ask for a sole use
                waiting.update(reg.users)
            waiting[source] = None
