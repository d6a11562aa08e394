import pytest

from amdgpu_isel import CompileError, check, interpret, run_passes
from amdgpu_isel.errors import InvalidMIRError
from amdgpu_isel.mir.text.reader import parse
from amdgpu_isel.targets import subtarget
from support.llvm import attempt, needs_llvm

FUNCTION = """\
---
name: sample
stack:
  - {{ id: 0, size: 4, alignment: 4 }}
body: |
  bb.0:
    %v:vgpr_32 = IMPLICIT_DEF
    %s:sreg_32 = IMPLICIT_DEF
    %t:sreg_32 = IMPLICIT_DEF
    %u:sreg_32 = IMPLICIT_DEF
    %vv:vreg_64 = IMPLICIT_DEF
    %ss:sreg_64 = IMPLICIT_DEF
    %rsrc:sgpr_128 = IMPLICIT_DEF
    {}
...
"""
AND = "%r:vgpr_32 = V_AND_B32_e64 {}, implicit $exec".format
BFE = "%r:vgpr_32 = V_BFE_U32_e64 {}, implicit $exec".format
SHIFT = "%r:vreg_64 = V_LSHLREV_B64_e64 {}, implicit $exec".format
SCALAR_AND = "%r:sreg_32 = S_AND_B32 {}, implicit-def $scc".format
BUFFER_LOAD = "%r:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN {}, 0, 0, 0, implicit $exec".format
SELECT = "%r:vgpr_32 = V_CNDMASK_B32_e32 {}, implicit $vcc, implicit $exec".format

VALID = [
    ("gfx900", AND("%s, %v")),
    ("gfx900", AND("%s, %s")),
    ("gfx900", AND("%s, 64")),
    ("gfx900", AND("%s, 1065353216")),
    ("gfx900", AND("%vv.sub1, %ss.sub0")),
    ("gfx900", AND("$sgpr3, $vgpr0")),
    ("gfx900", "%r:vgpr_32 = V_AND_B32_e32 65, %v, implicit $exec"),
    ("gfx900", SCALAR_AND("100, 100")),
    ("gfx900", BUFFER_LOAD("%stack.0, %rsrc, 0")),
    ("gfx900", SELECT("%v, %v")),
    ("gfx900", "%r:vgpr_32 = V_WRITELANE_B32 %s, $m0, %v"),
    ("gfx900", "$sgpr30_sgpr31 = SI_CALL %ss, 0, csr_amdgpu"),
    ("gfx1030", AND("%s, %t")),
    ("gfx1030", BFE("%s, 65, 65")),
    ("gfx1030", BFE("%s, %t, $sgpr_null")),
    ("gfx1030", SELECT("%s, %v")),
    ("gfx1030", "%r:sreg_32 = V_CMP_EQ_U32_e64 %v, 0, implicit $exec"),
]

