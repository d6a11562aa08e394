"""What the interpreter works out about a function before it runs it."""

from __future__ import annotations

from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.interface import Interface
from amdgpu_isel.interpret.schedule import schedule
from amdgpu_isel.mir import Function, Instr, Module, VReg, generic
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.opcode import PHI_LIKE
from amdgpu_isel.mir.operands import Global
from amdgpu_isel.mir.registers import SGPR, VCC
from amdgpu_isel.semantics.state import holds_boolean, is_pending_mask
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.choice import TargetChoice


def subtarget_for(function: Function, target: Subtarget | str) -> Subtarget:
    """As in `select`, a chip's name wins over the function's attributes."""
    if isinstance(function, Module):
        raise TypeError("expected a Function, such as module[name], and not a Module")
    if isinstance(target, Subtarget):
        return target
    choice = TargetChoice(target)
    return choice.for_function(Function(function.name, choice.retargeted(function.ir_module)))


_ELSE, _LOOP, _BREAK, _END = (
    f"llvm.amdgcn.{name}" for name in ("else", "loop", "if.break", "end.cf")
)
# Which operand of each is a saved EXEC mask.
_MASK_OPERANDS = {
    **dict.fromkeys((_ELSE, _LOOP, _END, "SI_ELSE", "SI_LOOP", "SI_END_CF"), 0),
    **dict.fromkeys((_BREAK, "SI_IF_BREAK"), 1),
}


def saved_mask(instr: Instr) -> Operand:
    if (index := _MASK_OPERANDS[instr.opcode.name]) >= len(instr.uses):
        raise UnsupportedError(f"it lacks its mask: {instr!r}")
    return register_of(instr.uses[index])


def mask_registers(function: Function) -> set[VReg]:
    """The registers that carry saved EXEC masks. They are scalar even before they have a bank."""
    pending = [
        saved_mask(instr)
        for instr in function.instructions()
        if instr.opcode.name in _MASK_OPERANDS
    ]
    found = set()
    while pending:
        mask = pending.pop()
        if type(mask) is VReg and mask not in found:
            found.add(mask)
            maker = mask.definition
            if maker and (maker.opcode.traits & PHI_LIKE or maker.opcode is generic.COPY):
                pending += map(register_of, maker.uses)
    return found


class Program:
    """A function, with the places of its objects and the kinds of its registers.

    `booleans` hold a bit for each lane, and `uniform` registers one value for the wave. A write to
    an `unmasked` register ignores EXEC. Only `long_lived` registers are read outside their block.
    Where it `is_per_lane`, each lane takes its own way at a branch, and nothing saves EXEC.
    """

    def __init__(
        self, function: Function, subtarget: Subtarget, interface: Interface | None = None
    ) -> None:
        if not function.blocks:
            raise UnsupportedError("the function has no body")
        self.function = function
        self.subtarget = subtarget
        self.interface = interface
        self.layout = abi.Layout(
            function,
            interface.variables.addresses if interface else None,
            is_spread=bool(interface and function is interface.before),
        )
        is_structured = any(i.opcode.name in _MASK_OPERANDS for i in function.instructions())
        self.is_per_lane = function.ir_module.is_as_given and not is_structured
        self.preloads = abi.preloads(function, subtarget)
        self.is_ssa = function.header.flag("isSSA", True)
        self.has_frame = abi.has_frame(function)
        self.booleans: set[VReg] = set()
        self.uniform: set[VReg] = set()
        self.unmasked: set[VReg] = set()
        self.long_lived: set[VReg] = set()
        self.got_symbols = {
            operand.name
            for instr in function.instructions()
            for operand in instr.uses
            if type(operand) is Global and "gotprel" in operand.target_flags
        }
        self._classify_registers()
        self.stops = schedule(function)
        self.loop_headers = {stop.block for stop in self.stops.values() if stop.is_back}

    def _classify_registers(self) -> None:
        has_banks = self.function.header.flag("regBankSelected")
        written: set[VReg] = set()
        for instr in self.function.instructions():
            for register in map(register_of, instr.defs):
                if type(register) is not VReg:
                    continue
                if register in written or any(
                    user.block is not instr.block or user.opcode.traits & PHI_LIKE
                    for user in register.users
                ):
                    self.long_lived.add(register)
                written.add(register)
                if holds_boolean(register, self.subtarget.wave_size, has_banks=has_banks):
                    self.booleans.add(register)
                    # Until divergence is lowered, a generic instruction works lane by lane.
                    is_mask = register.reg_class and not is_pending_mask(register)
                    if is_mask and (has_banks or not instr.opcode.is_generic):
                        self.unmasked.add(register)
                elif register.bank in (SGPR, VCC):
                    self.uniform.add(register)
        self.uniform |= mask_registers(self.function) - self.booleans
        self.unmasked |= self.uniform
