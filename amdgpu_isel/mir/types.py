"""Low-level types: a size and a shape. Only `bf16` says what its bits mean."""

from __future__ import annotations

import re
from functools import cache
from operator import index
from typing import Final, SupportsIndex

from amdgpu_isel import limits
from amdgpu_isel.ir.address_spaces import BUFFER_FAT_POINTER as BUFFER_FAT_POINTER
from amdgpu_isel.ir.address_spaces import BUFFER_RESOURCE as BUFFER_RESOURCE
from amdgpu_isel.ir.address_spaces import BUFFER_STRIDED_POINTER as BUFFER_STRIDED_POINTER
from amdgpu_isel.ir.address_spaces import CONSTANT as CONSTANT
from amdgpu_isel.ir.address_spaces import CONSTANT_32BIT as CONSTANT_32BIT
from amdgpu_isel.ir.address_spaces import FLAT as FLAT
from amdgpu_isel.ir.address_spaces import GLOBAL as GLOBAL
from amdgpu_isel.ir.address_spaces import LOCAL as LOCAL
from amdgpu_isel.ir.address_spaces import PRIVATE as PRIVATE
from amdgpu_isel.ir.address_spaces import REGION as REGION
from amdgpu_isel.ir.address_spaces import pointer_bits
from amdgpu_isel.mir.interning import interned

# A pointer into one of these is more than a number, so arithmetic on its bits means nothing.
NON_INTEGRAL_SPACES: Final = (BUFFER_FAT_POINTER, BUFFER_RESOURCE, BUFFER_STRIDED_POINTER)


def is_global_space(space: int) -> bool:
    """Whether it is global memory under any of its names. Unknown spaces count as such."""
    return space in (GLOBAL, CONSTANT, CONSTANT_32BIT) or space > BUFFER_STRIDED_POINTER


class Type:
    """A scalar, a pointer or a vector of either. Interned, so compare with `is`.

    `lanes` is the number of its elements; anywhere else, a lane is a work-item of a wave.
    Anything that is not a vector is its own one `element`.
    """

    __slots__ = (
        "text",
        "bits",
        "mask",
        "lanes",
        "element",
        "address_space",
        "is_scalar",
        "is_pointer",
        "is_vector",
    )

    def __init__(
        self,
        text: str,
        bits: int,
        address_space: int | None = None,
        element: Type | None = None,
        lanes: int = 1,
    ) -> None:
        self.text = text
        self.bits = bits
        self.mask = (1 << bits) - 1
        self.lanes = lanes
        self.element: Type = element or self
        self.address_space = address_space
        self.is_vector = element is not None
        self.is_pointer = address_space is not None
        self.is_scalar = not self.is_vector and not self.is_pointer

    @property
    def bytes(self) -> int:
        return (self.bits + 7) // 8

    @property
    def dwords(self) -> int:
        return (self.bits + 31) // 32

    def with_element(self, element: Type) -> Type:
        return vector(self.lanes, element)

    def with_lanes(self, lanes: int) -> Type:
        return vector(lanes, self.element)

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[object, ...]:
        return parse_type, (self.text,)


@interned
def scalar(bits: SupportsIndex, /) -> Type:
    size = index(bits)
    if type(bits) is not int:  # the cache keeps numpy's numbers apart from Python's
        return scalar(size)
    return Type(f"s{size}", size)


@interned
def pointer(address_space: SupportsIndex, /) -> Type:
    space = index(address_space)
    if type(address_space) is not int:
        return pointer(space)
    return Type(f"p{space}", pointer_bits(space), space)


@interned
def vector(length: SupportsIndex, element: Type, /) -> Type:
    """A vector type; of length one, the element itself."""
    lanes = index(length)
    if lanes == 1:
        return element
    return Type(f"<{lanes} x {element.text}>", lanes * element.bits, None, element, lanes)


# An operation on s16 floats means IEEE half, so bfloat needs a type of its own.
bf16: Final = Type("bf16", 16)


@cache
def parse_type(text: str) -> Type:
    """The type that `text` spells, such as `s32`, `p1` or `<4 x s16>`; else a ValueError.

    Later LLVM's `i32` and `f32` are read as `s32`.
    """
    found = re.fullmatch(r"(?:<\s*([0-9]{1,9})\s*x\s*)?(\w+)(?(1)\s*>)", text.strip())
    if not found or not re.fullmatch(r"[sip][0-9]{1,9}|f(?:16|32|64|80|128)|bf16", found[2]):
        raise ValueError("expected a type such as s32, p1 or <2 x s16>")
    lanes, kind, number = int(found[1] or 1), found[2][0], int(found[2].lstrip("sipbf"))
    if kind == "p" and number >> 24:
        raise ValueError("an address space has at most 24 bits")
    element = bf16 if kind == "b" else pointer(number) if kind == "p" else scalar(number)
    if found[1] and (lanes < 2 or not element.bits):
        raise ValueError("a vector needs at least two elements, each with a size")
    if lanes > limits.VECTOR_ELEMENTS or lanes * element.bits > limits.TYPE_BITS:
        most = f"{limits.TYPE_BITS} bits and {limits.VECTOR_ELEMENTS} elements"
        raise ValueError(f"the type is past the limit of {most}")
    return vector(lanes, element)


s1: Final = scalar(1)
s8: Final = scalar(8)
s16: Final = scalar(16)
s32: Final = scalar(32)
s64: Final = scalar(64)
s96: Final = scalar(96)
s128: Final = scalar(128)
p0, p1, p2, p3, p4, p5, p6, p7, p8, p9 = map(pointer, range(10))
v2s16, v4s16, v2bf16 = vector(2, s16), vector(4, s16), vector(2, bf16)
v2s32, v3s32, v4s32 = vector(2, s32), vector(3, s32), vector(4, s32)
v2s64 = vector(2, s64)
