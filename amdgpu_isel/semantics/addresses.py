"""Where the memory instructions go: the address that each mode makes of its operands."""

from __future__ import annotations

from typing import Generic, NamedTuple

from amdgpu_isel.mir import Instr, PhysReg, phys_reg, types
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.semantics.domain import V, join, select
from amdgpu_isel.semantics.integers import compare, nonzero
from amdgpu_isel.semantics.operands import Uses
from amdgpu_isel.semantics.state import State

_PLAUSIBLE_ADDRESS = 1 << 24


class Place(NamedTuple, Generic[V]):
    """An access that is not `in_range` does not take place.

    One that `is_global` has a flat address, but may not reach LDS or private memory by it.
    """

    space: int
    address: V
    in_range: V | None = None
    is_global: bool = False


def widen_constant_pointer(state: State[V], pointer: V) -> V:
    high = state.function.header.number("machineFunctionInfo.highBitsOf32BitAddress")
    return join([pointer, state.constant(32, high)])


def in_buffer(descriptor: V, index: V | None, offset: V, soffset: V) -> Place[V]:
    """A descriptor has a base, a stride and a number of records. Swizzling is not modelled."""
    stride, records = descriptor.field(48, 14), descriptor.field(64, 32)
    address = descriptor.field(0, 48).zext(64) + offset.zext(64) + soffset.zext(64)
    in_range = compare("ult", offset, records)
    if index is not None:
        address += index.zext(64) * stride.zext(64)
        in_range = select(nonzero(stride), compare("ult", index, records), in_range)
    return Place(types.GLOBAL, address, in_range)


def _unsigned_base(state: State[V], base: V, address: V) -> V:
    """Some chips check the range of a base before they add to it, so it may not be negative."""
    return state.domain.poison(address, base.sign & compare("ult", address, _PLAUSIBLE_ADDRESS))


def locate_flat(state: State[V], instr: Instr, uses: Uses) -> Place[V]:
    if "saddr" in uses:
        base = state.source(uses["saddr"], 64) + state.source(uses["vaddr"], 32).zext(64)
    else:
        base = state.source(uses["vaddr"], 64)
    return Place(types.FLAT, base + state.source(uses["offset"], 64))


def locate_global(state: State[V], instr: Instr, uses: Uses) -> Place[V]:
    return locate_flat(state, instr, uses)._replace(is_global=True)


def locate_scratch(state: State[V], instr: Instr, uses: Uses) -> Place[V]:
    bases = [state.source(uses[name], 32) for name in ("vaddr", "saddr") if name in uses]
    address = sum(bases, state.source(uses["offset"], 32))
    for base in () if state.subtarget.has("signed-scratch-offsets") else bases:
        address = _unsigned_base(state, base, address)
    return Place(types.PRIVATE, address)


def _is_scratch(state: State[V], instr: Instr, descriptor: Operand) -> bool:
    """The descriptor of scratch memory is only filled in when the frame is laid out."""
    if type(register := register_of(descriptor)) is not PhysReg:
        return False
    named = state.function.header.get("machineFunctionInfo.scratchRSrcReg")
    spaces = {access.address_space for access in instr.memory}
    is_named = register.text in (named, "$private_rsrc_reg")
    return types.PRIVATE in spaces or (is_named and types.GLOBAL not in spaces)


def locate_buffer(state: State[V], instr: Instr, uses: Uses) -> Place[V]:
    name = instr.opcode.name
    soffset = state.source(uses["soffset"], 32)
    width = 64 if "ADDR64" in name or "BOTHEN" in name else 32
    words = state.source(uses["vaddr"], width).split(32) if "vaddr" in uses else []
    if _is_scratch(state, instr, uses["srsrc"]):
        # The scalar offset counts the bytes of the whole wave.
        address = sum(
            words, (soffset >> state.size.bit_length() - 1) + state.source(uses["offset"], 32)
        )
        if words and state.subtarget.has("private-range-checked"):
            address = _unsigned_base(state, words[0], address)
        return Place(types.PRIVATE, address)
    descriptor = state.source(uses["srsrc"], 128)
    if "ADDR64" in name:
        base = (
            descriptor.field(0, 48).zext(64) + soffset.zext(64) + state.source(uses["offset"], 64)
        )
        return Place(types.GLOBAL, base + join(words))
    index = words.pop(0) if "IDXEN" in name or "BOTHEN" in name else None
    offset = sum(words, state.source(uses["offset"], 32))
    return in_buffer(descriptor, index, offset, soffset)


def in_lds(state: State[V], uses: Uses, offset: V) -> Place[V]:
    base = state.source(uses["addr"], 32)
    address, subtarget = base + offset, state.subtarget
    if not subtarget.has("usable-ds-offset") and not subtarget.has("unsafe-ds-offset-folding"):
        address = _unsigned_base(state, base, address)
    if uses["gds"]:
        return Place(types.REGION, address)
    if subtarget.has("lds-needs-m0"):
        beyond_limit = compare("ugt", address, state.read(phys_reg("m0")))
        address = state.domain.poison(address, beyond_limit)
    return Place(types.LOCAL, address)


def locate_lds(state: State[V], instr: Instr, uses: Uses) -> Place[V]:
    return in_lds(state, uses, state.source(uses["offset"], 32))


def scalar_offset(state: State[V], uses: Uses) -> V:
    """What a scalar load adds to its base, in 64 bits."""
    offset = state.source(uses.get("offset", 0), 64) * state.subtarget.address_mode("smem").scale
    return offset + state.source(uses["soffset"], 32).zext(64) if "soffset" in uses else offset
