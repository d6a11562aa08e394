"""The OpenCL examples, taken by LLVM as far as selection, select as they do in llc."""

from pathlib import Path

import pytest

from support import golden
from support.llvm import LLVM_BIN, needs_llvm, run

pytestmark = [
    needs_llvm,
    pytest.mark.skipif(not (LLVM_BIN / "clang").exists(), reason="needs clang 22"),
]

KERNELS = sorted((Path(__file__).parents[2] / "examples" / "kernels").glob("*.cl"))
TRIPLE = "amdgcn-amd-amdhsa"
# A chip, its wave size, and what its matrix multiply must be made of.
TARGETS = [
    ("tahiti", 64, "V_CVT_F32_F16"),
    ("hawaii", 64, "V_CVT_F32_F16"),
    ("fiji", 64, "V_CVT_F32_F16"),
    ("gfx900", 64, "_F32"),
    ("gfx908", 64, "V_MFMA_F32_16X16X16F16"),
    ("gfx950", 64, "V_MFMA_F32_16X16X16F16"),
    ("gfx1030", 32, "V_FMA_MIX_F32"),
    ("gfx1030", 64, "V_FMA_MIX_F32"),
    ("gfx1100", 32, "V_WMMA_F32_16X16X16_F16_twoaddr_w32"),
    ("gfx1100", 64, "V_FMA_MIX_F32"),
    ("gfx1200", 32, "V_WMMA_F32_16X16X16_F16_w32_twoaddr"),
    ("gfx1200", 64, "V_FMA_MIX_F32"),
]


def selections(directory, cpu, wave_size):
    """Every kernel as we select it, and as llc does."""
    # HSA needs flat addressing, which GFX6 lacks.
    triple = "amdgcn-mesa-mesa3d" if cpu == "tahiti" else TRIPLE
    source = "".join(f'#include "{kernel}"\n' for kernel in KERNELS)
    clang = ["-x", "cl", "-target", triple, f"-mcpu={cpu}", "-nogpulib", "-O2"]
    if wave_size == 64:
        clang.append("-mwavefrontsize64")
    ir = run("clang", *clang, "-Werror", "-emit-llvm", "-S", "-", "-o", "-", stdin=source)

    target = [f"-mtriple={triple}", f"-mcpu={cpu}"]
    mir = run("llc", *target, "-global-isel", "-stop-before=instruction-select", stdin=ir)
    path = directory / "kernels.mir"
    path.write_text(mir.replace("implicit $vcc_lo", "implicit $vcc"))  # llc reads only the latter

    flags = [*target, "-run-pass=instruction-select"]
    ours = golden.bodies(golden.our_output(path, flags))
    return ours, golden.bodies(run("llc", *flags, path, "-o", "-"))


@pytest.mark.parametrize(("cpu", "wave_size", "product"), TARGETS)
def test_kernels_select_as_in_llc(tmp_path, cpu, wave_size, product):
    ours, theirs = selections(tmp_path, cpu, wave_size)
    for kernel in KERNELS:
        assert ours[kernel.stem].splitlines() == theirs[kernel.stem].splitlines()
    assert product in ours["matmul"]
