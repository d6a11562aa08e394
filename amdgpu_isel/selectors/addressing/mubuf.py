"""MUBUF addresses for global and private memory, with their resource descriptors.

The hardware adds up the descriptor's base, `vaddr`, `soffset` and the immediate. The last two are
unsigned, so no negative constant leaves the program's add.
"""

from __future__ import annotations

from amdgpu_isel.analysis.addresses import (
    base_and_offset,
    base_and_unsigned_index,
    frame_index,
    sum_behind,
)
from amdgpu_isel.analysis.values import constant_of, defined_by, direct_constant, source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.registers import SGPR, VGPR, phys_reg
from amdgpu_isel.selectors.addressing.address import (
    IN_SOFFSET,
    OUT_OF_RANGE,
    SPLIT,
    Address,
    Deferred,
    fits_32_bits,
    in_sgpr,
    in_vgpr,
)
from amdgpu_isel.selectors.addressing.folding import fold, range_obstacle
from amdgpu_isel.selectors.selector import Selector

_ALL_RECORDS = 0xFFFFFFFF


def encoding(selector: Selector) -> str:
    """What the chip's encoding of buffer instructions adds to an opcode."""
    return "_VBUFFER" if selector.has("restricted-soffset") else ""


def no_soffset(selector: Selector) -> Operand:
    return phys_reg("sgpr_null") if selector.has("restricted-soffset") else 0


def mubuf_global(selector: Selector, pointer: VReg) -> Address | None:
    """The uniform part of the pointer becomes a descriptor's base, and the rest goes in VGPRs."""
    base, offset, _ = base_and_offset(pointer)
    fault, operands = "", {"soffset": no_soffset(selector), "offset": 0}
    immediate = 0
    if not fits_32_bits(offset):
        base, fault = pointer, OUT_OF_RANGE
    elif range_obstacle(selector, "mubuf", offset):
        if selector.options.beyond_llc:  # neighbours then share the SGPR
            immediate = selector.subtarget.address_mode("mubuf").folded.low_part(offset & -4)
        operands = {"soffset": Deferred(in_sgpr, offset - immediate), "offset": immediate}
        fault = SPLIT if immediate else IN_SOFFSET
    else:
        operands["offset"] = offset

    uniform, varying = _uniform_and_varying(base)
    if selector.options.beyond_llc and varying is not None:
        if varying.bank == SGPR and base.bank == SGPR:
            uniform, varying = base, None
        elif word := _word_offset(selector, base):
            operands = {
                "vaddr": word,
                "srsrc": Deferred(_descriptor, uniform, _ALL_RECORDS),
                **operands,
            }
            suffix = f"{encoding(selector)}_OFFEN"
            return Address("mubuf offen", suffix, operands, "mubuf", offset, fault, immediate)
    if varying is None:
        operands = {"srsrc": Deferred(_descriptor, uniform, _ALL_RECORDS), **operands}
        suffix = f"{encoding(selector)}_OFFSET"
        return Address("mubuf offset", suffix, operands, "mubuf", offset, fault, immediate)
    if not selector.has("addr64"):
        return None
    operands = {"vaddr": varying, "srsrc": Deferred(_descriptor, uniform, 0), **operands}
    return Address("mubuf addr64", "_ADDR64", operands, "mubuf", offset, fault, immediate)


def _word_offset(selector: Selector, base: VReg) -> VReg | None:
    """The one VGPR that is added to a uniform pointer, if no access from it is out of bounds."""
    terms = base_and_unsigned_index(base)
    if terms is None or source_of(terms[0]).bank != SGPR or not selector.has("addr64"):
        return None
    return terms[1] if selector.values.sign_bit_is_zero(terms[1]) else None


def _uniform_and_varying(base: VReg) -> tuple[VReg | None, VReg | None]:
    add = sum_behind(base)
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
    """The descriptor leads to the lane's own memory, so the pointer is an offset into that."""
    resource = selector.scratch_resource
    constant = (constant_of if selector.options.beyond_llc else direct_constant)(pointer)
    if constant is not None:
        return _private_constant(selector, constant, resource)
    base, offset, _ = base_and_offset(pointer)
    # The stack pointer counts the bytes of all lanes together, and so does soffset.
    stack = defined_by(op.G_AMDGPU_WAVE_ADDRESS, base)
    if stack is not None and not range_obstacle(selector, "mubuf", offset):
        return _without_vgpr(resource, stack.uses[0], offset)
    folded = fold(selector, pointer, "mubuf_offen")
    vaddr = frame_index(folded.register) or folded.register
    return folded.address("mubuf offen", "_OFFEN", vaddr=vaddr, srsrc=resource, soffset=0)


def _private_constant(selector: Selector, constant: int, resource: Operand) -> Address:
    if not range_obstacle(selector, "mubuf", constant):
        return _without_vgpr(resource, 0, constant)
    immediate, rest = selector.answers.split("mubuf_offen", constant % (1 << 32))
    vaddr = Deferred(in_vgpr, rest)
    operands = {"vaddr": vaddr, "srsrc": resource, "soffset": 0, "offset": immediate}
    return Address("mubuf offen", "_OFFEN", operands, "mubuf_offen", constant, SPLIT, immediate)


def _without_vgpr(resource: Operand, soffset: Operand, offset: int) -> Address:
    operands = {"srsrc": resource, "soffset": soffset, "offset": offset}
    return Address("mubuf offset", "_OFFSET", operands, "mubuf", offset)
