"""`run` reads an argument as it is meant, or refuses it."""

import numpy as np
import pytest

from amdgpu_isel import Error, KernelBuilder, parse
from amdgpu_isel.interpret import Buffer, run
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.types import p1, s32

COPY = parse("name: f\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $vgpr0\n    $vgpr1 = COPY %0\n")["f"]


def add(source, out, number, **launch):
    """`out[i] = source[i] + number`, in work-groups of four."""
    k = KernelBuilder("k", "gfx900", {"source": p1, "out": p1, "n": s32}, workgroup_size=4)
    i = k.global_id()
    total = k.build(op.G_ADD, s32, k.load(s32, k.element(k.arguments[0], i, s32)), k.arguments[2])
    k.store(total, k.element(k.arguments[1], i, s32))
    run(k.finish()["k"], k.subtarget, arguments=[source, out, number], **launch)
    return out.array.tolist()


def words(dtype="u4"):
    return Buffer(np.arange(4).astype(dtype))


def test_byte_order_is_that_of_the_array():
    assert add(words(">u4"), words(">u4"), np.array(255, ">u4")) == [255, 256, 257, 258]
    assert run(COPY, "gfx900", registers={"vgpr0": np.array(1, ">f4")})["vgpr1"][0] == 0x3F800000


def test_views_may_share_memory_only_if_they_are_read():
    whole = np.arange(8, dtype="u4")
    assert add(Buffer(whole[:4]), Buffer(whole[4:]), np.uint32(1)) == [1, 2, 3, 4]
    with pytest.raises(Error, match="overlaps"):
        add(Buffer(whole[2:]), Buffer(whole[:4]), np.uint32(1))


@pytest.mark.parametrize("launch", [{"lanes": 8}, {"lanes": 2, "workgroups": 2}])
def test_a_work_group_has_the_size_that_the_kernel_requires(launch):
    with pytest.raises(Error, match=r"requires work-groups of \(4, 1, 1\)"):
        add(words(), words(), np.uint32(0), **launch)


@pytest.mark.parametrize("source", [None, "ab", np.zeros(2, "u4"), words(object)])
def test_a_pointer_is_a_buffer_of_numbers_or_an_address(source):
    with pytest.raises(Error, match=r"expected numbers|a Buffer around"):
        add(source, words(), np.uint32(0))


@pytest.mark.parametrize("value", [2**32 + 5, -(2**31) - 1, np.uint64(2**32), words()])
def test_a_register_takes_only_what_it_can_hold(value):
    with pytest.raises(Error, match="at most 32 bits"):
        run(COPY, "gfx900", registers={"vgpr0": value})
