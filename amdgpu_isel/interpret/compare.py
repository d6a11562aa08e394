"""Compares what two runs let the outside see: effects, result registers and memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from attrs import frozen

from amdgpu_isel.interpret.memory import APERTURES, LINE, key_addresses, key_lanes, key_trials
from amdgpu_isel.interpret.values import Array, Value, ones
from amdgpu_isel.interpret.wave import Effect, Wave
from amdgpu_isel.mir import Function, Instr, PhysReg, VReg, generic, types
from amdgpu_isel.mir.flags import DEF
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.registers import SGPR, VCC

_GENERAL_REGISTERS = ("sgpr", "vgpr", "agpr")
_SPACE_NAMES = {
    APERTURES[types.LOCAL]: "LDS",
    APERTURES[types.PRIVATE]: "private",
    APERTURES[types.REGION]: "GDS",
}


@frozen
class Mismatch:
    """`row` is the lane's place among the modelled ones, if one lane is to blame."""

    what: str
    trial: int
    row: int | None
    expected: str
    actual: str
    expected_from: Instr | None
    actual_from: Instr | None


def result_registers(function: Function) -> list[PhysReg]:
    """The physical registers that it writes, less VCC, M0 and the like where it reads them too."""
    written: dict[PhysReg, None] = {}
    read: set[str] = set()
    for instr in function.instructions():
        for operand in (*instr.uses, *(ref for ref in instr.implicit if not ref.flags & DEF)):
            read.update(getattr(register_of(operand), "units", ()))
        if "CALL" not in instr.opcode.name:
            written.update((r, None) for r in map(register_of, instr.defs) if type(r) is PhysReg)
    return [
        register
        for register in written
        if register.name.startswith(_GENERAL_REGISTERS)
        or (read.isdisjoint(register.units) and not register.name.startswith("exec"))
    ]


def spelled(value: Value, row: int, trial: int) -> str:
    """In hexadecimal, with `?` for a digit that is not wholly defined."""

    def digits(array: Array) -> str:
        number = int(array[row % len(array), trial % array.shape[1]])
        return f"{number:0{-(-value.bits // 4)}x}"

    text = digits(value.data)
    doubts = "0" * len(text) if value.undefined is None else digits(value.undefined)
    return "0x" + "".join(d if doubt == "0" else "?" for d, doubt in zip(text, doubts, strict=True))


def _maker(wave: Wave, operand: Operand, user: Instr | None = None) -> Instr | None:
    """The instruction behind a value, looking through copies."""
    instr = user
    if type(operand) is PhysReg and user is None:
        instr = wave.unit_writers.get(operand.units[0])
    elif type(operand) is PhysReg:
        while instr and operand not in map(register_of, instr.defs):
            instr = instr.prev
    elif type(operand) is VReg:
        instr = operand.definition
    seen = set()
    while instr and instr.opcode is generic.COPY and instr not in seen:
        seen.add(instr)
        instr = getattr(register_of(instr.uses[0]), "definition", None) or instr
    return instr or user


