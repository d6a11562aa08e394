"""Branches, divergent control flow, calls, returns and the other effects that are seen outside."""

from __future__ import annotations

import numpy as np

from amdgpu_isel.analysis.workgroup import max_workgroup_size
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.registry import Handler, executes, register
from amdgpu_isel.interpret.program import saved_mask
from amdgpu_isel.interpret.values import Array, Value, any_lane, constant, truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, PhysReg, VReg, phys_reg
from amdgpu_isel.mir.flags import DEF
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.opcode import PHI_LIKE
from amdgpu_isel.mir.operands import Symbol
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.semantics.domain import join
from amdgpu_isel.semantics.integers import nonzero

_MACHINE_STATE = ("exec", "exec_lo", "mode")
_WHOLE_GROUP = 0xFFFF  # the number of the work-group's own barrier
_RELEASE_VGPRS = 3


# Uniform branches.


@executes("G_BR S_BRANCH")
def _jump(wave: Wave, instr: Instr) -> None:
    wave.branch(wave.running, instr.uses[0])


@executes("G_BRCOND")
def _branch_if(wave: Wave, instr: Instr) -> None:
    """In structured code, the whole wave branches if the condition holds in any active lane."""
    condition = wave.read(instr.uses[0])
    holds = wave.decide(condition)
    if condition.varies and not wave.program.is_per_lane:
        holds = any_lane(holds & wave.active)
    wave.branch(holds, instr.uses[1])


def _branch_on(name: str, *, when_set: bool) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        value = wave.read(phys_reg(name))
        is_set = wave.decide(nonzero(value.zext(min(value.bits, wave.size))))
        wave.branch(is_set == when_set, instr.uses[0])

    return execute


for _name, _set, _clear in (
    ("scc", "SCC1", "SCC0"),
    ("vcc", "VCCNZ", "VCCZ"),
    ("exec", "EXECNZ", "EXECZ"),
):
    register(f"S_CBRANCH_{_set}", _branch_on(_name, when_set=True))
    register(f"S_CBRANCH_{_clear}", _branch_on(_name, when_set=False))
register("SI_WATERFALL_LOOP", _branch_on("exec", when_set=True))


# Divergent control flow. The intrinsics say whether to go on, and leave the branch to a G_BRCOND.


def _saved_lanes(wave: Wave, operand: Operand) -> Array:
    lanes = wave.read_mask(operand)
    wave.abandon(lanes.undefined_lanes, "an undefined EXEC")
    saved: Array = lanes.data != 0
    return saved


def _rejoin(wave: Wave, instr: Instr) -> None:
    wave.set_exec(wave.exec | _saved_lanes(wave, instr.uses[0]) & ~wave.killed)


def reconverges(instr: Instr) -> Handler | None:
    """What an instruction does as soon as its block is entered, wherever in it it stands."""
    if instr.opcode.name not in ("llvm.amdgcn.else", "llvm.amdgcn.end.cf", "SI_ELSE", "SI_END_CF"):
        return None
    maker = getattr(saved_mask(instr), "definition", None)
    made_here = maker and maker.block is instr.block and not maker.opcode.traits & PHI_LIKE
    return None if made_here else _rejoin


register("SI_END_CF end.cf", _rejoin)


def _narrow(wave: Wave, instr: Instr, staying: Array) -> None:
    """Go on with some lanes, and save the others; skip ahead if none stays."""
    wave.write(instr.defs[-1], wave.pack(truth(wave.exec & ~staying)))
    if instr.opcode.is_intrinsic:
        wave.next_exec = staying
        wave.write(instr.defs[0], truth(any_lane(staying)))
    else:
        wave.set_exec(staying)
        wave.branch(~any_lane(staying), instr.uses[1])


@executes("SI_IF if")
def _if(wave: Wave, instr: Instr) -> None:
    _narrow(wave, instr, wave.exec & wave.decide(wave.read_mask(instr.uses[0])))


@executes("SI_ELSE else")
def _else(wave: Wave, instr: Instr) -> None:
    _narrow(wave, instr, _saved_lanes(wave, instr.uses[0]))


@executes("SI_IF_BREAK if.break")
def _break(wave: Wave, instr: Instr) -> None:
    leaving = wave.pack(wave.read_mask(instr.uses[0]) & truth(wave.exec))
    wave.write(instr.defs[0], leaving | wave.source(instr.uses[1], wave.size))


@executes("SI_LOOP loop")
def _loop(wave: Wave, instr: Instr) -> None:
    staying = wave.exec & ~_saved_lanes(wave, instr.uses[0])
    if instr.opcode.is_intrinsic:
        wave.next_exec = staying
        wave.write(instr.defs[0], truth(~any_lane(staying)))
    else:
        wave.set_exec(staying)
        wave.branch(any_lane(staying), instr.uses[1])


