"""Addresses within a buffer resource, for vector and for scalar instructions."""

from __future__ import annotations

from amdgpu_isel.analysis.addresses import base_and_offset
from amdgpu_isel.analysis.values import constant_of, direct_constant
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.selectors.addressing import smem
from amdgpu_isel.selectors.addressing.address import (
    IN_SOFFSET,
    NO_FIELD,
    OUT_OF_RANGE,
    Address,
    Deferred,
)
from amdgpu_isel.selectors.addressing.folding import condition_obstacle
from amdgpu_isel.selectors.addressing.mubuf import encoding, no_soffset
from amdgpu_isel.selectors.selector import Selector

_LOW_32_BITS = 0xFFFFFFFF


def vector_buffer(
    selector: Selector,
    resource: VReg,
    index: VReg | None,
    voffset: VReg,
    soffset: Operand,
    offset: int,
) -> Address:
    """The legalizer has already split the offset; what remains is to drop a `voffset` of 0."""
    operands: dict[str, Operand]
    has_voffset = constant_of(voffset) != 0
    if index is None:
        mode, operands = ("OFFEN", {"vaddr": voffset}) if has_voffset else ("OFFSET", {})
    elif has_voffset:
        mode, operands = "BOTHEN", {"vaddr": Deferred(pair_of, index, voffset)}
    else:
        mode, operands = "IDXEN", {"vaddr": index}
    if selector.has("restricted-soffset") and direct_constant(soffset) == 0:
        soffset = no_soffset(selector)
    operands |= {"srsrc": resource, "soffset": soffset, "offset": offset}
    suffix = f"{encoding(selector)}_{mode}"
    return Address(f"buffer {mode.lower()}", suffix, operands, "mubuf", offset)


def pair_of(selector: Selector, low: VReg, high: VReg) -> VReg:
    bits = low.type.bits
    parts = [selector.constrain(low), selector.constrain(high)]
    pair = selector.classes.for_bank(VGPR, 2 * bits)
    if pair is None:
        raise selector.cannot(f"no register class holds a pair of {low.type}")
    return selector.sequence(selector.new(pair), parts, bits)


def scalar_buffer(selector: Selector, resource: VReg, position: VReg) -> Address:
    offset = direct_constant(position)
    if offset is not None:
        offset &= _LOW_32_BITS
        address = smem.with_immediate(selector, resource, offset, "smem_buffer")
        return address or smem.with_sgpr(
            selector, resource, position, "smem_buffer", offset, IN_SOFFSET
        )
    parts = base_and_offset(position, selector.values.masked_is_zero)
    offset = parts.offset & _LOW_32_BITS
    encoded = selector.answers.encoded_offset("smem_buffer", offset)
    if parts.base is position:
        obstacle = ""
    elif "smem_soffset" not in selector.subtarget.address_modes:
        obstacle = NO_FIELD
    elif encoded is None:
        obstacle = OUT_OF_RANGE
    elif not (obstacle := condition_obstacle(selector, "smem_buffer", parts)):
        operands = {"sbase": resource, "soffset": parts.base, "offset": encoded}
        return Address("smem sgpr+imm", "_SGPR_IMM", operands, "smem_buffer", offset)
    return smem.with_sgpr(selector, resource, position, "smem_buffer", offset, obstacle)
