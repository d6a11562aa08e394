"""Operands: by the names that the instruction table gives them, and element by element."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import cast

from amdgpu_isel.mir import Instr, Opcode
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.operands import Symbol
from amdgpu_isel.semantics.domain import Bits, UnsupportedError, V, join
from amdgpu_isel.semantics.floats import magnitude, negate
from amdgpu_isel.semantics.state import State
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.instructions import instruction_info

Uses = dict[str, Operand]
Results = Bits | Sequence[Bits]

_LONGEST_CHAIN = 32  # malformed MIR may have a ring

# Source modifiers. A packed source has no ABS, and that bit negates its high half instead.
NEG = 1
ABS = NEG_HI = 2
OP_SEL = 4
OP_SEL_HI = DST_OP_SEL = 8
SEXT = 16


def named_uses(subtarget: Subtarget, instr: Instr) -> Uses:
    info = instruction_info(instr.opcode.name, subtarget.wave_size, subtarget.aligned_vgprs)
    if info is None:
        raise UnsupportedError("the instruction table lacks this opcode")
    if len(instr.uses) < len(info.uses) or len(instr.defs) != len(info.defs):
        raise UnsupportedError("its operands are not those of the instruction table")
    return {use.name: operand for use, operand in zip(info.uses, instr.uses, strict=False)}


def modified(value: V, modifiers: int) -> V:
    if modifiers & ABS:
        value = magnitude(value)
    return negate(value) if modifiers & NEG else value


def listed(results: Results) -> Sequence[Bits]:
    return results if isinstance(results, tuple | list) else [cast(Bits, results)]


def map_elements(state: State[V], instr: Instr, compute: Callable[..., Results]) -> None:
    """Execute an instruction element by element.

    `compute` gets an element of each register, and each immediate as a 32-bit value. Its results
    are zero-extended or truncated to the elements of the instruction's.
    """
    columns = [state.elements(use) for use in instr.uses if not isinstance(use, Symbol)]
    count = max(map(len, columns))
    rows = [compute(*[column[at % len(column)] for column in columns]) for at in range(count)]
    for index, target in enumerate(instr.defs):
        bits = state.bits(target) // count
        state.write(target, cast(V, join([listed(row)[index].zext(bits) for row in rows])))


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
