"""The state of one wave, in every trial of a batch: registers, EXEC, memory and effects."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from attrs import frozen

from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.hazards import Hazards
from amdgpu_isel.interpret.inputs import Inputs
from amdgpu_isel.interpret.memory import Memory
from amdgpu_isel.interpret.program import Program
from amdgpu_isel.interpret.values import Array, Value, any_lane, blend, constant, piecewise, truth
from amdgpu_isel.interpret.workgroups import Barrier
from amdgpu_isel.mir import Block, Instr, PhysReg, RegRef, VReg, generic, types
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.mir.opcode import READ_MODIFY_WRITE
from amdgpu_isel.mir.operands import FrameIndex, Global, Symbol
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.semantics.domain import Domain, join
from amdgpu_isel.semantics.floats import MODE_BITS
from amdgpu_isel.semantics.operands import makers
from amdgpu_isel.semantics.state import EXEC_HALVES, State

_RESHAPING = (generic.G_ANYEXT, generic.G_TRUNC, generic.G_BITCAST, generic.G_UNMERGE_VALUES)


@frozen
class Effect:
    """Something that the outside sees happen: a call, a return, a barrier.

    `position` counts the earlier effects of each lane.
    """

    name: str
    instr: Instr
    lanes: Array
    position: Array
    values: dict[str, tuple[Value, Operand]]


def _is_always_undefined(value: Value) -> bool:
    """Whether it starts with bits that are undefined whatever the inputs."""
    mask = value.zext(min(value.bits, 32)).undefined
    return mask is not None and mask.size == 1


@frozen
class Frame:
    """A call that is being run: where its stack lies, and the registers that it started with."""

    arguments: int
    displacement: int  # of its own objects
    units: dict[str, Value]


class Wave(State[Value]):
    """A write changes the active lanes of a vector register, or a whole scalar one."""

    def __init__(
        self, program: Program, inputs: Inputs, memory: Memory, domain: Domain[Value]
    ) -> None:
        super().__init__(domain, program.function, program.subtarget)
        self.program = program
        self.inputs = inputs.seated_for(program.function, program.subtarget)
        self.lane_ids = inputs.lane_ids
        self.memory = memory
        self.units: dict[str, Value] = {}
        self.unit_writers: dict[str, Instr] = {}
        self.effects: list[Effect] = []
        self.exported: dict[str, tuple[Value, Instr]] = {}  # in no order: the scheduler sorts them
        self.killed = np.zeros_like(inputs.active)
        self.effect_counts = np.zeros(inputs.active.shape, np.int32)
        # Each byte that an instruction stores has a number, from 1. These are the first of each.
        self.writers: dict[tuple[Instr, int], int] = {}
        self.next_writer = 1
        self.stored_in: dict[Instr, Array] = {}  # the trials in which each stored something
        # The instructions, and the operands of effects, that output an always undefined value.
        self.leaves_undefined: set[Instr | tuple[str, Instr]] = set()
        self.uninterpreted: set[str] = set()  # the operations for which a hash stood in

        trials = inputs.active.shape[1]
        self.hazards = None
        if program.interface and domain.is_reference:
            self.hazards = Hazards(program, memory, trials)
        self.instr = Instr(generic.IMPLICIT_DEF, [], [])  # the one that is running
        self.valid = np.ones((1, trials), bool)  # not yet abandoned
        self.abandoned: Counter[str] = Counter()
        self.exec = inputs.active
        self.next_exec: Array | None = None  # takes effect when the block ends
        self.branches: list[tuple[Array, Block | None]] = []
        self.barrier = Barrier(trials, memory.waves_in_group)
        self.kernel = program.function  # `function` is a callee while that runs
        self.frames: list[Frame] = []
        self.mode = constant(32, self.floats.mode)
        self.has_set_mode = False
        self.set_running(self.valid)
        self.link()

    def link(self) -> None:
        for name in self.program.got_symbols:
            entry = constant(64, abi.got_entry(name)).data
            address = constant(64, abi.symbol_address(name))
            self.memory.store(types.GLOBAL, entry, address, self.valid)

    # Control.

    def set_running(self, trials: Array) -> None:
        """Choose the trials that execute; the others are in other blocks."""
        self.running = trials
        self._all_running = bool(trials.all())
        self.set_exec(self.exec)
        if self.has_set_mode and trials.any():
            fields = self.mode.field(0, MODE_BITS)
            settings = np.unique(np.broadcast_to(fields.data, trials.shape)[trials])
            self.floats.set_mode(int(settings[0]) if len(settings) == 1 else None)

    def set_mode(self, mode: Value) -> None:
        self.mode, self.has_set_mode = self.merged(mode, self.mode, whole=True), True
        self.abandon(self.mode.field(0, MODE_BITS).undefined_lanes, "an undefined float mode")
        self.set_running(self.running)

    def set_exec(self, lanes: Array) -> None:
        self.exec = np.where(self.running, lanes, self.exec)
        self.active: Array = self.exec & self.running

    @contextmanager
    def enabling(self, lanes: Array) -> Iterator[None]:
        """For an instruction that acts on other lanes than those of EXEC."""
        saved = self.exec
        self.set_exec(lanes)
        yield
        self.set_exec(saved)

    def branch(self, trials: Array, target: Block | None) -> None:
        """Send some of the running trials, or of their lanes, to a block or out of the function."""
        if self.program.is_per_lane:
            self.branches.append((trials & self.active, target))
            self.set_exec(self.exec & ~trials)
            return
        self.branches.append((trials & self.running, target))
        self.set_running(self.running & ~trials)

    def wait_for_group(self) -> None:
        """Set aside the waves that have come to a barrier before others of their group."""
        if (early := self.barrier.is_closed(self.valid) & self.running).any():
            self.barrier.waiting.append((early, self.instr))
            self.set_running(self.running & ~early)

    def abandon(self, lanes: Array | None, reason: str) -> None:
        """Give up the trials in which one of these lanes does something that has no meaning."""
        if lanes is None:
            return
        trials = any_lane(lanes & self.running & self.valid)
        if count := np.count_nonzero(trials):
            self.abandoned[f"{reason}: {self.instr!r}"] += int(count)
            self.valid = self.valid & ~trials

    def decide(self, condition: Value) -> Array:
        """Where a condition that steers the active lanes holds."""
        if (undefined := condition.undefined_lanes) is not None:
            lanes = undefined & self.active if condition.varies else undefined
            self.abandon(lanes, "a branch on an undefined value")
        holds: Array = condition.data != 0
        return holds

    def observe(self, name: str, values: dict[str, tuple[Value, Operand]]) -> None:
        if self.program.interface and not self.program.interface.shows(name):
            return
        self.effects.append(Effect(name, self.instr, self.active, self.effect_counts, values))
        self.effect_counts = self.effect_counts + self.active
        for label, (value, operand) in values.items():
            writers = {self.unit_writers.get(unit) for unit in getattr(operand, "units", ())}
            if _is_always_undefined(value) or not self.leaves_undefined.isdisjoint(writers):
                self.leaves_undefined.add((f"{label} of the {name}", self.instr))

    def poison_among(self, instr: Instr, operands: Sequence[Value]) -> list[Value]:
        """Marks do not tell poison from other undefined bits, so look at where those came from.

        Logic on booleans is exempt, since it guards such values all the time.
        """
        if len(operands) > 1 and operands[0].bits == 1:
            return []
        origins = generic.G_IMPLICIT_DEF, generic.G_FREEZE
        suspects = [
            value
            for operand, value in zip(instr.uses, operands, strict=True)
            if value.undefined is not None
            and not any(maker.opcode in origins for maker in makers(operand, _RESHAPING))
        ]
        return super().poison_among(instr, suspects)

    def address_of(self, symbol: Symbol) -> int:
        if type(symbol) is FrameIndex:
            layout = self.program.layout
            if not self.frames:
                return layout.stack_object(symbol)
            frame = self.frames[-1]
            moved = frame.arguments - layout.arguments if symbol.is_fixed else frame.displacement
            return layout.stack_object(symbol) + moved
        if symbol.text.startswith("&SCRATCH_RSRC_"):  # the loader fills it in
            return 0
        if type(symbol) is not Global:
            return super().address_of(symbol)
        if "rel" in symbol.target_flags and self.instr.opcode.name.startswith("S_ADD"):
            return abi.relative_address(self.instr, symbol)
        if "gotprel" in symbol.target_flags:
            return abi.got_entry(symbol.name)
        address = self.program.layout.global_address(symbol)
        return address >> 32 if symbol.target_flags.endswith("-hi") else address

    # Lanes.

    def is_enabled(self) -> Value:
        return truth(self.exec)

    def varies(self, operand: Operand, value: Value) -> bool:
        return value.varies

    def pack(self, condition: Value) -> Value:
        def gather(data: Array) -> Array:
            packed: Array = np.bitwise_or.reduce(data << self.lane_ids, axis=0, keepdims=True)
            return packed

        return condition.rearranged(self.size, gather)

    def unpack(self, mask: Value) -> Value:
        return mask.zext(self.size).rearranged(1, lambda data: data >> self.lane_ids & 1)

    def first_lane(self, value: Value) -> Value:
        if not value.varies:
            return value
        lane = self.exec.argmax(axis=0)[None, :]
        return self.from_lanes(value, lane)

    def from_lanes(self, value: Value, rows: Array) -> Value:
        """The value as it is in other lanes, which `rows` numbers among the modelled ones."""

        def take(data: Array) -> Array:
            if len(data) == 1:
                return data
            return np.take_along_axis(np.broadcast_to(data, self.exec.shape), rows, axis=0)

        return piecewise(lambda part: part.across_lanes(take), value)

    # Registers.

    def is_boolean(self, operand: Operand) -> bool:
        return (operand.reg if type(operand) is RegRef else operand) in self.program.booleans

    def read_unit(self, name: str, *, is_scalar: bool) -> Value:
        if name in EXEC_HALVES:
            return self.pack(truth(self.exec)).zext(64).field(32 * EXEC_HALVES.index(name), 32)
        if name in self.units:
            return self.units[name]
        return self.inputs.unit(name, varies=not is_scalar)

    def at_entry(self, register: PhysReg) -> Value:
        """What a register held when the running function began."""
        units, varies = self.frames[-1].units if self.frames else {}, register.bank != SGPR
        found = (
            units[n] if n in units else self.inputs.unit(n, varies=varies) for n in register.units
        )
        return join(list(found))

    def write_unit(self, name: str, value: Value, *, is_scalar: bool) -> None:
        if name in EXEC_HALVES:
            in_half = self.lane_ids // 32 == EXEC_HALVES.index(name)
            bit = value.rearranged(1, lambda data: data >> self.lane_ids % 32 & 1)
            self.abandon(bit.undefined_lanes, "an undefined EXEC")
            self.set_exec(np.where(in_half, bit.data != 0, self.exec))
            return
        old = self.read_unit(name, is_scalar=is_scalar)
        self.units[name] = self.merged(value, old, whole=is_scalar)
        self.unit_writers[name] = self.instr
        if _is_always_undefined(value):
            self.leaves_undefined.add(self.instr)

    def write_virtual(self, register: VReg, value: Value) -> None:
        program = self.program
        if register in program.uniform:
            value = self.first_lane(value)
        if register in program.long_lived and register in self.registers:
            value = self.merged(value, self.registers[register], whole=register in program.unmasked)
        elif self.barrier.waiting and register in self.registers:  # some wave is still in the block
            value = self.merged(value, self.registers[register], whole=True)
        self.registers[register] = value

    def merged(self, new: Value, old: Value, *, whole: bool) -> Value:
        """`new` in the active lanes, or with `whole` in all lanes of the running trials."""
        if whole and self._all_running:
            return new
        return blend(self.running if whole else self.active, new, old)

    # Memory.

    def load(self, space: int, address: Value, size: int, lanes: Array | None = None) -> Value:
        if lanes is None:
            is_shared = not address.varies and space not in (types.FLAT, types.PRIVATE)
            lanes = self.running if is_shared else self.active
            self._look_for_hazards(space, address, size, self.active, stores=False)
        else:
            self._look_for_hazards(space, address, size, lanes, stores=False)
        value = self.memory.load(space, address.zext(64).data, size, lanes & self.valid)
        return value.undefined_in(address.undefined_lanes)

    def note_store(self, lanes: Array) -> None:
        self.stored_in[self.instr] = any_lane(lanes) | self.stored_in.get(self.instr, False)

    def store(self, space: int, address: Value, value: Value, lanes: Array | None = None) -> None:
        lanes = self.active if lanes is None else lanes
        if (undefined := address.undefined_lanes) is not None:
            self.abandon(undefined & lanes, "a store to an undefined address")
        writer = self.writers.setdefault((self.instr, value.bits), self.next_writer)
        self.next_writer = max(self.next_writer, writer + value.bits // 8)
        if _is_always_undefined(value):
            self.leaves_undefined.add(self.instr)
        self.note_store(lanes)
        self.memory.store(
            space,
            address.zext(64).data,
            value,
            lanes & self.valid,
            writer=writer,
            epoch=self.effect_counts,
            mark_races=self.domain.is_reference,
        )
        self._look_for_hazards(space, address, value.bits // 8, lanes, stores=True)

    def _look_for_hazards(
        self, space: int, address: Value, size: int, lanes: Array, *, stores: bool
    ) -> None:
        if self.hazards is None:
            return
        data, lanes = address.zext(64).data, lanes & self.valid
        if (strays := self.hazards.strays(space, data, size)) is not None:
            self.abandon(strays & lanes, "an access outside its object")
        if self.instr.opcode.traits & READ_MODIFY_WRITE:
            self.abandon((data % size != 0) & lanes, "a misaligned atomic access")
        racing = self.hazards.races(self.instr, space, data, size, lanes, stores=stores)
        self.abandon(racing, "a race between lanes")
