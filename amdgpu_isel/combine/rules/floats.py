"""Floating-point operations that have a cheaper form."""

from __future__ import annotations

import math

from amdgpu_isel.analysis.floats import is_canonicalized, is_denormal, is_signaling_nan
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    cond,
    each,
    inner,
    j,
    k,
    number,
    number_of,
    opcode_of,
    scalar_const,
    source,
    x,
    y,
)
from amdgpu_isel.match import G, amdgcn, named, one_use
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import CONTRACT, FAST_MATH
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import intrinsic
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.mir.types import s16, s32

rules = Combines()
combine = rules.combine

_ALSO_CANONICAL = (op.G_FLDEXP, op.G_SITOFP, op.G_UITOFP, op.G_AMDGPU_CLAMP)
_MAX_SOURCES = 16


def _comes_out_canonical(c: Combiner, reg: VReg) -> bool:
    if (found := number_of(reg)) and not is_signaling_nan(found) and not is_denormal(found):
        return True
    return opcode_of(reg) in _ALSO_CANONICAL or is_canonicalized(reg, c.mode, c.subtarget)


def is_canonical(c: Combiner, _: Instr, x: VReg) -> bool:
    """Whether every value that can reach `x`, through selects, phis and signs, is canonical."""
    seen, pending = {x}, [x]
    while pending and len(seen) <= _MAX_SOURCES:
        reg = pending.pop()
        opcode = opcode_of(reg)
        if opcode in (op.G_SELECT, op.G_PHI, op.G_FNEG, op.G_FABS):
            uses = source(reg).uses
            sources = uses[1:] if opcode is op.G_SELECT else uses[::2]
            pending += [value for value in sources if value not in seen]
            seen.update(sources)
        elif not _comes_out_canonical(c, reg):
            return False
    return not pending


combine(
    G.FCANONICALIZE(x),
    x,
    when=is_canonical,
    stages=Stage.AFTER_LEGALIZER,
    name="redundant_canonicalize",
)


def is_quiet_nan(_: Combiner, instr: Instr, k: FloatConst) -> bool:
    return math.isnan(k.value) and not is_signaling_nan(k)


@combine(each((G.FMINNUM, G.FMAXNUM, G.FMINIMUM, G.FMAXIMUM), x, number(k)), when=is_quiet_nan)
def min_max_of_nan(_: Combiner, instr: Instr, x: VReg) -> Operand:
    """A minimum or a maximum either ignores a NaN or passes it on."""
    return x if instr.opcode in (op.G_FMINNUM, op.G_FMAXNUM) else instr.uses[1]


@combine(G.FPOWI(x, scalar_const(k)), stages=Stage.BEFORE_LEGALIZER)
def expand_power(c: Combiner, instr: Instr, x: VReg, k: int) -> VReg:
    """Raise to a constant power by squaring and multiplying."""
    product, square = None, x
    for place in range(abs(k).bit_length()):
        if place:
            square = c.build(op.G_FMUL, x.type, square, square)
        if abs(k) >> place & 1:
            product = c.build(op.G_FMUL, x.type, product, square) if product else square
    if product is None:
        return c.float_constant(x.type, 1.0)
    if k > 0:
        return product
    return c.build(op.G_FDIV, x.type, c.float_constant(x.type, 1.0), product, flags=instr.flags)


def both_contract(_: Combiner, instr: Instr, inner: Instr) -> bool:
    return bool(instr.flags & inner.flags & CONTRACT)


RCP, RSQ = amdgcn("rcp"), amdgcn("rsq")
combine(
    [RCP(named(inner, G.FSQRT(x))), G.FSQRT(named(inner, RCP(x)))],
    RSQ(x),
    when=both_contract,
    keeps=FAST_MATH,
    stages=Stage.AFTER_LEGALIZER,
    name="form_rsq",
)


@combine(
    G.FDIV[s16](y, one_use(named(inner, G.FSQRT(x)))),
    when=both_contract,
    stages=Stage.AFTER_LEGALIZER,
)
def divide_by_root(c: Combiner, instr: Instr, x: VReg, y: VReg) -> None:
    """For halves, the reciprocal square root is accurate enough to multiply by."""
    inverse = c.build(intrinsic(RSQ.name), s16, x, flags=instr.flags)
    c.build(op.G_FMUL, instr.defs[0], inverse, y, flags=instr.flags)


def exponents(c: Combiner, instr: Instr, j: FloatConst, k: FloatConst) -> list[int] | None:
    """The logarithms of two powers of two that have one sign, unless both are free as they are."""
    (first, above), (second, below) = math.frexp(j.value), math.frexp(k.value)
    if first != second or abs(first) != 0.5:
        return None
    are_inline = all(c.subtarget.inline_constants(n.pattern, 32) for n in (j, k) if n.bits == 32)
    return None if are_inline and j.bits == 32 else [above - 1, below - 1]


@combine(G.FMUL(x, one_use(G.SELECT(cond, number(j), number(k)))), when=exponents)
def scale_by_ldexp(
    c: Combiner, instr: Instr, x: VReg, cond: VReg, j: FloatConst, exponents: list[int]
) -> None:
    """To multiply by one of two powers of two, choose between their exponents, which are small."""
    ty = x.type.with_element(s32)
    exponent = c.build(op.G_SELECT, ty, cond, *[c.constant(ty, power) for power in exponents])
    if j.value < 0:
        x = c.build(op.G_FNEG, x.type, x)
    c.build(op.G_FLDEXP, instr.defs[0], x, exponent, flags=instr.flags)
