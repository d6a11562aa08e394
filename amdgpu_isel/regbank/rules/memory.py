"""Loads, stores and the stack: which unit makes an access, and the sizes that it can handle."""

from __future__ import annotations

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import INBOUNDS, NUW
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.registers import SGPR, VGPR, Bank
from amdgpu_isel.mir.types import (
    BUFFER_RESOURCE,
    CONSTANT,
    CONSTANT_32BIT,
    FLAT,
    Type,
    is_global_space,
    p5,
    p6,
    s32,
    scalar,
)
from amdgpu_isel.regbank.mapper import Mapper
from amdgpu_isel.regbank.vocabulary import FIRST_LANE, banks

MISALIGNED = "it is not aligned enough"
MAY_BE_WRITTEN = "the memory may have been written, which the scalar cache does not see"

_WIDEST_VECTOR_LOAD = 128
_STACK_ALIGNMENT = 16
_WAVE_MAXIMUM = intrinsic("llvm.amdgcn.wave.reduce.umax")


def _may_be_global(address: VReg) -> bool:
    space = address.type.address_space or FLAT
    return space == FLAT or (is_global_space(space) and space != CONSTANT_32BIT)


def _address_bank(mapper: Mapper, address: VReg) -> Bank | None:
    """MUBUF takes its base from SGPRs as well; every other vector access needs VGPRs."""
    return None if _may_be_global(address) and not mapper.subtarget.has("flat-for-global") else VGPR


def store(mapper: Mapper, instr: Instr) -> None:
    mapper.read(instr, (VGPR, _address_bank(mapper, instr.uses[1])))


def atomic(mapper: Mapper, instr: Instr) -> None:
    mapper.define(instr, VGPR)
    mapper.read(instr, (_address_bank(mapper, instr.uses[0]), VGPR, VGPR))


def load(mapper: Mapper, instr: Instr) -> None:
    (address,), type = instr.uses, instr.defs[0].type
    is_uniform = address.bank == SGPR and _may_be_global(address)
    if is_uniform and not scalar_load_obstacle(mapper, instr):
        _scalar_load(mapper, instr)
        return
    mapper.define(instr, VGPR)
    mapper.read(instr, (_address_bank(mapper, address) if is_uniform else VGPR,))
    # The legalizer leaves wide loads whole, in case they turn out to be scalar.
    if type.bits > _WIDEST_VECTOR_LOAD and instr.memory:
        space = instr.memory[0].address_space
        if is_global_space(space) or space == BUFFER_RESOURCE:
            _load_in_parts(mapper, instr, address, VGPR, _WIDEST_VECTOR_LOAD)


def scalar_load_obstacle(mapper: Mapper, instr: Instr) -> str:
    """Why the scalar unit cannot make a load, even from an address in SGPRs; empty if it can."""
    if not _may_be_global(instr.uses[0]) or len(instr.memory) != 1:
        return "the scalar cache reaches only global memory"
    (access,) = instr.memory
    has_subwords = mapper.subtarget.has("scalar-subword-loads")
    if access.align < (access.size if has_subwords and access.size in (1, 2) else 4):
        return MISALIGNED
    if access.is_atomic:
        return "it is atomic"
    is_unwritten = access.address_space in (CONSTANT, CONSTANT_32BIT) or (
        not access.is_volatile
        and (access.is_invariant or '"amdgpu-noclobber"' in access.qualifiers)
    )
    if not is_unwritten:
        return MAY_BE_WRITTEN
    if mapper.options.beyond_llc:  # that the address is in SGPRs says enough
        return ""
    is_uniform = mapper.function.ir.is_uniform_pointer(access.pointer) or (
        access.address_space == CONSTANT_32BIT and access.pointer.startswith("%ir.")
    )
    return "" if is_uniform else "the IR does not say that its pointer is uniform"


