"""IR keeps its meaning, both as it was given and after llc's passes and all of ours."""

import numpy as np
import pytest

from amdgpu_isel import select, subtarget, toolchain
from amdgpu_isel.interpret import Buffer, run
from support import llvm

pytestmark = llvm.needs_llvm

CHIP = subtarget("gfx942", triple="amdgcn-amd-amdhsa")
GIVEN = list(range(10, 26))

# Each works out %r from %id and from %in, which points to GIVEN. Then come the results of four ids.
PROGRAMS = {
    "a switch whose cases share a target": (
        """switch i32 %id, label %other [ i32 0, label %end  i32 2, label %end
          i32 3, label %three ]
        other: br label %end
        three: br label %end
        end: %r = phi i32 [ 7, %entry ], [ 7, %entry ], [ 8, %other ], [ %id, %three ]""",
        [7, 8, 7, 3],
    ),
    "a loop with an aggregate in a phi": (
        """br label %loop
        loop: %both = phi { i32, [1 x i32] } [ { i32 0, [1 x i32] [i32 1] }, %entry ], [ %2, %loop ]
        %n = extractvalue { i32, [1 x i32] } %both, 0
        %r = extractvalue { i32, [1 x i32] } %both, 1, 0
        %next = add i32 %n, 1
        %0 = mul i32 %r, 3
        %1 = insertvalue { i32, [1 x i32] } poison, i32 %next, 0
        %2 = insertvalue { i32, [1 x i32] } %1, i32 %0, 1, 0
        %more = icmp ult i32 %n, %id
        br i1 %more, label %loop, label %end
        end:""",
        [1, 3, 9, 27],
    ),
    "an address through a padded structure, with a narrow negative index": (
        """%narrow = trunc i32 %id to i8
        %back = sub i8 0, %narrow
        %p = getelementptr { i8, [4 x i32] }, ptr addrspace(1) %in, i32 1, i32 1, i8 %back
        %r = load i32, ptr addrspace(1) %p""",
        [16, 15, 14, 13],
    ),
    "conversions between the bits of a half and other floats of its size": (
        """%0 = trunc i32 %id to i16
        %1 = mul i16 %0, 1024
        %2 = add i16 %1, 15360
        %brain = call bfloat @llvm.convert.from.fp16.bf16(i16 %2)
        %3 = call i16 @llvm.convert.to.fp16.bf16(bfloat %brain)
        %same = call half @llvm.convert.from.fp16.f16(i16 %3)
        %r = fptoui half %same to i32""",
        [1, 2, 4, 8],
    ),
    "a vector of addresses": (
        """%all = getelementptr [2 x i32], ptr addrspace(1) %in, <2 x i32> <i32 1, i32 4>, i32 %id
        %p = extractelement <2 x ptr addrspace(1)> %all, i64 1
        %r = load i32, ptr addrspace(1) %p""",
        [18, 19, 20, 21],
    ),
    "vectors of one element": (
        """%one = insertelement <1 x i32> poison, i32 %id, i32 0
        %three = shufflevector <1 x i32> %one, <1 x i32> <i32 5>, <3 x i32> <i32 1, i32 0, i32 0>
        %sum = call i32 @llvm.vector.reduce.add(<3 x i32> %three)
        %back = shufflevector <3 x i32> poison, <3 x i32> %three, <1 x i32> <i32 3>
        %five = bitcast <1 x i32> %back to i32
        %r = mul i32 %sum, %five""",
        [25, 35, 45, 55],
    ),
    "vectors that are rearranged": (
        """%v = load <4 x i32>, ptr addrspace(1) %in, align 4
        %turned = call <4 x i32> @llvm.vector.reverse(<4 x i32> %v)
        %parts = call { <2 x i32>, <2 x i32> } @llvm.vector.deinterleave2(<4 x i32> %turned)
        %odd = extractvalue { <2 x i32>, <2 x i32> } %parts, 1
        %put = call <4 x i32> @llvm.vector.insert(<4 x i32> %turned, <2 x i32> %odd, i64 2)
        %moved = call <4 x i32> @llvm.vector.splice.right(<4 x i32> %v, <4 x i32> %put, i32 1)
        %r = extractelement <4 x i32> %moved, i32 %id""",
        [13, 13, 12, 12],
    ),
    "a masked load": (
        """%bits = trunc i32 %id to i2
        %mask = bitcast i2 %bits to <2 x i1>
        %v = call <2 x i32> @llvm.masked.load(ptr addrspace(1) align 4 %in, <2 x i1> %mask,
          <2 x i32> <i32 100, i32 200>)
        %r = call i32 @llvm.vector.reduce.add(<2 x i32> %v)""",
        [300, 210, 111, 21],
    ),
    "a stack object that is set and copied into": (
        """%slot = alloca [4 x i32], addrspace(5)
        call void @llvm.memset(ptr addrspace(5) align 4 %slot, i8 1, i64 16, i1 false)
        call void @llvm.memcpy(ptr addrspace(5) align 4 %slot, ptr addrspace(1) %in, i64 8,
          i1 false)
        %p = getelementptr i32, ptr addrspace(5) %slot, i32 %id
        %r = load i32, ptr addrspace(5) %p""",
        [10, 11, 0x01010101, 0x01010101],
    ),
    "an LDS variable behind a constant expression": (
        """%p = getelementptr i32, ptr addrspace(3) @shared, i32 2
        store i32 %id, ptr addrspace(3) %p
        fence syncscope("workgroup") seq_cst
        %r = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @shared, i32 2)""",
        [0, 1, 2, 3],
    ),
    "atomics": (
        """%p = getelementptr i32, ptr addrspace(1) %in, i32 %id
        %0 = atomicrmw nand ptr addrspace(1) %p, i32 6 syncscope("agent") monotonic
        %1 = cmpxchg ptr addrspace(1) %p, i32 -3, i32 0 syncscope("agent") monotonic monotonic
        %swapped = extractvalue { i32, i1 } %1, 1
        %r = select i1 %swapped, i32 %0, i32 0""",
        [10, 11, 0, 0],
    ),
    "an overflow, and a strict conversion": (
        """%0 = call { i32, i1 } @llvm.usub.with.overflow(i32 %id, i32 2)
        %borrow = extractvalue { i32, i1 } %0, 1
        %1 = select i1 %borrow, double 2.5, double -7.75
        %2 = call float @llvm.experimental.constrained.fptrunc.f32.f64(double %1,
          metadata !"round.dynamic", metadata !"fpexcept.ignore")
        %r = fptosi float %2 to i32""",
        [2, 2, -7, -7],
    ),
    "an exchange of pointers": (
        """%slot = getelementptr i32, ptr addrspace(1) %in, i32 %id
        %old = atomicrmw xchg ptr addrspace(1) %slot, ptr addrspace(3) null monotonic
        %r = ptrtoint ptr addrspace(3) %old to i32""",
        [10, 11, 12, 13],
    ),
    "a carry-less product": (
        """%0 = sub i32 -1, %id
        %r = call i32 @llvm.clmul(i32 %0, i32 -1)""",
        [0x55555555, -0x55555556, -0x55555555, 0x55555554],
    ),
    "a fixed-point product that saturates": (
        """%0 = trunc i32 %id to i8
        %1 = call i8 @llvm.smul.fix.sat(i8 %0, i8 -101, i32 1)
        %r = sext i8 %1 to i32""",
        [0, -51, -101, -128],
    ),
    "a fixed-point quotient, rounded down": (
        """%0 = sub i32 1, %id
        %r = call i32 @llvm.sdiv.fix(i32 %0, i32 3, i32 4)""",
        [5, 0, -6, -11],
    ),
    "the elements that a mask of active lanes leaves, packed and summed": (
        """%v = load <4 x i32>, ptr addrspace(1) %in, align 4
        %below = call <4 x i1> @llvm.get.active.lane.mask(i32 1, i32 %id)
        %rest = xor <4 x i1> %below, splat (i1 true)
        %packed = call <4 x i32> @llvm.experimental.vector.compress(<4 x i32> %v, <4 x i1> %rest,
          <4 x i32> <i32 100, i32 200, i32 300, i32 400>)
        %sums = call <2 x i32> @llvm.vector.partial.reduce.add(<2 x i32> splat (i32 1),
          <4 x i32> %packed)
        %r = call i32 @llvm.vector.reduce.add(<2 x i32> %sums)""",
        [48, 48, 438, 727],
    ),
    "the first element that matches": (
        """%v = load <4 x i32>, ptr addrspace(1) %in, align 4
        %0 = add i32 %id, 11
        %1 = insertelement <2 x i32> splat (i32 10), i32 %0, i32 1
        %2 = call <4 x i1> @llvm.experimental.vector.match(<4 x i32> %v, <2 x i32> %1,
          <4 x i1> <i1 0, i1 1, i1 1, i1 1>)
        %r = call i32 @llvm.experimental.cttz.elts(<4 x i1> %2, i1 false)""",
        [1, 2, 3, 4],
    ),
    "a buffer's pointer that is masked": (
        """%0 = zext i32 %id to i128
        %1 = shl i128 %0, 96
        %2 = or i128 %1, 7
        %p = inttoptr i128 %2 to ptr addrspace(8)
        %q = call ptr addrspace(8) @llvm.ptrmask(ptr addrspace(8) %p, i48 -4)
        %3 = ptrtoint ptr addrspace(8) %q to i128
        %4 = bitcast i128 %3 to <4 x i32>
        %r = call i32 @llvm.vector.reduce.add(<4 x i32> %4)""",
        [4, 5, 6, 7],
    ),
}


