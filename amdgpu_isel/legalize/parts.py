"""Takes values apart and puts them together again, where the pieces need not divide evenly."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd, lcm

from amdgpu_isel import limits
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type, s64, scalar


def sign_bit(ty: Type) -> int:
    return 1 << ty.element.bits - 1


def chunks(regs: Sequence[VReg], size: int) -> list[Sequence[VReg]]:
    return [regs[start : start + size] for start in range(0, len(regs), size)]


def common_piece(whole: Type, other: Type) -> Type:
    """The largest type that both unmerge into, made of the elements of `whole` where it can be."""
    if whole.bits == other.bits:
        return whole
    element = whole.element
    if whole.is_vector and other.is_vector:
        bits = gcd(whole.bits, other.bits)
        return scalar(bits) if bits % element.bits else whole.with_lanes(bits // element.bits)
    if element.bits == other.element.bits:
        return element
    return scalar(gcd(element.bits, other.element.bits))


def common_multiple(whole: Type, other: Type) -> Type:
    """The smallest type that both merge into, made of the elements of `whole` where it can be.

    In place of a huge scalar comes the next multiple of `other`, which truncates to `whole`.
    """
    bits = lcm(whole.bits, other.bits)
    if whole.is_vector or other.is_vector:
        return whole.with_lanes(bits // whole.element.bits)
    if bits > limits.LEGALIZED_SCALAR_BITS:
        bits = whole.bits + -whole.bits % other.bits
    return whole if bits == whole.bits else other if bits == other.bits else scalar(bits)


def part_types(whole: Type, part: Type) -> list[Type]:
    """As many of `part` as fit in `whole`, and then what is left over."""
    count, rest = divmod(whole.bits, part.bits)
    if not rest:
        return [part] * count
    last = whole.with_lanes(rest // whole.element.bits) if part.is_vector else scalar(rest)
    return [*[part] * count, last]


def take_apart(b: ActionBuilder, part: Type, source: VReg) -> list[VReg]:
    """`source` in pieces of `part_types`, lowest first."""
    whole = source.type
    types = part_types(whole, part)
    last = types[-1]
    if last is part:
        return b.split(part, source)
    if not part.is_vector:
        return [b.extract(ty, source, index * part.bits) for index, ty in enumerate(types)]
    if last.is_vector and part.lanes % last.lanes == 0 and part.element.bits == last.element.bits:
        return _regroup(b, b.split(last, source), types)
    return split_vector(b, part.lanes, source)


def split_vector(b: ActionBuilder, count: int, source: VReg) -> list[VReg]:
    """Vectors of that many elements, and then the elements that are left over."""
    whole = source.type
    part = whole.with_lanes(count)
    if whole.lanes % count == 0:
        return b.split(part, source)
    return _regroup(b, b.split(whole.element, source), part_types(whole, part))


def _regroup(b: ActionBuilder, pieces: list[VReg], types: list[Type]) -> list[VReg]:
    groups, start = [], 0
    for ty in types:
        count = ty.bits // pieces[0].type.bits
        groups.append(join(b, ty, pieces[start : start + count]))
        start += count
    return groups


def as_integer(b: ActionBuilder, value: VReg) -> VReg:
    ty = value.type
    if ty.element.is_pointer:
        value = b.cast(ty.with_element(scalar(ty.element.bits)), value)
    return b.cast(scalar(ty.bits), value) if ty.is_vector else value


def join(b: ActionBuilder, ty: Type, pieces: Sequence[VReg]) -> VReg:
    """Like `merge`, but a single piece stands for itself."""
    return pieces[0] if len(pieces) == 1 else b.merge(ty, pieces)


def put_together(b: ActionBuilder, dest: VReg, parts: Sequence[VReg]) -> None:
    """The inverse of `take_apart`."""
    first, last = parts[0].type, parts[-1].type
    if first is last:
        b.merge(dest, parts)
    elif dest.type.is_vector:
        b.merge(dest, [element for part in parts for element in b.split(part.type.element, part)])
    else:
        piece = common_piece(common_piece(dest.type, last), first)
        pieces = [each for part in parts for each in pieces_of(b, piece, part)]
        merge_padded(b, dest, last, pieces)


def pieces_of(b: ActionBuilder, piece: Type, source: VReg) -> list[VReg]:
    """Like `unmerge`, but a value of that very type stands for itself."""
    return [source] if source.type is piece else b.unmerge(piece, source)


def pad_pieces(
    b: ActionBuilder, whole: Type, part: Type, pieces: list[VReg], extend: Opcode = op.G_ANYEXT
) -> list[VReg]:
    """Merge `pieces` into enough values of `part` to cover a multiple of `whole`.

    They are filled up as `extend` would fill them.
    """
    piece = pieces[0].type
    per_part = part.bits // piece.bits
    total = common_multiple(whole, part).bits // piece.bits

    def filler(ty: Type) -> VReg:
        return b.constant(ty, 0) if extend is op.G_ZEXT else b.undef(ty)

    used = len(pieces) + -len(pieces) % per_part
    if len(pieces) < total:
        if extend is op.G_SEXT:
            padding = b.apply(op.G_ASHR, pieces[-1], b.constant(s64, piece.bits - 1))
        else:
            padding = filler(piece)
        pieces = pieces + [padding] * (used - len(pieces))
    parts = [join(b, part, pieces[at : at + per_part]) for at in range(0, used, per_part)]
    if used < total:
        blank = join(b, part, [padding] * per_part) if extend is op.G_SEXT else filler(part)
        parts += [blank] * ((total - used) // per_part)
    return parts


def merge_padded(
    b: ActionBuilder, dest: VReg, part: Type, pieces: list[VReg], extend: Opcode = op.G_ANYEXT
) -> None:
    """Define `dest` from `pieces`, by way of values of type `part`."""
    merge_low(b, dest, pad_pieces(b, dest.type, part, pieces, extend))


def merge_low(b: ActionBuilder, dest: VReg, parts: list[VReg]) -> None:
    """Define `dest` as the low end of `parts`, whose size is a multiple of its own."""
    ty = dest.type
    whole = common_multiple(ty, parts[0].type)
    if whole is ty:
        b.merge(dest, parts)
    elif whole.is_vector:
        unused = [ty] * (whole.bits // ty.bits - 1)
        b.emit(op.G_UNMERGE_VALUES, [dest, *unused], (join(b, whole, parts),))
    else:
        b.build(op.G_TRUNC, dest, join(b, whole, parts))
