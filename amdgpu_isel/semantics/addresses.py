"""Where the memory instructions go: the address that each mode makes of its operands."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, NamedTuple

from amdgpu_isel.mir import Instr, PhysReg, phys_reg, types
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.semantics.domain import UnsupportedError, V, join, select
from amdgpu_isel.semantics.integers import compare, nonzero, sext, zext
from amdgpu_isel.semantics.operands import Uses
from amdgpu_isel.semantics.state import State

_PLAUSIBLE_ADDRESS = 1 << 24
_SCALE_OFFSET = 1 << 11  # in the cache policy


class Place(NamedTuple, Generic[V]):
    """An access that is not `in_range` does not take place.

    One that `is_global` has a flat address, but may not reach LDS or private memory by it.
    If each of its dwords is checked by itself, `further` gives the place so many bytes on.
    """

    space: int
    address: V
    in_range: V | None = None
    is_global: bool = False
    further: Callable[[int], Place[V]] | None = None


def widen_constant_pointer(state: State[V], pointer: V) -> V:
    high = state.function.header.number("machineFunctionInfo.highBitsOf32BitAddress")
    return join([pointer, state.constant(32, high)])


def descriptor_fields(state: State[V], descriptor: V) -> tuple[V, V, V]:
    """A buffer's base, stride and number of records, each in 64 bits."""
    is_wide = state.subtarget.has("45-bit-num-records-buffer-resource")
    places = ((0, 57), (108, 14), (57, 45)) if is_wide else ((0, 48), (48, 14), (64, 32))
    base, stride, records = (descriptor.field(*place).zext(64) for place in places)
    return base, stride, records


def in_buffer(
    state: State[V], descriptor: V, index: V | None, offset: V, soffset: V, immediate: Operand = 0
) -> Place[V]:
    """Swizzling is not modelled."""
    base, stride, records = descriptor_fields(state, descriptor)
    bits = 64 if state.subtarget.has("wide-buffer-offsets") else 32
    offset = (offset.zext(bits) + state.source(immediate, bits)).zext(64)
    address, in_range = base + offset + soffset.zext(64), compare("ult", offset, records)
    if index is not None:
        address += index.zext(64) * stride
        in_range = select(nonzero(stride), compare("ult", index.zext(64), records), in_range)
    return Place(
        types.GLOBAL,
        address,
        in_range,
        further=lambda count: in_buffer(state, descriptor, index, offset, soffset, count),
    )


def _index(state: State[V], uses: Uses, index: V) -> V:
    """`uses["bytes"]` is the size of the access."""
    if not (state.subtarget.has("scaled-offsets") and uses.get("cpol", 0) & _SCALE_OFFSET):
        return index
    if "bytes" not in uses:
        raise UnsupportedError("its scaled offset is not modelled")
    return index * state.constant(index.bits, uses["bytes"])


def _unsigned_base(state: State[V], base: V, address: V) -> V:
    """Some chips check the range of a base before they add to it, so it may not be negative."""
    return _unless_far_out(state, base.sign, address)


def _unless_far_out(state: State[V], misses: V, address: V) -> V:
    """An access `misses` its address. That counts only where a real object could be."""
    return state.domain.poison(address, misses & compare("ult", address, _PLAUSIBLE_ADDRESS))


def locate_flat(state: State[V], instr: Instr, uses: Uses) -> Place[V]:
    if "saddr" in uses:
        extend = sext if state.subtarget.has("signed-vector-offsets") else zext
        index = _index(state, uses, extend(state.source(uses["vaddr"], 32), 64))
        base = state.source(uses["saddr"], 64) + index
    else:
        base = state.source(uses["vaddr"], 64)
    return Place(types.FLAT, base + state.source(uses["offset"], 64))


def locate_global(state: State[V], instr: Instr, uses: Uses) -> Place[V]:
    return locate_flat(state, instr, uses)._replace(is_global=True)


def locate_scratch(state: State[V], instr: Instr, uses: Uses) -> Place[V]:
    bases = [state.source(uses[name], 32) for name in ("vaddr", "saddr") if name in uses]
    if "vaddr" in uses:
        bases[0] = _index(state, uses, bases[0])
    address = sum(bases, state.source(uses["offset"], 32))
    if not state.subtarget.has("signed-scratch-offsets"):  # then the sum does not wrap
        exact = sum((base.zext(34) for base in bases), state.source(uses["offset"], 32).sext(34))
        address = _unless_far_out(state, nonzero(exact.field(32, 2)), address)
        for base in bases:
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
    offset = words[0] if words else state.constant(32, 0)
    return in_buffer(state, descriptor, index, offset, soffset, uses["offset"])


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
    if "soffset" not in uses:
        return offset
    return offset + _index(state, uses, state.source(uses["soffset"], 32).zext(64))
