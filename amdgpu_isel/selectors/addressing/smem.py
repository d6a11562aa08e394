"""SMEM addresses: a base plus an immediate, a literal, an SGPR, or an SGPR and an immediate.

The hardware adds in 64 bits, and takes the SGPR as unsigned.
"""

from __future__ import annotations

from amdgpu_isel.analysis.addresses import base_and_offset
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.selectors.addressing.address import (
    IN_SOFFSET,
    OUT_OF_RANGE,
    Address,
    Deferred,
    fits_32_bits,
    in_sgpr,
)
from amdgpu_isel.selectors.addressing.indices import Index, base_and_index
from amdgpu_isel.selectors.selector import Selector


def smem(selector: Selector, pointer: VReg) -> Address:
    """For `(base + index) + offset`, where either term may be missing."""
    base, offset, _ = base_and_offset(pointer)
    terms = base_and_index(selector, base)
    if terms and base is pointer:
        indexed = with_sgpr(selector, terms[0], terms[1].register, "smem")
        indexed.operands |= terms[1].operands("soffset")
        return indexed
    if terms and offset and (address := _with_both(selector, *terms, offset)):
        return address
    if address := with_immediate(selector, base, offset, "smem"):
        return address
    if fits_32_bits(offset):
        return with_sgpr(selector, base, Deferred(in_sgpr, offset), "smem", offset, IN_SOFFSET)
    return _unfolded(pointer, offset)


def immediate_only(selector: Selector, pointer: VReg) -> Address:
    """For a prefetch, whose SGPR operand is not an offset."""
    base, offset, _ = base_and_offset(pointer)
    return with_immediate(selector, base, offset, "smem") or _unfolded(pointer, offset)


def stays_above_base(least_index: int, offset: int) -> bool:
    """The hardware does not allow the SGPR and the immediate a negative sum."""
    return offset >= 0 or to_signed(least_index, 32) + offset >= 0


def _with_both(selector: Selector, base: VReg, index: Index, offset: int) -> Address | None:
    encoded = selector.answers.encoded_offset("smem_soffset", offset)
    least = selector.values.known_bits(index.register).min_value
    if encoded is None or not stays_above_base(least, offset):
        return None
    operands = {"sbase": base, **index.operands("soffset"), "offset": encoded}
    return Address("smem sgpr+imm", "_SGPR_IMM", operands, "smem_soffset", offset)


def _unfolded(pointer: VReg, offset: int) -> Address:
    operands = {"sbase": pointer, "offset": 0}
    return Address("smem imm", "_IMM", operands, "smem", offset, OUT_OF_RANGE)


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
