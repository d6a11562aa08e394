"""Library calls are named by type, and AMDGPU passes their values in VGPRs."""

import pytest

from amdgpu_isel.legalize import CannotLegalize, Legalizer, RuleSet
from amdgpu_isel.legalize.amdgpu import AMDGPULegalizer, rules_for
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir import parse
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.types import parse_type, s32, s64, v2s32
from amdgpu_isel.options import Options
from amdgpu_isel.targets import subtarget
from support.llvm import needs_llvm, run
from support.one_instruction import Subject


class Recorder(Legalizer):
    def call_routine(self, name, dest, arguments):
        self.call = (name, dest.type, *(argument.type for argument in arguments))
        self.undef(dest)


@pytest.mark.parametrize(
    ("operation", "routine"),
    [
        ("FREM s32 s32 s32", "fmodf"),
        ("FREM s64 s64 s64", "fmod"),
        ("FREM s128 s128 s128", "fmodl"),
        ("FMA s32 s32 s32 s32", "fmaf"),
        ("FLDEXP s64 s64 s32", "ldexp"),
        ("FPOWI s32 s32 s32", "__powisf2"),
        ("FDIV s128 s128 s128", "__divtf3"),
        ("MUL s64 s64 s64", "__muldi3"),
        ("SDIV s32 s32 s32", "__divsi3"),
        ("UREM s128 s128 s128", "__umodti3"),
        ("CTLZ_ZERO_UNDEF s32 s64", "__clzdi2"),
        ("FPEXT s32 s16", "__extendhfsf2"),
        ("FPTRUNC s64 s128", "__trunctfdf2"),
        ("FPTOUI s64 s32", "__fixunssfdi"),
        ("UITOFP s64 s32", "__floatunsidf"),
    ],
)
def test_names(operation, routine):
    name, *types = operation.split()
    result, *sources = map(parse_type, types)
    subject = Subject().finish(opcode(f"G_{name}"), [result], *sources)
    legalizer = Recorder(subject.function, RuleSet())
    legalizer.libcall(subject.instr)
    assert legalizer.call == (routine, result, *sources)
    assert subject.instr.block is None


@pytest.mark.parametrize(
    ("kind", "ty", "reason"),
    [(Recorder, v2s32, "no library routine"), (Legalizer, s32, "no way to call fmodf")],
)
def test_refusals(kind, ty, reason):
    subject = Subject().finish(op.G_FREM, [ty], ty, ty)
    with pytest.raises(CannotLegalize, match=reason):
        kind(subject.function, RuleSet()).libcall(subject.instr)
    assert str(subject.function) == str(subject.original)


MODULE = """\
--- |
  declare double @fmod(double, double)
  define void @f() { ret void }
...
---
name: f
tracksRegLiveness: true
machineFunctionInfo:
  scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3'
  frameOffsetReg: '$sgpr33'
  stackPtrOffsetReg: '$sgpr32'
body: |
  bb.0:
    liveins: $vgpr4_vgpr5, $vgpr6_vgpr7
    %0:_(s64) = COPY $vgpr4_vgpr5
    %1:_(s64) = COPY $vgpr6_vgpr7
    %2:_(s64) = G_FREM %0, %1
    $vgpr2_vgpr3 = COPY %2
    SI_RETURN implicit $vgpr2_vgpr3
...
"""


def with_call(text, cpu):
    module, chip = parse(text), subtarget(cpu, triple="amdgcn-amd-amdhsa")
    rules = rules_for(chip)
    rules.on(op.G_FREM).libcall_for([s64])
    AMDGPULegalizer(module["f"], rules, chip, Options()).run()
    module["f"].header.set("legalized", True)
    return str(module)


def test_amdgpu_passes_dwords_in_vgprs():
    undeclared = with_call(MODULE[MODULE.index("---\nname") :], "gfx1200")
    passed = ", ".join(f"implicit $vgpr{number}" for number in range(4))
    assert f"&fmod, csr_amdgpu, {passed}, implicit-def $vgpr0, implicit-def $vgpr1" in undeclared
    assert str(parse(undeclared)).count("&fmod") == 3


@needs_llvm
@pytest.mark.parametrize("cpu", ["hawaii", "gfx942"])
def test_llc_compiles_the_call(cpu):
    flags = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-global-isel", "-verify-machineinstrs"]
    assembly = run(
        "llc", "-x", "mir", *flags, "-start-after=legalizer", stdin=with_call(MODULE, cpu)
    )
    assert "fmod@gotpcrel32@lo" in assembly
    assert "s_swappc_b64" in assembly
