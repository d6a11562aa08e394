"""Bad and huge inputs end in a result or in an error that says where and why."""

import re

import pytest

import amdgpu_isel
from amdgpu_isel import limits, pipeline
from amdgpu_isel.check import verify
from amdgpu_isel.interpret import check
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.rules import G, SelectionRules
from support import fuzz, large_inputs

START = """\
name: f
{header}
body: |
  bb.0:
    %a:_(s32) = COPY $vgpr0
    %p:_(p1) = COPY $vgpr2_vgpr3
    %v:_(<2 x s32>) = COPY $vgpr4_vgpr5
    """
INTRINSIC = "%0:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn."


def text_with(lines, header=""):
    reader = "\n    S_ENDPGM 0, implicit %0" if "%0" in lines else ""
    return START.format(header=header) + lines.replace("\n", "\n    ") + reader


def test_no_mutant_ends_badly():
    places = "legalizer", "regbankselect", "instruction-select/integer.mir"
    mutator = fuzz.Mutator(fuzz.seeds_in(fuzz.ROOT / "tests/golden" / place for place in places))
    outcomes = dict(fuzz.outcome(*mutator.case(number)) for number in range(1000))
    assert {kind: outcomes[kind] for kind in outcomes if kind not in fuzz.OUTCOMES} == {}
    assert outcomes.keys() >= {"result", "refused by the reader", "refused by a pass"}


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (f"{INTRINSIC}rcp)", "expected 1 source operands, not 0"),
        (f"{INTRINSIC}rcp), 1", "source 1 must be a virtual register"),
        (f"{INTRINSIC}ds.swizzle), %a, %a", "source 2 must be an immediate"),
        (f"{INTRINSIC}fdiv.fast), %v, %a", "source 1 must have the type s32"),
        (f"{INTRINSIC}ds.permute), %v, %a", "source 1 must have 32 bits"),
        ("%0:_(<32 x s1>) = G_INTRINSIC intrinsic(@llvm.amdgcn.workitem.id.x)", "result 1 must"),
        (
            "%s:_(s16) = G_TRUNC %a\n%n:_(s64) = G_ZEXT %a\n"
            "%0:_(p8) = G_INTRINSIC intrinsic(@llvm.amdgcn.make.buffer.rsrc), %a, %s, %n, %a",
            "source 1 must have 64 bits",
        ),
        (f"{INTRINSIC}reloc.constant), 1", "source 1 must be a global"),
        ("$sgpr0 = G_AMDGPU_INTRIN_IMAGE_LOAD %a", "a generic instruction's result must be"),
        (
            "%r:_(p8) = G_IMPLICIT_DEF\n%0:_(s32), %1:_(s64) = G_INTRINSIC_W_SIDE_EFFECTS"
            " intrinsic(@llvm.amdgcn.raw.ptr.buffer.load), %r, %a, %a, 0 :: (load (s32))",
            "the status must be an s32",
        ),
        (
            "%u:_(s128) = G_IMPLICIT_DEF\n%0:_(s128) = G_SITOFP %u",
            "the target has no floats of 128",
        ),
        (
            "%n:_(s64) = G_CONSTANT i64 1\n"
            "G_MEMCPY_INLINE %p, %p, %n :: (store (s8), addrspace 1), (store (s8), addrspace 1)",
            "its memory operands must be a store and then a load",
        ),
        ("%0:_(s1) = G_IS_FPCLASS %a, 1024", "the mask has a bit for each of ten classes"),
        ("S_NOP 0, 0", "expected 1 operands, not 2"),
        (f"{INTRINSIC}s.barrier)", "expected 0 result operands"),
        ("%0:_(p1) = G_MUL %p, %p", "expected numbers, not pointers"),
        (
            "%0:_(<2 x s32>) = G_FCOPYSIGN %v, %a",
            "all operands must have the same number of elements",
        ),
        ("%0:_(s26) = G_UITOFP %a", "no floating-point format has 26 bits"),
        ("%0:_(p3) = G_EXTRACT_VECTOR_ELT %v, %a", "the element must have the type s32"),
        ("G_STORE %p, %p :: (store (s32), addrspace 1)", "a pointer must be accessed whole"),
        ("%0:_(s32) = G_ASSERT_SEXT %a, 4886718345", "the width must be at most"),
        ("%0:_(p1) = G_ASSERT_ALIGN %p, -1", "expected a positive alignment"),
        ("%0:_(s64) = REG_SEQUENCE %a, %a, %subreg.sub1", "expected pairs"),
        ("%0:_(s64) = COPY $vgpr0", "$vgpr0 has 32 bits, and %0 has 64"),
        ("%0:vcc(s64) = G_IMPLICIT_DEF", "the vcc bank holds only s1"),
        ("%0:sreg_32(s64) = G_IMPLICIT_DEF", "a s64 does not fit the class sreg_32"),
        ("%0:_(s32) = G_OR %0, %a", "%0 is used before its definition"),
        ("%0:_(p1) = G_GLOBAL_VALUE i32 0", "expected a pointer to a global"),
        ("%0:_(p8) = G_ICMP intpred(eq), %a, %a", "the result cannot be a pointer"),
        ("%0:_(p5) = G_AMDGPU_WAVE_ADDRESS $vgpr0", "expected a scalar register of 32 bits"),
        ("$vgpr0 = G_SI_CALL %p, 0, csr_amdgpu", "expected a scalar register of 64 bits"),
        ("$sgpr30_sgpr31 = G_SI_CALL %a, 0, csr_amdgpu", "the callee's address must have 64 bits"),
        ("G_MEMCPY_INLINE %p, %v, %a", "the addresses must be pointers"),
        ("%0:_(s32) = V_MOV_B32_e32 0", "a machine instruction's result needs a register class"),
        (
            "%n:_(s32) = G_FNEG %a\nbb.1:\n%0:_(s32) = G_PHI %a, %bb.0, %n, %bb.0",
            "two values come from one block",
        ),
        ("%w:_(s8200) = G_ZEXT %a\n%0:_(s8200) = G_MUL %w, %w", "it is past the limit of 8192"),
        (
            "%n:_(s64) = G_CONSTANT i64 1000000000000\n"
            "G_MEMCPY_INLINE %p, %p, %n :: (store (s8), addrspace 1), (load (s8), addrspace 1)",
            "more than 65536 bytes need a loop",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_an_instruction_that_cannot_be_compiled_is_named(line, reason):
    module = amdgpu_isel.parse(text_with(line))
    with pytest.raises(amdgpu_isel.CompileError, match=re.escape(f"(in function: f): {reason}")):
        amdgpu_isel.select(module, "gfx900")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("%0:_(s32), %0:_(s32) = G_UNMERGE_VALUES %v", "%0 is defined twice"),
        ("S_NOP 0, implicit %1\n%1:_(s32) = G_FNEG %1", "in terms of itself"),
        ("%0:_(s32) = nsw nsw G_ADD %a, %a", "given twice"),
        ("G_STORE %a, %p :: (store (s32) into %stack.sub0)", "expected a stack object"),
        (f"%0:_(s{limits.TYPE_BITS + 1}) = G_ZEXT %a", "past the limit"),
        (f"%0:_(<{limits.VECTOR_ELEMENTS + 1} x s1>) = G_IMPLICIT_DEF", "past the limit"),
        (f"%{limits.REGISTER_NUMBER + 1}:_(s32) = COPY %a", "a register number up to"),
        ("bb.1 (%1-block.0):", "expected a block label"),
        (f"S_NOP {'9' * 5000}", "expected a machine operand"),
        (f"S_NOP 0{', %1' * limits.LINE_LENGTH}", "the line is past the limit"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_malformed_line_is_located(line, reason):
    with pytest.raises(amdgpu_isel.ParseError, match=reason) as caught:
        amdgpu_isel.parse(text_with(line))
    assert caught.value.line == START.count("\n") + 1


def test_deep_nesting_in_the_header_is_refused():
    with pytest.raises(amdgpu_isel.ParseError, match="nested past the limit"):
        amdgpu_isel.parse(text_with("", "stack: " + "[" * 20 + "]" * 20))


def test_a_type_that_doubles_at_each_level_is_measured_once():
    types = [f"\n  %t{level + 1} = type {{ %t{level}, %t{level} }}" for level in range(15)]
    module = IRModule("\n  %t0 = type i32" + "".join(types))
    assert module.layout("%t15") == (4 << 15, 4)


def test_a_register_may_share_its_name_with_a_kind_of_operand():
    text = text_with("%const:sreg_64 = IMPLICIT_DEF\n%0:sreg_32 = COPY %const.sub0")
    assert "COPY %const.sub0" in str(amdgpu_isel.parse(text))


def test_a_frozen_value_is_copied_to_its_class_after_it_is_defined():
    module = amdgpu_isel.parse(text_with("%t:_(s8) = G_TRUNC %a\n%0:sreg_32(s8) = G_FREEZE %t"))
    (function,) = amdgpu_isel.run_passes(module, pipeline.PASSES[0], "gfx900")
    assert "COPY %t" in str(function)
    verify(function, amdgpu_isel.subtarget("gfx900"))


def test_the_legalizer_refuses_a_ring_of_artifacts():
    text = text_with("%w:_(<2 x s32>) = G_BUILD_VECTOR %a, %0\n%0:_(s32) = G_EXTRACT %w, 32")
    with pytest.raises(amdgpu_isel.CompileError, match="%0 is used before its definition"):
        amdgpu_isel.run_passes(amdgpu_isel.parse(text), "legalizer", "gfx900")


def test_an_odd_wide_scalar_is_padded_only_to_the_next_part():
    lines = (
        "%pair:_(<2 x s257>) = G_LOAD %p :: (load (<2 x s257>), align 4, addrspace 1)\n"
        "%low:_(s257), %high:_(s257) = G_UNMERGE_VALUES %pair\n"
        "%part:_(s257) = G_EXTRACT %pair, 96\n"
        "%both:_(s257) = G_XOR %high, %part\n"
        "G_STORE %both, %p :: (store (s257), align 4, addrspace 1)\nS_ENDPGM 0"
    )
    function = amdgpu_isel.parse(text_with(lines))["f"]
    legal = amdgpu_isel.run_passes(function, "legalizer", "gfx900")
    assert max(reg.type.bits for reg in legal.registers) <= limits.LEGALIZED_SCALAR_BITS
    assert check(function, legal, "gfx900").verdict == "equal"


def test_a_pass_that_stumbles_names_the_instruction(monkeypatch):
    def stumble(function, subtarget, options):
        for instr in function.instructions():
            instr.uses[7]

    monkeypatch.setitem(globals(), "__name__", "amdgpu_isel.stumbling")
    monkeypatch.setitem(pipeline._LOADERS, pipeline.PASSES[0], lambda: stumble)
    with pytest.raises(
        amdgpu_isel.CompileError, match=r"%a.* = COPY .* internal error.*Index"
    ) as caught:
        amdgpu_isel.select(amdgpu_isel.parse(text_with("")), "gfx900")
    assert type(caught.value.__cause__) is IndexError


def test_a_pass_that_leaves_malformed_code_is_caught(monkeypatch):
    def spoil(function, subtarget, options):
        function.blocks[0].first.uses.append(0)

    monkeypatch.setitem(pipeline._LOADERS, "localizer", lambda: spoil)
    with pytest.raises(amdgpu_isel.CompileError, match=r"%a.* internal error.* 1 source operands"):
        amdgpu_isel.run_passes(amdgpu_isel.parse(text_with("")), "localizer", "gfx900")


def test_an_exception_in_a_users_rule_is_traced_to_it():
    rules = SelectionRules()

    @rules.rule(G.FNEG)
    def careless(selector, instr):
        return {}["sign"]

    module = amdgpu_isel.parse(text_with("%0:_(s32) = G_FNEG %a"))
    blame = r"G_FNEG.*: careless \(.*test_robustness.py:\d+\) raised KeyError: 'sign'"
    with pytest.raises(amdgpu_isel.CompileError, match=blame):
        amdgpu_isel.select(module, "gfx900", amdgpu_isel.Options(rules=[rules]))


def selected(lines, chip="fiji", header="legalized: true\nregBankSelected: true"):
    """What `amdgpu-isel select` prints, once it is read back and verified."""
    body = "".join(f"\n    {line}" for line in lines.split("\n"))
    (function,) = amdgpu_isel.parse(f"name: f\n{header}\nbody: |\n  bb.0:{body}")
    pipeline.run(function, target := amdgpu_isel.subtarget(chip), amdgpu_isel.Options())
    verify(*amdgpu_isel.parse(str(function)), target)
    return str(function)


END = "\nS_ENDPGM 0, implicit %0"
SCALAR = "%s:sgpr(s32) = COPY $sgpr0\n"
VECTOR = "%v:vgpr(s32) = COPY $vgpr0\nS_NOP 0, implicit %v\n"
PRIVATE_LOAD = "%p:vgpr(p5) = COPY $vgpr0\n%0:vgpr(s32) = G_LOAD %p :: (load (s32), addrspace 5)"


@pytest.mark.parametrize(("chip", "copies"), [("fiji", 2), ("gfx1010", 1)])
def test_a_scalar_moves_off_a_full_constant_bus(chip, copies):
    assert selected(f"{SCALAR}%0:vgpr(s32) = G_FNEG %s{END}", chip).count("COPY") == copies


def test_a_callee_finds_its_scratch_descriptor_by_the_calling_convention():
    assert selected(PRIVATE_LOAD + END).count("$sgpr0_sgpr1_sgpr2_sgpr3") == 2


def test_a_phi_may_name_a_value_from_a_block_that_nothing_reaches():
    lines = "G_BR %bb.2\nbb.1:\n%t:sgpr(s32) = G_ADD %s, %s\nbb.2:\n"
    phi = "%0:sgpr(s32) = G_PHI %s, %bb.0, %t, %bb.1"
    assert "%t:sreg_32 = IMPLICIT_DEF" in selected(SCALAR + lines + phi + END)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        (f"{SCALAR}S_NOP 0, implicit %s\n{PRIVATE_LOAD}", "part of the scratch descriptor"),
        ("%a:agpr(s1) = G_IMPLICIT_DEF\n%0:vcc(s1) = COPY %a", "must be in vgpr_32, not agpr_32"),
        (
            f"{SCALAR}{VECTOR}%w:vgpr(<64 x s32>) = G_IMPLICIT_DEF\n"
            "%0:vgpr(<64 x s32>) = G_INSERT_VECTOR_ELT %w, %v, %s",
            "no register class holds <64 x s32>",
        ),
        (
            "%0:vgpr(s1) = G_AMDGPU_WHOLE_WAVE_FUNC_SETUP\nG_AMDGPU_WHOLE_WAVE_FUNC_RETURN %0",
            "64 bits is needed in a register of 32",
        ),
        (f"{SCALAR}%p:sgpr(p4) = G_IMPLICIT_DEF\n%0:sgpr(p4) = G_PTR_ADD %p, %s", "is not .*s64"),
        (
            "%v:vgpr(<2 x s16>) = COPY $vgpr0\n%0:vgpr(<2 x s16>) = G_FCANONICALIZE %v",
            "no rule matches",
        ),
        (
            "S_NOP 0, implicit %0\nbb.1:\n%0:sgpr(s32) = G_IMPLICIT_DEF",
            "%0 is used before its definition",
        ),
        (f"{VECTOR}%0:sgpr(s32) = G_ADD %v, %v", "is needed in a scalar register"),
        (
            f"{VECTOR}%0:vgpr(s64), %c:vcc(s1) = G_AMDGPU_MAD_U64_U32 %v, %v, %v",
            "32 bits is needed in a register of 64",
        ),
        ("S_NOP 0, implicit %0\n%0:vgpr_32 = COPY $vgpr0", "%0 is used before its definition"),
        ("%0:vgpr_32 = COPY $vgpr0\n%0:vgpr_32 = COPY $vgpr1", "%0 is defined twice"),
        (f"{SCALAR}bb.1:\nS_NOP 0\n%0:sgpr(s32) = G_PHI %s, %bb.0", "a phi must come before"),
        (f"{SCALAR}bb.1:\nS_NOP 0\n%0:sreg_32 = PHI %s, %bb.0", "a phi must come before"),
        ("bb.1:\n%0:sgpr(s32) = G_PHI %0, %bb.0", "%0 is not defined at the end of %bb.0"),
        (
            f"%{limits.REGISTER_NUMBER}:sgpr(s32) = COPY $sgpr0\n"
            f"%0:sgpr(s32) = G_FNEG %{limits.REGISTER_NUMBER}",
            "new registers would pass the limit",
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_selection_refuses_what_would_be_invalid(lines, reason):
    with pytest.raises(amdgpu_isel.CompileError, match=reason):
        selected(lines + END)


CALL = "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn."


@pytest.mark.parametrize(
    ("chip", "lines"),
    [
        ("fiji", f"{SCALAR}%0:sgpr(<2 x s16>) = G_BUILD_VECTOR_TRUNC %s, %s{END}"),
        ("fiji", f"{VECTOR}%0:vgpr(<2 x s16>) = G_BUILD_VECTOR_TRUNC %v, %v{END}"),
        ("gfx90a", f"{VECTOR}{CALL}exp), 12, 15, %v, %v, %v, %v, -1, 0"),
        ("gfx1200", f"{CALL}s.barrier)"),
    ],
)
def test_no_rule_takes_an_opcode_that_the_chip_lacks(chip, lines):
    selected(lines, "gfx900")
    with pytest.raises(amdgpu_isel.CompileError, match=f"{chip.replace('fiji', '.*')} (has|lacks)"):
        selected(lines, chip)


@pytest.mark.parametrize(("predicate", "mask"), [(0, "0"), (15, "$exec_lo")])
def test_a_constant_float_compare_is_a_move_where_it_has_no_opcode(predicate, mask):
    compare = f"%0:sgpr(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.fcmp), %v, %v, {predicate}"
    assert f"S_MOV_B32 {mask}\n" in selected(VECTOR + compare + END, "gfx1200")


@pytest.mark.parametrize(
    ("claim", "reason"), [("selected", "expected 1 operands"), ("failedISel", "gave up")]
)
def test_a_function_that_no_pass_touches_must_be_valid(claim, reason):
    with pytest.raises(amdgpu_isel.CompileError, match=reason):
        selected("S_ENDPGM", header=f"{claim}: true")


def test_a_scalar_operand_is_read_from_a_plain_vgpr():
    lines = f"%0:av_32(s32) = COPY $vgpr0\n{CALL}s.sendmsg), 0, %0"
    assert "V_READFIRSTLANE_B32" in selected(lines, header="legalized: true")


@pytest.mark.parametrize(
    ("ty", "operation", "reason"),
    [
        ("<4 x s16>", "G_MUL %x, %x", "its operands must be s64"),
        ("s1025", "G_LOAD %p :: (load (s1025), align 4, addrspace 1)", "cannot be split"),
        ("<2 x s512>", "G_AMDGPU_S_BUFFER_LOAD %r, %v, 0", "does not split into loads"),
    ],
)
def test_a_false_claim_to_be_legalized_is_refused(ty, operation, reason):
    values = "%x:_(<4 x s16>) = COPY $vgpr2_vgpr3\n%r:_(<4 x s32>) = G_IMPLICIT_DEF\n"
    values += "%p:_(p1) = COPY $vgpr4_vgpr5\n"
    with pytest.raises(amdgpu_isel.CompileError, match=reason):
        selected(f"{VECTOR}{values}%0:_({ty}) = {operation}{END}", "gfx1200", "legalized: true")


def test_a_load_of_halves_may_give_a_status():
    load = f"%0:_(<4 x s16>), %1:_(s32) = {CALL}raw.ptr.buffer.load), %r, %a, %a, 0"
    text = text_with(f"%r:_(p8) = G_IMPLICIT_DEF\n{load} :: (load (<4 x s16>), addrspace 8)")
    assert "_TFE" in str(amdgpu_isel.run_passes(amdgpu_isel.parse(text), "legalizer", "gfx1200"))


def test_halves_are_stored_apart_whatever_size_the_access_claims():
    store = "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.raw.ptr.buffer.store.format)"
    lines = "%r:_(p8) = G_IMPLICIT_DEF\n%0:_(<2 x s16>) = COPY $vgpr1\n"
    text = text_with(f"{lines}{store}, %0, %r, %a, %a, 0 :: (store (s30), addrspace 8)")
    legal = amdgpu_isel.run_passes(amdgpu_isel.parse(text), "legalizer", "tonga")
    assert re.search(r"STORE_FORMAT_D16 %\d+\(<2 x s32>\)", str(legal))


@pytest.mark.parametrize("shape", large_inputs.SHAPES)
def test_no_pass_recurses_over_a_large_function(shape):
    (before,) = amdgpu_isel.parse(large_inputs.SHAPES[shape](1100))  # past Python's stack
    target = amdgpu_isel.subtarget("gfx900")
    after = amdgpu_isel.select(before, target)
    verify(after, target)
    assert check(before, after, target, trials=2)


@pytest.mark.parametrize("line", ["%0:vgpr(s32) = SI_TCRETURN", "%0:sgpr(<2 x s32>) = G_PHI"])
def test_an_instruction_without_sources_is_no_internal_error(line):
    kind, details = fuzz.outcome(text_with(line, "legalized: true"), "gfx900", None)
    assert kind in fuzz.OUTCOMES, details
