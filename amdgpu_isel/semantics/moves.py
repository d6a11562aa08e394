"""Instructions that make, copy and rearrange values without computing on them."""

from __future__ import annotations

from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.mir.registers import SubReg
from amdgpu_isel.semantics.domain import Bits, UnsupportedError, join, pick, select
from amdgpu_isel.semantics.integers import compare
from amdgpu_isel.semantics.operands import (
    element_bits,
)
from amdgpu_isel.semantics.registry import AnyState, executes


@executes("G_CONSTANT G_FCONSTANT G_FRAME_INDEX G_GLOBAL_VALUE")
@executes("SI_PC_ADD_REL_OFFSET SI_PC_ADD_REL_OFFSET64")
def _constant(state: AnyState, instr: Instr) -> None:
    state.write(instr.defs[0], state.source(instr.uses[0], state.bits(instr.defs[0])))


@executes("G_IMPLICIT_DEF IMPLICIT_DEF")
def _undefined(state: AnyState, instr: Instr) -> None:
    state.write(instr.defs[0], state.undefined(state.bits(instr.defs[0])))


@executes("G_FREEZE")
def _freeze(state: AnyState, instr: Instr) -> None:
    state.copy(instr.defs[0], instr.uses[0])
    state.write(instr.defs[0], state.domain.freeze(state.read(instr.defs[0])))


@executes("COPY G_BITCAST G_CONSTANT_FOLD_BARRIER G_AMDGPU_READANYLANE")
@executes("WQM SOFT_WQM STRICT_WQM wqm softwqm strict.wqm")
def _copy(state: AnyState, instr: Instr) -> None:
    state.copy(instr.defs[0], instr.uses[0])


@executes("G_MERGE_VALUES G_BUILD_VECTOR G_CONCAT_VECTORS G_BUILD_VECTOR_TRUNC")
def _concatenate(state: AnyState, instr: Instr) -> None:
    bits = state.bits(instr.defs[0]) // len(instr.uses)
    state.write(instr.defs[0], join([state.read(part).zext(bits) for part in instr.uses]))


@executes("G_SPLAT_VECTOR")
def _splat(state: AnyState, instr: Instr) -> None:
    element = state.read(instr.uses[0]).zext(element_bits(instr))
    state.write(instr.defs[0], join([element] * (state.bits(instr.defs[0]) // element.bits)))


@executes("G_UNMERGE_VALUES")
def _unmerge(state: AnyState, instr: Instr) -> None:
    parts = state.read(instr.uses[0]).split(state.bits(instr.defs[0]))
    for target, part in zip(instr.defs, parts, strict=True):
        state.write(target, part)


def _bit_offset(instr: Instr) -> int:
    unit = element_bits(instr) if instr.opcode.name.endswith("SUBVECTOR") else 1
    offset: int = instr.uses[-1] * unit
    return offset


@executes("G_EXTRACT G_EXTRACT_SUBVECTOR")
def _extract(state: AnyState, instr: Instr) -> None:
    part = state.read(instr.uses[0]).field(_bit_offset(instr), state.bits(instr.defs[0]))
    state.write(instr.defs[0], part)


@executes("G_INSERT G_INSERT_SUBVECTOR")
def _insert(state: AnyState, instr: Instr) -> None:
    whole, part = map(state.read, instr.uses[:2])
    state.write(instr.defs[0], whole.with_field(_bit_offset(instr), part))


def extract_element(state: AnyState, parts: list[Bits], index: Bits) -> Bits:
    index = index.zext(max(index.bits, 32))
    return state.domain.poison(pick(index, parts, parts[0]), compare("uge", index, len(parts)))


def insert_element(state: AnyState, parts: list[Bits], element: Bits, index: Bits) -> Bits:
    index = index.zext(max(index.bits, 32))
    if (place := index.known) is not None:
        changed = [element if at == place else part for at, part in enumerate(parts)]
    else:
        changed = [select(compare("eq", index, at), element, part) for at, part in enumerate(parts)]
    return state.domain.poison(join(changed), compare("uge", index, len(parts)))


@executes("G_EXTRACT_VECTOR_ELT")
def _extract_vector_element(state: AnyState, instr: Instr) -> None:
    vector, index = instr.uses
    state.write(instr.defs[0], extract_element(state, state.elements(vector), state.read(index)))


@executes("G_INSERT_VECTOR_ELT")
def _insert_vector_element(state: AnyState, instr: Instr) -> None:
    element, index = map(state.read, instr.uses[1:])
    parts = state.elements(instr.uses[0])
    state.write(instr.defs[0], insert_element(state, parts, element.zext(parts[0].bits), index))


@executes("G_SHUFFLE_VECTOR")
def _shuffle(state: AnyState, instr: Instr) -> None:
    first, second, mask = instr.uses
    choices = [
        *state.elements(first),
        *state.elements(second),
        state.undefined(element_bits(instr)),
    ]
    state.write(instr.defs[0], join([choices[at] for at in mask.picks]))


def _subregister(operand: Operand) -> SubReg:
    if type(operand) is not SubReg:
        raise UnsupportedError("a subregister index is given by its number")
    return operand


@executes("REG_SEQUENCE")
def _register_sequence(state: AnyState, instr: Instr) -> None:
    pairs = zip(instr.uses[::2], map(_subregister, instr.uses[1::2]), strict=True)
    parts: list[Bits] = []
    end = 0
    for operand, index in sorted(pairs, key=lambda pair: pair[1].offset):
        if index.offset > end:
            parts.append(state.undefined(index.offset - end))
        parts.append(state.source(operand, index.bits))
        end = index.offset + index.bits
    state.write(instr.defs[0], join(parts))


@executes("INSERT_SUBREG SUBREG_TO_REG")
def _insert_subregister(state: AnyState, instr: Instr) -> None:
    whole, part, index = *instr.uses[:2], _subregister(instr.uses[2])
    old = state.source(whole, state.bits(instr.defs[0]))
    state.write(instr.defs[0], old.with_field(index.offset, state.source(part, index.bits)))


@executes("EXTRACT_SUBREG")
def _extract_subregister(state: AnyState, instr: Instr) -> None:
    index = _subregister(instr.uses[1])
    state.write(instr.defs[0], state.read(instr.uses[0]).field(index.offset, index.bits))


@executes("inverse.ballot S_INVERSE_BALLOT_U32 S_INVERSE_BALLOT_U64")
def _inverse_ballot(state: AnyState, instr: Instr) -> None:
    state.write(instr.defs[0], state.first_lane(state.source(instr.uses[0], state.size)))


@executes("wavefrontsize")
def _wave_size(state: AnyState, instr: Instr) -> None:
    state.write(instr.defs[0], state.constant(32, state.size))


@executes("G_AMDGPU_WAVE_ADDRESS")
def _wave_address(state: AnyState, instr: Instr) -> None:
    state.write(instr.defs[0], state.read(instr.uses[0]) >> state.size.bit_length() - 1)
