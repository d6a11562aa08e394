"""One bit of a formula, at an unknown place.

To compare two chains of shifts whole, the solver must try every amount. Followed back through the
shifts, one bit gives it only small sums of places to compare.
"""

from __future__ import annotations

from functools import cache

from amdgpu_isel.prove import formulas
from amdgpu_isel.prove.formulas import FALSE, Formula, apply, choose, constant, field, less, nonzero

_SHIFTS = ("bvshl", "bvlshr", "bvashr")


def some_bit(whole: Formula, name: str) -> Formula:
    """A condition that can be made to hold, by the unknown `name`, just if a bit of it is set."""
    shifts = (f for f in formulas.in_order([whole]) if f.kind in _SHIFTS and f.bits == whole.bits)
    if whole.bits < 16 or sum(1 for _ in shifts) < 3:
        return nonzero(whole)
    size = (2 * whole.bits - 1).bit_length()
    last = constant(size, whole.bits - 1)

    @cache
    def bit(of: Formula, place: Formula) -> Formula:
        if of.kind in ("bvand", "bvor", "bvxor"):
            return apply(of.kind, *(bit(part, place) for part in of.parts))
        if of.kind == "ite":
            return choose(of.parts[0], *(bit(part, place) for part in of.parts[1:]))
        if of.kind == "sign_extend" and of.parts[0].bits == 1:
            return of.parts[0]
        if of.known in (0, (1 << of.bits) - 1):
            return field(of, 0, 1)
        if of.kind not in _SHIFTS:
            return field(apply("bvlshr", of, formulas.zero_extend(place, of.bits)), 0, 1)
        value, amount = of.parts
        is_long, short = (
            less(constant(of.bits, of.bits - 1), amount, signed=False),
            field(amount, 0, size),
        )
        origin = apply("bvsub" if of.kind == "bvshl" else "bvadd", place, short)
        is_outside = is_long | less(last, origin, signed=False)
        if of.kind == "bvashr":
            return bit(value, choose(is_outside, last, origin))
        return choose(is_outside, FALSE, bit(value, origin))

    start = formulas.variable(name, size)
    return ~less(last, start, signed=False) & bit(whole, start)
