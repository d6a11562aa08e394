"""Values that are held within a range, as the hardware's conversions hold them unasked."""

from __future__ import annotations

from amdgpu_isel.combine.plans import nth
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import amount, inner, j, k, x, y
from amdgpu_isel.match import G, amdgcn, const, float_const, named, one_use, root
from amdgpu_isel.match.facts import width
from amdgpu_isel.match.numbers import (
    fraction_bits,
    is_nan,
    least,
    ones,
    rank,
    sign_position,
    within,
)
from amdgpu_isel.match.patterns import Op, Source
from amdgpu_isel.match.terms import Term, abbreviation
from amdgpu_isel.mir.operands import float_predicate, int_predicate
from amdgpu_isel.mir.types import s32, s64, v2s16

rules = Combines()
combine = rules.combine


@abbreviation
def rank_of_power(like: Term, power: Term, less: Term) -> Term:
    """That of the least float, in the format of `like`, that reaches `2 ** power - less`."""
    unit, bias = 1 << fraction_bits(like), ones(sign_position(like) - fraction_bits(like) - 1)
    return least((bias + power) * unit - less * (unit >> power - 1), (2 * bias + 1) * unit)


def beyond(tests: str, instead: Source, otherwise: Source) -> list[Op]:
    """`instead` where one of the tests holds of `x` and the constant `k`."""
    spellings = []
    for test in map(float_predicate, tests.split()):
        spellings.append(G.SELECT(G.FCMP(test, x, float_const(k)), instead, otherwise))
        spellings.append(G.SELECT(G.FCMP(test.inverse, x, float_const(k)), otherwise, instead))
    return spellings


_ABOVE, _BELOW = "oge ogt oeq", "ole olt oeq"
_IS_NATIVE = within(width(root), 8, 32)
for convert, saturating, is_signed in ((G.FPTOSI, G.FPTOSI_SAT, 1), (G.FPTOUI, G.FPTOUI_SAT, 0)):
    digits = width(root) - is_signed
    overflows = ~is_nan(k) & (rank(k) >= rank_of_power(k, digits, 1))
    underflows = ~is_nan(k) & (rank(k) <= (-rank_of_power(k, digits, 0) if is_signed else 0))
    most, lowest = (ones(digits), -1 << digits) if is_signed else (-1, 0)
    converted = (convert(x), saturating(x))
    for patterns, requires in (
        (
            [each for plain in converted for each in beyond(_ABOVE, const(j), plain)],
            overflows & (j == most),
        ),
        (
            [each for plain in converted for each in beyond(_BELOW, const(j), plain)],
            underflows & (j == lowest),
        ),
        ([convert(bounded) for bounded in beyond(_BELOW, float_const(k), x)], underflows),
        ([convert(bounded) for bounded in beyond(_ABOVE, float_const(k), x)], overflows),
    ):
        combine(
            patterns,
            saturating(x),
            requires=_IS_NATIVE & requires,
            stages=Stage.BEFORE_LEGALIZER,
            name="saturating_conversion",
        )

# Saturating each word to 16 bits gives one word, which lies on the same side of a 16-bit bound.
_WORDS = G.UNMERGE_VALUES[s32](x)
_SIGNED = G.BITCAST[s32](G.AMDGPU_CVT_PK_I16_I32[v2s16](nth(0, _WORDS), nth(1, _WORDS)))
_UNSIGNED = G.BITCAST[s32](amdgcn("cvt.pk.u16")[v2s16](nth(0, _WORDS), nth(1, _WORDS)))
combine(
    G.UMIN[s64](x, amount(k)),
    G.ZEXT(G.UMIN(_UNSIGNED, k)),
    requires=k >> 16 == 0,
    stages=Stage.BEFORE_LEGALIZER,
    bonus=-1,
    name="clamp_long",
)
_AT_LEAST, _AT_MOST = one_use(G.SMAX(x, const(j))), one_use(G.SMIN(x, const(k)))
_IN_ORDER = (j >= -1 << 15) & (j <= k) & (k < 1 << 15)
for patterns, requires in (
    ([G.SMIN[s64](_AT_LEAST, const(k)), G.SMAX[s64](_AT_MOST, const(j))], _IN_ORDER),
    ([G.UMIN[s64](_AT_LEAST, const(k))], _IN_ORDER & (j >= 0)),
):
    combine(
        patterns,
        G.SEXT(G.SMIN(G.SMAX(_SIGNED, j), k)),
        requires=requires,
        stages=Stage.BEFORE_LEGALIZER,
        name="clamp_long",
    )

# Within an unsigned word, the high word is zero.
_LOW, _HIGH = nth(0, _WORDS), nth(1, _WORDS)
_IS_WORD = G.ICMP(int_predicate("eq"), _HIGH, 0)
combine(
    G.UMIN[s64](x, amount(k)),
    G.ZEXT(G.SELECT[s32](_IS_WORD, _LOW, -1)),
    requires=k == ones(32),
    stages=Stage.BEFORE_LEGALIZER,
    bonus=-1,
    name="clamp_long",
)
combine(
    [minimum[s64](one_use(G.SMAX(x, 0)), const(k)) for minimum in (G.SMIN, G.UMIN)],
    G.ZEXT(G.UMIN(G.SELECT[s32](_IS_WORD, _LOW, G.XOR(G.ASHR(_HIGH, G.CONSTANT[s32](31)), -1)), k)),
    requires=within(k, 0, ones(32)),
    stages=Stage.BEFORE_LEGALIZER,
    name="clamp_long",
)

# An unsigned bound on what is not negative is a signed one, and then makes a median.
combine(
    G.UMIN(named(inner, G.SMAX(x, const(j))), named(y, const(k))),
    G.SMIN(inner, y),
    requires=(j >= 0) & (k >= 0),
    bonus=-1,
    name="signed_bound",
)
