"""Seeded random inputs, biased towards edges and towards values that get past a kernel's guards.

Memory and registers have no types, so each trial draws its words in a few styles: small integers,
floats, limits and so on. Many trials of a few lanes each go further than a few whole waves would.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np

from amdgpu_isel.analysis.workgroup import max_workitem_id
from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.function_arguments import place_cases, place_pointers
from amdgpu_isel.interpret.geometry import place_work_items
from amdgpu_isel.interpret.inputs import Inputs
from amdgpu_isel.interpret.memory import APERTURES, Memory, key_addresses, key_trials
from amdgpu_isel.interpret.values import Array, Value, blend, constant, fit, mix
from amdgpu_isel.interpret.workgroups import form_groups, wave_count
from amdgpu_isel.mir import Function, types
from amdgpu_isel.mir.operands import FloatConst, IntConst
from amdgpu_isel.semantics.domain import join, ones
from amdgpu_isel.targets import Subtarget

_POOL = 4096
_SMALL, _SPARSE, _ANY_SIZE, _EDGE, _RANDOM = range(5)
_SHORT_FLOAT, _FLOAT, _EXTREME_FLOAT, _DOUBLE, _HALVES = range(5, 10)
# Moderate numbers, whether they are read as bfloats, halves, singles or doubles.
_ACTIVATION, _POSITIVE = 10, 11
_NARROW_EDGE = 12  # limits of bytes and halves, side by side
_MIXED = 13  # all the others
_CONSTANTS_IN_POOL = _POOL // 4

# The styles of a trial. Each register, and each buffer, takes one of the four.
_TAME_THEMES = [
    [_SMALL] * 4,
    [_ACTIVATION] * 4,
    [_POSITIVE] * 4,
    [_ACTIVATION, _ACTIVATION, _POSITIVE, _SMALL],
    [_HALVES] * 4,
    [_SPARSE, _SPARSE, _SPARSE, _SMALL],
    [_SHORT_FLOAT] * 4,
    [_FLOAT] * 4,
    [_SMALL, _SMALL, _FLOAT, _SHORT_FLOAT],
    [_SMALL, _FLOAT, _FLOAT, _SHORT_FLOAT],
    [_SMALL, _DOUBLE, _HALVES, _ANY_SIZE],
    [_SMALL, _SHORT_FLOAT, _FLOAT, _EXTREME_FLOAT],
    [_SMALL, _FLOAT, _EXTREME_FLOAT, _EXTREME_FLOAT],
]
_WILD_THEMES = [
    [_DOUBLE] * 4,
    [_HALVES, _HALVES, _HALVES, _SMALL],
    [_EDGE] * 4,
    [_NARROW_EDGE] * 4,
    [_RANDOM, _RANDOM, _RANDOM, _SMALL],
    [_ANY_SIZE, _ANY_SIZE, _SMALL, _EDGE],
    [_MIXED] * 4,
    [_MIXED, _MIXED, _SMALL, _FLOAT],
]
_THEMES = np.array(_TAME_THEMES + _WILD_THEMES)

_GROUPS_ALONG_AXIS = 2
_BUFFERS = 0x10_0000_0000
_COUNTS = [0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 9, 12, 16, 24, 40]
_EXTENTS = [48, 64, 96, 128, 200, 256, 1000, 1024, 4096, 5000, 1 << 16]  # these reach past a tile


def _edges() -> list[int]:
    powers = [sign * (1 << n) + step for n in range(32) for step in (-1, 0, 1) for sign in (1, -1)]
    singles = [0, 1, 0x7F_FFFF, 0x80_0000, 0x3F00_0000, 0x3F80_0000, 0x4F00_0000, 0x7F7F_FFFF]
    singles += [0x7F80_0000, 0x7FA0_0000, 0x7FC0_0000]
    double_tops = [0xF_FFFF, 0x10_0000, 0x3FF0_0000, 0x7FEF_FFFF, 0x7FF0_0000, 0x7FF8_0000]
    halves = [0, 1, 0x3FF, 0x3C00, 0x7BFF, 0x7C00, 0x7D00, 0x7E00, 0x7FFF]
    signed = [pattern | sign << 31 for pattern in singles + double_tops for sign in (0, 1)]
    pairs = [(half | sign << 15) * 0x1_0001 for half in halves for sign in (0, 1)]
    apertures = [APERTURES[types.LOCAL], APERTURES[types.PRIVATE]]
    return powers + (signed + pairs + apertures) * 3 + [0, -1] * 30


def _narrow_edges(random: np.random.Generator, size: int) -> Array:
    least = 1 << 8 * size - 1
    parts = random.choice([0, 1, least - 1, *[least, -1] * 3], _POOL * 4 // size)
    return parts.astype(f"u{size}").view(np.uint32)


@cache
def _pools(seed: int) -> Array:
    """For each style, the words to draw from."""
    random = np.random.default_rng(seed)

    def reals(count: int, spread: float) -> Array:
        signs = random.choice([1, 1, 1, -1], count)
        drawn: Array = signs * np.exp2(random.normal(0, spread, count))
        return drawn

    words = random.integers(0, 1 << 32, _POOL)
    # Both signs are as likely, since a missing `abs` shows only on a negative operand.
    exponents = random.choice([0, 1, 1, 1, 1, 254, 255], _POOL)
    exponents = np.where(exponents == 1, random.integers(1, 255, _POOL), exponents)
    has_fraction = (exponents != 255) & (random.random(_POOL) < 0.7)
    # Few enough bits that no byte is a NaN among the 8-bit floats.
    bfloats = random.integers(0x3E00, 0x4080, (2, 2 * _POOL), np.uint16) & 0xFFFD
    bfloats[0] |= random.integers(0, 2, 2 * _POOL, np.uint16) << 15
    pools: dict[int, Array] = {
        _SMALL: random.integers(0, random.choice([2, 4, 8, 8, 16, 33, 70], _POOL)),
        # Pairs of these are often small.
        _SPARSE: random.choice([0, 0, 0, 0, 0, 0, 1, 2, 3, 5, 9], _POOL),
        _ANY_SIZE: (words >> random.integers(0, 32, _POOL)) * random.choice([1, 1, -1], _POOL),
        _EDGE: random.choice(_edges(), _POOL),
        _NARROW_EDGE: np.where(words & 3, *(_narrow_edges(random, size) for size in (1, 2))),
        _RANDOM: words,
        _SHORT_FLOAT: (random.integers(-8, 25, _POOL) / 4).astype(np.float32).view(np.uint32),
        _FLOAT: reals(_POOL, 3).astype(np.float32).view(np.uint32),
        _EXTREME_FLOAT: words & 1 << 31 | exponents << 23 | (words & ones(23)) * has_fraction,
        _DOUBLE: reals(_POOL, 4).view(np.uint64) >> 32,
        _HALVES: reals(2 * _POOL, 2).astype(np.float16).view(np.uint32),
        _ACTIVATION: bfloats[0].view(np.uint32),
        _POSITIVE: bfloats[1].view(np.uint32),
    }
    table = np.array([fit(pools[style], 32) for style in range(_MIXED)], np.uint32)
    mixed = table[random.integers(0, len(table), _POOL), np.arange(_POOL)]
    return np.vstack([table, mixed])


def _constants(function: Function) -> list[int]:
    """The words of the function's constants, and their neighbours, which its tests may turn on."""
    words = set()
    for instr in function.instructions():
        for operand in instr.uses:
            if type(operand) is IntConst:
                words |= {operand.value - 1, operand.value, operand.value + 1, operand.value >> 32}
            elif type(operand) is FloatConst:
                words |= {operand.pattern, operand.pattern >> 32}
    return sorted({word & ones(32) for word in words})


