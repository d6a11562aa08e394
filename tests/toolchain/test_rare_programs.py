"""Programs that SelectionDAG compiles and llc's GlobalISel refuses."""

import re

import numpy as np
import pytest

from amdgpu_isel import CompileError, parse, select, subtarget, toolchain
from amdgpu_isel.interpret import Buffer, check, run
from support import llvm

pytestmark = llvm.needs_llvm


@pytest.fixture
def translated(tmp_path):
    def translate(ir):
        (tmp_path / "f.ll").write_text(f"; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100\n{ir}")
        (function,) = parse(toolchain.to_mir(tmp_path / "f.ll"))
        return function

    return translate


def selected(function):
    return select(function, "gfx1100")


def test_long_odd_elements_are_packed_in_memory(translated):
    function = translated("""
define amdgpu_kernel void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %pair = load <2 x i68>, ptr addrspace(1) %in, align 4
  %swapped = shufflevector <2 x i68> %pair, <2 x i68> poison, <2 x i32> <i32 1, i32 0>
  store <2 x i68> %swapped, ptr addrspace(1) %out, align 4
  ret void
}""")
    low, high = 0xA_0123_4567_89AB_CDEF, 0x5_FEDC_BA98_7654_3210
    source = np.frombuffer((low | high << 68).to_bytes(20, "little"), np.uint8).copy()
    out = np.zeros(20, np.uint8)
    run(selected(function), "gfx1100", arguments=[Buffer(source), Buffer(out)], lanes=1)
    assert int.from_bytes(out.tobytes(), "little") == high | low << 68


def test_the_exit_mask_of_a_loop_with_two_ways_back_is_scalar(translated):
    function = translated("""
define i32 @f(i32 %start) {
entry:
  br label %head
head:
  %x = phi i32 [%start, %entry], [%half, %head], [%next, %rest]
  %half = lshr i32 %x, 1
  %is_odd = trunc i32 %x to i1
  br i1 %is_odd, label %head, label %rest
rest:
  %next = add i32 %x, 3
  br label %head
}""")
    text = str(selected(function))
    mask = re.search(r"SI_IF_BREAK %\d+, (%\d+)", text)[1]
    assert re.search(rf"{mask}:sreg_32\w* = PHI", text)


ASSEMBLY_INPUT = """
define void @f(double {place} %x) {{
  %square = fmul double %x, %x
  call void asm sideeffect "; $0", "s"(double %square)
  ret void
}}"""


def test_assembly_takes_a_uniform_value_from_the_vector_unit(translated):
    text = str(selected(translated(ASSEMBLY_INPUT.format(place="inreg"))))
    assert text.count("V_READFIRSTLANE_B32") == 2
    with pytest.raises(CompileError, match="cannot move a vgpr value"):
        selected(translated(ASSEMBLY_INPUT.format(place="")))


def test_convergence_tokens_are_dropped(translated):
    function = translated("""
define i32 @f(i32 %x) convergent {
  %token = call token @llvm.experimental.convergence.entry()
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %x) ["convergencectrl"(token %token)]
  ret i32 %first
}""")
    text = str(selected(function)).partition("body:")[2]
    assert "V_READFIRSTLANE_B32" in text
    assert "CONVERGENCECTRL" not in text


def test_three_formatted_halves_load_into_16_bit_registers(translated):
    function = translated("""
define half @f(ptr addrspace(8) inreg %buffer, i32 %at) {
  %xyz = call <3 x half> @llvm.amdgcn.raw.ptr.buffer.load.format(
      ptr addrspace(8) %buffer, i32 %at, i32 0, i32 0)
  %z = extractelement <3 x half> %xyz, i32 2
  ret half %z
}""")
    assert "BUFFER_LOAD_FORMAT_D16_XYZ_OFFEN" in str(selected(function))


