"""The rounding mode's numbers against the hardware's field."""

import re

import pytest

from amdgpu_isel import parse, run_passes
from amdgpu_isel.interpret import check

# A program's number, and the field: 0 to nearest, 1 up, 2 down, 3 to zero; floats in the low bits.
MODES = [
    (0, 0b1111),
    (1, 0b0000),
    (2, 0b0101),
    (3, 0b1010),
    (8, 0b0100),
    (13, 0b1101),
    (19, 0b1011),
]


def function_with(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    (function,) = parse(f"---\nname: f\nbody: |\n  bb.0:\n{body}...\n")
    return function


def gives(text, value):
    expected = function_with(f"%0:_(s32) = G_CONSTANT i32 {value}", "$vgpr0 = COPY %0")
    return check(expected, next(iter(parse(text))), "gfx900").verdict == "equal"


def legalized(*lines):
    return str(run_passes(function_with(*lines), ["legalizer"], "gfx900"))


@pytest.mark.parametrize(("number", "field"), MODES)
def test_getting_the_mode(number, field):
    text = legalized("%0:_(s32) = G_GET_ROUNDING", "$vgpr0 = COPY %0")
    assert gives(
        re.sub(r"G_INTRINSIC\S* .*getreg\), 6145", f"G_CONSTANT i32 {field}", text), number
    )


@pytest.mark.parametrize(("number", "field"), MODES)
def test_setting_the_mode(number, field):
    text = legalized(f"%0:_(s32) = G_CONSTANT i32 {number}", "G_SET_ROUNDING %0")
    assert gives(re.sub(r"G_INTRINSIC\S* .*setreg\), 6145,", "$vgpr0 = COPY", text), field)
