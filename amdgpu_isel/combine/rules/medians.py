"""A minimum and a maximum that hold a value between two bounds: a median, or a clamp."""

from __future__ import annotations

from amdgpu_isel.analysis.floats import is_never_nan
from amdgpu_isel.analysis.values import constant_of, splat_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import is_exactly, j, k, number_of, source, unsigned, x
from amdgpu_isel.match import G, const, extractor, variables
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import FAST_MATH, NNAN
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s16, s32, s64, v2s16

rules = Combines()
combine = rules.combine

_MEDIANS = {
    (op.G_SMIN, op.G_SMAX): op.G_AMDGPU_SMED3,
    (op.G_UMIN, op.G_UMAX): op.G_AMDGPU_UMED3,
    (op.G_FMINNUM, op.G_FMAXNUM): op.G_AMDGPU_FMED3,
    (op.G_FMINNUM_IEEE, op.G_FMAXNUM_IEEE): op.G_AMDGPU_FMED3,
}
_MEDIAN_OF = {extreme: median for pair, median in _MEDIANS.items() for extreme in pair}
low, high = variables("low high")


@extractor()
def constant(_: Combiner, reg: VReg) -> VReg | None:
    return reg if splat_of(reg, floats=True) is not None or number_of(reg) else None


def _bounded(*medians: Opcode) -> list[Op]:
    """`x` held between `low` and `high`, the minimum and the maximum in either order."""
    lower, upper = constant(low), constant(high)
    return [
        pattern
        for (least, most), median in _MEDIANS.items()
        if median in medians
        for pattern in (G[least](G[most](x, lower), upper), G[most](G[least](x, upper), lower))
    ]


def _in_vector_bank(c: Combiner, reg: VReg) -> VReg:
    return reg if reg.bank == VGPR else c.copy(reg.type, reg)


def has_median(c: Combiner, instr: Instr) -> bool:
    dest = instr.defs[0]
    has_type = dest.type is s32 or (dest.type is s16 and c.subtarget.has("med3-16"))
    return has_type and dest.bank == VGPR


def form_median(c: Combiner, instr: Instr, x: VReg, low: VReg, high: VReg) -> None:
    """A value held between two constants is the median of the three."""
    operands = [_in_vector_bank(c, reg) for reg in (x, low, high)]
    c.build(_MEDIAN_OF[instr.opcode], instr.defs[0], *operands, flags=instr.flags)


def integers_are_ordered(_: Combiner, instr: Instr, low: VReg, high: VReg) -> bool:
    least, most = constant_of(low), constant_of(high)
    if least is None or most is None:
        return False
    is_signed = _MEDIAN_OF[instr.opcode] is op.G_AMDGPU_SMED3
    return least <= most if is_signed else unsigned(least, low) <= unsigned(most, high)


combine(
    _bounded(op.G_AMDGPU_SMED3, op.G_AMDGPU_UMED3),
    form_median,
    when=[has_median, integers_are_ordered],
    stages=Stage.AFTER_BANKS,
)


def _nan_gives_low(c: Combiner, instr: Instr) -> bool:
    """The maximum, when it comes first, turns a quiet NaN into the lower bound."""
    return c.mode.ieee and instr.opcode is op.G_FMINNUM_IEEE


def _meets_no_nan(instr: Instr, x: VReg) -> bool:
    inner_flags = (source(use).flags for use in instr.uses if x in source(use).uses)
    return is_never_nan(x) or any(flags & NNAN for flags in (instr.flags, *inner_flags))


def clamps_alike(c: Combiner, instr: Instr, x: VReg, low: VReg, high: VReg) -> bool:
    if not is_exactly(low, 0.0) or not is_exactly(high, 1.0) or instr.defs[0].bank != VGPR:
        return False
    zeroes_nan = _nan_gives_low(c, instr) and c.mode.dx10_clamp
    return (zeroes_nan and is_never_nan(x, signaling_only=True)) or _meets_no_nan(instr, x)


combine(
    _bounded(op.G_AMDGPU_FMED3),
    G.AMDGPU_CLAMP(x),
    when=clamps_alike,
    keeps=FAST_MATH,
    stages=Stage.AFTER_BANKS,
    name="form_clamp",
)


def floats_are_ordered(_: Combiner, instr: Instr, low: VReg, high: VReg) -> bool:
    least, most = number_of(low), number_of(high)
    return least is not None and most is not None and least.value <= most.value


def treats_nan_alike(c: Combiner, instr: Instr, x: VReg) -> bool:
    return _nan_gives_low(c, instr) or _meets_no_nan(instr, x)


def bounds_are_cheap(c: Combiner, _: Instr, low: VReg, high: VReg) -> bool:
    """A minimum or a maximum can hold a literal, but for a median it may need a register."""
    bounds = [source(bound) for bound in (low, high)]
    return all(
        c.subtarget.inline_constants(bound.uses[0].pattern, bound.uses[0].bits, "float")
        or not bound.defs[0].has_one_use
        for bound in bounds
    )


combine(
    _bounded(op.G_AMDGPU_FMED3),
    form_median,
    when=[has_median, floats_are_ordered, treats_nan_alike, bounds_are_cheap],
    stages=Stage.AFTER_BANKS,
)


def clamped(c: Combiner, instr: Instr) -> VReg | None:
    """The operand of a median whose others are 0 and 1, if a NaN there does what a clamp does."""
    rest = [use for use in instr.uses if not is_exactly(use, 0.0) and not is_exactly(use, 1.0)]
    if len(rest) != 1 or not all(any(is_exactly(u, v) for u in instr.uses) for v in (0.0, 1.0)):
        return None
    value: VReg = rest[0]
    if instr.flags & NNAN or is_never_nan(value):
        return value
    gives_zero = is_never_nan(value, signaling_only=True) or is_exactly(instr.uses[2], 0.0)
    return value if c.mode.ieee and c.mode.dx10_clamp and gives_zero else None


(value,) = variables("clamped")
combine(
    G.AMDGPU_FMED3,
    G.AMDGPU_CLAMP(value),
    when=clamped,
    keeps=FAST_MATH,
    stages=Stage.AFTER_BANKS,
    name="form_clamp",
)


def bounds_are_shorts(_: Combiner, instr: Instr, j: int, k: int) -> bool:
    return -(1 << 15) <= j < k - 1 and k < 1 << 15


@combine(
    [
        G.TRUNC[s16](G.SMIN[s64](G.SMAX(x, const(j)), const(k))),
        G.TRUNC[s16](G.SMAX[s64](G.SMIN(x, const(k)), const(j))),
    ],
    when=bounds_are_shorts,
    stages=Stage.BEFORE_LEGALIZER,
)
def clamp_long_to_short(c: Combiner, instr: Instr, x: VReg, j: int, k: int) -> None:
    """Saturating each half to 16 bits gives a word that lies on the same side of both bounds."""
    packed = c.build(op.G_AMDGPU_CVT_PK_I16_I32, v2s16, *c.unmerge(s32, x))
    least, most = c.constant(s32, j), c.constant(s32, k)
    median = c.build(op.G_AMDGPU_SMED3, s32, least, c.cast(s32, packed), most)
    c.build(op.G_TRUNC, instr.defs[0], median)
