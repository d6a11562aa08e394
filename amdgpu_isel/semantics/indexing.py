"""Registers that are indexed at run time. The index counts 32-bit registers, whatever is moved."""

from __future__ import annotations

from functools import partial
from itertools import product

from amdgpu_isel.mir import Instr, RegRef, phys_reg
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.mir.registers import subreg_at, subreg_number
from amdgpu_isel.semantics.domain import Bits, UnsupportedError
from amdgpu_isel.semantics.moves import extract_element, insert_element
from amdgpu_isel.semantics.registry import AnyState, register

_M0 = phys_reg("m0")


def _element_index(state: AnyState, first: int, index: Bits, bits: int) -> Bits:
    """An odd index has no meaning for a pair of registers."""
    place = index + first // 32
    return state.domain.poison(place >> 1, place.field(0, 1)) if bits == 64 else place


def _read_relative(bits: int, state: AnyState, instr: Instr) -> None:
    start = instr.uses[0]
    if type(start) is not RegRef or start.subreg is None:
        raise UnsupportedError("only indexing within a virtual register is modelled")
    index = _element_index(state, start.subreg.offset, state.read(_M0), bits)
    state.write(instr.defs[0], extract_element(state, state.read(start.reg).split(bits), index))


def _indirect(action: str, means: str, bits: int, state: AnyState, instr: Instr) -> None:
    vector = state.read(instr.uses[0]).split(bits)
    offset = state.source(_M0 if means == "MOVREL" else instr.uses[-2], 32)
    index = _element_index(state, _subregister_offset(instr.uses[-1]), offset, bits)
    if action == "READ":
        result = extract_element(state, vector, index)
    else:
        result = insert_element(state, vector, state.source(instr.uses[1], bits), index)
    state.write(instr.defs[0], result)


_LENGTHS = " ".join(f"V{length}" for length in range(1, 33))
for _unit, _bits in product("SV", (32, 64)):
    register(f"{_unit}_MOVRELS_B{_bits}", partial(_read_relative, _bits), "e32 e64")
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
