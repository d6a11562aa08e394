"""Compares what two runs let the outside see: effects, result registers and memory."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from attrs import frozen

from amdgpu_isel.interpret.abi import STACK_POINTER
from amdgpu_isel.interpret.bounds import judge
from amdgpu_isel.interpret.memory import (
    APERTURES,
    FLOAT_SIZES,
    LINE,
    float_parts,
    key_addresses,
    key_lanes,
    key_trials,
)
from amdgpu_isel.interpret.outputs import Output, Tally
from amdgpu_isel.interpret.values import Array, Bounded, Value, constant, spread
from amdgpu_isel.interpret.wave import Effect, Wave
from amdgpu_isel.mir import Function, Instr, PhysReg, VReg, generic, types
from amdgpu_isel.mir.flags import DEF
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.registers import SGPR, VCC
from amdgpu_isel.semantics.domain import ones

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
    if isinstance(value, Bounded) and (low := digits(value.low)).strip("f"):
        return f"0x{low}" if low == digits(value.high) else f"0x{low} to 0x{digits(value.high)}"
    marks = "0" * len(text) if value.undefined is None else digits(value.undefined)
    return "0x" + "".join(d if mark == "0" else "?" for d, mark in zip(text, marks, strict=True))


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


def _judged(expected: Value, actual: Array) -> tuple[Array, Array]:
    """For a value of at most 64 bits: the bits that could be judged, and those that are wrong."""
    defined = constant(expected.bits, -1).data
    if expected.undefined is not None:
        defined = defined ^ expected.undefined
    wrong = (expected.data ^ actual) & defined
    if isinstance(expected, Bounded):
        is_bounded, outside, tight = judge(actual, expected.low, expected.high, expected.bits)
        defined = np.where(is_bounded, spread(tight, expected.bits), defined)
        wrong = np.where(is_bounded, spread(outside, expected.bits), wrong)
    return defined, wrong


def _bytes_of(mask: Array, lanes: Array, size: int) -> Array:
    """A row for each of those lanes, which says of each byte of the mask whether it is not zero."""
    chosen = np.broadcast_to(mask, lanes.shape)[lanes].astype("<u8")
    return np.asarray(chosen.view(np.uint8).reshape(-1, 8)[:, :size] != 0)


def _judged_bytes(lines: dict[str, Array], actual: Array) -> tuple[Array, Array]:
    """The same for lines of memory, byte by byte."""
    judged, wrong = lines["undefined"] != 0xFF, (lines["data"] ^ actual) & ~lines["undefined"] != 0
    for size in FLOAT_SIZES if "part" in lines else ():
        found, low, high, parts = (
            array.view(f"<u{size}").astype(np.uint64)
            for array in (actual, lines["low"], lines["high"], lines["part"])
        )
        is_bounded, outside, tight = judge(found, low, high, 8 * size)
        is_bounded &= parts == float_parts(size)
        is_bounded, outside, tight = (at.repeat(size, 1) for at in (is_bounded, outside, tight))
        judged, wrong = np.where(is_bounded, tight, judged), np.where(is_bounded, outside, wrong)
    return judged, wrong


def _writer(wave: Wave, number: int) -> Instr | None:
    earlier = (instr for (instr, _), first in reversed(wave.writers.items()) if first <= number)
    return next(earlier, None)


class Comparison:
    """`after` may do anything where `before` is undefined. Only `trials` count."""

    def __init__(self, before: Wave, after: Wave, trials: Array) -> None:
        self.before = before
        self.after = after
        self.trials = trials
        self.tally = Tally()

    def first_mismatch(self) -> Mismatch | None:
        """The tally is complete afterwards, whatever was found."""
        with np.errstate(all="ignore"):
            return next(
                iter([*self._effects(), *self._exports(), *self._registers(), *self._memory()]),
                None,
            )

    def _values(
        self,
        output: Output,
        lanes: Array,
        expected: Value,
        actual: Value,
        makers: Callable[[], tuple[Instr | None, Instr | None]],
    ) -> Mismatch | None:
        bits, width = min(expected.bits, actual.bits), expected.bounded_bits or 64
        pairs = zip(expected.zext(bits).split(width), actual.zext(bits).split(width), strict=True)
        masks = [(_judged(wanted, found.data), -(-wanted.bits // 8)) for wanted, found in pairs]
        judged, wrong = (
            np.hstack([_bytes_of(pair[side], lanes, size) for pair, size in masks])
            for side in (0, 1)
        )
        self.tally.note(output, judged.sum(axis=0), wrong.sum(axis=0))
        self.tally.values += judged.size
        differs = np.zeros(lanes.shape, bool)
        differs[lanes] = wrong.any(axis=1)
        if not differs.any():
            return None
        trial, row = map(int, np.argwhere(differs.T)[0])
        texts = spelled(expected, row, trial), spelled(actual, row, trial)
        return Mismatch(output.what, trial, row, *texts, *makers())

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
                self._values(Output(what, wanted.instr), lanes, expected_value, reading, makers)
                for reading in readings
            ]
            if verdicts[0] and all(verdicts):
                yield verdicts[0]

    def _exports(self) -> Iterator[Mismatch]:
        sides = self.before.exported, self.after.exported
        lanes = np.ones_like(self.before.exec) & self.trials
        for what in sides[0] | sides[1]:
            (expected, first), (actual, second) = (
                side.get(what, (constant(32, 0), None)) for side in sides
            )

            def makers(
                first: Instr | None = first, second: Instr | None = second
            ) -> tuple[Instr | None, Instr | None]:
                return first, second

            if mismatch := self._values(Output(what, first), lanes, expected, actual, makers):
                yield mismatch

    def _readings(self, operand: Operand, other: Operand, actual: Value) -> list[Value]:
        """A boolean may have become a lane mask; without a bank, it may also have stayed a bit."""
        if not self.before.is_boolean(operand) or actual.bits == 1 or other.bank not in (SGPR, VCC):
            return [actual]
        return [self.after.unpack(actual), *[actual] * (operand.bank is None)]

    def _registers(self) -> Iterator[Mismatch]:
        if self.before.program.interface:
            return
        lanes = self.before.inputs.active & self.trials
        for register in result_registers(self.before.program.function):
            if not register.units or register.units[0] not in self.before.units:
                continue

            def makers(register: PhysReg = register) -> tuple[Instr | None, Instr | None]:
                return _maker(self.before, register), _maker(self.after, register)

            values = self.before.read(register), self.after.read(register)
            output = Output(register.text, self.before.unit_writers[register.units[0]])
            if mismatch := self._values(output, lanes, *values, makers):
                yield mismatch

    def _tally_stores(self, stored: Array, judged: Array, wrong: Array) -> None:
        """Each argument lists the writers of some bytes."""
        self.tally.values += len(stored)
        counts = [
            np.bincount(x, minlength=self.before.next_writer) for x in (stored, judged, wrong)
        ]
        for (instr, bits), first in self.before.writers.items():
            kept, compared, differed = (each[first : first + bits // 8] for each in counts)
            if kept.any():
                self.tally.note(Output("a stored value", instr), compared, differed)

    def _is_visible(self, addresses: Array) -> Array:
        """The stack objects that only `after` has are hidden; behind an interface, all are."""

        def outside(space: int, first: int, end: int = 1 << 32) -> Array:
            offsets = addresses - (APERTURES[space] << 32)
            return np.asarray((offsets < first) | (offsets >= end))

        program = self.before.program
        if program.interface is None:
            ends = program.layout.stack_end, self.after.program.layout.stack_end
            return outside(types.PRIVATE, *ends)
        has_no_caller = program.function.ir.is_entry or program.function.ir.is_chained
        visible = outside(types.PRIVATE, 0 if has_no_caller else STACK_POINTER)
        arrays = program.interface.variables.private_start
        return visible if arrays is None else visible & outside(types.LOCAL, arrays)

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
        counted = self._is_visible(addresses)
        judged, wrong = (counted & at for at in _judged_bytes(wanted, found["data"]))
        stored = counted & (wanted["writer"] != 0)
        self._tally_stores(*(wanted["writer"][stored & at] for at in (stored, judged, wrong)))
        stored &= wanted["undefined"] != 0xFF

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
                if "part" in side and (part := int(side["part"][line, byte])):
                    size = 1 << part.bit_length() - 1
                    span = slice(byte - part + size, byte - part + 2 * size)
                    ends = (side[end][line, span][::-1].tobytes().hex() for end in ("low", "high"))
                    text += " (a float from 0x{} to 0x{})".format(*ends)
                if not wrong.any():
                    text += f", stored after {side['epoch'][line, byte]} effects"
                writer = side["writer"][line, byte]
                texts.append(text if writer else f"{text} (not stored)")
                makers.append(_writer(wave, writer))
            key = keys[line : line + 1]
            row = int(key_lanes(key)[0])
            trial = int(key_trials(key)[0])
            yield Mismatch(
                what, trial, None if row < 0 else row, texts[0], texts[1], makers[0], makers[1]
            )
