"""Booleans. A uniform one is 32 bits of an SGPR; one that varies is a lane mask, in the vcc bank.

An `s1` in the sgpr or vgpr bank is only ever the truncation of a wider value.
"""

from __future__ import annotations

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Dest, type_of
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.operands import int_const
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR
from amdgpu_isel.mir.types import s1, s32
from amdgpu_isel.regbank.mapper import Mapper, is_scalar, valu
from amdgpu_isel.regbank.rules import halves


def constant(mapper: Mapper, instr: Instr) -> None:
    """G_CONSTANT and G_IMPLICIT_DEF."""
    if mapper.define(instr, SGPR).type is s1:
        instr.uses = [int_const(32, value.unsigned) for value in instr.uses]
        mapper.widen_result(instr, s32)


def has_scalar_compare(mapper: Mapper, instr: Instr) -> bool:
    predicate, left, _ = instr.uses
    bits, has = left.type.bits, mapper.subtarget.has
    if predicate.is_float:
        return bits in (16, 32) and has("salu-float")
    return bool(bits == 32 or (bits == 64 and predicate.is_equality and has("scalar-compare-eq64")))


def compare(mapper: Mapper, instr: Instr) -> None:
    if is_scalar(instr) and has_scalar_compare(mapper, instr):
        mapper.place(instr, SGPR)
        _widen_flag(mapper, instr, 0)
    else:
        _narrow_flag(mapper, instr, 0)
        valu(mapper, instr)


def carry(mapper: Mapper, instr: Instr) -> None:
    """Additions and subtractions with a carry out, and perhaps one in."""
    has_carry_in = len(instr.uses) == 3
    if is_scalar(instr):
        mapper.expect(instr, (s32, None), ())
        mapper.place(instr, SGPR)
        if has_carry_in:
            _widen_condition(mapper, instr, 2)
        _widen_flag(mapper, instr, 1)
    else:
        if has_carry_in:
            _narrow_condition(mapper, instr, 2)
        _narrow_flag(mapper, instr, 1)
        valu(mapper, instr)


def select(mapper: Mapper, instr: Instr) -> None:
    if all(source.bank == SGPR for source in instr.uses):
        mapper.define(instr, SGPR)
        _widen_condition(mapper, instr, 0)
        return
    _narrow_condition(mapper, instr, 0)
    if instr.defs[0].type.bits == 64:
        halves.select(mapper, instr)
    else:
        mapper.define(instr, VGPR)
        mapper.read(instr, (VCC, VGPR, VGPR))


def branch(mapper: Mapper, instr: Instr) -> None:
    if instr.uses[0].bank == SGPR:
        _widen_condition(mapper, instr, 0)
    else:
        _narrow_condition(mapper, instr, 0)
        mapper.read(instr, (VCC,))


# Legal code may hold a condition or a flag as an `s1`, or as an `s32` that is 0 or 1. The scalar
# unit takes only the wide form, and the vector unit only the narrow one.


def _widen_flag(mapper: Mapper, instr: Instr, index: int) -> None:
    if instr.defs[index].type is s1:
        mapper.widen_result(instr, s32, index)
    elif instr.defs[index].type is not s32:
        raise mapper.refusal(instr, "its boolean result must be s1 or s32")


def _narrow_flag(mapper: Mapper, instr: Instr, index: int) -> None:
    if instr.defs[index].type is s32:
        wide, mask = mapper.define(instr, VGPR, index), mapper.new(s1, VCC)
        instr.set_def(index, mask)
        mapper.after(instr).bank = VGPR
        extend_boolean(mapper, op.G_ZEXT, mask, wide)


def _narrow_condition(mapper: Mapper, instr: Instr, index: int) -> None:
    wide = instr.uses[index]
    if wide.type is s32:
        bit = mapper.new(s1, wide.bank or VGPR)
        instr.set_use(index, mapper.before(instr).build(op.G_TRUNC, bit, wide))


def _widen_condition(mapper: Mapper, instr: Instr, index: int) -> None:
    if instr.uses[index].type is s1:
        wide = mapper.before(instr).build(op.G_ZEXT, mapper.new(s32, SGPR), instr.uses[index])
        instr.set_use(index, wide)


def logic(mapper: Mapper, instr: Instr) -> None:
    """AND, OR and XOR of booleans: on lane masks, or else on 32 bits."""
    sources = {source.bank or VCC for source in instr.uses}
    bank = instr.defs[0].bank or (VGPR if VGPR in sources else VCC if VCC in sources else SGPR)
    if bank == VCC:
        mapper.place(instr, VCC)
        return
    mapper.define(instr, bank)
    mapper.before(instr).bank = bank
    instr.update(uses=[extend_boolean(mapper, op.G_ANYEXT, source) for source in instr.uses])
    mapper.widen_result(instr, s32)


def extend_boolean(mapper: Mapper, extend: Opcode, source: VReg, dest: Dest = s32) -> VReg:
    """A boolean as 32 bits. A lane mask can only be read by a select."""
    if source.bank != VCC:
        return mapper.build(extend, dest, source)
    true = mapper.constant(type_of(dest), -1 if extend is op.G_SEXT else 1)
    return mapper.build(op.G_SELECT, dest, source, true, mapper.constant(type_of(dest), 0))


def extend_mask(mapper: Mapper, instr: Instr) -> None:
    extend, (mask,), bits = instr.opcode, instr.uses, instr.defs[0].type.bits
    if mask.type.is_vector or (bits > 32 and bits % 32):
        raise mapper.refusal(instr, "the legalizer should have made it a scalar of whole words")
    result = mapper.replacing(instr, VGPR)
    if result.type is s32:
        extend_boolean(mapper, extend, mask, result)
        return
    low = extend_boolean(mapper, extend, mask)
    if result.type.bits < 32:
        mapper.build(op.G_TRUNC, result, low)
    else:
        high = mapper.copy(s32, low) if extend is op.G_SEXT else halves.above(mapper, extend, low)
        mapper.merge(result, [low] + [high] * (result.type.bits // 32 - 1))
