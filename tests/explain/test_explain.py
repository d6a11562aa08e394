"""`explain` and `compare` as functions."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import amdgpu_isel
from amdgpu_isel.explain import Counts, compare, explain
from amdgpu_isel.match import G, variables
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s32
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M

ROOT = Path(__file__).parents[2]
SAXPY = amdgpu_isel.read(ROOT / "examples/saxpy.mir")["saxpy"]
GOLDEN = ROOT / "tests/golden/instruction-select"


def function(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    header = "name: f\nlegalized: true\nregBankSelected: true\n"
    return amdgpu_isel.parse(f"---\n{header}body: |\n  bb.0:\n{body}...\n")["f"]


def load(offset, space=1, flags="", bank="vgpr", result="vgpr", also=()):
    bits, source = (32, f"${bank}0") if space in (3, 5) else (64, f"${bank}0_{bank}1")
    return function(
        f"%0:{bank}(p{space}) = COPY {source}",
        f"%1:{bank}(s{bits}) = G_CONSTANT i{bits} {offset}",
        f"%2:{bank}(p{space}) = {flags} G_PTR_ADD %0, %1",
        f"%3:{result}(s32) = G_LOAD %2 :: (load (s32), addrspace {space})",
        "$vgpr0 = COPY %3",
        *also,
    )


def access(code, cpu):
    (only,) = explain(code, cpu).accesses
    return only


@pytest.mark.parametrize("cpu", ["tahiti", "gfx900", "gfx1200"])
def test_the_explained_code_is_the_selected_code(cpu):
    inputs = [path for path in sorted(GOLDEN.glob("*.mir")) if len(path.suffixes) == 1]
    explained = 0
    for each in [SAXPY, *(each for path in inputs for each in amdgpu_isel.read(path))]:
        before, explanation = str(each), explain(each, cpu)
        assert str(each) == before
        if explanation.failure:
            with pytest.raises(amdgpu_isel.CompileError):
                amdgpu_isel.select(each, cpu)
            continue
        became = [instr.text for step in explanation.steps for instr in step.became]
        assert sorted(became) == sorted(map(str, amdgpu_isel.select(each, cpu).instructions()))
        explained += 1
    assert explained > 50


def test_each_instruction_has_a_fate():
    explanation = explain(
        function(
            "%0:vgpr(s32) = COPY $vgpr0",
            "%1:vgpr(s32) = COPY %0",
            "%2:vgpr(s32) = G_FNEG %1",
            "%3:vgpr(s32) = G_FMUL %0, %0",
            "%4:vgpr(s32) = G_FADD %2, %1",
            "S_ENDPGM 0, implicit %4",
        ),
        "gfx900",
    )
    _, copy, negation, _, add, _ = steps = explanation.steps
    fates = ["selected", "selected", "folded", "dead", "selected", "kept"]
    assert [step.fate for step in steps] == fates
    assert copy.became == ()
    assert (add.folded, negation.folded_into) == ((2,), (4,))
    assert [instr.brief for instr in add.became] == ["%4 = V_ADD_F32_e64 1, %0, 0, %0, 0, 0"]
    assert "rule(" in (ROOT / add.rule.file).read_text().splitlines()[add.rule.line - 1]
    assert explanation.counts == Counts(vector=1, control=1, pseudo=1)


def test_an_add_that_is_folded_and_also_needed_is_both():
    add = explain(load(16, also=["$vgpr2_vgpr3 = COPY %2"]), "gfx900").steps[2]
    assert (add.fate, add.folded_into) == ("selected", (3,))


def test_a_rule_from_outside_the_package_is_named_with_its_place():
    rules, (a, b) = SelectionRules(), variables("a b")
    rules.rule(G.OR[s32, VGPR](a, b), M.V_OR3_B32_e64(a, b, 0), name="mine", bonus=9)
    code = function("%0:vgpr(s32) = COPY $vgpr0", "%1:vgpr(s32) = G_OR %0, %0", "$vgpr0 = COPY %1")
    rule = explain(code, "gfx900", amdgpu_isel.Options(rules=[rules])).steps[1].rule
    assert (rule.name, Path(rule.file).name) == ("mine", "test_explain.py")


@pytest.mark.parametrize(
    ("code", "cpu", "words"),
    [
        (load(2047), "gfx1010", "2047 is in gfx1010's global range -2048..2047, and folds"),
        (
            load(4096),
            "gfx1010",
            "4096 is outside gfx1010's global range -2048..2047; "
            "costs 2 vector adds and 2 vector moves; folds on gfx1200..gfx1251",
        ),
        (load(4096), "tahiti", "so it goes in an SGPR; costs 1 scalar move"),
        (load(5000, bank="sgpr"), "gfx900", "4096 goes in a VGPR and 904 folds; costs 1 vector"),
        (load(1 << 40), "gfx1200", "no chip has room for it"),
        (load(8), "fiji", "fiji has no offset field for 8"),
        (load(8, 0), "gfx900", "but the add is not inbounds; costs 2 vector adds"),
        (load(8, 0, "inbounds"), "gfx900", "and folds"),
        (load(8, 0, "inbounds"), "gfx1010", "the erratum flat-segment-offset-bug"),
        (load(8, 3), "tahiti", "but the base may be negative; costs 1 vector add and"),
        (load(2, 4, bank="sgpr", result="sgpr"), "tahiti", "0..1020 in steps of 4, so it goes"),
        (load(0), "gfx900", "no constant offset"),
    ],
)
def test_an_access_says_why_its_offset_did_or_did_not_fold(code, cpu, words):
    assert words in str(access(code, cpu))


def test_the_cost_of_an_add_is_shared_by_its_accesses():
    code = load(4096, also=["G_STORE %3, %2 :: (store (s32), addrspace 1)"])
    costs = {each.cost for each in explain(code, "gfx900").accesses}
    assert costs == {"costs 2 vector adds, 1 scalar move and 1 vector move, shared by 2 accesses"}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(9, 25), st.sampled_from([-1, 1]), st.integers(-4, 4), st.booleans())
def test_an_offset_folds_on_just_the_chips_that_the_remedy_names(power, sign, nudge, is_scalar):
    offset = (sign << power) + nudge
    code = load(offset, 4, bank="sgpr", result="sgpr") if is_scalar else load(offset)
    cpus = ["gfx600", "gfx700", "gfx803", "gfx900", "gfx1010", "gfx1100", "gfx1200"]
    accesses = {cpu: access(code, cpu) for cpu in cpus}
    folding = {cpu for cpu in cpus if accesses[cpu].folds}
    for cpu in set(cpus) - folding:
        assert set(accesses[cpu].in_range_on).intersection(cpus) == folding


@pytest.mark.parametrize(
    ("lines", "cpu", "nearest", "obstacle"),
    [
        (
            ["%0:vgpr(<2 x s32>) = COPY $vgpr0_vgpr1", "%1:vgpr(<2 x s32>) = G_FADD %0, %0"],
            "gfx900",
            "V_PK_ADD_F32",
            "gfx900 lacks V_PK_ADD_F32, which needs the feature packed-fp32-ops",
        ),
        (
            ["%0:vgpr(p0) = COPY $vgpr0_vgpr1", "%1:vgpr(s32) = G_LOAD %0 :: (load (s32))"],
            "tahiti",
            "flat_access",
            "tahiti lacks flat-address-space",
        ),
        (
            [
                "%0:vgpr(p3) = COPY $vgpr0",
                "%1:vgpr(<4 x s32>) = G_LOAD %0 :: (load (<4 x s32>), addrspace 3)",
            ],
            "tahiti",
            "lds_access",
            "fits_the_data_share() does not hold",
        ),
    ],
)
def test_a_failure_names_the_nearest_rule_first(lines, cpu, nearest, obstacle):
    failure = explain(function(*lines, "S_ENDPGM 0, implicit %1"), cpu).failure
    assert failure.instruction.startswith(lines[1].partition(" %0")[0])
    assert (failure.nearest[0].rule.name, failure.nearest[0].obstacle) == (nearest, obstacle)


def test_selected_code_is_kept():
    explanation = explain(amdgpu_isel.select(SAXPY, "gfx900"), "gfx900")
    assert {step.fate for step in explanation.steps} == {"kept"}
    assert explanation.counts == explain(SAXPY, "gfx900").counts


def test_compare_finds_the_offsets_that_fold_on_some_chips_only():
    (offset,) = compare(SAXPY, ["gfx900", "gfx1200"]).offsets
    assert (offset.memory, offset.offset) == ("global", 4096)
    assert [(each.folded, each.accesses) for each in offset.outcomes] == [(0, 2), (2, 2)]
    assert compare(SAXPY, ["gfx900", "gfx1010"]).offsets == ()


def test_compare_aligns_code_that_the_earlier_passes_made_different():
    text = """---
