"""Barriers, waits, and hints to the scheduler."""

from __future__ import annotations

from amdgpu_isel.analysis.values import direct_constant
from amdgpu_isel.match import amdgcn, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b, c, barrier, members = variables("a b c barrier members")

rule(amdgcn("s.barrier"), M.S_BARRIER(), unless="split-barriers")
rule(amdgcn("wave.barrier"), M.WAVE_BARRIER())
rule(amdgcn("sched.group.barrier")(a, b, c), M.SCHED_GROUP_BARRIER(a, b, c))
rule(amdgcn("s.wait.event.export.ready"), M.S_WAIT_EVENT(2), needs="gfx12-insts")
rule(amdgcn("s.wait.event.export.ready"), M.S_WAIT_EVENT(0), needs="gfx11-insts")

# Each is the instruction of the same name, with the same one operand.
for names, needs in (
    ("sched.barrier iglp.opt s.waitcnt s.nop s.sleep s.sethalt s.setprio", ()),
    ("s.incperflevel s.decperflevel", ()),
    ("s.ttracedata.imm", "gfx10-insts"),
    ("s.sleep.var", "gfx12-insts"),
    ("s.wait.loadcnt s.wait.storecnt s.wait.dscnt s.wait.kmcnt", "split-wait-counters"),
    ("s.wait.expcnt s.wait.samplecnt s.wait.bvhcnt", "split-wait-counters"),
    ("s.barrier.wait", "split-barriers"),
):
    for name in names.split():
        rule(amdgcn(name)(a), M[name.upper().replace(".", "_")](a), needs=needs)

# Split barriers: a wave signals that it has arrived, and later waits for the others.

rule(amdgcn("s.barrier.signal")(a), M.S_BARRIER_SIGNAL_IMM(a), needs="split-barriers")
rule(amdgcn("s.barrier.leave"), M.S_BARRIER_LEAVE(), needs="split-barriers")


@rule(amdgcn("s.barrier.signal.isfirst")(barrier), needs="split-barriers")
def signal_and_ask_if_first(selector: Selector, instr: Instr, barrier: int) -> None:
    # In a work-group of one wave the signal does nothing, so SCC must already say "first".
    selector.emit("S_CMP_EQ_U32", [], 0, 0)
    selector.emit("S_BARRIER_SIGNAL_ISFIRST_IMM", [], barrier)
    selector.copy(selector.constrain(instr.defs[0], "sreg_32_xm0_xexec"), phys_reg("scc"))


@rule(amdgcn("s.get.barrier.state")(barrier), needs="split-barriers")
def barrier_state(selector: Selector, instr: Instr, barrier: VReg) -> None:
    number = direct_constant(barrier)
    if number is None:
        selector.copy(phys_reg("m0"), selector.constrain(barrier))
        selector.emit("S_GET_BARRIER_STATE_M0", instr.defs)
    else:
        selector.emit("S_GET_BARRIER_STATE_IMM", instr.defs, number)


# A named barrier is an object in LDS, whose address holds its number in bits 4 to 9.

_NUMBER_SHIFT = 4
_FIELD_MASK = 0x3F
_MEMBERS_SHIFT = 16
_NAMED_BARRIER_OPERATIONS = {
    "llvm.amdgcn.s.barrier.init": "S_BARRIER_INIT",
    "llvm.amdgcn.s.barrier.signal.var": "S_BARRIER_SIGNAL",
    "llvm.amdgcn.s.barrier.join": "S_BARRIER_JOIN",
    "llvm.amdgcn.s.get.named.barrier.state": "S_GET_BARRIER_STATE",
}


def _barrier_number(selector: Selector, address: VReg) -> VReg:
    shifted = selector.value("S_LSHR_B32", address, _NUMBER_SHIFT, dead=True)
    return selector.value("S_AND_B32", shifted, _FIELD_MASK, dead=True)


@rule(amdgcn("s.barrier.init")(barrier, members), needs="split-barriers")
@rule(amdgcn("s.barrier.signal.var")(barrier, members), needs="split-barriers")
def named_barrier_with_count(
    selector: Selector, instr: Instr, barrier: VReg, members: VReg
) -> None:
    number = _barrier_number(selector, barrier)
    count = selector.value("S_AND_B32", members, _FIELD_MASK, dead=True)
    count = selector.value("S_LSHL_B32", count, _MEMBERS_SHIFT, dead=True)
    selector.copy(phys_reg("m0"), selector.value("S_OR_B32", number, count, dead=True))
    selector.emit(f"{_NAMED_BARRIER_OPERATIONS[instr.opcode.name]}_M0", [])


@rule(amdgcn("s.barrier.join")(barrier), needs="split-barriers")
@rule(amdgcn("s.get.named.barrier.state")(barrier), needs="split-barriers")
def named_barrier(selector: Selector, instr: Instr, barrier: VReg) -> None:
    stem = _NAMED_BARRIER_OPERATIONS[instr.opcode.name]
    address = direct_constant(barrier)
    if address is None:
        selector.copy(phys_reg("m0"), _barrier_number(selector, barrier))
        selector.emit(f"{stem}_M0", instr.defs)
    else:
        selector.emit(f"{stem}_IMM", instr.defs, address >> _NUMBER_SHIFT & _FIELD_MASK)
