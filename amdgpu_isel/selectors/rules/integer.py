"""Integer arithmetic of 32 and 64 bits, and pointer arithmetic."""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of, source_of
from amdgpu_isel.match import G, amdgcn, const, named, one_use, root, sized, variables
from amdgpu_isel.match.facts import bank_of, fits, fits_signed, result
from amdgpu_isel.match.numbers import within
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DEAD, EARLY_CLOBBER, KILLED
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, VReg
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, subreg
from amdgpu_isel.mir.types import s32, s64
from amdgpu_isel.selectors.conditions import fits_constant_bus, is_read, masked_amount, shift_amount
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, copy, sequence, undefined
from amdgpu_isel.selectors.wrappers import SCC, setting, with_scc

rules = SelectionRules()
rule = rules.rule

a, b, c, k = variables("a b c k")

# Adds and subtracts.

rule(G.ADD[s32, SGPR](a, b), M.S_ADD_I32(a, b))
rule(G.SUB[s32, SGPR](a, b), M.S_SUB_I32(a, b))
rule(G.ADD[s32, VGPR](a, b), M.V_ADD_U32_e64(a, b))
rule(G.SUB[s32, VGPR](a, b), M.V_SUB_U32_e64(a, b))
rule(G.ADD[s32, VGPR](a, b), M.V_ADD_CO_U32_e64(a, b), unless="add-no-carry-insts")
rule(G.SUB[s32, VGPR](a, b), M.V_SUB_CO_U32_e64(a, b), unless="add-no-carry-insts")
for generic, name in ((G.ADD, "ADD"), (G.SUB, "SUB")):
    rule(generic[s64, SGPR](a, b), M[f"S_{name}_U64_PSEUDO"](a, b))
    rule(generic[s64, VGPR](a, b), M[f"V_{name}_U64_e64"](a, b))
    rule(generic[s64, VGPR](a, b), M[f"V_{name}_U64_PSEUDO"](a, b))

# -17 to -64 need a literal, although their negations do not.
addend, inline_when_negated = const(k, direct=True), within(k, -64, -17)
for bank, subtract in (
    (SGPR, M.S_SUB_I32),
    (VGPR, M.V_SUB_U32_e64),
    (VGPR, M.V_SUB_CO_U32_e64),
):
    rule(G.ADD[s32, bank](a, addend), subtract(a, -k), requires=inline_when_negated, bonus=1)

rule(G.PTR_ADD[sized(32), SGPR](a, b), M.S_ADD_U32(a, b, flags=0))
rule(G.PTR_ADD[sized(32), VGPR](a, b), M.V_ADD_U32_e64(a, b))
rule(G.PTR_ADD[sized(64), VGPR](a, b[s64]), M.V_ADD_U64_e64(a, b))


def _unread_carry(selector: Selector) -> RegRef:
    return RegRef(selector.new(selector.classes.lane_mask), DEAD)


@rule(G.PTR_ADD[sized(32), VGPR](a, b), unless="add-no-carry-insts")
def add_with_unread_carry(selector: Selector, instr: Instr, a: VReg, b: VReg) -> None:
    selector.emit("V_ADD_CO_U32_e64", [instr.defs[0], _unread_carry(selector)], a, b)


def _half_of(selector: Selector, pair: VReg, place: int, wanted: str) -> Operand:
    """llc folds a constant or an SGPR into an add only if it is copied half by half."""
    if selector.options.beyond_llc:
        if (value := constant_of(pair)) is not None:
            move = "S_MOV_B32" if wanted == "sreg_32" else "V_MOV_B32_e32"
            return selector.value(move, to_signed(value >> 32 * place, 32))
        pair = source_of(pair)
    return selector.copy(wanted, RegRef(selector.constrain(pair), 0, subreg(f"sub{place}")))


