"""What the value tracker claims holds in every run, and it knows what AMDGPU guarantees."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.analysis.floats import is_canonicalized, is_never_nan
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir import parse
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.types import s1, s16, scalar, vector
from amdgpu_isel.targets import subtarget
from support.one_instruction import Subject

GFX900 = subtarget("gfx900")
BINARY = ["ADD", "SUB", "MUL", "UMULH", "SMULH", "AND", "OR", "XOR", "SMIN", "SMAX", "UMIN", "UMAX"]
UNARY = ["ABS", "BSWAP", "BITREVERSE", "CTPOP", "CTLZ"]
OTHERS = [
    "SHL",
    "LSHR",
    "ASHR",
    "ZEXT",
    "SEXT",
    "SEXT_INREG",
    "SELECT",
    "UADDE",
    "UBFX",
    "SBFX",
    "CONSTANT",
]


def grow(data, subject, ty, values):
    b, name = subject.b, data.draw(st.sampled_from(BINARY + UNARY + OTHERS))
    what = opcode(f"G_{name}")
    x, y = (data.draw(st.sampled_from(values[::-1])) for _ in range(2))
    small = data.draw(st.integers(1, 7))
    if name == "CONSTANT":
        return b.constant(ty, data.draw(st.integers(-300, 300)))
    if name in ("SHL", "LSHR", "ASHR"):
        return b.build(what, ty, x, b.build(op.G_AND, ty, y, b.constant(ty, 2 * small)))
    if name in ("ZEXT", "SEXT"):
        return b.build(what, ty, b.build(op.G_TRUNC, ty.with_element(scalar(small)), x))
    if name == "UADDE":
        flag = ty.with_element(s1)
        return b.emit(what, (ty, flag), (x, y, subject.input(flag))).defs[0]
    if name in ("UBFX", "SBFX") and not ty.is_vector:
        return b.build(what, ty, x, b.constant(ty, 8 - small), b.constant(ty, small))
    if name == "SELECT":
        return b.build(what, ty, subject.input(s1), x, y)
    if name in BINARY + UNARY:
        return b.build(what, ty, *[x, y][: len(what.use_kinds)])
    return b.build(op.G_SEXT_INREG, ty, x, small)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.data(), st.sampled_from([s16, vector(3, s16)]))
def test_forcing_the_known_bits_changes_nothing(data, ty):
    subject = Subject()
    values = [subject.input(ty)]
    for _ in range(10):
        values.append(grow(data, subject, ty, values))
    subject.observe(values)

    tracker, end = ValueTracker(subject.function, GFX900), subject.function.blocks[0].last
    b, forced = subject.b.before(end), []
    for value, ref in zip(values, end.implicit, strict=True):
        known, repeated = tracker.known_bits(value), tracker.sign_bits(value) - 1
        value = b.build(op.G_AND, ty, value, b.constant(ty, ~known.zeros))
        value = b.build(op.G_OR, ty, value, b.constant(ty, known.ones))
        value = b.build(op.G_SEXT_INREG, ty, value, 16 - repeated) if repeated else value
        forced.append(ref.with_reg(value))
    end.update(implicit=forced)
    subject.assert_same_meaning()


FUNCTION = parse("""\
--- |
  define amdgpu_kernel void @f() !reqd_work_group_size !0 { ret void }
  !0 = !{i32 64, i32 4, i32 1}
  !1 = !{i32 16, i32 24}
...
---
name: f
stack:
  - { id: 0, size: 8, alignment: 8 }
body: |
  bb.0:
    %unknown:_(s32) = COPY $vgpr0
    %selected:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
    %from_selected:_(s32) = COPY %selected
    %one:_(s32) = G_CONSTANT i32 1
    %id:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.workitem.id.y)
    %lane:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.mbcnt.lo), %unknown, %id
    %slot:_(p5) = G_FRAME_INDEX %stack.0
    %ranged:_(s32) = G_LOAD %slot :: (load (s32), !range !1, addrspace 5)
    %pair:_(<2 x s32>) = G_BUILD_VECTOR %unknown, %one
    %first:_(s32), %second:_(s32) = G_UNMERGE_VALUES %pair
    %bit:_(s32) = G_SHL %one, %unknown
    %half:_(s32) = G_FCONSTANT float 0.5
    %signaling:_(s32) = G_FCONSTANT float 0x7FF4000000000000
    %sum:_(s32) = G_FADD %unknown, %half
    %negated:_(s32) = G_FNEG %sum
    %bounded:_(s32) = G_FMINNUM_IEEE %sum, %half
    %unsafe:_(s32) = G_FMINNUM_IEEE %unknown, %half
...
""")["f"]
NAMED = {reg.text[1:]: reg for reg in FUNCTION.registers}


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("from_selected", "?" * 32),
        ("id", "??"),
        ("lane", "?" * 7),
        ("slot", "?" * 14 + "000"),
        ("ranged", "10???"),
        ("first", "?" * 32),
        ("second", "1"),
    ],
)
def test_facts(name, pattern):
    assert repr(ValueTracker(FUNCTION, GFX900).known_bits(NAMED[name])) == pattern.rjust(32, "0")


def test_questions():
    tracker = ValueTracker(FUNCTION, GFX900)
    assert tracker.is_power_of_two(NAMED["bit"])
    assert not tracker.is_power_of_two(NAMED["id"])
    assert tracker.masked_is_zero(NAMED["slot"], 7)
    assert not tracker.masked_is_zero(NAMED["slot"], 8)
    assert not tracker.sign_bit_is_zero(NAMED["selected"])


@pytest.mark.parametrize(
    ("name", "never_nan", "never_signaling", "canonical"),
    [
        ("unknown", False, False, False),
        ("half", True, True, True),
        ("signaling", False, False, False),
        ("sum", False, True, True),
        ("negated", False, False, True),
        ("bounded", True, True, True),
        ("unsafe", False, True, True),
    ],
)
def test_floats(name, never_nan, never_signaling, canonical):
    reg = NAMED[name]
    assert is_never_nan(reg) == never_nan
    assert is_never_nan(reg, signaling_only=True) == never_signaling
    assert is_canonicalized(reg, FloatMode(FUNCTION, GFX900), GFX900) == canonical
