"""Integer division, from the hardware's estimate of a reciprocal.

The method depends on how many bits the operands are known to have:

    dividend    divisor     method
    20          32          a float product with a reciprocal that is never too small
    24          32          a float product, corrected once
    32          32          a 32-bit fixed-point reciprocal
    64          64          a 64-bit one

The arguments below allow V_RCP_F32 to be one float away from the nearest to the true reciprocal.
"""

from __future__ import annotations

from typing import NamedTuple

from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.float_math import FloatMath
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.types import s1, s32, s64
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_UNSIGNED = (op.G_UDIV, op.G_UREM, op.G_UDIVREM)
_SIGNED = (op.G_SDIV, op.G_SREM, op.G_SDIVREM)
_UNCORRECTED_BITS, _FLOAT_BITS = 20, 24
# The roundings on the way to a reciprocal come to under 2^-21. This keeps it below the true one.
_JUST_UNDER_ONE = 1 - 2.0**-20


class _Results(NamedTuple):
    """Both are always built. The driver erases the one that nothing reads."""

    quotient: VReg
    remainder: VReg


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    integers = rules.on(*_UNSIGNED, *_SIGNED).custom_for([s32, s64], _divide)
    integers.scalarize(0).clamp_scalar(0, s32, s64).widen_scalar_to_next_pow2(0, 32)


def _divide(b: AMDGPUBuilder, instr: Instr) -> None:
    ty = instr.defs[0].type
    known = [b.tracker.known_bits(value) for value in instr.uses]
    is_signed = instr.opcode in _SIGNED and not all(each.is_non_negative for each in known)
    if is_signed:
        x_bits, y_bits = (ty.bits + 1 - b.tracker.sign_bits(value) for value in instr.uses)
    else:
        x_bits, y_bits = (each.active_bits for each in known)

    x, y = instr.uses
    if ty is s64 and max(x_bits, y_bits) <= 32:
        x, y = (b.build(op.G_TRUNC, s32, value) for value in (x, y))
    if x.type is s32 and x_bits <= _FLOAT_BITS:
        results = _divide_as_floats(b, x, y, x_bits, is_signed=is_signed)
    elif is_signed:
        results = _divide_magnitudes(b, x, y, is_widened=x.type is not ty)
    else:
        results = _divide_unsigned(b, x, y, is_small=x_bits < x.type.bits)

    is_remainder = instr.opcode in (op.G_UREM, op.G_SREM)
    for dest, result in zip(instr.defs, results[is_remainder:], strict=False):
        b.resize(op.G_SEXT if is_signed else op.G_ZEXT, dest, result)
    b.erase_unused(results)


def _divide_as_floats(
    b: AMDGPUBuilder, x: VReg, y: VReg, x_bits: int, *, is_signed: bool
) -> _Results:
    """Truncate a float that is no nearer to zero than the quotient, and short of the next integer.

    There is room for that: x/y is at least 1/y from the next integer, which is one part in x. The
    dividend converts exactly, and a divisor that does not is larger than it, rounded or not.
    """
    f = FloatMath(b, s32)
    above, below = (f.apply(op.G_SITOFP if is_signed else op.G_UITOFP, each) for each in (x, y))
    inverse = f.apply(op.G_AMDGPU_RCP_IFLAG, below)
    if x_bits <= _UNCORRECTED_BITS:
        # Two floats further from zero it is never too small, and the product is within 2^-20.
        ratio = f.mul(above, b.apply_constant(op.G_ADD, inverse, 2))
    else:
        # This is within 2^-43 before it is rounded, so a whole quotient comes out exact. Rounding
        # takes up at most one part in 2^24. That leaves too little room only if both x and x/y are
        # next to powers of two, and then y is one as well, and x/y is itself a float.
        ratio = f.mul(above, inverse)
        ratio = f.fma(f.fma(f.neg(below), ratio, above), inverse, ratio)
    quotient = b.apply(op.G_FPTOSI if is_signed else op.G_FPTOUI, ratio)

    # A divisor too long for the fast multiplier has the quotient 0. But -2^23 / -1 is too long.
    multiply = intrinsic("llvm.amdgcn.mul.i24" if is_signed else "llvm.amdgcn.mul.u24")
    product = b.apply(multiply if x_bits + is_signed <= 24 else op.G_MUL, quotient, y)
    return _Results(quotient, b.apply(op.G_SUB, x, product))


