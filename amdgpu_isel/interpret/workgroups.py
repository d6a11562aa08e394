"""Work-groups of several waves. Each wave is a trial, and a group's waves are neighbours."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from amdgpu_isel.analysis.workgroup import LARGEST_WORKGROUP, max_workgroup_size
from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.inputs import Inputs
from amdgpu_isel.interpret.values import Array, Value, constant
from amdgpu_isel.mir import Function, Instr
from amdgpu_isel.semantics.domain import join
from amdgpu_isel.targets import Subtarget


def stated_size(function: Function, subtarget: Subtarget) -> tuple[int, ...] | None:
    """The size that a kernel requires, or else the largest that it allows, if it names one."""
    required = function.ir.metadata_integers("reqd_work_group_size")
    if len(required) == 3 and 1 <= math.prod(required) <= LARGEST_WORKGROUP:
        return tuple(required)
    largest = max_workgroup_size(function, subtarget)
    return (largest, 1, 1) if largest < LARGEST_WORKGROUP else None


def wave_count(size: Sequence[int], subtarget: Subtarget) -> int:
    return -(-math.prod(size) // subtarget.wave_size)


def form_groups(
    inputs: Inputs, subtarget: Subtarget, size: Sequence[int], counts: Sequence[int]
) -> None:
    """Make the trials the waves of groups of that size, in a grid of `counts` groups."""
    waves = inputs.memory.waves_in_group = wave_count(size, subtarget)
    number = np.arange(inputs.active.shape[1], dtype=np.uint64)[None] % waves
    flat = number * subtarget.wave_size + inputs.lane_ids
    inputs.active = flat < math.prod(size)
    for axis, length in zip("XYZ", size, strict=True):
        flat, own = np.divmod(flat, length)
        inputs.preload(f"workItemID{axis}", Value(32, own))
    inputs.preload("waveID", Value(32, number))
    sizes = [constant(16, length) for length in size]
    inputs.place_dispatch(sizes, [constant(32, a * b) for a, b in zip(size, counts, strict=True)])
    hidden = join([*(constant(32, count) for count in counts), *sizes])
    inputs.place(inputs.implicit_arguments, hidden.zext(8 * abi.HIDDEN_GRID_BYTES))


class Barrier:
    """Counts each wave's arrivals. A wave that has ended holds up no other."""

    def __init__(self, trials: int, waves: int) -> None:
        self._waves = waves
        self.arrivals = np.zeros((1, trials))
        self.waiting: list[tuple[Array, Instr]] = []

    def in_whole_group(self, trials: Array) -> Array:
        """Those trials whose group has no wave outside them."""
        return np.asarray(trials.reshape(-1, self._waves).all(axis=1).repeat(self._waves)[None])

    def late_waves(self) -> Array:
        """Those with a certain bit set in their number. From group to group, it is another bit."""
        group, number = np.divmod(np.arange(self.arrivals.size)[None], self._waves)
        return np.asarray(number >> group % max((self._waves - 1).bit_length(), 1) & 1 != 0)

    def leave(self, trials: Array) -> None:
        self.arrivals[trials] = np.inf

    def is_closed(self, valid: Array) -> Array:
        """For each wave, whether a valid one of its group has yet to arrive as often."""
        least = np.where(valid, self.arrivals, np.inf).reshape(-1, self._waves).min(axis=1)
        return np.asarray(least.repeat(self._waves) < self.arrivals)
