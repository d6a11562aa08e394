"""Rules, the registries that hold them, and the dispatch from an instruction to its rule."""

from __future__ import annotations

import sys
from _thread import RLock
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from types import CodeType
from typing import Any, TypeAlias, TypeVar, overload

from amdgpu_isel.match.patterns import Bindings, Context, Op, signature
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.registers import Bank
from amdgpu_isel.mir.types import Type
from amdgpu_isel.targets import Subtarget

Step: TypeAlias = Callable[[Context, Instr, Bindings], Any]
Features: TypeAlias = str | Sequence[str]
Condition: TypeAlias = Callable[..., Any]
Signature: TypeAlias = tuple[Opcode, Type | None, Bank | None]
Action = TypeVar("Action", bound=Callable[..., Any])

# How far a rule got: the stage that stopped it, its progress there, and whether the chip has it.
Reach: TypeAlias = tuple[int, int, bool]
_SIGNATURE, _OPERANDS, _CONDITIONS, _FEATURES = range(4)

_IMPORTING = RLock()
_TAKES_KEYWORDS = 0x08  # CO_VARKEYWORDS


class Result:
    """A declared result, which a pass knows how to build. Any other result is a function."""

    __slots__ = ("name",)
    name: str

    def prepare(self, subtarget: Subtarget) -> Step:
        raise NotImplementedError


class Rule:
    """A pattern, the conditions under which it applies, and what the instruction becomes.

    A condition, or a result that is a function, takes the pass, the instruction, and then any of
    the pattern's variables, by name. What a condition returns, unless that is a bool or None, is
    bound too, under the condition's own name.
    """

    __slots__ = ("pattern", "result", "needs", "unless", "when", "bonus", "_name", "_place")

    def __init__(
        self,
        pattern: Op,
        result: Result | Callable[..., Any],
        needs: Features,
        unless: Features,
        when: Condition | Sequence[Condition],
        bonus: int,
        name: str,
        place: tuple[CodeType, int],
    ) -> None:
        self.pattern = pattern
        self.result = result
        self.needs = (needs,) if isinstance(needs, str) else needs
        self.unless = (unless,) if isinstance(unless, str) else unless
        self.when = (when,) if callable(when) else when
        self.bonus = bonus
        self._name = name
        self._place = place  # code and an offset in it: finding the line is slow, and seldom needed

    @property
    def file(self) -> str:
        return self._place[0].co_filename

    @property
    def line(self) -> int:
        code, offset = self._place
        return next(line or 0 for start, end, line in code.co_lines() if start <= offset < end)

    @property
    def name(self) -> str:
        result = self.result
        return self._name or (result.name if isinstance(result, Result) else result.__name__)

    @property
    def priority(self) -> int:
        return self.pattern.size + self.bonus

    def unavailable(self, subtarget: Subtarget) -> str | None:
        """Why the rule does not apply to this subtarget, if it does not."""
        for feature in self.needs:
            if not subtarget.has(feature):
                return f"{subtarget.name or 'the target'} lacks {feature}"
        for feature in self.unless:
            if subtarget.has(feature):
                return f"{subtarget.name or 'the target'} has {feature}"
        return None

    def obstacle(self, instr: Instr, context: Context, subtarget: Subtarget) -> tuple[Reach, str]:
        """How far matching gets (more is nearer), and what stops it, if anything."""
        return max(
            self._obstacle(form, instr, context, subtarget) for form in self.pattern.variants()
        )

    def _obstacle(
        self, form: Op, instr: Instr, context: Context, subtarget: Subtarget
    ) -> tuple[Reach, str]:
        bindings: Bindings = {}
        missing = self.unavailable(subtarget)
        if fault := form.readied(set()).instruction_mismatch(instr, bindings, context):
            ty, bank = signature(instr)
            if form.constraint is None or form.constraint.admits(ty, bank):
                return (_OPERANDS, 0, not missing), fault
            return (_SIGNATURE, form.constraint.admits_type(ty), not missing), fault
        for passed, condition in enumerate(_conditions(self)):
            if name := _failed_condition([condition], context, instr, bindings):
                return (_CONDITIONS, passed, not missing), f"{name} does not hold"
        return (_FEATURES, 0, not missing), missing or ""

    def __repr__(self) -> str:
        return f"{self.pattern} -> {self.name}"


