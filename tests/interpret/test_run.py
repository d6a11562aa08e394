"""Running a function on given registers and buffers."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from amdgpu_isel import Error, parse, subtarget
from amdgpu_isel.interpret import Buffer, ExecutionError, run

CHIP = subtarget("gfx900")


def function(*lines):
    return parse("name: f\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines))["f"]


def test_the_example_agrees_with_numpy(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "run_kernel.py"))
    assert capsys.readouterr().out.count("equal numpy's") == 2


def test_registers_in_and_out():
    scale = function(
        "$vgpr0 = V_MUL_F32_e64 1, $vgpr0, 0, $sgpr0, 0, 0, implicit $mode, implicit $exec",
        "$vgpr1 = IMPLICIT_DEF",
    )
    x = np.float32([1, -2, 3])
    results = run(scale, CHIP, registers={"vgpr0": x, "sgpr0": np.float32(0.5)}, lanes=3)
    assert results["vgpr0"].view(np.float32).tolist() == [-0.5, 1, -1.5]
    assert results["vgpr1"].mask.all()


def test_lanes_take_turns_at_an_atomic():
    count = function(
        "%one:vgpr_32 = V_MOV_B32_e32 1, implicit $exec",
        "$vgpr0 = GLOBAL_ATOMIC_ADD_RTN $vgpr0_vgpr1, %one, 4, 1, implicit $exec",
    )
    counters = np.uint32([0, 10])
    results = run(count, CHIP, registers={"vgpr0_vgpr1": Buffer(counters)})
    assert results["vgpr0"].tolist() == list(range(10, 74))
    assert counters.tolist() == [0, 74]


def test_data_parallel_moves():
    shift = function("$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 273, 15, 15, 0, implicit $exec")
    results = run(shift, CHIP, registers={"vgpr0": 99, "vgpr1": np.arange(64)})
    assert results["vgpr0"].tolist() == [lane - 1 if lane % 16 else 99 for lane in range(64)]


@pytest.mark.parametrize(
    ("offset", "data", "complaint"),
    [(8, "vgpr2", "outside every buffer"), (4, "vgpr3", "undefined")],
)
def test_a_bad_store_is_an_error_and_changes_nothing(offset, data, complaint):
    store = function(f"GLOBAL_STORE_DWORD $vgpr0_vgpr1, ${data}, {offset}, 0, implicit $exec")
    words = np.uint32([1, 2])
    with pytest.raises(ExecutionError, match=complaint):
        run(store, CHIP, registers={"vgpr0_vgpr1": Buffer(words), "vgpr2": 7})
    assert words.tolist() == [1, 2]


@pytest.mark.parametrize(
    "inputs",
    [
        {"lanes": 65},
        {"registers": {"vgpr": 0}},
        {"registers": {"vgpr0": [1, 2]}},
        {"registers": {"vgpr0": 0.5}},
        {"registers": {"sgpr0": np.arange(64)}},
        {"arguments": [np.uint32(1)]},
    ],
)
def test_bad_inputs_are_refused(inputs):
    with pytest.raises(Error):
        run(function("S_ENDPGM 0"), CHIP, **inputs)


def test_buffers_around_one_array_are_one_buffer():
    forward = function(
        "GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr4, 0, 0, implicit $exec",
        "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec",
    )
    word = np.uint32([1])
    registers = {"vgpr0_vgpr1": Buffer(word), "vgpr2_vgpr3": Buffer(word), "vgpr4": 7}
    assert run(forward, CHIP, registers=registers, lanes=1)["vgpr0"].tolist() == [7]


def test_a_work_group_does_not_inherit_lds():
    swap = function(
        "$vgpr2 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec",
        "DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0, implicit $exec",
    )
    assert run(swap, CHIP, registers={"vgpr0": 0, "vgpr1": 7}, workgroups=2)["vgpr2"].mask.all()


def test_a_named_chip_wins_over_the_attributes():
    (size,) = parse(
        '--- |\n  define void @f() "target-cpu"="gfx900" {\n    ret void\n  }\n...\n---\n'
        "name: f\nbody: |\n  bb.0:\n"
        "    %0:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.wavefrontsize)\n"
        "    $vgpr0 = COPY %0\n"
    )
    assert run(size, "gfx1100")["vgpr0"].tolist() == [32] * 32
