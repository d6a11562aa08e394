"""What we translate says what llc says: descriptors, metadata, registers and memory operands."""

import re
from pathlib import Path

import pytest

from amdgpu_isel import parse, select, subtarget, toolchain
from amdgpu_isel.analysis.inputs import stated_places
from amdgpu_isel.mir import generic as op
from amdgpu_isel.toolchain import ir_passes
from amdgpu_isel.toolchain.llvm import target_flags
from amdgpu_isel.toolchain.unread_inputs import declining_unread_inputs
from support import llvm

pytestmark = llvm.needs_llvm

EVERY_FORM = (Path(__file__).parents[1] / "ir" / "every_form.ll").read_text()
FEW_INPUTS = " ".join(
    f'"amdgpu-no-{name}"'
    for name in [
        "dispatch-ptr",
        "queue-ptr",
        "dispatch-id",
        "workitem-id-z",
        "workgroup-id-y",
        "cluster-id-y",
    ]
)
KERNELS = f"""
define amdgpu_kernel void @empty() "amdgpu-no-implicitarg-ptr" {FEW_INPUTS} {{ ret void }}
define amdgpu_kernel void @mixed(i8 %a, <3 x float> %b,
  ptr addrspace(4) byref([3 x i16]) align 32 %c,
    {{ i8, i64 }} %d) "denormal-fp-math-f32"="preserve-sign,ieee" !reqd_work_group_size !0 {{
  ret void
}}
define amdgpu_kernel void @preloaded(i8 inreg %a, ptr addrspace(1) inreg %p, <4 x i32> inreg %b,
    <8 x i32> inreg %c) {FEW_INPUTS} {{
  store i8 %a, ptr addrspace(1) %p
  ret void
}}
define amdgpu_kernel void @hidden(ptr addrspace(1) inreg %p) {FEW_INPUTS} {{
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %arguments
  store i32 %groups, ptr addrspace(1) %p
  ret void
}}
!0 = !{{i32 64, i32 2, i32 1}}"""
SHADERS = """
define amdgpu_ps { i32, float } @pixel(i32 inreg %a, <2 x float> %unused, <2 x float> %b,
  i64 inreg %c) {
entry:
  %x = extractelement <2 x float> %b, i32 1
  %0 = insertvalue { i32, float } { i32 1, float poison }, float %x, 1
  ret { i32, float } %0
}
define amdgpu_ps void @no_inputs() "InitialPSInputAddr"="2048" { ret void }
define amdgpu_gs void @geometry(<3 x i32> inreg %a, i16 %b) { ret void }
define amdgpu_gfx i64 @callable(i32 inreg %a, i1 %b, i64 %c) { ret i64 %c }
define amdgpu_cs void @compute(i32 inreg %a, i32 %b) {
  %r = call amdgpu_gfx i64 @callable(i32 inreg %a, i1 true, i64 3)
  ret void
}
define amdgpu_kernel void @kernel(i32 %a) { ret void }"""
ACCESSES = """
@table = external addrspace(1) constant [8 x i32], align 16
define amdgpu_gfx void @f(ptr addrspace(1) align 8 dereferenceable(16) %p, ptr addrspace(8) %r,
    <8 x i32> %image, ptr addrspace(3) %l, i32 %i) {
entry:
  %near = getelementptr inbounds i32, ptr addrspace(1) %p, i32 2
  %far = getelementptr i32, ptr addrspace(1) %p, i32 4
  %0 = load i32, ptr addrspace(1) %near, !range !{i32 0, i32 9}, !noalias !1
  %1 = load i32, ptr addrspace(1) %far, !nontemporal !{i32 1}
  %row = getelementptr i32, ptr addrspace(1) @table, i32 %i
  %2 = load i32, ptr addrspace(1) %row
  %3 = atomicrmw volatile umax ptr addrspace(3) %l, i32 %0 syncscope("wavefront") acquire
  %4 = call i32 @llvm.amdgcn.raw.ptr.buffer.load(ptr addrspace(8) %r, i32 %1, i32 0,
    i32 -2147483648)
  %5 = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap(i32 %2, i32 %3, ptr addrspace(8) %r,
    i32 %4,
    i32 0, i32 0)
  %6 = call <4 x float> @llvm.amdgcn.image.load.1d(i32 5, i32 %5, <8 x i32> %image, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.1d(<4 x float> %6, i32 7, i32 %i, <8 x i32> %image,
    i32 0, i32 0)
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %p, ptr addrspace(3) %l, i32 2, i32 0,
    i32 0)
  call void @llvm.amdgcn.ds.gws.barrier(i32 %i, i32 0)
  store { i8, i32 } { i8 1, i32 2 }, ptr addrspace(1) %p, align 4
  ret void
}
!1 = !{!2}
!2 = distinct !{!2, !3}
!3 = distinct !{!3}"""


def llc(ir, chip, *flags):
    return llvm.run("llc", *target_flags(chip), *flags, stdin=ir)


def marked(ir, chip):
    """With the inputs that we decline declined for llc too."""
    return declining_unread_inputs(ir_passes.as_given(ir, chip), chip).text


def both(ir, chip):
    """Each function from us and from llc's translator."""
    ours = toolchain.translate_ir(ir, chip)
    flags = "-global-isel", "-stop-after=irtranslator", "-structurizecfg-skip-uniform-regions"
    theirs = parse(llc(marked(ir, chip), chip, *flags))
    return [(ours[function.name], function) for function in theirs]


def launch_facts(assembly):
    """The descriptors and the metadata, less what depends on the code."""
    lines = re.findall(r"(?m)^\s*(?:- )?(\.amdhsa_.*|\.\w+: .*)", assembly)
    return [line for line in lines if not re.search(r"next_free|gpr_count:|accum_|inst_pref", line)]


