"""What the subcommands share: the flags that name a target or tune the passes, and input files."""

from __future__ import annotations

import argparse
import os
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from amdgpu_isel.check import ensure_fit
from amdgpu_isel.cli.output import refuse_to_overwrite, warn
from amdgpu_isel.errors import Error
from amdgpu_isel.ir.module import is_ir
from amdgpu_isel.mir import Function, Module
from amdgpu_isel.mir.text.reader import ModuleReader, read_text
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Catalog, builtin_catalog, load_subtargets
from amdgpu_isel.targets.choice import TargetChoice

_CLANG_SUFFIXES = (".cl", ".hip")


class Input(NamedTuple):
    """LLVM IR, which source code has been compiled to, or else MIR."""

    text: str
    is_ir: bool


def add_target_arguments(parser: argparse.ArgumentParser, *, cpu: bool = True) -> None:
    group = parser.add_argument_group("target (by default, what the file says)")
    if cpu:
        group.add_argument("--cpu", default="", help="such as gfx1100 or gfx942:xnack-")
    group.add_argument("--triple", default="", help="such as amdgcn-amd-amdhsa")
    group.add_argument("--features", default="", help="such as +wavefrontsize64 or =-xnack")
    group.add_argument("--subtargets", metavar="YAML", help="a file that describes further chips")


def add_function_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--function", action="append", metavar="NAME", help="only this function; may be repeated"
    )


def add_pass_arguments(parser: argparse.ArgumentParser) -> None:
    _add_source_arguments(parser)
    group = parser.add_argument_group("passes")
    group.add_argument(
        "-O",
        dest="level",
        choices="0123",
        default="2",
        help="0 skips combines and address planning",
    )
    for verb in ("enable", "disable"):
        group.add_argument(
            f"--{verb}", action="append", default=[], metavar="COMBINE", help=f"{verb} a combine"
        )
    add_rules_argument(group)


def add_rules_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--rules", action="append", default=[], metavar="FILE.py", help="a file of your own rules"
    )


def _add_source_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("OpenCL, HIP and LLVM IR")
    group.add_argument("-D", dest="macros", action="append", default=[], metavar="MACRO")
    group.add_argument("-I", dest="folders", action="append", default=[], metavar="DIR")
    group.add_argument("--cl-std", metavar="VERSION", help="such as CL2.0")
    group.add_argument("--opt", action="store_true", help="run LLVM's optimizer on the IR first")


def catalog(arguments: argparse.Namespace) -> Catalog:
    return load_subtargets(arguments.subtargets) if arguments.subtargets else builtin_catalog()


def target_choice(arguments: argparse.Namespace, cpu: str = "") -> TargetChoice:
    cpu = cpu or arguments.cpu
    return TargetChoice(cpu, arguments.features, arguments.triple, catalog(arguments))


def user_rules(arguments: argparse.Namespace) -> Sequence[object]:
    if not arguments.rules:
        return ()
    from amdgpu_isel.api.rule_files import load_rules

    return load_rules(*arguments.rules)


def protect(
    paths: Collection[str], outputs: Collection[str], arguments: argparse.Namespace
) -> None:
    """Raise if an output is an input, a file that a flag names, or a header that is included."""
    refuse_to_overwrite([*paths, arguments.subtargets, *arguments.rules], outputs)
    sources = [path for path in paths if path.lower().endswith(_CLANG_SUFFIXES)]
    if not sources or not any(map(os.path.isfile, outputs)):
        return
    from amdgpu_isel.toolchain import included_files

    # What is included may depend on the chip, and `compare` has several.
    cpus = filter(None, arguments.cpus.split(",")) if "cpus" in arguments else [arguments.cpu]
    optimize, flags = arguments.level != "0", _clang_flags(arguments)
    for cpu, path in product(cpus, sources):
        headers = []
        with suppress(Error, OSError):  # compiling this file will fail too, and say why
            choice = target_choice(arguments, cpu.strip())
            headers = included_files(path, choice, optimize=optimize, clang_flags=flags)
        refuse_to_overwrite(headers, outputs)


def _clang_flags(arguments: argparse.Namespace) -> list[str]:
    flags = [f"-cl-std={arguments.cl_std}"] if arguments.cl_std else []
    flags += [f"-D{macro}" for macro in arguments.macros]
    return flags + [f"-I{folder}" for folder in arguments.folders]


def pass_options(arguments: argparse.Namespace, *, batch: bool = False) -> Options:
    return Options(
        optimize=arguments.level != "0",
        enable=[name for names in arguments.enable for name in names.split(",")],
        disable=[name for names in arguments.disable for name in names.split(",")],
        batch=batch,
        warn=warn,
        rules=user_rules(arguments),
    )


def mir_text(path: str, choice: TargetChoice, arguments: argparse.Namespace | None = None) -> str:
    """The MIR that an input stands for; "-" is standard input."""
    found = _as_mir(path, choice, arguments, None)
    if isinstance(found, str):
        return found
    from amdgpu_isel.toolchain.frontend import with_run_line

    return with_run_line(found)


def _as_mir(
    path: str, choice: TargetChoice, arguments: argparse.Namespace | None, source: Input | None
) -> str | Module:
    """MIR as text, or the translation of source code, which goes through LLVM."""
    text, is_source = source or read_input(path, choice, arguments)
    if not is_source:
        return text
    from amdgpu_isel.toolchain import translate_ir

    optimize = arguments is None or arguments.level != "0"
    return translate_ir(text, choice, optimize=optimize, run_opt=bool(arguments and arguments.opt))


def read_input(
    path: str, choice: TargetChoice, arguments: argparse.Namespace | None, *clang_flags: str
) -> Input:
    if not path.lower().endswith((*_CLANG_SUFFIXES, ".ll", ".bc")):
        text = read_text(0 if path == "-" else path)
        return Input(text, path == "-" and is_ir(text))
    from amdgpu_isel.toolchain import read_source

    optimize = arguments is None or arguments.level != "0"
    flags = [*clang_flags, *([] if arguments is None else _clang_flags(arguments))]
    return Input(read_source(path, choice, optimize=optimize, clang_flags=flags), True)


def read_module(
    path: str,
    choice: TargetChoice,
    arguments: argparse.Namespace | None = None,
    *,
    must_fit: bool = True,
    source: Input | None = None,
) -> Module:
    """An input's functions, ready for `choice.for_function`. `arguments` has the pass flags.

    Code that was made for another chip is refused, unless it is only to be shown. `source` is
    the input, if it has been read already.
    """
    found = _as_mir(path, choice, arguments, source)
    if isinstance(found, Module):
        return found
    reader = ModuleReader(found, path)
    original = reader.ir_module
    reader.ir_module = choice.retargeted(original)
    module = Module(list(reader), reader.ir_module)
    for function in module if must_fit else ():
        ensure_fit(function, choice.for_function(function), original)
    return module


def chosen_functions(module: Module, path: str, names: Iterable[str] | None) -> list[Function]:
    """Those that `--function` names, or else all."""
    if not module.functions:
        raise Error(f"{path} has no functions")
    return [module[name] for name in dict.fromkeys(names or ())] or module.functions
