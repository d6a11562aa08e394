"""No spelling of a path gets a command to destroy a file."""

import shutil
from pathlib import Path

import pytest

from amdgpu_isel.cli.main import main
from amdgpu_isel.errors import Error
from amdgpu_isel.match.record import read_record, record_text

SAXPY = Path(__file__).parents[2] / "examples/saxpy.mir"


@pytest.mark.parametrize("where", ["--out-dir=new/..", "-onew/../k.mir", "-ok.mir/"])
def test_an_input_is_known_through_a_folder_that_is_not_there(tmp_path, monkeypatch, where):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAXPY, "k.mir")
    assert main(["select", "k.mir", "--cpu", "gfx900", where]) == 2
    assert Path("k.mir").read_text() == SAXPY.read_text()


def test_an_open_descriptor_is_added_to(tmp_path):
    with open(tmp_path / "log", "a") as log:
        print("earlier", file=log, flush=True)
        assert main(["select", str(SAXPY), "--cpu", "gfx900", "-o", f"/dev/fd/{log.fileno()}"]) == 0
    assert (tmp_path / "log").read_text().startswith("earlier\n--- |")


@pytest.mark.parametrize("text", ["numpy\nrich\n", "# notes\n"])
def test_only_a_record_of_verdicts_is_taken_for_one(tmp_path, text):
    path = tmp_path / "file"
    path.write_text(record_text({"0123abcd": "proved"}), newline="\r\n")
    assert read_record(str(path)) == {"0123abcd": "proved"}
    path.write_text(text)
    with pytest.raises(Error, match="is no record of verdicts"):
        read_record(str(path))
