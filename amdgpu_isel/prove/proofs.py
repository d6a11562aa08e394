"""Proves one rule: on every instance of its pattern, on every chip that has it."""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import partial
from typing import Any

from amdgpu_isel.combine.registry import Combine
from amdgpu_isel.combine.results import Rewrite, nodes_of
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.errors import CompileError
from amdgpu_isel.legalize import Action
from amdgpu_isel.legalize.amdgpu import shared_rules
from amdgpu_isel.match.rules import Rule
from amdgpu_isel.match.terms import Abbreviation, Compound
from amdgpu_isel.mir import Function
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR
from amdgpu_isel.prove import formulas
from amdgpu_isel.prove.chips import Interview, every_chip
from amdgpu_isel.prove.execution import Run
from amdgpu_isel.prove.firing import Firing
from amdgpu_isel.prove.formulas import FALSE, Formula, every
from amdgpu_isel.prove.instances import (
    COMBINE_TYPES,
    SELECTION_TYPES,
    Instance,
    flaggings,
    instances,
)
from amdgpu_isel.prove.paths import Path, current_path, explore
from amdgpu_isel.prove.refinement import Counterexample, Outcome, Refinement
from amdgpu_isel.prove.replay import confirms, settled, unknowns_in
from amdgpu_isel.prove.sketches import Slot, sketches
from amdgpu_isel.prove.solver import OutOfTimeError, can_hold
from amdgpu_isel.prove.specimens import FLUSHING, MODES, NOT_IEEE, Setting, Specimen
from amdgpu_isel.prove.values import Side, Value
from amdgpu_isel.prove.verdicts import Proof, Refutation
from amdgpu_isel.selectors.templates import Template
from amdgpu_isel.semantics import UnsupportedError
from amdgpu_isel.semantics.floats import NoSuchFloatError
from amdgpu_isel.targets import Subtarget

_FLOAT_FEATURES = ("min-max-denorm-modes", "ieee-mode", "dx10-clamp-mode")
_STUMBLES = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)
_PEEKS = "a function in it looks at the code behind an operand"
_OTHER_INPUTS = 6  # that are tried if the interpreter does not confirm the solver's


class _RefutedError(Exception):
    pass


def prove_rule(rule: Rule, seconds: float) -> Proof:
    """`seconds` is the solver's time for each question."""
    return _Prover(rule, seconds).prove()


