"""A function of one block is proved, or found different on an input that sampling misses."""

import pytest

from amdgpu_isel import parse
from amdgpu_isel.cli.main import main
from amdgpu_isel.prove import prove_function
from support.expansions import proof_of

TEXT = """
name: f
body: |
  bb.0:
    %a:_(s32) = COPY $vgpr0
    %k:_(s32) = G_CONSTANT i32 {}
    %p:_(s1) = G_ICMP intpred(eq), %a, %k
    %b:_(s32) = G_XOR %a, %k
    %c:_(s32) = G_CONSTANT i32 77
    %q:_(s1) = G_ICMP intpred(eq), %b, %c
    %r:_(s32) = G_SELECT %q, {}, %a
    $vgpr0 = COPY %r
"""


@pytest.mark.parametrize(
    ("name", "bits", "bank"),
    [("SHL", 128, "vgpr"), ("SADDO", 64, "sgpr"), ("SADDSAT", 24, "vgpr"), ("CTLZ", 64, "vgpr")],
)
def test_an_expansion_is_proved(name, bits, bank):
    assert proof_of(name, bits, bank, "gfx900", 30).is_proved


def test_a_difference_on_one_input_is_found():
    before, after = (parse(TEXT.format(0x13572468, arm))["f"] for arm in ("%a", "%k"))
    report = prove_function(before, after, "gfx900")
    assert report.verdict == "different"
    assert report.difference.inputs == {"$vgpr0": f"{0x13572468 ^ 77:#x}"}


def test_the_command_proves_what_the_passes_make(tmp_path, capsys):
    (path := tmp_path / "f.mir").write_text(TEXT.format(5, "%k"))
    assert main(["verify", "--prove", str(path), "--cpu", "gfx900"]) == 0
    assert "f: equal: proved" in capsys.readouterr().out