class RandomInputs(Inputs):
    is_arbitrary = True

    def __init__(
        self,
        function: Function,
        subtarget: Subtarget,
        seed: int,
        trials: int,
        lane_ids: list[int],
        first: int = 0,
        group_size: Sequence[int] = (),
    ) -> None:
        """`first` is the number of the first trial, where others came before.

        With a `group_size`, the trials are the waves of whole work-groups.
        """
        name = zlib.crc32(function.name.encode())
        self._random = random = np.random.default_rng([seed, name, first])
        self._pools = _pools(seed).copy()
        self._constants = constants = _constants(function)
        if constants:
            chosen = random.choice(constants, _CONSTANTS_IN_POOL)
            self._pools[[_EDGE, _MIXED], :_CONSTANTS_IN_POOL] = chosen
        waves = wave_count(group_size, subtarget)
        themes = (first + np.arange(trials) // waves) % len(_THEMES)
        self._styles = _THEMES[themes]
        self._tame = themes[None, :] < len(_TAME_THEMES)
        # A kernel with many arguments gets past its guards only if nearly all are usual.
        self._usual_share = random.choice([0.6, 0.95], self._tame.shape)
        # Some trials take most of their integers from the extents, and some from the constants.
        self._extent_share = random.choice([0, 0, 0, 0.3, 0.8], self._tame.shape)
        self._constant_share = random.choice([0, 0, 0, 0.5], self._tame.shape)
        self._salt = int(random.integers(1 << 63))
        self._slots = random.integers(0, 1 << 63, (len(lane_ids), trials)).astype(np.uint64)
        # Where the lanes agree, a trial is not lost to the one lane that loops for too long.
        agree = random.random(trials) < 0.2
        self._slots[:, agree] = self._slots[:1, agree]

        active = random.random((len(lane_ids), trials)) < random.choice([1, 1, 0.6, 0], trials)
        active[random.integers(0, len(lane_ids), trials), np.arange(trials)] = True
        super().__init__(function, subtarget, lane_ids, active, Memory(self._fill))
        self._set_up_dispatch(function, subtarget)
        self._set_up_arguments(function, subtarget)
        if function.ir_module.is_as_given and not function.ir.is_kernel:
            place_pointers(self, function, random)
            place_cases(self, function, random)
        if group_size:
            form_groups(self, subtarget, group_size, (_GROUPS_ALONG_AXIS,) * 3)
            for axis in "XYZ":
                ids = random.choice([0, 0, 0, 1], trials // waves).repeat(waves)
                self.preload(f"workGroupID{axis}", Value(32, fit(ids[None], 32)))
        self.preload_arguments(function)

    def arbitrary(self, label: str, *, varies: bool, salt: Array | None = None) -> Value:
        slots = (self._slots if varies else self._slots[:1]) + zlib.crc32(label.encode())
        if salt is not None:
            slots = slots + mix(salt.astype(np.uint64))
        trial = np.arange(slots.shape[1])
        styles = self._styles[trial, mix(self._slots[0] ^ zlib.crc32(label.encode())) % 4]
        return Value(32, self._pools[styles, mix(slots) % _POOL].astype(np.uint64))

    def _fill(self, keys: Array) -> Array:
        trial = key_trials(keys)
        buffer = mix((key_addresses(keys) >> 32) + self._slots[0, trial])
        styles = self._styles[trial, buffer % 4]
        picks = mix(keys ^ self._salt).view(np.uint16).reshape(-1, 4) % _POOL
        lines: Array = self._pools[styles[:, None], picks].astype("<u4").view(np.uint8)
        return lines

    def _draw(self, choices: list[int], bits: int = 32) -> Value:
        return Value(bits, fit(self._random.choice(choices, self._tame.shape), bits))

    def _mostly(self, usual: Value, label: str) -> Value:
        """`usual` in the tame trials and in some of the others, and else anything."""
        words = [self.arbitrary(f"{label}.{at}", varies=False) for at in range(0, usual.bits, 32)]
        keep = self._tame | (self._random.random(self._tame.shape) < self._usual_share)
        return Value(usual.bits, np.where(keep, usual.data, join(words).zext(usual.bits).data))

    def _set_up_dispatch(self, function: Function, subtarget: Subtarget) -> None:
        shape = self.active.shape
        # Tests without IR take these registers from the default convention for their own use.
        if not function.ir_module.defines(function.name):
            return
        for dimension, axis in enumerate("XYZ"):
            end = max_workitem_id(function, subtarget, dimension) + 1
            bound = self._random.choice([1, 2, 4, 4, 8, 16, 64, end], shape[1])
            ids = self._random.integers(0, np.minimum(bound, end), shape)
            self.preload(f"workItemID{axis}", Value(32, fit(ids, 32)))
            group = self._mostly(self._draw([0, 0, 0, 0, 1, 1, 2]), f"group{axis}")
            self.preload(f"workGroupID{axis}", group)
        if function.ir_module.is_as_given:
            sizes = place_work_items(self, function, subtarget, self._random)
            self.place_dispatch(sizes, [size.zext(32) * self._draw([1, 2, 4]) for size in sizes])
        elif "dispatchPtr" in self.preloads:
            sizes = [self._draw([1, 2, 4, 8, 16], 16) for _ in "XYZ"]
            grid = [self._draw([4, 8, 16, 64]) for _ in "XYZ"]
            self.place_dispatch(sizes, grid)
        if function.ir.is_kernel:
            counts = [self._draw([1, 2, 4]) for _ in "XYZ"]
            sizes = [self._draw([1, 2, 4, 8, 16], 16) for _ in range(6)]
            rest = [self._draw([0, 0, 0, 1], 64) for _ in range(24, abi.HIDDEN_GRID_BYTES, 8)]
            # Older runtimes keep the global offsets where newer ones keep counts and sizes.
            is_older = self._random.random(self._tame.shape) < 0.6
            hidden = join([*counts, *sizes, *rest])
            self.place(self.implicit_arguments, blend(is_older, hidden.like(0), hidden))

    def _set_up_arguments(self, function: Function, subtarget: Subtarget) -> None:
        for index, argument in enumerate(abi.kernel_arguments(function, subtarget)):
            kind = re.match(r"(?:<\d+ x )?(ptr|float|double|half|i\d+)\b", argument.text)
            if not kind or "byref(" in argument.text:
                continue
            bits = 8 * argument.size
            if kind[1] == "ptr":
                address = _BUFFERS * (index + 1) - 64 if bits == 64 else 0x1000 * (index + 1)
                elements = [constant(bits, address)]
            else:
                width = {"half": 16, "float": 32, "double": 64}.get(kind[1]) or int(kind[1][1:])
                if width not in (8, 16, 32, 64):
                    continue
                elements = [self._plain(kind[1], width) for _ in range(bits // width)]
            # llc's IR passes rely on a pointer's alignment, and on what it does not alias.
            if kind[1] != "ptr" or not function.ir_module.is_as_given:
                elements = [self._mostly(x, f"{index}.{at}") for at, x in enumerate(elements)]
            self.place(abi.SEGMENTS["kernargSegmentPtr"] + argument.offset, join(elements))

    def _plain(self, kind: str, bits: int) -> Value:
        if kind.startswith("i"):
            value = self._draw(_COUNTS, bits)
            for pool, share in (
                (_EXTENTS, self._extent_share),
                (self._constants, self._constant_share),
            ):
                is_taken = self._random.random(self._tame.shape) < share
                value = blend(is_taken, self._draw(pool or _COUNTS, bits), value)
            return value
        styles, shares = [_SHORT_FLOAT, _FLOAT, _EXTREME_FLOAT], [0.45, 0.45, 0.1]
        style = self._random.choice(styles, self._tame.shape, p=shares)
        singles = self._pools[style, self._random.integers(0, _POOL, self._tame.shape)]
        with np.errstate(over="ignore"):
            reals = singles.view(np.float32).astype(f"f{bits // 8}")
        return Value(bits, reals.view(f"u{bits // 8}").astype(np.uint64))
