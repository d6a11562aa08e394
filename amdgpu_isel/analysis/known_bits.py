"""Which bits of a register are known, from the few instructions that lead to it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import TypeAlias

from amdgpu_isel.analysis.bits import KnownBits, low_mask
from amdgpu_isel.analysis.values import constant_of, source_of, splat_of
from amdgpu_isel.analysis.workgroup import max_workitem_id
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import Opcode, intrinsic
from amdgpu_isel.mir.types import (
    NON_INTEGRAL_SPACES,
)
from amdgpu_isel.targets import Subtarget

__all__ = ["KnownBits", "ValueTracker"]

_DEPTH, _UNOPTIMIZED_DEPTH = 6, 2


# A register, and the mask of its elements that matter.
Elements: TypeAlias = tuple[VReg, int]


class ValueTracker:
    """Answers questions about registers. The IR may change between them.

    For a vector, an answer is about an element, and holds for each.
    """

    __slots__ = ("function", "subtarget", "max_depth", "_rules", "_cache", "_remembered")

    def __init__(
        self,
        function: Function,
        subtarget: Subtarget,
        *,
        optimize: bool = True,
        like_llc: bool = True,
    ) -> None:
        self.function = function
        self.subtarget = subtarget
        self.max_depth = _DEPTH if optimize else _UNOPTIMIZED_DEPTH
        self._rules = _KNOWN_BITS if like_llc else _MORE_KNOWN_BITS
        self._cache: dict[tuple[VReg, int, int], KnownBits] = {}
        self._remembered: dict[VReg, KnownBits] = {}

    def remembered_bits(self, reg: VReg) -> KnownBits:
        """`known_bits`, kept until `forget`, which is due when any register changes its value."""
        known = self._remembered.get(reg)
        if known is None:
            known = self._remembered[reg] = self.known_bits(reg)
        return known

    def forget(self) -> None:
        self._remembered.clear()

    def known_bits(self, reg: VReg) -> KnownBits:
        self._cache.clear()
        return self.bits_at(reg, low_mask(reg.type.lanes), 0)

    def sign_bits(self, reg: VReg) -> int:
        """How many of the top bits are known to be equal: at least one."""
        self._cache.clear()
        return self.sign_bits_at(reg, low_mask(reg.type.lanes), 0)

    def sign_bit_is_zero(self, reg: VReg) -> bool:
        return self.known_bits(reg).is_non_negative

    def masked_is_zero(self, reg: VReg, mask: int) -> bool:
        known = self.known_bits(reg)
        return known.bits > 0 and not mask & known.max_value

    def is_power_of_two(self, reg: VReg) -> bool:
        """Whether exactly one bit is set, in every element."""
        instr = source_of(reg).definition
        if instr is None:
            return False
        bits = reg.type.element.bits
        if instr.opcode is op.G_BUILD_VECTOR:
            return all(map(self.is_power_of_two, instr.uses))
        # Shifting the only bit out at the far end would take an amount out of range.
        if instr.opcode in (op.G_SHL, op.G_LSHR):
            only_bit = 1 if instr.opcode is op.G_SHL else -1 << bits - 1
            if constant_of(instr.uses[0]) == only_bit:
                return True
        known = self.known_bits(reg)
        return known.is_constant and known.ones.bit_count() == 1

    def bits_at(self, reg: VReg, elements: int, depth: int) -> KnownBits:
        instr = _past_copies(reg)
        bits = reg.type.element.bits
        rule = self._rules.get(instr.opcode) if instr else None
        if instr is None or rule is None or depth >= self.max_depth or not elements or not bits:
            return KnownBits(bits)
        if instr.opcode is op.G_CONSTANT:
            return KnownBits.constant(bits, instr.uses[0].value)
        key = (reg, elements, depth)
        known = self._cache.get(key)
        if known is None:
            known = rule(_Query(self, reg, instr, elements, depth)) or KnownBits(bits)
            self._cache[key] = known
        return known

    def sign_bits_at(self, reg: VReg, elements: int, depth: int) -> int:
        instr = _past_copies(reg)
        if instr is None or not reg.type.bits:
            return 1
        if instr.opcode is op.G_CONSTANT:
            return KnownBits.constant(reg.type.bits, instr.uses[0].value).sign_bits
        if depth >= self.max_depth or not elements:
            return 1
        rule = _SIGN_BITS.get(instr.opcode)
        found = rule(_Query(self, reg, instr, elements, depth)) if rule else 1
        if instr.opcode in _SIGN_BITS_ARE_FINAL:
            return found
        return max(found, self.bits_at(reg, elements, depth).sign_bits)


def _copied_register(reg: VReg) -> VReg:
    while (instr := reg.definition) is not None and instr.opcode is op.COPY:
        source = instr.uses[0]
        if type(source) is not VReg or source.type.element.bits != reg.type.element.bits:
            break
        reg = source
    return reg


def _past_copies(reg: VReg) -> Instr | None:
    return _copied_register(reg).definition


class _Query:
    """A question about some elements of one result of `instr`."""

    __slots__ = ("tracker", "reg", "instr", "uses", "elements", "depth", "bits")

    def __init__(self, tracker: ValueTracker, reg: VReg, instr: Instr, elements: int, depth: int):
        self.tracker = tracker
        self.reg = reg
        self.instr = instr
        self.uses = instr.uses
        self.elements = elements
        self.depth = depth + 1
        self.bits = reg.type.element.bits

    @property
    def result_index(self) -> int:
        return self.instr.defs.index(_copied_register(self.reg))

    def known(self, index: int) -> KnownBits:
        source = self.uses[index]
        elements = self.elements if source.type.is_vector else 1
        return self.tracker.bits_at(source, elements, self.depth)

    def sign_bits(self, index: int) -> int:
        return self.tracker.sign_bits_at(self.uses[index], self.elements, self.depth)

    def is_alike(self, source: Operand) -> bool:
        return type(source) is VReg and source.type.element.bits == self.bits

    def known_of_any(self, choices: Iterable[Elements]) -> KnownBits | None:
        shared = None
        for source, elements in choices:
            if not self.is_alike(source):
                return None
            known = self.tracker.bits_at(source, elements, self.depth)
            shared = shared.either(known) if shared else known
            if shared.is_unknown:
                break
        return shared

    def sign_bits_of_any(self, choices: Iterable[Elements]) -> int:
        counts = []
        for source, elements in choices:
            counts.append(self.tracker.sign_bits_at(source, elements, self.depth))
            if counts[-1] == 1:
                break
        return min(counts, default=1)


# Instructions whose every element is an element of an operand: each lists the candidates.


def _any_operand(query: _Query) -> list[Elements]:
    return [(source, query.elements) for source in query.uses]


def _selected(query: _Query) -> list[Elements]:
    return _any_operand(query)[1:]


def _incoming(query: _Query) -> list[Elements]:
    return _any_operand(query)[::2]


def _joined(query: _Query) -> list[Elements]:
    step = query.uses[0].type.lanes
    parts = (
        (part, query.elements >> n * step & low_mask(step)) for n, part in enumerate(query.uses)
    )
    return [(part, elements) for part, elements in parts if elements]


def _shuffled(query: _Query) -> list[Elements]:
    left, right, mask = query.uses
    picked = {position for n, position in enumerate(mask.picks) if query.elements >> n & 1}
    if -1 in picked:
        return []
    right_elements, left_elements = divmod(
        sum(1 << position for position in picked), 1 << left.type.lanes
    )
    return [
        (side, elements)
        for side, elements in ((left, left_elements), (right, right_elements))
        if elements
    ]


def _extracted(query: _Query) -> list[Elements]:
    source, index = query.uses[0], constant_of(query.uses[1])
    if index is not None and 0 <= index < source.type.lanes:
        return [(source, 1 << index)]
    return [(source, low_mask(source.type.lanes))]


# Known bits.


def _frame_index(query: _Query) -> KnownBits:
    high = low_mask(query.bits) & -1 << 32 - query.tracker.subtarget.frame_index_zero_bits
    return KnownBits(query.bits, high | max(query.uses[0].alignment, 1) - 1)


def _pointer_sum(query: _Query) -> KnownBits | None:
    ty = query.reg.type
    if ty.is_vector or ty.address_space in NON_INTEGRAL_SPACES:
        return None
    return query.known(0).add(query.known(1).sext(query.bits))


def _boolean(query: _Query) -> KnownBits | None:
    return None if query.reg.type.is_vector else KnownBits.at_most(query.bits, 1)


def _carry(query: _Query) -> KnownBits | None:
    if query.result_index == 1:
        return KnownBits.at_most(query.bits, 1)
    if query.instr.opcode not in _CARRYING:
        return None
    left, right = query.known(0), query.known(1)
    carry = query.known(2).extract(0, 1) if query.uses[2:] else KnownBits.constant(1, 0)
    return left.add(right, carry.min_value).either(left.add(right, carry.max_value))


def _ranges(query: _Query) -> list[tuple[int, int]]:
    """The signed first and last values of each interval in a load's `!range`."""
    for entry in query.instr.memory[0].metadata if query.instr.memory else ():
        if entry.startswith("!range "):
            bounds = query.tracker.function.ir_module.integers(entry.removeprefix("!range "))
            return [(first, end - 1) for first, end in zip(bounds[::2], bounds[1::2], strict=False)]
    return []


