"""What would give a code object that is wrong, or is not the one that was asked for."""

import re
from pathlib import Path

import pytest

import amdgpu_isel
from amdgpu_isel import CompileError, Error, TargetError, parse, select, toolchain
from support import llvm

pytestmark = llvm.needs_llvm

SAXPY = Path(__file__).parents[2] / "examples/saxpy.mir"
FIRST_FIVE = """define amdgpu_kernel void @k(ptr addrspace(1) %out) {attributes} {{
  %i = call i32 @llvm.amdgcn.workitem.id.x()
  %is_low = icmp ult i32 %i, 5
  br i1 %is_low, label %mark, label %end
mark:
  store i32 %i, ptr addrspace(1) %out
  br label %end
end:
  ret void
}}
"""
PLAIN = FIRST_FIVE.format(attributes="")


def described(ir, target=None):
    """The chip and the wave size in the assembly."""
    text = toolchain.compile_ir(ir, target, emit="asm").decode()
    return re.search(r"--(gfx\w+)", text)[1], re.search(r"\.wavefront_size: (\d+)", text)[1]


@pytest.mark.parametrize("chip", ["gfx900", "gfx1100"])
def test_a_kernel_must_say_where_its_inputs_arrive(chip):
    with pytest.raises(Error, match=r"(?s)saxpy would not get its inputs.*kernargSegmentPtr: \{"):
        toolchain.code_object(select(amdgpu_isel.read(SAXPY), chip), chip)


@pytest.mark.parametrize("moved", ["kernargSegmentPtr", "workGroupIDY"])
def test_a_header_that_contradicts_the_ir_is_refused(moved):
    text = str(select(toolchain.translate_ir(PLAIN, "gfx900")))
    assert "s_endpgm" in toolchain.assembly(parse(text))
    text = re.sub(rf"\n *{moved}:.*", "", text)
    text = text.replace("argumentInfo:", f"argumentInfo:\n    {moved}: {{ reg: '$sgpr20' }}")
    with pytest.raises(Error, match=f"disagree on {moved}"):
        toolchain.assembly(parse(text))


def test_a_branch_that_parts_the_lanes_needs_a_mask():
    as_given = toolchain.translate_ir(PLAIN, "gfx900", as_given=True)
    with pytest.raises(Error, match="can be run, but not compiled"):
        select(as_given, "gfx900")
    with pytest.raises(CompileError, match=r"G_BRCOND.*lanes may disagree"):
        select(parse(str(as_given)), "gfx900")


def test_a_branch_on_which_all_lanes_agree_needs_none():
    ir = PLAIN.replace("workitem", "workgroup")
    as_given = toolchain.translate_ir(ir, "gfx900", as_given=True)
    assert "S_CBRANCH_SCC" in str(select(parse(str(as_given)), "gfx900"))


def test_code_for_one_chip_is_not_passed_off_for_another():
    selected = select(toolchain.translate_ir(PLAIN, "gfx900"))
    with pytest.raises(TargetError, match="k was built for gfx900, not for gfx90a"):
        toolchain.object_file(selected, "gfx90a")


def test_the_chosen_chip_replaces_one_that_is_stated_with_spaces():
    ir = FIRST_FIVE.format(attributes='"target-cpu" = "gfx900" "target-features" = "+xnack"')
    assert described(ir, "gfx1100") == ("gfx1100", "32")


@pytest.mark.parametrize("target", [None, "gfx1100"])
def test_a_comment_names_no_chip(target):
    ir = FIRST_FIVE.format(attributes='"target-cpu"="gfx1100" "target-features"="+wavefrontsize64"')
    assert described(f'{ir}; was "target-cpu"="gfx1030"\n', target) == ("gfx1100", "64")


def storing(body, declarations="", attributes="", name="k"):
    """A kernel that stores the `%value` of type i32 which `body` makes."""
    return f"""{declarations}
define amdgpu_kernel void @{name}(ptr addrspace(1) %out, ptr addrspace(3) %shared) {attributes} {{
  {body}
  store volatile i32 %value, ptr addrspace(1) %out
  ret void
}}
"""


