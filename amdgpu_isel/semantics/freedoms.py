"""What LLVM lets a compiler choose in a float result: fast-math flags and approximate functions."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.mir import Instr, flags, generic
from amdgpu_isel.semantics.bfloat import is_bfloat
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
from amdgpu_isel.semantics.operands import makers
from amdgpu_isel.semantics.registry import AnyState

_ULPS = 4  # the error that an expansion of exp, log or an approximate division may have
_EXPONENTIALS = ("G_FEXP", "G_FEXP2", "G_FEXP10")
_LOGARITHMS = ("G_FLOG", "G_FLOG2", "G_FLOG10")
_WAVES = ("G_FSIN", "G_FCOS", "G_FSINCOS")
_ZERO_ORDER_IS_FREE = ("G_FMINNUM", "G_FMAXNUM", "G_FMINNUM_IEEE", "G_FMAXNUM_IEEE")
_BETWEEN_PRODUCT_AND_SUM = (generic.G_FNEG, generic.G_FPEXT, generic.COPY)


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
        is_sum = instr.opcode in (generic.G_FADD, generic.G_FSUB)
        self.products = self._products() if is_sum and self.flags & flags.CONTRACT else []

    def _flags(self, instr: Instr) -> int:
        function = self.state.function
        unsafe = function.ir.attributes.get("unsafe-fp-math") == "true"
        any_zero = function.header.flag("machineFunctionInfo.noSignedZerosFPMath")
        return instr.flags | flags.CONTRACT * unsafe | flags.NSZ * any_zero

    def _products(self) -> list[tuple[int, bool, list[list[Bits]]]]:
        """Those that a sum may fuse: the side of each, whether it is negated, and its factors."""
        found = []
        for side, operand in enumerate(self.instr.uses):
            chain = list(makers(operand, _BETWEEN_PRODUCT_AND_SUM))
            if not chain or chain[-1].opcode is not generic.G_FMUL:
                continue
            if is_bfloat(chain[-1].defs[0]):  # which we never fuse
                continue
            if self._flags(chain[-1]) & flags.CONTRACT:
                negations = sum(maker.opcode is generic.G_FNEG for maker in chain)
                negations += side and self.instr.opcode is generic.G_FSUB
                factors = [self.state.elements(factor) for factor in chain[-1].uses]
                found.append((side, negations % 2 == 1, factors))
        return found

    def grant(self, index: int, operands: Sequence[Bits], results: Sequence[Bits]) -> list[Bits]:
        """The results for the element of that index."""
        first, *others = results
        if self.instr.opcode is generic.G_FSINCOS:
            others = [self._approximated(others[0], *operands)]
        first = self._approximated(self._contracted(index, operands, first), *operands)
        if self.flags & flags.NSZ or self.instr.opcode.name in _ZERO_ORDER_IS_FREE:
            first = self.arithmetic.either_zero(first)
        return [first, *others]

    def _contracted(self, index: int, operands: Sequence[Bits], result: Bits) -> Bits:
        unit = self.state.floats
        for side, is_negated, factors in self.products:
            addend = operands[1 - side]
            if self.instr.opcode is generic.G_FSUB and side == 0:
                addend = negate(addend)
            x, y = (unit.convert(factor[index], addend.bits) for factor in factors)
            fused = unit.compute("fma", negate(x) if is_negated else x, y, addend)
            result = self.arithmetic.either(result, fused)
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
        if name in ("G_FPOW", "G_FPOWI"):
            special = _is_extreme(x) | x.sign
            if name == "G_FPOW":
                special |= ~is_finite(operands[1])
            return self.unspecified(self._or_flushed(near(result, amplified)), special)
        if name == "G_FREM":  # a quotient that is rounded the other way changes it altogether
            return self.state.undefined(result.bits)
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
        if not is_fast and not self.instr.opcode.is_intrinsic:
            # The exact expansions for halves and doubles round a denormal quotient twice.
            return result if result.bits == 32 else self.arithmetic.near(result, 2)
        lost = _is_extreme(operand) | _is_extreme(result) & ~is_zero(result) & ~is_denormal(result)
        return self.unspecified(self._or_flushed(self.arithmetic.near(result, _ULPS)), lost)
