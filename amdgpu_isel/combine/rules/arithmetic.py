"""Sums, differences and products of integers."""

from __future__ import annotations

from amdgpu_isel.analysis.values import splat_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import combine
from amdgpu_isel.combine.vocabulary import (
    SCALAR,
    a,
    amount,
    b,
    buildable,
    each,
    inner,
    inner_result,
    j,
    k,
    scalar_const,
    width,
    x,
    y,
)
from amdgpu_isel.match import G, const, named, one_use
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NSW, NUW
from amdgpu_isel.mir.instr import Instr, VReg

for pattern, simpler in (
    (G.ADD(a, G.SUB(0, b)), G.SUB(a, b)),
    (G.ADD(G.SUB(a, x), G.SUB(x, b)), G.SUB(a, b)),
    (G.ADD(x, G.SUB(a, G.ADD(x, b))), G.SUB(a, b)),
    (G.SUB(G.ADD(a, b), b), a),
    (G.SUB(a, G.ADD(a, b)), G.SUB(0, b)),
):
    combine(pattern, simpler, name="cancel_terms")


def difference(_: Combiner, instr: Instr, j: int, k: int) -> int:
    return j - k


def total(_: Combiner, instr: Instr, j: int, k: int) -> int:
    return j + k


for pattern, simpler in (
    (G.SUB(scalar_const(j), one_use(G.ADD(x, scalar_const(k)))), G.SUB(difference, x)),
    (G.SUB(one_use(G.SUB(scalar_const(j), x)), scalar_const(k)), G.SUB(difference, x)),
    (G.ADD(G.ADD(x, const(j)), const(k)), G.ADD(x, total)),
):
    combine(pattern, simpler, name="gather_constants")


def is_variable(_: Combiner, instr: Instr, x: VReg) -> bool:
    return splat_of(x) is None


@combine(G.ADD(one_use(named(inner, G.ADD(x, const(k)))), y), when=is_variable)
def add_constant_last(c: Combiner, instr: Instr, inner: Instr, x: VReg, y: VReg) -> None:
    """(x + k) + y is (x + y) + k, whose constant may meet another or join an address."""
    c.build(op.G_ADD, instr.defs[0], c.build(op.G_ADD, x.type, x, y), inner.uses[1])


@combine(G.SUB(x, named(inner, G.CONSTANT)))
def sub_to_add(c: Combiner, instr: Instr, inner: Instr, x: VReg) -> None:
    """Subtracting a constant is adding its negation."""
    value = inner.uses[0].value
    instr.flags &= ~(NUW | NSW) if value == -1 << width(instr) - 1 else ~NUW
    instr.update(op.G_ADD, uses=[x, c.constant(x.type, -value)])


def is_power_of_two(_: Combiner, instr: Instr, k: int) -> bool:
    return k.bit_count() == 1


@combine(G.MUL[SCALAR](x, amount(k)), when=is_power_of_two)
def mul_to_shl(c: Combiner, instr: Instr, x: VReg, k: int) -> None:
    """A product with a power of two is a shift."""
    if k.bit_length() == width(instr):
        instr.flags &= ~NSW
    ty = x.type if c.before_legalizer else c.shift_amount_type(x.type)
    instr.update(op.G_SHL, uses=[x, c.constant(ty, k.bit_length() - 1)])


def has_high_half(c: Combiner, instr: Instr, x: VReg, k: int) -> bool:
    return k > 1 and c.can_build(op.G_LSHR, x.type, c.shift_amount_type(x.type))


@combine(G.UMULH(x, amount(k)), when=[is_power_of_two, has_high_half])
def umulh_to_lshr(c: Combiner, instr: Instr, x: VReg, k: int) -> None:
    """The high half of a product with a power of two is a shift."""
    places = c.constant(c.shift_amount_type(x.type), width(instr) + 1 - k.bit_length())
    c.build(op.G_LSHR, instr.defs[0], x, places)


combine(G.MUL(x, -1), G.SUB(0, x), name="times_minus_one")
combine(
    G.SUB(0, one_use(G.AND(x, 1))),
    G.SEXT_INREG(x, 1),
    when=buildable(op.G_SEXT_INREG),
    name="negated_low_bit",
)
for first, second in ((G.SMIN, G.SMAX), (G.UMIN, G.UMAX)):
    for extreme, opposite in ((first, second), (second, first)):
        combine(
            G.SUB(0, one_use(extreme(x, named(inner, G.SUB(0, x))))),
            opposite(x, inner_result),
            name="negated_min_max",
        )

_WITHOUT_CARRY = {
    op.G_UADDE: op.G_UADDO,
    op.G_SADDE: op.G_SADDO,
    op.G_USUBE: op.G_USUBO,
    op.G_SSUBE: op.G_SSUBO,
}


@combine([G[opcode](x, y, 0) for opcode in _WITHOUT_CARRY])
def no_carry_in(_: Combiner, instr: Instr, x: VReg, y: VReg) -> None:
    """A carry that is zero need not be added."""
    instr.update(_WITHOUT_CARRY[instr.opcode], uses=[x, y])


def carry_is_unused(c: Combiner, instr: Instr, x: VReg) -> bool:
    return not instr.defs[1].users and c.can_build(op.G_ADD, x.type)


combine(each((G.UADDO, G.SADDO), x, y), G.ADD(x, y), when=carry_is_unused, name="no_carry_out")


@combine(each((G.UADDO, G.SADDO, G.UMULO, G.SMULO), x, 0))
def overflow_with_zero(c: Combiner, instr: Instr, x: VReg) -> None:
    """Neither adding zero nor multiplying by it overflows."""
    c.copy(instr.defs[0], x if instr.opcode in (op.G_UADDO, op.G_SADDO) else instr.uses[1])
    c.constant(instr.defs[1], 0)


def two_is_positive(_: Combiner, instr: Instr) -> bool:
    return width(instr) > 2


@combine(each((G.UMULO, G.SMULO), x, 2), when=two_is_positive)
def doubling_to_add(_: Combiner, instr: Instr, x: VReg) -> None:
    """Doubling overflows just when adding a value to itself does."""
    instr.update(op.G_UADDO if instr.opcode is op.G_UMULO else op.G_SADDO, uses=[x, x])
