"""`amdgpu-isel compare`."""

from __future__ import annotations

import argparse
import os
from functools import partial

from amdgpu_isel.cli import inputs, reports
from amdgpu_isel.errors import Error
from amdgpu_isel.explain import Comparison, Explanation, Failure, explain, side_by_side

_ABSENT = Failure("select", "", "the source has no such function for this chip")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cpus", required=True, metavar="A,B,...", help="such as gfx900,gfx1200")
    reports.add_arguments(parser, cpu=False)
    parser.set_defaults(cpu="")


def run(arguments: argparse.Namespace) -> int:
    reports.check_outputs(arguments)
    return reports.publish(_comparisons(arguments), arguments)


def _comparisons(arguments: argparse.Namespace) -> list[Comparison]:
    cpus = filter(None, map(str.strip, arguments.cpus.split(",")))
    choices = {cpu: inputs.target_choice(arguments, cpu) for cpu in cpus}
    if not choices:
        raise Error("--cpus names no chip")
    options = inputs.pass_options(arguments)
    # Source code is compiled anew for each chip, but a pipe can be read only once.
    read = partial(inputs.read_module, arguments.file, arguments=arguments, must_fit=False)
    piped = None
    if arguments.file == "-" or not os.path.isfile(arguments.file):
        piped = read(inputs.target_choice(arguments))
    found: dict[str, dict[str, Explanation]] = {}
    for cpu, choice in choices.items():
        module = piped or read(choice)
        for function in inputs.chosen_functions(module, arguments.file, arguments.function):
            found.setdefault(function.name, {})[cpu] = explain(function, choice, options)
    return [
        side_by_side([chips.get(cpu, Explanation(name, cpu, failure=_ABSENT)) for cpu in choices])
        for name, chips in found.items()
    ]
