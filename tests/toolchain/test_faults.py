"""Each fault of LLVM's passes around ours: it shows without its avoidance, and not with it."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from amdgpu_isel import TargetChoice, load_subtargets, parse, select, toolchain
from amdgpu_isel.errors import Error
from amdgpu_isel.interpret import Buffer, ExecutionError, run
from amdgpu_isel.toolchain import faults
from support import llvm

pytestmark = llvm.needs_llvm

TARGET = "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030"
KERNEL = """; RUN: llc {target}
define amdgpu_kernel void @k(ptr addrspace(1) noalias %in, ptr addrspace(1) noalias %out) {more} {{
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load volatile i32, ptr addrspace(1) %from
  {body}
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %result, ptr addrspace(1) %to
  ret void
}}
!0 = !{{i32 128, i32 1, i32 1}}
"""


def kernel(body, more="", target=TARGET):
    """A kernel in which each work-item makes `%result` of its word `%x`."""
    return KERNEL.format(body=body, more=more, target=target)


@pytest.fixture
def translated(tmp_path):
    def translate(ir):
        (tmp_path / "k.ll").write_text(ir)
        return parse(toolchain.to_mir(tmp_path / "k.ll"))

    return translate


@pytest.fixture
def forget(monkeypatch):
    return partial(monkeypatch.delitem, faults.AVOIDANCES)


def results(function, words, lanes=None):
    """What the lanes write. None if that rests on an undefined value."""
    source = np.array(words, np.int64).astype(np.uint32)
    out = np.zeros(lanes or len(words), np.uint32)
    try:
        run(function, "gfx1030", arguments=[Buffer(source), Buffer(out)], lanes=len(out))
    except ExecutionError:
        return None
    return out.tolist()


DIVISION = """
  %short = trunc i32 %x to i16
  %a = sext i16 %short to i32
  %b = ashr i32 %x, 16
  %result = sdiv i32 %a, %b"""
FRACTION = """
  %f = bitcast i32 %x to float
  %floor = call float @llvm.floor.f32(float %f)
  %rest = fsub float %f, %floor
  %least = call float @llvm.minnum.f32(float %rest, float 0x3FEFFFFFE0000000)
  %is_nan = fcmp uno float %f, 0.0
  %fraction = select i1 %is_nan, float %f, float %least
  %result = bitcast float %fraction to i32"""
TWO_STRIDES = """
  %even = and i32 %x, 6
  %odd = add i32 %even, 1
  %i = sext i32 %even to i64
  %j = sext i32 %odd to i64
  %p = getelementptr [4 x i8], ptr addrspace(1) %in, i64 %i
  %q = getelementptr [8 x i8], ptr addrspace(1) %in, i64 %j
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %q
  %result = sub i32 %b, %a"""
WIDE_INTEGER = """
  %wide = sext i32 %x to i128
  %half = sitofp i128 %wide to bfloat
  %bits = bitcast bfloat %half to i16
  %result = zext i16 %bits to i32"""
SWITCH = """
  %wide = load volatile i64, ptr addrspace(1) %from, align 4
  %out_1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  switch i32 %id, label %other [i32 1, label %first i32 2, label %second]
other:
  %low = trunc i64 %wide to i32
  br label %join
first:
  store volatile i32 0, ptr addrspace(1) %out_1
  br label %join
second:
  %again = load volatile i32, ptr addrspace(1) %from
  br label %join
