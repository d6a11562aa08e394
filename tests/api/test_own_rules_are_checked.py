"""A user's rule may be wrong in ways that the built-in ones are tested against."""

import pytest

from amdgpu_isel import CompileError, Options, parse, select
from amdgpu_isel.interpret import check
from amdgpu_isel.mir.types import s32, s64
from amdgpu_isel.rules import SGPR, VGPR, G, M, SelectionRules, const, variables

a, k = variables("a k")
BANKED = """name: f
legalized: true
regBankSelected: true
body: |
  bb.0:
    %0:vgpr(s32) = COPY $vgpr0
    %1:vgpr(s32) = G_CONSTANT i32 1000
    %2:vgpr(s32) = G_ADD %0, %1
    %3:sgpr(s64) = G_CONSTANT i64 81985529216486895
    $vgpr0 = COPY %2
    $sgpr0_sgpr1 = COPY %3
"""


def only(pattern, result):
    rules = SelectionRules()
    rules.rule(pattern, result, bonus=100, needs="add-no-carry-insts")
    return rules


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        (only(G.ADD[s32, VGPR](a, const(k)), M.V_ADD_U32_e64(a, k)), "cannot take a literal"),
        (only(G.CONSTANT[s64, SGPR](k), M.S_MOV_B64(k)), "must be a plain number"),
    ],
)
def test_what_cannot_be_encoded_is_not_selected(rules, reason):
    with pytest.raises(CompileError, match=reason):
        select(parse(BANKED), "gfx900", Options(rules=[rules]))


def test_a_literal_that_the_chip_cannot_encode_is_a_difference():
    rules = only(G.ADD[s32, VGPR](a, const(k)), M.V_ADD_U32_e64(a, k))
    before = parse(BANKED)["f"]
    after = select(before, "gfx1030", Options(rules=[rules]))
    assert [check(before, after, chip).verdict for chip in ("gfx1030", "gfx900")] == [
        "equal",
        "different",
    ]