name: f
body: |
  bb.0:
    %0:_(<2 x s16>) = COPY $vgpr0
    %1:_(<2 x s16>) = G_ADD %0, %0
    $vgpr0 = COPY %1
...
"""
    comparison = compare(amdgpu_isel.parse(text)["f"], ["tahiti", "gfx900", "fiji"])
    for column, chip in zip(zip(*comparison.rows, strict=True), comparison.chips, strict=True):
        assert [index for index in column if index is not None] == list(range(len(chip.steps)))
    assert comparison.rows[0] == (0, 0, 0)
    assert None not in comparison.rows[-1]
    assert any(None in row for row in comparison.rows)


@pytest.mark.parametrize("has_base", [True, False])
def test_a_buffer_offset_is_told_whole_although_the_legalizer_splits_it(has_base):
    load = "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.raw.buffer.load)"
    lines = [
        "%resource:_(<4 x s32>) = COPY $sgpr0_sgpr1_sgpr2_sgpr3",
        "%base:_(s32) = COPY $vgpr0",
        "%zero:_(s32) = G_CONSTANT i32 0",
        "%far:_(s32) = G_CONSTANT i32 5000",
        "%sum:_(s32) = G_ADD %base, %far",
        f"%x:_(s32) = {load}, %resource, {'%sum' if has_base else '%far'}, %zero, 0"
        " :: (dereferenceable load (s32), addrspace 8)",
        "$vgpr0 = COPY %x",
    ]
    (code,) = amdgpu_isel.parse("name: f\nbody: |\n  bb.0:\n    " + "\n    ".join(lines))
    (offset,) = compare(code, ["gfx900", "gfx1200"]).offsets
    split, whole = (outcome.example for outcome in offset.outcomes)
    assert (split.offset, split.folded, whole.folded) == (5000, 904, 5000)
    assert ("1 vector add" in split.cost) == has_base


@pytest.mark.parametrize(
    "line",
    [
        "%1:sgpr(s32) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.s.getreg), %0",
        "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.cvt.f32.fp8)",
        "%1:vcc(s1) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.kill)",
    ],
)
def test_malformed_code_is_a_failure_as_in_select(line):
    assert explain(function("%0:vgpr(s32) = COPY $vgpr0", line), "gfx1100").failure
