"""Integer compares, and selects."""

from __future__ import annotations

from amdgpu_isel.match import G, root, sized, variables
from amdgpu_isel.match.facts import size
from amdgpu_isel.match.numbers import greatest
from amdgpu_isel.mir.operands import INT_PREDICATES, int_predicate
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR
from amdgpu_isel.mir.types import s16, s32
from amdgpu_isel.selectors.conditions import entry, in_vop3, spell, wave_size
from amdgpu_isel.selectors.modifiers import sign_mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.templates import M
from amdgpu_isel.selectors.wrappers import SCC, into, setting, with_scc

rules = SelectionRules()
rule = rules.rule

a, b, condition, predicate = variables("a b condition predicate")

# The end of each compare's name but for its width, as in `LT_I`.
INTEGER_TESTS = {
    each: f"{each.name[-2:].upper()}_{'I' if each.is_signed else 'U'}"
    for each in map(int_predicate, INT_PREDICATES)
}
SCALAR_TESTS = INTEGER_TESTS | {int_predicate("ne"): "LG_U"}

compare = M[in_vop3(spell("V_CMP_", entry(INTEGER_TESTS, predicate), size(a)))]
rule(
    G.ICMP[VCC](predicate, a[s16, sized(32, 64)], b),
    into(spell("sreg_", wave_size()), compare(a, b, flags=0)),
    name="vector_compare",
)
rule(
    G.ICMP[SGPR](predicate, a[sized(32, 64)], b),
    with_scc(M["S_CMP_", entry(SCALAR_TESTS, predicate), size(a)](a, b)),
    name="scalar_compare",
)

rule(
    G.SELECT[sized(16, 32, 64), SGPR](condition[SGPR], a, b),
    setting(SCC, condition, M["S_CSELECT_B", greatest(size(root), 32)](a, b, flags=0)),
)
rule(
    G.SELECT[s32, VGPR](condition[VCC], sign_mods(a), sign_mods(b)),
    M.V_CNDMASK_B32_e64(b, a, condition),
)
rule(G.SELECT[s16, VGPR](condition[VCC], a, b), M.V_CNDMASK_B16_t16_e64(b, a, condition))
rule(G.SELECT[sized(16, 32), VGPR](condition[VCC], a, b), M.V_CNDMASK_B32_e64(b, a, condition))
