"""Shortens the merges of lane masks, `old & ~exec | new & exec`, once their inputs are selected.

A constant or undefined input decides part of one, and a compare has already cleared the bits of
the lanes that are inactive.
"""

from __future__ import annotations

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DEF
from amdgpu_isel.mir.instr import Block, Instr, Operand, VReg, register_of
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.mir.types import s1
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.targets.instructions import instruction_info

_SCC, _EXEC = phys_reg("scc"), tuple(map(phys_reg, ("exec", "exec_lo", "exec_hi")))
_LONGEST_CHAIN = 16
# Around these, llc changes EXEC later on.
_LANE_MODES = ("WQM", "SOFT_WQM", "STRICT_WQM", "STRICT_WWM")


def shorten_lane_merges(selector: Selector) -> None:
    name = selector.for_wave("S_OR_B")
    merges = [instr for instr in selector.unvouched if instr.block and instr.opcode.name == name]
    if merges:
        under_exec = _made_under_exec(selector, {merge.parent for merge in merges})
        for selector.instr in reversed(merges):
            _shorten(selector, under_exec)


def _source(operand: Operand) -> Instr | None:
    for _ in range(_LONGEST_CHAIN):
        made = operand.definition if type(operand) is VReg else None
        if made is None or made.opcode is not op.COPY or type(made.uses[0]) is not VReg:
            return made
        operand = made.uses[0]
    return None


def _is(selector: Selector, operand: Operand, value: int) -> bool:
    """An undefined mask is whichever suits."""
    made = _source(operand)
    if made is None or made.opcode is op.IMPLICIT_DEF:
        return made is not None
    return made.opcode.name == selector.for_wave("S_MOV_B") and made.uses[0] == value


def _made_under_exec(selector: Selector, blocks: set[Block]) -> set[Instr]:
    """The ANDs with EXEC that leave their other operand as it is."""
    function = selector.function
    needless: set[Instr] = set()
    opcodes = {instr.opcode.name for instr in function.instructions()}
    if function.ir.calling_convention == "amdgpu_ps" or not opcodes.isdisjoint(_LANE_MODES):
        return set()
    both, either = selector.for_wave("S_AND_B"), selector.for_wave("S_OR_B")
    for block in blocks:
        clear: set[Instr | None] = set()
        for instr in block:
            name = instr.opcode.name
            if name in (both, either):
                are_clear = [_source(use) in clear for use in instr.uses]
                if any(are_clear) if name == both else all(are_clear):
                    clear.add(instr)
                    if instr.uses[0] is selector.exec:
                        needless.add(instr)
            elif _is_compare(selector, instr):
                clear.add(instr)
            elif instr.opcode is op.INLINEASM or _writes(instr, *_EXEC):
                clear = set()
    return needless


def _is_compare(selector: Selector, instr: Instr) -> bool:
    if len(instr.defs) != 1 or type(instr.defs[0]) is not VReg or instr.defs[0].type is not s1:
        return False
    info = instruction_info(instr.opcode.name, selector.wave_size, False)
    return info is not None and info.unit == "valu"


def _writes(instr: Instr, *registers: Operand) -> bool:
    written = (*instr.defs, *(ref for ref in instr.implicit if ref.flags & DEF))
    return any(register_of(each) in registers for each in written)


def _scc_is_read(merge: Instr) -> bool:
    instr = merge.next
    while instr is not None:
        read = (*instr.uses, *(ref for ref in instr.implicit if not ref.flags & DEF))
        if any(register_of(each) is _SCC for each in read):
            return True
        instr = None if _writes(instr, _SCC) else instr.next
    return False


def _shorten(selector: Selector, under_exec: set[Instr]) -> None:
    merge, active = selector.instr, selector.exec
    kept, written = (use.definition if type(use) is VReg else None for use in merge.uses)
    if kept is None or written is None or _scc_is_read(merge):
        return
    names = (selector.for_wave("S_ANDN2_B"), selector.for_wave("S_AND_B"))
    if (kept.opcode.name, written.opcode.name) != names:
        return
    if kept.uses[1] is not active or written.uses[0] is not active:
        return
    if merge.prev is not written or written.prev is not kept:
        return
    old, new = kept.uses[0], written.uses[1]
    masked = new if written in under_exec else written.defs[0]
    form: tuple[Operand, ...]
    if (undefined := _source(old)) and undefined.opcode is op.IMPLICIT_DEF:
        form = ("", new)
    elif _is(selector, new, 0):
        form = ("", old) if _is(selector, old, 0) else ("S_ANDN2_B", old, active)
    elif _is(selector, new, -1):
        form = ("", active) if _is(selector, old, 0) else ("S_OR_B", old, active)
    elif _is(selector, old, 0):
        form = ("", masked)
    elif _is(selector, old, -1):
        form = ("S_ORN2_B", new, active)
    else:
        form = ("S_OR_B", kept.defs[0], masked)
    name, *sources = form
    if name:
        merge.update(selector.forms[selector.for_wave(name)].opcode, uses=sources)
    else:
        merge.update(op.COPY, uses=sources, implicit=())
    for part in (kept, written):
        if not part.defs[0].users:
            part.erase()
