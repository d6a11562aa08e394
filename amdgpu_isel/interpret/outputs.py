"""Keeps account of which outputs the trials could judge, and gives the verdict."""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import NamedTuple

from attrs import define, field

from amdgpu_isel.interpret.report import Difference, Report
from amdgpu_isel.interpret.routines import Executable
from amdgpu_isel.mir import Block, Instr


class Output(NamedTuple):
    """What an instruction of BEFORE stores, returns, passes or leaves in a register."""

    what: str
    instr: Instr | None

    def __str__(self) -> str:
        return self.what if self.instr is None else f"{self.what} ({self.instr!r})"


@define
class Tally:
    """For each output, the bytes that were `compared` in some trial, and those that `differed`.

    `values` counts the bytes of all outputs in all trials, and `values_compared` those compared.
    """

    compared: dict[Output, set[int]] = field(factory=dict)
    differed: dict[Output, set[int]] = field(factory=dict)
    values: int = 0
    values_compared: int = 0

    def note(self, output: Output, compared: Iterable[int], differed: Iterable[int] = ()) -> None:
        self.compared.setdefault(output, set()).update(compared)
        self.differed.setdefault(output, set()).update(differed)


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
        self._tally = Tally()
        self._defined: dict[Output, bool] = {}
        self._stores = [
            instr
            for instr in reference.function.instructions()
            if any(access.stores for access in instr.memory)
        ]

    def add(self, exact: Tally, final: Tally, excused: Container[object]) -> None:
        """`final` allows the float freedoms if need be. The `excused` may output only poison."""
        for output, places in exact.compared.items():
            self._tally.note(output, final.compared.get(output, ()), exact.differed[output])
            is_defined = bool(places) or output in excused or output.instr in excused
            self._defined[output] = self._defined.get(output, False) or is_defined
        self._tally.values += final.values
        self._tally.values_compared += final.values_compared

    def _gap(self) -> str | None:
        """Why the trials do not yet show that every output is the same."""
        if not self.trials:
            return self.why_no_trial
        for output, places in self._tally.differed.items():
            if left := places - self._tally.compared[output]:
                return f"the float rules leave byte {min(left)} of {output} open"
        for output, is_defined in self._defined.items():
            if not is_defined:
                return f"{output} is undefined in every trial"
        for store in self._stores:
            if store not in self.reached:
                return f"no trial reaches {store!r}"
        if not self._tally.values_compared:
            return "nothing was compared: every result is undefined or absent"
        return None

    def may_improve(self) -> bool:
        return self._gap() is not None and bool(self._stores or self._defined)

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
            compared=self._tally.values_compared,
            outputs=self._tally.values,
            executed=sum(side.routines[block].size for side, blocks in sides for block in blocks),
            instructions=sum(program.size for program in programs),
            uninterpreted=tuple(sorted(self.uninterpreted)),
        )
