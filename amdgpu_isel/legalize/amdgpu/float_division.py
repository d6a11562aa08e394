"""Floating-point quotients and remainders, refined from the hardware's estimate of a reciprocal.

Two corrections do all the work. If `r` is 1/y but for a relative error e, then r + r(1 - yr) has
the error e^2. If `q` is near x/y, then q + r(x - yq) has its error times e. A fused multiply-add
gives both brackets without the cancellation that would lose them, and once `q` is within a unit in
the last place and `r` within half of one, the second correction rounds as x/y does.

The hardware has three instructions for the ends of the range. V_DIV_SCALE moves the operands to
where no step overflows, V_DIV_FMAS is the last correction with that scaling undone, and V_DIV_FIXUP
supplies the results for zeros, infinities and NaNs.
"""

from __future__ import annotations

from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder, hardware_field
from amdgpu_isel.legalize.amdgpu.floats import float_types
from amdgpu_isel.legalize.float_math import FloatMath, format_of
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import AFN, ARCP
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.types import s1, s16, s32, s64
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_DIV_SCALE = intrinsic("llvm.amdgcn.div.scale")
_FLOAT_DENORMAL_MODE = hardware_field("mode", 4, 2)
_KEEP_DENORMALS = 0b11
# A quotient of this many bits, computed in doubles, is off by less than a quarter.
_BITS_PER_REDUCTION = 48


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    scalars = float_types(subtarget)
    rules.on(op.G_FDIV).custom_for(scalars, _divide_floats).scalarize(0).min_scalar(0, scalars[0])
    rules.on(op.G_FREM).custom_for(scalars, _remainder).scalarize(0).min_scalar(0, scalars[0])
    rules.intrinsic_handlers(divide_fast=_divide_fast)


def _remainder(b: AMDGPUBuilder, instr: Instr) -> None:
    f, dest, (x, y) = FloatMath.like(b, instr), instr.defs[0], instr.uses
    if f.flags & AFN:
        f.fma(f.neg(f.trunc(f.apply(op.G_FDIV, x, y))), y, x, dest)
        return
    f = f.plain
    size, modulus = f.abs(x), f.abs(y)
    rest = f.select(f.compare("olt", size, modulus), size, _reduced(b, size, modulus))
    f.apply(op.G_FCOPYSIGN, rest, x, into=dest)


def _reduced(b: AMDGPUBuilder, x: VReg, y: VReg) -> VReg:
    """x modulo a y that is no larger, by long division of their fractions, 48 bits at a time.

    Each step moves what is left up, and takes off the nearest multiple of the modulus. That is
    exact, as the difference is below 1 and has no digit below 2^-53. There are steps enough for the
    widest gap between exponents; those that are not needed move nothing.
    """
    f, layout = FloatMath(b, s64), format_of(x.type)
    (rest, x_exponent), (modulus, y_exponent) = (
        b.emit(op.G_FFREXP, (s64, s32), (f.convert(each),)).defs for each in (x, y)
    )
    inverse, negated = f.apply(op.G_FDIV, 1.0, modulus), f.neg(modulus)
    gap = b.apply(op.G_SUB, x_exponent, y_exponent)
    for _ in range(0, 2 * layout.bias + layout.fraction_bits, _BITS_PER_REDUCTION):
        places = b.apply_constant(op.G_SMIN, gap, _BITS_PER_REDUCTION)
        gap, rest = b.apply(op.G_SUB, gap, places), f.apply(op.G_FLDEXP, rest, places)
        rest = f.fma(f.apply(op.G_INTRINSIC_ROUNDEVEN, f.mul(rest, inverse)), negated, rest)
    rest = f.select(f.compare("olt", rest, 0.0), f.add(rest, modulus), rest)
    return f.of_type(x.type).convert(f.apply(op.G_FLDEXP, rest, y_exponent))


class _Divisor:
    """A denominator with an estimate of its reciprocal, and the two corrections."""

    def __init__(self, f: FloatMath, negated: VReg, inverse: VReg) -> None:
        self._f, self._negated, self.inverse = f, negated, inverse

    def residual(self, x: VReg, quotient: VReg) -> VReg:
        return self._f.fma(self._negated, quotient, x)

    def refine_inverse(self, one: VReg) -> None:
        self.inverse = self._f.fma(self.residual(one, self.inverse), self.inverse, self.inverse)

    def refined(self, x: VReg, quotient: VReg, into: VReg | None = None) -> VReg:
        return self._f.fma(self.residual(x, quotient), self.inverse, quotient, into)


def _divide_floats(b: AMDGPUBuilder, instr: Instr) -> None:
    f, dest, (x, y) = FloatMath.like(b, instr), instr.defs[0], instr.uses
    if f.type is s64:
        (_divide_doubles_roughly if f.flags & AFN else _divide_doubles)(b, f, dest, x, y)
        return
    # The reciprocal of a half is as good as exact.
    source = x.definition
    numerator = source.uses[0].value if source and source.opcode is op.G_FCONSTANT else None
    if numerator in (1.0, -1.0) and (f.flags & AFN or f.type is s16):
        f.call("amdgcn.rcp", y if numerator == 1 else f.neg(y), into=dest)
    elif f.flags & AFN or (f.flags & ARCP and f.type is s16):
        f.mul(x, f.call("amdgcn.rcp", y), dest)
    else:
        (_divide_halves if f.type is s16 else _divide_singles)(b, f, dest, x, y)


