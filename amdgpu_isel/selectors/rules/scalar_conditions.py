"""A branch or a scalar select tests its condition on the spot, rather than keep it in an SGPR."""

from __future__ import annotations

from amdgpu_isel.match import G, named, root, sized, variables
from amdgpu_isel.match.facts import fits, is_constant, same_block, size
from amdgpu_isel.match.numbers import greatest
from amdgpu_isel.mir.registers import SGPR
from amdgpu_isel.mir.types import s16, s32
from amdgpu_isel.selectors.conditions import entry
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.rules.compares import SCALAR_TESTS
from amdgpu_isel.selectors.rules.float_compares import test as float_test
from amdgpu_isel.selectors.templates import M
from amdgpu_isel.selectors.wrappers import testing

rules = SelectionRules()
rule = rules.rule

a, b, x, y, predicate, compare, target = variables("a b x y predicate compare target")

select, choose = G.SELECT[sized(16, 32, 64), SGPR], M["S_CSELECT_B", greatest(size(root), 32)]
word = a[s32, SGPR]

for condition, test, requires, worth in (
    (
        named(compare, G.ICMP[s32, SGPR](predicate, a[sized(32, 64)], b)),
        M["S_CMP_", entry(SCALAR_TESTS, predicate), size(a)](a, b),
        [],
        [same_block(compare, root) | is_constant(b)],  # or two SGPRs would live on for one
    ),
    (
        named(compare, G.FCMP[s32, SGPR](predicate, a[s16, s32], b)),
        M["S_CMP_", float_test, "_F", size(a)](a, b),
        [],
        [same_block(compare, root)],
    ),
    (G.AND[s32, SGPR](word, 1), M.S_BITCMP1_B32(a, 0), [], []),
    # llc drops this compare if the instruction that makes the word has left the same in SCC.
    (word, M.S_CMP_LG_U32(a, 0), [fits(a, 1)], []),
):
    negated = G.XOR[s32, SGPR](condition, 1)
    for pattern, result in (
        (G.BRCOND(condition, target), M.S_CBRANCH_SCC1(target)),
        (G.BRCOND(negated, target), M.S_CBRANCH_SCC0(target)),
        (select(condition, x, y), choose(x, y, flags=0)),
        (select(negated, x, y), choose(y, x, flags=0)),
    ):
        rule(
            pattern,
            testing(test, result),
            requires=requires,
            worth=worth,
            bonus=1,
            name="test_in_place",
        )
