"""What LLVM lets a compiler choose in a float result: fast-math flags and approximate functions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

from amdgpu_isel.mir import Instr, flags, generic
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.semantics.bfloat import is_bfloat, widened
from amdgpu_isel.semantics.domain import Bits
from amdgpu_isel.semantics.floats import (
    biased_exponent,
    float_format,
    is_denormal,
    is_finite,
    is_nan,
    is_zero,
    magnitude,
    negate,
    number,
)
from amdgpu_isel.semantics.integers import compare
from amdgpu_isel.semantics.registry import AnyState

_ULPS = 4  # the error that an expansion of exp, log or an approximate division may have
_EXPONENTIALS = ("G_FEXP", "G_FEXP2", "G_FEXP10")
_LOGARITHMS = ("G_FLOG", "G_FLOG2", "G_FLOG10")
_WAVES = ("G_FSIN", "G_FCOS", "G_FSINCOS")
_ZERO_ORDER_IS_FREE = ("G_FMINNUM", "G_FMAXNUM", "G_FMINNUM_IEEE", "G_FMAXNUM_IEEE")
_SUMS = (generic.G_FADD, generic.G_FSUB)
_LONGEST_CHAIN = 32  # malformed MIR may have a ring


def _length(operand: Operand) -> int:
    ty = getattr(operand, "type", None)
    return ty.lanes if ty and ty.is_vector else 1


def _constant(operand: Operand) -> int:
    """-1 if it is none."""
    maker = getattr(operand, "definition", None)
    return maker.uses[0].value if maker and maker.opcode is generic.G_CONSTANT else -1


def _moved_from(maker: Instr, result: Operand, index: int) -> tuple[Operand, int] | None:
    """The operand, and the element of it, that an instruction passes on as one of a result."""
    name, uses = maker.opcode.name, maker.uses
    if name in ("COPY", "G_FNEG", "G_FPEXT") and _length(uses[0]) == _length(result):
        return uses[0], index
    if name == "G_UNMERGE_VALUES" and _length(uses[0]) == len(maker.defs) * _length(result):
        return uses[0], maker.defs.index(result) * _length(result) + index
    if name == "G_SHUFFLE_VECTOR" and (index := uses[2].picks[index]) < 0:
        return None
    if name in ("G_BUILD_VECTOR", "G_CONCAT_VECTORS", "G_SHUFFLE_VECTOR"):
        part, index = divmod(index, _length(uses[0]))
        return uses[part], index
    if name.endswith("_VECTOR_ELT") and 0 <= (at := _constant(uses[-1])) < _length(uses[0]):
        if name == "G_EXTRACT_VECTOR_ELT":
            return uses[0], at
        return (uses[1], 0) if at == index else (uses[0], index)
    return None


def _product_behind(operand: Operand, index: int) -> tuple[Instr, int, bool] | None:
    """The product that an element is: its instruction and index, and whether it is negated."""
    is_negated = False
    for _ in range(_LONGEST_CHAIN):
        if (maker := getattr(operand, "definition", None)) is None:
            break
        if maker.opcode is generic.G_FMUL:
            return maker, index, is_negated
        if (origin := _moved_from(maker, operand, index)) is None:
            break
        (operand, index), is_negated = origin, is_negated ^ (maker.opcode is generic.G_FNEG)
    return None


def _is_extreme(value: Bits) -> Bits:
    """Whether it is not a normal number with a normal reciprocal."""
    return compare("uge", biased_exponent(value) - 1, 2 * float_format(value.bits).bias - 2)


class Freedoms:
    """Widens the results of one instruction to all that a correct compiler may make of them."""

    def __init__(self, state: AnyState, instr: Instr) -> None:
        self.state = state
        self.instr = instr
        self.arithmetic = state.floats.arithmetic
        self.unspecified = state.domain.unspecified
        self.flags = self._flags(instr)
        self._elements = cache(state.elements)

    def _flags(self, instr: Instr) -> int:
        function = self.state.function
        unsafe = function.ir.attributes.get("unsafe-fp-math") == "true"
        any_zero = function.header.flag("machineFunctionInfo.noSignedZerosFPMath")
        return instr.flags | flags.CONTRACT * unsafe | flags.NSZ * any_zero

    def grant(self, index: int, operands: Sequence[Bits], results: Sequence[Bits]) -> list[Bits]:
        """The results for the element of that index."""
        first, *others = results
        if self.instr.opcode is generic.G_FSINCOS:
            others = [self._approximated(others[0], *operands)]
        if self.flags & flags.CONTRACT and self.instr.opcode in _SUMS:
            first = self._contracted(index, operands, first)
        if self.instr.opcode is generic.G_FMA and self.instr.metadata == flags.MAY_SPLIT:
            unit = self.state.floats
            apart = unit.compute("add", unit.compute("multiply", *operands[:2]), operands[2])
            first = self.arithmetic.either(first, apart)
        if self.flags & flags.REASSOC:
            first = self._reassociated(first, operands)
        first = self._approximated(first, *operands)
        if self.flags & flags.NSZ or self.instr.opcode.name in _ZERO_ORDER_IS_FREE:
            first = self.arithmetic.either_zero(first)
        return [first, *others]

    def _contracted(self, index: int, operands: Sequence[Bits], result: Bits) -> Bits:
        unit, subtracts = self.state.floats, self.instr.opcode is generic.G_FSUB
        for side, operand in enumerate(self.instr.uses):
            found = _product_behind(operand, index)
            if found is None or not self._flags(found[0]) & flags.CONTRACT:
                continue
            product, at, is_negated = found
            x, y = (self._elements(factor)[at] for factor in product.uses)
            if is_bfloat(product.defs[0]):
                x, y = widened(x), widened(y)
            if x.bits != result.bits:
                x, y = unit.convert(x, result.bits), unit.convert(y, result.bits)
            x = negate(x) if is_negated ^ (subtracts and side == 1) else x
            addend = negate(operands[1]) if subtracts and side == 0 else operands[1 - side]
            result = self.arithmetic.either(result, unit.compute("fma", x, y, addend))
        return result

    def _reassociated(self, result: Bits, operands: Sequence[Bits]) -> Bits:
        """In another order, each step may round at the size of any of its terms, or overflow."""
        opcode, bias = self.instr.opcode, float_format(result.bits).bias
        if opcode in (*_SUMS, generic.G_FMA, generic.G_FMAD):
            scale = self.arithmetic.compute("add", magnitude(result), magnitude(operands[-1]))
            huge = compare("ugt", biased_exponent(scale), 2 * bias - 4)
            return self.unspecified(self.arithmetic.near(result, _ULPS, scale), huge)
        if opcode in (generic.G_FMUL, generic.G_FDIV):
            result = self.arithmetic.near(result, 2)
            for x in operands:
                is_far = compare("ugt", biased_exponent(x) - bias // 2, bias)
                result = self.unspecified(result, is_far & ~is_zero(x))
        return result

    def _approximated(self, result: Bits, *operands: Bits) -> Bits:
        name, near, x = self.instr.opcode.name, self.arithmetic.near, operands[0]
        is_fast = self.flags & flags.AFN
        # An error in an exponent is multiplied by the exponent, which is at most the bias.
        amplified = _ULPS * float_format(result.bits).bias
        if name in _EXPONENTIALS:
            result = near(result, amplified if is_fast and name != "G_FEXP2" else _ULPS)
            return self._or_flushed(result) if is_fast else result
        if name in _LOGARITHMS:
            result = near(result, _ULPS)
            return self.unspecified(result, is_denormal(x)) if is_fast else result
        if name in _WAVES:  # the angle is rounded on its way to revolutions
            scale = self.arithmetic.compute("maximum", magnitude(x), number(x, 1))
            return near(result, _ULPS, scale)
        if name == "G_FPOW" and not is_fast:
            return near(result, _ULPS)
        if name in ("G_FPOW", "G_FPOWI"):  # by way of a logarithm, or by repeated products
            special = _is_extreme(x) | _is_extreme(result) & ~is_nan(result)
            if name == "G_FPOW":
                special |= ~is_finite(operands[1])
            else:  # each of the products may add its error
                power = operands[1].sext(64)
                special |= compare("ugt", power + amplified // 2, amplified)
            return self.unspecified(near(result, amplified), special)
        if name == "G_FREM" and is_fast:  # a quotient that is rounded the other way changes it all
            return self.unspecified(result, result.constant(1, 1))
        if name in ("G_FDIV", "G_FSQRT", "llvm.amdgcn.fdiv.fast"):
            return self._quotient_or_root(result, operands[-1])
        if name == "llvm.amdgcn.rsq.clamp":  # a minimum and a maximum stand in for it on new chips
            return self.unspecified(result, is_nan(result))
        return result

    def _or_flushed(self, value: Bits) -> Bits:
        return self.arithmetic.either(value, self.arithmetic.flush(value))

    def _quotient_or_root(self, result: Bits, operand: Bits) -> Bits:
        """`operand` is the divisor or the radicand. A fast expansion takes its reciprocal."""
        is_fast = self.flags & (flags.AFN | flags.ARCP | flags.CONTRACT)
        stated = self.instr.metadata.partition(flags.MAY_ERR)[2]
        if not is_fast and not stated and not self.instr.opcode.is_intrinsic:
            # The exact expansions for halves and doubles round a denormal quotient twice.
            return result if result.bits == 32 else self.arithmetic.near(result, 2)
        lost = _is_extreme(operand) | _is_extreme(result) & ~is_zero(result) & ~is_denormal(result)
        ulps = max(math.ceil(float(stated or 0)), _ULPS if is_fast or not stated else 0)
        return self.unspecified(self._or_flushed(self.arithmetic.near(result, ulps)), lost)
