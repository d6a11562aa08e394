"""A scalar buffer load whose operands turn out to vary becomes a vector one."""

from __future__ import annotations

from amdgpu_isel.analysis.addresses import base_and_offset
from amdgpu_isel.analysis.values import constant_of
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
    voffset, immediate = _share_out(mapper, offset, starts[-1])
    soffset = mapper.constant(mapper.new(s32, SGPR), 0)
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


def _share_out(mapper: Mapper, offset: VReg, last_part: int) -> tuple[VReg, int]:
    """A VGPR and an immediate whose sum is the offset, with room for `last_part` more bytes.

    The scalar operand gets none of it: the range check may leave that operand out, and a load past
    the end must give zero. The load's sum does not wrap, so only an exact sum is taken apart.
    """
    known = constant_of(offset)
    base, constant, flags = base_and_offset(offset) if known is None else (None, known, NUW)
    immediates = mapper.subtarget.address_mode("mubuf").folded
    fits = constant >= 0 and immediates.holds(constant + last_part)
    if not (fits and flags & NUW) or (base and base.type is not s32):
        return mapper.moved(offset, VGPR), 0
    return mapper.moved(base, VGPR) if base else mapper.constant(s32, 0), constant
