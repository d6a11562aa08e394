"""Products of two 32-bit values that are 64 bits wide."""

from __future__ import annotations

from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR
from amdgpu_isel.mir.types import s1, s32, s64
from amdgpu_isel.regbank.mapper import Mapper, is_scalar, salu, valu
from amdgpu_isel.regbank.waterfall import first_lane

_MULTIPLY_ADDS = {
    op.G_AMDGPU_S_MUL_U64_U32: op.G_AMDGPU_MAD_U64_U32,
    op.G_AMDGPU_S_MUL_I64_I32: op.G_AMDGPU_MAD_I64_I32,
}
_HIGH_HALVES = {op.G_AMDGPU_MAD_U64_U32: op.G_UMULH, op.G_AMDGPU_MAD_I64_I32: op.G_SMULH}


def extended_multiply(mapper: Mapper, instr: Instr) -> None:
    """A 64-bit multiplication whose factors are known to be extended from 32 bits.

    The scalar unit gains nothing by knowing that. The vector unit needs only the low halves, as
    its multiply-add extends them again.
    """
    mapper.expect(instr, (s64,), (s64, s64))
    if is_scalar(instr):
        instr.update(op.G_MUL)
        salu(mapper, instr)
        return
    result = mapper.replacing(instr, VGPR)
    factors = [mapper.build(op.G_TRUNC, s32, mapper.moved(each, VGPR)) for each in instr.uses]
    results = [result, mapper.new(s1, VCC)]
    mapper.emit(_MULTIPLY_ADDS[instr.opcode], results, [*factors, mapper.constant(s64, 0)])


def multiply_add(mapper: Mapper, instr: Instr) -> None:
    """`left * right + addend`, and bit 64 of that sum.

    Only the vector unit has the instruction. Scalar factors are multiplied apart from the sum if
    that keeps the result scalar, or spares the vector unit a slow multiply.
    """
    mapper.expect(instr, (s64, s1), (s32, s32, s64))
    left, right, addend = instr.uses
    if is_scalar(instr):
        bank = SGPR
    elif left.bank == right.bank == SGPR and not mapper.subtarget.has("full-rate-64-ops"):
        bank = VGPR
    else:
        valu(mapper, instr)
        return
    top_bit = mapper.define(instr, SGPR if bank == SGPR else VCC, 1)
    result = mapper.replacing(instr, bank)
    product = _scalar_product(mapper, instr)
    if direct_constant(addend) == 0 and not top_bit.users:
        mapper.merge(result, product)
        return
    terms = mapper.unmerge(s32, mapper.moved(addend, bank))
    total, carry = _add_halves(mapper, product, terms)
    mapper.merge(result, total)
    if instr.opcode is op.G_AMDGPU_MAD_I64_I32 and top_bit.users:
        # Bit 64 of each signed term repeats its sign, and a sum's bit is the XOR of the terms'
        # bits and the carry into it. Unsigned terms have zeros there, which leaves the carry.
        signs = mapper.build(op.G_XOR, s32, product[1], terms[1])
        differ = mapper.icmp("slt", signs, mapper.constant(s32, 0), _new_flag(mapper))
        carry = mapper.build(op.G_XOR, _new_flag(mapper), carry, differ)
    mapper.build(op.G_TRUNC if bank == SGPR else op.COPY, top_bit, carry)


def _scalar_product(mapper: Mapper, instr: Instr) -> list[VReg]:
    """The halves of the product of two scalars, in the bank that is being built in."""
    wanted = mapper.bank or SGPR
    able = SGPR if mapper.subtarget.has("scalar-mul-hi") else VGPR
    factors = [mapper.moved(factor, SGPR) for factor in instr.uses[:2]]
    low = mapper.build(op.G_MUL, mapper.new(s32, SGPR), *factors)
    factors = [mapper.moved(factor, able) for factor in factors]
    high = mapper.build(_HIGH_HALVES[instr.opcode], mapper.new(s32, able), *factors)
    if wanted == SGPR:
        high = first_lane(mapper, high)  # every lane multiplied the same factors
        mapper.bank = SGPR
    return [mapper.moved(half, wanted) for half in (low, high)]


def _add_halves(mapper: Mapper, left: list[VReg], right: list[VReg]) -> tuple[list[VReg], VReg]:
    """The halves of a 64-bit sum, and its carry out."""
    low, carry = mapper.emit(op.G_UADDO, [s32, _new_flag(mapper)], [left[0], right[0]]).defs
    high, carry = mapper.emit(op.G_UADDE, [s32, _new_flag(mapper)], [left[1], right[1], carry]).defs
    return [low, high], carry


def _new_flag(mapper: Mapper) -> VReg:
    return mapper.new(s32, SGPR) if mapper.bank == SGPR else mapper.new(s1, VCC)
