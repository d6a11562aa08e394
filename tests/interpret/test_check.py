"""What the equivalence check accepts, what it rejects, and what it declines to judge."""

import json
import textwrap

import pytest

from amdgpu_isel import Error, parse, subtarget
from amdgpu_isel.cli.main import main
from amdgpu_isel.interpret import check, equivalence
from amdgpu_isel.interpret.batch import Batch
from amdgpu_isel.interpret.schedule import schedule
from support.llvm import needs_llvm, run

INPUTS = """
%a:_(s32) = COPY $vgpr0
%b:_(s32) = COPY $vgpr1
%c:_(s32) = COPY $vgpr2
%p:_(p1) = COPY $vgpr4_vgpr5
%h:_(s16) = G_TRUNC %a
"""
MACHINE_INPUTS = """
%a:vgpr_32 = COPY $vgpr0
%b:vgpr_32 = COPY $vgpr1
%p:vreg_64 = COPY $vgpr4_vgpr5
"""
STORE = "G_STORE %a, %p :: (store (s32), addrspace 1)"


def document(body):
    """Instructions are apart by semicolons. `%r`, if there is one, is the result."""
    lines = (INPUTS if "G_" in body else MACHINE_INPUTS) + body.replace("; ", "\n")
    lines += "\n$vgpr0 = COPY %r" * ("%r:" in body)
    return f"---\nname: f\nbody: |\n  bb.0:{textwrap.indent(lines, '    ')}\n...\n"


def verdict(before, after, cpu="gfx900"):
    return check(parse(document(before))["f"], parse(document(after))["f"], subtarget(cpu)).verdict


# In each, the second refines the first, and the first does not refine the second.
REFINEMENTS = {
    "any extension": ("%r:_(s32) = G_ANYEXT %h", "%r:_(s32) = G_ZEXT %h"),
    "oversized shift": (
        "%r:_(s32) = G_SHL %a, %b",
        "%m:_(s32) = G_CONSTANT i32 31; %n:_(s32) = G_AND %b, %m; %r:_(s32) = G_SHL %a, %n",
    ),
    "overflow": ("%r:_(s32) = nuw G_ADD %a, %b", "%r:_(s32) = G_UADDSAT %a, %b"),
    "disjoint": ("%r:_(s32) = disjoint G_OR %a, %b", "%r:_(s32) = G_XOR %a, %b"),
    "count of zero": ("%r:_(s32) = G_CTLZ_ZERO_UNDEF %a", "%r:_(s32) = G_CTLZ %a"),
    "contraction": (
        "%m:_(s32) = contract G_FMUL %a, %b; %r:_(s32) = contract G_FADD %m, %c",
        "%r:_(s32) = G_FMA %a, %b, %c",
    ),
    "signed zeros": (
        "%z:_(s32) = G_FCONSTANT float 0.0; %r:_(s32) = nsz G_FSUB %z, %a",
        "%r:_(s32) = G_FNEG %a",
    ),
    "the payload of a NaN": (
        "%one:_(s32) = G_FCONSTANT float 1.0; %r:_(s32) = G_FMUL %a, %one",
        "%r:_(s32) = G_FREEZE %a",
    ),
}


@pytest.mark.parametrize("name", REFINEMENTS)
def test_a_refinement_goes_one_way(name):
    loose, strict = REFINEMENTS[name]
    assert verdict(loose, strict) == "equal"
    assert verdict(strict, loose) == "different"


DIFFERENCES = {
    "fusing without leave": (
        "%m:_(s32) = G_FMUL %a, %b; %r:_(s32) = G_FADD %m, %c",
        "%r:_(s32) = G_FMA %a, %b, %c",
    ),
    "a dropped modifier": (
        "%m:_(s32) = G_FABS %b; %r:_(s32) = G_FADD %a, %m",
        "%r:vgpr_32 = V_ADD_F32_e64 0, %a, 0, %b, 0, 0, implicit $mode, implicit $exec",
    ),
    "an offset": (STORE, "GLOBAL_STORE_DWORD %p, %a, 4, 0, implicit $exec"),
    "a narrower store": (STORE, "GLOBAL_STORE_SHORT %p, %a, 0, 0, implicit $exec"),
    "a lost fence": (f"{STORE}; G_FENCE 5, 1", STORE),
    "a store past a fence": (f"{STORE}; G_FENCE 5, 1", f"G_FENCE 5, 1; {STORE}"),
}


