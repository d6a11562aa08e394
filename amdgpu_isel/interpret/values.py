"""Bit vectors of any width, one for each lane of each trial, that know their undefined bits.

Arrays have the axes (lane, trial), and either axis may have length 1. Up to 64 bits they hold
`uint64`; above that, Python integers. Each operator passes undefined bits on, erring towards more
of them, so semantics that are written with these operators need not mention them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, reduce
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


def ones(bits: int) -> int:
    return (1 << bits) - 1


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


def either(*masks: Array | None) -> Array | None:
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


class Value:
    """`data` has no bit set above `bits`. `undefined` marks bits that could as well be others."""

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
    def doubtful(self) -> Array | None:
        """The lanes in which any bit is undefined."""
        return None if self.undefined is None else self.undefined != 0

    @property
    def sign(self) -> Value:
        return self.field(self.bits - 1, 1)

    def rearranged(self, bits: int, move: Callable[[Array], Array]) -> Value:
        """The result of a function that only moves, copies or drops bits or lanes."""
        undefined = None if self.undefined is None else _unless_empty(move(self.undefined))
        return Value(bits, move(self.data), undefined)

    def field(self, offset: int, bits: int) -> Value:
        if bits == self.bits and not offset:
            return self
        return self.rearranged(bits, lambda data: fit(data >> offset if offset else data, bits))

    def split(self, bits: int) -> list[Value]:
        """Its pieces of that width, lowest first. The last may be narrower."""
        return [self.field(at, min(bits, self.bits - at)) for at in range(0, self.bits, bits)]

    def with_field(self, offset: int, part: Value) -> Value:
        end = offset + part.bits
        below = [self.field(0, offset)] if offset else []
        above = [self.field(end, self.bits - end)] if end < self.bits else []
        return join([*below, part, *above])

    def zext(self, bits: int) -> Value:
        """Zero-extended, or truncated, to that width."""
        if bits <= self.bits:
            return self.field(0, bits)
        if bits <= 64:
            return Value(bits, self.data, self.undefined)
        return join([self, constant(bits - self.bits, 0)])

    def sext(self, bits: int) -> Value:
        """Sign-extended, or truncated, to that width."""
        if bits <= self.bits:
            return self.field(0, bits)
        return self.rearranged(bits, lambda data: fit(Value(self.bits, data).signed, bits))

    def like(self, other: Value | int) -> Value:
        return constant(self.bits, other) if isinstance(other, int) else other

    def _carried(self, data: Array, other: Value) -> Value:
        """A result in which each bit depends on the operands' bits at and below it."""
        undefined = either(self.undefined, other.undefined)
        if undefined is not None:
            undefined = fit(undefined | -undefined, self.bits)
        return Value(self.bits, fit(data, self.bits), undefined)

    def __add__(self, other: Value | int) -> Value:
        other = self.like(other)
        return self._carried(self.data + other.data, other)

    def __sub__(self, other: Value | int) -> Value:
        other = self.like(other)
        return self._carried(self.data - other.data, other)

    def __mul__(self, other: Value | int) -> Value:
        other = self.like(other)
        return self._carried(self.data * other.data, other)

    def __neg__(self) -> Value:
        return self._carried(-self.data, self)

    def __invert__(self) -> Value:
        return Value(self.bits, self.data ^ ones(self.bits), self.undefined)

    def __xor__(self, other: Value | int) -> Value:
        other = self.like(other)
        return Value(self.bits, self.data ^ other.data, either(self.undefined, other.undefined))

    def __and__(self, other: Value | int) -> Value:
        other = self.like(other)
        undefined = either(self.undefined, other.undefined)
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
        return moved.doubting(amount.doubtful)

    def __lshift__(self, amount: Value | int) -> Value:
        """Like the other shifts, it takes any amount: bits that leave are lost."""
        return self._shifted(amount, np.left_shift)

    def __rshift__(self, amount: Value | int) -> Value:
        return self._shifted(amount, np.right_shift)

    def ashr(self, amount: Value | int) -> Value:
        def shift(data: Array, places: Array) -> Array:
            signed = Value(self.bits, data).signed
            return np.asarray(signed >> places.astype(signed.dtype))

        return self._shifted(amount, shift)

    def doubting(self, lanes: Array | None) -> Value:
        """The same, with every bit undefined in those lanes."""
        if lanes is None or not np.count_nonzero(lanes):
            return self
        return Value(self.bits, self.data, either(self.undefined, spread(lanes, self.bits)))


class _Joined(Value):
    """Values side by side. Most are only taken apart again, so the whole is made on demand."""

    def __init__(self, parts: list[Value]) -> None:
        self.bits = sum(part.bits for part in parts)
        self.parts = parts

    def _assemble(self, arrays: Iterable[Array | None]) -> Array | None:
        whole, offset = None, 0
        for part, array in zip(self.parts, arrays, strict=True):
            if array is not None:
                array = array.astype(object) if self.bits > 64 else array
                whole = either(whole, array << offset if offset else array)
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

    def field(self, offset: int, bits: int) -> Value:
        if bits == self.bits and not offset:
            return self
        found, start, end = [], 0, offset + bits
        for part in self.parts:
            low, high = max(offset, start), min(end, start + part.bits)
            if low < high:
                found.append(part.field(low - start, high - low))
            start += part.bits
        if start < end:
            found.append(constant(end - max(start, offset), 0))
        return join(found)

    def doubting(self, lanes: Array | None) -> Value:
        if lanes is None or not np.count_nonzero(lanes):
            return self
        return join([part.doubting(lanes) for part in self.parts])


def join(values: Sequence[Value]) -> Value:
    """The values side by side, the first lowest."""
    if len(values) == 1:
        return values[0]
    parts: list[Value] = []
    for value in values:
        parts += value.parts if isinstance(value, _Joined) else [value]
    return _Joined(parts)


def piecewise(function: Callable[..., Value], *values: Value) -> Value:
    """A function that treats all bits alike, kept off the slow arithmetic of wide values."""
    if values[0].bits <= 64:
        return function(*values)
    return join(list(map(function, *(value.split(32) for value in values))))


@lru_cache(maxsize=4096)
def constant(bits: int, number: int) -> Value:
    return Value(bits, np.array([[number & ones(bits)]], object if bits > 64 else np.uint64))


def doubts(*values: Value) -> Array | None:
    return either(*[value.doubtful for value in values])


def derived(bits: int, data: Array, *sources: Value) -> Value:
    """A result of which every bit may depend on every bit of its sources."""
    return Value(bits, fit(data, bits)).doubting(doubts(*sources))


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
        if first.undefined is not None or second.undefined is not None:
            masks = [np.uint64(0) if v.undefined is None else v.undefined for v in (first, second)]
            undefined = _unless_empty(np.where(lanes, masks[0], masks[1]))
        return Value(first.bits, np.where(lanes, first.data, second.data), undefined)

    return chosen if chosen is other else piecewise(blend_piece, chosen, other)


def select(condition: Value, chosen: Value, other: Value | int) -> Value:
    """`chosen` where the condition is not zero."""
    return blend(condition.data != 0, chosen, chosen.like(other)).doubting(condition.doubtful)


def pick(index: Value, choices: Sequence[Value], otherwise: Value) -> Value:
    """The choice that each lane's index names."""
    if index.data.size == 1 and index.undefined is None:
        only = int(index.data.item())
        return choices[only] if only < len(choices) else otherwise
    picked = reduce(
        lambda rest, at: blend(index.data == at, choices[at], rest), range(len(choices)), otherwise
    )
    return picked.doubting(index.doubtful)
