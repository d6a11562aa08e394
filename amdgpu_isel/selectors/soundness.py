"""The last step of selection: mends or refuses what the operands' classes do not rule out.

Most instructions are valid by construction. Those that may not be are the ones that were in the
input or were built by hand, copies, and vector instructions that read a scalar register.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache

from amdgpu_isel.analysis.dominance import undominated_use
from amdgpu_isel.mir.generic import COPY, PHI
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, VReg, register_of
from amdgpu_isel.mir.registers import SGPR, VGPR, PhysReg, RegClass
from amdgpu_isel.mir.verifier import order_fault
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.verifier import machine_fault, overruns_bus

_MOST_REMEMBERED = 1 << 12


def ensure_valid(selector: Selector) -> None:
    if found := undominated_use(selector.function):
        selector.instr, reason = found
        raise selector.cannot(reason)
    suspects = dict.fromkeys(selector.kept)
    copies = [copy for copy in selector.copies if type(copy.defs[0]) is PhysReg]
    for reg in selector.function.registers:
        if not reg.users:
            continue
        made = reg.definition
        if made and made.opcode is COPY and _crossing_fault(reg.reg_class, _home(made.uses[0])):
            copies.append(made)
        if reg.bank == SGPR:
            for user in reg.users:
                if user.opcode.name[0] == "V":
                    suspects[user] = None
    _check_copies(selector, copies)
    _check_machine_code(selector, suspects)


def _check_copies(selector: Selector, copies: list[Instr]) -> None:
    for copy in copies:
        dest, source = copy.defs[0], copy.uses[0]
        fault = _crossing_fault(_home(dest), _home(source))
        # llc selects the first lane of a constant so, and folds the copy later.
        if fault and copy.block and not _is_moved_constant(source):
            selector.instr = copy
            raise selector.cannot(fault)


def _home(operand: Operand) -> RegClass | PhysReg | None:
    if type(operand) is VReg:
        return operand.reg_class
    return operand if type(operand) is PhysReg and operand.units else None


@cache
def _crossing_fault(dest: RegClass | PhysReg | None, source: RegClass | PhysReg | None) -> str:
    """Wrong banks or types show as a copy that no instruction can make."""
    if dest is None or source is None:
        return ""
    if dest.bank == SGPR and source.bank != SGPR:
        return "a value that may differ between lanes is needed in a scalar register"
    if min(dest.bits, source.bits) > 1 and max(dest.bits, 32) != max(source.bits, 32):
        return f"a value of {source.bits} bits is needed in a register of {dest.bits}"
    return ""


def _is_moved_constant(source: Operand) -> bool:
    made = source.definition if type(source) is VReg else None
    return made is not None and made.opcode.name == "V_MOV_B32_e32" and type(made.uses[0]) is int


def _check_machine_code(selector: Selector, suspects: Iterable[Instr]) -> None:
    valid = _valid_outlines(selector.subtarget)
    for instr in suspects:
        selector.instr = instr
        if instr.opcode is PHI and (fault := order_fault(instr)):
            raise selector.cannot(fault)
        outline = _outline(instr)
        if outline in valid:
            continue
        if overruns_bus(instr, selector.subtarget):
            _relieve_bus(selector, instr)
        elif len(valid) < _MOST_REMEMBERED and not machine_fault(instr, selector.subtarget):
            valid.add(outline)
            continue
        if fault := machine_fault(instr, selector.subtarget):
            raise selector.cannot(fault)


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


def _relieve_bus(selector: Selector, instr: Instr) -> None:
    """Copy scalar sources to VGPRs, from the last, until the constant bus carries the rest."""
    takes_vgprs = [
        index
        for index, fit in selector.forms[instr.opcode.name].use_fits
        if fit.wanted.has_vgprs and _is_scalar(instr.uses[index])
    ]
    while takes_vgprs and overruns_bus(instr, selector.subtarget):
        index = takes_vgprs.pop()
        source = instr.uses[index]
        part = source.subreg if type(source) is RegRef else None
        bits = (part or register_of(source).reg_class).bits
        wanted = selector.classes.for_bank(VGPR, bits)
        instr.set_use(index, selector.copy(wanted, source))


def _is_scalar(operand: Operand) -> bool:
    reg = register_of(operand)
    return type(reg) is VReg and reg.reg_class is not None and reg.reg_class.bank == SGPR
