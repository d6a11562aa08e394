"""The sums that addresses are made of, each in one instruction."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, const, named, one_use, sized, variables
from amdgpu_isel.match.facts import fits_signed, is_constant
from amdgpu_isel.match.numbers import within
from amdgpu_isel.mir.generic import COPY
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s32, s64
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

rule(
    G.PTR_ADD[sized(64), SGPR](a, b[s64]),
    M.S_ADD_U64(a, b, flags=0),
    worth=~is_constant(b) | fits_signed(b, 32),  # a longer constant would take two moves
    bonus=1,
)

# Pointers of 32 bits take what integers do.

near = sized(32)
rule(
    G.PTR_ADD[near, VGPR](c, one_use(G.SHL(a, b))),
    M.V_LSHL_ADD_U32_e64(a, b, c),
    requires=bus_can_carry(a, b, c),
)
for shift in (1, 2, 3, 4):
    rule(G.PTR_ADD[near, SGPR](c, one_use(G.SHL(a, shift))), M[f"S_LSHL{shift}_ADD_U32"](a, c))

# A uniform shift, as of a work-group's number, comes free with the vector operation that reads it.

uniform_shift = one_use(G[COPY](one_use(G.SHL[s32, SGPR](a[SGPR], const(k)))))
for join, fused in (
    (G.ADD[s32, VGPR](uniform_shift, c[VGPR]), M.V_LSHL_ADD_U32_e64),
    (G.OR[s32, VGPR](uniform_shift, c[VGPR]), M.V_LSHL_OR_B32_e64),
):
    rule(join, fused(a, k, c), requires=within(k, 0, 31), bonus=-6)

lane, value = variables("lane value")
for name in ("permute", "bpermute"):
    rule(
        amdgcn(f"ds.{name}")(G.ADD(lane, const(k)), value),
        M[f"DS_{name.upper()}_B32"](lane, value, k),
        requires=within(k, 0, 0xFFFF),
    )
