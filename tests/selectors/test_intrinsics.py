"""What the golden files cannot show: headers, the IR module, refusals and whole ranges."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import amdgpu_isel
from amdgpu_isel import pipeline
from amdgpu_isel.errors import CompileError
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.mir.text.reader import ModuleReader
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget
from support import golden
from support.llvm import needs_llvm, run

STACK = Path(golden.__file__).parents[1] / "golden" / "instruction-select" / "stack.mir"
FLAGS = ["-mtriple=amdgcn", "-mcpu=gfx900", "-run-pass=instruction-select"]


def function_text(name, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    return (
        f"---\nname: {name}\nlegalized: true\nregBankSelected: true\nbody: |\n  bb.0:\n{body}...\n"
    )


def selected(text, cpu="gfx900"):
    (function,) = ModuleReader(text, "test.mir")
    pipeline.run_pass("instruction-select", function, subtarget(cpu), Options(batch=False))
    return str(function)


def indexed_write(lanes, bits, offset):
    return function_text(
        f"write_{bits}_{offset}",
        f"%0:sgpr(<{lanes} x s{bits}>) = G_IMPLICIT_DEF",
        f"%1:sgpr(s{bits}) = G_IMPLICIT_DEF",
        "%2:sgpr(s32) = COPY $sgpr0",
        f"%3:sgpr(s32) = G_CONSTANT i32 {offset}",
        "%4:sgpr(s32) = G_ADD %2, %3",
        f"%5:sgpr(<{lanes} x s{bits}>) = G_INSERT_VECTOR_ELT %0, %1, %4",
        "S_ENDPGM 0, implicit %5",
    )


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from([2, 4, 8, 16]), st.sampled_from([32, 64]), st.integers(-20, 20))
def test_an_index_offset_folds_only_within_the_vector(lanes, bits, offset):
    still_adds = re.search("S_(ADD|SUB)_I32", selected(indexed_write(lanes, bits, offset)))
    assert bool(still_adds) == (offset not in range(lanes))


@needs_llvm
def test_every_element_is_numbered_as_in_llc(tmp_path):
    path = tmp_path / "writes.mir"
    shapes = [(1024 // bits, bits, offset) for bits in (32, 64) for offset in range(1024 // bits)]
    path.write_text("".join(indexed_write(*shape) for shape in shapes))
    theirs = golden.bodies(run("llc", *FLAGS, path, "-o", "-"))
    ours = golden.bodies(golden.our_output(path, FLAGS))

    def writes(bodies):
        """llc forgets that M0 counts dwords, so only the opcodes and their elements compare."""
        found = re.findall(r"(S_INDIRECT_REG_WRITE\w+) %\d+, %\d+, (\d+)", "".join(bodies.values()))
        assert len(found) == len(shapes)
        return found

    assert writes(ours) == writes(theirs)


def test_a_relocated_constant_is_declared_and_a_return_address_is_recorded():
    output = golden.our_output(STACK, FLAGS)
    assert output.count("@table_size = external global i32") == 1
    assert len(re.findall(r"isReturnAddressTaken: +true", output)) == 1


def test_a_relocated_constant_is_not_declared_in_the_callers_module():
    module = amdgpu_isel.read(STACK)
    assert "@table_size" in str(amdgpu_isel.select(module, "gfx900"))
    assert "@table_size" not in str(module)


def test_a_symbol_that_is_used_again_is_declared_once():
    module = IRModule("")
    for name in ("size", "size", "a size", "a size"):
        assert module.global_value(module.declare_variable(name, "i32"))
    assert module.text.count("external global") == 2


@needs_llvm
def test_llc_finishes_a_relocated_constant():
    module, *functions = re.split(r"^(?=---\n)", golden.our_output(STACK, FLAGS), flags=re.M)
    resume = ["-x", "mir", *FLAGS[:2], "-global-isel", "-start-after=instruction-select"]
    assert "table_size@abs32@lo" in run("llc", *resume, stdin=module + "".join(functions))


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ("G_INTRINSIC intrinsic(@llvm.amdgcn.interp.mov), 0, 0, 0, %0", "must be in sreg_32"),
        (
            "G_INTRINSIC_CONVERGENT intrinsic(@llvm.amdgcn.permlane64), %0",
            "gfx900 lacks llvm.amdgcn.permlane64",
        ),
    ],
)
def test_a_refusal_says_why(call, reason):
    lines = "%0:vgpr(s32) = COPY $vgpr0", f"%1:vgpr(s32) = {call}", "$vgpr0 = COPY %1"
    with pytest.raises(CompileError, match=reason):
        selected(function_text("refused", *lines))


@pytest.mark.parametrize(
    ("spelled", "instruction"),
    [
        ("mul.i24.i32", "V_MUL_I32_I24"),
        ("mul.i24", "V_MUL_I32_I24"),
        ("cvt.pk.i16", "V_CVT_PK_I16"),
    ],
)
def test_only_an_overloaded_name_loses_its_types(spelled, instruction):
    result = "<2 x s16>" if "pk" in spelled else "s32"
    call = f"%1:vgpr({result}) = G_INTRINSIC intrinsic(@llvm.amdgcn.{spelled}), %0, %0"
    text = function_text("spelled", "%0:vgpr(s32) = COPY $vgpr0", call, "$vgpr0 = COPY %1")
    assert instruction in selected(text)
