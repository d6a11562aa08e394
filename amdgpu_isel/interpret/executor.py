"""Runs a program: each trial follows its own path, and trials in the same block run together.

In IR as it was given, each lane does. Lanes that part meet again at the first block that they can.
"""

from __future__ import annotations

import heapq
import math

import numpy as np
from attrs import evolve, frozen

from amdgpu_isel.interpret.calls import entered, narrowed_to
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.control import CALLS, return_from
from amdgpu_isel.interpret.instructions.registry import Handler
from amdgpu_isel.interpret.routines import Executable, Routine, Step
from amdgpu_isel.interpret.schedule import Stop
from amdgpu_isel.interpret.values import Array, Value, any_lane
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Block, Instr
from amdgpu_isel.mir.instr import register_of
from amdgpu_isel.mir.opcode import TERMINATOR


@frozen
class Budget:
    """A trial is cut off at a back edge once it has taken `iterations` of them, or once the batch
    as a whole has executed `steps` instructions."""

    iterations: int
    steps: float = math.inf


@frozen
class Outcome:
    """For each trial, whether it ended and whether it was cut off; and who reached each block."""

    finished: Array
    cut_off: Array
    visits: dict[Block, Array]


def execute(
    program: Executable, wave: Wave, budget: Budget, trials: Array | None = None
) -> Outcome:
    """A trial has only finished if all the waves of its work-group have."""
    trials = wave.valid if trials is None else trials
    wave.barrier.leave(~trials)
    with np.errstate(all="ignore"):
        outcome = _Execution(program, wave, budget).run(trials)
    return evolve(outcome, finished=wave.barrier.in_whole_group(outcome.finished))


