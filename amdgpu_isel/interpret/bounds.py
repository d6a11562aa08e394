"""Lenient float arithmetic: each freedom widens an interval that is carried along with the value.

Rounding never reverses an order. So an operation that is monotonic in each operand takes its
extremes at the corners of the operands' intervals, and those are all that it is computed at.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from amdgpu_isel.interpret.arithmetic import (
    DTYPES,
    ArrayArithmetic,
    any_outcome,
    flushed,
    numbers,
    patterns,
    reals_of,
)
from amdgpu_isel.interpret.values import Array, Bounded, Value, truth
from amdgpu_isel.semantics.domain import ones
from amdgpu_isel.semantics.floats import float_format

# These jump where an operand, given by its place, passes zero.
_POLES = {"divide": (1,), "v_rcp": (0,), "v_rsq": (0,), "pow": (0,), "atan2": (0, 1), "cosh": (0,)}
# These rise and fall, but never faster than this.
_SLOPES = {"sin": 1.0, "cos": 1.0, "v_sin": 2 * np.pi, "v_cos": 2 * np.pi}
_NOT_MONOTONIC = ("remainder", "tan", "asin", "acos")
_TIGHT = 1 / 16  # an interval wider than this share of its ends says too little of the value
_NOWHERE: Array = np.zeros((1, 1), bool)


def rank(data: Array, bits: int) -> Array:
    """Bit patterns as integers in the order of their floats, with -0 just below +0."""
    size = (data & ones(bits - 1)).astype(np.int64)
    return np.where(data >> bits - 1 != 0, ~size, size)


def judge(actual: Array, low: Array, high: Array, bits: int) -> tuple[Array, Array, Array]:
    """Where there is an interval, where `actual` lies outside it, and where it is tight."""
    least, most, place = reals_of(low, bits), reals_of(high, bits), rank(actual, bits)
    is_bounded = ~np.isnan(least)
    outside = is_bounded & ((place < rank(low, bits)) | (place > rank(high, bits)))
    room = np.minimum(np.abs(least), np.abs(most)) * _TIGHT + 2.0 ** (1 - float_format(bits).bias)
    return is_bounded, outside, is_bounded & ((low == high) | (most - least <= room))


def interval_ends(value: Value) -> tuple[Array, Array]:
    """The ends of a value's interval along a first axis, and the lanes in which it has none."""
    if type(value) is _Computed:
        return value.ends, value.unknown
    if (mask := value.undefined) is None:
        return numbers(value)[None], _NOWHERE
    layout, bits = float_format(value.bits), value.bits
    cleared, filled = value.data & ~mask, value.data | mask
    size = filled & ones(bits - 1)
    is_known = (size < layout.infinity) & (mask < layout.sign) | (size == 0) | (mask == 0)
    is_known |= cleared & layout.quiet_nan == layout.quiet_nan
    if isinstance(value, Bounded):
        is_bounded = value.low != ones(bits)
        cleared = np.where(is_bounded, value.low, cleared)
        filled = np.where(is_bounded, value.high, filled)
        is_known = is_known | is_bounded
    return reals_of(np.stack(np.broadcast_arrays(cleared, filled)), bits), ~is_known


class _Computed(Bounded):
    """The result of a float operation. Most only meet another one, which wants `ends` as they are.

    Both ends are NaNs where the result is one. `unknown` lanes have no interval.
    """

    def __init__(self, bits: int, data: Array, ends: Array, unknown: Array) -> None:
        self.bits = self.bounded_bits = bits
        self.data = data
        self.ends = ends
        self.unknown = unknown

    def _pattern(self, end: Array) -> Array:
        return np.where(self.unknown | np.isnan(end), ones(self.bits), patterns(end, self.bits))

    @cached_property
    def low(self) -> Array:  # type: ignore[override]
        return self._pattern(self.ends[0])

    @cached_property
    def high(self) -> Array:  # type: ignore[override]
        return self._pattern(self.ends[1])

    @cached_property
    def undefined(self) -> Array:  # type: ignore[override]
        differing: Array = self.low ^ self.high
        mask = differing
        for step in range(self.bits.bit_length() - 1):
            mask = mask | mask >> (1 << step)
        mask = np.where((self.ends == 0).all(axis=0), differing, mask)  # only the sign, if that
        sign_and_payload = ones(self.bits) ^ float_format(self.bits).quiet_nan
        mask = np.where(np.isnan(self.ends[0]), sign_and_payload, mask)
        return np.where(self.unknown, ones(self.bits), mask)


def enclosing(usual: Array, others: Sequence[Array], unknown: Array, bits: int) -> Value:
    """The pattern `usual`, in the least interval that holds the doubles along the first axes of
    `others`, once they are rounded."""
    real, pattern = DTYPES[bits]
    shape = np.broadcast(usual, *(reals[0] for reals in others)).shape
    rounded = np.empty((1 + sum(map(len, others)), *shape), real)
    rounded[0], start = usual.astype(pattern).view(real), 1
    for reals in others:
        rounded[start : start + len(reals)] = reals
        start += len(reals)

    def reordered(signed: Array) -> Array:  # its own inverse; it puts -0 below +0
        return np.asarray(signed ^ (signed >> bits - 1 & ones(bits - 1)))

    ranks = reordered(rounded.view(f"i{bits // 8}"))
    ends = reordered(np.array([ranks.min(axis=0), ranks.max(axis=0)])).view(real).astype(np.float64)
    if not np.isfinite(ends).all():
        is_nan = np.isnan(rounded)
        # Between the infinities lies a zero, which may have made a NaN.
        is_everything = (ends[0] == -np.inf) & (ends[1] == np.inf)
        unknown = unknown | is_nan.any(axis=0) & ~is_nan.all(axis=0) | is_everything
    elif not unknown.any() and (ranks == ranks[0]).all():
        return Value(bits, usual)
    return _Computed(bits, usual, ends, unknown)


