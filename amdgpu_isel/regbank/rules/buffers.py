"""A scalar buffer load whose operands turn out to vary becomes a vector one."""

from __future__ import annotations

from amdgpu_isel.analysis.values import (
    base_and_constant,
    defined_by,
    direct_constant,
    source_of,
)
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s32, scalar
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


def scalar_load(mapper: Mapper, instr: Instr) -> None:
    resource, offset, _ = instr.uses
    if resource.bank == offset.bank == SGPR:
        mapper.define(instr, SGPR)
        return
    mapper.expect(instr, (None,), (None, s32))
    ty = instr.defs[0].type
    widest = 8 * _WIDEST
    if ty.bits > widest and (ty.bits % widest or (ty.is_vector and widest % ty.element.bits)):
        raise mapper.refusal(instr, f"the result does not split into loads of {_WIDEST} bytes")
    result = mapper.replacing(instr, VGPR)
    part, count = result.type, max(result.type.bytes // _WIDEST, 1)
    if count > 1:
        part = part.with_lanes(part.lanes // count) if part.is_vector else scalar(8 * _WIDEST)
    # Splitting on the size of the whole leaves room in the immediate for every part.
    alignment = _WIDEST * count if count > 1 else 1
    voffset, soffset, immediate = _split_offset(mapper, offset, alignment)
    index = mapper.constant(s32, 0)
    piece = scalar(8 * part.bytes)
    access = MemOperand(True, False, piece, 0, 4, ("dereferenceable", "invariant"))
    start = (direct_constant(offset) or 0) & 0xFFFFFFFF if direct_constant(voffset) == 0 else 0
    loads = [
        mapper.emit(
            VECTOR_LOADS[instr.opcode],
            [part if count > 1 else result],
            [resource, index, voffset, soffset, immediate + step, 0, 0],
            memory=(access.part(start + step, piece),),
        )
        for step in range(0, _WIDEST * count, _WIDEST)
    ]
    run_in_waterfall(mapper, loads, [resource])
    if count > 1:
        mapper.merge(result, [load.defs[0] for load in loads])


def _split_offset(mapper: Mapper, offset: VReg, alignment: int) -> tuple[VReg, VReg, int]:
    """A VGPR, an SGPR and an immediate whose sum is the offset."""

    def split_constant(value: int) -> tuple[int, int] | None:
        immediate, rest = mapper.subtarget.address_mode("mubuf").split(value, alignment)
        return (
            (immediate, rest) if not rest or mapper.subtarget.has("mubuf-soffset-split") else None
        )

    def in_sgpr(value: int) -> VReg:
        return mapper.constant(mapper.new(s32, SGPR), value)

    whole = direct_constant(offset)
    if whole is not None and (parts := split_constant(whole & 0xFFFFFFFF)):
        return mapper.constant(s32, 0), in_sgpr(parts[1]), parts[0]

    base, constant, _ = base_and_constant(offset)
    if constant > 0 and base.type is s32 and (parts := split_constant(constant)):
        if base.bank == VGPR:
            return base, in_sgpr(parts[1]), parts[0]
        if base.bank == SGPR and not parts[1]:
            return mapper.constant(s32, 0), base, parts[0]
    if add := defined_by(op.G_ADD, offset):
        terms = {term.bank: term for term in map(source_of, add.uses)}
        if constant >= 0 and terms.keys() == {VGPR, SGPR}:
            return terms[VGPR], terms[SGPR], 0
    return mapper.moved(offset, VGPR), in_sgpr(0), 0
