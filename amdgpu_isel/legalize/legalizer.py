"""The legalizer as its users see it."""

from __future__ import annotations

from amdgpu_isel.legalize.actions import perform
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.driver import Driver
from amdgpu_isel.legalize.query import Action, Decision
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.types import Type
from amdgpu_isel.native import mypyc_attr


@mypyc_attr(allow_interpreted_subclasses=True)
class Legalizer(ActionBuilder):
    """Applies a rule set to a function: all of it with `run`, or one action at a time.

    An action that cannot be carried out raises `CannotLegalize`.
    """

    def run(self) -> None:
        """Make every instruction legal, or raise `CompileError`."""
        Driver(self).run()

    def step(self, instr: Instr) -> Action:
        """Carry out the one action that the rules choose for `instr`."""
        decision = self.rules.decide_for(instr)
        perform(self, instr, decision)
        return decision.action

    def widen_scalar(self, instr: Instr, index: int, ty: Type) -> None:
        perform(self, instr, Decision(Action.WIDEN_SCALAR, index, ty))

    def narrow_scalar(self, instr: Instr, index: int, ty: Type) -> None:
        perform(self, instr, Decision(Action.NARROW_SCALAR, index, ty))

    def fewer_elements(self, instr: Instr, index: int, ty: Type) -> None:
        perform(self, instr, Decision(Action.FEWER_ELEMENTS, index, ty))

    def more_elements(self, instr: Instr, index: int, ty: Type) -> None:
        perform(self, instr, Decision(Action.MORE_ELEMENTS, index, ty))

    def bitcast(self, instr: Instr, index: int, ty: Type) -> None:
        perform(self, instr, Decision(Action.BITCAST, index, ty))

    def lower(self, instr: Instr) -> None:
        perform(self, instr, Decision(Action.LOWER))

    def libcall(self, instr: Instr) -> None:
        perform(self, instr, Decision(Action.LIBCALL))
