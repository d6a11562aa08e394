"""Among rules of one size, the instruction table's cost decides."""

import pytest

from amdgpu_isel import Options, select
from amdgpu_isel.mir.types import s32
from amdgpu_isel.rules import VGPR, G, M, SelectionRules, variables
from support.combine_notation import function_of

a, b = variables("a b")


def selected(text, *rules, like_llc=False):
    function = function_of(text, s32, VGPR)
    function.header.set("legalized", True)
    function.header.set("regBankSelected", True)
    return str(select(function, "gfx900", Options(rules=rules, like_llc=like_llc)))


@pytest.mark.parametrize(("like_llc", "winner"), [(False, "V_LSHLREV_B32"), (True, "V_MUL_LO_U32")])
def test_the_cheaper_of_two_equals_wins(like_llc, winner):
    mine = SelectionRules()
    mine.rule(G.MUL[s32, VGPR](a, 4), M.V_MUL_LO_U32_e64(a, 4))
    mine.rule(G.MUL[s32, VGPR](a, 4), M.V_LSHLREV_B32_e64(2, a))
    assert winner in selected("mul(a, 4)", mine, like_llc=like_llc)


def test_a_users_rule_beats_a_cheaper_built_in_one():
    mine = SelectionRules()
    mine.rule(G.MUL[s32, VGPR](a, b), M.V_MUL_LO_U32_e64(b, a))
    case = "mul(lshr(a, 9), lshr(b, 9))"
    assert "V_MUL_U32_U24" in selected(case)
    assert "V_MUL_LO_U32" in selected(case, mine)
