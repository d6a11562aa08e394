"""Golden tests. `python tests/support/golden.py [INPUT...]` rewrites the expected outputs.

An input is `golden/<pass>/<family>.mir`, with a `# RUN: llc ...` line for each target. Its
`.expected` file has each function's distinct results, under the targets that give them.
"""

import re
import shlex
import sys
from collections import defaultdict
from pathlib import Path

from amdgpu_isel.cli.llc import documents
from amdgpu_isel.cli.llc_flags import Flags

INPUTS = sorted((Path(__file__).parents[1] / "golden").glob("*/*.mir"))


def run_lines(path):
    return [shlex.split(line) for line in re.findall(r"^# RUN: llc (.*)", path.read_text(), re.M)]


def bodies(mir):
    """Each function's body, with registers numbered by first appearance; None if it failed."""
    found = {}
    for document in re.split(r"^---.*\n", mir, flags=re.M):
        if name := re.search(r"^name: *(\S+)", document, re.M):
            lines = map(str.strip, document.partition("\nbody:")[2].splitlines()[1:])
            text = "\n".join(line for line in lines if line not in ("", "...") and line[0] != ";")
            failed = re.search(r"^failedISel: *true", document, re.M)
            found[name[1]] = None if failed else _renumbered(text)
    return found


def _renumbered(text):
    numbers = {}
    return re.sub(r"%\d+\b", lambda reg: f"%{numbers.setdefault(reg[0], len(numbers))}", text)


def our_output(path, flags):
    arguments = [*flags, "-global-isel-abort=0", "-verify-machineinstrs", str(path)]
    return "".join(documents(Flags(arguments)))


def expected_text(path):
    targets_by_result = defaultdict(lambda: defaultdict(list))
    for flags in run_lines(path):
        shown = (flag for flag in flags if not flag.startswith(("-run-pass", "-st", "-mtriple")))
        target = "/".join(re.sub(r"^-m(cpu|attr)=", "", flag) for flag in shown)
        for name, body in bodies(our_output(path, flags)).items():
            targets_by_result[name][body].append(target)
    return "\n".join(
        f"# {name}: {' '.join(targets)}\n{body or '(refused)'}\n"
        for name, results in targets_by_result.items()
        for body, targets in results.items()
    )


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or INPUTS):
        path.with_suffix(".expected").write_text(expected_text(path))
