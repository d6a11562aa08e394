"""Sources of VOP3P instructions, whose modifiers pick and negate each half of a register."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from amdgpu_isel.analysis.values import are_same_value, constant_of, source_of
from amdgpu_isel.match import extractor
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import UNTYPED, Instr, VReg
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import v2s32
from amdgpu_isel.selectors.modifiers import NEG, NEG_HI, OP_SEL, OP_SEL_HI, peel
from amdgpu_isel.selectors.selector import Modified, Selector

_MAX_STEPS = 4
_MOVES = (op.COPY, op.G_BITCAST)


class _Half(NamedTuple):
    """An element's value as one half of a wider register."""

    reg: VReg
    is_high: bool
    is_negated: bool


def _steps_back(reg: VReg) -> Iterator[tuple[VReg, Instr, VReg]]:
    """The nearest definitions behind `reg`, each between its result and its first source."""
    for _ in range(_MAX_STEPS):
        instr = reg.definition
        source = instr.uses[0] if instr is not None and instr.uses else None
        if instr is None or type(source) is not VReg or source.type is UNTYPED:
            return
        yield reg, instr, source
        reg = source


def _without_negations(reg: VReg, is_float: bool) -> tuple[VReg, int]:
    modifiers = 0
    for result, instr, source in _steps_back(reg):
        if instr.opcode is op.G_FNEG and is_float and result.type.lanes <= 2:
            # A scalar's sign bit is that of its high half.
            modifiers ^= NEG | NEG_HI if result.type.is_vector else NEG_HI
        elif instr.opcode not in _MOVES or instr.implicit:
            break
        reg = source
    return reg, modifiers


def _halves_equal_to(element: VReg) -> list[_Half]:
    """The register halves that hold an element's value or its negation, the furthest back first."""
    found: list[_Half] = []
    is_high: bool | None = None  # None while the value fills its register
    is_negated = False
    for result, instr, source in _steps_back(element):
        opcode, bits = instr.opcode, result.type.bits
        if opcode is op.G_FNEG and result.type.element.bits in (
            element.type.bits,
            2 * element.type.bits,
        ):
            is_negated ^= result.type.element.bits == element.type.bits or bool(is_high)
        elif opcode in (op.G_TRUNC, op.G_UNMERGE_VALUES) and is_high is None:
            if source.type.bits != 2 * bits or (opcode is op.G_TRUNC and source.type.is_vector):
                break
            is_high = result is not instr.defs[0]
        elif opcode is (op.G_SHL if is_high else op.G_LSHR) and is_high is not None:
            if constant_of(instr.uses[1]) != bits // 2:
                break
            is_high = not is_high
        elif opcode not in _MOVES or instr.implicit:
            break
        if is_high is not None:
            found.append(_Half(source, is_high, is_negated))
    return found[::-1]


def _shuffled(reg: VReg, is_float: bool) -> tuple[VReg, int] | None:
    """The one register that both elements of a built vector come from, and how."""
    instr = reg.definition
    if instr is None or instr.opcode is not op.G_BUILD_VECTOR or len(instr.uses) != 2:
        return None
    lows = _halves_equal_to(instr.uses[0])
    for high in _halves_equal_to(instr.uses[1]):
        for low in lows:
            if low.reg is high.reg and (is_float or not (low.is_negated or high.is_negated)):
                selected = OP_SEL * low.is_high | OP_SEL_HI * high.is_high
                return low.reg, selected | NEG * low.is_negated | NEG_HI * high.is_negated
    return None


def _packed_source(operand: VReg, *, is_float: bool = True, may_shuffle: bool = True) -> Modified:
    if not operand.type.is_vector or operand.type.lanes != 2:
        return Modified(operand, OP_SEL_HI)
    reg, negations = _without_negations(operand, is_float)
    reg, modifiers = (may_shuffle and _shuffled(reg, is_float)) or (reg, OP_SEL_HI)
    modifiers ^= negations
    if operand.bank == SGPR:
        return Modified(reg, modifiers)
    copy = operand.definition
    if reg.bank == SGPR and copy is not None and copy.opcode is op.COPY and copy.uses[0] is reg:
        return Modified(operand, modifiers)
    return Modified(reg, modifiers, operand)


