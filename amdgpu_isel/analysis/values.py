"""Looks through copies and casts for the instruction or the constant behind a register."""

from __future__ import annotations

from typing import Final

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import UNTYPED, Instr, VReg
from amdgpu_isel.mir.opcode import COMMUTATIVE, HINT, Opcode
from amdgpu_isel.mir.operands import FLOAT_KINDS, FloatConst, to_signed

_CASTS: Final = (op.G_TRUNC, op.G_SEXT, op.G_ZEXT, op.G_INTTOPTR)
_GIVE_CONSTANTS: Final = {
    *(op.G_CONSTANT, op.G_FCONSTANT, op.COPY, *_CASTS),
    *(op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC),
}
# To follow a longer chain, for each of its readers, would take quadratic time.
_LONGEST_CHAIN: Final = 64


def source_of(reg: VReg) -> VReg:
    """The generic register that `reg` is a copy of, past copies and hints."""
    instr, steps = reg.definition, 0
    while instr is not None and (instr.opcode is op.COPY or instr.opcode.traits & HINT):
        source = instr.uses[0]
        if type(source) is not VReg or source.type is UNTYPED or steps == _LONGEST_CHAIN:
            break
        if instr.implicit:  # it keeps what each lane last saw in a loop, which its source does not
            break
        reg, instr, steps = source, source.definition, steps + 1
    return reg


def defined_by(opcode: Opcode, reg: VReg) -> Instr | None:
    """The instruction behind `reg`, past any copies, if it has that opcode."""
    instr = source_of(reg).definition
    return instr if instr is not None and instr.opcode is opcode else None


def may_give_constant(opcode: Opcode) -> bool:
    """Whether any function here could find a constant behind a register that this defines."""
    return opcode in _GIVE_CONSTANTS or bool(opcode.traits & HINT)


def direct_constant(reg: VReg) -> int | None:
    """The signed value of a register that a G_CONSTANT itself defines."""
    instr = reg.definition
    return instr.uses[0].value if instr is not None and instr.opcode is op.G_CONSTANT else None


def constant_of(reg: VReg, *, floats: bool = False, any_extend: bool = False) -> int | None:
    """The signed value of `reg`, if copies and integer casts lead from it to a constant.

    With `floats`, a G_FCONSTANT counts as its bits. With `any_extend`, G_ANYEXT sign-extends.
    """
    casts: list[Instr] = []
    instr, steps = reg.definition, 0
    while instr is not None and steps <= _LONGEST_CHAIN:
        opcode = instr.opcode
        if opcode is op.G_CONSTANT:
            value: int = instr.uses[0].value
            break
        if opcode is op.G_FCONSTANT and floats:
            value = to_signed(instr.uses[0].pattern, instr.uses[0].bits)
            break
        if opcode is not op.COPY:
            if opcode not in _CASTS and not (any_extend and opcode is op.G_ANYEXT):
                return None
            casts.append(instr)
        instr = instr.uses[0].definition if type(instr.uses[0]) is VReg else None
        steps += 1
    else:
        return None
    for cast in reversed(casts):
        if cast.opcode is op.G_ZEXT or cast.opcode is op.G_INTTOPTR:
            value &= cast.uses[0].type.mask
        value = to_signed(value, cast.defs[0].type.bits)
    return value


def float_constant_of(reg: VReg) -> FloatConst | None:
    instr = defined_by(op.G_FCONSTANT, reg)
    return instr.uses[0] if instr else None


def splat_of(reg: VReg, *, floats: bool = False) -> int | None:
    """Like `constant_of`, and also the value in every element of a vector built from constants."""
    instr = source_of(reg).definition
    if instr is None or instr.opcode not in (op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC):
        return constant_of(reg, floats=floats)
    value, *others = (constant_of(each, floats=floats, any_extend=True) for each in instr.uses)
    if value is None or any(other != value for other in others):
        return None
    return to_signed(value, reg.type.element.bits)


def integer_of(reg: VReg, *, floats: bool = False) -> int | None:
    """The signed value of an integer constant, or of every element of a vector."""
    return splat_of(reg, floats=floats) if reg.type.is_vector else constant_of(reg, floats=floats)


def float_splat_of(reg: VReg) -> FloatConst | None:
    """A half, float or double constant, or that in every element that is not undefined."""
    if not reg.type.is_vector:
        found = float_constant_of(reg)
        return found if found and FLOAT_KINDS.get(found.bits) == found.kind else None
    vector = source_of(reg).definition
    if vector is None or vector.opcode not in (op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC):
        return None
    elements = [_before_any_extension(element) for element in vector.uses]
    numbers = {float_splat_of(e) for e in elements if not defined_by(op.G_IMPLICIT_DEF, e)}
    found = numbers.pop() if len(numbers) == 1 else None
    return found if found and found.bits == reg.type.element.bits else None


def _before_any_extension(reg: VReg) -> VReg:
    instr = reg.definition
    return instr.uses[0] if instr is not None and instr.opcode is op.G_ANYEXT else reg


def are_same_value(first: VReg, second: VReg) -> bool:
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
