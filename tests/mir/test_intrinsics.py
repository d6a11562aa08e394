"""The intrinsic table: complete, true to LLVM, and all that a new intrinsic needs beside a rule."""

import re
import shutil
from pathlib import Path

import pytest

import amdgpu_isel
from amdgpu_isel import rules, tables
from amdgpu_isel.errors import CompileError, RuleError, UnknownIntrinsicError
from amdgpu_isel.legalize.amdgpu import rules_for
from amdgpu_isel.legalize.query import Action
from amdgpu_isel.mir import intrinsic, parse
from amdgpu_isel.mir.intrinsics import intrinsic_info, intrinsic_rows
from amdgpu_isel.mir.opcode import DIVERGENCE, opcode
from amdgpu_isel.regbank.rules.intrinsics import intrinsic_mapping
from amdgpu_isel.targets import subtarget
from support.llvm import LLVM_BIN, needs_llvm, run

LLVM_NAMES = LLVM_BIN.parent / "include/llvm/IR/IntrinsicsAMDGPU.h"


def calling(name, sources="%0, %1, %2"):
    return parse(f"""---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $vgpr0, $vgpr1, $sgpr0
    %0:_(s32) = COPY $vgpr0
    %1:_(s32) = COPY $vgpr1
    %2:_(s32) = COPY $sgpr0
    %3:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.{name}), {sources}
    S_ENDPGM 0, implicit %3
""").functions[0]


def test_every_row_is_whole_and_names_what_exists():
    chip = subtarget("gfx900")
    legalizer = rules_for(chip)
    for name, row in intrinsic_rows().items():
        info = intrinsic_info(name)
        assert row.keys() - {"needs", "unless"} == {
            *("operands", "flags", "divergence", "banks", "legalize")
        }, name
        assert set(row["flags"].split()) <= {"side_effects", "convergent", "canonical"}, name
        assert info.divergence in ("uniform", "follows", "varies"), name
        assert {*info.needs, *info.unless} <= chip.catalog.feature_names, name
        assert (intrinsic_mapping(name) is None) == (info.banks == "none"), name
        assert (legalizer.action(intrinsic(name)) is Action.CUSTOM) == bool(info.handler), name


@pytest.mark.skipif(not LLVM_NAMES.exists(), reason="needs the headers of LLVM 22")
def test_every_intrinsic_of_llvm_has_a_row():
    theirs = set(re.findall(r"// (llvm\.amdgcn\.\S+)", LLVM_NAMES.read_text()))
    assert {name for name in intrinsic_rows() if name.startswith("llvm.amdgcn.")} == theirs


@needs_llvm
def test_llc_agrees_on_side_effects_and_convergence():
    calls = "".join(f"    {intrinsic(name).text}\n" for name in intrinsic_rows())
    flags = "-mtriple=amdgcn", "-run-pass=none", "-verify-machineinstrs", "-x=mir", "-o=-"
    printed = run("llc", *flags, stdin=f"---\nname: f\nbody: |\n  bb.0:\n{calls}")
    assert printed.count("intrinsic(@") == len(intrinsic_rows())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("G_ADD", "follows"),
        ("G_ATOMICRMW_ADD", "varies"),
        ("G_AMDGPU_BUFFER_ATOMIC_SWAP", "varies"),
        ("S_ADD_I32", "follows"),
        ("SI_IF", "varies"),
        ("V_READLANE_B32", "uniform"),
        ("SCRATCH_LOAD_DWORD_ST", "varies"),
        ("IMAGE_LOAD_V1_V1", "varies"),
        ("llvm.amdgcn.ballot", "uniform"),
        ("llvm.amdgcn.ds.permute", "varies"),
        ("llvm.amdgcn.permlane.bcast", "varies"),
    ],
)
def test_divergence(name, expected):
    assert DIVERGENCE.of(intrinsic(name) if "." in name else opcode(name)) == expected


def test_an_intrinsic_without_a_row_is_an_error_that_names_it():
    with pytest.raises(CompileError, match=r"function: f\): unknown intrinsic llvm.amdgcn.xad"):
        amdgpu_isel.select(calling("xad"), subtarget("gfx900"))
    with pytest.raises(UnknownIntrinsicError, match=r"did you mean llvm\.amdgcn\.rcp"):
        intrinsic("llvm.amdgcn.rcpp")
    with pytest.raises(RuleError, match=r"unknown intrinsic llvm\.amdgcn\.rcpp; did you mean rcp"):
        rules.amdgcn("rcpp")


def test_an_intrinsic_that_the_chip_lacks_is_refused_with_the_feature():
    reason = "gfx900 lacks llvm.amdgcn.udot4, which needs the feature dot7-insts"
    with pytest.raises(CompileError, match=reason):
        amdgpu_isel.select(calling("udot4", "%0, %1, %2, 0"), subtarget("gfx900"))


@pytest.fixture
def own_tables(tmp_path, monkeypatch):
    shutil.copytree(tables.DATA, tmp_path / "data")
    monkeypatch.setattr(tables, "DATA", str(tmp_path / "data"))
    intrinsic_rows.cache_clear()
    yield tmp_path / "data"
    intrinsic_rows.cache_clear()
    intrinsic_info.cache_clear()


def test_the_manuals_row_and_rule_add_an_intrinsic(own_tables):
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text()
    section = page.partition("### Adding an intrinsic")[2]
    row, rule = re.findall(r"^```\w+\n(.*?)^```", section, re.MULTILINE | re.DOTALL)[:2]
    with (own_tables / "intrinsics/arithmetic.yaml").open("a") as file:
        file.write(row)
    mine = rules.SelectionRules()
    variables = dict(zip("abc", rules.variables("a b c"), strict=True))
    exec(rule, {"rule": mine.rule, "amdgcn": rules.amdgcn, "M": rules.M, **variables})
    options = amdgpu_isel.Options(rules=[mine])

    selected = amdgpu_isel.select(calling("xad"), subtarget("gfx900"), options)
    assert "V_XAD_U32_e64 %0, %1, " in str(selected)
    with pytest.raises(CompileError, match="fiji lacks V_XAD_U32_e64"):
        amdgpu_isel.select(calling("xad"), subtarget("fiji"), options)
    with pytest.raises(CompileError, match="expected 3 source operands"):
        amdgpu_isel.select(calling("xad", "%0"), subtarget("gfx900"), options)


@pytest.mark.parametrize("optimize", [False, True])
def test_llc_s_marker_for_variables_in_lds_makes_no_code(optimize):
    body = "G_INTRINSIC intrinsic(@llvm.donothing)\n    S_ENDPGM 0"
    function = parse(f"name: f\nbody: |\n  bb.0:\n    {body}\n")["f"]
    selected = amdgpu_isel.select(function, "gfx900", amdgpu_isel.Options(optimize=optimize))
    assert [instr.opcode.name for instr in selected.instructions()] == ["S_ENDPGM"]
