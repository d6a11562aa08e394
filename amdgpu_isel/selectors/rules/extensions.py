"""Extensions and truncations of integers."""

from __future__ import annotations

from amdgpu_isel.match import G, TypeSet, variables
from amdgpu_isel.match.facts import size
from amdgpu_isel.match.numbers import ones
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.mir.flags import IMPLICIT
from amdgpu_isel.mir.generic import COPY, G_SEXT_INREG, G_ZEXT, REG_SEQUENCE
from amdgpu_isel.mir.instr import Instr, RegRef, VReg
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, subreg
from amdgpu_isel.mir.types import s1, s16, s32, s64, v2s16, v2s32
from amdgpu_isel.selectors.conditions import is_inline
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, copy, sequence, undefined

rules = SelectionRules()
rule = rules.rule

a, width = variables("a width")

narrow = TypeSet("a scalar of at most 32 bits", lambda ty: ty.is_scalar and ty.bits <= 32)
wide = TypeSet("a scalar of 33 to 64 bits", lambda ty: ty.is_scalar and 32 < ty.bits <= 64)
scalars = TypeSet("a scalar", lambda ty: ty.is_scalar)


def _settle(selector: Selector, reg: VReg) -> VReg:
    """Constrain a register as a plain value: a boolean here is a bit, never a lane mask."""
    wanted = selector.classes.for_bank(SGPR if reg.bank == VCC else reg.bank, reg.type.bits)
    return selector.constrain(reg, wanted)


def stays_in_its_bank(_: Selector, instr: Instr, a: VReg) -> bool:
    return a.bank == instr.defs[0].bank or instr.defs[0].type is s1


@rule(G.TRUNC[scalars](a), when=stays_in_its_bank)
def truncate(selector: Selector, instr: Instr, a: VReg) -> None:
    dest = instr.defs[0]
    selector.constrain(a, selector.bank_class(a) if a.type.bits > 16 else None)
    # A reader may have put a narrow result in a whole VGPR, where the chip has halves too.
    if dest.reg_class is None or dest.reg_class.bank != a.bank:
        selector.constrain(dest, selector.classes.for_bank(a.bank, dest.type.bits))
    if dest.reg_class.bits < selector.class_of(a).bits:
        bits = dest.reg_class.bits if a.type.bits == 32 else max(dest.reg_class.bits, 32)
        instr.uses = [selector.part(a, selector.subregister(0, bits))]
        if bits == 16:
            instr.flags = 0  # as in llc
    instr.opcode = COPY
    selector.copies.append(instr)


@rule(G.TRUNC[v2s16](a[v2s32]), when=stays_in_its_bank)
def truncate_pair(selector: Selector, instr: Instr, a: VReg) -> None:
    dest = selector.constrain(instr.defs[0])
    selector.constrain(a)
    kind = selector.bank_class(dest)
    low, high = (selector.copy(kind, RegRef(a, 0, subreg(name))) for name in ("sub0", "sub1"))
    if dest.bank == VGPR and selector.has("sdwa"):
        # Write the high half of the result from the low half of `high`, and keep the rest.
        word_0, word_1, preserve = 4, 5, 2
        move = selector.emit(
            "V_MOV_B32_sdwa", dest, high, dst_sel=word_1, dst_unused=preserve, src0_sel=word_0
        )
        move.update(implicit=(*move.implicit, RegRef(low, IMPLICIT, tied_def=0)))
    elif dest.bank == VGPR:
        shifted = selector.value("V_LSHLREV_B32_e64", 16, high)
        masked = selector.value("V_AND_B32_e64", low, selector.value("V_MOV_B32_e32", 0xFFFF))
        selector.emit("V_OR_B32_e64", dest, shifted, masked)
    else:
        shifted = selector.value("S_LSHL_B32", high, 16, dead=True)
        masked = selector.value("S_AND_B32", low, selector.value("S_MOV_B32", 0xFFFF), dead=True)
        selector.emit("S_OR_B32", dest, shifted, masked, dead=True)


def is_not_a_lane_mask(_: Selector, instr: Instr, a: VReg) -> bool:
    return a.bank != VCC or a.reg_class is not None


@rule(G.ANYEXT[narrow](a), when=is_not_a_lane_mask)
def any_extend(selector: Selector, instr: Instr, a: VReg) -> None:
    selector.constrain(instr.defs[0])
    selector.constrain(a)
    instr.opcode = COPY
    selector.copies.append(instr)


@rule(G.ANYEXT[wide](a[narrow]), when=is_not_a_lane_mask)
def any_extend_wide(selector: Selector, instr: Instr, a: VReg) -> None:
    high = selector.undefined(selector.bank_class(a))
    selector.sequence(selector.constrain(instr.defs[0]), [_settle(selector, a), high])


def _source_bits(instr: Instr) -> int:
    return int(instr.uses[1] if instr.opcode is G_SEXT_INREG else instr.uses[0].type.bits)


def _inline_mask(selector: Selector, instr: Instr) -> int | None:
    """The mask that zero-extends, where it needs no literal."""
    mask = (1 << _source_bits(instr)) - 1
    return mask if instr.opcode is G_ZEXT and selector.answers.is_inline(mask, 32) else None


def _extensions(result: TypeSet) -> list[Op]:
    source = a[scalars, SGPR, VCC]
    return [G.SEXT[result](source), G.ZEXT[result](source), G.SEXT_INREG[result](source, width)]


