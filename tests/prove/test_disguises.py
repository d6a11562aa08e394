"""What a user's function could notice of a proof, and act on otherwise in a compile."""

import pytest

from amdgpu_isel.mir.types import s32
from amdgpu_isel.prove import prove
from amdgpu_isel.rules import VGPR, G, M, SelectionRules, const, variables

a, b, k = variables("a b k")


def wrong_for_one_register(selector, _instr, a, b):
    selector.replace("V_SUB_U32_e64" if a is b else "V_ADD_U32_e64", a, b)


def wrong_for_real_numbers(selector, _instr, a, k):
    name = "V_SUB_U32_e64" if isinstance(k, int) else "V_ADD_U32_e64"
    selector.replace(name, a, selector.value("S_MOV_B32", k))


def wrong_on_one_chip(selector, _instr, a, b):
    is_odd = selector.subtarget.name == "gfx902"
    selector.replace("V_SUB_U32_e64" if is_odd else "V_ADD_U32_e64", a, b)


@pytest.mark.parametrize(
    ("second", "result", "verdict"),
    [
        (b, wrong_for_one_register, "refuted"),
        (const(k), wrong_for_real_numbers, "refuted"),
        (b, wrong_on_one_chip, "unsupported"),
        (b, M.V_ADD_U32_e64(a, b), "proved"),
    ],
)
def test_a_function_cannot_tell_a_proof_from_a_compile(second, result, verdict):
    rules = SelectionRules()
    rules.rule(G.ADD[s32, VGPR](a, second), result, needs="add-no-carry-insts")
    (proof,) = prove(rules)
    assert proof.verdict == verdict
