"""Branches and calls."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Block, Instr, VReg
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.registers import SGPR, VCC, phys_reg
from amdgpu_isel.mir.types import s32
from amdgpu_isel.selectors.registry import rule
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

condition, target, mask = variables("condition target mask")

rule(G.BR(target), M.S_BRANCH(target))


@rule(G.BRCOND[s32, SGPR](condition, target))
def branch_on_scc(selector: Selector, _: Instr, condition: VReg, target: Block) -> None:
    selector.copy(phys_reg("scc"), selector.constrain(condition))
    selector.emit("S_CBRANCH_SCC1", [], target)


@rule(G.BRCOND[VCC](condition, target))
def branch_on_vcc(selector: Selector, _: Instr, condition: VReg, target: Block) -> None:
    if not _is_zero_in_inactive_lanes(condition):
        masked = selector.new(selector.classes.boolean)
        form = selector.forms[selector.for_wave("S_AND_B")]
        sources = [condition, selector.exec]
        selector.kept.append(selector.insert(form.opcode, [masked], sources, form.implicit_dead))
        condition = masked
    elif condition.reg_class is None:
        selector.constrain(condition, selector.classes.boolean)
    selector.copy(selector.vcc, condition)
    selector.emit("S_CBRANCH_VCCNZ", [], target)


def _is_zero_in_inactive_lanes(mask: VReg) -> bool:
    """Whether a lane mask is made only of compares, which clear the bits of inactive lanes."""
    pending, seen = [mask], {mask}
    while pending:
        instr = pending.pop().definition
        if instr is None:
            return False
        if instr.opcode in (op.COPY, op.G_AND, op.G_OR, op.G_XOR):
            if any(type(source) is not VReg for source in instr.uses):
                return False
            pending += (source for source in instr.uses if source not in seen)
            seen.update(instr.uses)
        elif instr.opcode.name not in ("G_ICMP", "G_FCMP", "llvm.amdgcn.class"):
            return False
    return True


@rule(amdgcn("end.cf")(mask))
def end_divergence(selector: Selector, _: Instr, mask: VReg) -> None:
    if mask.reg_class is None:
        mask.reg_class = selector.classes.lane_mask
    form = selector.forms["SI_END_CF"]
    selector.kept.append(selector.insert(form.opcode, [], [mask], form.implicit))


@rule(G.SI_CALL)
def call(selector: Selector, instr: Instr) -> None:
    instr.opcode = opcode("SI_CALL")
    selector.kept.append(instr)
