"""Extensions and truncations: of each other, and of what they can move in front of."""

from __future__ import annotations

from amdgpu_isel.analysis.bits import low_mask
from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    EXTENSIONS,
    LOGIC,
    SCALAR,
    SHIFTS,
    buildable,
    cond,
    each,
    inner,
    is_free_to_extend,
    is_free_to_truncate,
    j,
    k,
    opcode_of,
    width,
    x,
    y,
)
from amdgpu_isel.match import G, named, one_use
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Dest
from amdgpu_isel.mir.flags import NNEG, NSW, NUW
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.types import Type, s32, s64

rules = Combines()
combine = rules.combine


def _can_resize(c: Combiner, extend: Opcode, ty: Type, source: Type) -> bool:
    return ty is source or c.can_build(extend if ty.bits > source.bits else op.G_TRUNC, ty, source)


def can_skip_middle(c: Combiner, instr: Instr, inner: Instr, x: VReg) -> bool:
    extend = instr.opcode if inner.opcode in (op.G_ANYEXT, op.G_TRUNC) else inner.opcode
    return _can_resize(c, extend, instr.defs[0].type, x.type)


@combine(
    [G.TRUNC(one_use(named(inner, extend(x)))) for extend in EXTENSIONS],
    when=can_skip_middle,
    stages=Stage.ALWAYS,
)
def trunc_of_extension(c: Combiner, instr: Instr, inner: Instr, x: VReg) -> None:
    """Go straight from the first type to the last."""
    c.resize(inner.opcode, instr.defs[0], x)


@combine(
    [
        second(one_use(named(inner, first(x))))
        for second in EXTENSIONS
        for first in EXTENSIONS
        if first is second or G.ANYEXT in (first, second)
    ],
    when=can_skip_middle,
    stages=Stage.ALWAYS,
)
def extension_chain(c: Combiner, instr: Instr, inner: Instr, x: VReg) -> None:
    """Two extensions that agree are one."""
    extend = instr.opcode if inner.opcode is op.G_ANYEXT else inner.opcode
    c.build(extend, instr.defs[0], x, flags=inner.flags & NNEG)


def trunc_is_lossless(_: Combiner, instr: Instr, inner: Instr) -> bool:
    return bool(inner.flags & (NSW if instr.opcode is op.G_SEXT else NUW))


def extension_of_lossless_trunc(c: Combiner, instr: Instr, x: VReg) -> VReg:
    """A truncation that is promised to lose nothing need not be undone."""
    dest = instr.defs[0]
    if dest.type is x.type:
        return x
    if dest.type.bits < x.type.bits:
        return c.build(op.G_TRUNC, dest, x, flags=NSW if instr.opcode is op.G_SEXT else NUW)
    return c.build(instr.opcode, dest, x, flags=NNEG if instr.opcode is op.G_ZEXT else 0)


for extend, stages in ((G.SEXT, Stage.ALWAYS), (G.ZEXT, Stage.BEFORE_BANKS)):
    combine(
        extend(named(inner, G.TRUNC(x))),
        extension_of_lossless_trunc,
        when=[trunc_is_lossless, can_skip_middle],
        stages=stages,
    )


def returns_from_bytes(_: Combiner, instr: Instr, inner: Instr, x: VReg) -> bool:
    return x.type is instr.defs[0].type and width(inner) >= 8


def inner_width(_: Combiner, instr: Instr, inner: Instr) -> int:
    return width(inner)


combine(
    G.SEXT(named(inner, G.TRUNC(x))),
    G.SEXT_INREG(x, inner_width),
    when=[returns_from_bytes, buildable(op.G_SEXT_INREG)],
    stages=Stage.ALWAYS,
    name="sext_of_trunc",
)


