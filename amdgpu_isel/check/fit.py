"""Whether code that was made for one chip is right for another.

The IR translator, the kernel builder and the legalizer each settle things for the chip at hand:
where inputs arrive, how wide a lane mask is, which errata to avoid. No later pass can undo that.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from amdgpu_isel.analysis.inputs import stated_places
from amdgpu_isel.errors import TargetError
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.intrinsics import intrinsic_info, intrinsic_rows
from amdgpu_isel.tables import expand
from amdgpu_isel.targets.subtarget import Subtarget

_INPUTS = "machineFunctionInfo.argumentInfo"
_SEGMENT_CASTS = ("G_ADDRSPACE_CAST", "llvm.amdgcn.is.shared", "llvm.amdgcn.is.private")
_FLOAT_ATOMICS = expand("G_ATOMICRMW_F{ADD,SUB,MAX,MIN,MAXIMUM,MINIMUM}")
_BARRIERS = expand("llvm.amdgcn.s.barrier{,.signal,.wait}")
_ANY = ("function",)
_LATER_IDS = {"workItemIDY", "workItemIDZ"}

# A feature, what it settles, and the traits of a function that make it matter.
_Dependence = tuple[str, str, Sequence[str]]
_TRANSLATION: tuple[_Dependence, ...] = (
    ("wavefrontsize32", "the width of a lane mask", _ANY),
    ("flat-scratch-enabled", "how scratch is reached", _ANY),
    ("architected-flat-scratch", "how scratch is set up", _ANY),
    ("flat-address-space", "how scratch is set up", _ANY),
    ("architected-sgprs", "where work-group ids arrive", _ANY),
    ("user-sgpr-init16-bug-in-effect", "the padding of user SGPRs", ("entry",)),
    ("packed-tid", "where work-item ids arrive", ("several ids",)),
    ("16-bit-insts", "how 16-bit values are passed", ("signature",)),
    ("aperture-regs", "where apertures are found", _SEGMENT_CASTS),
    ("doorbell-id", "what a trap is given", ("G_TRAP",)),
    ("split-barriers", "how a barrier is written", _BARRIERS),
    ("vgpr-accumulators", "which registers hold accumulators", ("matrix product",)),
    ("agent-scope-fine-grained-remote-memory-atomics", "which atomics work", _FLOAT_ATOMICS),
    ("memory-atomic-fadd-f32-denormal-support", "which atomics flush", _FLOAT_ATOMICS),
)
_LEGALIZATION: tuple[_Dependence, ...] = tuple(
    (feature, subject, _ANY)
    for subject, features in {
        "which accesses are legal": "unaligned-buffer-access-enabled unaligned-ds-access-enabled "
        "unaligned-scratch-access-enabled lds-misaligned-bug-in-effect multi-dword-flat-scratch "
        "usable-ds-offset mubuf-soffset-split unpacked-d16-vmem",
        "how floats are expanded": "fract-bug usable-div-scale-condition trig-reduced-range "
        "denorm-mode-inst ieee-min-max min-max-denorm-modes",
        "how a trap is raised": "priv-enabled-trap2-nop-bug trap-handler",
    }.items()
    for feature in features.split()
)


def ensure_fit(function: Function, chip: Subtarget, source: IRModule | None = None) -> None:
    """Raise `TargetError` if the function rests on something in which `chip` differs.

    `source` is its module as it was read, whose attributes say what it was made for.
    """
    source = source or function.ir_module
    attributes = source.function(function.name).attributes
    if cpu := attributes.get("target-cpu"):
        features = attributes.get("target-features", "")
        origin = chip.catalog.subtarget(cpu, features, source.triple or chip.triple)
        misfits = iter(()) if origin is chip else _misfits(function, origin, chip)
    else:
        misfits = _misplaced_inputs(function, chip)
    if misfit := next(misfits, None):
        raise TargetError(f"{function.name} was built for {misfit}: build it anew for {chip.name}")


def _misfits(function: Function, origin: Subtarget, chip: Subtarget) -> Iterator[str]:
    header = function.header
    # MIR that is written by hand says nothing of these, and holds no more than it shows.
    if header.has(_INPUTS) or header.number("machineFunctionInfo.occupancy"):
        dependences = _TRANSLATION + (_LEGALIZATION if header.flag("legalized") else ())
        differences = [each for each in dependences if origin.has(each[0]) != chip.has(each[0])]
        traits = _traits(function) if differences else set()
        for feature, subject, relevant in differences:
            if not traits.isdisjoint(relevant):
                yield _chip_with(feature, origin.has(feature), subject)
        if origin.os != chip.os:
            yield f"the triple {origin.triple}, which settles where its inputs arrive"
    plain = chip.catalog.subtarget
    if header.flag("selected") and plain(origin.name).features != plain(chip.name).features:
        yield f"{origin.name}, and is selected already"


def _traits(function: Function) -> set[str]:
    """Its opcodes, and what else about it a feature may bear on."""
    traits = {instr.opcode.name for instr in function.instructions()}
    called = map(intrinsic_info, traits & intrinsic_rows().keys())
    if any(info.banks == "matrix_product" for info in called):
        traits.add("matrix product")
    traits.update(_ANY)
    if function.ir.is_entry:
        traits.add("entry")
    if function.ir.is_kernel and stated_places(function).keys() & _LATER_IDS:
        traits.add("several ids")
    if not function.ir.is_kernel or traits & {"G_SI_CALL", "SI_CALL"}:
        traits.add("signature")
    return traits


def _misplaced_inputs(function: Function, chip: Subtarget) -> Iterator[str]:
    """No chip is named, but the places that a kernel states for its inputs may rule some out."""
    if not function.ir.is_kernel or not function.header.has(_INPUTS):
        return
    places, shown = stated_places(function), {}
    for name in places.keys() & _LATER_IDS:
        shown["packed-tid"] = places[name].mask != 0
    if "privateSegmentBuffer" in places:
        shown["flat-scratch-enabled"] = False
    if "privateSegmentWaveByteOffset" in places:
        shown["architected-flat-scratch"] = False
    if "workGroupIDX" in places and places["workGroupIDX"].register.startswith("sgpr"):
        shown["architected-sgprs"] = False
    for feature, subject, _ in _TRANSLATION:
        if feature in shown and shown[feature] != chip.has(feature):
            yield _chip_with(feature, shown[feature], subject)


def _chip_with(feature: str, has_it: bool, subject: str) -> str:
    return f"a chip {'with' if has_it else 'without'} {feature}, which settles {subject}"
