"""Traces a range of bits back through artifacts, to a register that holds just those bits."""

from __future__ import annotations

from typing import Final

from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg

CASTS: Final = frozenset((op.G_TRUNC, op.G_ANYEXT, op.G_ZEXT, op.G_SEXT))
_MAX_STEPS: Final = 128  # so that a long chain of artifacts does not take quadratic time


def find_value(b: ActionBuilder, reg: VReg, start: int, bits: int) -> VReg | None:
    """The earliest register that holds exactly `bits` bits of `reg` from `start`, if any does.

    Its type may differ. For several elements of a G_BUILD_VECTOR, it builds a shorter one.
    """
    best: VReg | None = None  # a whole operand of an artifact
    unmerged: VReg | None = None  # a whole result of an unmerge, which is only second best
    for _ in range(_MAX_STEPS):
        reg = b.origin(reg)
        instr = reg.definition
        if instr is None:
            break
        opcode = instr.opcode
        if opcode is op.G_UNMERGE_VALUES:
            if bits == reg.type.bits:
                unmerged = reg
            start += instr.defs.index(reg) * reg.type.bits
            reg = instr.uses[0]
            continue
        if opcode is op.G_BUILD_VECTOR:
            return _elements(b, instr, start, bits) or best or unmerged
        if opcode in CASTS and reg.type.is_scalar:
            reg = instr.uses[0]
        elif opcode is op.G_CONCAT_VECTORS:
            index, start = divmod(start, instr.uses[0].type.bits)
            reg = instr.uses[index]
        elif opcode is op.G_INSERT:
            container, reg, offset = instr.uses
            if start + bits <= offset or offset + reg.type.bits <= start:
                reg = container
                continue
            start -= offset
        else:
            break
        if start < 0 or start + bits > reg.type.bits:
            break
        if bits == reg.type.bits:
            best = reg
    return best or unmerged


def _elements(b: ActionBuilder, vector: Instr, start: int, bits: int) -> VReg | None:
    element = vector.uses[0].type
    if start % element.bits or bits % element.bits:
        return None
    elements: list[VReg] = vector.uses[start // element.bits : (start + bits) // element.bits]
    if len(elements) == 1:
        return elements[0]
    whole: VReg = vector.defs[0]
    ty = element.with_lanes(len(elements))
    if ty is whole.type:
        return whole
    if not b.rules.is_legal(op.G_BUILD_VECTOR, ty, element):
        return None
    block, point = b.block, b.point
    shorter = b.at(vector.parent, vector).merge(ty, elements)
    b.at(block, point)
    return shorter
