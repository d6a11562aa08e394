"""`amdgpu-isel explain` and `compare`, and their page."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from amdgpu_isel.cli.main import main
from support.llvm import needs_llvm

EXAMPLES = Path(__file__).parents[2] / "examples"
SAXPY = EXAMPLES / "saxpy.mir"

PACKED_ADD = """---
name: {name}
legalized: true
regBankSelected: true
body: |
  bb.0:
    %0:vgpr(<2 x s32>) = COPY $vgpr0_vgpr1
    %1:vgpr(<2 x s32>) = G_FADD %0, %0
    $vgpr0_vgpr1 = COPY %1
...
"""


@pytest.fixture
def isel(capfd):
    return lambda *words: (main(list(map(str, words))), *capfd.readouterr())


@pytest.fixture
def partly_failing(tmp_path):
    path = tmp_path / "two.mir"
    add = PACKED_ADD.format(name="add")
    path.write_text(add + PACKED_ADD.format(name="freeze").replace("FADD %0,", "FREEZE"))
    return path


def test_explain_names_the_rule_the_folds_and_the_range(isel):
    status, out, _ = isel("explain", SAXPY, "--cpu", "gfx1010", "--function", "saxpy")
    assert status == 0
    assert re.search(r"rule +global_access \(amdgpu_isel/selectors/rules/memory.py:\d+\)", out)
    assert "folded  into %y = G_LOAD" in out
    assert "4096 is outside gfx1010's global range -2048..2047; costs 2 scalar adds" in out


def test_a_failure_leaves_the_other_functions_explained(isel, partly_failing):
    status, out, _ = isel("explain", partly_failing, "--cpu", "gfx900")
    assert status == 1
    assert re.search(r"nearest V_PK_ADD_F32 .*: gfx900 lacks .*packed-fp32-ops", out)
    assert "freeze on gfx900: 0 scalar" in out

    status, out, _ = isel("explain", partly_failing, "--cpu", "gfx900", "--json")
    failed, explained = json.loads(out)
    assert status == 1
    assert failed["failure"]["nearest"][0]["rule"]["name"] == "V_PK_ADD_F32"
    assert [step["fate"] for step in explained["steps"]] == ["selected"] * 3


def test_compare_shows_counts_offsets_and_code(isel):
    status, out, _ = isel("compare", SAXPY, "--cpus", "gfx900,gfx1200")
    assert status == 0
    assert re.search(r"memory +6 +6\n", out)
    assert re.search(r"global offset 4096 +out of range +folds\n", out)
    assert re.search(r"G_STORE .* GLOBAL_STORE_DWORD_SADDR .* GLOBAL_STORE_DWORD_SADDR ", out)


def test_compare_shows_a_chip_that_fails(isel, partly_failing, tmp_path):
    page = tmp_path / "page.html"
    status, out, _ = isel("compare", partly_failing, "--cpus", "gfx900,gfx90a")
    assert status == 1
    assert re.search(r"vector +fails +1\n", out)
    assert "add on gfx900: cannot select" in out
    assert isel("compare", partly_failing, "--cpus", "gfx900,gfx90a", "--html", page)[0] == 1
    assert "gfx900 cannot select" in page.read_text()
    assert "%1 = V_PK_ADD_F32" in page.read_text()
    assert "The input is legalized already" in page.read_text()


def test_a_page_comes_with_totals_and_the_functions_that_fail(isel, partly_failing, tmp_path):
    page = tmp_path / "page.html"
    status, out, _ = isel("compare", partly_failing, "--cpus", "gfx803,gfx900", "--html", page)
    assert status == 1
    assert out.startswith("In 1 of 2 functions\n")
    assert "1 of 2 functions fails:\n  add on every chip: cannot select: %1:" in out
    assert out.endswith(f"no rule matches\nWrote {page}\n")
    assert '<a href="#function-1">add</a>' in page.read_text().partition("These fail:")[2]


def test_compare_says_when_the_input_is_selected_already(isel, tmp_path):
    isel("select", SAXPY, "--cpu", "gfx900", "-o", tmp_path / "done.mir")
    assert (
        "selected already" in isel("compare", tmp_path / "done.mir", "--cpus", "gfx900,gfx906")[1]
    )


def test_compare_reads_a_pipe_once():
    script = "import sys; from amdgpu_isel.cli.main import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "compare", "-", "--cpus", "gfx900,gfx1200", "--json"]
    done = subprocess.run(command, input=SAXPY.read_bytes(), capture_output=True, check=True)
    (comparison,) = json.loads(done.stdout)
    assert [chip["cpu"] for chip in comparison["chips"]] == ["gfx900", "gfx1200"]
    assert [offset["offset"] for offset in comparison["offsets"]] == [4096]


@needs_llvm
def test_compare_compiles_opencl_for_each_chip(isel):
    status, out, _ = isel("compare", EXAMPLES / "blur.cl", "--cpus", "tahiti,gfx1200", "--json")
    (comparison,) = json.loads(out)
    assert status == 0
    assert [chip["cpu"] for chip in comparison["chips"]] == ["tahiti", "gfx1200"]
    assert all(chip["counts"]["memory"] for chip in comparison["chips"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["explain", SAXPY], "give --cpu"),
        (["explain", SAXPY, "--cpu", "gfx900", "--function", "saxpi"], "did you mean saxpy"),
        (["explain", SAXPY, "--cpu", "gfx900", "--json", "--html", "-"], "cannot both"),
        (["compare", SAXPY, "--cpus", "gfx900,gfx9000"], "gfx9000"),
        (["compare", SAXPY, "--cpus", ","], "give --cpus or --llc"),
    ],
)
def test_bad_usage_is_one_message(isel, words, message):
    status, out, err = isel(*words)
    assert (status, out) == (2, "")
    assert message in err


def test_the_page_never_replaces_the_input(isel, partly_failing):
    before = partly_failing.read_text()
    assert isel("explain", partly_failing, "--cpu", "gfx90a", "--html", partly_failing)[0] == 2
    assert partly_failing.read_text() == before


def test_names_stay_text(isel, tmp_path):
    path = tmp_path / "<i>.mir"
    path.write_text(PACKED_ADD.format(name="'[red]<img src=x>\x1b[2J'"))
    out = isel("explain", path, "--cpu", "gfx90a")[1]
    assert "[red]<img src=x>\\x1b[2J on gfx90a" in out
    page = isel("explain", path, "--cpu", "gfx90a", "--html", "-")[1]
    assert "&lt;img src=x&gt;" in page
    assert "<img" not in page
    assert "<i>" not in page


def test_the_page_draws_offsets_against_ranges_and_fetches_nothing(isel):
    page = isel("compare", SAXPY, "--cpus", "gfx900,gfx1200", "--html", "-")[1]
    assert not re.search(r"https?:|src=|url\(|<link", page)
    narrow, wide = re.findall(r"<g .*?</g>", page, re.DOTALL)[:2]

    def end(bar):
        return sum(map(float, re.search(r'<rect x="(.*?)" .*? width="(.*?)"', bar).groups()))

    cross = float(re.search(r'<path d="M(\S+)', narrow)[1])
    dot = float(re.search(r'<circle cx="(.*?)"', wide)[1])
    assert cross == dot == pytest.approx(end(narrow), abs=0.2)
    assert dot < end(wide)


@needs_llvm
@pytest.mark.parametrize("command", [["explain", "--cpu"], ["compare", "--cpus"]])
def test_a_page_never_replaces_a_source_that_it_quotes(isel, tmp_path, command):
    folder = shutil.copytree(EXAMPLES / "slow_kernel", tmp_path / "kernel")
    source = folder / "rows.py"
    text = source.read_text()
    status, _, message = isel(*command, "gfx942", folder / "slow.ll", "--html", source)
    assert (status, source.read_text()) == (2, text) and "would destroy it" in message