def test_a_compare_mask_wider_than_the_wave_gets_zeros(translated):
    function = translated("""
define i64 @f(i32 %x, i32 %y) {
  %mask = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %x, i32 %y, i32 36)
  ret i64 %mask
}""")
    assert check(function, selected(function), "gfx1100").verdict == "equal"


@pytest.mark.parametrize("bits", [1, 8, 40])
@pytest.mark.parametrize("predicate", [36, 40], ids=["ult", "slt"])
def test_a_compare_mask_of_any_width(translated, bits, predicate):
    function = translated(f"""
define i32 @f(i64 %x, i64 %y) {{
  %a = trunc i64 %x to i{bits}
  %b = trunc i64 %y to i{bits}
  %mask = call i32 @llvm.amdgcn.icmp.i32.i{bits}(i{bits} %a, i{bits} %b, i32 {predicate})
  ret i32 %mask
}}""")
    assert check(function, selected(function), "gfx1100").verdict == "equal"


def test_a_pointer_of_an_unknown_address_space_can_be_copied(translated):
    function = translated("""
define void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %pointer = load volatile ptr addrspace(77), ptr addrspace(1) %in, align 4
  store ptr addrspace(77) %pointer, ptr addrspace(1) %out
  ret void
}""")
    assert check(function, selected(function), "gfx1100").verdict == "equal"


def test_a_wide_kernel_argument_reaches_inline_assembly_in_vgprs():
    ir = """
define amdgpu_kernel void @k(i64 %unused, i32 %a, i64 %b) {
  call void asm sideeffect "; takes $0 $1", "v,v"(i32 %a, i64 %b)
  ret void
}
"""
    assert re.search(rb"; takes v\d+ v\[\d+:\d+\]", toolchain.compile_ir(ir, "gfx900", emit="asm"))


@pytest.mark.parametrize("mode", ["strict.wwm", "strict.wqm"])
@pytest.mark.parametrize("kind", ["half", "i16", "bfloat", "<2 x i8>"])
def test_half_a_register_leaves_a_mode_for_all_lanes_whole(mode, kind):
    ir = f"""
define amdgpu_ps half @f(half %x) {{
  %sum = fadd half %x, %x
  %in = bitcast half %sum to {kind}
  %out = call {kind} @llvm.amdgcn.{mode}({kind} %in)
  %result = bitcast {kind} %out to half
  ret half %result
}}"""
    code = toolchain.compile_ir(ir, subtarget("gfx1100", triple="amdgcn--amdpal"), emit="asm")
    assert b"v_mov_b32_e32 v0, v1" in code


@pytest.mark.parametrize("kind", ["i24", "i48", "<3 x i8>", "<4 x i8>", "<3 x half>"])
def test_a_lane_of_any_type_can_be_read(translated, kind):
    function = translated(f"""
define amdgpu_kernel void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i64, ptr addrspace(1) %in, i32 %id
  %value = load {kind}, ptr addrspace(1) %own
  %second = call {kind} @llvm.amdgcn.readlane({kind} %value, i32 1)
  store {kind} %second, ptr addrspace(1) %out
  ret void
}}""")
    out = np.zeros(8, np.uint8)
    arguments = [Buffer(np.arange(16, dtype=np.uint8)), Buffer(out)]
    run(selected(function), "gfx1100", arguments=arguments, lanes=2)
    size = {"i24": 3, "<3 x i8>": 3, "<4 x i8>": 4}.get(kind, 6)
    assert out.tolist() == [*range(8, 8 + size), *[0] * (8 - size)]


def test_an_address_mode_that_the_chip_lacks_is_refused_with_its_place():
    ir = """
define void @f(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %further = getelementptr i64, ptr addrspace(1) %in, i32 4
  %value = call <8 x i16> @llvm.amdgcn.global.load.tr.b128(ptr addrspace(1) %further)
  store <8 x i16> %value, ptr addrspace(1) %out
  ret void
}"""
    with pytest.raises(CompileError, match=r"global.load.tr.b128.*in function: f"):
        toolchain.compile_ir(ir, "hawaii")