class Comparison:
    """`after` may do anything where `before` is undefined. Only `trials` count."""

    def __init__(self, before: Wave, after: Wave, trials: Array) -> None:
        self.before = before
        self.after = after
        self.trials = trials
        self.compared = 0  # values that had a defined bit

    def first_mismatch(self) -> Mismatch | None:
        checks = self._effects, self._registers, self._memory
        return next((mismatch for check in checks for mismatch in check()), None)

    def _values(
        self,
        what: str,
        lanes: Array,
        expected: Value,
        actual: Value,
        makers: Callable[[], tuple[Instr | None, Instr | None]],
    ) -> Iterator[Mismatch]:
        bits = min(expected.bits, actual.bits)
        pairs = zip(expected.zext(bits).split(64), actual.zext(bits).split(64), strict=True)
        for wanted, found in pairs:
            wrong, counted = wanted.data ^ found.data, lanes
            if wanted.undefined is not None:
                wrong = wrong & ~wanted.undefined
                counted = lanes & (wanted.undefined != ones(wanted.bits))
            self.compared += int(np.count_nonzero(counted))
            if (differs := (wrong != 0) & lanes).any():
                trial, row = map(int, np.argwhere(differs.T)[0])
                texts = spelled(expected, row, trial), spelled(actual, row, trial)
                yield Mismatch(what, trial, row, *texts, *makers())

    def _effects(self) -> Iterator[Mismatch]:
        """Each lane must have the same effects in the same order, whatever the others do."""
        before, after = self.before, self.after
        depth = int(max(before.effect_counts.max(), after.effect_counts.max())) + 1
        # For each lane and position, the number of the effect that `after` has there.
        numbers = np.full((*before.exec.shape, depth), -1, np.int32)
        for number, effect in enumerate(after.effects):
            numbers[(*np.nonzero(effect.lanes), effect.position[effect.lanes])] = number

        def counterparts(position: Array) -> Array:
            return np.take_along_axis(numbers, position[..., None], axis=2)[..., 0]

        for effect in before.effects:
            lanes, paired = effect.lanes & self.trials, counterparts(effect.position)
            for number in np.unique(paired[lanes]):
                other = after.effects[number] if number >= 0 else None
                yield from self._effect(effect, other, lanes & (paired == number))
        surplus = counterparts(before.effect_counts)
        if (lanes := (surplus >= 0) & self.trials).any():
            number = surplus.T[lanes.T][0]
            yield from self._effect(None, after.effects[number], lanes & (surplus == number))

    def _effect(
        self, wanted: Effect | None, found: Effect | None, lanes: Array
    ) -> Iterator[Mismatch]:
        if not wanted or not found or wanted.name != found.name:
            trial, row = map(int, np.argwhere(lanes.T)[0])
            expected, actual = (effect.name if effect else "nothing" for effect in (wanted, found))
            instrs = (effect.instr if effect else None for effect in (wanted, found))
            yield Mismatch("the next effect", trial, row, expected, actual, *instrs)
            return
        for label, (expected_value, operand) in wanted.values.items():
            what = f"{label} of the {wanted.name}"
            if label not in found.values:
                trial, row = map(int, np.argwhere(lanes.T)[0])
                text = spelled(expected_value, row, trial)
                yield Mismatch(what, trial, row, text, "nothing", wanted.instr, found.instr)
                continue
            actual_value, other = found.values[label]

            def makers(
                operand: Operand = operand, other: Operand = other
            ) -> tuple[Instr | None, Instr | None]:
                first = _maker(self.before, operand, wanted.instr)
                return first, _maker(self.after, other, found.instr)

            readings = self._readings(operand, other, actual_value)
            verdicts = [
                next(self._values(what, lanes, expected_value, reading, makers), None)
                for reading in readings
            ]
            if verdicts[0] and all(verdicts):
                yield verdicts[0]

    def _readings(self, operand: Operand, other: Operand, actual: Value) -> list[Value]:
        """A boolean may have become a lane mask; without a bank, it may also have stayed a bit."""
        if not self.before.is_boolean(operand) or actual.bits == 1 or other.bank not in (SGPR, VCC):
            return [actual]
        return [self.after.unpack(actual), *[actual] * (operand.bank is None)]

    def _registers(self) -> Iterator[Mismatch]:
        lanes = self.before.inputs.active & self.trials
        for register in result_registers(self.before.program.function):
            if not register.units or register.units[0] not in self.before.units:
                continue

            def makers(register: PhysReg = register) -> tuple[Instr | None, Instr | None]:
                return _maker(self.before, register), _maker(self.after, register)

            values = self.before.read(register), self.after.read(register)
            yield from self._values(register.text, lanes, *values, makers)

    def _memory(self) -> Iterator[Mismatch]:
        """The final contents, and between which effects each byte got them."""
        waves = self.before, self.after
        keys = np.union1d(*(wave.memory.written_keys() for wave in waves))
        keys = keys[self.trials[0, key_trials(keys)]]
        places = [wave.memory.rows(keys)[:, None] * LINE + np.arange(LINE) for wave in waves]
        wanted, found = (
            {name: array[at] for name, array in wave.memory.bytes.items()}
            for wave, at in zip(waves, places, strict=True)
        )
        addresses = key_addresses(keys)[:, None] + np.arange(LINE, dtype=np.uint64)
        # Stack objects that only `after` has are its own business.
        offsets = addresses - (APERTURES[types.PRIVATE] << 32)
        first, end = (wave.program.layout.stack_end for wave in waves)
        counted = (wanted["undefined"] != 0xFF) & ~((offsets >= first) & (offsets < end))
        stored = counted & (wanted["writer"] != 0)
        self.compared += int(np.count_nonzero(stored)) // 4 + bool(stored.any())

        wrong = counted & ((wanted["data"] ^ found["data"]) & ~wanted["undefined"] != 0)
        moved = stored & (found["writer"] != 0) & (wanted["epoch"] != found["epoch"])
        for line, byte in np.argwhere(wrong if wrong.any() else moved)[:1]:
            word = slice(byte - byte % 4, byte - byte % 4 + 4)
            address = int(addresses[line, word.start])
            space = _SPACE_NAMES.get(address >> 32)
            what = f"{space or 'global'} memory at {address & ones(32) if space else address:#x}"
            texts, makers = [], []
            for wave, side in zip(waves, (wanted, found), strict=True):
                data, undefined = (
                    side[name][line, word].view("<u4")[None, :] for name in ("data", "undefined")
                )
                text = spelled(Value(32, data, undefined), 0, 0)
                if not wrong.any():
                    text += f", stored after {side['epoch'][line, byte]} effects"
                writer = side["writer"][line, byte]
                texts.append(text if writer else f"{text} (not stored)")
                makers.append(wave.writers[writer - 1] if writer else None)
            key = keys[line : line + 1]
            row = int(key_lanes(key)[0])
            trial = int(key_trials(key)[0])
            yield Mismatch(
                what, trial, None if row < 0 else row, texts[0], texts[1], makers[0], makers[1]
            )
