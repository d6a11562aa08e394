"""Bit vectors of any width, one for each lane of each trial, that know their undefined bits.

Arrays have the axes (lane, trial), and either axis may have length 1. Up to 64 bits they hold
`uint64`; above that, Python integers. Each operator passes undefined bits on, erring towards more
of them, so semantics that are written with these operators need not mention them.
"""

from __future__ import annotations

import operator
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from amdgpu_isel.semantics.domain import Bits, join, ones

Array: TypeAlias = NDArray[Any]


def fit(data: Array, bits: int) -> Array:
    """The low `bits` of an array of integers or truth values, in the dtype for that width."""
    if bits > 64:
        wide: Array = data.astype(object, copy=False) & ones(bits)
        return wide
    if data.dtype == object:
        data = data & ones(bits)
    data = data.astype(np.uint64, copy=False)
    return data & ones(bits) if bits < 64 else data


def spread(lanes: Array, bits: int) -> Array:
    """All ones where `lanes` holds, and zero elsewhere."""
    return fit(-lanes.astype(np.int64), bits)


def union(*masks: Array | None) -> Array | None:
    """The union of masks, of which None is an empty one."""
    union = None
    for mask in masks:
        if mask is not None:
            union = mask if union is None else union | mask
    return union


def any_lane(lanes: Array) -> Array:
    """The trials in which some lane holds."""
    return np.asarray(lanes.any(axis=0, keepdims=True))


def _unless_empty(mask: Array | None) -> Array | None:
    return mask if mask is not None and np.count_nonzero(mask) else None


