"""What `explain` and `compare` share: their flags, and the forms of their output."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import attrs

from amdgpu_isel.cli import inputs
from amdgpu_isel.cli.output import refuse_to_overwrite, write_output
from amdgpu_isel.errors import Error
from amdgpu_isel.explain import Comparison, Explanation
from amdgpu_isel.explain.page import render_page
from amdgpu_isel.explain.places import source_paths, split_place
from amdgpu_isel.mir import Module
from amdgpu_isel.targets.choice import TargetChoice
from amdgpu_isel.toolchain.line_tables import has_debug_info, with_own_lines


def add_arguments(parser: argparse.ArgumentParser, *, cpu: bool) -> None:
    parser.add_argument("file", metavar="FILE", help="MIR at any stage, LLVM IR, OpenCL or HIP")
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


def read_with_lines(
    arguments: argparse.Namespace, choice: TargetChoice, source: inputs.Input | None = None
) -> tuple[Module, inputs.Input]:
    """The input's functions, with line tables if it can be given them, and the input itself."""
    path = arguments.file
    source = source or inputs.read_input(path, choice, arguments, "-gline-tables-only")
    read = partial(inputs.read_module, path, choice, arguments, must_fit=False)
    if source.is_ir and not has_debug_info(source.text) and not path.lower().endswith(".bc"):
        with suppress(Error):  # the text as given may do, or else has the better message
            text = with_own_lines(source.text, "standard input" if path == "-" else path)
            return read(source=inputs.Input(text, True)), source
    return read(source=source), source


def publish(
    records: Sequence[Explanation | Comparison],
    comparisons: Sequence[Comparison],
    arguments: argparse.Namespace,
) -> bool:
    """Write the page and the JSON, if asked for. Says whether standard output is still free."""
    if arguments.html:
        places = (place for each in comparisons for chip in each.chips for place in chip.source)
        folder = os.path.dirname(arguments.file)
        for file in {split_place(place)[0] for place in places}:
            refuse_to_overwrite(map(str, source_paths(file, folder)), [arguments.html])
        title = "standard input" if arguments.file == "-" else os.path.basename(arguments.file)
        write_output(arguments.html, [render_page(title, comparisons).encode(errors="replace")])
    if arguments.json:
        print(json.dumps(records, default=partial(attrs.asdict, recurse=False)))
    return not arguments.json and arguments.html != "-"
