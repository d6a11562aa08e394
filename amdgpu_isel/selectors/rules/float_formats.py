"""The float formats: each one's type, and its name in opcodes."""

from __future__ import annotations

from amdgpu_isel.match.patterns import Pattern
from amdgpu_isel.match.terms import Var
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.types import Type, s16, s32, s64
from amdgpu_isel.selectors.modifiers import half_mods, mods

NARROW_FORMATS = ((s16, "F16"), (s32, "F32"))
FORMATS = (*NARROW_FORMATS, (s64, "F64"))

ONE = {s16: 0x3C00, s32: 0x3F80_0000, s64: 0x3FF0_0000_0000_0000}


def negated(pattern: int, ty: Type) -> int:
    """The immediate for a positive float's negation. Immediates are signed 64-bit numbers."""
    return to_signed(pattern | 1 << ty.bits - 1, 64)


def with_mods(source: Var, *types: Type) -> Pattern:
    """A source and its modifiers, for a unary or binary instruction on values of these types."""
    return half_mods(source) if s16 in types else mods(source)
