"""The variables, patterns and helpers that several families of combines share."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.match import G, TypeSet, const, through_copies, variables
from amdgpu_isel.match.patterns import Op, Pattern
from amdgpu_isel.match.terms import Var
from amdgpu_isel.mir.generic import G_BUILD_VECTOR
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode

# Registers; numbers; a compare's condition; and the instruction below the root.
a, b, x, y, z, cond = variables("a b x y z cond")
j, k = variables("j k")
predicate, inner = variables("predicate inner")

SCALAR = TypeSet("scalar", lambda ty: ty.is_scalar)
SINGLE = TypeSet("no vector", lambda ty: not ty.is_vector)

LOGIC = (G.AND, G.OR, G.XOR)
SHIFTS = (G.SHL, G.LSHR, G.ASHR)
EXTENSIONS = (G.ANYEXT, G.ZEXT, G.SEXT)
UNDEF = through_copies(G.IMPLICIT_DEF)


def each(opcodes: Iterable[Op], *operands: Any) -> list[Op]:
    """The same operands under each of several opcodes."""
    return [opcode(*operands) for opcode in opcodes]


def amount(value: Var) -> Pattern:
    """A constant, read as unsigned."""
    return const(value, signed=False)


# For the combines that are functions.


def element_bits(instr: Instr) -> int:
    """The bits in each element of its result."""
    bits: int = instr.defs[0].type.element.bits
    return bits


def can_build_vector(c: Combiner, instr: Instr) -> bool:
    ty = instr.defs[0].type
    return c.can_build(G_BUILD_VECTOR, ty, ty.element)


def as_unsigned(value: int, like: VReg) -> int:
    return value & like.type.element.mask


def maker(reg: VReg) -> Instr:
    """The instruction behind a register that has one, past any copies."""
    instr = source_of(reg).definition
    assert instr is not None
    return instr


def opcode_of(reg: VReg) -> Opcode | None:
    return reg.definition.opcode if reg.definition else None


def some_users(reg: VReg) -> list[Instr]:
    """Its first few users. A search of all of them, from each of them, would be quadratic."""
    return list(islice(reg.users, 64))
