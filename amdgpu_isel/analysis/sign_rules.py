"""The sign bits of a result, by opcode, where they can be more than its known bits show."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from amdgpu_isel.analysis.bits import KnownBits, low_mask
from amdgpu_isel.analysis.queries import (
    CHOICES,
    Chooser,
    Query,
    any_operand,
    loaded_ranges,
)
from amdgpu_isel.analysis.values import splat_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.opcode import Opcode


def _sign_choice(choices: Chooser) -> Callable[[Query], int]:
    return lambda query: query.sign_bits_of_any(choices(query))


def _sign_bits_after_resize(query: Query) -> int:
    growth: int = query.bits - query.uses[0].type.element.bits
    return query.sign_bits(0) + growth


def _sign_bits_in_register(query: Query) -> int:
    kept: int = query.uses[1]
    return max(query.sign_bits(0), query.bits - kept + 1)


def _sign_bits_loaded(query: Query) -> int:
    if query.reg.type.is_vector or not query.instr.memory:
        return 1
    bits, ranges = query.instr.memory[0].bits, loaded_ranges(query)
    if not bits or (query.instr.opcode is op.G_LOAD and bits != query.bits):
        return 1
    if ranges and all(first <= last for first, last in ranges):
        ends = (end for interval in ranges for end in interval)
        return min(KnownBits.constant(query.bits, end).sign_bits for end in ends)
    return query.bits - bits + 1


def _sign_bits_unmerged(query: Query) -> int:
    source = query.uses[0]
    if not source.type.is_vector or not query.is_alike(source):
        return 1
    elements = query.elements << query.result_index * query.reg.type.lanes
    return query.sign_bits_of_any([(source, elements)])


def _sign_bits_shifted_right(query: Query) -> int:
    return min(query.sign_bits(0) + max(splat_of(query.uses[1]) or 0, 0), query.bits)


def _sign_bits_shifted_left(query: Query) -> int:
    return query.sign_bits(0) - query.known(1).max_value


def _sign_bits_of_sum(query: Query) -> int:
    left, right = query.known(0), query.known(1)
    if query.instr.opcode is op.G_SUB and left.is_zero:
        if right.max_value <= 1:
            return query.bits
        if right.is_non_negative:
            return query.sign_bits(1)
    if query.instr.opcode is op.G_ADD and right.ones == low_mask(query.bits):
        if left.max_value <= 1:
            return query.bits
        if left.is_non_negative:
            return query.sign_bits(0)
    return query.sign_bits_of_any(any_operand(query)) - 1


_MIN_MAX: Final = (op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX)
_SIGN_KEEPING: Final = (op.G_AND, op.G_OR, op.G_XOR, *_MIN_MAX)
# For these llc does not go on to count the leading known bits.
SIGN_BITS_ARE_FINAL: Final = {op.G_SELECT, op.G_SEXT, op.G_SEXT_INREG, op.G_ASSERT_SEXT, *_MIN_MAX}

SIGN_BITS: Final[dict[Opcode, Callable[[Query], int]]] = {
    **{opcode: _sign_choice(choices) for opcode, choices in CHOICES.items()},
    **dict.fromkeys(_SIGN_KEEPING, _sign_choice(any_operand)),
    **dict.fromkeys((op.G_SEXT, op.G_TRUNC), _sign_bits_after_resize),
    **dict.fromkeys((op.G_SEXT_INREG, op.G_ASSERT_SEXT), _sign_bits_in_register),
    **dict.fromkeys((op.G_LOAD, op.G_SEXTLOAD), _sign_bits_loaded),
    **dict.fromkeys((op.G_ADD, op.G_SUB), _sign_bits_of_sum),
    op.G_UNMERGE_VALUES: _sign_bits_unmerged,
    op.G_SDIV: lambda query: query.sign_bits(0) - 1,
    op.G_SREM: lambda query: max(query.sign_bits(0), query.sign_bits(1)),
    op.G_ASHR: _sign_bits_shifted_right,
    op.G_SHL: _sign_bits_shifted_left,
    op.G_AMDGPU_BUFFER_LOAD_SBYTE: lambda query: query.bits - 7,
    op.G_AMDGPU_BUFFER_LOAD_SSHORT: lambda query: query.bits - 15,
}
