"""Works out generic operations whose operands are constants."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Final

from amdgpu_isel.analysis.values import defined_by, direct_constant
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.operands import FLOAT_KINDS, FRACTION_BITS, FloatConst, Predicate, to_signed
from amdgpu_isel.mir.types import (
    NON_INTEGRAL_SPACES,
    Type,
)

_WRAPPING: Final[dict[Opcode, Callable[[int, int], int]]] = {
    op.G_ADD: operator.add,
    op.G_PTR_ADD: operator.add,
    op.G_SUB: operator.sub,
    op.G_MUL: operator.mul,
    op.G_AND: operator.and_,
    op.G_OR: operator.or_,
    op.G_XOR: operator.xor,
    op.G_SMIN: min,
    op.G_SMAX: max,
}
_UNSIGNED: Final[dict[Opcode, Callable[[int, int], int]]] = {
    op.G_UMIN: min,
    op.G_UMAX: max,
    op.G_UDIV: operator.floordiv,
    op.G_UREM: operator.mod,
}
_SHIFTS: Final = (op.G_SHL, op.G_LSHR, op.G_ASHR)
_DIVISIONS: Final = (op.G_SDIV, op.G_UDIV, op.G_SREM, op.G_UREM)
INTEGER_OPERATIONS: Final = frozenset((*_WRAPPING, *_UNSIGNED, *_SHIFTS, *_DIVISIONS))
FLOAT_OPERATIONS: Final = frozenset(
    (
        *(op.G_FADD, op.G_FSUB, op.G_FMUL, op.G_FDIV, op.G_FREM, op.G_FCOPYSIGN),
        *(op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUM, op.G_FMAXIMUM),
    )
)


def fold_integers(opcode: Opcode, bits: int, left: int, right: int) -> int | None:
    """One of `INTEGER_OPERATIONS` on signed values; None for a division by zero."""
    mask = (1 << bits) - 1
    if opcode in _WRAPPING:
        result = _WRAPPING[opcode](left, right)
    elif opcode in _SHIFTS:
        amount = right if 0 <= right < bits else bits
        if opcode is op.G_SHL:
            result = left << amount
        else:
            result = (left if opcode is op.G_ASHR else left & mask) >> amount
    elif opcode in _DIVISIONS and not right:
        return None
    elif opcode in _UNSIGNED:
        result = _UNSIGNED[opcode](left & mask, right & mask)
    else:
        quotient = abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1)
        result = quotient if opcode is op.G_SDIV else left - quotient * right
    return to_signed(result, bits)


def fold_compare(predicate: Predicate, bits: int, left: int, right: int) -> bool:
    """An integer compare of signed values."""
    if not predicate.is_signed:
        left, right = left % (1 << bits), right % (1 << bits)
    return bool(getattr(operator, predicate.name[-2:])(left, right))


def fold_floats(opcode: Opcode, left: FloatConst, right: FloatConst) -> FloatConst | None:
    """One of `FLOAT_OPERATIONS`, rounded to nearest; None for a format other than IEEE's three."""
    if FLOAT_KINDS.get(left.bits) != left.kind or FLOAT_KINDS.get(right.bits) != right.kind:
        return None
    if opcode is op.G_FCOPYSIGN:
        sign_bit = left.bits - 1
        sign = right.pattern >> right.bits - 1
        return FloatConst(left.kind, left.pattern & ~(1 << sign_bit) | sign << sign_bit)
    for nan, other in ((left, right), (right, left)):
        if math.isnan(nan.value):
            quiet = nan.pattern | 1 << FRACTION_BITS[nan.kind] - 1
            skips = opcode in (op.G_FMINNUM, op.G_FMAXNUM) and quiet == nan.pattern
            return other if skips else FloatConst(nan.kind, quiet)
    # A double has enough spare bits that rounding twice gives the same half or float.
    result = _float_arithmetic(opcode, left.value, right.value)
    return FloatConst.of(left.bits, math.nan if math.isnan(result) else result)


