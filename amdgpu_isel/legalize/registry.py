"""The generic actions, by opcode. The modules of `actions` fill these tables.

An action finds the builder in front of its instruction. It edits the instruction in place, or
defines its results anew, and then the old one is erased for it; one without results it must erase.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

from amdgpu_isel.legalize.query import CannotLegalize
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type

if TYPE_CHECKING:
    from amdgpu_isel.legalize.legalizer import Legalizer

# Gives type `index` of an instruction a new type: `action(legalizer, instr, index, type)`.
Retyping = Callable[["Legalizer", Instr, int, Type], None]
Lowering = Callable[["Legalizer", Instr], None]
_Action = TypeVar("_Action")


class Registry(Generic[_Action]):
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


widens = Registry[Retyping]("widen")
narrows = Registry[Retyping]("narrow")
splits = Registry[Retyping]("split the vectors of")  # fewer elements
pads = Registry[Retyping]("pad the vectors of")  # more elements
bitcasts = Registry[Retyping]("bitcast")
lowers = Registry[Lowering]("lower")
libcalls = Registry[Lowering]("call a library routine for")


def require(condition: object, reason: str = "the action does not cover these types") -> None:
    if not condition:
        raise CannotLegalize(reason)
