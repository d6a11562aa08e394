"""Shifts: chains of them, shifts through logic and casts, and wide ones made narrow."""

from __future__ import annotations

from itertools import product

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import after, nth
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
    some_users,
    x,
    y,
    z,
)
from amdgpu_isel.match import G, choose, const, named, one_use, root, through_copies
from amdgpu_isel.match.facts import (
    flags_of,
    has_one_use,
    leading_zeros,
    type_of,
    unsigned_max,
    width,
    with_width,
)
from amdgpu_isel.match.numbers import least, ones, within
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NSW
from amdgpu_isel.mir.instr import Instr

rules = Combines()
combine = rules.combine


_PLACES = named(z, amount(k))
_LIKE_PLACES = G.CONSTANT[type_of(z)]

# One place short of the width, every bit of a signed value is its sign, or it has saturated.
for shift in (*SHIFTS, G.SSHLSAT, G.USHLSAT):
    chain = shift[SCALAR](named(inner, shift(x, amount(j))), _PLACES)
    total = least(j + k, width(x) - 1) if shift in (G.ASHR, G.SSHLSAT) else j + k
    combine(
        chain,
        shift(x, _LIKE_PLACES(total), flags=flags_of(root) & flags_of(inner)),
        requires=(total < width(x)) & (total >> width(z) == 0),
        name="shift_chain",
    )

# The two shifts become independent. Of the saturating ones, only the unsigned one distributes, and
# only over OR.
for shift, logic in (*product(SHIFTS, LOGIC), (G.USHLSAT, G.OR)):
    combine(
        shift[SCALAR](one_use(logic(one_use(shift(x, amount(j))), y)), _PLACES),
        logic(shift(x, _LIKE_PLACES(j + k)), shift(y, z)),
        requires=(j + k < width(x)) & (j + k >> width(z) == 0),
        name="shift_of_shifted_logic",
    )

combine(
    G.ASHR(G.SHL(x, amount(k)), amount(k)),
    G.SEXT_INREG(x, width(x) - k),
    requires=within(k, 1, width(x) - 1),
    bonus=1,
    name="shift_pair_to_sext_inreg",
)


_KEEPS_SIGN = choose(leading_zeros(x) == k, ~NSW, -1)
combine(
    [G.SHL(extend(x), amount(k)) for extend in EXTENSIONS],
    G.ZEXT(G.SHL(x, G.CONSTANT[type_of(x)](k), flags=flags_of(root) & _KEEPS_SIGN)),
    requires=within(k, 1, width(x) - 1) & (leading_zeros(x) >= k),
    name="narrow_shl_of_extension",
)

# Outermost, the constant can join an address.
for join in (G.ADD, G.OR):
    combine(
        G.SHL(one_use(join(x, named(y, const(j)))), _PLACES),
        join(G.SHL(x, z), G.SHL(y, z)),
        name="shift_constant_outwards",
    )

_SHIFTED_TWICE = G.LSHR(named(b, G.TRUNC(named(inner, G.LSHR(x, named(z, amount(j)))))), amount(k))
_SHIFTED_ONCE = G.LSHR(x, _LIKE_PLACES(j + k))
_CAN_JOIN = (j + k < width(x)) & (k < width(root)) & (j + k >> width(z) == 0)
combine(
    _SHIFTED_TWICE,
    G.TRUNC(_SHIFTED_ONCE),
    requires=_CAN_JOIN & (j + width(root) == width(x)),
    name="lshr_of_truncated_lshr",
)
combine(
    _SHIFTED_TWICE,
    G.TRUNC(G.AND(_SHIFTED_ONCE, ones(width(root) - k))),
    requires=_CAN_JOIN,
    worth=has_one_use(b) & has_one_use(inner),
    name="lshr_of_truncated_lshr",
)


@question(Basis.HEURISTIC)
def is_stored(_: Combiner, instr: Instr) -> bool:
    return any(user.opcode is op.G_STORE for user in some_users(instr.defs[0]))


combine(
    G.TRUNC(one_use(through_copies(G.SHL(x, y)))),
    G.SHL(G.TRUNC(x), y),
    requires=unsigned_max(y) < width(root),
    name="narrow_truncated_shift",
)
for shift in (G.LSHR, G.ASHR):
    combine(
        G.TRUNC(one_use(through_copies(shift(x, y)))),
        G.TRUNC(shift(G.TRUNC[with_width(x, 32)](x), y)),
        requires=(width(root) < 32) & (width(x) > 32) & (unsigned_max(y) <= 32 - width(root)),
        worth=~is_stored(root),
        name="narrow_truncated_shift",
    )

# A 64-bit shift by 32 or more is a 32-bit shift of one half.
_HALF = width(x) // 2
_HALVES = G.UNMERGE_VALUES[with_width(x, _HALF)](x)
_LOW, _HIGH = nth(0, _HALVES), nth(1, _HALVES)
_IN_HALF = G.CONSTANT[with_width(x, _HALF)]
_SIGN = G.ASHR(_HIGH, _IN_HALF(_HALF - 1))
_REST = _IN_HALF(k - _HALF)
_UP = G.SHL(_LOW, _REST)
for shift, applies, halves in (
    (G.SHL, k == _HALF, after(_HALVES, G.MERGE_VALUES(0, _LOW))),
    (G.SHL, k > _HALF, after(_UP, G.MERGE_VALUES(0, _UP))),
    (G.LSHR, k == _HALF, G.MERGE_VALUES(_HIGH, 0)),
    (G.LSHR, k > _HALF, G.MERGE_VALUES(G.LSHR(_HIGH, _REST), 0)),
    (G.ASHR, k == _HALF, G.MERGE_VALUES(_HIGH, _SIGN)),
    (G.ASHR, k == width(x) - 1, G.MERGE_VALUES(_SIGN, _SIGN)),
    (G.ASHR, k > _HALF, after(_SIGN, G.MERGE_VALUES(G.ASHR(_HIGH, _REST), _SIGN))),
):
    combine(
        shift[SCALAR](x, amount(k)),
        halves,
        requires=(width(x) % 2 == 0) & (k < width(x)) & applies,
        worth=width(x) > 32,
        stages=Stage.AFTER_LEGALIZER,
        bonus=-1,
        name="split_wide_shift",
    )

for shift, opposite in ((G.SHL, G.LSHR), (G.LSHR, G.SHL)):
    combine(
        G.BITREVERSE(shift(G.BITREVERSE(a), b)), opposite(a, b), name="shift_between_bit_reversals"
    )
