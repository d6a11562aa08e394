"""Uses of the instruction that multiplies two words and adds a 64-bit value."""

from __future__ import annotations

from amdgpu_isel.analysis.values import are_same_value, constant_of, defined_by, source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import nth
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import a, amount, inner, k, some_users, x, y
from amdgpu_isel.combine.words import same_value
from amdgpu_isel.match import G, named, one_use, root, sized, through_copies
from amdgpu_isel.match.facts import fits, fits_signed, flags_of, is_unused, result, same_block
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s32, s64

rules = Combines()
combine = rules.combine


_MULTIPLY_ADDS = (G.AMDGPU_MAD_U64_U32, G.AMDGPU_MAD_I64_I32)
_POINTER_SUM = G.PTR_ADD[sized(64), VGPR]
_BASE = G.PTRTOINT[s64](a)

# The legalizer sees for itself when the high halves are zero, but not when they are signs.
combine(
    G.MUL[s64](x, y),
    G.AMDGPU_MAD_I64_I32(G.TRUNC[s32](x), G.TRUNC[s32](y), G.CONSTANT[s64](0)),
    requires=fits_signed(x, 32) & fits_signed(y, 32),
    worth=~(fits(x, 32) & fits(y, 32)),
    needs="mad-u64-u32",
    unless="scalar-mul-64",
    stages=Stage.BEFORE_LEGALIZER,
    bonus=-1,
    name="signed_product_of_words",
)

# How bank selection extends a word.
_WORD = x[s32, VGPR]
_EXTENDED = (G.MERGE_VALUES(_WORD, 0), G.MERGE_VALUES(_WORD, through_copies(G.ASHR(y, 31))))
# A pointer plus a shifted word, the same as a multiply-add, and what makes it the same.
INDEXED_SUMS = [
    (
        _POINTER_SUM(a, named(inner, G.SHL(through_copies(index), amount(k)))),
        G.INTTOPTR(multiply_add[s64](x, 1 << k, _BASE)),
        extends,
    )
    for multiply_add, index, extends in zip(
        _MULTIPLY_ADDS, _EXTENDED, ([], [same_value(x, y)]), strict=True
    )
]
for multiply_add, (pattern, product, extends) in zip(_MULTIPLY_ADDS, INDEXED_SUMS, strict=True):
    combine(
        pattern,
        product,
        requires=[k < 31, *extends],
        needs="mad-u64-u32",
        unless="addr64",  # there, the access itself adds an offset to a uniform base
        stages=Stage.AFTER_BANKS,
        optional=True,  # shorter, but the multiplier is slower than additions to a shared offset
        name="scaled_index",
    )
    combine(
        _POINTER_SUM(a, one_use(named(inner, multiply_add[VGPR](x, y, 0)))),
        G.INTTOPTR(multiply_add[s64](x, y, _BASE)),
        worth=is_unused(result(inner, 1)),
        stages=Stage.AFTER_BANKS,
        name="product_into_pointer",
    )


def narrow_twin(_: Combiner, instr: Instr, x: VReg, y: VReg) -> Instr | None:
    """A 32-bit product of the same factors in the same block."""
    for user in some_users(x):
        if user.opcode is op.G_MUL and user.block is instr.block:
            other = user.uses[1] if user.uses[0] is x else user.uses[0]
            if are_same_value(other, y):
                return user
    return None


@question(Basis.HEURISTIC)
def has_narrow_twin(c: Combiner, instr: Instr, x: VReg, y: VReg) -> bool:
    return narrow_twin(c, instr, x, y) is not None


@combine(
    [multiply_add[VGPR](x, y, 0) for multiply_add in _MULTIPLY_ADDS],
    when=narrow_twin,
    stages=Stage.AFTER_BANKS,
)
def share_low_product(c: Combiner, instr: Instr, narrow_twin: Instr) -> None:
    """A 32-bit product is the low half of the 64-bit one."""
    if c.precedes(narrow_twin, instr):
        c.before(narrow_twin)
        c.emit(instr.opcode, instr.defs, [*narrow_twin.uses, c.constant(s64, 0)])
    c.before(narrow_twin).build(op.G_TRUNC, narrow_twin.defs[0], instr.defs[0])
    narrow_twin.erase()


@question(Basis.HEURISTIC)
def needs_two_additions(_: Combiner, offset: VReg) -> bool:
    """An access can itself add a constant, or a zero-extended word, to a uniform base."""
    halves = defined_by(op.G_MERGE_VALUES, offset)
    if (
        halves
        and halves.uses[0].type is s32
        and halves.uses[0].bank == VGPR
        and constant_of(halves.uses[1]) == 0
    ):
        return False
    return source_of(offset).bank == VGPR and constant_of(offset) is None


# Copied by halves, a uniform base is read by the two additions from its SGPRs.
_HALVES = G.UNMERGE_VALUES[s32, SGPR](a)
combine(
    _POINTER_SUM(named(inner, G[op.COPY](a[SGPR])), x),
    G.PTR_ADD(
        G.MERGE_VALUES(*(G[op.COPY][s32](nth(half, _HALVES)) for half in (0, 1))),
        x,
        flags=flags_of(root),
    ),
    requires=same_block(inner, root),
    worth=needs_two_additions(x),
    unless=["addr64", "lshl-add-u64-inst"],
    stages=Stage.AFTER_BANKS,
    bonus=-1,
    name="add_base_by_halves",
)
