"""`amdgpu-isel select` and `targets`."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from amdgpu_isel.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"
SAXPY = (EXAMPLES / "saxpy.mir").read_text()


@pytest.fixture
def isel(capfd):
    return lambda *words: (main(list(map(str, words))), *capfd.readouterr())


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in/deep").mkdir(parents=True)
    for name in ("a.mir", "b.mir", "deep/a.mir"):
        (tmp_path / "in" / name).write_text(SAXPY.replace("4096", str(4 * len(name))))
    return tmp_path / "in"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.mir")}


def test_the_target_comes_from_the_flags_or_else_from_the_file(isel, tmp_path):
    path = tmp_path / "k.mir"
    path.write_text(SAXPY)
    assert "give --cpu" in isel("select", path)[2]
    path.write_text("# RUN: llc -mtriple=amdgcn -mcpu=tahiti -run-pass=none\n" + SAXPY)
    assert "BUFFER_LOAD_DWORD" in isel("select", path)[1]
    path.write_text(SAXPY.replace("%a) {", '%a) "target-cpu"="fiji" {'))
    assert "FLAT_LOAD_DWORD" in isel("select", path)[1]
    retargeted = isel("select", path, "--cpu", "gfx1200")[1]
    assert "GLOBAL_LOAD_DWORD" in retargeted
    assert '"target-cpu"="gfx1200"' in retargeted


def test_the_output_does_not_depend_on_the_number_of_processes(isel, folder, tmp_path):
    for jobs in (1, 2):
        arguments = ["--cpu", "gfx900", "-j", jobs, "--out-dir", tmp_path / f"out{jobs}"]
        assert isel("select", folder, *arguments) == (0, "", "")
    assert contents(tmp_path / "out1") == contents(tmp_path / "out2")
    assert contents(tmp_path / "out1").keys() == contents(folder).keys()


@pytest.mark.parametrize(
    ("replacement", "status", "message"),
    [("G_FATAN2 %a, %x_value", 1, "(in function: saxpy)"), ("G_FNA %a", 2, "b.mir:37:")],
)
def test_a_bad_file_fails_alone(isel, folder, tmp_path, replacement, status, message):
    (folder / "b.mir").write_text(SAXPY.replace("G_FMA %a, %x_value, %y_value", replacement))
    result = isel("select", folder, "--cpu", "gfx900", "-j", 2, "--out-dir", tmp_path / "out")
    assert result[0] == status
    assert message in result[2]
    assert sorted(contents(tmp_path / "out")) == ["a.mir", "deep/a.mir"]


def test_no_output_replaces_an_input_or_another_output(isel, folder, tmp_path):
    before = contents(folder)
    assert "is an input" in isel("select", folder, "--cpu", "fiji", "--out-dir", folder)[2]
    both = [folder / "a.mir", folder / "deep/a.mir"]
    assert "would both be written" in isel("select", *both, "--out-dir", tmp_path / "out")[2]
    assert contents(folder) == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
def test_an_interrupt_leaves_no_partial_file_and_no_worker(tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(2000):
        (tmp_path / f"in/{number}.mir").write_text(SAXPY)
    script = """
import signal, sys
from amdgpu_isel.cli.main import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
sys.exit(main())
"""
    arguments = [
        "select",
        tmp_path / "in",
        "--cpu",
        "gfx900",
        "-j",
        "2",
        "--out-dir",
        tmp_path / "out",
    ]
    command = [sys.executable, "-c", script, *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        while process.poll() is None and not any(tmp_path.glob("out/*.mir")):
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate()[1] == b""
    assert process.returncode == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    assert all(path.read_text().endswith("\n...\n") for path in (tmp_path / "out").iterdir())


def test_targets_lists_chips_and_shows_ranges(isel):
    assert "gfx1201" in isel("targets")[1]
    assert "-2048..2047" in isel("targets", "gfx1010")[1]
    assert isel("targets", "gfx101")[0] == 2
