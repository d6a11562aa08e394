"""The stack pointer, the return address, and constants that only the linker knows."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.operands import Global, Symbol
from amdgpu_isel.mir.registers import SGPR, VGPR, phys_reg
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector

rules = SelectionRules()
rule = rules.rule

address, depth, node = variables("address depth node")

# The stack pointer counts the bytes of a whole wave, and an address those of one lane.


def _wave_shift(selector: Selector) -> int:
    return selector.wave_size.bit_length() - 1


@rule(G.AMDGPU_WAVE_ADDRESS[SGPR, VGPR](address))
def to_lane_address(selector: Selector, instr: Instr, address: Operand) -> None:
    if instr.defs[0].bank == SGPR:
        selector.emit("S_LSHR_B32", instr.defs, address, _wave_shift(selector), dead=True)
    else:
        selector.emit("V_LSHRREV_B32_e64", instr.defs, _wave_shift(selector), address)


@rule(G.STACKRESTORE(address[SGPR]))
def restore_stack(selector: Selector, _: Instr, address: VReg) -> None:
    saved = selector.constrain(address, "sreg_32").definition
    if saved is not None and saved.opcode is op.G_AMDGPU_WAVE_ADDRESS:
        pointer = saved.uses[0]
    else:
        # llc shifts right here too, and so loses the stack.
        pointer = selector.value("S_LSHL_B32", address, _wave_shift(selector), dead=True)
    selector.copy(phys_reg("sgpr32"), pointer)


@rule(Op("llvm.returnaddress")[SGPR](depth))
def return_address(selector: Selector, instr: Instr, depth: int) -> None:
    function, dest = selector.function, selector.constrain(instr.defs[0])
    if depth or function.header.flag("machineFunctionInfo.isEntryFunction"):
        selector.emit("S_MOV_B64", dest, 0)
        return
    function.header.set("frameInfo.isReturnAddressTaken", True)
    register = phys_reg("sgpr30_sgpr31")
    incoming = function.live_ins.get(register) or selector.new("sreg_64")
    selector.copy(dest, function.enter_live_in(register, incoming))


def _move(selector: Selector, dest: VReg, value: Operand) -> None:
    selector.emit("S_MOV_B32" if dest.bank == SGPR else "V_MOV_B32_e32", dest, value)


def _absolute(name: str) -> Global:
    return Global(name, target_flags="amdgpu-abs32-lo")


@rule(amdgcn("groupstaticsize"))
def lds_size(selector: Selector, instr: Instr) -> None:
    is_final = selector.subtarget.os in ("amdhsa", "amdpal")
    size = selector.function.header.number("machineFunctionInfo.ldsSize")
    _move(selector, instr.defs[0], size if is_final else _absolute(instr.opcode.name))


@rule(amdgcn("reloc.constant")(node))
def relocated_constant(selector: Selector, instr: Instr, node: Symbol) -> None:
    module = selector.function.ir_module
    names = module.strings(node.text)
    if not names:
        raise selector.cannot(f"{node} does not name a symbol")
    _move(selector, instr.defs[0], _absolute(module.declare_variable(names[0], "i32")))
