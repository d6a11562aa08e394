"""Sets of combines, the built-in one among them, and their names."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, overload

from attrs import frozen

from amdgpu_isel.combine.results import Rewrite
from amdgpu_isel.combine.stages import PASS_NAMES, Stage
from amdgpu_isel.match.patterns import Op, Pattern
from amdgpu_isel.match.rules import Action, Condition, Features, Rule, RuleSet

Conditions: TypeAlias = Condition | Sequence[Condition]


class Combine(Rule):
    """A rule of the combiners. Several may share a name, and are then switched together."""

    __slots__ = ("stages", "optional")
    stages: Stage
    optional: bool

    @property
    def priority(self) -> int:
        """Size does not count: a small rule that removes an instruction beats a larger one."""
        return self.bonus

    @property
    def description(self) -> str:
        if isinstance(self.result, Rewrite):
            return f"{self.pattern} -> {self.result.name}"
        return (self.result.__doc__ or str(self.pattern)).partition("\n")[0]


class Combines(RuleSet):
    """A set of combines. Make one to add your own, and pass it in `Options.rules`."""

    @overload
    def combine(
        self,
        pattern: Op | Iterable[Op],
        result: Pattern | int | float | Callable[..., Any],
        *,
        name: str = ...,
        when: Conditions = ...,
        keeps: int = ...,
        stages: Stage = ...,
        needs: Features = ...,
        unless: Features = ...,
        bonus: int = ...,
        optional: bool = ...,
    ) -> None: ...
    @overload
    def combine(
        self,
        pattern: Op | Iterable[Op],
        *,
        name: str = ...,
        when: Conditions = ...,
        stages: Stage = ...,
        needs: Features = ...,
        unless: Features = ...,
        bonus: int = ...,
        optional: bool = ...,
    ) -> Callable[[Action], Action]: ...
    def combine(
        self,
        pattern: Op | Iterable[Op],
        result: Any = None,
        *,
        name: str = "",
        when: Conditions = (),
        keeps: int = 0,
        stages: Stage = Stage.BEFORE_BANKS,
        needs: Features = (),
        unless: Features = (),
        bonus: int = 0,
        optional: bool = False,
    ) -> Any:
        """Declare a combine, for one pattern or for each of several. Without `result`, a decorator.

        `result` is an expression (see `Rewrite`), whose outermost instruction gets those of the
        old one's flags that are in `keeps`; or a function (see `Combiner`). Combines are tried by
        falling `bonus`, then in declared order. An `optional` one is off unless enabled by name.
        """
        caller = sys._getframe(1)
        place = caller.f_code, caller.f_lasti

        def declare(action: Any) -> Any:
            for root in (pattern,) if isinstance(pattern, Op) else pattern:
                made = Combine(root, action, needs, unless, when, bonus, name, place)
                made.stages, made.optional = stages, optional
                self.add(made)
            return action

        if result is None:
            return declare
        declare(Rewrite(result, keeps) if isinstance(result, Pattern | int | float) else result)
        return None


COMBINES = Combines(["amdgpu_isel.combine.rules"])
combine = COMBINES.combine


@frozen
class CombineInfo:
    """What `combine_names` tells of a name. An `optional` combine is off unless enabled."""

    description: str
    passes: tuple[str, ...]
    optional: bool


def combine_names(rules: Iterable[object] = ()) -> dict[str, CombineInfo]:
    """Every combine by name, sorted: the built-in ones and those of the sets among `rules`."""
    by_name: dict[str, list[Combine]] = {}
    for combines in (COMBINES, *rules):
        for rule in combines if isinstance(combines, Combines) else ():
            assert isinstance(rule, Combine), "declare combines with Combines.combine"
            by_name.setdefault(rule.name, []).append(rule)
    return {name: _summary(by_name[name]) for name in sorted(by_name)}


def _summary(namesakes: list[Combine]) -> CombineInfo:
    first, *others = dict.fromkeys(rule.description for rule in namesakes)
    passes = [
        name
        for stage, name in PASS_NAMES.items()
        if any(stage in rule.stages for rule in namesakes)
    ]
    description = f"{first.rstrip('.')}, and the like" if others else first.rstrip(".")
    return CombineInfo(description, tuple(passes), namesakes[0].optional)