def _loaded(query: _Query) -> KnownBits | None:
    access = query.instr.memory[0] if query.instr.memory else None
    is_plain = query.instr.opcode is op.G_LOAD
    if not access or not access.type or (query.reg.type.is_vector and not is_plain):
        return None
    bits = access.type.element.bits if is_plain else access.bits
    shared = None
    for first, last in _ranges(query):
        first, last = first & low_mask(bits), last & low_mask(bits)
        known = KnownBits.between(bits, first, last) if first <= last else KnownBits(bits)
        shared = shared.either(known) if shared else known
    shared = shared or KnownBits(bits)
    if is_plain:
        return shared.extract(0, query.bits)
    is_signed = query.instr.opcode is op.G_SEXTLOAD
    return shared.sext(query.bits) if is_signed else shared.zext(query.bits)


def _pointer_cast(query: _Query) -> KnownBits | None:
    return None if query.reg.type.is_vector else query.known(0).zext(query.bits)


def _asserted_alignment(query: _Query) -> KnownBits:
    alignment = max(query.uses[1], 1)
    return KnownBits(query.bits, (alignment & -alignment) - 1 & low_mask(query.bits))


def _side_by_side(parts: list[KnownBits]) -> KnownBits:
    zeros = ones = 0
    for index, part in enumerate(parts):
        zeros |= part.zeros << index * part.bits
        ones |= part.ones << index * part.bits
    return KnownBits(len(parts) * parts[0].bits, zeros, ones)


