"""Work-item ids as a launch gives them: all different, and in the order of the lanes.

A compiler relies on that to call a value uniform, or to give each work-item a slice of LDS.
"""

from __future__ import annotations

import numpy as np

from amdgpu_isel.analysis.workgroup import max_workgroup_size
from amdgpu_isel.interpret.inputs import Inputs
from amdgpu_isel.interpret.values import Array, Value, fit
from amdgpu_isel.mir import Function
from amdgpu_isel.targets import Subtarget


def place_work_items(
    inputs: Inputs, function: Function, subtarget: Subtarget, random: np.random.Generator
) -> list[Value]:
    """Make each trial a wave of some work-group. Gives the sizes of the groups."""
    (lanes, trials), wave_size = inputs.active.shape, subtarget.wave_size
    code = function.ir.body_text()
    sizes = _group_sizes(function, subtarget, code, random, trials)
    total = sizes.prod(axis=0)
    first = wave_size * random.integers(0, -(-total // wave_size)) * (random.random(trials) < 0.4)
    if lanes == wave_size or "mbcnt" in code:
        places = inputs.lane_ids.astype(np.int64)
    else:  # nothing can tell which lanes these are, so they are often the first, which guards pass
        reach = np.minimum(random.choice([4, 4, 8, 16, wave_size], trials), total - first)
        keys = random.random((wave_size, trials)) + (np.arange(wave_size)[:, None] >= reach)
        places = np.sort(keys.argsort(axis=0)[:lanes], axis=0)
    flat = first + places
    inputs.active &= flat < total
    inputs.active[0] |= ~inputs.active.any(axis=0)
    flat %= total
    for axis, size in zip("XYZ", sizes, strict=True):
        flat, own = np.divmod(flat, size)
        inputs.preload(f"workItemID{axis}", Value(32, fit(own, 32)))
    return [Value(16, fit(size[None, :], 16)) for size in sizes]


def _group_sizes(
    function: Function, subtarget: Subtarget, code: str, random: np.random.Generator, trials: int
) -> Array:
    required = function.ir.metadata_integers("reqd_work_group_size")
    if len(required) == 3 and min(required) > 0:
        return np.array(required)[:, None].repeat(trials, axis=1)
    room = np.full(trials, max_workgroup_size(function, subtarget))
    sizes = np.ones((3, trials), np.int64)
    # Along an axis that it never asks about, its work-items would all do the same.
    axes = [0, *(at for at in (1, 2) if f"workitem.id.{'xyz'[at]}" in code)]
    for axis in axes:
        usual = [1, 2, 2, 4, 4, 8, 16] if axis != axes[-1] else [4, 8, 16, 64, 128, 256, 1024]
        if len(axes) == 1:
            usual = [64, 128, 256, 1024]
        sizes[axis] = np.minimum(random.choice(usual, trials), room)
        room //= sizes[axis]
    return sizes
