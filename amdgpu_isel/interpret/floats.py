"""Floating point on bit patterns: half, single and double precision, rounded to nearest even.

Approximate instructions (reciprocal, square root, exp2 and so on) give the nearest result, so that
an expansion that is exact on the hardware is exact here.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

import numpy as np
from attrs import frozen

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.values import Array, Value, derived, doubts, either, fit, ones, spread
from amdgpu_isel.mir.operands import FLOAT_PREDICATES


@frozen
class Format:
    bits: int
    fraction: int
    dtype: type
    pattern_dtype: type

    @property
    def sign(self) -> int:
        return 1 << self.bits - 1

    @property
    def infinity(self) -> int:
        return ones(self.bits - 1) - ones(self.fraction)

    @property
    def quiet_nan(self) -> int:
        return self.infinity | 1 << self.fraction - 1

    @property
    def bias(self) -> int:
        return self.infinity >> self.fraction + 1

    @property
    def smallest_normal(self) -> float:
        return 2.0 ** (1 - self.bias)


_FORMATS = {
    16: Format(16, 10, np.float16, np.uint16),
    32: Format(32, 23, np.float32, np.uint32),
    64: Format(64, 52, np.float64, np.uint64),
}


def float_format(bits: int) -> Format:
    if bits not in _FORMATS:
        raise UnsupportedError(f"floats of {bits} bits are not modelled")
    return _FORMATS[bits]


def numbers(value: Value) -> Array:
    """The value as doubles, exactly."""
    layout = float_format(value.bits)
    patterns: Array = value.data.astype(layout.pattern_dtype, copy=False)
    return patterns.view(layout.dtype).astype(np.float64, copy=False)


def patterns(reals: Array, bits: int) -> Array:
    """Doubles rounded to a format. Every NaN becomes the default one."""
    layout = float_format(bits)
    data: Array = reals.astype(layout.dtype).view(layout.pattern_dtype).astype(np.uint64)
    data[np.isnan(reals)] = layout.quiet_nan
    return data


def negate(value: Value) -> Value:
    return value ^ 1 << value.bits - 1


def magnitude(value: Value) -> Value:
    return value & ones(value.bits - 1)


def is_nan(value: Value) -> Array:
    return value.data & ones(value.bits - 1) > float_format(value.bits).infinity


def is_infinite(value: Value) -> Array:
    return np.isinf(numbers(value))


def is_signaling(value: Value) -> Array:
    return is_nan(value) & (value.data & ones(value.bits - 1) < float_format(value.bits).quiet_nan)


def is_denormal(value: Value) -> Array:
    return (value.data & ones(value.bits - 1)) - 1 < ones(float_format(value.bits).fraction)


def in_class(value: Value, classes: Value) -> Value:
    """Bits of `classes`: signaling NaN, quiet NaN, then from minus infinity up to plus infinity."""
    layout = float_format(value.bits)
    edges = [1, 1 << layout.fraction, layout.infinity, layout.infinity + 1, layout.quiet_nan]
    rank = np.searchsorted(np.array(edges, np.uint64), magnitude(value).data, side="right")
    bit = np.array([[6, 7, 8, 9, 0, 1], [5, 4, 3, 2, 0, 1]], np.uint64)[value.sign.data, rank]
    return derived(1, classes.data >> bit, value, classes.field(0, 10))


def _exact_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded sum, and what the rounding lost."""
    total = a + b
    b_share = total - a
    return total, (a - (total - b_share)) + (b - b_share)


def _sum_to_odd(a: Array, b: Array) -> Array:
    """A sum whose last bit is set if it is inexact, so that rounding it again does no harm."""
    total, lost = _exact_sum(a, b)
    adjust = (np.abs(lost) > 0) & (total.view(np.uint64) & 1 == 0)
    return np.where(adjust, np.nextafter(total, np.copysign(np.inf, lost)), total)


def _halves(reals: Array) -> tuple[Array, Array]:
    scaled = reals * (2.0**27 + 1)
    high = scaled - (scaled - reals)
    return high, reals - high


