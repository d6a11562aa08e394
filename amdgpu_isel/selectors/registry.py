"""Sets of selection rules."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import Any, Unpack, overload

from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.rules import Action, Clauses, Place, Result, RuleSet


class SelectionRules(RuleSet):
    """A set of selection rules. Make one to add your own, and pass it in `Options.rules`."""

    @overload
    def rule(
        self,
        pattern: Op | Iterable[Op],
        result: Result | Callable[..., Any],
        **clauses: Unpack[Clauses],
    ) -> None: ...
    @overload
    def rule(
        self, pattern: Op | Iterable[Op], **clauses: Unpack[Clauses]
    ) -> Callable[[Action], Action]: ...
    def rule(
        self, pattern: Op | Iterable[Op], result: Any = None, **clauses: Unpack[Clauses]
    ) -> Any:
        """Declare a rule, for one pattern or for each of several. Without `result`, a decorator.

        Larger patterns are tried first, `bonus` added to their size, and equal ones in declared
        order.
        """
        return self.declare(pattern, result, clauses, Place(sys._getframe(1)))
