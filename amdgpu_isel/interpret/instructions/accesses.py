"""What generic and machine memory instructions share: loading, storing and updating."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from attrs import frozen

from amdgpu_isel.interpret.values import Array, Value, blend, constant, union
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import types
from amdgpu_isel.semantics.addresses import Place
from amdgpu_isel.semantics.integers import compare


@frozen
class Access:
    """Where each lane goes in memory. Only the active lanes that are `in_range` do."""

    wave: Wave
    space: int
    address: Value
    in_range: Array | None = None

    @property
    def _lanes(self) -> Array:
        return self.wave.active if self.in_range is None else self.wave.active & self.in_range

    def load(self, size: int) -> Value:
        lanes = None if self.in_range is None else self._lanes
        return self.wave.load(self.space, self.address, size, lanes)

    def store(self, value: Value) -> None:
        self.wave.store(self.space, self.address, value, self._lanes)

    def atomic(self, update: Callable[..., Value], operands: list[Value]) -> Value:
        """Update memory one lane after another, the lowest first; give what each lane found."""
        lanes, found = self._lanes, constant(operands[0].bits, 0)
        found = found.undefined_in(self.address.undefined_lanes)  # nor is its range known
        row, trial = np.indices(lanes.shape)
        turns = trial % self.wave.memory.waves_in_group * len(lanes) + row
        for turn in np.unique(turns[lanes]):
            alone = lanes & (turns == turn)
            old = self.wave.load(self.space, self.address, found.bits // 8, alone)
            self.wave.store(self.space, self.address, update(old, *operands), alone)
            found = blend(alone, old, found)
        return found


def access_at(wave: Wave, place: Place[Value]) -> Access:
    """Out of range, a load gives zero and a store does nothing."""
    if (in_range := place.in_range) is None:
        return Access(wave, place.space, place.address)
    address = place.address.undefined_in(in_range.undefined_lanes)
    # Where it is undefined whether the access takes place, it is one to an undefined address.
    return Access(wave, place.space, address, union(in_range.data != 0, in_range.undefined_lanes))


def scalar_buffer_load(wave: Wave, descriptor: Value, offset: Value, size: int) -> Value:
    """`offset` has 64 bits: the hardware does not wrap when it adds the parts of an offset."""
    value = wave.load(types.GLOBAL, descriptor.field(0, 48).zext(64) + offset, size)
    past_end = compare("ugt", offset + size, descriptor.field(64, 32).zext(64))
    return wave.domain.assume(value, past_end).undefined_in(past_end.undefined_lanes)
