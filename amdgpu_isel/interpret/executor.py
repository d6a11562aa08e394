"""Runs a program: each trial follows its own path, and trials in the same block run together.

In IR as it was given, each lane does. Lanes that part meet again at the first block that they can.
"""

from __future__ import annotations

import heapq
import math

import numpy as np
from attrs import frozen

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.routines import Executable, Routine, Step
from amdgpu_isel.interpret.schedule import Stop
from amdgpu_isel.interpret.values import Array, Value, any_lane
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Block, Instr
from amdgpu_isel.mir.instr import register_of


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
    with np.errstate(all="ignore"):
        return _Execution(program, wave, budget).run(wave.valid if trials is None else trials)


class _Execution:
    def __init__(self, program: Executable, wave: Wave, budget: Budget) -> None:
        self.program = program
        self.wave = wave
        self.budget = budget
        self.steps = 0
        self.iterations = np.zeros(wave.valid.shape, int)
        self.cut_off = np.zeros(wave.valid.shape, bool)
        self.incoming: dict[Instr, Value] = {}
        self.waiting: dict[Stop, Array] = {}
        self.queue: list[Stop] = []

    def run(self, trials: Array) -> Outcome:
        wave, program = self.wave, self.program
        finished = np.zeros(trials.shape, bool)
        visits: dict[Block, Array] = {}
        self._send(
            trials & wave.exec if program.is_per_lane else trials, None, program.function.blocks[0]
        )
        while self.queue:
            stop = heapq.heappop(self.queue)
            block, arrivals = stop.block, self.waiting.pop(stop)
            trials = any_lane(arrivals)
            visits[block] = visits.get(block, trials) | trials
            wave.set_running(trials)
            if program.is_per_lane:
                wave.set_exec(arrivals)
            self._run_block(program.routines[block])
            for taken, target in wave.branches:
                if target is None:
                    finished |= any_lane(taken)
                else:
                    self._send(taken & wave.valid, block, target)
        return Outcome(finished & wave.valid & ~self.cut_off, self.cut_off, visits)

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

    def _run_block(self, routine: Routine) -> None:
        wave = self.wave
        self.steps += routine.size
        wave.branches = []
        self._take_phis(routine)
        self._run_steps(routine.prologue)
        self._run_steps(routine.body)
        self._hand_over(routine)
        if wave.next_exec is not None:
            wave.set_exec(wave.next_exec)
            wave.next_exec = None
        self._run_steps(routine.terminators)
        if routine.fallthrough is None and wave.program.is_per_lane:
            wave.abandon(wave.active, "unreachable code")
        wave.branch(wave.running, routine.fallthrough)

    def _run_steps(self, steps: list[Step]) -> None:
        wave = self.wave
        try:
            for handler, instr in steps:
                wave.instr = instr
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
