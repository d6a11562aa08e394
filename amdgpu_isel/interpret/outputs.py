"""Keeps account of which outputs a comparison could judge."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from attrs import define, field

from amdgpu_isel.mir import Instr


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

    def left_open(self, lenient: Tally) -> tuple[Output, int] | None:
        """An output, with a byte of it, that differed here and that `lenient` never judged."""
        for output, places in self.differed.items():
            if unjudged := places - lenient.compared.get(output, set()):
                return output, min(unjudged)
        return None
