"""Machine IR: its types and containers, and the text format."""

from amdgpu_isel.mir import flags, generic, types
from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.function import Function, Module
from amdgpu_isel.mir.instr import Block, Instr, RegRef, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import Opcode, intrinsic
from amdgpu_isel.mir.registers import PhysReg, phys_reg
from amdgpu_isel.mir.text.reader import parse
from amdgpu_isel.mir.types import Type

__all__ = [
    "Block",
    "Builder",
    "Function",
    "Instr",
    "MemOperand",
    "Module",
    "Opcode",
    "PhysReg",
    "RegRef",
    "Type",
    "VReg",
    "flags",
    "generic",
    "intrinsic",
    "parse",
    "phys_reg",
    "types",
]
