"""Drops the work on bits that nothing reads, or that are known, and the work that is done twice.

One walk from the top. An instruction may come to give other values in the bits that are not
demanded of it. What is known of a register is worked out once, when its definition has settled.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Final, TypeAlias

from amdgpu_isel.analysis.bits import KnownBits, low_mask
from amdgpu_isel.analysis.demanded_bits import (
    FLOAT_ARITHMETIC,
    demanded_bits,
    operand_demands,
    up_to_highest,
)
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.analysis.values import constant_of, defined_by
from amdgpu_isel.combine.combiner import Combiner, can_replace
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import POISON_GENERATING
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import CONVERGENT, Opcode
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import Type, s16, s32, s64, v2s32

_WORD: Final = low_mask(32)
_INTEGERS: Final = (s16, s32, s64)
_WIDENINGS: Final = (op.G_MERGE_VALUES, op.G_ANYEXT, op.G_ZEXT, op.G_SEXT)


class _SettledValues(ValueTracker):
    """Knows nothing of what is still `unsettled`, such as the values that come round a loop."""

    __slots__ = ("unsettled", "settled")

    def __init__(self, combiner: Combiner, code: Iterable[Instr]) -> None:
        super().__init__(combiner.function, combiner.subtarget, like_llc=False)
        self.unsettled = set(code)
        self.settled: dict[VReg, KnownBits] = {}

    def bits_at(self, reg: VReg, elements: int, depth: int) -> KnownBits:
        known = self.settled.get(reg)
        if known is not None:
            return known
        if reg.definition in self.unsettled:
            return KnownBits(reg.type.element.bits)
        return super().bits_at(reg, elements, depth)


def prune(combiner: Combiner) -> None:
    blocks = list(reversed(combiner.function.post_order()))
    code = [instr for block in blocks for instr in block]
    if len(blocks) == len(combiner.function.blocks):  # else some readers would be missed
        _Pruner(combiner, code).run(code)


class _Pruner:
    def __init__(self, combiner: Combiner, code: list[Instr]) -> None:
        self.builder = combiner
        self.demanded = demanded_bits(code)
        self.values = _SettledValues(combiner, code)
        self.altered: set[Instr] = set()
        self.computed: dict[tuple[object, ...], VReg] = {}

    def known(self, reg: VReg) -> KnownBits:
        return self.values.known_bits(reg)

    def run(self, code: list[Instr]) -> None:
        for instr in code:
            self.values.unsettled.remove(instr)
            if instr.opcode in _REWRITES:
                self._visit(instr)
            elif instr.opcode.traits & CONVERGENT and instr.opcode is not op.G_SI_CALL:
                self.computed.clear()  # it may change which lanes are active

    def _visit(self, instr: Instr) -> None:
        for result in instr.defs:
            if type(result) is not VReg or result.reg_class or not result.users:
                continue
            if result.type.is_scalar:
                self.values.settled[result] = self.known(result)
            if instr.opcode is op.G_PHI:
                self.builder.behind(instr).bank = result.bank
            else:
                self.builder.before(instr).bank = result.bank
            wanted = self.demanded.get(result, 0)
            new = self._constant(result, wanted) or _REWRITES[instr.opcode](self, instr, wanted)
            if new is not None and can_replace(result, new):
                if wanted != result.type.mask:
                    self.alter(result.users)
                self.builder.replace(result, new)
            elif instr.opcode not in _NEVER_SHARED:
                self._share(instr, result)
        if instr.is_dead:
            instr.erase()

    def _constant(self, result: VReg, wanted: int) -> VReg | None:
        if result.type not in _INTEGERS or result.bank not in (None, SGPR, VGPR) or not wanted:
            return None
        known = self.values.settled[result]
        if wanted & ~(known.zeros | known.ones):
            return None
        if result.bank and result.type is s64 and defined_by(op.G_MERGE_VALUES, result):
            return None  # its words may have other readers
        value = known.ones if known.is_constant else to_signed(known.ones, wanted.bit_length())
        return self.number(result.type, value)

    def number(self, ty: Type, value: int) -> VReg:
        """As bank selection leaves one: scalar, and copied where the vector unit reads it."""
        builder = self.builder
        if builder.bank != VGPR:
            return builder.constant(ty, value)
        return builder.copy(ty, builder.constant(builder.function.new_register(ty, SGPR), value))

    def _share(self, instr: Instr, result: VReg) -> None:
        sources = [_identity(use) for use in instr.uses]
        place = instr.defs.index(result)
        key = (instr.block, instr.opcode, place, instr.flags, result.type, result.bank, *sources)
        twin = self.computed.setdefault(key, result)
        if twin is not result and twin.definition is not None:
            self.demanded[twin] = self.demanded.get(twin, 0) | self.demanded.get(result, 0)
            self.builder.replace(result, twin)

    def alter(self, readers: Iterable[Instr]) -> None:
        """These now see other bits than before, and a flag such as `nuw` was about all of them."""
        pending = list(readers)
        while pending:
            instr = pending.pop()
            if instr not in self.altered:
                self.altered.add(instr)
                instr.flags &= ~POISON_GENERATING
                for result in instr.written_registers():
                    if self.demanded.get(result) != result.type.mask:
                        pending += result.users

    def low_word(self, wide: VReg) -> VReg:
        made = wide.definition
        if made and made.opcode in _WIDENINGS and made.uses[0].type is s32:
            word: VReg = made.uses[0]
            return word
        value = constant_of(wide)
        if value is not None:
            return self.number(s32, value)
        return self.builder.build(op.G_TRUNC, s32, wide)


def _identity(operand: Operand) -> object:
    """What is equal for two operands of one block that hold the same value."""
    while type(operand) is VReg and (made := operand.definition) is not None:
        if made.opcode is op.G_CONSTANT:
            return operand.type, made.uses[0].value
        if made.opcode is not op.COPY or made.implicit or type(made.uses[0]) is not VReg:
            break
        operand = made.uses[0]
    return operand


# Each gives a cheaper register that is alike in the wanted bits, if there is one.
_Rewrite: TypeAlias = Callable[[_Pruner, Instr, int], VReg | None]


def _keep(_pruner: _Pruner, _instr: Instr, _wanted: int) -> None:
    return None


def _narrowed(pruner: _Pruner, instr: Instr, wanted: int) -> VReg | None:
    """The low word of these operations depends only on the low words of their operands."""
    if instr.defs[0].type is not s64 or wanted > _WORD or instr.defs[0].bank:
        return None
    sources = [pruner.low_word(use) if use.type is s64 else use for use in instr.uses]
    return pruner.builder.build(op.G_ANYEXT, s64, pruner.builder.build(instr.opcode, s32, *sources))


def _binary(pruner: _Pruner, instr: Instr, wanted: int) -> VReg | None:
    """An operand may leave the wanted bits of the other as they are."""
    opcode, (left, right) = instr.opcode, instr.uses
    if left.type not in _INTEGERS:
        return None
    if opcode in (op.G_ADD, op.G_SUB):
        wanted = up_to_highest(wanted)
    for kept, other in ((left, right), (right, left))[: 1 if opcode is op.G_SUB else 2]:
        unchanged = pruner.known(other).ones if opcode is op.G_AND else pruner.known(other).zeros
        if opcode is op.G_AND:
            unchanged |= pruner.known(kept).zeros
        if not wanted & ~unchanged:
            unaffected: VReg = kept
            return unaffected
    return _narrowed(pruner, instr, wanted)


def _past_unread_parts(pruner: _Pruner, instr: Instr) -> None:
    """Whoever takes a field out of an OR need not wait for what fills the other fields."""
    source = instr.uses[0]
    masks = operand_demands(instr, pruner.demanded)
    while masks and (made := source.definition) and made.opcode is op.G_OR:
        wanted = masks[0] & source.type.mask
        parts = [part for part in made.uses if wanted & ~pruner.known(part).zeros]
        if len(parts) != 1 or not can_replace(source, parts[0]):
            break
        source = parts[0]
    if source is not instr.uses[0]:
        instr.set_use(0, source)
        pruner.alter([instr])
        pruner.values.settled.pop(instr.defs[0], None)


def _truncation(pruner: _Pruner, instr: Instr, _: int) -> None:
    if instr.defs[0].type.is_scalar:
        _past_unread_parts(pruner, instr)


def _shift(pruner: _Pruner, instr: Instr, wanted: int) -> VReg | None:
    ty, builder = instr.defs[0].type, pruner.builder
    if ty not in _INTEGERS:
        return None
    if instr.opcode is not op.G_SHL:
        _past_unread_parts(pruner, instr)
    source, amount = instr.uses
    most = pruner.known(amount).max_value
    if most >= ty.bits:
        return None
    made, is_left = source.definition, instr.opcode is op.G_SHL
    opposites = (op.G_LSHR, op.G_ASHR) if is_left else (op.G_SHL,)
    filled = low_mask(most) << (0 if is_left else ty.bits - most)
    if not wanted & filled:
        if (
            made
            and made.opcode in opposites
            and constant_of(made.uses[1]) == constant_of(amount) == most
        ):
            unshifted: VReg = made.uses[0]
            return unshifted
        if instr.opcode is op.G_ASHR and (ty is not s64 or wanted << most > _WORD):
            return builder.build(op.G_LSHR, ty, source, amount)
    stays_low = most < 32 and (is_left or wanted << most <= _WORD)
    return _narrowed(pruner, instr, wanted) if stays_low else None


def _field(pruner: _Pruner, instr: Instr, wanted: int) -> VReg | None:
    _past_unread_parts(pruner, instr)
    source, start, length = instr.uses
    first, bits = constant_of(start), constant_of(length)
    if first is None or bits is None or not 0 <= first < first + bits <= source.type.bits:
        return None
    if wanted >> bits == 0:
        return pruner.builder.build(op.G_LSHR, source.type, source, start) if first else source
    if first + bits == source.type.bits:
        shift = op.G_ASHR if instr.opcode is op.G_SBFX else op.G_LSHR
        return pruner.builder.build(shift, source.type, source, start)
    return None


def _extension(pruner: _Pruner, instr: Instr, wanted: int) -> VReg | None:
    source: VReg = instr.uses[0]
    if source.type.is_vector:
        return None
    if instr.opcode is op.G_SEXT_INREG:
        return None if wanted >> instr.uses[1] else source
    if wanted >> source.type.bits or source.type.bits == 1:
        return None
    if source.bank and instr.defs[0].type is not s32:
        return None
    return pruner.builder.build(op.G_ANYEXT, instr.defs[0].type, source)


def _join(pruner: _Pruner, instr: Instr, wanted: int) -> None:
    masks = operand_demands(instr, pruner.demanded)
    parts = instr.uses.copy()
    for index, (part, mask) in enumerate(zip(instr.uses, masks, strict=False)):
        if wanted and not mask and not defined_by(op.G_IMPLICIT_DEF, part):
            parts[index] = pruner.builder.undef(part.type)
    if parts != instr.uses:
        instr.update(uses=parts)
        pruner.alter([instr])
        pruner.values.settled.pop(instr.defs[0], None)


def _wide_product(pruner: _Pruner, instr: Instr, _: int) -> VReg | None:
    """Half of a product is less work than all of it, and needs no pair of registers."""
    (total, carry), (left, right, addend), builder = instr.defs, instr.uses, pruner.builder
    wanted = pruner.demanded.get(total, 0)
    if total.bank or carry.users:
        return None
    if wanted <= _WORD:
        low = builder.build(op.G_MUL, s32, left, right)
        return builder.build(
            op.G_ANYEXT, s64, builder.build(op.G_ADD, s32, low, pruner.low_word(addend))
        )
    if wanted & _WORD or constant_of(addend) != 0:
        return None
    high = op.G_UMULH if instr.opcode is op.G_AMDGPU_MAD_U64_U32 else op.G_SMULH
    return builder.merge(s64, [builder.undef(s32), builder.build(high, s32, left, right)])


def _one_element(pruner: _Pruner, instr: Instr, wanted: int) -> VReg | None:
    """Of a pair of floats, so that its sources need not be paired."""
    if instr.defs[0].type is not v2s32 or instr.defs[0].bank or (wanted & _WORD and wanted >> 32):
        return None
    builder, place = pruner.builder, int(wanted > _WORD)
    sources = [builder.unmerge(s32, source)[place] for source in instr.uses]
    elements = [builder.undef(s32)] * 2
    elements[place] = builder.build(instr.opcode, s32, *sources, flags=instr.flags)
    return builder.merge(v2s32, elements)


# The float mode may change between two sums, and a merge is only copies, which llc places.
_NEVER_SHARED: Final = (*FLOAT_ARITHMETIC, op.G_MERGE_VALUES, op.G_BUILD_VECTOR, op.G_PHI)
_REWRITES: Final[dict[Opcode, _Rewrite]] = {
    **dict.fromkeys((op.G_AND, op.G_OR, op.G_XOR, op.G_ADD, op.G_SUB), _binary),
    **dict.fromkeys((op.G_SHL, op.G_LSHR, op.G_ASHR), _shift),
    **dict.fromkeys((op.G_UBFX, op.G_SBFX), _field),
    **dict.fromkeys((op.G_ZEXT, op.G_SEXT, op.G_SEXT_INREG), _extension),
    **dict.fromkeys((op.G_MERGE_VALUES, op.G_BUILD_VECTOR), _join),
    **dict.fromkeys((op.G_MUL, op.G_SELECT), _narrowed),
    **dict.fromkeys((op.G_AMDGPU_MAD_U64_U32, op.G_AMDGPU_MAD_I64_I32), _wide_product),
    **dict.fromkeys((op.G_UMIN, op.G_UMAX, op.G_SMIN, op.G_SMAX, op.G_UMULH, op.G_SMULH), _keep),
    **dict.fromkeys((op.G_UNMERGE_VALUES, op.G_ANYEXT, op.G_BITCAST, op.G_PTR_ADD), _keep),
    **dict.fromkeys((op.G_ICMP, op.G_FCMP, op.G_FNEG, op.G_FABS, op.G_PHI), _keep),
    **dict.fromkeys(FLOAT_ARITHMETIC, _one_element),
    op.G_TRUNC: _truncation,
}
