"""`amdgpu-isel compile`."""

from __future__ import annotations

import argparse
import os

from amdgpu_isel.cli import inputs
from amdgpu_isel.cli.output import report, write_output
from amdgpu_isel.errors import Error
from amdgpu_isel.mir import Module
from amdgpu_isel.options import Options
from amdgpu_isel.targets.choice import TargetChoice
from amdgpu_isel.toolchain import backend
from amdgpu_isel.toolchain.compiler import select_in_place

_KINDS = {".s": "asm", ".asm": "asm", ".o": "obj", ".hsaco": "hsaco", ".co": "hsaco"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=".cl, .hip, .ll, .bc or .mir; - is stdin")
    parser.add_argument("-o", dest="output", default="-", metavar="OUT", help=".s, .o or .hsaco")
    parser.add_argument("--emit", choices=("asm", "obj", "hsaco"), help="if OUT does not say")
    parser.add_argument(
        "--verify", action="store_true", help="write only if `verify` finds every function equal"
    )
    inputs.add_target_arguments(parser)
    inputs.add_pass_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    suffix = ".s" if arguments.output == "-" else os.path.splitext(arguments.output)[1]
    kind = arguments.emit or _KINDS.get(suffix.lower())
    if kind is None:
        raise Error(f"{arguments.output} does not end in .s, .o or .hsaco: give --emit")
    inputs.protect([arguments.file], [arguments.output], arguments)
    choice, options = inputs.target_choice(arguments), inputs.pass_options(arguments)
    source = inputs.read_input(arguments.file, choice, arguments)
    if arguments.verify:
        module, failures = _verified(source, choice, options, arguments)
        if failures:
            heading = "nothing is written, as the check did not pass"
            report("amdgpu-isel", Error("\n".join([heading, *failures])))
            return 1
    else:
        module = inputs.read_module(arguments.file, choice, arguments, source=source)
        select_in_place(module, choice, options)
    write_output(arguments.output, [backend.finish(module, kind, choice, options.optimize)])
    return 0


def _verified(
    source: inputs.Input, choice: TargetChoice, options: Options, arguments: argparse.Namespace
) -> tuple[Module, list[str]]:
    """The selected module, and what the check holds against the final code that llc makes of it."""
    from amdgpu_isel.interpret import check
    from amdgpu_isel.toolchain import stages, verification

    if source.is_ir:
        compiler = stages.OurCompiler(source.text, choice, options, run_opt=arguments.opt)
        module = compiler.selected
        reports = list(verification.verify(compiler, compiler.source, check))
    else:
        module = inputs.read_module(arguments.file, choice, arguments, source=source)
        originals = [function.copy() for function in module]
        select_in_place(module, choice, options)
        final = stages.finished(module, choice, options.optimize)
        reports = [verification.judge(f, final, choice.for_function(f), check) for f in originals]
    return module, [str(each) for each in reports if not each]
