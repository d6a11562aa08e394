"""The memory operands that an instruction is tried with."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir import types
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import LOADS, READ_MODIFY_WRITE, STORES, Opcode
from amdgpu_isel.mir.types import Type, s8, s16

POINTERS = tuple(map(types.pointer, range(6)))
VALUES = (
    s16,
    types.s32,
    types.s64,
    types.v2s16,
    *(types.vector(n, types.s32) for n in (3, 4, 8, 16)),
)


@cache
def plain_accesses(opcode: Opcode, value: Type, pointer: Type | None) -> tuple[MemOperand, ...]:
    """All of the value, or its low byte or half."""
    moved = [value]
    if opcode in (op.G_LOAD, op.G_STORE, op.G_ZEXTLOAD, op.G_SEXTLOAD):
        parts = [part for part in (s8, s16) if part.bits < value.bits <= 32]
        moved = parts + moved * (opcode in (op.G_LOAD, op.G_STORE))
    space = (pointer.address_space or 0) if pointer else types.BUFFER_RESOURCE
    loads, stores = bool(opcode.traits & LOADS), bool(opcode.traits & STORES)
    ordering = "monotonic" if opcode.traits & READ_MODIFY_WRITE and pointer else ""
    return tuple(MemOperand(loads, stores, ty, space, ordering=ordering) for ty in moved)


def variants(access: MemOperand, words: Collection[str]) -> Iterator[MemOperand]:
    """The access, and those that differ from it in something that a rule's `words` ask about."""
    yield access
    if "alignment" in words or "ds_pair" in words:
        yield from (access.replace(base_align=n) for n in (1, 4) if n != access.align)
    if "is_atomic" in words and not access.is_atomic:
        yield access.replace(ordering="monotonic")
    if "accesses_bfloats" in words and access.type is types.v2s16:
        yield access.replace(type=types.vector(2, types.bf16))
