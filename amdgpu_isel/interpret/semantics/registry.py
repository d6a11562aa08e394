"""The table from opcode names to what the instructions do."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import TypeAlias

from amdgpu_isel.interpret.values import Value, constant, join
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, Opcode
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.operands import Symbol

Handler: TypeAlias = Callable[[Wave, Instr], None]
Family: TypeAlias = Callable[[re.Match[str]], Handler | None]
Results: TypeAlias = Value | Sequence[Value]

_LONGEST_CHAIN = 32  # malformed MIR may have a ring

_HANDLERS: dict[str, Handler] = {}
_FAMILIES: list[tuple[str, Family]] = []


def register(names: str, handler: Handler) -> None:
    """`names` are opcodes, apart by spaces. Those in lower case are `llvm.amdgcn` intrinsics."""
    for name in names.split():
        name = f"llvm.amdgcn.{name}" if name[0].islower() else name
        assert name not in _HANDLERS, name
        _HANDLERS[name] = handler


def executes(names: str) -> Callable[[Handler], Handler]:
    def decorate(handler: Handler) -> Handler:
        register(names, handler)
        return handler

    return decorate


def family(pattern: str) -> Callable[[Family], Family]:
    """Register a function that makes the handler of an opcode from the parts of its name."""

    def decorate(make: Family) -> Family:
        _FAMILIES.append((pattern, make))
        return make

    return decorate


@cache
def handler_for(name: str) -> Handler | None:
    if name in _HANDLERS:
        return _HANDLERS[name]
    for pattern, make in _FAMILIES:
        if (parts := re.fullmatch(pattern, name)) and (handler := make(parts)):
            return handler
    return None


def listed(results: Results) -> Sequence[Value]:
    return [results] if isinstance(results, Value) else results


def elements(wave: Wave, operand: Operand) -> list[Value]:
    """The elements of a vector register; anything else is its own only element."""
    value = wave.read(operand)
    ty = getattr(register_of(operand), "type", None)
    return value.split(ty.element.bits) if ty and ty.is_vector else [value]


def map_elements(wave: Wave, instr: Instr, compute: Callable[..., Results]) -> None:
    """Execute an instruction element by element.

    `compute` gets an element of each register, and each immediate as a 32-bit value. Its results
    are zero-extended or truncated to the elements of the instruction's.
    """
    columns = [
        [constant(32, operand)] if type(operand) is int else elements(wave, operand)
        for operand in instr.uses
        if not isinstance(operand, Symbol)
    ]
    count = max(map(len, columns))
    rows = [compute(*[column[at % len(column)] for column in columns]) for at in range(count)]
    for index, target in enumerate(instr.defs):
        bits = wave.bits(target) // count
        parts = [listed(row)[index].zext(bits) for row in rows]
        wave.write(target, join(parts))


def makers(operand: Operand, through: Collection[Opcode]) -> Iterator[Instr]:
    """The definition of a value, then that of its source while they are of those opcodes."""
    for _ in range(_LONGEST_CHAIN):
        if (maker := getattr(operand, "definition", None)) is None:
            return
        yield maker
        if maker.opcode not in through:
            return
        operand = maker.uses[0]


def element_bits(instr: Instr) -> int:
    """The width of an element of the first result."""
    bits: int = register_of(instr.defs[0]).type.element.bits
    return bits
