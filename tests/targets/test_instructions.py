import itertools

import pytest

from amdgpu_isel.mir.registers import class_for, phys_reg
from amdgpu_isel.targets import subtarget
from amdgpu_isel.targets.instructions import instruction_info, instruction_names
from support.llvm import needs_llvm, run


def describe(name, wave_size=64, aligned=False):
    info = instruction_info(name, wave_size, aligned)
    return " ".join(map(repr, info.defs)), " ".join(map(repr, info.uses))


def test_operands_are_in_mir_order():
    assert describe("V_ADD_F32_e64") == (
        "vdst:vgpr_32",
        "src0_modifiers src0:vs_32 src1_modifiers src1:vs_32 clamp omod",
    )


def test_classes_follow_wave_size_and_alignment():
    assert describe("V_CMP_EQ_U32_e64", 64)[0] == "sdst:sreg_64"
    assert describe("V_CMP_EQ_U32_e64", 32)[0] == "sdst:sreg_32"
    assert describe("GLOBAL_LOAD_DWORDX2") == ("vdst:vreg_64", "vaddr:vreg_64 offset cpol")
    assert describe("GLOBAL_LOAD_DWORDX2", aligned=True) == (
        "vdst:av_64_align2",
        "vaddr:vreg_64_align2 offset cpol",
    )


def test_a_suffix_can_change_the_kind_of_an_operand():
    assert describe("V_CVT_F16_F32_fake16_e64")[0] == "vdst:vgpr_32"
    assert describe("V_CVT_F16_F32_t16_e64")[0] == "vdst:vgpr_16"
    assert describe("V_MFMA_F32_4X4X1F32_e64")[0] == "vdst:areg_128"
    assert describe("V_MFMA_F32_4X4X1F32_vgprcd_e64")[0] == "vdst:vreg_128"
    assert instruction_info("BUFFER_LOAD_DWORD_OFFSET", 64, False).uses[1].accepts_immediate
    soffset = instruction_info("BUFFER_LOAD_DWORD_VBUFFER_OFFSET", 32, False).uses[1]
    assert not soffset.accepts_immediate


def test_ties_and_early_clobbers():
    vdata_in = instruction_info("BUFFER_ATOMIC_ADD_X2_OFFSET_RTN", 64, False).uses[0]
    assert (vdata_in.name, vdata_in.tied_to, vdata_in.reg_class.name) == ("vdata_in", 0, "vreg_64")
    assert instruction_info("S_LOAD_DWORDX2_IMM_ec", 64, False).defs[0].early_clobber
    assert not instruction_info("S_LOAD_DWORDX2_IMM", 64, False).defs[0].early_clobber


def test_modifiers_are_optional_and_sources_are_not():
    uses = instruction_info("V_LDEXP_F64_e64", 64, False).uses
    assert [(use.name, use.value_type) for use in uses if not use.optional] == [
        ("src0", "f64"),
        ("src1", "i32"),
    ]


def test_implicit_registers_and_effects():
    fmas = instruction_info("V_DIV_FMAS_F32_e64", 32, False)
    assert fmas.implicit_uses == tuple(map(phys_reg, ["mode", "vcc", "exec"]))
    assert fmas.unit == "valu" and fmas.may_raise_fp_exception and not fmas.may_load
    assert instruction_info("S_ADD_I32", 64, False).implicit_defs == (phys_reg("scc"),)
    assert phys_reg("m0") in instruction_info("DS_READ_B32", 64, False).implicit_uses
    assert phys_reg("m0") not in instruction_info("DS_READ_B32_gfx9", 64, False).implicit_uses
    assert instruction_info("S_BRANCH", 64, False).is_terminator


@pytest.mark.parametrize("name", ["", "_", "G_ADD", "COPY", "V_ADD_F32", "V_ADD_F32_t16_e64"])
def test_unknown_opcode(name):
    assert instruction_info(name, 64, False) is None


def test_every_opcode_is_listed_once_and_can_be_described():
    names = instruction_names()
    assert len(names) == len(set(names))
    for name in names:
        info = instruction_info(name, 64, False)
        assert all(operand.accepts_register for operand in info.defs), name
        assert all(use.tied_to is None or use.tied_to < len(info.defs) for use in info.uses), name


def instance(info, numbers, aligned):
    """One line of MIR that gives each operand a register of its class, or else a plain number."""

    def register(operand):
        chosen = operand.reg_class.allocatable_class()
        if aligned and chosen.bits > 32 and not chosen.has_sgprs:
            chosen = class_for(chosen.bank, chosen.bits, aligned=True)
        return f"%{next(numbers)}:{chosen.name}"

    defs = ["early-clobber " * operand.early_clobber + register(operand) for operand in info.defs]
    uses = []
    for operand in info.uses:
        # Constants leave the constant bus free for the operands that must be SGPRs.
        constant = operand.reg_class is None or (operand.value_type and operand.tied_to is None)
        uses.append("0" if constant else f"undef {register(operand)}")
    uses += [f"implicit-def {register}" for register in info.implicit_defs]
    uses += [f"implicit {register}" for register in info.implicit_uses]
    memory = " :: (load (s128))" * info.name.startswith("IMAGE_")
    return f"{', '.join(defs)}{' = ' * bool(defs)}{info.name} {', '.join(uses)}{memory}"


def stands_alone(info):
    """Whether an instance is valid without blocks, symbols or neighbouring instructions."""
    operands = info.defs + info.uses
    untyped = any(operand.accepts_register and not operand.reg_class for operand in operands)
    # llc has rules of its own for SDWA sources and for the vector that a relative move indexes.
    special = info.name.endswith("_sdwa") or info.name.startswith("V_MOVREL")
    special |= any(str(each.reg_class) == "vgpr_16_lo128" for each in operands)  # not allocatable
    special |= "_F16_gfx1250" in info.name  # these have no inline constants
    return not (info.unit in ("control", "pseudo") or info.is_terminator or untyped or special)


@needs_llvm
@pytest.mark.parametrize(
    ("cpu", "wave_size", "aligned"),
    [("gfx908", 64, False), ("gfx950", 64, True), ("gfx1200", 32, False), ("gfx1250", 32, True)],
)
def test_llc_verifies_an_instance_of_each_opcode(cpu, wave_size, aligned):
    numbers = itertools.count()
    infos = [instruction_info(name, wave_size, aligned) for name in instruction_names()]
    if cpu == "gfx1250":  # llc has no classes there for some opcodes of other chips
        infos = [info for info in infos if subtarget(cpu).has_instruction(info.name)]
    lines = [instance(info, numbers, aligned) for info in infos if stands_alone(info)]
    text = "---\nname: f\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines)
    flags = "-mtriple=amdgcn", f"-mcpu={cpu}", "-run-pass=none", "-verify-machineinstrs"
    printed = run("llc", *flags, "-x", "mir", "-o", "-", stdin=text)
    assert len(printed.partition("bb.0:")[2].strip(" \n.").splitlines()) == len(lines) > 2000
