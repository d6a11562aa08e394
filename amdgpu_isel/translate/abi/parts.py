"""Cuts values into the parts that travel in one register each, and joins them again.

Where llc's two selectors disagree this follows SelectionDAG, which compiles the libraries.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amdgpu_isel.ir import types as ir_types
from amdgpu_isel.ir.tokens import Attributes
from amdgpu_isel.ir.types import IRType
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import RegRef, VReg, implicit_use
from amdgpu_isel.mir.opcode import Opcode, intrinsic
from amdgpu_isel.mir.registers import SGPR, PhysReg
from amdgpu_isel.mir.types import Type, bf16, s16, s32, scalar, v2s16, vector
from amdgpu_isel.translate.translator import Translator, as_bits, leaves, low_level_type

_READ_FIRST_LANE = intrinsic("llvm.amdgcn.readfirstlane")


class Part(NamedTuple):
    type: Type  # of at most 32 bits
    is_float: bool = False
    is_boolean: bool = False


def _is_packed(t: Translator, ty: Type) -> bool:
    """Whether two of its elements share a register."""
    return ty.is_vector and ty.element.bits == 16 and t.subtarget.has("16-bit-insts")


def _is_promoted(t: Translator, leaf: IRType) -> bool:
    """A chip without 16-bit floats passes each as the single-precision float of its value."""
    is_short_float = leaf.scalar.kind == ir_types.FLOAT and leaf.scalar.bits == 16
    return is_short_float and not t.subtarget.has("16-bit-insts")


def parts_of(t: Translator, whole: IRType) -> list[Part]:
    parts = []
    for leaf, _ in leaves(whole):
        ty, is_float = low_level_type(leaf), leaf.scalar.kind == ir_types.FLOAT
        if _is_packed(t, ty):
            parts += [Part(v2s16, is_float and ty.element is not bf16)] * ty.dwords
        elif ty.element.bits > 32:
            parts += [Part(s32)] * (ty.lanes * ty.element.dwords)
        else:
            element = s32 if _is_promoted(t, leaf) else as_bits(ty.element)
            parts += [Part(element, is_float, leaf.text == "i1")] * ty.lanes
    return parts


def extension(attributes: Attributes) -> Opcode:
    """What fills the rest of a part's register."""
    if "signext" in attributes:
        return op.G_SEXT
    return op.G_ZEXT if "zeroext" in attributes else op.G_ANYEXT


def split(t: Translator, whole: IRType, regs: Sequence[VReg], extend: Opcode) -> list[VReg]:
    """The registers of the parts that `parts_of` lists."""
    parts = []
    for (leaf, _), reg in zip(leaves(whole), regs, strict=True):
        if _is_packed(t, reg.type):
            parts += _split_pairs(t, t.reinterpret(as_bits(reg.type), reg))
        elif _is_promoted(t, leaf):
            parts += [_promote(t, element) for element in t.elements(reg)]
        else:
            parts += [word for each in t.elements(reg) for word in _split_words(t, each, extend)]
    return parts


def _split_pairs(t: Translator, reg: VReg) -> list[VReg]:
    if reg.type.lanes % 2:
        reg = t.merge(vector(reg.type.lanes + 1, s16), [*t.elements(reg), t.undef(s16)])
    return [reg] if reg.type is v2s16 else t.unmerge(v2s16, reg)


def _promote(t: Translator, reg: VReg) -> VReg:
    if reg.type is not bf16:
        return t.build(op.G_FPEXT, s32, reg)
    bits = t.build(op.G_ANYEXT, s32, t.reinterpret(s16, reg))
    return t.build(op.G_SHL, s32, bits, t.constant(s32, 16))


def _split_words(t: Translator, reg: VReg, extend: Opcode) -> list[VReg]:
    if reg.type.bits <= 32:
        return [t.reinterpret(as_bits(reg.type), reg)]
    if reg.type.bits % 32:
        reg = t.build(extend, scalar(32 * reg.type.dwords), reg)
    return t.unmerge(s32, reg)


def join(t: Translator, whole: IRType, parts: Sequence[VReg]) -> list[VReg]:
    """Undoes `split`."""
    rest, regs = iter(parts), []
    for leaf, _ in leaves(whole):
        ty = low_level_type(leaf)
        if _is_packed(t, ty):
            regs.append(t.reinterpret(ty, _join_pairs(t, ty, rest)))
        else:
            joined = _demote if _is_promoted(t, leaf) else _join_words
            regs.append(t.assemble(ty, [joined(t, ty.element, rest) for _ in range(ty.lanes)]))
    return regs


def _join_pairs(t: Translator, ty: Type, rest: Iterator[VReg]) -> VReg:
    pairs = [next(rest) for _ in range(ty.dwords)]
    even = t.assemble(vector(2 * len(pairs), s16), pairs)
    return t.merge(as_bits(ty), t.elements(even)[:-1]) if ty.lanes % 2 else even


def _demote(t: Translator, ty: Type, rest: Iterator[VReg]) -> VReg:
    if ty is not bf16:
        return t.build(op.G_FPTRUNC, ty, next(rest))
    high = t.build(op.G_LSHR, s32, next(rest), t.constant(s32, 16))
    return t.reinterpret(ty, t.build(op.G_TRUNC, s16, high))


def _join_words(t: Translator, ty: Type, rest: Iterator[VReg]) -> VReg:
    if ty.bits <= 32:
        return t.reinterpret(ty, next(rest))
    words = [next(rest) for _ in range(ty.dwords)]
    if ty.bits % 32:
        return t.build(op.G_TRUNC, ty, t.merge(scalar(32 * len(words)), words))
    return t.merge(ty, words)


def copy_in(t: Translator, ty: Type, register: PhysReg, extend: Opcode) -> VReg:
    """The part that arrives in a register."""
    if ty.bits == 32:
        return t.copy(ty, register)
    word = t.copy(s32, register)
    if extend is not op.G_ANYEXT:
        hint = op.G_ASSERT_SEXT if extend is op.G_SEXT else op.G_ASSERT_ZEXT
        word = t.build(hint, s32, word, ty.bits)
    return t.build(op.G_TRUNC, ty, word)


def as_word(t: Translator, part: VReg, extend: Opcode) -> VReg:
    return part if part.type.bits == 32 else t.build(extend, s32, part)


def first_lane(t: Translator, reg: VReg) -> VReg:
    """What goes into an SGPR must be the same in all lanes, whether or not that can be proved."""
    return t.build(_READ_FIRST_LANE, reg.type, reg)


def copy_out(t: Translator, parts: Sequence[tuple[PhysReg, VReg]]) -> list[RegRef]:
    """Put words in their registers. Gives the implicit uses that keep them there."""
    ready = [
        first_lane(t, t.reinterpret(s32, word)) if register.bank == SGPR else word
        for register, word in parts
    ]
    for (register, _), word in zip(parts, ready, strict=True):
        t.emit(op.COPY, (register,), (word,))
    return [implicit_use(register) for register, _ in parts]
