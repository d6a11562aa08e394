"""What appears once registers are allocated: spills, waits, and addresses relative to the PC."""

from __future__ import annotations

from functools import partial

import numpy as np

from amdgpu_isel.interpret import abi
from amdgpu_isel.interpret.instructions.registry import executes, register
from amdgpu_isel.interpret.program import Program
from amdgpu_isel.interpret.values import Value, constant
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, generic, types
from amdgpu_isel.mir.machine_rows import machine_row
from amdgpu_isel.semantics.operands import named_uses
from amdgpu_isel.tables import expand

# Memory is modelled as sequential and without caches, so nothing is ever outstanding or stale.
_WITHOUT_EFFECT = """
    BUNDLE S_CLAUSE S_DELAY_ALU S_INST_PREFETCH S_SET_GPR_IDX_OFF V_NOP_{e32,e64}
    S_WAITCNT_{DEPCTR,VSCNT,VMCNT,LGKMCNT,EXPCNT,soft,VSCNT_soft,lds_direct}
    S_WAIT_{BVH,DS,EXP,KM,LOAD,SAMPLE,STORE}CNT{,_soft} S_WAIT_{LOAD,STORE}CNT_DSCNT
    S_WAIT_XCNT{,_soft} S_SET_VGPR_MSB
    BUFFER_{GL0_INV,GL1_INV,INV,INVL2,WBL2,WBINVL1,WBINVL1_VOL,WBINVL1_SC} GLOBAL_{INV,WB,WBINV}
"""
_SCRATCH_INPUTS = ("privateSegmentBuffer", "privateSegmentWaveByteOffset")


@executes(" ".join([*expand(_WITHOUT_EFFECT), generic.BUNDLE_END.name]))
def _pass(wave: Wave, instr: Instr) -> None:
    pass


@executes("S_GETPC_B64", "pseudo")
def _program_counter(wave: Wave, instr: Instr) -> None:
    wave.write(instr.defs[0], constant(64, abi.PROGRAM_COUNTER))


def uses_scratch_descriptor(program: Program, instr: Instr) -> bool:
    """Whether it is a kernel's access through the descriptor that its prologue has to complete."""
    if not any(access.address_space == types.PRIVATE for access in instr.memory):
        return False
    is_given = all(name in program.preloads for name in _SCRATCH_INPUTS)
    row = machine_row(instr.opcode.name)
    return bool(is_given and row and "srsrc" in row["operands"] and program.has_frame)


def check_scratch_descriptor(wave: Wave, instr: Instr) -> None:
    """Its base must be the dispatch's, plus the offset of this wave's part."""
    given, offset = (
        wave.inputs.register(wave.program.preloads[n].register) for n in _SCRATCH_INPUTS
    )
    base = wave.read(named_uses(wave.subtarget, instr)["srsrc"]).zext(48)
    is_wrong = (base ^ given.zext(48) + offset.zext(48)).data != 0
    wave.abandon(is_wrong & wave.active, "a scratch descriptor that is not set up")


def _spill(in_all_lanes: bool, wave: Wave, instr: Instr) -> None:
    """An SGPR is spilled whatever EXEC is. Each lane keeps a copy here."""
    data, slot, *rest = *instr.defs, *instr.uses
    address: Value = wave.source(slot, 32) + sum(rest[1:])
    with wave.enabling(np.ones_like(wave.exec) if in_all_lanes else wave.exec):
        if instr.defs:
            wave.write(data, wave.load(types.PRIVATE, address, wave.bits(data) // 8))
        else:
            wave.store(types.PRIVATE, address, wave.read(data))


for _words in (*range(1, 13), 16, 32):
    for _bank in "S", "V", "A", "AV", "WWM_V", "WWM_AV":
        _handler = partial(_spill, _bank == "S" or _bank.startswith("WWM"))
        register(f"SI_SPILL_{_bank}{32 * _words}", _handler, "SAVE RESTORE")
