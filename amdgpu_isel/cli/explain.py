"""`amdgpu-isel explain`."""

from __future__ import annotations

import argparse

from amdgpu_isel.cli import inputs, reports
from amdgpu_isel.explain import explain


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reports.add_arguments(parser, cpu=True)


def run(arguments: argparse.Namespace) -> int:
    reports.check_outputs(arguments)
    choice, options = inputs.target_choice(arguments), inputs.pass_options(arguments)
    module = inputs.read_module(arguments.file, choice, arguments, must_fit=False)
    functions = inputs.chosen_functions(module, arguments.file, arguments.function)
    return reports.publish([explain(each, choice, options) for each in functions], arguments)
