"""What generic and machine memory instructions share: loading, storing and updating."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from attrs import frozen

from amdgpu_isel.interpret.memory import APERTURES
from amdgpu_isel.interpret.values import Array, Value, blend, constant, truth, union
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import types
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.semantics.addresses import Place
from amdgpu_isel.semantics.domain import join
from amdgpu_isel.semantics.memory import Memory

_DWORD = 4


@frozen
class Access:
    """Where each lane goes in memory. Only the active lanes that are `in_range` do."""

    wave: Wave
    space: int
    address: Value
    in_range: Array | None = None
    further: Callable[[int], Place[Value]] | None = None

    @property
    def _lanes(self) -> Array:
        return self.wave.active if self.in_range is None else self.wave.active & self.in_range

    def _dwords(self, size: int) -> list[Access]:
        """Its parts, if in some lane a buffer ends between them, or their offset wraps round."""
        if self.further is None or size <= _DWORD or size % _DWORD:
            return []
        parts = [access_at(self.wave, self.further(at)) for at in range(0, size, _DWORD)]
        is_apart = parts[-1].address.data != self.address.data + (size - _DWORD)
        return parts if (is_apart | (parts[-1]._lanes != self._lanes)).any() else []

    def load(self, size: int) -> Value:
        if parts := self._dwords(size):
            return join([part.load(_DWORD) for part in parts])
        lanes = None if self.in_range is None else self._lanes
        return self.wave.load(self.space, self.address, size, lanes)

    def store(self, value: Value) -> None:
        if parts := self._dwords(value.bits // 8):
            for part, word in zip(parts, value.split(32), strict=True):
                part.store(word)
        else:
            self.wave.store(self.space, self.address, value, self._lanes)

    def atomic(self, update: Callable[..., Value], operands: list[Value]) -> Value:
        """Update memory one lane after another, the lowest first; give what each lane found."""
        lanes, found = self._lanes, constant(operands[0].bits, 0)
        found = found.undefined_in(self.address.undefined_lanes)  # nor is its range known
        row, trial = np.arange(len(lanes))[:, None], np.arange(lanes.shape[1])
        turns = np.asarray(trial % self.wave.memory.waves_in_group * len(lanes) + row)
        for turn in np.unique(turns[lanes]):
            alone = lanes & (turns == turn)
            old = self.wave.load(self.space, self.address, found.bits // 8, alone)
            self.wave.store(self.space, self.address, update(old, *operands), alone)
            found = blend(alone, old, found)
        if self.in_range is not None and self.wave.instr.opcode.is_generic:
            # The hardware gives zero, but llc may do one atomic for the wave and add to that.
            return found.undefined_in(~self.in_range)
        return found


def access_at(wave: Wave, place: Place[Value]) -> Access:
    """Out of range, a load gives zero and a store does nothing."""
    if (in_range := place.in_range) is None:
        return Access(wave, place.space, place.address)
    address = place.address.undefined_in(in_range.undefined_lanes)
    # Where it is undefined whether the access takes place, it is one to an undefined address.
    lanes = union(in_range.data != 0, in_range.undefined_lanes)
    return Access(wave, place.space, address, lanes, place.further)


class WaveMemory(Memory[Value]):
    state: Wave

    def at(self, place: Place[Value]) -> Access:
        return access_at(self.state, place)

    def object_at(self, pointer: Operand, size: int) -> Place[Value]:
        """No global object lies in the private aperture."""
        place = super().object_at(pointer, size)
        if place.space not in (types.GLOBAL, types.CONSTANT):
            return place
        is_private = (place.address + size).field(32, 16).data - APERTURES[types.PRIVATE] <= 1
        return place._replace(address=self.state.domain.assume(place.address, truth(is_private)))

    def past_end(self, loaded: Value, when: Value) -> Value:
        return super().past_end(loaded, when).undefined_in(when.undefined_lanes)
