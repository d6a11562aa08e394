"""Proves one rule: on every instance of its pattern, on every chip that has it."""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import partial
from itertools import combinations

from attrs import evolve

from amdgpu_isel.combine.rule import Combine
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.errors import CompileError
from amdgpu_isel.match.rules import Rule
from amdgpu_isel.match.terms import Basis
from amdgpu_isel.mir import Function, Instr
from amdgpu_isel.mir.generic import G_AMDGPU_WAVE_ADDRESS
from amdgpu_isel.mir.registers import VCC
from amdgpu_isel.mir.signatures import operand_problem
from amdgpu_isel.prove import formulas
from amdgpu_isel.prove.address_modes import ADDRESS_MODES, ASKING_FOR_FLAGS
from amdgpu_isel.prove.chips import Interview, every_chip
from amdgpu_isel.prove.execution import Run, needed
from amdgpu_isel.prove.firing import Firing
from amdgpu_isel.prove.formulas import FALSE, Formula, every
from amdgpu_isel.prove.instances import (
    RARE_TYPES,
    Instance,
    flaggings,
    mode_flaggings,
)
from amdgpu_isel.prove.paths import Path, current_path, explore
from amdgpu_isel.prove.refinement import Counterexample, Lessons, Outcome, Refinement
from amdgpu_isel.prove.replay import confirms, difference_between_lanes, settled, unknowns_in
from amdgpu_isel.prove.scope import instances_of, is_legal, words_of
from amdgpu_isel.prove.sketches import Slot
from amdgpu_isel.prove.solver import OutOfTimeError, can_hold, seconds_spent, solve, time_limit
from amdgpu_isel.prove.specimens import FLUSHING, MODES, NOT_IEEE, Setting, Specimen
from amdgpu_isel.prove.values import Side, Value
from amdgpu_isel.prove.verdicts import Proof, Refutation
from amdgpu_isel.semantics import UnsupportedError
from amdgpu_isel.semantics.floats import NoSuchFloatError
from amdgpu_isel.targets import Subtarget

_FLOAT_FEATURES = ("min-max-denorm-modes", "ieee-mode", "dx10-clamp-mode")
_STUMBLES = (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError)
_MATCHES_NOWHERE = "it matches on none of the types, banks and chips tried"
_PEEKS = "a function in it looks at the code behind an operand"
_MOST_OPEN_CASES = 12
_PLAIN_NUMBERS = (1, 4, -3)  # `isinstance` tells an unknown one from these
_QUESTIONS_A_RULE = 4  # it has as much time as so many of the hardest
_OTHER_INPUTS = 6  # that are tried if the interpreter does not confirm the solver's


class _RefutedError(Exception):
    pass


def prove_rule(rule: Rule, seconds: float) -> Proof:
    """`seconds` is the solver's time for each question."""
    shapes = ADDRESS_MODES.get(rule.name, [])
    if rule not in shapes:
        return _Prover(rule, seconds).prove()
    cases = 0
    for shape in shapes:
        proof = _Prover(shape, seconds).prove()
        if not proof and proof.reason != _MATCHES_NOWHERE:
            return evolve(proof, kind="address mode")
        cases += proof.cases
    return Proof(rule.name, "proved", "address mode", "every shape", proof.place, cases=cases)


