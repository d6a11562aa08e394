"""Sums of 64 bits in one instruction, on the chips that have one."""

from __future__ import annotations

from amdgpu_isel.match import G, const, named, sized, variables
from amdgpu_isel.match.numbers import within
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s64
from amdgpu_isel.selectors.conditions import bus_can_carry
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b, c, k = variables("a b c k")

for add in (G.ADD[s64, VGPR], G.PTR_ADD[sized(64), VGPR]):
    rule(
        add(c, a[s64]),
        M.V_LSHL_ADD_U64_e64(c, 0, a),
        requires=bus_can_carry(a, c),
        bonus=1,
        unless="add-sub-u64-insts",
    )
    # The shift is free, so each of several sums may as well make it.
    rule(
        add(c, G.SHL[s64](a, named(b, const(k)))),
        M.V_LSHL_ADD_U64_e64(a, b, c),
        requires=within(k, 0, 4) & bus_can_carry(a, b, c),
    )

rule(G.PTR_ADD[sized(64), SGPR](a, b[s64]), M.S_ADD_U64(a, b, flags=0), bonus=1)
