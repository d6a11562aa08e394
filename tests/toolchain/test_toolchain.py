"""`compile` and `diff`, which run LLVM on either side of our passes."""

import re
import struct
from pathlib import Path

import pytest

from amdgpu_isel import parse, subtarget, toolchain
from amdgpu_isel.cli.main import main
from amdgpu_isel.toolchain.clang import opencl_to_ir
from support.llvm import needs_llvm, run

EXAMPLES = Path(__file__).parents[2] / "examples"
BLUR = EXAMPLES / "blur.cl"
TARGETS = [
    (cpu, "") for cpu in ("hawaii", "fiji", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1200")
]
TARGETS += [(cpu, "+wavefrontsize64") for cpu in ("gfx1030", "gfx1100", "gfx1200")]


@pytest.fixture
def isel(capfd):
    return lambda *words: (main(list(map(str, words))), *capfd.readouterr())


def descriptor(path):
    """The fields of the 64-byte kernel descriptor that register allocation does not decide."""
    dump = run("llvm-readelf", "--hex-dump=.rodata", path)
    data = bytes.fromhex("".join(line[11:46] for line in dump.splitlines() if line[:2] == "0x"))
    lds, _, kernarg = struct.unpack_from("<3I", data)
    resources, enables = struct.unpack_from("<IH", data, 52)
    return {
        "lds_size": lds,
        "kernarg_size": kernarg,
        "user_sgpr_count": resources >> 1 & 31,
        "system_register_enables": resources >> 7 & 63,
        "user_sgpr_enables_and_wave_size": enables,
    }


@needs_llvm
@pytest.mark.parametrize(("cpu", "features"), TARGETS)
def test_a_code_object_has_the_descriptor_of_a_direct_llc_run(isel, tmp_path, cpu, features):
    ours, theirs = tmp_path / "ours.hsaco", tmp_path / "theirs.o"
    assert isel("compile", BLUR, "--cpu", cpu, "--features", features, "-o", ours) == (0, "", "")
    ir = opencl_to_ir(BLUR, subtarget(cpu, features, "amdgcn-amd-amdhsa"))
    target = [f"-mcpu={cpu}", f"-mattr={features}"]
    run("llc", *target, "-global-isel", "-filetype=obj", "-o", theirs, stdin=ir)
    assert descriptor(ours) == descriptor(theirs)
    assert descriptor(ours)["lds_size"] == 1032
    if cpu != "hawaii":  # LLVM has no disassembler for GFX7
        code = run("llvm-objdump", "-d", ours)
        assert "s_barrier" in code
        assert "s_endpgm" in code


@needs_llvm
def test_ir_bitcode_and_mir_give_the_same_assembly_as_the_source(isel, tmp_path):
    ir = opencl_to_ir(BLUR, subtarget("gfx900", triple="amdgcn-amd-amdhsa"))
    (tmp_path / "blur.ll").write_text(ir)
    run("llvm-as", tmp_path / "blur.ll")
    assert isel("select", BLUR, "--cpu", "gfx900", "-o", tmp_path / "blur.mir")[0] == 0
    from_source = isel("compile", BLUR, "--cpu", "gfx900")
    assert "ds_read" in from_source[1]
    for suffix in ("ll", "bc", "mir"):
        assert isel("compile", tmp_path / f"blur.{suffix}") == from_source


@needs_llvm
def test_a_missing_built_in_is_named_when_linking(isel, tmp_path):
    source = tmp_path / "image.cl"
    source.write_text(
        "kernel void k(read_only image2d_t i, sampler_t s, global float4 *o) {"
        " *o = read_imagef(i, s, (int2)(0)); }"
    )
    status, _, errors = isel("compile", source, "--cpu", "gfx900", "-o", tmp_path / "k.hsaco")
    assert status == 2
    assert "nothing defines read_imagef" in errors
    assert not (tmp_path / "k.hsaco").exists()


def test_without_llvm_the_message_says_how_to_get_it(isel, tmp_path, monkeypatch):
    monkeypatch.setenv("LLVM_BIN", str(tmp_path))
    assert "apt-get install llvm-22" in isel("compile", BLUR, "--cpu", "gfx900")[2]
    (tmp_path / "llc").write_text("#!/bin/sh\necho LLVM version 14.0.6\n")
    (tmp_path / "llc").chmod(0o755)
    assert "is version 14" in isel("diff", EXAMPLES / "saxpy.mir", "--cpu", "gfx900")[2]


def test_mir_for_llc_has_only_what_llc_can_read():
    body = "S_CBRANCH_VCCNZ %bb.0, implicit $vcc_lo", "G_FENCE 4, 2, mmra !3"
    text = toolchain.for_llc(parse("name: f\nbody: |\n  bb.0:\n    " + "\n    ".join(body)))
    assert "implicit $vcc\n" in text
    assert "G_FENCE 4, 2\n" in text


@needs_llvm
def test_diff_shows_only_what_differs(isel):
    assert isel("diff", EXAMPLES / "saxpy.mir", "--cpu", "gfx1100")[:2] == (0, "1 same\n")
    status, out, _ = isel(
        "diff", Path(__file__).parents[1] / "golden/instruction-select/aggregates.mir"
    )
    assert status == 1
    assert "wide_sign_extension_unlike_llc: differs" in out
    assert re.search(r"^- .*IMPLICIT_DEF", out, re.M)
    assert "mixed_banks" not in out