class _Prover:
    def __init__(self, rule: Rule, seconds: float) -> None:
        self.rule = rule
        self.seconds = seconds
        self.last_try = seconds_spent() + seconds  # for a rule that has an open case
        emitted = getattr(rule.result, "instructions", lambda _: ())
        self.chips = {c: tuple(emitted(c)) for c in every_chip() if not rule.unavailable(c)}
        self.emitting_alike: dict[tuple[str, ...], set[Subtarget]] = {}
        for chip, opcodes in self.chips.items():
            self.emitting_alike.setdefault(opcodes, set()).add(chip)
        self.words = words_of(rule)
        self.is_mode = rule in ADDRESS_MODES.get(rule.name, ())
        # Where a rule does not ask for flags, they only excuse more.
        is_opaque = bool(rule.when) or any(term.basis & Basis.OPAQUE for term in rule.requires)
        self.asks_for_flags = "flags_of" in self.words or is_opaque
        self.has_matched = False  # the instance at hand
        self.lessons: Lessons = {}
        self.flagged: dict[object, tuple[Instance | None, int]] = {}
        self.cases = self.open_cases = 0
        self.has_applied = False
        self.approximated: set[str] = set()
        self.gap: Exception | None = None  # the first reason that a case was left open
        self.modes: set[str] = set()  # those that may bear on the instance at hand

    def prove(self) -> Proof:
        proof = partial(Proof.of, self.rule)
        try:
            with time_limit(_QUESTIONS_A_RULE * self.seconds):
                for stage, instance in self._instances():
                    self._on_every_chip(stage, instance)
                    if self._is_hopeless:
                        break
        except _RefutedError as refuted:
            return proof("refuted", refutation=refuted.args[0])
        except (UnsupportedError, OutOfTimeError) as error:
            self.gap = error
        if self.gap is not None:
            verdict = "unknown" if isinstance(self.gap, OutOfTimeError) else "unsupported"
            return proof(verdict, str(self.gap))
        if not self.cases:
            return proof("unsupported", _MATCHES_NOWHERE)
        if not self.has_applied:
            return proof("unsupported", "its guard can never hold", is_error=True)
        return proof("proved", cases=self.cases, assumes=sorted(self.approximated))

    def _instances(self) -> Iterator[tuple[Stage | None, Instance]]:
        yield from instances_of(self.rule)
        if isinstance(self.rule, Combine) and not self.has_applied and self.gap is None:
            yield from instances_of(self.rule, RARE_TYPES)

    @property
    def _is_hopeless(self) -> bool:
        """A rule that cannot be proved may still be refuted, but that is worth few more tries."""
        if self.gap is None:
            return False
        is_late = isinstance(self.gap, OutOfTimeError) or seconds_spent() > self.last_try
        return is_late or self.open_cases > _MOST_OPEN_CASES

    def _on_every_chip(self, stage: Stage | None, instance: Instance) -> None:
        sees_lanes = VCC in instance.banks.values() or not self.rule.is_term
        sees_lanes |= any(step.opcode is G_AMDGPU_WAVE_ADDRESS for step in instance.sketch.steps)
        covered: set[Subtarget] = set()
        for chip in self.chips:
            if chip in covered or (stage is None and not is_legal(instance, chip)):
                continue
            interview, self.modes = Interview(chip), set()
            try:
                self._in_every_setting(stage, instance, interview)
            except NoSuchFloatError:
                return
            if not self.modes:
                interview.forget(*_FLOAT_FEATURES)
            interview.questions.update([("wave_size", None)] * sees_lanes)
            covered |= interview.speaks_for() & self.emitting_alike[self.chips[chip]]

    def _in_every_setting(self, stage: Stage | None, instance: Instance, chip: Interview) -> None:
        prove = partial(self._on_every_path, stage, instance, chip)
        results, self.has_matched = len(instance.sketch.steps[-1].defs), False
        for index in (None, *range(results * (results > 1 or "is_read" in self.words))):
            prove(Setting(unread=index))
        for setting in () if self.rule.place.is_in_library else self._disguises(instance):
            prove(setting)
        reads_flags = self.asks_for_flags or (self.has_matched and not self.rule.is_term)
        flags = list(flaggings(instance.sketch)) if reads_flags else []
        if self.is_mode:
            flags = list(mode_flaggings(instance.sketch))
            flags = flags if self.rule.name in ASKING_FOR_FLAGS else flags[-2:-1]
        elif self._has_flagged(stage, instance):
            flags = flags[-1:]
        for chosen in flags:
            prove(Setting(chosen))
        for mode in filter(self.modes.__contains__, MODES):
            for chosen in ({}, *flags[-1:]):
                prove(Setting(chosen, mode))

    def _disguises(self, instance: Instance) -> Iterator[Setting]:
        """What a user's rule could tell from distinct registers and unknown numbers."""
        inputs = [slot for slot in instance.sketch.slots if slot.maker is None]
        for count in range(2, len(inputs) + 1):
            for twins in combinations(inputs, count):
                if len({(instance.types[slot], instance.banks[slot]) for slot in twins}) == 1:
                    yield Setting(twins=twins)
        if not self.rule.is_term:
            yield from (Setting(number=number) for number in _PLAIN_NUMBERS)

    def _has_flagged(self, stage: Stage | None, instance: Instance) -> bool:
        """Flags are tried one by one at the first type that fires, and at the rest all at once."""
        key = stage, instance.sketch, *instance.choices.values()
        first, cases = self.flagged.get(key, (None, self.cases))
        if all(ty.bits == 1 for ty in instance.types.values()):
            return False
        if first is not instance and cases == self.cases:
            self.flagged[key] = first, _ = instance, self.cases
        return first is not instance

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
                self.open_cases += self.gap is not None
                if self.gap is None and can_hold(path.condition, self.seconds):
                    stumbled = UnsupportedError(f"on unknown values it raises {error!r}")
                    self.gap = error if isinstance(error, UnsupportedError) else stumbled

        for _ in () if self._is_hopeless else explore(attempt):
            if self._is_hopeless:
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
        self.has_matched = True
        before = specimen.function.copy()
        for origin in specimen.origins:
            origin.was_asked = False
        firing.apply()
        was_asked |= any(origin.was_asked for origin in specimen.origins)
        case = _Case(firing, before, path, setting, self.lessons)
        self.cases += 1
        try:
            refutation = case.refutation(self.seconds)
        except _STUMBLES:
            if (refutation := case.malformation(self.seconds)) is None:
                raise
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

    def __init__(
        self, firing: Firing, before: Function, path: Path, setting: Setting, lessons: Lessons
    ) -> None:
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
            self._reference,
            self._candidate,
            list(self.inputs.values()),
            lessons,
            generic=is_combine,
        )

    def _run(self, side: Side, function: Function, code: list[Instr]) -> tuple[Run, Outcome]:
        inputs = {function.registers[place]: value for place, value in self.inputs.items()}
        run = Run(side, function, self.firing.chip)
        try:
            run.through(code[:-1], inputs)
        finally:
            self.modes.update([FLUSHING] * side.uses_floats + [NOT_IEEE] * side.has_extremes)
        return run, run.outcome(code[-1].implicit)

    def _candidate(self, side: Side) -> Outcome:
        return self._run(side, self.pair[1], needed(self.pair[1]))[1]

    def _reference(self, side: Side) -> Outcome:
        run, outcome = self._run(side, self.pair[0], list(self.pair[0].instructions()))
        assumed = every([self.path.condition, outcome.assumed, *self.firing.oracle.facts(run)])
        self.assumed = assumed if side.chooser is None else self.assumed
        return outcome._replace(assumed=assumed)

    def _unknowns(self) -> list[Formula]:
        layers = [each for value in self.inputs.values() for each in (value.formula, value.poison)]
        return layers + [formula for function in self.pair for formula in unknowns_in(function)]

    def malformation(self, seconds: float) -> Refutation | None:
        """Code whose types do not fit has no meaning, and so is wrong on every input."""
        generic = [instr for instr in needed(self.pair[1]) if instr.opcode.is_generic]
        problem = next(filter(None, map(operand_problem, generic)), None)
        model = solve(self.path.condition, seconds, self._unknowns()) if problem else None
        if model is None:
            return None
        shown = self._described(Counterexample(model, [], [], False))
        return evolve(shown, expected=["a value"], actual=[f"nothing: {problem}"])

    def refutation(self, seconds: float) -> Refutation | None:
        wanted = self._unknowns()
        is_real = partial(confirms, self.pair, self.inputs, chip=self.firing.chip.chip)
        spares_floats = partial(is_real, is_exact=False)
        try:
            found = self.question.counterexample(seconds, wanted, is_real=spares_floats)
        except OutOfTimeError:  # on given inputs the solver has only to compute
            with time_limit(seconds / 2):
                example = next(filter(is_real, self._sampled(wanted, seconds)), None)
            if example:
                return self._described(example)
            raise
        if found is None:
            if can_hold(self.path.raises & self.assumed, seconds):
                raise UnsupportedError(
                    "its result can divide by zero, or shift by a negative amount"
                )
            return None
        for example in self._examples(found, wanted, seconds):
            if is_real(example):
                return self._described(example)
        involves_lanes = self.question.approximated or found.has_other_effects
        if involves_lanes and not self.firing.oracle.promises:
            chip = self.firing.chip.chip
            if seen := difference_between_lanes(self.pair, self.inputs, found.model, chip):
                shown = self._described(found)
                return evolve(
                    shown, inputs=seen.inputs, expected=[seen.expected], actual=[seen.actual]
                )
        raise UnsupportedError(self.question.doubt(found))

    def _examples(
        self, first: Counterexample, wanted: list[Formula], seconds: float
    ) -> Iterator[Counterexample]:
        """An unknown function may happen to agree with the real one on the solver's input."""
        yield first
        if self.question.approximated:
            yield from self._sampled(wanted, seconds)

    def _sampled(self, wanted: list[Formula], seconds: float) -> Iterator[Counterexample]:
        numbers = random.Random(0)
        for turn in range(_OTHER_INPUTS):
            pins = [
                formulas.equal(
                    v.formula, formulas.constant(v.bits, numbers.getrandbits(v.bits) >> turn % 2)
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
        origins = {function.registers[place].definition for place in self.inputs}
        return [str(instr) for instr in needed(function)[:-1] if instr not in origins]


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
