"""Vectors that the chip has no use for, taken apart while combines can still see each element."""

from __future__ import annotations

from functools import reduce

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import nth
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import SCALAR, k, predicate, x, y
from amdgpu_isel.combine.words import same_value
from amdgpu_isel.match import G, TypeSet, const, one_use
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import Predicate, int_predicate
from amdgpu_isel.mir.types import s1, s16, s32, v2s16, v2s32

rules = Combines()
combine = rules.combine

_VECTOR = TypeSet("a vector", lambda ty: ty.is_vector)
_LONGS = TypeSet("a vector of 64-bit elements", lambda ty: ty.is_vector and ty.element.bits == 64)
_BOOLEANS = TypeSet("a vector of booleans", lambda ty: ty.is_vector and ty.element is s1)


@combine(
    [G.FDIV[_VECTOR], *(each[_LONGS] for each in (G.MUL, G.SMIN, G.SMAX, G.UMIN, G.UMAX))],
    stages=Stage.BEFORE_LEGALIZER,
    bonus=-2,
)
def element_by_element(c: Combiner, instr: Instr) -> None:
    """How these are expanded depends on what each operand is."""
    element = instr.defs[0].type.element
    sources = zip(*(_elements(c, source) for source in instr.uses), strict=True)
    c.merge(
        instr.defs[0],
        [c.build(instr.opcode, element, *pair, flags=instr.flags) for pair in sources],
    )


def _elements(c: Combiner, vector: VReg) -> list[VReg]:
    made = vector.definition
    if made is not None and made.opcode is op.G_BUILD_VECTOR:
        return list(made.uses)
    return c.unmerge(vector.type.element, vector)


@combine(
    G.ICMP(predicate, one_use(G.BITCAST[SCALAR](x[_BOOLEANS])), const(k)),
    requires=predicate.among(int_predicate("eq"), int_predicate("ne")) & k.among(0, -1),
    stages=Stage.BEFORE_LEGALIZER,
)
def any_or_all(c: Combiner, instr: Instr, predicate: Predicate, x: VReg, k: int) -> VReg:
    """Booleans are joined by logic, without making bits of them."""
    join = op.G_AND if k else op.G_OR
    joined = reduce(lambda first, second: c.build(join, s1, first, second), _elements(c, x))
    return joined if (predicate.name == "eq") == bool(k) else c.invert(joined)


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
