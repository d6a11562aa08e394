"""A kernel author's questions, on a terminal and in JSON."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import amdgpu_isel
from amdgpu_isel.cli import explain as command
from amdgpu_isel.cli.main import main
from amdgpu_isel.explain import explain, profile
from amdgpu_isel.toolchain import translate_ir
from support.llvm import needs_llvm, run

ROOT = Path(__file__).parents[2]
WALK = ROOT / "examples/slow_kernel"
KERNEL = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k({pointer} %out, {pointer} %in) {attributes} {{
{body}
  ret void
}}
{rest}
"""
FIRST_LINE = 3
GLOBAL = "ptr addrspace(1)"


@pytest.fixture
def isel(capfd):
    return lambda *words: (main(list(map(str, words))), *capfd.readouterr())


@pytest.fixture
def kernel(tmp_path):
    def write(*lines, alias="", attributes="", rest=""):
        body = "\n".join(f"  {line}" for line in lines)
        path = tmp_path / "k.ll"
        pointer = f"{GLOBAL} {alias}"
        path.write_text(KERNEL.format(body=body, pointer=pointer, attributes=attributes, rest=rest))
        return path

    return write


@pytest.fixture
def ask(isel):
    def answer(path, *flags, cpu="gfx942"):
        status, out, err = isel("explain", path, "--cpu", cpu, *flags)
        assert (status, err) == (0, "")
        return json.loads(out)[0] if "--json" in flags else out

    return answer


def generic(*lines):
    (function,) = amdgpu_isel.parse("name: f\nbody: |\n  bb.0:\n    " + "\n    ".join(lines))
    return function


def held_at_once(count):
    """Volatile accesses keep their order, so that every vector is live after the last load."""
    loads = [f"%v{n} = load volatile <4 x float>, {GLOBAL} %p" for n in range(count)]
    stores = [f"store volatile <4 x float> %v{n}, {GLOBAL} %p" for n in range(count)]
    lane = "%id = call i32 @llvm.amdgcn.workitem.id.x()"
    return lane, f"%p = getelementptr <4 x float>, {GLOBAL} %in, i32 %id", *loads, *stores


@needs_llvm
def test_the_walk_leads_from_the_slow_kernel_to_its_fix(ask):
    slow, fixed = (ask(WALK / f"{name}.ll", "--summary") for name in ("slow", "fixed"))
    manual = (ROOT / "docs/explain.md").read_text()
    shown = manual.partition("Missed chances\n")[2].partition("```")[0]

    def without_cycles(text):
        return re.sub(r"\d+ cycles", "cycles", text)

    assert "tl.multiple_of" in shown
    assert without_cycles(shown) in without_cycles(slow)
    assert not re.search("exact division|of 2 bytes", fixed)
    assert ask(WALK / "slow.ll", "--line", "rows.py:18").count("global_load_ushort") == 8
    assert ask(WALK / "fixed.ll", "--line", "rows.py:28").count("global_load_dwordx4") == 1
    before, after = (int(re.search(r"outside loops +(\d+)", text)[1]) for text in (slow, fixed))
    assert after < before / 2


@needs_llvm
@pytest.mark.parametrize("cpu", ["gfx803", "gfx942", "gfx1100"])
def test_the_figures_are_those_of_the_code_object(isel, ask, kernel, tmp_path, cpu):
    table = "@table = addrspace(3) global [1000 x i32] poison"
    spill = (
        "store volatile i32 1, ptr addrspace(5) %own",
        "store volatile i32 2, ptr addrspace(3) @table",
    )
    path = kernel("%own = alloca [9 x i32], addrspace(5)", *held_at_once(18), *spill, rest=table)
    isel("compile", path, "--cpu", cpu, "-o", tmp_path / "k.o")
    notes = run("llvm-readelf", "--notes", tmp_path / "k.o")
    names = "vgpr_count sgpr_count group_segment_fixed_size private_segment_fixed_size"
    stated = [int(re.search(rf"\.{name}: +(\d+)", notes)[1]) for name in names.split()]
    made = ask(path, "--json", cpu=cpu)["profile"]
    assert [made["resources"][name] for name in ("vgprs", "sgprs", "lds", "scratch")] == stated
    assert all(stated)
    assembly = isel("compile", path, "--cpu", cpu)[1].partition(".section")[0]
    code = [line.strip() for line in re.findall(r"(?m)^\t[a-z][^;\n]*", assembly)]
    assert [instr["text"] for instr in made["code"]] == code


