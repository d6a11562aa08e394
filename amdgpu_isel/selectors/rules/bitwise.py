"""Logic, shifts, bit fields and bit counts."""

from __future__ import annotations

from amdgpu_isel.match import G, choose, const, named, one_use, root, sized, variables
from amdgpu_isel.match.facts import bank_of, is_clear, size
from amdgpu_isel.match.numbers import bit_length, greatest, is_low_mask, within
from amdgpu_isel.match.patterns import Pattern, Source
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, RegRef, VReg
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, subreg
from amdgpu_isel.mir.types import s1, s16, s32, s64, v2s16, v2s32
from amdgpu_isel.selectors.conditions import (
    fits_constant_bus,
    masked_amount,
    shift_amount,
    wave_size,
)
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, copy, sequence

rules = SelectionRules()
rule = rules.rule

a, b, c, amount, k = variables("a b c amount k")

LOGIC = {op.G_AND: "AND", op.G_OR: "OR", op.G_XOR: "XOR"}

# Logic.

for opcode, name in LOGIC.items():
    rule(G[opcode][s32, SGPR](a, b), M[f"S_{name}_B32"](a, b))
    rule(G[opcode][s64, SGPR](a, b), M[f"S_{name}_B64"](a, b))
    rule(G[opcode][s32, v2s16, VGPR](a, b), M[f"V_{name}_B32_e64"](a, b))
    rule(G[opcode][s16, VGPR](a, b), M[f"V_{name}_B32_e64"](a, b), unless="use-real-true16")
    rule(G[opcode][s16, VGPR](a, b), M[f"V_{name}_B16_t16_e64"](a, b))

# On lane masks, and on scalar values of any type.
register_bits = choose(bank_of(root) == VCC, wave_size(), greatest(size(root), 32))
for opcode, name in LOGIC.items():
    logic = G[opcode][sized(1, 16, 32, 64), SGPR, VCC](a, b)
    rule(logic, M[f"S_{name}_B", register_bits](a, b), bonus=-1)


def inverted(pattern: Source) -> Pattern:
    return G.XOR(pattern, -1)


for ty, others, bits in ((s32, (s16, v2s16), 32), (s64, (v2s32,), 64)):
    rule(G.XOR[ty, SGPR](a, -1), M[f"S_NOT_B{bits}"](a))
    for inner, name in ((G.XOR, "XNOR"), (G.AND, "NAND"), (G.OR, "NOR")):
        rule(G.XOR[ty, SGPR](one_use(inner(a, b)), -1), M[f"S_{name}_B{bits}"](a, b))
    for outer, name in ((G.AND, "ANDN2"), (G.OR, "ORN2")):
        rule(outer[ty, *others, SGPR](one_use(inverted(b)), a), M[f"S_{name}_B{bits}"](a, b))
for bits in (32, 64):
    rule(
        G.XOR[s1, VCC](one_use(G.OR(a, b)), -1),
        M[f"S_NOR_B{bits}"](a, b),
        needs=f"wavefrontsize{bits}",
    )

rule(G.XOR[s32, VGPR](a, -1), M.V_NOT_B32_e32(a))
rule(
    [G.XOR[s32, VGPR](one_use(G.XOR(a, b)), -1), G.XOR[s32, VGPR](one_use(inverted(a)), b)],
    M.V_XNOR_B32_e64(a, b),
)

# V_BFI takes each bit from its second source where its first is set, and else from its third.
x, y, z = (copy(source, "vgpr_32") for source in (a, b, c))
rule(G.AND[s32, VGPR](one_use(inverted(a)), c), M.V_BFI_B32_e64(a, 0, c))
rule(G.OR[s32, VGPR](one_use(inverted(a)), b), M.V_BFI_B32_e64(a, b, -1))
rule(G.OR[s32, VGPR](G.AND(b, a), G.AND(c, inverted(a))), M.V_BFI_B32_e64(x, y, z))
rule(G.XOR[s32, VGPR](c, G.AND(a, G.XOR(b, c))), M.V_BFI_B32_e64(x, y, z))
rule(
    G.OR[s32, VGPR](G.AND(a, c), G.AND(b, G.OR(a, c))), M.V_BFI_B32_e64(M.V_XOR_B32_e64(x, y), z, y)
)

