"""Lowers floating-point operations to simpler ones, or to operations on their bits."""

from __future__ import annotations

import math

from amdgpu_isel.analysis.floats import is_never_nan
from amdgpu_isel.legalize.actions.tables import lowers, narrows
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.float_math import FloatMath, format_of
from amdgpu_isel.legalize.parts import sign_bit
from amdgpu_isel.legalize.query import require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DISJOINT, NINF, NNAN, NSZ
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.types import Type

_IEEE_FORMS = {
    **dict.fromkeys((op.G_FMINNUM, op.G_FMINIMUMNUM, op.G_FMINIMUM), op.G_FMINNUM_IEEE),
    **dict.fromkeys((op.G_FMAXNUM, op.G_FMAXIMUMNUM, op.G_FMAXIMUM), op.G_FMAXNUM_IEEE),
}


@lowers(op.G_FNEG)
def _lower_negation(b: ActionBuilder, instr: Instr) -> None:
    dest = instr.defs[0]
    b.build(op.G_XOR, dest, instr.uses[0], b.constant(dest.type, sign_bit(dest.type)))


@lowers(op.G_FABS)
def _lower_magnitude(b: ActionBuilder, instr: Instr) -> None:
    dest = instr.defs[0]
    b.build(op.G_AND, dest, instr.uses[0], b.constant(dest.type, sign_bit(dest.type) - 1))


@lowers(op.G_FCOPYSIGN)
def _lower_copy_sign(b: ActionBuilder, instr: Instr) -> None:
    value, sign = instr.uses
    ty = value.type
    sign_mask = b.constant(ty, sign_bit(ty))
    magnitude = b.apply_constant(op.G_AND, value, sign_bit(ty) - 1)
    growth = ty.element.bits - sign.type.element.bits
    if growth > 0:
        amount = b.constant(ty, growth)
        sign = b.apply(op.G_SHL, b.build(op.G_ZEXT, ty, sign), amount)
    elif growth < 0:
        sign = b.build(op.G_TRUNC, ty, b.apply_constant(op.G_LSHR, sign, -growth))
    sign = b.apply(op.G_AND, sign, sign_mask)
    b.build(op.G_OR, instr.defs[0], magnitude, sign, flags=instr.flags | DISJOINT)


@lowers(op.G_FSUB, op.G_STRICT_FSUB)
def _lower_subtraction(b: ActionBuilder, instr: Instr) -> None:
    add = op.G_FADD if instr.opcode is op.G_FSUB else op.G_STRICT_FADD
    negated = b.apply(op.G_FNEG, instr.uses[1])
    b.build(add, instr.defs[0], instr.uses[0], negated, flags=instr.flags)


@lowers(op.G_FMAD)
def _lower_multiply_add(b: ActionBuilder, instr: Instr) -> None:
    x, y, z = instr.uses
    FloatMath.like(b, instr).mul_add(x, y, z, instr.defs[0])


@lowers(op.G_FRINT, op.G_FNEARBYINT)
def _lower_to_round_even(b: ActionBuilder, instr: Instr) -> None:
    instr.update(op.G_INTRINSIC_ROUNDEVEN)


@lowers(op.G_FFLOOR)
def _lower_floor(b: ActionBuilder, instr: Instr) -> None:
    f, x = FloatMath.like(b, instr), instr.uses[0]
    whole = f.trunc(x)
    # Subtracting zero, unlike adding it, keeps the sign of a zero.
    f.sub(whole, f.plain.select(f.compare("olt", x, whole), 1.0, 0.0), instr.defs[0])


@lowers(op.G_FCEIL)
def _lower_ceiling(b: ActionBuilder, instr: Instr) -> None:
    f, x = FloatMath.like(b, instr), instr.uses[0]
    whole = f.trunc(x)
    f.add(whole, f.plain.select(f.compare("ogt", x, whole), 1.0, -0.0), instr.defs[0])


@lowers(op.G_INTRINSIC_ROUND)
def _lower_round_away(b: ActionBuilder, instr: Instr) -> None:
    f, x = FloatMath.like(b, instr), instr.uses[0]
    whole = f.trunc(x)
    step = f.plain.select(f.compare("oge", f.abs(f.sub(x, whole)), 0.5), 1.0, 0.0)
    f.add(whole, f.plain.apply(op.G_FCOPYSIGN, step, x), instr.defs[0])


