"""`amdgpu-isel explain`."""

from __future__ import annotations

import argparse

from amdgpu_isel.cli import inputs, reports
from amdgpu_isel.cli.terminal import Terminal
from amdgpu_isel.explain import explain, side_by_side


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reports.add_arguments(parser, cpu=True)


def run(arguments: argparse.Namespace) -> int:
    reports.check_outputs(arguments)
    choice, options = inputs.target_choice(arguments), inputs.pass_options(arguments)
    module = inputs.read_module(arguments.file, choice, arguments)
    functions = inputs.chosen_functions(module, arguments.file, arguments.function)
    explanations = [explain(function, choice, options) for function in functions]
    if arguments.html:
        reports.write_page([side_by_side([each]) for each in explanations], arguments)
    if arguments.json:
        reports.print_json(explanations)
    elif arguments.html != "-":
        terminal = Terminal()
        for explanation in explanations:
            terminal.explanation(explanation, listing=not arguments.html)
    return int(any(explanation.failure for explanation in explanations))
