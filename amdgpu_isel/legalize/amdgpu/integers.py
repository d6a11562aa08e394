"""Rules for integer arithmetic, bit operations and shifts."""

from __future__ import annotations

from amdgpu_isel.legalize import mutations as to
from amdgpu_isel.legalize import predicates as when
from amdgpu_isel.legalize.actions import fixed_point
from amdgpu_isel.legalize.amdgpu import shapes
from amdgpu_isel.legalize.amdgpu.multiply import multiply_with_mads
from amdgpu_isel.legalize.legalizer import Legalizer
from amdgpu_isel.legalize.query import Query
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.types import s1, s8, s16, s32, s64, v2s16, v2s32, v4s16, vector
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    _arithmetic(rules, subtarget, options)
    _saturating(rules, subtarget)
    _bit_operations(rules, subtarget)
    _bit_counts(rules)
    _shifts(rules, subtarget)


def _arithmetic(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    types, least, is_packed = *shapes.alu_types(subtarget), subtarget.has("vop3p")

    add = rules.on(op.G_ADD, op.G_SUB).legal_for(types)
    if subtarget.has("lshl-add-u64-inst") and not options.like_llc:
        add.legal_if(lambda query: query.opcode is op.G_ADD and query.types[0] is s64)
    multiply = rules.on(op.G_MUL).legal_for(types)
    for each, feature in ((add, "scalar-add-64"), (multiply, "scalar-mul-64")):
        if subtarget.has(feature):
            each.legal_for([s64])
        if is_packed:
            each.max_elements_strict(0, v2s16)
        each.scalarize(0).min_scalar(0, least).widen_scalar_to_next_multiple(0, 32)
    add.max_scalar(0, s32)
    if subtarget.has("mad-u64-u32"):
        multiply.custom(multiply_with_mads)
    multiply.max_scalar(0, s32)

    high = rules.on(op.G_UMULH, op.G_SMULH).legal_for([s32]).max_scalar(0, s32)
    if is_packed:
        high.max_elements(0, vector(2, s8)).lower_for([vector(2, s8)])
    high.scalarize(0).lower()

    carrying = rules.on(op.G_UADDO, op.G_USUBO, op.G_UADDE, op.G_USUBE, op.G_SADDE, op.G_SSUBE)
    carrying.legal_for_product([s32], [s1, s32]).clamp_scalar(0, s32, s32).scalarize(0)
    rules.on(op.G_SADDO, op.G_SSUBO, op.G_SCMP, op.G_UCMP, op.G_ABDS, op.G_ABDU).lower()
    rules.on(*fixed_point.PRODUCTS, *fixed_point.QUOTIENTS).lower()
    rules.on(op.G_SMULO, op.G_UMULO).scalarize(0).min_scalar(0, s32).lower()

    extremes = rules.on(op.G_SMIN, op.G_SMAX, op.G_UMIN, op.G_UMAX)
    if subtarget.has("vector-arithmetic-64"):
        extremes.legal_for([s64])
    for each in extremes, rules.on(op.G_ABS):
        each.legal_for(types)
        if is_packed:
            each.max_elements(0, v2s16)
        each.min_scalar(0, least).widen_scalar_to_next_pow2(0).scalarize(0).lower()


def _saturating(rules: RuleSet, subtarget: Subtarget) -> None:
    """Where these are legal, they use the clamp modifier."""
    types, least = shapes.alu_types(subtarget)
    rules.on(op.G_SSHLSAT, op.G_USHLSAT).min_scalar(0, least).scalarize(0).lower()
    if subtarget.has("vop3p") and subtarget.has("add-no-carry-insts"):
        clamped = rules.on(op.G_UADDSAT, op.G_USUBSAT, op.G_SADDSAT, op.G_SSUBSAT).legal_for(types)
        clamped.min_scalar_or_element(0, s16).max_elements_strict(0, v2s16).scalarize(0)
        clamped.widen_scalar_to_next_pow2(0, 32).lower()
        return
    rules.on(op.G_SADDSAT, op.G_SSUBSAT).min_scalar(0, least).scalarize(0).lower()
    unsigned = rules.on(op.G_UADDSAT, op.G_USUBSAT).min_scalar(0, least).scalarize(0)
    if subtarget.has("int-clamp-insts"):
        unsigned.legal_for(types).widen_scalar_to_next_pow2(0, 16)
    unsigned.lower()


def _bit_operations(rules: RuleSet, subtarget: Subtarget) -> None:
    # 64 bits are legal on the SALU only; bank selection splits the rest.
    logic = rules.on(op.G_AND, op.G_OR, op.G_XOR)
    logic.legal_for([s1, s16, s32, s64, v2s16, v4s16, v2s32]).clamp_scalar(0, s32, s64)
    logic.more_elements_if(shapes.is_small_odd_vector(0), shapes.one_more_element(0))
    is_long = when.all_of(shapes.vector_wider_than(0, 64), when.element_narrower_than(0, 64))
    logic.fewer_elements_if(is_long, shapes.to_64_bit_vectors(0))
    logic.widen_scalar_to_next_pow2(0).scalarize(0)

    reverse = rules.on(op.G_BITREVERSE).legal_for([s32, s64]).clamp_scalar(0, s32, s64)
    reverse.scalarize(0).widen_scalar_to_next_pow2(0)

    swap = rules.on(op.G_BSWAP).legal_for([s32])
    if subtarget.has("16-bit-insts"):
        swap.legal_for([s16, v2s16]).max_elements_strict(0, v2s16)
    else:
        swap.lower_if(when.scalar_narrower_than(0, 32))
    swap.widen_scalar_to_next_pow2(0).clamp_scalar(0, s16, s32).scalarize(0)

    field = rules.on(op.G_SBFX, op.G_UBFX).legal_for_product([s32, s64], [s32])
    field.clamp_scalar(1, s32, s32).clamp_scalar(0, s32, s64)
    field.widen_scalar_to_next_pow2(0).scalarize(0)

    extend = rules.on(op.G_SEXT_INREG).legal_for([s32, s64])
    if subtarget.has("vop3p"):
        extend.lower_for([v2s16]).max_elements_strict(0, v2s16)
    extend.scalarize(0).clamp_scalar(0, s32, s64).lower()


def _bit_counts(rules: RuleSet) -> None:
    native = [(s32, s32), (s32, s64)]
    ones = rules.on(op.G_CTPOP).legal_for(native).clamp_scalar(0, s32, s32)
    ones.widen_scalar_to_next_pow2(1, 32).clamp_scalar(1, s32, s64).scalarize(0)

    zeros = rules.on(op.G_CTLZ, op.G_CTTZ).custom_for(native, _count_zeros)
    leading = rules.on(op.G_CTLZ_ZERO_UNDEF).legal_for(native)
    leading.custom_if(when.scalar_narrower_than(1, 32), _count_leading_zeros_of_short)
    for each in (zeros, leading, rules.on(op.G_CTTZ_ZERO_UNDEF).legal_for(native)):
        each.scalarize(0).clamp_scalar(0, s32, s32).clamp_scalar(1, s32, s64)
        each.widen_scalar_to_next_pow2(1, 32)


def _count_zeros(b: Legalizer, instr: Instr) -> None:
    """The hardware's answer for zero is -1, which an unsigned minimum turns into the width."""
    (source,) = instr.uses
    find_bit = op.G_AMDGPU_FFBH_U32 if instr.opcode is op.G_CTLZ else op.G_AMDGPU_FFBL_B32
    position = b.build(find_bit, s32, source)
    b.build(op.G_UMIN, instr.defs[0], position, b.constant(s32, source.type.bits))


def _count_leading_zeros_of_short(b: Legalizer, instr: Instr) -> None:
    (source,) = instr.uses
    spare = b.constant(s32, 32 - source.type.bits)
    raised = b.apply(op.G_SHL, b.build(op.G_ANYEXT, s32, source), spare)
    b.resize(op.G_ZEXT, instr.defs[0], b.apply(op.G_AMDGPU_FFBH_U32, raised))


def _shifts(rules: RuleSet, subtarget: Subtarget) -> None:
    def has_short_amount(query: Query) -> bool:
        value, amount = query.types
        return value.is_scalar and value.bits <= 16 and amount.bits < 16

    least, is_packed = shapes.alu_types(subtarget)[1], subtarget.has("vop3p")
    shift = rules.on(op.G_SHL, op.G_LSHR, op.G_ASHR).legal_for_product([s32, s64], [s32])
    if is_packed:
        shift.legal_for([(v2s16, v2s16)]).max_elements(0, v2s16)
    if least is s16:
        shift.legal_for([(s16, s16)]).widen_scalar_if(has_short_amount, to.change_to(1, s16))
        shift.narrow_scalar_if(when.type_is(0, s16), to.change_to(1, s16))
    # The amount comes first, since narrowing the value does arithmetic on it.
    shift.clamp_scalar(1, s32, s32).widen_scalar_to_next_pow2(0, least.bits)
    shift.clamp_scalar(0, least, s64).scalarize(0)

    rules.on(op.G_ROTL, op.G_ROTR).scalarize(0).lower()
    right = rules.on(op.G_FSHR).legal_for([(s32, s32)]).max_elements_strict(0, v2s16)
    for funnel in (right, rules.on(op.G_FSHL)):
        if is_packed:
            funnel.lower_for([(v2s16, v2s16)]).max_elements_strict(0, v2s16)
        funnel.scalarize(0).lower()
