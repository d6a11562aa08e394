"""DS addresses: a VGPR plus one offset, or plus two for the halves of a read2 or write2."""

from __future__ import annotations

from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.addressing.folding import fold
from amdgpu_isel.selectors.selector import Selector


def ds(selector: Selector, pointer: VReg) -> Address:
    folded = fold(selector, pointer, "ds")
    return folded.address("ds", "", addr=folded.register)


def ds_pair(selector: Selector, pointer: VReg, half_bits: int) -> Address:
    """Two neighbouring elements, whose offsets count in elements."""
    register, immediate, limits, offset, reason = fold(selector, pointer, f"ds2_b{half_bits}")
    first = immediate * 8 // half_bits
    operands = {"addr": register, "offset0": first, "offset1": first + 1}
    return Address("ds pair", "", operands, limits, offset, reason)
