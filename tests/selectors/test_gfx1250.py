"""gfx1250: its intrinsics against SelectionDAG, and what it does differently from other chips."""

import re
from functools import cache
from pathlib import Path

import pytest

import amdgpu_isel
from amdgpu_isel import toolchain
from amdgpu_isel.errors import CompileError
from amdgpu_isel.interpret import check
from amdgpu_isel.mir.intrinsics import intrinsic_rows, without_types
from amdgpu_isel.targets import subtarget
from support.intrinsic_calls import function, functions
from support.llvm import needs_llvm, run

pytestmark = needs_llvm

TRIPLE = "amdgcn-amd-amdhsa"
CHIP = subtarget("gfx1250", "", TRIPLE)
CALLS = functions(Path(__file__).with_name("gfx1250_intrinsics.txt").read_text())


@cache
def compiled(ir):
    """The generic and the selected module."""
    before = toolchain.translate_ir(ir, CHIP)
    return before, amdgpu_isel.select(before, CHIP)


def lines_by_function(assembly):
    parts = re.split(r"(?m)^(\w+): +; @\w+$", assembly.partition(".amdgpu_metadata")[0])
    lines = (re.findall(r"(?m)^\t([a-z][^;\n]*)", body) for body in parts[2::2])
    return dict(zip(parts[1::2], lines, strict=True))


def ours(ir):
    return lines_by_function(toolchain.assembly(compiled(ir)[1], CHIP))


def verdict(ir, name="f", edit=None):
    before, after = compiled(ir)
    after = amdgpu_isel.parse(edit(str(after))) if edit else after
    return check(before[name], after[name], CHIP, trials=64).verdict


def test_the_calls_name_every_intrinsic_that_no_other_chip_has():
    others = [subtarget(cpu) for cpu in CHIP.catalog.aliases() if not cpu.startswith("gfx125")]
    needs = {name: row.get("needs", "").split() for name, row in intrinsic_rows().items()}
    own = {name for name in needs if all(chip.unmet(needs[name], ()) for chip in others)}
    own = {name for name in own if not CHIP.unmet(needs[name], ())}
    assert len(own) > 150
    called = re.findall(r"@(llvm\.[\w.]+)", "".join(CALLS.values()))
    assert own <= set(map(without_types, called))


def test_each_intrinsic_is_the_instruction_that_llc_makes_of_it():
    """With the same modifiers."""
    plumbing = re.compile(
        r"scratch_|v_(dual_|mov_|nop|perm_b32|readfirst|lsh|and|or|align|c[mn])|s_(?!.*(barrier|sleep|prio|"
        r"asynccnt|tensorcnt))"
    )

    def essence(lines):
        kept = (re.sub(r"\b[sv](\d+|\[.*?\])|_e32|_e64", "", x.strip()) for x in lines)
        return [line for line in kept if not plumbing.match(line)]

    ir = "".join(CALLS.values())
    theirs = lines_by_function(run("llc", f"-mtriple={TRIPLE}", "-mcpu=gfx1250", stdin=ir))
    mine = ours(ir)
    assert {x: essence(mine[x]) for x in CALLS} == {x: essence(theirs[x]) for x in CALLS}


def test_intrinsics_keep_their_meaning():
    """One from each line. A prefetch, or leaving a barrier, gives nothing to compare."""
    firsts = {re.sub(r"%\w+|@\S+\(", "", text): name for name, text in CALLS.items()}.values()
    names = [name for name in firsts if not re.search("prefetch|leave", name)]
    ir = "".join(CALLS.values())
    assert [name for name in names if verdict(ir, name) != "equal"] == []


def load(index, element="i32", space="addrspace(1)"):
    return f"""define {element} @f(ptr {space} inreg %base, i32 %i) {{
  {index}
  %at = getelementptr inbounds {element}, ptr {space} %base, i64 %index
  %r = load {element}, ptr {space} %at
  ret {element} %r
}}
"""


SIGNED, UNSIGNED = (f"%index = {kind} i32 %i to i64" for kind in ("sext", "zext"))
SMALL = "%low = and i32 %i, 65535\n  %index = zext i32 %low to i64"


@pytest.mark.parametrize(
    ("ir", "access"),
    [
        (load(SIGNED), "global_load_b32 v0, v0, s[0:1] scale_offset"),
        (load(SIGNED, "i8"), "global_load_u8 v0, v0, s[0:1]"),
        (load(SMALL, "i64"), "global_load_b64 v[0:1], v0, s[0:1] scale_offset"),
        (load(SIGNED, space=""), "flat_load_b32 v0, v0, s[0:1] scale_offset"),
        # The hardware would take an index from 2^31 on for a negative one.
        (load(UNSIGNED), "global_load_b32 v0, v[0:1], off"),
        (load(UNSIGNED, "i8"), "global_load_u8 v0, v[0:1], off"),
    ],
    ids=range(6),
)
def test_an_index_is_signed_and_may_be_scaled(ir, access):
    assert access in [line.strip() for line in ours(ir)["f"]]
    assert verdict(ir) == "equal"


