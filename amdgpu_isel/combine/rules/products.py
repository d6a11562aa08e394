"""Uses of the instruction that multiplies two words and adds a 64-bit value."""

from __future__ import annotations

from amdgpu_isel.analysis.values import constant_of, defined_by, source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import (
    a,
    amount,
    in_same_block,
    inner,
    k,
    same_value,
    some_users,
    x,
    y,
)
from amdgpu_isel.match import G, named, one_use, sized
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR
from amdgpu_isel.mir.types import s1, s32, s64

rules = Combines()
combine = rules.combine

_MULTIPLY_ADDS = (G.AMDGPU_MAD_U64_U32, G.AMDGPU_MAD_I64_I32)


def _multiply_add(c: Combiner, opcode: Opcode, x: VReg, y: VReg, addend: VReg) -> VReg:
    carry = c.function.new_register(s1, VCC if c.bank else None)
    total: VReg = c.emit(opcode, [s64, carry], [x, y, addend]).defs[0]
    return total


def factors_are_words(c: Combiner, _: Instr, x: VReg, y: VReg) -> bool:
    """The legalizer sees for itself when the high halves are zero, but not when they are signs."""
    are_unsigned = all(c.known_bits(factor).leading_zeros >= 32 for factor in (x, y))
    return not are_unsigned and all(c.values.sign_bits(factor) > 32 for factor in (x, y))


@combine(
    G.MUL[s64](x, y),
    when=factors_are_words,
    needs="mad-u64-u32",
    unless="scalar-mul-64",
    stages=Stage.BEFORE_LEGALIZER,
    bonus=-1,
)
def signed_product_of_words(c: Combiner, instr: Instr, x: VReg, y: VReg) -> VReg:
    """A 64-bit product of sign-extended words takes one multiplication, not three."""
    x, y = (c.build(op.G_TRUNC, s32, factor) for factor in (x, y))
    return _multiply_add(c, op.G_AMDGPU_MAD_I64_I32, x, y, c.constant(s64, 0))


def _add_to_pointer(c: Combiner, instr: Instr, opcode: Opcode, x: VReg, y: VReg) -> None:
    base = c.build(op.G_PTRTOINT, s64, instr.uses[0])
    c.build(op.G_INTTOPTR, instr.defs[0], _multiply_add(c, opcode, x, y, base))


def _word_of(wide: VReg) -> tuple[Opcode, VReg] | None:
    """The word that bank selection has extended to `wide`, and the product that extends alike."""
    halves = defined_by(op.G_MERGE_VALUES, wide)
    if halves is None or halves.uses[0].type is not s32 or halves.uses[0].bank != VGPR:
        return None
    low, high = halves.uses
    if constant_of(high) == 0:
        return op.G_AMDGPU_MAD_U64_U32, low
    sign = defined_by(op.G_ASHR, high)
    if sign and constant_of(sign.uses[1]) == 31 and source_of(sign.uses[0]) is source_of(low):
        return op.G_AMDGPU_MAD_I64_I32, low
    return None


def index(_: Combiner, instr: Instr, x: VReg, k: int) -> tuple[Opcode, VReg] | None:
    return _word_of(x) if k < 31 else None


@combine(
    G.PTR_ADD[sized(64), VGPR](a, G.SHL(x, amount(k))),
    when=index,
    needs="mad-u64-u32",
    unless="addr64",  # there, the access itself adds an offset to a uniform base
    stages=Stage.AFTER_BANKS,
    optional=True,  # shorter, but the multiplier is slower than additions to a shared offset
)
def scaled_index(c: Combiner, instr: Instr, k: int, index: tuple[Opcode, VReg]) -> None:
    """One multiply-add extends an index, scales it and adds it to a pointer."""
    _add_to_pointer(c, instr, *index, c.constant(s32, 1 << k))


def is_plain_product(_: Combiner, instr: Instr, inner: Instr) -> bool:
    return inner.defs[0].bank == VGPR and not inner.defs[1].users


@combine(
    [
        G.PTR_ADD[sized(64), VGPR](a, one_use(named(inner, product(x, y, 0))))
        for product in _MULTIPLY_ADDS
    ],
    when=is_plain_product,
    stages=Stage.AFTER_BANKS,
)
def product_into_pointer(c: Combiner, instr: Instr, inner: Instr, x: VReg, y: VReg) -> None:
    """A multiply-add that adds nothing can add the pointer that its result is an offset from."""
    _add_to_pointer(c, instr, inner.opcode, x, y)


def narrow_twin(_: Combiner, instr: Instr, x: VReg, y: VReg) -> Instr | None:
    """A 32-bit product of the same factors in the same block."""
    for user in some_users(x):
        if user.opcode is op.G_MUL and user.block is instr.block:
            other = user.uses[1] if user.uses[0] is x else user.uses[0]
            if same_value(other, y):
                return user
    return None


@combine(
    [product[VGPR](x, y, 0) for product in _MULTIPLY_ADDS],
    when=narrow_twin,
    stages=Stage.AFTER_BANKS,
)
def share_low_product(c: Combiner, instr: Instr, narrow_twin: Instr) -> None:
    """A 32-bit product is the low half of the 64-bit one."""
    if c.precedes(narrow_twin, instr):
        c.before(narrow_twin)
        c.emit(instr.opcode, instr.defs, [*narrow_twin.uses, c.constant(s64, 0)])
    c.before(narrow_twin).build(op.G_TRUNC, narrow_twin.defs[0], instr.defs[0])
    narrow_twin.erase()


def is_added_to_a_lane_value(_: Combiner, instr: Instr) -> bool:
    offset = instr.uses[1]
    extended = _word_of(offset)
    is_absorbed = extended is not None and extended[0] is op.G_AMDGPU_MAD_U64_U32
    return not is_absorbed and source_of(offset).bank == VGPR and constant_of(offset) is None


@combine(
    G.PTR_ADD[sized(64), VGPR](named(inner, G[op.COPY](a[SGPR])), x),
    when=[in_same_block, is_added_to_a_lane_value],
    unless=["addr64", "lshl-add-u64-inst"],
    stages=Stage.AFTER_BANKS,
    bonus=-1,
)
def add_base_by_halves(c: Combiner, instr: Instr, a: VReg, x: VReg) -> None:
    """Copy a uniform base by halves, which the two additions can then read from their SGPRs."""
    c.bank = SGPR
    halves = c.unmerge(s32, a)
    c.bank = VGPR
    instr.set_use(0, c.merge(a.type, [c.copy(s32, half) for half in halves]))
