"""Shifts: chains of them, shifts through logic and casts, and wide ones made narrow."""

from __future__ import annotations

from itertools import product

from amdgpu_isel.analysis.bits import low_mask
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    EXTENSIONS,
    LOGIC,
    SCALAR,
    SHIFTS,
    a,
    amount,
    b,
    buildable,
    inner,
    j,
    k,
    source,
    width,
    x,
    y,
)
from amdgpu_isel.match import G, const, named, one_use, through_copies
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NSW
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type, s32, scalar

rules = Combines()
combine = rules.combine


def total_in_range(_: Combiner, instr: Instr, j: int, k: int) -> bool:
    return j + k < width(instr) and not (j + k) >> instr.uses[1].type.element.bits


def total_can_be_clamped(_: Combiner, instr: Instr, j: int, k: int) -> bool:
    """One place short of the width, an unsigned 1 has not yet saturated."""
    if instr.opcode is op.G_USHLSAT and j + k >= width(instr):
        return False
    return not min(j + k, width(instr) - 1) >> instr.uses[1].type.bits


@combine(
    [
        shift[SCALAR](named(inner, shift(x, amount(j))), amount(k))
        for shift in (*SHIFTS, G.SSHLSAT, G.USHLSAT)
    ],
    when=total_can_be_clamped,
)
def shift_chain(c: Combiner, instr: Instr, inner: Instr, x: VReg, j: int, k: int) -> None:
    """Two like shifts by constants are one shift by the sum."""
    if j + k >= width(instr) and instr.opcode in (op.G_SHL, op.G_LSHR):
        c.constant(instr.defs[0], 0)
        return
    places = c.constant(instr.uses[1].type, min(j + k, width(instr) - 1))
    instr.flags &= inner.flags
    instr.update(uses=[x, places])


# Of the saturating shifts, only the unsigned one distributes, and only over OR.
@combine(
    [
        shift[SCALAR](one_use(logic(one_use(shift(x, amount(j))), y)), amount(k))
        for shift, logic in (*product(SHIFTS, LOGIC), (G.USHLSAT, G.OR))
    ],
    when=total_in_range,
)
def shift_of_shifted_logic(c: Combiner, instr: Instr, x: VReg, y: VReg, j: int, k: int) -> None:
    """((x << j) op y) << k is (x << j + k) op (y << k), whose two shifts are independent."""
    dest, (logic, places) = instr.defs[0], instr.uses
    first = c.build(instr.opcode, dest.type, x, c.constant(places.type, j + k))
    second = c.build(instr.opcode, dest.type, y, places)
    c.build(source(logic).opcode, dest, first, second)


def in_range(_: Combiner, instr: Instr, k: int) -> bool:
    return 0 < k < width(instr)


def bits_left(_: Combiner, instr: Instr, k: int) -> int:
    return width(instr) - k


combine(
    G.ASHR(G.SHL(x, amount(k)), amount(k)),
    G.SEXT_INREG(x, bits_left),
    when=[in_range, buildable(op.G_SEXT_INREG)],
    name="shift_pair_to_sext_inreg",
    bonus=1,
)


def can_shift(c: Combiner, opcode: Opcode, ty: Type) -> bool:
    return c.can_build(opcode, ty, c.shift_amount_type(ty))


def shifts_out_only_zeros(c: Combiner, instr: Instr, x: VReg, k: int) -> bool:
    if not 0 < k < x.type.element.bits or not can_shift(c, op.G_SHL, x.type):
        return False
    return c.known_bits(x).leading_zeros >= k


@combine([G.SHL(extend(x), amount(k)) for extend in EXTENSIONS], when=shifts_out_only_zeros)
def narrow_shl_of_extension(c: Combiner, instr: Instr, x: VReg, k: int) -> None:
    """Shift before extending, where no bit is lost."""
    reaches_sign = c.known_bits(x).leading_zeros == k
    flags = instr.flags & ~NSW if reaches_sign else instr.flags
    shifted = c.build(op.G_SHL, x.type, x, c.constant(x.type, k), flags=flags)
    c.build(op.G_ZEXT, instr.defs[0], shifted)


