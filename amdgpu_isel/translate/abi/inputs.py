"""What the hardware, or a caller, hands a function beside its arguments, and in which registers."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from amdgpu_isel.analysis.inputs import PACKED_ID_BITS, Place
from amdgpu_isel.analysis.workgroup import max_workitem_id
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.registers import sgpr_tuple
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.translate.abi.conventions import Convention
from amdgpu_isel.translate.frame import attribute_number

AXES = "XYZ"
GROUP_IDS = tuple(f"workGroupID{axis}" for axis in AXES)
ITEM_IDS = tuple(f"workItemID{axis}" for axis in AXES)

# A function does without an input if it has all of these attributes, each behind `amdgpu-no-`.
_DECLINED_BY = {
    "dispatchPtr": ("dispatch-ptr",),
    "queuePtr": ("queue-ptr",),
    "implicitArgPtr": ("implicitarg-ptr",),
    "dispatchID": ("dispatch-id",),
    **{f"workGroupID{a}": (f"workgroup-id-{a.lower()}", f"cluster-id-{a.lower()}") for a in AXES},
    "LDSKernelId": ("lds-kernel-id",),
    **{f"workItemID{axis}": (f"workitem-id-{axis.lower()}",) for axis in AXES},
}
# The hardware packs those that are enabled into the first SGPRs, in this order.
USER_SGPRS = {
    "implicitBufferPtr": 2,
    "privateSegmentBuffer": 4,
    "dispatchPtr": 2,
    "queuePtr": 2,
    "kernargSegmentPtr": 2,
    "dispatchID": 2,
    "flatScratchInit": 2,
}
_WAVE_OFFSET = "privateSegmentWaveByteOffset"
_PADDED_SGPRS = 16
_MERGED_STAGES = ("amdgpu_hs", "amdgpu_gs")
_WAVE_OFFSET_OF_MERGED_STAGES = Place("sgpr5")


def wanted_inputs(attributes: Container[str]) -> list[str]:
    """Those that a function or a call with these attributes does not decline."""
    return [
        name
        for name, refusals in _DECLINED_BY.items()
        if not all(f"amdgpu-no-{refusal}" in attributes for refusal in refusals)
    ]


class UserSGPRs(NamedTuple):
    places: dict[str, Place]
    size: int


def user_sgprs(function: Function, subtarget: Subtarget, convention: Convention) -> UserSGPRs:
    """The inputs of an entry point that come before its arguments."""
    attributes, has = function.ir.attributes, subtarget.has
    enabled = set(wanted_inputs(attributes) if convention.is_kernel else ())
    has_hidden_arguments = "implicitArgPtr" in enabled and (
        subtarget.os == "mesa3d"
        or attribute_number(attributes, "amdgpu-implicitarg-num-bytes") != 0
    )
    if convention.is_kernel and (function.ir.arguments or has_hidden_arguments):
        enabled.add("kernargSegmentPtr")

    runtime_provides_scratch = subtarget.os == "amdhsa" or (
        subtarget.os == "mesa3d" and convention.is_kernel
    )
    if runtime_provides_scratch and not has("flat-scratch-enabled"):
        enabled.add("privateSegmentBuffer")
    elif subtarget.os == "mesa3d" and convention.is_shader:
        enabled.add("implicitBufferPtr")
    may_use_flat_scratch = has("flat-scratch-enabled") or (
        runtime_provides_scratch
        and convention.is_kernel
        and has("flat-address-space")
        and "amdgpu-no-flat-scratch-init" not in attributes
    )
    if may_use_flat_scratch and not has("architected-flat-scratch") and subtarget.os != "amdpal":
        enabled.add("flatScratchInit")

    places, first = {}, 0
    for name, count in USER_SGPRS.items():
        if name in enabled:
            places[name] = Place(sgpr_tuple(first, count))
            first += count
    return UserSGPRs(places, first)


def system_inputs(
    function: Function, subtarget: Subtarget, convention: Convention, first: int
) -> dict[str, Place]:
    """Those that follow the user SGPRs of an entry point, from the SGPR `first` on."""
    wanted, has = wanted_inputs(function.ir.attributes), subtarget.has
    names = []
    if convention.is_kernel and not has("architected-sgprs"):
        names = [name for name in GROUP_IDS if name in wanted or name == GROUP_IDS[0]]
    if convention.is_kernel and has("user-sgpr-init16-bug-in-effect"):
        first = max(first, _PADDED_SGPRS - len(names))
    if not has("architected-flat-scratch"):
        names.append(_WAVE_OFFSET)
    places = {name: Place(f"sgpr{number}") for number, name in enumerate(names, first)}
    is_merged = function.ir.calling_convention in _MERGED_STAGES and has("merged-shader-stages")
    if is_merged and _WAVE_OFFSET in places:
        places[_WAVE_OFFSET] = _WAVE_OFFSET_OF_MERGED_STAGES
    return places | (_item_ids(function, subtarget, wanted) if convention.is_kernel else {})


def _item_ids(function: Function, subtarget: Subtarget, wanted: list[str]) -> dict[str, Place]:
    """Asking for the work-item's id along one axis brings those of the axes before it."""
    varying = (
        axis
        for axis, name in enumerate(ITEM_IDS)
        if name in wanted and max_workitem_id(function, subtarget, axis)
    )
    last = max(varying, default=0)
    if last and subtarget.has("packed-tid"):
        masks = ((1 << PACKED_ID_BITS) - 1 << PACKED_ID_BITS * axis for axis in range(last + 1))
        return {name: Place("vgpr0", mask) for name, mask in zip(ITEM_IDS, masks, strict=False)}
    return {ITEM_IDS[axis]: Place(f"vgpr{axis}") for axis in range(last + 1)}
