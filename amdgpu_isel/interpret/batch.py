"""Runs two functions on one batch of inputs, and compares what they do."""

from __future__ import annotations

import numpy as np

from amdgpu_isel.interpret.compare import Comparison, Mismatch, spelled
from amdgpu_isel.interpret.domain import ArbitraryDomain, MarkingDomain
from amdgpu_isel.interpret.executor import Budget, Outcome, execute
from amdgpu_isel.interpret.inputs import Inputs
from amdgpu_isel.interpret.outputs import Findings, Tally
from amdgpu_isel.interpret.report import Difference
from amdgpu_isel.interpret.routines import Executable
from amdgpu_isel.interpret.values import Array, Value, truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Function, Instr, PhysReg, generic
from amdgpu_isel.mir.instr import register_of
from amdgpu_isel.semantics.domain import Domain

_QUICK = Budget(iterations=40)
_PATIENT = Budget(iterations=4096, steps=200_000)
_ENOUGH_TRIALS = 4
_PATIENT_TRIALS = 16


class Batch:
    def __init__(self, inputs: Inputs, findings: Findings) -> None:
        self.inputs = inputs
        self.findings = findings
        self.reference, self.candidate = findings.reference, findings.candidate

    def _execute(
        self, program: Executable, domain: Domain[Value], budget: Budget, trials: Array | None
    ) -> tuple[Wave, Outcome]:
        wave = Wave(program, self.inputs, self.inputs.memory.copy(), domain)
        return wave, execute(program, wave, budget, trials)

    def run(self) -> Findings:
        """Adds to the findings, and returns them."""
        findings, budget = self.findings, _QUICK
        before, expected = self._execute(self.reference, MarkingDomain(), budget, None)
        is_short = findings.trials + expected.finished.sum() < _ENOUGH_TRIALS
        if is_short and expected.cut_off.any() and not findings.has_long_loops:
            # The loops are long for most inputs, so give more time to fewer trials.
            chosen = expected.cut_off & (expected.cut_off.cumsum() <= _PATIENT_TRIALS)
            budget, trials = _PATIENT, chosen | expected.finished
            before, expected = self._execute(self.reference, MarkingDomain(), budget, trials)
            findings.has_long_loops = True
        if not expected.finished.any():
            findings.why_no_trial = _why_no_trial(before)
            return findings

        # Waterfall loops add iterations: at most one for each lane, in each pass through a block.
        loops = len(self.candidate.loop_headers) * len(self.inputs.lane_ids) + 1
        longer = Budget((budget.iterations + 1) * loops)
        arbitrary = ArbitraryDomain(before.valid.size)
        after, actual = self._execute(self.candidate, arbitrary, longer, expected.finished)

        mismatch, exact = _compare(before, expected, after, actual)
        tally, excused = exact, before.leaves_undefined
        if mismatch:
            # Most passes leave float results alone, and strictness lets more of them be compared.
            # Only now ask whether the difference is one that the float rules allow.
            lenient = MarkingDomain(lenient=True)
            before, expected = self._execute(self.reference, lenient, budget, expected.finished)
            mismatch, tally = _compare(before, expected, after, actual)
            findings.why_no_trial = _why_no_trial(before)
        findings.add(exact, tally, excused)
        findings.difference = self._describe(mismatch, before) if mismatch else None
        findings.trials += int(expected.finished.sum())
        for visited, outcome in zip(findings.visited, (expected, actual), strict=True):
            visited.update(b for b, at in outcome.visits.items() if np.any(at & expected.finished))
        findings.uninterpreted |= before.uninterpreted
        findings.reached.update(
            instr for instr, at in before.stored_in.items() if np.any(at & expected.finished)
        )
        return findings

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


def _compare(
    before: Wave, expected: Outcome, after: Wave, actual: Outcome
) -> tuple[Mismatch | None, Tally]:
    comparison = Comparison(before, after, expected.finished & actual.finished)
    mismatch = comparison.first_mismatch()
    if mismatch is None and (stuck := expected.finished & ~actual.finished).any():
        trial = int(stuck.argmax())
        fate = "does not end" if actual.cut_off[0, trial] else _why_no_trial(after)
        mismatch = Mismatch("the run", trial, None, "ends", fate, None, None)
    return mismatch, comparison.tally


def _why_no_trial(wave: Wave) -> str:
    if not wave.abandoned:
        return "no run ended within the step budget"
    return f"runs into {wave.abandoned.most_common(1)[0][0]}"
