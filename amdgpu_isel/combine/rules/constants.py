"""Operations on constants, and the rule that keeps a constant on the right."""

from __future__ import annotations

import math
from fractions import Fraction

from amdgpu_isel.analysis.bits import low_mask
from amdgpu_isel.analysis.folding import FLOAT_OPERATIONS, INTEGER_OPERATIONS, fold, fold_floats
from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    EXTENSIONS,
    amount,
    buildable,
    each,
    inner,
    j,
    k,
    number_of,
    opcode_of,
    scalar_const,
    width,
    x,
    y,
)
from amdgpu_isel.match import G, named, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.operands import FLOAT_KINDS, FloatConst, to_signed

rules = Combines()
combine = rules.combine


def integer_result(_: Combiner, instr: Instr, x: VReg, y: VReg) -> int | None:
    if opcode_of(y) is not op.G_CONSTANT and opcode_of(y) is not op.G_FCONSTANT:
        return None
    lanes = fold(instr.opcode, instr.defs[0].type, instr.uses)
    return lanes[0] if isinstance(lanes, list) else None


def extended(_: Combiner, instr: Instr, inner: Instr) -> int:
    value: int = inner.uses[0].value if instr.opcode is op.G_SEXT else inner.uses[0].unsigned
    return value


def sign_extended(_: Combiner, instr: Instr, j: int, k: int) -> int:
    return to_signed(j, k)


def pointer_sum(_: Combiner, instr: Instr, j: int, k: int) -> int:
    return j + k


(result,) = variables("integer_result")
_INTEGER_OPERATIONS = [G[opcode] for opcode in sorted(INTEGER_OPERATIONS, key=str)]
combine(each(_INTEGER_OPERATIONS, x, y), result, when=integer_result, name="fold_integers")
combine(
    each(EXTENSIONS, named(inner, G.CONSTANT)),
    extended,
    when=buildable(op.G_CONSTANT),
    stages=Stage.ALWAYS,
    name="fold_casts",
)
combine(
    G.TRUNC(named(inner, G.CONSTANT)), extended, when=buildable(op.G_CONSTANT), name="fold_casts"
)
combine(
    G.SEXT_INREG(scalar_const(j), k), sign_extended, stages=Stage.AFTER_BANKS, name="fold_casts"
)
combine(G.PTR_ADD(G.INTTOPTR(amount(j)), scalar_const(k)), pointer_sum, name="fold_integers")


def _float_operands(instr: Instr) -> list[FloatConst] | None:
    if instr.defs[0].type.is_vector or width(instr) not in FLOAT_KINDS:
        return None
    numbers = [found for found in map(number_of, instr.uses) if found]
    return numbers if len(numbers) == len(instr.uses) else None


def _fused(bits: int, left: float, right: float, addend: float) -> FloatConst | None:
    """Only a sum that a double holds exactly, which then needs one rounding."""
    if not math.isfinite(left * right + addend):
        return None
    exact = Fraction(left) * Fraction(right) + Fraction(addend)
    if not exact:
        return FloatConst.of(bits, left * right + addend)
    return FloatConst.of(bits, float(exact)) if bits == 64 or float(exact) == exact else None


def _computed(opcode: Opcode, bits: int, numbers: list[FloatConst]) -> FloatConst | None:
    first = numbers[0]
    if opcode in FLOAT_OPERATIONS:
        return fold_floats(opcode, *numbers)
    if opcode is op.G_FMA:
        return _fused(bits, *(found.value for found in numbers))
    if opcode is op.G_FMAD:
        product = fold_floats(op.G_FMUL, first, numbers[1])
        return product and fold_floats(op.G_FADD, product, numbers[2])
    if opcode is op.G_FNEG:
        return FloatConst(first.kind, first.pattern ^ 1 << bits - 1)
    if opcode is op.G_FABS:
        return FloatConst(first.kind, first.pattern & low_mask(bits - 1))
    if opcode is op.G_FSQRT:
        return FloatConst.of(bits, math.sqrt(first.value)) if first.value >= 0 else None
    if opcode is op.G_FLOG2:
        return FloatConst.of(bits, math.log2(first.value)) if first.value > 0 else None
    return FloatConst.of(bits, first.value)


def float_result(_: Combiner, instr: Instr) -> FloatConst | None:
    if opcode_of(source_of(instr.uses[-1])) is not op.G_FCONSTANT:
        return None
    numbers = _float_operands(instr)
    return _computed(instr.opcode, width(instr), numbers) if numbers else None


(result,) = variables("float_result")
combine(
    [G.FADD, G.FSUB, G.FMUL, G.FDIV, G.FMA, G.FMAD, G.FNEG, G.FABS, G.FSQRT, G.FLOG2],
    result,
    when=float_result,
    name="fold_floats",
)
combine([G.FPTRUNC, G.FPEXT], result, when=float_result, name="fold_floats")
combine(each((G.SITOFP, G.UITOFP), 0), 0.0, name="fold_floats")


def constant_on_left(_: Combiner, instr: Instr) -> bool:
    left, right = instr.uses[:2]
    if instr.opcode in _FLOAT_COMMUTERS:
        return number_of(left) is not None and number_of(right) is None
    return _is_settled(left) and not _is_settled(right)


def _is_settled(reg: VReg) -> bool:
    return opcode_of(reg) in (op.G_CONSTANT, op.G_CONSTANT_FOLD_BARRIER)


_FLOAT_COMMUTERS = (
    *(op.G_FADD, op.G_FMUL, op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE),
    *(op.G_FMINIMUM, op.G_FMAXIMUM),
)
_INTEGER_COMMUTERS = (
    *(op.G_ADD, op.G_MUL, op.G_AND, op.G_OR, op.G_XOR, op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX),
    *(op.G_UADDO, op.G_SADDO, op.G_UMULO, op.G_SMULO, op.G_UMULH, op.G_SMULH),
    *(op.G_UADDSAT, op.G_SADDSAT),
)


@combine(
    [G[opcode] for opcode in _INTEGER_COMMUTERS + _FLOAT_COMMUTERS], when=constant_on_left, bonus=-1
)
def constant_to_right(_: Combiner, instr: Instr) -> None:
    """Put a commutative operation's constant on the right, where patterns look for it."""
    instr.update(uses=instr.uses[::-1])
