"""Rules, and the sets that hold them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from types import FrameType
from typing import Any, Final, TypeAlias, TypedDict, TypeVar

from amdgpu_isel import tables
from amdgpu_isel.errors import RuleError, suggest
from amdgpu_isel.match.functions import Guard, as_guard, by_name, parameters
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.terms import Basis, Evaluator, Term, as_truth, conjuncts
from amdgpu_isel.native import mypyc_attr
from amdgpu_isel.targets import Subtarget

Features: TypeAlias = str | Sequence[str]
Condition: TypeAlias = Callable[..., Any] | Term
Truths: TypeAlias = Term | tuple[Term, ...] | list[Term]
# Where a guard that fails for want of an instruction says so, in the bindings.
LACK: Final = "what the chip lacks"
_PACKAGE: Final = tables.PACKAGE + os.sep  # compiled code has no `__file__` while it loads
Action = TypeVar("Action", bound=Callable[..., Any])


class Clauses(TypedDict, total=False):
    """What any rule may state beside its pattern and its result."""

    requires: Truths  # what makes it right
    worth: Truths  # what makes it pay; the rule must be right without it
    when: Condition | Sequence[Condition]  # for what terms cannot say
    needs: Features  # beyond those of the instructions that it emits
    unless: Features
    bonus: int
    name: str


_CLAUSES: Final = frozenset(Clauses.__annotations__)


@mypyc_attr(allow_interpreted_subclasses=True)
class Result:
    """What the matched instruction becomes."""

    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def leaves(self) -> list[Condition]:
        """The terms and the functions that it is made from."""
        raise NotImplementedError

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        raise NotImplementedError

    def check(self) -> None:
        """Raise a `RuleError` if it names what does not exist."""

    def guards(self) -> list[Guard]:
        """What must hold of a match for it to be built."""
        return []

    def unavailable(self, subtarget: Subtarget) -> str | None:
        """Why the chip cannot run it, if it cannot."""
        return None

    def cost(self, subtarget: Subtarget) -> int | None:
        """Its issue cycles, if they are the same for every match."""
        return None


class FunctionResult(Result):
    """A function of the pass, the instruction, and any of the rule's variables by name."""

    __slots__ = ("function",)

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function.__name__)
        self.function = function

    def leaves(self) -> list[Condition]:
        return [self.function]

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        return by_name(self.function)

    def __repr__(self) -> str:
        return self.name


class Place:
    """Where a rule is declared. Finding the line is slow, and seldom needed."""

    __slots__ = ("_code", "_offset")

    def __init__(self, frame: FrameType) -> None:
        self._code, self._offset = frame.f_code, frame.f_lasti

    @property
    def file(self) -> str:
        return self._code.co_filename

    @property
    def is_in_library(self) -> bool:
        return self._code.co_filename.startswith(_PACKAGE)

    @property
    def line(self) -> int:
        spans = self._code.co_lines()
        return next(line or 0 for start, end, line in spans if start <= self._offset < end)

    def __repr__(self) -> str:
        return f"{self.file}:{self.line}"


