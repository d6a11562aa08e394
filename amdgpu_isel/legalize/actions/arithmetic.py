"""Actions on integer arithmetic, with carries, overflow and saturation."""

from __future__ import annotations

from functools import partial, reduce

from amdgpu_isel.legalize.actions.elementwise import widen_operands
from amdgpu_isel.legalize.actions.tables import lowers, narrows, widens
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.mutations import round_up
from amdgpu_isel.legalize.parts import put_together, sign_bit, take_apart
from amdgpu_isel.legalize.query import require
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type, s1, scalar

_CARRYING = (
    *(op.G_UADDO, op.G_SADDO, op.G_UADDE, op.G_SADDE),
    *(op.G_USUBO, op.G_SSUBO, op.G_USUBE, op.G_SSUBE),
)
_SATURATING = (op.G_UADDSAT, op.G_SADDSAT, op.G_USUBSAT, op.G_SSUBSAT)
_SATURATING_SHIFTS = (op.G_USHLSAT, op.G_SSHLSAT)
_ADDITIONS = frozenset((op.G_ADD, *_CARRYING[:4], *_SATURATING[:2]))
_SIGNED = frozenset(
    (*_CARRYING[1::2], *_SATURATING[1::2], op.G_SSHLSAT, op.G_SMULO, op.G_SMULH, op.G_SDIVREM)
)
_MIN_MAX_TESTS = {op.G_SMIN: "slt", op.G_SMAX: "sgt", op.G_UMIN: "ult", op.G_UMAX: "ugt"}


def _extension(instr: Instr) -> Opcode:
    return op.G_SEXT if instr.opcode in _SIGNED else op.G_ZEXT


def _right_shift(instr: Instr) -> Opcode:
    return op.G_ASHR if instr.opcode in _SIGNED else op.G_LSHR


def _plain(instr: Instr) -> Opcode:
    return op.G_ADD if instr.opcode in _ADDITIONS else op.G_SUB


def _with_carry_in(instr: Instr) -> Opcode:
    return op.G_UADDE if instr.opcode in _ADDITIONS else op.G_USUBE


