"""Rules for building vectors and wide scalars, and for taking them apart."""

from __future__ import annotations

from amdgpu_isel.analysis.values import defined_by
from amdgpu_isel.legalize import mutations as to
from amdgpu_isel.legalize import predicates as when
from amdgpu_isel.legalize.actions.vectors import REDUCTIONS, access_element, constant_index
from amdgpu_isel.legalize.amdgpu import shapes
from amdgpu_isel.legalize.legalizer import Legalizer
from amdgpu_isel.legalize.query import Predicate, Query
from amdgpu_isel.legalize.rules import Rules, RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.types import Type, s16, s32, s64, scalar, v2s16, v2s64, vector
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    true16 = subtarget.has("use-real-true16")

    def fits_registers(query: Query) -> bool:
        return all(shapes.is_register_type(ty, true16) for ty in query.types)

    _build_vector(rules, subtarget)
    concat = rules.on(op.G_CONCAT_VECTORS).legal_if(fits_registers)
    concat.max_elements(0, vector(32, s32)).max_elements(1, v2s16).max_elements(0, vector(64, s16))
    _merge_or_unmerge(rules.on(op.G_MERGE_VALUES), fits_registers, whole=0, part=1)
    _merge_or_unmerge(rules.on(op.G_UNMERGE_VALUES), fits_registers, whole=1, part=0)
    _bit_range(rules.on(op.G_INSERT), whole=0, part=1)
    _bit_range(rules.on(op.G_EXTRACT), whole=1, part=0)
    _element_access(rules.on(op.G_INSERT_VECTOR_ELT), whole=0, part=1)
    _element_access(rules.on(op.G_EXTRACT_VECTOR_ELT), whole=1, part=0)
    lowered = (op.G_SHUFFLE_VECTOR, op.G_EXTRACT_SUBVECTOR, op.G_INSERT_SUBVECTOR, *REDUCTIONS)
    rules.on(*lowered).lower()


def _build_vector(rules: RuleSet, subtarget: Subtarget) -> None:
    build = rules.on(op.G_BUILD_VECTOR).legal_for([*shapes.S32_VECTORS, *shapes.S64_VECTORS])
    build.clamp_elements(0, vector(16, s32), vector(32, s32))
    build.clamp_elements(0, v2s64, vector(16, s64))
    build.fewer_elements_if(shapes.is_wide_vector_of_s16(0), to.change_to(0, v2s16))
    build.more_elements_if(shapes.lacks_register_class(0), shapes.to_next_register_class(0))
    truncating = rules.on(op.G_BUILD_VECTOR_TRUNC)
    if subtarget.has("scalar-pack"):
        build.min_scalar_or_element(0, s16)
        truncating.legal_for([v2s16])
    else:
        build.custom_for([v2s16], _pack_halves).min_scalar_or_element(0, s32)
        truncating.custom_for([v2s16], _pack_halves)
    build.legal_if(when.type_satisfies(0, shapes.is_register_type))
    truncating.lower()


def _pack_halves(b: Legalizer, instr: Instr) -> None:
    halves = [use if use.type is s16 else b.build(op.G_TRUNC, s16, use) for use in instr.uses]
    if not b.like_llc and defined_by(op.G_IMPLICIT_DEF, instr.uses[1]):
        b.cast(instr.defs[0], b.build(op.G_ANYEXT, s32, halves[0]))
    else:
        b.cast(instr.defs[0], b.merge(s32, halves))


