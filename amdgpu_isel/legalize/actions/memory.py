"""Actions on loads, stores and atomics. Memory is little-endian."""

from __future__ import annotations

from amdgpu_isel.legalize.actions.tables import bitcasts, lowers, narrows, pads, splits, widens
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.mutations import next_power_of_two
from amdgpu_isel.legalize.parts import part_types, put_together, take_apart
from amdgpu_isel.legalize.predicates import is_power_of_two
from amdgpu_isel.legalize.query import require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import INBOUNDS, NUW
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.types import Type, s32, scalar

_EXTENSIONS = {op.G_LOAD: op.G_ANYEXT, op.G_SEXTLOAD: op.G_SEXT, op.G_ZEXTLOAD: op.G_ZEXT}
_INTEGER_ATOMICS = (
    *(op.G_ATOMICRMW_XCHG, op.G_ATOMICRMW_ADD, op.G_ATOMICRMW_SUB, op.G_ATOMICRMW_NAND),
    *(op.G_ATOMICRMW_AND, op.G_ATOMICRMW_OR, op.G_ATOMICRMW_XOR),
    *(op.G_ATOMICRMW_MIN, op.G_ATOMICRMW_MAX, op.G_ATOMICRMW_UMIN, op.G_ATOMICRMW_UMAX),
    *(op.G_ATOMIC_CMPXCHG, op.G_ATOMIC_CMPXCHG_WITH_SUCCESS),
)


def access_of(instr: Instr) -> MemOperand:
    require(instr.memory and instr.memory[0].bits, "it needs a memory operand with a size")
    return instr.memory[0]


def address_within(b: ActionBuilder, base: VReg, offset: int) -> VReg:
    """An address inside the object that `base` points into, so the sum cannot wrap."""
    return b.offset_pointer(base, offset, NUW | INBOUNDS)


def _part_address(b: ActionBuilder, base: VReg, offset: int) -> VReg:
    """Like `address_within`, but as in llc, a sum that is already there is copied."""
    if not offset:
        return base
    address, amount = b.function.new_register(base.type), b.constant(scalar(base.type.bits), offset)
    return b.build(op.G_PTR_ADD, address, base, amount, flags=NUW | INBOUNDS)


def _divisible_access(instr: Instr) -> MemOperand:
    access = access_of(instr)
    require(not access.is_atomic, "an atomic access cannot be split")
    return access


@widens(*_EXTENSIONS)
def _widen_load(b: ActionBuilder, instr: Instr, index: int, wide: Type) -> None:
    require(index == 0)
    b.convert_def(instr, 0, op.G_TRUNC, wide)


@widens(op.G_STORE)
def _widen_store(b: ActionBuilder, instr: Instr, index: int, wide: Type) -> None:
    ty = instr.uses[0].type
    require(index == 0 and ty.element.is_scalar)
    b.convert_use(instr, 0, op.G_ZEXT if ty.bits == 1 else op.G_ANYEXT, wide)


@widens(*_INTEGER_ATOMICS)
def _widen_atomic(b: ActionBuilder, instr: Instr, index: int, wide: Type) -> None:
    """The memory operand keeps its size, and says how many bits take part."""
    require(index < len(instr.defs))
    if index == 0:
        for position in range(1, len(instr.uses)):
            b.convert_use(instr, position, op.G_ANYEXT, wide)
    b.convert_def(instr, index, op.G_TRUNC, wide)


@narrows(*_EXTENSIONS)
def _narrow_load(b: ActionBuilder, instr: Instr, index: int, narrow: Type) -> None:
    dest, access = instr.defs[0], access_of(instr)
    require(index == 0 and not dest.type.is_vector)
    if 8 * access.size == dest.type.bits and instr.opcode is op.G_LOAD:
        _split_load(b, instr, index, narrow)
    elif access.bits > narrow.bits:
        _lower_load(b, instr)
    else:
        opcode = op.G_LOAD if access.bits == narrow.bits else instr.opcode
        b.build(_EXTENSIONS[instr.opcode], dest, b.load(narrow, instr.uses[0], access, opcode))


