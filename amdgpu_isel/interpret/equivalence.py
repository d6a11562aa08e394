"""Tests whether one function refines another, by running both on the same inputs."""

from __future__ import annotations

from typing import Literal

import numpy as np
from attrs import field, frozen

from amdgpu_isel.check import encoding_problems
from amdgpu_isel.errors import Error
from amdgpu_isel.interpret.compare import Comparison, Mismatch, spelled
from amdgpu_isel.interpret.domain import ArbitraryDomain, MarkingDomain
from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.executor import Budget, Outcome, execute
from amdgpu_isel.interpret.inputs import Inputs
from amdgpu_isel.interpret.instructions.registry import handler_for
from amdgpu_isel.interpret.memory import MAX_TRIALS
from amdgpu_isel.interpret.outputs import Tally
from amdgpu_isel.interpret.program import subtarget_for
from amdgpu_isel.interpret.routines import Executable
from amdgpu_isel.interpret.sampling import RandomInputs
from amdgpu_isel.interpret.values import Array, Value, truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Function, Instr, PhysReg, generic
from amdgpu_isel.mir.instr import register_of
from amdgpu_isel.semantics.domain import Domain
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.instructions import instruction_info

DEFAULT_TRIALS = 256
_QUICK = Budget(iterations=40)
_PATIENT = Budget(iterations=4096, steps=30_000)
_ENOUGH_TRIALS = 4
_PATIENT_TRIALS = 16
_MOST_VALUES = 1 << 25  # every result is kept, so a huge function gets fewer trials


@frozen
class Difference:
    """One run on which the functions disagree. Values are hexadecimal; `?` is undefined."""

    what: str
    expected: str
    actual: str
    lane: int | None = None
    inputs: dict[str, str] = field(factory=dict)
    expected_from: str = ""
    actual_from: str = ""

    def __str__(self) -> str:
        lines = [self.what + ("" if self.lane is None else f", lane {self.lane}")]
        for side, value, maker in (
            ("before", self.expected, self.expected_from),
            ("after", self.actual, self.actual_from),
        ):
            lines.append(f"  {side + ':':8}{value}{maker and '  from  '}{maker}")
        if self.inputs:
            lines.append("  inputs: " + ", ".join(f"{k} = {v}" for k, v in self.inputs.items()))
        return "\n".join(lines)


@frozen
class Report:
    """The result of `check`. It is true when the verdict is `equal`.

    `executed` of the two functions' `instructions` ran in the `trials` that counted. In those,
    BEFORE gave `outputs` bytes, of which `compared` were defined and were compared.
    """

    function: str
    verdict: Literal["equal", "different", "unsupported"]
    reason: str = ""
    difference: Difference | None = None
    trials: int = 0
    compared: int = 0
    executed: int = 0
    instructions: int = 0
    outputs: int = 0

    def __bool__(self) -> bool:
        return self.verdict == "equal"

    def __str__(self) -> str:
        detail = str(self.difference or self.reason)
        if self:
            detail = f"{self.executed / self.instructions:.0%} executed, {self.trials} trials"
            detail += f", {self.compared / self.outputs:.0%} of the outputs compared"
        return f"{self.function}: {self.verdict}: {detail}"


