"""Words for the terms of combines."""

from __future__ import annotations

from amdgpu_isel.analysis.folding import fold_integers
from amdgpu_isel.analysis.values import are_same_value, float_splat_of
from amdgpu_isel.combine.combiner import Combiner, can_replace
from amdgpu_isel.match.facts import Value, register_in, size, type_of
from amdgpu_isel.match.terms import Basis, Term, abbreviation, quantity, question
from amdgpu_isel.mir.generic import G_CONSTANT, G_CONSTANT_FOLD_BARRIER
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type


@quantity(Basis.ARITHMETIC)
def folded(opcode: Opcode, bits: int, left: int, right: int) -> int | None:
    """What an integer operation gives for two signed constants."""
    return fold_integers(opcode, bits, left, right)


@question(Basis.STATIC)
def before_legalizer(combiner: Combiner) -> bool:
    return combiner.before_legalizer


@question(Basis.HEURISTIC)
def like_llc(combiner: Combiner) -> bool:
    """For what llc does, and is no gain here."""
    return combiner.options.like_llc


@question(Basis.HEURISTIC)
def is_integer(_: Combiner, reg: VReg) -> bool:
    made = reg.definition
    return made is not None and made.opcode in (G_CONSTANT, G_CONSTANT_FOLD_BARRIER)


@question(Basis.HEURISTIC)
def is_float(_: Combiner, reg: VReg) -> bool:
    return float_splat_of(reg) is not None


@quantity(Basis.STATIC)
def _amount_type(combiner: Combiner, shifted: Type) -> Type:
    return combiner.shift_amount_type(shifted)


@abbreviation
def amount_type(shifted: Term) -> Term:
    """The type in which the chip takes the amount of a shift of this value."""
    return _amount_type(type_of(shifted))


@question(Basis.STATIC)
def stands_in(_: Combiner, value: Value, old: Instr) -> bool:
    """Whether it has the type, bank and class of the old result, and so needs no copy."""
    return can_replace(old.defs[0], value)


@question(Basis.ANALYSIS)
def same_value(_: Combiner, first: Value, second: Value) -> bool:
    return are_same_value(register_in(first), register_in(second))


@abbreviation
def free_to_truncate(wide: Term, narrow: Term) -> Term:
    return (size(narrow) < size(wide)) & (size(narrow) % 32 == 0)


@question(Basis.STATIC)
def _free_to_extend(_: Combiner, narrow: Type, wide: Type) -> bool:
    return narrow.is_scalar and narrow.bits in (16, 32) and wide.bits in (32, 64)


@abbreviation
def free_to_extend(narrow: Term, wide: Term) -> Term:
    """Whether the zeros come with the narrow operation, or cost what the wide one would."""
    return _free_to_extend(type_of(narrow), type_of(wide))
