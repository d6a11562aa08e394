"""Words for terms that look at the matched code, the chip and the analyses.

Where a word takes a `value`, that is a register, a type, or an instruction for its first result.
"""

from __future__ import annotations

from typing import Any, TypeAlias

from amdgpu_isel.analysis.floats import is_never_nan
from amdgpu_isel.analysis.known_bits import KnownBits, ValueTracker
from amdgpu_isel.analysis.values import constant_of, defined_by, source_of
from amdgpu_isel.match.numbers import bit_length, low_zeros, ones, signed
from amdgpu_isel.match.terms import (
    Basis,
    Context,
    Term,
    abbreviation,
    quantity,
    question,
)
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.operands import Predicate
from amdgpu_isel.mir.registers import Bank
from amdgpu_isel.mir.types import Type, scalar

Value: TypeAlias = Any  # a VReg, an Instr, or a register with modifiers
STATIC, ANALYSIS, HEURISTIC = Basis.STATIC, Basis.ANALYSIS, Basis.HEURISTIC


def register_in(value: Any) -> VReg:
    """The register of a value, also from under the modifiers that were folded off it."""
    if type(value) is Instr:
        value = value.defs[0]
    reg: VReg = value[0] if isinstance(value, tuple) else value
    return reg


def _type(value: Value | Type) -> Type:
    if type(value) is VReg:
        return value.type
    return value if isinstance(value, Type) else register_in(value).type


# Types and banks.


@quantity(STATIC)
def type_of(_: Context, value: Value | Type) -> Type:
    return _type(value)


@quantity(STATIC)
def width(_: Context, value: Value | Type) -> int:
    """The bits in each of its elements."""
    return _type(value).element.bits


@quantity(STATIC)
def element_count(_: Context, value: Value | Type) -> int:
    return _type(value).lanes


@quantity(STATIC)
def element_type(_: Context, value: Value | Type) -> Type:
    return _type(value).element


@quantity(STATIC)
def with_width(_: Context, value: Value | Type, bits: int) -> Type:
    """The type with as many elements, each a scalar of so many bits."""
    return _type(value).with_element(scalar(bits))


@question(STATIC)
def holds_pointers(_: Context, value: Value | Type) -> bool:
    return _type(value).element.is_pointer


@abbreviation
def size(value: Term) -> Term:
    """The bits in all of it."""
    return width(value) * element_count(value)


@abbreviation
def same_type(first: Term, second: Term) -> Term:
    return type_of(first) == type_of(second)


@quantity(STATIC)
def bank_of(_: Context, value: Value) -> Bank | None:
    return register_in(value).bank


# Instructions.


@quantity(STATIC)
def swapped(_: Context, predicate: Predicate) -> Predicate:
    return predicate.swapped


@quantity(STATIC)
def source(_: Context, instr: Instr, index: int) -> Operand:
    return instr.uses[index]


@quantity(STATIC)
def result(_: Context, instr: Instr, index: int) -> Operand:
    return instr.defs[index]


@quantity(STATIC)
def flags_of(_: Context, instr: Instr) -> int:
    return instr.flags


@abbreviation
def flagged(instr: Term, flags: Term) -> Term:
    """Whether it has all of these flags."""
    return flags_of(instr) & flags == flags


@question(STATIC)
def same_block(_: Context, first: Instr, second: Instr) -> bool:
    """After a loop, an SGPR or a lane mask no longer holds what lanes that left early saw."""
    return first.block is second.block


# The chip and the function's mode.


@question(STATIC)
def has(context: Context, feature: str) -> bool:
    return bool(context.subtarget.has(feature))


@question(STATIC)
def flushes_denormals(context: Context, bits: int) -> bool:
    return bool(context.mode.flushes_denormals(bits))


@question(STATIC)
def keeps_denormals(context: Context, bits: int) -> bool:
    return bool(context.mode.keeps_denormals(bits))


@question(STATIC)
def in_ieee_mode(context: Context) -> bool:
    return bool(context.mode.ieee)


@question(STATIC)
def clamps_nan_to_zero(context: Context) -> bool:
    return bool(context.mode.dx10_clamp)


# What is known of every element of a value.


def _known(context: Context, value: Value) -> KnownBits:
    tracker: ValueTracker = context.values
    return tracker.remembered_bits(register_in(value))


@quantity(ANALYSIS)
def known_zeros(context: Context, value: Value) -> Any:
    return _known(context, value).zeros


@quantity(ANALYSIS)
def known_ones(context: Context, value: Value) -> Any:
    return _known(context, value).ones


@quantity(ANALYSIS)
def sign_bits(context: Context, value: Value) -> Any:
    """How many of its highest bits, at least, are alike."""
    return context.values.sign_bits(register_in(value))


@question(ANALYSIS)
def never_nan(_: Context, value: Value) -> bool:
    return is_never_nan(register_in(value))


@question(ANALYSIS)
def never_signaling(_: Context, value: Value) -> bool:
    return is_never_nan(register_in(value), signaling_only=True)


@abbreviation
def unsigned_max(value: Term) -> Term:
    return ones(width(value)) & ~known_zeros(value)


unsigned_min = known_ones


@abbreviation
def signed_max(value: Term) -> Term:
    sign = 1 << width(value) - 1
    return signed(unsigned_max(value) & ~sign | known_ones(value) & sign, width(value))


@abbreviation
def signed_min(value: Term) -> Term:
    sign = 1 << width(value) - 1
    return signed(known_ones(value) | unsigned_max(value) & sign, width(value))


@abbreviation
def leading_zeros(value: Term) -> Term:
    return width(value) - bit_length(unsigned_max(value))


@abbreviation
def trailing_zeros(value: Term) -> Term:
    return low_zeros(~known_zeros(value))


@abbreviation
def is_clear(value: Term, mask: Term) -> Term:
    """Whether all the bits of `mask` are zero in it."""
    return mask & ~known_zeros(value) == 0


@abbreviation
def fits(value: Term, bits: Term) -> Term:
    """Whether it is the zero extension of so many bits."""
    return unsigned_max(value) >> bits == 0


@abbreviation
def fits_signed(value: Term, bits: Term) -> Term:
    """Whether it is the sign extension of so many bits."""
    return sign_bits(value) > width(value) - bits


# Profit.


@question(HEURISTIC)
def is_constant(_: Context, value: Value) -> bool:
    """An integer or a float, or a vector of those and undefined elements."""
    instr = source_of(register_in(value)).definition
    if instr is not None and instr.opcode in (op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC):
        return all(_is_number(each) or defined_by(op.G_IMPLICIT_DEF, each) for each in instr.uses)
    return _is_number(register_in(value))


def _is_number(reg: VReg) -> bool:
    return constant_of(reg, floats=True) is not None


@question(HEURISTIC)
def has_one_use(_: Context, value: Value) -> bool:
    return register_in(value).has_one_use


@question(HEURISTIC)
def is_unused(_: Context, value: Value) -> bool:
    return not register_in(value).users
