"""Actions on the instructions that pick elements: accesses, shuffles and reductions."""

from __future__ import annotations

from functools import cache, partial, reduce

from amdgpu_isel.analysis.values import constant_of, direct_constant
from amdgpu_isel.legalize.actions.tables import bitcasts, lowers, narrows, pads, splits, widens
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.mutations import next_power_of_two
from amdgpu_isel.legalize.parts import common_piece, merge_low, pad_pieces, pieces_of
from amdgpu_isel.legalize.predicates import is_power_of_two
from amdgpu_isel.legalize.query import require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.operands import ShuffleMask
from amdgpu_isel.mir.types import PRIVATE, Type, p5, s32

_ELEMENT_ACCESSES = (op.G_EXTRACT_VECTOR_ELT, op.G_INSERT_VECTOR_ELT)
_INDEX = 2  # the type index of the element's position, which is the last operand
_REDUCTIONS = {
    op.G_VECREDUCE_ADD: op.G_ADD,
    op.G_VECREDUCE_MUL: op.G_MUL,
    op.G_VECREDUCE_AND: op.G_AND,
    op.G_VECREDUCE_OR: op.G_OR,
    op.G_VECREDUCE_XOR: op.G_XOR,
    op.G_VECREDUCE_SMAX: op.G_SMAX,
    op.G_VECREDUCE_SMIN: op.G_SMIN,
    op.G_VECREDUCE_UMAX: op.G_UMAX,
    op.G_VECREDUCE_UMIN: op.G_UMIN,
    op.G_VECREDUCE_FADD: op.G_FADD,
    op.G_VECREDUCE_FMUL: op.G_FMUL,
    op.G_VECREDUCE_FMAX: op.G_FMAXNUM,
    op.G_VECREDUCE_FMIN: op.G_FMINNUM,
    op.G_VECREDUCE_FMAXIMUM: op.G_FMAXIMUM,
    op.G_VECREDUCE_FMINIMUM: op.G_FMINIMUM,
}
REDUCTIONS = tuple(_REDUCTIONS)


