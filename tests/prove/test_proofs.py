"""The prover proves what is right, refutes what is wrong, and says when it can do neither."""

import json
from itertools import islice
from pathlib import Path

import pytest

from amdgpu_isel.cli.main import main
from amdgpu_isel.match import root
from amdgpu_isel.match.record import fingerprint, is_proved
from amdgpu_isel.mir.flags import NSW
from amdgpu_isel.mir.types import p1, s8, s16, s32
from amdgpu_isel.prove import prove
from amdgpu_isel.prove.proofs import prove_rule
from amdgpu_isel.rules import (
    SGPR,
    VGPR,
    Combines,
    G,
    M,
    SelectionRules,
    amdgcn,
    const,
    extractor,
    fits,
    mods,
    ones,
    variables,
    width,
)
from amdgpu_isel.selectors.accesses import memory_bits
from amdgpu_isel.selectors.addressing import folding
from amdgpu_isel.selectors.rules import RULES
from support.mutations import mutants, sample

a, b, c, k = variables("a b c k")
UNSOUND_SHIFTS = Path(__file__).parents[2] / "examples" / "unsound_shifts.py"


def combine(pattern, result, **clauses):
    rules = Combines()
    rules.combine(pattern, result, **clauses)
    return prove(rules, seconds=60)[0]


def rule(pattern, result, **clauses):
    rules = SelectionRules()
    rules.rule(pattern, result, **clauses)
    return prove(rules, seconds=60)[0]


def test_a_rule_that_is_wrong_on_one_input_is_refuted():
    proof = combine(G.UMIN[s32](a, -2), a)
    assert proof.verdict == "refuted"
    assert proof.refutation.inputs == {"a": "0xffffffff"}
    assert (proof.refutation.expected, proof.refutation.actual) == (["0xfffffffe"], ["0xffffffff"])
    assert combine(G.UMIN(a, -1), a)


def test_a_guard_counts():
    pair, mask = G.LSHR[s16](G.SHL(a, const(k)), const(k)), G.AND(a, ones(width(a) - k))
    assert combine(pair, mask, requires=(k >= 0) & (k < 16))
    product, short = G.MUL[s32, VGPR](a, b), M.V_MUL_U32_U24_e64(a, b)
    assert rule(product, short, requires=fits(a, 24) & fits(b, 24))
    assert rule(product, short, requires=fits(a, 24) & fits(b, 25)).verdict == "refuted"
    assert rule(product, short, worth=fits(a, 24) & fits(b, 24)).verdict == "refuted"


def test_a_guard_that_never_holds_is_an_error():
    proof = combine(G.ADD[s8](a, const(k)), a, requires=(k & 1 == 1) & (k % 4 == 2))
    assert (proof.verdict, proof.is_error) == ("unsupported", True)


def test_poison_and_flags_count():
    assert combine(G.SELECT[s8](c, a, a), a)
    assert combine(G.FREEZE[s8](a), a).verdict == "refuted"
    negation = G.SUB[s8](a, G.SUB(0, b)), G.ADD(a, b)
    assert combine(*negation)
    assert not combine(*negation, keeps=NSW)


def test_the_unused_bits_of_a_register_count():
    extension = G.ZEXT[s32, SGPR](a[s16])
    assert rule(extension, M.S_AND_B32(a, 0xFFFF))
    assert rule(extension, M.S_AND_B32(a, 0x1FFFF)).verdict == "refuted"


def test_floats_have_signed_zeros_and_modifiers():
    assert combine(G.FADD[s16](a, -0.0), a)
    assert combine(G.FADD[s16](a, 0.0), a).verdict == "refuted"
    assert rule(G.FSUB[s32, VGPR](mods(a), mods(b)), M.V_SUBREV_F32_e64(b, a))


def test_a_proof_names_the_hardware_function_that_it_rests_on():
    assert rule(amdgcn("rcp")[s32, VGPR](a), M.V_RCP_F32_e64(a)).assumes == ["v_rcp"]
    assert rule(amdgcn("rcp")[s32, VGPR](a), M.V_RSQ_F32_e64(a)).verdict == "refuted"


