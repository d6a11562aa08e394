"""Words for the terms of combines."""

from __future__ import annotations

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.match.facts import type_of
from amdgpu_isel.match.terms import Basis, Term, abbreviation, quantity, question
from amdgpu_isel.mir.types import Type


@question(Basis.STATIC)
def before_legalizer(combiner: Combiner) -> bool:
    return combiner.before_legalizer


@quantity(Basis.STATIC)
def _amount_type(combiner: Combiner, shifted: Type) -> Type:
    return combiner.shift_amount_type(shifted)


@abbreviation
def amount_type(shifted: Term) -> Term:
    """The type in which the chip takes the amount of a shift of this value."""
    return _amount_type(type_of(shifted))
