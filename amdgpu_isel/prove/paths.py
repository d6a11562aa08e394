"""Runs Python code on unknown numbers: once for each way that its decisions can go."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from amdgpu_isel.prove.formulas import FALSE, TRUE, Formula, every
from amdgpu_isel.semantics import UnsupportedError

_T = TypeVar("_T")


class Path:
    """One way through. `raises` is the condition that Python would have raised an error on it."""

    def __init__(self, choices: list[bool]) -> None:
        self.choices = choices
        self.decided: dict[Formula, bool] = {}
        self.assumed: list[Formula] = []
        self.raises = FALSE
        self.reached = TRUE  # within a term: that the part at hand is evaluated at all

    def decide(self, condition: Formula) -> bool:
        if condition.known is not None:
            return bool(condition.known)
        if condition.kind == "bvxor" and condition.parts[1] is TRUE:
            return not self.decide(condition.parts[0])
        if condition not in self.decided:
            if len(self.decided) == len(self.choices):
                self.choices.append(True)
            self.decided[condition] = answer = self.choices[len(self.decided)]
            self.assumed.append(condition if answer else ~condition)
        return self.decided[condition]

    def raise_if(self, condition: Formula) -> None:
        self.raises |= self.condition & self.reached & condition

    @property
    def condition(self) -> Formula:
        return every(self.assumed)


_CURRENT: ContextVar[Path] = ContextVar("path")
current_path = _CURRENT.get


def explore(run: Callable[[Path], _T], most_paths: int = 300) -> Iterator[_T]:
    """What `run` gives on each path, even one that no values take."""
    choices: list[bool] = []
    for _ in range(most_paths):
        path = Path(choices)
        _CURRENT.set(path)
        yield run(path)
        while choices and not choices[-1]:
            choices.pop()
        if not choices:
            return
        choices[-1] = False
    raise UnsupportedError(f"its functions can go more than {most_paths} ways")
