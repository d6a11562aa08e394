"""LLVM's optimizer, for IR as a generator writes it."""

from __future__ import annotations

import re

from amdgpu_isel.toolchain.ir_text import NAME
from amdgpu_isel.toolchain.llvm import run_tool

_GENERIC_ALLOCA = re.compile(
    rf"(?m)^[ \t]*%({NAME})\s*=\s*(alloca\s(?![^\n;]*,\s*addrspace\()[^\r\n;]*?)"
    r"(?=,\s*!|\s*;|\s*$)"
)


def optimized(ir: str, target_flags: list[str]) -> str:
    ir = _GENERIC_ALLOCA.sub(_on_the_private_stack, ir)
    return run_tool("opt", [*target_flags, "-O2", "-S"], ir.encode()).decode()


def _on_the_private_stack(found: re.Match[str]) -> str:
    """Generators that also serve CPUs leave out the address space, which AMDGPU insists on."""
    name, alloca = found.groups()
    slot = '%"{}.in.private"'.format(name.strip('"'))
    return f"{slot} = {alloca}, addrspace(5) %{name} = addrspacecast ptr addrspace(5) {slot} to ptr"
