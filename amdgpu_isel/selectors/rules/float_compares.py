"""Float compares and class tests."""

from __future__ import annotations

from amdgpu_isel.match import G, amdgcn, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import Predicate
from amdgpu_isel.mir.registers import SGPR, VCC, phys_reg
from amdgpu_isel.mir.types import s16, s32, s64
from amdgpu_isel.regbank.forms import vop3_name
from amdgpu_isel.selectors.modifiers import mods, sign_mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.float_formats import FORMATS
from amdgpu_isel.selectors.selector import Modified, Selector
from amdgpu_isel.selectors.templates import M, copy, vop3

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


def float_test(_: Selector, instr: Instr, predicate: Predicate) -> str | None:
    return FLOAT_TESTS.get(predicate.name)


@rule(G.FCMP[VCC](predicate, mods(a[s32, s64]), mods(b)), when=float_test)
@rule(G.FCMP[VCC](predicate, mods(a[s16]), mods(b)), needs="16-bit-insts", when=float_test)
def vector_float_compare(
    selector: Selector, instr: Instr, a: VReg | Modified, b: VReg | Modified, float_test: str
) -> None:
    stem = f"V_CMP_{float_test}_F{instr.uses[1].type.bits}"
    selector.replace(vop3_name(stem, selector.subtarget), a, b)


@rule(G.FCMP[SGPR](predicate, a[s16, s32], b), needs="salu-float", when=float_test)
def scalar_float_compare(
    selector: Selector, instr: Instr, a: VReg, b: VReg, float_test: str
) -> None:
    selector.emit(f"S_CMP_{float_test}_F{a.type.bits}", [], a, b)
    selector.copy(selector.constrain(instr.defs[0], "sreg_32"), phys_reg("scc"))


rule(
    amdgcn("class")[VCC](sign_mods(a[s16]), classes),
    M.V_CMP_CLASS_F16_t16_e64(a, copy(copy(classes, "vgpr_32"), part="lo16")),
    needs="use-real-true16",
)
for ty, kind, needs in FORMATS:
    test, value = vop3(f"V_CMP_CLASS_{kind}"), sign_mods(a[ty])
    rule(G.IS_FPCLASS[VCC](value, classes), test(a, M.V_MOV_B32_e32(classes)), needs=needs)
    rule(amdgcn("class")[VCC](value, classes), test(a, classes), needs=needs)
