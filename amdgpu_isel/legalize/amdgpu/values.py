"""Rules for constants, phis, branches, selects, compares, casts and pointer arithmetic."""

from __future__ import annotations

from amdgpu_isel.legalize import predicates as when
from amdgpu_isel.legalize.amdgpu import shapes
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.types import (
    Type,
    p3,
    p5,
    p7,
    p8,
    p9,
    s1,
    s16,
    s32,
    s64,
    s128,
    scalar,
    v2s16,
    v2s32,
    v4s16,
    vector,
)
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

# A boolean is s1 in a lane mask, and s32 once bank selection has put it in SCC.
_BOOLEANS = (s1, s32)


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    _values(rules, subtarget, options)
    _conditions(rules, subtarget, options)
    _casts(rules, subtarget)
    _pointers(rules)


def _values(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    constant = rules.on(op.G_CONSTANT).legal_for([s1, s16, s32, s64]).legal_if(when.is_pointer(0))
    constant.clamp_scalar(0, s32, s64).widen_scalar_to_next_pow2(0)

    opaque = rules.on(op.G_IMPLICIT_DEF, op.G_FREEZE, op.G_CONSTANT_FOLD_BARRIER)
    opaque.legal_if(when.type_satisfies(0, shapes.is_class_type)).legal_for([s1, s16])
    opaque.clamp_elements(0, vector(16, s32), vector(32, s32))
    opaque.more_elements_if(shapes.is_small_odd_vector(0), shapes.one_more_element(0))
    opaque.clamp_scalar_or_element(0, s32, scalar(shapes.MAX_REGISTER_BITS))
    opaque.widen_scalar_to_next_pow2(0, 32).scalarize(0)

    phi = rules.on(op.G_PHI).legal_for([s1, s16, s32, s64, s128, scalar(256), v2s16, v4s16])
    phi.legal_for([*shapes.S32_VECTORS, *shapes.S64_VECTORS]).legal_if(when.is_pointer(0))
    phi.clamp_scalar(0, s16, scalar(256)).widen_scalar_to_next_pow2(0, 32)
    phi.max_elements(0, vector(16, s32))
    if not options.like_llc:  # halves stay packed
        phi.max_elements(0, v2s16)
    phi.more_elements_if(shapes.is_small_odd_vector(0), shapes.one_more_element(0)).scalarize(0)


def _conditions(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    rules.on(op.G_BR).legal()
    rules.on(op.G_BRCOND).legal_for(_BOOLEANS)

    compare = rules.on(op.G_ICMP).legal_for_product(_BOOLEANS, [s32, s64])
    if subtarget.has("16-bit-insts"):
        compare.legal_for([(s1, s16)])
    compare.widen_scalar_to_next_pow2(1).clamp_scalar(1, s32, s64).scalarize(0)
    compare.legal_if(when.all_of(when.type_is(0, *_BOOLEANS), when.is_pointer(1)))

    pairs = (v2s32, vector(2, p3), vector(2, p5))
    select = rules.on(op.G_SELECT).legal_for_product(
        [s16, s32, s64, v2s16, v4s16, *pairs], _BOOLEANS
    )
    select.legal_if(when.all_of(when.is_pointer(0), when.type_is(1, *_BOOLEANS)))
    select.clamp_scalar(0, s16, s64).scalarize(1)
    select.more_elements_if(shapes.is_small_odd_vector(0), shapes.one_more_element(0))
    if not options.like_llc:  # halves stay packed
        select.max_elements(0, v4s16)
    select.scalarize_if(shapes.is_odd_vector(0), 0)
    for pair in pairs:
        select.max_elements(0, pair)
    select.scalarize(0).widen_scalar_to_next_pow2(0)


def _casts(rules: RuleSet, subtarget: Subtarget) -> None:
    def has_usable_elements(ty: Type) -> bool:
        return ty.element is s16 or ty.element.bits >= 32

    # Other vectors are left for their users to combine with: splitting them would never end.
    truncate = rules.on(op.G_TRUNC).legal_for([(v2s16, v2s32)]).max_elements(0, v2s16)
    truncate.scalarize_if(when.type_satisfies(0, has_usable_elements), 0).legal()

    extend = rules.on(op.G_ANYEXT, op.G_ZEXT, op.G_SEXT)
    extend.legal_for_product([s16, s32, s64], [s1, s16, s32]).scalarize(0)
    extend.clamp_scalar(0, s32, s64).widen_scalar_to_next_pow2(1, 32)

    true16 = subtarget.has("use-real-true16")
    bitcast = rules.on(op.G_BITCAST)
    bitcast.legal_if(lambda query: all(shapes.is_class_type(ty, true16) for ty in query.types))
    bitcast.lower()


def _pointers(rules: RuleSet) -> None:
    add = rules.on(op.G_PTR_ADD).unsupported_for([p7, p8, p9])
    add.legal_if(when.all_of(when.is_pointer(0), when.same_size(0, 1)))
    add.scalarize(0).scalar_same_size_as(1, 0)

    mask = rules.on(op.G_PTRMASK)
    mask.legal_if(when.all_of(when.same_size(0, 1), when.type_is(1, s32, s64)))
    mask.scalar_same_size_as(1, 0).scalarize(0)

    for opcode, integer, pointer in ((op.G_INTTOPTR, 1, 0), (op.G_PTRTOINT, 0, 1)):
        cast = rules.on(opcode).scalarize(0).legal_if(when.same_size(0, 1))
        cast.scalar_same_size_as(integer, pointer)
