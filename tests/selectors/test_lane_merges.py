"""A merge of lane masks is as short as its inputs allow, and gives each lane the same."""

import re

import pytest

from amdgpu_isel import Options, parse, select
from amdgpu_isel.interpret import check

BRANCH = """
name: f
body: |
  bb.0:
    successors: %bb.1, %bb.2
    liveins: $vgpr0, $vgpr1
    %a:_(s32) = COPY $vgpr0
    %b:_(s32) = COPY $vgpr1
    %true:_(s1) = G_CONSTANT i1 true
    %false:_(s1) = G_CONSTANT i1 false
    %below:_(s1) = G_ICMP intpred(ult), %a, %b
    %less:_(s1) = G_ICMP intpred(slt), %a, %b
    %taken:_(s1), %saved:_(s64) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.if), %less(s1)
    G_BRCOND %taken, %bb.1
    G_BR %bb.2
  bb.1:
    successors: %bb.2
    %sum:_(s32) = G_ADD %a, %b
    %carried:_(s1) = G_ICMP intpred(ult), %sum, %b
  bb.2:
    %flag:_(s1) = G_PHI %{old}, %bb.0, %{new}, %bb.1
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %saved(s64)
    %result:_(s32) = G_SELECT %flag, %a, %b
    $vgpr0 = COPY %result
    SI_RETURN implicit $vgpr0
"""


@pytest.mark.parametrize(
    ("old", "new", "logic"),
    [
        ("false", "true", []),
        ("false", "carried", []),
        ("false", "below", ["AND"]),
        ("true", "carried", ["ORN2"]),
        ("below", "true", ["OR"]),
        ("below", "false", ["ANDN2"]),
        ("below", "carried", ["ANDN2", "OR"]),
    ],
)
def test_merge(old, new, logic):
    def operations(function):
        return re.findall(r"S_(AND|ANDN2|OR|ORN2)_B64", str(function))

    before = parse(BRANCH.format(old=old, new=new))["f"]
    after = select(before, "gfx900")
    assert operations(after) == logic
    assert len(operations(select(before, "gfx900", Options(like_llc=True)))) == 3
    assert check(before, after, "gfx900")