@widens(*_ELEMENT_ACCESSES)
def widen_element_access(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    if index == _INDEX:
        b.convert_use(instr, -1, op.G_ZEXT, ty)
        return
    for position, use in enumerate(instr.uses[:-1]):
        b.convert_use(instr, position, op.G_ANYEXT, use.type.with_element(ty.element))
    b.convert_def(instr, 0, op.G_TRUNC, instr.defs[0].type.with_element(ty.element))


@narrows(*_ELEMENT_ACCESSES)
def narrow_index(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(index == _INDEX and instr.uses[0].type.lanes <= 1 << ty.bits)
    b.convert_use(instr, -1, op.G_TRUNC, ty)


@pads(op.G_EXTRACT, op.G_EXTRACT_VECTOR_ELT)
def pad_extract(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(index == 1)
    b.pad_use(instr, 0, ty)


def constant_index(number: VReg) -> int | None:
    position = constant_of(number)
    return None if position is None else position % (1 << number.type.bits)


def access_element(b: ActionBuilder, instr: Instr, position: int, elements: list[VReg]) -> None:
    """Carry out an element access on a vector that has been taken apart."""
    (dest,), is_extract = instr.defs, instr.opcode is op.G_EXTRACT_VECTOR_ELT
    element = dest if is_extract else instr.uses[1]
    require(element.type is elements[0].type, "the element is not of the vector's element type")
    if is_extract:
        b.copy(dest, elements[position])
    else:
        b.merge(dest, [*elements[:position], instr.uses[1], *elements[position + 1 :]])


@splits(*_ELEMENT_ACCESSES)
def access_shorter_vector(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), (vector, *inserted, number) = instr.defs, instr.uses
    position = constant_index(number)
    if position is None or not ty.is_vector:
        lower_element_access(b, instr)
    elif position >= vector.type.lanes:
        b.undef(dest)
    else:
        pieces = pieces_of(b, common_piece(vector.type, ty), vector)
        parts = pad_pieces(b, vector.type, ty, pieces)
        place, position = divmod(position, ty.lanes)
        operands = parts[place], *inserted, b.constant(number.type, position)
        parts[place] = b.build(instr.opcode, ty if inserted else dest, *operands)
        if inserted:
            merge_low(b, dest, parts)


@lowers(*_ELEMENT_ACCESSES)
def lower_element_access(b: ActionBuilder, instr: Instr) -> None:
    vector, position = instr.uses[0], direct_constant(instr.uses[-1])
    if position is not None and 0 <= position < vector.type.lanes:
        access_element(b, instr, position, b.split(vector.type.element, vector))
    elif vector.type.element.bits % 8:
        _access_by_selects(b, instr)
    else:
        _access_through_stack(b, instr)


def _access_by_selects(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (vector, *inserted, number) = instr.defs, instr.uses
    elements = b.unmerge(vector.type.element, vector)
    picked = elements[0]
    for position, value in enumerate(elements[: 1 << number.type.bits]):
        is_chosen = b.icmp("eq", number, b.constant(number.type, position))
        if inserted:
            elements[position] = b.select(is_chosen, inserted[0], value)
        else:
            picked = b.select(is_chosen, value, picked)
    b.merge_bits(dest, elements if inserted else [picked])


def _access_through_stack(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (vector, *inserted, number) = instr.defs, instr.uses
    ty, element = vector.type, vector.type.element
    align = next_power_of_two(ty.bytes)
    slot = b.temporary_slot(ty.bytes, align)
    base = b.build(op.G_FRAME_INDEX, p5, slot)
    b.store(vector, base, MemOperand(False, True, ty, PRIVATE, align, pointer=slot.text))

    # An element's index out of range gives poison, but must not reach outside the slot.
    clamp = op.G_AND if is_power_of_two(ty.lanes) else op.G_UMIN
    if number.type is not s32:
        number = b.resize(op.G_ZEXT, s32, number)
    offset = b.apply_constant(
        op.G_MUL, b.apply_constant(clamp, number, ty.lanes - 1), element.bytes
    )
    address = b.apply(op.G_PTR_ADD, base, offset)
    element_align = element.bytes & -element.bytes
    if inserted:
        b.store(inserted[0], address, MemOperand(False, True, element, PRIVATE, element_align))
        b.load(dest, base, MemOperand(True, False, ty, PRIVATE, align))
    else:
        b.load(dest, address, MemOperand(True, False, element, PRIVATE, element_align))


@bitcasts(*_ELEMENT_ACCESSES)
def access_other_elements(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    old, new = instr.uses[0].type.element.bits, ty.element.bits
    require(index == (instr.opcode is op.G_EXTRACT_VECTOR_ELT) and old != new)
    require(old % new == 0 or (new % old == 0 and is_power_of_two(new)))
    if ty.bits > 1 << instr.uses[-1].type.bits:  # it has to count bits, or narrower elements
        b.convert_use(instr, -1, op.G_ZEXT, s32)
    vector = b.cast(ty, instr.uses[0])
    if old > new:
        _access_several_elements(b, instr, vector, old // new)
    else:
        _access_part_of_element(b, instr, vector, new // old)


def _access_several_elements(b: ActionBuilder, instr: Instr, vector: VReg, count: int) -> None:
    (dest,), (_, *inserted, number), element = instr.defs, instr.uses, vector.type.element
    first = b.apply_constant(op.G_MUL, number, count)
    numbers = (b.apply_constant(op.G_ADD, first, step) for step in range(count))
    if inserted:
        for piece, position in zip(b.unmerge(element, inserted[0]), numbers, strict=True):
            vector = b.apply(instr.opcode, vector, piece, position)
    else:
        pieces = [b.build(instr.opcode, element, vector, position) for position in numbers]
        vector = b.merge(element.with_lanes(count), pieces)
    b.cast(dest, vector)


def _access_part_of_element(b: ActionBuilder, instr: Instr, vector: VReg, count: int) -> None:
    (dest,), (_, *inserted, number), wide = instr.defs, instr.uses, vector.type.element
    bits = wide.bits // count
    position = b.apply_constant(op.G_LSHR, number, count.bit_length() - 1)
    holder = vector
    if vector.type.is_vector:
        holder = b.build(op.G_EXTRACT_VECTOR_ELT, wide, vector, position)
    place = b.apply_constant(op.G_AND, number, count - 1)
    offset = b.apply_constant(op.G_SHL, place, bits.bit_length() - 1)
    if not inserted:
        b.build(op.G_TRUNC, dest, b.apply(op.G_LSHR, holder, offset))
        return
    placed = b.apply(op.G_SHL, b.build(op.G_ZEXT, wide, inserted[0]), offset)
    hole = b.apply(op.G_SHL, b.constant(wide, (1 << bits) - 1), offset)
    holder = b.apply(op.G_OR, b.apply(op.G_AND, holder, b.invert(hole)), placed)
    b.cast(
        dest, b.apply(instr.opcode, vector, holder, position) if vector.type.is_vector else holder
    )


@lowers(op.G_SHUFFLE_VECTOR)
def shuffle_by_elements(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (*sources, mask) = instr.defs, instr.uses
    element = dest.type.element

    @cache
    def picked(number: int) -> VReg:
        if number < 0:
            return b.undef(element)
        which, position = divmod(number, sources[0].type.lanes)
        source: VReg = sources[which]
        if not source.type.is_vector:
            return source
        return b.build(op.G_EXTRACT_VECTOR_ELT, element, source, b.constant(s32, position))

    b.merge_bits(dest, [picked(number) for number in mask.picks])


@widens(op.G_SHUFFLE_VECTOR)
def widen_shuffle(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    for position, source in enumerate(instr.uses[:2]):
        b.convert_use(instr, position, op.G_ANYEXT, source.type.with_element(ty.element))
    b.convert_def(instr, 0, op.G_TRUNC, instr.defs[0].type.with_element(ty.element))


@pads(op.G_SHUFFLE_VECTOR)
def pad_shuffle(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    """The sources and the result all grow to `ty`, if they are shorter."""
    (dest,), (first, second, mask) = instr.defs, instr.uses
    old, picks = first.type.lanes, [*mask.picks, *[-1] * (ty.lanes - dest.type.lanes)]
    if old < ty.lanes:
        first, second = b.pad_vector(ty, first), b.pad_vector(ty, second)
        picks = [pick if pick < old else pick - old + ty.lanes for pick in picks]
    instr.update(uses=(first, second, ShuffleMask(tuple(picks))))
    if dest.type.lanes < ty.lanes:
        b.pad_def(instr, 0, ty)


@splits(op.G_SHUFFLE_VECTOR)
def split_shuffle(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    """A part of the result is a shuffle if it draws on at most two parts of the sources."""
    (dest,), (first, second, mask), size = instr.defs, instr.uses, ty.lanes
    if size == 1 or dest.type.lanes % size or first.type.lanes % size:
        shuffle_by_elements(b, instr)
        return
    inputs = [*b.split(ty, first), *b.split(ty, second)]

    def picked(position: int) -> VReg:
        return (
            b.undef(ty.element)
            if position < 0
            else b.unmerge(ty.element, inputs[position // size])[position % size]
        )

    parts = []
    for start in range(0, dest.type.lanes, size):
        elements = mask.picks[start : start + size]
        used = [*dict.fromkeys(position // size for position in elements if position >= 0)]
        if not used:
            parts.append(b.undef(ty))
        elif len(used) > 2:
            parts.append(b.merge(ty, [*map(picked, elements)]))
        else:
            local = (-1 if n < 0 else used.index(n // size) * size + n % size for n in elements)
            operands = inputs[used[0]], inputs[used[-1]], ShuffleMask(tuple(local))
            parts.append(b.apply(op.G_SHUFFLE_VECTOR, *operands))
    b.merge_bits(dest, parts)


@lowers(op.G_EXTRACT_SUBVECTOR, op.G_INSERT_SUBVECTOR)
def subvector_by_bit_offset(b: ActionBuilder, instr: Instr) -> None:
    *sources, position = instr.uses
    opcode = op.G_EXTRACT if instr.opcode is op.G_EXTRACT_SUBVECTOR else op.G_INSERT
    b.build(opcode, instr.defs[0], *sources, position * sources[0].type.element.bits)


@lowers(*_REDUCTIONS)
def reduce_one_by_one(b: ActionBuilder, instr: Instr) -> None:
    (source,), combine = instr.uses, partial(b.apply, _REDUCTIONS[instr.opcode], flags=instr.flags)
    require(source.type.is_vector and instr.defs[0].type.is_scalar)
    elements = b.split(source.type.element, source)
    # A tree, for a shorter critical path.
    while len(elements) > 1 and is_power_of_two(len(elements)):
        elements = [*map(combine, elements[::2], elements[1::2])]
    b.resize(op.G_ANYEXT, instr.defs[0], reduce(combine, elements))
