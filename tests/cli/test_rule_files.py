"""`--rules` and `-load`."""

from pathlib import Path

import pytest

from amdgpu_isel.cli import llc
from amdgpu_isel.cli.main import main

UNSOUND = str(Path(__file__).parents[2] / "examples" / "unsound_shifts.py")
SHIFTS = """\
name: f
body: |
  bb.0:
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = COPY $vgpr1
    %2:_(s32) = G_CONSTANT i32 3
    %3:_(s32) = G_USHLSAT %0, %2
    %4:_(s32) = G_XOR %3, %1
    %5:_(s32) = G_USHLSAT %4, %2
    $vgpr0 = COPY %5
"""
TWO_SETS = """\
from amdgpu_isel.mir.types import s32
from amdgpu_isel.rules import VGPR, Combines, G, M, SelectionRules, variables

a, b = variables("a b")
combines, selections = Combines(), SelectionRules()
combines.combine(G.XOR(a, b), G.OR(a, b), name="as_or")
selections.rule(G.OR[s32, VGPR](a, b), M.V_MAX_U32_e64(a, b))
print("loaded")
"""


@pytest.fixture
def shifts(tmp_path):
    (tmp_path / "shifts.mir").write_text(SHIFTS)
    return str(tmp_path / "shifts.mir")


def test_load_adds_a_combine(shifts, capfd):
    flags = ["-mcpu=gfx900", "-run-pass=amdgpu-prelegalizer-combiner", shifts]
    assert llc.main(flags) == 0
    assert "i32 6" not in capfd.readouterr().out
    assert llc.main([f"-load={UNSOUND}", *flags]) == 0
    assert "i32 6" in capfd.readouterr().out


def test_verify_catches_the_unsound_example(shifts, capfd):
    assert main(["verify", shifts, "--cpu", "gfx900"]) == 0
    assert main(["verify", shifts, "--cpu", "gfx900", "--rules", UNSOUND]) == 1
    assert "f: different" in capfd.readouterr().out


@pytest.mark.parametrize("jobs", "12")
def test_every_set_of_a_file_reaches_every_worker(shifts, tmp_path, capfd, jobs):
    (tmp_path / "mine.py").write_text("\ufeff" + TWO_SETS, "utf-8", newline="\r\n")
    (tmp_path / "more.mir").write_text(SHIFTS)
    flags = ["--cpu", "gfx900", "--rules", tmp_path / "mine.py", "--out-dir", tmp_path / "out"]
    assert main([*map(str, ["select", shifts, tmp_path / "more.mir", "-j", jobs, *flags])]) == 0
    assert capfd.readouterr().out == ""
    for name in ("shifts.mir", "more.mir"):
        assert "V_MAX_U32_e64" in (tmp_path / "out" / name).read_text()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1\n", "has no SelectionRules or Combines"),
        ("x = 1\ny = z\n", "mine.py:2:5: error: NameError"),
        ("def f(:\n", "mine.py:1:7: error: SyntaxError"),
        ("raise SystemExit(0)\n", "SystemExit"),
    ],
)
def test_a_bad_file_is_bad_input(shifts, tmp_path, capfd, source, message):
    (tmp_path / "mine.py").write_text(source)
    assert main(["select", shifts, "--cpu", "gfx900", "--rules", str(tmp_path / "mine.py")]) == 2
    assert message in capfd.readouterr().err


def test_no_output_replaces_the_rules(shifts, tmp_path):
    rules = tmp_path / "mine.py"
    rules.write_text(TWO_SETS)
    assert main(["select", shifts, "--cpu", "fiji", "--rules", str(rules), "-o", str(rules)]) == 2
    assert llc.main([shifts, "-run-pass=none", f"-load={rules}", "-o", str(rules)]) == 1
    assert rules.read_text() == TWO_SETS
