"""The HSA calling convention of a kernel: what it asks the hardware for, and where that arrives.

llc writes a kernel's descriptor and metadata from an IR definition and from the MIR header. The
definition declines the inputs that the code does not read, and the header follows from it.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod

from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.mir import Function, Type
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.translate import frame
from amdgpu_isel.translate.abi import inputs
from amdgpu_isel.translate.abi.conventions import convention_named

AXES = "xyz"
# A G_FENCE names its scope by number. LLVM has two built in, and numbers the others as it meets
# them in the IR, so the kernel's definition mentions this one.
WORKGROUP_SCOPE = 2

# The inputs that an intrinsic of the same name reads. An attribute declines each unused one.
_OPTIONAL_INPUTS = (
    "dispatch.ptr",
    "queue.ptr",
    "dispatch.id",
    "implicitarg.ptr",
    *(f"{unit}.id.{axis}" for unit in ("workgroup", "workitem") for axis in AXES),
)
_NEVER_USED = (
    "completion-action",
    "default-queue",
    "flat-scratch-init",
    "heap-ptr",
    "hostcall-ptr",
    "lds-kernel-id",
    "multigrid-sync-arg",
    *(f"cluster-id-{axis}" for axis in AXES),
)
# Without the feature, the operations look something up through the input.
_FALLBACKS = (
    ("aperture-regs", {"G_ADDRSPACE_CAST", "is.shared", "is.private"}, "implicitarg.ptr"),
    ("doorbell-id", {"G_TRAP"}, "queue.ptr"),
)


def ir_type(ty: Type) -> str:
    if ty.is_vector:
        return f"<{ty.lanes} x {ir_type(ty.element)}>"
    return f"ptr addrspace({ty.address_space})" if ty.is_pointer else f"i{ty.bits}"


def _operations(function: Function) -> set[str]:
    return {instr.opcode.name.removeprefix("llvm.amdgcn.") for instr in function.instructions()}


def used_inputs(function: Function, subtarget: Subtarget, sizes: Sequence[int]) -> set[str]:
    names = _operations(function)
    used = names.intersection(_OPTIONAL_INPUTS)
    for feature, operations, needed in _FALLBACKS:
        if names & operations and not subtarget.has(feature):
            used.add(needed)
    if "queue.ptr" in used:  # the runtime passes it among the hidden arguments too
        used.add("implicitarg.ptr")
    always_zero = {f"workitem.id.{a}" for a, size in zip(AXES, sizes, strict=True) if size == 1}
    return used - always_zero


def ir_definition(
    function: Function,
    arguments: Mapping[str, Type],
    subtarget: Subtarget,
    sizes: Sequence[int],
    used: set[str],
) -> IRModule:
    """A module that defines the kernel's signature and attributes. Its body is never run."""
    declined = [each.replace(".", "-") for each in _OPTIONAL_INPUTS if each not in used]
    values = {
        "amdgpu-flat-work-group-size": f"{prod(sizes)},{prod(sizes)}",
        "target-cpu": subtarget.name,
        "target-features": subtarget.feature_string,
    }
    attributes = [f'"amdgpu-no-{each}"' for each in sorted((*declined, *_NEVER_USED))]
    attributes += [f'"{key}"="{value}"' for key, value in values.items() if value]
    signature = ", ".join(f"{ir_type(ty)} %{argument}" for argument, ty in arguments.items())
    lines = [
        f'target triple = "{subtarget.triple}"',
        f"define amdgpu_kernel void @{function.name}({signature}) #0 !reqd_work_group_size !0 {{",
        '  fence syncscope("workgroup") release',
        "  ret void",
        "}",
        f"attributes #0 = {{ {' '.join(attributes)} }}",
        f"!0 = !{{{', '.join(f'i32 {size}' for size in sizes)}}}",
    ]
    return IRModule("".join(f"\n  {line}" for line in lines))


def argument_info(function: Function, subtarget: Subtarget) -> str:
    """The header's `argumentInfo` for a function that has its IR definition."""
    kernel = convention_named(function.ir.calling_convention)
    user = inputs.user_sgprs(function, subtarget, kernel)
    places = user.places | inputs.system_inputs(function, subtarget, kernel, user.size)
    return frame.argument_info(places)
