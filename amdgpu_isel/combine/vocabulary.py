"""The variables, patterns and conditions that several families of combines share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from amdgpu_isel.analysis.values import constant_of, source_of, splat_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.match import G, TypeSet, extractor, through_copies, variables
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import instruction_prefix
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode

# Registers; numbers; and the instruction below the root, where a rule needs it.
a, b, x, y, z, cond = variables("a b x y z cond")
j, k = variables("j k")
(inner,) = variables("inner")

SCALAR = TypeSet("scalar", lambda ty: ty.is_scalar)
VECTOR = TypeSet("vector", lambda ty: ty.is_vector)
NOT_VECTOR = TypeSet("not a vector", lambda ty: not ty.is_vector)

LOGIC = (G.AND, G.OR, G.XOR)
SHIFTS = (G.SHL, G.LSHR, G.ASHR)
EXTENSIONS = (G.ANYEXT, G.ZEXT, G.SEXT)
UNDEF = through_copies(G.IMPLICIT_DEF)


def each(opcodes: Iterable[Op], *operands: Any) -> list[Op]:
    """The same operands under each of several opcodes."""
    return [opcode(*operands) for opcode in opcodes]


@extractor(size=3, only_on_right=True)
def scalar_const(_: Combiner, reg: VReg) -> int | None:
    """The signed value of an integer constant that is no vector."""
    return None if reg.type.is_vector else constant_of(reg)


@extractor(size=3, only_on_right=True)
def amount(_: Combiner, reg: VReg) -> int | None:
    """The unsigned value of an integer constant, or of every lane of a vector."""
    value = splat_of(reg) if reg.type.is_vector else constant_of(reg)
    return None if value is None else unsigned(value, reg)


def unsigned(value: int, like: VReg) -> int:
    return value & (1 << like.type.element.bits) - 1


def width(instr: Instr) -> int:
    """The bits in each lane of its result."""
    bits: int = instr.defs[0].type.element.bits
    return bits


def source(reg: VReg) -> Instr:
    """The instruction behind a register that has one, past any copies."""
    instr = source_of(reg).definition
    assert instr is not None
    return instr


def opcode_of(reg: VReg) -> Opcode | None:
    return reg.definition.opcode if reg.definition else None


def is_undef(reg: VReg) -> bool:
    return opcode_of(source_of(reg)) is op.G_IMPLICIT_DEF


def flagged(flags: int) -> Callable[[Combiner, Instr], bool]:
    """The condition that the root has all of these flags."""

    def condition(_: Combiner, instr: Instr) -> bool:
        return instr.flags & flags == flags

    condition.__name__ = f"is_{'_'.join(instruction_prefix(flags).split())}"
    return condition


def buildable(opcode: Opcode) -> Callable[[Combiner, Instr], bool]:
    """The condition that an opcode of one type may be built at the root's."""

    def condition(c: Combiner, instr: Instr) -> bool:
        return c.can_build(opcode, instr.defs[0].type)

    condition.__name__ = f"can_build_{opcode.name}"
    return condition