class BoundedArithmetic(ArrayArithmetic):
    lenient = True

    def evaluate(
        self, function: Callable[..., Array], operands: Sequence[Value], bits: int, name: str = ""
    ) -> Value:
        usual = patterns(function(*map(numbers, operands)), bits)
        if not any(x.bounded_bits or x.undefined is not None for x in operands):
            return enclosing(usual, [], _NOWHERE, bits)
        corners: list[Array] = []
        unknown = _NOWHERE
        for place, operand in enumerate(operands):
            ends, lacking = interval_ends(operand)
            if place in _POLES.get(name, ()):
                lacking = lacking | (np.signbit(ends[0]) != np.signbit(ends[-1]))
            elif name in _NOT_MONOTONIC:
                lacking = lacking | (ends[0] != ends[-1])
            elif name == "pow":  # a negative base has powers only for whole exponents
                lacking = lacking | np.signbit(corners[0][0]) & (ends[0] != ends[-1])
            unknown = unknown | lacking
            corners.append(ends.reshape(len(ends), *[1] * place, *ends.shape[1:]))
        reals = function(*corners)
        reals = reals.reshape(-1, *reals.shape[-usual.ndim :])
        if name in _SLOPES:
            reach = _SLOPES[name] * np.abs(corners[0][-1] - corners[0][0])
            reals = np.stack([reals[0] - reach, reals[0] + reach])
        return enclosing(usual, [reals], unknown, bits)

    def may_signal(self, value: Value) -> bool:
        return type(value) is not _Computed

    def flush(self, value: Value) -> Value:
        sizes = np.abs(interval_ends(value)[0])
        if not ((sizes > 0) & (sizes < 2.0 ** (1 - float_format(value.bits).bias))).any():
            return value
        return self.evaluate(
            lambda x: reals_of(flushed(patterns(x, value.bits), value.bits), value.bits),
            [value],
            value.bits,
        )

    def compare(self, predicate: str, a: Value, b: Value) -> Value:
        usual = super().compare(predicate, a, b)
        if usual.undefined is None:
            return usual
        (x, x_unknown), (y, y_unknown) = interval_ends(a), interval_ends(b)
        x_low, x_high, y_low, y_high = x.min(axis=0), x.max(axis=0), y.min(axis=0), y.max(axis=0)
        meet = (x_low <= y_high) & (y_low <= x_high)
        possible = meet, x_high > y_low, x_low < y_high, np.isnan(x_low) | np.isnan(y_low)
        is_open = any_outcome(predicate, possible) & any_outcome(predicate, possible, inverse=True)
        return Value(1, usual.data).undefined_in(is_open | x_unknown | y_unknown)

    def to_integer(self, value: Value, bits: int, *, signed: bool) -> tuple[Value, Value]:
        usual, misfit = super().to_integer(value, bits, signed=signed)
        if usual.undefined is None:
            return usual, misfit
        ends, unknown = interval_ends(value)
        for end in ends:
            other, spills = super().to_integer(Value(64, end.view(np.uint64)), bits, signed=signed)
            unknown = unknown | (other.data != usual.data)
            misfit = truth((misfit.data | spills.data) != 0)
        return Value(bits, usual.data).undefined_in(unknown), misfit

    def either(self, usual: Value, other: Value) -> Value:
        if usual is other:
            return usual
        (ends, unknown), (other_ends, other_unknown) = interval_ends(usual), interval_ends(other)
        return enclosing(usual.data, [ends, other_ends], unknown | other_unknown, usual.bits)

    def either_zero(self, value: Value) -> Value:
        ends, unknown = interval_ends(value)
        if not (is_zero := ends == 0).any():
            return value
        return enclosing(value.data, [ends, np.where(is_zero, -ends, ends)], unknown, value.bits)

    def near(self, value: Value, ulps: int, scale: Value | None = None) -> Value:
        layout, (ends, unknown) = float_format(value.bits), interval_ends(value)
        if scale is None:  # the sign stays
            sizes = patterns(np.abs(ends), value.bits).astype(np.int64)
            steps = (np.clip(sizes + step, 0, layout.infinity) for step in (-ulps, ulps))
            reached = [np.copysign(reals_of(size, value.bits), ends) for size in steps]
            reached = [np.where(np.isnan(ends), ends, reals) for reals in reached]
        else:
            sizes = np.maximum(np.abs(numbers(scale)), 2.0 ** (1 - layout.bias))
            radius = sizes * ulps * 2.0**-layout.fraction
            reached = [ends - radius, ends + radius]
        return enclosing(value.data, reached, unknown, value.bits)
