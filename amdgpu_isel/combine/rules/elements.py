"""Vectors that the chip has no use for, taken apart while combines can still see each element."""

from __future__ import annotations

from functools import reduce

from amdgpu_isel.analysis.values import splat_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import nth, resize
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    LOGIC,
    SCALAR,
    UNDEF,
    cond,
    inner,
    k,
    opcode_of,
    predicate,
    x,
    y,
    z,
)
from amdgpu_isel.combine.words import same_value
from amdgpu_isel.match import G, TypeSet, choose, const, named, one_use, root
from amdgpu_isel.match.facts import flags_of, is_constant, same_block, size, width
from amdgpu_isel.match.numbers import log2, ones
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import Predicate, int_predicate
from amdgpu_isel.mir.types import s1, s16, s32, s64, v2s16, v2s32

rules = Combines()
combine = rules.combine

_VECTOR = TypeSet("a vector", lambda ty: ty.is_vector)
_LONGS = TypeSet("a vector of 64-bit elements", lambda ty: ty.is_vector and ty.element.bits == 64)
_BOOLEANS = TypeSet("a vector of booleans", lambda ty: ty.is_vector and ty.element is s1)


@combine(
    [
        G.FDIV[_VECTOR],
        *(each[_BOOLEANS] for each in (G.FREEZE, *LOGIC)),
        *(each[_LONGS] for each in (G.MUL, G.SMIN, G.SMAX, G.UMIN, G.UMAX)),
    ],
    stages=Stage.BEFORE_LEGALIZER,
    bonus=-2,
)
def element_by_element(c: Combiner, instr: Instr) -> None:
    """How these are expanded depends on what each operand is."""
    element = instr.defs[0].type.element
    sources = zip(*(c.unmerge(element, source) for source in instr.uses), strict=True)
    c.merge(
        instr.defs[0],
        [c.build(instr.opcode, element, *pair, flags=instr.flags) for pair in sources],
    )


@combine(
    G.ICMP(predicate, one_use(G.BITCAST[SCALAR](x[_BOOLEANS])), const(k)),
    requires=predicate.among(int_predicate("eq"), int_predicate("ne")) & k.among(0, -1),
    stages=Stage.BEFORE_LEGALIZER,
)
def any_or_all(c: Combiner, instr: Instr, predicate: Predicate, x: VReg, k: int) -> VReg:
    """Booleans are joined by logic, without making bits of them."""
    join = op.G_AND if k else op.G_OR
    joined = reduce(lambda first, second: c.build(join, s1, first, second), c.unmerge(s1, x))
    return joined if (predicate.name == "eq") == bool(k) else c.invert(joined)


# Of a vector that nothing else reads, only the element that is taken need be computed.
_ELEMENTS = G.EXTRACT_VECTOR_ELT(x, z), G.EXTRACT_VECTOR_ELT(y, z)
for operation in (
    *(G.ADD, G.SUB, G.MUL, G.SMIN, G.SMAX, G.UMIN, G.UMAX),
    *(G.FADD, G.FSUB, G.FMUL, G.FMINNUM, G.FMAXNUM),
):
    combine(
        G.EXTRACT_VECTOR_ELT(one_use(named(inner, operation(x, y))), named(z, const(k))),
        operation(*_ELEMENTS, flags=flags_of(inner)),
        worth=same_block(inner, root),
        stages=Stage.BEFORE_LEGALIZER,
        name="compute_one_element",
    )

_WORDS = G.UNMERGE_VALUES[s32](x)
combine(
    G.TRUNC[v2s16](x[v2s32]),
    G.BUILD_VECTOR(*(G.TRUNC[s16](nth(index, _WORDS)) for index in (0, 1))),
    needs="vop3p",
    stages=Stage.AFTER_LEGALIZER,
    name="truncate_elements",
)
combine(
    G.BUILD_VECTOR[v2s16](G.TRUNC(x[s32]), G.TRUNC(G.LSHR(y, 16))),
    G.BITCAST(x),
    requires=same_value(x, y),
    stages=Stage.ALWAYS,
    name="repacked_word",
)
for low, high in ((UNDEF, G.TRUNC(G.LSHR(x[s32], 16))), (G.TRUNC(x[s32]), UNDEF)):
    combine(
        G.BUILD_VECTOR[v2s16](low, high),
        G.BITCAST(G.FREEZE(x)),
        stages=Stage.AFTER_LEGALIZER,
        name="repacked_word",
    )