def _words_in_place(selector: Selector, operand: VReg) -> Modified | None:
    """Two words need no moves if they are a pair within a longer vector, or are one word."""
    reg, negations = _without_negations(operand, is_float=True)
    built = reg.definition
    if built is None or built.opcode is not op.G_BUILD_VECTOR:
        return None
    (low, low_sign), (high, high_sign) = (
        peel(word, arithmetic=False, absolute=False) for word in built.uses
    )
    negations ^= NEG * bool(low_sign) | NEG_HI * bool(high_sign)
    split = low.definition
    if split is not None and split.opcode is op.G_UNMERGE_VALUES and high.definition is split:
        first, second = split.defs.index(low), split.defs.index(high)
        if first // 2 == second // 2 < len(split.defs) // 2 and split.uses[0].bank == VGPR:
            selected = OP_SEL * (first % 2) | OP_SEL_HI * (second % 2)
            return Modified(
                split.uses[0], selected ^ negations, None, partial(part_at, 64, first // 2)
            )
    if not are_same_value(low, high):
        is_worth_a_pair = (low_sign or high_sign) and low.bank == high.bank
        return (
            Modified(low, OP_SEL_HI ^ negations, None, partial(_pair_of, high))
            if is_worth_a_pair
            else None
        )
    constant = constant_of(low, floats=True)
    if constant is not None and selector.answers.is_inline(constant, 32):
        return Modified(operand, negations, None, lambda _selector, _operand: constant)
    return Modified(low, negations, None, _as_low_word)


def part_at(bits: int, place: int, selector: Selector, whole: VReg) -> VReg:
    """Of a register's parts of so many bits, the one at `place`."""
    if whole.type.bits == bits:
        return whole
    part = selector.part(whole, selector.subregister(bits * place, bits))
    copy: VReg = selector.copy(selector.classes.for_bank(VGPR, bits), part)
    return copy


def _pair_of(high: VReg, selector: Selector, low: VReg) -> VReg:
    pair = selector.constrain(selector.function.new_register(v2s32, low.bank))
    selector.sequence(pair, (selector.constrain(low), selector.constrain(high)))
    return pair if low.bank == VGPR else selector.copy(selector.classes.for_bank(VGPR, 64), pair)


def _as_low_word(selector: Selector, word: VReg) -> VReg:
    return _pair_of(selector.undefined(selector.bank_class(word)), selector, word)


@extractor(size=3)
def packed(selector: Selector, operand: VReg) -> Modified:
    """Any packed source, less the negations and the shuffle of halves that made it."""
    is_words = operand.type is v2s32 and operand.bank == VGPR and selector.options.beyond_llc
    return (is_words and _words_in_place(selector, operand)) or _packed_source(operand)


@extractor(size=3)
def packed_integers(_: Selector, operand: VReg) -> Modified:
    """Like `packed`, for integer arithmetic, which has no negation modifiers."""
    return _packed_source(operand, is_float=False)


@extractor(size=3)
def packed_dot(selector: Selector, operand: VReg) -> Modified:
    """Like `packed`, for dot products, which on some chips must not select halves."""
    return _packed_source(operand, may_shuffle=not selector.has("dot-op-sel-hazard"))


def high_half_of(reg: VReg) -> VReg | None:
    """The register whose high half a 16-bit value is, past any bitcast."""
    truncation = reg.definition
    if truncation is None or truncation.opcode is not op.G_TRUNC:
        return None
    shift = source_of(truncation.uses[0]).definition
    if shift is None or shift.opcode is not op.G_LSHR or constant_of(shift.uses[1]) != 16:
        return None
    whole: VReg = shift.uses[0]
    cast = whole.definition
    return cast.uses[0] if cast is not None and cast.opcode is op.G_BITCAST else whole
