"""The checker of MIR. It changes nothing, and shares nothing with the passes but the tables.

`problems` is the one entry, and `verify` raises the first. Which operands a generic opcode takes
is part of the IR (`mir/signatures.py`), so that the reader can point at the line that breaks it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from amdgpu_isel.check.dominance import undominated_uses
from amdgpu_isel.check.fit import ensure_fit
from amdgpu_isel.check.machine import encoding_problems, machine_problems
from amdgpu_isel.check.problem import Problem
from amdgpu_isel.check.selection import selection_problems
from amdgpu_isel.check.structure import meaning_problems, structure_problems
from amdgpu_isel.mir import Function, Instr
from amdgpu_isel.targets import Subtarget

__all__ = ["Problem", "encoding_problems", "ensure_fit", "meaning_problems", "problems", "verify"]


def problems(
    function: Function, chip: Subtarget | None = None, *, unvouched: Iterable[Instr] | None = None
) -> Iterator[Problem]:
    """What is wrong with a function. Later checks rely on the earlier, so take only the first.

    Machine instructions are checked if there is a `chip`. The selector saves time by naming
    as `unvouched` the instructions that it did not build from their table rows.
    """
    if unvouched is None:
        yield from structure_problems(function)
    yield from undominated_uses(function)
    if chip is None:
        return
    if unvouched is None:
        yield from machine_problems(function, chip)
    else:
        yield from selection_problems(function, chip, unvouched)


def verify(function: Function, chip: Subtarget | None = None) -> None:
    """Raise `InvalidMIRError` for the first problem, unless a pass gave the function up."""
    if not function.header.flag("failedISel"):
        for problem in problems(function, chip):
            raise problem.error()