@needs_llvm
def test_pressure_names_the_lines_that_hold_the_registers(ask, kernel):
    path = kernel(*held_at_once(17))
    made = ask(path, "--json")["profile"]
    peak, occupancy = made["pressure"][0], made["occupancy"]
    held = {int(each["place"].rpartition(":")[2]): each["count"] for each in peak["values"]}
    assert [held[FIRST_LINE + 2 + n] for n in range(17)] == [4] * 17
    assert 68 < peak["live"] == sum(held.values()) == max(each["vgprs"] for each in made["code"])
    assert (occupancy["waves"], occupancy["limited_by"]) == (7, ["VGPRs"])
    surplus = made["resources"]["vgprs"] - 64
    assert re.search(rf"for 8, {surplus} VGPRs must go \(64 at most\)", ask(path, "--pressure"))
    assert ask(kernel(*held_at_once(15)), "--json")["profile"]["occupancy"]["waves"] == 8


@needs_llvm
def test_the_lds_that_is_said_to_allow_another_wave_does(ask, kernel):
    def occupancy(size):
        path = kernel(
            "store volatile i8 2, ptr addrspace(3) @table",
            attributes='"amdgpu-flat-work-group-size"="256,256"',
            rest=f"@table = addrspace(3) global [{size} x i8] poison",
        )
        return ask(path, "--json")["profile"]["occupancy"]

    found = occupancy(20000)
    assert (found["waves"], found["limited_by"]) == (3, ["LDS"])
    assert [occupancy(found["lds_for_next"] + more)["waves"] for more in (0, 1)] == [4, 3]


@needs_llvm
def test_spills_are_a_missed_chance_and_a_summary_fits_a_screen(ask, kernel, monkeypatch):
    monkeypatch.setattr(command, "terminal_width", lambda: 100)
    out = ask(kernel(*held_at_once(40)))
    assert re.search(r"\d+ spills or reloads", out)
    assert len(out.splitlines()) <= 50


ALIASED = (
    f"store i32 0, {GLOBAL} %out",
    f"%v = load i32, {GLOBAL} %in",
    f"store volatile i32 %v, {GLOBAL} %out",
)


@needs_llvm
def test_a_load_is_not_scalar_for_the_store_that_may_alias_it(ask, kernel):
    out = ask(kernel(*ALIASED), "--why-not-scalar")
    assert "k.ll:4" in out
    assert "the store at k.ll:3 may alias it" in out
    assert "mark %in noalias" in out
    assert "vector unit: nothing" in ask(kernel(*ALIASED, alias="noalias"), "--why-not-scalar")


@needs_llvm
def test_a_load_is_not_scalar_for_its_alignment(ask, kernel):
    path = kernel(f"%v = load i32, {GLOBAL} %in, align 2", f"store i32 %v, {GLOBAL} %out")
    assert "aligned to 2, and a scalar load needs 4" in ask(path, "--why-not-scalar")


@needs_llvm
def test_a_chain_leads_through_a_branch_to_the_lane(ask, kernel):
    path = kernel(
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        "%low = icmp ult i32 %id, 9",
        "br i1 %low, label %then, label %end",
        "then:",
        f"store volatile i32 1, {GLOBAL} %in",
        "br label %end",
        "end:",
        "%chosen = phi i32 [ 3, %then ], [ 700, %0 ]",
        "%square = mul i32 %chosen, %chosen",
        f"store i32 %square, {GLOBAL} %out",
    )
    out = ask(path, "--why-not-scalar", "--line", "11")
    assert re.search(r"(?s)k\.ll:11 .*G_PHI.*G_ICMP.*sides of a branch.*work-item id", out)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 99)), min_size=1, max_size=8))
def test_just_what_reads_a_vgpr_is_not_scalar(picks):
    lines, varies = ["%0:_(s32) = COPY $sgpr0", "%1:_(s32) = COPY $vgpr0"], [False, True]
    for left, right in picks:
        left, right = left % len(varies), right % len(varies)
        lines.append(f"%{len(varies)}:_(s32) = G_ADD %{left}, %{right}")
        varies.append(varies[left] or varies[right])
    reads = ", ".join(f"implicit %{n}" for n in range(len(varies)))
    options = amdgpu_isel.Options(optimize=False)
    found = explain(generic(*lines, f"S_ENDPGM 0, {reads}"), "gfx803", options)
    for index, step in enumerate(found.steps):
        if "G_ADD" in step.text:
            assert bool(step.not_scalar) == varies[step.origin]
            if step.not_scalar:
                assert found.steps[found.chain(index)[-1]].text.endswith("COPY $vgpr0")