INVALID = [
    ("gfx900", AND("%v"), "expected 2 operands, not 1"),
    ("gfx900", AND("%v, %v, 0"), "expected 2 operands, not 3"),
    ("gfx900", "S_MOV_B32 0", "expected 1 results, not 0"),
    ("gfx900", AND("%vv, %v"), "src0 must be in vs_32, not vreg_64"),
    ("gfx900", AND("%vv.sub2, %v"), "class vreg_64 has no subregister sub2"),
    ("gfx900", "%r:sreg_64 = COPY %rsrc.sub1_sub2", "has no subregister sub1_sub2"),
    ("gfx900", SCALAR_AND("%vv.sub0, %s"), "src0 must be in sreg_32, not vgpr_32"),
    ("gfx900", SCALAR_AND("$vgpr0, %s"), "does not hold $vgpr0"),
    ("gfx900", SCALAR_AND("100, 101"), "more than one literal"),
    ("gfx900", "%r:sreg_32 = S_AND_B32 %s, %t", "missing operand 'implicit-def $scc'"),
    ("gfx900", "%r:vgpr_32 = V_MOV_B32_e32 0", "missing operand 'implicit $exec'"),
    ("gfx900", "%r:vgpr_32 = V_ADD_U32_e64 %v, %v, %v, implicit $exec", "must be an immediate"),
    ("gfx900", BUFFER_LOAD("0, %rsrc, 0"), "vaddr must be a register"),
    ("gfx900", BUFFER_LOAD("%v, %rsrc, 65"), "soffset must be a register or an inline constant"),
    ("gfx900", AND("%s, %t"), "2 scalar values on a constant bus that carries 1"),
    ("gfx900", AND("%v, 65"), "cannot take a literal on gfx900"),
    ("gfx900", "%r:vgpr_32 = V_ADD_U16_e64 65535, %v, 0, implicit $exec", "cannot take a literal"),
    ("gfx900", SELECT("%s, %v"), "2 scalar values"),
    ("gfx90a", SHIFT("%v, %vv"), "vdst must be in vreg_64_align2, not vreg_64"),
    ("gfx1030", BFE("%s, %t, %u"), "3 scalar values on a constant bus that carries 2"),
    ("gfx1030", BFE("%s, %t, 65"), "3 scalar values"),
    ("gfx1030", BFE("%v, 65, 66"), "more than one literal"),
    ("gfx1030", SHIFT("%s, %ss"), "2 scalar values on a constant bus that carries 1"),
    ("gfx1030", "%r:sreg_64 = V_CMP_EQ_U32_e64 %v, 0, implicit $exec", "sdst must be in sreg_32"),
    (
        "gfx90a",
        "%r:vgpr_32 = TBUFFER_LOAD_FORMAT_X_BOTHEN %vv, %rsrc, 0, 0, 0, 0, 0, implicit $exec",
        "vaddr must start at an even register",
    ),
]


def verify(cpu, line):
    return check.verify(parse(FUNCTION.format(line))["sample"], subtarget(cpu))


def llc_accepts(cpu, line):
    flags = "-mtriple=amdgcn", f"-mcpu={cpu}", "-run-pass=none", "-verify-machineinstrs"
    quiet = "-disable-symbolication", "-filetype=null"
    return attempt("llc", *flags, *quiet, "-x", "mir", stdin=FUNCTION.format(line)).returncode == 0


@pytest.mark.parametrize(("cpu", "line"), VALID)
def test_accepts(cpu, line):
    assert verify(cpu, line) is None


@pytest.mark.parametrize(("cpu", "line", "problem"), INVALID)
def test_refuses_and_names_the_problem_the_instruction_and_the_function(cpu, line, problem):
    with pytest.raises(InvalidMIRError) as refusal:
        verify(cpu, line)
    opcode = line.rpartition("= ")[2].split()[0]
    assert all(part in str(refusal.value) for part in (problem, opcode, "sample"))


ADD3 = """
name: f
legalized: true
regBankSelected: true
body: |
  bb.0:
    %0:vgpr_32 = COPY $vgpr0
    %1:vgpr_32 = V_ADD3_U32_e64 %0, %0, %0, implicit $exec
    $vgpr0 = COPY %1
"""


@pytest.mark.parametrize("passes", ["localizer", "instruction-select"])
def test_an_instruction_that_the_chip_lacks_is_refused_in_the_input(passes):
    module = parse(ADD3)
    assert "V_ADD3_U32_e64" in str(run_passes(module, passes, "gfx900"))
    with pytest.raises(CompileError, match="tahiti lacks V_ADD3_U32_e64"):
        run_passes(module, passes, "tahiti")


def test_code_with_an_instruction_that_the_chip_lacks_equals_nothing():
    function = parse(ADD3)["f"]
    assert interpret.check(function, function, "gfx900")
    assert "tahiti lacks V_ADD3_U32_e64" in str(interpret.check(function, function, "tahiti"))


@needs_llvm
def test_llc_gives_the_same_verdicts():
    assert [case for case in VALID if not llc_accepts(*case)] == []
    assert [(cpu, line) for cpu, line, _ in INVALID if llc_accepts(cpu, line)] == []