class Value(Bits):
    """`data` has no bit set above `bits`. `undefined` marks bits that could as well be others."""

    bounded_bits = 0  # the width of the floats in it that have error bounds

    def __init__(self, bits: int, data: Array, undefined: Array | None = None) -> None:
        self.bits = bits
        self.data = data
        self.undefined = undefined

    @property
    def varies(self) -> bool:
        """Whether it is held for each lane, rather than once for the wave."""
        return len(self.data) > 1 or (self.undefined is not None and len(self.undefined) > 1)

    @property
    def signed(self) -> Array:
        """The data, read as two's complement."""
        sign = 1 << self.bits - 1
        extended = (self.data ^ sign) - sign
        return extended if self.bits > 64 else extended.view(np.int64)

    @property
    def undefined_lanes(self) -> Array | None:
        """The lanes in which any bit is undefined."""
        return None if self.undefined is None else self.undefined != 0

    @property
    def is_never_defined(self) -> bool:
        """Whether every bit is undefined whatever the inputs, which a mask of one element shows."""
        mask = self.undefined
        return mask is not None and mask.size == 1 and mask.item() == ones(self.bits)

    @property
    def known(self) -> int | None:
        return int(self.data.item()) if self.data.size == 1 and self.undefined is None else None

    def constant(self, bits: int, number: int) -> Value:
        return constant(bits, number)

    def followed_by(self, higher: Sequence[Value]) -> Value:
        parts: list[Value] = []
        for value in (self, *higher):
            parts += value.parts if type(value) is _Joined else [value]
        return _Joined(parts)

    def across_lanes(self, move: Callable[[Array], Array]) -> Value:
        """The result of a function that only exchanges lanes."""
        return self.rearranged(self.bits, move)

    def rearranged(self, bits: int, move: Callable[[Array], Array]) -> Value:
        """The result of a function that only moves, copies or drops bits."""
        undefined = None if self.undefined is None else _unless_empty(move(self.undefined))
        return Value(bits, move(self.data), undefined)

    def field(self, offset: int, bits: int) -> Value:
        if bits == self.bits and not offset:
            return self
        return self.rearranged(bits, lambda data: fit(data >> offset if offset else data, bits))

    def zext(self, bits: int) -> Value:
        if bits <= self.bits:
            return self.field(0, bits)
        if bits <= 64:
            return Value(bits, self.data, self.undefined)
        return join([self, constant(bits - self.bits, 0)])

    def sext(self, bits: int) -> Value:
        if bits <= self.bits:
            return self.field(0, bits)
        return self.rearranged(bits, lambda data: fit(Value(self.bits, data).signed, bits))

    def like(self, other: Value | int) -> Value:
        return constant(self.bits, other) if isinstance(other, int) else other

    def _extremes(self) -> tuple[Array, Array]:
        if self.undefined is None:
            return self.data, self.data
        return self.data & ~self.undefined, self.data | self.undefined

    def _summed(self, other: Value, combine: Callable[[Array, Array], Array], side: int) -> Value:
        """A carry is defined if it is the same for the least and the greatest result."""
        data = fit(combine(self.data, other.data), self.bits)
        if (undefined := union(self.undefined, other.undefined)) is None:
            return Value(self.bits, data)
        if self.is_never_defined or other.is_never_defined:
            return Value(self.bits, data, self.like(-1).data)
        least, greatest = map(combine, self._extremes(), other._extremes()[::side])
        return Value(self.bits, data, fit(least ^ greatest | undefined, self.bits))

    def __add__(self, other: Value | int) -> Value:
        return self._summed(self.like(other), operator.add, 1)

    def __sub__(self, other: Value | int) -> Value:
        return self._summed(self.like(other), operator.sub, -1)

    def __mul__(self, other: Value | int) -> Value:
        other = self.like(other)
        undefined = union(self.undefined, other.undefined)
        if undefined is not None:  # each bit depends on those at and below it
            undefined = fit(undefined | -undefined, self.bits)
        return Value(self.bits, fit(self.data * other.data, self.bits), undefined)

    def divide(self, divisor: Value) -> tuple[Value, Value]:
        safe = np.maximum(divisor.data, 1)
        quotient, remainder = self.data // safe, self.data % safe
        return derived(self.bits, quotient, self, divisor), derived(
            self.bits, remainder, self, divisor
        )

    def compare(self, predicate: str, other: Value) -> Value:
        """It is defined where the defined bits settle it."""
        holds = getattr(operator, predicate[-2:])
        a, b = (
            (self, other) if predicate[0] != "s" else (x ^ 1 << x.bits - 1 for x in (self, other))
        )
        result = truth(holds(a.data, b.data))
        if (undefined := union(a.undefined, b.undefined)) is None:
            return result
        if a.is_never_defined or b.is_never_defined:
            return result.undefined_in(np.ones((1, 1), bool))
        if predicate in ("eq", "ne"):
            is_open = (a.data ^ b.data) & ~undefined == 0
        else:
            (a_low, a_high), (b_low, b_high) = a._extremes(), b._extremes()
            is_open = holds(a_low, b_high) != holds(a_high, b_low)
        may_be_poison = undefined == ones(self.bits)
        return result.undefined_in(is_open & (undefined != 0) | may_be_poison)

    def choose(self, chosen: Value, other: Value) -> Value:
        if (known := self.known) is not None:
            return chosen if known else other
        holds = self if self.bits == 1 else self.compare("ne", self.like(0))
        return blend(holds.data != 0, chosen, other).undefined_in(holds.undefined_lanes)

    def population(self) -> Value:
        counts = [np.bitwise_count(part.data).astype(np.uint64) for part in self.split(64)]
        return derived(32, sum(counts[1:], counts[0]), self)

    def __invert__(self) -> Value:
        return Value(self.bits, self.data ^ ones(self.bits), self.undefined)

    def __xor__(self, other: Value | int) -> Value:
        other = self.like(other)
        return Value(self.bits, self.data ^ other.data, union(self.undefined, other.undefined))

    def __and__(self, other: Value | int) -> Value:
        other = self.like(other)
        undefined = union(self.undefined, other.undefined)
        if undefined is not None:  # a known zero on either side decides the bit
            undefined = _unless_empty(undefined & self._may_be_set() & other._may_be_set())
        return Value(self.bits, self.data & other.data, undefined)

    def __or__(self, other: Value | int) -> Value:
        other = self.like(other)
        if self.undefined is None and other.undefined is None:
            return Value(self.bits, self.data | other.data)
        return ~(~self & ~other)

    def _may_be_set(self) -> Array:
        return self.data if self.undefined is None else self.data | self.undefined

    def _shifted(self, amount: Value | int, shift: Callable[[Array, Array], Array]) -> Value:
        amount = constant(32, amount) if isinstance(amount, int) else amount
        places = fit(np.minimum(amount.data, self.bits), max(self.bits, 32))
        moved = self.rearranged(self.bits, lambda data: fit(shift(data, places), self.bits))
        return moved.undefined_in(amount.undefined_lanes)

    def __lshift__(self, amount: Value | int) -> Value:
        return self._shifted(amount, np.left_shift)

    def __rshift__(self, amount: Value | int) -> Value:
        return self._shifted(amount, np.right_shift)

    def ashr(self, amount: Value | int) -> Value:
        def shift(data: Array, places: Array) -> Array:
            signed = Value(self.bits, data).signed
            return np.asarray(signed >> places.astype(signed.dtype))

        return self._shifted(amount, shift)

    def undefined_in(self, lanes: Array | None) -> Value:
        """The same, with every bit undefined in those lanes."""
        if lanes is None or not np.count_nonzero(lanes) or self.is_never_defined:
            return self
        earlier = None if lanes.size == 1 else self.undefined
        return Value(self.bits, self.data, union(earlier, spread(lanes, self.bits)))


