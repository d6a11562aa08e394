"""Gives mutated MIR and LLVM IR to `amdgpu-llc` and `amdgpu-isel`. See `--help`.

Each input must end in valid output, or in an error that says where. That must not be an internal
error. Input number N is the same in every run with the same seeds.
"""

import argparse
import contextlib
import gc
import io
import os
import re
import signal
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import amdgpu_isel
from amdgpu_isel import pipeline
from amdgpu_isel.cli import llc, main
from amdgpu_isel.toolchain.llvm import ToolchainError, run_tool
from support import fuzz, fuzz_ir

OUTCOMES = ("result", "located error", "error about the whole file", "refused by LLVM")
SECONDS_FOR_A_HANG = 10

_LOCATED = re.compile(r"input\.\w+:\d+:\d+: error|function:? \S|kernel \S")
_INVALID_IR = re.compile(
    r"llc \w+: .*(>:\d+:\d+: error|cannot be verified|Broken module|inline asm)", re.S
)
_LOCATED_BY_LLVM = re.compile(r">:\d+:\d+: error|Broken module")
_ABOUT_THE_FILE = re.compile(
    r"has no functions|file is empty|is not (?:UTF-8 )?text"
    r"|unknown (?:chip|feature)|code object version"
)


def mir_command(number, chip, passes):
    """The two commands take turns, but only `amdgpu-llc` runs a pass by itself."""
    if passes or number % 2:
        stretch = f"-run-pass={passes[0]}" if passes else "-stop-after=instruction-select"
        return llc.main, [f"-mcpu={chip}", stretch, "input.mir", "-o", "output"]
    return main.main, ["select", "--cpu", chip, "-j1", "input.mir", "-o", "output"]


def ir_command(number, chip, triple):
    if number % 2:
        flags = [f"-mtriple={triple}", f"-mcpu={chip}", "-stop-after=instruction-select"]
        return llc.main, [*flags, "input.ll", "-o", "output"]
    flags = ["--triple", triple, "--cpu", chip, "--emit", "obj"]
    return main.main, ["compile", *flags, "input.ll", "-o", "output"]


def outcome(command, arguments, text, chip):
    """One of `OUTCOMES`, or else the kind of fault; and the details. It works in this folder."""
    Path(arguments[-3]).write_text(text)
    try:
        with contextlib.redirect_stderr(io.StringIO()) as log:
            status = command(arguments)
    except Exception as error:
        return f"traceback: {fuzz.place_of(error)}", traceback.format_exc(-4)
    if status:
        return _kind_of_error(log.getvalue(), arguments, chip), log.getvalue()
    if arguments[0] == "compile":
        return "result", ""
    return fuzz.judged(Path("output").read_text(), amdgpu_isel.subtarget(chip))


def _kind_of_error(message, arguments, chip):
    if pipeline.INTERNAL_ERROR in message:
        return f"internal error: {fuzz.gist(message.partition(pipeline.INTERNAL_ERROR)[2])}"
    if _INVALID_IR.search(message):
        return "refused by LLVM"
    if failure := re.search(r"(llc|llvm-mc) (failed|crashed).*", message):
        says_where = _LOCATED.search(failure[0]) or _ABOUT_THE_FILE.search(message)
        is_fair = (says_where or _LOCATED_BY_LLVM.search(message)) and _plain_llc_fails(
            arguments, chip
        )
        return "refused by LLVM" if is_fair else fuzz.gist(failure[0])
    if _LOCATED.search(message):
        return "located error"
    if _ABOUT_THE_FILE.search(message):
        return "error about the whole file"
    return f"error without a place: {fuzz.gist(message)}"


def _plain_llc_fails(arguments, chip):
    triple = re.search(r"triple[= ](\S+)", " ".join(arguments))[1]
    ir = re.sub(r'"target-cpu"="[^"]*"', f'"target-cpu"="{chip}"', Path("input.ll").read_text())
    try:
        run_tool("llc", [f"-mtriple={triple}", f"-mcpu={chip}", "-filetype=obj"], ir.encode())
    except ToolchainError:
        return True
    return False


class Hang(Exception):
    """Not a `TimeoutError`, which the commands would report as one of input or output."""


def _interrupt(_signal, _frame):
    raise Hang


def _options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many inputs to try")
    parser.add_argument("folders", nargs="*", type=Path, help="with more files to start from")
    parser.add_argument("--ir", action="store_true", help="LLVM IR, in place of MIR")
    parser.add_argument("--first", type=int, default=0, help="the number of the first input")
    parser.add_argument("--save", type=Path, help="a folder for the shortest input of each fault")
    return parser.parse_args()


def run():
    options = _options()
    places, save = [*fuzz.OWN_SEEDS, *options.folders], options.save and options.save.absolute()
    mutator = fuzz_ir.Mutator(places) if options.ir else fuzz.Mutator(fuzz.seeds_in(places))
    signal.signal(signal.SIGVTALRM, _interrupt)
    counts, shortest = Counter(), {}
    gc.freeze()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for number in range(options.first, options.first + options.count):
            text, chip, detail = mutator.case(number)
            command, arguments = (ir_command if options.ir else mir_command)(number, chip, detail)
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_FOR_A_HANG)
            kind, details = outcome(command, arguments, text, chip)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            counts[kind] += 1
            if save and kind not in OUTCOMES and len(text) < shortest.get(kind, 1 << 30):
                shortest[kind] = len(text)
                os.makedirs(save, exist_ok=True)
                report = f"# {kind}\n# input {number}: {' '.join(arguments)}\n{text}\n{details}"
                (save / re.sub(r"\W+", "-", kind)).write_text(report)
            if number % 1000 == 0:  # `amdgpu-llc` has turned the collector off
                gc.collect()
                gc.freeze()
    for kind, count in counts.most_common():
        print(f"{count:8} {kind}")
    return int(any(kind not in OUTCOMES for kind in counts))


if __name__ == "__main__":
    raise SystemExit(run())
