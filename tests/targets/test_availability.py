"""Which chips have an instruction: the table against llc's encodings and llvm-mc."""

import functools
import re
from pathlib import Path

import pytest

from amdgpu_isel import Options, select
from amdgpu_isel.errors import CompileError, TargetError
from amdgpu_isel.mir import parse
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.rules import G, M, SelectionRules, variables
from amdgpu_isel.targets import builtin_catalog, load_subtargets, subtarget
from amdgpu_isel.targets.instructions import instruction_info, instruction_names
from support.llvm import attempt, needs_llvm

CHIPS = [
    *((cpu, "") for cpu in ("gfx600", "gfx701", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942")),
    *((cpu, "") for cpu in ("gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1200", "gfx1250")),
    ("gfx1150", "+wavefrontsize64,-real-true16"),
    ("gfx1200", "+wavefrontsize64,+real-true16"),
]
# llc rewrites these before it encodes them, or wants more operands than the table has.
REWRITTEN = re.compile(r"_term|_soft|_lds_direct|INVERSE_BALLOT|SET_INACTIVE|_mac_|V_MOVREL")
# The address forms of a buffer instruction come and go together, so two stand for all.
REPEATED = re.compile(r"BUFFER_.*_(IDXEN|OFFEN|BOTHEN|exact)|_ec$")
# The chip has these, but llc cannot encode their opcodes, or prints them under another name.
_GFX9 = {"v_mad_f16", "v_mad_i16", "v_mad_u16", "v_div_fixup_legacy_f16", "v_fma_legacy_f16"}
_GFX9 |= {"v_interp_p2_f16"}
ONLY_ASSEMBLED = {"gfx900": _GFX9, "gfx908": _GFX9 | {"v_pk_fmac_f16_e64"}}
# llc selects none of the shallow matrix products for gfx1250, though llvm-mc takes them.
SHALLOW = re.compile(r"v_(wmma_.*x16_|wmma_.*iu4|swmmac_.*(x32_|iu4))")
ABSENT = re.compile("not supported|not valid for this GPU|invalid instruction")


def register(wanted, first):
    """A register of that class: a vector one if it can be, to spare the constant bus."""
    for bank, start in ("vgpr", first), ("agpr", first), ("sgpr", 0):
        name = "_".join(f"{bank}{start + n}" for n in range(max(1, wanted.bits // 32)))
        try:
            if wanted.contains(phys_reg(name := name + "_lo16" * (wanted.bits == 16))):
                return f"${name}"
        except KeyError:
            continue
    return "$m0"


def instance(info):
    defs = [register(result.reg_class, 2 * n) for n, result in enumerate(info.defs)]
    uses = [
        "0"
        if use.reg_class is None
        else f"undef {register(use.reg_class, 32) if use.tied_to is None else defs[use.tied_to]}"
        for use in info.uses
    ]
    uses += [f"implicit-def {each}" for each in info.implicit_defs]
    uses += [f"implicit undef {each}" for each in info.implicit_uses]
    defs = [
        "early-clobber " * result.early_clobber + text
        for result, text in zip(info.defs, defs, strict=True)
    ]
    memory = " :: (load (s128))" * info.name.startswith("IMAGE_")
    return f"{', '.join(defs)}{' = ' * bool(defs)}{info.name} {', '.join(uses)}{memory}"


@functools.cache
def assembly(cpu, features):
    """What llc prints for each opcode that the table gives to a chip: "" if it has no encoding."""
    chip = subtarget(cpu, features)
    infos = [
        instruction_info(name, chip.wave_size, chip.aligned_vgprs)
        for name in instruction_names()
        if not (REWRITTEN.search(name) or REPEATED.search(name)) and chip.has_instruction(name)
    ]
    infos = [i for i in infos if i.unit not in ("control", "pseudo") and not i.is_expanded]
    body = "".join(f"    S_SLEEP 77\n    {instance(info)}\n" for info in infos)
    flags = [f"-mcpu={cpu}", f"-mattr={features}", "-start-after=branch-relaxation", "-x=mir"]
    source = f"---\nname: f\nbody: |\n  bb.0:\n{body}    S_SLEEP 77\n"
    result = attempt("llc", "-mtriple=amdgcn", *flags, "-o=-", stdin=source)
    printed = result.stdout.split("s_sleep 0x4d")[1:-1]
    assert len(printed) == len(infos), re.findall(r"Bad machine code.*\n.*\n.*\n.*", result.stderr)
    lines = ("".join(re.findall(r"^\t([a-z].*)", text, re.MULTILINE)[:1]) for text in printed)
    return dict(zip((info.name for info in infos), lines, strict=True))


def assemble(cpu, features, lines):
    """The errors by line, and the mnemonic that llvm-mc prints for each of the other lines."""
    flags = "-triple=amdgcn", f"-mcpu={cpu}", f"-mattr={features}"
    result = attempt("llvm-mc", *flags, stdin="\n".join(lines))
    found = re.findall(r"<stdin>:(\d+):\d+: error: (.*)", result.stderr)
    errors = {lines[int(number) - 1]: message for number, message in found}
    mnemonics = re.findall(r"^\t([a-z]\w+)", result.stdout, re.MULTILINE)
    return errors, dict(zip([x for x in lines if x not in errors], mnemonics, strict=True))


@needs_llvm
@pytest.mark.parametrize(("cpu", "features"), CHIPS)
def test_a_chip_has_just_what_llvm_encodes_for_it(cpu, features):
    own = assembly(cpu, features)
    assert [name for name, line in own.items() if not line] == []
    everyones = sorted({line for chip in CHIPS for line in assembly(*chip).values() if line})
    errors, accepted = assemble(cpu, features, everyones)
    refused = [name for name, line in own.items() if ABSENT.search(errors.get(line, ""))]
    assert [name for name in refused if "_fake16" not in name] == []  # llvm-mc wants `v0.l`
    has_halves = subtarget(cpu, features).has("true16")  # their short forms have no rows yet
    ours, theirs = (
        {re.sub("_e32|_e64", "", name) if has_halves else name for name in mnemonics}
        for mnemonics in ([line.split()[0] for line in own.values()], accepted.values())
    )
    if subtarget(cpu, features).has("wmma-deep"):
        theirs = {name for name in theirs if not SHALLOW.match(name)}
    assert sorted(theirs - ours - ONLY_ASSEMBLED.get(cpu, set())) == []


def test_the_reason_names_the_feature():
    tahiti, gfx1200 = subtarget("tahiti"), subtarget("gfx1200")
    reason = "tahiti lacks V_ADD3_U32_e64, which needs the feature fused-integer-ops"
    assert tahiti.lacks("V_ADD3_U32_e64") == reason
    assert gfx1200.lacks("S_BARRIER").endswith("is absent with the feature split-barriers")
    assert gfx1200.has_instruction("V_ADD3_U32_e64") and gfx1200.lacks("V_ADD3_U32_e64") is None
    assert not tahiti.has_instruction("V_ADD3_U32_e64") and not tahiti.has_instruction("V_NOTHING")


def test_rows_ask_for_features_and_never_for_a_generation():
    table = builtin_catalog().table
    infos = [instruction_info(name, 64, False) for name in instruction_names()]
    asked = {feature for info in infos for feature in info.needs + info.unless}
    assert asked <= {*table["features"], *table["traits"], *table["derived"]}


def test_a_table_of_the_first_release_gives_each_chip_the_same_instructions():
    stored = load_subtargets(Path(__file__).with_name("subtargets_of_first_release.yaml"))
    assert builtin_catalog().aliases().keys() - stored.aliases() == {"gfx1250", "gfx1251"}
    for cpu in stored.aliases():
        assert stored.subtarget(cpu).features == subtarget(cpu).features
    with pytest.raises(TargetError, match="gfx1250 is not supported"):  # as that table says
        stored.subtarget("gfx1250")


def selected(body, cpu, mine=None, header=""):
    (function,) = parse(f"""---
name: f
legalized: true
regBankSelected: true
{header}
body: |
  bb.0:
    %0:vgpr(s32) = COPY $vgpr0
    %1:vgpr(p2) = COPY $vgpr1
    %2:vgpr(s32) = {body}
    S_ENDPGM 0, implicit %2
""").functions
    return str(select(function, subtarget(cpu), Options(rules=[mine] if mine else [])))


def test_no_rule_emits_what_the_chip_lacks():
    a, b = variables("a b")
    term, function = SelectionRules(), SelectionRules()
    term.rule(G.ADD(a, b), M.V_ADD3_U32_e64(a, b, 0))

    @function.rule(G.ADD(a, b))
    def three_way(selector, instr, a, b):
        selector.replace("V_ADD3_U32_e64", a, b, 0)

    assert "V_ADD3_U32" in selected("G_ADD %0, %0", "gfx900", term)
    assert "V_ADD3_U32" in selected("G_ADD %0, %0", "gfx900", function)
    assert "V_ADD_CO_U32" in selected("G_ADD %0, %0", "tahiti", term)
    with pytest.raises(CompileError, match=r"G_ADD.*function: f\): tahiti lacks V_ADD3_U32_e64"):
        selected("G_ADD %0, %0", "tahiti", function)


@pytest.mark.parametrize(
    ("cpu", "suffix"), [("fiji", ""), ("gfx900", ""), ("gfx1030", "_gfx9"), ("gfx1100", "_gfx9")]
)
def test_a_gds_atomic_has_an_encoding_and_its_bound_in_m0(cpu, suffix):
    atomic = "G_ATOMICRMW_ADD %1, %0 :: (load store seq_cst (s32), addrspace 2)"
    text = selected(atomic, cpu, header="machineFunctionInfo: {gdsSize: 128}")
    assert re.search(rf"\$m0 = S_MOV_B32 128\n.* DS_ADD_RTN_U32{suffix} .*, 1, .*\$m0", text)
