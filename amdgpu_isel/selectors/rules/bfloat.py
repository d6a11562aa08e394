"""Rounding floats to bfloats, on the chips that have an instruction for it."""

from __future__ import annotations

from amdgpu_isel.match import G, variables
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s32, v2s16
from amdgpu_isel.selectors.modifiers import mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b, c, d = variables("a b c d")

rounded, both = G.AMDGPU_CVT_PK_BF16_F32[s32, VGPR], M.V_CVT_PK_BF16_F32_e64(a, b)
rule(rounded(mods(a), mods(b)), both)
low_halves = G.TRUNC(rounded(mods(a), c)), G.TRUNC(rounded(mods(b), d))
rule(G.BUILD_VECTOR[v2s16, VGPR](*low_halves), both)
