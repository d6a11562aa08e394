"""Integer operations. The scalar unit has no 16-bit forms, and the vector unit few of 64 bits."""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of, splat_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, reg_class
from amdgpu_isel.mir.types import Type, s1, s16, s32, s64, v2s16
from amdgpu_isel.regbank.forms import emit_machine
from amdgpu_isel.regbank.mapper import Mapper, Mapping, is_scalar, salu, valu
from amdgpu_isel.regbank.rules import booleans, halves

# The operations whose low 16 bits depend on the bits above them in the sources.
_EXTENSIONS = {
    **dict.fromkeys((op.G_ASHR, op.G_SMIN, op.G_SMAX, op.G_ABS), op.G_SEXT),
    **dict.fromkeys((op.G_LSHR, op.G_UMIN, op.G_UMAX), op.G_ZEXT),
}
_SHIFTS = (op.G_SHL, op.G_LSHR, op.G_ASHR)


def arithmetic(mapper: Mapper, instr: Instr) -> None:
    # One packed instruction does what takes the scalar unit five or more.
    if not is_scalar(instr) or (instr.defs[0].type is v2s16 and _is_packed(mapper, instr)):
        valu(mapper, instr)
    elif instr.defs[0].type is s16:
        _promote(mapper, instr)
    elif instr.defs[0].type is v2s16:
        _promote_pair(mapper, instr)
    else:
        salu(mapper, instr)


def _is_packed(mapper: Mapper, instr: Instr) -> bool:
    return mapper.options.beyond_llc and instr.opcode is not op.G_ABS


def logic(mapper: Mapper, instr: Instr) -> None:
    type = instr.defs[0].type
    if type is s1:
        booleans.logic(mapper, instr)
    elif is_scalar(instr):
        (_promote if type is s16 else salu)(mapper, instr)
    else:
        (halves.logic if type.bits == 64 else valu)(mapper, instr)


def multiply(mapper: Mapper, instr: Instr) -> None:
    if instr.defs[0].type.bits != 64 or is_scalar(instr):
        arithmetic(mapper, instr)
    elif mapper.subtarget.has("vector-arithmetic-64"):
        valu(mapper, instr)
    else:
        halves.multiply(mapper, instr)


def extreme(mapper: Mapper, instr: Instr) -> None:
    (valu if instr.defs[0].type is s64 else arithmetic)(mapper, instr)


def absolute(mapper: Mapper, instr: Instr) -> None:
    if is_scalar(instr):
        arithmetic(mapper, instr)
        return
    result = mapper.replacing(instr, VGPR)
    source = mapper.moved(instr.uses[0], VGPR)
    negated = mapper.build(op.G_SUB, result.type, mapper.constant(result.type, 0), source)
    mapper.build(op.G_SMAX, result, source, negated)


def extend(mapper: Mapper, instr: Instr) -> None:
    source = instr.uses[0]
    if source.bank == SGPR:
        mapper.define(instr, SGPR)
    elif source.bank == VCC:
        booleans.extend_mask(mapper, instr)
    elif instr.defs[0].type is s64 and source.type.bits <= 32:
        halves.extend(mapper, instr)
    else:
        mapper.define(instr, VGPR)


def unary(in_halves: Mapping, result: Type = s32) -> Mapping:
    """The result stays with the source, unless that is a pair of vector registers."""

    def mapping(mapper: Mapper, instr: Instr) -> None:
        source = instr.uses[0]
        if source.bank == SGPR:
            mapper.define(instr, SGPR)
        elif source.type.bits == 64:
            mapper.expect(instr, (result,), (s64,))
            in_halves(mapper, instr)
        else:
            mapper.define(instr, VGPR)

    return mapping


def _promote(mapper: Mapper, instr: Instr) -> None:
    """Compute a scalar 16-bit result in 32 bits."""
    opcode = instr.opcode
    extensions = [_EXTENSIONS.get(opcode, op.G_ANYEXT)] * len(instr.uses)
    if opcode in _SHIFTS:
        extensions[1] = op.G_ZEXT
    elif opcode is op.G_XOR and splat_of(instr.uses[1]) == -1:
        extensions[1] = op.G_SEXT  # so that it is still a NOT
    mapper.define(instr, SGPR)
    mapper.before(instr).bank = SGPR
    instr.update(
        uses=[
            source if source.type is s32 else mapper.build(extension, s32, source)
            for extension, source in zip(extensions, instr.uses, strict=True)
        ]
    )
    mapper.widen_result(instr, s32)


