"""Rounding up, down and towards zero, made of arithmetic that rounds to nearest."""

from __future__ import annotations

from amdgpu_isel.semantics.domain import Arithmetic, V, select

NEAREST, UP, DOWN, TOWARDS_ZERO = range(4)  # as the mode register numbers them


def fused_to_odd(arithmetic: Arithmetic[V], x: V, y: V, addend: V) -> V:
    """x * y + addend, for doubles that came from narrower floats.

    Its last bit is set if it is inexact, so that it may be rounded again.
    """
    compute = arithmetic.compute
    product = compute("multiply", x, y)
    total = compute("add", product, addend)
    share = compute("subtract", total, product)
    rest = compute("subtract", product, compute("subtract", total, share))
    lost = compute("add", rest, compute("subtract", addend, share))
    towards_zero = total - (lost.sign ^ total.sign).zext(64)
    return select(arithmetic.compare("one", lost, lost.like(0)), towards_zero | 1, total)


def narrowed(arithmetic: Arithmetic[V], value: V, bits: int, rounding: int) -> V:
    short = arithmetic.convert(value, bits, towards_zero=rounding != NEAREST)
    if rounding not in (UP, DOWN):
        return short
    widened = arithmetic.convert(short, value.bits)
    return short + arithmetic.compare("olt" if rounding == UP else "ogt", widened, value).zext(bits)


def multiply_add(arithmetic: Arithmetic[V], rounding: int, a: V, b: V, c: V) -> V:
    """For halves and singles."""
    if rounding == DOWN:  # by way of its negation, which also gives a zero the right sign
        total = multiply_add(arithmetic, UP, a.with_sign_flipped(), b, c.with_sign_flipped())
        return arithmetic.compute("copy", total.with_sign_flipped())
    total = fused_to_odd(arithmetic, *(arithmetic.convert(each, 64) for each in (a, b, c)))
    return narrowed(arithmetic, total, a.bits, rounding)
