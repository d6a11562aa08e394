"""Declines the inputs that cost a kernel instructions, and that it does not read.

Where the three work-item ids share a register, that along X needs no mask once the others are off.
Flat instructions make a kernel set up flat scratch, even if it has no stack. LLVM's optimizer marks
kernels so, but not all IR has been through it. llc writes the descriptor from these attributes.
"""

from __future__ import annotations

import re

from amdgpu_isel.ir.module import IRFunction, IRModule
from amdgpu_isel.targets import Subtarget

# Another function, or assembly, may read anything.
_OPAQUE_CALL = r" (?:call|callbr|invoke) (?![^@\n]*@llvm\.[\w.]+\()"
_CALLING_INTRINSIC = r"\.(?:call|chain)\."
_FLAT_POINTER = r"\bptr (?!addrspace)"
_PRIVATE_MEMORY = r"addrspace\(5\)| alloca |flat_scratch"


def declining_unread_inputs(module: IRModule, subtarget: Subtarget) -> IRModule:
    kernels = (each for each in module.functions() if each.is_kernel and each.has_code)
    lines = {kernel.line: _first_line(kernel, subtarget) for kernel in kernels}
    text = re.sub(r"define .*", lambda found: lines.get(found[0], found[0]), module.text)
    return IRModule(text, module.run_line)


def _first_line(kernel: IRFunction, subtarget: Subtarget) -> str:
    body = kernel.body_text()
    unread: list[str] = []
    if re.search(_OPAQUE_CALL, body) or re.search(_CALLING_INTRINSIC, body):
        return kernel.line
    axes = {axis for axis in "xyz" if f"workitem.id.{axis}" in body or f"tidig.{axis}" in body}
    if subtarget.has("packed-tid") and axes == {"x"}:
        unread += "workitem-id-y", "workitem-id-z"
    if _may_set_up_flat_scratch(subtarget, body) and not re.search(_PRIVATE_MEMORY, body):
        unread.append("flat-scratch-init")
    names = (f"amdgpu-no-{each}" for each in unread)
    return kernel.with_attributes("".join(f' "{n}"' for n in names if n not in kernel.attributes))


def _may_set_up_flat_scratch(subtarget: Subtarget, body: str) -> bool:
    if subtarget.os not in ("amdhsa", "mesa3d") or subtarget.has("architected-flat-scratch"):
        return False
    return subtarget.has("flat-for-global") or bool(re.search(_FLAT_POINTER, body))
