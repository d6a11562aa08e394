"""Sums, differences and products of integers."""

from __future__ import annotations

from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.vocabulary import SCALAR, a, amount, b, each, inner, j, k, x, y
from amdgpu_isel.combine.words import amount_type, before_legalizer
from amdgpu_isel.match import G, choose, const, named, one_use, root
from amdgpu_isel.match.facts import flags_of, is_constant, type_of, width
from amdgpu_isel.match.numbers import is_power_of_two, log2
from amdgpu_isel.mir.flags import NSW, NUW

rules = Combines()
combine = rules.combine

for pattern, simpler in (
    (G.ADD(a, G.SUB(0, b)), G.SUB(a, b)),
    (G.ADD(G.SUB(a, x), G.SUB(x, b)), G.SUB(a, b)),
    (G.ADD(x, G.SUB(a, G.ADD(x, b))), G.SUB(a, b)),
    (G.SUB(G.ADD(a, b), b), a),
    (G.SUB(a, G.ADD(a, b)), G.SUB(0, b)),
):
    combine(pattern, simpler, name="cancel_terms")

for pattern, simpler in (
    (G.SUB[SCALAR](const(j), one_use(G.ADD(x, const(k)))), G.SUB(j - k, x)),
    (G.SUB[SCALAR](one_use(G.SUB(const(j), x)), const(k)), G.SUB(j - k, x)),
    (G.ADD(G.ADD(x, const(j)), const(k)), G.ADD(x, j + k)),
):
    combine(pattern, simpler, name="gather_constants")

# Outermost, a constant may meet another, or join an address.
combine(
    G.ADD(one_use(G.ADD(x, named(b, const(k)))), y),
    G.ADD(G.ADD(x, y), b),
    worth=~is_constant(x),
    name="add_constant_last",
)

# The most negative number is its own negation, so adding it overflows where subtracting does not.
combine(
    G.SUB(x, const(k, direct=True)),
    G.ADD(x, -k, flags=flags_of(root) & ~choose(k == -1 << width(x) - 1, NUW | NSW, NUW)),
    name="sub_to_add",
)

combine(
    G.MUL[SCALAR](x, amount(k)),
    G.SHL(
        x,
        G.CONSTANT[choose(before_legalizer(), type_of(x), amount_type(x))](log2(k)),
        flags=flags_of(root) & ~choose(log2(k) == width(x) - 1, NSW, 0),
    ),
    requires=is_power_of_two(k),
    name="mul_to_shl",
)
combine(
    G.UMULH(x, amount(k)),
    G.LSHR(x, G.CONSTANT[amount_type(x)](width(x) - log2(k))),
    requires=is_power_of_two(k) & (k > 1),
    name="umulh_to_lshr",
)

combine(G.MUL(x, -1), G.SUB(0, x), name="times_minus_one")
combine(G.SUB(0, one_use(G.AND(x, 1))), G.SEXT_INREG(x, 1), name="negated_low_bit")
for first, second in ((G.SMIN, G.SMAX), (G.UMIN, G.UMAX)):
    for extreme, opposite in ((first, second), (second, first)):
        combine(
            G.SUB(0, one_use(extreme(x, named(inner, G.SUB(0, x))))),
            opposite(x, inner),
            name="negated_min_max",
        )

for with_carry, without in (
    (G.UADDE, G.UADDO),
    (G.SADDE, G.SADDO),
    (G.USUBE, G.USUBO),
    (G.SSUBE, G.SSUBO),
):
    combine(with_carry(x, y, 0), without(x, y), name="no_carry_in")
combine(each((G.UADDO, G.SADDO), x, y), G.ADD(x, y), name="no_carry_out")

for add, multiply in ((G.UADDO, G.UMULO), (G.SADDO, G.SMULO)):
    combine(add(x, 0), (x, 0), name="overflow_with_zero")
    combine(multiply(x, named(b, 0)), (b, 0), name="overflow_with_zero")
    combine(multiply(x, 2), add(x, x), requires=width(x) > 2, name="doubling_to_add")
