"""Arithmetic on 16-bit integers, single and in packed pairs. Only the vector unit has it."""

from __future__ import annotations

from amdgpu_isel.match import G, variables
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, s64, v2s16
from amdgpu_isel.selectors.conditions import shift_amount
from amdgpu_isel.selectors.packed_modifiers import packed_integers
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.integer import addend, inline_when_negated
from amdgpu_isel.selectors.templates import M, sequence, vop3

rules = SelectionRules()
rule = rules.rule

a, b, c, k = variables("a b c k")

pairs = packed_integers(a), packed_integers(b)
count = shift_amount(16)(b[s16])

# Each operation: its second source, its name, and its sources in the instruction's order.
_OPERATIONS = (
    (G.MUL, b, "MUL_LO_U16", (a, b)),
    (G.SMIN, b, "MIN_I16", (a, b)),
    (G.SMAX, b, "MAX_I16", (a, b)),
    (G.UMIN, b, "MIN_U16", (a, b)),
    (G.UMAX, b, "MAX_U16", (a, b)),
    (G.SHL, count, "LSHLREV_B16", (b, a)),
    (G.LSHR, count, "LSHRREV_B16", (b, a)),
    (G.ASHR, count, "ASHRREV_I16", (b, a)),
)
_SUMS = ((G.ADD, b, "ADD"), (G.SUB, b, "SUB"))

for generic, second, name, sources in _OPERATIONS:
    rule(generic[s16, VGPR](a, second), vop3(f"V_{name}")(*sources), needs="16-bit-insts")
    rule(generic[v2s16, VGPR](*pairs), M[f"V_PK_{name}"](*sources))

for generic, second, name in _SUMS:
    rule(generic[s16, VGPR](a, second), vop3(f"V_{name}_NC_U16")(a, b))
    rule(generic[s16, VGPR](a, second), M[f"V_{name}_U16_e64"](a, b))
for subtract in (vop3("V_SUB_NC_U16"), M.V_SUB_U16_e64):
    rule(G.ADD[s16, VGPR](a, addend), subtract(a, -k), requires=inline_when_negated, bonus=1)
rule(G.ADD[v2s16, VGPR](*pairs), M.V_PK_ADD_U16(a, b))
rule(G.SUB[v2s16, VGPR](*pairs), M.V_PK_SUB_I16(a, b))

for unsigned, signed, name in ((G.UADDSAT, G.SADDSAT, "ADD"), (G.USUBSAT, G.SSUBSAT, "SUB")):
    rule(unsigned[s16, VGPR](a, b), vop3(f"V_{name}_NC_U16")(a, b, clamp=1))
    rule(unsigned[s16, VGPR](a, b), M[f"V_{name}_U16_e64"](a, b, clamp=1))
    rule(signed[s16, VGPR](a, b), vop3(f"V_{name}_I16")(a, b, clamp=1), needs="vop3-op-sel")
    for generic, kind in ((unsigned, "U16"), (signed, "I16")):
        pair = generic[v2s16, VGPR](*pairs)
        rule(pair, M[f"V_PK_{name}_{kind}"](a, b, clamp=1))

rule(
    G.ADD[s16, VGPR](G.TRUNC(G.CTPOP[s32](a[s32])), b),
    M.V_BCNT_U32_B32_e64(a, b),
    unless="use-real-true16",
)

# Three sources.

multiply_add = G.ADD[s16, VGPR](G.MUL(a, b), c)
rule(multiply_add, vop3("V_MAD_U16_gfx9")(a, b, c), needs="vop3-only-short-integers")
rule(multiply_add, M.V_MAD_U16_e64(a, b, c))
rule(G.ADD[v2s16, VGPR](packed_integers(c), G.MUL(*pairs)), M.V_PK_MAD_U16(a, b, c))

for low, high, generic, kind in (
    (G.SMIN, G.SMAX, G.AMDGPU_SMED3, "I16"),
    (G.UMIN, G.UMAX, G.AMDGPU_UMED3, "U16"),
):
    spellings = [
        generic[s16, VGPR](a, b, c),
        high[s16, VGPR](low(a, b), low(high(a, b), c)),
        low[s16, VGPR](high(a, b), high(low(a, b), c)),
    ]
    rule(spellings, vop3(f"V_MED3_{kind}")(a, b, c))

# Where a 16-bit result clears the rest of its register, it is already zero-extended.

for operation, result in (
    *((op[s16](a, second), M[f"V_{name}_U16_e64"](a, b)) for op, second, name in _SUMS),
    *((op[s16](a, second), M[f"V_{name}_e64"](*order)) for op, second, name, order in _OPERATIONS),
):
    rule(G.ZEXT[s32, VGPR](operation), result, needs="zeroes-high-16-bits")
    rule(
        G.ZEXT[s64, VGPR](operation),
        sequence("vreg_64", result, M.V_MOV_B32_e32(0)),
        needs="zeroes-high-16-bits",
    )
rule(
    G.ZEXT[s32, VGPR](G.ADD[s16](a, addend)),
    M.V_SUB_U16_e64(a, -k),
    requires=inline_when_negated,
    needs="zeroes-high-16-bits",
    bonus=1,
)
rule(
    G.ZEXT[s32, VGPR](G.ADD[s16](G.MUL(a, b), c)),
    M.V_MAD_U16_e64(a, b, c),
    needs="zeroes-high-16-bits",
)
