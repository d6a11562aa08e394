"""Registers that are indexed at run time. The index counts 32-bit registers, whatever is moved."""

from __future__ import annotations

from functools import partial
from itertools import product

from amdgpu_isel.mir import Instr, RegRef, phys_reg
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.registers import subreg_at, subreg_number
from amdgpu_isel.semantics.domain import Bits, UnsupportedError
from amdgpu_isel.semantics.moves import extract_element, insert_element
from amdgpu_isel.semantics.registry import AnyState, executes, register

_M0 = phys_reg("m0")
_INDEX_MASK = 0xFF  # in the VGPR indexing mode, the rest of M0 says which operands are indexed


def _element_index(state: AnyState, first: int, index: Bits, bits: int) -> Bits:
    """An odd index has no meaning for a pair of registers."""
    place = index + first // 32
    return state.domain.poison(place >> 1, place.field(0, 1)) if bits == 64 else place


def _read_relative(bits: int, state: AnyState, instr: Instr) -> None:
    vector, index = _indexed(state, instr, instr.uses[0], bits)
    state.write(instr.defs[0], extract_element(state, state.read(vector).split(bits), index))


def _write_relative(bits: int, state: AnyState, instr: Instr) -> None:
    start, element = (*instr.defs, *instr.uses)
    vector, index = _indexed(state, instr, start, bits)
    parts = state.read(vector).split(bits)
    state.write(vector, insert_element(state, parts, state.source(element, bits), index))


def _indexed(state: AnyState, instr: Instr, start: Operand, bits: int) -> tuple[Operand, Bits]:
    """The vector that holds the register `start`, and the element of it that M0 chooses."""
    index = state.read(_M0)
    if "indirect" in instr.opcode.name:
        index &= _INDEX_MASK
    if type(start) is RegRef and start.subreg:
        return start.reg, _element_index(state, start.subreg.offset, index, bits)
    first = next(iter(getattr(register_of(start), "units", ())), None)
    for ref in instr.implicit:
        if first in (units := getattr(ref.reg, "units", ())):
            return ref.reg, _element_index(state, 32 * units.index(first), index, bits)
    raise UnsupportedError("it does not name the vector that it indexes")


@executes("S_SET_GPR_IDX_ON")
def _start_indexing(state: AnyState, instr: Instr) -> None:
    index, mode = state.source(instr.uses[0], 8), state.source(instr.uses[1], 4)
    state.write(_M0, state.read(_M0).with_field(0, index).with_field(12, mode))


def _indirect(action: str, means: str, bits: int, state: AnyState, instr: Instr) -> None:
    vector = state.read(instr.uses[0]).split(bits)
    offset = state.source(_M0 if means == "MOVREL" else instr.uses[-2], 32)
    index = _element_index(state, _subregister_offset(instr.uses[-1]), offset, bits)
    if action == "READ":
        result = extract_element(state, vector, index)
    else:
        result = insert_element(state, vector, state.source(instr.uses[1], bits), index)
    state.write(instr.defs[0], result)


register("V_MOV_B32_indirect_read", partial(_read_relative, 32))
register("V_MOV_B32_indirect_write", partial(_write_relative, 32))
_LENGTHS = " ".join(f"V{length}" for length in range(1, 33))
for _unit, _bits in product("SV", (32, 64)):
    register(f"{_unit}_MOVRELS_B{_bits}", partial(_read_relative, _bits), "e32 e64")
    register(f"{_unit}_MOVRELD_B{_bits}", partial(_write_relative, _bits), "e32 e64")
    for _action, _means in product(("READ", "WRITE"), ("MOVREL", "GPR_IDX")):
        _handler = partial(_indirect, _action, _means, _bits)
        register(f"{_unit}_INDIRECT_REG_{_action}_{_means}_B{_bits}", _handler, _LENGTHS)


def _subregister_offset(index: Operand) -> int:
    """The first bit of the subregister whose number an indexing pseudo is given."""
    candidates = (subreg_at(32 * first, bits) for first in range(32) for bits in (32, 64))
    for candidate in filter(None, candidates):
        if subreg_number(candidate) == index:
            return candidate.offset
    raise UnsupportedError("the number of its subregister is unknown")
