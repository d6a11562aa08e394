"""Rules for loads, stores and atomics."""

from __future__ import annotations

from itertools import product

from amdgpu_isel.legalize import mutations as to
from amdgpu_isel.legalize import predicates as when
from amdgpu_isel.legalize.amdgpu import shapes
from amdgpu_isel.legalize.amdgpu.alignment import allows_misaligned, widest_access
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.legalize.mutations import next_power_of_two
from amdgpu_isel.legalize.predicates import is_power_of_two
from amdgpu_isel.legalize.query import Query, require
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import (
    BUFFER_STRIDED_POINTER,
    Type,
    p0,
    p1,
    p2,
    p3,
    p4,
    p5,
    p6,
    p7,
    p8,
    p9,
    s32,
    s64,
    s128,
    scalar,
    v2s16,
    v2s32,
    v4s32,
    vector,
)
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

_INTEGER_ATOMICS = (
    *(op.G_ATOMICRMW_ADD, op.G_ATOMICRMW_SUB),
    *(op.G_ATOMICRMW_AND, op.G_ATOMICRMW_OR, op.G_ATOMICRMW_XOR),
    *(op.G_ATOMICRMW_MAX, op.G_ATOMICRMW_MIN, op.G_ATOMICRMW_UMAX, op.G_ATOMICRMW_UMIN),
    *(op.G_ATOMICRMW_UINC_WRAP, op.G_ATOMICRMW_UDEC_WRAP),
)
# The value and pointer types that each feature brings.
_FLOAT_ADDS = {
    "lds-atomic-add-f32": [(s32, p3), (s32, p2)],
    "lds-atomic-add-f64": [(s64, p3)],
    "atomic-ds-pk-add-16-insts": [(v2s16, p3)],
    "atomic-fadd-rtn-insts": [(s32, p1)],
    "atomic-fadd-no-rtn-insts": [(s32, p1)],
    "flat-atomic-fadd-f32-inst": [(s32, p0)],
    "flat-buffer-global-fadd-f64-inst": [(s64, p1), (s64, p0)],
    "atomic-buffer-global-pk-add-f16-no-rtn-insts": [(v2s16, p1)],
    "atomic-buffer-global-pk-add-f16-insts": [(v2s16, p1)],
    "atomic-global-pk-add-bf16-inst": [(v2s16, p1)],
    "atomic-flat-pk-add-16-insts": [(v2s16, p0)],
}
_FLOAT_MIN_MAX = {
    "atomic-fmin-fmax-global-f32": (s32, p1),
    "atomic-fmin-fmax-global-f64": (s64, p1),
    "atomic-fmin-fmax-flat-f32": (s32, p0),
    "atomic-fmin-fmax-flat-f64": (s64, p0),
}


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    accesses = AccessRules(subtarget, options)
    for opcode in (op.G_LOAD, op.G_STORE):
        (
            rules.on(opcode)
            .unsupported_if(when.type_is(1, p7, p8, p9))
            .custom_if(when.type_satisfies(0, _is_foreign_pointer), _access_as_integer)
            .legal_if(accesses.is_legal)
            .custom_if(lambda query: query.types[0].element is p8, _access_resource_as_dwords)
            .custom_if(when.type_is(1, p6), _extend_address)
            .bitcast_if(accesses.needs_bitcast, to.change(0, shapes.as_dwords))
            .bitcast_if(accesses.splits_better_as_words, to.change(0, _as_words))
            .custom_if(accesses.can_read_more, _read_more)
            .fewer_elements_if(
                when.all_of(when.is_vector(0), accesses.is_uneven), accesses.elements
            )
            .fewer_elements_if(accesses.ends_in_a_half, accesses.elements)
            .narrow_scalar_if(accesses.is_uneven, accesses.piece)
            .min_scalar(0, s32)
            .narrow_scalar_if(_is_wider_than_memory, _to_memory_size)
            .widen_scalar_to_next_pow2(0)
            .more_elements_if(shapes.vector_smaller_than(0, 32), shapes.to_whole_dwords(0))
            .lower()
        )
    (
        rules.on(op.G_SEXTLOAD, op.G_ZEXTLOAD)
        .unsupported_if(when.type_is(1, p7, p8, p9))
        .legal_if(accesses.is_legal)
        .custom_if(when.type_is(1, p6), _extend_address)
        .narrow_scalar_if(_extends_several_dwords, _to_memory_size)
        .clamp_scalar(0, s32, s32)
        .lower()
    )
    rules.on(op.G_MEMCPY, op.G_MEMCPY_INLINE, op.G_MEMMOVE, op.G_MEMSET).lower()
    rules.on(op.G_FENCE, op.G_PREFETCH).legal()
    _declare_atomics(rules, subtarget)


