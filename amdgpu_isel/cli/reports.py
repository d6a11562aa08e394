"""What `explain` and `compare` share: their flags, and the forms of their output."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Sequence

import attrs

from amdgpu_isel.cli import inputs, terminal
from amdgpu_isel.cli.output import write_output
from amdgpu_isel.errors import Error
from amdgpu_isel.explain import Comparison, Explanation, side_by_side
from amdgpu_isel.explain.page import render_page


def add_arguments(parser: argparse.ArgumentParser, *, cpu: bool) -> None:
    parser.add_argument("file", metavar="FILE", help="MIR at any stage, LLVM IR or OpenCL")
    inputs.add_function_argument(parser)
    parser.add_argument("--json", action="store_true", help="print a list, an entry a function")
    parser.add_argument("--html", metavar="PAGE", help="write a page, and print only a summary")
    inputs.add_target_arguments(parser, cpu=cpu)
    inputs.add_pass_arguments(parser)


def check_outputs(arguments: argparse.Namespace) -> None:
    if arguments.html == "-" and arguments.json:
        raise Error("--json and --html cannot both go to standard output")
    if arguments.html:
        inputs.protect([arguments.file], [arguments.html], arguments)


def publish(records: Sequence[Explanation | Comparison], arguments: argparse.Namespace) -> int:
    """Give out the results in the forms that were asked for, and return the exit status."""
    comparisons = [
        each if isinstance(each, Comparison) else side_by_side([each]) for each in records
    ]
    if arguments.html:
        title = "standard input" if arguments.file == "-" else os.path.basename(arguments.file)
        write_output(arguments.html, [render_page(title, comparisons).encode(errors="replace")])
    if arguments.json:
        print(json.dumps([attrs.asdict(record) for record in records]))
    elif not arguments.html:
        terminal.show(records, comparisons)
    elif arguments.html != "-":
        terminal.summarize(comparisons, arguments.html)
    return int(any(comparison.failing for comparison in comparisons))