join:
  %result = phi i32 [%low, %other], [9, %first], [%again, %second]"""


@pytest.mark.parametrize(
    ("fault", "body", "words", "right"),
    [
        ("narrow-division", DIVISION, [0xFFFF8000, 0x00070031], [32768, 7]),
        ("fraction-of-infinity", FRACTION, [0xFF800000, 0x40200000], [0x3F7FFFFF, 0x3F000000]),
        ("wide-integer-to-bfloat", WIDE_INTEGER, [0x40400001, -0x40400001], [0x4E81, 0xCE81]),
        ("two-strides", TWO_STRIDES, [2, 0, 10, 20, 30, 40, 70, 400], [60]),
        ("hoisted-phi-source", SWITCH, [11, 12, 13, 14, 15], [11, 9, 13, 14]),
    ],
    ids=["division", "fraction", "bfloat", "strides", "switch"],
)
def test_the_value_is_right_only_with_the_avoidance(translated, forget, fault, body, words, right):
    assert results(select(translated(kernel(body)))["k"], words, len(right)) == right
    forget(fault)
    assert results(translated(kernel(body))["k"], words, len(right)) != right


PAST_A_TIE = [0x40400001], [0x4E81]


@pytest.mark.parametrize(
    ("ir", "words", "right"),
    [
        (kernel(TWO_STRIDES.replace("%j", '%"row j"')), [2, 0, 10, 20, 30, 40, 70, 400], [60]),
        (kernel(SWITCH.replace("%low", '%"v[ 0 ]"')), [11, 12, 13, 14, 15], [11, 9, 13, 14]),
        (kernel(WIDE_INTEGER.replace(" to bfloat", "\n to bfloat")), *PAST_A_TIE),
        (kernel(WIDE_INTEGER.replace("%wide to", "1077936129 to")), *PAST_A_TIE),
        ("%bf = type bfloat\n" + kernel(WIDE_INTEGER.replace("bfloat", "%bf")), *PAST_A_TIE),
        (
            kernel(FRACTION.replace("llvm.floor.f32", r'"llvm.\66loor.f32"')),
            [0xFF800000],
            [0x3F7FFFFF],
        ),
    ],
    ids=["space", "bracket", "wrapped", "constant", "alias", "escape"],
)
def test_a_fault_is_avoided_however_the_ir_is_spelled(translated, ir, words, right):
    assert results(select(translated(ir))["k"], words, len(right)) == right


def test_an_array_may_have_the_number_of_a_type(translated):
    body = """%0 = alloca %0, addrspace(5)
      %1 = alloca %0, addrspace(5)
      call void @llvm.lifetime.start.p5(ptr addrspace(5) %0)
      call void @llvm.lifetime.start.p5(ptr addrspace(5) %1)
      store volatile i32 %x, ptr addrspace(5) %0
      store volatile i32 0, ptr addrspace(5) %1
      %result = load volatile i32, ptr addrspace(5) %0"""
    module = select(translated("%0 = type { i32, i32 }\n" + kernel(body)))
    assert results(module["k"], [5]) == [5]
    assert "s_endpgm" in toolchain.assembly(module)


def test_neighbours_at_one_stride_are_still_merged(translated):
    assert "load (<2 x s32>)" in str(translated(kernel(TWO_STRIDES.replace("[8 x", "[4 x"))))


def test_a_fraction_of_finite_numbers_is_still_one_instruction(translated):
    assert "amdgcn.fract" in str(translated(kernel(FRACTION.replace("fsub", "fsub ninf"))))


def test_an_id_under_a_mask_that_varies_is_divergent(translated, forget):
    body = """
  %mask = shl i32 %x, 6
  %masked = and i32 %mask, %id
  %is_set = icmp ne i32 %masked, 0
  br i1 %is_set, label %set, label %join
set:
  store volatile i32 0, ptr addrspace(1) %from
  br label %join
