"""Calls, debug information, errors, and `amdgpu-llc` on LLVM IR."""

import re

import pytest

from amdgpu_isel import CompileError, limits, select, subtarget, toolchain
from amdgpu_isel.cli import llc
from amdgpu_isel.toolchain import llvm as tools
from support import llvm

pytestmark = llvm.needs_llvm

CHIP = subtarget("gfx1100", triple="amdgcn--amdpal")
DEBUG_INFO = """
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "blur.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !DISubroutineType(types: !{null}),
   spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocation(line: 12, column: 5, scope: !3)
!5 = !DILocalVariable(name: "total", scope: !3, type: !7)
!6 = !DILocalVariable(name: "array", scope: !3, type: !7)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)"""


def translated(ir, chip=CHIP, **more):
    return toolchain.translate_ir(ir, chip, **more)


def compiled(ir, chip=CHIP):
    return toolchain.assembly(select(translated(ir, chip)))


@pytest.mark.parametrize(
    ("head", "call", "is_jump"),
    [
        ("i32 @f(i32 %x)", "tail call i32 @g(i32 %x)", True),
        ("i32 @f(i32 %x)", "call i32 @g(i32 %x)", False),
        ("i32 @f(ptr %x)", "tail call i32 %x()", False),
        ("i32 @f(i32 %x)", "tail call amdgpu_gfx i32 @g(i32 %x)", False),
        ("i32 @f(i32 %x)", "tail call i32 @g(<32 x i32> zeroinitializer)", False),
        ("i32 @f(<32 x i32> %x)", "tail call i32 @g(<32 x i32> zeroinitializer)", True),
        ("amdgpu_gfx i32 @f(i32 %x)", "tail call amdgpu_gfx i32 @g(i32 %x)", True),
        ("amdgpu_gfx i32 @f(i32 %x)", "tail call amdgpu_gfx i32 @g(i32 inreg %x)", False),
    ],
)
def test_a_tail_call_is_a_jump_where_that_is_safe(head, call, is_jump):
    assembly = compiled(f"declare void @g() define {head} {{ %r = {call} ret i32 %r }}")
    assert ("s_swappc" not in assembly) == is_jump


def test_an_inreg_argument_goes_where_a_callee_reads_it():
    chip = subtarget("gfx900", triple="amdgcn--amdpal")
    callee = "define i32 @g(i32 inreg %x) noinline { ret i32 %x }"
    assert "v_mov_b32_e32 v0, s16" in llvm.run("llc", "-march=amdgcn", "-mcpu=gfx900", stdin=callee)
    ours = compiled(callee + "define void @f() { call i32 @g(i32 inreg 7) ret void }", chip)
    assert "v_mov_b32_e32 v0, s16" in ours
    assert "s_mov_b32 s16, 7" in ours


def test_a_result_that_fits_no_registers_goes_through_the_stack():
    ir = """define [33 x i32] @g() { ret [33 x i32] zeroinitializer }
    define i32 @f() { %r = call [33 x i32] @g()  %x = extractvalue [33 x i32] %r, 32
      ret i32 %x }"""
    module = translated(ir)
    assert str(module["g"]).count("G_STORE") == 33
    assert re.search(
        r"(%\d+):_\(p5\) = G_FRAME_INDEX[^$]*\$.*(?s:.*)\$vgpr0 = COPY \1", str(module["f"])
    )
    assert "from %stack.0 + 128" in str(module["f"])


def test_inline_assembly_takes_ties_and_masks_of_lanes():
    ir = """define i32 @f(i32 %x, i8 %y) {
      %sum = call i32 asm "v_add_nc_u32 $0, $0, $2", "={v7},0,v"(i32 %x, i8 %y)
      %odd = trunc i32 %sum to i1
      %even = call i1 asm "s_not_b32 $0, $1", "=s,0,~{scc}"(i1 %odd)
      %r = select i1 %even, i32 %sum, i32 5
      ret i32 %r }"""
    steps = r"v_mov_b32_e32 v7, v0.*v_add_nc_u32 v7, v7, v1.*v_cmp\w+ (\w+),.*s_not_b32 \1, \1"
    assert re.search(rf"(?s){steps}.*v_cndmask_b32\w+ v0, 5, v7, \1", compiled(ir))


