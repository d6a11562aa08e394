"""Entering and leaving a function that is called. It shares the wave's physical registers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.routines import Executable
from amdgpu_isel.interpret.values import Array, any_lane, constant
from amdgpu_isel.interpret.wave import Frame, Wave

_DEEPEST = 64
_FRAME_DISTANCE = 1 << 20  # more than a lane's stack can hold
_STACK_ALIGNMENT = 16


@contextmanager
def narrowed_to(wave: Wave, lanes: Array) -> Iterator[None]:
    """Only those lanes run, and only their trials. Where they branch to is forgotten."""
    running, enabled, branches = wave.running, wave.exec, wave.branches
    wave.branches = []
    wave.set_running(any_lane(lanes))
    wave.set_exec(lanes)
    yield
    wave.branches = branches
    wave.set_running(running)
    wave.set_exec(enabled)


@contextmanager
def entered(wave: Wave, callee: Executable, lanes: Array) -> Iterator[Executable]:
    """Until its frame is laid out, a function gets one from here."""
    if len(wave.frames) == _DEEPEST:
        wave.abandon(lanes, f"calls more than {_DEEPEST} deep")
    caller, registers, layout = wave.program, wave.registers, callee.layout
    pointer = abi.STACK_POINTER
    if wave.frames:  # past the caller's own arguments
        pointer = wave.frames[-1].arguments + _argument_bytes(caller.layout)
    frame = Frame(pointer, _FRAME_DISTANCE * (len(wave.frames) + 1), dict(wave.units))
    if callee.is_ssa:
        scale = 1 if wave.subtarget.has("flat-scratch-enabled") else wave.size
        wave.units["sgpr32"] = constant(32, (pointer + _argument_bytes(layout)) * scale)
    if wave.hazards:
        wave.hazards.add_objects(
            (a + frame.displacement, b + frame.displacement) for a, b in layout.extents
        )
    wave.frames.append(frame)
    wave.program, wave.function, wave.registers = callee, callee.function, {}
    wave.link()
    with narrowed_to(wave, lanes):
        yield callee
    wave.frames.pop()
    wave.program, wave.function, wave.registers = caller, caller.function, registers
    if callee.is_ssa:
        wave.units["sgpr32"] = constant(32, pointer * scale)


def _argument_bytes(layout: abi.Layout) -> int:
    return abi.aligned(layout.arguments_end - layout.arguments, _STACK_ALIGNMENT)
