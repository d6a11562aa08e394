"""Operations that give back an operand."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import SCALAR, SHIFTS, amount, cond, each, inner, k, x, y
from amdgpu_isel.combine.words import same_value, stands_in
from amdgpu_isel.match import G, named, root
from amdgpu_isel.match.facts import flagged, same_type, size, width
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.terms import Term
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NSZ

rules = Combines()
combine = rules.combine


def identity(patterns: Op | Sequence[Op], name: str, *requires: Term) -> None:
    """Each of these patterns is just `x`, at any stage."""
    combine(patterns, x, name=name, requires=requires, stages=Stage.ALWAYS)


combine(G[op.COPY](x), x, requires=stands_in(x, root), name="propagate_copy")

_ZERO = named(x, 0)
identity(
    each((G.ADD, G.SUB, G.OR, G.XOR, G.PTR_ADD, *SHIFTS, G.ROTL, G.ROTR), x, 0), "zero_operand"
)
identity(each((*SHIFTS, G.SDIV, G.UDIV, G.SREM, G.UREM), _ZERO, y), "zero_operand")
identity(G.MUL(y, _ZERO), "zero_operand")
identity(G.MUL(x, 1), "times_one")
identity(each((G.AND, G.OR), x, x), "same_operands")
identity(G.SELECT(cond, x, y), "same_operands", same_value(x, y))
identity(G.ADD(G.SUB(x, y), y), "add_undoes_sub")

identity(G.FADD(x, -0.0), "float_identity")
identity(G.FADD(x, 0.0), "float_identity", flagged(root, NSZ))
identity(G.FMUL(x, 1.0), "float_identity")
identity(G.FNEG(G.FNEG(x)), "double_negation")

_KEEPS_TYPE = same_type(x, root)
for outer, undone in (
    (G.INTTOPTR, G.PTRTOINT),
    (G.PTRTOINT, G.INTTOPTR),
    (G.BITCAST, G.BITCAST),
    (G.FPTRUNC, G.FPEXT),
):
    identity(outer(named(inner, undone(x))), "cast_round_trip", _KEEPS_TYPE, size(inner) >= size(x))
identity(G.ANYEXT(G.TRUNC(x)), "cast_round_trip", stands_in(x, root))

for repeated in (G.FABS, G.FCANONICALIZE):
    combine(repeated(named(inner, repeated(x))), inner, name="idempotent")

_PAIR = G.BITCAST(x)
_HIGH_HALF = G.LSHR(_PAIR, amount(k))
identity(
    [G.BUILD_VECTOR(G.TRUNC(_PAIR), G.IMPLICIT_DEF), G.BUILD_VECTOR_TRUNC(_PAIR, G.IMPLICIT_DEF)],
    "repacked_pair",
    _KEEPS_TYPE,
)
identity(
    [G.BUILD_VECTOR(G.TRUNC(_PAIR), G.TRUNC(_HIGH_HALF)), G.BUILD_VECTOR_TRUNC(_PAIR, _HIGH_HALF)],
    "repacked_pair",
    _KEEPS_TYPE,
    k == width(x),
)
identity(G.TRUNC(G.BITCAST[SCALAR](G.BUILD_VECTOR(x, y))), "unpacked_lane", _KEEPS_TYPE)
identity(
    G.TRUNC(G.LSHR(G.BITCAST[SCALAR](G.BUILD_VECTOR(y, x)), amount(k))),
    "unpacked_lane",
    _KEEPS_TYPE,
    k == width(x),
)
