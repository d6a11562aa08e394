"""SMEM addresses: a base plus an immediate, a literal, an SGPR, or an SGPR and an immediate."""

from __future__ import annotations

from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.selectors.addressing.address import (
    IN_SOFFSET,
    OUT_OF_RANGE,
    Address,
    Deferred,
    fits_32_bits,
    in_sgpr,
    unsigned_32,
)
from amdgpu_isel.selectors.selector import Selector


def smem(selector: Selector, pointer: VReg) -> Address:
    add = pointer.definition
    offset, fault = 0, ""
    if add is not None and add.opcode is op.G_PTR_ADD:
        base, addend = add.uses
        constant = direct_constant(addend)
        if constant is None:
            if soffset := unsigned_32(addend):
                return with_sgpr(selector, base, soffset, "smem")
        elif address := _constant_offset(selector, base, constant):
            return address
        else:
            offset, fault = constant, OUT_OF_RANGE
    return Address("smem imm", "_IMM", {"sbase": pointer, "offset": 0}, "smem", offset, fault)


def _constant_offset(selector: Selector, base: VReg, offset: int) -> Address | None:
    address = _sgpr_and_immediate(selector, base, offset) or with_immediate(
        selector, base, offset, "smem"
    )
    if address is None and fits_32_bits(offset):
        return with_sgpr(selector, base, Deferred(in_sgpr, offset), "smem", offset, IN_SOFFSET)
    return address


def _sgpr_and_immediate(selector: Selector, base: VReg, offset: int) -> Address | None:
    add = base.definition
    if add is None or add.opcode is not op.G_PTR_ADD or not offset:
        return None
    encoded = selector.answers.encoded_offset("smem_soffset", offset)
    if encoded is None or direct_constant(add.uses[1]) is not None:
        return None
    soffset = unsigned_32(add.uses[1])
    if soffset is None:
        return None
    # The two offsets must not have a negative sum.
    if offset < 0 and offset + to_signed(selector.values.known_bits(soffset).min_value, 32) < 0:
        return None
    operands = {"sbase": add.uses[0], "soffset": soffset, "offset": encoded}
    return Address("smem sgpr+imm", "_SGPR_IMM", operands, "smem_soffset", offset)


def immediate_only(selector: Selector, pointer: VReg) -> Address:
    """For a prefetch, whose SGPR operand is not an offset."""
    add, offset = pointer.definition, 0
    if add is not None and add.opcode is op.G_PTR_ADD:
        constant = direct_constant(add.uses[1])
        if constant is not None:
            offset = constant
            if address := with_immediate(selector, add.uses[0], offset, "smem"):
                return address
    fault = OUT_OF_RANGE if offset else ""
    return Address("smem imm", "_IMM", {"sbase": pointer, "offset": 0}, "smem", offset, fault)


def with_immediate(selector: Selector, base: VReg, offset: int, limits: str) -> Address | None:
    """The offset in the instruction's own field, or else in a literal after it."""
    encoded = selector.answers.encoded_offset(limits, offset)
    if encoded is not None:
        return Address("smem imm", "_IMM", {"sbase": base, "offset": encoded}, limits, offset)
    encoded = selector.answers.encoded_offset("smem_literal", offset)
    if encoded is None:
        return None
    operands = {"sbase": base, "offset": encoded}
    return Address("smem literal", "_IMM_ci", operands, "smem_literal", offset)


def with_sgpr(
    selector: Selector, base: VReg, soffset: Operand, limits: str, offset: int = 0, fault: str = ""
) -> Address:
    operands = {"sbase": base, "soffset": soffset}
    if "smem_soffset" in selector.subtarget.address_modes:
        return Address("smem sgpr", "_SGPR_IMM", {**operands, "offset": 0}, limits, offset, fault)
    return Address("smem sgpr", "_SGPR", operands, limits, offset, fault)
