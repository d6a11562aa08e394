"""How a chip, a triple and a feature string make a subtarget."""

import doctest
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from amdgpu_isel.errors import TargetError
from amdgpu_isel.targets import builtin_catalog, load_subtargets, subtarget

ROOT = Path(__file__).parents[2]
HSA = "amdgcn-amd-amdhsa"


@pytest.mark.parametrize(
    ("cpu", "features", "triple", "feature", "expected"),
    [
        ("hawaii", "", "amdgcn--", "flat-for-global", False),
        ("hawaii", "", HSA, "flat-for-global", True),
        ("hawaii", "-flat-for-global", HSA, "flat-for-global", False),
        ("tahiti", "", HSA, "flat-for-global", False),
        ("fiji", "", "amdgcn--", "flat-for-global", True),
        ("", "", "amdgcn", "flat-address-space", False),
        ("", "", "amdgcn--amdhsa", "usable-ds-offset", True),
        ("tahiti", "", "amdgcn--", "use-ds128", False),
        ("hawaii", "", "amdgcn--", "use-ds128", True),
        ("hawaii", "-enable-ds128", "amdgcn--", "use-ds128", False),
        ("gfx900", "", HSA, "unaligned-ds-access-enabled", True),
        ("gfx900", "", "amdgcn-mesa-mesa3d", "unaligned-ds-access-enabled", False),
        ("gfx900", "", HSA, "d16-preserves-unused-bits", True),
        ("gfx906", "", HSA, "d16-preserves-unused-bits", False),
        ("gfx906", "-sramecc", HSA, "d16-preserves-unused-bits", True),
        ("gfx1030", "+xnack", HSA, "xnack-enabled", False),
        ("gfx1010", "+cumode", HSA, "lds-misaligned-bug-in-effect", False),
        ("gfx1100", "", HSA, "use-real-true16", True),
        ("gfx1100", "-real-true16", HSA, "use-fake-true16", True),
        ("gfx1200", "", HSA, "use-real-true16", False),
        ("fiji", "+enable-flat-scratch", HSA, "flat-scratch-enabled", False),
        ("gfx900", "enable-flat-scratch", HSA, "flat-scratch-enabled", True),
        ("fiji", "", HSA, "use-vgpr-index-mode", False),
        ("fiji", "+prefer-vgpr-index-mode", HSA, "use-vgpr-index-mode", True),
        ("gfx942", "+gfx950-insts", HSA, "permlane32-swap", True),
        ("gfx950", "-permlane32-swap", HSA, "gfx950-insts", False),
        ("gfx900", "-dpp", "amdgcn--", "lds-needs-m0", True),
        ("", "+gfx9", "amdgcn--", "lds-needs-m0", False),
    ],
)
def test_features(cpu, features, triple, feature, expected):
    assert subtarget(cpu, features, triple).has(feature) is expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gfx1300"], "unknown chip 'gfx1300'; did you mean gfx1"),
        (["Tahiti"], "did you mean tahiti"),
        (["gfx900", "+xnak"], "unknown feature 'xnak'; did you mean xnack"),
        (["gfx900", "+use-ds128"], "follows from"),
        (["gfx1030", "+wavefrontsize32,+wavefrontsize64"], "cannot both be on"),
        (["gfx900", "", "r600--"], "must be amdgcn"),
    ],
)
def test_bad_names(arguments, message):
    with pytest.raises(TargetError, match=message):
        subtarget(*arguments)


def test_a_misspelt_question_is_an_error():
    with pytest.raises(TargetError, match="did you mean addr64"):
        subtarget("tahiti").has("adr64")
    with pytest.raises(TargetError, match="no address mode 'global'"):
        subtarget("tahiti").legal_offsets("global", 0)


def test_function_attributes_pick_the_chip_and_the_command_line_has_the_last_word():
    adjusted = subtarget("gfx900", "-xnack", HSA).adjusted("gfx1010", "+xnack,+wavefrontsize64")
    assert (adjusted.name, adjusted.wave_size, adjusted.os) == ("gfx1010", 64, "amdhsa")
    assert not adjusted.has("xnack-enabled")
    assert subtarget().adjusted() is subtarget()


def test_subtargets_are_shared_and_immutable():
    chip = subtarget("gfx90a", "+xnack")
    assert pickle.loads(pickle.dumps(chip)) is chip
    assert pickle.loads(pickle.dumps(builtin_catalog())) is builtin_catalog()
    with pytest.raises(AttributeError):
        chip.wave_size = 32


def test_a_chip_from_a_file_can_go_to_another_process():
    chip = load_subtargets(ROOT / "examples/new_chip.yaml").subtarget("kestrel")
    copy = pickle.loads(pickle.dumps(chip))
    assert copy.features == chip.features
    assert copy.adjusted(features="-negative-global-offset-bug").legal_offsets("global", -32768)
    assert pickle.loads(pickle.dumps(chip.address_modes["global"])).folded.lowest == -4096


def test_single_values_need_no_heavy_import():
    script = """
import sys
from amdgpu_isel.targets import subtarget
from amdgpu_isel.targets.answers import Answers
answers = Answers(subtarget("gfx900"))
print(answers.encoded_offset("global", -8), answers.split("flat", 4100), answers.is_inline(65, 32))
print({"numpy", "attrs"} & sys.modules.keys())
"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert output == "-8 (4, 4096) False\nset()\n"


def test_the_manual_page(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, attempted = doctest.testfile("docs/subtargets.md", module_relative=False)
    assert attempted and not failed
