"""Every golden input means the same after its pass."""

import pytest

from amdgpu_isel import CompileError, Options, parse, pipeline, subtarget
from amdgpu_isel.interpret import check
from amdgpu_isel.targets.choice import function_subtarget
from support import golden


@pytest.mark.parametrize("path", golden.INPUTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_the_pass_keeps_the_meaning(path):
    module, seen, differences = parse(path.read_text()), set(), []
    for words in golden.run_lines(path):
        flags = dict(word.lstrip("-").partition("=")[::2] for word in words)
        chip = subtarget(flags.get("mcpu", ""), flags.get("mattr", ""), flags["mtriple"])
        for before in module:
            after, target = before.copy(), function_subtarget(before, chip)
            try:
                pipeline.run(after, target, Options(), flags["run-pass"].split(","))
            except CompileError:
                continue
            if (text := str(after)) not in seen:
                seen.add(text)
                report = check(before, after, target, trials=42)
                differences += [f"{target.name} {report}"] * (report.verdict == "different")
    assert not differences, "\n".join(differences)
