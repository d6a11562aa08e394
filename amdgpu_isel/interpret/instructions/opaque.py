"""Operations that are not interpreted: both sides compute the same hash of their operands.

That shows a wrong opcode, operand or modifier, but the values mean nothing.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.registry import executes
from amdgpu_isel.interpret.values import Value, constant, derived, mix
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr
from amdgpu_isel.semantics.domain import join
from amdgpu_isel.semantics.operands import modified


def hashed(wave: Wave, name: str, operands: Sequence[Value], bits: int) -> Value:
    """What stands for the result of the operation `name`. Its first word goes into the report."""
    if not wave.inputs.is_arbitrary:
        raise UnsupportedError("this operation can be compared, but not run")
    wave.uninterpreted.add(name.split()[0])
    words = [word for operand in operands for word in operand.split(32)]
    state = constant(64, zlib.crc32(name.encode())).data
    for word in words:
        state = mix(state + word.data)
    parts = [derived(32, mix(state + at), *words) for at in range(-(-bits // 32))]
    return join(parts).field(0, bits)


def write_hashes(wave: Wave, instr: Instr, name: str, operands: Sequence[Value]) -> None:
    for index, result in enumerate(instr.defs):
        wave.write(result, hashed(wave, f"{name} {index}", operands, wave.bits(result)))


@executes("trig.preop V_TRIG_PREOP_F64_e64")
def _trig_preop(wave: Wave, instr: Instr) -> None:
    if instr.opcode.is_intrinsic:
        modifiers, (value, segment) = 0, instr.uses
    else:
        modifiers, value, _, segment = instr.uses[:4]
    operands = [modified(wave.source(value, 64), modifiers), wave.source(segment, 32) & 31]
    write_hashes(wave, instr, "trig.preop", operands)
