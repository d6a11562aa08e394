"""Float operations whose work another does anyway, or that a constant decides."""

from __future__ import annotations

import math

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import resize
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import SCALAR, each, inner, k, x, y, z
from amdgpu_isel.match import G, amdgcn, choose, float_const, named, one_use, root
from amdgpu_isel.match.facts import flagged, flags_of, width, with_width
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import ARCP, CONTRACT, FAST_MATH, NSZ
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.mir.types import s32

rules = Combines()
combine = rules.combine

_ROUNDINGS = (G.FFLOOR, G.FCEIL, G.INTRINSIC_TRUNC, G.INTRINSIC_ROUNDEVEN)

combine(
    [
        rounding(named(inner, whole))
        for rounding in _ROUNDINGS
        for whole in each((*_ROUNDINGS, G.SITOFP, G.UITOFP), x)
    ],
    inner,
    name="already_whole",
)
for convert in (G.FPTOSI, G.FPTOUI):
    combine(
        convert(G.INTRINSIC_TRUNC(x)),
        convert(x),
        stages=Stage.AFTER_LEGALIZER,
        name="conversion_truncates",
    )

# The least normal number of each width. Between it and its reciprocal, nothing is flushed.
_LEAST = {16: 2.0**-14, 32: 2.0**-126, 64: 2.0**-1022}


def inverse(_: Combiner, instr: Instr, k: FloatConst) -> FloatConst | None:
    is_normal = _LEAST[k.bits] <= abs(k.value) <= 1 / _LEAST[k.bits]
    return FloatConst.of(k.bits, 1 / k.value) if is_normal else None


def may_multiply(_: Combiner, instr: Instr, k: FloatConst) -> bool:
    return bool(instr.flags & ARCP) or abs(math.frexp(k.value)[0]) == 0.5


@combine(G.FDIV(x, float_const(k)), when=[inverse, may_multiply])
def multiply_by_inverse(c: Combiner, instr: Instr, x: VReg, inverse: FloatConst) -> VReg:
    """Exact for a power of two, and otherwise what `arcp` allows."""
    return c.build(op.G_FMUL, x.type, x, c.float_constant(x.type, inverse), flags=instr.flags)


@combine(amdgcn("rcp")[s32](float_const(k)), when=inverse)
def fold_reciprocal(c: Combiner, instr: Instr, inverse: FloatConst) -> VReg:
    """The nearest float is within the error of the instruction."""
    return c.float_constant(s32, inverse)


# Neither need quiet a NaN, so a subtraction from zero is only a change of sign.
for zero, requires in ((-0.0, ()), (0.0, flagged(root, NSZ))):
    combine(G.FSUB(zero, x), G.FNEG(x), requires=requires, name="subtract_from_zero")
# An exponential of either zero is 1. Triton writes every `-x` as `0 - x`.
for power in (G.FEXP, G.FEXP2, G.FEXP10, amdgcn("exp2")):
    scaled = one_use(named(inner, G.FMUL(G.FSUB(0.0, x), y)))
    for before, after in (
        (G.FSUB(0.0, x), G.FNEG(x)),
        (scaled, G.FMUL(G.FNEG(x), y, flags=flags_of(inner))),
    ):
        combine(power(before), power(after), keeps=FAST_MATH, name="subtract_from_zero")
# A modifier needs the long encoding, which has no room for a literal on most chips.
_FACTOR = named(y, float_const(k))
for pattern, flipped in (
    (G.FMUL[SCALAR](G.FNEG(x), _FACTOR), G.FMUL(x, G.FNEG(y))),
    (G.FMA[SCALAR](G.FNEG(x), _FACTOR, z), G.FMA(x, G.FNEG(y), z)),
):
    combine(
        pattern, flipped, keeps=FAST_MATH, stages=Stage.AFTER_LEGALIZER, name="negate_the_constant"
    )
combine(
    amdgcn("rcp")(G.FNEG(named(inner, G.FSQRT(x)))),
    G.FNEG(amdgcn("rsq")(x, flags=flags_of(root) & FAST_MATH)),
    requires=flagged(root, CONTRACT) & flagged(inner, CONTRACT),
    stages=Stage.AFTER_LEGALIZER,
    name="form_negated_rsq",
)

# To scale by a power of two is to add to the exponent.
_POWER = G.UITOFP(named(z, G.SHL(1, y)))
_PLACES = resize(G.ZEXT[with_width(x, choose(width(x) == 16, 16, 32))], y)
for pattern, exponent in ((G.FMUL, _PLACES), (G.FDIV, G.SUB(0, _PLACES))):
    combine(
        pattern(x, one_use(_POWER)),
        G.FLDEXP(x, exponent, flags=flags_of(root)),
        requires=width(z) <= choose(width(x) == 16, 16, 128),  # so that the power is finite
        stages=Stage.BEFORE_LEGALIZER,
        name="scale_by_shifted_one",
    )
