"""Texels, whose formats and filtering are not modelled.

A hash of all that names a texel gives it a place in memory, with a dword for each channel. So a
load sees an earlier store, and any other operand or channel finds other bytes.
"""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.interpret.instructions.accesses import Access
from amdgpu_isel.interpret.instructions.opaque import hashed
from amdgpu_isel.interpret.values import Value, constant
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, types
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.semantics.domain import join

_REGION, _REGION_BITS = 0x5000 << 32, 42
_TEXEL_BYTES = 32  # four channels, a status for each of three ways to ask for one, and a trace


class Texel:
    """What one instruction reaches. The halves of an intrinsic are always packed."""

    def __init__(
        self, wave: Wave, instr: Instr, name: str, operands: Sequence[Value], is_d16: bool
    ) -> None:
        self.wave, self.instr = wave, instr
        self.bits = 16 if is_d16 else 32
        is_unpacked = not instr.opcode.is_intrinsic and wave.subtarget.has("unpacked-d16-vmem")
        self.stride = 32 if is_unpacked else self.bits
        key = hashed(wave, f"{name} {self.bits}", operands, 64)
        self.address = (key & (1 << _REGION_BITS) - _TEXEL_BYTES) | _REGION

    def channel(self, index: int) -> Access:
        return Access(self.wave, types.GLOBAL, self.address + 4 * index)

    def store(self, data: Operand, channels: Sequence[int]) -> None:
        values = self.wave.source(data, self.stride * len(channels)).split(self.stride)
        for index, value in zip(channels, values, strict=True):
            self.channel(index).store(value.field(0, self.bits))

    def leave_trace(self, detail: int = 0) -> None:
        """Of an effect that no result shows. Lanes that only fill a quad leave none."""
        place = self.channel(7).address
        Access(self.wave, types.GLOBAL, place, self.wave.inputs.active).store(constant(32, detail))

    def load(self, channels: Sequence[int], texfail: int = 0) -> None:
        """An intrinsic has a result for the status. Elsewhere that is the dword behind the data."""
        wave, results = self.wave, self.instr.defs
        values = [self.channel(index).load(self.bits // 8) for index in channels]
        data = join([wave.anyext(value, self.stride) for value in values] or [wave.undefined(32)])
        status = self.channel(3 + texfail).load(4) if texfail else wave.undefined(32)
        if len(results) > 1:
            wave.write(results[1], status)
        elif texfail and not self.instr.opcode.is_intrinsic:
            data = join([wave.anyext(data, data.bits + -data.bits % 32), status])
        wave.write(results[0], data)
