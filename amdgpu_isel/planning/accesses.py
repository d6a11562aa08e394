"""Which operand of an access is its pointer, and which offset field the access will have."""

from __future__ import annotations

from itertools import islice
from typing import Final

from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.intrinsics import intrinsic_info
from amdgpu_isel.mir.types import CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE, REGION, s32
from amdgpu_isel.targets import Subtarget

_SPACES: Final = (FLAT, GLOBAL, REGION, LOCAL, CONSTANT, PRIVATE)
_BUFFER_ACCESSES: Final = ("buffer_load", "buffer_store", "buffer_atomic")


def pointer_index(instr: Instr) -> int | None:
    """Where among its sources a plain access has its address."""
    if len(instr.memory) != 1 or not instr.opcode.is_generic:
        return None
    places = [i for i, use in enumerate(instr.uses) if type(use) is VReg and use.type.is_pointer]
    if not places or (instr.opcode.is_intrinsic and len(places) > 1):
        return None
    index = places[-1] if instr.opcode is op.G_STORE else places[0]
    return index if instr.uses[index].type.address_space in _SPACES else None


def buffer_offset(instr: Instr) -> VReg | None:
    """The vector offset of a buffer intrinsic, which comes just before the scalar one."""
    if instr.opcode.is_intrinsic and intrinsic_info(instr.opcode.name).handler in _BUFFER_ACCESSES:
        offsets = [use for use in instr.uses if type(use) is VReg][-2:]
        if len(offsets) == 2 and offsets[0].type is s32:
            return offsets[0]
    return None


def offset_field(subtarget: Subtarget, access: Instr, space: int, *, is_scalar: bool) -> str | None:
    """The name of the range that the access's offset must lie in."""
    if is_scalar:
        return "smem"
    bits, align = access.memory[0].bits, access.memory[0].align
    if space == LOCAL and bits in (64, 128) and 32 <= 8 * align < bits:
        return f"ds2_b{bits // 2}"
    modes = subtarget.modes_for(GLOBAL if space == CONSTANT else space)
    return modes[0] if modes else None


def has_scalar_base(subtarget: Subtarget) -> bool:
    """Whether an access to global memory can add one VGPR to a pointer in SGPRs."""
    return subtarget.modes_for(GLOBAL) in (("global",), ("mubuf",))


def is_only_accessed(pointer: VReg, but_for: Instr | None = None, depth: int = 2) -> bool:
    """Whether every reader can take the pointer in parts, so that it need not be computed."""
    for user in islice(pointer.users, 256):
        if user is but_for or buffer_offset(user) is pointer:
            continue
        index = pointer_index(user)
        if index is not None:
            if user.uses[index] is not pointer or user.uses.count(pointer) > 1:
                return False
        elif not (
            depth
            and user.opcode is op.G_PTR_ADD
            and direct_constant(user.uses[1]) is not None
            and is_only_accessed(user.defs[0], None, depth - 1)
        ):
            return False
    return True
