"""The generic actions, by family. Importing a module enters its actions in `tables`."""

from amdgpu_isel.legalize.actions import (  # noqa: F401
    aggregates,
    arithmetic,
    bits,
    bulk_memory,
    elementwise,
    fixed_point,
    float_arithmetic,
    float_classes,
    float_conversions,
    libcalls,
    memory,
    shifts,
    tables,
    values,
    vectors,
)
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.query import Action, CannotLegalize, Decision, query_of
from amdgpu_isel.mir.instr import Instr

_RETYPINGS = {
    Action.WIDEN_SCALAR: tables.widens,
    Action.NARROW_SCALAR: tables.narrows,
    Action.FEWER_ELEMENTS: tables.splits,
    Action.MORE_ELEMENTS: tables.pads,
    Action.BITCAST: tables.bitcasts,
}
_REPLACEMENTS = {Action.LOWER: tables.lowers, Action.LIBCALL: tables.libcalls}


def perform(b: ActionBuilder, instr: Instr, decision: Decision) -> None:
    action, index, ty, handler = decision
    if action is Action.LEGAL:
        return
    b.before(instr)
    if ty is not None:
        _RETYPINGS[action][instr.opcode](b, instr, index, ty)
    elif handler is not None:
        handler(b, instr)
    elif action in _REPLACEMENTS:
        _REPLACEMENTS[action][instr.opcode](b, instr)
    else:
        types = ", ".join(ty.text for ty in query_of(instr).types)
        raise CannotLegalize(f"no rule covers {instr.opcode.name} of {types or 'any type'}")
    if instr.block is not None and instr.defs and instr.defs[0].definition is not instr:
        instr.erase()