@narrows(op.G_STORE)
def _narrow_store(b: ActionBuilder, instr: Instr, index: int, narrow: Type) -> None:
    (value, address), access = instr.uses, access_of(instr)
    require(index == 0 and not value.type.is_vector)
    if 8 * access.size == value.type.bits:
        _split_store(b, instr, index, narrow)
    elif access.bits > narrow.bits:
        _lower_store(b, instr)
    else:
        b.store(b.build(op.G_TRUNC, narrow, value), address, access)
        instr.erase()


def _splittable_access(instr: Instr, whole: Type, part: Type) -> MemOperand:
    access = _divisible_access(instr)
    require(whole.bits == 8 * access.size, "an access that extends or truncates cannot be split")
    require(part.bits % 8 == 0, "the parts would not be whole bytes")
    return access


def _splits_a_byte(whole: Type, part: Type) -> bool:
    """Elements are packed in memory without gaps. Such a vector goes as one integer instead."""
    return whole.is_vector and bool(whole.bits % 8 or part.bits % 8)


@splits(op.G_LOAD)
def _split_load(b: ActionBuilder, instr: Instr, index: int, part: Type) -> None:
    require(index == 0)
    dest, base = instr.defs[0], instr.uses[0]
    if _splits_a_byte(dest.type, part):
        _lower_vector_load(b, instr, access_of(instr))
        return
    access = _splittable_access(instr, dest.type, part)
    parts = []
    for number, ty in enumerate(part_types(dest.type, part)):
        offset = number * part.bytes
        parts.append(b.load(ty, _part_address(b, base, offset), access.part(offset, ty)))
    put_together(b, dest, parts)


@splits(op.G_STORE)
def _split_store(b: ActionBuilder, instr: Instr, index: int, part: Type) -> None:
    require(index == 0)
    value, base = instr.uses
    if _splits_a_byte(value.type, part):
        _lower_vector_store(b, instr, access_of(instr))
        return
    access = _splittable_access(instr, value.type, part)
    for number, piece in enumerate(take_apart(b, part, value)):
        offset = number * part.bytes
        b.store(piece, _part_address(b, base, offset), access.part(offset, piece.type))
    instr.erase()


@pads(op.G_LOAD)
def _pad_load(b: ActionBuilder, instr: Instr, index: int, padded: Type) -> None:
    require(index == 0)
    b.pad_def(instr, 0, padded)


@pads(op.G_STORE)
def _pad_store(b: ActionBuilder, instr: Instr, index: int, padded: Type) -> None:
    require(index == 0)
    b.pad_use(instr, 0, padded)


