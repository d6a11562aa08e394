"""Keeps account of which outputs the trials could judge, and gives the verdict."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from attrs import define, field

from amdgpu_isel.interpret.report import Difference, Report
from amdgpu_isel.interpret.routines import Executable
from amdgpu_isel.interpret.values import Array
from amdgpu_isel.mir import Block, Instr

_MOST_LEFT_OPEN = 2 / 3


class Output(NamedTuple):
    """What an instruction of BEFORE stores, returns, passes or leaves in a register."""

    what: str
    instr: Instr | None

    def __str__(self) -> str:
        return self.what if self.instr is None else f"{self.what} ({self.instr!r})"


@define
class Tally:
    """For each output, how often each of its bytes was `compared`, and how often it `differed`.

    `values` counts the bytes of all outputs in all trials.
    """

    compared: dict[Output, Array] = field(factory=dict)
    differed: dict[Output, Array] = field(factory=dict)
    values: int = 0

    @property
    def values_compared(self) -> int:
        return sum(int(counts.sum()) for counts in self.compared.values())

    def note(self, output: Output, compared: Array, differed: Array) -> None:
        for table, counts in (self.compared, compared), (self.differed, differed):
            longer, shorter = sorted((counts, table.get(output, counts[:0])), key=len, reverse=True)
            table[output] = total = longer.copy()
            total[: len(shorter)] += shorter

    def include(self, other: Tally) -> None:
        for output, counts in other.compared.items():
            self.note(output, counts, other.differed[output])
        self.values += other.values


class Findings:
    """What the batches of one check have shown so far."""

    def __init__(self, reference: Executable, candidate: Executable) -> None:
        self.reference = reference
        self.candidate = candidate
        self.difference: Difference | None = None
        self.trials = 0
        self.why_no_trial = ""
        self.has_long_loops = False
        self.visited: tuple[set[Block], set[Block]] = set(), set()
        self.reached: set[Instr] = set()  # the instructions that stored something
        self.uninterpreted: set[str] = set()
        self._exact, self._final = Tally(), Tally()
        self._excused: set[object] = set()
        self._stores = [
            instr
            for instr in reference.function.instructions()
            if any(access.stores for access in instr.memory)
        ]

    def add(self, exact: Tally, final: Tally, excused: Iterable[object]) -> None:
        """`final` allows the float freedoms if need be. The `excused` may output only poison."""
        self._exact.include(exact)
        self._final.include(final)
        self._excused.update(excused)

    def _gap(self) -> str | None:
        """Why the trials do not yet show that every output is the same."""
        if not self.trials:
            return self.why_no_trial
        for output, defined in self._exact.compared.items():
            if not defined.any() and self._excused.isdisjoint((output, output.instr)):
                return f"{output} is undefined in every trial"
            judged, differed = self._final.compared.get(output, 0), self._exact.differed[output]
            # Trials of zeros and NaNs agree even with wrong code, so a few do not suffice.
            is_open = np.minimum(differed, defined - judged) > _MOST_LEFT_OPEN * defined
            for byte in np.flatnonzero(is_open | (differed > 0) & (judged == 0)):
                return f"the float rules leave byte {byte} of {output} open"
        for store in self._stores:
            if store not in self.reached:
                return f"no trial reaches {store!r}"
        if not self._final.values_compared:
            return "nothing was compared: every result is undefined or absent"
        return None

    def may_improve(self) -> bool:
        return self._gap() is not None and bool(self._stores or self._exact.compared)

    def report(self) -> Report:
        name, programs = self.reference.function.name, (self.reference, self.candidate)
        if not self.difference and (gap := self._gap()):
            return Report(name, "unsupported", gap)
        sides = zip(programs, self.visited, strict=True)
        return Report(
            name,
            "different" if self.difference else "equal",
            difference=self.difference,
            trials=self.trials,
            compared=self._final.values_compared,
            outputs=self._final.values,
            executed=sum(side.routines[block].size for side, blocks in sides for block in blocks),
            instructions=sum(program.size for program in programs),
            uninterpreted=tuple(sorted(self.uninterpreted)),
        )
