"""Wide multiplies, column by column, with the 32 x 32 + 64-bit multiply-add.

Column n holds the products of dwords whose places add up to n. Its sum, with what the column below
left over, gives dword n of the result and leaves the rest to the next. The multiply-adds keep 64
bits of that sum, and a count of their carries is its third dword.
"""

from __future__ import annotations

from functools import reduce

from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import s1, s32, s64

Column = list[tuple[VReg, VReg]]


def multiply_with_mads(b: AMDGPUBuilder, instr: Instr) -> None:
    *lower, top = _columns(b, *(b.split(s32, source) for source in instr.uses))
    total = zero = b.constant(s64, 0)
    dwords, most = [], 0  # the most that the sum so far can be
    for place, column in enumerate(lower):
        carries = []
        for factors in column:
            total, carry = _multiply_add(b, factors, total)
            most += s32.mask**2
            if most > s64.mask:
                carries.append(carry)
        low, high = b.unmerge(s32, total)
        dwords.append(low)
        most >>= 32
        if place + 1 < len(lower):  # else the carries lie beyond the result
            total = _left_over(b, high, carries)
    b.merge(instr.defs[0], [*dwords, _top_dword(b, top, high, zero)])


def _columns(b: AMDGPUBuilder, left: list[VReg], right: list[VReg]) -> list[Column]:
    """Less the products that are known to be zero."""
    zeros = {dword for dword in left + right if b.values and b.values.known_bits(dword).is_zero}
    columns = (zip(left, right[place::-1], strict=False) for place in range(len(left)))
    return [list(filter(zeros.isdisjoint, column)) for column in columns]


def _multiply_add(b: AMDGPUBuilder, factors: tuple[VReg, VReg], addend: VReg) -> list[VReg]:
    return b.emit(op.G_AMDGPU_MAD_U64_U32, (s64, s1), (*factors, addend)).defs


def _left_over(b: AMDGPUBuilder, high: VReg, carries: list[VReg]) -> VReg:
    if not carries:
        return b.build(op.G_ZEXT, s64, high)
    count, zero = b.build(op.G_ZEXT, s32, carries[0]), b.constant(s32, 0)
    for carry in carries[1:]:
        count = b.emit(op.G_UADDE, (s32, s1), (count, zero, carry)).defs[0]
    return b.merge(s64, [high, count])


def _top_dword(b: AMDGPUBuilder, column: Column, left_over: VReg, zero: VReg) -> VReg:
    """Only the low dword of this sum counts."""
    if not column or b.subtarget.has("mad-64-false-dependency"):
        products = (b.apply(op.G_MUL, *factors) for factors in column)
        return reduce(lambda total, term: b.apply(op.G_ADD, total, term), products, left_over)
    # Where pairs start at even registers, an addition costs what a move of `left_over` would.
    is_added = b.subtarget.has("full-rate-64-ops")
    total = zero if is_added else b.build(op.G_ANYEXT, s64, left_over)
    for factors in column:
        total = _multiply_add(b, factors, total)[0]
    low = b.unmerge(s32, total)[0]
    return b.apply(op.G_ADD, left_over, low) if is_added else low
