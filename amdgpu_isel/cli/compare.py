"""`amdgpu-isel compare`."""

from __future__ import annotations

import argparse
import os
from collections import defaultdict

import attrs

from amdgpu_isel.cli import answers, inputs, reports, terminal
from amdgpu_isel.cli.text import print_lines
from amdgpu_isel.errors import Error
from amdgpu_isel.explain import Comparison, Explanation, Failure, explain, profile, side_by_side
from amdgpu_isel.explain.builds import beside_llc
from amdgpu_isel.explain.findings import Build
from amdgpu_isel.explain.rule_use import merged

_ABSENT = Failure("select", "", "the source has no such function for this chip")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cpus", default="", metavar="A,B,...", help="such as gfx900,gfx1200")
    parser.add_argument(
        "--llc", action="store_true", help="set the final code beside that of llc's two selectors"
    )
    reports.add_arguments(parser, cpu=False)
    parser.set_defaults(cpu="")


def run(arguments: argparse.Namespace) -> int:
    reports.check_outputs(arguments)
    comparisons = _comparisons(arguments)
    if reports.publish(comparisons, comparisons, arguments):
        (terminal.summarize if arguments.html else terminal.show)(comparisons)
        if uses := merged(use for each in comparisons for chip in each.chips for use in chip.rules):
            print_lines(answers.rule_uses(uses))
        if arguments.html:
            print_lines([[(f"Wrote {arguments.html}", "none")]])
    return int(any(comparison.failing for comparison in comparisons))


def _comparisons(arguments: argparse.Namespace) -> list[Comparison]:
    cpus = filter(None, map(str.strip, arguments.cpus.split(",")))
    choices = {cpu: inputs.target_choice(arguments, cpu) for cpu in cpus}
    if not (choices or arguments.llc):
        raise Error("there is nothing to compare with: give --cpus or --llc")
    choices = choices or {"": inputs.target_choice(arguments)}
    options = inputs.pass_options(arguments)
    # Source code is compiled anew for each chip, but a pipe can be read only once.
    piped = None
    if arguments.file == "-" or not os.path.isfile(arguments.file):
        piped = inputs.read_input(arguments.file, next(iter(choices.values())), arguments)
    found: dict[str, dict[str, Explanation]] = {}
    builds: dict[str, list[Build]] = defaultdict(list)
    for cpu, choice in choices.items():
        module, source = reports.read_with_lines(arguments, choice, piped)
        functions = inputs.chosen_functions(module, arguments.file, arguments.function)
        if not arguments.llc:
            ours = [explain(function, choice, options) for function in functions]
        elif source.is_ir:
            folder = os.path.dirname(arguments.file)
            ours = profile(module, choice, options, arguments.function or (), folder)
            flags = {"optimize": options.optimize, "run_opt": arguments.opt}
            for name, made in beside_llc(ours, source.text, choice, **flags).items():
                builds[name] += made
        else:
            raise Error("--llc needs source code or LLVM IR, as SelectionDAG takes no MIR")
        for each in ours:
            found.setdefault(each.function, {})[cpu] = each
    return [
        attrs.evolve(
            side_by_side([chips.get(c, Explanation(name, c, failure=_ABSENT)) for c in choices]),
            builds=tuple(builds[name]),
        )
        for name, chips in found.items()
    ]