def fused(a: Array, b: Array, c: Array, bits: int) -> Array:
    """a * b + c, such that rounding it to `bits` is the only rounding."""
    if bits < 64:
        return _sum_to_odd(a * b, c)
    # Work near 1, where the product splits into two doubles without overflow or underflow.
    (a_part, a_power), (b_part, b_power), (c_part, c_power) = map(np.frexp, (a, b, c))
    power = a_power + b_power
    (a_high, a_low), (b_high, b_low) = _halves(a_part), _halves(b_part)
    product = a_part * b_part
    lost = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    total, rest = _exact_sum(np.ldexp(c_part, np.clip(c_power - power, -200, 200)), product)
    result = np.ldexp(total + _sum_to_odd(rest, lost), power)
    ordinary = np.isfinite(product) & (product != 0)
    addend_wins = np.isinf(c) | (c != 0) & (c_power - power > 200)
    return np.where(ordinary, np.where(addend_wins, c, result), a * b + c)


def smaller(a: Array, b: Array) -> Array:
    """The minimum, with -0 below +0. A NaN gives a NaN."""
    return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))


def larger(a: Array, b: Array) -> Array:
    return -smaller(-a, -b)


class FloatUnit:
    """Arithmetic under a function's mode register.

    A `lenient` unit marks as undefined what LLVM lets a compiler choose: the sign and payload of a
    NaN, whether a denormal is really flushed, and whether a signaling NaN acts as a quiet one.
    """

    def __init__(self, mode: FloatMode, *, lenient: bool, min_max_flushes: bool) -> None:
        self.lenient = lenient
        self.ieee = mode.ieee
        self.dx10_clamp = mode.dx10_clamp
        self.min_max_flushes = min_max_flushes
        # For each width: whether denormal inputs, and denormal results, are kept.
        self.denormals = {bits: mode.denormals(bits) for bits in _FORMATS}

    def _keeps(self, bits: int, flush: bool | None) -> tuple[bool, bool]:
        return self.denormals[float_format(bits).bits] if flush is None else (not flush, not flush)

    def read(self, value: Value, flush: bool | None = None) -> Array:
        reals = numbers(value)
        if self._keeps(value.bits, flush)[0]:
            return reals
        return np.where(is_denormal(value), reals * 0, reals)

    def doubts(self, *sources: Value, exact: bool = False) -> Array | None:
        """The lanes in which the number that some source stands for is not certain."""
        if not self.lenient:
            return doubts(*sources)
        found = None
        for source in sources:
            if source.undefined is not None:
                nan = float_format(source.bits).quiet_nan
                surely_nan = source.data & ~source.undefined & nan == nan
                found = either(found, (source.undefined != 0) & ~surely_nan)
            if not exact:
                flushed = None if all(self.denormals[source.bits]) else is_denormal(source)
                found = either(found, is_signaling(source), flushed)
        return found

    def result(
        self, reals: Array, bits: int, flush: bool | None = None, *, exact: bool = False
    ) -> Value:
        layout = float_format(bits)
        value = Value(bits, patterns(reals, bits))
        if not self._keeps(bits, flush)[1]:
            tiny = is_denormal(value)
            value = Value(bits, np.where(tiny, value.data & layout.sign, value.data))
            if self.lenient and not exact:
                value = value.doubting(tiny)
        if self.lenient and (nan := np.isnan(reals)).any():
            payload = spread(nan, bits) & (ones(bits) ^ layout.quiet_nan)
            value = Value(bits, value.data, either(value.undefined, payload))
        return value

    def apply(
        self,
        function: Callable[..., Array],
        *sources: Value,
        bits: int = 0,
        flush: bool | None = None,
        exact: bool = False,
    ) -> Value:
        """`flush` overrides the mode. An `exact` operation has no choice about its inputs."""
        reals = function(*[self.read(source, flush) for source in sources])
        result = self.result(reals, bits or sources[0].bits, flush, exact=exact)
        return result.doubting(self.doubts(*sources, exact=exact))

    def add(self, a: Value, b: Value) -> Value:
        return self.apply(np.add, a, b)

    def subtract(self, a: Value, b: Value) -> Value:
        return self.apply(np.subtract, a, b)

    def multiply(self, a: Value, b: Value) -> Value:
        return self.apply(np.multiply, a, b)

    def fma(self, a: Value, b: Value, c: Value) -> Value:
        return self.apply(lambda x, y, z: fused(x, y, z, a.bits), a, b, c)

    def mad(self, a: Value, b: Value, c: Value) -> Value:
        """The hardware's unfused multiply-add, which knows no denormals."""
        return self.apply(np.add, self.apply(np.multiply, a, b, flush=True), c, flush=True)

    def canonicalize(self, value: Value) -> Value:
        return self.apply(np.positive, value, exact=True)

    def convert(self, value: Value, bits: int) -> Value:
        return self.apply(np.positive, value, bits=bits)

    def ldexp(self, value: Value, power: Value) -> Value:
        steps = np.clip(power.sext(max(power.bits, 32)).signed, -5000, 5000).astype(np.int32)
        return self.apply(lambda x: np.ldexp(x, steps), value).doubting(power.doubtful)

    def frexp_mantissa(self, value: Value) -> Value:
        return self.apply(lambda x: np.frexp(x)[0], value)

    def frexp_exponent(self, value: Value) -> Value:
        return Value(32, fit(np.frexp(self.read(value))[1], 32)).doubting(self.doubts(value))

    def extreme(
        self, choose: Callable[[Array, Array], Array], a: Value, b: Value, *, ieee: bool
    ) -> Value:
        """A minimum or maximum that passes over a NaN; with `ieee`, only over a quiet one."""

        def number(x: Array, y: Array) -> Array:
            chosen = np.where(np.isnan(x), y, np.where(np.isnan(y), x, choose(x, y)))
            return np.where(is_signaling(a) | is_signaling(b), np.nan, chosen) if ieee else chosen

        return self.apply(number, a, b, flush=None if self.min_max_flushes else False)

    def minimum(self, a: Value, b: Value) -> Value:
        return self.extreme(smaller, a, b, ieee=self.ieee)

    def maximum(self, a: Value, b: Value) -> Value:
        return self.extreme(larger, a, b, ieee=self.ieee)

    def clamp(self, value: Value) -> Value:
        def clamped(x: Array) -> Array:
            return np.minimum((np.fmax if self.dx10_clamp else np.maximum)(x, 0), 1) + 0.0

        return self.apply(clamped, value)

    def compare(self, predicate: str, a: Value, b: Value) -> Value:
        x, y = self.read(a), self.read(b)
        wanted = FLOAT_PREDICATES.index(predicate)
        outcomes = (x == y, x > y, x < y, np.isnan(x) | np.isnan(y))
        chosen = (outcome for bit, outcome in enumerate(outcomes) if wanted >> bit & 1)
        holds = reduce(np.logical_or, chosen, np.zeros((1, 1), bool))
        return Value(1, fit(holds, 1)).doubting(self.doubts(a, b))

    def from_integer(self, value: Value, bits: int, *, signed: bool) -> Value:
        integers = value.signed if signed else value.data
        if value.bits > 64:
            integers = np.vectorize(_nearest_double, otypes=[np.float64])(integers, bits)
        # Straight to the format: a 64-bit integer would be rounded twice by way of a double.
        reals = integers.astype(float_format(max(bits, 32)).dtype).astype(np.float64)
        return self.result(reals, bits).doubting(value.doubtful)

    def to_integer(self, value: Value, bits: int, *, signed: bool) -> tuple[Value, Array]:
        """Rounded towards zero and saturated, with 0 for a NaN; and the lanes that did not fit."""
        whole = np.trunc(numbers(value))
        lowest, end = (-1 << bits - 1, 1 << bits - 1) if signed else (0, 1 << bits)
        below, above = whole < _as_double(lowest), whole >= _as_double(end)
        misfit = below | above | ~np.isfinite(whole)
        whole = np.where(misfit, 0, whole)
        if bits > 64:
            data = fit(np.vectorize(int, otypes=[object])(whole), bits)
        else:
            data = fit(whole.astype(np.int64 if signed else np.uint64), bits)
        data[below], data[above] = lowest & ones(bits), end - 1
        return Value(bits, data).doubting(self.doubts(value, exact=True)), misfit


def _as_double(integer: int) -> float:
    return float(integer) if integer.bit_length() < 1024 else np.inf * (1 if integer > 0 else -1)


def _nearest_double(integer: int, bits: int) -> float:
    """For a narrower format, the bits that a double would drop are kept as a sticky one."""
    size, spare = abs(integer), max(0, abs(integer).bit_length() - 53)
    if bits < 64:
        size = (size >> spare | bool(size & ones(spare))) << spare
    return _as_double(size if integer >= 0 else -size)