class _Execution:
    def __init__(self, program: Executable, wave: Wave, budget: Budget) -> None:
        self.program = program
        self.wave = wave
        self.budget = budget
        self.steps = 0
        self.iterations = np.zeros(wave.valid.shape, int)
        self.cut_off = np.zeros(wave.valid.shape, bool)
        self.finished = np.zeros(wave.valid.shape, bool)
        self.visits: dict[Block, Array] = {}
        self.incoming: dict[Instr, Value] = {}
        self.waiting: dict[Stop, Array] = {}
        self.queue: list[Stop] = []

    def run(self, trials: Array) -> Outcome:
        """Half of each group starts late, so that a missing barrier shows. A callee with a barrier
        needs all of them together."""
        wave, program = self.wave, self.program
        late = trials & wave.barrier.late_waves() & (not program.callees)
        for starting in trials & ~late, late:
            lanes = starting & wave.exec if program.is_per_lane else starting
            self._send(lanes, None, program.function.blocks[0])
            self._run_queue()
        while self._release():
            self._run_queue()
        return Outcome(self.finished & wave.valid & ~self.cut_off, self.cut_off, self.visits)

    def _run_queue(self) -> None:
        wave, program, visits = self.wave, self.program, self.visits
        while self.queue:
            stop = heapq.heappop(self.queue)
            block, arrivals = stop.block, self.waiting.pop(stop)
            trials = any_lane(arrivals)
            visits[block] = visits.get(block, trials) | trials
            wave.set_running(trials)
            if program.is_per_lane:
                wave.set_exec(arrivals)
            routine = program.routines[block]
            self.steps += routine.size
            self._take_phis(routine)
            self._run_steps(routine.prologue)
            self._finish_block(routine, routine.body)

    def _release(self) -> bool:
        """Once no wave can run, let some go on from a barrier. Whether there were any."""
        wave, barrier = self.wave, self.wave.barrier
        if not barrier.waiting:
            return False
        barrier.leave(self.cut_off if wave.frames else self.cut_off | self.finished)
        is_open = ~barrier.is_closed(wave.valid)
        for index, (trials, instr) in enumerate(barrier.waiting):
            if instr.block not in self.program.routines:  # a caller's
                continue
            if (trials & is_open).any():
                if (trials & ~is_open).any():
                    barrier.waiting.append((trials & ~is_open, instr))
                routine = self.program.routines[instr.block]
                passed = next(at for at, step in enumerate(routine.body) if step[1] is instr)
                wave.set_running(trials & is_open)
                self._finish_block(routine, routine.body[passed + 1 :])
                del barrier.waiting[index]
                return True
        if any(instr.block in self.program.routines for _, instr in barrier.waiting):
            raise UnsupportedError("only some waves of a work-group call a function with a barrier")
        return False

    def _send(self, trials: Array, source: Block | None, target: Block) -> None:
        stop = self.wave.program.stops.get((source, target))
        if stop is None:
            raise UnsupportedError(f"{source} branches to {target}, which is not a successor")
        if stop.is_back:
            self.iterations += any_lane(trials)
            limit = self.budget.iterations if self.steps < self.budget.steps else 0
            self.cut_off |= any_lane(trials) & (self.iterations > limit)
            trials = trials & ~self.cut_off
        if stop in self.waiting:
            self.waiting[stop] = self.waiting[stop] | trials
        elif trials.any():
            self.waiting[stop] = trials
            heapq.heappush(self.queue, stop)

    def _finish_block(self, routine: Routine, body: list[Step]) -> None:
        wave = self.wave
        wave.branches = []
        self._run_steps(body)
        self._hand_over(routine)
        if wave.next_exec is not None:
            wave.set_exec(wave.next_exec)
            wave.next_exec = None
        self._run_steps(routine.terminators)
        if routine.fallthrough is None and wave.program.is_per_lane:
            wave.abandon(wave.active, "unreachable code")
        elif routine.fallthrough is None and wave.program.interface and wave.running.any():
            return_from(wave, wave.instr)  # a shader's final code runs on into its epilogue
        wave.branch(wave.running, routine.fallthrough)
        for taken, target in wave.branches:
            if target is None:
                self.finished |= any_lane(taken)
            else:
                self._send(taken & wave.valid, routine.block, target)

    def _call(self, handler: Handler, instr: Instr) -> None:
        """Run each callee for the lanes that call it. `handler` serves the lanes that are left."""
        wave = self.wave
        target, left = wave.source(instr.uses[0], 64), wave.active
        if (unknown := target.undefined_lanes) is not None:
            wave.abandon(unknown & left, "a call of an undefined address")
        for address in np.unique(np.broadcast_to(target.data, left.shape)[left]).tolist():
            if address in self.program.callees:
                calling = left & (target.data == address)
                left = left & ~calling
                with entered(wave, self.program.callee(address), calling) as callee:
                    outcome = _Execution(callee, wave, self.budget).run(wave.running & wave.valid)
                self.cut_off |= outcome.cut_off
                wave.instr = instr
        if left.any():
            with narrowed_to(wave, left):
                handler(wave, instr)
        if instr.opcode.traits & TERMINATOR:
            wave.branch(wave.running, None)

    def _run_steps(self, steps: list[Step]) -> None:
        wave = self.wave
        try:
            for handler, instr in steps:
                wave.instr = instr
                if self.program.callees and instr.opcode.name in CALLS:
                    self._call(handler, instr)
                else:
                    handler(wave, instr)
        except UnsupportedError as error:
            raise type(error)(f"{error}: {wave.instr!r}") from None
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            # Nothing has checked the operands of an intrinsic, or of an opcode outside the table.
            raise UnsupportedError(f"unexpected operands ({error}): {wave.instr!r}") from error

    def _hand_over(self, routine: Routine) -> None:
        """A phi's value is copied at the end of the predecessor, under that block's EXEC.

        So each lane brings the value of the last edge that it was active on.
        """
        wave = self.wave
        for phi, operand in routine.handovers:
            result = register_of(phi.defs[0])
            value = wave.read(operand)
            if value.bits != (bits := wave.bits(result)):
                is_mask = wave.is_boolean(operand) and result in wave.program.uniform
                value = wave.pack(value) if is_mask else value
                value = wave.unpack(value) if wave.is_boolean(result) else wave.anyext(value, bits)
            if result in wave.program.uniform:
                value = wave.first_lane(value)
            if (old := self.incoming.get(phi)) is not None:
                value = wave.merged(value, old, whole=result in wave.program.unmasked)
            self.incoming[phi] = value

    def _take_phis(self, routine: Routine) -> None:
        """Lanes that are about to be turned back on get their values too, except in a loop's
        header, where the lanes that have left keep those of their last iteration."""
        wave = self.wave
        is_header = routine.block in wave.program.loop_headers or wave.program.is_per_lane
        for phi in routine.phis:
            result = register_of(phi.defs[0])
            value = self.incoming.get(phi)
            value = wave.undefined(wave.bits(result)) if value is None else value
            if (old := wave.registers.get(result)) is not None:
                whole = not is_header or result in wave.program.unmasked
                value = wave.merged(value, old, whole=whole)
            wave.registers[result] = value
