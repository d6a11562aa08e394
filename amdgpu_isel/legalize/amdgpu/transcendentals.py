"""Square roots, logarithms, exponentials and sines, built on the hardware's approximations.

The 32-bit approximations flush denormals, so a small input is scaled up first. Constants that
come in pairs sum to more digits than one float holds.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.amdgpu.floats import float_types
from amdgpu_isel.legalize.float_math import POSITIVE_INFINITY, ZERO, FloatMath, format_of
from amdgpu_isel.legalize.query import require
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import AFN, CONTRACT, NINF, NNAN
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import s1, s16, s32, s64
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_hex = float.fromhex
_HIGH_DIGITS = 0xFFFFF000  # two floats with only these digits multiply exactly
_NEVER_DENORMAL = {
    "G_FSQRT",
    *(f"llvm.amdgcn.{name}" for name in ("frexp.mant", "log", "log.clamp", "exp2", "sqrt")),
}
_BASE_2_INTRINSICS = {op.G_FLOG2: "amdgcn.log", op.G_FEXP2: "amdgcn.exp2"}


class _Factor(NamedTuple):
    """A constant, and two ways to split it: for fused multiply-adds, and with a short head."""

    value: float
    fused: tuple[float, float]
    unfused: tuple[float, float]


class _Exponential(NamedTuple):
    """`factor` is log2 of the base. A result is zero below `least`, and infinite above `most`.

    Below `small` it is denormal: `shift` is then added to the input, and `unshift` undoes that.
    """

    factor: _Factor
    least: float
    most: float
    small: float
    shift: float
    unshift: float


_LOGARITHMS = {
    op.G_FLOG: _Factor(
        math.log(2),
        (_hex("0x1.62e42ep-1"), _hex("0x1.efa39ep-25")),
        (_hex("0x1.62e000p-1"), _hex("0x1.0bfbe8p-15")),
    ),
    op.G_FLOG10: _Factor(
        math.log10(2),
        (_hex("0x1.344134p-2"), _hex("0x1.09f79ep-26")),
        (_hex("0x1.344000p-2"), _hex("0x1.3509f6p-18")),
    ),
}
_EXPONENTIALS = {
    op.G_FEXP: _Exponential(
        _Factor(
            math.log2(math.e),
            (_hex("0x1.715476p+0"), _hex("0x1.4ae0bep-26")),
            (_hex("0x1.714000p+0"), _hex("0x1.47652ap-12")),
        ),
        least=_hex("-0x1.9d1da0p+6"),
        most=_hex("0x1.62e430p+6"),
        small=_hex("-0x1.5d58a0p+6"),
        shift=64.0,
        unshift=math.exp(-64),
    ),
    op.G_FEXP10: _Exponential(
        _Factor(
            math.log2(10),
            (_hex("0x1.a934f0p+1"), _hex("0x1.2f346ep-24")),
            (_hex("0x1.a92000p+1"), _hex("0x1.4f0978p-11")),
        ),
        least=_hex("-0x1.66d3e8p+5"),
        most=_hex("0x1.344136p+5"),
        small=_hex("-0x1.2f7030p+5"),
        shift=32.0,
        unshift=1e-32,
    ),
}


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    scalars = float_types(subtarget)
    narrowest, native_half = scalars[0], scalars[:-2]
    (
        rules.on(op.G_FSQRT)
        .legal_for(native_half)
        .custom_for([s16], _half_by_way_of_float)
        .custom_for([s32], _float_square_root)
        .custom_for([s64], _double_square_root)
        .scalarize(0)
    )
    for opcode, handler in ((op.G_FLOG2, _log2), (op.G_FEXP2, _exp2)):
        base_2 = rules.on(opcode).legal_for(native_half).custom_for([s16], _half_by_way_of_float)
        base_2.custom_for([s32], handler).scalarize(0)
    rules.on(*_LOGARITHMS).custom_for([s16, s32], _logarithm).scalarize(0)
    rules.on(*_EXPONENTIALS).custom_for([s16, s32], _exponential).scalarize(0)
    rules.on(op.G_FSIN, op.G_FCOS).custom_for(scalars, _sine).scalarize(0).min_scalar(0, narrowest)
    if not subtarget.has("legacy-transcendentals"):
        rules.on_intrinsic("llvm.amdgcn.rsq.clamp", _clamped_reciprocal_root)


def _denormal_modes(b: AMDGPUBuilder) -> list[str]:
    """For results first and inputs last. The attributes decide, as in llc, and not the header."""
    attributes = b.function.ir.attributes
    modes = attributes.get("denormal-fp-math-f32") or attributes.get("denormal-fp-math", "")
    return modes.split(",")


def _may_be_denormal(b: AMDGPUBuilder, x: VReg) -> bool:
    if _denormal_modes(b)[-1] == "preserve-sign":
        return False
    source = x.definition
    if source is None:
        return True
    is_from_half = source.opcode is op.G_FPEXT and source.uses[0].type is s16
    return not (
        is_from_half or source.opcode is op.G_FFREXP or source.opcode.name in _NEVER_DENORMAL
    )


def _half_by_way_of_float(b: AMDGPUBuilder, instr: Instr) -> None:
    """No half is a denormal float, and the approximation has digits to spare."""
    f = FloatMath(b, s32, instr.flags)
    result = f.call(_BASE_2_INTRINSICS.get(instr.opcode, "amdgcn.sqrt"), f.convert(instr.uses[0]))
    f.of_type(s16).convert(result, instr.defs[0])


def _float_square_root(b: AMDGPUBuilder, instr: Instr) -> None:
    f, dest, x = FloatMath.like(b, instr), instr.defs[0], instr.uses[0]
    if instr.flags & AFN:
        f.call("amdgcn.sqrt", x, into=dest)
        return
    is_small = f.compare("ogt", 2.0**-96, x)
    scaled = f.select(is_small, f.mul(x, 2.0**32), x)
    if _may_be_denormal(b, x):
        # The estimate is off by at most one place: the residuals of its neighbours say which way.
        root = f.call("amdgcn.sqrt", scaled)
        below = b.apply_constant(op.G_ADD, root, -1)
        residual_below = f.fma(f.neg(below), root, scaled)
        above = b.apply_constant(op.G_ADD, root, 1)
        residual_above = f.fma(f.neg(above), root, scaled)
        root = f.select(f.compare("ole", residual_below, 0.0), below, root)
        root = f.select(f.compare("ogt", residual_above, 0.0), above, root)
    else:
        reciprocal = f.plain.call("amdgcn.rsq", scaled)
        root = f.mul(scaled, reciprocal)
        half_reciprocal = f.mul(reciprocal, 0.5)
        error = f.fma(f.neg(half_reciprocal), root, 0.5)
        half_reciprocal = f.fma(half_reciprocal, error, half_reciprocal)
        root = _newton_step(f, scaled, f.fma(root, error, root), half_reciprocal)
    root = f.select(is_small, f.mul(root, 2.0**-16), root)
    f.select(_is_own_root(b, scaled), scaled, root, dest)


def _double_square_root(b: AMDGPUBuilder, instr: Instr) -> None:
    """One step of Goldschmidt's iteration, and two of Newton's."""
    flagged, x = FloatMath.like(b, instr), instr.uses[0]
    f = flagged.plain
    threshold, zero = f.value(2.0**-767), b.constant(s32, 0)
    is_small = f.compare("olt", x, threshold)
    scaled = flagged.apply(op.G_FLDEXP, x, b.select(is_small, b.constant(s32, 256), zero))

    reciprocal = f.call("amdgcn.rsq", scaled)
    half_reciprocal = f.mul(reciprocal, 0.5)
    root = f.mul(scaled, reciprocal)
    error = f.fma(f.neg(half_reciprocal), root, 0.5)
    root = f.fma(root, error, root)
    half_reciprocal = f.fma(half_reciprocal, error, half_reciprocal)
    for _ in range(2):
        root = _newton_step(f, scaled, root, half_reciprocal)

    root = flagged.apply(op.G_FLDEXP, root, b.select(is_small, b.constant(s32, -128), zero))
    flagged.select(_is_own_root(b, scaled), scaled, root, instr.defs[0])


def _newton_step(f: FloatMath, x: VReg, root: VReg, half_reciprocal: VReg) -> VReg:
    return f.fma(f.fma(f.neg(root), root, x), half_reciprocal, root)


def _is_own_root(b: AMDGPUBuilder, x: VReg) -> VReg:
    return b.build(op.G_IS_FPCLASS, s1, x, ZERO | POSITIVE_INFINITY)


def _clamped_reciprocal_root(b: AMDGPUBuilder, instr: Instr) -> None:
    f = FloatMath.like(b, instr)
    require(f.type in (s32, s64))
    largest = format_of(f.type).largest
    minimum = op.G_FMINNUM_IEEE if b.mode.ieee else op.G_FMINNUM
    maximum = op.G_FMAXNUM_IEEE if b.mode.ieee else op.G_FMAXNUM
    bounded = f.apply(minimum, f.call("amdgcn.rsq", instr.uses[0]), largest)
    f.apply(maximum, bounded, -largest, into=instr.defs[0])


def _scaled_log2(
    b: AMDGPUBuilder, f: FloatMath, x: VReg, unscaled_dest: VReg | None = None
) -> tuple[VReg, VReg | None]:
    """The logarithm, and the condition under which it is too large by 32, if it ever is."""
    if not _may_be_denormal(b, x):
        return f.call("amdgcn.log", x, into=unscaled_dest), None
    is_scaled = f.plain.compare("olt", x, 2.0**-126)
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
        f.mul(f.apply(op.G_FLOG2, x), factor.value, dest)
    else:
        wide, result = f.of_type(s32), b.function.new_register(s32)
        _rough_logarithm(b, wide, result, wide.plain.convert(x), factor)
        f.plain.convert(result, dest)


def _rough_logarithm(b: AMDGPUBuilder, f: FloatMath, dest: VReg, x: VReg, factor: _Factor) -> None:
    log2, is_scaled = _scaled_log2(b, f, x)
    if is_scaled is None:
        f.mul(log2, factor.value, dest)
    else:
        multiply_add = f.fma if b.subtarget.has("fast-fmaf") else f.mul_add
        multiply_add(log2, factor.value, f.select(is_scaled, -32 * factor.value, 0.0), dest)


def _exact_logarithm(b: AMDGPUBuilder, f: FloatMath, dest: VReg, x: VReg, factor: _Factor) -> None:
    log2, is_scaled = _scaled_log2(b, f, x)
    exact = f.without(CONTRACT)  # fusing would spoil the correction terms
    if b.subtarget.has("fast-fmaf"):
        head, tail = map(f.value, factor.fused)
        product = exact.mul(log2, head)
        error = exact.fma(log2, head, exact.neg(product))
        result = exact.add(product, exact.fma(log2, tail, error))
    else:
        head, tail = map(f.value, factor.unfused)
        high = b.apply_constant(op.G_AND, log2, _HIGH_DIGITS)
        low = f.sub(log2, high)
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
        f.sub(result, f.select(is_scaled, 32 * factor.value, zero), dest)


def _exp2(b: AMDGPUBuilder, instr: Instr) -> None:
    f, dest, x = FloatMath.like(b, instr), instr.defs[0], instr.uses[0]
    if _keeps_denormal_results(b, x):
        is_small = f.compare("olt", x, -126.0)
        power = f.call("amdgcn.exp2", f.add(x, f.select(is_small, 64.0, 0.0)))
        f.mul(power, f.select(is_small, 2.0**-64, 1.0), dest)
    else:
        f.call("amdgcn.exp2", x, into=dest)


def _keeps_denormal_results(b: AMDGPUBuilder, x: VReg) -> bool:
    return x.type is s32 and _denormal_modes(b)[0] != "preserve-sign"


def _exponential(b: AMDGPUBuilder, instr: Instr) -> None:
    f, dest, x = FloatMath.like(b, instr), instr.defs[0], instr.uses[0]
    base = _EXPONENTIALS[instr.opcode]
    if instr.flags & AFN:
        _rough_exponential(b, instr, base)
    elif f.type is s16:
        wide = f.of_type(s32)
        f.convert(wide.call("amdgcn.exp2", wide.mul(wide.convert(x), base.factor.fused[0])), dest)
    else:
        b.copy(dest, _exact_exponential(b, f, x, base))


def _rough_exponential(b: AMDGPUBuilder, instr: Instr, base: _Exponential) -> None:
    f, dest, x = FloatMath.like(b, instr), instr.defs[0], instr.uses[0]
    is_base_10 = instr.opcode is op.G_FEXP10

    def exp2(exponent: VReg, into: VReg | None = None) -> VReg:
        if f.type is s32:
            return f.call("amdgcn.exp2", exponent, into=into)
        return f.apply(op.G_FEXP2, exponent, into=into)

    def power(exponent: VReg, into: VReg | None = None) -> VReg:
        if not is_base_10:
            return exp2(f.mul(exponent, base.factor.value), into)
        head, tail = map(f.value, base.factor.unfused)
        correction = exp2(f.mul(exponent, tail))
        return f.mul(exp2(f.mul(exponent, head)), correction, into)

    if not _keeps_denormal_results(b, x):
        power(x, dest)
        return
    choice = f.plain if is_base_10 else f
    is_small = choice.compare("olt", x, base.small)
    result = power(choice.select(is_small, f.add(x, base.shift), x))
    choice.select(is_small, f.mul(result, base.unshift), result, dest)


def _exact_exponential(b: AMDGPUBuilder, f: FloatMath, x: VReg, base: _Exponential) -> VReg:
    """Split `x * log2(base)` into an integer, for ldexp, and a small and exact rest, for exp2."""
    if b.subtarget.has("fast-fmaf"):
        head, tail = base.factor.fused
        product = f.mul(x, head)
        error = f.fma(x, head, f.neg(product))
        error = f.fma(x, tail, error)
    else:
        head, tail = base.factor.unfused
        high = b.apply_constant(op.G_AND, x, _HIGH_DIGITS)
        low = f.sub(x, high)
        product = f.mul(high, head)
        error = f.mul_add(high, tail, f.mul_add(low, head, f.mul(low, tail)))
    whole = f.apply(op.G_INTRINSIC_ROUNDEVEN, product)
    rest = f.add(f.without(CONTRACT).sub(product, whole), error)
    exponent = b.build(op.G_FPTOSI, s32, whole)
    result = f.apply(op.G_FLDEXP, f.call("amdgcn.exp2", rest), exponent)

    least, zero = f.value(base.least), f.value(0.0)
    result = f.plain.select(f.plain.compare("olt", x, least), zero, result)
    if f.flags & NINF:
        return result
    return f.select(f.plain.compare("ogt", x, base.most), math.inf, result)


def _sine(b: AMDGPUBuilder, instr: Instr) -> None:
    """The hardware measures angles in turns."""
    f = FloatMath.like(b, instr)
    turns = f.mul(instr.uses[0], 1 / math.tau)
    if b.subtarget.has("trig-reduced-range"):
        turns = f.call("amdgcn.fract", turns)
    f.call("amdgcn.sin" if instr.opcode is op.G_FSIN else "amdgcn.cos", turns, into=instr.defs[0])
