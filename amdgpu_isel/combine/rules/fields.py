"""Shifts and masks that extract a field of bits, and conversions of single bytes."""

from __future__ import annotations

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import amount, each, inner, j, k, mask_width, width, x
from amdgpu_isel.match import G, named, one_use
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import OPCODES, Opcode
from amdgpu_isel.mir.types import s8, s16, s32

rules = Combines()
combine = rules.combine


def can_extract(c: Combiner, instr: Instr) -> bool:
    return c.legality.is_legal_or_custom(op.G_UBFX, instr.defs[0].type, s32)


def _extract(c: Combiner, opcode: Opcode, instr: Instr, x: VReg, start: int, bits: int) -> None:
    count = c.constant(s32, bits)
    c.build(opcode, instr.defs[0], x, c.constant(s32, start), count)


def field_fits(_: Combiner, instr: Instr, j: int, k: int) -> bool:
    return j + k <= width(instr)


@combine(
    [G.SEXT_INREG(one_use(shift(x, amount(j))), k) for shift in (G.ASHR, G.LSHR)],
    when=[field_fits, can_extract],
)
def signed_field(c: Combiner, instr: Instr, x: VReg, j: int, k: int) -> None:
    """A right shift and a sign extension extract a signed field."""
    c.build(op.G_SBFX, instr.defs[0], x, c.constant(s32, j), c.constant(s32, k))


def mask_fits(_: Combiner, instr: Instr, j: int, k: int) -> bool:
    return 0 < mask_width(k) <= width(instr) - j


@combine(
    G.AND(one_use(G.LSHR(x, amount(j))), amount(k)),
    when=[mask_fits, can_extract],
)
def masked_field(c: Combiner, instr: Instr, x: VReg, j: int, k: int) -> None:
    """A right shift and a mask extract a field."""
    _extract(c, op.G_UBFX, instr, x, j, mask_width(k))


def shifts_back_further(_: Combiner, instr: Instr, j: int, k: int) -> bool:
    return j <= k < width(instr)


@combine(
    each((G.ASHR, G.LSHR), one_use(G.SHL(x, amount(j))), amount(k)),
    when=[shifts_back_further, can_extract],
)
def field_between_shifts(c: Combiner, instr: Instr, x: VReg, j: int, k: int) -> None:
    """A left shift and a longer right shift extract a field."""
    opcode = op.G_SBFX if instr.opcode is op.G_ASHR else op.G_UBFX
    _extract(c, opcode, instr, x, k - j, width(instr) - k)


def leaves_low_mask(_: Combiner, instr: Instr, j: int, k: int) -> bool:
    keeps_sign = instr.opcode is op.G_ASHR and j.bit_length() == width(instr)
    return mask_width(j >> k) > 0 and not keeps_sign


@combine(
    each((G.ASHR, G.LSHR), one_use(G.AND(x, amount(j))), amount(k)),
    when=[leaves_low_mask, can_extract],
)
def shifted_field(c: Combiner, instr: Instr, x: VReg, j: int, k: int) -> None:
    """A mask and a right shift extract a field."""
    _extract(c, op.G_UBFX, instr, x, k, mask_width(j >> k))


_BYTE_TO_FLOAT = [OPCODES[f"G_AMDGPU_CVT_F32_UBYTE{byte}"] for byte in range(4)]


def _as_word(c: Combiner, reg: VReg) -> VReg:
    return reg if reg.type is s32 else c.resize(op.G_ANYEXT, s32, reg)


def is_one_byte(c: Combiner, instr: Instr, x: VReg) -> bool:
    has_room = x.type.bits > 8 or (x.type is s8 and instr.opcode is op.G_UITOFP)
    return has_room and c.known_bits(x).max_value < 256


@combine(
    [convert[s16, s32](x) for convert in (G.UITOFP, G.SITOFP)],
    when=is_one_byte,
    stages=Stage.AFTER_LEGALIZER,
)
def byte_to_float(c: Combiner, instr: Instr, x: VReg) -> None:
    """An integer that is below 256 has a conversion of its own."""
    dest, flags = instr.defs[0], instr.flags
    value = c.build(
        _BYTE_TO_FLOAT[0], dest if dest.type is s32 else s32, _as_word(c, x), flags=flags
    )
    if dest.type is not s32:
        c.build(op.G_FPTRUNC, dest, value, flags=flags)


def source_byte(_: Combiner, instr: Instr, inner: Instr, k: int) -> int | None:
    """Which byte of the unshifted value is converted, unless it is the lowest or none."""
    start = 8 * _BYTE_TO_FLOAT.index(instr.opcode)
    origin = start + k if inner.opcode is op.G_LSHR else start - k
    is_inside = origin >= 8 and max(start, origin) + 8 <= min(width(inner), 32)
    return origin // 8 if is_inside and origin % 8 == 0 else None


_SHIFTED = [named(inner, shift(x, amount(k))) for shift in (G.LSHR, G.SHL)]


@combine(
    [
        G[convert](word)
        for convert in _BYTE_TO_FLOAT
        for word in (*_SHIFTED, *map(G.ZEXT, _SHIFTED))
    ],
    when=source_byte,
    stages=Stage.AFTER_LEGALIZER,
)
def shifted_byte_to_float(c: Combiner, instr: Instr, x: VReg, source_byte: int) -> None:
    """Convert a byte where it lies, without shifting it."""
    c.build(_BYTE_TO_FLOAT[source_byte], instr.defs[0], _as_word(c, x), flags=instr.flags)
