"""DS addresses: a VGPR plus one offset, or plus two for the halves of a read2 or write2."""

from __future__ import annotations

from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.addressing.folding import fold
from amdgpu_isel.selectors.selector import Selector

M0 = phys_reg("m0")


def ds(selector: Selector, pointer: VReg) -> Address:
    folded = fold(selector, pointer, "ds")
    return folded.address("ds", "", addr=folded.register)


def ds_pair(selector: Selector, pointer: VReg, half_bits: int) -> Address:
    """Two neighbouring elements, whose offsets count in elements."""
    register, immediate, limits, offset, reason = fold(selector, pointer, f"ds2_b{half_bits}")
    first = immediate * 8 // half_bits
    operands = {"addr": register, "offset0": first, "offset1": first + 1}
    return Address("ds pair", "", operands, limits, offset, reason)


def lift_limit(selector: Selector) -> str:
    """Where M0 bounds an access, open it to all of LDS. Gives the suffix of the opcode to use."""
    if not selector.has("lds-needs-m0"):
        return "_gfx9"
    selector.emit("S_MOV_B32", M0, -1)
    return ""