# Effects.


def _implicit_uses(wave: Wave, instr: Instr) -> dict[str, tuple[Value, Operand]]:
    """Physical registers by their names, and virtual ones by their places."""
    values: dict[str, tuple[Value, Operand]] = {}
    virtual = 0
    for ref in instr.implicit:
        if ref.flags & DEF:
            continue
        if type(ref.reg) is VReg:
            values[f"operand {virtual}"] = wave.read(ref), ref.reg
            virtual += 1
        elif ref.reg.name not in _MACHINE_STATE:
            values[ref.reg.text.replace("vcc_lo", "vcc")] = wave.read(ref), ref.reg
    return values


def _mode(wave: Wave) -> dict[str, tuple[Value, Operand]]:
    """A caller or a callee goes on in the float mode that BEFORE has set."""
    return {"$mode": (wave.mode, 0)} if wave.has_set_mode or not wave.domain.is_reference else {}


def _contents(wave: Wave, registers: list[PhysReg]) -> dict[str, tuple[Value, Operand]]:
    return {register.text: (wave.read(register), register) for register in registers}


@executes("endpgm S_ENDPGM SI_RETURN SI_RETURN_TO_EPILOG S_SETPC_B64 S_SETPC_B64_return")
def return_from(wave: Wave, instr: Instr) -> None:
    interface = wave.program.interface
    values = _contents(wave, interface.returned) if interface else _implicit_uses(wave, instr)
    if not wave.frames:
        wave.observe("return", values if wave.kernel.ir.is_entry else values | _mode(wave))
    wave.branch(wave.running, None)


@executes("G_AMDGPU_WHOLE_WAVE_FUNC_RETURN SI_WHOLE_WAVE_FUNC_RETURN")
def _return_from_whole_wave(wave: Wave, instr: Instr) -> None:
    wave.set_exec(_saved_lanes(wave, instr.uses[0]))
    return_from(wave, instr)


@executes("SI_CS_CHAIN_TC SI_TCRETURN_CHAIN", "W32 W64 DVGPR")
def _chain(wave: Wave, instr: Instr) -> None:
    """Until it is lowered it sets EXEC itself. The lanes that it turns on get no arguments."""
    callee, _, _, *rest = (use for use in instr.uses if type(use) is not Symbol)
    were_off = ~wave.exec
    if rest:
        wave.set_exec(np.broadcast_to(_saved_lanes(wave, rest[0]), wave.exec.shape))
    values = {"callee": (wave.source(callee, 64), callee)}
    values |= {f"operand {at}": (wave.source(x, 32), x) for at, x in enumerate(rest[1:])}
    for label, (value, operand) in _implicit_uses(wave, instr).items():
        values[label] = wave.domain.poison(value, truth(were_off)), operand
    wave.observe("call in a chain", values)
    wave.branch(wave.running, None)


@executes("G_TRAP G_UBSANTRAP S_TRAP ENDPGM_TRAP SIMULATED_TRAP unreachable SI_MASKED_UNREACHABLE")
def _trap(wave: Wave, instr: Instr) -> None:
    wave.abandon(wave.active, "a trap")


@executes("S_NOP FAKE_USE")
def _use(wave: Wave, instr: Instr) -> None:
    values = _implicit_uses(wave, instr)
    for index, operand in enumerate(instr.uses):
        if type(operand) is not int:
            values[f"argument {index}"] = wave.read(operand), register_of(operand)
    if values:
        wave.observe("use", values)


CALLS = ("G_SI_CALL", "SI_CALL", "SI_CALL_ISEL", "SI_TCRETURN", "SI_TCRETURN_GFX")


@executes(" ".join(CALLS))
def _call(wave: Wave, instr: Instr) -> None:
    """The callee is not run. It sees its arguments, and returns arbitrary values."""
    if not wave.inputs.is_arbitrary:
        raise UnsupportedError("the callee is not among the `callees` given")
    position = wave.effect_counts
    callee = wave.source(instr.uses[0], 64), register_of(instr.uses[0])
    if wave.function.ir_module.is_as_given:
        for lanes in callee[0].data == 0, callee[0].undefined_lanes:
            wave.abandon(None if lanes is None else lanes & wave.active, "a call of no function")
    passed = _implicit_uses(wave, instr)
    if (interface := wave.program.interface) and wave.function is not interface.before:
        passed = _contents(wave, interface.passed)
    wave.observe("call", {"callee": callee, **passed, **_mode(wave)})
    if interface and wave.function is not interface.before:
        for link in instr.defs:  # it gets the return address
            wave.write(link, wave.undefined(64))
    for ref in instr.implicit:
        if ref.flags & DEF and type(ref.reg) is PhysReg:
            varies = ref.reg.bank != SGPR
            salt = position if varies else np.where(wave.active, position, 0).max(axis=0)
            words = [
                wave.inputs.arbitrary(f"returned {unit}", varies=varies, salt=salt)
                for unit in ref.reg.units
            ]
            wave.write(ref.reg, join(words))
    if "TCRETURN" in instr.opcode.name:
        wave.branch(wave.running, None)


