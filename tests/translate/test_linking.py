"""Our code calls, and is called by, code from plain llc."""

import re

import numpy as np
import pytest

from amdgpu_isel import parse, select, subtarget, toolchain
from amdgpu_isel.interpret import Buffer, abi, run
from support import llvm

pytestmark = llvm.needs_llvm

TRIPLE = "amdgcn-amd-amdhsa"
WIDE = "<28 x i32>"  # it fills the registers, so that the rest goes on the stack
PARAMETERS = (
    f"i8 signext %a, i1 %b, <3 x half> %c, i64 %d, {{ i16, <2 x i8> }} %e, {WIDE} %f, i16 %g, i1 %h"
)
RESULT = "{ i32, i64, <3 x half>, i8, i16, i1, i32 }"
CALLEE = f"""
define protected {RESULT} @callee({PARAMETERS}) {{
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  %ids = add i32 %item, %group
  %inputs = add i32 %ids, %groups
  %extended = sext i8 %a to i32
  %last = extractelement {WIDE} %f, i32 27
  %chosen = select i1 %b, i32 %extended, i32 %last
  %bytes = extractvalue {{ i16, <2 x i8> }} %e, 1
  %byte = extractelement <2 x i8> %bytes, i32 1
  %0 = insertvalue {RESULT} poison, i32 %chosen, 0
  %1 = insertvalue {RESULT} %0, i64 %d, 1
  %2 = insertvalue {RESULT} %1, <3 x half> %c, 2
  %3 = insertvalue {RESULT} %2, i8 %byte, 3
  %4 = insertvalue {RESULT} %3, i16 %g, 4
  %5 = insertvalue {RESULT} %4, i1 %h, 5
  %6 = insertvalue {RESULT} %5, i32 %inputs, 6
  ret {RESULT} %6
}}""".replace("{\n", "{\nentry:\n", 1)
CALLER = f"""
declare protected {RESULT} @callee({re.sub(" %.", "", PARAMETERS)})
define amdgpu_kernel void @caller(ptr addrspace(1) %out) {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %negative = sub i32 -1, %id
  %a = trunc i32 %negative to i8
  %b = trunc i32 %id to i1
  %h = icmp ugt i32 %id, 1
  %f = insertelement {WIDE} splat (i32 9), i32 %id, i32 27
  %r = call {RESULT} @callee(i8 signext %a, i1 %b, <3 x half> <half 1.0, half 2.0, half -0.5>,
    i64 u0x700000008, {{ i16, <2 x i8> }} {{ i16 3, <2 x i8> <i8 4, i8 5> }}, {WIDE} %f, i16 600,
      i1 %h)
  %place = getelementptr {RESULT}, ptr addrspace(1) %out, i32 %id
  store {RESULT} %r, ptr addrspace(1) %place
  ret void
}}"""
LAYOUT = np.dtype(
    {
        "names": [*"abcdefg"],
        "formats": ["i4", "u8", "3f2", "u1", "u2", "?", "u4"],
        "offsets": [0, 8, 16, 24, 26, 28, 32],
        "itemsize": 40,
    }
)


def ours(ir, chip):
    return select(toolchain.translate_ir(ir, subtarget(chip, triple=TRIPLE)))


def llc(ir, chip, *flags):
    return llvm.run("llc", f"-mtriple={TRIPLE}", f"-mcpu={chip}", *flags, stdin=ir)


def theirs(ir, chip):
    selected = llc(ir, chip, "-stop-after=finalize-isel")
    return parse(f"# RUN: llc -mcpu={chip}\n{selected}")


def linked(caller, callee):
    """The caller, with the callee's one block for the call. They share the registers and stack."""
    (block,) = callee.blocks
    lines = [str(instr) for instr in block if instr.opcode.name != "SI_RETURN"]
    body = re.sub(r"%(\d+)", lambda reg: f"%{int(reg[1]) + 10_000}", "\n    ".join(lines))
    body = re.sub(r" from %ir\.[\w.]+", "", body)
    slots = callee.header.entries("fixedStack")
    for slot in slots:
        slot["offset"] = str(int(slot["offset"]) + abi.STACK_POINTER - abi.FIXED_STACK_OBJECTS)
    (kernel,) = caller
    kernel.header.set_entries("fixedStack", slots)
    text, calls = re.subn(r"\S+ = (noconvergent )?SI_CALL.*", lambda _: body, str(caller))
    assert calls == 1
    return parse(text)["caller"]


@pytest.mark.parametrize("chip", ["kaveri", "gfx900", "gfx1100"])
@pytest.mark.parametrize(("calling", "called"), [(ours, theirs), (theirs, ours)])
def test_values_cross_a_call_between_the_two_compilers(chip, calling, called):
    kernel = linked(calling(CALLER, chip), called(CALLEE, chip)["callee"])
    out = np.zeros(4 * LAYOUT.itemsize, np.uint8)
    run(kernel, subtarget(chip, triple=TRIPLE), arguments=[Buffer(out)], lanes=4, workgroups=3)
    results = out.view(LAYOUT)
    assert results["a"].tolist() == [0, -2, 2, -4]
    assert results["b"].tolist() == [0x7_0000_0008] * 4
    assert results["c"].tolist() == [[1.0, 2.0, -0.5]] * 4
    assert results["d"].tolist() == [5] * 4
    assert results["e"].tolist() == [600] * 4
    assert results["f"].tolist() == [False, False, True, True]
    assert results["g"].tolist() == [5, 6, 7, 8]  # its id, the last group's, and three groups


@pytest.mark.parametrize(("our_ir", "their_ir"), [(CALLER, CALLEE), (CALLEE, CALLER)], ids="12")
def test_the_two_objects_link(our_ir, their_ir, tmp_path):
    objects = tmp_path / "ours.o", tmp_path / "theirs.o"
    objects[0].write_bytes(toolchain.object_file(ours(our_ir, "gfx1100")))
    llc(their_ir, "gfx1100", "-filetype=obj", "-o", objects[1])
    llvm.run("ld.lld", "-shared", "--no-undefined", *objects, "-o", tmp_path / "both")
    symbols = llvm.run("llvm-nm", "--defined-only", tmp_path / "both").split()
    assert {"callee", "caller", "caller.kd"} <= set(symbols)
