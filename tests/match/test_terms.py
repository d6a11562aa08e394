"""Terms mean what Python's operators do, and a rule's names are checked where it is declared."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import amdgpu_isel
from amdgpu_isel import Options, RuleError
from amdgpu_isel.interpret import check
from amdgpu_isel.match import numbers
from amdgpu_isel.mir.generic import COPY
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.types import s32, s64
from amdgpu_isel.rules import (
    VGPR,
    Combines,
    G,
    M,
    SelectionRules,
    const,
    fits,
    has_one_use,
    named,
    nth,
    resize,
    variables,
)

a, b, k, typo = variables("a b k typo")
SUM = G.ADD[s32, VGPR](a, b)
POWERS = [2**n for n in range(71)]


def value_of(term, **bindings):
    return term.evaluate(None, Instr(COPY, [], []), bindings)


@settings(derandomize=True, max_examples=100)
@given(st.integers(-(2**70), 2**70), st.integers(1, 70))
def test_arithmetic_words(number, bits):
    assert value_of(numbers.signed(a, b), a=number, b=bits) == to_signed(number, bits)
    assert value_of(numbers.unsigned(a, b), a=number, b=bits) == number % 2**bits
    assert value_of(numbers.low_zeros((a | 1) << b), a=number, b=bits) == bits
    assert value_of(numbers.is_power_of_two(a), a=number) == (
        number > 0 and number.bit_count() == 1
    )


def test_a_junction_stops_as_soon_as_it_can():
    assert value_of((a != 0) & (10 // a > 1), a=0) is False
    assert value_of((a == 0) | (10 // a > 1), a=0) is True


def test_a_term_prints_as_it_is_written():
    assert repr((k + 1 < 32) & ~fits(a, 24)) == "((k + 1) < 32) & ~fits(a, 24)"


def reads_a_typo(selector, instr, typo):
    return True


@pytest.mark.parametrize(
    ("result", "clauses", "message"),
    [
        (M.V_ADD_U32_e64(a, typo), {}, "reads 'typo'"),
        (M.V_ADD_U32_e64(a, M.S_MOV_B32(typo + 1)), {}, "reads 'typo'"),
        (reads_a_typo, {}, "reads 'typo'"),
        (M.V_ADD_U32_e64(a, b), {"when": reads_a_typo}, "reads 'typo'"),
        (M.V_ADD_U32_e64(a, b), {"requires": fits(typo, 8)}, "reads 'typo'"),
        (M.V_ADD_U32_e64(a, b), {"worth": has_one_use(typo)}, "reads 'typo'"),
        (M.V_ADD_U32_e64(a, b), {"requires": has_one_use(a)}, "belongs in `worth`"),
        (M.V_ADD_U32_e64(a, b), {"requires": a + 1}, "neither true nor false"),
        (M.V_ADD_U32_e64(a, b), {"require": fits(a, 8)}, "did you mean requires"),
        (M.V_AD_U32_e64(a, b), {}, "unknown instruction V_AD_U32_e64; did you mean"),
        (M.V_ADD_U32_e64(a, b, clmp=1), {}, "not clmp"),
    ],
)
def test_a_wrong_name_is_an_error_at_the_declaration(result, clauses, message):
    with pytest.raises(RuleError, match=rf"test_terms.py:\d+: .*{re.escape(message)}"):
        SelectionRules().rule(SUM, result, **clauses)


@pytest.mark.parametrize(
    ("pattern", "result", "message"),
    [
        (G.ADD(a, b), G.SUB(a, typo), "reads 'typo'"),
        (G.ADD(a, b), G.SUB(a, reads_a_typo), "reads 'typo'"),
        (G.ADD(a, b), G.SUB(a), "takes 2 operands"),
        (G.ADD(a, b + 1), a, "is no pattern"),
    ],
)
def test_a_wrong_combine_is_an_error_at_the_declaration(pattern, result, message):
    with pytest.raises(RuleError, match=message):
        Combines().combine(pattern, result)


def test_pythons_own_and_is_refused():
    with pytest.raises(RuleError, match="join terms with &"):
        _ = 0 < k < 32


def combined(body, pattern, result, stage="prelegalizer"):
    lines = "".join(f"    {line}\n" for line in body.split("; "))
    before = amdgpu_isel.parse(
        f"name: f\nlegalized: {str(stage != 'prelegalizer').lower()}\nbody: |\n  bb.0:\n{lines}"
    )["f"]
    mine = Combines()
    mine.combine(pattern, result, bonus=9)
    passes = [f"amdgpu-{stage}-combiner"]
    after = amdgpu_isel.run_passes(before, passes, "gfx900", Options(rules=[mine]))
    assert check(before, after, "gfx900")
    return [instr.opcode.name for instr in after.instructions() if instr.opcode.name != "COPY"]


WIDE = "%0:_(s64) = COPY $vgpr0_vgpr1; %1:_(s64) = G_CONSTANT i64 32; "
WIDE += "%2:_(s64) = G_ROTL %0, %1; $vgpr0_vgpr1 = COPY %2"


def test_a_shared_node_is_built_once():
    halves = G.UNMERGE_VALUES[s32](a)
    swapped = G.MERGE_VALUES(nth(1, halves), nth(0, halves))
    assert combined(WIDE, G.ROTL[s64](a, 32), swapped) == ["G_UNMERGE_VALUES", "G_MERGE_VALUES"]


def test_after_the_legalizer_only_what_is_legal_is_built():
    opposite = G.ROTL(a, const(k)), resize(G.ZEXT, G.ROTR(a, 64 - k))
    assert "G_ROTR" in combined(WIDE, *opposite)
    assert "G_ROTR" not in combined(WIDE, *opposite, stage="postlegalizer")


def test_an_opcode_is_one_object_as_rules_compare_them_with_is():
    first = G.SHL
    assert first is G.SHL and first is not G.LSHR


CHOICE = "%0:_(s32) = COPY $vgpr0; %1:_(s32) = G_CONSTANT i32 5; %2:_(s32) = G_CONSTANT i32 9; "
CHOICE += "%3:_(s32) = G_UMIN %0, %1; %4:_(s32) = G_UMAX %3, {}; $vgpr0 = COPY %4"


@pytest.mark.parametrize(("bound", "fires"), [("%1", True), ("%2", False)])
def test_a_named_operand_that_is_mentioned_again_is_the_same_one(bound, fires):
    pattern = G.UMAX(G.UMIN(a, named(b, const(k))), b)
    mine = Combines()
    mine.combine(pattern, G.XOR(a, b), bonus=99, name="marker")
    lines = "".join(f"    {line}\n" for line in CHOICE.format(bound).split("; "))
    before = amdgpu_isel.parse(f"name: f\nbody: |\n  bb.0:\n{lines}")["f"]
    passes = ["amdgpu-prelegalizer-combiner"]
    after = amdgpu_isel.run_passes(before, passes, "gfx900", Options(rules=[mine]))
    assert ("G_XOR" in str(after)) == fires


def test_brackets_count_on_any_mention_of_a_variable():
    doubled = "%0:_(s32) = COPY $vgpr0; %1:_(s32) = G_SMULH %0, %0; $vgpr0 = COPY %1"
    assert combined(doubled, G.SMULH(a, a[s64]), 0) == ["G_SMULH"]
