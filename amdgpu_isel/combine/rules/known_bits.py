"""Operations that the known bits of their operands make needless, or simpler."""

from __future__ import annotations

from amdgpu_isel.analysis.bits import KnownBits, low_mask
from amdgpu_isel.analysis.folding import fold_compare
from amdgpu_isel.combine.combiner import Combiner, can_replace
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import SHIFTS, amount, each, k, width, x, y
from amdgpu_isel.match import G, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NSW, NUW
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.operands import int_predicate
from amdgpu_isel.mir.types import s64

rules = Combines()
combine = rules.combine


def unchanged_operand(c: Combiner, instr: Instr, x: VReg, y: VReg) -> VReg | None:
    """The operand of an AND or an OR in which the other can change no bit."""
    left, right = c.known_bits(x), c.known_bits(y)
    if instr.opcode is op.G_OR:
        left, right = ~left, ~right
    for kept, known, other in ((x, left, right), (y, right, left)):
        if known.zeros | other.ones == low_mask(known.bits) and can_replace(instr.defs[0], kept):
            return kept
    return None


(kept,) = variables("unchanged_operand")
combine(G.AND(x, y), kept, when=unchanged_operand, name="redundant_and", stages=Stage.ALWAYS)
combine(G.OR(x, y), kept, when=unchanged_operand, name="redundant_or")


def already_sign_extended(c: Combiner, instr: Instr, x: VReg, k: int) -> bool:
    return c.values.sign_bits(x) > width(instr) - k


def field_is_non_negative(c: Combiner, _: Instr, x: VReg, k: int) -> bool:
    return c.values.masked_is_zero(x, 1 << k - 1)


def field_mask(_: Combiner, instr: Instr, k: int) -> int:
    return low_mask(k)


combine(G.SEXT_INREG(x, k), x, when=already_sign_extended, name="redundant_sext_inreg")
combine(
    G.SEXT_INREG(x, k),
    G.AND(x, field_mask),
    when=field_is_non_negative,
    name="sext_inreg_to_mask",
    bonus=-1,
)


def drops_only_zeros(c: Combiner, instr: Instr, x: VReg) -> bool:
    dropped = width(instr) - instr.uses[0].type.element.bits
    return can_replace(instr.defs[0], x) and c.known_bits(x).leading_zeros >= dropped


combine(G.ZEXT(G.TRUNC(x)), x, when=drops_only_zeros, name="redundant_zext", stages=Stage.ALWAYS)


def fill(c: Combiner, instr: Instr, x: VReg, k: int) -> int | None:
    """What a shift leaves when it pushes out every bit that is not known."""
    known = c.known_bits(x)
    if instr.opcode is op.G_SHL:
        settled, value = known.trailing_zeros, 0
    elif instr.opcode is op.G_ASHR and known.is_negative:
        settled, value = known.leading_ones, -1
    else:
        settled, value = known.leading_zeros, 0
    return value if k >= known.bits - settled else None


(filled,) = variables("fill")
combine(each(SHIFTS, x, amount(k)), filled, when=fill, name="shift_leaves_nothing")


def _bounds(known: KnownBits, signed: bool) -> tuple[int, int]:
    return (known.signed_min, known.signed_max) if signed else (known.min_value, known.max_value)


def outcome(c: Combiner, instr: Instr) -> int | None:
    """1 or 0 for a compare that the known bits decide."""
    predicate, left, right = instr.uses
    second = c.known_bits(right)
    if second.is_unknown:
        return None
    first = c.known_bits(left)
    if predicate.is_equality:
        if first.ones & second.zeros or first.zeros & second.ones:
            return int(predicate.name == "ne")
        return int(predicate.name == "eq") if first.is_constant and second.is_constant else None
    low, high = _bounds(first, predicate.is_signed)
    least, most = _bounds(second, predicate.is_signed)
    extremes = {fold_compare(predicate, first.bits, *pair) for pair in ((low, most), (high, least))}
    return int(extremes.pop()) if len(extremes) == 1 else None


(decided,) = variables("outcome")
combine(G.ICMP, decided, when=outcome, name="known_compare")


def is_boolean(c: Combiner, instr: Instr, x: VReg) -> bool:
    ty = instr.defs[0].type
    resize = op.G_TRUNC if ty.bits < x.type.bits else op.G_ZEXT
    is_integer = x.type.element.is_scalar
    return is_integer and c.known_bits(x).max_value == 1 and c.can_build(resize, ty, x.type)


@combine([G.ICMP(int_predicate("eq"), x, 1), G.ICMP(int_predicate("ne"), x, 0)], when=is_boolean)
def compare_of_boolean(c: Combiner, instr: Instr, x: VReg) -> None:
    """A value that is 0 or 1 is its own test for truth."""
    c.resize(op.G_ZEXT, instr.defs[0], x)


def overflow(c: Combiner, instr: Instr, x: VReg, y: VReg) -> int | None:
    """1 or 0 for an addition or a subtraction that always or never overflows."""
    signed = instr.opcode in (op.G_SADDO, op.G_SSUBO)
    low, high = _bounds(c.known_bits(x), signed)
    least, most = _bounds(c.known_bits(y), signed)
    if instr.opcode in (op.G_USUBO, op.G_SSUBO):
        least, most = -most, -least
    floor, ceiling = _bounds(KnownBits(width(instr)), signed)
    if not c.can_build(op.G_ADD, x.type):
        return None
    if floor <= low + least and high + most <= ceiling:
        return 0
    return 1 if high + most < floor or ceiling < low + least else None


@combine(each((G.UADDO, G.SADDO, G.USUBO, G.SSUBO), x, y), when=overflow, bonus=-1)
def known_overflow(c: Combiner, instr: Instr, x: VReg, y: VReg, overflow: int) -> None:
    """Where the known bits settle the overflow, plain arithmetic will do."""
    plain = op.G_ADD if instr.opcode in (op.G_UADDO, op.G_SADDO) else op.G_SUB
    no_wrap = NSW if instr.opcode in (op.G_SADDO, op.G_SSUBO) else NUW
    c.build(plain, instr.defs[0], x, y, flags=0 if overflow else no_wrap)
    c.constant(instr.defs[1], overflow)


def narrow_product(c: Combiner, _: Instr, x: VReg, y: VReg) -> Opcode | None:
    if all(c.known_bits(factor).leading_zeros >= 32 for factor in (x, y)):
        return op.G_AMDGPU_S_MUL_U64_U32
    if all(c.values.sign_bits(factor) > 32 for factor in (x, y)):
        return op.G_AMDGPU_S_MUL_I64_I32
    return None


@combine(G.MUL[s64](x, y), when=narrow_product, stages=Stage.AFTER_LEGALIZER, bonus=-1)
def multiply_of_halves(_: Combiner, instr: Instr, narrow_product: Opcode) -> None:
    """Mark a 64-bit product of 32-bit values, which the vector unit does in one step."""
    instr.update(narrow_product)
