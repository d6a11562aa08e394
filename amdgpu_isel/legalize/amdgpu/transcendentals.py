"""Logarithms, exponentials and sines, from the hardware's approximations to base 2 and in turns.

Those are good to a unit in the last place, but flush denormals. So two things are left to do: to
keep away from denormals by scaling, and to change the base without losing digits.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from amdgpu_isel.legalize.amdgpu.approximations import (
    half_by_way_of_float,
    keeps_denormal_results,
    may_be_denormal,
)
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.amdgpu.floats import float_types
from amdgpu_isel.legalize.float_math import FloatMath
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import AFN, CONTRACT, NINF, NNAN
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import s16, s32
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_DIGITS = 24
_HALF_THE_DIGITS = _DIGITS // 2  # two floats with only so many multiply exactly
_LEAST_EXPONENT, _LEAST_NORMAL_EXPONENT, _OVERFLOW_EXPONENT = -149, -126, 128


def _leading_digits(value: float, count: int) -> float:
    fraction, exponent = math.frexp(value)
    return math.ldexp(math.trunc(fraction * 2**count), exponent - count)


def _head_and_tail(value: float, head_digits: int) -> tuple[float, float]:
    """Two floats whose sum has more digits of `value` than one can hold."""
    head = _leading_digits(value, head_digits)
    return head, _leading_digits(value - head, _DIGITS)


class _Base(NamedTuple):
    """The base of an exponential. Adding `shift` to an input lifts a denormal result clear."""

    value: float
    shift: float

    @property
    def log2(self) -> float:
        return math.log2(self.value)

    def input_for(self, power_of_two: int) -> float:
        return power_of_two / self.log2


# What turns a logarithm to base 2 into each of the others.
_LOGARITHMS = {op.G_FLOG: math.log(2), op.G_FLOG10: math.log10(2)}
_EXPONENTIALS = {op.G_FEXP: _Base(math.e, 64.0), op.G_FEXP10: _Base(10.0, 32.0)}


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    scalars = float_types(subtarget)
    narrowest, native_half = scalars[0], scalars[:-2]
    for opcode, handler in ((op.G_FLOG2, _log2), (op.G_FEXP2, _exp2)):
        base_2 = rules.on(opcode).legal_for(native_half).custom_for([s16], half_by_way_of_float)
        base_2.custom_for([s32], handler).scalarize(0)
    rules.on(*_LOGARITHMS).custom_for([s16, s32], _logarithm).scalarize(0)
    rules.on(*_EXPONENTIALS).custom_for([s16, s32], _exponential).scalarize(0)
    rules.on(op.G_FSIN, op.G_FCOS).custom_for(scalars, _sine).scalarize(0).min_scalar(0, narrowest)
    rules.on(op.G_FSINCOS).lower()


def _halves(b: AMDGPUBuilder, f: FloatMath, x: VReg) -> tuple[VReg, VReg]:
    """Two floats that sum to x, each with half the digits, for where a fused product is slow."""
    high = b.apply_constant(op.G_AND, x, -1 << _HALF_THE_DIGITS)
    return high, f.sub(x, high)


def _scaled_log2(
    b: AMDGPUBuilder, f: FloatMath, x: VReg, unscaled_dest: VReg | None = None
) -> tuple[VReg, VReg | None]:
    """The logarithm, and the condition under which it is too large by 32, if it ever is."""
    if not may_be_denormal(b, x):
        return f.call("amdgcn.log", x, into=unscaled_dest), None
    is_scaled = f.plain.compare("olt", x, 2.0**_LEAST_NORMAL_EXPONENT)
    return f.call("amdgcn.log", f.mul(x, f.select(is_scaled, 2.0**32, 1.0))), is_scaled


def _log2(b: AMDGPUBuilder, instr: Instr) -> None:
    f, dest, x = FloatMath.like(b, instr), instr.defs[0], instr.uses[0]
    log2, is_scaled = _scaled_log2(b, f, x, dest)
    if is_scaled is not None:
        f.sub(log2, f.select(is_scaled, 32.0, 0.0), dest)


def _logarithm(b: AMDGPUBuilder, instr: Instr) -> None:
    f, dest, x = FloatMath.like(b, instr), instr.defs[0], instr.uses[0]
    factor = _LOGARITHMS[instr.opcode]
    if f.type is s32:
        (_rough_logarithm if instr.flags & AFN else _exact_logarithm)(b, f, dest, x, factor)
    elif b.subtarget.has("16-bit-insts"):
        f.mul(f.apply(op.G_FLOG2, x), factor, dest)
    else:
        wide, result = f.of_type(s32), b.function.new_register(s32)
        _rough_logarithm(b, wide, result, wide.plain.convert(x), factor)
        f.plain.convert(result, dest)


def _rough_logarithm(b: AMDGPUBuilder, f: FloatMath, dest: VReg, x: VReg, factor: float) -> None:
    log2, is_scaled = _scaled_log2(b, f, x)
    if is_scaled is None:
        f.mul(log2, factor, dest)
    else:
        multiply_add = f.fma if b.subtarget.has("fast-fmaf") else f.mul_add
        multiply_add(log2, factor, f.select(is_scaled, -32 * factor, 0.0), dest)


def _exact_logarithm(b: AMDGPUBuilder, f: FloatMath, dest: VReg, x: VReg, factor: float) -> None:
    """Multiply by a factor of 36 digits or more, adding the small terms first, so that only the
    last sum loses anything. An infinite logarithm would make those terms NaNs, and passes by.
    """
    log2, is_scaled = _scaled_log2(b, f, x)
    exact = f.without(CONTRACT)  # fusing would spoil the correction terms
    if b.subtarget.has("fast-fmaf"):
        head, tail = map(f.value, _head_and_tail(factor, _DIGITS))
        product = exact.mul(log2, head)
        error = exact.fma(log2, head, exact.neg(product))
        result = exact.add(product, exact.fma(log2, tail, error))
    else:
        head, tail = map(f.value, _head_and_tail(factor, _HALF_THE_DIGITS))
        high, low = _halves(b, f, log2)
        result = exact.mul(low, tail)
        for left, right in ((high, tail), (low, head), (high, head)):
            result = exact.mul_add(left, right, result)
    if ~f.flags & (NNAN | NINF):
        infinity = f.value(math.inf)
        result = f.select(f.compare("olt", f.plain.abs(log2), infinity), result, log2)
    if is_scaled is None:
        b.copy(dest, result)
    else:
        zero = f.value(0.0)
        f.sub(result, f.select(is_scaled, 32 * factor, zero), dest)


def _exp2(b: AMDGPUBuilder, instr: Instr) -> None:
    f, dest, x = FloatMath.like(b, instr), instr.defs[0], instr.uses[0]
    if keeps_denormal_results(b, x):
        is_small = f.compare("olt", x, _LEAST_NORMAL_EXPONENT)
        power = f.call("amdgcn.exp2", f.add(x, f.select(is_small, 64.0, 0.0)))
        f.mul(power, f.select(is_small, 2.0**-64, 1.0), dest)
    else:
        f.call("amdgcn.exp2", x, into=dest)


def _exponential(b: AMDGPUBuilder, instr: Instr) -> None:
    f, dest, x = FloatMath.like(b, instr), instr.defs[0], instr.uses[0]
    base = _EXPONENTIALS[instr.opcode]
    if instr.flags & AFN:
        _rough_exponential(b, instr, base)
    elif f.type is s16:
        wide = f.of_type(s32)
        f.convert(wide.call("amdgcn.exp2", wide.mul(wide.convert(x), base.log2)), dest)
    else:
        b.copy(dest, _exact_exponential(b, f, x, base))


def _rough_exponential(b: AMDGPUBuilder, instr: Instr, base: _Base) -> None:
    f, dest, x = FloatMath.like(b, instr), instr.defs[0], instr.uses[0]
    is_base_10 = instr.opcode is op.G_FEXP10

    def exp2(exponent: VReg, into: VReg | None = None) -> VReg:
        if f.type is s32:
            return f.call("amdgcn.exp2", exponent, into=into)
        return f.apply(op.G_FEXP2, exponent, into=into)

    def power(exponent: VReg, into: VReg | None = None) -> VReg:
        if not is_base_10:
            return exp2(f.mul(exponent, base.log2), into)
        head, tail = map(f.value, _head_and_tail(base.log2, _HALF_THE_DIGITS))
        correction = exp2(f.mul(exponent, tail))
        return f.mul(exp2(f.mul(exponent, head)), correction, into)

    if not keeps_denormal_results(b, x):
        power(x, dest)
        return
    choice = f.plain if is_base_10 else f
    is_small = choice.compare("olt", x, base.input_for(_LEAST_NORMAL_EXPONENT))
    result = power(choice.select(is_small, f.add(x, base.shift), x))
    choice.select(is_small, f.mul(result, base.value**-base.shift), result, dest)


def _exact_exponential(b: AMDGPUBuilder, f: FloatMath, x: VReg, base: _Base) -> VReg:
    """The power is 2^t, for t = x * log2(base), and an absolute error in t is a relative one in it.

    So t is computed as a product and that product's error. Taking the nearest integer off the first
    is exact, and makes room for the second. The integer goes to ldexp, which handles denormals.
    """
    if b.subtarget.has("fast-fmaf"):
        head, tail = _head_and_tail(base.log2, _DIGITS)
        product = f.mul(x, head)
        error = f.fma(x, head, f.neg(product))
        error = f.fma(x, tail, error)
    else:
        head, tail = _head_and_tail(base.log2, _HALF_THE_DIGITS)
        high, low = _halves(b, f, x)
        product = f.mul(high, head)
        error = f.mul_add(high, tail, f.mul_add(low, head, f.mul(low, tail)))
    whole = f.apply(op.G_INTRINSIC_ROUNDEVEN, product)
    rest = f.add(f.without(CONTRACT).sub(product, whole), error)
    exponent = b.build(op.G_FPTOSI, s32, whole)
    result = f.apply(op.G_FLDEXP, f.call("amdgcn.exp2", rest), exponent)

    least, zero = f.value(base.input_for(_LEAST_EXPONENT)), f.value(0.0)
    result = f.plain.select(f.plain.compare("olt", x, least), zero, result)
    if f.flags & NINF:
        return result
    return f.select(f.plain.compare("ogt", x, base.input_for(_OVERFLOW_EXPONENT)), math.inf, result)


def _sine(b: AMDGPUBuilder, instr: Instr) -> None:
    """The hardware measures angles in turns."""
    f = FloatMath.like(b, instr)
    turns = f.mul(instr.uses[0], 1 / math.tau)
    if b.subtarget.has("trig-reduced-range"):
        turns = f.call("amdgcn.fract", turns)
    f.call("amdgcn.sin" if instr.opcode is op.G_FSIN else "amdgcn.cos", turns, into=instr.defs[0])