class RuleSet:
    """A registry of rules, filed by the opcode at the root of each pattern.

    `modules` are groups of modules that declare rules here. A group is imported only once an
    opcode has no rule in the groups before it, so one opcode's rules must lie in one group.
    """

    def __init__(self, *modules: Sequence[str]) -> None:
        self._unread = list(modules)
        self._by_opcode: dict[str, list[Rule]] = {}
        self.count = 0

    @overload
    def rule(
        self,
        pattern: Op | Sequence[Op],
        result: Result | Callable[..., Any],
        *,
        needs: Features = ...,
        unless: Features = ...,
        when: Condition | Sequence[Condition] = ...,
        bonus: int = ...,
        name: str = ...,
    ) -> None: ...
    @overload
    def rule(
        self,
        pattern: Op | Sequence[Op],
        *,
        needs: Features = ...,
        unless: Features = ...,
        when: Condition | Sequence[Condition] = ...,
        bonus: int = ...,
        name: str = ...,
    ) -> Callable[[Action], Action]: ...
    def rule(
        self,
        pattern: Op | Sequence[Op],
        result: Any = None,
        *,
        needs: Features = (),
        unless: Features = (),
        when: Condition | Sequence[Condition] = (),
        bonus: int = 0,
        name: str = "",
    ) -> Any:
        """Declare a rule, for one pattern or for each of several. Without `result`, a decorator.

        It applies on subtargets with all the features in `needs` and none in `unless`. Larger
        patterns are tried first, `bonus` added to their size, and equal ones in declared order.
        """
        caller = sys._getframe(1)
        place = caller.f_code, caller.f_lasti

        def declare(action: Action) -> Action:
            for root in (pattern,) if isinstance(pattern, Op) else pattern:
                self.add(Rule(root, action, needs, unless, when, bonus, name, place))
            return action

        return declare if result is None else declare(result) and None

    def add(self, rule: Rule) -> None:
        self._by_opcode.setdefault(rule.pattern.name, []).append(rule)
        self.count += 1

    def for_opcode(self, name: str) -> Sequence[Rule]:
        with _IMPORTING:  # or another thread would see the rules of a group that is half read
            while name not in self._by_opcode and self._unread:
                self._read_group()
            return self._by_opcode.get(name, ())

    def _read_group(self) -> None:
        for module in self._unread[0]:
            import_module(module)
        del self._unread[0]

    def __iter__(self) -> Iterator[Rule]:
        with _IMPORTING:
            while self._unread:
                self._read_group()
        return (rule for rules in self._by_opcode.values() for rule in rules)


