"""Selects a function with a `Recorder`, and turns the notes into an `Explanation`."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from pathlib import Path

import attrs

from amdgpu_isel import pipeline
from amdgpu_isel.errors import CompileError
from amdgpu_isel.explain.accesses import describe_accesses
from amdgpu_isel.explain.history import History
from amdgpu_isel.explain.places import source_lines
from amdgpu_isel.explain.recorder import Note, Recorder
from amdgpu_isel.explain.records import (
    Counts,
    Explanation,
    Failure,
    Fate,
    MachineInstr,
    NearMiss,
    RuleSite,
    Step,
    Unit,
)
from amdgpu_isel.explain.rule_use import RuleWatch
from amdgpu_isel.match.record import is_proved
from amdgpu_isel.match.rules import Rule
from amdgpu_isel.mir import Function, Module
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.choice import Target, TargetChoice
from amdgpu_isel.targets.instructions import instruction_info

_UNITS: dict[str, Unit] = {
    "salu": "scalar",
    "valu": "vector",
    "smem": "memory",
    "vmem": "memory",
    "lds": "memory",
    "export": "memory",
    "control": "control",
    "pseudo": "pseudo",
}
_PACKAGE = Path(__file__).parents[1]


@attrs.frozen
class Run:
    """An explanation, with the selected function and the step behind each instruction of it."""

    explanation: Explanation
    function: Function
    chip: Subtarget
    steps: list[int]


def explain(
    function: Function, target: Target = None, options: Options | None = None
) -> Explanation:
    """Select a copy of `function`, as `select` would, and say what became of each instruction.

    What a pass cannot handle is the result's `failure`, and is not raised. No code comes of
    it, so a function that was made for another chip is shown too.
    """
    if isinstance(function, Module):
        raise TypeError("expected a Function, such as module[name], and not a Module")
    return run_explained(function, target, options or Options(batch=False)).explanation


def run_explained(function: Function, target: Target, options: Options, folder: str = "") -> Run:
    choice = TargetChoice.of(target)
    function = pipeline.checked_copy(function)
    function.ir_module = choice.retargeted(function.ir_module).copy()
    # The function may know the chosen chip by another of its names.
    chip = choice.for_function(function).adjusted(choice.cpu)
    passes = tuple(pipeline.remaining_passes(function))
    heading = function.name, chip.name, passes[:-1]
    if function.header.flag("failedISel"):
        failure = Failure("select", "", "it is marked failedISel")
        return Run(Explanation(*heading, failure=failure), function, chip, [])
    watch = RuleWatch(options)
    history = History(function, watch)
    recorders: list[Recorder] = []

    def record(function: Function, chip: Subtarget, options: Options) -> None:
        recorders.append(Recorder(function, chip, options, history))
        if passes:
            recorders[0].run()

    try:
        if not passes:
            record(function, chip, options)
        pipeline.run(function, chip, options, selector=record)
    except CompileError as error:
        failed = Explanation(*heading, failure=_failure(error, history, *recorders))
        return Run(attrs.evolve(failed, rules=watch.uses()), function, chip, [])
    steps, origins = _steps(recorders[0]), history.origins()
    places = [place for origin in origins for place in (origin.place, *origin.inlined)]
    source = source_lines([*places, *(step.place for step in steps)], folder)
    explanation = Explanation(
        *heading, Counts.of(steps), None, steps, origins, source, watch.uses()
    )
    made_by = [recorders[0].origins[instr].index for instr in function.instructions()]
    return Run(explanation, function, chip, made_by)


def _failure(error: CompileError, history: History, recorder: Recorder | None = None) -> Failure:
    if recorder is None:
        text, reason = map(history.restored, (error.instruction, error.reason))
        return Failure(error.action, text, reason)
    # The instruction as it was given: selecting its readers has since changed how it prints.
    text = recorder.origins[recorder.instr].text
    nearest = tuple(NearMiss(_site(rule), obstacle) for rule, obstacle in recorder.near_misses)
    return Failure(error.action, text, "no rule matches" if nearest else error.reason, nearest)


def _steps(recorder: Recorder) -> tuple[Step, ...]:
    code = {
        instr: _machine(instr, recorder.wave_size) for instr in recorder.function.instructions()
    }
    became: dict[Note, list[MachineInstr]] = defaultdict(list)
    for instr, machine in code.items():
        became[recorder.origins[instr]].append(machine)
    readers: dict[Note, list[int]] = defaultdict(list)
    for note in recorder.notes:
        for folded in note.folded:
            readers[folded].append(note.index)
    accesses = describe_accesses(recorder.notes, recorder.subtarget, became, code)

    def fate(note: Note) -> Fate:
        if note.rule:
            return "selected"
        return "kept" if became[note] else "folded" if readers[note] else "dead"

    return tuple(
        Step(
            note.block,
            note.text,
            fate(note),
            _site(note.rule) if note.rule else None,
            tuple(became[note]),
            tuple(folded.index for folded in note.folded),
            tuple(readers[note]),
            accesses.get(note),
            note.place,
            note.origin,
            note.not_scalar,
        )
        for note in recorder.notes
    )


def _machine(instr: Instr, wave_size: int) -> MachineInstr:
    info = instruction_info(instr.opcode.name, wave_size, False)
    return MachineInstr(str(instr), instr.opcode.name, _UNITS[info.unit] if info else "pseudo")


@cache
def _site(rule: Rule) -> RuleSite:
    path = Path(rule.file)
    if path.is_relative_to(_PACKAGE):
        path = path.relative_to(_PACKAGE.parent)
    return RuleSite(rule.name, str(rule.pattern), path.as_posix(), rule.line, is_proved(rule))