class _Prover:
    def __init__(self, rule: Rule, seconds: float) -> None:
        self.rule = rule
        self.seconds = seconds
        self.chips = [chip for chip in every_chip() if not rule.unavailable(chip)]
        self.words = _words(rule)
        self.reads_flags = "flags_of" in self.words or not rule.is_term
        self.cases = 0
        self.has_applied = False
        self.approximated: set[str] = set()
        self.gap: Exception | None = None  # the first reason that a case was left open
        self.modes: set[str] = set()  # those that may bear on the instance at hand

    def prove(self) -> Proof:
        proof = partial(Proof.of, self.rule)
        try:
            for stage, instance in self._instances():
                self._on_every_chip(stage, instance)
                if isinstance(self.gap, OutOfTimeError):
                    break
        except _RefutedError as refuted:
            return proof("refuted", refutation=refuted.args[0])
        except UnsupportedError as error:
            self.gap = error
        if self.gap is not None:
            verdict = "unknown" if isinstance(self.gap, OutOfTimeError) else "unsupported"
            return proof(verdict, str(self.gap))
        if not self.cases:
            return proof("unsupported", "it matches on none of the types, banks and chips tried")
        if not self.has_applied:
            return proof("unsupported", "its guard can never hold", is_error=True)
        return proof("proved", cases=self.cases, assumes=sorted(self.approximated))

    def _instances(self) -> Iterator[tuple[Stage | None, Instance]]:
        settings: list[tuple[Stage | None, Any, Any]] = [(None, SELECTION_TYPES, (VGPR, SGPR))]
        if isinstance(self.rule, Combine):
            stages = [stage for stage in Stage if stage in self.rule.stages]
            if self.rule.is_term and "before_legalizer" not in self.words:
                stages = stages[:1]
            settings = [
                (stage, COMBINE_TYPES, (VGPR, SGPR) if stage is Stage.AFTER_BANKS else (None,))
                for stage in stages
            ]
        for sketch in sketches(self.rule.pattern):
            for stage, universe, units in settings:
                for instance in instances(sketch, universe, units):
                    yield stage, instance

    def _on_every_chip(self, stage: Stage | None, instance: Instance) -> None:
        covered: dict[object, list[Interview]] = {}
        for chip in self.chips:
            has_masks = VCC in instance.banks.values() or not self.rule.is_term
            opcodes = getattr(self.rule.result, "instructions", lambda _: ())(chip)
            alike = covered.setdefault((has_masks and chip.wave_size, *opcodes), [])
            if any(interview.speaks_for(chip) for interview in alike):
                continue
            if stage is None and not _is_legal(instance, chip):
                continue
            alike.append(interview := Interview(chip))
            self.modes = set()
            try:
                self._in_every_setting(stage, instance, interview)
            except NoSuchFloatError:
                return
            if not self.modes:
                interview.forget(*_FLOAT_FEATURES)

    def _in_every_setting(self, stage: Stage | None, instance: Instance, chip: Interview) -> None:
        prove = partial(self._on_every_path, stage, instance, chip)
        results = len(instance.sketch.steps[-1].defs)
        for index in (None, *range(results * (results > 1))):
            prove(Setting(unread=index))
        flags = list(flaggings(instance.sketch))
        if not self.reads_flags:  # flags then only excuse more, but an extractor may ask for one
            flags = flags[-1:] if instance.sketch.turns > 1 else []
        elif max(ty.bits for ty in instance.types.values()) > 32 or any(
            ty.is_vector for ty in instance.types.values()
        ):
            flags = flags[-1:]
        for chosen in flags:
            prove(Setting(chosen))
        for mode in filter(self.modes.__contains__, MODES):
            for chosen in ({}, *flags[-1:]):
                prove(Setting(chosen, mode))

    def _on_every_path(
        self, stage: Stage | None, instance: Instance, chip: Interview, setting: Setting
    ) -> None:
        def attempt(path: Path) -> None:
            try:
                self._on_path(
                    path, Firing(self.rule, Specimen(instance, setting), chip, stage), setting
                )
            except NoSuchFloatError:
                raise
            except CompileError:  # the rule itself refuses
                pass
            except OutOfTimeError as error:
                self.gap = error
            except (UnsupportedError, *_STUMBLES) as error:
                if self.gap is None and can_hold(path.condition, self.seconds):
                    stumbled = UnsupportedError(f"on unknown values it raises {error!r}")
                    self.gap = error if isinstance(error, UnsupportedError) else stumbled

        for _ in () if isinstance(self.gap, OutOfTimeError) else explore(attempt):
            if isinstance(self.gap, OutOfTimeError):
                return

    def _on_path(self, path: Path, firing: Firing, setting: Setting) -> None:
        specimen = firing.specimen
        matches = firing.matches()
        self.modes.update((FLUSHING, NOT_IEEE) if firing.asked_for_mode else ())
        if can_hold(path.raises, self.seconds):
            raise UnsupportedError(
                "its guard can divide by zero, or shift by a negative or huge amount"
            )
        was_asked = any(origin.was_asked for origin in specimen.origins)
        if not matches:
            if was_asked and (specimen.instance.sketch.blind or firing.has_matched):
                raise UnsupportedError(_PEEKS)
            return
        before = specimen.function.copy()
        for origin in specimen.origins:
            origin.was_asked = False
        firing.apply()
        was_asked |= any(origin.was_asked for origin in specimen.origins)
        case = _Case(firing, before, path, setting)
        self.cases += 1
        try:
            refutation = case.refutation(self.seconds)
        finally:
            self.modes |= case.modes
        if refutation is not None:
            raise _RefutedError(refutation)
        self.approximated |= case.question.approximated
        self.has_applied = self.has_applied or can_hold(case.assumed, self.seconds)
        if was_asked:
            raise UnsupportedError(_PEEKS)


