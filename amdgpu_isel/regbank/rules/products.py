"""Products of two 32-bit values that are 64 bits wide."""

from __future__ import annotations

from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode, opcode
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, reg_class
from amdgpu_isel.mir.types import s1, s32, s64
from amdgpu_isel.regbank.mapper import Mapper, is_scalar, valu
from amdgpu_isel.regbank.waterfall import first_lane


def extended_multiply(mapper: Mapper, instr: Instr) -> None:
    """A 64-bit multiplication whose factors are known to be extended from 32 bits."""
    mapper.expect(instr, (s64,), (s64, s64))
    if is_scalar(instr):
        for reg in (*instr.defs, *instr.uses):
            reg.bank, reg.reg_class = SGPR, reg_class("sgpr_64")
        instr.update(opcode("S_MUL_U64"))
        return
    valu(mapper, instr)
    result = mapper.replacing(instr, VGPR)
    new_register, pair = mapper.function.new_register, reg_class("vreg_64")
    factors = [
        mapper.build(op.G_TRUNC, new_register(s32, VGPR, reg_class("vgpr_32")), factor)
        for factor in instr.uses
    ]
    zero = mapper.constant(new_register(s64, VGPR, pair), 0)
    is_signed = instr.opcode is op.G_AMDGPU_S_MUL_I64_I32
    mad = op.G_AMDGPU_MAD_I64_I32 if is_signed else op.G_AMDGPU_MAD_U64_U32
    mapper.emit(mad, [result, new_register(reg_class=pair)], [*factors, zero])


def multiply_add(mapper: Mapper, instr: Instr) -> None:
    """Scalar factors are multiplied in the scalar unit, unless the vector unit is as quick."""
    if is_scalar(instr):
        mapper.place(instr, SGPR)
    elif instr.uses[0].bank == instr.uses[1].bank == SGPR and not mapper.subtarget.has(
        "full-rate-64-ops"
    ):
        mapper.define(instr, VGPR)
        mapper.define(instr, VCC, 1)
        mapper.read(instr, (None, None, VGPR))
    else:
        valu(mapper, instr)
        return
    _expand(mapper, instr)


def _expand(mapper: Mapper, instr: Instr) -> None:
    """The second result is bit 64 of the exact sum: the carry, plus both signs when signed."""
    mapper.expect(instr, (s64, s1), (s32, s32, s64))
    (result, overflow), (left, right, addend) = instr.defs, instr.uses
    is_signed, bank = instr.opcode is op.G_AMDGPU_MAD_I64_I32, addend.bank
    flag_type, flag_bank = (s32, SGPR) if bank == SGPR else (s1, VCC)
    mapper.replacing(instr, bank)

    def flag() -> VReg:
        return mapper.new(flag_type, flag_bank)

    low = mapper.build(op.G_MUL, mapper.new(s32, SGPR), left, right)
    high = _high_product(mapper, op.G_SMULH if is_signed else op.G_UMULH, left, right)
    if bank == SGPR:
        high = first_lane(mapper, high)
    carry = zero = None
    if is_signed:
        zero = mapper.constant(mapper.new(s32, high.bank or SGPR), 0)
        carry = mapper.icmp(
            "slt", high, zero, flag() if high.bank == bank else mapper.new(s32, SGPR)
        )
        if high.bank != bank:
            carry = mapper.build(op.G_TRUNC, flag(), carry)

    mapper.bank = bank
    if bank == VGPR or direct_constant(addend) != 0:
        if bank == VGPR:
            low, high = mapper.copy(s32, low), mapper.copy(s32, high)
        addend_low, addend_high = mapper.unmerge(s32, addend)
        if carry and zero:
            carry = mapper.build(
                op.G_XOR, flag(), carry, mapper.icmp("slt", addend_high, zero, flag())
            )
        low, between = mapper.emit(op.G_UADDO, [s32, flag()], [low, addend_low]).defs
        high, out = mapper.emit(op.G_UADDE, [s32, flag()], [high, addend_high, between]).defs
        carry = mapper.build(op.G_XOR, flag(), carry, out) if carry else out
    carry = carry or mapper.constant(flag(), 0)
    mapper.merge(result, [low, high])
    mapper.build(op.G_TRUNC if bank == SGPR else op.COPY, overflow, carry)


def _high_product(mapper: Mapper, multiply: Opcode, left: VReg, right: VReg) -> VReg:
    bank = SGPR if mapper.subtarget.has("scalar-mul-hi") else VGPR
    factors = mapper.moved(left, bank), mapper.moved(right, bank)
    return mapper.build(multiply, mapper.new(s32, bank), *factors)