@rule(G.PTR_ADD[sized(64), SGPR, VGPR](a, b[s64]))
def add_in_halves(selector: Selector, instr: Instr, a: VReg, b: VReg) -> None:
    dest = instr.defs[0]
    is_scalar = dest.bank == SGPR
    half = "sreg_32" if is_scalar else "vgpr_32"
    low_a, low_b, high_a, high_b = (
        _half_of(selector, source, place, half) for place in (0, 1) for source in (a, b)
    )
    low, high = selector.new(half), selector.new(half)
    if is_scalar:
        selector.emit("S_ADD_U32", low, low_a, low_b)
        selector.emit("S_ADDC_U32", high, high_a, high_b, dead=True)
    else:
        carry = selector.new(selector.classes.lane_mask)
        selector.emit("V_ADD_CO_U32_e64", [low, carry], low_a, low_b)
        results = [high, _unread_carry(selector)]
        selector.emit("V_ADDC_U32_e64", results, high_a, high_b, RegRef(carry, KILLED))
    selector.sequence(selector.constrain(dest, "sreg_64_xexec" if is_scalar else None), [low, high])


carries_in_a_lane_mask = bank_of(result(root, 1)) == VCC

for generic, on_scalars, on_vectors in (
    (G.UADDO, M.S_ADD_U32, M.V_ADD_CO_U32_e64),
    (G.USUBO, M.S_SUB_U32, M.V_SUB_CO_U32_e64),
):
    rule(generic[s32, SGPR](a, b), with_scc(on_scalars(a, b)))
    rule(generic[s32, VGPR](a, b), on_vectors(a, b), requires=carries_in_a_lane_mask)
for generic, on_scalars, on_vectors in (
    (G.UADDE, M.S_ADDC_U32, M.V_ADDC_U32_e64),
    (G.USUBE, M.S_SUBB_U32, M.V_SUBB_U32_e64),
):
    rule(generic[s32, SGPR](a, b, c), setting(SCC, c, with_scc(on_scalars(a, b))))
    rule(generic[s32, VGPR](a, b, c), on_vectors(a, b, c), requires=carries_in_a_lane_mask)


def _overflow_in_sign(
    selector: Selector, instr: Instr, total: VReg, xor: str, conjoin: str
) -> VReg:
    """A word whose sign says that a signed sum or difference overflowed.

    Terms of opposite signs cannot overflow, whatever the carry. Terms of one sign do when the total
    has the other. For a difference, the second term is the complement of the right operand.
    """
    left, right, _ = instr.uses
    flipped = selector.value(xor, left, total, dead=True)
    aligned = selector.value(xor, right, total if instr.opcode is op.G_SADDE else left, dead=True)
    return selector.value(conjoin, flipped, aligned, dead=True)


_WITH_CARRY = {
    op.G_SADDE: ("S_ADDC_U32", "V_ADDC_U32_e64"),
    op.G_SSUBE: ("S_SUBB_U32", "V_SUBB_U32_e64"),
}


@rule([G[opcode][s32, VGPR] for opcode in _WITH_CARRY], requires=carries_in_a_lane_mask)
def vector_overflow(selector: Selector, instr: Instr) -> None:
    total, overflow = instr.defs
    selector.emit(_WITH_CARRY[instr.opcode][1], total, *instr.uses)
    if overflow.users:
        sign = _overflow_in_sign(selector, instr, total, "V_XOR_B32_e64", "V_AND_B32_e64")
        selector.emit("V_CMP_LT_I32_e64", overflow, sign, 0)


@rule([G[opcode][s32, SGPR] for opcode in _WITH_CARRY])
def scalar_overflow(selector: Selector, instr: Instr) -> None:
    total, overflow = instr.defs
    left, right, carry = (selector.constrain(source, "sreg_32") for source in instr.uses)
    selector.copy(SCC, carry)
    selector.emit(_WITH_CARRY[instr.opcode][0], total, left, right, dead=True)
    if overflow.users:
        sign = _overflow_in_sign(selector, instr, total, "S_XOR_B32", "S_AND_B32")
        selector.emit("S_LSHR_B32", overflow, sign, 31, dead=True)


