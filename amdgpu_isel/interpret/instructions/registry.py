"""The handlers that need a whole wave's state: memory, control flow and the other lanes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TypeAlias, cast

from amdgpu_isel.interpret.instructions.accesses import WaveMemory
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, Opcode
from amdgpu_isel.mir.machine_rows import machine_row
from amdgpu_isel.mir.opcode import opcode as opcode_named
from amdgpu_isel.semantics import PURE
from amdgpu_isel.semantics.memory import ACCESSES, AnyMemory
from amdgpu_isel.semantics.registry import Registry

Handler: TypeAlias = Callable[[Wave, Instr], None]

WAVE = Registry[Wave]()
# These name lanes by number, so that a few lanes cannot stand in for the wave.
BY_LANE_NUMBER = Registry[Wave]()
register, executes = WAVE.register, WAVE.executes


# For an encoding that does more than rearrange operands: its handler, given the plain opcodes.
ENCODINGS: dict[str, Callable[..., Handler]] = {}


def _encoding(opcode: Opcode) -> str:
    row = None if opcode.is_generic else machine_row(opcode.name)
    return row.get("encoding", "") if row else ""


@cache
def handler_for(opcode: Opcode) -> Handler | None:
    name = opcode.name
    if (make := ENCODINGS.get(_encoding(opcode))) and (row := machine_row(name)):
        parts = [*map(opcode_named, row["parts"])]
        return make(*parts) if all(map(handler_for, parts)) else None
    if access := ACCESSES.get(name):
        return lambda wave, instr: access(cast(AnyMemory, WaveMemory(wave)), instr)
    return cast(Handler | None, WAVE.get(name) or BY_LANE_NUMBER.get(name) or PURE.get(name))


def names_lanes(opcode: Opcode) -> bool:
    return "dpp" in _encoding(opcode) or BY_LANE_NUMBER.get(opcode.name) is not None
