"""Loads that fill half of a register, and loads that transpose a matrix tile."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from amdgpu_isel.match import G, amdgcn, sized, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.selectors.addressing import ds, flat, mubuf, scratch
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.conditions import takes
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules import memory
from amdgpu_isel.selectors.selector import Selector

rules = SelectionRules()
rule = rules.rule

pointer, rest = variables("pointer rest")

# Each load's name in vector memory and in DS.
_HALF_LOADS = {
    op.G_AMDGPU_LOAD_D16_LO: ("SHORT_D16", "U16_D16"),
    op.G_AMDGPU_LOAD_D16_LO_U8: ("UBYTE_D16", "U8_D16"),
    op.G_AMDGPU_LOAD_D16_LO_I8: ("SBYTE_D16", "I8_D16"),
    op.G_AMDGPU_LOAD_D16_HI: ("SHORT_D16_HI", "U16_D16_HI"),
    op.G_AMDGPU_LOAD_D16_HI_U8: ("UBYTE_D16_HI", "U8_D16_HI"),
    op.G_AMDGPU_LOAD_D16_HI_I8: ("SBYTE_D16_HI", "I8_D16_HI"),
}


def _half_load(
    unit: str,
    address_of: Callable[[Selector, VReg], Address],
    when: Callable[[Selector, Instr, VReg], bool],
    needs: Sequence[str] = (),
) -> None:
    @rule(
        [G[opcode][sized(32), VGPR](pointer, rest) for opcode in _HALF_LOADS],
        needs=["d16-preserves-unused-bits", *needs],
        when=when,
    )
    def load_half(selector: Selector, instr: Instr, pointer: VReg, rest: VReg) -> Address:
        address = address_of(selector, pointer)
        in_vector_memory, in_ds = _HALF_LOADS[instr.opcode]
        name = f"DS_READ_{in_ds}" if unit == "DS" else f"{unit}_LOAD_{in_vector_memory}"
        selector.replace(name + address.suffix, rest, **address.emit(selector))
        return address


_half_load("GLOBAL", flat.global_address, memory.in_global_memory, ["flat-global-insts"])
_half_load("FLAT", flat.flat, memory.in_flat_memory)
_half_load("SCRATCH", scratch.scratch_address, memory.in_private_memory, ["flat-scratch-enabled"])
_half_load("BUFFER", mubuf.mubuf_private, memory.in_private_memory)
_half_load("DS", ds.ds, memory.in_lds)


@rule(
    [amdgcn("global.load.tr.b64"), amdgcn("global.load.tr.b128")],
    needs="global-transposed-loads",
    when=takes("r"),
)
def transposed_load(selector: Selector, instr: Instr) -> Address:
    address = flat.global_address(selector, instr.uses[0])
    size = instr.opcode.name.rpartition(".")[2].upper()
    name = f"GLOBAL_LOAD_TR_{size}_w{selector.wave_size}{address.suffix}"
    selector.replace(name, **address.emit(selector))
    return address