def test_a_fence_keeps_its_scope_when_a_pass_removes_an_earlier_one():
    ir = """define amdgpu_kernel void @k(ptr addrspace(5) %p, ptr addrspace(1) %q) {
      store atomic i32 0, ptr addrspace(5) %p syncscope("wavefront") monotonic, align 4
      fence syncscope("agent") acquire
      ret void }"""
    assert "buffer_gl1_inv" in compiled(ir)


def test_variables_and_lines_reach_the_assembly():
    ir = """define i32 @f(i32 %x) !dbg !3 {
      %array = alloca [40 x i32], addrspace(5)
        #dbg_declare(ptr addrspace(5) %array, !6, !DIExpression(), !4)
      %sum = add i32 %x, 1, !dbg !4
        #dbg_value(i32 %sum, !5, !DIExpression(), !4)
      store volatile i32 %sum, ptr addrspace(5) %array
      ret i32 %sum }"""
    assert "debug-info-variable: '!" in str(translated(ir + DEBUG_INFO))
    assembly = compiled(ir + DEBUG_INFO)
    assert "DEBUG_VALUE: f:total <- $vgpr0" in assembly
    assert "blur.c:12:5" in assembly


@pytest.mark.parametrize(
    ("instruction", "reason"),
    [
        ('call void asm "", "*m"(ptr elementtype(i32) null)', "the constraint '\\*m'"),
        ('call void asm "", "a"(i32 1)', "needs mai-insts"),
        ('call void asm "", "{v[0:1]}"(i32 1)', "is not a register that holds a s32"),
        ("call void @llvm.clear_cache(ptr null, ptr null)", "no intrinsic llvm.clear_cache"),
        ("call amdgpu_gfx void (...) @f(i32 1)", "no variadic calls"),
        ("va_arg ptr null, i32", "AMDGPU has no va_arg"),
        ("call ghccc void @f()", "no calling convention ghccc"),
        ("store i99999 0, ptr null", f"past the limit of {limits.TYPE_BITS} bits"),
        ("store [99999999 x i8] zeroinitializer, ptr null", "the aggregate is past the limit"),
    ],
)
def test_an_error_names_the_function_the_instruction_and_the_line(instruction, reason):
    ir = f"define void @f() !dbg !3 {{ {instruction}, !dbg !4 ret void }} {DEBUG_INFO}"
    opcode = instruction.split()[0]
    message = rf"translate: (%1 = )?{opcode} .*function: f\): .*{reason}.* \(at blur.c:12:5\)"
    with pytest.raises(CompileError, match=message):
        translated(ir, as_given=True)


def test_a_shader_cannot_call_with_an_argument_in_the_stack_pointer():
    ir = "define amdgpu_vs void @f([33 x i32] inreg %a) { call amdgpu_gfx void null() ret void }"
    with pytest.raises(CompileError, match="an argument arrives in s32"):
        translated(ir, as_given=True)


def test_llc_s_translator_is_never_run(monkeypatch):
    commands, run = [], tools.subprocess.Popen
    monkeypatch.setattr(tools.subprocess, "Popen", lambda c, **k: commands.append(c) or run(c, **k))
    assert "s_endpgm" in compiled("define amdgpu_kernel void @k() { ret void }")
    bounds = [word for command in commands for word in command if re.match("-st(op|art)", word)]
    assert bounds == ["-stop-before=irtranslator", "-start-after=instruction-select"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-stop-after=irtranslator", "intrinsic(@llvm.amdgcn.if)"),
        ("-start-before=irtranslator -stop-after=irtranslator", "G_BRCOND %1(s1)"),
        ("-stop-after=instruction-select", "SI_IF"),
    ],
)
def test_amdgpu_llc_takes_ir(flags, expected, tmp_path, capfd):
    (tmp_path / "f.ll").write_text(
        """\ufeffdefine amdgpu_gfx void @f(i32 %x) {\r
        %odd = trunc i32 %x to i1  br i1 %odd, label %then, label %end\r
        then: store i32 %x, ptr addrspace(1) null  br label %end  end: ret void }"""
    )
    arguments = ["-mtriple=amdgcn--amdpal", "-mcpu=gfx900", *flags.split(), str(tmp_path / "f.ll")]
    assert llc.main(arguments) == 0
    assert expected in capfd.readouterr().out
    assert llc.main([*arguments[:2], "-run-pass=legalizer", arguments[-1]]) == 1
    assert "-run-pass is for MIR" in capfd.readouterr().err
