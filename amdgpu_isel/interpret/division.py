"""The three instructions with which the hardware divides exactly: scale, multiply-add, fix up."""

from __future__ import annotations

import numpy as np

from amdgpu_isel.interpret.floats import FloatUnit, float_format, fused, numbers
from amdgpu_isel.interpret.values import Array, Value, truth

# For each width: the power of two to scale by, and the gap in exponents that calls for it.
_SCALES = {32: (64, 96), 64: (128, 768)}


def _exponent(value: Value) -> Array:
    fraction = float_format(value.bits).fraction
    return value.field(fraction, value.bits - 1 - fraction).data.astype(np.int64)


def scale(
    unit: FloatUnit, chosen: Value, denominator: Value, numerator: Value
) -> tuple[Value, Value]:
    """One of the two operands, scaled so that no step of the division meets a denormal; and
    whether the quotient of the scaled operands needs scaling back."""
    layout = float_format(chosen.bits)
    power, gap = _SCALES[chosen.bits]
    value, below, above = (numbers(x) for x in (chosen, denominator, numerator))
    tiny = layout.smallest_normal
    tiny_reciprocal, tiny_quotient = np.abs(1 / below) < tiny, np.abs(above / below) < tiny
    is_denominator = chosen.data == denominator.data
    # The first case that applies gives the power, and the flag.
    cases = [
        (_exponent(numerator) - _exponent(denominator) >= gap, power * is_denominator, True),
        (np.abs(below) < tiny, power, False),
        (tiny_reciprocal & tiny_quotient, -power * is_denominator, True),
        (tiny_reciprocal, -power, False),
        (tiny_quotient, power * (chosen.data == numerator.data), True),
        (_exponent(numerator) <= layout.fraction + 1, power, False),
    ]
    conditions = [condition for condition, _, _ in cases]
    steps = np.select(conditions, [step for _, step, _ in cases], 0)
    flag = np.select(conditions, [flag for _, _, flag in cases], False)
    has_zero = (above == 0) | (below == 0)
    scaled = np.where(has_zero, np.nan, np.ldexp(value, steps.astype(np.int32)))
    doubtful = unit.doubts(chosen, denominator, numerator)
    result = unit.result(scaled, chosen.bits, flush=False)
    return result.doubting(doubtful), truth(flag & ~has_zero).doubting(doubtful)


def multiply_add(unit: FloatUnit, a: Value, b: Value, c: Value, rescale: Value) -> Value:
    """The last step. The size of the quotient so far tells which way it was scaled."""
    power = _SCALES[a.bits][0]
    steps = np.where(_exponent(c) > float_format(a.bits).bias, power, -power) * (rescale.data != 0)
    reals = fused(numbers(a), numbers(b), numbers(c), a.bits)
    result = unit.result(np.ldexp(reals, steps.astype(np.int32)), a.bits)
    return result.doubting(unit.doubts(a, b, c)).doubting(rescale.doubtful)


def fix_up(unit: FloatUnit, quotient: Value, denominator: Value, numerator: Value) -> Value:
    """Gives the quotient its sign, and replaces it where an operand is special or it is extreme."""
    layout = float_format(quotient.bits)
    gap = _exponent(numerator) - _exponent(denominator)

    def fixed(estimate: Array, below: Array, above: Array) -> Array:
        size = np.where(np.isfinite(estimate), np.abs(estimate), np.inf)
        size = np.where(gap < -layout.bias - layout.fraction - 1, 0, size)
        ordinary = np.isfinite(above) & np.isfinite(below) & (above != 0) & (below != 0)
        return np.where(ordinary, np.copysign(size, above / below), above / below)

    return unit.apply(fixed, quotient, denominator, numerator)
