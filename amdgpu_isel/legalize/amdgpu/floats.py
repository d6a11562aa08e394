"""Rules for floating-point arithmetic, rounding and conversions."""

from __future__ import annotations

import math

from amdgpu_isel.legalize import mutations as to
from amdgpu_isel.legalize import predicates as when
from amdgpu_isel.legalize.amdgpu import shapes
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.float_math import FloatMath, format_of
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.types import Type, s1, s16, s32, s64, v2s16, v2s32
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget


def float_types(subtarget: Subtarget) -> list[Type]:
    """The scalar types that the chip computes in, narrowest first."""
    return [s16, s32, s64] if subtarget.has("16-bit-insts") else [s32, s64]


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    _declare_arithmetic(rules, subtarget, options)
    _declare_comparisons(rules, subtarget, options)
    _declare_rounding(rules, subtarget)
    _declare_conversions(rules, subtarget)


def _declare_arithmetic(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    scalars = float_types(subtarget)
    packed = [v2s32] * subtarget.has("packed-fp32-ops") + [v2s16] * subtarget.has("vop3p")
    rules.on(op.G_FCONSTANT).legal_for([s16, s32, s64]).clamp_scalar(0, s16, s64)

    plain = rules.on(op.G_FADD, op.G_FMUL, op.G_FCANONICALIZE, op.G_STRICT_FADD, op.G_STRICT_FMUL)
    fused = rules.on(op.G_FMA, op.G_STRICT_FMA)
    for arithmetic in (plain, fused):
        arithmetic.legal_for(scalars + packed)
        for pair in packed:
            arithmetic.max_elements_strict(0, pair)
        arithmetic.scalarize(0)
    plain.min_scalar(0, scalars[0])
    # As a float, a product of halves plus a tiny addend could round to a tie between two halves.
    fused.widen_scalar_if(when.type_is(0, s16), to.change_to(0, s64))

    # Without an instruction of its own, a subtraction adds a negated source.
    subtract = rules.on(op.G_FSUB, op.G_STRICT_FSUB).legal_for(scalars[:-1])
    subtract.lower_for([s16, s64, v2s16])
    for pair in () if options.like_llc else packed:
        subtract.lower_for([pair]).max_elements_strict(0, pair)
    subtract.scalarize(0)
    signs = rules.on(op.G_FNEG, op.G_FABS).legal_for([s16, s32, s64, v2s16])
    signs.max_elements_strict(0, v2s16).scalarize(0).lower_if(when.scalar_wider_than(0, 64))
    rules.on(op.G_FCOPYSIGN).lower()

    with_mad = [s32] * subtarget.has("mad-mac-f32-insts") + [s16] * subtarget.has("mad-f16")
    rules.on(op.G_FMAD).custom_for(with_mad, _keep_mad_if_flushing).scalarize(0).lower()

    scaling = rules.on(op.G_FLDEXP, op.G_STRICT_FLDEXP).legal_for([(s32, s32), (s64, s32)])
    scaling.scalarize(0).min_scalar(0, scalars[0])
    if s16 in scalars:
        is_too_wide = when.all_of(when.type_is(0, s16), when.scalar_wider_than(1, 16))
        scaling.legal_for([(s16, s16)]).narrow_scalar_if(is_too_wide, to.change_to(1, s16))
    scaling.clamp_scalar(1, s32, s32)
    rules.on(op.G_FFREXP).custom_for(scalars, _split_exponent).scalarize(0).min_scalar(0, s32)


def _declare_comparisons(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    scalars = float_types(subtarget)
    compare = rules.on(op.G_FCMP).legal_for_product([s1], scalars)
    if subtarget.has("salu-float"):
        compare.legal_for_product([s32], [s16, s32])
    compare.min_scalar(1, s32).scalarize(0)
    rules.on(op.G_IS_FPCLASS).legal_for_product([s1], scalars).scalarize(0).lower()

    has_pairs = subtarget.has("vop3p")
    native = scalars + [v2s16] * has_pairs
    ieee = rules.on(op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE).legal_for(native)
    numbers = rules.on(op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUMNUM, op.G_FMAXIMUMNUM)
    for family in (ieee, numbers.custom_for(native, _quiet_operands_in_ieee_mode)):
        if has_pairs:
            family.more_elements_if(shapes.is_small_odd_vector(0), shapes.one_more_element(0))
            family.max_elements(0, v2s16)
        family.min_scalar(0, scalars[0]).scalarize(0)

    propagating = rules.on(op.G_FMINIMUM, op.G_FMAXIMUM)
    if subtarget.has("ieee-min-max"):
        propagating.legal_for(native).max_elements(0, v2s16).scalarize(0)
    elif has_pairs:
        propagating.lower_for([v2s16]).max_elements_strict(0, v2s16).scalarize(0).lower()
    else:
        propagating.scalarize(0).min_scalar(0, s32 if options.like_llc else scalars[0]).lower()


def _declare_rounding(rules: RuleSet, subtarget: Subtarget) -> None:
    scalars = float_types(subtarget)
    native = scalars if subtarget.has("round-f64") else scalars[:-1]
    truncate = rules.on(op.G_INTRINSIC_TRUNC).legal_for(native).custom_for([s64], _truncate_double)
    others = rules.on(op.G_FFLOOR, op.G_FCEIL, op.G_INTRINSIC_ROUNDEVEN).legal_for(native)
    for family in (truncate, others.lower_for([s64])):
        family.scalarize(0).min_scalar(0, scalars[0])
    rules.on(
        *(op.G_INTRINSIC_ROUND, op.G_FRINT, op.G_FNEARBYINT, op.G_FMODF),
        *(op.G_LROUND, op.G_LLROUND, op.G_INTRINSIC_LRINT, op.G_INTRINSIC_LLRINT),
    ).scalarize(0).lower()


def _declare_conversions(rules: RuleSet, subtarget: Subtarget) -> None:
    truncate = rules.on(op.G_FPTRUNC).legal_for([(s32, s64), (s16, s32)])
    if subtarget.has("cvt-pk-f16-f32-inst"):
        truncate.legal_for([(v2s16, v2s32)]).max_elements(0, v2s16)
    truncate.scalarize(0).lower()
    rules.on(op.G_INTRINSIC_FPTRUNC_ROUND).legal_for([s16, s32]).scalarize(0)
    (
        rules.on(op.G_FPEXT)
        .legal_for([(s64, s32), (s32, s16)])
        .narrow_scalar_for([(s64, s16)], to.change_to(0, s32))
        .scalarize(0)
    )
    halves = [(s16, s16)] * subtarget.has("16-bit-insts")
    (
        rules.on(op.G_SITOFP, op.G_UITOFP)
        .legal_for([(s32, s32), (s64, s32), (s16, s32), *halves])
        .lower_if(when.any_of(when.type_is(1, s1), when.scalar_wider_than(1, 64)))
        .custom_for([(s32, s64)], _long_to_float)
        .custom_for([(s64, s64)], _long_to_double)
        .min_scalar(1, s32)
        .min_scalar(0, s32)
        .scalarize(0)
        .widen_scalar_to_next_pow2(1)
    )
    to_integer = (
        rules.on(op.G_FPTOSI, op.G_FPTOUI)
        .legal_for([(s32, s32), (s32, s64), (s32, s16), *halves])
        .custom_for([(s64, s32), (s64, s64)], _float_to_long)
        .narrow_scalar_for([(s64, s16)], to.change_to(0, s32))
    )
    if not halves:
        to_integer.min_scalar(1, s32)
    to_integer.min_scalar(0, s32).widen_scalar_to_next_pow2(0, 32).scalarize(0).lower()
    rules.on(op.G_FPTOSI_SAT, op.G_FPTOUI_SAT).scalarize(0).custom(_saturating_conversion)


def _saturating_conversion(b: AMDGPUBuilder, instr: Instr) -> None:
    """The hardware's saturate to 32 bits, or from a half to 16. Fewer are held within those."""
    dest, x, bits = instr.defs[0], instr.uses[0], instr.defs[0].type.bits
    if b.like_llc or bits > 32 or x.type not in (s16, s32, s64):
        b.lower(instr)
        return
    native = s16 if x.type is s16 and bits <= 16 and b.subtarget.has("16-bit-insts") else s32
    if x.type is s16 and native is s32:
        x = b.build(op.G_FPEXT, s32, x)
    elif dest.type is native:
        return
    whole = b.build(instr.opcode, native, x)
    if dest.type is not native and instr.opcode is op.G_FPTOUI_SAT:
        whole = b.apply_constant(op.G_UMIN, whole, (1 << bits) - 1)
    elif dest.type is not native:
        whole = b.apply_constant(op.G_SMAX, whole, -1 << bits - 1)
        whole = b.apply_constant(op.G_SMIN, whole, (1 << bits - 1) - 1)
    b.resize(op.G_ANYEXT, dest, whole)


def _keep_mad_if_flushing(b: AMDGPUBuilder, instr: Instr) -> None:
    """V_MAD flushes denormals whatever the mode."""
    if not b.mode.flushes_denormals(instr.defs[0].type.bits):
        b.lower(instr)


def _quiet_operands_in_ieee_mode(b: AMDGPUBuilder, instr: Instr) -> None:
    if b.mode.ieee:
        b.lower(instr)


def _split_exponent(b: AMDGPUBuilder, instr: Instr) -> None:
    f, x = FloatMath.like(b, instr), instr.uses[0]
    integer = s16 if x.type is s16 else s32
    fraction = f.call("amdgcn.frexp.mant", x)
    exponent = f.of_type(integer).call("amdgcn.frexp.exp", x)
    if b.subtarget.has("fract-bug"):
        is_finite = f.compare("olt", f.plain.abs(x), math.inf)
        exponent = b.select(is_finite, exponent, b.constant(integer, 0))
        fraction = b.select(is_finite, fraction, x)
    b.copy(instr.defs[0], fraction)
    b.resize(op.G_SEXT, instr.defs[1], exponent)


def _truncate_double(b: AMDGPUBuilder, instr: Instr) -> None:
    """With the exponent e, the last 52 - e bits are worth less than one: shift them out and back.

    Below e = 0 that goes for all but the sign, and from e = 52 on, for none.
    """
    x, double = instr.uses[0], format_of(s64)
    _, high = b.unmerge(s32, x)
    start, length = b.constant(s32, double.fraction_bits - 32), b.constant(s32, 11)
    biased = b.apply(op.G_UBFX, high, start, length)
    places = b.apply(op.G_SUB, b.constant(s32, double.bias + double.fraction_bits), biased)
    is_below_one = b.icmp("sgt", places, b.constant(s32, double.fraction_bits))
    places = b.select(is_below_one, b.constant(s32, 63), b.apply_constant(op.G_SMAX, places, 0))
    b.build(op.G_SHL, instr.defs[0], b.apply(op.G_LSHR, x, places), places)


def _long_to_double(b: AMDGPUBuilder, instr: Instr) -> None:
    """Both halves convert exactly, so only their sum rounds."""
    f = FloatMath(b, s64)
    low, high = b.unmerge(s32, instr.uses[0])
    half_width = b.constant(s32, 32)
    high, low = f.apply(instr.opcode, high), f.apply(op.G_UITOFP, low)
    f.add(f.apply(op.G_FLDEXP, high, half_width), low, instr.defs[0])


def _long_to_float(b: AMDGPUBuilder, instr: Instr) -> None:
    """Shift the leading bits into the high half, convert that, and scale it back.

    Rounding to 24 digits needs the 25th, and whether any later one is set. The high half has 31 or
    more, so its last bit can stand for the whole low half.
    """
    source = instr.uses[0]
    low, high = b.unmerge(s32, source)
    half_width, one = b.constant(s32, 32), b.constant(s32, 1)
    if instr.opcode is op.G_SITOFP:
        # One sign bit must stay, which the low half supplies only if its top bit agrees.
        sign_position = b.constant(s32, 31)
        disagree = b.apply(op.G_ASHR, b.apply(op.G_XOR, low, high), sign_position)
        most = b.apply(op.G_ADD, half_width, disagree)
        spare = b.apply(op.G_SUB, b.apply(intrinsic("llvm.amdgcn.sffbh"), high), one)
        shift = b.apply(op.G_UMIN, spare, most)
    else:
        shift = b.apply(op.G_CTLZ, high)
    dropped, kept = b.unmerge(s32, b.apply(op.G_SHL, source, shift))
    rounded = b.apply(instr.opcode, b.apply(op.G_OR, kept, b.apply(op.G_UMIN, one, dropped)))
    b.build(op.G_FLDEXP, instr.defs[0], rounded, b.apply(op.G_SUB, half_width, shift))


def _float_to_long(b: AMDGPUBuilder, instr: Instr) -> None:
    """The high word is the floor of x / 2^32, and the low word is what that leaves.

    Scaling by a power of two is exact. So is the remainder of a double, which has at most 32
    digits, and that of a positive float, whose digits are some of its own.
    """
    dest, x = instr.defs[0], instr.uses[0]
    f = FloatMath(b, x.type, instr.flags)
    # Where no negative number is converted, a fraction may stay: the last conversion drops it.
    keeps_fraction = (instr.opcode is op.G_FPTOUI or x.type is s32) and not b.like_llc
    keeps_fraction &= x.type is s32 or b.subtarget.has("round-f64")
    whole = x if keeps_fraction else f.trunc(x)
    # The remainder of a negative number has more digits than a float holds.
    sign = None
    if instr.opcode is op.G_FPTOSI and x.type is s32:
        sign = b.apply_constant(op.G_ASHR, x, 31)
        whole = f.abs(whole)
    scale_down, scale_up = f.value(2.0**-32), f.value(-(2.0**32))
    scaled = f.mul(whole, scale_down)
    if x.type is s64 and not b.subtarget.has("round-f64"):
        # The fraction of a multiple of 2^-32 is exact, and clear of where V_FRACT goes wrong.
        quotient = f.sub(scaled, f.call("amdgcn.fract", scaled))
    else:
        quotient = f.trunc(scaled) if keeps_fraction else f.apply(op.G_FFLOOR, scaled)
    remainder = f.fma(quotient, scale_up, whole)
    high = b.build(op.G_FPTOUI if sign else instr.opcode, s32, quotient)
    low = b.build(op.G_FPTOUI, s32, remainder)
    if sign is None:
        b.merge(dest, [low, high])
    else:
        signs = b.merge(s64, [sign, sign])
        b.build(op.G_SUB, dest, b.apply(op.G_XOR, b.merge(s64, [low, high]), signs), signs)
