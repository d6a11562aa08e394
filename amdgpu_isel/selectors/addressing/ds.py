"""DS addresses: a VGPR plus one offset, or plus two for the halves of a read2 or write2."""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.selectors.addressing.address import Address, Deferred, in_vgpr
from amdgpu_isel.selectors.addressing.folding import fold, range_obstacle
from amdgpu_isel.selectors.selector import Selector


def ds(selector: Selector, pointer: VReg) -> Address:
    if (constant := _constant_in_range(selector, pointer, "ds")) is not None:
        operands = {"addr": Deferred(in_vgpr, 0), "offset": constant}
        return Address("ds", "", operands, "ds", constant)
    folded = fold(selector, pointer, "ds")
    return folded.address("ds", "", addr=folded.register)


def ds_pair(selector: Selector, pointer: VReg, half_bits: int) -> Address:
    """Two neighbouring elements, whose offsets count in elements."""
    register: Operand
    register, immediate, limits, offset, reason = fold(selector, pointer, f"ds2_b{half_bits}")
    if (constant := _constant_in_range(selector, pointer, limits)) is not None:
        register, immediate, offset = Deferred(in_vgpr, 0), constant, constant
    first = immediate * 8 // half_bits
    operands = {"addr": register, "offset0": first, "offset1": first + 1}
    return Address("ds pair", "", operands, limits, offset, reason)


def _constant_in_range(selector: Selector, pointer: VReg, limits: str) -> int | None:
    """With all of such an address in the field, one register of zero serves every access."""
    constant = constant_of(pointer) if selector.options.beyond_llc else None
    return None if not constant or range_obstacle(selector, limits, constant) else constant
