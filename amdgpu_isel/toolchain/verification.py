"""Checks a compiler from the IR as given to its last machine pass, and finds the pass at fault."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import attrs

from amdgpu_isel.errors import Error
from amdgpu_isel.interpret import Report
from amdgpu_isel.mir import Function, Module
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.toolchain.llvm import MissingToolError, target_flags
from amdgpu_isel.toolchain.reduction import reduced
from amdgpu_isel.toolchain.stages import FINAL, PlainLlc, Stage

Check = Callable[..., Report]  # `interpret.check`, with its options


def verify(compiler: PlainLlc, functions: Iterable[Function], check: Check) -> Iterator[Report]:
    """A report for each of those functions of the compiler's source."""
    try:
        final = compiler.code_after(FINAL)
    except MissingToolError:
        raise
    except Error as error:
        yield from (Report(each.name, "unsupported", str(error)) for each in functions)
        return
    check = partial(check, callees=compiler.source)
    for before in functions:
        report = judge(before, final, compiler.choice.for_function(before), check)
        if report.difference:
            report = attrs.evolve(report, first_pass=_first_wrong_pass(compiler, before, check))
        yield report


def judge(
    before: Function,
    compiled: Module,
    subtarget: Subtarget,
    check: Check,
    label: str = "the output",
) -> Report:
    after = next((each for each in compiled if each.name == before.name), None)
    if after is None:
        return Report(before.name, "unsupported", f"{label} lacks this function")
    if after.header.flag("failedISel"):
        return Report(before.name, "unsupported", f"it is marked as failed in {label}")
    return check(before, after, subtarget)


def reduced_input(compiler: PlainLlc, name: str, check: Check) -> str:
    """A small module in which the compiler still gets that function wrong."""
    run_line = f"; RUN: llc {' '.join(target_flags(compiler.subtarget))}\n"

    def fails(ir: str) -> bool:
        attempt = compiler.for_input(run_line + ir)
        before = attempt.source[name]
        subtarget = attempt.choice.for_function(before)
        return bool(judge(before, attempt.code_after(FINAL), subtarget, check).difference)

    return run_line + reduced(textwrap.dedent(compiler.source.ir_module.text), name, fails)


def _first_wrong_pass(compiler: PlainLlc, before: Function, check: Check) -> str:
    """By bisection. The code after some passes cannot be judged, and then a stretch is named."""

    def verdict(stage: Stage) -> str:
        try:
            code = compiler.code_after(stage)
            return judge(before, code, compiler.choice.for_function(before), check).verdict
        except Error:
            return "unsupported"

    stages = compiler.stages()
    right, wrong = -1, len(stages) - 1
    skipped: set[int] = set()
    while untried := [at for at in range(right + 1, wrong) if at not in skipped]:
        middle = untried[len(untried) // 2]
        match verdict(stages[middle]):
            case "equal":
                right = middle
            case "different":
                wrong = middle
            case _:
                skipped.add(middle)
    if right + 1 == wrong:
        return str(stages[wrong])
    return f"{stages[wrong]}, or an earlier one from {stages[right + 1].name} on"
