"""Rule sets, the driver and the artifact combiner, under rules of a user's own."""

import re

import pytest

from amdgpu_isel.errors import CompileError
from amdgpu_isel.legalize import Action, Decision, Legalizer, Query, RuleSet, mutations
from amdgpu_isel.legalize.artifacts import ARTIFACTS
from amdgpu_isel.legalize.value_finder import find_value
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir import parse
from amdgpu_isel.mir.types import parse_type, s16, s32, s64, v2s16


def function(body):
    lines = "".join(f"    {line.strip()}\n" for line in body.strip().splitlines())
    return parse(f"---\nname: f\nbody: |\n  bb.0:\n{lines}...\n")["f"]


def permissive():
    rules = RuleSet()
    rules.on(*ARTIFACTS, op.G_CONSTANT, op.G_IMPLICIT_DEF, op.G_AND, op.G_MUL, op.G_ADD).legal()
    return rules


def legalized(body, rules=None):
    """The instructions, without their types."""
    subject = function(body)
    Legalizer(subject, rules or permissive()).run()
    return [re.sub(r":_|\([^()]*\)", "", str(instr)) for instr in subject.instructions()]


@pytest.mark.parametrize(
    ("ty", "action", "new"),
    [
        ("s32", Action.LEGAL, None),
        ("s7", Action.WIDEN_SCALAR, "s16"),
        ("s24", Action.WIDEN_SCALAR, "s32"),
        ("s96", Action.NARROW_SCALAR, "s64"),
        ("s64", Action.LOWER, None),
        ("<3 x s16>", Action.MORE_ELEMENTS, "<4 x s16>"),
        ("<4 x s16>", Action.FEWER_ELEMENTS, "<2 x s16>"),
        ("<3 x s32>", Action.FEWER_ELEMENTS, "s32"),
        ("p1", Action.UNSUPPORTED, None),
    ],
)
def test_the_first_rule_that_applies_decides(ty, action, new):
    rules = RuleSet()
    add = rules.on(op.G_ADD).legal_for([s16, s32, v2s16]).clamp_scalar(0, s16, s64)
    add.widen_scalar_to_next_pow2(0).max_elements_strict(0, v2s16).scalarize(0).lower_for([s64])
    decision = rules.decide(Query(op.G_ADD, (parse_type(ty),)))
    assert decision == Decision(action, 0, new and parse_type(new))


def test_a_later_rule_is_not_hidden_by_a_cached_decision():
    rules = RuleSet()
    add = rules.on(op.G_ADD).legal_for([s32])
    assert not rules.is_supported(op.G_ADD, s64)
    add.libcall()
    assert rules.action(op.G_ADD, s64) is Action.LIBCALL


ADD = """
    %0:_(s64) = COPY $vgpr0_vgpr1
    %1:_(s64) = G_ADD %0, %0
    $vgpr0_vgpr1 = COPY %1
"""


def test_an_instruction_without_a_rule_is_named():
    with pytest.raises(CompileError, match=r"G_ADD %0, %0 \(in function: f\): no rule covers"):
        legalized(ADD, RuleSet())


def test_rules_that_undo_each_other_are_stopped():
    rules = permissive()
    add = rules.on(op.G_ADD)
    add.custom(lambda b, instr: b.build(op.G_SUB, instr.defs[0], *instr.uses))
    rules.on(op.G_SUB).custom(lambda b, instr: instr.update(op.G_ADD))
    with pytest.raises(CompileError, match="keep rewriting"):
        legalized(ADD, rules)


def test_rules_that_multiply_instructions_for_ever_are_stopped():
    rules = permissive()
    rules.on(op.G_AND).narrow_scalar_for([s64], mutations.change_to(0, s32)).min_scalar(0, s64)
    with pytest.raises(CompileError, match="keep rewriting"):
        legalized(ADD.replace("G_ADD", "G_AND"), rules)


def test_the_builder_folds_constants_and_reuses_expressions():
    def square_twice(b, instr):
        squares = [b.apply(op.G_MUL, instr.uses[0], instr.uses[0]) for _ in range(2)]
        six = b.apply_constant(op.G_MUL, b.constant(s64, 2), 3)
        b.build(op.G_AND, instr.defs[0], b.apply(op.G_AND, *squares), six)

    rules = permissive()
    rules.on(op.G_ADD).custom(square_twice)
    opcodes = [re.findall(r"G_\w+.*|$", line)[0] for line in legalized(ADD, rules)[1:4]]
    assert opcodes[:2] == ["G_MUL %0, %0", "G_CONSTANT i64 6"]
    assert re.fullmatch(r"G_AND (%\d+), \1", opcodes[2])


INSERT = """
    %wide:_(s64) = COPY $vgpr0_vgpr1
    %y:_(s32) = COPY $vgpr2
    %x:_(s32) = {definition}
    %both:_(s64) = G_INSERT %wide, %x, {offset}
    %low:_(s32), %high:_(s32) = G_UNMERGE_VALUES %both
    $vgpr0 = COPY %low
"""


@pytest.mark.parametrize("definition", ["G_MUL %y, %y", "COPY $vgpr3", "G_TRUNC %wide"])
def test_unmerging_an_insert_yields_what_was_inserted(definition):
    lines = legalized(INSERT.format(definition=definition, offset=0))
    assert lines[-2:] == [f"%x = {definition}", "$vgpr0 = COPY %x"]


def test_a_range_that_straddles_an_insert_is_left_alone():
    lines = legalized(INSERT.format(definition="COPY %y", offset=16))
    assert lines[-2:] == ["%low, %high = G_UNMERGE_VALUES %both", "$vgpr0 = COPY %low"]


def test_the_value_finder_looks_through_each_kind_of_artifact():
    subject = function("""
        %a:_(s32) = COPY $vgpr0
        %b:_(s32) = COPY $vgpr1
        %other:_(<2 x s32>) = COPY $vgpr2_vgpr3
        %built:_(<2 x s32>) = G_BUILD_VECTOR %a, %b
        %joined:_(<4 x s32>) = G_CONCAT_VECTORS %other, %built
        %changed:_(<4 x s32>) = G_INSERT %joined, %b, 0
        %first:_(<2 x s32>), %second:_(<2 x s32>) = G_UNMERGE_VALUES %changed
    """)
    regs = {reg.text: reg for reg in subject.registers}
    legalizer = Legalizer(subject, permissive())
    for name, start, bits, expected in (
        ("%second", 0, 32, "%a"),
        ("%second", 32, 32, "%b"),
        ("%second", 0, 64, "%built"),
        ("%first", 0, 32, "%b"),
        ("%joined", 0, 64, "%other"),
        ("%first", 32, 32, None),
        ("%joined", 32, 64, None),
    ):
        assert find_value(legalizer, regs[name], start, bits) is regs.get(expected)


def test_a_long_chain_of_artifacts_folds_away():
    length = 1500
    links = "".join(
        f"%t{n}:_(s8) = G_TRUNC %v{n}\n%c{n}:_(s8) = COPY %t{n}\n"
        f"%v{n + 1}:_(s32) = G_ANYEXT %c{n}\n$vgpr0 = COPY %v{n + 1}\n"
        for n in range(length)
    )
    lines = legalized(f"%v0:_(s32) = COPY $vgpr0\n{links}")
    assert lines[1:] == ["$vgpr0 = COPY %v0"] * length
