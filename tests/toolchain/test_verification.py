"""`verify` from IR to the last machine pass."""

import json
import re
from functools import cache

import pytest

from amdgpu_isel import Options, parse
from amdgpu_isel.cli.main import main
from amdgpu_isel.interpret import check
from amdgpu_isel.targets.choice import TargetChoice
from amdgpu_isel.toolchain import translate_ir
from amdgpu_isel.toolchain.stages import FINAL, OurCompiler, PlainLlc, Stage
from support.llvm import needs_llvm

pytestmark = needs_llvm


def kernel(body, preamble=""):
    return f"""{preamble}
define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in) {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %x = load i32, ptr addrspace(1) %from
{body}
  store i32 %r, ptr addrspace(1) %to
  ret void
}}
"""


# A cycle with two entries, a table, an array on the stack, and two LDS variables of one type.
TANGLE = kernel(
    """\
  %stack = alloca [4 x i32], addrspace(5)
  store volatile <4 x i32> <i32 9, i32 8, i32 7, i32 6>, ptr addrspace(5) %stack, align 4
  %low = and i32 %x, 3
  %mine = getelementptr i32, ptr addrspace(3) @second, i32 %id
  store i32 %x, ptr addrspace(3) %mine
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  switch i32 %low, label %end [i32 1, label %left i32 2, label %right]
left:
  %a = phi i32 [%id, %entry], [%b2, %right]
  %entry.at = getelementptr i32, ptr addrspace(4) @table, i32 %low
  %step = load i32, ptr addrspace(4) %entry.at
  %a2 = add i32 %a, %step
  %a.ends = icmp ugt i32 %a2, 40
  br i1 %a.ends, label %end, label %right
right:
  %b = phi i32 [1, %entry], [%a2, %left]
  %slot = getelementptr i32, ptr addrspace(5) %stack, i32 %low
  %more = load volatile i32, ptr addrspace(5) %slot
  %b2 = add i32 %b, %more
  br label %left
end:
  %found = phi i32 [%x, %entry], [%a2, %left]
  %theirs = getelementptr i32, ptr addrspace(3) @first, i32 %low
  %shared = load i32, ptr addrspace(3) %theirs
  %known = load i32, ptr addrspace(4) @table
  %sum = add i32 %found, %known
  %r = xor i32 %sum, %shared""",
    """\
@table = internal addrspace(4) constant [4 x i32] [i32 11, i32 5, i32 13, i32 3]
@second = addrspace(3) global [1024 x i32] poison
@first = addrspace(3) global [1024 x i32] poison""",
)
POWER = kernel("""\
  store i32 0, ptr addrspace(1) %from
  %base = sitofp i32 %x to float
  %power = call float @llvm.powi.f32.i32(float %base, i32 %id)
  %r = bitcast float %power to i32""")
WRONG_RULE = """\
from amdgpu_isel.mir.types import s32
from amdgpu_isel.rules import VGPR, G, M, SelectionRules, variables

a, b = variables("a b")
rules = SelectionRules()
rules.rule(G.XOR[s32, VGPR](a, b), M.V_OR_B32_e64(a, b), bonus=50)
"""


@cache
def compiled(kind, cpu):
    compiler = kind(TANGLE, TargetChoice(cpu), Options())
    return compiler.source["k"], compiler.code_after(FINAL)


@pytest.mark.parametrize(
    ("kind", "cpu"),
    [
        (OurCompiler, "tahiti"),
        (OurCompiler, "gfx1201"),
        (PlainLlc, "gfx900"),
        (PlainLlc, "gfx1100"),
    ],
)
def test_final_code_does_what_the_source_does(kind, cpu):
    before, final = compiled(kind, cpu)
    assert final["k"].header.flag("noVRegs")
    report = check(before, final["k"], cpu)
    assert report, str(report)
    assert report.executed > 0.9 * report.instructions


@pytest.mark.parametrize("name", ["si-fix-sgpr-copies", "si-lower-sgpr-spills"])
def test_selection_dag_is_judged_half_way(name):
    compiler = PlainLlc(TANGLE, TargetChoice("gfx900"), Options())
    report = check(compiler.source["k"], compiler.code_after(Stage(name, "machine"))["k"], "gfx900")
    assert report, str(report)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (r"@table \+ 4", "@table + 8"),
        (r"(DS_WRITE_B32\S* .*), 4096,", r"\1, 0,"),
        (r"(\$sgpr\d+ = S_)ADD(_U32 .*implicit-def \$sgpr)", r"\1SUB\2"),
        (r" *S_BARRIER\n", ""),
        (r"\$exec = S_OR_B64", "$exec = S_AND_B64"),
        (r"V_MOV_B32_e32 8,", "V_MOV_B32_e32 7,"),
    ],
)
def test_a_fault_in_final_code_shows(right, wrong):
    before, final = compiled(PlainLlc, "gfx900")
    text, count = re.subn(right, wrong, str(final))
    assert count
    assert check(before, parse(text)["k"], "gfx900").verdict == "different"


def test_a_function_must_restore_the_registers_of_its_caller():
    ir = """declare void @g()
define i32 @f(i32 %x) {
  call void @g()
  ret i32 %x
}"""
    compiler = OurCompiler(ir, TargetChoice("gfx900"), Options())
    before, final = compiler.source["f"], compiler.code_after(FINAL)
    assert check(before, final["f"], "gfx900", trials=16)
    for restoring in r"\$vgpr40 = BUFFER_LOAD.*", r"\$sgpr31 = V_READLANE.*":
        text, count = re.subn(restoring, "", str(final))
        assert count
        assert check(before, parse(text)["f"], "gfx900", trials=16).verdict == "different"


