"""Rounding floats to bfloats, on the chips that have an instruction for it."""

from __future__ import annotations

from amdgpu_isel.match import G, variables
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s32
from amdgpu_isel.selectors.modifiers import mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b = variables("a b")

rule(G.AMDGPU_CVT_PK_BF16_F32[s32, VGPR](mods(a), mods(b)), M.V_CVT_PK_BF16_F32_e64(a, b))
