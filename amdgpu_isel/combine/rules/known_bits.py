"""Operations that the known bits of their operands make needless, or simpler."""

from __future__ import annotations

from amdgpu_isel.combine.plans import resize
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import amount, inner, k, x, y
from amdgpu_isel.combine.words import stands_in
from amdgpu_isel.match import G, named, root
from amdgpu_isel.match.facts import (
    fits,
    fits_signed,
    flags_of,
    holds_pointers,
    is_clear,
    known_ones,
    known_zeros,
    signed_max,
    signed_min,
    trailing_zeros,
    unsigned_max,
    unsigned_min,
    width,
)
from amdgpu_isel.match.numbers import ones, signed
from amdgpu_isel.match.terms import Term
from amdgpu_isel.mir.flags import NSW, NUW
from amdgpu_isel.mir.operands import int_predicate
from amdgpu_isel.mir.types import s64

rules = Combines()
combine = rules.combine


_EVERY_BIT = ones(width(root))

for kept, other in ((x, y), (y, x)):
    combine(
        G.AND(x, y),
        kept,
        requires=stands_in(kept, root) & (known_zeros(kept) | known_ones(other) == _EVERY_BIT),
        stages=Stage.ALWAYS,
        name="redundant_and",
    )
    combine(
        G.OR(x, y),
        kept,
        requires=stands_in(kept, root) & (known_ones(kept) | known_zeros(other) == _EVERY_BIT),
        name="redundant_or",
    )

combine(G.SEXT_INREG(x, k), x, requires=fits_signed(x, k), name="redundant_sext_inreg")
combine(
    G.SEXT_INREG(x, k),
    G.AND(x, ones(k)),
    requires=is_clear(x, 1 << k - 1),
    bonus=-1,
    name="sext_inreg_to_mask",
)
combine(
    G.ZEXT(named(inner, G.TRUNC(x))),
    x,
    requires=stands_in(x, root) & fits(x, width(inner)),
    stages=Stage.ALWAYS,
    name="redundant_zext",
)

for shift, fill, leaves_only_fill in (
    (G.SHL, 0, k >= width(x) - trailing_zeros(x)),
    (G.LSHR, 0, unsigned_max(x) >> k == 0),
    (G.ASHR, 0, is_clear(x, 1 << width(x) - 1) & (unsigned_max(x) >> k == 0)),
    (G.ASHR, -1, signed(known_ones(x), width(x)) >> k == -1),
):
    combine(shift(x, amount(k)), fill, requires=leaves_only_fill, name="shift_leaves_nothing")


def decides(test: str, outcome: int, proof: Term) -> None:
    # Most compares are with a value of which nothing is known, and then `x` need not be asked.
    knows_something = known_zeros(y) | known_ones(y) != 0
    combine(
        G.ICMP(int_predicate(test), x, y),
        outcome,
        requires=proof,
        worth=knows_something,
        name="known_compare",
    )


_DIFFER = known_ones(x) & known_zeros(y) | known_zeros(x) & known_ones(y) != 0
_ARE_EQUAL = (unsigned_min(x) >= unsigned_max(y)) & (unsigned_max(x) <= unsigned_min(y))
for test, if_equal in (("eq", 1), ("ne", 0)):
    decides(test, 1 - if_equal, _DIFFER)
    decides(test, if_equal, _ARE_EQUAL)
for sign, lowest, highest in (("u", unsigned_min, unsigned_max), ("s", signed_min, signed_max)):
    for strict, opposite, small, large in (("lt", "ge", x, y), ("gt", "le", y, x)):
        for test, if_strict in ((strict, 1), (opposite, 0)):
            decides(sign + test, if_strict, highest(small) < lowest(large))
            decides(sign + test, 1 - if_strict, lowest(small) >= highest(large))

combine(
    [G.ICMP(int_predicate("eq"), x, 1), G.ICMP(int_predicate("ne"), x, 0)],
    resize(G.ZEXT, x),
    requires=~holds_pointers(x) & (unsigned_max(x) == 1),
    name="compare_of_boolean",
)

_HALF = 1 << width(x) - 1
for add, subtract, no_wrap, lowest, highest, floor, ceiling in (
    (G.UADDO, G.USUBO, NUW, unsigned_min, unsigned_max, 0 * _HALF, 2 * _HALF - 1),
    (G.SADDO, G.SSUBO, NSW, signed_min, signed_max, -_HALF, _HALF - 1),
):
    for checked, plain, low, high in (
        (add, G.ADD, lowest(x) + lowest(y), highest(x) + highest(y)),
        (subtract, G.SUB, lowest(x) - highest(y), highest(x) - lowest(y)),
    ):
        for settled, proof in (
            ((plain(x, y, flags=no_wrap), 0), (floor <= low) & (high <= ceiling)),
            ((plain(x, y), 1), (high < floor) | (ceiling < low)),
        ):
            combine(checked(x, y), settled, requires=proof, bonus=-1, name="known_overflow")

# The vector unit does such a product in one step.
for marked, is_word in ((G.AMDGPU_S_MUL_U64_U32, fits), (G.AMDGPU_S_MUL_I64_I32, fits_signed)):
    combine(
        G.MUL[s64](x, y),
        marked(x, y, flags=flags_of(root)),
        requires=is_word(x, 32) & is_word(y, 32),
        stages=Stage.AFTER_LEGALIZER,
        bonus=-1,
        name="multiply_of_halves",
    )
