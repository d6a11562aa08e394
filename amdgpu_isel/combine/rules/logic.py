"""AND, OR and XOR, and the funnel shifts that they spell."""

from __future__ import annotations

from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    EXTENSIONS,
    LOGIC,
    SCALAR,
    SHIFTS,
    a,
    amount,
    b,
    inner,
    j,
    k,
    x,
    y,
    z,
)
from amdgpu_isel.combine.words import free_to_extend, free_to_truncate, same_value
from amdgpu_isel.match import G, const, named, one_use, root
from amdgpu_isel.match.facts import same_type, type_of, width

rules = Combines()
combine = rules.combine


_MASKED_TWICE = G.AND[SCALAR](G.AND(x, const(j)), const(k))
combine(_MASKED_TWICE, 0, requires=j & k == 0, name="mask_chain")
combine(_MASKED_TWICE, G.AND(x, j & k), name="mask_chain")
combine(
    G.AND[SCALAR](G.OR(x, const(j)), named(y, const(k))),
    G.AND(x, y),
    requires=j & k == 0,
    name="masked_out_or",
)
combine(G.XOR(one_use(G.AND(x, y)), y), G.AND(G.XOR(x, -1), y), name="xor_of_and")

# Logic on two values that are cast, shifted or masked alike can be done first.
for logic in LOGIC:
    for cast in (*EXTENSIONS, G.TRUNC):
        combine(
            logic(one_use(cast(x)), one_use(cast(y))),
            cast(logic(x, y)),
            requires=same_type(x, y),
            worth=~(free_to_truncate(x, root) & free_to_extend(root, x)),
            bonus=1,
            name="hoist_logic",
        )
    for hand in (G.AND, *SHIFTS):
        combine(
            logic(one_use(hand(x, a)), one_use(hand(y, b))),
            hand(logic(x, y), a),
            requires=same_value(a, b),
            bonus=1,
            name="hoist_logic",
        )

_REST = G.SUB(amount(k), z)
combine(
    G.OR(G.SHL(x, amount(j)), G.LSHR(y, named(z, amount(k)))),
    G.FSHR(x, y, z),
    requires=j + k == width(x),
    name="form_funnel_shift",
)
combine(
    G.OR(G.SHL(x, _REST), G.LSHR(y, z)),
    G.FSHR(x, y, z),
    requires=k == width(x),
    name="form_funnel_shift",
)
combine(
    G.OR(G.SHL(x, z), G.LSHR(y, _REST)),
    G.FSHL(x, y, z),
    requires=k == width(x),
    stages=Stage.BEFORE_LEGALIZER,
    name="form_funnel_shift",
)
combine(
    [
        G.OR(named(inner, G.FSHL(x, y, z)), G.SHL(x, z)),
        G.OR(named(inner, G.FSHR(y, x, z)), G.LSHR(x, z)),
    ],
    inner,
    name="funnel_shift_covers_shift",
)
combine([G.FSHL(x, y, 0), G.FSHR(y, x, 0)], x, name="zero_operand")
for funnel, rotate in ((G.FSHL, G.ROTL), (G.FSHR, G.ROTR)):
    combine(funnel(x, x, z), rotate(x, z), stages=Stage.BEFORE_LEGALIZER, name="form_rotate")
    combine(
        funnel(x, y, named(z, amount(k))),
        funnel(x, y, G.CONSTANT[type_of(z)](k % width(x))),
        worth=k >= width(x),
        name="amount_modulo_width",
    )
