"""The types that fit AMDGPU's registers, and predicates and mutations that lead to them."""

from __future__ import annotations

from amdgpu_isel.legalize.mutations import change, round_up
from amdgpu_isel.legalize.predicates import type_satisfies
from amdgpu_isel.legalize.query import Mutation, Predicate
from amdgpu_isel.mir import types
from amdgpu_isel.mir.types import Type, s16, s32, s64, s128, scalar, vector
from amdgpu_isel.targets import Subtarget

MAX_REGISTER_BITS = 1024
# The sizes, in dwords, that have register classes.
CLASS_DWORDS = (*range(1, 13), 16, 32)

S32_VECTORS = tuple(vector(count, s32) for count in CLASS_DWORDS[1:])
S64_VECTORS = tuple(vector(count, s64) for count in (*range(2, 9), 16))
S16_VECTORS = (*(vector(count, s16) for count in (2, 4, 6, 8, 10, 12, 16)),)
_CLASS_TYPES = frozenset(
    (
        *map(scalar, (32, 64, 96, 128, 160, 192, 224, 256, 512, 1024)),
        *(*S16_VECTORS, *S32_VECTORS, *S64_VECTORS, vector(2, s128), vector(4, s128)),
    )
)


def alu_types(subtarget: Subtarget) -> tuple[list[Type], Type]:
    """The types that ordinary vector ALU instructions come in, and the narrowest of them."""
    if not subtarget.has("16-bit-insts"):
        return [s32], s32
    return [s32, s16, types.v2s16] if subtarget.has("vop3p") else [s32, s16], s16


def is_register_size(bits: int, true16: bool = False) -> bool:
    return (bits % 32 == 0 or (true16 and bits == 16)) and bits <= MAX_REGISTER_BITS


def is_register_type(ty: Type, true16: bool = False) -> bool:
    """Whether it fills whole registers, with no element across or within one but 16-bit pairs."""
    has_fit_elements = not ty.is_vector or ty.element.bits in (16, 32, 64, 128, 256)
    return is_register_size(ty.bits, true16) and has_fit_elements


def is_class_type(ty: Type, true16: bool = False) -> bool:
    """Whether a register class is declared to hold it."""
    if ty.element.is_pointer:
        ty = ty.with_element(scalar(ty.element.bits))
    return ty in _CLASS_TYPES or (true16 and ty is s16)


def has_register_class(bits: int) -> bool:
    return bits == 16 or (bits % 32 == 0 and bits // 32 in CLASS_DWORDS)


def as_dwords(ty: Type) -> Type:
    """The same size as a scalar of up to 32 bits, or as a vector of s32."""
    return scalar(ty.bits) if ty.bits <= 32 else vector(ty.bits // 32, s32)


def is_small_odd_vector(index: int) -> Predicate:
    """An odd number of elements below 32 bits, which leaves part of a register empty."""

    def test(ty: Type) -> bool:
        is_odd = ty.is_vector and ty.lanes % 2 == 1
        return is_odd and 1 < ty.element.bits < 32 and ty.bits % 32 != 0

    return type_satisfies(index, test)


def is_odd_vector(index: int) -> Predicate:
    return type_satisfies(index, lambda ty: ty.is_vector and ty.lanes % 2)


def is_wide_vector_of_s16(index: int) -> Predicate:
    return type_satisfies(index, lambda ty: ty.element.bits == 16 and ty.lanes > 2)


def vector_smaller_than(index: int, bits: int) -> Predicate:
    return type_satisfies(index, lambda ty: ty.is_vector and ty.bits < bits)


def vector_wider_than(index: int, bits: int) -> Predicate:
    return type_satisfies(index, lambda ty: ty.is_vector and ty.bits > bits)


def lacks_register_class(index: int) -> Predicate:
    """It fills whole registers, but no class has that many."""
    return type_satisfies(
        index, lambda ty: is_register_type(ty) and not has_register_class(ty.bits)
    )


def one_more_element(index: int) -> Mutation:
    return change(index, lambda ty: ty.with_lanes(ty.lanes + 1))


def to_64_bit_vectors(index: int) -> Mutation:
    return change(index, lambda ty: ty.with_lanes(max((ty.lanes + 1) // -(-ty.bits // 64), 1)))


def to_whole_dwords(index: int) -> Mutation:
    """Add elements up to the next multiple of 32 bits."""
    return change(index, lambda ty: ty.with_lanes(-(-round_up(ty.bits, 32) // ty.element.bits)))


def to_next_register_class(index: int) -> Mutation:
    def padded(ty: Type) -> Type:
        while not has_register_class(ty.bits):
            ty = ty.with_lanes(ty.lanes + 1)
        return ty

    return change(index, padded)