@lowers(op.G_INTRINSIC_ROUNDEVEN)
def _lower_round_even(b: ActionBuilder, instr: Instr) -> None:
    """A sum that is large enough has no room for a fraction, so the addition rounds."""
    f, x = FloatMath.like(b, instr).plain, instr.uses[0]
    all_whole = 2.0 ** format_of(f.type).fraction_bits
    large = f.apply(op.G_FCOPYSIGN, all_whole, x)
    rounded = f.sub(f.add(x, large), large)
    if not instr.flags & NSZ:
        rounded = f.apply(op.G_FCOPYSIGN, rounded, x)
    limit = f.value(all_whole - 0.5)
    f.select(f.compare("ogt", f.abs(x), limit), x, rounded, instr.defs[0])


@lowers(op.G_FSINCOS)
def _lower_sine_and_cosine(b: ActionBuilder, instr: Instr) -> None:
    for opcode, dest in zip((op.G_FSIN, op.G_FCOS), instr.defs, strict=True):
        b.build(opcode, dest, instr.uses[0], flags=instr.flags)


@lowers(op.G_FMODF)
def _lower_fraction_and_whole(b: ActionBuilder, instr: Instr) -> None:
    f, x = FloatMath.like(b, instr), instr.uses[0]
    whole = f.trunc(x)
    fraction = f.sub(x, whole)
    if not instr.flags & NINF:
        fraction = f.plain.select(f.plain.compare("oeq", f.abs(x), math.inf), 0.0, fraction)
    f.apply(op.G_FCOPYSIGN, fraction, x, into=instr.defs[0])
    b.copy(instr.defs[1], whole)


@lowers(op.G_FPOWI)
def _lower_integer_power(b: ActionBuilder, instr: Instr) -> None:
    """Square and multiply, once for each bit. An unused square may overflow, so none has flags."""
    f, (square, exponent) = FloatMath.like(b, instr).plain, instr.uses
    zero, count = b.constant(exponent.type, 0), b.apply(op.G_ABS, exponent)
    product = f.value(1.0)
    for place in range(exponent.type.element.bits):
        if place:
            square = f.mul(square, square)
        is_set = b.icmp("ne", b.apply_constant(op.G_AND, count, 1 << place), zero)
        product = f.select(is_set, f.mul(product, square), product)
    inverse = f.apply(op.G_FDIV, 1.0, product)
    f.select(b.icmp("slt", exponent, zero), inverse, product, instr.defs[0])


@narrows(op.G_FLDEXP, op.G_STRICT_FLDEXP)
def _narrow_exponent(b: ActionBuilder, instr: Instr, index: int, narrow: Type) -> None:
    require(index == 1)
    exponent = b.apply_constant(op.G_SMAX, instr.uses[1], -sign_bit(narrow))
    exponent = b.apply_constant(op.G_SMIN, exponent, sign_bit(narrow) - 1)
    instr.set_use(1, b.build(op.G_TRUNC, narrow, exponent))


@lowers(op.G_FMINNUM, op.G_FMAXNUM, op.G_FMINIMUMNUM, op.G_FMAXIMUMNUM)
def _lower_number_min_max(b: ActionBuilder, instr: Instr) -> None:
    """The IEEE forms pass over a NaN only when it is quiet."""
    f = FloatMath.like(b, instr)
    quiet = [
        x
        if instr.flags & NNAN or is_never_nan(x, signaling_only=True)
        else f.apply(op.G_FCANONICALIZE, x)
        for x in instr.uses
    ]
    f.apply(_IEEE_FORMS[instr.opcode], *quiet, into=instr.defs[0])


@lowers(op.G_FMINIMUM, op.G_FMAXIMUM)
def _lower_nan_min_max(b: ActionBuilder, instr: Instr) -> None:
    f, (x, y) = FloatMath.like(b, instr).plain, instr.uses
    is_max = instr.opcode is op.G_FMAXIMUM
    if b.rules.is_legal_or_custom(_IEEE_FORMS[instr.opcode], f.type):
        result = f.apply(_IEEE_FORMS[instr.opcode], x, y)
    else:
        result = f.select(f.compare("ogt" if is_max else "olt", x, y), x, y)
        if not instr.flags & NSZ:  # equal operands differ at most in the sign of a zero
            tie = b.apply(op.G_AND if is_max else op.G_OR, x, y)
            result = f.select(f.compare("oeq", x, y), tie, result)
    if not instr.flags & NNAN and not (is_never_nan(x) and is_never_nan(y)):
        result = f.select(f.compare("ord", x, y), result, math.nan)
    b.copy(instr.defs[0], result)
