"""`amdgpu-isel compile`."""

from __future__ import annotations

import argparse
import os

from amdgpu_isel import pipeline, toolchain
from amdgpu_isel.cli import inputs
from amdgpu_isel.cli.output import write_output
from amdgpu_isel.errors import Error

_KINDS = {".s": "asm", ".asm": "asm", ".o": "obj", ".hsaco": "hsaco", ".co": "hsaco"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=".cl, .hip, .ll, .bc or .mir; - is stdin")
    parser.add_argument("-o", dest="output", default="-", metavar="OUT", help=".s, .o or .hsaco")
    parser.add_argument("--emit", choices=("asm", "obj", "hsaco"), help="if OUT does not say")
    inputs.add_target_arguments(parser)
    inputs.add_pass_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    suffix = ".s" if arguments.output == "-" else os.path.splitext(arguments.output)[1]
    kind = arguments.emit or _KINDS.get(suffix.lower())
    if kind is None:
        raise Error(f"{arguments.output} does not end in .s, .o or .hsaco: give --emit")
    inputs.protect([arguments.file], [arguments.output], arguments)
    choice, options = inputs.target_choice(arguments), inputs.pass_options(arguments)
    module = inputs.read_module(arguments.file, choice, arguments)
    for function in module:
        pipeline.run(function, choice.for_function(function), options)
    if kind == "asm":
        result = toolchain.assembly(module, choice, optimize=options.optimize).encode()
    else:
        finish = toolchain.object_file if kind == "obj" else toolchain.code_object
        result = finish(module, choice, optimize=options.optimize)
    write_output(arguments.output, [result])
    return 0