@pytest.mark.parametrize("name", DIFFERENCES)
def test_differences(name):
    assert verdict(*DIFFERENCES[name]) == "different"


@pytest.mark.parametrize(("cpu", "expected"), [("gfx900", "equal"), ("gfx1030", "different")])
def test_an_offset_must_fit_its_field(cpu, expected):
    before = "%n:_(s64) = G_CONSTANT i64 4000; %q:_(p1) = G_PTR_ADD %p, %n; "
    before += "%r:_(s32) = G_LOAD %q :: (load (s32), addrspace 1)"
    after = "%r:vgpr_32 = GLOBAL_LOAD_DWORD %p, 4000, 0, implicit $exec"
    assert verdict(before, after, cpu) == expected


@pytest.mark.parametrize(
    "body",
    [
        "%x:_(s32) = G_ADD %a, %b",
        "%r:_(s32) = G_IMPLICIT_DEF",
        "%r:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.no.such.thing), %a",
        "%r:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.rcp), %a, %b, %c",
        "G_BR %bb.0",
    ],
    ids=["no result", "an undefined result", "no semantics", "malformed", "no end"],
)
def test_what_cannot_be_compared_is_never_equal(body):
    assert verdict(body, body) == "unsupported"


def report(before, after):
    return check(parse(document(before))["f"], parse(document(after))["f"], "gfx900")


POWERS = "%x:_(s32) = G_FEXP2 %a; %y:_(s32) = G_FEXP2 %b; "
# The same but for an error of one unit in the last place.
ROUGH_POWERS = (
    "%one:_(s32) = G_CONSTANT i32 1; %e:_(s32) = G_FEXP2 %a; %inf:_(s1) = G_IS_FPCLASS %e, 515; "
    "%n:_(s32) = G_XOR %e, %one; %x:_(s32) = G_SELECT %inf, %e, %n; %y:_(s32) = G_FEXP2 %b; "
)
WAYS_OUT = {
    "a register": "%r:_(s32) = COPY %s",
    "half of a store": "%v:_(<2 x s32>) = G_BUILD_VECTOR %c, %s; "
    "G_STORE %v, %p :: (store (<2 x s32>), addrspace 1)",
    "private memory": "%z:_(s32) = G_CONSTANT i32 0; %q:_(p5) = G_INTTOPTR %z; "
    "G_STORE %s, %q :: (store (s32), addrspace 5); "
    "%l:_(s32) = G_LOAD %q :: (load (s32), addrspace 5); "
    "G_STORE %z, %q :: (store (s32), addrspace 5); %r:_(s32) = G_FMUL %l, %l",
    "a narrower float": "%t:_(s16) = G_FPTRUNC %s; G_STORE %t, %p :: (store (s16), addrspace 1)",
}


@pytest.mark.parametrize("way", WAYS_OUT)
def test_an_error_bound_is_carried_to_the_output(way):
    total, difference = (f"%s:_(s32) = G_F{op} %x, %y; {WAYS_OUT[way]}" for op in ("ADD", "SUB"))
    close = report(POWERS + total, ROUGH_POWERS + total)
    assert close and close.compared > 0.7 * close.outputs
    assert report(POWERS + total, POWERS + difference).verdict == "different"


def test_a_product_may_be_fused_through_a_shuffle():
    before = (
        "%u:_(<2 x s32>) = G_BUILD_VECTOR %b, %a; %m:_(<2 x s32>) = contract G_FMUL %u, %u; "
        "%s:_(<2 x s32>) = G_SHUFFLE_VECTOR %m, %m, shufflemask(3, 0); "
        "%x:_(s32), %y:_(s32) = G_UNMERGE_VALUES %s; %r:_(s32) = contract G_FADD %x, %c"
    )
    assert report(before, "%r:_(s32) = G_FMA %a, %a, %c")
    assert report(before, "%r:_(s32) = G_FMA %b, %b, %c").verdict == "different"


