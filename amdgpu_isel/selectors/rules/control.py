"""Branches, the lane masks that pass along them, and calls."""

from __future__ import annotations

from functools import lru_cache

from amdgpu_isel.analysis.uniformity import rejoins_lanes
from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Block, Instr, VReg, register_of
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.registers import SGPR, VCC, phys_reg
from amdgpu_isel.mir.types import s1, s32
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

condition, target, mask = variables("condition target mask")

_COMPARES = ("G_ICMP", "G_FCMP", "llvm.amdgcn.class", "G_AMDGPU_COPY_VCC_SCC")

rule(G.BR(target), M.S_BRANCH(target))


@rule(G.BRCOND[s32, SGPR](condition, target))
def branch_on_scc(selector: Selector, _: Instr, condition: VReg, target: Block) -> None:
    selector.copy(phys_reg("scc"), selector.constrain(condition))
    selector.emit("S_CBRANCH_SCC1", [], target)


@rule(G.BRCOND[VCC](condition, target))
def branch_on_vcc(selector: Selector, _: Instr, condition: VReg, target: Block) -> None:
    if not _is_zero_when_false(condition):
        masked = selector.new(selector.classes.boolean)
        form = selector.forms[selector.for_wave("S_AND_B")]
        sources = [condition, selector.exec]
        selector.unvouched.append(
            selector.insert(form.opcode, [masked], sources, form.implicit_dead)
        )
        condition = masked
    elif condition.reg_class is None:
        selector.constrain(condition, selector.classes.boolean)
    selector.copy(selector.vcc, condition)
    selector.emit("S_CBRANCH_VCCNZ", [], target)


def _is_zero_when_false(mask: VReg) -> bool:
    """Whether a uniform condition has no stray bits in the inactive lanes of its mask.

    A compare that fails gives zero, and AND and OR keep that. Two that hold cancel under XOR only
    if they set the same bits, and so only if the same lanes were active for both.
    """
    pending, seen = [mask], {mask}
    has_xor, compared_in = False, set()
    while pending:
        instr = pending.pop().definition
        if instr is None:
            return False
        if instr.opcode in (op.COPY, op.G_AND, op.G_OR, op.G_XOR):
            if any(type(source) is not VReg for source in instr.uses):
                return False
            has_xor |= instr.opcode is op.G_XOR
            pending += (source for source in instr.uses if source not in seen)
            seen.update(instr.uses)
        elif instr.opcode.name in _COMPARES:
            compared_in.add(instr.block)
        else:
            return False
    return not has_xor or len(compared_in) == 1


_rejoins_lanes = lru_cache(maxsize=1)(rejoins_lanes)  # a block's phis are selected in a row


@rule(G.PHI[s1, VCC], bonus=1)
def lane_mask_phi(selector: Selector, instr: Instr) -> None:
    """Where all lanes arrive by the same edge, the mask on that edge holds all their bits."""
    incoming = [register_of(value) for value in instr.uses[::2]]
    if any(value.type is s1 and value.bank != VCC for value in incoming):
        raise selector.cannot("a phi of lane masks takes only lane masks")
    if len(set(incoming)) > 1 and _rejoins_lanes(instr.parent):
        raise selector.cannot("lanes meet here, so divergence lowering must merge their masks")
    for each in (register_of(instr.defs[0]), *incoming):
        selector.constrain(each)
    instr.opcode = op.PHI


@rule(amdgcn("end.cf")(mask))
def end_divergence(selector: Selector, _: Instr, mask: VReg) -> None:
    if mask.reg_class is None:
        mask.reg_class = selector.classes.lane_mask
    form = selector.forms["SI_END_CF"]
    selector.unvouched.append(selector.insert(form.opcode, [], [mask], form.implicit))


@rule(G.SI_CALL)
def call(selector: Selector, instr: Instr) -> None:
    instr.opcode = opcode("SI_CALL")
    selector.unvouched.append(instr)
