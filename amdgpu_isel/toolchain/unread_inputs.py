"""Declines the inputs that a kernel does not read, for IR that no optimizer has marked so.

With the ids of the other axes off, that along X needs no mask. Without flat scratch, the kernel
need not set it up. llc writes the descriptor from the attributes, so they must be in the IR.
"""

from __future__ import annotations

import re

from amdgpu_isel.ir.module import IRFunction, IRModule

# For each attribute, what in a body would need the input.
_READERS = {
    "amdgpu-no-workitem-id-y": ("workitem.id.y", "tidig.y"),
    "amdgpu-no-workitem-id-z": ("workitem.id.z", "tidig.z"),
    "amdgpu-no-flat-scratch-init": ("addrspace(5)", " alloca ", "flat_scratch"),
}
# Another function, or assembly, may read anything.
_OPAQUE_CALL = r"(?m)\b(?:call|callbr|invoke) (?![^@\n]*@llvm\.[\w.]+\()|\.call\.|\.chain\."


def declining_unread_inputs(module: IRModule) -> IRModule:
    kernels = (each for each in module.functions() if each.is_kernel and each.has_code)
    lines = {kernel.line: _first_line(kernel) for kernel in kernels}
    text = re.sub(r"(?m)define .*", lambda found: lines.get(found[0], found[0]), module.text)
    return IRModule(text, module.run_line)


def _first_line(kernel: IRFunction) -> str:
    body = kernel.body_text()
    unread = [
        f' "{name}"'
        for name, readers in _READERS.items()
        if name not in kernel.attributes and not any(reader in body for reader in readers)
    ]
    if not unread or re.search(_OPAQUE_CALL, body):
        return kernel.line
    return kernel.with_attributes("".join(unread))
