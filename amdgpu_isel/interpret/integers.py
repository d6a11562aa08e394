"""Integer operations on values of any width, shared by generic and machine instructions."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from amdgpu_isel.interpret.values import Array, Value, constant, derived, join, ones, select

Binary: TypeAlias = Callable[[Value, Value], Value]
Extension: TypeAlias = Callable[[Value, int], Value]

zext: Extension = Value.zext
sext: Extension = Value.sext

RELATIONS: dict[str, Callable[[Array, Array], Array]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


def compare(predicate: str, left: Value, right: Value | int) -> Value:
    """`predicate` is spelled as in G_ICMP: `eq`, `ult`, `sge` and so on."""
    right = left.like(right)
    sides = (left.signed, right.signed) if predicate[0] == "s" else (left.data, right.data)
    return derived(1, RELATIONS[predicate[-2:]](*sides), left, right)


def nonzero(value: Value) -> Value:
    return value if value.bits == 1 else compare("ne", value, 0)


def umin(a: Value, b: Value) -> Value:
    return derived(a.bits, np.minimum(a.data, b.data), a, b)


def umax(a: Value, b: Value) -> Value:
    return derived(a.bits, np.maximum(a.data, b.data), a, b)


def smin(a: Value, b: Value) -> Value:
    return derived(a.bits, np.minimum(a.signed, b.signed), a, b)


def smax(a: Value, b: Value) -> Value:
    return derived(a.bits, np.maximum(a.signed, b.signed), a, b)


def median(lower: Binary, upper: Binary, a: Value, b: Value, c: Value) -> Value:
    return upper(lower(a, b), lower(upper(a, b), c))


def absolute(value: Value) -> Value:
    return select(value.sign, -value, value)


def full_product(extend: Extension, a: Value, b: Value) -> Value:
    return extend(a, 2 * a.bits) * extend(b, 2 * a.bits)


def high_product(extend: Extension, a: Value, b: Value) -> Value:
    return full_product(extend, a, b).field(a.bits, a.bits)


def product_overflows(extend: Extension, a: Value, b: Value) -> Value:
    return compare("ne", full_product(extend, a, b), extend(a * b, 2 * a.bits))


def add_carry(a: Value, b: Value, carry: Value | None = None) -> tuple[Value, Value]:
    total = a + b if carry is None else a + b + nonzero(carry).zext(a.bits)
    return total, (a & b | (a | b) & ~total).sign


def subtract_borrow(a: Value, b: Value, borrow: Value | None = None) -> tuple[Value, Value]:
    rest = a - b if borrow is None else a - b - nonzero(borrow).zext(a.bits)
    return rest, (~a & b | (~a | b) & rest).sign


def add_overflow(a: Value, b: Value, carry: Value | None = None) -> tuple[Value, Value]:
    total = a + b if carry is None else a + b + nonzero(carry).zext(a.bits)
    return total, ((a ^ total) & (b ^ total)).sign


def subtract_overflow(a: Value, b: Value, borrow: Value | None = None) -> tuple[Value, Value]:
    rest = a - b if borrow is None else a - b - nonzero(borrow).zext(a.bits)
    return rest, ((a ^ b) & (a ^ rest)).sign


def signed_limit(value: Value) -> Value:
    """The end of the signed range that lies on the side of `value`."""
    return value.ashr(value.bits - 1) ^ ones(value.bits - 1)


def uaddsat(a: Value, b: Value) -> Value:
    total, carry = add_carry(a, b)
    return select(~carry, total, -1)


def usubsat(a: Value, b: Value) -> Value:
    return umax(a, b) - b


def saddsat(a: Value, b: Value) -> Value:
    total, overflow = add_overflow(a, b)
    return select(overflow, signed_limit(a), total)


def ssubsat(a: Value, b: Value) -> Value:
    rest, overflow = subtract_overflow(a, b)
    return select(overflow, signed_limit(a), rest)


def saturate(value: Value, bits: int, *, signed: bool) -> Value:
    """A signed value, clamped to the signed or the unsigned range of a narrower width."""
    lowest, highest = (-1 << bits - 1, ones(bits - 1)) if signed else (0, ones(bits))
    return smax(smin(value, value.like(highest)), value.like(lowest)).zext(bits)


def udivrem(a: Value, b: Value) -> tuple[Value, Value]:
    divisor = np.maximum(b.data, 1)
    return derived(a.bits, a.data // divisor, a, b), derived(a.bits, a.data % divisor, a, b)


def sdivrem(a: Value, b: Value) -> tuple[Value, Value]:
    quotient, remainder = udivrem(absolute(a), absolute(b))
    return select((a ^ b).sign, -quotient, quotient), select(a.sign, -remainder, remainder)


def funnel_right(high: Value, low: Value, amount: Value) -> Value:
    places = _modulo(amount, high.bits)
    return low >> places | high << places.like(high.bits) - places


def funnel_left(high: Value, low: Value, amount: Value) -> Value:
    places = _modulo(amount, high.bits)
    return high << places | low >> places.like(high.bits) - places


def _modulo(amount: Value, bits: int) -> Value:
    amount = amount.zext(max(amount.bits, 32))
    return amount & bits - 1 if bits.bit_count() == 1 else udivrem(amount, amount.like(bits))[1]


def low_mask(bits: int, width: Value) -> Value:
    return ~(constant(bits, -1) << width)


def unsigned_field(value: Value, offset: Value, width: Value) -> Value:
    return value >> offset & low_mask(value.bits, width)


def signed_field(value: Value, offset: Value, width: Value) -> Value:
    """A field that runs past the top is filled with the sign. One of no width is zero."""
    spare = usubsat(constant(32, value.bits), width.zext(32))
    return (value.ashr(offset) << spare).ashr(spare)


def population(value: Value) -> Value:
    counts = [np.bitwise_count(part.data).astype(np.uint64) for part in value.split(64)]
    return derived(32, sum(counts[1:], counts[0]), value)


def leading_zeros(value: Value) -> Value:
    for step in range((value.bits - 1).bit_length()):
        value |= value >> (1 << step)
    return population(~value)


def trailing_zeros(value: Value) -> Value:
    return population(~value & value - 1)


def first_bit_high(value: Value) -> Value:
    """The hardware's count of leading zeros, which is -1 for zero."""
    return select(nonzero(value), leading_zeros(value), -1)


def first_bit_low(value: Value) -> Value:
    return select(nonzero(value), trailing_zeros(value), -1)


def first_bit_unlike_sign(value: Value) -> Value:
    return first_bit_high(value ^ value.ashr(value.bits - 1))


def reverse(value: Value, unit: int = 1) -> Value:
    """Its bits, or its groups of `unit` bits, in the opposite order."""
    return join(value.split(unit)[::-1])


def product24(extend: Extension, a: Value, b: Value) -> Value:
    """The 64-bit product of the low 24 bits of each."""
    return extend(a.field(0, 24), 64) * extend(b.field(0, 24), 64)


def wide_multiply_add(extend: Extension, a: Value, b: Value, c: Value) -> tuple[Value, Value]:
    """A 32-bit product added to 64 bits, and bit 64 of the sum."""
    product = full_product(extend, a, b)
    total, carry = add_carry(product, c)
    return total, carry ^ product.sign ^ c.sign if extend is sext else carry
