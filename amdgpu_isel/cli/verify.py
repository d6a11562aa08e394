"""`amdgpu-isel verify`."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterator

import attrs

from amdgpu_isel import pipeline
from amdgpu_isel.cli import inputs
from amdgpu_isel.errors import CompileError
from amdgpu_isel.interpret import Report, check
from amdgpu_isel.interpret.equivalence import DEFAULT_TRIALS
from amdgpu_isel.mir import Function
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="BEFORE", help="MIR at any stage")
    parser.add_argument(
        "after", nargs="?", metavar="AFTER", help="MIR from any tool (default: our own output)"
    )
    parser.add_argument("--json", action="store_true", help="print a list with each verdict")
    inputs.add_function_argument(parser)
    parser.add_argument("--seed", type=int, default=0, help="chooses the inputs (default: 0)")
    parser.add_argument(
        "--trials",
        type=int,
        default=DEFAULT_TRIALS,
        metavar="N",
        help=f"waves to run for each function (default: {DEFAULT_TRIALS})",
    )
    inputs.add_target_arguments(parser)
    inputs.add_pass_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    reports = []
    for before, after, subtarget in _pairs(arguments):
        if isinstance(after, str):
            report = Report(before.name, "unsupported", after)
        else:
            report = check(before, after, subtarget, seed=arguments.seed, trials=arguments.trials)
        reports.append(report)
        if not arguments.json:
            print(report, flush=True)
    if arguments.json:
        print(json.dumps(list(map(attrs.asdict, reports)), indent=2))
    else:
        print(_summary(reports))
    return 0 if all(reports) else 1


def _pairs(arguments: argparse.Namespace) -> Iterator[tuple[Function, Function | str, Subtarget]]:
    """Each function, with what it became or with the reason that there is no such thing."""
    choice = inputs.target_choice(arguments)
    module = inputs.read_module(arguments.before, choice, arguments)
    functions = inputs.chosen_functions(module, arguments.before, arguments.function)
    given = None
    if arguments.after is not None:
        given = {after.name: after for after in inputs.read_module(arguments.after, choice)}
    options = inputs.pass_options(arguments)
    for before in functions:
        subtarget = choice.for_function(before)
        if given is None:
            yield before, _compiled(before, subtarget, options), subtarget
        elif (after := given.get(before.name)) is None:
            yield before, f"{arguments.after} lacks this function", subtarget
        elif after.header.flag("failedISel"):
            yield before, f"it is marked as failed in {arguments.after}", subtarget
        else:
            yield before, after, subtarget


def _compiled(function: Function, subtarget: Subtarget, options: Options) -> Function | str:
    if function.header.flag("failedISel") or not pipeline.remaining_passes(function):
        return "no pass is left to run on it; give AFTER"
    compiled = function.copy()
    try:
        pipeline.run(compiled, subtarget, options)
    except CompileError as error:
        return str(error)
    return compiled


def _summary(reports: list[Report]) -> str:
    counts = Counter(report.verdict for report in reports)
    line = ", ".join(f"{counts[name]} {name}" for name in ("equal", "different", "unsupported"))
    if instructions := sum(report.instructions for report in reports):
        share = sum(report.executed for report in reports) / instructions
        line += f"; executed {share:.0%} of the instructions of those judged"
    return f"{line}\nThis tests on sampled inputs. It does not prove."
