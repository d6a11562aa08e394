"""Wide values that are split into parts, and parts that are joined."""

from __future__ import annotations

from amdgpu_isel.analysis.values import defined_by, source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import nth
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import SCALAR, amount, inner, k, x, y
from amdgpu_isel.match import G, named, root
from amdgpu_isel.match.facts import width
from amdgpu_isel.match.numbers import is_low_mask, ones
from amdgpu_isel.match.terms import Var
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


combine(G.UNMERGE_VALUES[SCALAR](x[SCALAR]), G.TRUNC(x), name="unmerge_to_trunc")


@combine(G.UNMERGE_VALUES[SCALAR](G.ZEXT[SCALAR](x)), requires=width(x) <= width(root))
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


combine(G.MERGE_VALUES, Var("whole"), when=whole, name="merge_of_unmerge")
for high, extend in ((G.IMPLICIT_DEF, G.ANYEXT), (0, G.ZEXT)):
    combine(G.MERGE_VALUES[SCALAR](x, high), extend(x), name="merge_to_extension")

_X, _Y = G.UNMERGE_VALUES[s32](x), G.UNMERGE_VALUES[s32](y)
_ZEROS = k ^ ones(64)
# With a run of 32 ones or more at either end of the constant, one half needs no instruction.
for logic in (G.AND, G.OR):
    combine(
        logic[s64](x, named(y, amount(k))),
        G.MERGE_VALUES(*(logic(nth(half, _X), nth(half, _Y)) for half in (0, 1))),
        worth=is_low_mask(k) & (k >> 31 != 0) | is_low_mask(_ZEROS) & (_ZEROS >> 32 == 0),
        bonus=-1,
        name="split_masking",
    )
combine(
    G.OR[s64](x, G.ZEXT(y[s32])),
    G.MERGE_VALUES(G.OR(nth(0, _X), y), nth(1, _X)),
    bonus=-1,
    name="or_into_low_half",
)
