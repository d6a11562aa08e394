"""The generic actions, by opcode. The modules beside this one fill these tables.

An action finds the builder in front of its instruction. It edits the instruction in place, or
defines its results anew, and then the old one is erased for it; one without results it must erase.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.query import CannotLegalize
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type

# Gives type `index` of an instruction a new type: `action(legalizer, instr, index, type)`.
Retyping = Callable[[ActionBuilder, Instr, int, Type], None]
Lowering = Callable[[ActionBuilder, Instr], None]
_Action = TypeVar("_Action")


class ActionTable(Generic[_Action]):
    """Called with opcodes, it gives a decorator that enters their action."""

    def __init__(self, verb: str) -> None:
        self._verb = verb
        self.actions: dict[Opcode, _Action] = {}

    def __call__(self, *opcodes: Opcode) -> Callable[[_Action], _Action]:
        def enter(action: _Action) -> _Action:
            assert self.actions.keys().isdisjoint(opcodes), opcodes
            self.actions.update(dict.fromkeys(opcodes, action))
            return action

        return enter

    def __getitem__(self, opcode: Opcode) -> _Action:
        if opcode not in self.actions:
            raise CannotLegalize(f"there is no way to {self._verb} {opcode.name}")
        return self.actions[opcode]


widens = ActionTable[Retyping]("widen")
narrows = ActionTable[Retyping]("narrow")
splits = ActionTable[Retyping]("split the vectors of")  # fewer elements
pads = ActionTable[Retyping]("pad the vectors of")  # more elements
bitcasts = ActionTable[Retyping]("bitcast")
lowers = ActionTable[Lowering]("lower")
libcalls = ActionTable[Lowering]("call a library routine for")


def narrow_after_widening(b: ActionBuilder, instr: Instr, wide: Type, part: Type) -> None:
    """For an action that needs its parts to divide evenly. The widening must be one in place."""
    widens[instr.opcode](b, instr, 0, wide)
    b.before(instr)
    narrows[instr.opcode](b, instr, 0, part)
