"""Operations that give back an operand."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.analysis.values import splat_of
from amdgpu_isel.combine.combiner import Combiner, can_replace
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    SCALAR,
    SHIFTS,
    amount,
    cond,
    each,
    exactly,
    flagged,
    inner,
    inner_result,
    k,
    same_value,
    width,
    x,
    y,
)
from amdgpu_isel.match import G, named
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.rules import Condition
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NSZ
from amdgpu_isel.mir.instr import Instr, VReg

rules = Combines()
combine = rules.combine


def identity(patterns: Op | Sequence[Op], name: str, *conditions: Condition) -> None:
    """Each of these patterns is just `x`, at any stage."""
    combine(patterns, x, name=name, when=conditions, stages=Stage.ALWAYS)


def has_result_type(_: Combiner, instr: Instr, x: VReg) -> bool:
    return x.type is instr.defs[0].type


def can_stand_in(_: Combiner, instr: Instr, x: VReg) -> bool:
    return can_replace(instr.defs[0], x)


def is_zero(_: Combiner, instr: Instr, x: VReg) -> bool:
    return splat_of(x) == 0


def arms_agree(_: Combiner, instr: Instr, x: VReg, y: VReg) -> bool:
    return same_value(x, y)


def loses_no_bits(_: Combiner, instr: Instr, inner: Instr) -> bool:
    return bool(inner.defs[0].type.bits >= instr.defs[0].type.bits)


combine(G[op.COPY](x), x, when=can_stand_in, name="propagate_copy")

identity(
    each((G.ADD, G.SUB, G.OR, G.XOR, G.PTR_ADD, *SHIFTS, G.ROTL, G.ROTR), x, 0), "zero_operand"
)
identity(each((*SHIFTS, G.SDIV, G.UDIV, G.SREM, G.UREM), x, y), "zero_operand", is_zero)
identity(G.MUL(y, x), "zero_operand", is_zero)
identity(G.MUL(x, 1), "times_one")
identity(each((G.AND, G.OR), x, x), "same_operands")
identity(G.SELECT(cond, x, y), "same_operands", arms_agree)
identity(G.ADD(G.SUB(x, y), y), "add_undoes_sub")

identity(G.FADD(x, exactly(-0.0)), "float_identity")
identity(G.FADD(x, exactly(0.0)), "float_identity", flagged(NSZ))
identity(G.FMUL(x, exactly(1.0)), "float_identity")
identity(G.FNEG(G.FNEG(x)), "double_negation")

for outer, undone in (
    (G.INTTOPTR, G.PTRTOINT),
    (G.PTRTOINT, G.INTTOPTR),
    (G.BITCAST, G.BITCAST),
    (G.FPTRUNC, G.FPEXT),
):
    identity(outer(named(inner, undone(x))), "cast_round_trip", has_result_type, loses_no_bits)
identity(G.ANYEXT(G.TRUNC(x)), "cast_round_trip", can_stand_in)

for repeated in (G.FABS, G.FCANONICALIZE):
    combine(repeated(named(inner, repeated)), inner_result, name="idempotent")


def shifts_out_low_lane(_: Combiner, instr: Instr, k: int) -> bool:
    return k == width(instr)


_PAIR = G.BITCAST(x)
_HIGH_HALF = G.LSHR(_PAIR, amount(k))
identity(
    [G.BUILD_VECTOR(G.TRUNC(_PAIR), G.IMPLICIT_DEF), G.BUILD_VECTOR_TRUNC(_PAIR, G.IMPLICIT_DEF)],
    "repacked_pair",
    has_result_type,
)
identity(
    [G.BUILD_VECTOR(G.TRUNC(_PAIR), G.TRUNC(_HIGH_HALF)), G.BUILD_VECTOR_TRUNC(_PAIR, _HIGH_HALF)],
    "repacked_pair",
    has_result_type,
    shifts_out_low_lane,
)
identity(G.TRUNC(G.BITCAST[SCALAR](G.BUILD_VECTOR(x, y))), "unpacked_lane", has_result_type)
identity(
    G.TRUNC(G.LSHR(G.BITCAST[SCALAR](G.BUILD_VECTOR(y, x)), amount(k))),
    "unpacked_lane",
    has_result_type,
    shifts_out_low_lane,
)
