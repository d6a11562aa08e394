"""Which operand of an access is its pointer, and which offset field the access will have."""

from __future__ import annotations

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE, REGION
from amdgpu_isel.targets import Subtarget

_SPACES = (FLAT, GLOBAL, REGION, LOCAL, CONSTANT, PRIVATE)


def pointer_index(instr: Instr) -> int | None:
    """Where among its sources a plain access has its address."""
    if len(instr.memory) != 1 or not instr.opcode.is_generic:
        return None
    places = [i for i, use in enumerate(instr.uses) if type(use) is VReg and use.type.is_pointer]
    if not places or (instr.opcode.is_intrinsic and len(places) > 1):
        return None
    index = places[-1] if instr.opcode is op.G_STORE else places[0]
    return index if instr.uses[index].type.address_space in _SPACES else None


def offset_field(subtarget: Subtarget, access: Instr, space: int, *, is_scalar: bool) -> str | None:
    """The name of the range that the access's offset must lie in."""
    if is_scalar:
        return "smem"
    bits, align = access.memory[0].bits, access.memory[0].align
    if space == LOCAL and bits in (64, 128) and 32 <= 8 * align < bits:
        return f"ds2_b{bits // 2}"
    modes = subtarget.modes_for(GLOBAL if space == CONSTANT else space)
    return modes[0] if modes else None
