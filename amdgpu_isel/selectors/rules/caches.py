"""Prefetches, and the intrinsics that write back or invalidate a cache."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, choose, const, variables
from amdgpu_isel.match.facts import has
from amdgpu_isel.mir.registers import SGPR, VGPR, phys_reg
from amdgpu_isel.mir.types import p0
from amdgpu_isel.selectors.accesses import MODE, flat_address, global_address, smem_immediate
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

pointer, resource, offset, length = variables("pointer resource offset length")
writes, locality, is_data, policy = variables("writes locality is_data policy")

at, null = smem_immediate(pointer), phys_reg("sgpr_null")

rule(
    G.PREFETCH(pointer[SGPR], writes, locality, is_data),
    M["S_PREFETCH_", choose(is_data != 0, "DATA", "INST")](at=at, soffset=null, sdata=0),
    needs=["prefetch", "safe-smem-prefetch"],
)

# The more local the data, the nearer the cache; but a prefetch into the CU's may fault.
_SCOPE_SHIFT = 3
scope = choose((locality < 3) | has("safe-cu-prefetch"), 3 - locality, 1) << _SCOPE_SHIFT
for unit, mode, source in (
    ("FLAT", flat_address, pointer[p0, VGPR]),
    ("GLOBAL", global_address, pointer[VGPR]),
):
    prefetch = M[f"{unit}_PREFETCH_B8", MODE]
    rule(G.PREFETCH(source, writes, locality, 1), prefetch(at=mode(pointer), cpol=scope))
    rule(
        amdgcn(f"{unit.lower()}.prefetch")(pointer, policy), prefetch(at=mode(pointer), cpol=policy)
    )

# The number of further cache lines goes in the immediate or in a register.
for lines, operands in (
    (const(length, direct=True), {"soffset": null, "sdata": length}),
    (length[SGPR, VGPR], {"soffset": length, "sdata": 0}),
):
    rule(amdgcn("s.prefetch.data")(pointer[SGPR], lines), M.S_PREFETCH_DATA(at=at, **operands))
    rule(
        G.AMDGPU_S_BUFFER_PREFETCH(resource, offset, lines),
        M.S_BUFFER_PREFETCH_DATA(resource, offset, **operands),
    )

rule(amdgcn("s.dcache.inv"), M.S_DCACHE_INV())
rule(amdgcn("s.dcache.inv.vol"), M.S_DCACHE_INV_VOL())
rule(amdgcn("s.dcache.wb"), M.S_DCACHE_WB())
rule(amdgcn("s.dcache.wb.vol"), M.S_DCACHE_WB_VOL())
rule(amdgcn("buffer.wbinvl1"), M.BUFFER_WBINVL1())
rule(amdgcn("buffer.wbinvl1.sc"), M.BUFFER_WBINVL1_SC())
rule(amdgcn("buffer.wbinvl1.vol"), M.BUFFER_WBINVL1_VOL())
