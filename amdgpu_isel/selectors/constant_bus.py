"""Mends a vector instruction that reads more scalar values than the constant bus carries."""

from __future__ import annotations

from amdgpu_isel.check.machine import overruns_bus
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, VReg, register_of
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.selectors.selector import Selector


def relieve_bus(selector: Selector, instr: Instr) -> None:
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