@bitcasts(op.G_LOAD, op.G_STORE)
def _bitcast_access(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    access = access_of(instr)
    require(index == 0 and access.bits == ty.bits, "it extends or truncates a vector")
    instr.memory = (access.part(0, ty),)
    if instr.opcode is op.G_LOAD:
        b.convert_def(instr, 0, op.G_BITCAST, ty)
    else:
        b.convert_use(instr, 0, op.G_BITCAST, ty)


def _two_parts(instr: Instr) -> tuple[MemOperand, MemOperand]:
    """The largest power of two below the size of an access, and the rest."""
    access = _divisible_access(instr)
    require(access.size > 1, "a single byte cannot be split")
    low = scalar(next_power_of_two(access.bits) // 2)
    return access.part(0, low), access.part(low.bytes, scalar(access.bits - low.bits))


@lowers(*_EXTENSIONS)
def _lower_load(b: ActionBuilder, instr: Instr) -> None:
    """Round the access up to whole bytes, or else split it."""
    dest, base, access = instr.defs[0], instr.uses[0], access_of(instr)
    if dest.type.is_vector:
        _lower_vector_load(b, instr, access)
        return
    if access.bits % 8:
        _load_whole_bytes(b, instr, access)
        return
    low_access, high_access = _two_parts(instr)
    wide = scalar(next_power_of_two(dest.type.bits))
    low = b.load(wide, base, low_access, op.G_ZEXTLOAD)
    high = b.load(wide, _part_address(b, base, low_access.size), high_access, instr.opcode)
    shifted = b.apply_constant(op.G_SHL, high, low_access.bits)
    whole = b.build(op.G_OR, dest if dest.type is wide else wide, shifted, low)
    if whole is not dest:
        b.build(op.G_INTTOPTR if dest.type.is_pointer else op.G_TRUNC, dest, whole)


def _load_whole_bytes(b: ActionBuilder, instr: Instr, access: MemOperand) -> None:
    """A store fills the last byte with zeros, so they are there to be loaded."""
    dest, base, rounded = instr.defs[0], instr.uses[0], scalar(8 * access.size)
    wider = access.part(0, rounded)
    ty = rounded if rounded.bits > dest.type.bits else dest.type
    result = dest if ty is dest.type else b.function.new_register(ty)
    if instr.opcode is op.G_SEXTLOAD:
        b.build(op.G_SEXT_INREG, result, b.load(ty, base, wider), access.bits)
    elif instr.opcode is op.G_ZEXTLOAD or ty is rounded:
        loaded = b.load(ty, base, wider, op.G_LOAD if ty is rounded else op.G_ZEXTLOAD)
        b.build(op.G_ASSERT_ZEXT, result, loaded, access.bits)
    else:
        b.load(result, base, wider)
    if result is not dest:
        b.build(op.G_TRUNC, dest, result)


def _lower_vector_load(b: ActionBuilder, instr: Instr, access: MemOperand) -> None:
    dest, base = instr.defs[0], instr.uses[0]
    ty, element = dest.type, dest.type.element
    require(access.bits == ty.bits, "it extends a vector")
    can_round_up = is_power_of_two(element.bits) and not is_power_of_two(ty.lanes)
    if element.bits % 8:
        packed = scalar(ty.bits)
        b.build(op.G_BITCAST, dest, b.load(packed, base, access.part(0, packed)))
    elif can_round_up and access.align > access.size and not access.is_atomic:
        # The rest of an aligned block is as safe to read as its start.
        padded = ty.with_lanes(next_power_of_two(ty.lanes))
        b.trim_vector(dest, b.load(padded, base, access.part(0, padded)))
    else:
        _split_load(b, instr, 0, element)


@lowers(op.G_STORE)
def _lower_store(b: ActionBuilder, instr: Instr) -> None:
    """Round the access up to whole bytes, or else split it."""
    (value, base), access = instr.uses, access_of(instr)
    if value.type.is_vector:
        _lower_vector_store(b, instr, access)
        return
    if access.bits % 8:
        rounded = scalar(8 * access.size)
        if rounded.bits > value.type.bits:
            value = b.build(op.G_ANYEXT, rounded, value)
        masked = b.apply_constant(op.G_AND, value, (1 << access.bits) - 1)
        b.store(masked, base, access.part(0, rounded))
    else:
        low_access, high_access = _two_parts(instr)
        if value.type.is_pointer:
            value = b.cast(scalar(value.type.bits), value)
        low = b.resize(op.G_ANYEXT, scalar(next_power_of_two(access.bits)), value)
        high = b.apply_constant(op.G_LSHR, low, low_access.bits)
        high_address = address_within(b, base, low_access.size)
        b.store(low, base, low_access)
        b.store(high, high_address, high_access)
    instr.erase()


def _lower_vector_store(b: ActionBuilder, instr: Instr, access: MemOperand) -> None:
    value, base = instr.uses
    stored = access.type if access.type and access.type.is_vector else value.type
    require(stored.bits == access.bits, "it truncates a vector")
    if stored.element.bits % 8 == 0:
        require(value.type.element.bits % 8 == 0, "it truncates a vector")
        _split_store(b, instr, 0, value.type.element)
        return
    whole = scalar(stored.bits)
    packed = b.constant(whole, 0)
    for position in range(stored.lanes):
        item = b.build(
            op.G_EXTRACT_VECTOR_ELT, value.type.element, value, b.constant(s32, position)
        )
        item = b.build(op.G_ZEXT, whole, b.resize(op.G_ANYEXT, stored.element, item))
        shifted = b.apply_constant(op.G_SHL, item, position * stored.element.bits)
        packed = b.apply(op.G_OR, packed, shifted)
    b.store(packed, base, access.part(0, whole))
    instr.erase()


@lowers(op.G_ATOMIC_CMPXCHG_WITH_SUCCESS)
def _lower_compare_and_swap(b: ActionBuilder, instr: Instr) -> None:
    dest, success = instr.defs
    found = b.emit(op.G_ATOMIC_CMPXCHG, (dest.type,), instr.uses, memory=instr.memory).defs[0]
    b.icmp("eq", found, instr.uses[1], success)
    b.copy(dest, found)
