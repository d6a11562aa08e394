"""What is known of the bits of a result, from what is known of the operands, by opcode."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import Final, TypeAlias

from amdgpu_isel.analysis.bits import KnownBits, low_mask
from amdgpu_isel.analysis.queries import (
    CHOICES,
    Chooser,
    Query,
    extracted,
    incoming,
    loaded_ranges,
)
from amdgpu_isel.analysis.workgroup import max_workitem_id
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import MANY_SOURCES
from amdgpu_isel.mir.opcode import Opcode, intrinsic
from amdgpu_isel.mir.types import NON_INTEGRAL_SPACES


def _frame_index(query: Query) -> KnownBits:
    high = low_mask(query.bits) & -1 << 32 - query.tracker.subtarget.frame_index_zero_bits
    return KnownBits(query.bits, high | max(query.uses[0].alignment, 1) - 1)


def _pointer_sum(query: Query) -> KnownBits | None:
    ty = query.reg.type
    if ty.is_vector or ty.address_space in NON_INTEGRAL_SPACES:
        return None
    return query.known(0).add(query.known(1).sext(query.bits))


def _boolean(query: Query) -> KnownBits | None:
    return None if query.reg.type.is_vector else KnownBits.at_most(query.bits, 1)


def _carry(query: Query) -> KnownBits | None:
    if query.result_index == 1:
        return KnownBits.at_most(query.bits, 1)
    if query.instr.opcode not in _CARRYING:
        return None
    left, right = query.known(0), query.known(1)
    carry = query.known(2).extract(0, 1) if query.uses[2:] else KnownBits.constant(1, 0)
    return left.add(right, carry.min_value).either(left.add(right, carry.max_value))


def _loaded(query: Query) -> KnownBits | None:
    access = query.instr.memory[0] if query.instr.memory else None
    is_plain = query.instr.opcode is op.G_LOAD
    if not access or not access.type or (query.reg.type.is_vector and not is_plain):
        return None
    bits = access.type.element.bits if is_plain else access.bits
    shared = None
    for first, last in loaded_ranges(query):
        first, last = first & low_mask(bits), last & low_mask(bits)
        known = KnownBits.between(bits, first, last) if first <= last else KnownBits(bits)
        shared = shared.either(known) if shared else known
    shared = shared or KnownBits(bits)
    if is_plain:
        return shared.extract(0, query.bits)
    is_signed = query.instr.opcode is op.G_SEXTLOAD
    return shared.sext(query.bits) if is_signed else shared.zext(query.bits)


def _pointer_cast(query: Query) -> KnownBits | None:
    return None if query.reg.type.is_vector else query.known(0).zext(query.bits)


def _asserted_alignment(query: Query) -> KnownBits:
    alignment = max(query.uses[1], 1)
    return KnownBits(query.bits, (alignment & -alignment) - 1 & low_mask(query.bits))


def _side_by_side(parts: list[KnownBits]) -> KnownBits:
    zeros = ones = 0
    for index, part in enumerate(parts):
        zeros |= part.zeros << index * part.bits
        ones |= part.ones << index * part.bits
    return KnownBits(len(parts) * parts[0].bits, zeros, ones)


def _merged(query: Query) -> KnownBits | None:
    if len(query.uses) > MANY_SOURCES:  # each of its many readers would ask about them all
        return None
    return _side_by_side([query.known(index) for index in range(len(query.uses))])


def _unmerged(query: Query) -> KnownBits | None:
    source, ty = query.uses[0], query.reg.type
    if not source.type.is_vector:
        whole = query.known(0)
        return None if ty.is_vector else whole.extract(query.result_index * ty.bits, ty.bits)
    return query.known_of_any([(source, query.elements << query.result_index * ty.lanes)])


def _byte_swapped(query: Query) -> KnownBits:
    size = query.reg.type.element.bytes
    return query.known(0).permuted(lambda mask: int.from_bytes(mask.to_bytes(size), "little"))


def _bit_reversed(query: Query) -> KnownBits:
    return query.known(0).permuted(lambda mask: int(f"{mask:0{query.bits}b}"[::-1], 2))


def _leading_zero_count(query: Query) -> KnownBits:
    source = query.known(0)
    return KnownBits.at_most(query.bits, source.bits - source.ones.bit_length())


def _bit_field(query: Query) -> KnownBits:
    bits, width = query.bits, query.known(2)
    widest, narrowest = min(width.max_value, bits), min(width.min_value, bits)
    mask = KnownBits(bits, low_mask(bits) & ~low_mask(widest), low_mask(narrowest))
    field = query.known(0).lshr(query.known(1)) & mask
    if query.instr.opcode is op.G_UBFX:
        return field
    spare = KnownBits.constant(width.bits, bits).sub(width)
    return field.shl(spare).ashr(spare)


def _workitem_id(dimension: int, query: Query) -> KnownBits:
    tracker = query.tracker
    largest = max_workitem_id(tracker.function, tracker.subtarget, dimension)
    return KnownBits.at_most(query.bits, largest)


def _lanes_below(query: Query, *, is_low: bool) -> KnownBits:
    """Only in the low half of a wave of 64 can all 32 bits count."""
    most = query.tracker.subtarget.wave_size - 1 if is_low else 31
    return KnownBits.at_most(query.bits, most).add(query.known(1))


_KnownRule: TypeAlias = Callable[[Query], KnownBits | None]


def _binary(operation: Callable[[KnownBits, KnownBits], KnownBits]) -> _KnownRule:
    return lambda query: operation(query.known(0), query.known(1))


def _known_choice(choices: Chooser) -> _KnownRule:
    return lambda query: query.known_of_any(choices(query))


_CARRYING: Final = (op.G_UADDO, op.G_UADDE, op.G_SADDO, op.G_SADDE)
_OVERFLOWING: Final = (op.G_USUBO, op.G_USUBE, op.G_SSUBO, op.G_SSUBE, op.G_UMULO, op.G_SMULO)


def _absolute_value(query: Query) -> KnownBits:
    known = query.known(0).abs()
    spare = query.sign_bits(0) - 1
    high = low_mask(spare) << query.bits - spare
    return KnownBits(query.bits, known.zeros | high, known.ones & ~high)


KNOWN_BITS: Final[dict[Opcode, _KnownRule]] = {
    **{opcode: _known_choice(choices) for opcode, choices in CHOICES.items()},
    **dict.fromkeys((op.G_PHI, op.PHI), _known_choice(incoming)),
    **dict.fromkeys((op.G_ICMP, op.G_FCMP), _boolean),
    **dict.fromkeys(_CARRYING + _OVERFLOWING, _carry),
    **dict.fromkeys(op.PLAIN_LOADS, _loaded),
    **dict.fromkeys((op.G_INTTOPTR, op.G_PTRTOINT), _pointer_cast),
    **dict.fromkeys((op.G_CTLZ, op.G_CTLZ_ZERO_UNDEF), _leading_zero_count),
    **dict.fromkeys((op.G_UBFX, op.G_SBFX), _bit_field),
    op.G_EXTRACT_VECTOR_ELT: _known_choice(extracted),
    op.G_CONSTANT: lambda query: KnownBits.constant(query.bits, query.uses[0].value),
    op.G_FRAME_INDEX: _frame_index,
    op.G_PTR_ADD: _pointer_sum,
    op.G_ADD: _binary(KnownBits.add),
    op.G_SUB: _binary(KnownBits.sub),
    op.G_MUL: _binary(KnownBits.mul),
    op.G_UMULH: _binary(KnownBits.umulh),
    op.G_SMULH: _binary(KnownBits.smulh),
    op.G_UDIV: lambda query: KnownBits.at_most(query.bits, query.known(0).max_value),
    op.G_UREM: lambda query: KnownBits.at_most(
        query.bits, min(query.known(0).max_value, query.known(1).max_value)
    ),
    op.G_AND: _binary(KnownBits.__and__),
    op.G_OR: _binary(KnownBits.__or__),
    op.G_XOR: _binary(KnownBits.__xor__),
    op.G_SMIN: _binary(KnownBits.smin),
    op.G_SMAX: _binary(KnownBits.smax),
    op.G_UMIN: _binary(KnownBits.umin),
    op.G_UMAX: _binary(KnownBits.umax),
    op.G_SHL: _binary(KnownBits.shl),
    op.G_LSHR: _binary(KnownBits.lshr),
    op.G_ASHR: _binary(KnownBits.ashr),
    op.G_ABS: _absolute_value,
    op.G_SEXT: lambda query: query.known(0).sext(query.bits),
    op.G_ZEXT: lambda query: query.known(0).zext(query.bits),
    op.G_ANYEXT: lambda query: query.known(0).extract(0, query.bits),
    op.G_TRUNC: lambda query: query.known(0).extract(0, query.bits),
    op.G_SEXT_INREG: lambda query: query.known(0).extract(0, query.uses[1]).sext(query.bits),
    op.G_ASSERT_SEXT: lambda query: query.known(0).extract(0, query.uses[1]).sext(query.bits),
    op.G_ASSERT_ZEXT: lambda query: query.known(0).extract(0, query.uses[1]).zext(query.bits),
    op.G_AMDGPU_READANYLANE: lambda query: query.known(0),
    op.G_ASSERT_ALIGN: _asserted_alignment,
    op.G_MERGE_VALUES: _merged,
    op.G_UNMERGE_VALUES: _unmerged,
    op.G_BSWAP: _byte_swapped,
    op.G_BITREVERSE: _bit_reversed,
    op.G_CTPOP: lambda query: KnownBits.at_most(query.bits, query.known(0).max_value.bit_count()),
    op.G_AMDGPU_BUFFER_LOAD_UBYTE: lambda query: KnownBits.at_most(query.bits, 0xFF),
    op.G_AMDGPU_BUFFER_LOAD_USHORT: lambda query: KnownBits.at_most(query.bits, 0xFFFF),
    **{
        intrinsic(f"llvm.amdgcn.workitem.id.{axis}"): partial(_workitem_id, n)
        for n, axis in enumerate("xyz")
    },
    intrinsic("llvm.amdgcn.mbcnt.lo"): partial(_lanes_below, is_low=True),
    intrinsic("llvm.amdgcn.mbcnt.hi"): partial(_lanes_below, is_low=False),
    intrinsic("llvm.amdgcn.groupstaticsize"): lambda query: KnownBits.at_most(
        query.bits, query.tracker.subtarget.lds_size
    ),
}


def _short_product(query: Query, *, signed: bool) -> KnownBits:
    left, right = (query.known(index).extract(0, 24) for index in (0, 1))
    extend = KnownBits.sext if signed else KnownBits.zext
    return extend(left, query.bits).mul(extend(right, query.bits))


def _reinterpreted(query: Query) -> KnownBits | None:
    """Between a scalar and a short vector."""
    source, ty = query.uses[0], query.reg.type
    if ty.is_vector == source.type.is_vector or max(ty.lanes, source.type.lanes) > 4:
        return None
    if ty.is_vector:
        whole = query.known(0)
        places = [n * query.bits for n in range(ty.lanes) if query.elements >> n & 1]
        return reduce(KnownBits.either, (whole.extract(place, query.bits) for place in places))
    lanes = range(source.type.lanes)
    return _side_by_side([query.tracker.bits_at(source, 1 << n, query.depth) for n in lanes])


def _count_of_zeros(query: Query) -> KnownBits:
    return KnownBits.at_most(query.bits, query.uses[0].type.element.bits)


# With those that llc lacks.
MORE_KNOWN_BITS: Final[dict[Opcode, _KnownRule]] = {
    **KNOWN_BITS,
    **dict.fromkeys((op.G_CTTZ, op.G_CTTZ_ZERO_UNDEF), _count_of_zeros),
    op.G_BITCAST: _reinterpreted,
    op.G_FCONSTANT: lambda query: KnownBits.constant(query.bits, query.uses[0].pattern),
    op.G_USUBSAT: lambda query: KnownBits.at_most(query.bits, query.known(0).max_value),
    intrinsic("llvm.amdgcn.mul.u24"): partial(_short_product, signed=False),
    intrinsic("llvm.amdgcn.mul.i24"): partial(_short_product, signed=True),
}
