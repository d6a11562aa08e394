"""Operations on constants, and the rule that keeps a constant on the right."""

from __future__ import annotations

import math

from amdgpu_isel.analysis.bits import low_mask
from amdgpu_isel.analysis.folding import (
    FLOAT_OPERATIONS,
    INTEGER_OPERATIONS,
    fold_floats,
)
from amdgpu_isel.analysis.values import float_splat_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    LOGIC,
    SCALAR,
    SINGLE,
    each,
    element_bits,
    j,
    k,
    x,
    y,
)
from amdgpu_isel.combine.words import folded, is_float, is_integer
from amdgpu_isel.match import G, const, float_const, root
from amdgpu_isel.match.facts import flags_of, width
from amdgpu_isel.match.numbers import signed
from amdgpu_isel.match.terms import Var
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.operands import FLOAT_KINDS, FloatConst

rules = Combines()
combine = rules.combine


_DIVISIONS = (op.G_SDIV, op.G_UDIV, op.G_SREM, op.G_UREM)
for opcode in sorted(INTEGER_OPERATIONS, key=str):
    combine(
        G[opcode][SINGLE](const(j, floats=True), const(k, floats=True, direct=True)),
        folded(opcode, width(root), j, k),
        requires=k != 0 if opcode in _DIVISIONS else (),
        name="fold_integers",
    )

for cast, is_signed, stages in (
    (G.ANYEXT, False, Stage.ALWAYS),
    (G.ZEXT, False, Stage.ALWAYS),
    (G.SEXT, True, Stage.ALWAYS),
    (G.TRUNC, False, Stage.BEFORE_BANKS),
):
    number = const(k, signed=is_signed, direct=True)
    combine(cast(number), G.CONSTANT(k), stages=stages, name="fold_casts")
combine(
    G.SEXT_INREG[SCALAR](const(j), k), signed(j, k), stages=Stage.AFTER_BANKS, name="fold_casts"
)


def _float_operands(instr: Instr) -> list[FloatConst] | None:
    if instr.defs[0].type.is_vector or element_bits(instr) not in FLOAT_KINDS:
        return None
    numbers = [found for found in map(float_splat_of, instr.uses) if found]
    return numbers if len(numbers) == len(instr.uses) else None


def _fused(bits: int, left: float, right: float, addend: float) -> FloatConst | None:
    """Only a sum that a double holds exactly, which then needs one rounding."""
    from fractions import Fraction  # it is slow to import, and seldom needed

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
    numbers = _float_operands(instr)
    return _computed(instr.opcode, element_bits(instr), numbers) if numbers else None


combine(
    [
        *each((G.FNEG, G.FABS, G.FSQRT, G.FLOG2, G.FPTRUNC, G.FPEXT), float_const(k)),
        *each((G.FADD, G.FSUB, G.FMUL, G.FDIV), float_const(j), float_const(k)),
        *each((G.FMA, G.FMAD), float_const(j), y, float_const(k)),
    ],
    Var("float_result"),
    when=float_result,
    name="fold_floats",
)
combine(each((G.SITOFP, G.UITOFP), 0), 0.0, name="fold_floats")


_INTEGER_COMMUTERS = (
    *(G.ADD, G.MUL, *LOGIC, G.SMIN, G.SMAX, G.UMIN, G.UMAX, G.UMULH, G.SMULH),
    *(G.UADDO, G.SADDO, G.UMULO, G.SMULO, G.UADDSAT, G.SADDSAT),
)
_FLOAT_COMMUTERS = (
    *(G.FADD, G.FMUL, G.FMINNUM, G.FMAXNUM, G.FMINNUM_IEEE, G.FMAXNUM_IEEE),
    *(G.FMINIMUM, G.FMAXIMUM),
)
# Patterns look for a constant only on the right.
for commuters, is_number in ((_INTEGER_COMMUTERS, is_integer), (_FLOAT_COMMUTERS, is_float)):
    is_backwards = is_number(x) & ~is_number(y)
    for operation in commuters:
        combine(
            operation(x, y),
            operation(y, x, flags=flags_of(root)),
            worth=is_backwards,
            bonus=-1,
            name="constant_to_right",
        )