def _divide_halves(b: AMDGPUBuilder, half: FloatMath, dest: VReg, x: VReg, y: VReg) -> None:
    """One correction, in floats, is enough if its residual is exact.

    A quotient of two 11-bit numbers is either a tie between two halves, or further than 2^-23 of
    itself from one. The corrected float is exact in the first case, and within about 2^-24 in the
    second. A residual that is not fused is rounded as well, which may carry the float onto a tie.
    """
    f, chip = half.of_type(s32), b.subtarget
    mad = op.G_FMAD if chip.has("mad-mac-f32-insts") else op.G_FMA
    wide_x, wide_y = f.convert(x), f.convert(y)
    negated = f.plain.neg(wide_y)
    inverse = f.call("amdgcn.rcp", wide_y)
    quotient = f.mul(wide_x, inverse)
    if not b.like_llc and (mad is op.G_FMA or chip.has("fast-fmaf")):
        # The sum must round to a float. A mixed-precision FMA might go straight to a half.
        correction = f.plain.mul(f.fma(negated, quotient, wide_x), inverse)
        quotient = f.plain.add(correction, quotient)
    else:
        quotient = f.apply(mad, f.apply(mad, negated, quotient, wide_x), inverse, quotient)
        # The sign and the exponent of a second correction are enough to leave the tie.
        correction = f.mul(f.apply(mad, negated, quotient, wide_x), inverse)
        quotient = f.add(b.apply_constant(op.G_AND, correction, 0xFF800000), quotient)
    half.call("amdgcn.div.fixup", half.convert(quotient), y, x, into=dest)


def _scaled(
    b: AMDGPUBuilder, f: FloatMath, x: VReg, y: VReg, *, numerator: bool
) -> tuple[VReg, VReg]:
    """An operand moved away from the ends of the range, and whether the quotient is scaled."""
    value, is_scaled = b.emit(_DIV_SCALE, (f.type, s1), (x, y, int(numerator)), f.flags).defs
    return value, is_scaled


def _denormal_setting(b: AMDGPUBuilder, bits: int) -> int:
    keeps_inputs, keeps_results = b.mode.denormals(bits)
    return keeps_inputs | keeps_results << 1


def _set_float_denormals(b: AMDGPUBuilder, setting: int) -> None:
    if b.subtarget.has("denorm-mode-inst"):
        b.machine("S_DENORM_MODE", (), (setting | _denormal_setting(b, 64) << 2,))
    else:
        b.machine("S_SETREG_IMM32_B32", (), (setting, _FLOAT_DENORMAL_MODE))


def _divide_singles(b: AMDGPUBuilder, f: FloatMath, dest: VReg, x: VReg, y: VReg) -> None:
    one = f.value(1.0)
    denominator, _ = _scaled(b, f, x, y, numerator=False)
    numerator, is_scaled = _scaled(b, f, x, y, numerator=True)
    inverse = f.call("amdgcn.rcp", denominator)
    divisor = _Divisor(f, f.neg(denominator), inverse)

    # The residuals may be denormal.
    setting = _denormal_setting(b, 32)
    if setting != _KEEP_DENORMALS:
        _set_float_denormals(b, _KEEP_DENORMALS)
    divisor.refine_inverse(one)
    quotient = divisor.refined(numerator, f.mul(numerator, divisor.inverse))
    residual = divisor.residual(numerator, quotient)
    if setting != _KEEP_DENORMALS:
        _set_float_denormals(b, setting)

    quotient = f.call("amdgcn.div.fmas", residual, divisor.inverse, quotient, is_scaled)
    f.call("amdgcn.div.fixup", quotient, y, x, into=dest)


def _divide_doubles(b: AMDGPUBuilder, f: FloatMath, dest: VReg, x: VReg, y: VReg) -> None:
    """The estimate of the reciprocal is only as good as a float, so it is refined twice."""
    one = f.value(1.0)
    denominator, _ = _scaled(b, f, x, y, numerator=False)
    negated = f.neg(denominator)
    inverse = f.call("amdgcn.rcp", denominator)
    inverse = f.fma(inverse, f.fma(negated, inverse, one), inverse)
    error = f.fma(negated, inverse, one)
    numerator, is_scaled = _scaled(b, f, x, y, numerator=True)
    inverse = f.fma(inverse, error, inverse)
    quotient = f.mul(numerator, inverse)
    residual = f.fma(negated, quotient, numerator)

    if not b.subtarget.has("usable-div-scale-condition"):
        # The quotient is scaled when just one of the operands was.
        x_high, y_high, denominator_high, numerator_high = (
            b.unmerge(s32, value)[1] for value in (x, y, denominator, numerator)
        )
        kept = b.icmp("eq", x_high, numerator_high), b.icmp("eq", y_high, denominator_high)
        is_scaled = b.apply(op.G_XOR, *kept)
    quotient = f.call("amdgcn.div.fmas", residual, inverse, quotient, is_scaled)
    f.call("amdgcn.div.fixup", quotient, y, x, into=dest)


def _divide_doubles_roughly(
    b: AMDGPUBuilder, flagged: FloatMath, dest: VReg, x: VReg, y: VReg
) -> None:
    f = flagged.plain
    negated, one = f.neg(y), f.value(1.0)
    divisor = _Divisor(f, negated, flagged.call("amdgcn.rcp", y))
    for _ in range(2):
        divisor.refine_inverse(one)
    divisor.refined(x, f.mul(x, divisor.inverse), dest)


def _divide_fast(b: AMDGPUBuilder, instr: Instr) -> None:
    """A huge denominator is scaled down, or its reciprocal would be flushed to zero."""
    f, (x, y) = FloatMath.like(b, instr), instr.uses
    magnitude = f.abs(y)
    huge, small, one = map(f.value, (2.0**96, 2.0**-32, 1.0))
    scale = f.select(f.compare("ogt", magnitude, huge), small, one)
    f.mul(scale, f.mul(x, f.call("amdgcn.rcp", f.mul(y, scale))), instr.defs[0])