def _declare_atomics(rules: RuleSet, subtarget: Subtarget) -> None:
    pointers = [p1, p3, p2, *[p0] * subtarget.has("flat-address-space")]
    rules.on(*_INTEGER_ATOMICS).legal_for_product([s32, s64], pointers)
    rules.on(op.G_ATOMICRMW_XCHG).legal_for_product(
        [s32, s64, p0, p1, p2, p3, p4, p5, p6], pointers
    )
    rules.on(op.G_ATOMICRMW_USUB_COND, op.G_ATOMICRMW_USUB_SAT).legal_for_product([s32], pointers)
    rules.on(op.G_ATOMICRMW_FADD).legal_for(
        pair for feature, pairs in _FLOAT_ADDS.items() if subtarget.has(feature) for pair in pairs
    )
    extremes = rules.on(op.G_ATOMICRMW_FMIN, op.G_ATOMICRMW_FMAX).legal_for([(s32, p3), (s64, p3)])
    extremes.legal_for(pair for feature, pair in _FLOAT_MIN_MAX.items() if subtarget.has(feature))
    (
        rules.on(op.G_ATOMIC_CMPXCHG)
        .custom_for(product([s32, s64], [p1, p0]), _pack_compare_and_swap)
        .legal_for_product([s32, s64], [p3, p2])
    )
    rules.on(op.G_ATOMIC_CMPXCHG_WITH_SUCCESS).lower()


def _is_load(query: Query) -> bool:
    return query.opcode is not op.G_STORE


def _memory_bits(query: Query) -> int:
    bits = query.access.type.bits
    require(bits, "its memory operand has no size")
    return bits


def _is_wider_than_memory(query: Query) -> bool:
    ty, bits = query.types[0], _memory_bits(query)
    return not ty.is_vector and ty.bits > max(bits, 32) and is_power_of_two(bits)


def _extends_several_dwords(query: Query) -> bool:
    return 32 < _memory_bits(query) < query.types[0].bits


def _as_words(ty: Type) -> Type:
    return scalar(ty.bits) if ty.bits % 32 else shapes.as_dwords(ty)


def _to_memory_size(query: Query) -> tuple[int, Type]:
    return 0, scalar(_memory_bits(query))


