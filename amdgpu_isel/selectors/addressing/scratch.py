"""SCRATCH addresses: a VGPR, an SGPR or a stack object, or one of each, plus an immediate."""

from __future__ import annotations

from amdgpu_isel.analysis.bits import KnownBits
from amdgpu_isel.analysis.values import defined_by, source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NUW
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.selectors.addressing.address import (
    SIGN_UNKNOWN,
    Address,
    Deferred,
    base_and_offset,
    flags_of,
    frame_index,
    range_fault,
)
from amdgpu_isel.selectors.selector import Selector

# A negative base plus a negative offset above this is no address that a lane can own.
_SMALL_NEGATIVE = range(1 - (1 << 30), 0)


def scratch_address(selector: Selector, pointer: VReg) -> Address:
    base, offset = base_and_offset(pointer)
    fault = range_fault(selector, "scratch", offset)
    if selector.has("flat-scratch-svs-mode"):
        address = _scratch_svs(selector, pointer, base, offset, fault)
        if address:
            return address
    if offset and not fault and not _base_is_valid(selector, pointer, base, offset):
        fault = SIGN_UNKNOWN
    base, folded = (base, offset) if offset and not fault else (pointer, 0)
    scalar = _scalar_base(source_of(base))
    if scalar is None:
        operands = {"vaddr": base, "offset": folded}
        return Address("scratch vaddr", "", operands, "scratch", offset, fault)
    operands = {"saddr": scalar, "offset": folded}
    return Address("scratch saddr", "_SADDR", operands, "scratch", offset, fault)


def _base_is_valid(selector: Selector, pointer: VReg, base: VReg, offset: int) -> bool:
    """Whether the hardware, which may take the base to be unsigned, gets the same sum."""
    return (
        _cannot_wrap(pointer, offset)
        or selector.has("signed-scratch-offsets")
        or selector.values.sign_bit_is_zero(base)
    )


def _cannot_wrap(pointer: VReg, offset: int) -> bool:
    return bool(flags_of(pointer) & NUW) or offset in _SMALL_NEGATIVE


def _scalar_base(base: VReg) -> Operand | None:
    if slot := frame_index(base):
        return slot
    if add := defined_by(op.G_PTR_ADD, base):
        slot, index = frame_index(source_of(add.uses[0])), source_of(add.uses[1])
        if slot and index.bank == SGPR:
            return Deferred(_index_into, slot, index)
    return base if base.bank == SGPR else None


def _index_into(selector: Selector, slot: Operand, index: VReg) -> VReg:
    return selector.value("S_ADD_I32", slot, index, dead=True)


def _scratch_svs(
    selector: Selector, pointer: VReg, base: VReg, offset: int, fault: str
) -> Address | None:
    base, folded = (base, offset) if offset and not fault else (pointer, 0)
    add = defined_by(op.G_PTR_ADD, base)
    if add is None:
        return None
    uniform, varying = add.uses
    source = source_of(uniform)
    scalar = frame_index(source) or (uniform if uniform.bank == SGPR else source)
    if varying.bank != VGPR or (type(scalar) is VReg and scalar.bank != SGPR):
        return None
    if not (
        selector.has("signed-scratch-offsets")
        or (add.flags & NUW and _cannot_wrap(pointer, folded))
        or all(map(selector.values.sign_bit_is_zero, add.uses))
    ):
        return None
    if selector.has("flat-scratch-svs-swizzle-bug") and _may_carry(
        selector, uniform, varying, folded
    ):
        return None
    operands = {"vaddr": varying, "saddr": scalar, "offset": folded}
    return Address("scratch svs", "_SVS", operands, "scratch", offset, fault)


def _may_carry(selector: Selector, uniform: VReg, varying: VReg, offset: int) -> bool:
    """Whether adding the VGPR to the rest of the address may carry out of bit 1."""
    known = selector.values.known_bits
    rest = known(uniform).add(KnownBits.constant(32, offset))
    return (known(varying).max_value & 3) + (rest.max_value & 3) > 3
