"""AMDGPU's rules end in legal code with the same meaning, whatever the types."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel import select
from amdgpu_isel.interpret import check
from amdgpu_isel.legalize import Action
from amdgpu_isel.legalize.amdgpu import legalize, rules_for
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.types import p1, s1, s32, s64, scalar, vector
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget
from support.one_instruction import Subject

CPUS = ["tahiti", "hawaii", "fiji", "gfx900", "gfx90a", "gfx1030", "gfx1200"]
NAMES = """
    ADD SUB MUL AND XOR UMULH SMULH SMIN UMAX ABS BITREVERSE FREEZE SELECT SHL LSHR ASHR FSHL ROTR
    UADDSAT SSUBSAT UADDO SSUBO USUBE SMULO UMULO CTLZ CTTZ CTPOP
"""
TYPES = [
    *map(scalar, (1, 7, 16, 24, 33, 64, 65, 96)),
    *(vector(3, scalar(bits)) for bits in (8, 16, 64)),
]


def observe_dwords(subject, instr):
    """Only what fills registers can be legal as a function's output."""
    b, dwords = subject.b, []
    for result in instr.defs:
        for lane in b.unmerge(result.type.element, result) if result.type.is_vector else [result]:
            whole = b.resize(op.G_ZEXT, scalar(lane.type.bits + -lane.type.bits % 32), lane)
            dwords += b.unmerge(s32, whole) if whole.type.bits > 32 else [whole]
    subject.observe(dwords)


def assert_legalizes(subject, cpu, optimize=True):
    chip = subtarget(cpu)
    legalize(subject.function, chip, Options(optimize=optimize))
    rules = rules_for(chip)
    for instr in subject.function.instructions():
        assert not rules.covers(instr.opcode) or rules.decide_for(instr).action is Action.LEGAL
    subject.assert_same_meaning(cpu)


@pytest.mark.parametrize("name", NAMES.split())
@settings(max_examples=5, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(TYPES), st.sampled_from(CPUS), st.booleans())
def test_integer_operations(name, ty, cpu, optimize):
    subject, what = Subject(), opcode("G_" + name)
    has_flag = len(what.def_kinds) == 2 or what is op.G_SELECT
    by_digit = {"0": ty, "1": ty.with_element(s1) if has_flag else ty}
    sources = [subject.input(by_digit[kind]) for kind in what.use_kinds]
    if what in (op.G_SHL, op.G_LSHR, op.G_ASHR):
        sources[1] = subject.below(ty.with_element(s32), ty.element.bits)
    if what in (op.G_FSHL, op.G_ROTR):
        sources[-1] = subject.input(ty.with_element(s32))
    observe_dwords(subject, subject.b.emit(what, [by_digit[k] for k in what.def_kinds], sources))
    assert_legalizes(subject, cpu, optimize)


@pytest.mark.parametrize("cpu", ["tahiti", "fiji", "gfx90a", "gfx1030"])
@pytest.mark.parametrize(("bits", "factor_bits"), [(64, 32), (96, 96), (160, 64), (256, 256)])
def test_wide_multiplies(cpu, bits, factor_bits):
    subject, ty = Subject(), scalar(bits)
    mask = subject.b.constant(ty, (1 << factor_bits) - 1)
    short = subject.b.build(op.G_AND, ty, subject.input(ty), mask)
    observe_dwords(subject, subject.b.emit(op.G_MUL, [ty], [short, subject.input(ty)]))
    assert_legalizes(subject, cpu)


def assert_compiles(subject, result, cpu="gfx900"):
    observe_dwords(subject, result.definition)
    before = subject.function
    assert check(before, select(before, cpu), cpu, trials=4)


@pytest.mark.parametrize(
    ("lanes", "bits", "index_bits"), [(2, 32, 1), (16, 8, 4), (2, 128, 1), (6, 32, 2), (3, 24, 1)]
)
@pytest.mark.parametrize("inserts", [False, True])
def test_a_lane_number_may_have_few_bits(lanes, bits, index_bits, inserts):
    subject, element = Subject(), scalar(bits)
    b, lane = subject.b, subject.input(scalar(index_bits))
    whole = b.load(vector(lanes, element), subject.input(p1))
    if inserts:
        result = b.build(op.G_INSERT_VECTOR_ELT, whole.type, whole, subject.input(element), lane)
    else:
        result = b.build(op.G_EXTRACT_VECTOR_ELT, element, whole, lane)
    assert_compiles(subject, result)


@pytest.mark.parametrize(("whole", "part"), [(8, 3), (32, 1), (65, 7)])
def test_a_few_bits_may_be_inserted(whole, part):
    subject = Subject()
    sources = subject.input(scalar(whole)), subject.input(scalar(part))
    assert_compiles(subject, subject.b.build(op.G_INSERT, scalar(whole), *sources, 5))


@pytest.mark.parametrize("what", [op.G_CTLZ, op.G_CTTZ], ids=str)
def test_a_pair_of_vgprs_is_counted_without_a_clamp(what):
    subject = Subject()
    assert_compiles(subject, subject.b.build(what, s32, subject.input(s64)), "tahiti")


@pytest.mark.parametrize("what", [op.G_SBFX, op.G_UBFX], ids=str)
def test_the_bounds_of_a_field_may_be_wide(what):
    subject = Subject()
    bounds = subject.b.constant(s64, 5), subject.b.constant(s64, 40)
    assert_compiles(subject, subject.b.build(what, s64, subject.input(s64), *bounds))


@pytest.mark.parametrize("extend", [op.G_ZEXT, op.G_SEXT], ids=str)
@pytest.mark.parametrize(("lanes", "narrow", "wide"), [(8, 1, 8), (3, 1, 7), (4, 8, 24)])
def test_extensions_to_odd_lanes(extend, lanes, narrow, wide):
    subject = Subject()
    source = subject.input(vector(lanes, scalar(narrow)))
    observe_dwords(subject, subject.b.emit(extend, [vector(lanes, scalar(wide))], [source]))
    assert_legalizes(subject, "gfx1100")