class AccessRules:
    """The predicates and mutations for loads and stores that depend on the subtarget."""

    def __init__(self, subtarget: Subtarget, options: Options) -> None:
        self._subtarget = subtarget
        self._new_legality = options.new_legality
        self._like_llc = options.like_llc
        self._true16 = subtarget.has("use-real-true16")
        self._has_96_bits = subtarget.has("dwordx3-load-stores")

    def _widest(self, query: Query) -> int:
        space, is_atomic = query.types[1].address_space or 0, bool(query.access.ordering)
        return widest_access(self._subtarget, space, is_load=_is_load(query), is_atomic=is_atomic)

    def _allows(self, query: Query, bits: int) -> bool:
        space = query.types[1].address_space or 0
        return allows_misaligned(self._subtarget, bits, space, query.access.align)

    def is_legal(self, query: Query) -> bool:
        (ty, pointer), bits, align = query.types, _memory_bits(query), query.access.align
        if pointer is p3 and ty in (s64, v2s32) and bits == 64 and align >= 4:
            return query.opcode in (op.G_LOAD, op.G_STORE)
        if pointer is p6 or ty.element is p8 or self._lacks_patterns(ty):
            return False
        extends_to_dword = ty.bits == 32 and bits < 32 and not ty.is_vector
        return (
            shapes.is_register_type(ty, self._true16)
            and (bits == ty.bits or extends_to_dword)
            and (bits in (8, 16, 32, 64, 128, 256, 512) or (bits == 96 and self._has_96_bits))
            and bits <= self._widest(query)
            and (8 * align >= bits or self._allows(query, bits))
        )

    def _lacks_patterns(self, ty: Type) -> bool:
        """Whether llc's selector knows an access of this size only under another type."""
        if self._new_legality:
            return False
        if ty.is_vector and ty.element.is_pointer:
            return True
        is_usual = ty.element.bits in (32, 64) if ty.is_vector else ty is p8
        return ty.bits > 64 and not is_usual

    def needs_bitcast(self, query: Query) -> bool:
        return self.is_better_as_dwords(query.types[0], query.access.type)

    def is_better_as_dwords(self, ty: Type, in_memory: Type) -> bool:
        if ty.bits != in_memory.bits:
            return ty.is_vector and ty.bits <= 32
        if self._lacks_patterns(ty) and shapes.is_register_type(ty, self._true16):
            return True
        has_odd_elements = ty.is_vector and ty.element.bits != 16 and ty.element.bits % 32 != 0
        fits_registers = ty.bits <= 32 or shapes.is_register_size(ty.bits)
        return has_odd_elements and fits_registers and (in_memory is ty or not in_memory.is_vector)

    def splits_better_as_words(self, query: Query) -> bool:
        """Whether a vector of bytes or halves is aligned for wider pieces than its elements."""
        ty, access = query.types[0], query.access
        if self._like_llc or not ty.is_vector or access.type is not ty or ty.bits <= 32:
            return False
        is_packed = ty.element.bits == 8 or (ty.element.bits == 16 and not ty.bits % 32)
        return is_packed and (access.align > ty.element.bytes or self._allows(query, 32))

    def ends_in_a_half(self, query: Query) -> bool:
        """Whether all but the last of an odd number of halves can go in whole words."""
        ty, access = query.types[0], query.access
        is_odd = ty.is_vector and ty.element.bits == 16 and ty.lanes % 2 == 1 and access.type is ty
        return is_odd and not self._like_llc and (access.align >= 4 or self._allows(query, 32))

    def can_read_more(self, query: Query) -> bool:
        """Whether a load of an odd size is aligned well enough to take the next power of two."""
        ty, bits = query.types[0], _memory_bits(query)
        rounded = next_power_of_two(bits)
        if not _is_load(query) or query.access.ordering or bits == rounded:
            return False
        return (
            not (bits == 96 and self._has_96_bits)
            and (not ty.is_vector or is_power_of_two(ty.element.bits))
            and bits < self._widest(query)
            and 8 * query.access.align >= rounded >= max(ty.bits, 8)
            and self._allows(query, rounded)
        )

    def is_uneven(self, query: Query) -> bool:
        """Whether no single instruction moves that many dwords."""
        ty, bits = query.types[0], _memory_bits(query)
        if bits > self._widest(query) or (ty.is_vector and ty.bits > bits):
            return True
        dwords = -(-bits // 32)
        return not self._has_96_bits if dwords == 3 else not is_power_of_two(dwords)

    def piece(self, query: Query) -> tuple[int, Type]:
        bits, widest = _memory_bits(query), self._widest(query)
        if query.types[0].bits > bits:
            return 0, scalar(bits)
        if bits > widest:
            return 0, scalar(widest)
        return 0, scalar(min(8 * query.access.align, next_power_of_two(bits) // 2))

    def elements(self, query: Query) -> tuple[int, Type]:
        ty, bits, widest = query.types[0], _memory_bits(query), self._widest(query)
        if bits > widest:
            if widest % ty.element.bits == 0:
                return 0, ty.with_lanes(widest // ty.element.bits)
            pieces = bits // widest
            return 0, ty.with_lanes(1 if pieces == 1 or ty.lanes % pieces else ty.lanes // pieces)
        if ty.bits > bits or is_power_of_two(ty.bits):
            return 0, ty.element
        return 0, ty.with_lanes(next_power_of_two(ty.bits) // 2 // ty.element.bits)


def resource_as_dwords(b: AMDGPUBuilder, value: VReg) -> VReg:
    """No register class holds a p8, so buffer resources travel as vectors of s32."""
    if value.type is p8:
        return b.merge(v4s32, b.unmerge(s32, value))
    if value.type.element is p8:
        integers = b.cast(value.type.with_element(s128), value)
        return b.build(op.G_BITCAST, shapes.as_dwords(value.type), integers)
    return value


def define_resource_from_dwords(b: AMDGPUBuilder, instr: Instr) -> None:
    """Have `instr` give dwords in place of resources. The builder ends up behind it."""
    dest, dwords = b.retype_def(instr, 0, shapes.as_dwords(instr.defs[0].type))
    if dest.type is p8:
        words = (
            b.build(op.G_EXTRACT_VECTOR_ELT, s32, dwords, b.constant(s32, n)) for n in range(4)
        )
        b.merge(dest, list(words))
    else:
        b.cast(dest, b.build(op.G_BITCAST, dest.type.with_element(s128), dwords))


def _access_resource_as_dwords(b: AMDGPUBuilder, instr: Instr) -> None:
    if instr.opcode is op.G_LOAD:
        define_resource_from_dwords(b, instr)
    else:
        instr.set_use(0, resource_as_dwords(b, instr.uses[0]))


def _is_foreign_pointer(ty: Type) -> bool:
    """A language may number address spaces of its own. Their pointers can be kept, not followed."""
    return ty.is_pointer and (ty.address_space or 0) > BUFFER_STRIDED_POINTER


def _access_as_integer(b: AMDGPUBuilder, instr: Instr) -> None:
    integer = scalar((instr.defs or instr.uses)[0].type.bits)
    instr.memory = (instr.memory[0].part(0, integer),)
    if instr.opcode is op.G_LOAD:
        b.convert_def(instr, 0, op.G_INTTOPTR, integer)
    else:
        b.convert_use(instr, 0, op.G_PTRTOINT, integer)
    b.revisit(instr)


def _extend_address(b: AMDGPUBuilder, instr: Instr) -> None:
    b.convert_use(instr, len(instr.uses) - 1, op.G_ADDRSPACE_CAST, p4)


def _read_more(b: AMDGPUBuilder, instr: Instr) -> None:
    dest, address, access = instr.defs[0], instr.uses[0], instr.memory[0]
    ty, rounded = dest.type, scalar(next_power_of_two(access.bits))
    if ty.bits == rounded.bits:
        instr.memory = (access.part(0, rounded),)
        b.revisit(instr)
    elif not ty.is_vector:
        wide = scalar(next_power_of_two(ty.bits))
        b.build(op.G_TRUNC, dest, b.load(wide, address, access.part(0, wide)))
    else:
        wide = ty.with_lanes(next_power_of_two(ty.lanes))
        loaded = b.load(wide, address, access.part(0, wide))
        if shapes.is_register_type(ty):
            b.extract(dest, loaded, 0)
        else:
            b.trim_vector(dest, loaded)


def _pack_compare_and_swap(b: AMDGPUBuilder, instr: Instr) -> None:
    address, expected, new = instr.uses
    pair = b.merge(vector(2, new.type), [new, expected])
    b.emit(op.G_AMDGPU_ATOMIC_CMPXCHG, instr.defs, (address, pair), memory=instr.memory)
