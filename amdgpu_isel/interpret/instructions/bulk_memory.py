"""Copying and filling memory."""

from __future__ import annotations

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.accesses import WaveMemory
from amdgpu_isel.interpret.instructions.registry import executes
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, generic
from amdgpu_isel.semantics.domain import join

_LONGEST_COPY = 1024


@executes("G_MEMCPY G_MEMCPY_INLINE G_MEMMOVE G_MEMSET")
def _copy_bytes(wave: Wave, instr: Instr) -> None:
    memory = WaveMemory(wave)
    space, target, *_ = memory.pointed_at(instr.uses[0])
    length = wave.read(instr.uses[2])
    if length.data.size > 1 or length.undefined is not None or length.data.item() > _LONGEST_COPY:
        raise UnsupportedError(f"the length is not a constant of at most {_LONGEST_COPY}")
    if not (size := int(length.data.item())):
        wave.note_store(wave.active)
        return
    if instr.opcode is generic.G_MEMSET:
        wave.store(space, target, join([wave.read(instr.uses[1]).zext(8)] * size))
        return
    origin_space, origin, *_ = memory.pointed_at(instr.uses[1])
    contents = wave.load(origin_space, origin, size)
    wave.store(space, target, contents)
    if wave.domain.is_reference and instr.opcode is not generic.G_MEMMOVE:
        # Any lane's target may overlap any lane's source, and then the order of the parts counts.
        afterwards = wave.load(origin_space, origin, size)
        for old, new in zip(contents.split(32), afterwards.split(32), strict=True):
            wave.abandon((old.data != new.data) & wave.active, "a copy onto its own source")
