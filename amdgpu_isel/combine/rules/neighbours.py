"""Fields, extensions and products that one instruction takes together with their neighbours."""

from __future__ import annotations

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import amount, inner, j, k, some_users, x, y, z
from amdgpu_isel.match import G, amdgcn, const, named, one_use, root
from amdgpu_isel.match.facts import fits, has, is_constant, is_unused, result, width
from amdgpu_isel.match.numbers import within
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s1, s16, s32, s64, v2s16

rules = Combines()
combine = rules.combine

_WORD = G.CONSTANT[s32]

# Fields.

for name, extract, shift in (("ubfe", G.UBFX, G.LSHR), ("sbfe", G.SBFX, G.ASHR)):
    for plain, applies in (
        (0, k == 0),
        (extract(x, _WORD(j), _WORD(k)), (k > 0) & (j + k < 32)),
        (shift(x, _WORD(j)), (k > 0) & (j + k >= 32)),
    ):
        combine(
            amdgcn(name)[s32](x, const(j), const(k)),
            plain,
            requires=within(j, 0, 31) & within(k, 0, 31) & applies,
            name="constant_field",
        )
combine(
    G.ASHR[s32](one_use(G.SEXT_INREG(x, k)), amount(j)),
    G.SBFX(x, _WORD(j), _WORD(k - j)),
    requires=within(j, 1, k - 1),
    name="shifted_signed_field",
)
combine(
    G.ZEXT[s32](one_use(G.AND[s16](x, amount(k)))),
    G.AND(G.ANYEXT[s32](x), k),
    unless="use-real-true16",
    stages=Stage.AFTER_LEGALIZER,
    name="mask_extends",
)
combine(
    [G.SEXT_INREG[s32, SGPR](named(inner, test), 1) for test in (G.ICMP[s32], G.FCMP[s32])]
    + [G.SEXT[s32, SGPR](G.TRUNC[s1](named(inner, test))) for test in (G.ICMP[s32], G.FCMP[s32])],
    G.SELECT(inner, -1, 0),
    stages=Stage.AFTER_BANKS,
    name="select_the_sign",
)


# Products that take in a sum.

combine(
    G.MUL[s16, v2s16, s32, VGPR](x, one_use(G.ADD(y, 1))),
    G.ADD(G.MUL(x, y), x),
    worth=(width(x) == 16) | has("full-rate-mad-64"),
    stages=Stage.AFTER_BANKS,
    name="multiply_and_add_once",
)


@question(Basis.HEURISTIC)
def is_an_index(_: Combiner, total: Instr) -> bool:
    """An address is planned from its terms."""
    return any(user.opcode in (op.G_PTR_ADD, op.G_SHL) for user in some_users(total.defs[0]))


_PAYS = ~is_constant(z) & ~is_an_index(root)
for multiply_add in (G.AMDGPU_MAD_U64_U32, G.AMDGPU_MAD_I64_I32):
    combine(
        G.ADD[s64](one_use(named(inner, multiply_add(x, y, 0))), z),
        multiply_add(x, y, z),
        worth=is_unused(result(inner, 1)) & _PAYS,
        stages=Stage.BEFORE_LEGALIZER,
        name="add_into_product",
    )
combine(
    G.ADD[s64](one_use(G.MUL(x, y)), z),
    G.AMDGPU_MAD_U64_U32(G.TRUNC[s32](x), G.TRUNC[s32](y), z),
    requires=fits(x, 32) & fits(y, 32),
    worth=_PAYS,
    needs="mad-u64-u32",
    stages=Stage.BEFORE_LEGALIZER,
    name="add_into_product",
)
