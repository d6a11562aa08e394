"""Float compares and class tests."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.match.facts import width
from amdgpu_isel.mir.operands import float_predicate
from amdgpu_isel.mir.registers import SGPR, VCC
from amdgpu_isel.mir.types import s16, s32, s64
from amdgpu_isel.selectors.conditions import entry, in_vop3, spell
from amdgpu_isel.selectors.modifiers import mods, sign_mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.float_formats import FORMATS
from amdgpu_isel.selectors.templates import M, copy, vop3
from amdgpu_isel.selectors.wrappers import with_scc

rules = SelectionRules()
rule = rules.rule

a, b, classes, predicate = variables("a b classes predicate")

# The hardware's name for each predicate. An unordered one negates the opposite ordered one.
FLOAT_TESTS = {
    "oeq": "EQ",
    "ogt": "GT",
    "oge": "GE",
    "olt": "LT",
    "ole": "LE",
    "one": "LG",
    "ord": "O",
    "une": "NEQ",
    "ule": "NGT",
    "ult": "NGE",
    "uge": "NLT",
    "ugt": "NLE",
    "ueq": "NLG",
    "uno": "U",
}
test = entry({float_predicate(name): test for name, test in FLOAT_TESTS.items()}, predicate)

rule(
    G.FCMP[VCC](predicate, mods(a[s16, s32, s64]), mods(b)),
    M[in_vop3(spell("V_CMP_", test, "_F", width(a)))](a, b),
    name="vector_float_compare",
)
rule(G.FCMP[SGPR](predicate, a[s16, s32], b), with_scc(M["S_CMP_", test, "_F", width(a)](a, b)))

rule(
    amdgcn("class")[VCC](sign_mods(a[s16]), classes),
    M.V_CMP_CLASS_F16_t16_e64(a, copy(copy(classes, "vgpr_32"), part="lo16")),
)
for ty, kind in FORMATS:
    classify, value = vop3(f"V_CMP_CLASS_{kind}"), sign_mods(a[ty])
    rule(G.IS_FPCLASS[VCC](value, classes), classify(a, M.V_MOV_B32_e32(classes)))
    rule(amdgcn("class")[VCC](value, classes), classify(a, classes))