class _Case:
    """The code before and after one firing."""

    def __init__(self, firing: Firing, before: Function, path: Path, setting: Setting) -> None:
        self.firing = firing
        self.pair = before, firing.specimen.function
        self.path = path
        self.setting = setting
        self.modes: set[str] = set()
        self.assumed: Formula = FALSE
        specimen, is_combine = firing.specimen, isinstance(firing.rule, Combine)
        registers = firing.oracle.registers
        self.names = {registers.index(reg): slot.name for slot, reg in specimen.inputs.items()}
        self.inputs = {
            registers.index(reg): _input(slot, specimen.instance, may_be_poison=is_combine)
            for slot, reg in specimen.inputs.items()
        }
        self.question = Refinement(
            self._reference, self._candidate, list(self.inputs.values()), generic=is_combine
        )

    def _run(self, side: Side, function: Function) -> Run:
        inputs = {function.registers[place]: value for place, value in self.inputs.items()}
        try:
            return Run(side, function, self.firing.chip, inputs)
        finally:
            self.modes.update([FLUSHING] * side.uses_floats + [NOT_IEEE] * side.has_extremes)

    def _candidate(self, side: Side) -> Outcome:
        return Outcome(self._run(side, self.pair[1]).results)

    def _reference(self, side: Side) -> Outcome:
        run, facts = self._run(side, self.pair[0]), []
        for holds, places in self.firing.oracle.promises.values():
            columns = [run.elements(self.pair[0].registers[place]) for place in places]
            facts += [holds(run, *row) for row in zip(*columns, strict=True)]
        assumed = every([self.path.condition, *facts])
        self.assumed = assumed if side.chooser is None else self.assumed
        return Outcome(run.results, assumed)

    def refutation(self, seconds: float) -> Refutation | None:
        wanted = [
            layer for value in self.inputs.values() for layer in (value.formula, value.poison)
        ]
        wanted += [formula for function in self.pair for formula in unknowns_in(function)]
        found = self.question.counterexample(seconds, wanted)
        if found is None:
            if can_hold(self.path.raises & self.assumed, seconds):
                raise UnsupportedError(
                    "its result can divide by zero, or shift by a negative amount"
                )
            return None
        for example in self._examples(found, wanted, seconds):
            if confirms(self.pair, self.inputs, example, self.firing.chip.chip):
                return self._described(example)
        names = ", ".join(sorted(self.question.approximated))
        cause = f"how accurate {names} is" if names else "a freedom that the solver is not told of"
        raise UnsupportedError(f"it rests on {cause}: the interpreter accepts the solver's input")

    def _examples(
        self, first: Counterexample, wanted: list[Formula], seconds: float
    ) -> Iterator[Counterexample]:
        """An unknown function may happen to agree with the real one on the solver's input."""
        yield first
        numbers = random.Random(0)
        for _ in range(_OTHER_INPUTS if self.question.approximated else 0):
            pins = [
                formulas.equal(
                    v.formula, formulas.constant(v.bits, numbers.getrandbits(v.bits) >> 1)
                )
                for v in self.inputs.values()
            ]
            if found := self.question.counterexample(seconds, wanted, every(pins)):
                yield found

    def _described(self, example: Counterexample) -> Refutation:
        model, chip = example.model, self.firing.chip.chip

        def shown(value: Value) -> str:
            return "poison" if model[value.poison] else f"{model[value.formula]:#x}"

        before, after = (settled(function, model) for function in self.pair)
        for function in before, after:
            for place, name in self.names.items():
                function.registers[place].text = f"%{name}"
        return Refutation(
            " ".join(filter(None, (chip.name, chip.feature_string, self.setting.mode))),
            {self.names[place]: shown(value) for place, value in self.inputs.items()},
            [*map(shown, example.expected)],
            [*map(shown, example.actual)],
            *(self._listing(function) for function in (before, after)),
        )

    def _listing(self, function: Function) -> list[str]:
        *code, end = function.instructions()
        read, lines = set(end.read_registers()), []
        for instr in reversed(code[len(self.inputs) :]):
            if not instr.opcode.is_generic or read.intersection(instr.written_registers()):
                read.update(instr.read_registers())
                lines.append(str(instr))
        return lines[::-1]


def _input(slot: Slot, instance: Instance, *, may_be_poison: bool) -> Value:
    """Poison matters only to a combine: the machine has none, and is proved for every value."""
    ty = instance.types[slot]
    formula = formulas.variable(
        slot.name, 1 if slot in instance.booleans and ty.is_scalar else ty.bits
    )
    if slot in instance.booleans and may_be_poison:  # with its value known, a choice folds away
        bits = (formulas.field(formula, at, 1) for at in range(formula.bits))
        formula = formulas.concatenate(formulas.constant(1, current_path().decide(b)) for b in bits)
    flags = [formulas.variable(f"{slot.name} poison {at}", 1) for at in range(ty.lanes)]
    poison = formulas.concatenate(formulas.sign_extend(flag, ty.element.bits) for flag in flags)
    return Value(formulas.zero_extend(formula, ty.bits), poison if may_be_poison else None)


def _is_legal(instance: Instance, chip: Subtarget) -> bool:
    """A type that no bracket names reaches the selector only if it is legal."""
    rules = shared_rules(chip)
    for step in instance.sketch.steps:
        slots = [slot for slot in (*step.defs, *step.uses) if isinstance(slot, Slot)]
        by_digit = {k: instance.types[s] for s in slots for maker, k in s.kinds if maker is step}
        if by_digit and rules.covers(step.opcode) and instance.is_free.intersection(slots):
            action = rules.action(step.opcode, *(by_digit[digit] for digit in sorted(by_digit)))
            if action not in (Action.LEGAL, Action.CUSTOM):
                return False
    return True


def _words(rule: Rule) -> set[str]:
    """The names of the words that its conditions and its result are made of."""
    pending: list[Any] = [*rule.requires, rule.result]
    words = set()
    while pending:
        part = pending.pop()
        if isinstance(part, Rewrite):
            pending += nodes_of(part.expression)
            words |= {"flags_of"} if part.keeps else set()
        elif isinstance(part, Template):
            pending += part.sources
        elif isinstance(part, Compound):
            words.add(part.name)
            pending += [part.body] if isinstance(part, Abbreviation) else part.arguments
    return words
