"""What accesses promise to other threads and devices, which no run of one work-group can show."""

from __future__ import annotations

from collections import Counter

from amdgpu_isel.mir import Function
from amdgpu_isel.mir.types import PRIVATE

_VERBS = {(True, False): "loads", (False, True): "stores"}


def lost_ordering(before: Function, after: Function) -> str:
    """The kind of access that AFTER has less of; empty if there is none, or it cannot be told.

    llc's passes turn atomic accesses into loops and waits, and merge or delete blocks, so this
    compares only IR with IR as a user gives it, and MIR in SSA form with the like.
    """
    sides = before.ir_module, after.ir_module
    is_ir = all(side.is_as_given and not side.is_halfway for side in sides)
    is_mir = not any(side.is_as_given for side in sides) and after.header.flag("isSSA", True)
    if not (is_ir or is_mir):
        return ""
    lost = _promises(before, with_atomics=is_ir) - _promises(after, with_atomics=is_ir)
    return next((f"AFTER has fewer {kind}" for kind in lost), "")


def _promises(function: Function, *, with_atomics: bool) -> Counter[str]:
    """The bits that are accessed in each way. Between MIR, the runs compare atomic accesses."""
    bits = Counter[str]()
    for instr in (instr for block in function.post_order() for instr in block):
        for access in instr.memory:
            verb = _VERBS.get((access.loads, access.stores), "updates")
            if access.is_volatile:
                bits[f"volatile {verb}"] += access.bits
            if with_atomics and access.is_atomic and access.address_space != PRIVATE:
                kind = filter(None, (access.ordering, access.sync_scope, verb))
                bits[" ".join(kind)] += access.bits
    return bits
