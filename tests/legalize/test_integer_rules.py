"""AMDGPU's rules end in legal code with the same meaning, whatever the types."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from one_instruction import Subject

from amdgpu_isel.legalize import Action
from amdgpu_isel.legalize.amdgpu import legalize, rules_for
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.types import s1, s32, scalar, vector
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget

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
