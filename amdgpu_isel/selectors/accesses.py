"""Words for rules that reach memory: what the memory operand says, and the address modes."""

from __future__ import annotations

from typing import Any

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.match.facts import has, size
from amdgpu_isel.match.terms import (
    Basis,
    Bindings,
    Context,
    Term,
    abbreviation,
    choose,
    quantity,
    question,
    root,
)
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.types import CONSTANT, CONSTANT_32BIT, FLAT, GLOBAL, LOCAL, PRIVATE, Type, bf16
from amdgpu_isel.selectors.addressing import buffer, ds, flat, mubuf, scratch, smem
from amdgpu_isel.selectors.addressing.address import Address
from amdgpu_isel.selectors.selector import Selector

# The memory operand.


@quantity(Basis.STATIC)
def address_space(_: Selector, instr: Instr) -> int | None:
    """Nothing, without a memory operand. So ask this before the rest."""
    return instr.memory[0].address_space if instr.memory else None


@question(Basis.STATIC)
def accesses_bfloats(_: Selector, instr: Instr) -> bool:
    return any(access.type and access.type.element is bf16 for access in instr.memory)


@quantity(Basis.STATIC)
def memory_type(_: Selector, instr: Instr) -> Type | None:
    return instr.memory[0].type if instr.memory else None


@quantity(Basis.STATIC)
def memory_operands(_: Selector, instr: Instr) -> int:
    return len(instr.memory)


@quantity(Basis.STATIC)
def memory_bits(_: Selector, instr: Instr) -> int:
    return instr.memory[0].size * 8


@quantity(Basis.STATIC)
def alignment(_: Selector, instr: Instr) -> int:
    """In bytes."""
    return instr.memory[0].align


@question(Basis.STATIC)
def is_atomic(_: Selector, instr: Instr) -> bool:
    return instr.memory[0].is_atomic


@abbreviation
def in_global_memory(pointer: Term) -> Term:
    return address_space(root).among(GLOBAL, CONSTANT, CONSTANT_32BIT) & (size(pointer) == 64)


@abbreviation
def in_flat_memory(pointer: Term) -> Term:
    spaces = FLAT, GLOBAL, CONSTANT, CONSTANT_32BIT
    return address_space(root).among(*spaces) & (size(pointer) == 64)


@abbreviation
def in_private_memory(pointer: Term) -> Term:
    return (address_space(root) == PRIVATE) & (size(pointer) == 32)


@abbreviation
def in_lds(pointer: Term) -> Term:
    return (address_space(root) == LOCAL) & (size(pointer) == 32)


# Address modes, for an instruction's `at`. Each gives operands that add up to its arguments.

_address_mode = quantity(Basis.ANALYSIS)

flat_address = _address_mode(flat.flat)
global_address = _address_mode(flat.global_address)
global_with_offset = _address_mode(flat.global_with_given_offset)
scratch_address = _address_mode(scratch.scratch_address)
mubuf_global = _address_mode(mubuf.mubuf_global)
mubuf_private = _address_mode(mubuf.mubuf_private)
ds_address = _address_mode(ds.ds)
ds_pair = _address_mode(ds.ds_pair)
smem_address = _address_mode(smem.smem)
smem_immediate = _address_mode(smem.immediate_only)
scalar_buffer = _address_mode(buffer.scalar_buffer)


@_address_mode
def vector_buffer(
    selector: Selector,
    resource: VReg,
    index: VReg | None,
    voffset: VReg,
    soffset: VReg,
    offset: int,
    is_indexed: int,
) -> Address:
    if index is not None and not is_indexed and constant_of(index) == 0:
        index = None
    return buffer.vector_buffer(selector, resource, index, voffset, soffset, offset)


@quantity(Basis.STATIC)
def mode_suffix(_: Selector, address: Address | None) -> str | None:
    return None if address is None else address.suffix


ADDRESS = "the address"  # its name in the bindings of a match


class _Mode(Term):
    __slots__ = ()

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        return bindings[ADDRESS].suffix

    def __repr__(self) -> str:
        return "MODE"


# What the instruction's own address mode adds to its opcode, such as `_SADDR`.
MODE: Term = _Mode(Basis.STATIC, False)


# The auxiliary operand of a buffer access.


@abbreviation
def cache_policy(auxiliary: Term) -> Term:
    return auxiliary & choose(has("scoped-cache-policy"), 0x3F, 0x17)


@abbreviation
def swizzle(auxiliary: Term) -> Term:
    return auxiliary >> choose(has("scoped-cache-policy"), 6, 3) & 1