@widens(*_CARRYING)
def widen_carrying(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    """It overflows when the exact result does not survive truncation."""
    if index == 1:
        widen_operands(b, instr, index, ty, op.G_ZEXT)
        return
    (dest, overflow), extend = instr.defs, _extension(instr)
    sources = [b.build(extend, ty, use) for use in instr.uses[:2]]
    if carry := instr.uses[2:]:
        exact = b.emit(_with_carry_in(instr), (ty, overflow.type), sources + carry).defs[0]
    else:
        exact = b.apply(_plain(instr), *sources)
    b.icmp("ne", exact, b.build(extend, ty, b.build(op.G_TRUNC, dest.type, exact)), overflow)
    b.build(op.G_TRUNC, dest, exact)


@narrows(op.G_ADD, op.G_SUB, *_CARRYING)
def narrow_to_carry_chain(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest, *overflow), (left, right, *carry) = instr.defs, instr.uses
    require(index == 0 and dest.type.is_scalar)
    is_add = instr.opcode in _ADDITIONS
    carry_type = overflow[0].type if overflow else s1
    parts = []
    pairs = [*zip(take_apart(b, ty, left), take_apart(b, ty, right), strict=True)]
    for pair in pairs:
        is_top = pair is pairs[-1]
        if not carry:
            opcode = op.G_UADDO if is_add else op.G_USUBO
        elif is_top and instr.opcode in _SIGNED:
            opcode = op.G_SADDE if is_add else op.G_SSUBE
        else:
            opcode = _with_carry_in(instr)
        carry_out = overflow[0] if is_top and overflow else carry_type
        part, *carry = b.emit(opcode, (pair[0].type, carry_out), (*pair, *carry)).defs
        parts.append(part)
    put_together(b, dest, parts)


@lowers(op.G_SADDO, op.G_SSUBO)
def signed_overflow_by_compares(b: ActionBuilder, instr: Instr) -> None:
    """Without overflow, the result falls below `left` just when `right` should take it there."""
    (dest, overflow), (left, right) = instr.defs, instr.uses
    result = b.build(_plain(instr), b.function.new_register(dest.type), left, right)
    zero = b.constant(dest.type, 0)
    fell = b.icmp("slt", result, left, overflow.type)
    should_fall = b.icmp("slt" if instr.opcode is op.G_SADDO else "sgt", right, zero, overflow.type)
    b.build(op.G_XOR, overflow, should_fall, fell)
    b.copy(dest, result)


@lowers(op.G_UADDO, op.G_USUBO, op.G_UADDE, op.G_USUBE)
def carry_by_compares(b: ActionBuilder, instr: Instr) -> None:
    (dest, carry_out), (left, right, *carry_in) = instr.defs, instr.uses
    is_add = instr.opcode in _ADDITIONS
    result = before_carry = b.apply(_plain(instr), left, right)
    carry = b.icmp("ult", result if is_add else left, right, carry_out.type)
    if carry_in:
        result = b.apply(_plain(instr), result, b.resize(op.G_ZEXT, dest.type, carry_in[0]))
        edge = result if is_add else before_carry
        at_edge = b.icmp("eq", edge, b.constant(dest.type, 0), carry_out.type)
        carry = b.apply(op.G_OR, carry, b.apply(op.G_AND, at_edge, carry_in[0]))
    b.copy(carry_out, carry)
    b.copy(dest, result)


@lowers(op.G_SADDE, op.G_SSUBE)
def signed_overflow_by_signs(b: ActionBuilder, instr: Instr) -> None:
    (dest, overflow), (left, right, carry) = instr.defs, instr.uses
    before_carry = b.apply(_plain(instr), left, right)
    b.build(_plain(instr), dest, before_carry, b.resize(op.G_ZEXT, dest.type, carry))
    other = b.apply(op.G_XOR, right, dest if instr.opcode is op.G_SADDE else left)
    wrong_sign = b.apply(op.G_AND, b.apply(op.G_XOR, left, dest), other)
    b.icmp("slt", wrong_sign, b.constant(dest.type, 0), overflow)


@widens(*_SATURATING, *_SATURATING_SHIFTS)
def widen_saturating(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    """At the top of the wide type, it saturates as it did."""
    if index == 1:
        widen_operands(b, instr, index, ty, op.G_ZEXT)
        return
    (dest,), (left, right) = instr.defs, instr.uses
    is_shift = instr.opcode in _SATURATING_SHIFTS
    left = b.build(op.G_ANYEXT, ty, left)
    right = b.resize(op.G_ZEXT if is_shift else op.G_ANYEXT, ty, right)
    spare = b.constant(ty, ty.element.bits - dest.type.element.bits)
    left = b.apply(op.G_SHL, left, spare)
    right = right if is_shift else b.apply(op.G_SHL, right, spare)
    wide = b.apply(instr.opcode, left, right, flags=instr.flags)
    b.build(op.G_TRUNC, dest, b.apply(_right_shift(instr), wide, spare))


@lowers(*_SATURATING)
def lower_saturating(b: ActionBuilder, instr: Instr) -> None:
    if b.rules.is_legal_or_custom(op.G_UMIN, instr.defs[0].type):
        b.build(_plain(instr), instr.defs[0], instr.uses[0], _clamped_operand(b, instr))
    else:
        _saturate_on_overflow(b, instr)


def _clamped_operand(b: ActionBuilder, instr: Instr) -> VReg:
    """The second operand, limited to what the first leaves room for."""
    (left, right), is_add = instr.uses, instr.opcode in _ADDITIONS
    if instr.opcode not in _SIGNED:
        return b.apply(op.G_UMIN, b.invert(left) if is_add else left, right)
    ty = left.type
    most, least = b.constant(ty, sign_bit(ty) - 1), b.constant(ty, sign_bit(ty))
    pivot = b.constant(ty, 0 if is_add else -1)
    if is_add:
        high = b.apply(op.G_SUB, most, b.apply(op.G_SMAX, left, pivot))
        low = b.apply(op.G_SUB, least, b.apply(op.G_SMIN, left, pivot))
    else:
        low = b.apply(op.G_SUB, b.apply(op.G_SMAX, left, pivot), most)
        high = b.apply(op.G_SUB, b.apply(op.G_SMIN, left, pivot), least)
    return b.apply(op.G_SMIN, b.apply(op.G_SMAX, low, right), high)


def _saturate_on_overflow(b: ActionBuilder, instr: Instr) -> None:
    (dest,), ty = instr.defs, instr.defs[0].type
    checked = (op.G_UADDO, op.G_SADDO, op.G_USUBO, op.G_SSUBO)[_SATURATING.index(instr.opcode)]
    wrapped, overflow = b.emit(checked, (ty, ty.with_element(s1)), instr.uses).defs
    if instr.opcode in _SIGNED:
        wrong_sign = b.apply_constant(op.G_ASHR, wrapped, ty.element.bits - 1)
        limit = b.apply_constant(op.G_ADD, wrong_sign, sign_bit(ty))
    else:
        limit = b.constant(ty, -1 if instr.opcode in _ADDITIONS else 0)
    b.select(overflow, limit, wrapped, dest)


@lowers(*_SATURATING_SHIFTS)
def lower_saturating_shift(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (value, amount), ty = instr.defs, instr.uses, instr.defs[0].type
    shifted = b.apply(op.G_SHL, value, amount)
    restored = b.apply(_right_shift(instr), shifted, amount)
    if instr.opcode in _SIGNED:
        least, most = b.constant(ty, sign_bit(ty)), b.constant(ty, sign_bit(ty) - 1)
        limit = b.select(b.icmp("slt", value, b.constant(ty, 0)), least, most)
    else:
        limit = b.constant(ty, -1)
    b.select(b.icmp("ne", value, restored), limit, shifted, dest)


@widens(op.G_UMULO, op.G_SMULO)
def widen_checked_multiply(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    if index == 1:
        widen_operands(b, instr, index, ty, op.G_ZEXT)
        return
    (dest, overflow), bits = instr.defs, instr.defs[0].type.element.bits
    sources = [b.build(_extension(instr), ty, use) for use in instr.uses]
    if ty.element.bits >= 2 * bits:
        product, wide_overflow = b.apply(op.G_MUL, *sources), None
    else:
        product, wide_overflow = b.emit(instr.opcode, (ty, overflow.type), sources).defs
    b.build(op.G_TRUNC, dest, product)
    if instr.opcode in _SIGNED:
        kept = b.apply(op.G_SEXT_INREG, product, bits)
    else:
        kept = b.apply_constant(op.G_AND, product, (1 << bits) - 1)
    if wide_overflow is None:
        b.icmp("ne", product, kept, overflow)
    else:
        b.build(op.G_OR, overflow, wide_overflow, b.icmp("ne", product, kept, overflow.type))


@lowers(op.G_UMULO, op.G_SMULO)
def overflow_by_high_half(b: ActionBuilder, instr: Instr) -> None:
    (dest, overflow), is_signed = instr.defs, instr.opcode in _SIGNED
    high = b.apply(op.G_SMULH if is_signed else op.G_UMULH, *instr.uses)
    expected = b.constant(dest.type, 0)
    b.emit_fresh(op.G_MUL, (dest,), instr.uses)
    if is_signed:
        expected = b.apply_constant(op.G_ASHR, dest, dest.type.element.bits - 1)
    b.icmp("ne", high, expected, overflow)


@narrows(op.G_UMULO, op.G_SMULO)
def narrow_checked_multiply(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(index == 0 and instr.defs[0].type.is_scalar)
    (dest, overflow), bits = instr.defs, instr.defs[0].type.bits
    sources = [b.build(_extension(instr), scalar(2 * bits), use) for use in instr.uses]
    product = b.function.new_register(scalar(2 * bits))
    _multiply_by_parts(b, product, sources, ty)
    b.build(op.G_TRUNC, dest, product)
    b.icmp("ne", product, b.build(_extension(instr), product.type, dest), overflow)


@widens(op.G_UMULH, op.G_SMULH)
def widen_high_multiply(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    """With one factor at the top of the wide type, the high half starts where it did."""
    (dest,) = instr.defs
    left, right = (b.build(_extension(instr), ty, use) for use in instr.uses)
    raised = b.apply_constant(op.G_SHL, left, ty.element.bits - dest.type.element.bits)
    b.build(op.G_TRUNC, dest, b.apply(instr.opcode, raised, right))


@lowers(op.G_UMULH, op.G_SMULH)
def high_half_of_wide_product(b: ActionBuilder, instr: Instr) -> None:
    (dest,), bits = instr.defs, instr.defs[0].type.element.bits
    wide = dest.type.with_element(scalar(2 * bits))
    product = b.apply(op.G_MUL, *(b.build(_extension(instr), wide, use) for use in instr.uses))
    b.build(op.G_TRUNC, dest, b.apply_constant(_right_shift(instr), product, bits))


@narrows(op.G_MUL)
def narrow_multiply(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(instr.defs[0].type.is_scalar)
    _multiply_by_parts(b, instr.defs[0], instr.uses, ty)


def _multiply_by_parts(b: ActionBuilder, dest: VReg, sources: list[VReg], ty: Type) -> None:
    whole = scalar(round_up(dest.type.bits, ty.bits))
    if whole is not dest.type:
        sources = [b.build(op.G_ANYEXT, whole, source) for source in sources]
    left, right = (b.split(ty, source) for source in sources)
    digits = _long_multiply(b, left, right, len(left))
    if whole is dest.type:
        b.merge(dest, digits)
    else:
        b.build(op.G_TRUNC, dest, b.merge(whole, digits))


@narrows(op.G_UMULH, op.G_SMULH)
def narrow_high_multiply(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    (dest,), (left, right), bits = instr.defs, instr.uses, instr.defs[0].type.bits
    require(dest.type.is_scalar)
    if bits % ty.bits:
        widen_high_multiply(b, instr, index, scalar(round_up(bits, ty.bits)))
        return
    count = bits // ty.bits
    digits = _long_multiply(b, b.split(ty, left), b.split(ty, right), 2 * count)[count:]
    if instr.opcode is op.G_UMULH:
        b.merge(dest, digits)
        return
    # Read as unsigned, a negative factor adds the other one to the high half.
    excess = [
        b.apply(op.G_AND, b.apply_constant(op.G_ASHR, factor, bits - 1), other)
        for factor, other in ((left, right), (right, left))
    ]
    b.build(op.G_SUB, dest, b.merge(dest.type, digits), b.apply(op.G_ADD, *excess))


def _long_multiply(b: ActionBuilder, left: list[VReg], right: list[VReg], count: int) -> list[VReg]:
    """The lowest `count` digits of a product, column by column."""
    ty = left[0].type

    def products(opcode: Opcode, column: int) -> list[VReg]:
        rows = range(max(column + 1 - len(left), 0), min(column + 1, len(right)))
        return [b.apply(opcode, left[column - row], right[row]) for row in rows]

    digits = products(op.G_MUL, 0)
    carries: list[VReg] = []
    for column in range(1, count):
        terms = products(op.G_MUL, column) + products(op.G_UMULH, column - 1) + carries
        if column == count - 1:
            return [*digits, reduce(partial(b.apply, op.G_ADD), terms)]
        total, carries = terms[0], []
        for term in terms[1:]:
            total, carry = b.emit(op.G_UADDO, (ty, s1), (total, term)).defs
            carry = b.resize(op.G_ZEXT, ty, carry)
            carries = [b.apply(op.G_ADD, *carries, carry) if carries else carry]
        digits.append(total)
    return digits


@lowers(op.G_SREM, op.G_UREM)
def remainder_from_quotient(b: ActionBuilder, instr: Instr) -> None:
    dividend, divisor = instr.uses
    quotient = b.apply(op.G_SDIV if instr.opcode is op.G_SREM else op.G_UDIV, dividend, divisor)
    b.build(op.G_SUB, instr.defs[0], dividend, b.apply(op.G_MUL, quotient, divisor))


@lowers(op.G_SDIVREM, op.G_UDIVREM)
def separate_divrem(b: ActionBuilder, instr: Instr) -> None:
    opcodes = (op.G_SDIV, op.G_SREM) if instr.opcode in _SIGNED else (op.G_UDIV, op.G_UREM)
    for opcode, dest in zip(opcodes, instr.defs, strict=True):
        b.build(opcode, dest, *instr.uses)


@lowers(*_MIN_MAX_TESTS)
def min_max_by_select(b: ActionBuilder, instr: Instr) -> None:
    left, right = instr.uses
    b.select(b.icmp(_MIN_MAX_TESTS[instr.opcode], left, right), left, right, instr.defs[0])


@lowers(op.G_ABS)
def abs_by_sign_mask(b: ActionBuilder, instr: Instr) -> None:
    (value,) = instr.uses
    sign = b.apply_constant(op.G_ASHR, value, value.type.element.bits - 1)
    b.build(op.G_XOR, instr.defs[0], b.apply(op.G_ADD, value, sign), sign)


@lowers(op.G_ABDS, op.G_ABDU)
def distance_by_min_max(b: ActionBuilder, instr: Instr) -> None:
    ends = (op.G_SMAX, op.G_SMIN) if instr.opcode is op.G_ABDS else (op.G_UMAX, op.G_UMIN)
    b.build(op.G_SUB, instr.defs[0], *(b.apply(end, *instr.uses) for end in ends))