def _merge_or_unmerge(rules: Rules, fits_registers: Predicate, whole: int, part: int) -> None:
    def has_strange_elements(ty: Type) -> bool:
        bits = ty.element.bits
        return ty.is_vector and not (8 <= bits <= 512 and when.is_power_of_two(bits))

    rules.legal_if(fits_registers).lower_if(when.type_satisfies(whole, lambda ty: ty.bits == 32))
    rules.min_scalar(part, s16).widen_scalar_to_next_pow2(part, 16)
    rules.more_elements_if(shapes.is_small_odd_vector(whole), shapes.one_more_element(whole))
    is_long = when.all_of(when.type_is(0, s16), when.element_is(1, s16))
    rules.fewer_elements_if(is_long, to.change_to(1, v2s16))
    rules.clamp_scalar(part, s32, scalar(512))
    # Whatever is left is for the artifact combiner alone, which sees from these that it may try.
    rules.fewer_elements_if(when.type_satisfies(part, has_strange_elements), to.to_element(0))
    rules.fewer_elements_if(when.type_satisfies(whole, has_strange_elements), to.to_element(1))
    rules.clamp_scalar(whole, s32, scalar(shapes.MAX_REGISTER_BITS))
    is_ragged = when.type_satisfies(whole, lambda ty: ty.bits % 16)
    rules.widen_scalar_if(is_ragged, to.element_to_next_pow2(whole)).scalarize(0).scalarize(1)


def _bit_range(rules: Rules, whole: int, part: int) -> None:
    def is_half_of_dword(query: Query) -> bool:
        return query.types[part] is s16 and query.types[whole].bits == 32

    def fits_subregisters(query: Query) -> bool:
        return query.types[whole].bits % 32 == query.types[part].bits % 16 == 0

    rules.lower_if(is_half_of_dword).lower_if(when.is_vector(whole)).legal_if(fits_subregisters)
    for index in (whole, part) if part == 0 else (whole,):  # an inserted part cannot grow
        too_narrow = when.element_narrower_than(index, 16)
        rules.widen_scalar_if(too_narrow, to.element_to_next_pow2(index, 16))
    rules.widen_scalar_to_next_pow2(whole, 32).lower()


def _element_access(rules: Rules, whole: int, part: int) -> None:
    def is_indexable(query: Query) -> bool:
        ty, element = query.types[whole], query.types[whole].element
        is_native = element.bits in (32, 64) and shapes.has_register_class(ty.bits)
        return is_native and query.types[2].bits == 32

    def has_wide_pointers(ty: Type) -> bool:
        return ty.element.is_pointer and ty.element.bits > 64

    def has_other_elements(ty: Type) -> bool:
        bits = ty.element.bits
        fits_words = bits % 32 == 0 or 32 % bits == 0
        return ty.bits % 32 == 0 and fits_words and not 32 <= bits <= 64

    def has_long_odd_elements(ty: Type) -> bool:
        return ty.element.bits > 64 and ty.element.bits % 32 != 0

    def with_native_elements(ty: Type) -> Type:
        element = s32 if ty.element.bits % 64 else s64
        return element.with_lanes(ty.bits // element.bits)

    rules.custom_if(is_indexable, _access_constant_index)
    rules.custom_if(when.type_satisfies(whole, has_wide_pointers), _access_as_integers)
    recast = to.change(whole, with_native_elements)
    rules.bitcast_if(when.type_satisfies(whole, has_other_elements), recast)
    rules.lower_if(when.type_satisfies(whole, has_long_odd_elements))
    rules.clamp_scalar(part, s32, s64).clamp_scalar(2, s32, s32)
    rules.max_elements(whole, vector(32, s32))
    rules.more_elements_if(shapes.lacks_register_class(whole), shapes.to_next_register_class(whole))
    rules.lower()


def _access_constant_index(b: Legalizer, instr: Instr) -> None:
    """An access with a variable element index is legal."""
    source, position = instr.uses[0], constant_index(instr.uses[-1])
    if position is None:
        return
    if position >= source.type.lanes:
        b.undef(instr.defs[0])
    else:
        take_apart = b.unmerge if instr.opcode is op.G_EXTRACT_VECTOR_ELT else b.split
        access_element(b, instr, position, take_apart(source.type.element, source))


def _access_as_integers(b: Legalizer, instr: Instr) -> None:
    (dest,), (*pointers, number) = instr.defs, instr.uses
    element = scalar(dest.type.element.bits)
    integers = [b.cast(each.type.with_element(element), each) for each in pointers]
    b.cast(dest, b.build(instr.opcode, dest.type.with_element(element), *integers, number))
