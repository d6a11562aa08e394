"""Sets of combines."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Unpack, overload

from amdgpu_isel.combine.results import Expression, Rewrite
from amdgpu_isel.combine.rule import Combine
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.rules import Action, Clauses, Place, RuleSet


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
        if result is not None and (isinstance(result, Op) or not callable(result)):
            result = Rewrite(result, keeps)
        make = partial(Combine, stages, optional)
        return self.declare(pattern, result, clauses, Place(sys._getframe(1)), make)
