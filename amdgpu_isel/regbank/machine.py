"""The few machine instructions that have to be chosen before instruction selection."""

from __future__ import annotations

from collections.abc import Iterable

from amdgpu_isel.mir.builder import Builder
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, implicit_def, implicit_use
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.instructions import instruction_info


def emit_machine(
    builder: Builder,
    subtarget: Subtarget,
    name: str,
    defs: Iterable[Operand],
    uses: Iterable[Operand],
    *extra: RegRef,
) -> Instr:
    """Insert a machine instruction with the table's implicit operands, and then `extra`."""
    info = instruction_info(name, subtarget.wave_size, subtarget.aligned_vgprs)
    assert info is not None, name
    implicit = (*map(implicit_def, info.implicit_defs), *map(implicit_use, info.implicit_uses))
    return builder.emit(opcode(name), defs, uses, implicit=implicit + extra)
