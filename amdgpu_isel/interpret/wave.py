"""The state of one wave, in every trial of a batch: registers, EXEC, memory and effects."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np
from attrs import frozen

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.floats import FloatUnit
from amdgpu_isel.interpret.inputs import Inputs
from amdgpu_isel.interpret.memory import Memory
from amdgpu_isel.interpret.values import (
    Array,
    Value,
    any_lane,
    blend,
    constant,
    either,
    fit,
    join,
    ones,
    piecewise,
    spread,
    truth,
)
from amdgpu_isel.mir import Block, Instr, PhysReg, RegRef, VReg, types
from amdgpu_isel.mir.flags import UNDEF
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.mir.registers import SGPR, VCC

if TYPE_CHECKING:
    from amdgpu_isel.interpret.program import Program

_EXEC_HALVES = ("exec_lo", "exec_hi")
# Registers whose high half has no name of its own.
_APERTURE_PAIRS = ("src_shared_base", "src_private_base")
# These stand for registers that selection has yet to choose.
_PLACEHOLDERS = ("private_rsrc_reg", "fp_reg")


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


class Wave:
    """`tracks` says whether undefined bits are marked, or are given arbitrary values instead.

    The reference side of a check marks them, so that they are not compared. The other side makes
    them arbitrary, so that relying on one shows.
    """

    def __init__(
        self,
        program: Program,
        inputs: Inputs,
        memory: Memory,
        *,
        tracks: bool = True,
        lenient: bool = False,
    ) -> None:
        self.program = program
        self.subtarget = subtarget = program.subtarget
        self.size = subtarget.wave_size
        self.inputs = inputs
        self.tracks = tracks
        self.floats = FloatUnit(
            FloatMode(program.function, subtarget),
            lenient=lenient,
            min_max_flushes=subtarget.has("min-max-denorm-modes"),
        )
        self.lane_ids = inputs.lane_ids
        self.memory = memory
        self.registers: dict[VReg, Value] = {}
        self.units: dict[str, Value] = {}
        self.unit_writers: dict[str, Instr] = {}
        self.effects: list[Effect] = []
        self.effect_counts = np.zeros(inputs.active.shape, np.int32)
        self.writers: list[Instr] = []

        trials = inputs.active.shape[1]
        self.instr: Instr
        self.valid = np.ones((1, trials), bool)  # not yet abandoned
        self.abandoned: Counter[str] = Counter()
        self.exec = inputs.active
        self.next_exec: Array | None = None  # takes effect when the block ends
        self.branches: list[tuple[Array, Block | None]] = []
        self.set_running(self.valid)

        self._noise = np.random.default_rng(0)
        for name in program.got_symbols:
            entry = constant(64, abi.got_entry(name)).data
            address = constant(64, abi.symbol_address(name))
            self.memory.store(types.GLOBAL, entry, address, self.valid)

    # Control.

    def set_running(self, trials: Array) -> None:
        """Choose the trials that execute; the others are in other blocks."""
        self.running = trials
        self._all_running = bool(trials.all())
        self.set_exec(self.exec)

    def set_exec(self, lanes: Array) -> None:
        self.exec = np.where(self.running, lanes, self.exec)
        self.active: Array = self.exec & self.running

    def branch(self, trials: Array, target: Block | None) -> None:
        """Send some of the running trials to a block, or out of the function."""
        self.branches.append((trials & self.running, target))
        self.set_running(self.running & ~trials)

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
        if (doubtful := condition.doubtful) is not None:
            lanes = doubtful & self.active if condition.varies else doubtful
            self.abandon(lanes, "a branch on an undefined value")
        holds: Array = condition.data != 0
        return holds

    def observe(self, name: str, values: dict[str, tuple[Value, Operand]]) -> None:
        self.effects.append(Effect(name, self.instr, self.active, self.effect_counts, values))
        self.effect_counts = self.effect_counts + self.active

    # Undefined bits.

    def blur(self, value: Value, mask: Array) -> Value:
        """`value`, with the bits of `mask` undefined."""
        if self.tracks:
            return Value(value.bits, value.data, either(value.undefined, mask))
        words = self._noise.integers(0, 1 << 32, (-(-value.bits // 32), *self.valid.shape), "u8")
        noise = join([Value(32, word) for word in words]).zext(value.bits)
        return Value(value.bits, value.data ^ noise.data & mask)

    def undefined(self, bits: int) -> Value:
        return piecewise(lambda zero: self.blur(zero, (~zero).data), constant(bits, 0))

    def poison(self, value: Value, lanes: Array) -> Value:
        """`value`, wholly undefined in those lanes."""
        if not np.count_nonzero(lanes):
            return value
        return piecewise(lambda part: self.blur(part, spread(lanes, part.bits)), value)

    def assume(self, value: Value, broken: Array | None) -> Value:
        """`value`, undefined in the lanes that break a promise such as `nsw`.

        Only the reference is held to its promises. llc keeps flags on operations that it widens,
        where they no longer hold; that shows as a difference once something relies on them.
        """
        return value.doubting(broken) if self.tracks else value

    def anyext(self, value: Value, bits: int) -> Value:
        if bits <= value.bits:
            return value.field(0, bits)
        return join([value, self.undefined(bits - value.bits)])

    # Lanes.

    def pack(self, lanes: Value) -> Value:
        """One bit of each lane as a lane mask."""

        def gather(data: Array) -> Array:
            packed: Array = np.bitwise_or.reduce(data << self.lane_ids, axis=0, keepdims=True)
            return packed

        return lanes.rearranged(self.size, gather)

    def unpack(self, mask: Value) -> Value:
        """Each lane's own bit of a lane mask."""
        return mask.zext(self.size).rearranged(1, lambda data: data >> self.lane_ids & 1)

    def first_lane(self, value: Value) -> Value:
        """The value in the lowest active lane."""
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

        return piecewise(lambda part: part.rearranged(part.bits, take), value)

    # Registers.

    def bits(self, operand: Operand) -> int:
        """The width of a register operand."""
        if type(operand) is RegRef:
            if operand.subreg:
                return operand.subreg.bits
            operand = operand.reg
        if type(operand) is PhysReg:
            return operand.bits
        if operand.type.bits or operand.reg_class is None:
            bits: int = operand.type.bits
            return bits
        class_bits: int = operand.reg_class.bits
        return self.size if class_bits == 1 else class_bits

    def is_boolean(self, operand: Operand) -> bool:
        """Whether a register holds one bit for each lane, which the hardware keeps as a mask."""
        return (operand.reg if type(operand) is RegRef else operand) in self.program.booleans

    def read(self, operand: Operand) -> Value:
        if type(operand) is VReg:
            value = self.registers.get(operand)
            return self.undefined(self.bits(operand)) if value is None else value
        if type(operand) is PhysReg:
            return self._read_physical(operand)
        if type(operand) is not RegRef:
            raise UnsupportedError(f"expected a register, not {operand}")
        if operand.flags & UNDEF:
            return self.undefined(self.bits(operand))
        value = self.read(operand.reg)
        if part := operand.subreg:
            value = self.pack(value) if self.is_boolean(operand) else value
            return self.anyext(value, part.offset + part.bits).field(part.offset, part.bits)
        return value

    def read_mask(self, operand: Operand) -> Value:
        """Each lane's bit of a condition, whether it is a boolean or a lane mask."""
        if type(operand) is int:
            return self.unpack(constant(self.size, operand))
        value = self.read(operand)
        return value if value.bits == 1 else self.unpack(value)

    def write_mask(self, operand: Operand, lanes: Value) -> None:
        """Write a condition as the vector unit does, with zero for the inactive lanes."""
        lanes &= truth(self.exec)
        self.write(operand, lanes if self.bits(operand) == 1 else self.pack(lanes))

    def _unit(self, name: str, varies: bool) -> Value:
        if name in _EXEC_HALVES:
            return self.pack(truth(self.exec)).zext(64).field(32 * _EXEC_HALVES.index(name), 32)
        return self.units.get(name) or self.inputs.unit(name, varies=varies)

    def _read_physical(self, register: PhysReg) -> Value:
        name, units = register.name, register.units
        if name in _APERTURE_PAIRS:
            units = (f"{name}_lo", f"{name}_hi")
        if not units or name in _PLACEHOLDERS:
            return self.undefined(register.bits or 32)
        whole = join([self._unit(unit, register.bank != SGPR) for unit in units])
        return whole.field(16, 16) if name.endswith("_hi16") else whole.zext(register.bits)

    def write(self, operand: Operand, value: Value) -> None:
        """Write the active lanes of a vector register, or a whole scalar one."""
        if type(operand) is RegRef:
            if part := operand.subreg:
                value = self.read(operand.reg).with_field(part.offset, value.zext(part.bits))
            operand = operand.reg
        if type(operand) is PhysReg:
            self._write_physical(operand, value)
            return
        program = self.program
        if value.bits != (bits := self.bits(operand)):
            is_mask = operand in program.booleans
            value = self.unpack(value) if is_mask else self.anyext(value, bits)
        if operand in program.uniform:
            value = self.first_lane(value)
        if operand in program.long_lived and (old := self.registers.get(operand)):
            value = self.merged(value, old, whole=operand in program.unmasked)
        self.registers[operand] = value

    def merged(self, new: Value, old: Value, *, whole: bool) -> Value:
        """`new` in the active lanes, or with `whole` in all lanes of the running trials."""
        if whole and self._all_running:
            return new
        return blend(self.running if whole else self.active, new, old)

    def _write_physical(self, register: PhysReg, value: Value) -> None:
        if not register.units or register.name.startswith("sgpr_null"):
            return
        is_scalar = register.bank == SGPR
        value = self.anyext(self.first_lane(value) if is_scalar else value, register.bits)
        if register.bits == 16:
            whole = self._unit(register.units[0], not is_scalar)
            value = whole.with_field(16 * register.name.endswith("_hi16"), value)
        for unit, part in zip(register.units, value.split(32), strict=False):
            if unit in _EXEC_HALVES:
                in_half = self.lane_ids // 32 == _EXEC_HALVES.index(unit)
                bit = part.rearranged(1, lambda data: data >> self.lane_ids % 32 & 1)
                self.abandon(bit.doubtful, "an undefined EXEC")
                self.set_exec(np.where(in_half, bit.data != 0, self.exec))
            else:
                old = self._unit(unit, not is_scalar)
                self.units[unit] = self.merged(part.zext(32), old, whole=is_scalar)
                self.unit_writers[unit] = self.instr

    def copy(self, target: Operand, source: Operand) -> None:
        """A COPY, which turns booleans into lane masks and back where the registers call for it."""
        value = self.read(source)
        bits = self.bits(target)
        register = target.reg if type(target) is RegRef else target
        if self.is_boolean(source) and bits >= 32 and register.bank in (SGPR, VCC):
            value = self.mask_of(value, bits)
        elif self.is_boolean(target) and (value.varies or value.bits < self.size):
            value = value.field(0, 1)
        elif type(register) is PhysReg and register.name == "scc":
            value = Value(1, fit(value.data != 0, 1)).doubting(value.doubtful)
        elif value.bits == 1 and type(source) is not VReg:  # SCC
            value = value.zext(bits)
        self.write(target, value)

    def mask_of(self, boolean: Value, bits: int) -> Value:
        """A boolean as a lane mask, in which the bits of inactive lanes mean nothing."""
        mask = self.pack(boolean)
        if self.tracks:
            mask = self.blur(mask, self.pack(truth(self.exec)).data ^ ones(self.size))
        return self.anyext(mask, bits)

    # Memory.

    def load(self, space: int, address: Value, size: int, lanes: Array | None = None) -> Value:
        if lanes is None:
            is_shared = not address.varies and space not in (types.FLAT, types.PRIVATE)
            lanes = self.running if is_shared else self.active
        value = self.memory.load(space, address.zext(64).data, size, lanes & self.valid)
        return value.doubting(address.doubtful)

    def store(self, space: int, address: Value, value: Value, lanes: Array | None = None) -> None:
        lanes = self.active if lanes is None else lanes
        if (doubtful := address.doubtful) is not None:
            self.abandon(doubtful & lanes, "a store to an undefined address")
        self.writers.append(self.instr)
        self.memory.store(
            space,
            address.zext(64).data,
            value,
            lanes & self.valid,
            writer=len(self.writers),
            epoch=self.effect_counts,
            mark_races=self.tracks,
        )
