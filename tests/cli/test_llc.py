"""`amdgpu-llc`, as a RUN line would use it."""

import subprocess
import sys

import pytest

from amdgpu_isel.cli.llc import main

HEAD = "---\nname: {}\nlegalized: true\nregBankSelected: true\nbody: |\n  bb.0:\n"
BODY = """\
    %0:vgpr(s32) = COPY $vgpr0
    %1:vgpr(s32) = {} %0, %0
    %2:vgpr(s32) = G_AND %1, %0
    S_ENDPGM 0, implicit %2
"""
GOOD = HEAD.format("good") + BODY.format("G_ADD")
BAD = HEAD.format("bad") + BODY.format("G_SDIV")
SELECT = ["-mcpu=gfx900", "-run-pass=instruction-select"]


@pytest.fixture
def llc(tmp_path, capfd):
    def run(text, *flags):
        (tmp_path / "in.mir").write_text(text)
        status = main([*flags, str(tmp_path / "in.mir")])
        return status, *capfd.readouterr()

    return run


@pytest.mark.parametrize(
    "flags",
    [
        SELECT,
        ["--mcpu", "gfx900", "--run-pass", "instruction-select", "-o", "-", "-O0", "-x", "mir"],
        [
            "-march=amdgcn",
            "-mcpu=gfx900",
            "-start-before=instruction-select",
            "-stop-after=instruction-select",
        ],
    ],
)
def test_flags_in_each_of_llcs_spellings(llc, flags):
    status, out, _ = llc(GOOD, *flags, "-verify-machineinstrs")
    assert status == 0
    assert "%1:vgpr_32 = V_ADD_U32_e64 %0, %0, 0, implicit $exec" in out


@pytest.mark.parametrize(
    "passes",
    ["-run-pass=amdgpu-regbankselect,amdgpu-regbanklegalize", "-run-pass=amdgpu-regbanklegalize"],
)
def test_the_newer_bank_passes_name_ours(llc, passes):
    plain = GOOD.replace("regBankSelected: true", "").replace(":vgpr", ":_")
    status, out, _ = llc(plain, "-mcpu=gfx900", "-new-reg-bank-select", passes)
    assert status == 0
    assert "%1:vgpr(s32) = G_ADD %0, %0" in out


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("-amdgpu-sroa", "'-amdgpu-sroa' is not supported"),
        ("-mcpu=gfx9000", "did you mean gfx900"),
        ("-mattr=+xnak", "did you mean xnack"),
        ("-run-pass=legaliser", "did you mean legalizer"),
    ],
)
def test_what_is_not_modelled_is_refused_by_name(llc, flag, message):
    status, out, errors = llc(GOOD, *SELECT, flag)
    assert (status, out) == (1, "")
    assert message in errors


def test_a_failure_names_the_instruction_and_leaves_the_old_output(llc, tmp_path):
    output = tmp_path / "out.mir"
    output.write_text("earlier")
    status, _, errors = llc(GOOD + BAD, *SELECT, "-o", str(output))
    assert status == 1
    assert "= G_SDIV %0, %0 (in function: bad): there is no rule for G_SDIV" in errors
    assert output.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.mir", "out.mir"]


@pytest.mark.parametrize("level", "02")
def test_without_aborting_a_failed_function_is_printed_as_far_as_it_got(llc, level):
    status, out, errors = llc(BAD + GOOD, *SELECT, f"-global-isel-abort={level}")
    _, bad, good = out.split("---\n")
    assert status == 0
    assert "failedISel:      true" in bad
    assert "G_SDIV" in bad
    assert "V_AND_B32_e64" in bad
    assert "selected:        true" in good
    assert ("fallback path for bad" in errors) == (level == "2")


def test_the_verifier_checks_the_constant_bus(llc):
    text = "name: f\nbody: |\n  bb.0:\n    $vgpr0 = V_AND_B32_e64 $sgpr0, $sgpr1, implicit $exec\n"
    assert llc(text, "-mcpu=gfx1030", "-run-pass=none", "-verify-machineinstrs")[0] == 0
    assert "constant bus" in llc(text, "-mcpu=gfx900", "-run-pass=none", "-verify-machineinstrs")[2]


def test_a_one_file_run_reads_standard_input_and_imports_no_heavy_library():
    script = f"""
import sys
from amdgpu_isel.cli.llc import main
main({SELECT})
print([name for name in ("numpy", "attrs", "yaml", "argparse") if name in sys.modules])
"""
    for _ in range(2):  # the first run may have to fill the table cache
        done = subprocess.run(
            [sys.executable, "-c", script], input=GOOD, text=True, capture_output=True
        )
    assert "V_ADD_U32_e64" in done.stdout
    assert done.stdout.endswith("[]\n")
