"""Counts how often each of a user's rules fires, and keeps the nearest miss of the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import attrs

from amdgpu_isel.combine.rule import Combine
from amdgpu_isel.explain.findings import RuleUse
from amdgpu_isel.match.dispatch import Candidate, Dispatch, obstacle
from amdgpu_isel.match.rules import Rule, RuleSet
from amdgpu_isel.match.terms import Bindings, Context
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.options import Options

# An instruction's text and place.
Describe = Callable[[Instr], tuple[str, str]]
_FOLDED = (-1,)


class RuleWatch:
    def __init__(self, options: Options) -> None:
        self._options = options
        sets = (rules for rules in options.rules if isinstance(rules, RuleSet))
        self.rules = dict.fromkeys(rule for rules in sets for rule in rules)
        self._fired = Counter[Rule]()
        self._misses: dict[Rule, tuple[tuple[int, ...], str, str, str]] = {}

    def note(
        self,
        dispatch: Dispatch,
        instr: Instr,
        context: Context,
        winner: Rule | None,
        describe: Describe,
    ) -> None:
        if winner in self.rules:
            self._fired[winner] += 1
        for rule in dispatch.rules_for(instr.opcode):
            if rule in self.rules and not self._fired[rule]:
                reach, why = obstacle(rule, instr, context, dispatch.subtarget)
                if not why and winner:
                    why = (
                        f"it matches, but {winner.name} ({Path(winner.file).name}:{winner.line}) "
                        f"won, with priority {winner.priority()} to {rule.priority()}; "
                        f"give it bonus={rule.bonus + winner.priority() - rule.priority() + 1}"
                    )
                if self._is_nearer(rule, reach):
                    self._misses[rule] = tuple(map(int, reach)), why, *describe(instr)

    def note_folded(self, opcode: str, reader: Rule, text: str, place: str) -> None:
        """Selection never tries a rule on what a reader has taken in."""
        for rule in self.rules:
            is_candidate = rule.pattern.name == opcode and not isinstance(rule, Combine)
            if is_candidate and self._is_nearer(rule, _FOLDED):
                why = f"{reader.name} folded the instruction into its reader first"
                self._misses[rule] = _FOLDED, why, text, place

    def _is_nearer(self, rule: Rule, reach: tuple[int, ...]) -> bool:
        return rule not in self._misses or reach > self._misses[rule][0]

    def uses(self) -> tuple[RuleUse, ...]:
        return merged(map(self._use, self.rules))

    def _use(self, rule: Rule) -> RuleUse:
        heading = rule.name, rule.file, rule.line, self._fired[rule]
        if self._fired[rule]:
            return RuleUse(*heading)
        if rule in self._misses:
            reach, why, text, place = self._misses[rule]
            return RuleUse(*heading, why, text, place, reach)
        options, why = self._options, f"no {rule.pattern.name} reaches its pass"
        if isinstance(rule, Combine):
            if not options.optimize:
                why = "-O0 runs no combines"
            elif rule.name in options.disable or (
                rule.optional and rule.name not in options.enable
            ):
                why = f"it is off; give --enable {rule.name}, and no --disable"
        return RuleUse(*heading, why)


def merged(uses: Iterable[RuleUse]) -> tuple[RuleUse, ...]:
    """One for each declaration, whatever its patterns and the functions that it was tried on."""
    groups: dict[tuple[str, int, str], list[RuleUse]] = {}
    for use in uses:
        groups.setdefault((use.file, use.line, use.name), []).append(use)
    return tuple(_sum(groups[key]) for key in sorted(groups))


def _sum(uses: Sequence[RuleUse]) -> RuleUse:
    best = max(uses, key=lambda use: (use.fired, use.nearness))
    return attrs.evolve(best, fired=sum(use.fired for use in uses))


class WatchedDispatch(Dispatch):
    """Answers as `dispatch` does, and tells `watch` and `on_match` of each answer."""

    def __init__(
        self,
        dispatch: Dispatch,
        watch: RuleWatch,
        on_match: Callable[[Instr, Rule], None] | None,
        describe: Describe,
    ) -> None:
        super().__init__(dispatch.sources, dispatch.subtarget)
        self._dispatch, self._watch = dispatch, watch
        self._on_match, self._describe = on_match, describe

    def find(self, instr: Instr, context: Context) -> tuple[Candidate, Bindings] | None:
        found = self._dispatch.find(instr, context)
        if self._watch.rules:
            winner = found[0].rule if found else None
            self._watch.note(self._dispatch, instr, context, winner, self._describe)
        if found and self._on_match:
            self._on_match(instr, found[0].rule)
        return found

    def nearest(self, instr: Instr, context: Context, count: int = 3) -> list[tuple[Rule, str]]:
        return self._dispatch.nearest(instr, context, count)
