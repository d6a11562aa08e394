"""Extensions and truncations: of each other, and of what they can move in front of."""

from __future__ import annotations

from itertools import product

from amdgpu_isel.analysis.bits import low_mask
from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import resize
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    EXTENSIONS,
    LOGIC,
    SCALAR,
    SHIFTS,
    can_build_vector,
    cond,
    inner,
    j,
    k,
    opcode_of,
    x,
    y,
)
from amdgpu_isel.combine.words import free_to_extend, free_to_truncate
from amdgpu_isel.match import G, const, named, one_use, root
from amdgpu_isel.match.facts import (
    bank_of,
    element_type,
    flagged,
    flags_of,
    same_type,
    type_of,
    width,
)
from amdgpu_isel.match.numbers import ones
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NNEG, NSW, NUW
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.types import s32, s64

rules = Combines()
combine = rules.combine


for extend in EXTENSIONS:
    combine(
        G.TRUNC(one_use(extend(x))),
        resize(extend, x),
        stages=Stage.ALWAYS,
        name="trunc_of_extension",
    )

for first, second in product(EXTENSIONS, repeat=2):
    if first is second or G.ANYEXT in (first, second):
        extend = second if first is G.ANYEXT else first
        combine(
            second(one_use(named(inner, first(x)))),
            extend(x, flags=flags_of(inner) & NNEG),
            stages=Stage.ALWAYS,
            name="extension_chain",
        )

# A truncation that is promised to lose nothing need not be undone.
for extend, lossless, kept, stages in (
    (G.SEXT, NSW, 0, Stage.ALWAYS),
    (G.ZEXT, NUW, NNEG, Stage.BEFORE_BANKS),
):
    for direct, fitting in (
        (x, width(root) == width(x)),
        (G.TRUNC(x, flags=lossless), width(root) < width(x)),
        (extend(x, flags=kept), width(root) > width(x)),
    ):
        combine(
            extend(named(inner, G.TRUNC(x))),
            direct,
            requires=flagged(inner, lossless) & fitting,
            stages=stages,
            name="extension_of_lossless_trunc",
        )

combine(
    G.SEXT(named(inner, G.TRUNC(x))),
    G.SEXT_INREG(x, width(inner)),
    requires=same_type(x, root),
    worth=width(inner) >= 8,
    stages=Stage.ALWAYS,
    name="sext_of_trunc",
)
for narrower, is_it in ((inner, j <= k), (G.SEXT_INREG(x, k), j > k)):
    combine(
        G.SEXT_INREG(named(inner, G.SEXT_INREG(x, j)), k),
        narrower,
        requires=is_it,
        stages=Stage.ALWAYS,
        name="sext_inreg_chain",
    )

# In the arms of a select, a cast that costs nothing may fold.
for cast in (G.ZEXT, G.ANYEXT, G.TRUNC):
    combine(
        cast(one_use(G.SELECT(cond, x, y))),
        G.SELECT(cond, cast(x), cast(y)),
        worth=free_to_truncate(x, root) if cast is G.TRUNC else free_to_extend(x, root),
        name="cast_into_select",
    )


@combine(
    G.TRUNC(one_use(named(inner, G.BUILD_VECTOR))),
    worth=free_to_truncate(element_type(inner), element_type(root)),
    when=can_build_vector,
)
def trunc_into_lanes(c: Combiner, instr: Instr, inner: Instr) -> None:
    """Truncate the elements before they are made a vector."""
    dest = instr.defs[0]
    c.merge(dest, [c.build(op.G_TRUNC, dest.type.element, element) for element in inner.uses])


# The low bits of their results depend only on the low bits of their operands.
_MODULAR = (G.ADD, G.SUB, G.MUL, *LOGIC)


for operation in _MODULAR:
    combine(
        G.TRUNC(one_use(operation(x, named(y, const(k, direct=True))))),
        operation(G.TRUNC(x), G.TRUNC(y)),
        name="narrow_truncated_operation",
    )
    combine(
        G.AND[s64](one_use(operation(x, y)), low_mask(32)),
        G.ZEXT(operation[s32](G.TRUNC(x), G.TRUNC(y))),
        name="narrow_masked_operation",
    )

_ABSORB_EXTENSIONS = (op.G_LOAD, op.G_TRUNC, op.G_SEXT, op.G_ZEXT, op.G_ANYEXT, op.G_CONSTANT)


def sole_extension(_: Combiner, instr: Instr) -> Instr | None:
    """The extension that is a phi's only user, if the incoming values would absorb it."""
    if not instr.defs[0].has_one_use:
        return None
    (user,) = instr.defs[0].users
    if user.opcode not in (op.G_ANYEXT, op.G_SEXT, op.G_ZEXT):
        return None
    incoming = {source_of(value) for value in instr.uses[::2]}
    absorbed = len(incoming) <= 2 and all(opcode_of(v) in _ABSORB_EXTENSIONS for v in incoming)
    return user if absorbed or user.opcode is op.G_ANYEXT else None


@combine(G.PHI[SCALAR], when=sole_extension)
def extend_before_phi(c: Combiner, instr: Instr, sole_extension: Instr) -> None:
    """Extend the values that flow into a phi, in place of the one that flows out."""
    dest, operands = sole_extension.defs[0], instr.uses.copy()
    extended = {}
    for value in dict.fromkeys(operands[::2]):
        c.behind(value.definition)
        extended[value] = c.build(sole_extension.opcode, dest.type, value)
    operands[::2] = [extended[value] for value in operands[::2]]
    sole_extension.erase()
    c.before(instr).emit(op.G_PHI, [dest], operands)


# Selection then finds the mask needless.
for shift in SHIFTS:
    like_amount = type_of(inner), bank_of(inner)
    masked = G.AND[like_amount](G.ANYEXT[like_amount](y), G.CONSTANT[like_amount](ones(width(y))))
    combine(
        shift(x, named(inner, G.ZEXT(y[SCALAR]))),
        shift(x, masked),
        stages=Stage.AFTER_BANKS,
        name="mask_shift_amount",
    )
