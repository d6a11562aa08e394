"""Checks what holds on any chip: operands and types, the place of phis, and SSA form."""

from __future__ import annotations

from collections.abc import Iterator

from amdgpu_isel.check.problem import Problem
from amdgpu_isel.mir.flags import DEF, UNDEF
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, RegRef, VReg
from amdgpu_isel.mir.meaning import meaning_problem
from amdgpu_isel.mir.opcode import DEBUG_INFO, PHI_LIKE
from amdgpu_isel.mir.signatures import operand_problem


def structure_problems(function: Function) -> Iterator[Problem]:
    is_ssa = function.header.flag("isSSA", True)
    is_selected = function.header.flag("selected")
    defined: set[VReg] = set()
    for block in function.top_down_order():  # so that definitions come before their uses
        for instr in block:
            if reason := operand_problem(instr) or order_problem(instr):
                yield Problem(instr, reason)
            if is_ssa and (problem := _ssa_problem(instr, defined)):
                yield problem
            if is_selected and instr.opcode.is_generic:
                yield Problem(instr, "generic code in a selected function")


def meaning_problems(function: Function) -> Iterator[Problem]:
    """For a function without other problems. The reader finds these as it reads."""
    for instr in function.instructions():
        if reason := meaning_problem(instr):
            yield Problem(instr, reason)


def order_problem(instr: Instr) -> str | None:
    above = instr.prev if instr.opcode.traits & PHI_LIKE else None
    while above and above.opcode.traits & DEBUG_INFO:
        above = above.prev
    if above and not above.opcode.traits & PHI_LIKE:
        return "a phi must come before the other instructions of its block"
    return None


def _ssa_problem(instr: Instr, defined: set[VReg]) -> Problem | None:
    if not instr.opcode.traits & (PHI_LIKE | DEBUG_INFO):
        for operand in instr.inputs:
            if type(operand) is RegRef and not operand.flags & (UNDEF | DEF):
                operand = operand.reg
            if type(operand) is VReg and operand not in defined:
                if operand.definition is None:
                    if operand not in instr.parent.function.live_ins.values():
                        return Problem(instr, f"{operand} is never defined")
                # llc lets this pass unless liveness is tracked, but no chain of casts may loop.
                elif len(instr.uses) == 1 or instr.parent.function.header.flag("tracksRegLiveness"):
                    return Problem(instr, f"{operand} is used before its definition", operand)
    for reg in instr.written_registers():
        if reg in defined:
            return Problem(instr, f"{reg} is defined twice")
        defined.add(reg)
    return None
