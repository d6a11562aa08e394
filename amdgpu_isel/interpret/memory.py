"""Sparse memory for many trials at once.

Every address space lies within one flat space of 48 bits, as on the hardware: LDS and private
memory are apertures in it. Each trial has a memory of its own, and each lane its own private
aperture. Lines of 16 bytes come into being when they are first touched.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import count, repeat

import numpy as np

from amdgpu_isel.interpret.values import Array, Value, join, ones
from amdgpu_isel.mir import types

# The high word of the flat addresses of each 32-bit address space.
APERTURES = {types.LOCAL: 0x7A5B, types.PRIVATE: 0x7C3D, types.REGION: 0x7E1F}

LINE = 16
_ADDRESS_BITS = 48
_LINE_BITS = _ADDRESS_BITS - 4
_OWNERS_PER_TRIAL = 65  # the wave, then each lane
MAX_TRIALS = (1 << 64 - _LINE_BITS) // _OWNERS_PER_TRIAL

# `writer` numbers the instruction that stored a byte, from 1, and `epoch` is how many ordered
# effects its lane had had by then.
_BYTE_FIELDS = {"data": np.uint8, "undefined": np.uint8, "writer": np.int32, "epoch": np.int32}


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


class Memory:
    """`fill` gives the first contents of lines, as 16 bytes for each key; None is undefined."""

    def __init__(self, fill: Callable[[Array], Array] | None) -> None:
        self._fill = fill
        self._rows: dict[int, int] = {}
        self._transient: list[int] = []  # the rows of LDS and private memory
        self.bytes: dict[str, Array] = {
            name: np.zeros(0, dtype) for name, dtype in _BYTE_FIELDS.items()
        }

    def copy(self) -> Memory:
        twin = Memory(self._fill)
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
        return first

    def _places(self, space: int, address: Array, size: int, lanes: Array) -> Array:
        """For each lane that takes part, the places of the bytes that it accesses."""
        lane, trial = (index.astype(np.uint64)[:, None] for index in np.nonzero(lanes))
        start = np.broadcast_to(address, lanes.shape)[lanes][:, None]
        within = (start % LINE).astype(np.intp) + np.arange(size)
        line_count = int(within[:, -1].max(initial=0)) // LINE + 1
        lines = start + np.arange(line_count, dtype=np.uint64) * LINE
        if space in APERTURES:
            lines = lines & ones(32) | APERTURES[space] << 32
        lines &= ones(_ADDRESS_BITS)
        owner = trial * _OWNERS_PER_TRIAL + (lane + 1) * (lines >> 32 == APERTURES[types.PRIVATE])
        rows = self.rows((lines // LINE | owner << _LINE_BITS).ravel()).reshape(lines.shape)
        if line_count > 1:
            rows = np.take_along_axis(rows, within // LINE, axis=1)
        places: Array = rows * LINE + within % LINE
        return places

    def load(self, space: int, address: Array, size: int, lanes: Array) -> Value:
        places = self._places(space, address, size, lanes)

        def words(found: Array) -> Array:
            padded = np.zeros((*lanes.shape, size + -size % 4), np.uint8)
            padded[lanes, :size] = found
            return np.moveaxis(padded.view("<u4"), 2, 0).astype(np.uint64, order="C")

        data, unknown = words(self.bytes["data"][places]), self.bytes["undefined"][places]
        undefined = words(unknown) if unknown.any() else [None] * len(data)
        parts = [Value(32, *word) for word in zip(data, undefined, strict=True)]
        return join(parts).field(0, 8 * size)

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
        places = self._places(space, address, size, lanes)
        words = value.split(32)

        def scattered(arrays: list[Array | None]) -> Array:
            packed = np.zeros((*lanes.shape, len(arrays)), "<u4")
            for index, array in enumerate(arrays):
                if array is not None:
                    packed[..., index] = array
            return packed[lanes].view(np.uint8)[:, :size]

        data = scattered([word.data for word in words])
        undefined = scattered([word.undefined for word in words])
        self.bytes["data"][places] = data
        self.bytes["undefined"][places] = undefined
        self.bytes["writer"][places] = writer
        if epoch is not None:
            self.bytes["epoch"][places] = epoch[lanes][:, None]
        if mark_races:
            lost = self.bytes["data"][places] != data
            lost |= self.bytes["undefined"][places] != undefined
            self.bytes["undefined"][places[lost]] = 0xFF