def test_functions_are_run_on_unknown_constants():
    @extractor()
    def log2_of_predecessor(selector, n):
        return (n - 1).bit_length() - 1 if n > 2 and (n - 1).bit_count() == 1 else None

    product = G.MUL[s32, VGPR](a, const(log2_of_predecessor(k)))
    assert rule(product, M.V_ADD_LSHL_U32_e64(a, a, k)).verdict == "refuted"

    def is_small(combiner, instr, k):
        return 0 <= k < 3

    assert combine(G.AND[s8](G.SHL(a, 2), const(k)), 0, when=is_small)


def test_a_function_that_looks_behind_an_operand_is_not_proved():
    def is_no_sum(combiner, instr, a):
        return a.definition.opcode.name != "G_ADD"

    proof = combine(G.OR[s8](a, a), a, when=is_no_sum)
    assert proof.verdict == "unsupported" and "behind an operand" in proof.reason


def test_the_command_refutes_the_unsound_shifts(capsys):
    assert main(["prove", "--rules", str(UNSOUND_SHIFTS), "--json", "-j1"]) == 1
    proofs = json.loads(capsys.readouterr().out)
    assert [proof["verdict"] for proof in proofs] == ["refuted"] * 5
    assert all(proof["refutation"]["inputs"] for proof in proofs)


@pytest.mark.parametrize(("name", "status"), [("times_minus_one", 0), ("phi", 1), ("typo", 2)])
def test_a_rule_that_is_named_must_be_proved(name, status):
    assert main(["prove", "--rule", name, "-j1"]) == status


def test_an_access_must_go_to_the_same_place_with_the_same_extension():
    def load(opcode, offset=0):
        result = M[opcode](a, offset)
        return rule(G.SEXTLOAD[s32, VGPR](a[p1, VGPR]), result, requires=memory_bits(root) == 8)

    assert load("GLOBAL_LOAD_SBYTE")
    assert load("GLOBAL_LOAD_UBYTE").verdict == "refuted"
    assert load("GLOBAL_LOAD_SSHORT").verdict == "refuted"
    assert load("GLOBAL_LOAD_SBYTE", 1).verdict == "refuted"


def test_an_address_mode_needs_its_condition(monkeypatch):
    assert prove(names=["scalar_buffer"], seconds=60)[0]
    monkeypatch.setitem(folding.CONDITIONS, "ds", None)
    assert not prove(names=["ds_address"], seconds=60)[0]


def test_a_move_between_lanes_is_compared_by_its_operands():
    fetch = amdgcn("ds.bpermute")(a, b)
    assert rule(fetch, M.DS_BPERMUTE_B32(a, b, 0)).assumes == ["ds.bpermute"]
    assert rule(fetch, M.DS_BPERMUTE_B32(b, a, 0)).verdict == "refuted"
    assert rule(fetch, M.DS_PERMUTE_B32(a, b, 0)).verdict == "refuted"


def test_a_mutant_that_the_interpreter_finds_different_is_refuted():
    rules = [each for each in RULES.family("bitwise") if each.is_term]
    different = (mutant for _, mutant, differs in sample(rules, 0) if differs)
    for mutant in islice(different, 6):
        assert prove_rule(mutant, 60).verdict == "refuted", mutant.result


def test_the_record_knows_a_rule_by_what_it_states():
    first, second = islice(filter(is_proved, RULES), 2)
    assert fingerprint(first) != fingerprint(second)
    assert not any(is_proved(mutant) for _, mutant in mutants(first))


def test_a_result_whose_types_do_not_fit_is_refuted():
    cond, x, y = variables("cond x y")
    mine = Combines()
    mine.combine(G.ZEXT(G.SELECT(cond, x, y)), G.SELECT(G.ZEXT(x), cond, G.ZEXT(y)))
    (proof,) = prove(mine)
    assert proof.verdict == "refuted" and "G_SELECT" in proof.refutation.after[-1]
