"""Whole-wave mode, in which the inactive lanes compute too.

At first a marker only says that its operand must be computed so. A late pass sets EXEC for it.
"""

from __future__ import annotations

import numpy as np

from amdgpu_isel.interpret.instructions.registry import Handler, executes
from amdgpu_isel.interpret.values import truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Function, Instr, VReg, generic
from amdgpu_isel.mir.instr import register_of
from amdgpu_isel.mir.opcode import PHI_LIKE
from amdgpu_isel.semantics.domain import select
from amdgpu_isel.semantics.operands import modified

_MARKERS = ("llvm.amdgcn.strict.wwm", "llvm.amdgcn.wwm", "STRICT_WWM")
_SETTERS = ("llvm.amdgcn.set.inactive", "llvm.amdgcn.set.inactive.chain.arg", "V_SET_INACTIVE_B32")


def computed_in_whole_wave(function: Function) -> set[Instr]:
    """What the markers depend on, back to where the inactive lanes are given their values."""
    pending = [instr for instr in function.instructions() if instr.opcode.name in _MARKERS]
    found: set[Instr] = set()
    while pending:
        for register in map(register_of, pending.pop().uses):
            maker = register.definition if type(register) is VReg else None
            if maker is None or maker in found or maker.opcode.name in _SETTERS:
                continue
            if not maker.opcode.traits & PHI_LIKE and not any(x.ordering for x in maker.memory):
                found.add(maker)
                pending.append(maker)
    return found


def in_whole_wave(handler: Handler) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        with wave.enabling(np.ones_like(wave.exec)):
            handler(wave, instr)

    return execute


@executes("strict.wwm wwm STRICT_WWM")
def _copy(wave: Wave, instr: Instr) -> None:
    wave.copy(instr.defs[0], instr.uses[0])


executes("WWM_COPY")(in_whole_wave(_copy))


@executes("set.inactive set.inactive.chain.arg V_SET_INACTIVE_B32")
def _set_inactive(wave: Wave, instr: Instr) -> None:
    """Once EXEC is set for the whole wave, a last operand says which lanes were active."""
    is_active = truth(wave.exec)
    if instr.opcode.is_intrinsic:
        active, inactive = map(wave.read, instr.uses)
    else:
        active, inactive = (
            modified(wave.source(instr.uses[n + 1], 32), instr.uses[n]) for n in (0, 2)
        )
        maker = getattr(register_of(instr.uses[4]), "definition", None)
        if maker is None or maker.opcode is not generic.IMPLICIT_DEF:
            is_active = wave.read_mask(instr.uses[4])
    with wave.enabling(np.ones_like(wave.exec)):
        wave.write(instr.defs[0], select(is_active, active, inactive))


@executes("ENTER_STRICT_WWM")
def _enter(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], wave.pack(truth(wave.exec)))
    wave.set_exec(np.ones_like(wave.exec))


@executes("EXIT_STRICT_WWM")
def _exit(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], wave.source(instr.uses[0], wave.size))
