"""What is selected can be encoded, or is refused."""

import pytest

from amdgpu_isel import CompileError, parse, select, subtarget
from amdgpu_isel.check import verify


def selected(cpu, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    text = f"name: f\nlegalized: true\nregBankSelected: true\nbody: |\n  bb.0:\n{body}"
    return select(parse(text), subtarget(cpu))["f"]


def test_two_equal_literals_do_not_both_take_the_constant_bus():
    function = selected(
        "gfx900",
        "%x:vgpr(s32) = COPY $vgpr0",
        "%low:vgpr(s32) = G_CONSTANT i32 1000",
        "%high:vgpr(s32) = G_CONSTANT i32 1000",
        "%median:vgpr(s32) = G_AMDGPU_SMED3 %x, %low, %high",
        "S_ENDPGM 0, implicit %median",
    )
    verify(function, subtarget("gfx900"))
    assert str(function).count("S_MOV_B32") < 2


def test_a_ray_stack_s_offset_must_fit_its_field():
    def push(offset):
        return selected(
            "gfx1200",
            "%top:vgpr(s32) = COPY $vgpr0",
            "%four:vgpr(<4 x s32>) = COPY $vgpr4_vgpr5_vgpr6_vgpr7",
            "%0:vgpr(s32), %1:vgpr(s32) = G_INTRINSIC_W_SIDE_EFFECTS"
            f" intrinsic(@llvm.amdgcn.ds.bvh.stack.rtn), %top, %top, %four, {offset}",
            "S_ENDPGM 0, implicit %0",
        )

    assert "65535" in str(push(65535))
    with pytest.raises(CompileError):
        push(65536)


def test_any_intrinsic_s_immediate_must_fit_its_field():
    def sleep(cycles):
        call = f"G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.s.sleep), {cycles}"
        return selected("gfx900", call)

    assert "S_SLEEP 127" in str(sleep(127))
    with pytest.raises(CompileError, match="simm16 65536 does not fit 16 bits"):
        sleep(65536)


def test_a_gws_resource_s_number_wraps():
    function = selected(
        "gfx900",
        "%0:sgpr(s32) = G_CONSTANT i32 -2147483645",
        "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.ds.gws.sema.v), %0",
    )
    assert "DS_GWS_SEMA_V 3," in str(function)


def test_the_last_private_address_is_split_like_any_other():
    function = selected(
        "tahiti",
        "%0:vgpr(p5) = G_CONSTANT i32 -1",
        "%1:vgpr(s32) = G_LOAD %0 :: (load (s8), addrspace 5)",
        "$vgpr0 = COPY %1",
    )
    verify(function, subtarget("tahiti"))
    assert ", 0, 4095, " in str(function)


def test_an_intrinsic_has_its_effects_under_any_carrier():
    assert "S_SLEEP" in str(selected("gfx900", "G_INTRINSIC intrinsic(@llvm.amdgcn.s.sleep), 1"))