@needs_llvm
def test_only_an_operation_that_the_scalar_unit_lacks_is_blamed_on_it(ask):
    found = ask(ROOT / "examples/kernels/matmul.cl", "--json", cpu="gfx1100")["steps"]
    assert not [s["text"] for s in found if s["not_scalar"] and s["not_scalar"]["remedy"]]
    code = generic("%0:_(s32) = COPY $sgpr0", "%1:_(s32) = G_FMUL %0, %0", "$vgpr0 = COPY %1")
    old, new = (explain(code, cpu) for cpu in ("gfx900", "gfx1200"))
    assert [old.steps[index].label for index, _ in old.uniform_causes()] == ["%1 = G_FMUL"]
    assert new.uniform_causes() == []


def pair(first="", between=(), step=4):
    return (
        "%id = call i32 @llvm.amdgcn.workitem.id.x()",
        f"%p = getelementptr [8 x i32], {GLOBAL} %in, i32 %id",
        f"%q = getelementptr i8, {GLOBAL} %p, i64 {step}",
        f"%a = load {first} i32, {GLOBAL} %p, align 8",
        *between,
        f"%b = load i32, {GLOBAL} %q",
        "%sum = add i32 %a, %b",
        f"store volatile i32 %sum, {GLOBAL} %out",
    )


@needs_llvm
@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (pair(), "No narrow accesses"),
        (pair(step=16), "they lie 16 bytes apart"),
        (pair("volatile"), "they are volatile"),
        (
            pair(between=[f"store i32 %a, {GLOBAL} %out"]),
            "a store at k.ll:7 between them may alias",
        ),
        (
            ("%v = load i64, ptr addrspace(3) null, align 2", f"store i64 %v, {GLOBAL} %out"),
            "one of 8 bytes is split, as it is aligned to 2",
        ),
    ],
)
def test_why_neighbours_were_not_merged(ask, kernel, lines, words):
    assert words in ask(kernel(*lines), "--why-not-merged", cpu="gfx803")


def test_history_names_each_pass_and_its_rules():
    found = explain(
        generic(
            "%0:_(s64) = COPY $vgpr0_vgpr1",
            "%1:_(s64) = G_CONSTANT i64 8",
            "%2:_(s64) = G_MUL %0, %1",
            "%3:_(s64) = G_SUB %2, %0",
            "$vgpr0_vgpr1 = COPY %3",
        ),
        "gfx900",
    )
    product, difference = ({c.pass_name: c for c in each.history} for each in found.origins[2:4])
    combined = product["amdgpu-prelegalizer-combiner"]
    assert re.fullmatch(r"\w+, ((not )?proved|proof not recorded)", combined.rules[0])
    assert "G_SHL" in combined.code[-1]
    assert "G_SUB: narrow scalar to s32" in difference["legalizer"].rules
    assert "vgpr(s32)" in "".join(difference["regbankselect"].code)
    borrows = [step for step in found.steps if re.search("G_USUB[OE]", step.text)]
    assert [step.origin for step in borrows] == [3, 3]
    assert "!origin" not in repr(found)


@needs_llvm
def test_a_line_of_opencl_is_found_and_a_wrong_one_refused(isel, ask, tmp_path):
    path = tmp_path / "scale.cl"
    text = "kernel void k(global int *x, int d) {\n\n  x[1] = x[0] / d;\n}\n"
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    out = ask(path, "--line", "scale.cl:3")
    assert re.search(r"(?s)scale.cl:3  x\[1\] = x\[0\] / d;\n.*legalizer: G_SDIV.*v_rcp_", out)
    status, _, err = isel("explain", path, "--cpu", "gfx942", "--line", "scale.cl:2")
    assert status == 2
    assert "nearest lines with some are" in err


@needs_llvm
def test_ir_that_cannot_be_given_lines_is_explained_without(ask, kernel):
    out = ask(kernel("store i32 0,", f"{GLOBAL} %out"), "--summary")
    assert "VGPRs" in out
    assert "There is no debug information" in out


