"""Conditions for rules. Any function of a `Query` will do; these are the common ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from amdgpu_isel.legalize.query import Predicate
from amdgpu_isel.mir.types import Type

# Each entry gives the first type of a query, or the first few.
TypeList = Iterable[Type | tuple[Type, ...]]


def is_power_of_two(number: int) -> bool:
    return number.bit_count() == 1


def always(query: object) -> bool:
    return True


def all_of(*predicates: Predicate) -> Predicate:
    return lambda query: all(predicate(query) for predicate in predicates)


def any_of(*predicates: Predicate) -> Predicate:
    return lambda query: any(predicate(query) for predicate in predicates)


def negated(predicate: Predicate) -> Predicate:
    return lambda query: not predicate(query)


def types_in(types: TypeList) -> Predicate:
    prefixes = {entry if isinstance(entry, tuple) else (entry,) for entry in types}
    lengths = {len(prefix) for prefix in prefixes}
    return lambda query: any(query.types[:length] in prefixes for length in lengths)


def type_satisfies(index: int, test: Callable[[Type], object]) -> Predicate:
    return lambda query: test(query.types[index])


def type_is(index: int, *types: Type) -> Predicate:
    return lambda query: query.types[index] in types


def element_is(index: int, element: Type) -> Predicate:
    return type_satisfies(index, lambda ty: ty.is_vector and ty.element is element)


def is_scalar(index: int) -> Predicate:
    return lambda query: query.types[index].is_scalar


def is_vector(index: int) -> Predicate:
    return lambda query: query.types[index].is_vector


def is_pointer(index: int, address_space: int | None = None) -> Predicate:
    if address_space is None:
        return lambda query: query.types[index].is_pointer
    return lambda query: query.types[index].address_space == address_space


def scalar_narrower_than(index: int, bits: int) -> Predicate:
    return type_satisfies(index, lambda ty: ty.is_scalar and ty.bits < bits)


def scalar_wider_than(index: int, bits: int) -> Predicate:
    return type_satisfies(index, lambda ty: ty.is_scalar and ty.bits > bits)


def element_narrower_than(index: int, bits: int) -> Predicate:
    """A scalar counts as its own element."""
    return lambda query: query.types[index].element.bits < bits


def element_wider_than(index: int, bits: int) -> Predicate:
    return lambda query: query.types[index].element.bits > bits


def same_size(index: int, other: int) -> Predicate:
    return lambda query: query.types[index].bits == query.types[other].bits