join:
  %result = phi i32 [1, %set], [2, %entry]"""
    ir = kernel(body, "!reqd_work_group_size !0")
    # The fault is in the kind of branch, whatever the inputs.
    assert "SI_IF" in str(select(translated(ir)))
    forget("masked-id")
    assert "llvm.amdgcn.if" not in str(translated(ir))


def after_folding(selected):
    passes = "-run-pass=peephole-opt,si-fold-operands"
    return parse(llvm.run("llc", *TARGET.split(), "-x=mir", passes, "-o", "-", stdin=selected))["k"]


def written(function):
    registers = {"vgpr0": 0x1234, "sgpr0": 0x1234}
    return int(run(function, "gfx1030", registers=registers)["vgpr1"][0])


VECTOR_OR = "%x:vgpr_32 = COPY $vgpr0; %r:vgpr_32 = V_OR_B32_e64 {}, implicit $exec"
SCALAR_OR = "%x:sreg_32 = COPY $sgpr0; %r:sreg_32 = S_OR_B32 {}, implicit-def dead $scc"
ALL_ONES = {
    "moved": "%k:sreg_32 = S_MOV_B32 -1",
    "half": "%w:sreg_64 = S_MOV_B64 -2; %k:sreg_32 = COPY %w.sub1",
    "folded": "%z:sreg_32 = S_MOV_B32 0; %k:sreg_32 = S_NOT_B32 %z, implicit-def dead $scc",
}


def machine_function(lines):
    body = f"liveins: $vgpr0, $sgpr0; {lines}; $vgpr1 = COPY %r; S_ENDPGM 0, implicit $vgpr1"
    head = "name: k\ntracksRegLiveness: true\nlegalized: true\nregBankSelected: true"
    return f"---\n{head}\nbody: |\n  bb.0:\n    " + body.replace("; ", "\n    ") + "\n...\n"


@pytest.mark.parametrize("constant", ALL_ONES)
@pytest.mark.parametrize("operation", [VECTOR_OR.format("%k, %x"), SCALAR_OR.format("%x, %k")])
def test_selected_mir_has_no_or_that_llc_would_fold_wrongly(operation, constant):
    text = machine_function(f"{ALL_ONES[constant]}; {operation}")
    assert written(after_folding(str(select(parse(text), "gfx1030")))) == 0xFFFFFFFF


def test_an_or_with_all_ones_that_was_selected_elsewhere(forget):
    module = parse(machine_function(f"{ALL_ONES['moved']}; {VECTOR_OR.format('%k, %x')}"))
    assert written(after_folding(toolchain.for_llc(module))) == 0xFFFFFFFF
    forget("or-with-all-ones")
    assert written(after_folding(toolchain.for_llc(module))) == 0x1234


@pytest.mark.parametrize("halves", ["LL", "HH"])
def test_a_constant_that_would_be_encoded_as_a_float_in_a_pack(forget, halves):
    lines = (
        "%s:sreg_32 = S_MOV_B32 63; %k:sreg_32 = S_LSHL_B32 %s, 24, implicit-def dead $scc; "
        f"%x:sreg_32 = COPY $sgpr0; %r:sreg_32 = S_PACK_{halves}_B32_B16 %k, %x"
    )

    def packed():
        folded = after_folding(toolchain.for_llc(parse(machine_function(lines))))
        return run(folded, "gfx1030", registers={"sgpr0": 0x56781234})["vgpr1"].tolist()[0]

    assert packed() == {"LL": 0x1234_0000, "HH": 0x5678_3F00}[halves]
    forget("float-constant-in-half")
    assert packed() is None


def two_arrays(first, second):
    def use(array, value, result):
        return f"""
  call void @llvm.lifetime.start.p5(ptr addrspace(5) {array})
  {result}.at = getelementptr i32, ptr addrspace(5) {array}, i32 %id
  store volatile i32 {value}, ptr addrspace(5) {result}.at
  {result} = load volatile i32, ptr addrspace(5) {result}.at
  call void @llvm.lifetime.end.p5(ptr addrspace(5) {array})"""

    arrays = "".join(f"{name} = alloca [500 x i32], addrspace(5)\n" for name in (first, second))
    return kernel(arrays + use(first, "%x", "%y") + use(second, "%y", "%result"))


def stack_bytes(module):
    return int(re.search(r"private_segment_fixed_size (\d+)", toolchain.assembly(module))[1])


def test_arrays_without_names_share_their_place_on_the_stack(translated, forget):
    assert 2000 <= stack_bytes(select(translated(two_arrays("%0", '%"an array"')))) < 2100
    forget("unnamed-alloca")
    unnamed = select(translated(two_arrays("%0", "%1")))
    assert stack_bytes(unnamed) >= 4000


def test_stack_objects_without_names_do_not_crash_llc(translated, forget):
    named = str(select(translated(two_arrays("%one", "%two"))))
    module = parse(re.sub(r"(?<=%stack\.\d)\.\w+", "", re.sub("name: (one|two),", "", named)))
    assert stack_bytes(module) >= 4000
    forget("unnamed-stack-object")
    with pytest.raises(toolchain.ToolchainError, match=r"crashed in pass '.+' on function k: Seg"):
        toolchain.assembly(module)


def test_a_function_without_a_name(translated, forget):
    ir = f"; RUN: llc {TARGET}\ndefine void @0() {{\n  ret void\n}}\n"
    assert "__unnamed_1:" in toolchain.assembly(select(translated(ir)))
    forget("unnamed-function")
    with pytest.raises(Error):
        toolchain.assembly(select(translated(ir)))


@pytest.mark.parametrize("triple", ["amdgcn-amd-amdhsa", "amdgcn-mesa-mesa3d", "amdgcn-amd-amdpal"])
def test_the_padding_of_user_sgprs_is_counted(translated, forget, triple):
    def settings(assembly):
        return re.findall(r"(?m)^.*(?:user_sgpr|USER_SGPR|RSRC2:TG).*", assembly)

    target = [f"-mtriple={triple}", "-mcpu=gfx1102"]
    ir = kernel("%result = call i32 @llvm.amdgcn.workgroup.id.y()", target=" ".join(target))
    module, direct = select(translated(ir)), llvm.run("llc", *target, "-global-isel", stdin=ir)
    assert settings(toolchain.assembly(module)) == settings(direct)
    resume = [*target, "-x=mir", "-global-isel", "-start-after=instruction-select"]
    assert settings(llvm.run("llc", *resume, stdin=str(module))) == settings(direct)
    theirs = llvm.run("llc", *target, "-global-isel", "-stop-after=instruction-select", stdin=ir)
    stored = parse(f"# RUN: llc {' '.join(target)}\n{theirs}")
    assert settings(toolchain.assembly(stored)) == settings(direct)
    forget("sgpr-padding")
    assert settings(toolchain.assembly(stored)) != settings(direct)


@pytest.mark.parametrize(
    ("fault", "line"),
    [
        ("implicit-vcc", "S_CBRANCH_VCCNZ %bb.0, implicit $vcc_lo\n    S_BRANCH %bb.0"),
        ("mmra", "ATOMIC_FENCE 4, 2, mmra !0"),
    ],
)
def test_llc_can_read_what_it_is_handed(forget, fault, line):
    def is_read():
        flags = [*TARGET.split(), "-x=mir", "-run-pass=none", "-o", "-"]
        return llvm.attempt("llc", *flags, stdin=toolchain.for_llc(module)).returncode == 0

    module = parse(f"name: k\nbody: |\n  bb.0:\n    {line}\n")
    assert is_read()
    forget(fault)
    assert not is_read()


@pytest.mark.parametrize("convention", ["amdgpu_kernel", "spir_kernel", "cc 91", "amdgpu_cs"])
def test_an_entry_point_that_llc_would_delete_is_an_error(convention):
    ir = f'define {convention} void @k() "target-features"="+gfx11-insts" {{\n  ret void\n}}\n'
    flags = "-mtriple=amdgcn-amd-amdpal", "-mcpu=gfx1030"
    assert "s_endpgm" not in llvm.run("llc", *flags, stdin=ir)
    with pytest.raises(Error, match=r"k has target-features that the chip lacks: .gfx11-insts"):
        toolchain.translate_ir(ir, TargetChoice("gfx1030", triple="amdgcn-amd-amdpal"))


def test_a_call_that_llc_would_delete_is_an_error_unless_it_is_behind_a_test(translated):
    callee = 'define i32 @"f 1"() noinline "target-features"="+gfx11-insts" {\n  ret i32 7\n}\n'
    with pytest.raises(Error, match="function f 1 has target-features that the chip lacks"):
        translated(kernel('%result = call i32 @"f 1"()') + callee)
    guarded = """%is_new = icmp eq i32 %x, 1100
      br i1 %is_new, label %new, label %end
    new:
      %seven = call i32 @"f 1"()
      br label %end
    end:
      %result = phi i32 [%seven, %new], [%x, %entry]"""
    assert results(select(translated(kernel(guarded) + callee))["k"], [3, 4]) == [3, 4]
    with pytest.raises(Error, match="function f 1 has target-features"):
        translated(kernel(guarded + '\n%later = call i32 @"f 1"()') + callee)
    wrapper = 'define i32 @g() noinline {\n  %r = call i32 @"f 1"()\n  ret i32 %r\n}\n' + callee
    assert translated(kernel(guarded.replace('@"f 1"', "@g")) + wrapper)["g"]
    with pytest.raises(Error, match="function f 1 has target-features"):
        translated(kernel("%result = call i32 @g()") + wrapper)


def test_a_call_that_its_callee_forbids_is_an_error(translated):
    ir = kernel("%result = call i32 @f()") + 'declare i32 @f() "dontcall-error"="too big"\n'
    with pytest.raises(Error, match=r"in function: k.*@f forbids calls: too big"):
        translated(ir)


def test_a_live_in_register_that_nothing_defines_is_left_out(forget):
    header = (
        "registers:\n  - { id: 0, class: _ }\nliveins:\n  - { reg: '$vgpr0', virtual-reg: '%0' }"
    )
    module = parse(f"name: k\nselected: true\n{header}\nbody: |\n  bb.0:\n    S_ENDPGM 0\n")
    flags = [*TARGET.split(), "-x=mir", "-run-pass=none", "-o", "-"]
    assert "'%0'" not in llvm.run("llc", *flags, stdin=toolchain.for_llc(module))
    forget("untyped-live-in")
    assert "'%0'" in llvm.run("llc", *flags, stdin=toolchain.for_llc(module))


UNIFORM_IF_ELSE = """
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %is_first = icmp eq i32 %group, 0
  br i1 %is_first, label %one, label %other
