"""Division without dividing: by shifts, by multiplying with a reciprocal, or once for two."""

from __future__ import annotations

from amdgpu_isel.analysis.bits import low_mask
from amdgpu_isel.analysis.folding import constant_elements
from amdgpu_isel.analysis.values import are_same_value, float_splat_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import as_unsigned, each, some_users, x, y
from amdgpu_isel.match import G, root
from amdgpu_isel.match.facts import flagged
from amdgpu_isel.match.terms import Basis, question
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import ARCP, EXACT
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.types import Type, s32

rules = Combines()
combine = rules.combine


_SIGNED = (op.G_SDIV, op.G_SREM)
_QUOTIENTS = (op.G_SDIV, op.G_UDIV)
_PARTNERS = {op.G_SDIV: op.G_SREM, op.G_SREM: op.G_SDIV, op.G_UDIV: op.G_UREM, op.G_UREM: op.G_UDIV}
_DIVISIONS = [G[opcode] for opcode in _PARTNERS]


@question(Basis.ANALYSIS)
def has_one_bit_set(c: Combiner, value: VReg) -> bool:
    return c.values.is_power_of_two(value)


combine(G.UREM(x, y), G.AND(x, G.ADD(y, -1)), requires=has_one_bit_set(y), name="urem_to_mask")


class _Arithmetic:
    """Builds operations of one type, on registers and numbers."""

    def __init__(self, c: Combiner, ty: Type) -> None:
        self.c = c
        self.type = ty
        self.bits = ty.element.bits

    def apply(self, opcode: Opcode, left: VReg | int, right: VReg | int) -> VReg:
        operands = [
            self.c.constant(self.type, v) if isinstance(v, int) else v for v in (left, right)
        ]
        return self.c.build(opcode, self.type, *operands)

    def shift(self, opcode: Opcode, value: VReg, places: int, flags: int = 0) -> VReg:
        if not places:
            return value
        count = self.c.constant(self.c.shift_amount_type(self.type), places)
        return self.c.build(opcode, self.type, value, count, flags=flags)


