"""The hardware registers. Only MODE has a meaning here; a write to another is an effect."""

from __future__ import annotations

from amdgpu_isel.interpret.instructions.registry import executes
from amdgpu_isel.interpret.values import Value
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr
from amdgpu_isel.semantics.floats import DENORMAL_FIELD, ROUNDING_FIELD

_MODE, _FLAT_SCRATCH = 1, (20, 21)


def _field(place: int) -> tuple[int, int, int]:
    """The number of a register, and the offset and the width of a field in it."""
    offset = place >> 6 & 31
    return place & 63, offset, min((place >> 11 & 31) + 1, 32 - offset)


def _set_mode(wave: Wave, offset: int, setting: Value) -> None:
    wave.set_mode(wave.mode.with_field(offset, wave.first_lane(setting)))


@executes("S_DENORM_MODE")
def _denormal_mode(wave: Wave, instr: Instr) -> None:
    _set_mode(wave, DENORMAL_FIELD, wave.source(instr.uses[0], 4))


@executes("S_ROUND_MODE")
def _rounding_mode(wave: Wave, instr: Instr) -> None:
    _set_mode(wave, ROUNDING_FIELD, wave.source(instr.uses[0], 4))


@executes("s.setreg S_SETREG_B32 S_SETREG_IMM32_B32", "mode")
def _set_register(wave: Wave, instr: Instr) -> None:
    operand, place = instr.uses[:: -1 if instr.opcode.is_intrinsic else 1]
    number, offset, width = _field(place)
    setting = wave.first_lane(wave.source(operand, width))
    if number == _MODE:
        _set_mode(wave, offset, setting)
    elif number not in _FLAT_SCRATCH:
        name = f"write of {width} bits at bit {offset} of hardware register {number}"
        wave.observe(name, {"the value": (setting, operand)})


@executes("s.getreg S_GETREG_B32", "const")
def _get_register(wave: Wave, instr: Instr) -> None:
    number, offset, width = _field(instr.uses[0])
    whole = wave.mode
    if number != _MODE:
        whole = wave.inputs.unit(f"hardware register {number}", varies=False)
    wave.write(instr.defs[0], whole.field(offset, width).zext(32))
