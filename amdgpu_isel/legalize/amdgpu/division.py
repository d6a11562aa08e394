"""Integer and floating-point division: each refines the hardware's estimate of a reciprocal."""

from __future__ import annotations

from amdgpu_isel.legalize.amdgpu.floats import float_types
from amdgpu_isel.legalize.amdgpu.legalizer import AMDGPULegalizer, hardware_field
from amdgpu_isel.legalize.float_math import FloatMath
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import AFN, ARCP
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode, intrinsic
from amdgpu_isel.mir.types import s1, s16, s32, s64
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_UNSIGNED = (op.G_UDIV, op.G_UREM, op.G_UDIVREM)
_SIGNED = (op.G_SDIV, op.G_SREM, op.G_SDIVREM)
_DIV_SCALE = intrinsic("llvm.amdgcn.div.scale")
_FLOAT_DENORMAL_MODE = hardware_field("mode", 4, 2)
_KEEP_DENORMALS = 0b11

_Halves = tuple[VReg, VReg]


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    for opcodes, handler in ((_UNSIGNED, _divide_unsigned), (_SIGNED, _divide_signed)):
        integers = rules.on(*opcodes).custom_for([s32, s64], handler)
        integers.clamp_scalar(0, s32, s64).widen_scalar_to_next_pow2(0, 32).scalarize(0)
    scalars = float_types(subtarget)
    rules.on(op.G_FDIV).custom_for(scalars, _divide_floats).scalarize(0).min_scalar(0, scalars[0])
    rules.on(op.G_FREM).custom_for(scalars, _remainder).scalarize(0).min_scalar(0, scalars[0])
    rules.on_intrinsic("llvm.amdgcn.fdiv.fast", _divide_fast)


# Integers.


def _results(instr: Instr) -> tuple[VReg | None, VReg | None]:
    """The registers for the quotient and for the remainder."""
    if len(instr.defs) == 2:
        return instr.defs[0], instr.defs[1]
    is_quotient = instr.opcode in (op.G_UDIV, op.G_SDIV)
    return (instr.defs[0], None) if is_quotient else (None, instr.defs[0])


def _divide_unsigned(b: AMDGPULegalizer, instr: Instr) -> None:
    x, y = instr.uses
    (_divide_words if x.type is s32 else _divide_longs)(b, x, y, *_results(instr))


def _divide_signed(b: AMDGPULegalizer, instr: Instr) -> None:
    ty = instr.defs[0].type
    sign_position = b.constant(s32, ty.bits - 1)
    signs = [b.apply(op.G_ASHR, value, sign_position) for value in instr.uses]
    sums = [b.apply(op.G_ADD, *pair) for pair in zip(instr.uses, signs, strict=True)]
    x, y = (b.apply(op.G_XOR, *pair) for pair in zip(sums, signs, strict=True))

    results = _results(instr)
    quotient, remainder = (dest and b.function.new_register(ty) for dest in results)
    (_divide_words if ty is s32 else _divide_longs)(b, x, y, quotient, remainder)
    if quotient:
        sign = b.apply(op.G_XOR, *signs)
        b.build(op.G_SUB, instr.defs[0], b.apply(op.G_XOR, quotient, sign), sign)
    if remainder:
        b.build(op.G_SUB, instr.defs[-1], b.apply(op.G_XOR, remainder, signs[0]), signs[0])


def _divide_words(
    b: AMDGPULegalizer, x: VReg, y: VReg, quotient_dest: VReg | None, remainder_dest: VReg | None
) -> None:
    # An estimate of 2^32 / y that is never too large, and then one step of Newton's iteration.
    f = FloatMath(b, s32)
    estimate = f.apply(op.G_AMDGPU_RCP_IFLAG, f.apply(op.G_UITOFP, y))
    inverse = b.apply(op.G_FPTOUI, f.mul(estimate, 2.0**32 - 512))
    error = b.apply(op.G_MUL, b.apply(op.G_SUB, b.constant(s32, 0), y), inverse)
    inverse = b.apply(op.G_ADD, inverse, b.apply(op.G_UMULH, inverse, error))

    # The quotient is now at most two too small.
    quotient = b.apply(op.G_UMULH, x, inverse)
    remainder = b.apply(op.G_SUB, x, b.apply(op.G_MUL, quotient, y))
    one = b.constant(s32, 1)
    for is_last in (False, True):
        is_short = b.icmp("uge", remainder, y)
        if quotient_dest:
            raised = b.apply(op.G_ADD, quotient, one)
            quotient = b.select(is_short, raised, quotient, quotient_dest if is_last else None)
        if remainder_dest or not is_last:
            lowered = b.apply(op.G_SUB, remainder, y)
            remainder = b.select(is_short, lowered, remainder, remainder_dest if is_last else None)


