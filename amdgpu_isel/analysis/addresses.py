"""Takes an address apart: into a base and a constant, or into a base and an index."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from amdgpu_isel.analysis.values import constant_of, defined_by, source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NUW
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.types import s32


class Displaced(NamedTuple):
    """`base + offset`, wrapping at the width of `base` unless the add's `flags` rule that out."""

    base: VReg
    offset: int
    flags: int = 0


def sum_behind(address: VReg) -> Instr | None:
    """The add that makes a pointer or an integer, past copies and a cast that keeps every bit."""
    instr = source_of(address).definition
    if instr is None:
        return None
    if instr.opcode is op.G_PTRTOINT and instr.uses[0].type.bits == address.type.bits:
        return defined_by(op.G_PTR_ADD, instr.uses[0])
    return instr if instr.opcode is op.G_PTR_ADD or instr.opcode is op.G_ADD else None


def base_and_offset(
    address: VReg, is_disjoint: Callable[[VReg, int], bool] | None = None
) -> Displaced:
    """A pointer or an integer as a register plus a signed constant, which is 0 if there is none.

    An OR counts as a sum where `is_disjoint(register, mask)` holds. The base of an integer is a
    pointer if the sum was made of one.
    """
    add = sum_behind(address)
    if add is not None and (offset := constant_of(add.uses[1])) is not None:
        base = add.uses[0]
        cast = None if address.type.is_pointer else defined_by(op.G_INTTOPTR, base)
        if cast is not None and cast.uses[0].type is address.type:
            base = cast.uses[0]
        return Displaced(base, offset, add.flags)
    if is_disjoint is not None and (union := defined_by(op.G_OR, address)):
        base, mask = union.uses[0], constant_of(union.uses[1])
        if mask is not None and is_disjoint(base, mask % (1 << base.type.bits)):
            return Displaced(base, mask, NUW)
    return Displaced(address, 0)


def base_and_unsigned_index(pointer: VReg) -> tuple[VReg, VReg] | None:
    """A 64-bit pointer as a base plus the zero extension of a 32-bit register."""
    add = sum_behind(pointer)
    index = add and zero_extended(add.uses[1])
    return (add.uses[0], index) if add and index else None


def zero_extended(reg: VReg) -> VReg | None:
    """The 32-bit register of which `reg` is the zero extension."""
    instr = reg.definition
    if instr is None or instr.opcode is not op.G_ZEXT:
        instr = defined_by(op.G_MERGE_VALUES, reg)
        if instr is None or constant_of(instr.uses[1]) != 0:
            return None
    low: VReg = instr.uses[0]
    return low if low.type is s32 else None


def sign_extended(reg: VReg) -> VReg | None:
    """The 32-bit register of which `reg` is the sign extension."""
    instr = defined_by(op.G_SEXT, reg)
    if instr is None:
        instr = defined_by(op.G_MERGE_VALUES, reg)
        sign = instr and defined_by(op.G_ASHR, instr.uses[1])
        if not instr or not sign or constant_of(sign.uses[1]) != 31:
            return None
        if source_of(sign.uses[0]) is not source_of(instr.uses[0]):
            return None
    low: VReg = instr.uses[0]
    return low if low.type is s32 else None


def frame_index(reg: VReg) -> Operand | None:
    """The stack object whose address `reg` itself is defined to be."""
    instr = reg.definition
    return instr.uses[0] if instr is not None and instr.opcode is op.G_FRAME_INDEX else None
