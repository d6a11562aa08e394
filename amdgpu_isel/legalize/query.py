"""What a rule is asked about an instruction, and what it answers."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import Any, Final, NamedTuple

from amdgpu_isel.errors import Error
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import ByOpcode, Opcode
from amdgpu_isel.mir.types import Type, scalar


class CannotLegalize(Error):
    """Raised by an action or a handler, with the reason, before it has changed anything."""


def require(condition: object, reason: str = "the action does not cover these types") -> None:
    if not condition:
        raise CannotLegalize(reason)


class Access(NamedTuple):
    """What rules may know of a memory operand. `align` is in bytes."""

    type: Type
    align: int
    ordering: str = ""


class Query(NamedTuple):
    """`types` has one entry for each digit in the opcode's signature."""

    opcode: Opcode
    types: tuple[Type, ...]
    memory: Access | None = None

    @property
    def access(self) -> Access:
        """The memory operand of an opcode that needs one."""
        if self.memory is None:
            raise CannotLegalize("it has no memory operand")
        return self.memory


class Action(Enum):
    LEGAL = "legal"
    WIDEN_SCALAR = "widen"
    NARROW_SCALAR = "narrow"
    FEWER_ELEMENTS = "split"
    MORE_ELEMENTS = "pad"
    BITCAST = "bitcast"
    LOWER = "lower"
    LIBCALL = "libcall"
    CUSTOM = "custom"
    UNSUPPORTED = "unsupported"


Predicate = Callable[[Query], object]
# Which of the query's types is to change, and to what.
Mutation = Callable[[Query], tuple[int, Type]]
# Takes the `Legalizer` that runs the rules, which may be a target's subclass.
Handler = Callable[[Any, Instr], None]


class Decision(NamedTuple):
    action: Action
    type_index: int = 0
    type: Type | None = None
    handler: Handler | None = None


def type_positions(opcode: Opcode) -> list[tuple[bool, int]]:
    """For each type index: whether a result has that type, and which result or source."""
    positions: dict[str, tuple[bool, int]] = {}
    for is_def, kinds in ((True, opcode.def_kinds), (False, opcode.use_kinds)):
        for position, kind in enumerate(kinds):
            if kind[0].isdigit():
                positions.setdefault(kind[0], (is_def, position))
    return [positions[digit] for digit in sorted(positions)]


_TYPE_POSITIONS: Final = ByOpcode(type_positions)


def query_key(instr: Instr) -> tuple[Any, ...]:
    """A plain tuple that equals the instruction's query, and is much quicker to make."""
    regs: list[VReg] = [
        (instr.defs if is_def else instr.uses)[position]
        for is_def, position in _TYPE_POSITIONS.of(instr.opcode)
    ]
    types = tuple([reg.type for reg in regs])
    if not instr.memory:
        return instr.opcode, types, None
    memory = instr.memory[0]
    return instr.opcode, types, (memory.type or scalar(0), memory.align, memory.ordering)


def query_of(instr: Instr) -> Query:
    opcode, types, memory = query_key(instr)
    return Query(opcode, types, memory and Access(*memory))
