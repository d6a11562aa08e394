import numpy as np
import pytest

import amdgpu_isel
from amdgpu_isel.mir import types
from amdgpu_isel.mir.function_writer import without_bfloat


@pytest.mark.parametrize(
    ("typed", "plain"),
    [("i1", "s1"), ("i32", "s32"), ("f16", "s16"), ("f64", "s64"), ("<4 x f32>", "<4 x s32>")],
)
def test_later_spellings_are_plain_scalars(typed, plain):
    assert types.parse_type(typed) is types.parse_type(plain)


@pytest.mark.parametrize("text", ["f24", "bf32", "bf", "b16", "<2 x bf16"])
def test_other_spellings_are_refused(text):
    with pytest.raises(ValueError, match="expected a type"):
        types.parse_type(text)


def test_bfloat_is_a_type_of_its_own_but_not_for_llc():
    lines = [
        "%1:_(<2 x bf16>) = G_LOAD %0(p1) :: (load (<2 x bf16>), addrspace 1)",
        "%2:_(bf16) = G_FCONSTANT bfloat 0xR3F80",
        'INLINEASM &"; (bf16)", 1',
    ]
    body = "\n    ".join(["  bb.0:", "%0:_(p1) = G_IMPLICIT_DEF", *lines])
    function = amdgpu_isel.parse(f"name: f\nbody: |\n{body}\n")["f"]
    assert [reg.type for reg in function.registers] == [types.p1, types.v2bf16, types.bf16]
    assert all(line in str(function) for line in lines)
    assert without_bfloat(str(function)).count("bf16") == 1


def test_numpy_numbers_give_the_same_types():
    assert types.scalar(np.int64(32)) is types.s32
    assert types.pointer(np.uint8(1)) is types.p1
    assert types.vector(np.int64(2), types.s32) is types.vector(2, types.s32)
