"""Every golden input means the same after its pass, or is listed as one that we cannot judge.

`unjudged.txt` must match exactly. `UPDATE_UNJUDGED=1 pytest tests/interpret/test_goldens.py`
rewrites it; read the change before you keep it.
"""

import os
from pathlib import Path

import pytest

from amdgpu_isel import CompileError, Options, parse, pipeline, subtarget
from amdgpu_isel.interpret import check
from amdgpu_isel.targets.choice import function_subtarget
from support import golden

UNJUDGED = Path(__file__).with_name("unjudged.txt")


def name_of(path):
    return f"{path.parent.name}/{path.stem}"


def outcomes(path):
    """Each function's name and chip, with its report, or with None where it does not compile."""
    module, seen = parse(path.read_text()), set()
    for words in golden.run_lines(path):
        flags = dict(word.lstrip("-").partition("=")[::2] for word in words)
        chip = subtarget(flags.get("mcpu", ""), flags.get("mattr", ""), flags["mtriple"])
        for before in module:
            after, target = before.copy(), function_subtarget(before, chip)
            try:
                pipeline.run(
                    after,
                    target,
                    Options(),
                    (flags.get("run-pass") or flags["stop-after"]).split(","),
                )
            except CompileError:
                yield before.name, target.name, None
                continue
            if (text := str(after)) not in seen:
                seen.add(text)
                yield before.name, target.name, check(before, after, target, trials=42)


@pytest.mark.parametrize("path", golden.INPUTS, ids=name_of)
def test_the_pass_keeps_the_meaning(path):
    differences, unjudged, reasons = [], set(), []
    for function, chip, report in outcomes(path):
        if report is None:
            unjudged.add(f"{name_of(path)} {function}: refused on {chip}")
        elif report.verdict == "unsupported":
            unjudged.add(f"{name_of(path)} {function}: unsupported")
            reasons.append(f"{chip} {report}")
        elif report.verdict == "different":
            differences.append(f"{chip} {report}")
    assert not differences, "\n".join(differences)

    lines = set(UNJUDGED.read_text().splitlines())
    listed = {line for line in lines if line.startswith(f"{name_of(path)} ")}
    if os.environ.get("UPDATE_UNJUDGED"):
        UNJUDGED.write_text("".join(f"{line}\n" for line in sorted(lines - listed | unjudged)))
        print(*reasons, sep="\n")
    else:
        assert unjudged == listed, "\n".join(reasons)
