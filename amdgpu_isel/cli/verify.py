"""`amdgpu-isel verify`."""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from functools import partial

import attrs

from amdgpu_isel import pipeline
from amdgpu_isel.cli import inputs
from amdgpu_isel.cli.output import write_output
from amdgpu_isel.errors import CompileError, Error
from amdgpu_isel.interpret import Report, check
from amdgpu_isel.interpret.equivalence import DEFAULT_TRIALS
from amdgpu_isel.mir import Function, Module
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.choice import TargetChoice
from amdgpu_isel.toolchain.frontend import translate_ir
from amdgpu_isel.toolchain.stages import OurCompiler, PlainLlc
from amdgpu_isel.toolchain.verification import Check, judge, reduced_input, verify


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("before", metavar="BEFORE", help=".cl, .hip, .ll, .bc, or MIR at any stage")
    parser.add_argument(
        "after", nargs="?", metavar="AFTER", help="MIR or IR from any tool (default: our output)"
    )
    parser.add_argument("--llc", action="store_true", help="check plain llc's output, not ours")
    parser.add_argument(
        "-global-isel", "--global-isel", action="store_true", help="with --llc: pass that flag"
    )
    parser.add_argument(
        "--reduce",
        nargs="?",
        const="reduced.ll",
        metavar="OUT",
        help="write a small input that shows the first difference (default: reduced.ll)",
    )
    parser.add_argument(
        "--prove", action="store_true", help="prove MIR functions of one block, for every input"
    )
    parser.add_argument("--json", action="store_true", help="print a list with each verdict")
    inputs.add_function_argument(parser)
    parser.add_argument("--seed", type=int, default=0, help="chooses the inputs (default: 0)")
    parser.add_argument(
        "--trials",
        type=int,
        metavar="N",
        help=f"waves to run for each function (default: {DEFAULT_TRIALS}, and more for short IR)",
    )
    inputs.add_target_arguments(parser)
    inputs.add_pass_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.global_isel and not arguments.llc:
        raise Error("-global-isel goes with --llc")
    if arguments.reduce:
        inputs.protect([arguments.before], [arguments.reduce], arguments)
    choice, options = inputs.target_choice(arguments), inputs.pass_options(arguments)
    source = inputs.read_input(arguments.before, choice, arguments)
    checker: Check = partial(check, seed=arguments.seed, trials=arguments.trials)
    if arguments.prove:
        if source.is_ir:
            raise Error("--prove needs MIR for BEFORE")
        from amdgpu_isel.prove import prove_function

        checker = partial(prove_function, seconds=30, seed=arguments.seed, trials=arguments.trials)
    compiler = None
    if source.is_ir and arguments.after is None:
        kind = PlainLlc if arguments.llc else OurCompiler
        flags = ("-global-isel",) * arguments.global_isel
        compiler = kind(source.text, choice, options, flags, run_opt=arguments.opt)
        functions = inputs.chosen_functions(compiler.source, arguments.before, arguments.function)
        pending = verify(compiler, functions, checker)
    elif arguments.llc or arguments.reduce:
        raise Error("--llc and --reduce need source code or LLVM IR for BEFORE, and no AFTER")
    else:
        pending = _compare(source, choice, options, checker, arguments)

    reports = []
    for report in pending:
        reports.append(report)
        if not arguments.json:
            print(report, flush=True)
    if arguments.json:
        print(json.dumps(list(map(attrs.asdict, reports)), indent=2), flush=True)
    else:
        print(_summary(reports), flush=True)
    wrong = next((report.function for report in reports if report.difference), None)
    if compiler and wrong and arguments.reduce:
        write_output(arguments.reduce, [reduced_input(compiler, wrong, checker).encode()])
    return 0 if all(reports) else 1


def _compare(
    source: inputs.Input,
    choice: TargetChoice,
    options: Options,
    checker: Check,
    arguments: argparse.Namespace,
) -> Iterator[Report]:
    """Against AFTER, or without one, against what our passes make of MIR."""

    def module_of(path: str, given: inputs.Input, run_opt: bool) -> Module:
        if given.is_ir:
            return translate_ir(given.text, choice, run_opt=run_opt, as_given=True)
        return inputs.read_module(path, choice, source=given)

    module, compiled = module_of(arguments.before, source, arguments.opt), None
    functions = inputs.chosen_functions(module, arguments.before, arguments.function)
    if (path := arguments.after) is not None:
        compiled = module_of(path, inputs.read_input(path, choice, arguments), False)
    for before in functions:
        subtarget = choice.for_function(before)
        if compiled is not None:
            yield judge(before, compiled, subtarget, checker, path)
        elif isinstance(after := _selected(before, subtarget, options), str):
            yield Report(before.name, "unsupported", after)
        else:
            yield checker(before, after, subtarget)


def _selected(function: Function, subtarget: Subtarget, options: Options) -> Function | str:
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
    if any(report.is_proved for report in reports):
        return line
    return f"{line}\nThis tests on sampled inputs. It does not prove."
