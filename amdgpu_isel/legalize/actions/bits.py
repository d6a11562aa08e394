"""Actions on bit counts, and on reversals of bits and bytes."""

from __future__ import annotations

from functools import partial, reduce

from amdgpu_isel.legalize.actions.tables import lowers, narrow_after_widening, narrows, widens
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.mutations import next_power_of_two, round_up
from amdgpu_isel.legalize.parts import take_apart
from amdgpu_isel.legalize.query import Action, require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type, scalar

_LEADING = (op.G_CTLZ, op.G_CTLZ_ZERO_UNDEF)
_TRAILING = (op.G_CTTZ, op.G_CTTZ_ZERO_UNDEF)
_COUNTS = (*_LEADING, *_TRAILING, op.G_CTPOP)


@widens(*_COUNTS)
def widen_count(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    if index == 0:
        b.convert_def(instr, 0, op.G_TRUNC, ty)
        return
    opcode, (source,) = instr.opcode, instr.uses
    require(instr.defs[0].type.lanes == ty.lanes and instr.defs[0].type.element.is_scalar)
    bits = source.type.element.bits
    spare = ty.element.bits - bits
    wide = b.build(op.G_ANYEXT if opcode in _TRAILING else op.G_ZEXT, ty, source)
    if opcode is op.G_CTTZ:  # a bit just past the top ends the count of a zero
        wide, opcode = b.apply_constant(op.G_OR, wide, 1 << bits), op.G_CTTZ_ZERO_UNDEF
    elif opcode is op.G_CTLZ_ZERO_UNDEF:
        wide = b.apply_constant(op.G_SHL, wide, spare)
    count = b.apply(opcode, wide)
    if opcode is op.G_CTLZ:
        count = b.apply_constant(op.G_SUB, count, spare)
    b.resize(op.G_ZEXT, instr.defs[0], count)


@narrows(*_COUNTS)
def narrow_count(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    opcode, (dest,), (source,) = instr.opcode, instr.defs, instr.uses
    if index == 0:
        require(source.type.element.bits < 1 << ty.element.bits)
        b.convert_def(instr, 0, op.G_ZEXT, ty)
        return
    require(source.type.is_scalar)
    parts = take_apart(b, ty, source) if source.type.bits % ty.bits else b.unmerge(ty, source)
    if opcode is op.G_CTPOP:
        *counts, top = (b.build(opcode, dest.type, part) for part in parts)
        b.build(op.G_ADD, dest, top, reduce(partial(b.apply, op.G_ADD), counts))
        return
    # From the far end inwards: a part that is zero adds its width to the count beyond it.
    far, *nearer = parts if opcode in _LEADING else reversed(parts)
    of_nonzero = op.G_CTLZ_ZERO_UNDEF if opcode in _LEADING else op.G_CTTZ_ZERO_UNDEF
    count = None
    for part in nearer:
        is_zero = b.icmp("eq", part, b.constant(part.type, 0))
        count = count or b.build(opcode, dest.type, far)
        beyond = b.apply_constant(op.G_ADD, count, part.type.bits)
        within = b.build(of_nonzero, dest.type, part)
        count = b.select(is_zero, beyond, within, dest if part is nearer[-1] else None)


def _has(b: ActionBuilder, opcode: Opcode, instr: Instr) -> bool:
    action = b.rules.action(opcode, instr.defs[0].type, instr.uses[0].type)
    return action in (Action.LEGAL, Action.LIBCALL, Action.CUSTOM)


@lowers(op.G_CTLZ_ZERO_UNDEF, op.G_CTTZ_ZERO_UNDEF)
def define_count_of_zero(b: ActionBuilder, instr: Instr) -> None:
    instr.update(op.G_CTLZ if instr.opcode in _LEADING else op.G_CTTZ)


@lowers(op.G_CTLZ, op.G_CTTZ)
def lower_zero_count(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (source,), bits = instr.defs, instr.uses, instr.uses[0].type.element.bits
    of_nonzero = op.G_CTLZ_ZERO_UNDEF if instr.opcode is op.G_CTLZ else op.G_CTTZ_ZERO_UNDEF
    if _has(b, of_nonzero, instr):
        count = b.build(of_nonzero, dest.type, source)
        is_zero = b.icmp("eq", source, b.constant(source.type, 0))
        b.select(is_zero, b.constant(dest.type, bits), count, dest)
        return
    if instr.opcode is op.G_CTLZ:
        for step in range((bits - 1).bit_length()):  # copy the top set bit into all below it
            source = b.apply(op.G_OR, source, b.apply_constant(op.G_LSHR, source, 1 << step))
        rest = b.build(op.G_CTPOP, dest.type, source)
    else:
        trailing = b.apply(op.G_AND, b.invert(source), b.apply_constant(op.G_ADD, source, -1))
        if _has(b, op.G_CTPOP, instr) or not _has(b, op.G_CTLZ, instr):
            b.build(op.G_CTPOP, dest, trailing)
            return
        rest = b.build(op.G_CTLZ, dest.type, trailing)
    b.build(op.G_SUB, dest, b.constant(dest.type, bits), rest)


def _alternate_fields(width: int, bits: int) -> int:
    """A mask of every other field of `width` bits, starting with the lowest."""
    return sum(((1 << width) - 1) << start for start in range(0, bits, 2 * width))


@lowers(op.G_CTPOP)
def count_by_adding_fields(b: ActionBuilder, instr: Instr) -> None:
    (sums,), bits = instr.uses, instr.uses[0].type.element.bits
    for step in range((bits - 1).bit_length()):
        mask = b.constant(sums.type, _alternate_fields(1 << step, bits))
        upper = b.apply(op.G_AND, b.apply_constant(op.G_LSHR, sums, 1 << step), mask)
        sums = b.apply(op.G_ADD, b.apply(op.G_AND, sums, mask), upper)
    b.resize(op.G_ZEXT, instr.defs[0], sums)


@widens(op.G_BSWAP, op.G_BITREVERSE)
def widen_reversal(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(instr.opcode is op.G_BITREVERSE or ty.element.bits % 8 == 0)
    b.convert_use(instr, 0, op.G_ANYEXT, ty)
    dest, wide = b.retype_def(instr, 0, ty)
    spare = ty.element.bits - dest.type.element.bits
    amount = b.constant(b.function.new_register(ty) if instr.opcode is op.G_BSWAP else ty, spare)
    b.build(op.G_TRUNC, dest, b.apply(op.G_LSHR, wide, amount))


@narrows(op.G_BSWAP, op.G_BITREVERSE)
def narrow_reversal(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), (source,) = instr.defs, instr.uses
    require(dest.type.is_scalar and (instr.opcode is op.G_BITREVERSE or ty.bits % 8 == 0))
    if dest.type.bits % ty.bits:
        narrow_after_widening(b, instr, scalar(round_up(dest.type.bits, ty.bits)), ty)
    else:
        b.merge(dest, [b.apply(instr.opcode, part) for part in reversed(b.split(ty, source))])


@lowers(op.G_BSWAP)
def swap_bytes_by_shifts(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (source,), bits = instr.defs, instr.uses, instr.uses[0].type.element.bits
    require(bits % 8 == 0, "only whole bytes can be swapped")
    # Each byte of the low half trades places with its mirror image. The outermost need no mask.
    moved: list[VReg] = []
    for start in range(0, bits // 2 - 4, 8):
        distance = b.constant(dest.type, bits - 8 - 2 * start)
        low = b.apply_constant(op.G_AND, source, 0xFF << start) if start else source
        raised, lowered = b.apply(op.G_SHL, low, distance), b.apply(op.G_LSHR, source, distance)
        moved += b.apply_constant(op.G_AND, lowered, 0xFF << start) if start else lowered, raised
    if bits % 16:
        moved.append(b.apply_constant(op.G_AND, source, 0xFF << bits // 2 - 4))
    *others, last = moved
    if others:
        b.build(op.G_OR, dest, reduce(partial(b.apply, op.G_OR), others), last)
    else:
        b.copy(dest, last)


@lowers(op.G_BITREVERSE)
def reverse_by_swapping_fields(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (value,), bits = instr.defs, instr.uses, instr.uses[0].type.element.bits
    wide = next_power_of_two(bits)
    if wide != bits:
        value = b.build(op.G_ANYEXT, value.type.with_element(scalar(wide)), value)
    for step in range((wide - 1).bit_length()):
        value = _swap_fields(b, value, 1 << step)
    if wide != bits:
        value = b.apply_constant(op.G_LSHR, value, wide - bits)
    b.resize(op.G_ANYEXT, dest, value)


def _swap_fields(b: ActionBuilder, value: VReg, width: int) -> VReg:
    mask = b.constant(value.type, _alternate_fields(width, value.type.element.bits))
    raised = b.apply_constant(op.G_SHL, b.apply(op.G_AND, value, mask), width)
    lowered = b.apply(op.G_AND, b.apply_constant(op.G_LSHR, value, width), mask)
    return b.apply(op.G_OR, raised, lowered)