def verdict(first, second):
    before, after = (translate_ir(ir, "gfx900", as_given=True)["k"] for ir in (first, second))
    return check(before, after, "gfx900", trials=256).verdict


def test_accesses_may_pass_those_of_other_lanes_but_not_a_barrier():
    start = "  %next = getelementptr i32, ptr addrspace(1) %from, i32 1\n"
    store, load = (
        "  store i32 7, ptr addrspace(1) %from\n",
        "  %r = load i32, ptr addrspace(1) %next\n",
    )
    barrier = "  call void @llvm.amdgcn.wave.barrier()\n"
    swapped = kernel(start + load + store)
    assert verdict(kernel(start + store + load), swapped) == "equal"
    assert verdict(kernel(start + store + barrier + load), swapped) == "different"


def test_a_stated_error_is_allowed_and_no_more():
    def quotient(steps, metadata=""):
        body = f"""\
  %f = bitcast i32 %x to float
  %q = fdiv float %f, 3.0{metadata}
  %bits = bitcast float %q to i32
  %is.plain = call i1 @llvm.is.fpclass.f32(float %q, i32 264)
  %off = select i1 %is.plain, i32 {steps}, i32 0
  %r = {"add i32 %bits, %off" if steps else "bitcast float %q to i32"}"""
        return kernel(body, "!0 = !{float 2.5}")

    assert verdict(quotient(0, ", !fpmath !0"), quotient(2)) == "equal"
    assert verdict(quotient(0, ", !fpmath !0"), quotient(9)) == "different"
    assert verdict(quotient(0), quotient(2)) == "different"


def test_a_fault_of_llc_is_traced_to_its_pass_and_reduced(tmp_path, capsys):
    source, small = tmp_path / "k.ll", tmp_path / "small.ll"
    source.write_text(POWER)
    arguments = ["verify", str(source), "--cpu", "gfx900", "--json", "--trials", "64"]
    assert main([*arguments, "--llc", "--reduce", str(small)]) == 1
    (report,) = json.loads(capsys.readouterr().out)
    assert report["first_pass"] == "LLVM's pass amdgpu-isel"
    assert "call float @llvm.powi" in small.read_text() and "store i32 0" not in small.read_text()
    assert main(["verify", str(small), "--llc", "--trials", "64"]) == 1
    assert main(arguments) == 0


def test_compile_writes_only_what_passes(tmp_path, capsys):
    source, rules, output = (tmp_path / name for name in ("k.ll", "wrong.py", "k.s"))
    source.write_text(kernel("  %r = xor i32 %x, %id"))
    rules.write_text(WRONG_RULE)
    arguments = ["compile", str(source), "--cpu", "gfx900", "--verify", "-o", str(output)]
    assert main(arguments) == 0
    assert "v_xor_b32" in output.read_text()
    assert main([*arguments, "--rules", str(rules)]) == 1
    assert "first seen after our pass instruction-select" in capsys.readouterr().err
    assert "v_xor_b32" in output.read_text()


BUFFER = "<4 x i32> %d, i32 %{}, i32 0, i32 0"
SUBTLE_BUT_RIGHT = {
    "merged stores that a buffer's end may part": f"""
define amdgpu_ps void @k(<4 x i32> inreg %d, i32 %at, float %x, float %y) {{
  %a = add i32 %at, 4
  %b = add i32 %at, 8
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, {BUFFER.format("a")})
  call void @llvm.amdgcn.raw.buffer.store.f32(float %y, {BUFFER.format("b")})
  ret void
}}""",
    "the stack of a chain function": """
define amdgpu_cs_chain void @k(ptr addrspace(1) %p, i32 %at) {
  %array = alloca [4 x i32], addrspace(5)
  store volatile i32 %at, ptr addrspace(5) %array
  %x = load volatile i32, ptr addrspace(5) %array
  store i32 %x, ptr addrspace(1) %p
  ret void
}""",
    "a buffer atomic that llc does once for the wave": f"""
define amdgpu_cs void @k(<4 x i32> inreg %d, i32 inreg %at, ptr addrspace(1) %p) {{
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 3, {BUFFER.format("at")})
  store i32 %old, ptr addrspace(1) %p
  ret void
}}""",
}


@pytest.mark.parametrize("case", SUBTLE_BUT_RIGHT)
def test_right_code_raises_no_alarm(case):
    choice = TargetChoice("gfx1030", triple="amdgcn--amdpal")
    compiler = OurCompiler(SUBTLE_BUT_RIGHT[case], choice, Options())
    before = compiler.source["k"]
    report = check(before, compiler.code_after(FINAL)["k"], choice.for_function(before))
    assert report, str(report)


@pytest.mark.parametrize(
    "ir",
    [
        """@table = addrspace(4) constant [2 x i32] [i32 5, i32 undef]
define void @k(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(4) getelementptr (i32, ptr addrspace(4) @table, i64 1)
  store i32 %x, ptr addrspace(1) %p
  ret void
}""",
        """define float @k(float %x) {
  %power = call float @llvm.powi.f32.i32(float %x, i32 4095)
  ret float %power
}""",
    ],
    ids=["an undefined constant", "a high power"],
)
def test_what_the_program_leaves_open_is_no_difference(ir):
    choice = TargetChoice("gfx1030")
    compiler = OurCompiler(ir, choice, Options())
    before, after = compiler.source["k"], compiler.code_after(FINAL)["k"]
    assert check(before, after, choice.for_function(before)).verdict == "unsupported"
