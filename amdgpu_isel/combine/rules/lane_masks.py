"""After bank selection, a boolean that is used as a number is a select. These make that cheap."""

from __future__ import annotations

from amdgpu_isel.analysis.folding import fold_integers
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import LOGIC, SHIFTS, cond, in_same_block, inner, j, k, x, y, z
from amdgpu_isel.match import G, const, extractor, named, one_use
from amdgpu_isel.match.patterns import Pattern
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import FAST_MATH
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.registers import VCC, VGPR
from amdgpu_isel.mir.types import s1, s32

rules = Combines()
combine = rules.combine

_INLINE_INTEGERS = range(-16, 65)


@extractor()
def lane_mask(_: Combiner, reg: VReg) -> VReg | None:
    return reg if reg.bank == VCC else None


combine(
    G.SELECT(lane_mask(G.XOR(cond, -1)), x, y),
    G.SELECT(cond, y, x),
    keeps=FAST_MATH,
    stages=Stage.AFTER_BANKS,
    name="select_on_negation",
)

_CHOICE = named(inner, G.SELECT(cond, const(j), const(k)))


def folded_arms(_: Combiner, instr: Instr, j: int, k: int, z: int) -> list[int] | None:
    """Both results, unless the select would then need more literals than the two did."""
    if instr.opcode in (op.G_SHL, op.G_LSHR, op.G_ASHR) and not 0 <= z < 32:
        return None
    arms = [fold_integers(instr.opcode, 32, arm, z) or 0 for arm in (j, k)]
    literals = sum(arm not in _INLINE_INTEGERS for arm in arms)
    return arms if literals <= 1 + sum(arm not in _INLINE_INTEGERS for arm in (j, k)) else None


@combine(
    [
        operation[s32, VGPR](one_use(_CHOICE), const(z))
        for operation in (G.ADD, G.MUL, *LOGIC, *SHIFTS)
    ],
    when=[in_same_block, folded_arms],
    stages=Stage.AFTER_BANKS,
)
def fold_into_choice(c: Combiner, instr: Instr, cond: VReg, folded_arms: list[int]) -> None:
    """Arithmetic on a choice of two constants is a choice of two others."""
    c.build(op.G_SELECT, instr.defs[0], cond, *[c.constant(s32, arm) for arm in folded_arms])


def _when_set(value: int) -> Pattern:
    return one_use(named(inner, G.SELECT(lane_mask(cond), value, 0)))


combine(
    G.AND[s32, VGPR](_when_set(-1), x),
    G.SELECT(cond, x, 0),
    when=in_same_block,
    stages=Stage.AFTER_BANKS,
    name="mask_to_select",
)


def _with_carry(c: Combiner, opcode: Opcode, instr: Instr, *operands: VReg) -> None:
    c.emit(opcode, [instr.defs[0], c.function.new_register(s1, VCC)], operands)


@combine(G.ADD[s32, VGPR](_when_set(1), x), when=in_same_block, stages=Stage.AFTER_BANKS)
@combine(G.SUB[s32, VGPR](x, _when_set(-1)), when=in_same_block, stages=Stage.AFTER_BANKS)
def add_as_carry(c: Combiner, instr: Instr, cond: VReg, x: VReg) -> None:
    """Add a boolean as a carry, with no select to make it a number."""
    _with_carry(c, op.G_UADDE, instr, x, c.constant(s32, 0), cond)


@combine(G.ADD[s32, VGPR](_when_set(-1), x), when=in_same_block, stages=Stage.AFTER_BANKS)
@combine(G.SUB[s32, VGPR](x, _when_set(1)), when=in_same_block, stages=Stage.AFTER_BANKS)
def subtract_as_borrow(c: Combiner, instr: Instr, cond: VReg, x: VReg) -> None:
    """Subtract a boolean as a borrow, with no select to make it a number."""
    _with_carry(c, op.G_USUBE, instr, x, c.constant(s32, 0), cond)


def carry_is_unused(_: Combiner, instr: Instr, inner: Instr) -> bool:
    return not inner.defs[1].users


@combine(
    G.ADD[s32, VGPR](one_use(named(inner, G.UADDE(x, 0, cond))), y),
    when=[in_same_block, carry_is_unused],
    stages=Stage.AFTER_BANKS,
)
def add_into_carry(c: Combiner, instr: Instr, cond: VReg, x: VReg, y: VReg) -> None:
    """An addition of only a carry has room for another term."""
    _with_carry(c, op.G_UADDE, instr, x, y, cond)
