"""The constant bus of selected code: relieved where it is overrun, and used where it is idle."""

from __future__ import annotations

from typing import Final

from amdgpu_isel.check.machine import overruns_bus
from amdgpu_isel.check.selection import remembered_problem
from amdgpu_isel.mir.generic import COPY
from amdgpu_isel.mir.instr import Instr, Operand, RegRef, VReg, register_of
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.targets.instructions import instruction_info

_SCALAR_MOVES: Final = {32: "S_MOV_B32", 64: "S_MOV_B64_IMM_PSEUDO"}
_MOVES: Final = frozenset(
    (*_SCALAR_MOVES.values(), "S_MOV_B64", "V_MOV_B32_e32", "V_MOV_B64_PSEUDO")
)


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


def keep_literals_in_sgprs(selector: Selector) -> None:
    """A constant that no instruction can hold takes a VGPR only if some reader must have one."""
    holders: dict[tuple[int, int], list[VReg]] = {}
    widths = (64,) if selector.has("vop3-literal") else (32, 64)
    for reg in selector.function.registers:
        home = reg.reg_class
        if home and home.bank == VGPR and (bits := home.bits) in widths and reg.users:
            value = _moved_into(reg)
            if value is not None and not selector.answers.is_inline(value, bits):
                holders.setdefault((to_signed(value, bits), bits), []).append(reg)
    for (value, bits), regs in holders.items():
        readers = [user for reg in regs for user in set(reg.users)]
        if len(set(readers)) < len(readers):  # each is tried alone, and two would need more room
            continue
        probe = selector.new(f"sreg_{bits}")
        if all(_can_read(selector, user, reg, probe) for reg in regs for user in reg.users):
            for reg in regs:
                assert reg.definition is not None
                selector.instr = move = reg.definition
                selector.function.replace_uses(reg, selector.value(_SCALAR_MOVES[bits], value))
                move.erase()


def _moved_into(reg: VReg) -> int | None:
    instr = reg.definition
    if instr is not None and instr.opcode is COPY and type(instr.uses[0]) is VReg:
        instr = instr.uses[0].definition
    if instr is not None and instr.opcode.name in _MOVES and type(instr.uses[0]) is int:
        return instr.uses[0]
    return None


def _can_read(selector: Selector, user: Instr, vector: VReg, scalar: VReg) -> bool:
    """Whether `scalar` may stand for `vector`, and keep no other SGPR off the bus."""
    info = instruction_info(user.opcode.name, selector.wave_size, False)
    if info is None or info.unit != "valu" or info.is_expanded or vector not in user.uses:
        return False
    rivals = sum(
        _wants_bus(selector, reg) for reg in set(user.read_registers()) if reg is not vector
    )
    if rivals >= selector.subtarget.constant_bus_limit:
        return False
    uses = [scalar if use is vector else use for use in user.uses]
    trial = Instr(user.opcode, user.defs, uses, user.flags, (), user.implicit)
    return not remembered_problem(trial, selector.subtarget)


def _wants_bus(selector: Selector, reg: VReg) -> bool:
    """Whether llc could read an SGPR in its place."""
    copy = reg.definition
    if copy is None or copy.opcode is not COPY or register_of(copy.uses[0]).bank != SGPR:
        return False
    value = _moved_into(reg)
    return value is None or not selector.answers.is_inline(to_signed(value, 32), 32)
