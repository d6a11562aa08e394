"""Vectors: building them, and indexing them by a register."""

from __future__ import annotations

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import SGPR, VCC, VGPR, Bank
from amdgpu_isel.mir.types import Type, s1, s32, v2s16, vector
from amdgpu_isel.regbank.mapper import Mapper, common_bank, is_scalar
from amdgpu_isel.regbank.rules import halves
from amdgpu_isel.regbank.vocabulary import one_bank
from amdgpu_isel.regbank.waterfall import run_in_waterfall


def build(mapper: Mapper, instr: Instr) -> None:
    if instr.defs[0].type is v2s16:  # packed by an instruction, which reads any bank
        mapper.define(instr, common_bank(instr.uses))
    else:
        one_bank(mapper, instr)


def extract_element(mapper: Mapper, instr: Instr) -> None:
    source, index = instr.uses
    mapper.expect(instr, (source.type.element,), (None, s32))
    bank = common_bank(instr.uses)
    in_halves = bank == VGPR and source.type.element.bits == 64
    if _prefers_selects(mapper, source.type, index):
        _extract_by_selects(mapper, instr, bank, in_halves)
    elif in_halves:
        result = mapper.replacing(instr, VGPR)
        words, indices = _as_words(mapper, source, index)
        mapper.merge(result, [mapper.build(instr.opcode, s32, words, at) for at in indices])
    else:
        mapper.define(instr, bank)
        run_in_waterfall(mapper, [instr], [index])


def insert_element(mapper: Mapper, instr: Instr) -> None:
    mapper.expect(instr, (None,), (None, instr.defs[0].type.element, s32))
    bank = SGPR if is_scalar(instr) else VGPR
    mapper.define(instr, bank)
    mapper.read(instr, (bank,))
    source, element, index = instr.uses
    in_halves = bank == VGPR and element.type.bits == 64
    parts = halves.split(mapper, element) if in_halves else [element]
    if _prefers_selects(mapper, source.type, index):
        _insert_by_selects(mapper, instr, bank, parts)
    elif in_halves:
        result = mapper.replacing(instr, VGPR)
        words, indices = _as_words(mapper, source, index)
        for part, at in zip(parts, indices, strict=True):
            words = mapper.build(instr.opcode, words.type, words, part, at)
        mapper.build(op.G_BITCAST, result, words)
    else:
        run_in_waterfall(mapper, [instr], [index])


def _prefers_selects(mapper: Mapper, type: Type, index: VReg) -> bool:
    """Whether a compare and a select for each element beat indexing the register file."""
    if type.element.bits < 32:
        return type.bits > 64
    if index.bank != SGPR:
        return True
    cost = type.lanes * (1 + type.element.dwords)
    if mapper.subtarget.has("use-vgpr-index-mode"):
        return cost <= 16
    return cost <= 15 or not mapper.subtarget.has("movrel")


def _as_words(mapper: Mapper, source: VReg, index: VReg) -> tuple[VReg, list[VReg]]:
    """A vector of 64-bit elements as one of words, and where an element's two words are."""
    type = vector(2 * source.type.lanes, s32)
    words = mapper.build(op.G_BITCAST, mapper.new(type, source.bank or VGPR), source)
    one = mapper.constant(mapper.new(s32, SGPR), 1)
    low = mapper.build(op.G_SHL, mapper.new(s32, SGPR), index, one)
    return words, [low, mapper.build(op.G_ADD, mapper.new(s32, SGPR), low, one)]


def _is_at(mapper: Mapper, index: VReg, position: int) -> VReg:
    condition = mapper.new(s32, SGPR) if index.bank == SGPR else mapper.new(s1, VCC)
    return mapper.icmp("eq", index, mapper.constant(mapper.new(s32, SGPR), position), condition)


def _extract_by_selects(mapper: Mapper, instr: Instr, bank: Bank, in_halves: bool) -> None:
    result = mapper.replacing(instr, bank)
    source, index = instr.uses[0], mapper.moved(instr.uses[1], bank)
    part, count = (s32, 2) if in_halves else (source.type.element, 1)
    pieces = mapper.unmerge(part, source)
    chosen = pieces[:count]
    for position in range(1, source.type.lanes):
        condition = _is_at(mapper, index, position)
        chosen = [
            mapper.build(op.G_SELECT, part, condition, pieces[position * count + half], so_far)
            for half, so_far in enumerate(chosen)
        ]
    if in_halves:
        mapper.merge(result, [mapper.copy(s32, half) for half in chosen])
    else:
        mapper.copy(result, chosen[0])


def _insert_by_selects(mapper: Mapper, instr: Instr, bank: Bank, parts: list[VReg]) -> None:
    result = mapper.replacing(instr, bank)
    source, index = instr.uses[0], mapper.moved(instr.uses[2], bank)
    type = parts[0].type
    old = iter(mapper.unmerge(type, source))
    pieces = []
    for position in range(source.type.lanes):
        condition = _is_at(mapper, index, position)
        for part in parts:
            new = mapper.moved(part, bank)
            pieces.append(mapper.build(op.G_SELECT, type, condition, new, next(old)))
    if len(parts) == 1:
        mapper.merge(result, pieces)
    else:
        mapper.build(op.G_BITCAST, result, mapper.merge(vector(len(pieces), type), pieces))
