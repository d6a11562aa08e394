"""Float negations, moved to where a source modifier makes them free."""

from __future__ import annotations

from amdgpu_isel.analysis.floats import is_never_nan
from amdgpu_isel.analysis.values import float_splat_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import maker, opcode_of, some_users, x, y, z
from amdgpu_isel.match import G, root
from amdgpu_isel.match.facts import flagged
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import FAST_MATH, NNAN, NSZ
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import SIDE_EFFECTS, amdgcn_intrinsics, intrinsic
from amdgpu_isel.targets.immediates import inverse_two_pi

rules = Combines()
combine = rules.combine


combine(
    G.FMUL(x, -1.0),
    G.FNEG(x),
    keeps=FAST_MATH,
    stages=Stage.ALWAYS,
    name="float_times_minus_one",
)
combine(G.FABS(G.FNEG(x)), G.FABS(x), name="fabs_of_fneg")
combine(G.FSUB(-0.0, x), G.FNEG(G.FCANONICALIZE(x)), name="fsub_to_fneg", bonus=-1)
combine(
    G.FSUB(0.0, x),
    G.FNEG(G.FCANONICALIZE(x)),
    requires=flagged(root, NSZ),
    name="fsub_to_fneg",
    bonus=-1,
)

for pattern, simpler in (
    (G.FADD(x, G.FNEG(y)), G.FSUB(x, y)),
    (G.FSUB(x, G.FNEG(y)), G.FADD(x, y)),
    *((scale(G.FNEG(x), G.FNEG(y)), scale(x, y)) for scale in (G.FMUL, G.FDIV)),
    *((fused(G.FNEG(x), G.FNEG(y), z), fused(x, y, z)) for fused in (G.FMA, G.FMAD)),
):
    combine(pattern, simpler, keeps=FAST_MATH, name="cancel_negations")


_OPPOSITES = {
    op.G_FMINNUM: op.G_FMAXNUM,
    op.G_FMINNUM_IEEE: op.G_FMAXNUM_IEEE,
    op.G_FMINIMUM: op.G_FMAXIMUM,
    op.G_AMDGPU_FMIN_LEGACY: op.G_AMDGPU_FMAX_LEGACY,
}
_OPPOSITES |= {high: low for low, high in _OPPOSITES.items()}
# To negate one of these, negate every operand; but only one of a product's two factors.
_ODD = (
    *(op.G_FPEXT, op.G_FPTRUNC, op.G_INTRINSIC_TRUNC, op.G_FRINT, op.G_FNEARBYINT, op.G_FSIN),
    *(op.G_INTRINSIC_ROUND, op.G_INTRINSIC_ROUNDEVEN, op.G_FCANONICALIZE, op.G_AMDGPU_RCP_IFLAG),
    *amdgcn_intrinsics("rcp", "rcp.legacy", "sin"),
)
_MEDIAN = intrinsic("llvm.amdgcn.fmed3")
_PRODUCTS = (op.G_FMUL, op.G_FMA, op.G_FMAD, *amdgcn_intrinsics("fmul.legacy", "fma.legacy"))
_SUMS = (op.G_FADD, op.G_FSUB, op.G_FMA, op.G_FMAD, *amdgcn_intrinsics("fma.legacy"))
_NEGATABLE = frozenset((*_OPPOSITES, *_ODD, _MEDIAN, *_PRODUCTS, *_SUMS))

_WITHOUT_MODIFIERS = frozenset(
    (
        *(op.COPY, op.G_SELECT, op.G_FDIV, op.G_FREM, op.G_BITCAST, op.G_ANYEXT, op.G_PHI),
        *(op.G_BUILD_VECTOR, op.G_BUILD_VECTOR_TRUNC),
        *amdgcn_intrinsics(
            "interp.p1", "interp.p2", "interp.mov", "interp.p1.f16", "interp.p2.f16"
        ),
        *amdgcn_intrinsics("div.scale"),
    )
)


def _is_free_to_negate(reg: VReg, may_grow: int) -> bool:
    """Whether every user has modifiers, and at most `may_grow` need a longer encoding for them."""
    for user in some_users(reg):
        if user.memory or user.opcode in _WITHOUT_MODIFIERS or user.opcode.traits & SIDE_EFFECTS:
            return False
        first = (user.defs or user.uses)[0]
        is_wide = type(first) is VReg and first.type.element.bits == 64
        may_grow -= len(user.defs) + len(user.uses) <= 3 and not is_wide
    return may_grow >= 0


def _loses_inline_constant(c: Combiner, reg: VReg) -> bool:
    found = float_splat_of(reg)
    if found is None:
        return False
    is_inverse = found.pattern == inverse_two_pi(found.bits)
    return not found.pattern or (is_inverse and c.subtarget.has("inv-2pi-inline-imm"))


def _is_symmetric(instr: Instr) -> bool:
    """Whether negated operands give the negated result, for zeros and NaNs too."""
    if instr.opcode is _MEDIAN:  # given a NaN, it takes the least of the others
        return bool(instr.flags & NNAN) or all(map(is_never_nan, instr.uses))
    return instr.opcode not in _SUMS or bool(instr.flags & NSZ)


def is_cheaper_inside(c: Combiner, instr: Instr, x: VReg) -> bool:
    inner = x.definition
    if inner is None or inner.opcode not in _NEGATABLE or not _is_symmetric(inner):
        return False
    if inner.opcode in _OPPOSITES and _loses_inline_constant(c, inner.uses[1]):
        return False
    if x.has_one_use:
        return not _is_free_to_negate(instr.defs[0], 0)
    return not _is_free_to_negate(instr.defs[0], 4) and _is_free_to_negate(x, 4)


def _negated(c: Combiner, reg: VReg) -> VReg:
    if opcode_of(reg) is op.G_FNEG:
        positive: VReg = maker(reg).uses[0]
        return positive
    return c.build(op.G_FNEG, reg.type, reg)


@combine(G.FNEG(x), when=is_cheaper_inside)
def negate_operands(c: Combiner, instr: Instr, x: VReg) -> VReg:
    """Move a negation that its users cannot absorb onto the operands of what it negates."""
    inner = maker(x)
    kept = -1
    if inner.opcode in _PRODUCTS:
        kept = 1 if opcode_of(inner.uses[0]) is op.G_FNEG else 0
    c.before(inner)
    operands = [use if at == kept else _negated(c, use) for at, use in enumerate(inner.uses)]
    negative = c.function.new_register(x.type)
    inner.update(_OPPOSITES.get(inner.opcode), defs=[negative], uses=operands)
    c.after(inner).build(op.G_FNEG, x, negative, flags=instr.flags)
    return negative