def kernel(body, arguments="ptr addrspace(1) %in", attributes=""):
    return f"""@shared = internal addrspace(3) global [4 x i32] poison
    define amdgpu_kernel void @k({arguments}, ptr addrspace(1) %out) {attributes} {{
    entry:
      %id = call i32 @llvm.amdgcn.workgroup.id.x()
      {body}
      %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
      store i32 %r, ptr addrspace(1) %place
      ret void
    }}"""


def results(ir, as_given, arguments, chip=CHIP):
    module = toolchain.translate_ir(ir, chip, as_given=as_given)
    out = np.zeros(4, np.int32)
    function = (module if as_given else select(module))["k"]
    run(function, chip, arguments=[*arguments, Buffer(out)], lanes=1, workgroups=4)
    return out.tolist()


@pytest.mark.parametrize("as_given", [True, False])
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_its_values(name, as_given):
    body, expected = PROGRAMS[name]
    assert results(kernel(body), as_given, [Buffer(np.array(GIVEN, np.int32))]) == expected


@pytest.mark.parametrize("as_given", [True, False])
@pytest.mark.parametrize("preloaded", ["", "inreg"])
def test_arguments_arrive_from_memory_or_in_sgprs(preloaded, as_given):
    types = {"a": "i8", "b": "i16", "c": "<3 x i16>", "d": "i64", "e": "<8 x i32>"}
    body = """%0 = sext i8 %a to i16
      %1 = insertelement <3 x i16> %c, i16 %b, i32 0
      %2 = insertelement <3 x i16> %1, i16 %0, i32 1
      %3 = shufflevector <3 x i16> %2, <3 x i16> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 2>
      %4 = extractelement <4 x i16> %3, i32 %id
      %5 = sext i16 %4 to i32
      %6 = lshr i64 %d, 32
      %7 = trunc i64 %6 to i32
      %8 = extractelement <8 x i32> %e, i32 7
      %9 = add i32 %7, %8
      %r = add i32 %5, %9"""
    ir = kernel(body, ", ".join(f"{ty} {preloaded} %{name}" for name, ty in types.items()))
    vectors = np.array([0, 0, 3, 0], np.int16), np.arange(8, dtype=np.int32) * 1000
    c, e = (np.void(each.tobytes()) for each in vectors)
    arguments = [np.int8(-2), np.int16(1), c, np.int64(100 << 32), e]
    assert results(ir, as_given, arguments) == [7101, 7098, 7103, 7103]