def reciprocal(divisor: int, largest: int, bits: int) -> tuple[int, int]:
    """The least `m` and `s` with n // divisor == n * m >> bits + s, for every n to `largest`.

    With k for bits + s, `m` is 2^k / divisor rounded up: m * divisor is 2^k and some excess. Then
    n * m / 2^k passes n / divisor by n * excess / (2^k * divisor), and the next integer is at least
    1 / divisor away. So n * excess < 2^k will do, and the largest n that is so near decides.
    """
    worst = max(largest - (largest + 1) % divisor, divisor - 1)
    shift = 0
    while worst * (-(1 << bits + shift) % divisor) >> bits + shift:
        shift += 1
    return -(-(1 << bits + shift) // divisor), shift


def _trailing_zeros(value: int) -> int:
    return (value & -value).bit_length() - 1


def _unsigned_quotient(do: _Arithmetic, x: VReg, divisor: int) -> VReg:
    if divisor.bit_count() == 1:
        return do.shift(op.G_LSHR, x, _trailing_zeros(divisor))
    largest = low_mask(do.bits - do.c.known_bits(x).leading_zeros)
    factor, places = reciprocal(divisor, largest, do.bits)
    if factor >> do.bits and divisor % 2 == 0:  # with fewer bits to divide, the factor fits
        zeros = _trailing_zeros(divisor)
        x = do.shift(op.G_LSHR, x, zeros)
        factor, places = reciprocal(divisor >> zeros, largest >> zeros, do.bits)
    high = do.apply(op.G_UMULH, x, factor)
    if not factor >> do.bits:
        return do.shift(op.G_LSHR, high, places)
    # The factor's top bit stands for adding `x`. Averaging does that without overflow.
    half_gap = do.shift(op.G_LSHR, do.apply(op.G_SUB, x, high), 1)
    return do.shift(op.G_LSHR, do.apply(op.G_ADD, half_gap, high), places - 1)


def _signed_quotient(do: _Arithmetic, x: VReg, divisor: int) -> VReg:
    """Shifts round down and a division towards zero, so what is negative needs raising."""
    size = abs(divisor)
    if size.bit_count() == 1:
        if places := _trailing_zeros(size):
            sign = do.shift(op.G_ASHR, x, do.bits - 1)
            rounded = do.apply(op.G_ADD, x, do.shift(op.G_LSHR, sign, do.bits - places))
            x = do.shift(op.G_ASHR, rounded, places)
        return x if divisor > 0 else do.apply(op.G_SUB, 0, x)
    factor, places = reciprocal(size, 1 << do.bits - 1, do.bits)
    factor = factor if divisor > 0 else -factor
    high = do.apply(op.G_SMULH, x, factor)
    if to_signed(factor, do.bits) != factor:  # it was read as 2^bits nearer to the other sign
        high = do.apply(op.G_ADD if divisor > 0 else op.G_SUB, high, x)
    # The factor errs away from zero, so even a whole negative quotient has come out 1 too low.
    floor = do.shift(op.G_ASHR, high, places)
    return do.apply(op.G_ADD, floor, do.shift(op.G_LSHR, floor, do.bits - 1))


def _exact_quotient(do: _Arithmetic, x: VReg, divisor: int, signed: bool) -> VReg:
    """An odd number has an inverse modulo 2^bits, which undoes a multiplication by it."""
    zeros = _trailing_zeros(divisor)
    odd_multiple = do.shift(op.G_ASHR if signed else op.G_LSHR, x, zeros, EXACT)
    return do.apply(op.G_MUL, odd_multiple, pow(divisor >> zeros, -1, 1 << do.bits))


def _divided(c: Combiner, instr: Instr, x: VReg, divisor: int) -> VReg:
    do, signed = _Arithmetic(c, x.type), instr.opcode in _SIGNED
    divisor = divisor if signed else as_unsigned(divisor, x)
    if 16 < do.bits < 32 and c.options.beyond_llc:  # a word has an instruction for the high half
        wide = c.build(op.G_SEXT if signed else op.G_ZEXT, x.type.with_element(s32), x)
        return c.build(op.G_TRUNC, x.type, _divided(c, instr, wide, divisor))
    if instr.flags & EXACT:
        quotient = _exact_quotient(do, x, divisor, signed)
    else:
        quotient = (_signed_quotient if signed else _unsigned_quotient)(do, x, divisor)
    if instr.opcode in _QUOTIENTS:
        return quotient
    return do.apply(op.G_SUB, x, do.apply(op.G_MUL, quotient, divisor))


def divisors(_: Combiner, instr: Instr, y: VReg) -> list[int] | None:
    elements = constant_elements(y)
    return elements if elements and all(elements) else None


@combine(each(_DIVISIONS, x, y), when=divisors, stages=Stage.BEFORE_LEGALIZER)
def divide_by_constant(c: Combiner, instr: Instr, x: VReg, divisors: list[int]) -> VReg:
    """Divide by a constant with shifts, and a multiplication by its reciprocal."""
    if len(set(divisors)) == 1:
        return _divided(c, instr, x, divisors[0])
    elements = zip(c.unmerge(x.type.element, x), divisors, strict=True)
    return c.merge(instr.defs[0], [_divided(c, instr, *element) for element in elements])


def partner(_: Combiner, instr: Instr, x: VReg, y: VReg) -> Instr | None:
    """The remainder that goes with a quotient, or the other way about, in the same block."""
    for user in some_users(x):
        is_other_half = user.opcode is _PARTNERS[instr.opcode] and user.block is instr.block
        if is_other_half and user.uses[0] is x and are_same_value(user.uses[1], y):
            return user
    return None


@combine(each(_DIVISIONS, x, y), when=partner, stages=Stage.BEFORE_LEGALIZER)
def divide_once(c: Combiner, instr: Instr, partner: Instr) -> None:
    """One division gives both the quotient and the remainder."""
    first = instr if c.precedes(instr, partner) else partner
    pair = (instr, partner) if instr.opcode in _QUOTIENTS else (partner, instr)
    opcode = op.G_SDIVREM if instr.opcode in _SIGNED else op.G_UDIVREM
    c.before(first).emit(opcode, [half.defs[0] for half in pair], first.uses)
    partner.erase()


def _shares_reciprocal(division: Instr, like: Instr) -> bool:
    if division.opcode is not op.G_FDIV or division.block is not like.block:
        return False
    dividend, divisor = division.uses
    found = float_splat_of(dividend)
    is_reciprocal = found is not None and abs(found.value) == 1
    is_alike = divisor is like.uses[1] and dividend is not divisor
    return is_alike and bool(division.flags & ARCP) and not is_reciprocal


def divisions(_: Combiner, instr: Instr, y: VReg) -> list[Instr] | None:
    found = [user for user in some_users(y) if _shares_reciprocal(user, instr)]
    return found if len(found) > 1 and instr in found else None


@combine(G.FDIV(x, y), requires=flagged(root, ARCP), when=divisions, stages=Stage.BEFORE_LEGALIZER)
def share_reciprocal(c: Combiner, instr: Instr, y: VReg, divisions: list[Instr]) -> None:
    """Where that is allowed, multiply several values by one reciprocal."""
    first = instr
    for division in divisions:
        first = division if c.precedes(division, first) else first
    one = c.before(first).float_constant(y.type, 1.0)
    inverse = c.build(op.G_FDIV, y.type, one, y, flags=first.flags)
    for division in divisions:
        division.update(op.G_FMUL, uses=[division.uses[0], inverse])