vector, low_bits = a[scalars, VGPR], ones(size(a))
rule(G.ZEXT[narrow](vector), M.V_AND_B32_e32(low_bits, a, flags=0), worth=is_inline(low_bits, 32))
for pattern, extract, bits in (
    (G.ZEXT[narrow](vector), M.V_BFE_U32_e64, size(a)),
    (G.SEXT[narrow](vector), M.V_BFE_I32_e64, size(a)),
    (G.SEXT_INREG[narrow](vector, width), M.V_BFE_I32_e64, width),
):
    rule(pattern, extract(a, 0, bits, flags=0))


@rule(_extensions(narrow), when=is_not_a_lane_mask)
def extend_scalar(selector: Selector, instr: Instr, a: VReg) -> None:
    bits, is_signed = _source_bits(instr), instr.opcode is not G_ZEXT
    dest = selector.constrain(instr.defs[0], "sreg_32")
    selector.constrain(a, "sreg_32")
    if is_signed and dest.type is s32 and bits in (8, 16):
        selector.emit(f"S_SEXT_I32_I{bits}", dest, a)
    elif (mask := _inline_mask(selector, instr)) is not None:
        selector.emit("S_AND_B32", dest, a, mask, dead=True)
    else:
        selector.emit("S_BFE_I32" if is_signed else "S_BFE_U32", dest, a, bits << 16)


@rule(_extensions(wide), when=is_not_a_lane_mask)
def extend_scalar_wide(selector: Selector, instr: Instr, a: VReg) -> None:
    bits, is_signed = _source_bits(instr), instr.opcode is not G_ZEXT
    dest = selector.constrain(instr.defs[0], "sreg_64")
    _settle(selector, a)
    low = RegRef(a, 0, subreg("sub0")) if a.type.bits > 32 else a
    if bits == 32:
        high = selector.new("sreg_32")
        if is_signed:
            selector.emit("S_ASHR_I32", high, low, 31, dead=True)
        else:
            selector.emit("S_MOV_B32", high, 0)
        selector.sequence(dest, [low, high])
    else:
        if bits < 32:  # for a wider field llc also leaves the high half undefined, wrongly
            a = selector.sequence(selector.new("sreg_64"), [low, selector.undefined("sreg_32")])
        selector.emit("S_BFE_I64" if is_signed else "S_BFE_U64", dest, a, bits << 16)


# The common widths have shorter forms.

half, word = a[s16, SGPR], a[s32, SGPR]
rule(G.SEXT[s32, SGPR](half), M.S_SEXT_I32_I16(a), bonus=1)
rule(G.ZEXT[s32, SGPR](half), M.S_AND_B32(M.S_MOV_B32(0xFFFF), a), bonus=1)
for pattern, low, high in (
    (G.ANYEXT[s64, SGPR](word), a, undefined("sreg_32")),
    (G.ZEXT[s64, SGPR](word), a, M.S_MOV_B32(0)),
    (G.SEXT[s64, SGPR](word), a, copy(M.S_ASHR_I32(a, 31), "sreg_32_xm0")),
    (G.ZEXT[s64, SGPR](half), copy(M.S_AND_B32(a, M.S_MOV_B32(0xFFFF)), "sgpr_32"), M.S_MOV_B32(0)),
    (
        G.SEXT[s64, SGPR](half),
        M.S_SEXT_I32_I16(a),
        copy(M.S_ASHR_I32(M.S_SEXT_I32_I16(a), M.S_MOV_B32(31)), "sgpr_32"),
    ),
):
    rule(pattern, sequence("sreg_64", low, high), bonus=1)

half, word = a[s16, VGPR], a[s32, VGPR]
padded = sequence("vgpr_32", a, undefined("vgpr_16"))
zero_padded = sequence("vgpr_32", a, M.V_MOV_B16_t16_e64(0))
rule(G.ANYEXT[s32, VGPR](half), padded, needs="use-real-true16", bonus=1)
rule(G.ZEXT[s32, VGPR](half), zero_padded, bonus=1)
rule(G.SEXT[s32, VGPR](half), M.V_BFE_I32_e64(padded, 0, 16), needs="use-real-true16", bonus=1)
masked = M.V_AND_B32_e64(M.S_MOV_B32(0xFFFF), a)
rule(G.ZEXT[s32, VGPR](half), masked, bonus=1)


@rule(G.ZEXT[s64, VGPR](half), needs="use-real-true16", bonus=1)
def zero_extend_half_wide(selector: Selector, instr: Instr, a: VReg) -> None:
    high, middle = selector.value("V_MOV_B32_e32", 0), selector.value("V_MOV_B16_t16_e64", 0)
    parts = [selector.constrain(a), subreg("lo16"), middle, subreg("hi16"), high, subreg("sub1")]
    selector.insert(REG_SEQUENCE, [selector.constrain(instr.defs[0])], parts)


widened = sequence("vreg_64", copy(a, "vgpr_32"), M.V_MOV_B32_e32(0))
rule(G.ANYEXT[s64, VGPR](half), widened, needs="16-bit-insts", bonus=1)
signed = M.V_BFE_I32_e64(a, M.S_MOV_B32(0), M.S_MOV_B32(16))
for pattern, low, high in (
    (G.ZEXT[s64, VGPR](half), masked, M.S_MOV_B32(0)),
    (G.SEXT[s64, VGPR](half), signed, M.V_ASHRREV_I32_e32(M.S_MOV_B32(31), signed)),
    (G.ZEXT[s64, VGPR](word), a, M.V_MOV_B32_e32(0)),
    (G.SEXT[s64, VGPR](word), a, M.V_ASHRREV_I32_e64(31, a)),
):
    rule(pattern, sequence("vreg_64", low, high), bonus=1)
