"""New types for rules. Any function from a `Query` to a type index and a type will do."""

from __future__ import annotations

from collections.abc import Callable

from amdgpu_isel.legalize.query import Mutation
from amdgpu_isel.mir.types import Type, scalar


def next_power_of_two(number: int) -> int:
    """The least power of two that is no less than `number`."""
    return 1 << (number - 1).bit_length()


def round_up(number: int, multiple: int) -> int:
    return number + -number % multiple


def change(index: int, new_type: Callable[[Type], Type]) -> Mutation:
    return lambda query: (index, new_type(query.types[index]))


def change_to(index: int, ty: Type) -> Mutation:
    return lambda query: (index, ty)


def change_element_to(index: int, element: Type) -> Mutation:
    return change(index, lambda ty: ty.with_element(element))


def match_element_size(index: int, other: int) -> Mutation:
    return lambda query: (
        index,
        query.types[index].with_element(scalar(query.types[other].element.bits)),
    )


def to_element(index: int) -> Mutation:
    return change(index, lambda ty: ty.element)


def element_to_next_pow2(index: int, least: int = 0) -> Mutation:
    def widened(ty: Type) -> Type:
        return ty.with_element(scalar(max(next_power_of_two(ty.element.bits), least)))

    return change(index, widened)


def element_to_next_multiple(index: int, bits: int) -> Mutation:
    return change(index, lambda ty: ty.with_element(scalar(round_up(ty.element.bits, bits))))
