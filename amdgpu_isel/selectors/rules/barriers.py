"""Barriers, waits, and hints to the scheduler."""

from __future__ import annotations

from amdgpu_isel.match import amdgcn, const, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M
from amdgpu_isel.selectors.wrappers import M0, setting

rules = SelectionRules()
rule = rules.rule

a, b, c, barrier, members = variables("a b c barrier members")

rule(amdgcn("s.barrier"), M.S_BARRIER())
rule(amdgcn("wave.barrier"), M.WAVE_BARRIER())
rule(amdgcn("sched.group.barrier")(a, b, c), M.SCHED_GROUP_BARRIER(a, b, c))
rule(amdgcn("s.wait.event.export.ready"), M.S_WAIT_EVENT(2), needs="wait-event-mask")
rule(amdgcn("s.wait.event.export.ready"), M.S_WAIT_EVENT(0))

# Each is the instruction of the same name, with the same one operand.
for name in (
    *("sched.barrier", "iglp.opt", "s.waitcnt", "s.nop", "s.sleep", "s.sleep.var", "s.sethalt"),
    *("s.setprio", "s.incperflevel", "s.decperflevel", "s.ttracedata.imm", "s.barrier.wait"),
    *(f"s.wait.{kind}cnt" for kind in ("load", "store", "ds", "km", "exp", "sample", "bvh")),
    *("s.wait.asynccnt", "s.wait.tensorcnt", "s.monitor.sleep", "s.setprio.inc.wg"),
):
    rule(amdgcn(name)(a), M[name.upper().replace(".", "_")](a))

# Split barriers: a wave signals that it has arrived, and later waits for the others.

rule(amdgcn("s.barrier.signal")(a), M.S_BARRIER_SIGNAL_IMM(a))
rule(amdgcn("s.barrier.leave"), M.S_BARRIER_LEAVE())


@rule(amdgcn("s.barrier.signal.isfirst")(barrier), needs="split-barriers")
def signal_and_ask_if_first(selector: Selector, instr: Instr, barrier: int) -> None:
    # In a work-group of one wave the signal does nothing, so SCC must already say "first".
    selector.emit("S_CMP_EQ_U32", [], 0, 0)
    selector.emit("S_BARRIER_SIGNAL_ISFIRST_IMM", [], barrier)
    selector.copy(selector.constrain(instr.defs[0], "sreg_32_xm0_xexec"), phys_reg("scc"))


state, known = amdgcn("s.get.barrier.state"), const(barrier, direct=True)
rule(state(known), M.S_GET_BARRIER_STATE_IMM(barrier))
rule(state(barrier), setting(M0, barrier, M.S_GET_BARRIER_STATE_M0()))

# A named barrier is an object in LDS, whose address holds its number in bits 4 to 9.

_NUMBER_SHIFT = 4
_FIELD_MASK = 0x3F
_MEMBERS_SHIFT = 16

number = M.S_AND_B32(M.S_LSHR_B32(barrier, _NUMBER_SHIFT), _FIELD_MASK)
for name, stem in (
    ("s.barrier.join", "S_BARRIER_JOIN"),
    ("s.wakeup.barrier", "S_WAKEUP_BARRIER"),
    ("s.get.named.barrier.state", "S_GET_BARRIER_STATE"),
):
    rule(amdgcn(name)(known), M[f"{stem}_IMM"](barrier >> _NUMBER_SHIFT & _FIELD_MASK))
    rule(amdgcn(name)(barrier), setting(M0, number, M[f"{stem}_M0"]()))


def _with_count(name: str, opcode: str) -> None:
    both = barrier >> _NUMBER_SHIFT & _FIELD_MASK | (members & _FIELD_MASK) << _MEMBERS_SHIFT
    rule(amdgcn(name)(known, const(members, direct=True)), setting(M0, both, M[opcode]()))

    @rule(amdgcn(name)(barrier, members), needs="split-barriers")
    def named_barrier_with_count(
        selector: Selector, _: Instr, barrier: VReg, members: VReg
    ) -> None:
        shifted = selector.value("S_LSHR_B32", barrier, _NUMBER_SHIFT, dead=True)
        number = selector.value("S_AND_B32", shifted, _FIELD_MASK, dead=True)
        count = selector.value("S_AND_B32", members, _FIELD_MASK, dead=True)
        count = selector.value("S_LSHL_B32", count, _MEMBERS_SHIFT, dead=True)
        selector.copy(M0, selector.value("S_OR_B32", number, count, dead=True))
        selector.emit(opcode, [])


_with_count("s.barrier.init", "S_BARRIER_INIT_M0")
_with_count("s.barrier.signal.var", "S_BARRIER_SIGNAL_M0")