class Candidate:
    """One commuted form of a rule, for one subtarget. Each step is made ready when first taken."""

    __slots__ = (
        *("rule", "form", "source_index", "source_opcode"),
        *("match", "conditions", "apply", "outright", "_target"),
    )

    def __init__(self, rule: Rule, form: Op, subtarget: Subtarget) -> None:
        self.rule = rule
        self.form = form
        self.source_index, self.source_opcode = form.required_source()
        self.match: Callable[[Instr, Bindings, Context], bool] = self._ready_and_match
        self.conditions: list[tuple[str, Step]] = []
        self.apply: Step = self._prepare_and_apply
        # The rule's function, if nothing can stop the rule and it has no variables to bind.
        action = None if isinstance(rule.result, Result) or rule.when else rule.result
        is_plain = action and form.operands is None and action.__code__.co_argcount == 2
        self.outright = action if is_plain else None
        self._target = subtarget

    def _ready_and_match(self, instr: Instr, bindings: Bindings, context: Context) -> bool:
        self.conditions = _conditions(self.rule)
        self.match = self.form.readied(set()).match_operands
        return self.match(instr, bindings, context)

    def _prepare_and_apply(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        result = self.rule.result
        self.apply = result.prepare(self._target) if isinstance(result, Result) else by_name(result)
        return self.apply(context, instr, bindings)


class Dispatch(dict[Signature, list[Candidate]]):
    """One subtarget's rules, best first, by opcode, type and bank. Fills itself on demand.

    Where rules of equal size tie, the earlier rule set wins.
    """

    def __init__(
        self,
        rule_sets: Sequence[RuleSet],
        subtarget: Subtarget,
        is_enabled: Callable[[Rule], bool] = bool,
    ) -> None:
        self.rule_sets = rule_sets
        self.subtarget = subtarget
        self._is_enabled = is_enabled
        self._forms: dict[Rule, list[Candidate]] = {}

    def __missing__(self, key: Signature) -> list[Candidate]:
        opcode, ty, bank = key
        rules = [
            rule
            for rule in self.rules_for(opcode)
            if (rule.pattern.constraint is None or rule.pattern.constraint.admits(ty, bank))
            and not rule.unavailable(self.subtarget)
            and self._is_enabled(rule)
        ]
        for rule in rules:
            if rule not in self._forms:
                forms = rule.pattern.variants()
                self._forms[rule] = [Candidate(rule, form, self.subtarget) for form in forms]
        found = [form for rule in rules for form in self._forms[rule]]
        priorities = {rule: rule.priority for rule in rules}
        # As in llc, patterns of one size are all tried as written before any is tried commuted.
        found.sort(key=lambda form: (-priorities[form.rule], form is not self._forms[form.rule][0]))
        self[key] = found
        return found

    def rules_for(self, opcode: Opcode) -> list[Rule]:
        return [rule for rules in self.rule_sets for rule in rules.for_opcode(opcode.name)]

    def find(self, instr: Instr, context: Context) -> tuple[Candidate, Bindings] | None:
        """The best rule that matches, with the values of its variables."""
        ty, bank = signature(instr)
        return first_match(self[instr.opcode, ty, bank], instr, context)

    def nearest(self, instr: Instr, context: Context, count: int = 3) -> list[tuple[Rule, str]]:
        """The rules that came closest to matching, each with what stopped it."""
        misses = [
            (rule.obstacle(instr, context, self.subtarget), rule)
            for rule in self.rules_for(instr.opcode)
        ]
        misses.sort(key=lambda miss: (miss[0][0], -miss[1].priority), reverse=True)
        nearest: dict[tuple[str, str, int], tuple[Rule, str]] = {}
        for (_, reason), rule in misses:  # a rule declared for several patterns counts once
            if len(nearest) < count:
                nearest.setdefault((rule.name, rule.file, rule.line), (rule, reason))
        return list(nearest.values())


def first_match(
    candidates: list[Candidate], instr: Instr, context: Context
) -> tuple[Candidate, Bindings] | None:
    for candidate in candidates:
        if candidate.source_opcode:
            # Most large patterns fail here, which saves trying them.
            source = instr.uses[candidate.source_index].definition
            if source is None or source.opcode.name != candidate.source_opcode:
                continue
        bindings: Bindings = {}
        if candidate.match(instr, bindings, context) and not (
            candidate.conditions
            and _failed_condition(candidate.conditions, context, instr, bindings)
        ):
            return candidate, bindings
    return None


def by_name(function: Callable[..., Any]) -> Step:
    """Adapt `function(context, instr, a, b)` to take its variables out of the bindings."""
    code = function.__code__
    if code.co_flags & _TAKES_KEYWORDS:
        return lambda context, instr, bindings: function(context, instr, **bindings)
    names = code.co_varnames[2 : code.co_argcount - len(function.__defaults__ or ())]
    if not names:
        return lambda context, instr, _: function(context, instr)
    if len(names) == 1:
        return lambda context, instr, bindings: function(context, instr, bindings.get(names[0]))
    return lambda context, instr, bindings: function(context, instr, *map(bindings.get, names))


def _conditions(rule: Rule) -> list[tuple[str, Step]]:
    return [(condition.__name__, by_name(condition)) for condition in rule.when]


def _failed_condition(
    conditions: list[tuple[str, Step]], context: Context, instr: Instr, bindings: Bindings
) -> str | None:
    for name, test in conditions:
        outcome = test(context, instr, bindings)
        if outcome is None or outcome is False:
            return name
        if outcome is not True:
            bindings[name] = outcome
    return None
