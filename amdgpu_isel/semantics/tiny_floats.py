"""Floats of 8, 6 and 4 bits, and bfloat: their formats, and rounding to and from singles."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from amdgpu_isel.semantics.domain import Arithmetic, V, join, ones, select
from amdgpu_isel.semantics.floats import float_format, is_nan, magnitude
from amdgpu_isel.semantics.integers import compare, nonzero, umin
from amdgpu_isel.targets import Subtarget

_SINGLE, _DOUBLE = float_format(32), float_format(64)


class Specials(Enum):
    """Which patterns of a format are not numbers."""

    NONE = auto()
    IEEE = auto()  # those of the highest exponent
    LAST_IS_NAN = auto()  # the highest of either sign
    NEGATIVE_ZERO_IS_NAN = auto()


class TinyFormat(NamedTuple):
    bits: int
    fraction: int
    bias: int
    specials: Specials

    @property
    def largest(self) -> int:
        """The pattern of the largest number."""
        reserved = {Specials.IEEE: 1 << self.fraction, Specials.LAST_IS_NAN: 1}
        return ones(self.bits - 1) - reserved.get(self.specials, 0)


_FORMATS = {
    "f16": TinyFormat(16, 10, 15, Specials.IEEE),
    "bf16": TinyFormat(16, 7, 127, Specials.IEEE),
    "fp8": TinyFormat(8, 3, 7, Specials.LAST_IS_NAN),
    "bf8": TinyFormat(8, 2, 15, Specials.IEEE),
    "fp6": TinyFormat(6, 3, 1, Specials.NONE),
    "bf6": TinyFormat(6, 2, 3, Specials.NONE),
    "fp4": TinyFormat(4, 1, 1, Specials.NONE),
}
_FNUZ_FORMATS = _FORMATS | {
    "fp8": TinyFormat(8, 3, 8, Specials.NEGATIVE_ZERO_IS_NAN),
    "bf8": TinyFormat(8, 2, 16, Specials.NEGATIVE_ZERO_IS_NAN),
}


def tiny_format(name: str, subtarget: Subtarget) -> TinyFormat:
    return (_FNUZ_FORMATS if subtarget.has("fp8-fnuz") else _FORMATS)[name]


def decode(arithmetic: Arithmetic[V], layout: TinyFormat, value: V) -> V:
    """As a single, which holds every value of these formats."""
    if layout.bias == _SINGLE.bias:
        return join([value.constant(32 - value.bits, 0), value])
    size = value.field(0, layout.bits - 1).zext(32)
    aligned = size << _SINGLE.fraction - layout.fraction
    real = arithmetic.scale(aligned, size.like(_SINGLE.bias - layout.bias))
    real = select(compare("ule", size, layout.largest), real, _SINGLE.quiet_nan)
    if layout.specials is Specials.IEEE:
        real = select(compare("ne", size, layout.largest + 1), real, _SINGLE.infinity)
    elif layout.specials is Specials.NEGATIVE_ZERO_IS_NAN:
        real = select(nonzero(size) | ~value.sign, real, _SINGLE.quiet_nan)
    return join([real.field(0, 31), value.sign])


def encode(arithmetic: Arithmetic[V], layout: TinyFormat, value: V, noise: V | None = None) -> V:
    """A single or a double, rounded to nearest even. With 32 bits of `noise`, the highest of those
    are added below the last place instead, and the sum is cut off.

    A format with no NaN saturates. In the others, what is too large gives an infinity or a NaN.
    """
    # Scaled so that the format's denormals are a double's, its pattern is the top of the double's.
    wide = arithmetic.convert(magnitude(value), 64)
    wide = arithmetic.scale(wide, value.constant(32, layout.bias - _DOUBLE.bias))
    dropped, top = _DOUBLE.fraction - layout.fraction, layout.bits - 1
    if noise is None:
        wide += wide.field(dropped, 1).zext(64) + ones(dropped - 1)
    else:
        used = _SINGLE.fraction - layout.fraction
        wide += noise.field(32 - used, used).zext(64) << dropped - used
    overflow = layout.largest + (layout.specials is not Specials.NONE)
    size = umin(wide >> dropped, wide.like(overflow)).zext(layout.bits)
    if layout.specials is Specials.IEEE:
        size = select(~is_nan(value), size, overflow | 1 << layout.fraction - 1)
    sign = value.sign
    if layout.specials is Specials.NEGATIVE_ZERO_IS_NAN:
        sign &= nonzero(size)
    return size | sign.zext(layout.bits) << top
