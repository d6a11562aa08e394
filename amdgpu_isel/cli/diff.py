"""`amdgpu-isel diff`."""

from __future__ import annotations

import argparse
from collections import Counter

from amdgpu_isel import pipeline
from amdgpu_isel.cli import inputs
from amdgpu_isel.toolchain.agreement import compare_with_llc


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="MIR at any stage, LLVM IR, OpenCL or HIP")
    inputs.add_function_argument(parser)
    parser.add_argument(
        "--run-pass", action="append", default=[], choices=pipeline.PASSES, metavar="PASS",
        help="compare this pass instead of all that remain",
    )  # fmt: skip
    inputs.add_target_arguments(parser)
    inputs.add_pass_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    choice = inputs.target_choice(arguments)
    module = inputs.read_module(arguments.file, choice, arguments)
    options = inputs.pass_options(arguments)
    functions = inputs.chosen_functions(module, arguments.file, arguments.function)
    tally: Counter[str] = Counter()
    for result in compare_with_llc(module, choice, options, arguments.run_pass, functions):
        tally[result.verdict] += 1
        if result.verdict == "differs":
            print(f"{result.function}: differs (- llc, + ours)", *result.diff(), sep="\n")
        elif result.verdict != "same":
            print(f"{result.function}: {result.verdict}", *filter(None, [result.error]), sep="\n  ")
    print(", ".join(f"{count} {verdict}" for verdict, count in tally.items()))
    return 0 if tally.keys() == {"same"} else 1
