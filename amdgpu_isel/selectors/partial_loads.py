"""Loads that fill half of a register, and loads that transpose a matrix tile."""

from __future__ import annotations

from amdgpu_isel.match import amdgcn
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.selectors.addressing import flat
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.registry import rule
from amdgpu_isel.selectors.selector import Selector


@rule([amdgcn("global.load.tr.b64"), amdgcn("global.load.tr.b128")], needs="gfx12-insts")
def transposed_load(selector: Selector, instr: Instr) -> Address:
    address = flat.global_address(selector, instr.uses[0])
    size = instr.opcode.name.rpartition(".")[2].upper()
    name = f"GLOBAL_LOAD_TR_{size}_w{selector.wave_size}{address.suffix}"
    selector.replace(name, **address.emit(selector))
    return address
