"""What holds of products and quotients, so that the solver seldom has to multiply."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from amdgpu_isel.prove.formulas import FALSE, Formula, apply, constant, equal, field, nonzero
from amdgpu_isel.prove.integers import formula_of, unsigned

_CHEAP_BITS = 13
_BY_POWER_OF_TWO = {"bvmul": "bvshl", "bvudiv": "bvlshr"}


def is_costly(formula: Formula) -> bool:
    return formula.kind in ("bvmul", "bvudiv", "bvurem") and formula.bits > _CHEAP_BITS


def lemmas(costly: Sequence[Formula]) -> Iterator[Formula]:
    """Truths of arithmetic about these operations."""
    for result in costly:
        a, b = result.parts
        for value, factor in ((a, b), (b, a))[: 1 + (result.kind == "bvmul")]:
            below = apply("bvsub", factor, constant(factor.bits, 1))
            is_power_of_two = nonzero(factor) & ~nonzero(factor & below)
            if result.kind == "bvurem":
                simple = value & below
            else:
                places = unsigned(field(factor, 1, factor.bits - 1)).bit_length()
                simple = apply(_BY_POWER_OF_TWO[result.kind], value, formula_of(places, a.bits))
            yield ~is_power_of_two | equal(result, simple)
    for one, other in combinations(costly, 2):
        is_product, bits = one.kind == "bvmul", min(one.bits, other.bits)
        if one.kind == other.kind and (is_product or one.bits == other.bits):
            a, b, c, d = (field(part, 0, bits) for part in (*one.parts, *other.parts))
            are_alike = equal(a, c) & equal(b, d)
            are_alike |= equal(a, d) & equal(b, c) if is_product else FALSE
            yield ~are_alike | equal(field(one, 0, bits), field(other, 0, bits))