def _event(name: str, *, between_waves: bool = False) -> Handler:
    """An effect whose operands are compared. One `between_waves` is void in a group of one."""

    def execute(wave: Wave, instr: Instr) -> None:
        is_own = between_waves and instr.uses[0] & 0xFFFF == _WHOLE_GROUP & 0xFFFF
        if is_own and max_workgroup_size(wave.kernel, wave.subtarget) <= wave.size:
            return
        operands = enumerate(instr.uses)
        wave.observe(name, {f"operand {at}": (wave.source(x, 16), x) for at, x in operands})

    return execute


def synchronize(wave: Wave, instr: Instr) -> None:
    """An atomic access orders memory as a fence does, besides what it loads and stores."""
    access = instr.memory[0]
    wave.observe(f"{access.ordering} access, of {access.sync_scope or 'system'} scope", {})


ORDERING_LANES = (
    "G_FENCE",
    *(
        f"llvm.amdgcn.{name}"
        for name in ("s.barrier", "s.barrier.wait", "s.cluster.barrier", "wave.barrier")
    ),
)


def order_lanes(wave: Wave, instr: Instr) -> None:
    """Accesses on either side of a barrier, or of a fence that all lanes pass, do not race."""
    if wave.hazards:
        is_partial = any_lane(wave.inputs.active & ~wave.exec) & (instr.opcode.name == "G_FENCE")
        wave.hazards.synchronize(wave.running & ~is_partial)


register("G_FENCE ATOMIC_FENCE", _event("fence"))
PLAIN_EVENTS = (
    *("s.sleep", "s.setprio", "s.incperflevel", "s.decperflevel", "s.waitcnt"),
    *("s.monitor.sleep", "s.setprio.inc.wg", "s.wait.asynccnt", "s.wait.tensorcnt"),
)
for _intrinsic in PLAIN_EVENTS:
    register(f"{_intrinsic} {_intrinsic.upper().replace('.', '_')}", _event(_intrinsic))
_signal_event, wait_event = (_event(f"barrier {x}", between_waves=True) for x in ("signal", "wait"))


@executes("s.barrier.signal S_BARRIER_SIGNAL_IMM")
def signal(wave: Wave, instr: Instr) -> None:
    _signal_event(wave, instr)
    wave.barrier.arrivals += wave.running & (wave.source(instr.uses[0], 16).known == _WHOLE_GROUP)


@executes("s.barrier.wait S_BARRIER_WAIT")
def wait(wave: Wave, instr: Instr) -> None:
    wait_event(wave, instr)
    wave.wait_for_group()


@executes("s.sendmsg S_SENDMSG s.sendmsghalt S_SENDMSGHALT")
def _message(wave: Wave, instr: Instr) -> None:
    message, payload, *_ = *instr.uses, phys_reg("m0")
    if message == _RELEASE_VGPRS and wave.subtarget.has("gfx11-insts"):
        return
    values = {"number": (wave.source(message, 16), message)}
    values["payload"] = wave.first_lane(wave.source(payload, 32)), payload
    wave.observe("message and halt" if "halt" in instr.opcode.name.lower() else "message", values)


@executes("s.barrier S_BARRIER")
def _barrier(wave: Wave, instr: Instr) -> None:
    if max_workgroup_size(wave.kernel, wave.subtarget) > wave.size:
        whole_group = {"operand 0": (constant(16, _WHOLE_GROUP), -1)}
        wave.observe("barrier signal", whole_group)
        wave.observe("barrier wait", whole_group)
    wave.barrier.arrivals += wave.running
    wave.wait_for_group()


WAITS_FOR_GROUP = (
    "llvm.amdgcn.s.barrier",
    "llvm.amdgcn.s.barrier.wait",
    "llvm.amdgcn.s.cluster.barrier",
    "S_BARRIER",
    "S_BARRIER_WAIT",
)


@executes("ADJCALLSTACKUP ADJCALLSTACKDOWN LIFETIME_START LIFETIME_END KILL EH_LABEL G_PREFETCH")
@executes("CONVERGENCECTRL_ENTRY CONVERGENCECTRL_ANCHOR CONVERGENCECTRL_LOOP")
@executes("CFI_INSTRUCTION WAVE_BARRIER wave.barrier SCHED_BARRIER sched.barrier s.nop")
@executes("SCHED_GROUP_BARRIER sched.group.barrier IGLP_OPT iglp.opt")
def _hint(wave: Wave, instr: Instr) -> None:
    pass
