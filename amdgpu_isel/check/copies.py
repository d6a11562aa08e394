"""Wrong banks or types show in selected code as a copy that no instruction can make."""

from __future__ import annotations

from functools import cache

from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.registers import SGPR, PhysReg, RegClass


def copy_problem(copy: Instr) -> str | None:
    dest, source = copy.defs[0], copy.uses[0]
    to, of = _home(dest), _home(source)
    problem = None if to is of else _crossing_problem(to, of)
    # llc selects the first lane of a constant so, and folds the copy later.
    if not problem or _is_moved_constant(source):
        return None
    # Its bank selection gives a carry that nothing reads a class of 64 bits, also in wave32.
    is_spare = type(dest) is VReg and not dest.users and of is not None and of.bank == SGPR
    return None if is_spare else problem


def _home(operand: Operand) -> RegClass | PhysReg | None:
    if type(operand) is VReg:
        return operand.reg_class
    return operand if type(operand) is PhysReg and operand.units else None


@cache
def _crossing_problem(
    dest: RegClass | PhysReg | None, source: RegClass | PhysReg | None
) -> str | None:
    if dest is None or source is None:
        return None
    if dest.bank == SGPR and source.bank != SGPR:
        return "a value that may differ between lanes is needed in a scalar register"
    if min(dest.bits, source.bits) > 1 and max(dest.bits, 32) != max(source.bits, 32):
        return f"a value of {source.bits} bits is needed in a register of {dest.bits}"
    return None


def _is_moved_constant(source: Operand) -> bool:
    made = source.definition if type(source) is VReg else None
    return made is not None and made.opcode.name == "V_MOV_B32_e32" and type(made.uses[0]) is int