def _promote_pair(mapper: Mapper, instr: Instr) -> None:
    result = mapper.replacing(instr, SGPR)
    extension = _EXTENSIONS.get(instr.opcode, op.G_ANYEXT)
    sources = [_unpack(mapper, extension, source) for source in instr.uses]
    lanes = [mapper.build(instr.opcode, s32, *lane) for lane in zip(*sources, strict=True)]
    mapper.merge(result, lanes)


def _unpack(mapper: Mapper, extension: Opcode, pair: VReg) -> tuple[VReg, VReg]:
    word = mapper.build(op.G_BITCAST, s32, pair)
    if extension is op.G_SEXT:
        low = mapper.build(op.G_SEXT_INREG, s32, word, 16)
        return low, mapper.build(op.G_ASHR, s32, word, mapper.constant(s32, 16))
    high = mapper.build(op.G_LSHR, s32, word, mapper.constant(s32, 16))
    if extension is op.G_ZEXT:
        return mapper.build(op.G_AND, s32, word, mapper.constant(s32, 0xFFFF)), high
    return word, high


def bit_field(*, signed: bool) -> Mapping:
    """The intrinsics read the offset and the width modulo the size, as V_BFE does.

    The generic opcodes need a field that lies within the value, and may take all of it.
    """

    def mapping(mapper: Mapper, instr: Instr) -> None:
        whole = s64 if instr.defs and instr.defs[0].type is s64 else s32
        mapper.expect(instr, (whole,), (whole, s32, s32))
        if is_scalar(instr):
            _scalar_bit_field(mapper, instr, signed)
            return
        valu(mapper, instr)
        if whole is s64:
            _wide_bit_field(mapper, instr, signed)

    return mapping


def _wrapped(mapper: Mapper, instr: Instr, count: VReg) -> VReg:
    """An offset or a width as the instruction reads it."""
    size, known = instr.uses[0].type.bits, constant_of(count)
    if not instr.opcode.is_intrinsic or known in range(size):
        return count
    if known is not None:
        return mapper.constant(s32, known % size)
    return mapper.build(op.G_AND, s32, count, mapper.constant(s32, size - 1))


def _scalar_bit_field(mapper: Mapper, instr: Instr, signed: bool) -> None:
    """S_BFE takes the offset, modulo the size, from one operand, and seven bits of width above."""
    result = mapper.replacing(instr, SGPR)
    source, offset, width = instr.uses[:3]
    offset = mapper.build(op.G_AND, s32, offset, mapper.constant(s32, 63))
    width = mapper.build(op.G_SHL, s32, _wrapped(mapper, instr, width), mapper.constant(s32, 16))
    field = mapper.build(op.G_OR, s32, offset, width)
    for reg in (result, source, field):
        reg.reg_class = reg.reg_class or reg_class(f"sreg_{reg.type.bits}")
    name = f"S_BFE_{'I' if signed else 'U'}{result.type.bits}"
    emit_machine(mapper, mapper.subtarget, name, [result], [source, field])


def _wide_bit_field(mapper: Mapper, instr: Instr, signed: bool) -> None:
    """Shift the field down to bit 0, and then extend it from its width."""
    result = mapper.replacing(instr, VGPR)
    source = instr.uses[0]
    offset, width = (_wrapped(mapper, instr, count) for count in instr.uses[1:3])
    shift_right, extract = (op.G_ASHR, op.G_SBFX) if signed else (op.G_LSHR, op.G_UBFX)
    shifted = mapper.build(shift_right, s64, source, offset)
    known_width = constant_of(width)
    if known_width is None:
        spare = mapper.build(op.G_SUB, s32, mapper.constant(s32, 64), width)
        if instr.opcode.is_intrinsic:
            # An empty field must lose all 64 bits, which takes two shifts.
            most = mapper.constant(s32, 63)
            doubled = mapper.build(op.G_SHL, s64, shifted, mapper.constant(s32, 1))
            top = mapper.build(op.G_SHL, s64, doubled, mapper.build(op.G_SUB, s32, most, width))
            spare = mapper.build(op.G_AND, s32, spare, most)
        else:
            top = mapper.build(op.G_SHL, s64, shifted, spare)
        mapper.build(shift_right, result, top, spare)
        return
    low, high = mapper.unmerge(s32, shifted)
    zero = mapper.constant(s32, 0)
    if known_width <= 32:
        if known_width < 32:
            low = mapper.build(extract, s32, low, zero, width) if known_width else zero
        high = halves.above(mapper, op.G_SEXT, low) if signed else zero
    elif known_width < 64:
        high = mapper.build(extract, s32, high, zero, mapper.constant(s32, known_width - 32))
    mapper.merge(result, [low, high])
