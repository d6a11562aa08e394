"""The three instructions with which the hardware divides exactly: scale, multiply-add, fix up."""

from __future__ import annotations

from amdgpu_isel.semantics.domain import Bits, select
from amdgpu_isel.semantics.floats import (
    FloatUnit,
    biased_exponent,
    copy_sign,
    default_nan,
    float_format,
    is_denormal,
    is_finite,
    is_zero,
    magnitude,
    number,
)
from amdgpu_isel.semantics.integers import compare, nonzero

# For each width: the power of two to scale by, the gap in exponents that calls for it, and the
# exponent up to which a numerator does.
_SCALES = {32: (64, 96, 23), 64: (128, 768, 53)}


def scale(unit: FloatUnit[Bits], chosen: Bits, below: Bits, above: Bits) -> tuple[Bits, Bits]:
    """The denominator or the numerator, scaled so that no step of the division meets a denormal;
    and whether the quotient of the scaled operands needs scaling back."""
    layout, arithmetic = float_format(chosen.bits), unit.arithmetic
    power, gap, tiny = _SCALES[chosen.bits]
    up, size = chosen.constant(32, power), magnitude(below)
    tiny_reciprocal = arithmetic.compare("ogt", size, number(below, 2.0 ** (layout.bias - 1)))
    raised = arithmetic.scale(magnitude(above), up.like(layout.bias - 1))
    tiny_quotient = arithmetic.compare("olt", raised, size)
    up_if_below, up_if_above = (select(compare("eq", chosen, x), up, 0) for x in (below, above))
    # The first case that applies gives the power, and the flag.
    cases = [
        (compare("sge", biased_exponent(above) - biased_exponent(below), gap), up_if_below, 1),
        (is_denormal(below), up, 0),
        (tiny_reciprocal & tiny_quotient, -up_if_below, 1),
        (tiny_reciprocal, -up, 0),
        (tiny_quotient, up_if_above, 1),
        (compare("ule", biased_exponent(above), tiny), up, 0),
    ]
    steps, flag = up.like(0), up.constant(1, 0)
    for applies, case_steps, case_flag in reversed(cases):
        steps, flag = (
            select(applies, case_steps, steps),
            select(applies, flag.like(case_flag), flag),
        )
    has_zero = is_zero(above) | is_zero(below)
    scaled = arithmetic.scale(select(has_zero, default_nan(chosen), chosen), steps)
    return scaled, flag & ~has_zero


def multiply_add(unit: FloatUnit[Bits], a: Bits, b: Bits, c: Bits, rescale: Bits) -> Bits:
    """The last step. The size of the quotient so far tells which way it was scaled."""
    up = a.constant(32, _SCALES[a.bits][0])
    steps = select(compare("ugt", biased_exponent(c), float_format(a.bits).bias), up, -up)
    return unit.result(unit.arithmetic.scaled_fma(a, b, c, select(nonzero(rescale), steps, 0)))


def fix_up(unit: FloatUnit[Bits], quotient: Bits, denominator: Bits, numerator: Bits) -> Bits:
    """Gives the quotient its sign, and replaces it where an operand is special or it is extreme."""
    layout = float_format(quotient.bits)
    gap = biased_exponent(numerator) - biased_exponent(denominator)

    def fixed(estimate: Bits, below: Bits, above: Bits) -> Bits:
        size = select(is_finite(estimate), estimate, layout.infinity)
        if layout.bits > 16:
            size = select(compare("sge", gap, -layout.bias - layout.fraction), size, 0)
        ordinary = is_finite(above) & is_finite(below) & ~is_zero(above) & ~is_zero(below)
        special = unit.arithmetic.compute("divide", above, below)
        return select(ordinary, copy_sign(size, above.sign ^ below.sign), special)

    return unit.apply(fixed, quotient, denominator, numerator)
