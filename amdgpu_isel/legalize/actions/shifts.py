"""Actions on shifts, funnel shifts and rotates."""

from __future__ import annotations

from amdgpu_isel.analysis.folding import constant_elements
from amdgpu_isel.analysis.values import constant_of, source_of
from amdgpu_isel.legalize.actions.tables import lowers, narrow_after_widening, narrows
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.legalize.predicates import is_power_of_two
from amdgpu_isel.legalize.query import Action, require
from amdgpu_isel.mir import flags
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type, scalar

_Halves = tuple[VReg, VReg]


@narrows(op.G_SHL, op.G_LSHR, op.G_ASHR)
def narrow_shift(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    """It goes to halves, whatever `ty` is; the rules then narrow those in turn."""
    (dest,), (value, amount) = instr.defs, instr.uses
    if index == 1:
        require(dest.type.element.bits <= 1 << ty.element.bits)
        b.convert_use(instr, 1, op.G_TRUNC, ty)
        return
    require(dest.type.is_scalar)
    if dest.type.bits % 2:
        narrow_after_widening(b, instr, scalar(dest.type.bits + 1), ty)
        return
    count = constant_of(amount)
    if count is None:
        halves = _shift_halves(b, instr.opcode, value, _roomy(b, amount, dest.type))
    else:
        count %= 1 << amount.type.bits
        amount_type = _roomy_type(amount.type, dest.type)
        halves = _shift_halves_by(b, instr.opcode, value, count, amount_type)
    b.merge(dest, halves)


@narrows(op.G_SBFX, op.G_UBFX)
def narrow_field_bounds(b: ActionBuilder, instr: Instr, index: int, ty: Type) -> None:
    require(index == 1 and instr.defs[0].type.element.bits < 1 << ty.element.bits)
    for position in (1, 2):
        b.convert_use(instr, position, op.G_TRUNC, ty)


def _roomy_type(amount: Type, shifted: Type) -> Type:
    """A type for shift amounts that can hold the width of `shifted`."""
    needed = shifted.element.bits.bit_length()
    return amount if amount.element.bits >= needed else amount.with_element(scalar(needed))


def _roomy(b: ActionBuilder, amount: VReg, shifted: Type) -> VReg:
    ty = _roomy_type(amount.type, shifted)
    return amount if ty is amount.type else b.build(op.G_ZEXT, ty, amount)


def _vacated(b: ActionBuilder, opcode: Opcode, high: VReg, amount_type: Type) -> VReg:
    """A half that has been shifted out altogether."""
    if opcode is not op.G_ASHR:
        return b.constant(high.type, 0)
    return b.apply(op.G_ASHR, high, b.constant(amount_type, high.type.bits - 1))


def _shift_halves_by(
    b: ActionBuilder, opcode: Opcode, value: VReg, count: int, amount_type: Type
) -> _Halves:
    bits = value.type.bits // 2
    low, high = b.split(scalar(bits), value)

    def shift(how: Opcode, half: VReg, by: int) -> VReg:
        return b.apply(how, half, b.constant(amount_type, by)) if by else half

    if count == 0:
        return low, high
    if count > 2 * bits:
        filler = _vacated(b, opcode, high, amount_type)
        return filler, filler
    if count >= bits:
        if opcode is op.G_SHL:
            return b.constant(low.type, 0), shift(opcode, low, count - bits)
        return shift(opcode, high, count - bits), _vacated(b, opcode, high, amount_type)
    if opcode is op.G_SHL:
        new_low = shift(opcode, low, count)
        kept, crossing = shift(opcode, high, count), shift(op.G_LSHR, low, bits - count)
        return new_low, b.apply(op.G_OR, kept, crossing)
    amount = b.constant(amount_type, count)
    kept, crossing = b.apply(op.G_LSHR, low, amount), shift(op.G_SHL, high, bits - count)
    return b.apply(op.G_OR, kept, crossing), b.apply(opcode, high, amount)


def _shift_halves(b: ActionBuilder, opcode: Opcode, value: VReg, amount: VReg) -> _Halves:
    """Work out both a shift by less than a half and one by more, and select."""
    bits = value.type.bits // 2
    width = b.constant(amount.type, bits)
    low, high = b.split(scalar(bits), value)
    excess, lack = b.apply(op.G_SUB, amount, width), b.apply(op.G_SUB, width, amount)
    zero = b.constant(amount.type, 0)
    is_short, is_zero = b.icmp("ult", amount, width), b.icmp("eq", amount, zero)

    is_left = opcode is op.G_SHL
    giving, taking = (low, high) if is_left else (high, low)
    giving_short = b.apply(opcode, giving, amount)
    from_low = b.apply(op.G_LSHR, low, lack if is_left else amount)
    from_high = b.apply(op.G_SHL, high, amount if is_left else lack)
    taking_short = b.apply(op.G_OR, from_low, from_high)
    giving_long = _vacated(b, opcode, high, amount.type)
    taking_long = b.apply(opcode, giving, excess)

    def taken() -> VReg:  # with no shift at all, `lack` is out of range
        return b.select(is_zero, taking, b.select(is_short, taking_short, taking_long))

    if is_left:
        return b.select(is_short, giving_short, giving_long), taken()
    return taken(), b.select(is_short, giving_short, giving_long)


def _never_whole_turns(amount: VReg, bits: int) -> bool:
    """Whether it is constant, and in no element a multiple of `bits`."""
    elements = constant_elements(source_of(amount))
    return elements is not None and all(
        element % (1 << amount.type.element.bits) % bits for element in elements
    )


def _negated(b: ActionBuilder, value: VReg) -> VReg:
    return b.apply(op.G_SUB, b.constant(value.type, 0), value)


@lowers(op.G_FSHL, op.G_FSHR)
def lower_funnel_shift(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (high, low, amount) = instr.defs, instr.uses
    is_left, bits = instr.opcode is op.G_FSHL, dest.type.element.bits
    if bits == 1:
        b.copy(dest, high if is_left else low)
        return
    amount = _roomy(b, amount, dest.type)
    reverse = op.G_FSHR if is_left else op.G_FSHL
    action = b.rules.action(reverse, dest.type, amount.type)
    if action in (Action.LOWER, Action.UNSUPPORTED) or not is_power_of_two(bits):
        _funnel_by_shifts(b, dest, high, low, amount, is_left)
    elif _never_whole_turns(amount, bits):
        b.build(reverse, dest, high, low, _negated(b, amount))
    else:  # a step of one, and then the complement, which is never a whole turn too far
        one = b.constant(amount.type, 1)
        stepped = b.apply(reverse, high, low, one)
        if is_left:
            high, low = b.apply(op.G_LSHR, high, one), stepped
        else:
            high, low = stepped, b.apply(op.G_SHL, low, one)
        b.build(reverse, dest, high, low, b.invert(amount))


def _funnel_by_shifts(
    b: ActionBuilder, dest: VReg, high: VReg, low: VReg, amount: VReg, is_left: bool
) -> None:
    bits = dest.type.element.bits
    one = None  # the opposite shift goes in two steps, unless it is known to be less than a turn
    if _never_whole_turns(amount, bits):
        width = b.constant(amount.type, bits)
        forward = b.apply(op.G_UREM, amount, width)
        backward = b.apply(op.G_SUB, width, forward)
    else:
        most = b.constant(amount.type, bits - 1)
        if is_power_of_two(bits):
            forward = b.apply(op.G_AND, amount, most)
            backward = b.apply(op.G_AND, b.invert(amount), most)
        else:
            forward = b.apply_constant(op.G_UREM, amount, bits)
            backward = b.apply(op.G_SUB, most, forward)
        one = b.constant(amount.type, 1)

    def shift(opcode: Opcode, value: VReg, is_forward: bool) -> VReg:
        if one and not is_forward:
            value = b.apply(opcode, value, one)
        return b.apply(opcode, value, forward if is_forward else backward)

    halves = shift(op.G_SHL, high, is_left), shift(op.G_LSHR, low, not is_left)
    b.build(op.G_OR, dest, *halves, flags=flags.DISJOINT)


@lowers(op.G_ROTL, op.G_ROTR)
def lower_rotate(b: ActionBuilder, instr: Instr) -> None:
    (dest,), (value, amount) = instr.defs, instr.uses
    is_left, bits = instr.opcode is op.G_ROTL, dest.type.element.bits
    if bits == 1:
        b.copy(dest, value)
        return
    amount = _roomy(b, amount, dest.type)
    reverse = op.G_ROTR if is_left else op.G_ROTL
    funnel, reverse_funnel = (op.G_FSHL, op.G_FSHR) if is_left else (op.G_FSHR, op.G_FSHL)

    def is_available(opcode: Opcode) -> bool:
        can_negate = is_power_of_two(bits) or opcode is funnel
        return can_negate and b.rules.is_legal_or_custom(opcode, dest.type, amount.type)

    if is_available(reverse):
        b.build(reverse, dest, value, _negated(b, amount))
    elif is_available(funnel):
        b.build(funnel, dest, value, value, amount)
    elif is_available(reverse_funnel):
        b.build(reverse_funnel, dest, value, value, _negated(b, amount))
    else:
        _rotate_by_shifts(b, dest, value, amount, is_left)


def _rotate_by_shifts(
    b: ActionBuilder, dest: VReg, value: VReg, amount: VReg, is_left: bool
) -> None:
    bits = dest.type.element.bits
    shift, unshift = (op.G_SHL, op.G_LSHR) if is_left else (op.G_LSHR, op.G_SHL)
    zero, most = b.constant(amount.type, 0), b.constant(amount.type, bits - 1)
    if is_power_of_two(bits):
        negated = b.apply(op.G_SUB, zero, amount)
        moved = b.apply(shift, value, b.apply(op.G_AND, amount, most))
        wrapped = b.apply(unshift, value, b.apply(op.G_AND, negated, most))
    else:
        forward = b.apply_constant(op.G_UREM, amount, bits)
        moved = b.apply(shift, value, forward)
        backward = b.apply(op.G_SUB, most, forward)
        wrapped = b.apply(unshift, b.apply(unshift, value, b.constant(amount.type, 1)), backward)
    # For a power of two, a whole turn leaves the value in both halves.
    b.build(op.G_OR, dest, moved, wrapped, flags=0 if is_power_of_two(bits) else flags.DISJOINT)