@pytest.mark.parametrize(("flag", "expected"), [("reassoc", "equal"), ("", "different")])
def test_a_sum_in_another_order(flag, expected):
    before = f"%x:_(s32) = {flag} G_FADD %a, %b; %r:_(s32) = {flag} G_FADD %x, %c"
    assert verdict(before, "%x:_(s32) = G_FADD %b, %c; %r:_(s32) = G_FADD %a, %x") == expected


GUARDED = (
    "%x:_(s32) = G_MUL %a, %a; %k:_(s32) = G_CONSTANT i32 2; "
    "%t:_(s1) = G_ICMP intpred(ne), %x, %k; "
    f"G_BRCOND %t, %bb.2; G_BR %bb.1; bb.1:; {STORE}; bb.2:; %r:_(s32) = COPY %b"
)
GAPS = {
    "the float rules leave byte 0 of $vgpr0": (
        f"{STORE}; %r:_(s32) = afn G_FREM %a, %b",
        f"{STORE}; %r:_(s32) = G_FADD %a, %b",
    ),
    "is undefined in every trial": (
        f"{STORE}; %z:_(s32) = G_SUB %b, %b; %r:_(s32) = G_UDIV %a, %z",
        f"{STORE}; %r:_(s32) = COPY %a",
    ),
    "no trial reaches G_STORE": (GUARDED, GUARDED),
}


@pytest.mark.parametrize("reason", GAPS)
def test_one_output_that_was_not_compared_is_named(reason):
    found = report(*GAPS[reason])
    assert found.verdict == "unsupported" and reason in found.reason


def test_an_argument_may_be_left_undefined():
    body = "%u:_(s32) = G_IMPLICIT_DEF; $vgpr1 = COPY %u; S_ENDPGM 0, implicit $vgpr1, implicit %a"
    assert report(body, body)


def test_a_buffer_store_at_a_poison_offset_may_go_anywhere():
    body = (
        "%d:_(<4 x s32>) = COPY $sgpr0_sgpr1_sgpr2_sgpr3; %z:_(s32) = G_CONSTANT i32 0; "
        "%o:_(s32) = {} %a, %b; G_AMDGPU_BUFFER_STORE %c, %d, %z, %o, %z, 0, 0, 0 "
        ":: (store (s32), addrspace 8)"
    )
    assert report(body.format("disjoint G_OR"), body.format("G_XOR"))


def test_an_unknown_opcode_is_bad_input():
    with pytest.raises(Error, match="V_NO_SUCH_THING"):
        report("%r:_(s32) = G_ADD %a, %b", "%r:vgpr_32 = V_NO_SUCH_THING %a, %b")


def test_trials_that_do_not_fit_at_once_run_in_batches(monkeypatch):
    monkeypatch.setattr(equivalence, "_BATCH_BYTES", 600_000)
    runs = []
    monkeypatch.setattr(Batch, "run", lambda batch, run=Batch.run: runs.append(run(batch)))
    assert report(STORE, STORE).trials == 256 and len(runs) > 1


DIVERGENT_LOOP = """
name: f
body: |
  bb.0:
    %limit:vgpr(s32) = COPY $vgpr0
    %zero:sgpr(s32) = G_CONSTANT i32 0
    %one:sgpr(s32) = G_CONSTANT i32 1
    %none:sgpr(s64) = G_CONSTANT i64 0
  bb.1:
    %count:BANK(s32) = G_PHI %zero, %bb.0, %next, %bb.1
    %left:sgpr(s64) = G_PHI %none, %bb.0, %gone, %bb.1
    %next:BANK(s32) = G_ADD %count, %one
    %done:vcc(s1) = G_ICMP intpred(uge), %next, %limit
    %gone:sgpr(s64) = G_INTRINSIC intrinsic(@llvm.amdgcn.if.break), %done, %left
    SI_LOOP %gone, %bb.1, implicit-def $exec, implicit-def $scc, implicit $exec
    G_BR %bb.2
  bb.2:
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %gone
    $vgpr0 = COPY %next
"""


