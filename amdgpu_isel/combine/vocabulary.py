"""The variables, patterns and conditions that several families of combines share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from amdgpu_isel.analysis.values import constant_of, float_splat_of, source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.match import G, TypeSet, const, extractor, float_const, through_copies, variables
from amdgpu_isel.match.patterns import Op, Pattern, as_pattern
from amdgpu_isel.match.terms import Var
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import instruction_prefix
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import COMMUTATIVE, Opcode
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.mir.types import Type, s16, s32, s64

# Registers; numbers; and the instruction below the root, where a rule needs it.
a, b, x, y, z, cond = variables("a b x y z cond")
j, k = variables("j k")
(inner,) = variables("inner")

SCALAR = TypeSet("scalar", lambda ty: ty.is_scalar)

LOGIC = (G.AND, G.OR, G.XOR)
SHIFTS = (G.SHL, G.LSHR, G.ASHR)
EXTENSIONS = (G.ANYEXT, G.ZEXT, G.SEXT)
UNDEF = through_copies(G.IMPLICIT_DEF)
_BUILDS = (op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC)
_CONSTANTS = (op.G_CONSTANT, op.G_FCONSTANT)


def each(opcodes: Iterable[Op], *operands: Any) -> list[Op]:
    """The same operands under each of several opcodes."""
    return [opcode(*operands) for opcode in opcodes]


@extractor(size=3, only_on_right=True)
def scalar_const(_: Combiner, reg: VReg) -> int | None:
    """The signed value of an integer constant that is no vector."""
    return None if reg.type.is_vector else constant_of(reg)


def amount(value: Var) -> Pattern:
    """A constant, read as unsigned."""
    return const(value, signed=False)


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


number_of = float_splat_of
number = float_const


def is_exactly(reg: VReg, value: float) -> bool:
    found = number_of(reg)
    return found is not None and found == FloatConst.of(found.bits, value)


def exactly(value: float) -> Pattern:
    return as_pattern(float(value))


def is_constant(reg: VReg) -> bool:
    """Whether it is an integer or float constant, or a vector of those and undefined lanes."""
    instr = reg.definition
    if instr is not None and instr.opcode in _BUILDS:
        return all(opcode_of(lane) in (*_CONSTANTS, op.G_IMPLICIT_DEF) for lane in instr.uses)
    return instr is not None and instr.opcode in _CONSTANTS


def same_value(first: VReg, second: VReg) -> bool:
    """Whether two registers are one, or come from instructions that are pure and alike."""
    first, second = source_of(first), source_of(second)
    one, other = first.definition, second.definition
    if first is second:
        return True
    if one is None or other is None or one.opcode is not other.opcode or one.uses != other.uses:
        return False
    return (
        one.opcode.is_generic
        and not one.opcode.traits & ~COMMUTATIVE
        and one.opcode is not op.G_FREEZE
        and (first.type, one.flags) == (second.type, other.flags)
        and one.defs.index(first) == other.defs.index(second)
    )


def some_users(reg: VReg) -> list[Instr]:
    """Its first few users. A search of all of them, from each of them, would be quadratic."""
    return list(islice(reg.users, 64))


def is_free_to_truncate(wide: Type, narrow: Type) -> bool:
    return narrow.bits < wide.bits and narrow.bits % 32 == 0


def is_free_to_extend(narrow: Type, wide: Type) -> bool:
    """Whether the zeros come with the narrow operation, or cost what the wide one would."""
    return (narrow, wide) in ((s16, s32), (s16, s64), (s32, s64))


def mask_width(mask: int) -> int:
    """How many ones a run from the lowest bit has; 0 for any other unsigned number."""
    return 0 if mask & mask + 1 else mask.bit_length()


def inner_result(_: Combiner, instr: Instr, inner: Instr) -> VReg:
    """In a result: the register that the instruction named `inner` defines."""
    result: VReg = inner.defs[0]
    return result


def in_same_block(_: Combiner, instr: Instr, inner: Instr) -> bool:
    """After a loop, an SGPR or a lane mask no longer holds what lanes that left early saw."""
    return inner.block is instr.block
