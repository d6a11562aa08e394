"""Square roots, refined from the hardware's estimates.

If r is near the root of x, then x - r^2 is 2r times the error of r, less the square of that error.
A fused multiply-add gives this residual unspoilt, unless it is denormal. So a small x is first
multiplied by an even power of two, and the root is divided by half that power.
"""

from __future__ import annotations

from amdgpu_isel.legalize.amdgpu.approximations import half_by_way_of_float, may_be_denormal
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.amdgpu.floats import float_types
from amdgpu_isel.legalize.float_math import POSITIVE_INFINITY, ZERO, FloatMath, format_of
from amdgpu_isel.legalize.query import require
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import AFN
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import s1, s16, s32, s64
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    (
        rules.on(op.G_FSQRT)
        .legal_for(float_types(subtarget)[:-2])
        .custom_for([s16], half_by_way_of_float)
        .custom_for([s32], _float_square_root)
        .custom_for([s64], _double_square_root)
        .scalarize(0)
    )
    rules.on(op.G_STRICT_FSQRT).custom_for(float_types(subtarget)[:-2], _strict_root).scalarize(0)
    rules.intrinsic_handlers(clamped_reciprocal_root=_clamped_reciprocal_root)


def _strict_root(b: AMDGPUBuilder, instr: Instr) -> None:
    """Only that of a half is one instruction, which the rounding mode cannot lead astray."""
    instr.update(op.G_FSQRT)


def _float_square_root(b: AMDGPUBuilder, instr: Instr) -> None:
    f, dest, x = FloatMath.like(b, instr), instr.defs[0], instr.uses[0]
    if instr.flags & AFN:
        f.call("amdgcn.sqrt", x, into=dest)
        return
    is_small = f.compare("ogt", 2.0**-96, x)
    scaled = f.select(is_small, f.mul(x, 2.0**32), x)
    if may_be_denormal(b, x):
        root = _nearest_of_three(b, f, scaled)
    else:
        root, slope = _root_and_slope(f, scaled)
        root = _corrected(f, scaled, root, slope)
    root = f.select(is_small, f.mul(root, 2.0**-16), root)
    f.select(_is_own_root(b, scaled), scaled, root, dest)


def _nearest_of_three(b: AMDGPUBuilder, f: FloatMath, x: VReg) -> VReg:
    """The estimate or a neighbour of it is right.

    The product of two neighbouring floats is below the square of their midpoint by too little for
    any x to lie between. So comparing x with it tells which of the two is nearer.
    """
    estimate = f.call("amdgcn.sqrt", x)

    def neighbour(step: int) -> tuple[VReg, VReg]:
        value = b.apply_constant(op.G_ADD, estimate, step)
        return value, f.fma(f.neg(value), estimate, x)

    root = estimate
    for (value, residual), is_nearer in ((neighbour(-1), "ole"), (neighbour(1), "ogt")):
        root = f.select(f.compare(is_nearer, residual, 0.0), value, root)
    return root


def _double_square_root(b: AMDGPUBuilder, instr: Instr) -> None:
    """The estimate is only as good as a float, so it takes one more correction."""
    flagged, x = FloatMath.like(b, instr), instr.uses[0]
    f = flagged.plain
    threshold, zero = f.value(2.0**-767), b.constant(s32, 0)
    is_small = f.compare("olt", x, threshold)

    def scaled_if_small(value: VReg, places: int) -> VReg:
        return flagged.apply(op.G_FLDEXP, value, b.select(is_small, b.constant(s32, places), zero))

    scaled = scaled_if_small(x, 256)
    root, slope = _root_and_slope(f, scaled)
    root = _corrected(f, scaled, _corrected(f, scaled, root, slope), slope)
    root = scaled_if_small(root, -128)
    flagged.select(_is_own_root(b, scaled), scaled, root, instr.defs[0])


def _root_and_slope(f: FloatMath, x: VReg) -> tuple[VReg, VReg]:
    """The root of x and its derivative, 1 / (2 root), to twice the digits of the estimate.

    Both start with the estimate's relative error e. Their product is then 1/2 + e, which tells what
    to take off each (Goldschmidt's iteration).
    """
    estimate = f.plain.call("amdgcn.rsq", x)
    slope, root = f.mul(estimate, 0.5), f.mul(x, estimate)
    error = f.fma(f.neg(slope), root, 0.5)
    return f.fma(root, error, root), f.fma(slope, error, slope)


def _corrected(f: FloatMath, x: VReg, root: VReg, slope: VReg) -> VReg:
    return f.fma(f.fma(f.neg(root), root, x), slope, root)


def _is_own_root(b: AMDGPUBuilder, x: VReg) -> VReg:
    """For these the corrections would multiply zero by infinity."""
    return b.build(op.G_IS_FPCLASS, s1, x, ZERO | POSITIVE_INFINITY)


def _clamped_reciprocal_root(b: AMDGPUBuilder, instr: Instr) -> None:
    if b.subtarget.has("legacy-transcendentals"):
        return
    f = FloatMath.like(b, instr)
    require(f.type in (s32, s64))
    largest = format_of(f.type).largest
    minimum = op.G_FMINNUM_IEEE if b.mode.ieee else op.G_FMINNUM
    maximum = op.G_FMAXNUM_IEEE if b.mode.ieee else op.G_FMAXNUM
    bounded = f.apply(minimum, f.call("amdgcn.rsq", instr.uses[0]), largest)
    f.apply(maximum, bounded, -largest, into=instr.defs[0])
