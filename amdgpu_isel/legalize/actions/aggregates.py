"""Actions on the instructions that join values and take them apart by bit position."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd

from amdgpu_isel.legalize.actions.tables import lowers, narrows, pads, splits, widens
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.mutations import round_up
from amdgpu_isel.legalize.parts import (
    as_integer,
    chunks,
    common_multiple,
    common_piece,
    join,
    pieces_of,
    put_together,
    take_apart,
)
from amdgpu_isel.legalize.query import Action, Query, require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import Type, scalar


def _define(b: ActionBuilder, dest: VReg, bits: VReg) -> None:
    """Define a register of any type as the low end of an integer."""
    if dest.type.is_scalar:
        b.resize(op.G_ANYEXT, dest, bits)
    elif bits.type.bits > dest.type.bits:
        b.cast(dest, b.build(op.G_TRUNC, scalar(dest.type.bits), bits))
    else:
        b.cast(dest, bits)


def _pack(b: ActionBuilder, dest: VReg, parts: list[VReg], ty: Type) -> None:
    """Shift the parts into place in one integer of type `ty`."""
    packed = b.build(op.G_ZEXT, ty, as_integer(b, parts[0]))
    for place, part in enumerate(parts[1:], 1):
        wide = b.build(op.G_ZEXT, ty, as_integer(b, part))
        raised = b.apply_constant(op.G_SHL, wide, place * part.type.bits)
        is_result = place == len(parts) - 1 and ty is dest.type
        packed = b.build(
            op.G_OR, dest if is_result else b.function.new_register(ty), packed, raised
        )
    if packed is not dest:
        _define(b, dest, packed)


def _unpack(b: ActionBuilder, results: list[VReg], packed: VReg) -> None:
    for place, result in enumerate(results):
        offset = place * result.type.bits
        _define(b, result, b.apply_constant(op.G_LSHR, packed, offset) if offset else packed)


@lowers(op.G_MERGE_VALUES)
def merge_by_shifts(b: ActionBuilder, instr: Instr) -> None:
    _pack(b, instr.defs[0], instr.uses, scalar(instr.defs[0].type.bits))


@lowers(op.G_UNMERGE_VALUES)
def unmerge_by_shifts(b: ActionBuilder, instr: Instr) -> None:
    _unpack(b, instr.defs, as_integer(b, instr.uses[0]))


@widens(op.G_MERGE_VALUES)
def widen_merge(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), parts = instr.defs, instr.uses
    require(index == 1 and parts[0].type.is_scalar)
    if ty.bits >= dest.type.bits:
        _pack(b, dest, parts, ty)
    else:
        _remerge(b, dest, parts, ty)


@narrows(op.G_MERGE_VALUES)
def narrow_merge(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(index == 1 and instr.uses[0].type.is_scalar)
    _remerge(b, instr.defs[0], instr.uses, ty)


def _remerge(b: ActionBuilder, dest: VReg, parts: Sequence[VReg], ty: Type) -> None:
    """Merge scalars of any sizes, by way of values of type `ty`."""
    piece = scalar(gcd(ty.bits, *(part.type.bits for part in parts)))
    pieces = [each for part in parts for each in pieces_of(b, piece, part)]
    whole = scalar(round_up(dest.type.bits, ty.bits))
    pieces += [b.undef(piece)] * (whole.bits // piece.bits - len(pieces))
    merged = [join(b, ty, chunk) for chunk in chunks(pieces, ty.bits // piece.bits)]
    if whole.bits == dest.type.bits and len(merged) > 1:
        b.merge(dest, merged)
    else:
        _define(b, dest, join(b, whole, merged))


@widens(op.G_UNMERGE_VALUES)
@narrows(op.G_UNMERGE_VALUES)
def resize_unmerge(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    results, (source,), result_type = instr.defs, instr.uses, instr.defs[0].type
    require(index == 0 and result_type.is_scalar and not source.type.is_vector)
    if ty.bits >= source.type.bits:
        source = as_integer(b, source)
        _unpack(b, results, source if source.type is ty else b.build(op.G_ANYEXT, ty, source))
        return
    whole = common_multiple(source.type, ty)
    if whole.bits != source.type.bits:
        require(not _leads_back(b, instr, whole), f"no instruction takes {source.type} apart")
        source = b.build(op.G_ANYEXT, whole, as_integer(b, source))
    parts = b.unmerge(ty, source)
    if ty.bits % result_type.bits == 0:
        count = ty.bits // result_type.bits
        for part, chunk in zip(parts, chunks(results, count), strict=False):
            unused = [result_type] * (count - len(chunk))
            b.emit_fresh(op.G_UNMERGE_VALUES, [*chunk, *unused], (part,))
        return
    piece = common_piece(ty, result_type)
    pieces = [each for part in parts for each in pieces_of(b, piece, part)]
    for result, chunk in zip(results, chunks(pieces, result_type.bits // piece.bits), strict=False):
        b.merge(result, chunk)


def _leads_back(b: ActionBuilder, unmerge: Instr, wide: Type) -> bool:
    """Whether extending its source, which no action will change, takes this unmerge again."""
    source = b.origin(unmerge.uses[0])
    maker = source.definition
    if maker and b.rules.covers(maker.opcode) and maker.opcode is not op.G_EXTRACT:
        return False
    action, _, part, _ = b.rules.decide(Query(op.G_ANYEXT, (wide, source.type)))
    if action is not Action.NARROW_SCALAR or part is None:
        return False
    return common_piece(source.type, part) is unmerge.defs[0].type


@splits(op.G_UNMERGE_VALUES)
def unmerge_in_two_steps(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (source,), bits = instr.uses, instr.defs[0].type.bits
    require(index == 1 and ty.bits > bits and ty.bits % bits == source.type.bits % ty.bits == 0)
    groups = chunks(instr.defs, ty.bits // bits)
    for chunk, part in zip(groups, b.unmerge(ty, source), strict=True):
        b.emit_fresh(op.G_UNMERGE_VALUES, chunk, (part,))


@splits(op.G_BUILD_VECTOR, op.G_CONCAT_VECTORS)
def concatenate_shorter_vectors(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), parts, part_type = instr.defs, instr.uses, instr.uses[0].type
    require(ty is not part_type and dest.type.lanes % ty.lanes == 0)
    if index == 1:
        parts = [element for part in parts for element in b.unmerge(ty.element, part)]
    require(ty.lanes % parts[0].type.lanes == 0)
    groups = chunks(parts, ty.lanes // parts[0].type.lanes)
    b.merge(dest, [join(b, ty, chunk) for chunk in groups])


@widens(op.G_BUILD_VECTOR)
def widen_build_vector(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    elements = [b.build(op.G_ANYEXT, ty.element, element) for element in instr.uses]
    instr.update(op.G_BUILD_VECTOR_TRUNC if index == 1 else None, uses=elements)
    if index == 0:
        b.convert_def(instr, 0, op.G_TRUNC, ty)


@narrows(op.G_BUILD_VECTOR)
def narrow_build_vector(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), piece = instr.defs, ty.element
    require(dest.type.element.is_scalar and dest.type.element.bits % piece.bits == 0)
    pieces = [each for element in instr.uses for each in b.unmerge(piece, element)]
    b.cast(dest, b.merge(piece.with_lanes(len(pieces)), pieces))


@pads(op.G_BUILD_VECTOR)
def pad_build_vector(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    padding = [b.undef(ty.element) for _ in range(ty.lanes - len(instr.uses))]
    b.trim_vector(instr.defs[0], b.merge(ty, instr.uses + padding))


@lowers(op.G_BUILD_VECTOR_TRUNC)
def truncate_each_element(b: ActionBuilder, instr: Instr) -> None:
    (dest,) = instr.defs
    b.merge(dest, [b.build(op.G_TRUNC, dest.type.element, element) for element in instr.uses])


@widens(op.G_EXTRACT)
def widen_extract(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), (source, offset) = instr.defs, instr.uses
    if index == 0:
        require(dest.type.is_scalar and not source.type.is_vector)
        source = as_integer(b, source)
        if not offset or ty.bits > source.type.bits:
            source = b.resize(op.G_ANYEXT, ty, source)
        _define(b, dest, b.apply_constant(op.G_LSHR, source, offset) if offset else source)
    elif source.type.is_scalar:
        b.convert_use(instr, 0, op.G_ANYEXT, ty)
    else:
        require(dest.type is source.type.element and offset % dest.type.bits == 0)
        wide = b.build(op.G_ANYEXT, ty, source)
        instr.update(uses=(wide, offset // dest.type.bits * ty.element.bits))
        b.convert_def(instr, 0, op.G_TRUNC, ty.element)


@narrows(op.G_EXTRACT)
def narrow_extract(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), (source, offset) = instr.defs, instr.uses
    require(index == 1 and ty.is_scalar)
    segments = []
    for place, part in enumerate(take_apart(b, ty, as_integer(b, source))):
        start = max(offset - place * ty.bits, 0)
        bits = min(offset + dest.type.bits - place * ty.bits, part.type.bits) - start
        if bits > 0:
            segments.append(b.extract(scalar(bits), part, start))
    if len({segment.type for segment in segments}) == 1:
        _define(b, dest, join(b, scalar(dest.type.bits), segments))
    else:
        _remerge(b, dest, segments, scalar(dest.type.bits))


def _element_range(vector: Type, offset: int, part: Type) -> slice | None:
    """The elements that `part` covers at `offset`, if it covers whole ones."""
    bits = vector.element.bits
    if not vector.is_vector or offset % bits or part.bits % bits:
        return None
    return slice(offset // bits, (offset + part.bits) // bits)


@lowers(op.G_EXTRACT)
def lower_extract(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (source, offset) = instr.defs, instr.uses
    if covered := _element_range(source.type, offset, dest.type):
        b.merge_bits(dest, b.unmerge(source.type.element, source)[covered])
    else:
        source = as_integer(b, source)
        _define(b, dest, b.apply_constant(op.G_LSHR, source, offset) if offset else source)


@widens(op.G_INSERT)
def widen_insert(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(index == 0 and instr.defs[0].type.is_scalar)
    b.convert_use(instr, 0, op.G_ANYEXT, ty)
    b.convert_def(instr, 0, op.G_TRUNC, ty)


@narrows(op.G_INSERT)
def narrow_insert(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), (whole, inserted, offset) = instr.defs, instr.uses
    require(index == 0 and dest.type.is_scalar)
    inserted = as_integer(b, inserted)
    parts = take_apart(b, ty, whole)
    for place, part in enumerate(parts):
        relative = offset - place * ty.bits
        start, end = max(relative, 0), min(relative + inserted.type.bits, part.type.bits)
        if start < end:
            segment = b.extract(scalar(end - start), inserted, start - relative)
            parts[place] = b.insert(part.type, part, segment, start)
    put_together(b, dest, parts)


@pads(op.G_INSERT, op.G_INSERT_VECTOR_ELT)
def pad_insert(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(index == 0)
    b.pad_use(instr, 0, ty)
    b.pad_def(instr, 0, ty)


@lowers(op.G_INSERT)
def lower_insert(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (whole, part, offset) = instr.defs, instr.uses
    covered = _element_range(whole.type, offset, part.type)
    if covered and not part.type.is_pointer:
        element = whole.type.element
        elements = b.unmerge(element, whole)
        is_one_element = part.type.bits == element.bits
        if is_one_element and part.type is not element:
            part = b.cast(element, part)
        elements[covered] = [part] if is_one_element else b.unmerge(element, part)
        b.merge(dest, elements)
        return
    whole, part = as_integer(b, whole), as_integer(b, part)
    placed = b.resize(op.G_ZEXT, whole.type, part)
    if offset:
        placed = b.apply_constant(op.G_SHL, placed, offset)
    kept = b.apply_constant(op.G_AND, whole, ~(part.type.mask << offset))
    b.cast(dest, b.apply(op.G_OR, kept, placed))