class Bounded(Value):
    """A float that may be any from `low` to `high`. Both are all ones in lanes without such bounds.

    `undefined` covers the interval, so an operation that ignores the bounds is merely less sharp.
    """

    def __init__(
        self, bits: int, data: Array, undefined: Array | None, low: Array, high: Array
    ) -> None:
        super().__init__(bits, data, undefined)
        self.bounded_bits = bits
        self.low = low
        self.high = high

    def _with_ends(self, value: Value, low: Array, high: Array) -> Value:
        kept, none = self.low != ones(self.bits), ones(self.bits)
        low, high = np.where(kept, low, none), np.where(kept, high, none)
        return Bounded(self.bits, value.data, value.undefined, low, high)

    def across_lanes(self, move: Callable[[Array], Array]) -> Value:
        moved = super().across_lanes(move)
        return Bounded(self.bits, moved.data, moved.undefined, move(self.low), move(self.high))

    def with_sign_flipped(self) -> Value:  # type: ignore[override]
        sign = 1 << self.bits - 1
        return self._with_ends(super().with_sign_flipped(), self.high ^ sign, self.low ^ sign)

    def with_sign_cleared(self) -> Value:  # type: ignore[override]
        sizes = self.low & ones(self.bits - 1), self.high & ones(self.bits - 1)
        least = np.where((self.low ^ self.high) >> self.bits - 1, 0, np.minimum(*sizes))
        return self._with_ends(super().with_sign_cleared(), least, np.maximum(*sizes))

    def undefined_in(self, lanes: Array | None) -> Value:
        if (marked := super().undefined_in(lanes)) is self or lanes is None:
            return self
        low, high = (np.where(lanes, ones(self.bits), end) for end in (self.low, self.high))
        return Bounded(self.bits, self.data, marked.undefined, low, high)


def bounds_of(value: Value) -> tuple[Array, Array]:
    if isinstance(value, Bounded):
        return value.low, value.high
    none = constant(value.bits, -1).data
    return none, none