def assembly(ir, target):
    return toolchain.compile_ir(ir, target, emit="asm").decode()


@pytest.mark.parametrize("field", ["workGroupIDY", "workItemIDY", "ldsSize"])
def test_a_header_that_leaves_out_what_the_ir_asks_for_is_refused(field):
    body = """%y = call i32 @llvm.amdgcn.workitem.id.y()
      store volatile i32 %y, ptr addrspace(3) @word
      %value = call i32 @llvm.amdgcn.workgroup.id.y()"""
    ir = storing(body, "@word = addrspace(3) global i32 poison")
    text = re.sub(rf"\n *{field}:.*", "", str(select(toolchain.translate_ir(ir, "gfx900"))))
    with pytest.raises(Error, match=field):
        toolchain.assembly(parse(text))


def test_llc_s_word_is_taken_for_a_branch_that_it_leaves_unmasked():
    ir = FIRST_FIVE.format(attributes="noinline optnone !reqd_work_group_size !0")
    ir = ir.replace("id.x", "id.y") + "!0 = !{i32 64, i32 2, i32 1}"
    assert "s_endpgm" in assembly(ir, "gfx900")


def test_a_helper_for_another_chip_leaves_the_kernel_its_features():
    ir = FIRST_FIVE.format(attributes='"target-cpu"="gfx1100" "target-features"="+wavefrontsize64"')
    ir += 'define void @helper() "target-cpu"="gfx1030" {\n  ret void\n}\n'
    assert described(ir, "gfx1100") == ("gfx1100", "64")
    with pytest.raises(TargetError, match="for gfx1030 and for gfx1100: give --cpu"):
        described(ir)


def test_a_kernel_gets_the_hidden_arguments_that_the_chosen_chip_needs():
    body = """%flat = addrspacecast ptr addrspace(3) %shared to ptr
      %value = load volatile i32, ptr %flat"""
    declining = '"amdgpu-no-implicitarg-ptr"'
    ir = storing(body, attributes=f'{declining} "target-cpu"="gfx900"')
    assert "hidden_shared_base" in assembly(ir, "gfx803")
    with pytest.raises(CompileError, match="needs a hidden argument"):
        assembly(storing(body, attributes=declining), "gfx803")


@pytest.mark.parametrize("name", ["k", r'"a \22b\22"'])
def test_the_runtime_is_asked_for_the_size_of_dynamic_lds(name):
    body = "%value = load volatile i32, ptr addrspace(3) @rest"
    ir = storing(body, "@rest = external addrspace(3) global [0 x i32]", name=name)
    assert "hidden_dynamic_lds_size" in assembly(ir, "gfx900")


def test_functions_without_names_are_told_apart():
    others = "define i32 @0() noinline {\n  ret i32 1\n}\ndeclare i32 @1(i32)"
    text = assembly(storing("%a = call i32 @0()\n%value = call i32 @1(i32 %a)", others), "gfx900")
    assert set(re.findall(r"(__unnamed_\d)@", text)) == {"__unnamed_1", "__unnamed_2"}


@pytest.mark.parametrize(
    ("chip", "body", "reason"),
    [
        ("gfx900", "%value = call i32 @llvm.r600.read.ngroups.x()", "HSA passes no such field"),
        (
            "gfx900",
            "%p = call ptr addrspace(4) @llvm.amdgcn.implicit.buffer.ptr()\n"
            "%value = load i32, ptr addrspace(4) %p",
            "HSA has no such buffer",
        ),
        ("gfx900", "%value = load i32, ptr addrspace(1) @own", "no thread-local variables"),
        (
            "gfx600",
            '%value = call i32 @llvm.read_register.i32(metadata !{!"flat_scratch_lo"})',
            "gfx600 has no flat_scratch_lo",
        ),
    ],
)
def test_what_the_target_does_not_have_is_not_made_up(chip, body, reason):
    with pytest.raises(CompileError, match=reason):
        assembly(storing(body, "@own = thread_local addrspace(1) global i32 0"), chip)
