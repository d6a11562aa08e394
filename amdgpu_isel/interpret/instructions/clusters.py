"""A work-group's place in its cluster, and the barriers other than the work-group's own.

Those barriers are effects, whose operands are compared. They hold up no wave.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from amdgpu_isel.analysis.workgroup import max_workgroup_size
from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.instructions.control import signal, wait, wait_event
from amdgpu_isel.interpret.instructions.preloads import preloaded
from amdgpu_isel.interpret.instructions.registry import executes, register
from amdgpu_isel.interpret.values import Value
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, phys_reg
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.semantics.domain import select
from amdgpu_isel.semantics.integers import nonzero

_WORKGROUP_BARRIER, _CLUSTER_BARRIER = -1, -3
_STATE_BY_NUMBER = intrinsic("llvm.amdgcn.s.get.barrier.state")


def _nibble(wave: Wave, number: int) -> Value:
    """TTMP6 has a work-group's place along each axis, the last places, and the last in all."""
    return wave.at_entry(phys_reg("ttmp6")).field(4 * number, 4).zext(32)


def _status(wave: Wave, offset: int) -> Value:
    return wave.inputs.unit(abi.CLUSTER_STATUS, varies=False).field(offset, 4).zext(32)


def _workgroup_id(axis: int, wave: Wave, instr: Instr) -> None:
    outer = preloaded(wave, f"workGroupID{'XYZ'[axis]}", 32)
    if wave.subtarget.has("clusters") and not wave.function.ir.is_graphics:
        whole = outer * (_nibble(wave, 3 + axis) + 1) + _nibble(wave, axis)
        outer = select(nonzero(_status(wave, abi.CLUSTER_NUMBER_BIT)), whole, outer)
    wave.write(instr.defs[0], outer)


def _cluster_id(axis: int, wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], preloaded(wave, f"workGroupID{'XYZ'[axis]}", 32))


def _read_nibble(number: int, wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], _nibble(wave, number))


for _number, _axis in enumerate("xyz"):
    register(f"workgroup.id.{_axis}", partial(_workgroup_id, _number))
    register(f"cluster.id.{_axis}", partial(_cluster_id, _number))
    register(f"cluster.workgroup.id.{_axis}", partial(_read_nibble, _number))
    register(f"cluster.workgroup.max.id.{_axis}", partial(_read_nibble, 3 + _number))
register("cluster.workgroup.max.flat.id", partial(_read_nibble, 6))


@executes("cluster.workgroup.flat.id")
def _flat_id(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], _status(wave, 21))


# Barriers.


def _answer(wave: Wave, label: str) -> Value:
    """What the hardware tells the wave, which depends on the effects so far."""
    salt = np.where(wave.active, wave.effect_counts, 0).max(axis=0)
    return wave.inputs.arbitrary(label, varies=False, salt=salt)


def _is_first(wave: Wave) -> Value:
    if max_workgroup_size(wave.kernel, wave.subtarget) <= wave.size:
        return wave.constant(1, 1)
    return _answer(wave, "first at the barrier").field(0, 1)


@executes("s.barrier.signal.isfirst S_BARRIER_SIGNAL_ISFIRST_IMM")
def _signal_and_ask(wave: Wave, instr: Instr) -> None:
    is_first = _is_first(wave)
    signal(wave, instr)
    wave.write(instr.defs[0] if instr.defs else phys_reg("scc"), is_first)


@executes("s.cluster.barrier")
def _cluster_barrier(wave: Wave, instr: Instr) -> None:
    """The work-group gathers, and its first wave tells the cluster."""
    own, cluster = (Instr(instr.opcode, [], [n]) for n in (_WORKGROUP_BARRIER, _CLUSTER_BARRIER))
    is_first, active = _is_first(wave), wave.active
    signal(wave, own)
    wait_event(wave, own)
    wave.active = active & (is_first.data != 0)
    signal(wave, cluster)
    wave.active = active
    wait(wave, cluster)


def _named_barrier(action: str, has_count: bool, wave: Wave, instr: Instr) -> None:
    """A named barrier's address has its number from bit 4 on. M0 has a count from bit 16 on."""
    operand = instr.uses[0] if instr.uses else phys_reg("m0")
    word = wave.first_lane(wave.source(operand, 32))
    is_address = instr.opcode.is_intrinsic and instr.opcode is not _STATE_BY_NUMBER
    values = {"number": (word.field(4 * is_address, 6), operand)}
    if has_count:
        count = wave.first_lane(wave.source(instr.uses[1], 32)) if is_address else word >> 16
        values["count"] = count.field(0, 6), operand
    for target in instr.defs:
        wave.write(target, _answer(wave, "state of the barrier"))
    wave.observe(f"barrier {action}", values)


for _names, _action, _has_count in (
    ("s.barrier.init S_BARRIER_INIT_M0", "initialization", True),
    ("s.barrier.signal.var S_BARRIER_SIGNAL_M0", "signal with a count", True),
    ("s.barrier.join S_BARRIER_JOIN", "join", False),
    ("s.wakeup.barrier S_WAKEUP_BARRIER", "wake-up", False),
    ("s.get.barrier.state s.get.named.barrier.state S_GET_BARRIER_STATE", "query", False),
):
    register(_names, partial(_named_barrier, _action, _has_count), "IMM M0")


@executes("s.barrier.leave S_BARRIER_LEAVE")
def _leave(wave: Wave, instr: Instr) -> None:
    wave.observe("barrier leave", {})
