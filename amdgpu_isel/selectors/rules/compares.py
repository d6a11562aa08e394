"""Integer compares, and selects."""

from __future__ import annotations

from amdgpu_isel.match import G, sized, variables
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import Predicate
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, phys_reg
from amdgpu_isel.mir.types import s16, s32
from amdgpu_isel.regbank.forms import vop3_name
from amdgpu_isel.selectors.modifiers import sign_mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M

rules = SelectionRules()
rule = rules.rule

a, b, condition, predicate = variables("a b condition predicate")


def _test(predicate: Predicate, bits: int) -> str:
    """The end of a compare's name, as in `LT_I32`."""
    return f"{predicate.name[-2:].upper()}_{'I' if predicate.is_signed else 'U'}{bits}"


def vector_compare_name(selector: Selector, predicate: Predicate, bits: int) -> str:
    return vop3_name(f"V_CMP_{_test(predicate, bits)}", selector.subtarget)


@rule(G.ICMP[VCC](predicate, a[sized(32, 64)], b))
@rule(G.ICMP[VCC](predicate, a[s16], b), needs="16-bit-insts")
def vector_compare(
    selector: Selector, instr: Instr, predicate: Predicate, a: VReg, b: VReg
) -> None:
    selector.constrain(instr.defs[0], selector.classes.boolean)
    selector.emit(vector_compare_name(selector, predicate, a.type.bits), instr.defs[0], a, b)


def tests_equality(_: Selector, instr: Instr, predicate: Predicate) -> bool:
    return predicate.is_equality


@rule(G.ICMP[SGPR](predicate, a[sized(32)], b))
@rule(G.ICMP[SGPR](predicate, a[sized(64)], b), needs="scalar-compare-eq64", when=tests_equality)
def scalar_compare(
    selector: Selector, instr: Instr, predicate: Predicate, a: VReg, b: VReg
) -> None:
    selector.emit(f"S_CMP_{_test(predicate, a.type.bits).replace('NE', 'LG')}", [], a, b)
    selector.copy(selector.constrain(instr.defs[0], "sreg_32"), phys_reg("scc"))


@rule(G.SELECT[sized(16, 32, 64), SGPR](condition[SGPR], a, b))
def scalar_select(selector: Selector, instr: Instr, condition: VReg, a: VReg, b: VReg) -> None:
    dest = instr.defs[0]
    selector.copy(phys_reg("scc"), selector.constrain(condition))
    selector.emit(f"S_CSELECT_B{max(dest.type.bits, 32)}", dest, a, b)


rule(
    G.SELECT[s32, VGPR](condition[VCC], sign_mods(a), sign_mods(b)),
    M.V_CNDMASK_B32_e64(b, a, condition),
)
rule(
    G.SELECT[s16, VGPR](condition[VCC], a, b),
    M.V_CNDMASK_B16_t16_e64(b, a, condition),
    needs="use-real-true16",
)
rule(G.SELECT[sized(16, 32), VGPR](condition[VCC], a, b), M.V_CNDMASK_B32_e64(b, a, condition))