def _with_carry(b: AMDGPULegalizer, opcode: Opcode, *uses: VReg) -> _Halves:
    result, carry = b.emit(opcode, (s32, s1), uses).defs
    return result, carry


def _long_inverse(b: AMDGPULegalizer, y: VReg) -> _Halves:
    """An estimate of 2^64 / y that is never too large."""
    f = FloatMath(b, s32)
    low, high = (f.apply(op.G_UITOFP, half) for half in b.unmerge(s32, y))
    estimate = f.apply(op.G_AMDGPU_RCP_IFLAG, f.apply(op.G_FMAD, high, 2.0**32, low))
    inverse = f.mul(estimate, 2.0**64 - 2.0**42)
    high = f.trunc(f.mul(inverse, 2.0**-32))
    low = f.apply(op.G_FMAD, high, -(2.0**32), inverse)
    return b.apply(op.G_FPTOUI, low), b.apply(op.G_FPTOUI, high)


def _divide_longs(
    b: AMDGPULegalizer, x: VReg, y: VReg, quotient_dest: VReg | None, remainder_dest: VReg | None
) -> None:
    low, high = _long_inverse(b, y)
    inverse = b.merge(s64, [low, high])
    negated = b.apply(op.G_SUB, b.constant(s64, 0), y)
    for is_last in (False, True):
        error = b.apply(op.G_MUL, negated, inverse)
        step_low, step_high = b.unmerge(s32, b.apply(op.G_UMULH, inverse, error))
        if is_last:
            zero = b.constant(s32, 0)
        low, carry = _with_carry(b, op.G_UADDO, low, step_low)
        high, _ = _with_carry(b, op.G_UADDE, high, step_high, carry)
        inverse = b.merge(s64, [low, high])

    # The quotient is now at most two too small: work out all three candidates.
    x_low, x_high = b.unmerge(s32, x)
    quotients = [b.apply(op.G_UMULH, x, inverse)]
    product_low, product_high = b.unmerge(s32, b.apply(op.G_MUL, y, quotients[0]))
    low, borrow = _with_carry(b, op.G_USUBO, x_low, product_low)
    high, _ = _with_carry(b, op.G_USUBE, x_high, product_high, borrow)
    unborrowed = b.apply(op.G_SUB, x_high, product_high)
    remainders = [b.merge(s64, [low, high])]
    y_low, y_high = b.unmerge(s32, y)

    def mask(left: VReg, right: VReg) -> VReg:
        return b.build(op.G_SEXT, s32, b.icmp("uge", left, right))

    is_short = []
    for is_last in (False, True):
        by_high, by_low = mask(high, y_high), mask(low, y_low)
        is_short.append(b.select(b.icmp("eq", high, y_high), by_low, by_high))
        if is_last:
            quotients.append(b.apply_constant(op.G_ADD, quotients[-1], 1))
        low, next_borrow = _with_carry(b, op.G_USUBO, low, y_low)
        unborrowed, _ = _with_carry(b, op.G_USUBE, unborrowed, y_high, borrow)
        high, _ = _with_carry(b, op.G_USUBE, unborrowed, zero, next_borrow)
        borrow = next_borrow
        remainders.append(b.merge(s64, [low, high]))
        if not is_last:
            quotients.append(b.apply_constant(op.G_ADD, quotients[-1], 1))

    for dest, (first, second, third) in ((quotient_dest, quotients), (remainder_dest, remainders)):
        if dest:
            corrected = b.select(b.icmp("ne", is_short[1], zero), third, second)
            b.select(b.icmp("ne", is_short[0], zero), corrected, first, dest)


# Floats.


def _remainder(b: AMDGPULegalizer, instr: Instr) -> None:
    f, (x, y) = FloatMath.like(b, instr), instr.uses
    f.fma(f.neg(f.trunc(f.apply(op.G_FDIV, x, y))), y, x, instr.defs[0])


