"""Rounding floats to bfloats, and arithmetic on pairs, on the chips that have instructions."""

from __future__ import annotations

from amdgpu_isel.match import G, variables
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, v2s16
from amdgpu_isel.selectors.modifiers import mods
from amdgpu_isel.selectors.packed_modifiers import packed
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M, vop3

rules = SelectionRules()
rule = rules.rule

a, b, c = variables("a b c")

rule(G.AMDGPU_CVT_PK_BF16_F32[s32, VGPR](mods(a), mods(b)), M.V_CVT_PK_BF16_F32_e64(a, b))

rule(G.AMDGPU_PK_ADD_BF16[v2s16, VGPR](packed(a), packed(b)), M.V_PK_ADD_BF16(a, b))
rule(G.AMDGPU_PK_MUL_BF16[v2s16, VGPR](packed(a), packed(b)), M.V_PK_MUL_BF16(a, b))
rule(G.AMDGPU_PK_FMA_BF16[v2s16, VGPR](packed(a), packed(b), packed(c)), M.V_PK_FMA_BF16(a, b, c))

for name in ("RCP", "RSQ", "SQRT", "EXP", "LOG", "SIN", "COS", "TANH"):
    function = G[opcode(f"G_AMDGPU_{name}_BF16")]
    rule(function[s16, VGPR](a), vop3(f"V_{name}_BF16")(a))
