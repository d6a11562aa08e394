"""Lanes."""

from __future__ import annotations

from amdgpu_isel.match import amdgcn, sized, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.selectors.registry import rule
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

a, b = variables("a b")

rule(amdgcn("readfirstlane")[sized(32)](a), M.V_READFIRSTLANE_B32(a))
rule(amdgcn("mul.u24")[sized(32)](a, b), M.V_MUL_U32_U24_e64(a, b))
rule(amdgcn("mul.i24")[sized(32)](a, b), M.V_MUL_I32_I24_e64(a, b))
rule(amdgcn("sffbh")[sized(32), "sgpr"](a), M.S_FLBIT_I32(a))
rule(amdgcn("sffbh")[sized(32)](a), M.V_FFBH_I32_e64(a))


@rule(amdgcn("if.break")(a, b))
def accumulate_exits(selector: Selector, instr: Instr, a: VReg, b: VReg) -> None:
    for mask in (instr.defs[0], a, b):
        mask.reg_class = selector.classes.lane_mask
    form = selector.forms["SI_IF_BREAK"]
    selector.insert(form.opcode, [instr.defs[0]], [a, b], form.implicit)
