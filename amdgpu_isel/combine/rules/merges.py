"""Wide values that are split into parts, and parts that are joined."""

from __future__ import annotations

from amdgpu_isel.analysis.bits import low_mask
from amdgpu_isel.analysis.values import defined_by, source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import SCALAR, amount, inner, k, mask_width, width, x, y
from amdgpu_isel.match import G, named, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import s1, s32, s64

rules = Combines()
combine = rules.combine

_JOINS = (op.G_MERGE_VALUES, op.G_BUILD_VECTOR, op.G_CONCAT_VECTORS)


def parts(_: Combiner, instr: Instr, x: VReg) -> list[VReg] | None:
    """What was joined to make `x`, if that is one register for each result."""
    while (cast := defined_by(op.G_BITCAST, x)) is not None:
        x = cast.uses[0]
    join = source_of(x).definition
    if join is None or join.opcode not in _JOINS or len(join.uses) != len(instr.defs):
        return None
    if join.defs[0].bank != instr.defs[0].bank and join.block is not instr.block:
        return None  # the copy may be what keeps each lane's value from a loop
    ty, part = instr.defs[0].type, join.uses[0].type
    needs_one_cast = not (ty.element.is_pointer or part.element.is_pointer) or s1 in (ty, part)
    return join.uses if ty is part or needs_one_cast or ty.is_scalar != part.is_scalar else None


@combine(G.UNMERGE_VALUES(x), when=parts, stages=Stage.ALWAYS)
def unmerge_of_merge(c: Combiner, instr: Instr, parts: list[VReg]) -> None:
    """Splitting what was just joined gives back the parts."""
    for result, part in zip(instr.defs, parts, strict=True):
        if result.bank != part.bank and result.bank is not None:
            c.bank = result.bank
            part = c.copy(part.type, part)
        if result.type is part.type:
            c.replace(result, part)
        else:
            c.cast(result, part)
    instr.erase()


@combine(
    [G.UNMERGE_VALUES[SCALAR](named(inner, constant)) for constant in (G.CONSTANT, G.FCONSTANT)],
    stages=Stage.ALWAYS,
)
def unmerge_of_constant(c: Combiner, instr: Instr, inner: Instr) -> None:
    """The parts of a constant are constants."""
    value = inner.uses[0].pattern if inner.opcode is op.G_FCONSTANT else inner.uses[0].value
    for index, result in enumerate(instr.defs):
        c.constant(result, value >> index * result.type.bits)


@combine(G.UNMERGE_VALUES(G.IMPLICIT_DEF), stages=Stage.ALWAYS)
def unmerge_of_undef(c: Combiner, instr: Instr) -> None:
    """The parts of an undefined value are undefined."""
    for result in instr.defs:
        c.undef(result)


def only_low_part_used(_: Combiner, instr: Instr) -> bool:
    return not any(result.users for result in instr.defs[1:])


combine(
    G.UNMERGE_VALUES[SCALAR](x[SCALAR]),
    G.TRUNC(x),
    when=only_low_part_used,
    name="unmerge_to_trunc",
)


def fits_low_part(_: Combiner, instr: Instr, x: VReg) -> bool:
    return x.type.bits <= width(instr)


@combine(G.UNMERGE_VALUES[SCALAR](G.ZEXT[SCALAR](x)), when=fits_low_part)
def unmerge_of_zext(c: Combiner, instr: Instr, x: VReg) -> None:
    """The high parts of a zero extension are zero."""
    low, *others = instr.defs
    c.replace(low, x if x.type is low.type else c.build(op.G_ZEXT, low.type, x))
    zero = c.constant(low.type, 0)
    for result in others:
        c.replace(result, zero)
    instr.erase()


def whole(_: Combiner, instr: Instr) -> VReg | None:
    split = instr.uses[0].definition
    if split is None or split.opcode is not op.G_UNMERGE_VALUES or split.defs != instr.uses:
        return None
    return split.uses[0] if split.uses[0].type is instr.defs[0].type else None


def can_extend(c: Combiner, instr: Instr, x: VReg) -> bool:
    return c.can_build(op.G_ZEXT, instr.defs[0].type, x.type)


(original,) = variables("whole")
combine(G.MERGE_VALUES, original, when=whole, name="merge_of_unmerge")
for high, extend in ((G.IMPLICIT_DEF, G.ANYEXT), (0, G.ZEXT)):
    combine(G.MERGE_VALUES[SCALAR](x, high), extend(x), when=can_extend, name="merge_to_extension")


def has_half_of_ones(_: Combiner, instr: Instr, k: int) -> bool:
    """Whether the constant is a run of 32 ones or more, at either end."""
    return mask_width(k) >= 32 or 0 < mask_width(k ^ low_mask(64)) <= 32


@combine([G.AND[s64](x, amount(k)), G.OR[s64](x, amount(k))], when=has_half_of_ones, bonus=-1)
def split_masking(c: Combiner, instr: Instr) -> None:
    """Do a 64-bit AND or OR by halves, when one of them then needs no instruction."""
    halves = [c.unmerge(s32, operand) for operand in instr.uses]
    c.merge(
        instr.defs[0], [c.build(instr.opcode, s32, *pair) for pair in zip(*halves, strict=True)]
    )


@combine(G.OR[s64](x, G.ZEXT(y[s32])), bonus=-1)
def or_into_low_half(c: Combiner, instr: Instr, x: VReg, y: VReg) -> None:
    """An OR with a zero-extended value leaves the high half alone."""
    low, high = c.unmerge(s32, x)
    c.merge(instr.defs[0], [c.build(op.G_OR, s32, low, y), high])
