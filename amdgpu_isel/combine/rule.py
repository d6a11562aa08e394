"""One rule of the combiners."""

from __future__ import annotations

from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.rules import Clauses, FunctionResult, Place, Result, Rule


class Combine(Rule):
    """Several may share a name, and are then switched together."""

    __slots__ = ("stages", "optional")

    def __init__(
        self,
        stages: Stage,
        optional: bool,
        pattern: Op,
        result: Result,
        place: Place,
        clauses: Clauses,
    ) -> None:
        super().__init__(pattern, result, place, clauses)
        self.stages = stages
        self.optional = optional

    def priority(self) -> int:
        """Size does not count: a small rule that removes an instruction beats a larger one."""
        return self.bonus

    @property
    def description(self) -> str:
        if isinstance(self.result, FunctionResult):
            return (self.result.function.__doc__ or str(self.pattern)).partition("\n")[0]
        return f"{self.pattern} -> {self.result}"
