"""Both commands end cleanly, and lose nothing, whatever happens to their files and streams."""

import os
import shlex
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest

from amdgpu_isel import limits, tables
from amdgpu_isel.cli import llc, main

ROOT = Path(__file__).parents[2]
KERNEL = """\
name: f
legalized: true
regBankSelected: true
body: |
  bb.0:
    S_ENDPGM 0
"""
COMMANDS = {
    "llc": (llc, ["-mcpu=gfx900", "-run-pass=instruction-select"]),
    "main": (main, ["select", "--cpu=gfx900"]),
}
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and ulimit")


@pytest.fixture(params=COMMANDS)
def command(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in.mir").write_text(KERNEL)
    Path("old.mir").write_text("old")
    yield COMMANDS[request.param]
    assert Path("in.mir").read_text() == KERNEL
    assert Path("old.mir").read_text() == "old"
    assert not list(tmp_path.glob(".*"))


def in_shell(command, tail, before="", prelude="pass", **streams):
    module, flags = command
    script = f"import os, sys; from {module.__name__} import main; {prelude}; sys.exit(main())"
    line = f"{before}\n{shlex.join([sys.executable, '-B', '-c', script, *flags])} {tail}"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        line, shell=True, env=environment, stderr=subprocess.PIPE, text=True, **streams
    )
    assert done.returncode in (1, 2)
    return done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent.mir -o old.mir", "absent.mir: No such file"),
        ("/dev/null -o old.mir", "/dev/null: the file is empty"),
        ("/dev/zero -o old.mir", "/dev/zero: larger than the limit"),
        ("in.mir -o /dev/full", "/dev/full: No space left"),
        ("in.mir -o .", ".: Is a directory"),
        ("in.mir -o absent/out.mir", "absent/out.mir: No such file"),
        ("in.mir -o ./in.mir", "is an input"),
        ("in.mir -o soft.mir", "is an input"),
        ("in.mir -o hard.mir", "is an input"),
    ],
)
def test_a_bad_path_is_named(command, capfd, arguments, message):
    os.symlink("in.mir", "soft.mir")
    os.link("in.mir", "hard.mir")
    module, flags = command
    assert module.main([*flags, *arguments.split()]) in (1, 2)
    assert message in capfd.readouterr().err


@pytest.mark.parametrize(
    ("before", "tail", "message"),
    [
        ("", "in.mir >/dev/full", "standard output: No space left on device"),
        ("", "in.mir >&-", "standard output: Bad file descriptor"),
        ("", "- <&-", "<stdin>: Bad file descriptor"),
        ("", "- -o in.mir <in.mir", "in.mir is an input, and writing to it would destroy it"),
        ("ulimit -f 0", "in.mir -o old.mir", "old.mir: File too large"),
    ],
)
def test_a_bad_stream_gets_one_line(command, before, tail, message):
    (line,) = in_shell(command, tail, before).splitlines()
    assert line.endswith(message)


def test_a_closed_pipe_ends_in_silence(command):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as pipe:
        assert in_shell(command, "in.mir", stdout=pipe) == ""


def test_an_unwritable_folder_is_named(command, tmp_path):
    # Root may write anywhere. A first run imports what an ordinary user might be unable to read.
    prelude = "main([*sys.argv[1:-1], os.devnull]); os.getuid() or os.setuid(65534)"
    tmp_path.chmod(0o555)
    try:
        assert "old.mir: Permission denied" in in_shell(command, "in.mir -o old.mir", "", prelude)
    finally:
        tmp_path.chmod(0o755)


def test_a_file_past_the_limit_is_refused_unread(command):
    with open("huge.mir", "wb") as file:
        file.truncate(limits.FILE_BYTES << 8)
    assert "larger than the limit" in in_shell(command, "huge.mir", f"ulimit -v {1 << 20}")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """The folder of cache entries, for a table `t.yaml` that holds [1]."""
    (tmp_path / "t.yaml").write_text("[1]")
    monkeypatch.setattr(tables, "DATA", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Path(tables.cache_folder(), "tables")


def test_the_cache_follows_an_edited_table(cache, tmp_path):
    assert tables.load("t.yaml") == [1]
    (tmp_path / "t.yaml").write_text("[2]")
    assert tables.load("t.yaml") == [2]


def test_a_corrupt_cache_entry_is_replaced(cache):
    tables.load("t.yaml")
    (entry,) = cache.iterdir()
    good = entry.read_bytes()
    for bad in b"", good[:-1], good[:-1] + b"\7", bytes(len(good)):
        entry.write_bytes(bad)
        assert tables.load("t.yaml") == [1]
        assert entry.read_bytes() == good


def test_tables_load_where_no_cache_can_be_written(cache, tmp_path):
    (tmp_path / "cache").write_text("a file, so that not even root can make the folder")
    assert tables.load("t.yaml") == [1]


def test_tables_load_without_a_home(cache, tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.delenv("HOME", raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    monkeypatch.chdir(tmp_path)
    assert tables.load("t.yaml") == [1]
    assert os.listdir() == ["t.yaml"]


def test_first_runs_may_race_for_the_cache(cache):
    with ProcessPoolExecutor(4, get_context("fork")) as pool:
        assert list(pool.map(tables.load, ["t.yaml"] * 8)) == [[1]] * 8
    assert len(list(cache.iterdir())) == 1
