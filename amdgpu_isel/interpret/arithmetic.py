"""IEEE 754 on numpy arrays of bit patterns, by way of doubles.

Approximate instructions (reciprocal, square root, exp2 and so on) give the nearest result, so that
an expansion that is exact on the hardware is exact here.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np

from amdgpu_isel.interpret.values import Array, Value, derived, fit, truth, undefined_among
from amdgpu_isel.mir.operands import FLOAT_PREDICATES
from amdgpu_isel.semantics.domain import Arithmetic, ones
from amdgpu_isel.semantics.floats import float_format

DTYPES = {16: (np.float16, np.uint16), 32: (np.float32, np.uint32), 64: (np.float64, np.uint64)}


def reals_of(data: Array, bits: int) -> Array:
    """Bit patterns as doubles, exactly."""
    real, pattern = DTYPES[float_format(bits).bits]
    return data.astype(pattern, copy=False).view(real).astype(np.float64, copy=False)


def numbers(value: Value) -> Array:
    return reals_of(value.data, value.bits)


def patterns(reals: Array, bits: int) -> Array:
    """Doubles rounded to a format. Every NaN becomes the default one."""
    nan, (real, pattern) = float_format(bits).quiet_nan, DTYPES[bits]
    data: Array = reals.astype(real).view(pattern).astype(np.uint64)
    data[np.isnan(reals)] = nan
    return data


def denormal(data: Array, bits: int) -> Array:
    return (data & ones(bits - 1)) - 1 < ones(float_format(bits).fraction)


def flushed(data: Array, bits: int) -> Array:
    return np.where(denormal(data, bits), data & 1 << bits - 1, data)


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


def _number(choose: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Array]:
    return lambda x, y: np.where(np.isnan(x), y, np.where(np.isnan(y), x, choose(x, y)))


def _round_half_away(x: Array) -> Array:
    whole = np.trunc(x)
    rounded: Array = whole + np.copysign(np.abs(x - whole) >= 0.5, x)
    return rounded


def _revolutions(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    return lambda x: function((x - np.rint(x)) * (2 * np.pi))


def _steps(power: Value) -> Array:
    clipped: Array = np.clip(power.sext(max(power.bits, 32)).signed, -5000, 5000)
    return clipped.astype(np.int32)


# Those of the protocol's operations and functions that numpy does not have under the same name.
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "copy": np.positive,
    "remainder": np.fmod,
    "minimum": smaller,
    "maximum": larger,
    "minimum_number": _number(smaller),
    "maximum_number": _number(larger),
    "roundeven": np.rint,
    "round": _round_half_away,
    "exp10": lambda x: np.power(10, x),
    "v_rcp": np.reciprocal,
    "v_rsq": lambda x: 1 / np.sqrt(x),
    "v_sqrt": np.sqrt,
    "v_exp": np.exp2,
    "v_log": np.log2,
    "v_sin": lambda x: np.copysign(1, x) * _revolutions(np.sin)(np.abs(x)),  # odd, in zeros too
    "v_cos": _revolutions(np.cos),
}


def any_outcome(predicate: str, outcomes: Sequence[Array], *, inverse: bool = False) -> Array:
    """Where one of the predicate's outcomes holds, of: equal, greater, less and unordered."""
    wanted = FLOAT_PREDICATES.index(predicate) ^ 15 * inverse
    chosen = (outcome for bit, outcome in enumerate(outcomes) if wanted >> bit & 1)
    return reduce(np.logical_or, chosen, np.zeros((1, 1), bool))


class ArrayArithmetic(Arithmetic[Value]):
    """A result is undefined in the lanes in which any bit of an operand is."""

    def evaluate(
        self, function: Callable[..., Array], operands: Sequence[Value], bits: int, name: str = ""
    ) -> Value:
        """A function of doubles, rounded to that width."""
        data = patterns(function(*map(numbers, operands)), bits)
        return Value(bits, data).undefined_in(undefined_among(*operands))

    def compute(self, name: str, *operands: Value) -> Value:
        bits = operands[0].bits
        if name == "fma":
            return self.evaluate(lambda x, y, z: fused(x, y, z, bits), operands, bits)
        return self.evaluate(_FUNCTIONS.get(name) or getattr(np, name), operands, bits, name)

    def function(self, name: str, *operands: Value) -> Value:
        return self.compute(name, *operands)

    def scale(self, value: Value, power: Value) -> Value:
        scaled = self.evaluate(lambda x: np.ldexp(x, _steps(power)), [value], value.bits)
        return scaled.undefined_in(power.undefined_lanes)

    def scaled_fma(self, a: Value, b: Value, c: Value, power: Value) -> Value:
        def scaled(x: Array, y: Array, z: Array) -> Array:
            return np.asarray(np.ldexp(fused(x, y, z, a.bits), _steps(power)))

        return self.evaluate(scaled, [a, b, c], a.bits).undefined_in(power.undefined_lanes)

    def flush(self, value: Value) -> Value:
        return Value(value.bits, flushed(value.data, value.bits)).undefined_in(
            value.undefined_lanes
        )

    def convert(self, value: Value, bits: int, *, towards_zero: bool = False) -> Value:
        def truncated(x: Array) -> Array:
            nearest = patterns(x, bits)
            return reals_of(nearest - (np.abs(reals_of(nearest, bits)) > np.abs(x)), bits)

        return self.evaluate(truncated if towards_zero else np.positive, [value], bits)

    def compare(self, predicate: str, a: Value, b: Value) -> Value:
        x, y = numbers(a), numbers(b)
        outcomes = x == y, x > y, x < y, np.isnan(x) | np.isnan(y)
        return derived(1, any_outcome(predicate, outcomes), a, b)

    def from_integer(self, value: Value, bits: int, *, signed: bool) -> Value:
        integers = value.signed if signed else value.data
        if value.bits > 64:
            integers = np.vectorize(_nearest_double, otypes=[np.float64])(integers, bits)
        # Straight to the format: a 64-bit integer would be rounded twice by way of a double.
        reals = integers.astype(np.float64 if bits == 64 else np.float32).astype(np.float64)
        return Value(bits, patterns(reals, bits)).undefined_in(value.undefined_lanes)

    def to_integer(self, value: Value, bits: int, *, signed: bool) -> tuple[Value, Value]:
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
        return Value(bits, data).undefined_in(value.undefined_lanes), truth(misfit)


def _as_double(integer: int) -> float:
    return float(integer) if integer.bit_length() < 1024 else np.inf * (1 if integer > 0 else -1)


def _nearest_double(integer: int, bits: int) -> float:
    """For a narrower format, the bits that a double would drop are kept as a sticky one."""
    size, spare = abs(integer), max(0, abs(integer).bit_length() - 53)
    if bits < 64:
        size = (size >> spare | bool(size & ones(spare))) << spare
    return _as_double(size if integer >= 0 else -size)