def _merged(query: _Query) -> KnownBits:
    return _side_by_side([query.known(index) for index in range(len(query.uses))])


def _unmerged(query: _Query) -> KnownBits | None:
    source, ty = query.uses[0], query.reg.type
    if not source.type.is_vector:
        whole = query.known(0)
        return None if ty.is_vector else whole.extract(query.result_index * ty.bits, ty.bits)
    return query.known_of_any([(source, query.elements << query.result_index * ty.lanes)])


def _byte_swapped(query: _Query) -> KnownBits:
    size = query.reg.type.element.bytes
    return query.known(0).permuted(lambda mask: int.from_bytes(mask.to_bytes(size), "little"))


def _bit_reversed(query: _Query) -> KnownBits:
    return query.known(0).permuted(lambda mask: int(f"{mask:0{query.bits}b}"[::-1], 2))


def _leading_zero_count(query: _Query) -> KnownBits:
    source = query.known(0)
    return KnownBits.at_most(query.bits, source.bits - source.ones.bit_length())


def _bit_field(query: _Query) -> KnownBits:
    bits, width = query.bits, query.known(2)
    widest, narrowest = min(width.max_value, bits), min(width.min_value, bits)
    mask = KnownBits(bits, low_mask(bits) & ~low_mask(widest), low_mask(narrowest))
    field = query.known(0).lshr(query.known(1)) & mask
    if query.instr.opcode is op.G_UBFX:
        return field
    spare = KnownBits.constant(width.bits, bits).sub(width)
    return field.shl(spare).ashr(spare)


