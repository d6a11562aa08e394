"""Prefetches, and the intrinsics that write back or invalidate a cache."""

from __future__ import annotations

from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.registers import SGPR, VGPR, phys_reg
from amdgpu_isel.selectors.addressing import smem
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

pointer, resource, offset, length = variables("pointer resource offset length")
writes, locality, is_data = variables("writes locality is_data")


def _length_operands(length: VReg | None) -> dict[str, Operand]:
    """The number of further cache lines goes in a register or in the immediate."""
    constant = direct_constant(length) if length else 0
    if constant is None:
        return {"soffset": length, "sdata": 0}
    return {"soffset": phys_reg("sgpr_null"), "sdata": constant}


@rule(
    G.PREFETCH(pointer[SGPR], writes, locality, is_data), needs=["prefetch", "safe-smem-prefetch"]
)
def prefetch(selector: Selector, _: Instr, pointer: VReg, is_data: int) -> Address:
    address = smem.immediate_only(selector, pointer)
    name = "S_PREFETCH_DATA" if is_data else "S_PREFETCH_INST"
    selector.replace(name, **address.operands, **_length_operands(None))
    return address


@rule(amdgcn("s.prefetch.data")(pointer[SGPR], length[SGPR, VGPR]), needs="prefetch")
def prefetch_lines(selector: Selector, _: Instr, pointer: VReg, length: VReg) -> Address:
    address = smem.immediate_only(selector, pointer)
    selector.replace("S_PREFETCH_DATA", **address.operands, **_length_operands(length))
    return address


@rule(G.AMDGPU_S_BUFFER_PREFETCH(resource, offset, length), needs="prefetch")
def prefetch_buffer(
    selector: Selector, _: Instr, resource: VReg, offset: int, length: VReg
) -> None:
    selector.replace("S_BUFFER_PREFETCH_DATA", resource, offset, **_length_operands(length))


rule(amdgcn("s.dcache.inv"), M.S_DCACHE_INV())
rule(amdgcn("s.dcache.inv.vol"), M.S_DCACHE_INV_VOL(), needs="gfx7-gfx8-gfx9-insts")
rule(amdgcn("s.dcache.wb"), M.S_DCACHE_WB(), needs="scalar-stores")
rule(amdgcn("s.dcache.wb.vol"), M.S_DCACHE_WB_VOL(), needs=["gfx8-insts", "gfx7-gfx8-gfx9-insts"])
rule(amdgcn("buffer.wbinvl1"), M.BUFFER_WBINVL1(), unless="gfx940-insts")
rule(amdgcn("buffer.wbinvl1.sc"), M.BUFFER_WBINVL1_SC(), unless="ci-insts")
rule(amdgcn("buffer.wbinvl1.vol"), M.BUFFER_WBINVL1_VOL(), needs="ci-insts", unless="gfx940-insts")