def _divide_magnitudes(b: AMDGPUBuilder, x: VReg, y: VReg, *, is_widened: bool) -> _Results:
    """With `is_widened` the quotient has twice the bits, and so holds that of -2^31 / -1."""

    def negated_if(sign: VReg, value: VReg) -> VReg:
        return b.apply(op.G_SUB, b.apply(op.G_XOR, value, sign), sign)

    top = b.constant(s32, x.type.bits - 1)
    x_sign, y_sign = b.apply(op.G_ASHR, x, top), b.apply(op.G_ASHR, y, top)
    sizes = _divide_unsigned(b, negated_if(x_sign, x), negated_if(y_sign, y), is_small=True)
    sign = b.apply(op.G_XOR, x_sign, y_sign)
    if is_widened:  # the subtraction borrows just when the quotient is below zero
        flipped = b.apply(op.G_XOR, sizes.quotient, sign)
        low, borrow = b.emit(op.G_USUBO, (s32, s1), (flipped, sign)).defs
        quotient = b.merge(s64, [low, b.build(op.G_SEXT, s32, borrow)])
    else:
        quotient = negated_if(sign, sizes.quotient)
    return _Results(quotient, negated_if(x_sign, sizes.remainder))


def _divide_unsigned(b: AMDGPUBuilder, x: VReg, y: VReg, *, is_small: bool) -> _Results:
    """The reciprocal is short by less than 2, so x times it is short by less than 2x / 2^n.

    The quotient then lacks at most 2; or 1 if x `is_small`, which means at most 2^(n-1).
    """
    quotient = b.apply(op.G_UMULH, x, _reciprocal(b, y))
    remainder = b.apply(op.G_SUB, x, b.apply(op.G_MUL, quotient, y))
    for _ in range(1 if is_small else 2):
        fits_again = b.icmp("uge", remainder, y)
        quotient = b.apply(op.G_ADD, quotient, b.build(op.G_ZEXT, x.type, fits_again))
        remainder = b.select(fits_again, b.apply(op.G_SUB, remainder, y), remainder)
    return _Results(quotient, remainder)


def _reciprocal(b: AMDGPUBuilder, y: VReg) -> VReg:
    """For a `y` of n bits, an integer that is below R = 2^n / y by less than 2.

    If an estimate is short by d, then -y times it is yd modulo 2^n. Adding the high half of the
    estimate times that leaves it short by d^2 / R, and by less than 1 more for the truncation. The
    first d is at most R / 2^19 + 1, so one such step is enough while R is at most 2^32.
    """
    inverse = _estimate(b, y)
    negated = b.apply(op.G_SUB, b.constant(y.type, 0), y)
    if y.type is s64:
        # A rough step, on the high words alone, brings d to about R / 2^32 + 2^13. Where that would
        # be too much, above 2^56, the estimate is a float with no low word, and nothing is lost.
        factors = inverse, b.apply(op.G_MUL, negated, inverse)
        highs = (b.build(op.G_ZEXT, s64, b.unmerge(s32, factor)[1]) for factor in factors)
        inverse = b.apply(op.G_ADD, b.apply(op.G_MUL, *highs), inverse)
    shortfall = b.apply(op.G_MUL, negated, inverse)
    return b.apply(op.G_ADD, inverse, b.apply(op.G_UMULH, inverse, shortfall))


def _estimate(b: AMDGPUBuilder, y: VReg) -> VReg:
    """2^n / y to 19 bits, from below. Long values are converted by halves: that is near enough."""
    f, word = FloatMath(b, s32), 2.0**32

    def scaled_inverse(real: VReg) -> VReg:
        return f.mul(f.apply(op.G_AMDGPU_RCP_IFLAG, real), word * _JUST_UNDER_ONE)

    if y.type is s32:
        return b.apply(op.G_FPTOUI, scaled_inverse(f.apply(op.G_UITOFP, y)))
    low, high = (f.apply(op.G_UITOFP, half) for half in b.unmerge(s32, y))
    words = scaled_inverse(f.fma(high, word, low))
    whole = f.trunc(words)
    halves = f.mul(f.sub(words, whole), word), whole
    return b.merge(s64, [b.apply(op.G_FPTOUI, half) for half in halves])
