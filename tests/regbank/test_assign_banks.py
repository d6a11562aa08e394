"""Whatever banks the operands start in, assignment keeps the meaning and leaves no register out."""

import itertools

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from amdgpu_isel import CompileError, Options, parse, subtarget
from amdgpu_isel.check import verify
from amdgpu_isel.interpret import check
from amdgpu_isel.mir.generic import COPY, G_PHI
from amdgpu_isel.mir.types import parse_type
from amdgpu_isel.pipeline import run_pass

CHIPS = ("tahiti", "gfx900", "gfx90a", "gfx1200")
seeded = settings(derandomize=True, deadline=None, max_examples=40)


def source(index, type, bank):
    """Lines that define `%a<index>`. Each source has registers of its own."""
    bits, first = parse_type(type).bits, 32 * index
    if bank == "vcc":
        return [
            f"%x{index}:_(s32) = COPY $vgpr{first}",
            f"%y{index}:_(s32) = COPY $vgpr{first + 1}",
            f"%a{index}:_(s1) = G_ICMP intpred(ult), %x{index}, %y{index}",
        ]
    if bits < 32:
        return [
            f"%x{index}:_(s32) = COPY ${bank}{first}",
            f"%a{index}:_({type}) = G_TRUNC %x{index}",
        ]
    return [
        f"%a{index}:_({type}) = COPY $" + "_".join(f"{bank}{first + n}" for n in range(bits // 32))
    ]


def function_of(lines):
    body = "".join(f"    {line}\n" for line in lines)
    return parse(f"---\nname: f\nlegalized: true\nbody: |\n  bb.0:\n{body}...\n")["f"]


def assigned(function, cpu):
    after = function.copy()
    run_pass("regbankselect", after, subtarget(cpu), Options())
    verify(after, subtarget(cpu))
    for instr in after.instructions():
        assert all(reg.bank for reg in instr.written_registers()), instr
        if instr.opcode is COPY and instr.defs[0].bank == "sgpr":
            assert instr.uses[0].bank == "sgpr", instr
    return after


def holds_in_every_bank(types, *lines, chips=("gfx900",), seen="%r"):
    choices = [("sgpr", "vgpr", "vcc") if type == "s1" else ("sgpr", "vgpr") for type in types]
    for banks, cpu in itertools.product(itertools.product(*choices), chips):
        sources = [
            line
            for n, pair in enumerate(zip(types, banks, strict=True))
            for line in source(n, *pair)
        ]
        before = function_of([*sources, *lines, f"S_ENDPGM 0, implicit {seen}"])
        after = assigned(before, cpu)
        report = check(before, after, subtarget(cpu), trials=16)
        assert report, f"{report}\n{after}"


@pytest.mark.parametrize("type", ["s16", "<2 x s16>"])
@pytest.mark.parametrize("name", ["ADD", "SUB", "MUL", "SMIN", "SMAX", "UMIN", "UMAX"])
def test_16_bit_arithmetic(name, type):
    holds_in_every_bank([type, type], f"%r:_({type}) = G_{name} %a0, %a1")


@pytest.mark.parametrize("name", ["SHL", "LSHR", "ASHR"])
def test_16_bit_shifts(name):
    holds_in_every_bank(
        ["s16", "s16"],
        "%most:_(s16) = G_CONSTANT i16 15",
        "%amount:_(s16) = G_AND %a1, %most",
        f"%r:_(s16) = G_{name} %a0, %amount",
    )


@pytest.mark.parametrize("type", ["s1", "s16", "s64", "<4 x s16>", "<2 x s32>"])
def test_logic_and_select(type):
    holds_in_every_bank([type, type], f"%r:_({type}) = G_XOR %a0, %a1")
    if type != "s1":
        holds_in_every_bank(["s1", type, type], f"%r:_({type}) = G_SELECT %a0, %a1, %a2")


@pytest.mark.parametrize("name", ["SEXT", "ZEXT"])
def test_extensions(name):
    for narrow, wide in itertools.combinations(["s1", "s16", "s32", "s64"], 2):
        holds_in_every_bank([narrow], f"%r:_({wide}) = G_{name} %a0")


@pytest.mark.parametrize(
    "line",
    [
        "%r:_(s32) = G_CTPOP %a0",
        "%r:_(s32) = G_CTLZ_ZERO_UNDEF %a0",
        "%r:_(s32) = G_CTTZ_ZERO_UNDEF %a0",
        "%r:_(s32) = G_AMDGPU_FFBH_U32 %a0",
        "%r:_(s32) = G_AMDGPU_FFBL_B32 %a0",
        "%r:_(s64) = G_BITREVERSE %a0",
        "%r:_(s64) = G_MUL %a0, %a1",
        "%r:_(s1) = G_ICMP intpred(eq), %a0, %a1",
    ],
)
def test_64_bit_operations(line):
    holds_in_every_bank(["s64", "s64"], line)


@pytest.mark.parametrize("width", [1, 31, 32, 33, 63])
def test_sign_extension_in_a_pair_of_registers(width):
    holds_in_every_bank(["s64"], f"%r:_(s64) = G_SEXT_INREG %a0, {width}")


@seeded
@given(
    st.sampled_from("SU"),
    st.sampled_from([1, 7, 31, 32, 33, 63]),
    st.integers(0, 63),
    st.booleans(),
)
def test_64_bit_fields(sign, width, offset, is_known):
    holds_in_every_bank(
        ["s64"],
        f"%offset:_(s32) = G_CONSTANT i32 {min(offset, 64 - width)}",
        f"%known:_(s32) = G_CONSTANT i32 {width}",
        f"%width:_(s32) = {'COPY' if is_known else 'G_FREEZE'} %known",
        f"%r:_(s64) = G_{sign}BFX %a0, %offset(s32), %width",
    )


@pytest.mark.parametrize("name", ["U64_U32", "I64_I32"])
def test_multiply_add(name):
    line = f"%r:_(s64), %carry:_(s1) = G_AMDGPU_MAD_{name} %a0, %a1, %a2"
    holds_in_every_bank(
        ["s32", "s32", "s64"], line, chips=("hawaii", "gfx900"), seen="%r, implicit %carry"
    )


@pytest.mark.parametrize("element", ["s32", "s64"])
@pytest.mark.parametrize("lanes", [4, 8])
def test_indexing_with_an_offset(lanes, element):
    vector = f"<{lanes} x {element}>"
    index = [
        "%one:_(s32) = G_CONSTANT i32 1",
        "%low:_(s32) = G_AND %a1, %one",
        "%index:_(s32) = G_ADD %low, %one",
    ]
    extract = f"%r:_({element}) = G_EXTRACT_VECTOR_ELT %a0, %index"
    insert = f"%r:_({vector}) = G_INSERT_VECTOR_ELT %a0, %a2, %index"
    holds_in_every_bank([vector, "s32"], *index, extract, chips=["gfx1010"])
    holds_in_every_bank([vector, "s32", element], *index, insert, chips=["gfx1010"])


@pytest.mark.parametrize(
    ("opcode", "type", "memory"),
    [("SEXTLOAD", "s32", "s8"), ("ZEXTLOAD", "s32", "s16")]
    + [("LOAD", type, type) for type in ("s96", "<3 x s32>", "s256", "<16 x s32>")],
)
def test_loads(opcode, type, memory):
    for align in (4, 16):
        access = f"(load ({memory}) from constant-pool, align {align}, addrspace 4)"
        holds_in_every_bank(["p4"], f"%r:_({type}) = G_{opcode} %a0 :: {access}")


@seeded
@given(st.sampled_from(CHIPS), st.sampled_from(["s32", "<8 x s32>"]), st.integers(0, 2200))
@example("gfx900", "<8 x s32>", 1022)
def test_scalar_buffer_loads_keep_their_offset(cpu, type, words):
    before = function_of(
        [
            *source(0, "<4 x s32>", "sgpr"),
            *source(1, "s32", "vgpr"),
            f"%step:_(s32) = G_CONSTANT i32 {4 * words}",
            "%offset:_(s32) = nuw G_ADD %a1, %step",
            f"%r:_({type}) = G_AMDGPU_S_BUFFER_LOAD %a0, %offset, 0",
        ]
    )
    loads = [i for i in assigned(before, cpu).instructions() if "BUFFER_LOAD" in i.opcode.name]
    assert len(loads) == (1 if type == "s32" else 2)
    for part, load in enumerate(loads):
        _, _, voffset, soffset, immediate, *_ = load.uses
        in_vgpr = 4 * words if voffset.text == "%offset" else 0
        assert soffset.definition.uses[0].value == 0
        assert in_vgpr + immediate == 4 * words + 16 * part
        assert subtarget(cpu).legal_offsets("mubuf", immediate)


def test_a_buffer_offset_that_may_wrap_is_not_taken_apart():
    before = function_of(
        [
            *source(0, "<4 x s32>", "sgpr"),
            *source(1, "s32", "vgpr"),
            "%step:_(s32) = G_CONSTANT i32 500",
            "%offset:_(s32) = G_ADD %a1, %step",
            "%r:_(s32) = G_AMDGPU_S_BUFFER_LOAD %a0, %offset, 0",
        ]
    )
    _, _, voffset, soffset, immediate, *_ = assigned(before, "gfx900").blocks[0].last.uses
    assert (voffset.text, soffset.definition.uses[0].value, immediate) == ("%offset", 0, 0)


def test_a_tail_call_keeps_its_address_out_of_restored_registers():
    call = "SI_TCRETURN %a0(p0), 0, 0"
    after = function_of([*source(0, "p0", "sgpr"), call])
    run_pass("regbankselect", after, subtarget("gfx900"), Options())
    assert after.blocks[0].last.uses[0].reg_class.name == "ccr_sgpr_64"
    with pytest.raises(CompileError, match="the same for every lane"):
        assigned(function_of([*source(0, "p0", "vgpr"), call]), "gfx900")


def test_many_waterfall_loops_in_a_block_leave_its_edges_right():
    load = "G_AMDGPU_BUFFER_LOAD %a0, %a1, %a1, %a1, 0, 0, 0 :: (load (s32))"
    before = function_of(
        [
            *source(0, "<4 x s32>", "sgpr"),
            *source(1, "s32", "vgpr"),
            *(f"%r{n}:_(s32) = {load}" for n in range(50)),
            "G_BR %bb.1\n  bb.1:",
            "%last:_(s32) = G_PHI %r49, %bb.0",
        ]
    )
    after = assigned(before, "gfx900")
    assert len(after.blocks) == 2 + 4 * 50
    assert after.blocks[-1].first.opcode is G_PHI
    assert after.blocks[-1].first.uses[1] is after.blocks[-2]


def test_a_copy_that_reads_exec_gives_each_lane_its_own_value():
    before = function_of([*source(0, "s32", "sgpr"), "%r:_(s32) = COPY %a0, implicit $exec"])
    assert assigned(before, "gfx900").blocks[0].last.defs[0].bank == "vgpr"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("%r:_(s32) = G_UDIV %a0, %a0", "legalizer"),
        ("%r:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.ubfe), %a0", "expected 3 source"),
        ("$sgpr0 = COPY %a0", "cannot move a vgpr value"),
    ],
)
def test_refusals_name_the_function_and_the_instruction(line, reason):
    function = function_of([*source(0, "s32", "vgpr"), line])
    with pytest.raises(CompileError, match=rf"cannot .*: .*%a0.*in function: f.*{reason}"):
        run_pass("regbankselect", function, subtarget("gfx900"), Options())