@needs_llvm
def test_a_caller_is_charged_for_its_callee_and_a_loop_is_priced(kernel):
    callee = 'define void @f() noinline {\n call void asm "", "~{v77}"()\n ret void\n}'
    loop = "br label %l", "l:", "%i = phi i32 [ 0, %0 ], [ %n, %l ]", "call void @f()"
    loop += "%n = add i32 %i, 1", "%c = icmp eq i32 %n, 999", "br i1 %c, label %e, label %l", "e:"
    module = translate_ir(kernel(*loop, rest=callee).read_text(), "gfx900")
    (found,) = profile(module, "gfx900", names=["k"])
    assert found.profile.resources.vgprs == 78
    assert found.profile.occupancy.waves == 3
    assert [region.depth for region in found.profile.regions] == [0, 1]
    assert any(i.mnemonic == "s_swappc_b64" and i.depth for i in found.profile.code)


def test_without_llvm_the_selected_code_is_priced(ask, tmp_path, monkeypatch):
    monkeypatch.setenv("LLVM_BIN", str(tmp_path))
    out = ask(ROOT / "examples/saxpy.mir", "--summary", "--pressure", cpu="gfx1010")
    assert re.search(r"outside loops +[1-9]", out)
    assert "unfolded offset" in out
    assert "Registers and occupancy are not known" in out
    assert "no debug information" in out


@needs_llvm
def test_compare_sets_llc_beside_us(isel):
    status, out, _ = isel("compare", WALK / "slow.ll", "--cpus", "gfx942", "--llc", "--json")
    builds = json.loads(out)[0]["builds"]
    assert [each["compiler"] for each in builds] == ["amdgpu-isel", "SelectionDAG", "GlobalISel"]
    for build, flag in zip(builds[1:], ("-global-isel=0", "-global-isel"), strict=True):
        assembly = run("llc", "-mcpu=gfx942", flag, WALK / "slow.ll", "-o", "-")
        assert f"; TotalNumVgprs: {build['resources']['vgprs']}\n" in assembly
        assert sum(build["opcodes"].values()) == len(re.findall(r"(?m)^\t[a-z]", assembly))
    status, out, _ = isel("compare", WALK / "slow.ll", "--cpus", "gfx942", "--llc")
    assert status == 0
    assert re.search(
        r"(?s)amdgpu-isel +SelectionDAG +GlobalISel\n +VGPRs.*opcodes that differ", out
    )
    assert isel("compare", ROOT / "examples/saxpy.mir", "--cpus", "gfx942", "--llc")[0] == 2


RULES = """
from amdgpu_isel.mir.types import s32
from amdgpu_isel.rules import VGPR, Combines, G, M, SelectionRules, const, variables

a, b, n = variables("a b n")
rules, combines = SelectionRules(), Combines()
rules.rule(G.XOR[s32, VGPR](a, b), M.V_XOR_B32_e64(a, b), name="fires", bonus=9)
rules.rule(G.XOR[s32, VGPR](a, b), M.V_XOR_B32_e64(b, a), name="loses", bonus=BONUS)
rules.rule(G.FMUL[s32, VGPR](a, b), M.V_MUL_F32_e64(0, a, 0, b), name="unseen")
rules.rule(G.FNEG[s32, VGPR](a), M.V_XOR_B32_e64(a, 1), name="folded")
combines.combine(G.XOR(a, const(n)), a, requires=n == 0, name="guarded")
combines.combine(G.XOR(a, a), 0, optional=True, name="off")
"""


def test_each_of_a_users_rules_fired_or_says_why_not(ask, tmp_path):
    mir, rules = tmp_path / "f.mir", tmp_path / "mine.py"
    body = "%0:_(s32) = COPY $vgpr0", "%1:_(s32) = G_CONSTANT i32 77", "%2:_(s32) = G_XOR %0, %1"
    body += "%3:_(s32) = G_FNEG %2", "%5:_(s32) = G_FFLOOR %3"
    mir.write_text(str(generic(*body, "$vgpr0 = COPY %5")))

    def uses(bonus):
        rules.write_text(RULES.replace("BONUS", bonus))
        return {use["name"]: use for use in ask(mir, "--rules", rules, "--json")["rules"]}

    found = uses("2")
    assert {name: use["fired"] for name, use in found.items() if use["fired"]} == {"fires": 1}
    assert "n == 0 does not hold" in found["guarded"]["why_not"]
    assert "G_XOR %0, %1" in found["guarded"]["instruction"]
    assert "no G_FMUL" in found["unseen"]["why_not"]
    assert "folded the instruction" in found["folded"]["why_not"]
    assert "--enable off" in found["off"]["why_not"]
    assert "loses (mine.py:8) never fired" in ask(mir, "--rules", rules)
    advice = re.search(r"fires \(mine.py:7\) won.*bonus=(\d+)", found["loses"]["why_not"])
    assert uses(advice[1])["loses"]["fired"] == 1
