"""Finds a kernel's LDS variables in compiled code, where llc has merged them into structures.

Both sides must have them at the same addresses: what other waves wrote there is an input.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from attrs import frozen

from amdgpu_isel.interpret.abi import aligned
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.ir.module import IRGlobal, IRModule
from amdgpu_isel.ir.tokens import NAME, unescape
from amdgpu_isel.mir import Function, types

_MODULE_STRUCTURE = "llvm.amdgcn.module.lds"
_DYNAMIC_TABLE = "@llvm.amdgcn.dynlds.offset.table"
_WIDEST_ACCESS = 16


@frozen
class SharedVariables:
    """`addresses` is by name. From `private_start` on, AFTER keeps private arrays in LDS."""

    addresses: dict[str, int]
    private_start: int | None = None


def shared_variables(before: Function, after: Function) -> SharedVariables:
    source, compiled = before.ir_module, after.ir_module
    own = _variables(source, before.ir.body_text())
    addresses = {n: v.absolute_address for n, v in own.items() if v.absolute_address is not None}
    in_callees = "".join(f.body_text() for f in source.functions() if f.has_code and not f.is_entry)
    common = _variables(source, in_callees)
    end = 0
    for name, candidates in (
        (f"llvm.amdgcn.kernel.{before.name}.lds", own | common),
        (_MODULE_STRUCTURE, common),
    ):
        structure = compiled.global_value(name)
        if structure and structure.absolute_address is not None and not source.global_value(name):
            # A kernel's own variables are in its structure for certain, and a callee's may be.
            left = {n: v for n, v in candidates.items() if n not in addresses and v.size}
            addresses |= _members(compiled, structure, source, left)
            end = max(end, structure.absolute_address + (structure.size or 0))
    kept = {name for name in own if name not in addresses and compiled.global_value(name)}
    if _DYNAMIC_TABLE in after.ir.body_text():  # the address depends on which kernel calls it
        kept = {name for name in kept if own[name].size}
    if lost := own.keys() - kept - addresses.keys():
        raise UnsupportedError(f"cannot tell where AFTER has the LDS variable @{min(lost)}")
    if before.ir_module.is_as_given:
        end = max([end, *(at + (own[n].size or 0) for n, at in addresses.items() if n in own)])
        for name in sorted(kept, key=lambda name: (not own[name].size, name)):
            if not own[name].size:
                end = max(end, after.header.number("machineFunctionInfo.ldsSize"))
            addresses[name] = aligned(end, own[name].alignment)
            end = addresses[name] + (own[name].size or 0)
    added = _variables(compiled, after.ir.body_text())
    has_arrays = any(n not in own and not n.startswith("llvm.amdgcn.") for n in added)
    return SharedVariables(addresses, end if has_arrays else None)


def _variables(module: IRModule, code: str) -> dict[str, IRGlobal]:
    found = {unescape(name): module.global_value(name) for name in re.findall(f"@({NAME})", code)}
    return {name: v for name, v in found.items() if v and v.address_space == types.LOCAL}


def _members(
    compiled: IRModule, structure: IRGlobal, source: IRModule, candidates: dict[str, IRGlobal]
) -> Iterator[tuple[str, int]]:
    """The members have lost their names. Of those of one type, llc puts the most aligned first,
    and then goes by name."""

    def rank(name: str) -> tuple[int, str]:
        variable = candidates[name]
        by_size = min(1 << ((variable.size or 1) - 1).bit_length(), _WIDEST_ACCESS)
        return -max(variable.alignment, by_size), name

    waiting: dict[str, list[str]] = {}
    for name in sorted(candidates, key=rank, reverse=True):
        waiting.setdefault(source.type(candidates[name].contents).text, []).append(name)
    layout = compiled.type(structure.contents)
    for member, offset in zip(layout.members, layout.offsets, strict=True):
        if names := waiting.get(member.text):
            yield names.pop(), (structure.absolute_address or 0) + offset
