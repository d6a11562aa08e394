"""Float formats, tests on their bit patterns, and arithmetic under a function's denormal mode."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Generic, NamedTuple

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.semantics.domain import Arithmetic, Domain, UnsupportedError, V, join, ones, select
from amdgpu_isel.semantics.integers import compare, leading_zeros, nonzero
from amdgpu_isel.semantics.rounding import DOWN, NEAREST, multiply_add, narrowed
from amdgpu_isel.targets import Subtarget


class Format(NamedTuple):
    bits: int
    fraction: int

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


FORMATS = {16: Format(16, 10), 32: Format(32, 23), 64: Format(64, 52)}


class NoSuchFloatError(UnsupportedError):
    """A float operation on a width that no format has."""


def float_format(bits: int) -> Format:
    if bits not in FORMATS:
        raise NoSuchFloatError(f"floats of {bits} bits are not modelled")
    return FORMATS[bits]


def number(like: V, real: float) -> V:
    """A constant in the format of another value."""
    return like.like(FloatConst.of(float_format(like.bits).bits, real).pattern)


def negate(value: V) -> V:
    return value.with_sign_flipped()


def magnitude(value: V) -> V:
    return value.with_sign_cleared()


def copy_sign(value: V, other: V) -> V:
    return select(other.sign, negate(magnitude(value)), magnitude(value))


def biased_exponent(value: V) -> V:
    fraction = float_format(value.bits).fraction
    return value.field(fraction, value.bits - 1 - fraction).zext(32)


def _pattern_in(value: V, first: int, end: int) -> V:
    return compare("ult", value.field(0, value.bits - 1) - first, end - first)


def is_zero(value: V) -> V:
    return ~nonzero(value.field(0, value.bits - 1))


def is_denormal(value: V) -> V:
    return _pattern_in(value, 1, 1 << float_format(value.bits).fraction)


def is_normal(value: V) -> V:
    layout = float_format(value.bits)
    return _pattern_in(value, 1 << layout.fraction, layout.infinity)


def is_finite(value: V) -> V:
    return _pattern_in(value, 0, float_format(value.bits).infinity)


def is_infinite(value: V) -> V:
    return compare("eq", value.field(0, value.bits - 1), float_format(value.bits).infinity)


def is_nan(value: V) -> V:
    return compare("ugt", value.field(0, value.bits - 1), float_format(value.bits).infinity)


def is_signaling(value: V) -> V:
    layout = float_format(value.bits)
    return _pattern_in(value, layout.infinity + 1, layout.quiet_nan)


def default_nan(like: V) -> V:
    return like.like(float_format(like.bits).quiet_nan)


def in_class(value: V, classes: V) -> V:
    """Bits of `classes`: signaling NaN, quiet NaN, then from minus infinity up to plus infinity."""
    kinds = [test(value) for test in (is_zero, is_denormal, is_normal, is_infinite)]
    signaling, none = is_signaling(value), value.constant(4, 0)
    signed = select(value.sign, join([*kinds[::-1], none]), join([none, *kinds]))
    return nonzero(join([signaling, is_nan(value) & ~signaling, signed]) & classes.zext(10))


# The mode register. Each field has two bits for singles, then two for halves and doubles.
ROUNDING_FIELD, DENORMAL_FIELD, _DX10_CLAMP_BIT, _IEEE_BIT, MODE_BITS = 0, 4, 8, 9, 10
_WITHIN_FIELD = {32: 0, 16: 2, 64: 2}
_ROUNDED_OPERATIONS = ("add", "subtract", "multiply", "fma", "divide", "sqrt")


class FloatUnit(Generic[V]):
    """Arithmetic under a function's mode register.

    If it is lenient, a denormal need not really be flushed, and a signaling NaN gives any result.
    """

    def __init__(self, domain: Domain[V], mode: FloatMode, subtarget: Subtarget) -> None:
        self.domain = domain
        self.ieee = mode.ieee
        self.dx10_clamp = mode.dx10_clamp
        self.subtarget = subtarget
        self.min_max_flushes = subtarget.has("min-max-denorm-modes")
        self.min_max_signals = not subtarget.has("min-max-num")
        self.rounding = dict.fromkeys(FORMATS, NEAREST)
        self._is_mode_known = True
        # For each width: whether denormal inputs, and denormal results, are kept.
        self.denormals = {bits: mode.denormals(bits) for bits in FORMATS}

    @property
    def arithmetic(self) -> Arithmetic[V]:
        return self.domain.arithmetic

    @property
    def mode(self) -> int:
        """The mode register."""
        has, mode = self.subtarget.has, 0
        for bits, at in _WITHIN_FIELD.items():
            inputs, results = self.denormals[bits]
            mode |= self.rounding[bits] << ROUNDING_FIELD + at
            mode |= (inputs + 2 * results) << DENORMAL_FIELD + at
        mode |= (self.dx10_clamp and has("dx10-clamp-mode")) << _DX10_CLAMP_BIT
        return mode | (self.ieee and has("ieee-mode")) << _IEEE_BIT

    def set_mode(self, mode: int | None) -> None:
        """None is a mode that depends on the inputs, under which nothing can be computed."""
        self._is_mode_known = mode is not None
        if mode is None:
            return
        for bits, at in _WITHIN_FIELD.items():
            self.rounding[bits] = mode >> ROUNDING_FIELD + at & 3
            kept = mode >> DENORMAL_FIELD + at
            self.denormals[bits] = bool(kept & 1), bool(kept & 2)
        if self.subtarget.has("dx10-clamp-mode"):
            self.dx10_clamp = bool(mode >> _DX10_CLAMP_BIT & 1)
        if self.subtarget.has("ieee-mode"):
            self.ieee = bool(mode >> _IEEE_BIT & 1)

    def require_nearest(self, bits: int) -> None:
        if self.rounding[bits] != NEAREST or not self._is_mode_known:
            raise UnsupportedError("it is only modelled when it rounds to nearest")

    def _flushed(self, value: V, side: int, flush: bool | None, exact: bool) -> V:
        if not self._is_mode_known:
            raise UnsupportedError("a float mode that depends on the inputs is not modelled")
        keeps = self.denormals[float_format(value.bits).bits]
        arithmetic = self.arithmetic
        usual = arithmetic.flush(value) if (not keeps[side] if flush is None else flush) else value
        if exact or all(keeps) or not arithmetic.lenient:
            return usual
        return arithmetic.either(usual, arithmetic.flush(value) if usual is value else value)

    def read(self, value: V, flush: bool | None = None, *, exact: bool = False) -> V:
        return self._flushed(value, 0, flush, exact)

    def result(self, value: V, flush: bool | None = None, *, exact: bool = False) -> V:
        return self._flushed(value, 1, flush, exact)

    def _unless_signaling(self, result: V, *sources: V) -> V:
        if not self.arithmetic.lenient:
            return result
        signals = [is_signaling(each) for each in sources if self.arithmetic.may_signal(each)]
        return self.domain.unspecified(result, reduce(operator.or_, signals)) if signals else result

    def apply(self, function: Callable[..., V], *sources: V, flush: bool | None = None) -> V:
        """A function of floats that gives a float. `flush` overrides the mode."""
        result = function(*[self.read(source, flush) for source in sources])
        return self._unless_signaling(self.result(result, flush), *sources)

    def compute(self, name: str, *sources: V, flush: bool | None = None) -> V:
        is_directed = self.rounding.get(sources[0].bits) and name in _ROUNDED_OPERATIONS
        compute = self._directed if is_directed else self.arithmetic.compute
        return self.apply(partial(compute, name), *sources, flush=flush)

    def _directed(self, name: str, a: V, *others: V) -> V:
        if a.bits == 64 or name in ("divide", "sqrt"):
            self.require_nearest(a.bits)
        direction, b = self.rounding[a.bits], others[0]
        if name == "multiply":  # with the zero that changes no sum
            others = b, number(a, 0.0 if direction == DOWN else -0.0)
        elif name != "fma":
            others = number(a, 1), negate(b) if name == "subtract" else b
        return multiply_add(self.arithmetic, direction, a, *others)

    def function(self, name: str, *sources: V, flush: bool | None = None) -> V:
        return self.apply(partial(self.arithmetic.function, name), *sources, flush=flush)

    def canonicalize(self, value: V) -> V:
        quiet = self.arithmetic.compute("copy", self.read(value, exact=True))
        return self.result(quiet, exact=True)

    def convert(self, value: V, bits: int, rounding: int | None = None) -> V:
        """Unless told otherwise, it rounds as halves and doubles do."""
        direction = self.rounding[64] if rounding is None else rounding
        return self.apply(lambda x: narrowed(self.arithmetic, x, bits, direction), value)

    def ldexp(self, value: V, power: V) -> V:
        self.require_nearest(float_format(value.bits).bits)
        return self.apply(lambda x: self.arithmetic.scale(x, power), value)

    def frexp(self, value: V) -> tuple[V, V]:
        """A fraction from a half up to one, and its 32-bit power of two; 0 for special values."""
        layout, x = float_format(value.bits), self.read(value)
        missing = leading_zeros(x.field(0, layout.fraction))
        power = select(is_denormal(x), -missing, biased_exponent(x)) - (layout.bias - 1)
        power = select(is_finite(x) & ~is_zero(x), power, 0)
        return self._unless_signaling(self.arithmetic.scale(x, -power), value), power

    def compare(self, predicate: str, a: V, b: V) -> V:
        return self.arithmetic.compare(predicate, self.read(a), self.read(b))
