"""Selects that are really something else, and operations that can move into their arms."""

from __future__ import annotations

from amdgpu_isel.analysis.folding import constant_lanes
from amdgpu_isel.analysis.values import splat_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    LOGIC,
    SCALAR,
    SHIFTS,
    cond,
    each,
    inner,
    is_constant,
    j,
    k,
    number_of,
    unsigned,
    width,
    x,
    y,
    z,
)
from amdgpu_isel.match import G, const, named, one_use, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Dest
from amdgpu_isel.mir.flags import NSZ
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import COMMUTATIVE, OPCODES, Opcode
from amdgpu_isel.mir.operands import Predicate, to_signed
from amdgpu_isel.mir.types import s1, s32

rules = Combines()
combine = rules.combine

(predicate,) = variables("predicate")


@combine(G.SELECT(const(k), x, y))
def select_on_constant(_: Combiner, instr: Instr, k: int, x: VReg, y: VReg) -> VReg:
    """A constant condition has already chosen."""
    return x if k & 1 else y


_EXTREMES = {"ug": op.G_UMAX, "ul": op.G_UMIN, "sg": op.G_SMAX, "sl": op.G_SMIN}


def _chooses_first_if(instr: Instr, predicate: Predicate, x: VReg) -> Predicate:
    return predicate if instr.uses[1] is x else predicate.swapped


def extreme(c: Combiner, instr: Instr, predicate: Predicate, x: VReg) -> Opcode | None:
    opcode = _EXTREMES.get(_chooses_first_if(instr, predicate, x).name[:2])
    return opcode if opcode and x.type.element.is_scalar and c.can_build(opcode, x.type) else None


_COMPARE = one_use(G.ICMP(predicate, x, y))


@combine([G.SELECT(_COMPARE, x, y), G.SELECT(_COMPARE, y, x)], when=extreme)
def select_to_min_max(c: Combiner, instr: Instr, extreme: Opcode) -> None:
    """Choosing between the two sides of a compare takes their minimum or maximum."""
    c.build(extreme, instr.defs[0], *instr.uses[1:])


def _ignores_tied_zeros(instr: Instr, *operands: VReg) -> bool:
    """Whether it does not matter which of two equal operands is taken, as it does for 0 and -0."""
    numbers = filter(None, map(number_of, operands))
    return bool(instr.flags & NSZ) or any(found.value for found in numbers)


def chosen_if(_: Combiner, instr: Instr, predicate: Predicate, x: VReg, y: VReg) -> str | None:
    """The ordering on which `x` is chosen, if a legacy minimum or maximum chooses alike."""
    name = (predicate if instr.uses[1] is x else predicate.inverse).name
    if name in ("olt", "ogt", "ule", "uge"):
        return name
    takes_other_zero = name in ("ole", "oge", "ult", "ugt")
    return name if takes_other_zero and _ignores_tied_zeros(instr, x, y) else None


_FLOAT_COMPARE = one_use(G.FCMP(predicate, x, y))


@combine(
    [G.SELECT[s32](_FLOAT_COMPARE, x, y), G.SELECT[s32](_FLOAT_COMPARE, y, x)],
    when=chosen_if,
    needs="fmin-fmax-legacy",
    stages=Stage.AFTER_LEGALIZER,
)
def select_to_legacy_min_max(c: Combiner, instr: Instr, chosen_if: str, x: VReg, y: VReg) -> None:
    """The legacy minimum and maximum are selects: they give their second operand for a NaN."""
    opcode = op.G_AMDGPU_FMAX_LEGACY if "g" in chosen_if else op.G_AMDGPU_FMIN_LEGACY
    operands = (y, x) if chosen_if[0] == "u" else (x, y)
    c.build(opcode, instr.defs[0], *operands, flags=instr.flags)


def _spread(c: Combiner, extend: Opcode, cond: VReg, dest: Dest, *, inverted: bool = False) -> VReg:
    return c.resize(extend, dest, c.invert(cond) if inverted else cond)


def is_arithmetic(c: Combiner, instr: Instr, j: int, k: int) -> bool:
    """Whether the two constants are ones that the condition's bit can be made into."""
    if not c.before_legalizer and instr.defs[0].type is not s32:
        return False
    is_one_bit = 0 in (j, k) and unsigned(j | k, instr.defs[0]).bit_count() == 1
    return to_signed(j - k, width(instr)) in (1, -1) or -1 in (j, k) or is_one_bit