def _scalar_load(mapper: Mapper, instr: Instr) -> None:
    type = mapper.define(instr, SGPR).type
    (address,), (access,), has = instr.uses, instr.memory, mapper.subtarget.has
    if type.bits == 96 and not has("scalar-dwordx3-loads"):
        if access.align < 16:
            _load_in_parts(mapper, instr, address, SGPR, 64)
            return
        result, wide = mapper.replacing(instr, SGPR), _resized(type, 128)
        loaded = mapper.load(wide, address, access.part(0, wide))
        if type.is_vector:
            mapper.merge(result, mapper.unmerge(type.element, loaded)[: type.lanes])
        else:
            mapper.build(op.G_TRUNC, result, loaded)
    elif type.bits == 32 and access.size < 4 and not type.is_vector:
        if has("scalar-subword-loads") and access.size < 3:
            return
        result, word = mapper.replacing(instr, SGPR), access.part(0, s32)
        loaded = mapper.load(result if instr.opcode is op.G_LOAD else s32, address, word)
        if instr.opcode is op.G_SEXTLOAD:
            mapper.build(op.G_SEXT_INREG, result, loaded, 8 * access.size)
        elif instr.opcode is op.G_ZEXTLOAD:
            mask = mapper.constant(s32, (1 << 8 * access.size) - 1)
            mapper.build(op.G_AND, result, loaded, mask)


def _resized(type: Type, bits: int) -> Type:
    return type.with_lanes(bits // type.element.bits) if type.is_vector else scalar(bits)


def _load_in_parts(mapper: Mapper, instr: Instr, address: VReg, bank: Bank, bits: int) -> None:
    type, (access, *_) = instr.defs[0].type, instr.memory
    if (
        access.is_atomic
        or access.bits != type.bits
        or (bits % type.element.bits if type.is_vector else type.bits % 32)
    ):
        raise mapper.refusal(instr, f"it cannot be split into loads of {bits} bits")
    result = mapper.replacing(instr, bank)
    parts = []
    for start in range(0, type.bits, bits):
        part = _resized(type, min(bits, type.bits - start))
        pointer = mapper.offset_pointer(address, start // 8, NUW | INBOUNDS)
        parts.append(mapper.load(part, pointer, access.part(start // 8, part)))
    if type.bits % bits:
        unit = type.element if type.is_vector else s32
        parts = [
            piece
            for loaded in parts
            for piece in ([loaded] if loaded.type is unit else mapper.unmerge(unit, loaded))
        ]
    mapper.merge(result, parts)


def prefetch(mapper: Mapper, instr: Instr) -> None:
    """A prefetch is a hint, and goes if the chip cannot make it safely."""
    (address, _, _, is_data), has = instr.uses, mapper.subtarget.has
    is_cached = _may_be_global(address) or address.type is p6
    if is_cached and address.bank == SGPR and has("safe-smem-prefetch"):
        return
    if is_data and has("vmem-pref-insts") and _may_be_global(address) and address.type.bits == 64:
        banks(VGPR)(mapper, instr)
    else:
        instr.erase()


def scalar_prefetch(mapper: Mapper, instr: Instr) -> None:
    mapper.expect(instr, (), (None, s32))
    if _may_be_global(instr.uses[0]):
        banks(FIRST_LANE)(mapper, instr)
    else:
        instr.erase()


def allocate_on_stack(mapper: Mapper, instr: Instr) -> None:
    """The stack pointer counts the bytes of a whole wave, and every lane gets the largest size."""
    mapper.expect(instr, (p5,), (s32,))
    size, alignment = instr.uses
    stack_pointer = mapper.function.frame_register("stackPtrOffsetReg")
    lanes = mapper.subtarget.wave_size
    result = mapper.replacing(instr, SGPR)
    if size.bank != SGPR:
        size = mapper.build(_WAVE_MAXIMUM, s32, size, 0)
    size = mapper.build(op.G_SHL, s32, size, mapper.constant(s32, lanes.bit_length() - 1))
    top = mapper.copy(result.type, stack_pointer)
    if alignment > _STACK_ALIGNMENT:
        top = mapper.offset_pointer(top, alignment * lanes - 1)
        mapper.build(op.G_PTRMASK, result, top, mapper.constant(s32, -alignment * lanes))
    else:
        mapper.copy(result, top)
    mapper.emit(op.COPY, [stack_pointer], [mapper.build(op.G_PTR_ADD, result.type, result, size)])