def check(
    before: Function,
    after: Function,
    subtarget: Subtarget | str,
    *,
    seed: int = 0,
    trials: int = DEFAULT_TRIALS,
) -> Report:
    """Whether `after` does what `before` does, wherever `before` is defined.

    Either may be generic, selected or a mix. This tests on seeded inputs and does not prove.
    """
    subtarget = subtarget_for(before, subtarget)
    if not 1 <= trials <= MAX_TRIALS or seed < 0:
        raise Error(f"a check needs 1 to {MAX_TRIALS} trials, and a seed that is not negative")
    _refuse_unknown_opcodes(after, subtarget)
    try:
        reference, candidate = Executable(before, subtarget), Executable(after, subtarget)
        if problem := next(encoding_problems(after, subtarget), None):
            instr, reason, _ = problem
            difference = Difference("the encoding", "valid", reason, actual_from=repr(instr))
            return Report(before.name, "different", difference=difference)
        lane_ids = [0, 1, subtarget.wave_size // 2 + 3, subtarget.wave_size - 1]
        if reference.needs_whole_wave or candidate.needs_whole_wave:
            lane_ids, trials = list(range(subtarget.wave_size)), -(-trials // 4)
        values_per_trial = len(lane_ids) * (reference.size + candidate.size + 1)
        trials = min(trials, max(_MOST_VALUES // values_per_trial, _PATIENT_TRIALS))
        inputs = RandomInputs(before, subtarget, seed, trials, lane_ids)
        return _Check(reference, candidate, inputs).run()
    except UnsupportedError as error:
        return Report(before.name, "unsupported", str(error))


def _refuse_unknown_opcodes(function: Function, subtarget: Subtarget) -> None:
    for opcode in dict.fromkeys(instr.opcode for instr in function.instructions()):
        if opcode.is_generic or hasattr(generic, opcode.name) or handler_for(opcode):
            continue
        if instruction_info(opcode.name, subtarget.wave_size, subtarget.aligned_vgprs) is None:
            raise Error(f"{function.name}: unknown opcode {opcode.name}")


class _Check:
    def __init__(self, reference: Executable, candidate: Executable, inputs: Inputs) -> None:
        self.reference = reference
        self.candidate = candidate
        self.inputs = inputs
        self.name = reference.function.name

    def _execute(
        self, program: Executable, domain: Domain[Value], budget: Budget, trials: Array | None
    ) -> tuple[Wave, Outcome]:
        wave = Wave(program, self.inputs, self.inputs.memory.copy(), domain)
        return wave, execute(program, wave, budget, trials)

    def run(self) -> Report:
        budget = _QUICK
        before, expected = self._execute(self.reference, MarkingDomain(), budget, None)
        if expected.finished.sum() < _ENOUGH_TRIALS and expected.cut_off.any():
            # The loops are long for most inputs, so give more time to fewer trials.
            chosen = expected.cut_off & (expected.cut_off.cumsum() <= _PATIENT_TRIALS)
            budget, trials = _PATIENT, chosen | expected.finished
            before, expected = self._execute(self.reference, MarkingDomain(), budget, trials)
        if not expected.finished.any():
            raise UnsupportedError(_why_no_trial(before))

        # Waterfall loops add iterations: at most one for each lane, in each pass through a block.
        loops = len(self.candidate.loop_headers) * len(self.inputs.lane_ids) + 1
        longer, arbitrary = (
            Budget((budget.iterations + 1) * loops),
            ArbitraryDomain(before.valid.size),
        )
        after, actual = self._execute(self.candidate, arbitrary, longer, expected.finished)

        report, exact = self._judge(before, expected, after, actual)
        undefined = [
            output
            for output, places in exact.compared.items()
            if not places and output.instr not in before.leaves_undefined
        ]
        if report.verdict == "different":
            # Most passes leave float results alone, and strictness lets more of them be compared.
            # Only now ask whether the difference is one that the float rules allow.
            lenient = MarkingDomain(lenient=True)
            before, expected = self._execute(self.reference, lenient, budget, expected.finished)
            report, bounded = self._judge(before, expected, after, actual)
            if report and (left := exact.left_open(bounded)):
                output, byte = left
                raise UnsupportedError(f"the float rules leave byte {byte} of {output} open")
        if report and undefined:
            raise UnsupportedError(f"{undefined[0]} is undefined in every trial")
        if report and not report.compared:
            raise UnsupportedError("nothing was compared: every result is undefined or absent")
        return report

    def _judge(
        self, before: Wave, expected: Outcome, after: Wave, actual: Outcome
    ) -> tuple[Report, Tally]:
        trials = expected.finished
        if not trials.any():
            raise UnsupportedError(_why_no_trial(before))
        comparison = Comparison(before, after, trials & actual.finished)
        mismatch = comparison.first_mismatch()
        if mismatch is None and (stuck := trials & ~actual.finished).any():
            trial = int(stuck.argmax())
            fate = "does not end" if actual.cut_off[0, trial] else _why_no_trial(after)
            mismatch = Mismatch("the run", trial, None, "ends", fate, None, None)
        report = Report(
            self.name,
            "different" if mismatch else "equal",
            difference=self._describe(mismatch, before) if mismatch else None,
            trials=int(trials.sum()),
            compared=comparison.tally.values_compared,
            outputs=comparison.tally.values,
            executed=_executed(self.reference, expected, trials)
            + _executed(self.candidate, actual, trials),
            instructions=self.reference.size + self.candidate.size,
        )
        return report, comparison.tally

    def _describe(self, mismatch: Mismatch, before: Wave) -> Difference:
        row, trial = mismatch.row, mismatch.trial
        shown = int(self.inputs.active[:, trial].argmax()) if row is None else row
        inputs = {"$exec": spelled(before.pack(truth(self.inputs.active)), 0, trial)}
        for register in _live_ins(self.reference.function):
            inputs[register.text] = spelled(self.inputs.register(register), shown, trial)
        return Difference(
            mismatch.what,
            mismatch.expected,
            mismatch.actual,
            None if row is None else int(self.inputs.lane_ids[row, 0]),
            inputs,
            _text(mismatch.expected_from),
            _text(mismatch.actual_from),
        )


def _text(instr: Instr | None) -> str:
    return "" if instr is None else repr(instr)


def _live_ins(function: Function) -> list[PhysReg]:
    """The registers that the entry block copies before it writes them."""
    found: dict[PhysReg, None] = {}
    written: set[str] = set()
    for instr in function.blocks[0]:
        register = register_of(instr.uses[0]) if instr.opcode is generic.COPY else None
        if type(register) is PhysReg and register.units and written.isdisjoint(register.units):
            found[register] = None
        for operand in (*instr.defs, *instr.implicit):
            written.update(getattr(register_of(operand), "units", ()))
    return [register for register in found if not register.name.startswith("exec")]


def _executed(program: Executable, outcome: Outcome, trials: Array) -> int:
    visited = (block for block, visitors in outcome.visits.items() if np.any(visitors & trials))
    return sum(program.routines[block].size for block in visited)


def _why_no_trial(wave: Wave) -> str:
    if not wave.abandoned:
        return "no run ended within the step budget"
    return f"runs into {wave.abandoned.most_common(1)[0][0]}"