def _workitem_id(dimension: int, query: _Query) -> KnownBits:
    tracker = query.tracker
    largest = max_workitem_id(tracker.function, tracker.subtarget, dimension)
    return KnownBits.at_most(query.bits, largest)


def _lanes_below(query: _Query, *, is_low: bool) -> KnownBits:
    """Only in the low half of a wave of 64 can all 32 bits count."""
    most = query.tracker.subtarget.wave_size - 1 if is_low else 31
    return KnownBits.at_most(query.bits, most).add(query.known(1))


_KnownRule: TypeAlias = Callable[[_Query], KnownBits | None]
_Chooser: TypeAlias = Callable[[_Query], list[Elements]]


def _binary(operation: Callable[[KnownBits, KnownBits], KnownBits]) -> _KnownRule:
    return lambda query: operation(query.known(0), query.known(1))


def _known_choice(choices: _Chooser) -> _KnownRule:
    return lambda query: query.known_of_any(choices(query))


def _sign_choice(choices: _Chooser) -> Callable[[_Query], int]:
    return lambda query: query.sign_bits_of_any(choices(query))


_CHOICES: dict[Opcode, _Chooser] = {
    op.G_SELECT: _selected,
    op.G_BUILD_VECTOR: _joined,
    op.G_CONCAT_VECTORS: _joined,
    op.G_SHUFFLE_VECTOR: _shuffled,
    op.G_AMDGPU_SMED3: _any_operand,
    op.G_AMDGPU_UMED3: _any_operand,
}
_CARRYING = (op.G_UADDO, op.G_UADDE, op.G_SADDO, op.G_SADDE)
_OVERFLOWING = (op.G_USUBO, op.G_USUBE, op.G_SSUBO, op.G_SSUBE, op.G_UMULO, op.G_SMULO)


def _absolute_value(query: _Query) -> KnownBits:
    known = query.known(0).abs()
    spare = query.sign_bits(0) - 1
    high = low_mask(spare) << query.bits - spare
    return KnownBits(query.bits, known.zeros | high, known.ones & ~high)


