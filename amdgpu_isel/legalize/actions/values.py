"""Actions on constants, phis, selects, compares, extensions and casts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

from amdgpu_isel.legalize.actions.tables import (
    lowers,
    narrow_after_widening,
    narrows,
    pads,
    splits,
    widens,
)
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.mutations import round_up
from amdgpu_isel.legalize.parts import (
    as_integer,
    common_piece,
    merge_padded,
    pad_pieces,
    part_types,
    pieces_of,
    put_together,
    split_vector,
    take_apart,
)
from amdgpu_isel.legalize.query import require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.operands import int_const
from amdgpu_isel.mir.types import Type, scalar


@widens(op.G_CONSTANT)
def widen_constant(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (number,) = instr.uses
    instr.set_use(0, int_const(ty.bits, number.unsigned if number.bits % 8 else number.value))
    b.convert_def(instr, 0, op.G_TRUNC, ty)


@widens(op.G_FCONSTANT)
@narrows(op.G_FCONSTANT)
def resize_float_constant(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    """As an integer, it can change size without changing its bits."""
    b.constant(instr.defs[0], instr.uses[0].pattern)


@narrows(op.G_CONSTANT)
def narrow_constant(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), value = instr.defs, instr.uses[0].value
    types = enumerate(part_types(dest.type, ty))
    put_together(b, dest, [b.constant(part, value >> place * ty.bits) for place, part in types])


@narrows(op.G_IMPLICIT_DEF)
def narrow_undef(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,) = instr.defs
    if dest.type.is_vector or dest.type.bits % ty.bits:
        b.build(op.G_ANYEXT, dest, b.undef(dest.type.with_element(ty.element)))
    else:
        b.merge(dest, [b.undef(ty) for _ in range(dest.type.bits // ty.bits)])


def _convert_incoming(b: ActionBuilder, phi: Instr, convert: Callable[[VReg], VReg]) -> None:
    uses: list[Operand] = []
    for value, block in zip(phi.uses[::2], phi.uses[1::2], strict=True):
        b.at(block, block.first_terminator())
        uses += convert(value), block
    phi.update(uses=uses)


@widens(op.G_PHI)
def widen_phi(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    _convert_incoming(b, instr, partial(b.build, op.G_ANYEXT, ty))
    b.convert_def(instr, 0, op.G_TRUNC, ty)


@pads(op.G_PHI)
def pad_phi(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    _convert_incoming(b, instr, partial(b.pad_vector, ty))
    b.pad_def(instr, 0, ty)


@narrows(op.G_PHI)
@splits(op.G_PHI)
def split_phi(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), blocks = instr.defs, instr.uses[1::2]
    require(not dest.type.is_vector or ty.element is dest.type.element)
    incoming = []
    for value, block in zip(instr.uses[::2], blocks, strict=True):
        b.at(block, block.first_terminator())
        is_vector = value.type.is_vector
        incoming.append(split_vector(b, ty.lanes, value) if is_vector else take_apart(b, ty, value))
    b.before(instr)
    phis = []
    for part, *values in zip(part_types(dest.type, ty), *incoming, strict=True):
        uses = [operand for pair in zip(values, blocks, strict=True) for operand in pair]
        phis.append(b.build(op.G_PHI, part, *uses))
    b.after_phis(instr.parent)
    put_together(b, dest, phis)


@lowers(op.G_SELECT)
def select_with_mask(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (test, *choices) = instr.defs, instr.uses
    element = scalar(dest.type.element.bits)
    ty = dest.type.with_element(element)
    chosen, other = (choice if choice.type is ty else b.cast(ty, choice) for choice in choices)
    if test.type.element.bits > 1:
        test = b.apply(op.G_SEXT_INREG, test, 1)
    mask = b.resize(op.G_SEXT, test.type.with_element(element), test)
    if mask.type is not ty:
        mask = b.merge(ty, [mask] * ty.lanes)
    inverse = b.invert(mask)
    halves = b.apply(op.G_AND, chosen, mask), b.apply(op.G_AND, other, inverse)
    b.cast(dest, b.apply(op.G_OR, *halves))


@narrows(op.G_ICMP)
def narrow_compare(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), (predicate, left, right) = instr.defs, instr.uses
    require(index == 1 and left.type.is_scalar)
    pairs = [*zip(take_apart(b, ty, left), take_apart(b, ty, right), strict=True)]
    if predicate.is_equality:
        zero = b.constant(ty, 0)
        differences = [b.apply(op.G_XOR, *pair) for pair in pairs]
        last = differences[-1]
        if last.type is not ty:
            pieces = pieces_of(b, common_piece(last.type, ty), last)
            differences[-1:] = pad_pieces(b, last.type, ty, pieces, op.G_ZEXT)
        b.icmp(predicate.name, reduce(partial(b.apply, op.G_OR), differences), zero, dest)
        return
    # The highest part that differs decides, and only the top one has a sign.
    unsigned = "u" + predicate.name[1:]
    below = b.icmp(unsigned, *pairs[0], dest.type)
    for pair in pairs[1:]:
        is_top = pair is pairs[-1]
        here = b.icmp(predicate.name if is_top else unsigned, *pair, dest.type)
        result = dest if is_top else b.function.new_register(dest.type)
        below = b.select(b.icmp("eq", *pair, dest.type), below, here, result)


@lowers(op.G_SCMP, op.G_UCMP)
def three_way_compare(b: ActionBuilder, instr: Instr) -> None:
    (dest,), sign = instr.defs, "s" if instr.opcode is op.G_SCMP else "u"
    zero = b.constant(dest.type, 0)
    greater, less = b.icmp(sign + "gt", *instr.uses), b.icmp(sign + "lt", *instr.uses)
    unless_less = b.select(greater, b.constant(dest.type, 1), zero)
    b.select(less, b.constant(dest.type, -1), unless_less, dest)


@narrows(op.G_ANYEXT, op.G_ZEXT, op.G_SEXT)
def narrow_extension(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), (source,) = instr.defs, instr.uses
    require(index == 0 and dest.type.is_scalar)
    piece = common_piece(common_piece(source.type, ty), dest.type)
    merge_padded(b, dest, ty, pieces_of(b, piece, source), instr.opcode)


@narrows(op.G_TRUNC)
def narrow_truncation(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), (source,) = instr.defs, instr.uses
    require(index == 1 and dest.type.is_scalar and dest.type.bits <= ty.bits)
    b.resize(op.G_ANYEXT, dest, take_apart(b, ty, source)[0])


@narrows(op.G_INTTOPTR, op.G_PTR_ADD, op.G_PTRMASK)
def narrow_pointer_operand(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(index == 1 and ty.bits >= instr.defs[0].type.bits)
    b.convert_use(instr, -1, op.G_TRUNC, ty)


@narrows(op.G_PTRTOINT)
def narrow_pointer_bits(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(index == 0 and ty.bits >= instr.uses[0].type.bits)
    b.convert_def(instr, 0, op.G_ZEXT, ty)


@narrows(op.G_SEXT_INREG)
def narrow_sext_inreg(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), (source, kept) = instr.defs, instr.uses
    if kept < ty.element.bits:
        b.convert_use(instr, 0, op.G_TRUNC, ty)
        b.convert_def(instr, 0, op.G_SEXT, ty)
        return
    require(dest.type.is_scalar)
    if dest.type.bits % ty.bits:
        narrow_after_widening(b, instr, scalar(round_up(dest.type.bits, ty.bits)), ty)
        return
    pieces = b.split(ty, source)
    whole, rest = divmod(kept, ty.bits)
    parts = pieces[:whole]
    if rest:
        parts.append(b.apply(op.G_SEXT_INREG, pieces[whole], rest))
    if len(parts) < len(pieces):
        parts += [b.apply_constant(op.G_ASHR, parts[-1], ty.bits - 1)] * (len(pieces) - len(parts))
    b.merge(dest, parts)


@lowers(op.G_SEXT_INREG)
def sext_inreg_with_shifts(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (source, kept) = instr.defs, instr.uses
    spare = b.constant(dest.type, dest.type.element.bits - kept)
    raised = b.build(op.G_SHL, b.function.new_register(dest.type), source, spare)
    b.build(op.G_ASHR, dest, raised, spare)


@lowers(op.G_BITCAST)
def bitcast_by_parts(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (source,) = instr.defs, instr.uses
    old, new = source.type, dest.type
    require(old.is_vector or new.is_vector)
    groups = min(old.lanes, new.lanes)
    if groups == 1:
        b.merge(dest, b.unmerge((old if old.is_vector else new).element, source))
    elif old.lanes % groups or new.lanes % groups:
        b.cast(dest, as_integer(b, source))
    else:
        parts = b.unmerge(old.with_lanes(old.lanes // groups), source)
        b.merge(dest, [b.cast(new.with_lanes(new.lanes // groups), part) for part in parts])
