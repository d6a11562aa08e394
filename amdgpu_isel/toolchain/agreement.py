"""Runs the same passes here and in llc, and compares the results function by function."""

from __future__ import annotations

import copy
import difflib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import attrs

from amdgpu_isel import pipeline
from amdgpu_isel.errors import CompileError, Error
from amdgpu_isel.mir import Function, Module, parse
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.choice import TargetChoice
from amdgpu_isel.toolchain.backend import for_llc
from amdgpu_isel.toolchain.llvm import run_tool, target_flags


@attrs.frozen
class Agreement:
    """One function's result from each side, as lines; None from a side that failed."""

    function: str
    ours: list[str] | None
    theirs: list[str] | None
    error: str = ""

    @property
    def verdict(self) -> str:
        if self.ours is None:
            return "both failed" if self.theirs is None else "failed"
        if self.theirs is None:
            return "llc failed"
        return "same" if self.ours == self.theirs else "differs"

    def diff(self) -> list[str]:
        """One difference shifts all later register numbers, so lines are paired without them."""
        sides = self.theirs or [], self.ours or []
        blind = [[re.sub(r"%\d+", "%", line) for line in side] for side in sides]
        if blind[0] == blind[1]:
            blind = list(sides)
        lines = []
        for group in difflib.SequenceMatcher(None, blind[0], blind[1]).get_grouped_opcodes(2):
            lines.append(f"@@ line {group[0][1] + 1}")
            for tag, start, end, our_start, our_end in group:
                lines += (
                    f"{' ' if tag == 'equal' else '-'} {line}" for line in sides[0][start:end]
                )
                if tag != "equal":
                    lines += (f"+ {line}" for line in sides[1][our_start:our_end])
        return lines


def compare_with_llc(
    module: Module,
    choice: TargetChoice,
    options: Options,
    passes: Sequence[str] = (),
    only: Sequence[Function] = (),
) -> Iterator[Agreement]:
    """Runs `passes`, or else those that each function still needs. The module is used up."""
    options = copy.copy(options)
    options.like_llc = True
    groups: dict[tuple[Subtarget, tuple[str, ...]], list[Function]] = defaultdict(list)
    for function in only or module:
        wanted = passes or pipeline.remaining_passes(function)
        needed = tuple(name for name in wanted if name not in pipeline.NOT_IN_LLC)
        if function.header.flag("selected") or function.header.flag("failedISel"):
            raise Error(f"nothing to compare: no pass is left to run on {function.name}")
        groups[choice.for_function(function), needed].append(function)
    for (subtarget, needed), functions in groups.items():
        flags = [*target_flags(subtarget), f"-O{2 * options.optimize}", "-global-isel-abort=0"]
        flags += ["-x", "mir", f"-run-pass={','.join(needed)}", "-o", "-"]
        skipped = [_skipped_by_llc(other) for other in module if other not in functions]
        text = for_llc(Module(functions + skipped, module.ir_module))
        reference = parse(
            run_tool("llc", flags, text.encode(), timeout=600).decode(), "llc's output"
        )
        for function in functions:
            theirs = _body(reference[function.name])
            try:
                pipeline.run(function, subtarget, options, needed)
            except CompileError as error:
                yield Agreement(function.name, None, theirs, str(error))
            else:
                yield Agreement(function.name, _body(function), theirs)


def _skipped_by_llc(function: Function) -> Function:
    """llc crashes on a function that the IR defines and the MIR lacks, but skips a failed one."""
    skipped = Function(function.name, function.ir_module)
    skipped.header.set("failedISel", True)
    return skipped


def _body(function: Function) -> list[str] | None:
    """Its lines, with registers, stack arguments and metadata numbered by first appearance."""
    if function.header.flag("failedISel") or not function.blocks:
        return None
    numbers: dict[str, dict[str, int]] = defaultdict(dict)

    def renumbered(mention: re.Match[str]) -> str:
        seen = numbers[mention[1]]
        return f"{mention[1]}{seen.setdefault(mention[0], len(seen))}"

    body = re.sub(r", mmra !\d+", "", str(function).rpartition("\nbody:")[2])
    lines = map(str.strip, re.sub(r"(%fixed-stack\.|[%!])\d+\b", renumbered, body).split("\n")[1:])
    return [line for line in lines if line not in ("", "...")]
