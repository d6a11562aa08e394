"""The extractors that selection rules and combines share."""

from __future__ import annotations

from functools import cache
from typing import Any, Final

from amdgpu_isel.analysis.values import float_splat_of, integer_of, may_give_constant, source_of
from amdgpu_isel.match.patterns import Extractor, Pattern, extractor
from amdgpu_isel.match.terms import Context
from amdgpu_isel.mir.generic import COPY, G_CONSTANT, G_FCONSTANT
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.opcode import HINT, Opcode
from amdgpu_isel.mir.operands import FloatConst

_CONSTANTS: Final = (G_CONSTANT, G_FCONSTANT)


def _may_be_copy_of(maker: Opcode | None, inner: Pattern) -> bool:
    return maker is None or maker is COPY or bool(maker.traits & HINT) or inner.may_match(maker)


def _may_be_constant(maker: Opcode | None, _: Pattern) -> bool:
    return maker is None or may_give_constant(maker)


@extractor()
def through_copies(_: Context, reg: VReg) -> VReg:
    """The register that an operand is a copy of."""
    return source_of(reg)


through_copies.may_match = _may_be_copy_of


def const(
    value: Any, *, signed: bool = True, direct: bool = False, floats: bool = False
) -> Pattern:
    """The value of an integer constant, or of every element of a vector.

    Copies and casts may lie between the constant and the operand, unless it must be `direct`. With
    `floats`, a float constant counts as its bits.
    """
    return _constants(signed, direct, floats)(value)


@cache
def _constants(signed: bool, direct: bool, floats: bool) -> Extractor:
    def value_of(_: Context, reg: Operand) -> int | None:
        if type(reg) is not VReg:  # what a COPY reads may be a physical register
            return None
        if direct and (reg.definition is None or reg.definition.opcode not in _CONSTANTS):
            return None
        value = integer_of(reg, floats=floats)
        return value if signed or value is None else value & reg.type.element.mask

    made = Extractor("const", value_of, 3, True)
    made.may_match = _may_be_constant
    return made


@extractor(size=3, only_on_right=True)
def float_const(_: Context, reg: VReg) -> FloatConst | None:
    """A half, float or double constant, or the one in every element of a vector."""
    return float_splat_of(reg)


float_const.may_match = _may_be_constant
