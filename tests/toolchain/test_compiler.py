"""What another compiler uses: `compile_ir`, standard input, target ids; and HIP."""

import subprocess
import sys
from pathlib import Path

import pytest

from amdgpu_isel import TargetError, subtarget
from amdgpu_isel.cli.main import main
from amdgpu_isel.toolchain import ToolchainError, compile_ir
from support.llvm import needs_llvm

ROOT = Path(__file__).parents[2]
RAW = """\
define amdgpu_kernel void @k(ptr %out) {
  %1 = alloca i32, align 4 ; as for a CPU
  %kept = alloca i32, addrspace(5)
  store i32 40, ptr %1
  %forty = load i32, ptr %1
  %sum = add i32 %forty, 2
  store i32 %sum, ptr %out
  ret void
}
"""


def test_a_target_id_sets_features():
    chip = subtarget("gfx942:sramecc+:xnack-")
    assert (chip.name, chip.has("sramecc"), chip.has("xnack")) == ("gfx942", True, False)


@pytest.mark.parametrize(
    "name",
    ["gfx942:", "gfx942:xnack", "gfx942:xnack+:xnack-", "gfx942:cumode+", "gfx1100:xnack+"],
)
def test_a_bad_target_id(name):
    with pytest.raises(TargetError, match="is no target id"):
        subtarget(name)


@needs_llvm
def test_a_code_object_records_its_target_id():
    code = compile_ir(RAW, "gfx942:xnack-:sramecc+", run_opt=True)
    assert code[:4] == b"\x7fELF"
    assert code[16] == 3  # linked: a shared object
    assert b"amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-" in code


@needs_llvm
def test_raw_ir_on_standard_input():
    program = "from amdgpu_isel.cli.entry import isel; isel()"
    command = [sys.executable, "-c", program, "compile", "-", "--opt", "--cpu", "gfx90a:xnack+"]
    saved = RAW.replace("\n", "\r\n").encode("utf-8-sig")
    text = subprocess.run(command, input=saved, capture_output=True, check=True).stdout.decode()
    assert "gfx90a:xnack+" in text
    assert ", 42\n" in text
    assert "global_store_dword" in text


@needs_llvm
def test_hip_without_rocm(capfd):
    assert main(["compile", str(ROOT / "examples/kernels/row_sums.hip"), "--cpu", "gfx1100"]) == 0
    text = capfd.readouterr().out
    assert text.count("ds_bpermute_b32") == 5  # the halvings of a wave of 32
    assert ".max_flat_workgroup_size: 256" in text


@needs_llvm
def test_a_refusal_by_llc_names_the_function():
    ir = """
define void @fine() { ret void }
define void @guilty(ptr %p) {
  store atomic i32 1, ptr %p monotonic, align 1
  ret void
}
define void @also_fine() { ret void }"""
    with pytest.raises(ToolchainError, match="on function guilty: error: unsupported atomic store"):
        compile_ir(ir, "gfx900")
