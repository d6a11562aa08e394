"""Selects that are really something else, and operations that can move into their arms."""

from __future__ import annotations

from amdgpu_isel.analysis.values import splat_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import resize
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import LOGIC, SCALAR, SHIFTS, cond, j, k, predicate, x, y, z
from amdgpu_isel.combine.words import before_legalizer, like_llc
from amdgpu_isel.match import G, choose, const, float_const, named, one_use, root
from amdgpu_isel.match.facts import (
    flagged,
    flags_of,
    holds_pointers,
    is_constant,
    keeps_denormals,
    known_ones,
    same_type,
    width,
)
from amdgpu_isel.match.numbers import is_power_of_two, log2, magnitude, signed, unsigned
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir.flags import NINF, NNAN, NSZ
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.opcode import COMMUTATIVE, OPCODES
from amdgpu_isel.mir.operands import float_predicate, int_predicate
from amdgpu_isel.mir.types import s1, s32

rules = Combines()
combine = rules.combine


combine(G.SELECT(const(k), x, y), choose(k & 1 != 0, x, y), name="select_on_constant")

for sign, low, high in (("u", G.UMIN, G.UMAX), ("s", G.SMIN, G.SMAX)):
    for relation, if_first, if_second in (("l", low, high), ("g", high, low)):
        orders = predicate.among(*(int_predicate(sign + relation + end) for end in "te"))
        compare = one_use(G.ICMP(predicate, x, y))
        for arms, extreme in (((x, y), if_first), ((y, x), if_second)):
            combine(
                G.SELECT(compare, *arms),
                extreme(*arms),
                requires=orders & ~holds_pointers(x),
                name="select_to_min_max",
            )

# The legacy minimum and maximum are selects on `<` and `>`, so a NaN gives their second operand.
# A test that also holds for equal operands would take the other one of two zeros, or of
# two denormals that count as zero.
for exact, loose, legacy, operands in (
    ("olt", "ole", G.AMDGPU_FMIN_LEGACY, (x, y)),
    ("ogt", "oge", G.AMDGPU_FMAX_LEGACY, (x, y)),
    ("ule", "ult", G.AMDGPU_FMIN_LEGACY, (y, x)),
    ("uge", "ugt", G.AMDGPU_FMAX_LEGACY, (y, x)),
):
    for name, left, right, requires in (
        (exact, x, y, []),
        (loose, x, y, [flagged(root, NSZ), keeps_denormals(32)]),
        (loose, named(x, float_const(k)), y, [magnitude(k) >> 23 != 0]),
        (loose, x, named(y, float_const(k)), [magnitude(k) >> 23 != 0]),
    ):
        test = float_predicate(name)
        combine(
            [
                G.SELECT[s32](one_use(G.FCMP(test, left, right)), x, y),
                G.SELECT[s32](one_use(G.FCMP(test.inverse, left, right)), y, x),
            ],
            # The select's promises are only of the operand that it takes.
            legacy(*operands, flags=flags_of(root) & ~(NNAN | NINF)),
            requires=requires,
            needs="fmin-fmax-legacy",
            stages=Stage.AFTER_LEGALIZER,
            name="select_to_legacy_min_max",
        )

# A choice between two related constants is computed from the bit of its condition. That
# is no shorter than the select, unless the bit is all of it.
_NOT = G.XOR(cond, -1)
_TRUE, _FALSE = unsigned(j, width(x)), unsigned(k, width(x))
_STEP = signed(j - k, width(x))
for related, computation in (
    ((j == 1) & (k == 0), resize(G.ZEXT, cond)),
    ((j == -1) & (k == 0), resize(G.SEXT, cond)),
    ((j == 0) & (k == 1), resize(G.ZEXT, _NOT)),
    ((j == 0) & (k == -1), resize(G.SEXT, _NOT)),
    (_STEP == 1, G.ADD(resize(G.ZEXT, cond), y)),
    (_STEP == -1, G.ADD(resize(G.SEXT, cond), y)),
    ((k == 0) & is_power_of_two(_TRUE), G.SHL(resize(G.ZEXT, cond), log2(_TRUE))),
    ((j == 0) & is_power_of_two(_FALSE), G.SHL(resize(G.ZEXT, _NOT), log2(_FALSE))),
    (k == -1, G.OR(resize(G.SEXT, _NOT), x)),
    (j == -1, G.OR(resize(G.SEXT, cond), y)),
):
    combine(
        G.SELECT[SCALAR](cond[s1], named(x, const(j)), named(y, const(k))),
        computation,
        requires=related,
        worth=[
            before_legalizer() | (width(x) == 32),
            *[like_llc()] * (type(computation) is not resize),
        ],
        name="select_of_constants",
    )

# A select hides poison in the arm that it does not take, and logic does not: hence the freezes.
for patterns, logic in (
    ([G.SELECT(cond, cond, x), G.SELECT(cond, 1, x)], G.OR(cond, G.FREEZE(x))),
    ([G.SELECT(cond, x, cond), G.SELECT(cond, x, 0)], G.AND(cond, G.FREEZE(x))),
    ([G.SELECT(cond, x, 1)], G.OR(G.XOR(cond, -1), G.FREEZE(x))),
    ([G.SELECT(cond, 0, x)], G.AND(G.XOR(cond, -1), G.FREEZE(x))),
):
    combine(patterns, logic, requires=(width(x) == 1) & same_type(cond, x), name="select_to_logic")


@question(Basis.HEURISTIC)
def is_mask(_: Combiner, reg: VReg) -> bool:
    return splat_of(reg, floats=True) in (0, -1)


_DIVISIONS = (G.SDIV, G.SREM, G.UDIV, G.UREM)
_BINARY = (
    *(G.ADD, G.SUB, G.PTR_ADD, *LOGIC, *SHIFTS, *_DIVISIONS),
    *(G.SMIN, G.SMAX, G.UMIN, G.UMAX, G.FADD, G.FSUB, G.FMUL, G.FDIV, G.FREM),
    *(G.FMINNUM, G.FMAXNUM, G.FMINIMUM, G.FMAXIMUM),
)
_CHOICE = one_use(G.SELECT(cond, x, y))
_FOLDS = is_constant(x) & is_constant(y) & is_constant(z)
_FOLDS_OR_MASKS = _FOLDS | is_mask(x) & is_mask(y)
# Both arms will be computed, even the one that is not chosen.
_NO_ZERO = (known_ones(x) != 0) & (known_ones(y) != 0)

# On the constant arms of a select, an operation folds away.
for binary in _BINARY:
    combine(
        binary(_CHOICE, z),
        G.SELECT(cond, binary(x, z), binary(y, z), flags=flags_of(root)),
        worth=_FOLDS_OR_MASKS if binary in (G.AND, G.OR) else _FOLDS,
        name="operation_into_select",
    )
    if not OPCODES[binary.name].traits & COMMUTATIVE:
        combine(
            binary(z, _CHOICE),
            G.SELECT(cond, binary(z, x), binary(z, y), flags=flags_of(root)),
            requires=_NO_ZERO if binary in _DIVISIONS else (),
            worth=_FOLDS,
            name="operation_into_select",
        )