@combine(G.SEXT_INREG(G.SEXT_INREG(x, j), k), stages=Stage.ALWAYS)
def sext_inreg_chain(c: Combiner, instr: Instr, x: VReg, j: int, k: int) -> Operand:
    """Of two sign extensions in a register, only the narrower counts."""
    return instr.uses[0] if j <= k else c.build(op.G_SEXT_INREG, instr.defs[0], x, k)


def is_free(_: Combiner, instr: Instr) -> bool:
    before, after = instr.uses[0].type, instr.defs[0].type
    is_trunc = instr.opcode is op.G_TRUNC
    return is_free_to_truncate(before, after) if is_trunc else is_free_to_extend(before, after)


def can_select(c: Combiner, instr: Instr, cond: VReg) -> bool:
    return c.can_build(op.G_SELECT, instr.defs[0].type, cond.type)


@combine(
    each((G.ZEXT, G.ANYEXT, G.TRUNC), one_use(G.SELECT(cond, x, y))), when=[is_free, can_select]
)
def cast_into_select(c: Combiner, instr: Instr, cond: VReg, x: VReg, y: VReg) -> None:
    """Move a cast that costs nothing into the arms of a select, where it may fold."""
    dest = instr.defs[0]
    c.build(op.G_SELECT, dest, cond, *[c.build(instr.opcode, dest.type, arm) for arm in (x, y)])


def lanes_are_free(c: Combiner, instr: Instr) -> bool:
    before, after = instr.uses[0].type, instr.defs[0].type
    can_build = c.can_build(op.G_BUILD_VECTOR, after, after.element)
    return can_build and is_free_to_truncate(before.element, after.element)


@combine(G.TRUNC(one_use(named(inner, G.BUILD_VECTOR))), when=lanes_are_free)
def trunc_into_lanes(c: Combiner, instr: Instr, inner: Instr) -> None:
    """Truncate the lanes before they are made a vector."""
    dest = instr.defs[0]
    c.merge(dest, [c.build(op.G_TRUNC, dest.type.element, lane) for lane in inner.uses])


# The low bits of their results depend only on the low bits of their operands.
_MODULAR = (G.ADD, G.SUB, G.MUL, *LOGIC)


def _narrowed(c: Combiner, operation: Instr, dest: Dest, ty: Type) -> VReg:
    operands = [c.build(op.G_TRUNC, ty, operand) for operand in operation.uses]
    return c.build(operation.opcode, dest, *operands)


def can_narrow(c: Combiner, instr: Instr, inner: Instr) -> bool:
    has_constant = opcode_of(inner.uses[1]) is op.G_CONSTANT
    return has_constant and c.can_build(inner.opcode, instr.defs[0].type)


@combine([G.TRUNC(one_use(named(inner, operation))) for operation in _MODULAR], when=can_narrow)
def narrow_truncated_operation(c: Combiner, instr: Instr, inner: Instr) -> None:
    """Do an operation with a constant in the type that its result is truncated to."""
    _narrowed(c, inner, instr.defs[0], instr.defs[0].type)


@combine([G.AND[s64](one_use(named(inner, operation)), low_mask(32)) for operation in _MODULAR])
def narrow_masked_operation(c: Combiner, instr: Instr, inner: Instr) -> None:
    """Do a 64-bit operation in 32 bits, if only those are kept."""
    c.build(op.G_ZEXT, instr.defs[0], _narrowed(c, inner, s32, s32))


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


@combine(each(SHIFTS, x, G.ZEXT(y[SCALAR])), stages=Stage.AFTER_BANKS)
def mask_shift_amount(c: Combiner, instr: Instr, x: VReg, y: VReg) -> None:
    """Write an amount's zero extension as a mask, which selection then finds needless."""
    ty, c.bank = instr.uses[1].type, instr.uses[1].bank
    widened = c.build(op.G_ANYEXT, ty, y)
    masked = c.build(op.G_AND, ty, widened, c.constant(ty, low_mask(y.type.bits)))
    c.build(instr.opcode, instr.defs[0], x, masked)
