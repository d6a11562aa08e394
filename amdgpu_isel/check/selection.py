"""The check of a function that has just been selected, in a small part of the time of a whole one.

An instruction that was built from its table row has the right operands and classes. That leaves
the unvouched ones, copies, and vector instructions that read a scalar register.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Final

from amdgpu_isel.check.copies import copy_problem
from amdgpu_isel.check.machine import machine_problem
from amdgpu_isel.check.problem import Problem
from amdgpu_isel.check.structure import order_problem
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.generic import COPY, PHI
from amdgpu_isel.mir.instr import Instr, RegRef, VReg
from amdgpu_isel.mir.machine_rows import machine_row
from amdgpu_isel.mir.opcode import ByOpcode, Opcode
from amdgpu_isel.mir.registers import SGPR, PhysReg
from amdgpu_isel.targets import Subtarget

_MOST_REMEMBERED: Final = 1 << 12


def selection_problems(
    function: Function, subtarget: Subtarget, unvouched: Iterable[Instr]
) -> Iterator[Problem]:
    """The caller may mend an instruction and go on."""
    for block in function.blocks:
        instr = block.first
        while instr is not None:
            opcode = instr.opcode
            if opcode is COPY:
                reason = copy_problem(instr)
            else:
                reason = order_problem(instr) if opcode is PHI else None
            if reason:
                yield Problem(instr, reason)
            instr = instr.next

    for instr in dict.fromkeys([*unvouched, *_vector_readers_of_sgprs(function)]):
        if reason := remembered_problem(instr, subtarget):
            yield Problem(instr, reason)


def remembered_problem(instr: Instr, subtarget: Subtarget) -> str | None:
    """`machine_problem`, which is not asked again about an instruction like a valid one."""
    valid, outline = _valid_outlines(subtarget), _outline(instr)
    if outline in valid:
        return None
    reason = machine_problem(instr, subtarget)
    if not reason and len(valid) < _MOST_REMEMBERED:
        valid.add(outline)
    return reason


def _vector_readers_of_sgprs(function: Function) -> list[Instr]:
    scalars = [reg for reg in function.registers if reg.bank == SGPR]
    return [user for reg in scalars for user in reg.users if _IS_VECTOR_ALU.of(user.opcode)]


def _is_vector_alu(opcode: Opcode) -> bool:
    row = machine_row(opcode.name)
    return row is not None and row["unit"] == "valu"


_IS_VECTOR_ALU: Final = ByOpcode(_is_vector_alu)


@lru_cache(maxsize=256)
def _valid_outlines(_: Subtarget) -> set[object]:
    return set()


def _outline(instr: Instr) -> object:
    """All that validity depends on: each register's class, and which sources are the same one."""
    outline: list[object] = [instr.opcode, len(instr.defs), instr.implicit]
    seen: list[VReg] = []
    for operand in instr.defs + instr.uses:
        if type(operand) is RegRef:
            outline.append(operand.subreg)
            operand = operand.reg
        if type(operand) is VReg:
            seen.append(operand)
            outline.append((operand.reg_class, seen.index(operand)))
        else:
            outline.append(operand if type(operand) in (int, PhysReg) else type(operand))
    return tuple(outline)
