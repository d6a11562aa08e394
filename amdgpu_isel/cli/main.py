"""`amdgpu-isel`: the command for people. Each subcommand is a module beside this one."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from amdgpu_isel import __version__
from amdgpu_isel.cli.garbage import collect_rarely
from amdgpu_isel.cli.output import FAILURES, exit_status, replace_closed_streams, report

SUBCOMMANDS = {
    "select": "run the passes that each function still needs, through instruction selection",
    "targets": "list the chips, or show one chip's address modes and offset ranges",
    "verify": "execute MIR before and after a pass, and compare the results",
    "explain": "say what each instruction became, by which rule, and why an offset did not fold",
    "compare": "select the same code for several chips, and show the results side by side",
    "compile": "take OpenCL, LLVM IR or MIR to assembly, an object or a code object",
    "diff": "show where our output and an installed llc's differ",
    "conformance": "build real kernels from Debian and PyPI packages, and compare with llc",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 1 a function failed or differs, 2 bad input or usage."""
    collect_rarely(40_000)  # the other subcommands make larger garbage than `select` does
    replace_closed_streams()
    words = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(
        prog="amdgpu-isel", description="AMDGPU instruction selection: MIR in, selected MIR out."
    )
    parser.add_argument("--version", action="version", version=f"amdgpu-isel {__version__}")
    subparsers = parser.add_subparsers(dest="subcommand", metavar="SUBCOMMAND", required=True)
    for name, summary in SUBCOMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words and words[0] == name:  # only the one that runs is imported
            module = import_module(f"amdgpu_isel.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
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
