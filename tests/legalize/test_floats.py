"""Lowerings of float operations, and AMDGPU's exact expansions, give the very same results."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel.legalize import Legalizer, RuleSet
from amdgpu_isel.legalize.amdgpu import legalize
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.types import s1, s16, s32, s64, scalar, vector
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget
from support.one_instruction import Subject

quick = settings(max_examples=6, derandomize=True, deadline=None, database=None)
FLOATS = st.sampled_from([s16, s32, s64])
SHAPES = st.builds(vector, st.sampled_from([1, 3]), FLOATS)
INTEGERS = st.sampled_from([1, 8, 24, 33, 64, 65, 96]).map(scalar)
EDGES = (0.0, -0.0, 0.3, -0.3, -0.5, 1.5, -2.5, 127.5, -129.0, -1e-30, 6e-5, math.inf, math.nan)


def opcodes(names):
    return [opcode("G_" + name) for name in names.split()]


def real(subject, ty):
    """An input that is any float, a moderate number with a fraction, or a case at an edge."""
    b = subject.b
    if ty.is_vector:
        return b.merge(ty, [real(subject, ty.element) for _ in range(ty.lanes)])
    moderate = b.build(op.G_SITOFP, ty, subject.input(scalar(11)))
    choices = [b.build(op.G_FMUL, ty, moderate, b.float_constant(ty, 0.25))] * 8
    choices += [b.float_constant(ty, edge) for edge in EDGES]
    value, which = subject.input(ty), subject.below(s32, 2 * len(choices))
    for number, choice in enumerate(choices):
        value = b.build(
            op.G_SELECT, ty, b.icmp("eq", which, b.constant(s32, number)), choice, value
        )
    return value


def on_reals(what, ty, result=None, *immediates):
    subject = Subject()
    sources = [real(subject, ty) for kind in what.use_kinds if kind != "i"]
    return subject.finish(what, [result or ty] * len(what.def_kinds), *sources, *immediates)


def act(subject, action="lower", *arguments):
    getattr(Legalizer(subject.function, RuleSet()), action)(subject.instr, *arguments)
    assert str(subject.function) != str(subject.original)
    subject.assert_same_meaning()


ROUNDINGS = opcodes("FFLOOR FCEIL FRINT INTRINSIC_ROUND INTRINSIC_ROUNDEVEN")
ARITHMETIC = opcodes("FNEG FABS FSUB FMODF FMINNUM FMAXIMUMNUM FMINIMUM FMAXIMUM")


@pytest.mark.parametrize("what", ROUNDINGS + ARITHMETIC, ids=str)
@settings(quick, max_examples=4)
@given(SHAPES)
def test_lower_arithmetic(what, ty):
    act(on_reals(what, ty))


@quick
@given(SHAPES, FLOATS)
def test_lower_copysign(ty, sign):
    act(Subject().finish(op.G_FCOPYSIGN, [ty], ty, ty.with_element(sign)))


@settings(quick, max_examples=25)
@given(FLOATS, st.integers(0, 1023) | st.sampled_from([504, 448, 56, 240, 1023]))
def test_lower_class_test(ty, mask):
    act(on_reals(op.G_IS_FPCLASS, ty, s1, mask))


@pytest.mark.parametrize("what", opcodes("SITOFP UITOFP"), ids=str)
@settings(quick, max_examples=12)
@given(FLOATS, INTEGERS)
def test_lower_integer_to_float(what, ty, integer):
    act(Subject().finish(what, [ty], integer))


@pytest.mark.parametrize("what", opcodes("FPTOSI FPTOUI FPTOSI_SAT FPTOUI_SAT LROUND"), ids=str)
@quick
@given(FLOATS, INTEGERS)
def test_lower_float_to_integer(what, ty, integer):
    act(on_reals(what, ty, integer))


@settings(quick, max_examples=12)
@given(st.integers(-26, 16), st.sampled_from([0, 41, 30]))
def test_lower_double_to_half(exponent, cleared):
    """Clearing the low bits of the fraction makes ties likely."""
    subject = Subject()
    b, kept = subject.b, 1 << 63 | (1 << 52) - (1 << cleared)
    bits = b.build(op.G_AND, s64, subject.input(s64), b.constant(s64, kept))
    value = b.build(op.G_OR, s64, bits, b.constant(s64, 1023 + exponent << 52))
    act(subject.finish(op.G_FPTRUNC, [s16], value))


def test_narrowing():
    act(on_reals(op.G_FPEXT, s16, s64), "narrow_scalar", 0, s32)
    act(on_reals(op.G_FPTOSI, s16, s64), "narrow_scalar", 0, s32)
    act(Subject().finish(op.G_FLDEXP, [s16], s16, s32), "narrow_scalar", 1, s16)


def assert_legalizes(subject, cpu):
    legalize(subject.function, subtarget(cpu), Options())
    subject.assert_same_meaning(cpu)


@pytest.mark.parametrize("what", [*ROUNDINGS, op.G_INTRINSIC_TRUNC], ids=str)
def test_rounding_doubles_without_the_instructions(what):
    assert_legalizes(on_reals(what, s64), "tahiti")


@pytest.mark.parametrize("cpu", ["tahiti", "gfx1100"])
@pytest.mark.parametrize("ty", [s32, s64], ids=str)
def test_conversions_of_longs(cpu, ty):
    for what in opcodes("FPTOSI FPTOUI"):
        assert_legalizes(on_reals(what, ty, s64), cpu)
    for what in opcodes("SITOFP UITOFP"):
        assert_legalizes(Subject().finish(what, [ty], s64), cpu)


@pytest.mark.parametrize("what", opcodes("UDIV SREM UDIVREM SDIVREM"), ids=str)
@pytest.mark.parametrize("ty", [s32, s64], ids=str)
def test_integer_division(what, ty):
    subject = Subject()
    b = subject.b
    divisor = b.build(op.G_ASHR, ty, subject.input(ty), subject.below(s32, ty.bits))
    divisor = b.build(op.G_AND, ty, divisor, b.constant(ty, -4))
    divisor = b.build(op.G_OR, ty, divisor, b.constant(ty, 2))  # neither 0 nor -1
    assert_legalizes(subject.finish(what, [ty] * len(what.def_kinds), ty, divisor), "gfx900")
