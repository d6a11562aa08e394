"""Expands G_MEMCPY, G_MEMMOVE and G_MEMSET of a constant length into loads and stores."""

from __future__ import annotations

from amdgpu_isel import limits
from amdgpu_isel.analysis.values import constant_of, defined_by
from amdgpu_isel.legalize.actions.memory import address_within
from amdgpu_isel.legalize.actions.tables import lowers
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.query import CannotLegalize, require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import Type, s8, s32, s64, s128, scalar, vector

_WORDS_IN_FLIGHT = 16  # that are loaded before a store waits for one


def _chunks(b: ActionBuilder, instr: Instr, *, may_overlap: bool) -> list[tuple[int, Type]]:
    """The offset and the type of each access."""
    needed = 1 if instr.opcode is op.G_MEMSET else 2
    require(len(instr.memory) == needed, "it needs a memory operand for each pointer")
    writes, *reads = instr.memory
    is_in_order = writes.stores and all(access.loads for access in reads)
    require(is_in_order, "its memory operands must be a store and then a load")
    length = constant_of(instr.uses[2])
    if length is None:
        raise CannotLegalize("its length is not a constant")
    length &= instr.uses[2].type.mask
    most = limits.BULK_MEMORY_BYTES
    require(length <= most, f"more than {most} bytes need a loop")

    space, align = instr.memory[0].address_space, min(access.align for access in instr.memory)
    may_overlap = may_overlap and not any(access.is_volatile for access in instr.memory)
    slot = defined_by(op.G_FRAME_INDEX, instr.uses[0])
    is_local = slot is not None and not slot.uses[0].is_fixed
    is_wide = is_local or align >= s64.bytes or b.allows_misaligned(s64.bits, space, align)
    ty = s64 if is_wide else s8
    if not b.like_llc:
        is_any = all(
            b.allows_misaligned(32, each.address_space, each.align) for each in instr.memory
        )
        ty = s128 if is_any or align >= 4 else scalar(8 * align)

    chunks: list[tuple[int, Type]] = []
    offset = 0
    while offset < length:
        rest = length - offset
        if ty.bytes <= rest:
            chunks.append((offset, ty))
            offset += ty.bytes
        elif (
            chunks
            and may_overlap
            and ty.bytes // 2 < rest
            and b.allows_misaligned(ty.bits, space, 1 if is_local else align)
        ):
            offset = length - ty.bytes  # one access that steps back does for several small ones
        else:
            ty = scalar(ty.bits // 2)
    return chunks


def _load(b: ActionBuilder, instr: Instr, offset: int, ty: Type) -> VReg:
    return b.load(ty, address_within(b, instr.uses[1], offset), instr.memory[1].part(offset, ty))


def _store(b: ActionBuilder, instr: Instr, offset: int, value: VReg) -> None:
    address = address_within(b, instr.uses[0], offset)
    b.store(value, address, instr.memory[0].part(offset, value.type))


def _move(b: ActionBuilder, instr: Instr, chunks: list[tuple[int, Type]]) -> None:
    values = {offset: _load(b, instr, offset, ty) for offset, ty in chunks}
    for offset, value in values.items():
        _store(b, instr, offset, value)


@lowers(op.G_MEMCPY, op.G_MEMCPY_INLINE)
def _lower_copy(b: ActionBuilder, instr: Instr) -> None:
    chunks = _chunks(b, instr, may_overlap=True)
    words = max((ty.bits // 32 for _, ty in chunks), default=0) or 1
    together = 1 if b.like_llc else _WORDS_IN_FLIGHT // words
    for first in range(0, len(chunks), together):
        _move(b, instr, chunks[first : first + together])
    instr.erase()


@lowers(op.G_MEMMOVE)
def _lower_move(b: ActionBuilder, instr: Instr) -> None:
    _move(b, instr, _chunks(b, instr, may_overlap=False))
    instr.erase()


def _repeated(b: ActionBuilder, byte: VReg, ty: Type) -> VReg:
    ones = int.from_bytes(b"\1" * ty.bytes)
    if (value := constant_of(byte)) is not None:
        return b.constant(ty, (value & 0xFF) * ones)
    return byte if ty is s8 else b.apply_constant(op.G_MUL, b.build(op.G_ZEXT, ty, byte), ones)


@lowers(op.G_MEMSET)
def _lower_fill(b: ActionBuilder, instr: Instr) -> None:
    byte = instr.uses[1]
    require(byte.type is s8, "the value to fill with must be an s8")
    chunks = _chunks(b, instr, may_overlap=True)
    if not b.like_llc:  # one word serves every size
        word = _repeated(b, byte, s32)
        for offset, ty in chunks:
            count = ty.bits // 32
            filling = b.merge(vector(count, s32), [word] * count) if count > 1 else word
            _store(b, instr, offset, filling if count else b.build(op.G_TRUNC, ty, word))
        instr.erase()
        return
    widest = None
    for offset, ty in chunks:
        value = widest = widest or _repeated(b, byte, ty)
        if ty is not widest.type:
            value = b.build(op.G_TRUNC, ty, widest) if ty.bits >= 32 else _repeated(b, byte, ty)
        _store(b, instr, offset, value)
    instr.erase()
