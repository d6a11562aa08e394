"""A kernel's descriptor counts its named barriers, but MIR has no field that tells llc of them."""

from __future__ import annotations

import math
import re

from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.ir.tokens import NAME

_TYPE = 'target("amdgcn.named.barrier"'
_GRANULE = 4  # barriers in one unit of the descriptor's field
_DESCRIPTOR = re.compile(r"(?s)(\.amdhsa_kernel (.+?)\n.*?\.amdhsa_named_barrier_count )([^\n]+)")


def has_named_barriers(module: IRModule) -> bool:
    return _TYPE in module.text


def with_barrier_counts(assembly: str, module: IRModule) -> str:
    """A kernel gets the barriers that it names, and those of every function that it might call."""
    highest = {each.name: _highest(module, each.body_text()) for each in module.functions()}
    of_callees = max((highest[f.name] for f in module.functions() if not f.is_kernel), default=0)

    def counted(found: re.Match[str]) -> str:
        own = highest.get(found[2].strip('"'), max(highest.values()))
        return f"{found[1]}max({-(-max(own, of_callees) // _GRANULE)}, {found[3]})"

    return _DESCRIPTOR.sub(counted, assembly)


def _highest(module: IRModule, body: str) -> int:
    """Barriers are numbered from 1, in bits 4 to 9 of their addresses."""
    highest = 0
    for name in set(re.findall(rf"@({NAME})", body)):
        variable = module.global_value(name)
        if variable and _TYPE in variable.contents and variable.absolute_address is not None:
            count = math.prod(map(int, re.findall(r"\[(\d+) x", variable.contents)))
            highest = max(highest, (variable.absolute_address >> 4 & 0x3F) + count - 1)
    return highest
