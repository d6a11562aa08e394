"""Sets of combines."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any, Unpack, overload

from amdgpu_isel.combine.results import Expression, Rewrite
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.rules import (
    Action,
    Clauses,
    FunctionResult,
    Place,
    Result,
    Rule,
    RuleSet,
)


class Combine(Rule):
    """A rule of the combiners. Several may share a name, and are then switched together."""

    __slots__ = ("stages", "optional")
    stages: Stage
    optional: bool

    def priority(self) -> int:
        """Size does not count: a small rule that removes an instruction beats a larger one."""
        return self.bonus

    @property
    def description(self) -> str:
        if isinstance(self.result, FunctionResult):
            return (self.result.function.__doc__ or str(self.pattern)).partition("\n")[0]
        return f"{self.pattern} -> {self.result}"


class Combines(RuleSet):
    """A set of combines. Make one to add your own, and pass it in `Options.rules`."""

    @overload
    def combine(
        self,
        pattern: Op | Iterable[Op],
        result: Expression,
        *,
        keeps: int = ...,
        stages: Stage = ...,
        optional: bool = ...,
        **clauses: Unpack[Clauses],
    ) -> None: ...
    @overload
    def combine(
        self,
        pattern: Op | Iterable[Op],
        *,
        stages: Stage = ...,
        optional: bool = ...,
        **clauses: Unpack[Clauses],
    ) -> Callable[[Action], Action]: ...
    def combine(
        self,
        pattern: Op | Iterable[Op],
        result: Any = None,
        *,
        keeps: int = 0,
        stages: Stage = Stage.BEFORE_BANKS,
        optional: bool = False,
        **clauses: Unpack[Clauses],
    ) -> Any:
        """Declare a combine, for one pattern or for each of several. Without `result`, a decorator.

        `result` is an expression (see `Rewrite`), whose outermost instruction gets those of the
        old one's flags that are in `keeps`; or a function (see `Combiner`). Combines are tried by
        falling `bonus`, then in declared order. An `optional` one is off unless enabled by name.
        """

        def make(pattern: Op, result: Result, place: Place, clauses: Clauses) -> Combine:
            made = Combine(pattern, result, place, clauses)
            made.stages, made.optional = stages, optional
            return made

        if result is not None and (isinstance(result, Op) or not callable(result)):
            result = Rewrite(result, keeps)
        return self.declare(pattern, result, clauses, Place(sys._getframe(1)), make)
