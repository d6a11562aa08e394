"""MUBUF addresses for global and private memory, with their resource descriptors."""

from __future__ import annotations

from amdgpu_isel.analysis.values import defined_by, direct_constant, source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.registers import VGPR, phys_reg
from amdgpu_isel.selectors.addressing.address import (
    IN_SOFFSET,
    OUT_OF_RANGE,
    SIGN_UNKNOWN,
    SPLIT,
    Address,
    Deferred,
    base_and_offset,
    fits_32_bits,
    frame_index,
    in_sgpr,
    in_vgpr,
    range_fault,
)
from amdgpu_isel.selectors.selector import Selector

_NULL_PRIVATE_POINTER = -1
_ALL_RECORDS = 0xFFFFFFFF


def encoding(selector: Selector) -> str:
    """What the chip's encoding of buffer instructions adds to an opcode."""
    return "_VBUFFER" if selector.has("restricted-soffset") else ""


def no_soffset(selector: Selector) -> Operand:
    return phys_reg("sgpr_null") if selector.has("restricted-soffset") else 0


def mubuf_global(selector: Selector, pointer: VReg) -> Address | None:
    """The uniform part of the pointer becomes a descriptor's base, and the rest goes in VGPRs."""
    base, offset = base_and_offset(pointer)
    fault, operands = "", {"soffset": no_soffset(selector), "offset": 0}
    if not fits_32_bits(offset):
        base, fault = pointer, OUT_OF_RANGE
    elif range_fault(selector, "mubuf", offset):
        operands["soffset"], fault = Deferred(in_sgpr, offset), IN_SOFFSET
    else:
        operands["offset"] = offset

    uniform, varying = _uniform_and_varying(base)
    if varying is None:
        operands = {"srsrc": Deferred(_descriptor, uniform, _ALL_RECORDS), **operands}
        suffix = f"{encoding(selector)}_OFFSET"
        return Address("mubuf offset", suffix, operands, "mubuf", offset, fault)
    if not selector.has("addr64"):
        return None
    operands = {"vaddr": varying, "srsrc": Deferred(_descriptor, uniform, 0), **operands}
    return Address("mubuf addr64", "_ADDR64", operands, "mubuf", offset, fault)


def _uniform_and_varying(base: VReg) -> tuple[VReg | None, VReg | None]:
    add = defined_by(op.G_PTR_ADD, base)
    if add is None:
        return (None, base) if base.bank == VGPR else (base, None)
    left, right = map(source_of, add.uses)
    if left.bank != VGPR:
        return left, right
    return (None, base) if right.bank == VGPR else (right, left)


def _descriptor(selector: Selector, base: VReg | None, records: int) -> VReg:
    words = in_sgpr(selector, records), in_sgpr(selector, selector.subtarget.default_buffer_format)
    high = selector.sequence(selector.new("sreg_64"), words)
    low = base or selector.value("S_MOV_B64", 0)
    return selector.sequence(selector.new("sgpr_128"), (low, high), 64)


def mubuf_private(selector: Selector, pointer: VReg) -> Address:
    resource = selector.scratch_resource
    return _private_offset(selector, pointer, resource) or _offen(selector, pointer, resource)


def _private_offset(selector: Selector, pointer: VReg, resource: Operand) -> Address | None:
    """An address that needs no VGPR: a constant, or one measured from the wave's stack pointer."""
    offset = direct_constant(pointer)
    soffset: Operand = 0
    if offset is None:
        base, offset = base_and_offset(pointer)
        wave_address = defined_by(op.G_AMDGPU_WAVE_ADDRESS, base)
        if wave_address is None:
            return None
        soffset = wave_address.uses[0]
    if range_fault(selector, "mubuf", offset):
        return None
    operands = {"srsrc": resource, "soffset": soffset, "offset": offset}
    return Address("mubuf offset", "_OFFSET", operands, "mubuf", offset)


def _offen(selector: Selector, pointer: VReg, resource: Operand) -> Address:
    vaddr: Operand
    offset = direct_constant(pointer)
    if offset == _NULL_PRIVATE_POINTER:  # the access is undefined, and llc puts it in both places
        vaddr, folded, fault = pointer, offset, ""
    elif offset is not None:
        folded, remainder = selector.answers.split("mubuf_offen", offset % (1 << 32))
        vaddr, fault = Deferred(in_vgpr, remainder), SPLIT
    else:
        base, offset = base_and_offset(pointer)
        fault = range_fault(selector, "mubuf_offen", offset)
        is_checked = offset and not fault and selector.has("private-range-checked")
        if is_checked and not selector.values.sign_bit_is_zero(base):
            fault = SIGN_UNKNOWN
        base, folded = (base, offset) if offset and not fault else (pointer, 0)
        vaddr = frame_index(base) or base
    operands = {"vaddr": vaddr, "srsrc": resource, "soffset": 0, "offset": folded}
    return Address("mubuf offen", "_OFFEN", operands, "mubuf_offen", offset, fault, folded)