for pattern, fused in (
    (G.OR[s32, VGPR](one_use(G.SHL(a, b)), c), M.V_LSHL_OR_B32_e64),
    (G.OR[s32, VGPR](one_use(G.SHL(a, masked_amount(b))), c), M.V_LSHL_OR_B32_e64),
    (G.OR[s32, VGPR](one_use(G.AND(a, b)), c), M.V_AND_OR_B32_e64),
    (G.OR[s32, VGPR](one_use(G.OR(a, b)), c), M.V_OR3_B32_e64),
    (G.XOR[s32, VGPR](one_use(G.XOR(a, b)), c), M.V_XOR3_B32_e64),
):
    rule(pattern, fused(a, b, c), requires=fits_constant_bus)

# Shifts.

for ty, bits in ((s32, 32), (s64, 64)):
    count = shift_amount(bits)(amount[s32])
    for generic, name, kind in ((G.SHL, "LSHL", "B"), (G.LSHR, "LSHR", "B"), (G.ASHR, "ASHR", "I")):
        rule(generic[ty, SGPR](a, count), M[f"S_{name}_{kind}{bits}"](a, amount))
        on_vectors = generic[ty, VGPR](a, count)
        if ty is s64:
            rule(on_vectors, M[f"V_{name}_{kind}64_e64"](a, amount))
        if ty is s64 and generic is G.SHL:
            rule(on_vectors, M.V_LSHLREV_B64_pseudo_e64(amount, a))
        rule(on_vectors, M[f"V_{name}REV_{kind}{bits}_e64"](amount, a))

funnel = G.FSHR[s32, VGPR](a, b, amount)
low_half = copy(copy(amount, "vgpr_32"), part="lo16")
rule(funnel, M.V_ALIGNBIT_B32_t16_e64(a, b, low_half))
rule(funnel, M.V_ALIGNBIT_B32_fake16_e64(a, b, amount), needs="use-fake-true16")
rule(funnel, M.V_ALIGNBIT_B32_opsel_e64(a, b, amount), needs="vop3-op-sel")
rule(funnel, M.V_ALIGNBIT_B32_e64(a, b, amount))

pair = sequence("sreg_64", b, a)
funnel = G.FSHR[s32, SGPR](a, b, amount)
rule(
    G.FSHR[s32, SGPR](a, b, named(amount, const(k, direct=True))),
    copy(M.S_LSHR_B64(pair, amount), part="sub0"),
    requires=within(k, 0, 31),
    bonus=-3,
)
rule(funnel, copy(M.S_LSHR_B64(pair, M.S_AND_B32(amount, 31)), part="sub0"))

# Bit fields, counts and reversals.


def ones(width: Source) -> Pattern:
    return G.ADD(G.SHL(1, width), -1)


for bank, mask in ((SGPR, M.S_BFM_B32), (VGPR, M.V_BFM_B32_e64)):
    rule(G.ADD[s32, bank](G.SHL(1, a), -1), mask(a, 0))
    rule(G.SHL[s32, bank](ones(a), b), mask(a, b))
rule(
    G.AND[s32, VGPR](G.LSHR(a, b), const(k, direct=True)),
    M.V_BFE_U32_e64(a, b, bit_length(k)),
    requires=is_low_mask(k),
    bonus=1,
)
rule(G.AND[s32, VGPR](a, one_use(G.ADD(one_use(G.SHL(1, c)), -1))), M.V_BFE_U32_e64(a, 0, c))
rule(G.AND[s32, VGPR](a, inverted(one_use(G.SHL(-1, c)))), M.V_BFE_U32_e64(a, 0, c))

# V_BFE reads a width of 32 as 0. A field that wide starts at bit 0, and is the value itself.
for generic, extract in ((G.UBFX, M.V_BFE_U32_e64), (G.SBFX, M.V_BFE_I32_e64)):
    field = generic[s32, VGPR](a, b, c)
    rule(field, extract(a, b, c), requires=is_clear(c, 32), bonus=1)
    rule(field, M.V_CNDMASK_B32_e64(extract(a, b, c), a, M.V_CMP_EQ_U32_e64(32, c)))

