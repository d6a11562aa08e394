"""The reader of LLVM IR: what it makes of each form, its limits, and what it does with garbage."""

import pytest

from amdgpu_isel import ParseError, limits
from amdgpu_isel.ir.module import IRModule, is_ir
from amdgpu_isel.ir.reader import read_body
from support import fuzz_ir, llvm


def module(text):
    return IRModule("".join(f"\n  {line}" for line in text.split("\n")))


def body(*lines, arguments="i32 %x, ptr %p", above=""):
    inside = "".join(f"  {line}\n" for line in (*lines, "ret void"))
    return read_body(module(f"{above}define void @f({arguments}) {{\n{inside}}}").function("f"))


def first(*lines, **more):
    return body(*lines, **more).blocks[0].instructions[0]


@pytest.mark.parametrize(
    ("line", "ty"),
    [
        ("icmp samesign ult <2 x i32> zeroinitializer, splat (i32 1)", "<2 x i1>"),
        ("getelementptr inbounds i8, ptr %p, <4 x i64> zeroinitializer", "<4 x ptr>"),
        ("extractvalue { i8, [3 x <2 x half>] } undef, 1, 2", "<2 x half>"),
        ("shufflevector <2 x i8> undef, <2 x i8> poison, <5 x i32> zeroinitializer", "<5 x i8>"),
        ("cmpxchg weak ptr %p, i32 1, i32 %x acq_rel monotonic, align 4", "{ i32, i1 }"),
        ("alloca <{ i8, i32 }>, i32 %x, align 1, addrspace(5)", "ptr addrspace(5)"),
        ("tail call fastcc range(i16 0, 9) i16 (i32, ...) @g(i32 signext 1) #0", "i16"),
    ],
)
def test_the_type_of_a_result_is_worked_out(line, ty):
    assert first(f"%r = {line}").type.text == ty


@pytest.mark.parametrize(
    ("constant", "bits"),
    [
        ("i1 true", -1),
        (f"i20000 -1{'0' * 5000}", -(10**5000)),
        ("half 0xH3C00", 0x3C00),
        ("bfloat 0xRFFC1", 0xFFC1),
        ("float -2.500000e+00", 0xC0200000),
        ("float 0x36A0000000000000", 1),  # the least denormal
        ("float 0x7FF0000020000000", 0x7F800001),  # a signalling NaN
        ("double 1.000000e-01", 0x3FB999999999999A),
    ],
    ids=lambda each: each[:30] if isinstance(each, str) else "",
)
def test_a_number_keeps_every_bit(constant, bits):
    assert first(f"store {constant}, ptr %p, align 1").operands[0].value == bits


def test_an_atomic_has_its_orderings_scope_and_metadata():
    made = first('store atomic volatile i32 %x, ptr %p syncscope("a b") release, align 8, !tbaa !3')
    assert made.keywords == {"atomic": "", "volatile": "", "syncscope": "a b", "align": "8"}
    assert (made.words, made.metadata) == (["release"], {"!tbaa": "!3"})


def test_a_value_may_be_used_above_its_definition():
    lines = ["br label %loop", "loop:", "%i = phi i32 [ 0, %0 ], [ %next, %loop ]"]
    lines += ["%next = add i32 %i, 1", 'br i1 true, label %loop, label %"the end"', '"the end":']
    entry, loop, end = body(*lines).blocks
    phi, step, branch = loop.instructions
    assert (phi.operands[1], phi.targets, branch.targets) == (step, [entry, loop], [loop, end])


def test_a_debug_record_does_not_use_its_value():
    read = body("  #dbg_value(i32 %x, !1, !DIExpression(), !2)", "store i8 0, ptr %p, align 1")
    assert [argument.uses for argument in read.arguments] == [0, 1]


@llvm.needs_llvm
def test_types_are_laid_out_as_llvm_does():
    types = [
        *("i1", "i24", "i65", "i128", "bfloat", "fp128", "<3 x i16>", "<9 x i1>", "<5 x double>"),
        *("ptr addrspace(3)", "ptr addrspace(7)", "ptr addrspace(8)", "<3 x ptr addrspace(5)>"),
        *("{}", "[0 x i64]", "[3 x i24]", "{ i8, <3 x float>, i8 }", "<{ i8, { i8, i64 } }>"),
    ]
    ends = (f"{ty}, ptr null, i32 1" for ty in types)
    starts = (f"{{ i8, {ty} }}, ptr null, i32 0, i32 1" for ty in types)
    lines = (f"@g{n} = global ptr getelementptr ({of})" for n, of in enumerate([*ends, *starts]))
    asm = llvm.run("llc", "-mtriple=amdgcn-amd-amdhsa", stdin="\n".join(lines))
    numbers = [int(eval(line.split()[1])) for line in asm.split("\n") if ".quad" in line]
    expected = list(zip(numbers, numbers[len(types) :], strict=False))
    assert [IRModule().layout(ty) for ty in types] == expected


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%r = add i32 %x, %y", "%y is never defined"),
        ("%x = add i32 1, 1", "%x is defined twice"),
        ("%r = add i32 %x", "the line ends too soon"),
        ("%r = add i32 %x, 1.5", "expected an integer"),
        ("%r = plus i32 %x, 1", "unknown instruction 'plus'"),
        ("%r = load %missing, ptr %p, align 1", "the type %missing is never defined"),
        ("%r = extractvalue { i8 } undef, 1", "expected an index"),
        ("store <2 x i8> <i8 1>, ptr %p, align 1", "expected a constant of type <2 x i8>"),
    ],
)
def test_an_error_says_where_and_why(line, message):
    with pytest.raises(ParseError, match=rf"^<LLVM IR>:[12]:\d+: error: .*({message}).*: f\)"):
        body(line)


def test_nesting_is_limited():
    def deep_type(levels):
        return first(f"%r = alloca {'[1 x ' * levels}i8{']' * levels}, align 1, addrspace(5)")

    def deep_constant(levels):
        return first(f"store i8 {'add (i8 1, i8 ' * levels}1{')' * levels}, ptr %p, align 1")

    def deep_names(levels):
        names = "".join(f"%t{n + 1} = type {{ %t{n} }}\n" for n in range(levels))
        return first(f"%r = load %t{levels}, ptr %p, align 1", above=f"%t0 = type {{}}\n{names}")

    for deep in deep_type, deep_constant, deep_names:
        assert deep(limits.IR_NESTING // 2 - 1).opcode
        with pytest.raises(ParseError, match="nested past the limit"):
            deep(20_000)


def test_ir_is_told_from_mir():
    assert is_ir("; a comment\ndefine void @f() {\n ret void\n}")
    assert not is_ir("--- |\n  define void @f() { ret void }\n...\n---\nname: f\n")


def test_mutated_ir_is_read_or_refused_with_its_place():
    outcomes = fuzz_ir.run(1500, seed=1)
    assert set(outcomes) == {"read", "refused"}, outcomes
