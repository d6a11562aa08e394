"""The operands of a machine instruction, by the names that the instruction table gives them."""

from __future__ import annotations

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.floats import magnitude, negate
from amdgpu_isel.interpret.values import Value
from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.instructions import instruction_info

Uses = dict[str, Operand]

# Source modifiers. A packed source has no ABS, and that bit negates its high half instead.
NEG = 1
ABS = NEG_HI = 2
OP_SEL = 4
OP_SEL_HI = DST_OP_SEL = 8
SEXT = 16


def named_uses(subtarget: Subtarget, instr: Instr) -> Uses:
    info = instruction_info(instr.opcode.name, subtarget.wave_size, subtarget.aligned_vgprs)
    if info is None:
        raise UnsupportedError("the instruction table lacks this opcode")
    if len(instr.uses) < len(info.uses) or len(instr.defs) != len(info.defs):
        raise UnsupportedError("its operands are not those of the instruction table")
    return {use.name: operand for use, operand in zip(info.uses, instr.uses, strict=False)}


def modified(value: Value, modifiers: int) -> Value:
    if modifiers & ABS:
        value = magnitude(value)
    return negate(value) if modifiers & NEG else value
