"""AND, OR and XOR, and the funnel shifts that they spell."""

from __future__ import annotations

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    EXTENSIONS,
    LOGIC,
    SHIFTS,
    amount,
    each,
    inner,
    inner_result,
    is_free_to_extend,
    is_free_to_truncate,
    j,
    k,
    same_value,
    scalar_const,
    width,
    x,
    y,
    z,
)
from amdgpu_isel.match import G, named, one_use, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg

rules = Combines()
combine = rules.combine


def common_bits(_: Combiner, instr: Instr, j: int, k: int) -> int:
    return j & k


def share_no_bit(_: Combiner, instr: Instr, j: int, k: int) -> bool:
    return not j & k


_MASKED_TWICE = G.AND(G.AND(x, scalar_const(j)), scalar_const(k))
combine(_MASKED_TWICE, 0, when=share_no_bit, name="mask_chain")
combine(_MASKED_TWICE, G.AND(x, common_bits), name="mask_chain")


@combine(G.AND(G.OR(x, scalar_const(j)), scalar_const(k)), when=share_no_bit)
def masked_out_or(_: Combiner, instr: Instr, x: VReg) -> None:
    """There is no need to set bits that a mask then clears."""
    instr.set_use(0, x)


combine(G.XOR(one_use(G.AND(x, y)), y), G.AND(G.XOR(x, -1), y), name="xor_of_and")

(other,) = variables("other")


def can_hoist(c: Combiner, instr: Instr, inner: Instr, other: Instr) -> bool:
    ty, narrow = inner.uses[0].type, instr.defs[0].type
    if ty is not other.uses[0].type or not all(map(same_value, inner.uses[1:], other.uses[1:])):
        return False
    is_free = is_free_to_truncate(ty, narrow) and is_free_to_extend(narrow, ty)
    return not is_free and c.can_build(instr.opcode, ty)


def hoist_logic(c: Combiner, instr: Instr, inner: Instr, other: Instr) -> None:
    """Logic on two values that are cast, shifted or masked alike can be done first."""
    first, *shared = inner.uses
    joined = c.build(instr.opcode, first.type, first, other.uses[0])
    c.build(inner.opcode, instr.defs[0], joined, *shared)


for hand in (*EXTENSIONS, G.TRUNC, G.AND, *SHIFTS):
    hands = [one_use(named(name, hand)) for name in (inner, other)]
    combine(each(LOGIC, *hands), hoist_logic, when=can_hoist, bonus=1)


def amounts_fill_width(_: Combiner, instr: Instr, j: int, k: int) -> bool:
    return j + k == width(instr)


def is_width(_: Combiner, instr: Instr, k: int) -> bool:
    return k == width(instr)


def can_funnel(c: Combiner, instr: Instr, z: VReg) -> bool:
    return c.can_build(op.G_FSHR, instr.defs[0].type, z.type)


def funnel_amount(c: Combiner, instr: Instr, inner: Instr) -> VReg | None:
    places: VReg = inner.uses[1]
    return places if can_funnel(c, instr, places) else None


(places,) = variables("funnel_amount")
_REST = G.SUB(amount(k), z)
combine(
    G.OR(G.SHL(x, amount(j)), named(inner, G.LSHR(y, amount(k)))),
    G.FSHR(x, y, places),
    when=[amounts_fill_width, funnel_amount],
    name="form_funnel_shift",
)
combine(
    G.OR(G.SHL(x, _REST), G.LSHR(y, z)),
    G.FSHR(x, y, z),
    when=[is_width, can_funnel],
    name="form_funnel_shift",
)
combine(
    G.OR(G.SHL(x, z), G.LSHR(y, _REST)),
    G.FSHL(x, y, z),
    when=is_width,
    stages=Stage.BEFORE_LEGALIZER,
    name="form_funnel_shift",
)
combine(
    [
        G.OR(named(inner, G.FSHL(x, y, z)), G.SHL(x, z)),
        G.OR(named(inner, G.FSHR(y, x, z)), G.LSHR(x, z)),
    ],
    inner_result,
    name="funnel_shift_covers_shift",
)
combine([G.FSHL(x, y, 0), G.FSHR(y, x, 0)], x, name="zero_operand")
for funnel, rotate in ((G.FSHL, G.ROTL), (G.FSHR, G.ROTR)):
    combine(funnel(x, x, z), rotate(x, z), stages=Stage.BEFORE_LEGALIZER, name="form_rotate")


def goes_round(_: Combiner, instr: Instr, k: int) -> bool:
    return k >= width(instr)


@combine(each((G.FSHL, G.FSHR), x, y, amount(k)), when=goes_round)
def amount_modulo_width(c: Combiner, instr: Instr, k: int) -> None:
    """A funnel shift takes its amount modulo the width."""
    instr.set_use(-1, c.constant(instr.uses[-1].type, k % width(instr)))
