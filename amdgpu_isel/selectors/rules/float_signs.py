"""Negations and absolute values that did not fold into a reader: logic on the sign bits."""

from __future__ import annotations

from amdgpu_isel.match import G, one_use, variables
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s16, s32, s64, v2s16, v2s32
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M, copy, sequence, undefined

rules = SelectionRules()
rule = rules.rule

a, b = variables("a b")

_SIGN = 0x8000_0000
low, high = copy(a, part="sub0"), copy(a, part="sub1")

for generic, source, logic in ((G.FNEG, a, "XOR"), (G.FNEG, G.FABS(a), "OR"), (G.FABS, a, "AND")):
    on_scalars, on_vectors = M[f"S_{logic}_B32"], M[f"V_{logic}_B32_e64"]
    masks = {
        ty: signs ^ ty.mask if logic == "AND" else signs
        for ty, signs in ((s16, 0x8000), (s32, _SIGN), (v2s16, 0x8000_8000))
    }
    rule(generic[s16, VGPR](source), M[f"V_{logic}_B16_t16_e64"](masks[s16], a))
    for ty, mask in masks.items():
        rule(generic[ty, SGPR](source), on_scalars(a, M.S_MOV_B32(mask)))
        rule(generic[ty, VGPR](source), on_vectors(M.S_MOV_B32(mask), a))
    word = M.S_MOV_B32(masks[s32])
    rule(
        generic[s64, SGPR](source),
        sequence("sreg_64", low, copy(on_scalars(high, word), "sreg_32_xm0")),
    )
    rule(generic[s64, VGPR](source), sequence("vreg_64", low, on_vectors(word, high)))

masked_pair = G.BITCAST(one_use(G.AND[s32](a[SGPR], 0x7FFF_7FFF)))
rule(G.FNEG[v2s16, SGPR](masked_pair), M.S_OR_B32(a, M.S_MOV_B32(0x8000_8000)))

# llc adds both elements to zero, which quiets a NaN and may flush a denormal.
flipped = (M.V_XOR_B32_e64(M.S_MOV_B32(_SIGN), element) for element in (low, high))
rule(G.FNEG[v2s32, VGPR](a), sequence("vreg_64", *flipped), needs="packed-fp32-ops")

widened_a, widened_b = (sequence("vgpr_32", half, undefined("vgpr_16")) for half in (a, b))
rule(
    G.FCOPYSIGN[s16, VGPR](a, b[s16]),
    copy(M.V_BFI_B32_e64(M.S_MOV_B32(0x7FFF), widened_a, widened_b), part="lo16"),
    needs="use-real-true16",
)
for ty, magnitude in ((s16, 0x7FFF), (s32, 0x7FFF_FFFF), (v2s16, 0x7FFF_7FFF)):
    rule(G.FCOPYSIGN[ty, VGPR](a, b[ty]), M.V_BFI_B32_e64(M.S_MOV_B32(magnitude), a, b))
