"""Status 0 means that all the work was done."""

import pytest

from amdgpu_isel.cli import llc
from amdgpu_isel.cli.main import main
from support.llvm import needs_llvm

FUNCTION = """\
---
name: {}
legalized: true
regBankSelected: true
body: |
  bb.0:
    %0:vgpr(s32) = COPY $vgpr0
    %1:vgpr(s32) = {} %0, %0
    $vgpr0 = COPY %1
"""
GOOD, BAD = FUNCTION.format("good", "G_ADD"), FUNCTION.format("bad", "G_SDIV")


@pytest.fixture
def saved(tmp_path):
    def save(text, name="in.mir"):
        (tmp_path / name).write_text(text)
        return str(tmp_path / name)

    return save


def test_verify_fails_unless_every_function_is_equal(saved, capfd):
    assert main(["verify", saved(GOOD), "--cpu", "gfx900"]) == 0
    assert main(["verify", saved(GOOD + BAD), "--cpu", "gfx900"]) == 1
    assert main(["verify", saved(GOOD + BAD), saved(GOOD, "after.mir"), "--cpu", "gfx900"]) == 1
    assert capfd.readouterr().out.count("1 equal, 0 different, 1 unsupported") == 2


@needs_llvm
def test_diff_fails_when_our_side_does(saved):
    assert main(["diff", saved(GOOD), "--cpu", "gfx900"]) == 0
    assert main(["diff", saved(GOOD + BAD), "--cpu", "gfx900"]) == 1


@pytest.mark.parametrize("text", ["# nothing\n", "---\n...\n", "--- |\n  @g = global i32 0\n...\n"])
def test_select_refuses_a_file_with_no_functions_and_keeps_the_output(saved, tmp_path, capfd, text):
    assert main(["select", saved(text), "--cpu", "gfx900", "-o", saved("earlier", "out")]) == 2
    assert "has no functions" in capfd.readouterr().err
    assert (tmp_path / "out").read_text() == "earlier"


def test_amdgpu_llc_checks_its_result_unasked(saved, capfd):
    divergent_to_scalar = GOOD.replace("$vgpr0 = COPY %1", "$sgpr0 = COPY %1")
    assert llc.main([saved(divergent_to_scalar), "-mcpu=fiji", "-run-pass=instruction-select"]) == 1
    assert "is needed in a scalar register" in capfd.readouterr().err
