"""Instructions that look across the lanes of a wave, each with its intrinsic."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

import numpy as np

from amdgpu_isel.interpret.errors import UnsupportedError
from amdgpu_isel.interpret.instructions.registry import BY_LANE_NUMBER, Handler, executes, register
from amdgpu_isel.interpret.values import Array, Value, any_lane, blend, truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.instr import Operand
from amdgpu_isel.mir.operands import FLOAT_PREDICATES, INT_PREDICATES
from amdgpu_isel.semantics import integers
from amdgpu_isel.semantics.atomics import atomic_update
from amdgpu_isel.semantics.domain import select

_FIRST_INT_PREDICATE = 32
_REDUCTIONS = ("ADD", "SUB", "AND", "OR", "XOR", "SMIN", "SMAX", "UMIN", "UMAX")
_FLOAT_REDUCTIONS = ("FADD", "FSUB", "FMIN", "FMAX")


def own_lane(wave: Wave) -> Value:
    return Value(32, wave.lane_ids)


def moved_data(wave: Wave, instr: Instr, operand: Operand) -> Value:
    return wave.source(operand, wave.bits(instr.defs[0]))


@executes("readfirstlane V_READFIRSTLANE_B32")
def _read_first_lane(wave: Wave, instr: Instr) -> None:
    value = (
        wave.read(instr.uses[0])
        if instr.opcode.is_generic
        else moved_data(wave, instr, instr.uses[0])
    )
    wave.write(instr.defs[0], wave.first_lane(value))


def _ballot(wave: Wave, instr: Instr, condition: Value) -> None:
    mask = wave.pack(condition & truth(wave.exec))
    wave.write(instr.defs[0], mask.zext(wave.bits(instr.defs[0])))


@executes("ballot")
def _ballot_of_boolean(wave: Wave, instr: Instr) -> None:
    _ballot(wave, instr, wave.read_mask(instr.uses[0]))


@executes("icmp fcmp")
def _ballot_of_comparison(wave: Wave, instr: Instr) -> None:
    a, b, code = wave.read(instr.uses[0]), wave.read(instr.uses[1]), instr.uses[2]
    if instr.opcode.name.endswith("fcmp") and code in range(len(FLOAT_PREDICATES)):
        _ballot(wave, instr, wave.floats.compare(FLOAT_PREDICATES[code], a, b))
    elif code - _FIRST_INT_PREDICATE in range(len(INT_PREDICATES)):
        _ballot(wave, instr, integers.compare(INT_PREDICATES[code - _FIRST_INT_PREDICATE], a, b))
    else:
        wave.write(instr.defs[0], wave.undefined(wave.bits(instr.defs[0])))


def _count_lower_lanes(first: int, wave: Wave, instr: Instr) -> None:
    mask, addend = (wave.source(operand, 32) for operand in instr.uses[:2])
    below = integers.low_mask(64, own_lane(wave)).field(first, 32)
    wave.write(instr.defs[0], integers.population(mask & below) + addend)


register("mbcnt.lo V_MBCNT_LO_U32_B32_e32 V_MBCNT_LO_U32_B32_e64", partial(_count_lower_lanes, 0))
register("mbcnt.hi V_MBCNT_HI_U32_B32_e32 V_MBCNT_HI_U32_B32_e64", partial(_count_lower_lanes, 32))


def gather(wave: Wave, value: Value, lanes: Array) -> tuple[Value, Array]:
    """The value in other lanes, and whether those are active."""
    rows = np.broadcast_to(lanes % wave.size, wave.exec.shape).astype(np.intp)
    return wave.from_lanes(value, rows), np.take_along_axis(wave.exec, rows, axis=0)


def shuffle(wave: Wave, instr: Instr, operand: Operand, lanes: Value) -> None:
    """What an inactive lane holds depends on register allocation."""
    value, is_active = gather(wave, moved_data(wave, instr, operand), lanes.data)
    wave.write(
        instr.defs[0],
        wave.domain.poison(value, truth(~is_active)).undefined_in(lanes.undefined_lanes),
    )


@BY_LANE_NUMBER.executes("readlane V_READLANE_B32 SI_RESTORE_S32_FROM_VGPR")
def _read_lane(wave: Wave, instr: Instr) -> None:
    lane = wave.first_lane(wave.source(instr.uses[1], 32))
    if wave.program.is_ssa:
        shuffle(wave, instr, instr.uses[0], lane)
    else:
        rows = (lane.data % wave.size).astype(np.intp)
        wave.write(instr.defs[0], wave.from_lanes(moved_data(wave, instr, instr.uses[0]), rows))


@BY_LANE_NUMBER.executes("writelane V_WRITELANE_B32 SI_SPILL_S32_TO_VGPR")
def _write_lane(wave: Wave, instr: Instr) -> None:
    new, lane, old = instr.uses
    chosen = wave.first_lane(wave.source(lane, 32)) & wave.size - 1
    is_chosen = integers.compare("eq", own_lane(wave), chosen)
    value = wave.first_lane(moved_data(wave, instr, new))
    with wave.enabling(np.ones_like(wave.exec)):
        wave.write(instr.defs[0], select(is_chosen, value, moved_data(wave, instr, old)))


def _dpp_origins(lane: Array, control: int) -> tuple[Array, Array]:
    """The lane that each lane reads, and whether there is one."""
    row, place, amount = lane & ~15, lane & 15, control & 15
    always = np.ones_like(lane, bool)
    if control < 0x100:
        return lane & ~3 | control >> 2 * (lane & 3) & 3, always
    by_rows: dict[int, tuple[Array, Array]] = {
        0x10: (lane + amount, place + amount < 16),  # shift left
        0x11: (lane - amount, place >= amount),  # shift right
        0x12: (row | place - amount & 15, always),  # rotate right
        0x15: (row | amount, always),  # share
        0x16: (row | place ^ amount, always),  # exclusive or
    }
    others: dict[int, tuple[Array, Array]] = {
        0x130: (lane + 1, lane < 63),
        0x134: (lane + 1, always),
        0x138: (lane - 1, lane > 0),
        0x13C: (lane - 1, always),
        0x140: (lane ^ 15, always),
        0x141: (lane ^ 7, always),
        0x142: (row - 1, lane >= 16),
        0x143: (lane * 0 + 31, lane >= 32),
    }
    if (found := by_rows.get(control >> 4, others.get(control))) is None:
        raise UnsupportedError("there is no such DPP control")
    return found


def dpp_source(
    wave: Wave, data: Value, control: int, row_mask: int, bank_mask: int, zero_fill: int
) -> tuple[Value, Array]:
    """What each lane reads, and whether it then writes a result."""
    lane = wave.lane_ids.astype(np.int64)
    origins, exists = _dpp_origins(lane, control)
    moved, is_active = gather(wave, data, origins)
    is_valid, enabled = exists & is_active, row_mask >> lane // 16 & bank_mask >> lane // 4 % 4 & 1
    return blend(is_valid, moved, data.like(0)), (is_valid | bool(zero_fill)) & (enabled != 0)


@BY_LANE_NUMBER.executes("update.dpp mov.dpp V_MOV_B32_dpp V_MOV_B64_DPP_PSEUDO")
def _move_dpp(wave: Wave, instr: Instr) -> None:
    registers, controls = instr.uses[:-4], instr.uses[-4:]
    old, data = moved_data(wave, instr, registers[0]), moved_data(wave, instr, registers[-1])
    moved, is_written = dpp_source(wave, data, *controls)
    wave.write(instr.defs[0], blend(is_written, moved, old))


def _reduce(name: str) -> Handler:
    def execute(wave: Wave, instr: Instr) -> None:
        value = moved_data(wave, instr, instr.uses[0])
        combine: Callable[..., Value] = atomic_update(wave, name, value.bits)

        def add_lane(total: Value, row: int) -> Value:
            lane = wave.from_lanes(value, np.full(wave.running.shape, row))
            is_first = ~any_lane(wave.exec[:row])
            start = -lane if name == "SUB" else lane.with_sign_flipped() if name == "FSUB" else lane
            return blend(
                wave.exec[row : row + 1], blend(is_first, start, combine(total, lane)), total
            )

        wave.write(instr.defs[0], reduce(add_lane, range(len(wave.exec)), value.like(0)))

    return execute


for _name in _REDUCTIONS + _FLOAT_REDUCTIONS:
    _spelled = _name.replace("SM", "M")
    _names = f"wave.reduce.{_spelled.lower()} WAVE_REDUCE_{_spelled}_PSEUDO"
    register(_names, _reduce(_name), "F32 B32 B64 I32 I64 U32 U64")