@combine(G.SELECT[SCALAR](cond[s1], const(j), const(k)), when=is_arithmetic)
def select_of_constants(c: Combiner, instr: Instr, cond: VReg, j: int, k: int) -> None:
    """Compute a choice between two related constants from the bit of its condition."""
    dest, (_, if_true, if_false) = instr.defs[0], instr.uses
    ty, step = dest.type, to_signed(j - k, width(instr))
    if 0 in (j, k) and j | k in (1, -1):
        _spread(c, op.G_ZEXT if j | k == 1 else op.G_SEXT, cond, dest, inverted=j == 0)
    elif step in (1, -1):
        c.build(
            op.G_ADD, dest, _spread(c, op.G_ZEXT if step == 1 else op.G_SEXT, cond, ty), if_false
        )
    elif 0 in (j, k):
        bit = _spread(c, op.G_ZEXT, cond, ty, inverted=j == 0)
        c.build(op.G_SHL, dest, bit, c.constant(ty, unsigned(j | k, dest).bit_length() - 1))
    else:
        ones = _spread(c, op.G_SEXT, cond, ty, inverted=k == -1)
        c.build(op.G_OR, dest, ones, if_true if k == -1 else if_false)


def chooses_booleans(_: Combiner, instr: Instr, cond: VReg) -> bool:
    return width(instr) == 1 and cond.type is instr.defs[0].type


# A select hides poison in the arm that it does not take, and logic does not: hence the freezes.
for patterns, logic in (
    ([G.SELECT(cond, cond, x), G.SELECT(cond, 1, x)], G.OR(cond, G.FREEZE(x))),
    ([G.SELECT(cond, x, cond), G.SELECT(cond, x, 0)], G.AND(cond, G.FREEZE(x))),
    ([G.SELECT(cond, x, 1)], G.OR(G.XOR(cond, -1), G.FREEZE(x))),
    ([G.SELECT(cond, 0, x)], G.AND(G.XOR(cond, -1), G.FREEZE(x))),
):
    combine(patterns, logic, when=chooses_booleans, name="select_to_logic")


def arms_will_fold(_: Combiner, instr: Instr, x: VReg, y: VReg, z: VReg) -> bool:
    if not is_constant(x) or not is_constant(y):
        return False
    arms = {splat_of(arm, floats=True) for arm in (x, y)}
    is_masking = instr.opcode in (op.G_AND, op.G_OR) and arms <= {0, -1}
    return is_masking or is_constant(z)


def divisors_are_not_zero(_: Combiner, instr: Instr, inner: Instr, x: VReg, y: VReg) -> bool:
    """Both arms will be computed, even the one that is not chosen."""
    divides = instr.opcode in (op.G_SDIV, op.G_UDIV, op.G_SREM, op.G_UREM)
    if not divides or instr.uses[1] is not inner.defs[0]:
        return True
    return all(all(constant_lanes(arm) or [0]) for arm in (x, y))


_BINARY = (
    *(G.ADD, G.SUB, G.PTR_ADD, *LOGIC, *SHIFTS, G.SDIV, G.SREM, G.UDIV, G.UREM),
    *(G.SMIN, G.SMAX, G.UMIN, G.UMAX, G.FADD, G.FSUB, G.FMUL, G.FDIV, G.FREM),
    *(G.FMINNUM, G.FMAXNUM, G.FMINIMUM, G.FMAXIMUM),
)
_CHOICE = one_use(named(inner, G.SELECT(cond, x, y)))
_NOT_COMMUTATIVE = [binary for binary in _BINARY if not OPCODES[binary.name].traits & COMMUTATIVE]


@combine(
    [*each(_BINARY, _CHOICE, z), *each(_NOT_COMMUTATIVE, z, _CHOICE)],
    when=[arms_will_fold, divisors_are_not_zero],
)
def operation_into_select(c: Combiner, instr: Instr, inner: Instr, cond: VReg) -> None:
    """Do an operation on both constant arms of a select, where it folds away."""
    dest, chosen = instr.defs[0], inner.defs[0]
    arms = [
        c.build(instr.opcode, dest.type, *(arm if use is chosen else use for use in instr.uses))
        for arm in inner.uses[1:]
    ]
    c.build(op.G_SELECT, dest, cond, *arms, flags=instr.flags)
