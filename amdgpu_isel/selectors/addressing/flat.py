"""FLAT and GLOBAL addresses: 64 bits in VGPRs, or an SGPR base and a 32-bit VGPR offset."""

from __future__ import annotations

from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import INBOUNDS
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.selectors.addressing.address import (
    NOT_INBOUNDS,
    SPLIT,
    Address,
    Deferred,
    base_and_offset,
    fits_32_bits,
    flags_of,
    in_vgpr,
    range_fault,
    unsigned_32,
)
from amdgpu_isel.selectors.selector import Selector

_ZERO = Deferred(in_vgpr, 0)


def flat(selector: Selector, pointer: VReg) -> Address:
    """The hardware picks the aperture from the base alone, so the add must stay in one object."""
    base, offset = base_and_offset(pointer)
    fault = range_fault(selector, "flat", offset)
    if offset and not fault and not flags_of(pointer) & INBOUNDS:
        fault = NOT_INBOUNDS
    if fault or not offset:
        return Address("flat", "", {"vaddr": pointer, "offset": 0}, "flat", offset, fault)
    return Address("flat", "", {"vaddr": base, "offset": offset}, "flat", offset)


def global_vaddr(selector: Selector, pointer: VReg) -> Address:
    base, offset = base_and_offset(pointer)
    fault = range_fault(selector, "global", offset)
    folds = offset and not fault
    operands = {"vaddr": base, "offset": offset} if folds else {"vaddr": pointer, "offset": 0}
    return Address("global vaddr", "", operands, "global", offset, fault)


def global_saddr(selector: Selector, pointer: VReg) -> Address | None:
    base, offset = base_and_offset(pointer)
    fault = range_fault(selector, "global", offset)
    folded = 0
    if offset and not fault:
        pointer, folded = base, offset
    elif fault and source_of(base).bank == SGPR:
        folded, remainder = selector.answers.split("global", offset)
        if offset > 0 and fits_32_bits(remainder):
            split = {"saddr": base, "vaddr": Deferred(in_vgpr, remainder), "offset": folded}
            return Address("global saddr", "_SADDR", split, "global", offset, SPLIT, folded)
        if _vector_add_is_cheap(selector, offset):
            return None
        folded = 0

    parts = _base_and_lane_offset(source_of(pointer))
    if parts is None:
        return None
    operands = {"saddr": parts[0], "vaddr": parts[1], "offset": folded}
    return Address("global saddr", "_SADDR", operands, "global", offset, fault)


def _base_and_lane_offset(pointer: VReg) -> tuple[VReg, VReg | Deferred] | None:
    instr = pointer.definition
    if instr is None or instr.opcode is op.G_IMPLICIT_DEF or instr.opcode is op.G_CONSTANT:
        return None
    if instr.opcode is op.G_PTR_ADD:
        base = source_of(instr.uses[0])
        if base.bank == SGPR and (lane_offset := unsigned_32(instr.uses[1])):
            return base, lane_offset
    # Moving a zero is cheaper than copying both halves of the pointer to VGPRs.
    return (pointer, _ZERO) if pointer.bank == SGPR else None


def _vector_add_is_cheap(selector: Selector, offset: int) -> bool:
    """Whether the VALU can add `offset` to an SGPR pair without moving either half first."""
    halves = to_signed(offset, 32), offset >> 32
    literals = sum(not selector.answers.is_inline(half, 32) for half in halves)
    return literals < selector.subtarget.constant_bus_limit


def global_with_given_offset(pointer: VReg, offset: int) -> Address:
    """For a load into LDS, whose offset moves the LDS address too, so that no more may fold."""
    source = source_of(pointer)
    parts = (source, _ZERO) if source.bank == SGPR else _base_and_lane_offset(source)
    if parts is None:
        return Address("global vaddr", "", {"vaddr": pointer, "offset": offset}, "global", offset)
    operands = {"saddr": parts[0], "vaddr": parts[1], "offset": offset}
    return Address("global saddr", "_SADDR", operands, "global", offset)


def global_address(selector: Selector, pointer: VReg) -> Address:
    return global_saddr(selector, pointer) or global_vaddr(selector, pointer)
