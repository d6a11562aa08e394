"""Source files as people write and name them."""

import pytest

from amdgpu_isel.cli.main import main
from support.llvm import needs_llvm, run

pytestmark = needs_llvm

RUN_LINE = "; RUN: llc -mtriple=amdgcn-amd-amdhsa \\\n; RUN:   -mcpu=gfx1030 < %s | FileCheck %s\n"
BRANCHES = """
define amdgpu_kernel void @{name}(ptr addrspace(1) %out) {attributes} {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is_low = icmp ult i32 %id, 5
  br i1 %is_low, label %{block}, label %end
{block}:
  store i32 %id, ptr addrspace(1) %out
  br label %end
end:
  ret void
}}
"""


def kernel(name="k", block="low", attributes=""):
    return BRANCHES.format(name=name, block=block, attributes=attributes)


@pytest.fixture
def isel(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(line.split()), *capfd.readouterr())


@pytest.fixture
def symbols(isel, tmp_path):
    def compiled(ir):
        (tmp_path / "k.ll").write_text(RUN_LINE + ir)
        assert isel("compile k.ll -o k.o") == (0, "", "")
        return run("llvm-nm", "--just-symbol-name", "k.o").splitlines()

    return compiled


def test_any_name_of_a_function(symbols):
    names = {'"\\01raw"': "raw", '"it\'s: so"': "it's: so", '"\\CF\\80"': "π", '"été"': "été"}
    assert set(symbols("".join(map(kernel, names)))) >= set(names.values())


def test_any_name_of_a_block(symbols):
    blocks = ['"a<b>"', '"$(x)"', '"case: 1"', '"f(x, y)"', '"a;b"', '"%0"', '"ü"']
    found = symbols("".join(kernel(f"k{n}", block) for n, block in enumerate(blocks)))
    assert set(found) >= {f"k{n}" for n in range(len(blocks))}


def test_a_module_of_data_alone(symbols):
    assert "table" in symbols("@table = addrspace(4) constant [2 x i16] [i16 1, i16 2]\n")


def test_each_kernel_has_its_own_wave_size(isel, tmp_path):
    wide = kernel("wide", attributes='"target-features"="+wavefrontsize64"')
    (tmp_path / "k.ll").write_text(RUN_LINE + wide + kernel("narrow"))
    first, second = isel("compile k.ll")[1].split("\nnarrow:")
    assert "wavefront_size32 0" in first
    assert "wavefront_size32 1" in second
    assert isel("compile k.ll -o k.hsaco") == (0, "", "")


def test_one_kernels_chip_is_not_the_next_ones(isel, tmp_path):
    older = kernel("older", attributes='"target-cpu"="gfx900"')
    (tmp_path / "k.ll").write_text(RUN_LINE.replace("amdhsa", "mesa3d") + older + kernel("newer"))
    first, second = isel("compile k.ll")[1].split("\nnewer:")
    assert "s_and_saveexec_b64" in first
    assert "amd_machine_version_major = 10" in second


def test_the_run_line_is_the_target_unless_a_flag_says_otherwise(isel, tmp_path):
    (tmp_path / "K.LL").write_bytes((RUN_LINE + kernel()).replace("\n", "\r\n").encode("utf-8-sig"))
    assert "amdhsa--gfx1030" in isel("compile K.LL")[1]
    assert "amdhsa--gfx900" in isel("compile K.LL --cpu gfx900")[1]


@pytest.mark.parametrize(
    "command",
    ["compile --emit asm --cpu fiji -o", "select --cpu fiji -o", "compare --cpus fiji --html"],
)
def test_an_included_header_is_not_overwritten(isel, tmp_path, command):
    (tmp_path / "K.CL").write_text('#include "outer.h"\nkernel void k(global int *p) { *p = N; }')
    (tmp_path / "outer.h").write_text('#include "n$#.h"\n')
    (tmp_path / "n$#.h").write_text("#define N 3\n")
    status, _, errors = isel(f"{command} n$#.h K.CL")
    assert (status, (tmp_path / "n$#.h").read_text()) == (2, "#define N 3\n")
    assert "is an input" in errors


def test_built_ins_need_libclc(isel, tmp_path, monkeypatch):
    monkeypatch.setenv("LIBCLC", str(tmp_path / "absent.bc"))
    (tmp_path / "k.cl").write_text("kernel void k(global int *p) { *p = get_local_id(0); }")
    status, _, errors = isel("compile k.cl --cpu gfx900 -o k.s")
    assert (status, (tmp_path / "k.s").exists()) == (2, False)
    assert "nothing defines get_local_id" in errors
    (tmp_path / "PLAIN.CL").write_text("kernel void k(global int *p) { *p = 1; }")
    assert "s_endpgm" in isel("compile PLAIN.CL --cpu gfx900")[1]


def test_a_failing_tool_gives_its_reason_and_the_function(isel, tmp_path):
    ir = """@big = addrspace(3) global [99999 x i32] poison
    define amdgpu_kernel void @greedy() {
      store volatile i32 0, ptr addrspace(3) @big
      ret void
    }"""
    (tmp_path / "k.ll").write_text(RUN_LINE + ir)
    status, _, errors = isel("compile k.ll")
    assert status == 2
    assert "local memory (399996) exceeds limit" in errors
    assert "greedy" in errors
