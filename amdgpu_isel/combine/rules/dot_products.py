"""Sums of products of the bytes, or the halves, of two words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from amdgpu_isel.analysis.values import constant_of, source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.vocabulary import opcode_of
from amdgpu_isel.match import G
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.opcode import Opcode, intrinsic
from amdgpu_isel.mir.registers import VGPR
from amdgpu_isel.mir.types import s32, v2s16

rules = Combines()
combine = rules.combine

_MOST_TERMS = 32
_PRODUCTS = (op.G_MUL, intrinsic("llvm.amdgcn.mul.u24"), intrinsic("llvm.amdgcn.mul.i24"))
# By signedness and width: the intrinsic, and the instructions that can compute it.
_DOTS = {
    (False, 8): ("udot4", ("V_DOT4_U32_U8",)),
    (True, 8): ("sdot4", ("V_DOT4_I32_I8", "V_DOT4_I32_IU8")),
    (False, 16): ("udot2", ("V_DOT2_U32_U16",)),
    (True, 16): ("sdot2", ("V_DOT2_I32_I16",)),
}


class Field(NamedTuple):
    """Some bits of a word, extended."""

    word: VReg
    is_signed: bool
    bits: int
    start: int


class Dot(NamedTuple):
    """The sum of `rest` and of the products of all the fields of two words."""

    first: Field
    second: Field
    rest: list[VReg]


def _field(reg: VReg) -> Field | None:
    made = reg.definition
    if made is None or made.opcode not in _EXTRACTIONS:
        return None
    word, numbers = made.uses[0], [n if type(n) is int else constant_of(n) for n in made.uses[1:]]
    if None in numbers or word.type is not s32:
        return None
    is_signed, place = _EXTRACTIONS[made.opcode]
    start, bits = place(*numbers)
    is_whole = bits in (8, 16) and start % bits == 0 and 0 <= start <= 32 - bits
    return Field(word, is_signed, bits, start) if is_whole else None


_EXTRACTIONS: dict[Opcode, tuple[bool, Callable[..., tuple[int, int]]]] = {
    op.G_AND: (False, lambda mask: (0, {0xFF: 8, 0xFFFF: 16}.get(mask, 0))),
    op.G_SEXT_INREG: (True, lambda bits: (0, bits)),
    op.G_UBFX: (False, lambda start, bits: (start, bits)),
    op.G_SBFX: (True, lambda start, bits: (start, bits)),
    op.G_LSHR: (False, lambda start: (start, 32 - start)),
    op.G_ASHR: (True, lambda start: (start, 32 - start)),
}


def _terms(total: Instr) -> list[VReg]:
    """Of the additions that lead only to this one."""
    terms: list[VReg] = []
    pending = total.uses[::-1]
    while pending:
        term = pending.pop()
        made, has_room = term.definition, len(terms) + len(pending) < _MOST_TERMS
        if (
            has_room
            and opcode_of(term) is op.G_ADD
            and term.has_one_use
            and made.block is total.block
        ):
            pending += made.uses[::-1]
        else:
            terms.append(term)
    return terms


def dot(c: Combiner, instr: Instr) -> Dot | None:
    if not any(opcode_of(term) in _PRODUCTS for term in instr.uses):
        return None
    terms = _terms(instr)
    groups: dict[tuple[object, ...], dict[int, VReg]] = defaultdict(dict)
    for term in terms:
        product = term.definition
        if product is None or product.opcode not in _PRODUCTS or not term.has_one_use:
            continue
        first, second = map(_field, product.uses)
        if first is None or second is None or first[1:] != second[1:]:
            continue
        if first.is_signed and product.opcode is _PRODUCTS[1]:
            continue
        group = groups[frozenset((source_of(first.word), source_of(second.word))), *first[1:3]]
        group[first.start] = term
        is_complete = len(group) * first.bits == 32 and all(
            terms.count(t) == 1 for t in group.values()
        )
        if is_complete and any(map(c.subtarget.has_instruction, _DOTS[first[1:3]][1])):
            return Dot(first, second, [each for each in terms if each not in group.values()])
    return None


@combine(G.ADD[s32, VGPR], when=dot, needs="vop3p", stages=Stage.AFTER_BANKS)
def form_dot_product(c: Combiner, instr: Instr, dot: Dot) -> VReg:
    """One instruction multiplies each field of a word by that of another, and adds them all."""
    total, *others = dot.rest or [c.constant(s32, 0)]
    for term in others:
        total = c.build(op.G_ADD, s32, total, term)
    words = [field.word for field in (dot.first, dot.second)]
    if dot.first.bits == 16:
        words = [c.cast(v2s16, word) for word in words]
    return c.build(intrinsic(f"llvm.amdgcn.{_DOTS[dot.first[1:3]][0]}"), s32, *words, total, 0)