@pytest.mark.parametrize(
    ("signature", "right", "wrong"),
    [
        (None, ", 0, 2048,", ", 0, 0,"),
        ("add.max.i32: i32 = i32 i32 i32 i1=0", "ADD_MAX", "ADD_MIN"),
        ("cvt.f32.fp8.e5m3: f32 = i32 i32=2", ", 1, 2,", ", 0, 2,"),
        ("global.load.async.to.lds.b32: void = p1 p3 i32=16 i32=0", ", 16,", ", 20,"),
        ("workgroup.id.y: i32 =", "S_CMP_EQ", "S_CMP_LG"),
        (
            "swmmac.f16.16x16x64.f16: 8xf16 = i1=1 16xf16 i1=0 32xf16 8xf16 i32 i1=0 i1=0",
            " 11,",
            " 9,",
        ),
        ("wmma.f32.16x16x4.f32: 8xf32 = i1=1 2xf32 i1=0 2xf32 i16=0 8xf32 i1=0 i1=0", " 9,", " 8,"),
    ],
)
def test_a_wrong_operand_is_noticed(signature, right, wrong):
    ir = function("f", *signature.split(": ")) if signature else load(SIGNED)
    assert verdict(ir, edit=lambda text: text.replace(right, wrong)) == "different"


PROGRAMS = """
define i32 @through_flat(i32 %x) {
  %slot = alloca i32, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %hidden = call ptr @llvm.ptrmask.p0.i64(ptr %flat, i64 -4)
  store volatile i32 %x, ptr %hidden
  %r = load volatile i32, ptr addrspace(5) %slot
  ret i32 %r
}
define ptr @to_flat(ptr addrspace(5) %p) {
  %r = addrspacecast ptr addrspace(5) %p to ptr
  ret ptr %r
}
define i32 @in_fixed_cluster() "amdgpu-cluster-dims"="2,3,1" {
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %r = xor i32 %y, %z
  ret i32 %r
}
define i32 @in_no_cluster() "amdgpu-cluster-dims"="0,0,0" {
  %r = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %r
}
define i32 @wrapping_offset(<4 x i32> inreg %buffer, i32 %i) {
  %at = add i32 %i, 16
  %r = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
  ret i32 %r
}
define i64 @wide(i64 %a, i64 %b, i64 %c) {
  %product = mul i64 %a, %b
  %least = call i64 @llvm.smin.i64(i64 %product, i64 %c)
  %r = sub i64 %least, %b
  ret i64 %r
}
define <3 x bfloat> @bfloats(<3 x bfloat> %a, <3 x bfloat> %b) {
  %difference = fsub <3 x bfloat> %a, %b
  %r = call <3 x bfloat> @llvm.fma(<3 x bfloat> %difference, <3 x bfloat> %a, <3 x bfloat> %b)
  ret <3 x bfloat> %r
}
"""


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("through_flat", "scratch_load_b32"),
        ("to_flat", "src_flat_scratch_base.*|v_mbcnt_lo"),
        ("in_fixed_cluster", "ttmp6, 0x40004"),
        ("in_no_cluster", "v0, ttmp9"),
        ("wrapping_offset", "offen$"),
        ("wide", "v_mul_u64|v_min_i64|v_sub_nc_u64"),
        ("bfloats", "v_pk_add_bf16|v_pk_fma_bf16"),
    ],
)
def test_what_differs_from_other_chips(name, wanted):
    lines = ours(PROGRAMS)[name]
    assert all(any(re.search(part, x.strip()) for x in lines) for part in wanted.split("|"))
    assert verdict(PROGRAMS, name) == "equal"


def test_a_descriptor_counts_the_named_barriers(tmp_path):
    ir = """
@five = internal addrspace(3) global [5 x target("amdgcn.named.barrier", 0)] poison
define amdgpu_kernel void @with() {
  call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @five)
  ret void
}
define amdgpu_kernel void @without() { ret void }
"""
    code = toolchain.code_object(compiled(ir)[1], CHIP)
    flags = "-D", "--mcpu=gfx1250", "--disassemble-symbols=with.kd,without.kd"
    (path := tmp_path / "barriers.o").write_bytes(code)
    assert re.findall(r"named_barrier_count (\d+)", run("llvm-objdump", *flags, path)) == ["2", "0"]


@pytest.mark.parametrize(
    ("cpu", "call", "feature"),
    [
        ("gfx1250", "raw.buffer.load.format: f32 = s:4xi32 i32 i32=0 i32=0", "formatted-buffers"),
        ("gfx1250", "wmma.f32.16x16x16.f16: 8xf32 = 8xf16 8xf16 8xf32", "wmma-"),
        ("gfx1250", "exp.f32: void = i32=0 i32=1 f32 f32 f32 f32 i1=0 i1=0", "export-insts"),
        ("gfx1200", "cluster.id.x: i32 =", "clusters"),
        ("gfx1200", "tensor.load.to.lds.d2: void = s:4xi32 s:8xi32 i32=0", "async-lds-transfers"),
    ],
)
def test_what_a_chip_lacks_is_refused_by_its_feature(cpu, call, feature):
    with pytest.raises(CompileError, match=feature):
        toolchain.compile_ir(function("f", *call.split(": ")), cpu, emit="asm")
