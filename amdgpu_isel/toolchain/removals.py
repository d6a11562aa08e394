"""llc deletes a function whose attributes ask for more than the chip has, and every call of it.

That suits a library's code for other chips, behind a test. An entry point that cannot do without
such a function would silently become another program.
"""

from __future__ import annotations

import re

from amdgpu_isel.errors import Error
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.ir.reader import read_body
from amdgpu_isel.ir.tokens import unescape
from amdgpu_isel.ir.values import BasicBlock

FLAG = "-pass-remarks=amdgpu-remove-incompatible-functions"


def removed_functions(log: str) -> dict[str, str]:
    """Each with llc's reason, from the log of a run with `FLAG`."""
    return dict(re.findall(r"(?m)^remark: .*?removing function '(.*)': (.*)", log))


def ensure_dispensable(given: IRModule, removed: dict[str, str]) -> None:
    kept = (each for each in given.functions() if each.has_code and each.name not in removed)
    first_blocks = {each.name: read_body(each).blocks[0] for each in kept}
    needs = {name: name for name in removed}  # for a function that cannot return, what it lacks
    while found := {
        name: lack
        for name, block in first_blocks.items()
        if name not in needs and (lack := _on_every_path(block, needs))
    }:
        needs |= found
    for name, lack in needs.items():
        if given.function(name).is_entry:
            raise Error(f"function {lack} has target-features that the chip lacks: {removed[lack]}")


def _on_every_path(first: BasicBlock, needs: dict[str, str]) -> str:
    """A removed function that is called, if no path to a return avoids them all."""
    lack, blocks, seen = "", [first], {first}
    for block in blocks:  # it grows meanwhile
        callees = (unescape(i.call.callee.text[1:]) for i in block.instructions if i.call)
        last = block.instructions[-1]
        if missing := [needs[name] for name in callees if name in needs]:
            lack = missing[0]
        elif last.opcode == "ret":
            return ""
        else:
            blocks += [target for target in dict.fromkeys(last.targets) if target not in seen]
            seen.update(last.targets)
    return lack
