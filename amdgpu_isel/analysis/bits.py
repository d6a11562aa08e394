"""Arithmetic on integers of which only some bits are known."""

from __future__ import annotations

from collections.abc import Callable

from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.native import mypyc_attr


def low_mask(bits: int) -> int:
    return (1 << bits) - 1


def _trailing_ones(value: int) -> int:
    return (~value & (value + 1)).bit_length() - 1


@mypyc_attr(acyclic=True)
class KnownBits:
    """An integer of `bits` bits: those in `zeros` are 0 and those in `ones` are 1. Immutable."""

    __slots__ = ("bits", "zeros", "ones")

    def __init__(self, bits: int, zeros: int = 0, ones: int = 0) -> None:
        self.bits = bits
        self.zeros = zeros
        self.ones = ones

    @staticmethod
    def constant(bits: int, value: int) -> KnownBits:
        mask = (1 << bits) - 1
        return KnownBits(bits, ~value & mask, value & mask)

    @staticmethod
    def at_most(bits: int, limit: int) -> KnownBits:
        return KnownBits(bits, low_mask(bits) & ~low_mask(limit.bit_length()))

    @staticmethod
    def between(bits: int, lowest: int, highest: int) -> KnownBits:
        """The leading bits that all of an unsigned range share."""
        shared = low_mask(bits) & ~low_mask((lowest ^ highest).bit_length())
        return KnownBits(bits, ~lowest & shared, lowest & shared)

    def __repr__(self) -> str:
        places = (1 << n for n in reversed(range(self.bits)))
        return "".join("0" if self.zeros & p else "1" if self.ones & p else "?" for p in places)

    def allows(self, value: int) -> bool:
        return not value & self.zeros and not ~value & self.ones

    @property
    def is_unknown(self) -> bool:
        return not (self.zeros or self.ones)

    @property
    def is_constant(self) -> bool:
        """Whether every bit is known. The value is then `ones`."""
        return self.bits > 0 and (self.zeros | self.ones).bit_count() == self.bits

    @property
    def is_zero(self) -> bool:
        return self.bits > 0 and self.zeros.bit_count() == self.bits

    @property
    def is_negative(self) -> bool:
        return self.ones << 1 >> self.bits != 0

    @property
    def is_non_negative(self) -> bool:
        return self.zeros << 1 >> self.bits != 0

    @property
    def min_value(self) -> int:
        return self.ones

    @property
    def max_value(self) -> int:
        return ~self.zeros & low_mask(self.bits)

    @property
    def signed_min(self) -> int:
        return self._sign_flipped().min_value - (1 << self.bits - 1)

    @property
    def signed_max(self) -> int:
        return self._sign_flipped().max_value - (1 << self.bits - 1)

    @property
    def leading_zeros(self) -> int:
        """At least this many; likewise the other counts."""
        return self.bits - self.max_value.bit_length()

    @property
    def leading_ones(self) -> int:
        return (~self).leading_zeros

    @property
    def trailing_zeros(self) -> int:
        return _trailing_ones(self.zeros)

    @property
    def sign_bits(self) -> int:
        return max(self.leading_zeros, self.leading_ones, 1)

    @property
    def active_bits(self) -> int:
        """At most this many bits hold the value, read as unsigned."""
        return self.max_value.bit_length()

    def either(self, other: KnownBits) -> KnownBits:
        """What holds of a value that is this one or the other."""
        return KnownBits(self.bits, self.zeros & other.zeros, self.ones & other.ones)

    def extract(self, offset: int, bits: int) -> KnownBits:
        """A run of bits. Those past the top are unknown."""
        mask = (1 << bits) - 1
        return KnownBits(bits, self.zeros >> offset & mask, self.ones >> offset & mask)

    def zext(self, bits: int) -> KnownBits:
        """Zero-extended, or truncated."""
        return KnownBits(bits, self.zeros | -1 << self.bits, self.ones).extract(0, bits)

    def sext(self, bits: int) -> KnownBits:
        zeros, ones = to_signed(self.zeros, self.bits), to_signed(self.ones, self.bits)
        return KnownBits(bits, zeros, ones).extract(0, bits)

    def permuted(self, permute: Callable[[int], int]) -> KnownBits:
        return KnownBits(self.bits, permute(self.zeros), permute(self.ones))

    def __invert__(self) -> KnownBits:
        return KnownBits(self.bits, self.ones, self.zeros)

    def __and__(self, other: KnownBits) -> KnownBits:
        return KnownBits(self.bits, self.zeros | other.zeros, self.ones & other.ones)

    def __or__(self, other: KnownBits) -> KnownBits:
        return KnownBits(self.bits, self.zeros & other.zeros, self.ones | other.ones)

    def __xor__(self, other: KnownBits) -> KnownBits:
        zeros = self.zeros & other.zeros | self.ones & other.ones
        return KnownBits(self.bits, zeros, self.zeros & other.ones | self.ones & other.zeros)

    def add(self, other: KnownBits, carry: int = 0) -> KnownBits:
        largest = self.max_value + other.max_value + carry
        smallest = self.ones + other.ones + carry
        # A carry is known where the largest sum has none, or the smallest sum has one.
        known_carries = ~(largest ^ self.zeros ^ other.zeros) | smallest ^ self.ones ^ other.ones
        known = (self.zeros | self.ones) & (other.zeros | other.ones) & known_carries
        return KnownBits(self.bits, ~largest & known, smallest & known)

    def sub(self, other: KnownBits) -> KnownBits:
        return self.add(~other, 1)

    def mul(self, other: KnownBits) -> KnownBits:
        high_zeros = KnownBits.at_most(self.bits, self.max_value * other.max_value).zeros
        # The known low bits of each factor decide the product's, above the other's trailing zeros.
        exact_bits = min(
            _trailing_ones(self.zeros | self.ones) + other.trailing_zeros,
            _trailing_ones(other.zeros | other.ones) + self.trailing_zeros,
            self.bits,
        )
        low = KnownBits.constant(exact_bits, self.ones * other.ones)
        return KnownBits(self.bits, high_zeros | low.zeros, low.ones)

    def umulh(self, other: KnownBits) -> KnownBits:
        return self.zext(2 * self.bits).mul(other.zext(2 * self.bits)).extract(self.bits, self.bits)

    def smulh(self, other: KnownBits) -> KnownBits:
        return self.sext(2 * self.bits).mul(other.sext(2 * self.bits)).extract(self.bits, self.bits)

    def umax(self, other: KnownBits) -> KnownBits:
        if self.min_value >= other.max_value:
            return self
        if other.min_value >= self.max_value:
            return other
        return self._at_least(other.min_value).either(other._at_least(self.min_value))

    def umin(self, other: KnownBits) -> KnownBits:
        return ~(~self).umax(~other)

    def smax(self, other: KnownBits) -> KnownBits:
        return self._sign_flipped().umax(other._sign_flipped())._sign_flipped()

    def smin(self, other: KnownBits) -> KnownBits:
        return ~(~self).smax(~other)

    def abs(self) -> KnownBits:
        if self.is_non_negative:
            return self
        if self.is_negative:
            return KnownBits.constant(self.bits, 0).sub(self)
        # Negation keeps the lowest set bit, and only the most negative number stays negative.
        kept = low_mask(self.trailing_zeros + 1)
        sign = 1 << self.bits - 1 if self.ones else 0
        return KnownBits(self.bits, self.zeros & kept | sign, self.ones & kept)

    def shl(self, amount: KnownBits) -> KnownBits:
        if self.is_unknown:
            return KnownBits(self.bits, low_mask(min(amount.min_value, self.bits)))
        return self._shifted(amount, self._shl_by)

    def lshr(self, amount: KnownBits) -> KnownBits:
        if self.is_unknown:
            return KnownBits.at_most(self.bits, low_mask(self.bits) >> amount.min_value)
        return self._shifted(amount, self.zext(2 * self.bits)._window(self.bits))

    def ashr(self, amount: KnownBits) -> KnownBits:
        if self.is_unknown and amount.min_value < self.bits:
            return self
        return self._shifted(amount, self.sext(2 * self.bits)._window(self.bits))

    def _shl_by(self, count: int) -> KnownBits:
        zeros = self.zeros << count | low_mask(count)
        return KnownBits(self.bits, zeros, self.ones << count).extract(0, self.bits)

    def _window(self, bits: int) -> Callable[[int], KnownBits]:
        return lambda offset: self.extract(offset, bits)

    def _shifted(self, amount: KnownBits, shift: Callable[[int], KnownBits]) -> KnownBits:
        """What all shifts in range share. When none is in range the result is poison: zero."""
        result = None
        for count in range(amount.min_value, min(amount.max_value + 1, self.bits)):
            if amount.allows(count):
                result = result.either(shift(count)) if result else shift(count)
                if result.is_unknown:
                    break
        return result or KnownBits.constant(self.bits, 0)

    def _sign_flipped(self) -> KnownBits:
        change = (self.zeros | self.ones) & 1 << self.bits - 1
        return KnownBits(self.bits, self.zeros ^ change, self.ones ^ change)

    def _at_least(self, bound: int) -> KnownBits:
        # From the top, until it could first exceed the bound, it needs each of the bound's ones.
        free = (self.max_value & ~bound).bit_length()
        return KnownBits(self.bits, self.zeros, self.ones | bound >> free << free)
