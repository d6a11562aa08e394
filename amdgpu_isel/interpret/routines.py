"""A function's blocks as lists of steps, each an instruction with its handler."""

from __future__ import annotations

from collections.abc import Sequence

from attrs import define, field

from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.allocated import (
    check_scratch_descriptor,
    uses_scratch_descriptor,
)
from amdgpu_isel.interpret.instructions.control import (
    ORDERING_LANES,
    WAITS_FOR_GROUP,
    order_lanes,
    reconverges,
    return_from,
    synchronize,
)
from amdgpu_isel.interpret.instructions.registry import Handler, handler_for, names_lanes
from amdgpu_isel.interpret.instructions.whole_wave import computed_in_whole_wave, in_whole_wave
from amdgpu_isel.interpret.interface import Interface
from amdgpu_isel.interpret.program import Program
from amdgpu_isel.mir import Block, Function, Instr
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.mir.opcode import DEBUG_INFO, PHI_LIKE, TERMINATOR, opcode
from amdgpu_isel.targets import Subtarget

Step = tuple[Handler, Instr]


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


class Executable(Program):
    """A program that is ready to run. Raises UnsupportedError for an opcode that we lack."""

    def __init__(
        self,
        function: Function,
        subtarget: Subtarget,
        interface: Interface | None = None,
        callees: Sequence[Function] = (),
    ) -> None:
        """A call of one of the `callees` is run. Any other is an effect."""
        super().__init__(function, subtarget, interface)
        self.callees = {abi.symbol_address(callee.name): callee for callee in callees}
        self._prepared: dict[int, Executable] = {}
        following = [*function.blocks[1:], None]
        self.routines = {
            block: Routine(block, after if after in block.successors else None)
            for block, after in zip(function.blocks, following, strict=True)
        }
        self._whole_wave = computed_in_whole_wave(function)
        for routine in self.routines.values():
            self._prepare(routine)
        self.size = sum(routine.size for routine in self.routines.values())
        opcodes = {i.opcode for each in (function, *callees) for i in each.instructions()}
        self.needs_whole_wave = any(map(names_lanes, opcodes))
        self.has_barrier = any(opcode.name in WAITS_FOR_GROUP for opcode in opcodes)

    def callee(self, address: int) -> Executable:
        if address not in self._prepared:
            callee = Executable(self.callees[address], self.subtarget, self.interface)
            callee.callees, callee._prepared = self.callees, self._prepared
            self._prepared[address] = callee
        return self._prepared[address]

    def _prepare(self, routine: Routine) -> None:
        block = routine.block
        is_end = block is self.function.blocks[-1] and not block.successors and block.first is None
        if is_end and self.interface and self.interface.returned:
            # A shader runs on into its epilog, which the driver puts behind it.
            routine.terminators.append((return_from, Instr(opcode("SI_RETURN_TO_EPILOG"), [], [])))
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
            handler = handler_for(instr.opcode)
            if handler is None:
                raise UnsupportedError(f"no semantics for {instr.opcode.name}")
            if instr in self._whole_wave:
                handler = in_whole_wave(handler)
            if rejoin := reconverges(instr):
                routine.prologue.append((rejoin, instr))
            if self.interface and uses_scratch_descriptor(self, instr):
                routine.body.append((check_scratch_descriptor, instr))
            in_tail = traits & TERMINATOR or routine.terminators
            (routine.terminators if in_tail else routine.body).append((handler, instr))
            if self.interface and instr.opcode.name in ORDERING_LANES:
                routine.body.append((order_lanes, instr))
            if any(access.ordering not in ("", "unordered") for access in instr.memory):
                routine.body.append((synchronize, instr))
