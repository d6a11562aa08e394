"""Between bfloats and floats: halves that move to the top of a word, and pairs of roundings."""

from __future__ import annotations

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import a, b, x, y, z
from amdgpu_isel.match import G, named
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import s16, s32, v2s16, vector

rules = Combines()
combine = rules.combine

_HIGH_HALF = 0xFFFF0000
_LATE = Stage.AFTER_LEGALIZER  # which is what takes vectors apart

combine(G.SHL[s32](G.LSHR(x, 16), 16), G.AND(x, _HIGH_HALF), stages=_LATE, name="half_to_top")
combine(G.SHL[s32](G.AND(x, 0xFFFF), named(z, 16)), G.SHL(x, z), stages=_LATE, name="half_to_top")

_ROUNDED = G.AMDGPU_CVT_PK_BF16_F32[s32]
combine(
    G.BUILD_VECTOR[v2s16](G.TRUNC(_ROUNDED(x, a)), G.TRUNC(_ROUNDED(y, b))),
    G.BITCAST(_ROUNDED(x, y)),
    stages=_LATE,
    name="round_two_bfloats",
)


def split(c: Combiner, _: Instr, x: VReg) -> Instr | None:
    """What takes `x` out of several whole words."""
    made = x.definition
    if made is None or made.opcode is not op.G_UNMERGE_VALUES:
        return None
    whole = made.uses[0].type
    is_words = whole.is_vector and whole.bits > 32 and whole.bits % 32 == 0
    can_cast = is_words and c.can_build(op.G_BITCAST, vector(whole.bits // 32, s32), whole)
    return made if can_cast else None


@combine(
    [G.SHL[s32](extend(x[s16]), 16) for extend in (G.ZEXT, G.ANYEXT)], when=split, stages=_LATE
)
def half_to_top(c: Combiner, instr: Instr, x: VReg, split: Instr) -> VReg:
    """A low half needs only a shift of its word, and a high half only a mask."""
    index, is_high = divmod(split.defs.index(x), 2)
    word = c.unmerge(s32, c.cast(vector(len(split.defs) // 2, s32), split.uses[0]))[index]
    if is_high:
        return c.build(op.G_AND, s32, word, c.constant(s32, _HIGH_HALF))
    return c.build(op.G_SHL, s32, word, instr.uses[1])
