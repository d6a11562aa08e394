"""Which lanes of a shader run and which live on, and what it exports."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, choose, named, root, sized, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import intrinsic, opcode
from amdgpu_isel.mir.registers import SGPR, VCC
from amdgpu_isel.selectors.conditions import is_clear_outside_exec
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, undefined
from amdgpu_isel.selectors.wrappers import M0, setting

rules = SelectionRules()
rule = rules.rule

a, b, mask, predicate, compare = variables("a b mask predicate compare")

# A mask of the lanes that die is taken as it is. One of those that live must first be inverted.

_DIES_IF_CLEAR, _DIES_IF_SET = 0, -1
_KILLS = {"kill": "SI_KILL_I1_PSEUDO", "wqm.demote": "SI_DEMOTE_I1"}
_PSEUDO_OF = {intrinsic(f"llvm.amdgcn.{name}"): pseudo for name, pseudo in _KILLS.items()}

for name, pseudo in _KILLS.items():
    rule(amdgcn(name)(mask), M[pseudo](mask, _DIES_IF_CLEAR))
    rule(
        amdgcn(name)(G.XOR(mask, -1)),
        M[pseudo](mask, _DIES_IF_SET),
        requires=is_clear_outside_exec(mask, root),
    )


def is_its_only_reader(_: Selector, instr: Instr, compare: Instr) -> bool:
    return bool(instr.uses[0] is compare.defs[0] and compare.defs[0].has_one_use)


@rule(
    [
        amdgcn(name)(named(compare, test[VCC](predicate, a, b)))
        for name in _KILLS
        for test in (G.ICMP, G.FCMP)
    ],
    requires=is_clear_outside_exec(compare, root),
    when=is_its_only_reader,
)
def kill_where_a_compare_fails(selector: Selector, instr: Instr, compare: Instr) -> None:
    """The compare is yet to be selected, so it can ask the opposite."""
    compare.set_use(0, compare.uses[0].inverse)
    failing: VReg = compare.defs[0]
    selector.replace(_PSEUDO_OF[instr.opcode], failing, _DIES_IF_SET)


rule(amdgcn("ps.live"), M.SI_PS_LIVE())
rule(amdgcn("live.mask"), M.SI_LIVE_MASK())

# The lanes that start.

rule(amdgcn("init.exec")(a), M.SI_INIT_EXEC(a))
rule(amdgcn("init.exec.from.input")(a, b), M.SI_INIT_EXEC_FROM_INPUT(a, b))


@rule(amdgcn("init.whole.wave"))
def enable_every_lane(selector: Selector, _: Instr) -> None:
    selector.function.header.set("machineFunctionInfo.hasInitWholeWave", True)
    selector.replace("SI_INIT_WHOLE_WAVE")


rule(G.AMDGPU_WHOLE_WAVE_FUNC_SETUP, M.SI_WHOLE_WAVE_FUNC_SETUP())


@rule(G.AMDGPU_WHOLE_WAVE_FUNC_RETURN)
def return_from_whole_wave(selector: Selector, instr: Instr) -> None:
    instr.opcode = opcode("SI_WHOLE_WAVE_FUNC_RETURN")
    selector.unvouched.append(instr)


# Exports.

target, enabled, x, y, z, w, done, valid, row = variables("target enabled x y z w done valid row")

for is_done, name in ((0, "EXP"), (-1, "EXP_DONE")):
    rule(
        amdgcn("exp")(target, enabled, x[sized(32)], y, z, w, is_done, valid),
        M[name](target, x, y, z, w, vm=valid, compr=0, en=enabled),
    )

last, nothing = choose(done != 0, "_DONE", ""), undefined("vgpr_32")
rule(
    amdgcn("exp.compr")(target, enabled, x, y, done, valid),
    M["EXP", last](target, x, y, nothing, nothing, vm=valid, compr=1, en=enabled),
    needs="compressed-export",
)
rule(
    amdgcn("exp.row")(target, enabled, x, y, z, w, done, row[SGPR]),
    setting(M0, row, M["EXP_ROW", last](target, x, y, z, w, vm=0, compr=0, en=enabled)),
)
