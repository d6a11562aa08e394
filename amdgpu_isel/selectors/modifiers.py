"""Source modifiers: negations and absolute values that fold into a VOP3 instruction."""

from __future__ import annotations

from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.match import extractor
from amdgpu_isel.mir.generic import G_FABS, G_FNEG
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.selectors.selector import Modified, Selector

NEG = 1
ABS = 2


@extractor(size=3)
def mods(_: Selector, operand: VReg) -> VReg | Modified:
    """Any float source, less the `fneg` and `fabs` around it."""
    reg, modifiers = operand, 0
    instr = source_of(reg).definition
    if instr is not None and instr.opcode is G_FNEG:
        reg, modifiers = instr.uses[0], NEG
        instr = source_of(reg).definition
    if instr is not None and instr.opcode is G_FABS:
        reg, modifiers = instr.uses[0], modifiers | ABS
    return Modified(reg, modifiers, operand) if modifiers else operand