class Rule:
    """A pattern, the conditions under which it applies, and what the instruction becomes.

    The conditions are tested in order: `requires`, with `worth` in front of the first part of it
    that asks an analysis, and then `when`.
    """

    __slots__ = (
        *("pattern", "result", "place", "name", "bonus"),
        *("requires", "worth", "when", "needs", "unless"),
    )

    def __init__(self, pattern: Op, result: Result, place: Place, clauses: Clauses) -> None:
        self.pattern = pattern
        self.result = result
        self.place = place
        self.name = clauses.get("name") or result.name or repr(result)
        self.bonus = clauses.get("bonus", 0)
        self.needs = _features(clauses.get("needs", ()))
        self.unless = _features(clauses.get("unless", ()))
        try:
            self._take_conditions(clauses)
        except RuleError as error:
            raise RuleError(f"{place}: {error}") from None
        if not place.is_in_library:  # a `Library` checks its rules once, and not in every run
            self.check()

    def check(self) -> None:
        """Raise a `RuleError` if it is malformed, or names what does not exist."""
        try:
            self._check()
        except RuleError as error:
            raise RuleError(f"{self.place}: {error}") from None

    def _take_conditions(self, clauses: Clauses) -> None:
        self.requires = _truths(clauses.get("requires", ()))
        self.worth = _truths(clauses.get("worth", ()))
        self.when: tuple[Callable[..., Any], ...] = ()
        when = clauses.get("when", ())
        for condition in (when,) if isinstance(when, Term) or callable(when) else when:
            if isinstance(condition, Term):
                self.requires += _truths(condition)
            else:
                self.when += (condition,)

    def _check(self) -> None:
        self.pattern.size()  # which refuses what is no pattern
        bound = self.pattern.names
        for term in (*self.requires, *self.worth):
            self._check_names(term, term.names, bound)
        for term in self.requires:
            if term.basis & Basis.HEURISTIC:
                raise RuleError(f"{term} judges profit, so it belongs in `worth`")
        for condition in self.when:
            self._check_names(condition.__name__, frozenset(parameters(condition)), bound)
            bound |= {condition.__name__}
        for leaf in self.result.leaves():
            names = leaf.names if isinstance(leaf, Term) else frozenset(parameters(leaf))
            self._check_names(self.result.name or self.result, names, bound)
        self.result.check()

    def _check_names(self, reader: object, names: frozenset[str], bound: frozenset[str]) -> None:
        if not names <= bound:
            name = min(names - bound)
            reason = f"{reader} reads '{name}', which {self.pattern} does not bind"
            raise RuleError(f"{reason}{suggest(name, bound)}")

    @property
    def file(self) -> str:
        return self.place.file

    @property
    def line(self) -> int:
        return self.place.line

    @property
    def is_term(self) -> bool:
        """Whether its conditions and its result are data, with no function among them."""
        parts = (*self.requires, *self.worth, *self.when, *self.result.leaves())
        return all(isinstance(part, Term) and not part.basis & Basis.OPAQUE for part in parts)

    def priority(self) -> int:
        return self.pattern.size() + self.bonus

    def guards(self) -> list[Term]:
        """All that must hold of a match, in the order in which it is tested."""
        cheap = list(takewhile(lambda term: not term.basis & Basis.ANALYSIS, self.requires))
        stated = [*cheap, *self.worth, *self.requires[len(cheap) :]]
        return [*stated, *map(as_guard, self.when), *self.result.guards()]

    def unavailable(self, subtarget: Subtarget) -> str | None:
        """Why the rule does not apply to this subtarget, if it does not."""
        for feature in self.needs:
            if not subtarget.has(feature):
                return f"{subtarget.name or 'the target'} lacks {feature}"
        for feature in self.unless:
            if subtarget.has(feature):
                return f"{subtarget.name or 'the target'} has {feature}"
        return self.result.unavailable(subtarget)

    def __repr__(self) -> str:
        return f"{self.pattern} -> {self.name}"


def _features(given: Features) -> Sequence[str]:
    return (given,) if isinstance(given, str) else given


def _truths(given: object) -> tuple[Term, ...]:
    terms = given if isinstance(given, (tuple, list)) else (given,)
    return tuple([part for term in terms for part in conjuncts(as_truth(term))])


@mypyc_attr(allow_interpreted_subclasses=True)
class Rules:
    """Where a pass finds its rules: a `RuleSet`, or the `Library` of the built-in ones."""

    def for_opcode(self, name: str) -> Sequence[Rule]:
        """Those with this opcode at their root, in declared order."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[Rule]:
        raise NotImplementedError


@mypyc_attr(allow_interpreted_subclasses=True)
class RuleSet(Rules):
    """The rules that one file or one program declares."""

    def __init__(self) -> None:
        self.by_opcode: dict[str, list[Rule]] = {}
        self.count = 0

    def declare(
        self,
        patterns: Op | Iterable[Op],
        result: Result | Callable[..., Any] | None,
        clauses: Clauses,
        place: Place,
        make: Callable[[Op, Result, Place, Clauses], Rule] = Rule,
    ) -> Any:
        """Add a rule for each pattern. Without `result`, give a decorator that does so."""
        for name in clauses:
            if name not in _CLAUSES:
                raise RuleError(f"{place}: a rule has no clause '{name}'{suggest(name, _CLAUSES)}")

        def add(action: Any) -> Any:
            made = action if isinstance(action, Result) else FunctionResult(action)
            for pattern in (patterns,) if isinstance(patterns, Op) else patterns:
                rule = make(pattern, made, place, clauses)
                self.by_opcode.setdefault(pattern.name, []).append(rule)
                self.count += 1
            return action

        if result is None:
            return add
        add(result)
        return None

    def for_opcode(self, name: str) -> Sequence[Rule]:
        return self.by_opcode.get(name, ())

    def __iter__(self) -> Iterator[Rule]:
        return (rule for rules in self.by_opcode.values() for rule in rules)