@combine([G.SHL(one_use(join(x, const(j))), const(k)) for join in (G.ADD, G.OR)])
def shift_constant_outwards(c: Combiner, instr: Instr) -> None:
    """(x + j) << k is (x << k) + (j << k), whose constant an address can absorb."""
    dest, (joined, places) = instr.defs[0], instr.uses
    join = source(joined)
    c.build(join.opcode, dest, *[c.build(op.G_SHL, dest.type, part, places) for part in join.uses])


def shifts_can_join(_: Combiner, instr: Instr, inner: Instr, j: int, k: int) -> bool:
    if j + k >= width(inner) or k >= width(instr) or (j + k) >> inner.uses[1].type.element.bits:
        return False
    needs_no_mask = j + width(instr) == width(inner)
    return needs_no_mask or (instr.uses[0].has_one_use and inner.defs[0].has_one_use)


@combine(G.LSHR(G.TRUNC(named(inner, G.LSHR(x, amount(j)))), amount(k)), when=shifts_can_join)
def lshr_of_truncated_lshr(
    c: Combiner, instr: Instr, inner: Instr, x: VReg, j: int, k: int
) -> None:
    """Two right shifts with a truncation between them are one, in front of it."""
    shifted = c.build(op.G_LSHR, x.type, x, c.constant(inner.uses[1].type, j + k))
    if j + width(instr) != width(inner):
        mask = c.constant(x.type, low_mask(width(instr) - k))
        shifted = c.build(op.G_AND, x.type, shifted, mask)
    c.build(op.G_TRUNC, instr.defs[0], shifted)


def narrower_type(c: Combiner, instr: Instr, inner: Instr, y: VReg) -> Type | None:
    """A type, between the shift's and the truncation's, in which the same bits are found."""
    dest = instr.defs[0]
    if inner.opcode is op.G_SHL:
        ty, most = dest.type, width(instr) - 1
    elif width(instr) < 32 < width(inner) and all(u.opcode is not op.G_STORE for u in dest.users):
        ty, most = dest.type.with_element(s32), 32 - width(instr)
    else:
        return None
    return ty if c.known_bits(y).max_value <= most and can_shift(c, inner.opcode, ty) else None


@combine(
    [G.TRUNC(one_use(through_copies(named(inner, shift(x, y))))) for shift in SHIFTS],
    when=narrower_type,
)
def narrow_truncated_shift(
    c: Combiner, instr: Instr, inner: Instr, x: VReg, y: VReg, narrower_type: Type
) -> VReg:
    """Truncate before shifting, where the amount is small enough."""
    dest = instr.defs[0]
    shifted = c.build(inner.opcode, narrower_type, c.build(op.G_TRUNC, narrower_type, x), y)
    return shifted if narrower_type is dest.type else c.build(op.G_TRUNC, dest, shifted)


def crosses_halves(_: Combiner, instr: Instr, k: int) -> bool:
    bits = width(instr)
    return bits > 32 and bits % 2 == 0 and bits // 2 <= k < bits


@combine(
    [shift[SCALAR](x, amount(k)) for shift in SHIFTS],
    when=crosses_halves,
    stages=Stage.AFTER_LEGALIZER,
    bonus=-1,
)
def split_wide_shift(c: Combiner, instr: Instr, x: VReg, k: int) -> None:
    """A 64-bit shift by 32 or more is a 32-bit shift of one half."""
    half = scalar(width(instr) // 2)
    low, high = c.unmerge(half, x)

    def shifted(part: VReg, places: int) -> VReg:
        return c.build(instr.opcode, half, part, c.constant(half, places)) if places else part

    if instr.opcode is op.G_SHL:
        high, low = shifted(low, k - half.bits), c.constant(half, 0)
    elif instr.opcode is op.G_LSHR:
        low, high = shifted(high, k - half.bits), c.constant(half, 0)
    else:
        sign = shifted(high, half.bits - 1)
        low, high = sign if k == width(instr) - 1 else shifted(high, k - half.bits), sign
    c.merge(instr.defs[0], [low, high])


def can_shift_back(c: Combiner, instr: Instr, b: VReg) -> bool:
    return c.can_build(op.G_SHL, instr.defs[0].type, b.type)


for shift, opposite in ((G.SHL, G.LSHR), (G.LSHR, G.SHL)):
    combine(
        G.BITREVERSE(shift(G.BITREVERSE(a), b)),
        opposite(a, b),
        when=can_shift_back,
        name="shift_between_bit_reversals",
    )