for generic, name in ((G.UADDSAT, "ADD"), (G.USUBSAT, "SUB")):
    rule(generic[s32, VGPR](a, b), M[f"V_{name}_U32_e64"](a, b, clamp=1))
    rule(
        generic[s32, VGPR](a, b),
        M[f"V_{name}_CO_U32_e64"](a, b, clamp=1),
        needs="int-clamp-insts",
        unless="add-no-carry-insts",
    )
for generic, name in ((G.SADDSAT, "ADD"), (G.SSUBSAT, "SUB")):
    rule(generic[s32, VGPR](a, b), M[f"V_{name}_I32_e64"](a, b, clamp=1))

# One instruction for each bank.

for generic, on_scalars, on_vectors in (
    (G.MUL, M.S_MUL_I32, M.V_MUL_LO_U32_e64),
    (G.SMIN, M.S_MIN_I32, M.V_MIN_I32_e64),
    (G.SMAX, M.S_MAX_I32, M.V_MAX_I32_e64),
    (G.UMIN, M.S_MIN_U32, M.V_MIN_U32_e64),
    (G.UMAX, M.S_MAX_U32, M.V_MAX_U32_e64),
):
    rule(generic[s32, SGPR](a, b), on_scalars(a, b))
    rule(generic[s32, VGPR](a, b), on_vectors(a, b))
for generic, kind in ((G.UMULH, "U32"), (G.SMULH, "I32")):
    rule(generic[s32, SGPR](a, b), M[f"S_MUL_HI_{kind}"](a, b))
    rule(generic[s32, VGPR](a, b), M[f"V_MUL_HI_{kind}_e64"](a, b))

rule(G.ABS[s32, SGPR](a), M.S_ABS_I32(a))
rule(G.SMAX[s32, SGPR](a, G.SUB(0, a)), M.S_ABS_I32(a))
rule(G.ABS[s32, SGPR](one_use(G.SUB(a, b))), M.S_ABSDIFF_I32(a, b))
rule(G.ABS[s32, VGPR](a), M.V_MAX_I32_e64(M.V_SUB_U32_e32(0, a), a))
rule(G.ABS[s32, VGPR](a), M.V_MAX_I32_e64(M.V_SUB_CO_U32_e32(0, a), a))

# Wide multiplies.

rule(G.MUL[s64, SGPR](a, b), M.S_MUL_U64(a, b))


for generic, carryless in (
    (G.AMDGPU_MAD_U64_U32, M.V_MAD_NC_U64_U32_e64),
    (G.AMDGPU_MAD_I64_I32, M.V_MAD_NC_I64_I32_e64),
):
    rule(generic[VGPR](a, b, c), copy(carryless(a, b, c)), requires=~is_read(result(root, 1)))
for generic, name in (
    (G.MUL, "MUL_U"),
    (G.SMIN, "MIN_I"),
    (G.SMAX, "MAX_I"),
    (G.UMIN, "MIN_U"),
    (G.UMAX, "MAX_U"),
):
    rule(generic[s64, VGPR](a, b), M[f"V_{name}64_e64"](a, b))


@rule([G.AMDGPU_MAD_U64_U32[VGPR], G.AMDGPU_MAD_I64_I32[VGPR]], needs="mad-u64-u32")
def multiply_add_wide(selector: Selector, instr: Instr) -> None:
    name = "V_MAD_I64_I32" if instr.opcode is op.G_AMDGPU_MAD_I64_I32 else "V_MAD_U64_U32"
    name += "_gfx11_e64" if selector.has("mad-intra-fwd-bug") else "_e64"
    result, carry = instr.defs
    # llc's GlobalISel keeps the result apart from the sources on every chip. The row knows where.
    apart = RegRef(result, EARLY_CLOBBER) if selector.options.like_llc else result
    selector.emit(name, [apart, carry], *instr.uses)


# Two operations in one instruction.

