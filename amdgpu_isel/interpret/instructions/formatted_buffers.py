"""Buffer accesses that convert their data, by the format of the descriptor or the instruction."""

from __future__ import annotations

from functools import partial
from itertools import product

from amdgpu_isel.analysis.values import constant_of
from amdgpu_isel.interpret.instructions.registry import register
from amdgpu_isel.interpret.instructions.texels import Texel
from amdgpu_isel.interpret.values import Value, constant
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.image_operations import TFE
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.semantics.addresses import Place, in_buffer, locate_buffer
from amdgpu_isel.semantics.operands import named_uses


def _transfer(
    wave: Wave,
    instr: Instr,
    descriptor: Value,
    place: Place[Value],
    layout: list[Operand],
    *,
    data: list[Operand],
    channels: int,
    is_d16: bool,
    has_status: bool,
) -> None:
    """`layout` has the format of a typed access."""
    assert place.in_range is not None
    operands = [descriptor, place.address, place.in_range, *(constant(32, n) for n in layout)]
    texel = Texel(wave, instr, "buffer.format", operands, is_d16)
    if data:
        texel.store(data[0], range(channels))
    else:
        texel.load(range(channels), TFE * has_status)


def _intrinsic(is_indexed: bool, is_typed: bool, wave: Wave, instr: Instr) -> None:
    *head, _ = instr.uses
    layout = [head.pop()] if is_typed else []
    soffset, offset = wave.read(head.pop()), wave.read(head.pop())
    index = wave.read(head.pop()) if is_indexed else None
    descriptor = wave.read(head.pop())
    ty = register_of((head or instr.defs)[0]).type
    is_d16 = ty.element.bits == 16
    _transfer(
        wave,
        instr,
        descriptor,
        in_buffer(wave, descriptor, index, offset, soffset),
        layout,
        data=head,
        channels=ty.lanes if is_d16 else ty.dwords,
        is_d16=is_d16,
        has_status=len(instr.defs) == 2,
    )


def _generic(is_typed: bool, is_d16: bool, has_status: bool, wave: Wave, instr: Instr) -> None:
    *head, _, is_indexed = instr.uses
    layout = [head.pop()] if is_typed else []
    *data, resource, index, offset, soffset, immediate = head
    descriptor, ty = wave.read(resource), register_of((data or instr.defs)[0]).type
    channels = ty.dwords - has_status
    if is_d16:  # the register may be padded, but memory is not
        channels = (instr.memory[0].type or ty).lanes if instr.memory else ty.lanes
    place = in_buffer(
        wave,
        descriptor,
        wave.read(index) if is_indexed or constant_of(index) != 0 else None,
        wave.read(offset) + immediate,
        wave.read(soffset),
    )
    _transfer(
        wave,
        instr,
        descriptor,
        place,
        layout,
        data=data,
        channels=channels,
        is_d16=is_d16,
        has_status=has_status,
    )


def _machine(channels: int, is_d16: bool, wave: Wave, instr: Instr) -> None:
    uses = named_uses(wave.subtarget, instr)
    _transfer(
        wave,
        instr,
        wave.source(uses["srsrc"], 128),
        locate_buffer(wave, instr, uses),
        [uses["format"]] if "format" in uses else [],
        data=[uses["vdata"]] if "vdata" in uses else [],
        channels=channels,
        is_d16=is_d16,
        has_status="TFE" in instr.opcode.name.split("_"),
    )


_FORMS = "gfx80 TFE VBUFFER OFFSET OFFEN IDXEN BOTHEN exact"
for _action, _is_typed in product(("load", "store"), (False, True)):
    _name = f"tbuffer.{_action}" if _is_typed else f"buffer.{_action}.format"
    for _kind, _form in product(("raw", "struct"), ("", ".ptr")):
        register(f"{_kind}{_form}.{_name}", partial(_intrinsic, _kind == "struct", _is_typed))
    for _d16 in "", "_D16":
        _stem = f"{'T' * _is_typed}BUFFER_{_action.upper()}_FORMAT{_d16}"
        for _tfe in "", "_TFE":
            register(
                f"G_AMDGPU_{_stem}{_tfe}", partial(_generic, _is_typed, bool(_d16), bool(_tfe))
            )
        for _count in range(1, 5):
            register(f"{_stem}_{'XYZW'[:_count]}", partial(_machine, _count, bool(_d16)), _FORMS)