def _float_arithmetic(opcode: Opcode, left: float, right: float) -> float:
    if opcode is op.G_FADD:
        return left + right
    if opcode is op.G_FSUB:
        return left - right
    if opcode is op.G_FMUL:
        return left * right
    if opcode is op.G_FDIV:
        return left / right if right else left * math.copysign(math.inf, right)
    if opcode is op.G_FREM:
        return math.fmod(left, right) if right and math.isfinite(left) else math.nan
    choose = min if opcode in (op.G_FMINNUM, op.G_FMINIMUM) else max
    return choose(left, right, key=lambda number: (number, math.copysign(1, number)))


def integer_to_float(value: int, bits: int) -> FloatConst:
    """The nearest half, float or double, rounded once."""
    magnitude = abs(value)
    spare = max(magnitude.bit_length() - FRACTION_BITS[FLOAT_KINDS[bits]] - 3, 0)
    if magnitude % (1 << spare):  # all that matters of the lowest bits is that one is set
        magnitude = (magnitude >> spare | 1) << spare
    try:
        number = float(magnitude)
    except OverflowError:
        number = math.inf
    return FloatConst.of(bits, -number if value < 0 else number)


Folded = list[int] | FloatConst | None


def fold(opcode: Opcode, result: Type, uses: Sequence[Operand]) -> Folded:
    """What one of `FOLDABLE` yields, a float or an integer for each element, if that is known."""
    if opcode in INTEGER_OPERATIONS:
        return _fold_integer_elements(opcode, result, uses[0], uses[1])
    if opcode in FLOAT_OPERATIONS:
        left, right = uses[0].definition, uses[1].definition
        if left and right and left.opcode is right.opcode is op.G_FCONSTANT:
            return fold_floats(opcode, left.uses[0], right.uses[0])
        return None
    source = uses[1] if opcode is op.G_ICMP else uses[0]
    elements, bits = constant_elements(source), source.type.element.bits
    if elements is None:
        return None
    if opcode is op.G_ICMP:
        others = constant_elements(uses[2])
        if others is None:
            return None
        return [fold_compare(uses[0], bits, *pair) for pair in zip(elements, others, strict=True)]
    if opcode is op.G_CTLZ:
        return [bits - (element % (1 << bits)).bit_length() for element in elements]
    if opcode is op.G_CTTZ:
        return [(element & -element).bit_length() - 1 if element else bits for element in elements]
    if result.is_vector:
        return None
    if opcode is op.G_SEXT_INREG:
        return [to_signed(elements[0], uses[1])]
    value = elements[0] if opcode is op.G_SITOFP else elements[0] % (1 << bits)
    return integer_to_float(value, result.bits) if result.bits in FLOAT_KINDS else None


FOLDABLE: Final = frozenset(
    (
        *INTEGER_OPERATIONS,
        *FLOAT_OPERATIONS,
        *(op.G_ICMP, op.G_CTLZ, op.G_CTTZ, op.G_SEXT_INREG, op.G_SITOFP, op.G_UITOFP),
    )
)


def _fold_integer_elements(opcode: Opcode, result: Type, left: VReg, right: VReg) -> Folded:
    rights = constant_elements(right, _constant_bits)
    lefts = rights and constant_elements(left, _constant_bits)
    if not lefts or not rights or result.element.address_space in NON_INTEGRAL_SPACES:
        return None
    folded = []
    for first, second in zip(lefts, rights, strict=True):
        if opcode in _SHIFTS:
            second %= 1 << right.type.element.bits
        element = fold_integers(opcode, result.element.bits, first, second)
        if element is None:
            return None
        folded.append(element)
    return folded


def _constant_bits(reg: VReg) -> int | None:
    instr = reg.definition
    if instr is not None and instr.opcode is op.G_FCONSTANT:
        return to_signed(instr.uses[0].pattern, instr.uses[0].bits)
    return direct_constant(reg)


def constant_elements(
    reg: VReg, value_of: Callable[[VReg], int | None] = direct_constant
) -> list[int] | None:
    """The value of a constant, or of each element of a vector that is built from constants."""
    if not reg.type.is_vector:
        value = value_of(reg)
        return None if value is None else [value]
    vector = defined_by(op.G_BUILD_VECTOR, reg)
    if vector is None:
        return None
    elements = [value for value in map(value_of, vector.uses) if value is not None]
    return elements if len(elements) == reg.type.lanes else None
