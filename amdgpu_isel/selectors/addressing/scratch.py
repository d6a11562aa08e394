"""SCRATCH addresses: a VGPR, an SGPR or a stack object, or one of each, plus an immediate.

The hardware adds up whichever of the three the instruction has. Unless the chip has
`signed-scratch-offsets`, it takes each register as unsigned, and the sum does not wrap at 32 bits.
"""

from __future__ import annotations

from amdgpu_isel.analysis.addresses import base_and_offset, frame_index, sum_behind
from amdgpu_isel.analysis.bits import KnownBits
from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.mir.flags import NUW
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.selectors.addressing.address import Address, Deferred
from amdgpu_isel.selectors.addressing.folding import SCRATCH, Folded, fold, range_obstacle
from amdgpu_isel.selectors.addressing.indices import scaled_index
from amdgpu_isel.selectors.selector import Selector


def scratch_address(selector: Selector, pointer: VReg) -> Address:
    if selector.has("flat-scratch-svs-mode") and (address := _two_registers(selector, pointer)):
        return address
    folded = fold(selector, pointer, "scratch")
    scalar = _as_scalar(source_of(folded.register))
    if scalar is None:
        return folded.address("scratch vaddr", "", vaddr=folded.register)
    return folded.address("scratch saddr", "_SADDR", saddr=scalar)


def _as_scalar(register: VReg) -> Operand | None:
    """A stack object's address is uniform, whichever bank it was given."""
    if slot := frame_index(register):
        return slot
    if add := sum_behind(register):
        slot, index = frame_index(source_of(add.uses[0])), source_of(add.uses[1])
        if slot and index.bank == SGPR:
            return Deferred(_index_into, slot, index)
    return register if register.bank == SGPR else None


def _index_into(selector: Selector, slot: Operand, index: VReg) -> VReg:
    return selector.value("S_ADD_I32", slot, index, dead=True)


def _two_registers(selector: Selector, pointer: VReg) -> Address | None:
    """For `(uniform + varying) + offset`."""
    base, offset, flags = base_and_offset(pointer)
    reason = range_obstacle(selector, "scratch", offset)
    register, immediate = (pointer, 0) if reason or not offset else (base, offset)
    add = sum_behind(register)
    if add is None:
        return None
    uniform, varying = add.uses
    source = source_of(uniform)
    scalar = frame_index(source) or (uniform if uniform.bank == SGPR else source)
    if varying.bank != VGPR or (type(scalar) is VReg and scalar.bank != SGPR):
        return None
    if not _adds_alike(selector, add, immediate, flags):
        return None
    if selector.has("flat-scratch-svs-swizzle-bug"):
        known = selector.values.known_bits
        if may_carry_from_bit_1(known(uniform), known(varying), immediate):
            return None
    index = scaled_index(selector, varying, signed=True).operands("vaddr")
    folded = Folded(register, immediate, "scratch", offset, reason)
    return folded.address("scratch svs", "_SVS", saddr=scalar, **index)


def _adds_alike(selector: Selector, add: Instr, immediate: int, outer_flags: int) -> bool:
    """The condition for one register, asked of two: their sum must not wrap either."""
    if not SCRATCH.binds(selector.has):
        return True
    if add.flags & NUW and (not immediate or SCRATCH.is_met_by_add(immediate, outer_flags)):
        return True
    if not all(map(selector.values.sign_bit_is_zero, add.uses)):
        return False
    largest = sum(selector.values.known_bits(part).max_value for part in add.uses)
    return bool(outer_flags & NUW) or largest + immediate < 1 << 32


def may_carry_from_bit_1(uniform: KnownBits, varying: KnownBits, immediate: int) -> bool:
    """Whether adding the VGPR to the rest may leave a dword, which an erratum swizzles wrongly."""
    rest = uniform.add(KnownBits.constant(32, immediate))
    return (varying.max_value & 3) + (rest.max_value & 3) > 3
