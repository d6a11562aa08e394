"""Products and quotients of numbers with `scale` bits behind the point, at twice their width."""

from __future__ import annotations

from amdgpu_isel.legalize.actions.tables import lowers
from amdgpu_isel.legalize.builder import ActionBuilder
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import scalar

PRODUCTS = (op.G_SMULFIX, op.G_UMULFIX, op.G_SMULFIXSAT, op.G_UMULFIXSAT)
QUOTIENTS = (op.G_SDIVFIX, op.G_UDIVFIX, op.G_SDIVFIXSAT, op.G_UDIVFIXSAT)
_SIGNED = (op.G_SMULFIX, op.G_SMULFIXSAT, op.G_SDIVFIX, op.G_SDIVFIXSAT)
_SATURATING = (op.G_SMULFIXSAT, op.G_UMULFIXSAT, op.G_SDIVFIXSAT, op.G_UDIVFIXSAT)


def _widened(b: ActionBuilder, instr: Instr) -> list[VReg]:
    ty = instr.defs[0].type
    wide = ty.with_element(scalar(2 * ty.element.bits))
    extend = op.G_SEXT if instr.opcode in _SIGNED else op.G_ZEXT
    return [b.build(extend, wide, source) for source in instr.uses[:2]]


def _narrow(b: ActionBuilder, instr: Instr, exact: VReg) -> None:
    bits = instr.defs[0].type.element.bits
    if instr.opcode in _SATURATING and instr.opcode in _SIGNED:
        exact = b.apply_constant(op.G_SMIN, exact, (1 << bits - 1) - 1)
        exact = b.apply_constant(op.G_SMAX, exact, -1 << bits - 1)
    elif instr.opcode in _SATURATING:
        exact = b.apply_constant(op.G_UMIN, exact, (1 << bits) - 1)
    b.build(op.G_TRUNC, instr.defs[0], exact)


@lowers(*PRODUCTS)
def _lower_product(b: ActionBuilder, instr: Instr) -> None:
    product = b.apply(op.G_MUL, *_widened(b, instr))
    shift = op.G_ASHR if instr.opcode in _SIGNED else op.G_LSHR
    _narrow(b, instr, b.apply_constant(shift, product, instr.uses[2]))


@lowers(*QUOTIENTS)
def _lower_quotient(b: ActionBuilder, instr: Instr) -> None:
    """Either rounding is allowed. Like llc, we round down, as the product does."""
    dividend, divisor = _widened(b, instr)
    dividend = b.apply_constant(op.G_SHL, dividend, instr.uses[2])
    if instr.opcode not in _SIGNED:
        _narrow(b, instr, b.apply(op.G_UDIV, dividend, divisor))
        return
    ty = dividend.type
    quotient, remainder = b.emit(op.G_SDIVREM, (ty, ty), (dividend, divisor)).defs
    zero = b.constant(ty, 0)
    is_negative = b.icmp("slt", b.apply(op.G_XOR, dividend, divisor), zero)
    went_up = b.apply(op.G_AND, is_negative, b.icmp("ne", remainder, zero))
    _narrow(b, instr, b.apply(op.G_SUB, quotient, b.build(op.G_ZEXT, ty, went_up)))
