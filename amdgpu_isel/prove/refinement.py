"""Whether, on every input, all that a candidate may give is something that its reference may.

That is "for all inputs there is a choice". Solvers are poor at such questions, so the reference
tries out ways to choose, and learns a new one from each input that none of them serves.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple, TypeAlias

from amdgpu_isel.prove import formulas
from amdgpu_isel.prove.arithmetic import Floats
from amdgpu_isel.prove.bitwise import some_bit
from amdgpu_isel.prove.formulas import FALSE, Formula, constant, nonzero
from amdgpu_isel.prove.solver import Model, OutOfTimeError, can_hold, example, solve
from amdgpu_isel.prove.values import Chooser, Side, Value
from amdgpu_isel.semantics.domain import join

_MOST_LESSONS = 24
_SOLUTIONS: tuple[Callable[[Value, Value], Value], ...] = (
    lambda t, x: t - x,
    lambda t, x: x - t,
    lambda t, x: t ^ x,
)


class Outcome(NamedTuple):
    """What some code gave, and what else is known on that run. `kinds` are its effects'."""

    results: Sequence[Value]
    assumed: Formula = formulas.TRUE
    kinds: Sequence[object] = ()


Lessons: TypeAlias = dict[tuple[int, ...], list[Chooser]]
Code: TypeAlias = Callable[[Side], Outcome]


class Counterexample(NamedTuple):
    """`model` has the values of the `wanted` formulas, and of every unknown."""

    model: Model
    expected: Sequence[Value]
    actual: Sequence[Value]
    has_other_effects: bool


class Refinement:
    """`generic` says that the candidate has the freedoms of generic code too.

    `lessons` are the choices that served in like questions, by the widths of what is chosen.
    """

    def __init__(
        self,
        reference: Code,
        candidate: Code,
        inputs: Sequence[Value],
        lessons: Lessons,
        *,
        generic: bool,
    ) -> None:
        self.reference = reference
        self.candidate = candidate
        self.inputs = inputs
        self.lessons = lessons
        self.generic = generic
        self.approximated: set[str] = set()

    def counterexample(
        self,
        seconds: float,
        wanted: Sequence[Formula],
        among: Formula = formulas.TRUE,
        is_real: Callable[[Counterexample], bool] = lambda _: False,
    ) -> Counterexample | None:
        """One that `is_real` spares the solver its theory of floats."""
        attempt = _Attempt(self, seconds, is_exact=False)
        try:
            found = attempt.search(wanted, among)
            if found is None or not attempt.hides_arithmetic or is_real(found):
                return found
        except OutOfTimeError:
            if not attempt.hides_arithmetic:
                raise
        return _Attempt(self, seconds, is_exact=True).search(wanted, among)

    def doubt(self, found: Counterexample) -> str:
        """Why the interpreter may have seen no difference there."""
        if found.has_other_effects:
            return "its two sides have different effects, which may come to the same"
        names = ", ".join(sorted(self.approximated))
        cause = f"how accurate {names} is" if names else "a freedom that the solver is not told of"
        return f"it rests on {cause}: the interpreter accepts the solver's input"