for ty, bits in ((s32, 32), (s64, 64)):
    rule(G.CTPOP[s32, SGPR](a[ty]), M[f"S_BCNT1_I32_B{bits}"](a))
    rule(
        [G.CTLZ_ZERO_UNDEF[s32, SGPR](a[ty]), G.AMDGPU_FFBH_U32[s32, SGPR](a[ty])],
        M[f"S_FLBIT_I32_B{bits}"](a),
    )
    rule(
        [G.CTTZ_ZERO_UNDEF[s32, SGPR](a[ty]), G.AMDGPU_FFBL_B32[s32, SGPR](a[ty])],
        M[f"S_FF1_I32_B{bits}"](a),
    )
    rule(G.BITREVERSE[ty, SGPR](a), M[f"S_BREV_B{bits}"](a))
rule(G.CTPOP[s32, VGPR](a[s32]), M.V_BCNT_U32_B32_e64(a, 0))
rule(G.ADD[s32, VGPR](G.CTPOP(a[s32]), b), M.V_BCNT_U32_B32_e64(a, b))
rule(
    [G.CTLZ_ZERO_UNDEF[s32, VGPR](a[s32]), G.AMDGPU_FFBH_U32[s32, VGPR](a[s32])],
    M.V_FFBH_U32_e64(a),
)
rule(
    [G.CTTZ_ZERO_UNDEF[s32, VGPR](a[s32]), G.AMDGPU_FFBL_B32[s32, VGPR](a[s32])],
    M.V_FFBL_B32_e64(a),
)
rule(G.BITREVERSE[s32, VGPR](a), M.V_BFREV_B32_e64(a))

rule(G.BSWAP[s32, VGPR](a), M.V_PERM_B32_e64(0, a, M.S_MOV_B32(0x00010203)))
rule(
    G.BSWAP[s32, VGPR](a),
    M.V_BFI_B32_e64(
        M.S_MOV_B32(0x00FF00FF), M.V_ALIGNBIT_B32_e64(a, a, 24), M.V_ALIGNBIT_B32_e64(a, a, 8)
    ),
    unless="byte-permute",
)


swap_half = M.V_PERM_B32_e64(0, copy(a, "vgpr_32"), M.S_MOV_B32(0x0C0C0001))  # 0x0C is a zero byte
rule(G.BSWAP[s16, VGPR](a), copy(swap_half, part="lo16"), needs="use-real-true16")
rule(G.BSWAP[s16, VGPR](a), swap_half)
rule(G.ZEXT[s32, VGPR](G.BSWAP[s16](a)), swap_half)
rule(G.BSWAP[v2s16, VGPR](a), M.V_PERM_B32_e64(0, a, M.S_MOV_B32(0x02030001)))


@rule(G.PTRMASK[SGPR, VGPR](a, b))
def mask_pointer(selector: Selector, instr: Instr, a: VReg, b: VReg) -> None:
    """A half of the pointer that the mask is known to keep needs no AND."""
    dest = instr.defs[0]
    if b.type.bits != dest.type.bits:
        raise selector.cannot("the legalizer should have given the mask the pointer's size")
    is_scalar = dest.bank == SGPR
    name, half = ("S_AND_B32", "sreg_32") if is_scalar else ("V_AND_B32_e64", "vgpr_32")
    ones = selector.values.known_bits(b).ones
    kept = {"sub0": ones & 0xFFFFFFFF == 0xFFFFFFFF, "sub1": ones >> 32 == 0xFFFFFFFF}
    if dest.type.bits == 32:
        selector.emit(name, dest, a, b, dead=True)
    elif is_scalar and not any(kept.values()):
        selector.emit("S_AND_B64", dest, a, b, dead=True)
    else:
        for reg in (dest, a, b):
            selector.constrain(reg)
        halves = {part: selector.copy(half, RegRef(a, 0, subreg(part))) for part in kept}
        for part, is_kept in kept.items():
            if not is_kept:
                mask = selector.copy(half, RegRef(b, 0, subreg(part)))
                halves[part] = selector.emit(name, half, halves[part], mask).defs[0]
        selector.sequence(dest, list(halves.values()))
