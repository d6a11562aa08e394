"""Integer operations on values of any width, shared by generic and machine instructions."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

from amdgpu_isel.semantics.domain import Bits, V, join, ones, select

Binary: TypeAlias = Callable[[Bits, Bits], Bits]
Extension: TypeAlias = Callable[[Bits, int], Bits]


def zext(value: V, bits: int) -> V:
    return value.zext(bits)


def sext(value: V, bits: int) -> V:
    return value.sext(bits)


def compare(predicate: str, left: V, right: V | int) -> V:
    return left.compare(predicate, left.like(right))


def nonzero(value: V) -> V:
    return value if value.bits == 1 else compare("ne", value, 0)


def umin(a: V, b: V) -> V:
    return select(compare("ult", a, b), a, b)


def umax(a: V, b: V) -> V:
    return select(compare("ugt", a, b), a, b)


def smin(a: V, b: V) -> V:
    return select(compare("slt", a, b), a, b)


def smax(a: V, b: V) -> V:
    return select(compare("sgt", a, b), a, b)


def median(lower: Binary, upper: Binary, a: Bits, b: Bits, c: Bits) -> Bits:
    return upper(lower(a, b), lower(upper(a, b), c))


def absolute(value: V) -> V:
    return select(value.sign, -value, value)


def full_product(extend: Extension, a: Bits, b: Bits) -> Bits:
    return extend(a, 2 * a.bits) * extend(b, 2 * a.bits)


def high_product(extend: Extension, a: Bits, b: Bits) -> Bits:
    return full_product(extend, a, b).field(a.bits, a.bits)


def product_overflows(extend: Extension, a: Bits, b: Bits) -> Bits:
    return compare("ne", full_product(extend, a, b), extend(a * b, 2 * a.bits))


def add_carry(a: V, b: V, carry: V | None = None) -> tuple[V, V]:
    total = a + b if carry is None else a + b + nonzero(carry).zext(a.bits)
    return total, (a & b | (a | b) & ~total).sign


def subtract_borrow(a: V, b: V, borrow: V | None = None) -> tuple[V, V]:
    rest = a - b if borrow is None else a - b - nonzero(borrow).zext(a.bits)
    return rest, (~a & b | (~a | b) & rest).sign


def add_overflow(a: V, b: V, carry: V | None = None) -> tuple[V, V]:
    total = a + b if carry is None else a + b + nonzero(carry).zext(a.bits)
    return total, ((a ^ total) & (b ^ total)).sign


def subtract_overflow(a: V, b: V, borrow: V | None = None) -> tuple[V, V]:
    rest = a - b if borrow is None else a - b - nonzero(borrow).zext(a.bits)
    return rest, ((a ^ b) & (a ^ rest)).sign


def signed_limit(value: V) -> V:
    """The end of the signed range that lies on the side of `value`."""
    return value.ashr(value.bits - 1) ^ ones(value.bits - 1)


def uaddsat(a: V, b: V) -> V:
    total, carry = add_carry(a, b)
    return select(~carry, total, -1)


def usubsat(a: V, b: V) -> V:
    return umax(a, b) - b


def saddsat(a: V, b: V) -> V:
    total, overflow = add_overflow(a, b)
    return select(overflow, signed_limit(a), total)


def ssubsat(a: V, b: V) -> V:
    rest, overflow = subtract_overflow(a, b)
    return select(overflow, signed_limit(a), rest)


def saturate(value: V, bits: int, *, signed: bool) -> V:
    """A signed value, clamped to the signed or the unsigned range of a narrower width."""
    lowest, highest = (-1 << bits - 1, ones(bits - 1)) if signed else (0, ones(bits))
    return smax(smin(value, value.like(highest)), value.like(lowest)).zext(bits)


def udivrem(a: V, b: V) -> tuple[V, V]:
    return a.divide(b)


def sdivrem(a: V, b: V) -> tuple[V, V]:
    quotient, remainder = udivrem(absolute(a), absolute(b))
    return select((a ^ b).sign, -quotient, quotient), select(a.sign, -remainder, remainder)


def funnel_right(high: V, low: V, amount: V) -> V:
    places = _modulo(amount, high.bits)
    return low >> places | high << places.like(high.bits) - places


def funnel_left(high: V, low: V, amount: V) -> V:
    places = _modulo(amount, high.bits)
    return high << places | low >> places.like(high.bits) - places


def _modulo(amount: V, bits: int) -> V:
    amount = amount.zext(max(amount.bits, 32))
    return amount & bits - 1 if bits.bit_count() == 1 else udivrem(amount, amount.like(bits))[1]


def low_mask(bits: int, width: V) -> V:
    return ~(width.constant(bits, -1) << width)


def unsigned_field(value: V, offset: V, width: V) -> V:
    return value >> offset & low_mask(value.bits, width)


def signed_field(value: V, offset: V, width: V) -> V:
    """A field that runs past the top is filled with the sign. One of no width is zero."""
    spare = usubsat(value.constant(32, value.bits), width.zext(32))
    return (value.ashr(offset) << spare).ashr(spare)


def population(value: V) -> V:
    return value.population()


def leading_zeros(value: V) -> V:
    for step in range((value.bits - 1).bit_length()):
        value |= value >> (1 << step)
    return population(~value)


def trailing_zeros(value: V) -> V:
    """Spreading the lowest set bit upwards hides whatever is undefined above it."""
    for step in range((value.bits - 1).bit_length()):
        value |= value << (1 << step)
    return population(~value)


def first_bit_high(value: V) -> V:
    """The hardware's count of leading zeros, which is -1 for zero."""
    return select(nonzero(value), leading_zeros(value), -1)


def first_bit_low(value: V) -> V:
    return select(nonzero(value), trailing_zeros(value), -1)


def first_bit_unlike_sign(value: V) -> V:
    return first_bit_high(value ^ value.ashr(value.bits - 1))


def reverse(value: V, unit: int = 1) -> V:
    """Its bits, or its groups of `unit` bits, in the opposite order."""
    return join(value.split(unit)[::-1])


def product24(extend: Extension, a: Bits, b: Bits) -> Bits:
    """The 64-bit product of the low 24 bits of each."""
    return extend(a.field(0, 24), 64) * extend(b.field(0, 24), 64)


def wide_multiply_add(extend: Extension, a: Bits, b: Bits, c: Bits) -> tuple[Bits, Bits]:
    """A 32-bit product added to 64 bits, and bit 64 of the sum."""
    product = full_product(extend, a, b)
    total, carry = add_carry(product, c)
    return total, carry ^ product.sign ^ c.sign if extend is sext else carry