# A short vector is indexed as bits of a number, of which one poison element would spoil all.
_WHOLE = choose(size(x) == 32, s32, s64)
_BITS, _PLACE = (
    G.BITCAST[_WHOLE](G.FREEZE(x)),
    G.SHL(resize(G.ZEXT[s32], y), G.CONSTANT[s32](log2(width(x)))),
)
_FIELD = G.SHL(G.CONSTANT[_WHOLE](ones(width(x))), _PLACE)
_NEW = G.AND(G.SHL(G.ANYEXT[_WHOLE](G.FREEZE(z)), _PLACE), _FIELD)
for pattern, by_shifts in (
    (G.EXTRACT_VECTOR_ELT(x, y), G.TRUNC(G.LSHR(_BITS, _PLACE))),
    (G.INSERT_VECTOR_ELT(x, z, y), G.BITCAST(G.OR(G.AND(_BITS, G.XOR(_FIELD, -1)), _NEW))),
):
    combine(
        pattern,
        by_shifts,
        requires=size(x).among(32, 64) & (width(x) == 16),
        worth=~is_constant(y),
        stages=Stage.BEFORE_LEGALIZER,
        bonus=-1,
        name="index_by_shifts",
    )

_PACKED_SOURCES = (op.G_LOAD, op.G_BITCAST, op.G_PHI, op.G_IMPLICIT_DEF, op.COPY)


def _is_packed(vector: VReg) -> bool:
    return opcode_of(vector) in _PACKED_SOURCES or splat_of(vector) is not None


def is_best_kept_packed(c: Combiner, instr: Instr) -> bool:
    """The legalizer would give each element a phi, and so a register, of its own."""
    return instr.defs[0].type.bits % 32 == 0 and all(map(_is_packed, instr.uses[::2]))


@combine(
    G.PHI[_VECTOR], worth=width(root) == 8, when=is_best_kept_packed, stages=Stage.BEFORE_LEGALIZER
)
def phi_of_words(c: Combiner, instr: Instr) -> None:
    """Bytes pass from block to block in whole words."""
    dest, operands = instr.defs[0], instr.uses.copy()
    words = s32.with_lanes(dest.type.bits // 32)
    for place in range(0, len(operands), 2):
        source = operands[place + 1]
        operands[place] = c.at(source, source.first_terminator()).cast(words, operands[place])
    joined = c.before(instr).build(op.G_PHI, words, *operands)
    c.behind(instr).cast(dest, joined)


def word_of_both(c: Combiner, _: Instr, x: VReg, y: VReg) -> tuple[VReg, int] | None:
    """What they were both taken from, and which of its words they were."""
    split = x.definition
    if split is None or split.opcode is not op.G_UNMERGE_VALUES or y.definition is not split:
        return None
    whole, place = split.uses[0], split.defs.index(x)
    is_word = (
        place % 2 == 0 and split.defs[place + 1 : place + 2] == [y] and whole.type.bits % 32 == 0
    )
    is_usable = is_word and c.can_build(
        op.G_BITCAST, s32.with_lanes(whole.type.bits // 32), whole.type
    )
    return (whole, place // 2) if is_usable else None


@combine(G.BUILD_VECTOR[v2s16](x, y), when=word_of_both, stages=Stage.AFTER_LEGALIZER, bonus=-1)
def rejoined_halves(c: Combiner, instr: Instr, word_of_both: tuple[VReg, int]) -> VReg:
    """Two halves that go back together are the word that they came from."""
    whole, place = word_of_both
    words = c.cast(s32.with_lanes(whole.type.bits // 32), whole)
    return c.cast(v2s16, c.unmerge(s32, words)[place] if words.type.is_vector else words)


def arms_are_packed(_: Combiner, instr: Instr) -> bool:
    return instr.defs[0].type.bits % 32 == 0 and all(map(_is_packed, instr.uses[1:]))


@combine(
    G.SELECT[_VECTOR](cond[s1], x, y),
    worth=width(x) == 8,
    when=arms_are_packed,
    stages=Stage.BEFORE_LEGALIZER,
)
def select_words(c: Combiner, instr: Instr, cond: VReg, x: VReg, y: VReg) -> None:
    """Bytes that are chosen together stay together."""
    words = s32.with_lanes(x.type.bits // 32)
    c.cast(instr.defs[0], c.build(op.G_SELECT, words, cond, c.cast(words, x), c.cast(words, y)))