_KNOWN_BITS: dict[Opcode, _KnownRule] = {
    **{opcode: _known_choice(choices) for opcode, choices in _CHOICES.items()},
    **dict.fromkeys((op.G_PHI, op.PHI), _known_choice(_incoming)),
    **dict.fromkeys((op.G_ICMP, op.G_FCMP), _boolean),
    **dict.fromkeys(_CARRYING + _OVERFLOWING, _carry),
    **dict.fromkeys((op.G_LOAD, op.G_SEXTLOAD, op.G_ZEXTLOAD), _loaded),
    **dict.fromkeys((op.G_INTTOPTR, op.G_PTRTOINT), _pointer_cast),
    **dict.fromkeys((op.G_CTLZ, op.G_CTLZ_ZERO_UNDEF), _leading_zero_count),
    **dict.fromkeys((op.G_UBFX, op.G_SBFX), _bit_field),
    op.G_EXTRACT_VECTOR_ELT: _known_choice(_extracted),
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


def _short_product(query: _Query, *, signed: bool) -> KnownBits:
    left, right = (query.known(index).extract(0, 24) for index in (0, 1))
    extend = KnownBits.sext if signed else KnownBits.zext
    return extend(left, query.bits).mul(extend(right, query.bits))


def _reinterpreted(query: _Query) -> KnownBits | None:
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


def _count_of_zeros(query: _Query) -> KnownBits:
    return KnownBits.at_most(query.bits, query.uses[0].type.element.bits)


# With those that llc lacks.
_MORE_KNOWN_BITS: dict[Opcode, _KnownRule] = {
    **_KNOWN_BITS,
    **dict.fromkeys((op.G_CTTZ, op.G_CTTZ_ZERO_UNDEF), _count_of_zeros),
    op.G_BITCAST: _reinterpreted,
    op.G_FCONSTANT: lambda query: KnownBits.constant(query.bits, query.uses[0].pattern),
    op.G_USUBSAT: lambda query: KnownBits.at_most(query.bits, query.known(0).max_value),
    intrinsic("llvm.amdgcn.mul.u24"): partial(_short_product, signed=False),
    intrinsic("llvm.amdgcn.mul.i24"): partial(_short_product, signed=True),
}


# Sign bits, where they can be more than the known bits show.


def _sign_bits_after_resize(query: _Query) -> int:
    growth: int = query.bits - query.uses[0].type.element.bits
    return query.sign_bits(0) + growth


def _sign_bits_in_register(query: _Query) -> int:
    kept: int = query.uses[1]
    return max(query.sign_bits(0), query.bits - kept + 1)


def _sign_bits_loaded(query: _Query) -> int:
    if query.reg.type.is_vector or not query.instr.memory:
        return 1
    bits, ranges = query.instr.memory[0].bits, _ranges(query)
    if not bits or (query.instr.opcode is op.G_LOAD and bits != query.bits):
        return 1
    if ranges and all(first <= last for first, last in ranges):
        ends = (end for interval in ranges for end in interval)
        return min(KnownBits.constant(query.bits, end).sign_bits for end in ends)
    return query.bits - bits + 1


def _sign_bits_unmerged(query: _Query) -> int:
    source = query.uses[0]
    if not source.type.is_vector or not query.is_alike(source):
        return 1
    elements = query.elements << query.result_index * query.reg.type.lanes
    return query.sign_bits_of_any([(source, elements)])


def _sign_bits_shifted_right(query: _Query) -> int:
    return min(query.sign_bits(0) + max(splat_of(query.uses[1]) or 0, 0), query.bits)


def _sign_bits_shifted_left(query: _Query) -> int:
    return query.sign_bits(0) - query.known(1).max_value


def _sign_bits_of_sum(query: _Query) -> int:
    left, right = query.known(0), query.known(1)
    if query.instr.opcode is op.G_SUB and left.is_zero:
        if right.max_value <= 1:
            return query.bits
        if right.is_non_negative:
            return query.sign_bits(1)
    if query.instr.opcode is op.G_ADD and right.ones == low_mask(query.bits):
        if left.max_value <= 1:
            return query.bits
        if left.is_non_negative:
            return query.sign_bits(0)
    return query.sign_bits_of_any(_any_operand(query)) - 1


_MIN_MAX = (op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX)
_SIGN_KEEPING = (op.G_AND, op.G_OR, op.G_XOR, *_MIN_MAX)
# For these llc does not go on to count the leading known bits.
_SIGN_BITS_ARE_FINAL = {op.G_SELECT, op.G_SEXT, op.G_SEXT_INREG, op.G_ASSERT_SEXT, *_MIN_MAX}

_SIGN_BITS: dict[Opcode, Callable[[_Query], int]] = {
    **{opcode: _sign_choice(choices) for opcode, choices in _CHOICES.items()},
    **dict.fromkeys(_SIGN_KEEPING, _sign_choice(_any_operand)),
    **dict.fromkeys((op.G_SEXT, op.G_TRUNC), _sign_bits_after_resize),
    **dict.fromkeys((op.G_SEXT_INREG, op.G_ASSERT_SEXT), _sign_bits_in_register),
    **dict.fromkeys((op.G_LOAD, op.G_SEXTLOAD), _sign_bits_loaded),
    **dict.fromkeys((op.G_ADD, op.G_SUB), _sign_bits_of_sum),
    op.G_UNMERGE_VALUES: _sign_bits_unmerged,
    op.G_SDIV: lambda query: query.sign_bits(0) - 1,
    op.G_SREM: lambda query: max(query.sign_bits(0), query.sign_bits(1)),
    op.G_ASHR: _sign_bits_shifted_right,
    op.G_SHL: _sign_bits_shifted_left,
    op.G_AMDGPU_BUFFER_LOAD_SBYTE: lambda query: query.bits - 7,
    op.G_AMDGPU_BUFFER_LOAD_SSHORT: lambda query: query.bits - 15,
}

WITH_KNOWN_BITS, WITH_SIGN_BITS = tuple(_MORE_KNOWN_BITS), tuple(_SIGN_BITS)