for pattern, fused in (
    (G.ADD[s32, VGPR](one_use(G.SHL(a, b)), c), M.V_LSHL_ADD_U32_e64),
    (G.ADD[s32, VGPR](one_use(G.SHL(a, masked_amount(b))), c), M.V_LSHL_ADD_U32_e64),
    (G.SHL[s32, VGPR](one_use(G.ADD(a, b)), shift_amount(32)(c)), M.V_ADD_LSHL_U32_e64),
    (G.ADD[s32, VGPR](one_use(G.ADD(a, b)), c), M.V_ADD3_U32_e64),
    (G.PTR_ADD[sized(32), VGPR](one_use(G.PTR_ADD(a, b)), c), M.V_ADD3_U32_e64),
    (G.ADD[s32, VGPR](one_use(G.XOR(a, b)), c), M.V_XAD_U32_e64),
):
    rule(pattern, fused(a, b, c), requires=fits_constant_bus)

for shift in (1, 2, 3, 4):
    rule(G.ADD[s32, SGPR](one_use(G.SHL(a, shift)), b), M[f"S_LSHL{shift}_ADD_U32"](a, b))

shifted = one_use(G.SHL(a, named(b, const(k))))
rule(
    [G.ADD[s64, VGPR](shifted, c), G.PTR_ADD[sized(64), VGPR](c, shifted)],
    M.V_LSHL_ADD_U64_e64(a, b, c),
    requires=within(k, 0, 4) & fits_constant_bus,
    bonus=-3,
)

rule(
    G.ADD[s32, VGPR](c, one_use(G.MUL(a, b))),
    M.V_MAD_U32_e64(a, b, c),
    requires=fits_constant_bus,
    bonus=1,
)

# The wide multiply-add is as fast as a multiply, so its low half saves the add.
for mad, feature in ((M.V_MAD_U64_U32_gfx11_e64, ["mad-intra-fwd-bug"]), (M.V_MAD_U64_U32_e64, [])):
    wide_addend = sequence("vreg_64", c, undefined("vgpr_32"))
    rule(
        G.ADD[s32, VGPR](c, one_use(G.MUL(a, b))),
        copy(mad(a, b, wide_addend), part="sub0"),
        needs=("full-rate-mad-64", *feature),
        requires=fits_constant_bus,
        bonus=1,
    )

rule(
    G.ADD[s32, VGPR](one_use(G.SUB(one_use(G.UMAX(a, b)), one_use(G.UMIN(a, b)))), c),
    M.V_SAD_U32_e64(a, b, c),
    requires=fits_constant_bus,
)

for low, high, kind in ((G.SMIN, G.SMAX, "I32"), (G.UMIN, G.UMAX, "U32")):
    median = M[f"V_MED3_{kind}_e64"](a, b, c)
    rule(low[s32, VGPR](high(a, b), high(low(a, b), c)), median, requires=fits_constant_bus)
    rule(high[s32, VGPR](low(a, b), low(high(a, b), c)), median, requires=fits_constant_bus)
    for outer, inner, name in ((high, low, "MINMAX"), (low, high, "MAXMIN")):
        rule(
            outer[s32, VGPR](one_use(inner(a, b)), c),
            M[f"V_{name}_{kind}_e64"](a, b, c),
            requires=fits_constant_bus,
        )
rule(G.AMDGPU_SMED3[s32, VGPR](a, b, c), M.V_MED3_I32_e64(a, b, c))
rule(G.AMDGPU_UMED3[s32, VGPR](a, b, c), M.V_MED3_U32_e64(a, b, c))
rule(G.AMDGPU_CVT_PK_I16_I32[VGPR](a, b), M.V_CVT_PK_I16_I32_e64(a, b))

# A 24-bit multiply ignores the high bytes, and the wide one does not. llc does not ask.
for sign, is_short in (("U", fits), ("I", fits_signed)):
    short_product = amdgcn(f"mul.{sign.lower()}24")(a, b)
    rule(G.ADD[s32, VGPR](short_product, c), M[f"V_MAD_{sign}32_{sign}24_e64"](a, b, c), bonus=5)
    rule(
        G.ADD[s64, VGPR](short_product, c),
        M[f"V_MAD_{sign}64_{sign}32_e64"](a, b, c),
        unless="mad-intra-fwd-bug",
        requires=is_short(a, 24) & is_short(b, 24),
    )
