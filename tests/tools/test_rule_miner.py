"""The miner counts trees, and prints only what is cheaper and proved."""

import sys
from pathlib import Path

import pytest

from amdgpu_isel import subtarget
from amdgpu_isel.mir.operands import int_predicate
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s32
from support.combine_notation import function_of

pytest.importorskip("z3")
sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))

from rule_miner.__main__ import proved_rule
from rule_miner.search import cheaper_forms
from rule_miner.trees import Node, present_cost, trees_in

CHIP = subtarget("gfx1030")


def only_tree(text):
    (tree,) = trees_in(function_of(text, s32, VGPR), 2)
    return tree


def test_a_value_with_another_reader_ends_a_tree():
    assert only_tree("sub(d, add(x := xor(a, b), 1)), x") == Node(
        "G_SUB", ("a", Node("G_ADD", ("b", 1)))
    )


def test_two_instructions_become_one():
    tree = only_tree("sub(a, add(b, 1))")
    assert present_cost(tree, CHIP) == 2
    assert proved_rule(tree, CHIP, 2).endswith("M.V_XAD_U32_e64(b, -1, a))")


def test_a_form_that_only_the_samples_agree_with_is_not_printed():
    """It is zero for all but one value of `a`, which is near none of its constants."""
    test = Node("G_ICMP", (int_predicate("eq"), Node("G_MUL", ("a", 0x1234567)), 77))
    tree = Node("G_SELECT", (test, 1, 0))
    assert next(cheaper_forms(tree, CHIP, 2))
    assert proved_rule(tree, CHIP, 2) is None