class _Attempt:
    def __init__(self, question: Refinement, seconds: float, *, is_exact: bool) -> None:
        self.question = question
        self.seconds = seconds
        self.is_exact = is_exact
        self.hides_arithmetic = False
        self.side = Side()
        self.actual = self._run(question.candidate, self.side)

    def _run(self, code: Code, side: Side) -> Outcome:
        lenient = side.is_reference or self.question.generic
        side.arithmetic = floats = Floats(side, lenient=lenient, is_exact=self.is_exact)
        outcome = code(side)
        self.hides_arithmetic |= bool(floats.hidden)
        self.question.approximated |= floats.approximated | side.operations
        return outcome

    def _expected(self, chooser: Chooser | None) -> tuple[Outcome, list[Formula]]:
        side = Side(self.side, chooser)
        return self._run(self.question.reference, side), side.choices

    def _differs(self, expected: Outcome) -> Formula:
        return formulas.some(map(nonzero, self._wrong_bits(expected)))

    def _wrong_bits(self, expected: Outcome) -> Iterator[Formula]:
        if expected.kinds != self.actual.kinds:
            yield formulas.TRUE
            return
        for old, new in zip(expected.results, self.actual.results, strict=True):
            spoiled = formulas.constant(old.bits, 0) if new.poison is old.poison else new.poison
            yield ~old.poison & (spoiled | (old.formula ^ new.formula) & ~old.free)

    def search(self, wanted: Sequence[Formula], among: Formula) -> Counterexample | None:
        usual, choices = self._expected(None)
        masks = enumerate(self._wrong_bits(usual))
        differs = formulas.some(some_bit(mask, f"place {at}") for at, mask in masks)
        wrong = differs & usual.assumed & self.actual.assumed & among
        shown = [f for v in (*usual.results, *self.actual.results) for f in (v.formula, v.poison)]
        guesses = iter(()) if self.side.uses_floats else self._guesses()
        lessons = self.question.lessons.setdefault(tuple(each.bits for each in choices), [])
        for chooser in lessons[-_MOST_LESSONS:] if wrong is not FALSE else ():
            wrong &= self._differs(self._expected(chooser)[0])
        for _ in range(_MOST_LESSONS):
            model = solve(wrong, self.seconds, [*wanted, *shown])
            if model is None:
                return None
            lesson = self._lesson(model) if choices else None
            if lesson is None:
                has_other_effects = usual.kinds != self.actual.kinds
                return Counterexample(model, usual.results, self.actual.results, has_other_effects)
            lessons.append(lesson)
            for chooser in (lesson, *guesses):
                wrong &= self._differs(self._expected(chooser)[0])
        raise OutOfTimeError("the solver found no choices of the reference that serve every input")

    def _lesson(self, model: Model) -> Chooser | None:
        """Choices with which the reference gives what the candidate does on this input."""
        expected, unknowns = self._expected(
            lambda at, usual: formulas.variable(f"may {at}", usual.bits)
        )
        pinned = formulas.every(
            formulas.equal(unknown, constant(unknown.bits, value))
            for unknown, value in model.items()
            if unknown.kind in ("variable", "function")
        )
        found = example(pinned & ~self._differs(expected), self.seconds, unknowns)
        if found is None:
            return None
        # Only what must differ from the usual choice is learned, as that serves more inputs.
        learned = {at: constant(each.bits, found[each]) for at, each in enumerate(unknowns)}
        for at in [at for at, each in learned.items() if each.bits > 1]:
            fewer = {index: value for index, value in learned.items() if index != at}
            differs = self._differs(self._expected(fewer.get)[0])
            if differs is FALSE or can_hold(pinned & ~differs, self.seconds):
                learned = fewer
        return learned.get

    def _guesses(self) -> Iterator[Chooser]:
        """An undefined operand can often be solved for: `x + u` is `t` if `u` is `t - x`."""
        for result in self.actual.results[:1]:
            yield from (partial(_from_the_top, result.formula, first) for first in (False, True))
            sources = [source for source in self.question.inputs if source.bits == result.bits]
            for source, bits, solved in product(sources, {result.bits, 16}, _SOLUTIONS):
                guess = join([*map(solved, result.split(bits), source.split(bits))])
                yield partial(_from_the_top, guess.formula, False)


def _from_the_top(guess: Formula, only_first: bool, index: int, usual: Formula) -> Formula:
    """The highest bits of the guess, as those are the ones that an extension leaves open."""
    if only_first and index:
        return usual
    return formulas.zero_extend(
        formulas.field(guess, max(guess.bits - usual.bits, 0), min(guess.bits, usual.bits)),
        usual.bits,
    )
