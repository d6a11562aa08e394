"""After bank selection, a boolean that is used as a number is a select. These make that cheap."""

from __future__ import annotations

from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import LOGIC, SHIFTS, cond, inner, j, k, x, y, z
from amdgpu_isel.combine.words import folded
from amdgpu_isel.match import G, choose, const, named, one_use, root
from amdgpu_isel.match.facts import is_unused, result, same_block
from amdgpu_isel.match.numbers import within
from amdgpu_isel.match.patterns import Pattern
from amdgpu_isel.match.terms import Term, abbreviation
from amdgpu_isel.mir.flags import FAST_MATH
from amdgpu_isel.mir.opcode import OPCODES
from amdgpu_isel.mir.registers import VCC, VGPR
from amdgpu_isel.mir.types import s32

rules = Combines()
combine = rules.combine


_IN_SAME_BLOCK = same_block(inner, root)

combine(
    G.SELECT(G.XOR[VCC](cond, -1), x, y),
    G.SELECT(cond, y, x),
    keeps=FAST_MATH,
    stages=Stage.AFTER_BANKS,
    name="select_on_negation",
)


@abbreviation
def literals(first: Term, second: Term) -> Term:
    return choose(within(first, -16, 64), 0, 1) + choose(within(second, -16, 64), 0, 1)


_CHOICE = one_use(named(inner, G.SELECT(cond, const(j), const(k))))
for operation in (G.ADD, G.MUL, *LOGIC, *SHIFTS):
    arms = [folded(OPCODES[operation.name], 32, arm, z) for arm in (j, k)]
    combine(
        operation[s32, VGPR](_CHOICE, const(z)),
        G.SELECT(cond, *arms),
        requires=_IN_SAME_BLOCK & within(z, 0, 31) if operation in SHIFTS else _IN_SAME_BLOCK,
        worth=literals(*arms) <= literals(j, k) + 1,
        stages=Stage.AFTER_BANKS,
        name="fold_into_choice",
    )


def when_set(value: int) -> Pattern:
    return one_use(named(inner, G.SELECT(cond[VCC], value, 0)))


_ADD, _SUB = G.ADD[s32, VGPR], G.SUB[s32, VGPR]
for name, patterns, cheaper in (
    ("mask_to_select", [G.AND[s32, VGPR](when_set(-1), x)], G.SELECT(cond, x, 0)),
    ("add_as_carry", [_SUB(x, when_set(-1)), _ADD(when_set(1), x)], G.UADDE(x, 0, cond)),
    ("subtract_as_borrow", [_SUB(x, when_set(1)), _ADD(when_set(-1), x)], G.USUBE(x, 0, cond)),
):
    combine(patterns, cheaper, requires=_IN_SAME_BLOCK, stages=Stage.AFTER_BANKS, name=name)

combine(
    _ADD(one_use(named(inner, G.UADDE(x, 0, cond))), y),
    G.UADDE(x, y, cond),
    requires=_IN_SAME_BLOCK,
    worth=is_unused(result(inner, 1)),
    stages=Stage.AFTER_BANKS,
    name="add_into_carry",
)
