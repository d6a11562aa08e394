"""The handlers that need a whole wave's state: memory, control flow and the other lanes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TypeAlias, cast

from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, Opcode
from amdgpu_isel.semantics import PURE
from amdgpu_isel.semantics.registry import Registry

Handler: TypeAlias = Callable[[Wave, Instr], None]

WAVE = Registry[Wave]()
# These name lanes by number, so that a few lanes cannot stand in for the wave.
BY_LANE_NUMBER = Registry[Wave]()
register, executes = WAVE.register, WAVE.executes


@cache
def handler_for(opcode: Opcode) -> Handler | None:
    name = opcode.name
    return cast(Handler | None, WAVE.get(name) or BY_LANE_NUMBER.get(name) or PURE.get(name))
