"""Compares and selects that fewer instructions decide."""

from __future__ import annotations

from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import a, b, cond, inner, j, k, x, y, z
from amdgpu_isel.match import G, amdgcn, const, float_const, named, one_use, root
from amdgpu_isel.match.facts import (
    flagged,
    in_ieee_mode,
    keeps_denormals,
    never_signaling,
    same_block,
    width,
)
from amdgpu_isel.match.numbers import is_nan, magnitude, within
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NSZ
from amdgpu_isel.mir.operands import float_predicate, int_predicate
from amdgpu_isel.mir.registers import VCC
from amdgpu_isel.mir.types import s1, s16, s32, s64

rules = Combines()
combine = rules.combine

# Of two values that are compared with a third, the smaller or the larger one decides.
_ARE_QUIET = ~in_ieee_mode() | never_signaling(x) & never_signaling(y)
for compare, named_test, kind, low, high, ty in (
    (G.ICMP, int_predicate, "s", G.SMIN, G.SMAX, (s32,)),
    (G.ICMP, int_predicate, "u", G.UMIN, G.UMAX, (s32,)),
    (G.FCMP, float_predicate, "o", G.FMINNUM, G.FMAXNUM, (s16, s32, s64)),
):
    for relation, extreme in (("lt", low), ("le", low), ("gt", high), ("ge", high)):
        either = named_test(kind + relation)
        for join, test in ((G.OR, either), (G.AND, either.inverse)):
            firsts = (compare(test, x[ty], z), compare(test.swapped, z, x[ty]))
            seconds = (compare(test, y, z), compare(test.swapped, z, y))
            combine(
                [join[s1](one_use(one), one_use(other)) for one in firsts for other in seconds],
                compare(test, extreme(x, y), z),
                requires=_ARE_QUIET if compare is G.FCMP else (),
                stages=Stage.BEFORE_LEGALIZER,
                name="compare_the_extreme",
            )

# Like such a select, a minimum or a maximum gives the constant for a NaN.
_BOUND = named(y, float_const(k))
for tests, extreme in ((("olt", "ole"), G.FMINNUM), (("ogt", "oge"), G.FMAXNUM)):
    spellings = [
        G.SELECT(one_use(G.FCMP(test, x, _BOUND)), *arms)
        for name in tests
        for test, arms in ((float_predicate(name), (x, y)), (float_predicate(name).inverse, (y, x)))
    ]
    combine(
        spellings,
        extreme(x, y),
        requires=[
            ~is_nan(k) & width(x).among(16, 32, 64),
            flagged(root, NSZ) | (magnitude(k) != 0),
            keeps_denormals(width(x)),
        ],
        unless="fmin-fmax-legacy",
        stages=Stage.BEFORE_LEGALIZER,
        name="select_to_float_extreme",
    )
# A ReLU gives +0 for a NaN and for -0, and so does this maximum.
_ABOVE, _ZERO = float_predicate("ogt"), named(y, 0.0)
combine(
    [
        G.SELECT(one_use(G.FCMP(_ABOVE, x, 0.0)), x, _ZERO),
        G.SELECT(one_use(G.FCMP(_ABOVE.inverse, x, 0.0)), _ZERO, x),
    ],
    G.FMAXIMUMNUM(x, y),
    requires=width(x).among(16, 32, 64) & keeps_denormals(width(x)),
    unless="fmin-fmax-legacy",
    stages=Stage.BEFORE_LEGALIZER,
    name="select_to_float_extreme",
)

# Bank selection leaves a boolean that went through a word as a select of a lane mask.
COPY = G[op.COPY]
combine(
    COPY[VCC](G.TRUNC(named(inner, G.SELECT[s32](cond[VCC], const(j), const(k))))),
    cond,
    requires=same_block(inner, root) & (j & 1 == 1) & (k & 1 == 0),
    stages=Stage.AFTER_BANKS,
    name="mask_through_word",
)
_FIRST, _SECOND = named(x, G.SELECT(a[VCC], 1, 0)), named(y, G.SELECT(b[VCC], 1, 0))
combine(
    COPY[VCC](G.TRUNC(one_use(named(inner, G.SELECT[s32](cond[VCC], _FIRST, _SECOND))))),
    G.OR(G.AND(cond, G.FREEZE(a)), G.AND(G.XOR(cond, -1), G.FREEZE(b))),
    requires=same_block(inner, root) & same_block(x, root) & same_block(y, root),
    stages=Stage.AFTER_BANKS,
    name="mask_through_word",
)
for name, if_set in (("ne", k), ("eq", j)):
    combine(
        G.ICMP[VCC](
            int_predicate(name), named(inner, G.SELECT(cond[VCC], const(j), const(k))), const(z)
        ),
        cond,
        requires=same_block(inner, root) & (j != k) & (z == if_set),
        stages=Stage.AFTER_BANKS,
        name="mask_through_word",
    )

# The hardware's searches for a bit give -1 when there is none.
for counts, search in (
    ((G.CTLZ, G.CTLZ_ZERO_UNDEF), G.AMDGPU_FFBH_U32),
    ((G.CTTZ, G.CTTZ_ZERO_UNDEF), G.AMDGPU_FFBL_B32),
):
    combine(
        [
            G.SELECT[s32](G.ICMP(int_predicate(name), x[s32], 0), *arms)
            for count in counts
            for name, arms in (("eq", (-1, count(x))), ("ne", (count(x), -1)))
        ],
        search[s32](x),
        stages=Stage.BEFORE_LEGALIZER,
        bonus=10,
        name="search_or_minus_one",
    )

# The codes of LLVM's predicates. With any other, the mask is undefined.
for name, lowest, highest in (("fcmp", 0, 15), ("icmp", 32, 41)):
    combine(
        amdgcn(name)(x, y, k),
        G.IMPLICIT_DEF(),
        requires=~within(k, lowest, highest),
        stages=Stage.BEFORE_LEGALIZER,
        name="mask_without_predicate",
    )