@pytest.mark.parametrize(
    "body",
    [
        "%x:_(s32) = G_BITCAST %y; %y:_(<2 x s16>) = G_BITCAST %x; %r:_(s32) = G_ADD %x, %x",
        "G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf)",
        "%x:_(s32) = G_FCONSTANT i32 1",
    ],
)
def test_malformed_code_is_unsupported(body):
    (failed,) = parse(document(body).replace("body:", "failedISel: true\nbody:"))  # read unchecked
    assert check(failed, failed, "gfx900").verdict == "unsupported"


def test_deeply_nested_loops_have_small_ranks():
    depth = 300
    headers = "".join(f"\nbb.{n}:" for n in range(1, depth + 1))
    latches = "".join(
        f"\nbb.{2 * depth + 1 - n}:\nG_BRCOND %never, %bb.{n}\nG_BR %bb.{2 * depth + 2 - n}"
        for n in range(depth, 0, -1)
    )
    end = f"\nbb.{2 * depth + 1}:\n%r:_(s32) = G_ADD %a, %b"
    body = f"%never:_(s1) = G_ICMP intpred(ne), %a, %a{headers}{latches}{end}"
    assert verdict(body, body) == "equal"
    assert {len(stop.rank) for stop in schedule(parse(document(body))["f"]).values()} == {2}


def test_a_cycle_with_two_entries_is_cut_off():
    body = (
        "%t:_(s1) = G_TRUNC %a; G_BRCOND %t, %bb.1; G_BR %bb.2; "
        "bb.1:; G_BR %bb.2; bb.2:; G_BR %bb.1"
    )
    report = check(*[parse(document(body))["f"]] * 2, "gfx900")
    assert "step budget" in report.reason


def test_a_scalar_does_not_keep_the_value_with_which_a_lane_left_a_loop():
    vector, scalar = (parse(DIVERGENT_LOOP.replace("BANK", bank))["f"] for bank in ("vgpr", "sgpr"))
    assert check(vector, vector, subtarget("gfx900"))
    assert check(vector, scalar, subtarget("gfx900")).verdict == "different"


@needs_llvm
@pytest.mark.parametrize(
    ("logic", "expected"), [("G_OR", "equal"), ("G_AND", "different"), ("G_XOR", "different")]
)
def test_llc_distributes_saturating_shifts_unsoundly(logic, expected):
    before = document(
        "%n:_(s32) = G_CONSTANT i32 2; %k:_(s32) = G_CONSTANT i32 1073741820; "
        f"%x:_(s32) = G_USHLSAT %a, %n; %y:_(s32) = {logic} %x, %k; %r:_(s32) = G_USHLSAT %y, %n"
    ).replace("body:", "tracksRegLiveness: true\nbody:")
    before = before.replace("bb.0:", "bb.0:\n    liveins: $vgpr0, $vgpr1, $vgpr2, $vgpr4_vgpr5")
    flags = "-mtriple=amdgcn", "-run-pass=amdgpu-prelegalizer-combiner", "-x", "mir", "-o", "-"
    after = run("llc", *flags, stdin=before)
    assert check(parse(before)["f"], parse(after)["f"], subtarget()).verdict == expected


def test_the_command(tmp_path, capsys):
    before, after = tmp_path / "before.mir", tmp_path / "after.mir"
    before.write_text(document("%r:_(s32) = G_SUB %a, %b"))
    after.write_text(document("%r:vgpr_32 = V_SUB_U32_e64 %b, %a, 0, implicit $exec"))

    assert main(["verify", str(before), "--cpu", "gfx900", "--json"]) == 0
    (report,) = json.loads(capsys.readouterr().out)
    assert (report["function"], report["verdict"]) == ("f", "equal")

    assert main(["verify", str(before), str(after), "--cpu", "gfx900"]) == 1
    output = capsys.readouterr().out
    for part in "lane", "G_SUB", "V_SUB_U32_e64", "$vgpr1 = 0x", "100%", "does not prove":
        assert part in output

    after.write_text(after.read_text().replace("name: f", "name: g"))
    assert main(["verify", str(before), str(after), "--cpu", "gfx900"]) == 1
    assert "lacks this function" in capsys.readouterr().out
    assert main(["verify", str(before), "--cpu", "gfx900", "--trials", "0"]) == 2
