"""64-bit operations that only the scalar unit has, done on the 32-bit halves of VGPR pairs."""

from __future__ import annotations

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.registers import VCC, VGPR, Bank
from amdgpu_isel.mir.types import Type, s1, s32, s64
from amdgpu_isel.regbank.mapper import Mapper

# For each count of zeros: what counts in a half, and how 32 is added to the far half's count.
# A half without a set bit counts as -1, which a saturating add keeps.
_ZERO_COUNTS = {
    op.G_CTLZ_ZERO_UNDEF: (op.G_AMDGPU_FFBH_U32, op.G_ADD),
    op.G_CTTZ_ZERO_UNDEF: (op.G_AMDGPU_FFBL_B32, op.G_ADD),
    op.G_AMDGPU_FFBH_U32: (op.G_AMDGPU_FFBH_U32, op.G_UADDSAT),
    op.G_AMDGPU_FFBL_B32: (op.G_AMDGPU_FFBL_B32, op.G_UADDSAT),
}


def _half_of(type: Type) -> Type:
    return type.with_lanes(type.lanes // 2) if type.is_vector else s32


def split(mapper: Mapper, value: VReg, bank: Bank | None = None) -> list[VReg]:
    """The low and the high half, in `bank` or else in that of the value."""
    parts = [mapper.new(_half_of(value.type), bank or value.bank or VGPR) for _ in range(2)]
    mapper.emit(op.G_UNMERGE_VALUES, parts, [value])
    return parts


def _each_half(mapper: Mapper, instr: Instr, result: VReg, *sources: list[VReg]) -> None:
    half = _half_of(result.type)
    operands = zip(*sources, strict=True)
    mapper.merge(
        result, [mapper.build(instr.opcode, half, *uses, flags=instr.flags) for uses in operands]
    )


def logic(mapper: Mapper, instr: Instr) -> None:
    result = mapper.replacing(instr, VGPR)
    _each_half(mapper, instr, result, *[split(mapper, source) for source in instr.uses])


def select(mapper: Mapper, instr: Instr) -> None:
    mapper.expect(instr, (None,), (s1,))
    result = mapper.replacing(instr, VGPR)
    condition = mapper.moved(instr.uses[0], VCC)
    choices = [split(mapper, source, VGPR) for source in instr.uses[1:]]
    _each_half(mapper, instr, result, [condition, condition], *choices)


def multiply(mapper: Mapper, instr: Instr) -> None:
    mapper.expect(instr, (s64,), (s64, s64))
    result = mapper.replacing(instr, VGPR)
    (left_low, left_high), (right_low, right_high) = (split(mapper, use) for use in instr.uses)
    high = mapper.build(op.G_UMULH, s32, left_low, right_low)
    for factors in ((left_low, right_high), (left_high, right_low)):
        high = mapper.build(op.G_ADD, s32, high, mapper.build(op.G_MUL, s32, *factors))
    mapper.merge(result, [mapper.build(op.G_MUL, s32, left_low, right_low), high])


def above(mapper: Mapper, extend: Opcode, low: VReg) -> VReg:
    """The high half that extending `low` gives."""
    if extend is op.G_SEXT:
        return mapper.build(op.G_ASHR, s32, low, mapper.constant(s32, 31))
    return mapper.constant(s32, 0) if extend is op.G_ZEXT else mapper.undef(s32)


def extend(mapper: Mapper, instr: Instr) -> None:
    result = mapper.replacing(instr, VGPR)
    low = mapper.resize(instr.opcode, s32, instr.uses[0])
    mapper.merge(result, [low, above(mapper, instr.opcode, low)])


def extend_in_register(mapper: Mapper, instr: Instr) -> None:
    result = mapper.replacing(instr, VGPR)
    source, width = instr.uses
    low, high = split(mapper, source, VGPR)
    if width > 32:
        low = mapper.copy(s32, low)
        high = mapper.build(op.G_SEXT_INREG, s32, high, width - 32)
    else:
        # Both halves must see the same sign, even of an undefined value.
        low = mapper.build(op.G_FREEZE, s32, low)
        if width < 32:
            low = mapper.build(op.G_SEXT_INREG, s32, low, width)
        high = above(mapper, op.G_SEXT, low)
    mapper.merge(result, [low, high])


def count_ones(mapper: Mapper, instr: Instr) -> None:
    result = mapper.replacing(instr, VGPR)
    counts = [mapper.build(op.G_CTPOP, s32, half) for half in split(mapper, instr.uses[0], VGPR)]
    mapper.build(op.G_ADD, result, *reversed(counts))


def count_zeros(mapper: Mapper, instr: Instr) -> None:
    result = mapper.replacing(instr, VGPR)
    count, add = _ZERO_COUNTS[instr.opcode]
    if add is op.G_UADDSAT and not mapper.subtarget.has("int-clamp-insts"):
        add = op.G_OR  # llc keeps the add, which it then cannot select
    parts = split(mapper, instr.uses[0], VGPR)
    if count is op.G_AMDGPU_FFBH_U32:
        parts.reverse()
    near, far = (mapper.build(count, s32, part) for part in parts)
    mapper.build(op.G_UMIN, result, near, mapper.build(add, s32, far, mapper.constant(s32, 32)))


def reverse_bits(mapper: Mapper, instr: Instr) -> None:
    result = mapper.replacing(instr, VGPR)
    _each_half(mapper, instr, result, split(mapper, instr.uses[0], VGPR)[::-1])
