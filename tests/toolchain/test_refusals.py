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