one:
  store volatile i32 1, ptr addrspace(1) %in
  br label %join
other:
  store volatile i16 2, ptr addrspace(1) %in
  br label %join
join:
  %result = phi i32 [%x, %one], [7, %other]"""


def test_a_uniform_if_else_takes_one_conditional_branch(translated, forget):
    def branches():
        return str(translated(kernel(UNIFORM_IF_ELSE))["k"]).count("G_BRCOND")

    assert branches() == 1
    forget("uniform-flags")
    assert branches() == 2


def test_llc_finishes_no_chip_of_the_user_s_own():
    chip = load_subtargets(Path(__file__).parents[2] / "examples/new_chip.yaml").subtarget(
        "kestrel"
    )
    with pytest.raises(Error, match="cannot finish code for kestrel"):
        toolchain.compile_ir("define void @f() {\n ret void\n}", chip)


def test_an_object_for_pal_needs_no_shader(monkeypatch):
    ir = 'target triple = "amdgcn-amd-amdpal"\ndefine i32 @f(i32 %x) {\n  ret i32 %x\n}\n'
    assert toolchain.compile_ir(ir, "gfx1100", emit="obj").startswith(b"\x7fELF")
    monkeypatch.setattr(faults, "crashes_as_object", lambda *_: False)
    with pytest.raises(Error, match="llc crashed"):
        toolchain.compile_ir(ir, "gfx1100", emit="obj")


def test_a_store_through_a_short_constant_pointer_compiles():
    ir = "define void @f(ptr addrspace(6) %p) {\n store i32 7, ptr addrspace(6) %p\n ret void\n}"
    assert b"global_store_b32" in toolchain.compile_ir(ir, "gfx1100", emit="asm")