class _Joined(Value):
    """Values side by side. Most are only taken apart again, so the whole is made on demand."""

    def __init__(self, parts: list[Value]) -> None:
        self.parts = parts
        self._starts = [0, *accumulate(part.bits for part in parts)]
        self.bits = self._starts[-1]
        self.bounded_bits = max(part.bounded_bits for part in parts)

    def _assemble(self, arrays: Iterable[Array | None]) -> Array | None:
        whole, offset = None, 0
        for part, array in zip(self.parts, arrays, strict=True):
            if array is not None:
                array = array.astype(object) if self.bits > 64 else array
                whole = union(whole, array << offset if offset else array)
            offset += part.bits
        return whole

    @cached_property
    def data(self) -> Array:  # type: ignore[override]
        whole = self._assemble(part.data for part in self.parts)
        assert whole is not None
        return whole

    @cached_property
    def undefined(self) -> Array | None:  # type: ignore[override]
        return self._assemble(part.undefined for part in self.parts)

    @property
    def varies(self) -> bool:
        return any(part.varies for part in self.parts)

    def field(self, offset: int, bits: int) -> Value:  # type: ignore[override]
        if bits == self.bits and not offset:
            return self
        found, end = [], offset + bits
        for at in range(bisect_right(self._starts, offset) - 1, len(self.parts)):
            start, stop = self._starts[at : at + 2]
            if start >= end:
                break
            low = max(offset, start)
            found.append(self.parts[at].field(low - start, min(end, stop) - low))
        if self.bits < end:
            found.append(constant(end - max(self.bits, offset), 0))
        return join(found)

    def undefined_in(self, lanes: Array | None) -> Value:
        if lanes is None or not np.count_nonzero(lanes):
            return self
        return join([part.undefined_in(lanes) for part in self.parts])


def piecewise(function: Callable[..., Value], *values: Value) -> Value:
    """A function that treats all bits alike, kept off the slow arithmetic of wide values, and
    applied to each bounded float by itself."""
    width = max(value.bounded_bits for value in values)
    if values[0].bits <= (width or 64):
        return function(*values)
    return join(list(map(function, *(value.split(width or 32) for value in values))))


@lru_cache(maxsize=4096)
def constant(bits: int, number: int) -> Value:
    return Value(bits, np.array([[number & ones(bits)]], object if bits > 64 else np.uint64))


def undefined_among(*values: Value) -> Array | None:
    return union(*[value.undefined_lanes for value in values])


def derived(bits: int, data: Array, *sources: Value) -> Value:
    """A result of which every bit may depend on every bit of its sources."""
    return Value(bits, fit(data, bits)).undefined_in(undefined_among(*sources))


def mix(keys: Array) -> Array:
    """A hash of each 64-bit key: the finalizer of SplitMix64."""
    keys = (keys ^ keys >> 30) * 0xBF58476D1CE4E5B9
    keys = (keys ^ keys >> 27) * 0x94D049BB133111EB
    mixed: Array = keys ^ keys >> 31
    return mixed


def truth(lanes: Array) -> Value:
    return Value(1, lanes.astype(np.uint64))


def blend(lanes: Array, chosen: Value, other: Value) -> Value:
    """`chosen` where `lanes` holds, and `other` elsewhere."""

    def blend_piece(first: Value, second: Value) -> Value:
        if first is second:
            return first
        undefined = None
        if first.is_never_defined and second.is_never_defined:
            undefined = first.undefined
        elif first.undefined is not None or second.undefined is not None:
            masks = [np.uint64(0) if v.undefined is None else v.undefined for v in (first, second)]
            undefined = _unless_empty(np.where(lanes, masks[0], masks[1]))
        data = np.where(lanes, first.data, second.data)
        if undefined is not None and (isinstance(first, Bounded) or isinstance(second, Bounded)):
            ends = zip(bounds_of(first), bounds_of(second), strict=True)
            return Bounded(first.bits, data, undefined, *(np.where(lanes, *pair) for pair in ends))
        return Value(first.bits, data, undefined)

    return chosen if chosen is other else piecewise(blend_piece, chosen, other)
