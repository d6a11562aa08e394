"""The protocol that a domain of values keeps: bit vectors, their floats, and what is undefined.

A domain supplies the abstract methods. It may replace the others with faster or sharper ones.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, Self, TypeVar

from amdgpu_isel.errors import Error


class UnsupportedError(Error):
    """A function uses something that is not modelled."""


def ones(bits: int) -> int:
    return (1 << bits) - 1


class Bits(ABC):
    """A bit vector in one lane. A condition is a vector of one bit.

    Both operands of an operator have the same width, except for the amount of a shift; an `int`
    stands for a constant. Each operation passes poison and undefined bits on by itself.
    """

    bits: int

    @abstractmethod
    def constant(self, bits: int, number: int) -> Self:
        """The low bits of a number, in the same domain."""

    @abstractmethod
    def followed_by(self, higher: Sequence[Self]) -> Self:
        """This and the others side by side, this lowest."""

    @abstractmethod
    def field(self, offset: int, bits: int) -> Self: ...

    @abstractmethod
    def __add__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __sub__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __mul__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __and__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __or__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __xor__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __lshift__(self, amount: Self | int) -> Self:
        """Like the other shifts, it takes any unsigned amount: bits that leave are lost."""

    @abstractmethod
    def __rshift__(self, amount: Self | int) -> Self: ...

    @abstractmethod
    def ashr(self, amount: Self | int) -> Self: ...

    @abstractmethod
    def divide(self, divisor: Self) -> tuple[Self, Self]:
        """The unsigned quotient and remainder. For a divisor of zero, they may be anything."""

    @abstractmethod
    def compare(self, predicate: str, other: Self) -> Self:
        """`predicate` is spelled as in G_ICMP: `eq`, `ult`, `sge` and so on."""

    @abstractmethod
    def choose(self, chosen: Self, other: Self) -> Self:
        """`chosen` where this is not zero. Poison in the one that is not taken does no harm."""

    @property
    def known(self) -> int | None:
        """The unsigned number, if it is plainly a constant. It only serves shortcuts."""
        return None

    def __bool__(self) -> bool:
        raise TypeError("semantics cannot branch on a value: use select")

    def like(self, other: Self | int) -> Self:
        return self.constant(self.bits, other) if isinstance(other, int) else other

    def __neg__(self) -> Self:
        return self.like(0) - self

    def __invert__(self) -> Self:
        return self ^ -1

    @property
    def sign(self) -> Self:
        return self.field(self.bits - 1, 1)

    def split(self, bits: int) -> list[Self]:
        """Its pieces of that width, lowest first. The last may be narrower."""
        return [self.field(at, min(bits, self.bits - at)) for at in range(0, self.bits, bits)]

    def with_field(self, offset: int, part: Self) -> Self:
        end = offset + part.bits
        below = [self.field(0, offset)] if offset else []
        above = [self.field(end, self.bits - end)] if end < self.bits else []
        return join([*below, part, *above])

    def zext(self, bits: int) -> Self:
        """Zero-extended, or truncated, to that width."""
        if bits <= self.bits:
            return self.field(0, bits)
        return join([self, self.constant(bits - self.bits, 0)])

    def sext(self, bits: int) -> Self:
        """Sign-extended, or truncated, to that width."""
        if bits <= self.bits:
            return self.field(0, bits)
        return join([self.constant(bits - self.bits, 0), self]).ashr(bits - self.bits)

    def population(self) -> Self:
        """The number of set bits, in 32 bits."""
        return sum((bit.zext(32) for bit in self.split(1)), self.constant(32, 0))

    def with_sign_flipped(self) -> Self:
        return self ^ 1 << self.bits - 1

    def with_sign_cleared(self) -> Self:
        return self & ones(self.bits - 1)


V = TypeVar("V", bound=Bits)


def join(values: Sequence[V]) -> V:
    """The values side by side, the first lowest."""
    return values[0].followed_by(values[1:]) if len(values) > 1 else values[0]


def select(condition: V, chosen: V, other: V | int) -> V:
    """`chosen` where the condition is not zero."""
    return condition.choose(chosen, chosen.like(other))


def pick(index: V, choices: Sequence[V], otherwise: V) -> V:
    """The choice that the index names."""
    if (only := index.known) is not None:
        return choices[only] if only < len(choices) else otherwise
    for at, choice in enumerate(choices[: 1 << min(index.bits, 32)]):
        otherwise = select(index.compare("eq", index.like(at)), choice, otherwise)
    return otherwise


# What `Arithmetic.compute` takes. IEEE 754 gives each one right result; `remainder` is C's `fmod`,
# and `round` takes halves away from zero. `copy` only replaces a NaN.
EXACT_OPERATIONS = (
    *("add", "subtract", "multiply", "divide", "fma", "sqrt", "remainder", "copy"),
    *("minimum", "maximum", "minimum_number", "maximum_number"),
    *("trunc", "floor", "ceil", "roundeven", "round"),
)
# What `Arithmetic.function` takes: those of mathematics, then the hardware's approximations.
# The hardware's sine and cosine count in revolutions.
NAMED_FUNCTIONS = (
    *("exp", "exp2", "exp10", "log", "log2", "log10", "pow", "atan2"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"),
    *("v_rcp", "v_rsq", "v_sqrt", "v_exp", "v_log", "v_sin", "v_cos"),
)


class Arithmetic(ABC, Generic[V]):
    """IEEE 754 on the bit patterns of halves, singles and doubles, rounded to nearest even.

    It keeps denormals and knows no mode register. A NaN that it makes is the default one, unless it
    is `lenient`: then the sign and payload are undefined, and `either`, `either_zero` and `near`
    grant what else LLVM lets a compiler choose.
    """

    lenient = False

    @abstractmethod
    def compute(self, name: str, *operands: V) -> V:
        """One of EXACT_OPERATIONS."""

    @abstractmethod
    def function(self, name: str, *operands: V) -> V:
        """One of NAMED_FUNCTIONS. A domain need not know more of it than its name."""

    @abstractmethod
    def scale(self, value: V, power: V) -> V:
        """value * 2**power, for a signed integer of any width."""

    @abstractmethod
    def scaled_fma(self, a: V, b: V, c: V, power: V) -> V:
        """(a * b + c) * 2**power, rounded once."""

    @abstractmethod
    def compare(self, predicate: str, a: V, b: V) -> V:
        """`predicate` is spelled as in G_FCMP."""

    @abstractmethod
    def convert(self, value: V, bits: int, *, towards_zero: bool = False) -> V: ...

    @abstractmethod
    def from_integer(self, value: V, bits: int, *, signed: bool) -> V: ...

    @abstractmethod
    def to_integer(self, value: V, bits: int, *, signed: bool) -> tuple[V, V]:
        """Rounded towards zero and saturated, with 0 for a NaN; and whether it did not fit."""

    @abstractmethod
    def flush(self, value: V) -> V:
        """A denormal becomes the zero of its sign."""

    def may_signal(self, value: V) -> bool:
        """False if it is plainly no signaling NaN. It only serves a shortcut."""
        return True

    def either(self, usual: V, other: V) -> V:
        """One of the two, as the compiler chooses."""
        return usual

    def either_zero(self, value: V) -> V:
        """The same, but a zero may have either sign."""
        return value

    def near(self, value: V, ulps: int, scale: V | None = None) -> V:
        """Any float within that many units in the last place of `scale`, or of the value."""
        return value


class Domain(ABC, Generic[V]):
    """Where values come from. A domain has floats if its `arithmetic` is set."""

    arithmetic: Arithmetic[V]
    # The reference is the code that other code must refine: the pattern of a rule, or BEFORE.
    is_reference = True

    @abstractmethod
    def constant(self, bits: int, number: int) -> V: ...

    @abstractmethod
    def undefined(self, bits: int) -> V:
        """Bits that may be anything, but are not poison."""

    @abstractmethod
    def poison(self, value: V, when: V) -> V:
        """`value`, or poison where the condition holds."""

    @abstractmethod
    def is_poison(self, value: V) -> V | None:
        """The condition that it is poison; None if it surely is not."""

    @abstractmethod
    def freeze(self, value: V) -> V:
        """`value`, with some fixed bits in place of poison."""

    def assume(self, value: V, broken: V) -> V:
        """`value`, or poison where a promise such as `nsw` is broken."""
        return self.poison(value, broken)

    def unspecified(self, value: V, when: V) -> V:
        """`value`, or undefined bits where the condition holds."""
        return select(when, self.undefined(value.bits), value)
