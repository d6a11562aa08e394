"""Sparse memory for many trials at once.

Every address space lies within one flat space of 48 bits, as on the hardware: LDS and private
memory are apertures in it. Each trial has a memory of its own, and each lane its own private
aperture. Lines of 16 bytes come into being when they are first touched.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import count, repeat

import numpy as np

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.values import Array, Bounded, Value, bounds_of
from amdgpu_isel.mir import types
from amdgpu_isel.semantics.domain import join, ones

# The high word of the flat addresses of each 32-bit address space.
APERTURES = {types.LOCAL: 0x7A5B, types.PRIVATE: 0x7C3D, types.REGION: 0x7E1F}
# Globally addressable scratch differs from the private aperture in bits that memory ignores.
FLAT_SCRATCH_HIGH = 0x5C00_0000 | APERTURES[types.PRIVATE]

LINE = 16
_ADDRESS_BITS = 48
_LINE_BITS = _ADDRESS_BITS - 4
_OWNERS_PER_TRIAL = 65  # the wave, then each lane
MAX_TRIALS = (1 << 64 - _LINE_BITS) // _OWNERS_PER_TRIAL

# `writer` numbers, from 1, the instruction that stored a byte together with the byte's place in the
# stored value. `epoch` is how many ordered effects its lane had had by then.
_BYTE_FIELDS = {"data": np.uint8, "undefined": np.uint8, "writer": np.int32, "epoch": np.int32}
# These are added once a float with error bounds is stored: the bytes of its bounds, and in `part`
# its size plus the place of the byte in it.
_BOUND_FIELDS = ("low", "high", "part")
FLOAT_SIZES = (2, 4, 8)


def float_parts(size: int) -> int:
    """The `part` bytes of a whole float, as one number."""
    return int.from_bytes(bytes(range(size, 2 * size)), "little")


def line_keys(address: int, size: int) -> Array:
    """The keys of the first trial's global memory, from an address at the start of a line."""
    return np.arange(address // LINE, -(-(address + size) // LINE), dtype=np.uint64)


def key_trials(keys: Array) -> Array:
    return ((keys >> _LINE_BITS) // _OWNERS_PER_TRIAL).astype(np.intp)


def key_lanes(keys: Array) -> Array:
    """The lane that owns each line, or -1 where the wave shares it."""
    return ((keys >> _LINE_BITS) % _OWNERS_PER_TRIAL).astype(np.intp) - 1


def key_addresses(keys: Array) -> Array:
    return (keys & ones(_LINE_BITS)) * LINE


class MemoryFullError(UnsupportedError):
    """The trials touch more lines than a check may hold."""


class Memory:
    """`fill` gives the first contents of lines, as 16 bytes for each key; None is undefined."""

    def __init__(self, fill: Callable[[Array], Array] | None) -> None:
        self._fill = fill
        self.most_lines = math.inf
        self.waves_in_group = 1  # so many neighbouring trials share all but private memory
        self.constants: Sequence[tuple[int, Array]] = ()  # see `constant_data`
        self.undefined_private = 1 << 32  # from here on, private memory starts undefined
        self._rows: dict[int, int] = {}
        self._transient: list[int] = []  # the rows of LDS and private memory
        self.bytes: dict[str, Array] = {
            name: np.zeros(0, dtype) for name, dtype in _BYTE_FIELDS.items()
        }

    def copy(self) -> Memory:
        twin = Memory(self._fill)
        twin.most_lines = self.most_lines
        twin.waves_in_group = self.waves_in_group
        twin.constants = self.constants
        twin._rows = self._rows.copy()
        twin._transient = self._transient.copy()
        twin.bytes = {name: array.copy() for name, array in self.bytes.items()}
        return twin

    def written_keys(self) -> Array:
        keys = np.fromiter(self._rows, np.uint64, len(self._rows))
        written: Array = keys[self.bytes["writer"].reshape(-1, LINE)[: len(keys)].any(axis=1)]
        return written

    def end_workgroup(self) -> None:
        """Make LDS and private memory undefined, as the next work-group finds them."""
        self.bytes["undefined"].reshape(-1, LINE)[self._transient] = 0xFF

    def rows(self, keys: Array) -> Array:
        """Where the lines with those keys are held."""
        rows = np.fromiter(map(self._rows.get, keys.tolist(), repeat(-1)), np.intp, len(keys))
        missing = rows < 0
        if missing.any():
            new, which = np.unique(keys[missing], return_inverse=True)
            rows[missing] = self._add(new) + which
        return rows

    def _add(self, keys: Array) -> int:
        first = len(self._rows)
        if first + len(keys) > self.most_lines:
            raise MemoryFullError("one trial touches too much memory")
        self._rows.update(zip(keys.tolist(), count(first)))
        segments = key_addresses(keys) >> 32
        is_transient = (segments == APERTURES[types.LOCAL]) | (segments == APERTURES[types.PRIVATE])
        self._transient += (first + np.flatnonzero(is_transient)).tolist()
        start, end = first * LINE, len(self._rows) * LINE
        if end > len(self.bytes["data"]):
            for name, old in self.bytes.items():
                self.bytes[name] = np.zeros(2 * end, old.dtype)
                self.bytes[name][:start] = old[:start]
        if self._fill is None:
            self.bytes["undefined"][start:end] = 0xFF
        else:
            self.bytes["data"][start:end] = self._fill(keys).ravel()
        self._initialize(key_addresses(keys), first)
        return first

    def _initialize(self, addresses: Array, first: int) -> None:
        data, undefined = (self.bytes[n].reshape(-1, LINE)[first:] for n in ("data", "undefined"))
        offsets = addresses - (APERTURES[types.PRIVATE] << 32)
        undefined[np.flatnonzero((offsets >= self.undefined_private) & (offsets < 1 << 32))] = 0xFF
        for address, contents in self.constants:
            if len(rows := np.flatnonzero(addresses - address < len(contents))):
                lines = np.pad(contents, (0, -len(contents) % LINE)).reshape(-1, LINE)
                found = lines[(addresses[rows] - address) // LINE]
                data[rows], undefined[rows] = np.maximum(found, 0), np.where(found < 0, 0xFF, 0)

    def make_undefined(self, places: Array) -> None:
        self.bytes["undefined"][places] = 0xFF
        if "part" in self.bytes:
            self.bytes["part"][places] = 0

    def places(self, space: int, address: Array, size: int, lanes: Array) -> Array:
        """For each lane that takes part, the places of the bytes that it accesses."""
        lane, trial = (index.astype(np.uint64)[:, None] for index in np.nonzero(lanes))
        start = np.broadcast_to(address, lanes.shape)[lanes][:, None]
        within = (start % LINE).astype(np.intp) + np.arange(size)
        line_count = int(within[:, -1].max(initial=0)) // LINE + 1
        lines = start + np.arange(line_count, dtype=np.uint64) * LINE
        if space in APERTURES:
            lines = lines & ones(32) | APERTURES[space] << 32
        lines &= ones(_ADDRESS_BITS)
        owner = np.where(
            lines >> 32 == APERTURES[types.PRIVATE],
            trial * _OWNERS_PER_TRIAL + lane + 1,
            (trial - trial % self.waves_in_group) * _OWNERS_PER_TRIAL,
        )
        rows = self.rows((lines // LINE | owner << _LINE_BITS).ravel()).reshape(lines.shape)
        if line_count > 1:
            rows = np.take_along_axis(rows, within // LINE, axis=1)
        places: Array = rows * LINE + within % LINE
        return places

    def load(self, space: int, address: Array, size: int, lanes: Array) -> Value:
        places = self.places(space, address, size, lanes)

        found = {name: self.bytes[name][places] for name in ("data", "undefined")}
        unit = self._bounded_size(places)
        if unit:
            found |= {name: self.bytes[name][places] for name in _BOUND_FIELDS}

        def words(name: str) -> Array:
            padded = np.zeros((*lanes.shape, size + -size % (unit or 4)), np.uint8)
            padded[lanes, :size] = found[name]
            return np.moveaxis(padded.view(f"<u{unit or 4}"), 2, 0).astype(np.uint64, order="C")

        data = words("data")
        undefined = words("undefined") if found["undefined"].any() else [None] * len(data)
        if unit:
            is_whole = words("part") == float_parts(unit)
            ends = (np.where(is_whole, words(end), ones(8 * unit)) for end in ("low", "high"))
            rows = zip(data, undefined, *ends, strict=True)
            return join([Bounded(8 * unit, *row) for row in rows])
        parts = [Value(32, *word) for word in zip(data, undefined, strict=True)]
        return join(parts).field(0, 8 * size)

    def _bounded_size(self, places: Array) -> int:
        """The size of the floats with error bounds that a load finds, or 0."""
        if "part" in self.bytes and (parts := self.bytes["part"][places]).any():
            for size in FLOAT_SIZES:
                if not places.shape[1] % size and (parts[:, ::size] == size).any():
                    return size
        return 0

    def store(
        self,
        space: int,
        address: Array,
        value: Value,
        lanes: Array,
        *,
        writer: int = 0,
        epoch: Array | None = None,
        mark_races: bool = False,
    ) -> None:
        """Where lanes collide the last one wins, or with `mark_races` the byte is undefined."""
        size = value.bits // 8
        places = self.places(space, address, size, lanes)
        unit = value.bounded_bits // 8 or 4
        words = value.split(8 * unit)

        def scattered(arrays: Sequence[Array | None]) -> Array:
            packed = np.zeros((*lanes.shape, len(arrays)), f"<u{unit}")
            for index, array in enumerate(arrays):
                if array is not None:
                    packed[..., index] = array
            return packed[lanes].view(np.uint8)[:, :size]

        stored = {
            "data": scattered([word.data for word in words]),
            "undefined": scattered([word.undefined for word in words]),
        }
        if value.bounded_bits:
            for name in () if "part" in self.bytes else _BOUND_FIELDS:
                self.bytes[name] = np.zeros_like(self.bytes["data"])
            stored["low"], stored["high"] = map(scattered, zip(*map(bounds_of, words), strict=True))
            whole = np.full((1, 1), float_parts(unit), np.uint64)
            stored["part"] = scattered([whole if isinstance(w, Bounded) else None for w in words])
        elif "part" in self.bytes:
            self.bytes["part"][places] = 0
        for name, contents in stored.items():
            self.bytes[name][places] = contents
        self.bytes["writer"][places] = writer and writer + np.arange(size)
        if epoch is not None:
            self.bytes["epoch"][places] = epoch[lanes][:, None]
        if mark_races:
            changed = (self.bytes[name][places] != contents for name, contents in stored.items())
            self.make_undefined(places[reduce(np.logical_or, changed)])
