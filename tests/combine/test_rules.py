"""Each combine that has no generated case fires, and keeps the meaning of what it rewrites."""

from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel import load_rules
from amdgpu_isel.combine.rules import COMBINES
from amdgpu_isel.combine.rules.division import reciprocal
from amdgpu_isel.mir import parse
from amdgpu_isel.options import Options
from support.combine_cases import CASES
from support.combine_notation import expanded
from support.combine_runs import Run, body
from support.witnesses import needs_a_written_case

UNGENERATED = [rule for rule in COMBINES if needs_a_written_case(rule)]
NAMES = sorted({rule.name for rule in UNGENERATED} | CASES.keys())
SUPERSEDED_BY = {"clamp_long_to_short": ["clamp_long"], "extract_of_insert": ["index_by_shifts"]}
UNSOUND_SHIFTS = Path(__file__).parents[2] / "examples" / "unsound_shifts.py"
# Functions that the notation cannot spell, each named after its pass and its combine.
WRITTEN_OUT = parse((Path(__file__).parent / "written_out.mir").read_text())


@cache
def runs_of(name):
    rivals = SUPERSEDED_BY.get(name, ())
    options = Options(enable=[name], disable=rivals, like_llc=name == "select_of_constants")
    runs = [Run(text, options) for case in CASES.get(name, ()) for text in expanded(case)]
    for function in WRITTEN_OUT:
        stage, combine = function.name.split(".")[:2]
        if combine == name:
            runs.append(Run(f"{stage}: ", before=function))
    return runs


@pytest.mark.parametrize("name", NAMES)
def test_combine_fires_and_is_sound(name):
    assert runs_of(name), "no case is meant for this combine"
    for run in runs_of(name):
        assert name in run.names, body(run.before)
        run.assert_sound()


def test_every_declaration_fires():
    def place(rule):
        return rule.name, Path(rule.file).name, rule.line

    fired = {place(rule) for name in NAMES for run in runs_of(name) for rule in run.fired}
    assert not {place(rule) for rule in UNGENERATED} - fired


@pytest.mark.parametrize("shift", ["ushlsat", "sshlsat"])
@pytest.mark.parametrize("logic", ["and_", "or_", "xor"])
def test_only_ushlsat_distributes_and_only_over_or(shift, logic):
    case = f"{shift}({logic}({shift}(a, 2), b), 2)"
    Run(case).assert_sound()
    run = Run(case, Options(rules=load_rules(UNSOUND_SHIFTS)))
    is_sound = (shift, logic) == ("ushlsat", "or_")
    assert all(run.reports()) == is_sound


@pytest.mark.parametrize(
    "case",
    [
        "ushlsat(ushlsat(a, 5), 3)",
        "post: trunc[s8](s32(0x1234)), trunc[s8](undef[s32]())",
        "post tahiti s32: select(fcmp('oge', a, b), a, b)",
        "s32: select(fcmp('oge', a, 4.0), a, 2.0)",
        "post tahiti s32: select(fcmp('oge', a, 4.0), a, 2.0)",
        "s32: fneg(fadd(a, b))",
        "s32: fadd(a, 0.0)",
        "s32: fadd(fmul(a, b), c)",
        "post flush: fadd(c32, fpext[s32](fmul(a16, b16)))",
        "post s32: cvt_f32_ubyte1(zext[s32](lshr(a16, 8)))",
        "banks s32: fmaxnum_ieee(fminnum_ieee(fcanonicalize(a), 4.0), 2.0)",
        "banks s32: smin(smax(a, 17), -12)",
        "udiv(9, select(p, s8(0), 3))",
        "inttoptr[p1](ptrtoint[s32](ptr))",
    ],
)
def test_near_miss_is_left_alone(case):
    assert not Run(case).fired


@pytest.mark.parametrize("opcode", ["udiv", "urem", "sdiv", "srem"])
def test_division_by_every_byte(opcode):
    run = Run(", ".join(f"{opcode}(a, {divisor})" for divisor in range(1, 256)))
    assert opcode.upper() not in body(run.after)
    run.assert_sound()


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(3, 2**64 - 1), st.integers(0, 2**64 - 1))
def test_reciprocal_divides_exactly(divisor, dividend):
    factor, shift = reciprocal(divisor, 2**64 - 1, 64)
    last_of_its_run = dividend - dividend % divisor - 1
    for value in dividend, max(last_of_its_run, 0), 2**64 - 1:
        assert value * factor >> 64 + shift == value // divisor


_NUMBERS = st.sampled_from([0, 1, -1, 2, 3, 4, 7, 8, 15, 16, 0x3C, 0x7F, -128, -16])
_BINARY = "add sub mul and_ or_ xor smin umax umulh".split()  # noqa: SIM905
_FORMS = [
    *(f"{name}({{0}}, {{1}})" for name in _BINARY),
    *(f"{name}({{0}}, {{2}})" for name in ("shl", "lshr", "ashr", "udiv", "srem", "ushlsat")),
    *(f"{name}[s8](trunc[s4]({{0}}))" for name in ("zext", "sext")),
    *(f"trunc[s8](add({name}[s16]({{0}}), 77))" for name in ("zext", "sext")),
    *(f"select(icmp('{test}', {{0}}, {{1}}), {{1}}, {{2}})" for test in ("eq", "slt", "uge")),
    "sext_inreg({0}, {2})",
    "fshl({0}, {1}, {2})",
]
_EXPRESSIONS = st.recursive(
    st.sampled_from("ab") | _NUMBERS.map("s8({})".format),
    lambda inner: st.builds(str.format, st.sampled_from(_FORMS), inner, inner, st.integers(1, 7)),
    max_leaves=12,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(_EXPRESSIONS)
def test_random_expressions_keep_their_value(expression):
    warnings = []
    Run(f"a, b, {expression}", Options(warn=warnings.append)).assert_sound()
    assert not warnings


def test_lane_masks_and_sgprs_are_not_read_after_their_loop():
    (function,) = parse("""
---
name: f
body: |
  bb.0:
    %x:vgpr(s32) = COPY $vgpr0
    %one:vgpr(s32) = G_CONSTANT i32 1
    %zero:vgpr(s32) = G_CONSTANT i32 0
  bb.1:
    %less:vcc(s1) = G_ICMP intpred(ult), %x, %one
    %bit:vgpr(s32) = G_SELECT %less, %one, %zero
    %word:sgpr(s32) = COPY $sgpr0
    %pair:sgpr(p1) = G_MERGE_VALUES %word, %word
    %kept:vgpr(p1) = COPY %pair, implicit $exec
    G_BRCOND %less, %bb.1
  bb.2:
    %sum:vgpr(s32) = G_ADD %x, %bit
    %low:vgpr(s32), %high:vgpr(s32) = G_UNMERGE_VALUES %kept
    %offset:vgpr(s64) = G_MERGE_VALUES %sum, %low
    %address:vgpr(p1) = G_PTR_ADD %kept, %offset
    S_ENDPGM 0, implicit %address, implicit %high
...
""")
    assert not Run("banks: ", before=function).fired
