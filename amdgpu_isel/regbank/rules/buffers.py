"""A scalar buffer load whose operands turn out to vary becomes a vector one."""

from __future__ import annotations

from typing import NamedTuple

from amdgpu_isel.analysis.addresses import sum_behind
from amdgpu_isel.analysis.values import constant_of, source_of
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import NUW
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import Type, s32, scalar
from amdgpu_isel.regbank.mapper import Mapper
from amdgpu_isel.regbank.waterfall import run_in_waterfall

VECTOR_LOADS = {
    op.G_AMDGPU_S_BUFFER_LOAD: op.G_AMDGPU_BUFFER_LOAD,
    op.G_AMDGPU_S_BUFFER_LOAD_UBYTE: op.G_AMDGPU_BUFFER_LOAD_UBYTE,
    op.G_AMDGPU_S_BUFFER_LOAD_SBYTE: op.G_AMDGPU_BUFFER_LOAD_SBYTE,
    op.G_AMDGPU_S_BUFFER_LOAD_USHORT: op.G_AMDGPU_BUFFER_LOAD_USHORT,
    op.G_AMDGPU_S_BUFFER_LOAD_SSHORT: op.G_AMDGPU_BUFFER_LOAD_SSHORT,
}
_WIDEST = 16  # bytes
_WORD = 0xFFFFFFFF


class _Offset(NamedTuple):
    """The three terms that a vector buffer load adds up. Without `vector`, that term is zero."""

    vector: VReg | None
    scalar: VReg | int
    immediate: int


def scalar_load(mapper: Mapper, instr: Instr) -> None:
    resource, offset, _ = instr.uses
    if resource.bank == offset.bank == SGPR:
        mapper.define(instr, SGPR)
        return
    mapper.expect(instr, (None,), (None, s32))
    whole = instr.defs[0].type
    part = _part_of(whole)
    if part is None:
        raise mapper.refusal(instr, f"the result does not split into loads of {_WIDEST} bytes")
    result = mapper.replacing(instr, VGPR)
    starts = range(0, whole.bytes, part.bytes)
    vector, in_sgpr, immediate = _share_out(mapper, offset, starts[-1])
    voffset = mapper.moved(vector, VGPR) if vector else mapper.constant(s32, 0)
    soffset = mapper.constant(mapper.new(s32, SGPR), in_sgpr) if type(in_sgpr) is int else in_sgpr
    index = mapper.constant(s32, 0)
    piece = scalar(8 * part.bytes)
    access = MemOperand(True, False, piece, 0, 4, ("dereferenceable", "invariant"))
    known = (constant_of(offset) or 0) & _WORD
    loads = [
        mapper.emit(
            VECTOR_LOADS[instr.opcode],
            [result if part is whole else part],
            [resource, index, voffset, soffset, immediate + start, 0, 0],
            memory=(access.part(known + start, piece),),
        )
        for start in starts
    ]
    run_in_waterfall(mapper, loads, [resource])
    if part is not whole:
        mapper.merge(result, [load.defs[0] for load in loads])


def _part_of(whole: Type) -> Type | None:
    """What one vector load fetches of a value, if equal loads can fetch it all."""
    widest = 8 * _WIDEST
    if whole.bits <= widest:
        return whole
    if whole.bits % widest or (whole.is_vector and widest % whole.element.bits):
        return None
    return whole.with_lanes(widest // whole.element.bits) if whole.is_vector else scalar(widest)


def _share_out(mapper: Mapper, offset: VReg, last_part: int) -> _Offset:
    """Give each term of the offset to the operand that can hold it, so the load does the adding.

    The immediate leaves room for `last_part` more bytes.
    """
    terms = _terms(offset)
    constant = sum((constant_of(term) or 0) & _WORD for term in terms)
    registers = [term for term in terms if constant_of(term) is None]
    mode = mapper.subtarget.address_mode("mubuf")
    immediate, excess = mode.split(constant, 1 << last_part.bit_length())
    if not mode.folded.holds(immediate + last_part):
        immediate, excess = 0, constant
    if excess and not mapper.subtarget.has("mubuf-soffset-split"):
        return _Offset(offset, 0, 0)

    # The scalar operand goes to the excess, or else to a term that is in an SGPR.
    in_sgpr = None if excess else next((term for term in registers if term.bank == SGPR), None)
    if in_sgpr:
        registers.remove(in_sgpr)
    if len(registers) > 1:
        return _Offset(offset, 0, 0)
    return _Offset(registers[0] if registers else None, in_sgpr or excess, immediate)


def _terms(offset: VReg) -> list[VReg]:
    """Values whose exact sum is the offset. The load's sum does not wrap, so nor may this one."""
    add = sum_behind(offset)
    if add is None or not add.flags & NUW or add.defs[0].type.is_pointer:
        return [offset]
    return [source_of(term) for term in add.uses]
