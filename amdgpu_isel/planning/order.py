"""The `amdgpu-order-by-use` pass: where values crowd the registers, each waits for its reader.

The legalizer takes a vector apart operation by operation, so that every element's intermediate
values are alive at once. llc's scheduler starts from that order, and seldom gets far from it.
"""

from __future__ import annotations

from typing import Final

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block, Instr, VReg, register_of
from amdgpu_isel.mir.opcode import COMMUTATIVE, HINT, PHI_LIKE, SIDE_EFFECTS, TERMINATOR
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_CROWDED: Final = 40  # words
_WORTHWHILE: Final = 0.85  # of the old peak


def order_by_use(function: Function, subtarget: Subtarget, options: Options) -> None:
    for block in function.blocks if options.beyond_llc else ():
        for region in _regions(block):
            if len(region) > _CROWDED and (peak := _peak(region)) > _CROWDED:
                order = _by_use(region)
                if _peak(order) < _WORTHWHILE * peak:
                    end = region[-1].next
                    for instr in order:
                        instr.erase()
                        block.insert(instr, end)


def _regions(block: Block) -> list[list[Instr]]:
    """The stretches between instructions that may change EXEC, the mode or anything unstated."""
    regions: list[list[Instr]] = [[]]
    for instr in block:
        if _is_movable(instr) or _can_be_passed(instr):
            regions[-1].append(instr)
        elif regions[-1]:
            regions.append([])
    return regions


def _is_movable(instr: Instr) -> bool:
    if instr.opcode is op.COPY:
        return type(instr.defs[0]) is type(instr.uses[0]) is VReg and not instr.implicit
    is_pure = instr.opcode.is_generic and not instr.opcode.traits & ~(COMMUTATIVE | HINT)
    return is_pure and bool(instr.defs) and not instr.implicit


def _can_be_passed(instr: Instr) -> bool:
    if instr.opcode is op.COPY:
        ends = register_of(instr.defs[0]), register_of(instr.uses[0])
        return all(type(end) is VReg or end.bank == VGPR for end in ends)
    is_plain = not instr.opcode.traits & (SIDE_EFFECTS | TERMINATOR | PHI_LIKE)
    return instr.opcode.is_generic and is_plain and not instr.implicit


def _by_use(region: list[Instr]) -> list[Instr]:
    """Each instruction straight after those that it reads. What cannot move keeps its order."""
    waiting, order = set(region), []
    inside = frozenset(region)
    for goal in region:
        if _is_movable(goal) and not _is_read_elsewhere(goal, inside):
            continue
        path = [(goal, goal.read_registers())] if goal in waiting else []
        waiting.discard(goal)
        while path:
            maker = next((r.definition for r in path[-1][1] if r.definition in waiting), None)
            if maker is None:
                order.append(path.pop()[0])
            else:
                waiting.remove(maker)
                path.append((maker, maker.read_registers()))
    return order + [instr for instr in region if instr in waiting]


def _is_read_elsewhere(instr: Instr, inside: frozenset[Instr]) -> bool:
    return any(_leaves(result, inside) for result in instr.written_registers())


def _leaves(reg: VReg, inside: frozenset[Instr]) -> bool:
    return any(user not in inside for user in reg.users)


def _peak(order: list[Instr]) -> int:
    """The most VGPRs and lane masks that are alive at once, of those that it reads or makes."""
    inside = frozenset(order)
    alive = {
        result for instr in order for result in instr.written_registers() if _leaves(result, inside)
    }
    peak = words = sum(map(_words, alive))
    for instr in reversed(order):
        for result in instr.defs:
            if result in alive:
                alive.remove(result)
                words -= _words(result)
        for source in instr.read_registers():
            if source not in alive:
                alive.add(source)
                words += _words(source)
        peak = max(peak, words)
    return peak


def _words(reg: VReg) -> int:
    return 0 if reg.bank == SGPR else reg.type.dwords
