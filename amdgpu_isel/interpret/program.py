"""What the interpreter works out about a function before it runs it."""

from __future__ import annotations

from attrs import define, field

from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.schedule import schedule
from amdgpu_isel.interpret.semantics import Handler, handler_for
from amdgpu_isel.interpret.semantics.control import mask_registers, reconverges, synchronize
from amdgpu_isel.interpret.semantics.lanes import NEEDS_WHOLE_WAVE
from amdgpu_isel.mir import Block, Function, Instr, Module, VReg, generic, types
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.opcode import DEBUG_INFO, PHI_LIKE, TERMINATOR
from amdgpu_isel.mir.operands import Global
from amdgpu_isel.mir.registers import SGPR, VCC
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.choice import TargetChoice

Step = tuple[Handler, Instr]


def subtarget_for(function: Function, target: Subtarget | str) -> Subtarget:
    """As in `select`, a chip's name wins over the function's attributes."""
    if isinstance(function, Module):
        raise TypeError("expected a Function, such as module[name], and not a Module")
    if isinstance(target, Subtarget):
        return target
    choice = TargetChoice(target)
    return choice.for_function(Function(function.name, choice.retargeted(function.ir_module)))


@define(eq=False)
class Routine:
    """A block, in the order in which its parts take effect."""

    block: Block
    fallthrough: Block | None
    phis: list[Instr] = field(factory=list)
    prologue: list[Step] = field(factory=list)  # what turns lanes back on
    body: list[Step] = field(factory=list)
    handovers: list[tuple[Instr, Operand]] = field(factory=list)  # to the phis of successors
    terminators: list[Step] = field(factory=list)
    size: int = 0


class Program:
    """A function that is ready to run. Raises UnsupportedError for an opcode that we lack.

    `booleans` hold a bit for each lane, and `uniform` registers one value for the wave. A write to
    an `unmasked` register ignores EXEC. Only `long_lived` registers are read outside their block.
    """

    def __init__(self, function: Function, subtarget: Subtarget) -> None:
        if not function.blocks:
            raise UnsupportedError("the function has no body")
        self.function = function
        self.subtarget = subtarget
        self.layout = abi.Layout(function)
        self.preloads = abi.preloads(function, subtarget)
        self.booleans: set[VReg] = set()
        self.uniform: set[VReg] = set()
        self.unmasked: set[VReg] = set()
        self.long_lived: set[VReg] = set()
        self.got_symbols: set[str] = set()
        following = [*function.blocks[1:], None]
        self.routines = {
            block: Routine(block, after if after in block.successors else None)
            for block, after in zip(function.blocks, following, strict=True)
        }
        for routine in self.routines.values():
            self._prepare(routine)
        self._classify_registers()
        self.size = sum(routine.size for routine in self.routines.values())
        names = {instr.opcode.name for instr in function.instructions()}
        self.needs_whole_wave = any(map(NEEDS_WHOLE_WAVE.search, names))
        self.stops = schedule(function)
        self.loop_headers = {stop.block for stop in self.stops.values() if stop.is_back}

    def _prepare(self, routine: Routine) -> None:
        for instr in routine.block:
            traits = instr.opcode.traits
            if traits & DEBUG_INFO:
                continue
            routine.size += 1
            if traits & PHI_LIKE:
                routine.phis.append(instr)
                for value, source in zip(instr.uses[::2], instr.uses[1::2], strict=True):
                    self.routines[source].handovers.append((instr, value))
                continue
            handler = handler_for(instr.opcode.name)
            if handler is None:
                raise UnsupportedError(f"no semantics for {instr.opcode.name}")
            if rejoin := reconverges(instr):
                routine.prologue.append((rejoin, instr))
            in_tail = traits & TERMINATOR or routine.terminators
            (routine.terminators if in_tail else routine.body).append((handler, instr))
            if any(access.ordering not in ("", "unordered") for access in instr.memory):
                routine.body.append((synchronize, instr))
            if not instr.opcode.is_generic:
                for operand in instr.uses:
                    if type(operand) is Global and "gotprel" in operand.target_flags:
                        self.got_symbols.add(operand.name)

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
                if self._is_boolean(register, has_banks):
                    self.booleans.add(register)
                    # Until divergence is lowered, a generic instruction works lane by lane.
                    if register.reg_class and (has_banks or not instr.opcode.is_generic):
                        self.unmasked.add(register)
                elif register.bank in (SGPR, VCC):
                    self.uniform.add(register)
        self.uniform |= mask_registers(self.function) - self.booleans
        self.unmasked |= self.uniform

    def _is_boolean(self, register: VReg, has_banks: bool) -> bool:
        if register.type is not types.s1:
            return False
        if register.reg_class is None:
            return register.bank in (None, VCC)
        maker = register.definition
        is_truncation = has_banks and maker is not None and maker.opcode is generic.G_TRUNC
        fits_wave = register.reg_class.bits in (1, self.subtarget.wave_size)
        return register.reg_class.bank == SGPR and fits_wave and not is_truncation
