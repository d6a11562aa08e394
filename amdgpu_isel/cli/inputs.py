"""What the subcommands share: the flags that name a target or tune the passes, and input files."""

from __future__ import annotations

import argparse
import sys

from amdgpu_isel.mir import Module
from amdgpu_isel.mir.reader import ModuleReader, read_text
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Catalog, builtin_catalog, load_subtargets
from amdgpu_isel.targets.choice import TargetChoice


def add_target_arguments(parser: argparse.ArgumentParser, *, cpu: bool = True) -> None:
    group = parser.add_argument_group("target (by default, what the file says)")
    if cpu:
        group.add_argument("--cpu", default="", help="a chip, such as gfx1100")
    group.add_argument("--triple", default="", help="such as amdgcn-amd-amdhsa")
    group.add_argument("--features", default="", help="such as +wavefrontsize64 or =-xnack")
    group.add_argument("--subtargets", metavar="YAML", help="a file that describes further chips")


def add_pass_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("passes")
    group.add_argument("-O", dest="level", choices="0123", default="2", help="0 skips the combines")
    for verb in ("enable", "disable"):
        group.add_argument(
            f"--{verb}", action="append", default=[], metavar="COMBINE", help=f"{verb} a combine"
        )


def catalog(arguments: argparse.Namespace) -> Catalog:
    return load_subtargets(arguments.subtargets) if arguments.subtargets else builtin_catalog()


def target_choice(arguments: argparse.Namespace, cpu: str = "") -> TargetChoice:
    cpu = cpu or arguments.cpu
    return TargetChoice(cpu, arguments.features, arguments.triple, catalog(arguments))


def pass_options(arguments: argparse.Namespace, *, batch: bool = False) -> Options:
    return Options(
        optimize=arguments.level != "0",
        enable=[name for names in arguments.enable for name in names.split(",")],
        disable=[name for names in arguments.disable for name in names.split(",")],
        batch=batch,
        warn=warn,
    )


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def mir_text(path: str, choice: TargetChoice) -> str:
    """The MIR that an input stands for; "-" is standard input."""
    return read_text(sys.stdin.fileno() if path == "-" else path)


def read_module(path: str, choice: TargetChoice) -> Module:
    """An input's functions, ready for `choice.for_function`."""
    reader = ModuleReader(mir_text(path, choice), path)
    reader.ir_module = choice.retargeted(reader.ir_module)
    return Module(list(reader), reader.ir_module)
