"""How large a function's work-group may be."""

from __future__ import annotations

import re
from typing import NamedTuple

from amdgpu_isel.mir.function import Function
from amdgpu_isel.targets import Subtarget

LARGEST_WORKGROUP = 1024
_ANY_CLUSTER_SIZE = 1024


def max_workgroup_size(function: Function, subtarget: Subtarget) -> int:
    """The most work-items in a work-group, over all three dimensions."""
    ir = function.ir
    stated = ir.attributes.get("amdgpu-flat-work-group-size", "")
    bounds = stated and re.fullmatch(r" *([0-9]{1,9}) *, *([0-9]{1,9}) *", stated)
    if bounds and 1 <= int(bounds[1]) <= int(bounds[2]) <= LARGEST_WORKGROUP:
        return int(bounds[2])
    return subtarget.wave_size if ir.is_graphics else LARGEST_WORKGROUP


def min_waves(function: Function, subtarget: Subtarget) -> int:
    """How many waves must share a SIMD, for its work-group or as its attributes ask."""
    waves = subtarget.min_waves_per_eu(max_workgroup_size(function, subtarget))
    asked = re.search(r"[0-9]{1,9}", function.ir.attributes.get("amdgpu-waves-per-eu", ""))
    is_valid = asked and waves <= int(asked[0]) <= subtarget.max_waves_per_eu
    return int(asked[0]) if asked and is_valid else waves


def is_grid_flat(function: Function) -> bool:
    """Whether it is an entry point that is launched with no third dimension of work-groups."""
    ir = function.ir
    unused = (f"amdgpu-no-{unit}-id-z" in ir.attributes for unit in ("workgroup", "cluster"))
    return ir.is_entry and all(unused)


def max_workitem_id(function: Function, subtarget: Subtarget, dimension: int) -> int:
    required = function.ir.metadata_integers("reqd_work_group_size")
    size = required[dimension] if len(required) == 3 else max_workgroup_size(function, subtarget)
    return size - 1


class Cluster(NamedTuple):
    """What `amdgpu-cluster-dims` promises of a launch. None stands for what it leaves open."""

    exists: bool | None
    sizes: tuple[int, ...] | None


def cluster_of(function: Function) -> Cluster:
    stated = function.ir.attributes.get("amdgpu-cluster-dims", "")
    sizes = tuple(map(int, re.findall(r"[0-9]{1,9}", stated)))
    if len(sizes) != 3:
        return Cluster(None, None)
    if not any(sizes):
        return Cluster(False, None)
    return Cluster(True, None if set(sizes) == {_ANY_CLUSTER_SIZE} else sizes)
