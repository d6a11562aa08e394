"""Conversions between integers and floats, and between floats of different widths."""

from __future__ import annotations

from amdgpu_isel.legalize.actions.tables import lowers, narrows
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.float_math import FloatMath, format_of
from amdgpu_isel.legalize.query import require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import AFN
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import Type, s16, s32, s64


def _common_width(instr: Instr) -> Type:
    """A type that holds both the source and the result."""
    result: Type = instr.defs[0].type
    source: Type = instr.uses[0].type
    return result if result.bits > source.bits else source


@lowers(op.G_SITOFP, op.G_UITOFP)
def _lower_integer_to_float(b: ActionBuilder, instr: Instr) -> None:
    dest, source, is_signed = instr.defs[0], instr.uses[0], instr.opcode is op.G_SITOFP
    if source.type.element.bits == 1:
        FloatMath(b, dest.type).select(source, -1.0 if is_signed else 1.0, 0.0, dest)
    elif is_signed:
        f = FloatMath(b, dest.type)
        magnitude = f.apply(op.G_UITOFP, b.apply(op.G_ABS, source))
        is_negative = b.icmp("slt", source, b.constant(source.type, 0))
        f.select(is_negative, f.neg(magnitude), magnitude, dest)
    else:
        _unsigned_to_float(b, dest, b.resize(op.G_ZEXT, _common_width(instr), source))


def _unsigned_to_float(b: ActionBuilder, dest: VReg, value: VReg) -> None:
    layout, ty = format_of(dest.type), value.type
    bits, precision = ty.element.bits, layout.fraction_bits + 1
    leading = b.apply(op.G_CTLZ_ZERO_UNDEF, b.apply_constant(op.G_OR, value, 1))
    normalized = b.apply(op.G_SHL, value, leading)
    significand = b.apply_constant(op.G_LSHR, normalized, bits - precision)
    # Joining the lowest kept bit to the dropped ones sends a tie to the even side.
    dropped = b.apply_constant(op.G_SHL, normalized, precision)
    dropped = b.apply(op.G_OR, dropped, b.apply_constant(op.G_AND, significand, 1))
    rounds_up = b.build(op.G_ZEXT, ty, b.icmp("ugt", dropped, b.constant(ty, 1 << bits - 1)))
    # The leading one of the significand adds the last 1 to the exponent.
    exponent = b.apply(op.G_SUB, b.constant(ty, layout.bias + bits - 2), leading)
    pattern = b.apply(op.G_ADD, b.apply_constant(op.G_SHL, exponent, precision - 1), significand)
    pattern = b.apply_constant(op.G_UMIN, b.apply(op.G_ADD, pattern, rounds_up), layout.infinity)
    zero = b.constant(ty, 0)
    b.resize(op.G_ZEXT, dest, b.select(b.icmp("eq", value, zero), zero, pattern))


@lowers(op.G_FPTOSI, op.G_FPTOUI)
def _lower_float_to_integer(b: ActionBuilder, instr: Instr) -> None:
    source, ty = instr.uses[0], _common_width(instr)
    layout = format_of(source.type)
    magnitude = b.apply_constant(op.G_AND, b.resize(op.G_ZEXT, ty, source), layout.sign - 1)
    significand = b.apply_constant(op.G_AND, magnitude, layout.smallest_normal - 1)
    significand = b.apply_constant(op.G_OR, significand, layout.smallest_normal)
    exponent = b.apply_constant(op.G_LSHR, magnitude, layout.fraction_bits)
    unit = b.constant(ty, layout.bias + layout.fraction_bits)  # where the last bit is worth 1
    left = b.apply(op.G_SUB, b.apply(op.G_UMAX, exponent, unit), unit)
    right = b.apply(op.G_SUB, unit, b.apply(op.G_UMIN, exponent, unit))
    right = b.apply_constant(op.G_UMIN, right, layout.fraction_bits + 1)
    result = b.apply(op.G_SHL, b.apply(op.G_LSHR, significand, right), left)
    if instr.opcode is op.G_FPTOSI:
        is_negative = b.icmp("slt", source, b.constant(source.type, 0))
        result = b.select(is_negative, b.apply(op.G_SUB, b.constant(ty, 0), result), result)
    b.resize(op.G_ZEXT, instr.defs[0], result)


@narrows(op.G_FPTOSI, op.G_FPTOUI)
def _narrow_float_to_integer(b: ActionBuilder, instr: Instr, index: int, narrow: Type) -> None:
    """Possible where every finite float fits the narrower integer."""
    is_signed = instr.opcode is op.G_FPTOSI
    require(index == 0 and narrow.element.bits > format_of(instr.uses[0].type).bias + is_signed)
    b.convert_def(instr, 0, op.G_SEXT if is_signed else op.G_ZEXT, narrow)


@lowers(op.G_FPTOSI_SAT, op.G_FPTOUI_SAT)
def _lower_saturating(b: ActionBuilder, instr: Instr) -> None:
    dest, x, is_signed = instr.defs[0], instr.uses[0], instr.opcode is op.G_FPTOSI_SAT
    f, ty = FloatMath(b, x.type), dest.type
    value_bits = ty.element.bits - is_signed
    # A power of two is exact, or else past the format's range and so rightly infinite.
    limit = 2.0**value_bits if value_bits <= format_of(x.type).bias else float("inf")
    result = b.build(op.G_FPTOSI if is_signed else op.G_FPTOUI, ty, x)
    result = b.select(f.compare("oge", x, limit), b.constant(ty, (1 << value_bits) - 1), result)
    if is_signed:
        result = b.select(f.compare("ole", x, -limit), b.constant(ty, -1 << value_bits), result)
    gives_zero = f.compare("uno", x, x) if is_signed else f.compare("ult", x, 0.0)
    b.select(gives_zero, b.constant(ty, 0), result, dest)


@lowers(op.G_LROUND, op.G_LLROUND, op.G_INTRINSIC_LRINT, op.G_INTRINSIC_LLRINT)
def _lower_round_to_integer(b: ActionBuilder, instr: Instr) -> None:
    rounding = op.G_INTRINSIC_ROUND if instr.opcode in (op.G_LROUND, op.G_LLROUND) else op.G_FRINT
    b.build(op.G_FPTOSI, instr.defs[0], b.apply(rounding, instr.uses[0]))


@narrows(op.G_FPEXT)
def _extend_in_two_steps(b: ActionBuilder, instr: Instr, index: int, between: Type) -> None:
    require(index == 0)
    b.convert_def(instr, 0, op.G_FPEXT, between)


@lowers(op.G_FPTRUNC)
def _lower_double_to_half(b: ActionBuilder, instr: Instr) -> None:
    """By way of a float, without rounding twice.

    A half rounds by its next bit and by whether any bit below that is set. So the low word can be
    folded into the last bit of the high one. The 21 digits that are left make a float exactly,
    unless they are far outside the range of halves; and a NaN keeps a fraction.
    """
    dest, source = instr.defs[0], instr.uses[0]
    require(dest.type is s16 and source.type is s64, "only a double to a half can be lowered")
    if not instr.flags & AFN:
        low, high = b.unmerge(s32, source)
        sticky = b.apply_constant(op.G_UMIN, low, 1)
        source = b.merge(s64, [b.constant(s32, 0), b.apply(op.G_OR, high, sticky)])
    f = FloatMath.like(b, instr)
    f.convert(f.of_type(s32).convert(source), dest)
