"""An address comes apart the same way whether it is a pointer or an integer."""

import pytest

from amdgpu_isel import parse
from amdgpu_isel.analysis.addresses import base_and_offset, base_and_unsigned_index
from amdgpu_isel.mir.flags import NUW

INPUTS = [
    "%0:_(s32) = COPY $vgpr0",
    "%1:_(p3) = COPY $vgpr1",
    "%2:_(p1) = COPY $vgpr2_vgpr3",
    "%3:_(s32) = G_CONSTANT i32 -8",
]


def registers(lines):
    """Each line's result, so `%n` is the nth."""
    body = "".join(f"    {line}\n" for line in (*INPUTS, *lines))
    (function,) = parse(f"---\nname: f\nbody: |\n  bb.0:\n{body}...\n")
    return [instr.defs[0] for instr in function.instructions()]


@pytest.mark.parametrize(
    ("lines", "base", "offset", "flags"),
    [
        (["%4:_(s32) = nuw G_ADD %0, %3"], 0, -8, NUW),
        (["%4:_(p3) = G_PTR_ADD %1, %3", "%5:_(p3) = COPY %4"], 1, -8, 0),
        (["%4:_(s64) = G_ZEXT %3", "%5:_(p1) = G_PTR_ADD %2, %4"], 2, 2**32 - 8, 0),
        (["%4:_(p3) = G_PTR_ADD %1, %3", "%5:_(s32) = G_PTRTOINT %4"], 1, -8, 0),
        (["%4:_(p3) = G_PTR_ADD %1, %3", "%5:_(s64) = G_PTRTOINT %4"], 5, 0, 0),
        (["%4:_(p3) = G_INTTOPTR %0", "%5:_(p3) = G_PTR_ADD %4, %3"], 4, -8, 0),
        (["%4:_(p3) = G_PTR_ADD %1, %0"], 4, 0, 0),
        (["%4:_(s32) = G_OR %0, %3"], 4, 0, 0),
    ],
)
def test_base_and_offset(lines, base, offset, flags):
    made = registers(lines)
    assert base_and_offset(made[-1]) == (made[base], offset, flags)


def test_an_or_is_a_sum_only_of_disjoint_bits():
    made = registers(["%4:_(s32) = G_OR %0, %3"])
    assert base_and_offset(made[4], lambda _, mask: mask == 0xFFFFFFF8) == (made[0], -8, NUW)
    assert base_and_offset(made[4], lambda _, mask: False) == (made[4], 0, 0)


@pytest.mark.parametrize(("extend", "is_unsigned"), [("G_ZEXT", True), ("G_SEXT", False)])
def test_an_index_must_be_unsigned(extend, is_unsigned):
    made = registers([f"%4:_(s64) = {extend} %0", "%5:_(p1) = G_PTR_ADD %2, %4"])
    assert base_and_unsigned_index(made[5]) == ((made[2], made[0]) if is_unsigned else None)
