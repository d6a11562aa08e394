"""`amdgpu-isel`: the command for people. Each subcommand is a module beside this one."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from typing import Protocol

from amdgpu_isel import __version__
from amdgpu_isel.cli.garbage import collect_rarely
from amdgpu_isel.cli.output import FAILURES, exit_status, replace_closed_streams, report
from amdgpu_isel.native import BUILD


class Subcommand(Protocol):
    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, arguments: argparse.Namespace) -> int: ...


# Only the subcommand that runs is imported.
def _select() -> Subcommand:
    from amdgpu_isel.cli import select

    return select


def _targets() -> Subcommand:
    from amdgpu_isel.cli import targets

    return targets


def _verify() -> Subcommand:
    from amdgpu_isel.cli import verify

    return verify


def _prove() -> Subcommand:
    from amdgpu_isel.cli import prove

    return prove


def _explain() -> Subcommand:
    from amdgpu_isel.cli import explain

    return explain


def _compare() -> Subcommand:
    from amdgpu_isel.cli import compare

    return compare


def _compile() -> Subcommand:
    from amdgpu_isel.cli import compile

    return compile


def _diff() -> Subcommand:
    from amdgpu_isel.cli import diff

    return diff


def _conformance() -> Subcommand:
    from amdgpu_isel.cli import conformance

    return conformance


SUBCOMMANDS = {
    "select": (
        _select,
        "run the passes that each function still needs, through instruction selection",
    ),
    "targets": (_targets, "list the chips, or show one chip's address modes and offset ranges"),
    "verify": (_verify, "execute a program before and after compiling, and compare the results"),
    "prove": (_prove, "prove the built-in rules, or your own, with an SMT solver"),
    "explain": (
        _explain,
        "say why a kernel is slow, and what each line and instruction became",
    ),
    "compare": (
        _compare,
        "set the code for several chips, or ours and llc's, side by side",
    ),
    "compile": (_compile, "take OpenCL, HIP, LLVM IR or MIR to assembly or a code object"),
    "diff": (_diff, "show where our output and an installed llc's differ"),
    "conformance": (
        _conformance,
        "build real kernels from Debian and PyPI packages, and compare with llc",
    ),
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 1 a function failed or differs, 2 bad input or usage."""
    collect_rarely(40_000)  # the other subcommands make larger garbage than `select` does
    replace_closed_streams()
    words = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(
        prog="amdgpu-isel", description="Compile, explain and verify code for AMD GPUs."
    )
    parser.add_argument(
        "--version", action="version", version=f"amdgpu-isel {__version__} ({BUILD})"
    )
    subparsers = parser.add_subparsers(dest="subcommand", metavar="SUBCOMMAND", required=True)
    if words and words[0] in SUBCOMMANDS:
        load, summary = SUBCOMMANDS[words[0]]
        subparser, module = subparsers.add_parser(words[0], description=summary), load()
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    else:
        for name, (_, summary) in SUBCOMMANDS.items():
            subparsers.add_parser(name, help=summary, description=summary)
    parsed = parser.parse_args(words)
    try:
        status: int = parsed.run(parsed)
        sys.stdout.flush()
    except FAILURES as error:
        report("amdgpu-isel", error)
        return exit_status(error)
    except KeyboardInterrupt:
        return 130
    return status
