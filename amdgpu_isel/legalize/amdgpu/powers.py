"""G_FPOW and G_FPOWI, as 2 to the power of y * log2 |x|, with the sign worked out apart."""

from __future__ import annotations

import math
from collections.abc import Sequence

from amdgpu_isel.analysis.values import defined_by, float_constant_of
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.float_math import (
    NEGATIVE_NORMAL,
    NEGATIVE_SUBNORMAL,
    FloatMath,
)
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import AFN, NNAN
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import s1, s16, s32, s64
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

# log2((1 + s) / (1 - s)) / s in powers of s^2, good to 2^-39 for |s| < 0.172.
_LOG2_SERIES = [2 / math.log(2) / odd for odd in range(1, 15, 2)]
# 2^t in powers of t, good to 2^-31 for |t| <= 0.5.
_EXP2_SERIES = [math.log(2) ** n / math.factorial(n) for n in range(9)]
_PAST_EVERY_FLOAT = 256.0  # as an exponent of either sign


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    rules.on(op.G_FPOW).custom_for([s16, s32], _power).scalarize(0)
    integer = rules.on(op.G_FPOWI).scalarize(0)
    integer.custom_if(lambda query: query.types[0] in (s16, s32), _power).lower()


def _power(b: AMDGPUBuilder, instr: Instr) -> None:
    """No step takes the flags: the logarithm may be infinite though the power is not."""
    f, dest, (x, y) = FloatMath(b, s32), instr.defs[0], instr.uses
    is_half, is_integer = x.type is s16, instr.opcode is op.G_FPOWI

    def exponent_in(wide: FloatMath) -> VReg:
        return wide.apply(op.G_SITOFP, y) if is_integer else wide.convert(y)

    base, exponent = f.convert(x), exponent_in(f)
    size = f.abs(base)
    log2 = f.call("amdgcn.log", size) if is_half else f.apply(op.G_FLOG2, size)
    # The legacy multiply makes zero times anything zero, as x^0 and 1^y need.
    product = f.call("amdgcn.fmul.legacy", log2, exponent)
    if instr.flags & AFN and not is_half:
        power = f.apply(op.G_FEXP2, product)
    else:
        power = f.call("amdgcn.exp2", product)
    if not (instr.flags & AFN or is_half):
        # The product's error becomes the power's: up to 7 bits, which only a half can spare.
        distance = f.abs(product)
        in_range = f.compare("ogt", distance, 0.0), f.compare("olt", distance, _PAST_EVERY_FLOAT)
        precise = _precise_power(b, size, log2, exponent_in(f.of_type(s64)))
        power = f.select(b.apply(op.G_AND, *in_range), precise, power)

    if _may_be_negative(x):
        odd_bit = _sign_if_odd_integer(b, y) if is_integer else _sign_if_odd_float(b, exponent)
        power = b.apply(op.G_OR, power, b.apply(op.G_AND, base, odd_bit))
        if not (is_integer or instr.flags & NNAN):
            is_negative = b.build(op.G_IS_FPCLASS, s1, base, NEGATIVE_NORMAL | NEGATIVE_SUBNORMAL)
            has_fraction = f.compare("une", f.trunc(exponent), exponent)
            power = f.select(b.apply(op.G_AND, is_negative, has_fraction), math.nan, power)
    f.of_type(x.type).convert(power, dest)


def _may_be_negative(x: VReg) -> bool:
    number = float_constant_of(x)
    return bool(number.pattern >> number.bits - 1) if number else not defined_by(op.G_FABS, x)


def _sign_if_odd_integer(b: AMDGPUBuilder, n: VReg) -> VReg:
    return b.apply_constant(op.G_SHL, b.resize(op.G_ANYEXT, s32, n), 31)


def _sign_if_odd_float(b: AMDGPUBuilder, y: VReg) -> VReg:
    f = FloatMath(b, s32)
    modulo_two = f.fma(f.trunc(f.mul(y, 0.5)), -2.0, y)
    return f.select(f.compare("oeq", f.abs(modulo_two), 1.0), -0.0, 0.0)


def _precise_power(b: AMDGPUBuilder, x: VReg, rough_log2: VReg, y: VReg) -> VReg:
    """x^y for a positive finite float and a double. A result that a float holds is exact."""
    f, wide = FloatMath(b, s32), FloatMath(b, s64)

    # x is 2^e * m, with m within a factor of sqrt(2) of 1; and m is (1 + s) / (1 - s).
    e = f.apply(op.G_INTRINSIC_ROUNDEVEN, rough_log2)
    m = wide.convert(f.apply(op.G_FLDEXP, x, b.apply(op.G_FPTOSI, f.neg(e))))
    above, below = wide.add(m, -1.0), wide.add(m, 1.0)
    inverse = wide.call("amdgcn.rcp", below)
    s = wide.mul(above, inverse)
    s = wide.fma(wide.fma(wide.neg(below), s, above), inverse, s)
    log2 = wide.fma(s, _polynomial(wide, wide.mul(s, s), _LOG2_SERIES), wide.convert(e))

    product = wide.mul(log2, y)
    whole = f.apply(op.G_INTRINSIC_ROUNDEVEN, f.convert(product))
    power = _polynomial(wide, wide.sub(product, wide.convert(whole)), _EXP2_SERIES)
    return f.convert(wide.apply(op.G_FLDEXP, power, b.apply(op.G_FPTOSI, whole)))


def _polynomial(f: FloatMath, x: VReg, coefficients: Sequence[float]) -> VReg:
    total = f.value(coefficients[-1])
    for coefficient in reversed(coefficients[:-1]):
        total = f.fma(total, x, coefficient)
    return total
