"""DS addresses: a VGPR plus one offset, or plus two for the halves of a read2 or write2."""

from __future__ import annotations

from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.selectors.addressing.address import (
    SIGN_UNKNOWN,
    Address,
    base_and_offset,
    range_fault,
)
from amdgpu_isel.selectors.selector import Selector

M0 = phys_reg("m0")


def ds(selector: Selector, pointer: VReg) -> Address:
    base, offset, fault = _fold(selector, pointer, "ds")
    return Address("ds", "", {"addr": base, "offset": 0 if fault else offset}, "ds", offset, fault)


def ds_pair(selector: Selector, pointer: VReg, half_bits: int) -> Address:
    """Two neighbouring elements, whose offsets count in elements."""
    limits = f"ds2_b{half_bits}"
    base, offset, fault = _fold(selector, pointer, limits)
    first = selector.answers.encoded_offset(limits, 0 if fault else offset) or 0
    operands = {"addr": base, "offset0": first, "offset1": first + 1}
    return Address("ds pair", "", operands, limits, offset, fault)


def _fold(selector: Selector, pointer: VReg, limits: str) -> tuple[VReg, int, str]:
    base, offset = base_and_offset(pointer)
    if not offset:
        return pointer, 0, ""
    fault = range_fault(selector, limits, offset)
    if not fault and not (
        selector.has("usable-ds-offset")
        or selector.has("unsafe-ds-offset-folding")
        or selector.values.sign_bit_is_zero(base)
    ):
        fault = SIGN_UNKNOWN
    return pointer if fault else base, offset, fault


def lift_limit(selector: Selector) -> str:
    """Where M0 bounds an access, open it to all of LDS. Gives the suffix of the opcode to use."""
    if not selector.has("lds-needs-m0"):
        return "_gfx9"
    selector.emit("S_MOV_B32", M0, -1)
    return ""