def _divide_floats(b: AMDGPULegalizer, instr: Instr) -> None:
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


def _divide_halves(b: AMDGPULegalizer, half: FloatMath, dest: VReg, x: VReg, y: VReg) -> None:
    f = half.of_type(s32)
    mad = op.G_FMAD if b.subtarget.has("mad-mac-f32-insts") else op.G_FMA
    wide_x, wide_y = f.convert(x), f.convert(y)
    negated = f.plain.neg(wide_y)
    inverse = f.call("amdgcn.rcp", wide_y)
    quotient = f.mul(wide_x, inverse)
    quotient = f.apply(mad, f.apply(mad, negated, quotient, wide_x), inverse, quotient)
    # Only the sign and the exponent of the last correction are kept: enough to break a tie.
    correction = f.mul(f.apply(mad, negated, quotient, wide_x), inverse)
    quotient = f.add(b.apply_constant(op.G_AND, correction, 0xFF800000), quotient)
    half.call("amdgcn.div.fixup", half.convert(quotient), y, x, into=dest)


def _scaled(b: AMDGPULegalizer, f: FloatMath, x: VReg, y: VReg, *, numerator: bool) -> _Halves:
    """An operand moved away from the ends of the range, and whether the quotient is scaled."""
    value, is_scaled = b.emit(_DIV_SCALE, (f.type, s1), (x, y, int(numerator)), f.flags).defs
    return value, is_scaled


def _denormal_setting(b: AMDGPULegalizer, bits: int) -> int:
    keeps_inputs, keeps_results = b.mode.denormals(bits)
    return keeps_inputs | keeps_results << 1


def _set_float_denormals(b: AMDGPULegalizer, setting: int) -> None:
    if b.subtarget.has("denorm-mode-inst"):
        b.machine("S_DENORM_MODE", (), (setting | _denormal_setting(b, 64) << 2,))
    else:
        b.machine("S_SETREG_IMM32_B32", (), (setting, _FLOAT_DENORMAL_MODE))


def _divide_singles(b: AMDGPULegalizer, f: FloatMath, dest: VReg, x: VReg, y: VReg) -> None:
    one = f.value(1.0)
    denominator, _ = _scaled(b, f, x, y, numerator=False)
    numerator, is_scaled = _scaled(b, f, x, y, numerator=True)
    inverse = f.call("amdgcn.rcp", denominator)
    negated = f.neg(denominator)

    # The residuals may be denormal.
    setting = _denormal_setting(b, 32)
    if setting != _KEEP_DENORMALS:
        _set_float_denormals(b, _KEEP_DENORMALS)
    inverse = f.fma(f.fma(negated, inverse, one), inverse, inverse)
    quotient = f.mul(numerator, inverse)
    quotient = f.fma(f.fma(negated, quotient, numerator), inverse, quotient)
    residual = f.fma(negated, quotient, numerator)
    if setting != _KEEP_DENORMALS:
        _set_float_denormals(b, setting)

    quotient = f.call("amdgcn.div.fmas", residual, inverse, quotient, is_scaled)
    f.call("amdgcn.div.fixup", quotient, y, x, into=dest)


def _divide_doubles(b: AMDGPULegalizer, f: FloatMath, dest: VReg, x: VReg, y: VReg) -> None:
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
    b: AMDGPULegalizer, flagged: FloatMath, dest: VReg, x: VReg, y: VReg
) -> None:
    f = flagged.plain
    negated, one = f.neg(y), f.value(1.0)
    inverse = flagged.call("amdgcn.rcp", y)
    for _ in range(2):
        inverse = f.fma(f.fma(negated, inverse, one), inverse, inverse)
    quotient = f.mul(x, inverse)
    f.fma(f.fma(negated, quotient, x), inverse, quotient, dest)


def _divide_fast(b: AMDGPULegalizer, instr: Instr) -> None:
    """A huge denominator is scaled down, or its reciprocal would be flushed to zero."""
    f, (x, y) = FloatMath.like(b, instr), instr.uses
    magnitude = f.abs(y)
    huge, small, one = map(f.value, (2.0**96, 2.0**-32, 1.0))
    scale = f.select(f.compare("ogt", magnitude, huge), small, one)
    f.mul(scale, f.mul(x, f.call("amdgcn.rcp", f.mul(y, scale))), instr.defs[0])
