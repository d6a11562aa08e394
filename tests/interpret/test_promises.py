"""`check` does not call code equal that has lost what a run cannot show."""

import pytest

from amdgpu_isel import parse, select, toolchain
from amdgpu_isel.interpret import check
from support.llvm import needs_llvm

IR = """@table = addrspace(4) constant [2 x i32] [i32 5, i32 6]
@count = addrspace(1) global i32 7
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %a = load volatile i32, ptr addrspace(4) @table
  %b = load atomic i32, ptr addrspace(1) @count acquire, align 4
  store atomic i32 %a, ptr addrspace(1) %p seq_cst, align 4
  ret void
}
"""
MIR = """name: f
body: |
  bb.0:
    %0:_(p1) = COPY $vgpr0_vgpr1
    %1:_(s32) = G_LOAD %0 :: (volatile load (s32), addrspace 1)
    $vgpr0 = COPY %1
"""


@needs_llvm
@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("i32 6", "i32 6", "equal"),
        ("i32 6", "i32 60", "different: byte 4 of the initializer of @table"),
        ("i32 7", "i32 undef", "different: byte 0 of the initializer of @count"),
        ("load volatile", "load", "AFTER has fewer volatile loads"),
        ("acquire", "monotonic", "AFTER has fewer acquire loads"),
        ("%p seq_cst", '%p syncscope("wavefront") seq_cst', "AFTER has fewer seq_cst stores"),
    ],
)
def test_ir_against_ir(old, new, verdict):
    before, after = (
        toolchain.translate_ir(text, "gfx900", as_given=True)["k"]
        for text in (IR, IR.replace(old, new))
    )
    assert verdict in str(check(before, after, "gfx900"))


def test_a_volatile_access_of_mir_must_stay_one():
    report = check(parse(MIR)["f"], parse(MIR.replace("volatile ", ""))["f"], "gfx900")
    assert report.verdict == "unsupported" and "fewer volatile loads" in report.reason


@needs_llvm
def test_the_address_of_a_function_that_is_gone_may_become_null():
    table = "@handlers = addrspace(1) global ptr @f\ndefine void @f() {\n  ret void\n}\n"
    before, after = (
        toolchain.translate_ir(IR + more, "gfx900", as_given=True)["k"]
        for more in (table, "@handlers = addrspace(1) global ptr null\n")
    )
    assert check(before, after, "gfx900")


@needs_llvm
def test_the_padding_of_user_sgprs_holds_no_arguments():
    ir = """declare void @f()
    define amdgpu_kernel void @k(i32 %n, i64 %more) {
      %is_zero = icmp eq i32 %n, 0
      br i1 %is_zero, label %call, label %end
    call:
      call void @f()
      br label %end
    end:
      ret void
    }"""
    before = toolchain.translate_ir(ir, "gfx1100")
    after = select(before)
    assert after["k"].header.number("machineFunctionInfo.numKernargPreloadSGPRs")
    assert check(before["k"], after["k"], "gfx1100")