@pytest.mark.parametrize("name", ["kaveri", "gfx900", "gfx90a", "gfx942", "gfx1100", "gfx1201"])
def test_kernels_are_launched_as_plain_llc_s_are(name):
    chip = subtarget(name, triple="amdgcn-amd-amdhsa")
    ours = toolchain.assembly(select(toolchain.translate_ir(KERNELS, chip)))
    assert len(launch_facts(ours)) > 200
    assert launch_facts(ours) == launch_facts(llc(marked(KERNELS, chip), chip))


@pytest.mark.parametrize(
    ("name", "system"),
    [("fiji", "mesa3d"), ("gfx900", "amdpal"), ("gfx1030", "unknown"), ("gfx1201", "amdpal")],
)
def test_shaders_have_their_values_in_the_same_registers(name, system):
    fields = "psInputAddr psInputEnable numWaveDispatchSGPRs numWaveDispatchVGPRs"

    def facts(function):
        header = function.header
        numbers = [header.number(f"machineFunctionInfo.{field}") for field in fields.split()]
        kept = {str(ref) for instr in function.instructions() for ref in instr.implicit}
        arriving = () if function.ir.is_kernel else function.blocks[0].live_ins
        places = stated_places(function) if function.ir.is_entry else {}
        return numbers, kept, set(arriving), places, header.flag("machineFunctionInfo.mode.ieee")

    for ours, theirs in both(SHADERS, subtarget(name, triple=f"amdgcn--{system}")):
        assert facts(ours) == facts(theirs), ours.name


@pytest.mark.parametrize("name", ["gfx900", "gfx90a", "gfx1010", "gfx1030", "gfx1100", "gfx1102"])
def test_the_same_results_are_too_large_for_registers(name):
    chip = subtarget(name, triple="amdgcn--amdpal")
    ir = "".join(
        f'define amdgpu_gfx [{n} x i32] @f{n}.{waves}() "amdgpu-waves-per-eu"="{waves}" {{'
        f" ret [{n} x i32] poison }}"
        for n in (48, 49, 64, 65, 96, 97, 128, 129, 136, 137)
        for waves in (1, 10)
    )
    theirs = parse(llc(ir, chip, "-stop-after=finalize-isel"))
    ours = toolchain.translate_ir(ir, chip)
    returned = [{f.name: len(f.blocks[0].last.implicit) for f in each} for each in (ours, theirs)]
    assert returned[0] == returned[1]


def test_memory_operands_are_the_same():
    ((ours, theirs),) = both(ACCESSES, subtarget("gfx900", triple="amdgcn--amdpal"))
    accesses = [[str(i.memory) for i in f.instructions() if i.memory] for f in (ours, theirs)]
    assert len(accesses[0]) == 12
    assert accesses[0] == accesses[1]


@pytest.mark.parametrize("name", ["gfx908", "gfx90a", "gfx1100"])
def test_inline_assembly_names_its_classes_by_llvm_s_numbers(name):
    chip = subtarget(name, triple="amdgcn--amdpal")
    codes = ["v", "s", *["a"] * chip.has("mai-insts"), *["^VA"] * chip.has("gfx90a-insts")]
    types = ["i16", "i32", *(f"<{n} x i32>" for n in (*range(2, 13), 16, 32))]
    calls = [f'call {ty} asm sideeffect "", "=&{code}"()' for ty in types for code in codes]
    calls.append('call i32 asm "", "={v3},v,{s[4:5]},n,~{vcc},~{memory}"(i32 1, i64 2, i32 3) #0')
    ir = "define amdgpu_gfx void @f() {{ {} ret void }} attributes #0 = {{ convergent }}"
    ((ours, theirs),) = both(ir.format(" ".join(calls)), chip)

    def statements(function):
        found = [i for i in function.instructions() if i.opcode is op.INLINEASM]
        return [re.sub(r'%\d+|"', "", str(instr)) for instr in found]

    assert len(statements(ours)) == len(calls)
    assert statements(ours) == statements(theirs)


def test_branches_are_as_likely():
    ir = """define amdgpu_kernel void @k(i32 %n, float %x, ptr addrspace(1) %p) {
      entry: %zero = icmp eq i32 %n, 0
        br i1 %zero, label %end, label %loop
      loop: %i = load volatile i32, ptr addrspace(4) null
        %again = icmp ult i32 %i, %n
        br i1 %again, label %loop, label %check
      check: %nan = fcmp uno float %x, 0.0
        br i1 %nan, label %stated, label %end
      stated: %big = icmp ugt i32 %n, 9
        br i1 %big, label %stop, label %end, !prof !{!"branch_weights", i32 1, i32 3}
      stop: store volatile i32 1, ptr addrspace(1) %p
        br label %end
      end: ret void }"""
    pair = both(ir, subtarget("gfx900", triple="amdgcn-amd-amdhsa"))[0]
    ours, theirs = (
        {b.name: [round(n / b.CERTAIN, 4) for n in b.successors.values()] for b in function.blocks}
        for function in pair
    )
    assert ours == theirs
    assert [0.9688, 0.0312] in map(sorted_down, ours.values())


def sorted_down(numbers):
    return sorted(numbers, reverse=True)


def test_every_form_prints_as_mir_that_llc_and_we_read_alike():
    chip = subtarget("gfx942", triple="amdgcn--amdpal")
    module = toolchain.translate_ir(EVERY_FORM, chip, as_given=True)
    assert str(parse(str(module))) == str(module)
    llc(toolchain.for_llc(module), chip, "-x", "mir", "-run-pass=none", "-verify-machineinstrs")
