"""Floating-point operations that have a cheaper form."""

from __future__ import annotations

from amdgpu_isel.analysis.floats import is_canonicalized, is_denormal, is_signaling_nan
from amdgpu_isel.analysis.values import float_splat_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import after
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    cond,
    each,
    inner,
    j,
    k,
    maker,
    opcode_of,
    some_users,
    x,
    y,
)
from amdgpu_isel.combine.words import like_llc
from amdgpu_isel.match import G, amdgcn, const, float_const, named, one_use, root
from amdgpu_isel.match.facts import flagged, flags_of, with_width
from amdgpu_isel.match.numbers import exponent, has_only_an_exponent, is_negative, is_quiet_nan
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import CONTRACT, FAST_MATH, NINF
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.mir.types import s16

rules = Combines()
combine = rules.combine

_ALSO_CANONICAL = (op.G_FLDEXP, op.G_SITOFP, op.G_UITOFP, op.G_AMDGPU_CLAMP)
_REARRANGING = (op.G_UNMERGE_VALUES, op.G_BUILD_VECTOR, op.G_CONCAT_VECTORS)
_MAX_SOURCES = 16


def _comes_out_canonical(c: Combiner, reg: VReg) -> bool:
    if (found := float_splat_of(reg)) and not is_signaling_nan(found) and not is_denormal(found):
        return True
    return opcode_of(reg) in _ALSO_CANONICAL or is_canonicalized(reg, c.mode, c.subtarget)


def _passed_on(c: Combiner, reg: VReg) -> list[VReg] | None:
    """The values of whose elements it is made, signs apart."""
    opcode = opcode_of(reg)
    if opcode in (op.G_SELECT, op.G_PHI, op.G_FNEG, op.G_FABS):
        uses = maker(reg).uses
        return uses[1:] if opcode is op.G_SELECT else uses[::2]
    if opcode in _REARRANGING and not c.options.like_llc:
        uses = maker(reg).uses
        return uses if uses[0].type.element is reg.type.element else None
    return None


@question(Basis.ANALYSIS)
def is_canonical(c: Combiner, x: VReg) -> bool:
    """Whether every value that can reach `x`, through selects, phis and signs, is canonical."""
    seen, pending = {x}, [x]
    while pending and len(seen) <= _MAX_SOURCES:
        reg = pending.pop()
        if (sources := _passed_on(c, reg)) is not None:
            pending += [value for value in sources if value not in seen]
            seen.update(sources)
        elif not _comes_out_canonical(c, reg):
            return False
    return not pending


combine(
    G.FCANONICALIZE(x),
    x,
    requires=is_canonical(x),
    stages=Stage.AFTER_LEGALIZER,
    name="redundant_canonicalize",
)


for extremes, kept in (((G.FMINNUM, G.FMAXNUM), x), ((G.FMINIMUM, G.FMAXIMUM), y)):
    combine(
        each(extremes, x, named(y, float_const(k))),
        kept,
        requires=is_quiet_nan(k),
        name="min_max_of_nan",
    )


@combine(G.FPOWI(x, const(k)), stages=Stage.BEFORE_LEGALIZER)
def expand_power(c: Combiner, instr: Instr, x: VReg, k: int) -> VReg:
    """Raise to a constant power by squaring and multiplying."""
    power, square = None, x
    for place in range(abs(k).bit_length()):
        if place:
            square = c.build(op.G_FMUL, x.type, square, square)
        if abs(k) >> place & 1:
            power = c.build(op.G_FMUL, x.type, power, square) if power else square
    if power is None:
        return c.float_constant(x.type, 1.0)
    if k > 0:
        return power
    return c.build(op.G_FDIV, x.type, c.float_constant(x.type, 1.0), power, flags=instr.flags)


RCP, RSQ = amdgcn("rcp"), amdgcn("rsq")
_BOTH_CONTRACT = flagged(root, CONTRACT) & flagged(inner, CONTRACT)
combine(
    [RCP(named(inner, G.FSQRT(x))), G.FSQRT(named(inner, RCP(x)))],
    RSQ(x, flags=flags_of(root) & FAST_MATH & ~NINF),  # between the two, an infinity is a zero
    requires=_BOTH_CONTRACT,
    stages=Stage.AFTER_LEGALIZER,
    name="form_rsq",
)
# For halves, the reciprocal square root is accurate enough to multiply by.
combine(
    G.FDIV[s16](y, one_use(named(inner, G.FSQRT(x)))),
    G.FMUL(RSQ(x, flags=flags_of(root)), y, flags=flags_of(root)),
    requires=_BOTH_CONTRACT,
    stages=Stage.AFTER_LEGALIZER,
    name="divide_by_root",
)


@question(Basis.HEURISTIC)
def is_inline_single(c: Combiner, number: FloatConst) -> bool:
    return number.bits == 32 and bool(c.subtarget.inline_constants(number.pattern, 32))


@question(Basis.HEURISTIC)
def may_fuse(_: Combiner, product: Instr) -> bool:
    sums = (user.opcode in (op.G_FADD, op.G_FSUB) for user in some_users(product.defs[0]))
    return bool(product.flags & CONTRACT) and all(sums)


# The exponents of two powers of two are smaller constants to choose between.
_EXPONENT = G.SELECT[with_width(x, 32)](cond, exponent(j), exponent(k))
for signs, scaled in (
    (~is_negative(j) & ~is_negative(k), x),
    (is_negative(j) & is_negative(k), G.FNEG(x)),
):
    combine(
        G.FMUL(x, one_use(G.SELECT(cond, float_const(j), float_const(k)))),
        after(_EXPONENT, G.FLDEXP(scaled, _EXPONENT, flags=flags_of(root))),
        requires=has_only_an_exponent(j) & has_only_an_exponent(k) & signs,
        worth=[~(is_inline_single(j) & is_inline_single(k)), like_llc() | ~may_fuse(root)],
        name="scale_by_ldexp",
    )
