"""Permutes and swaps of lanes, through the LDS crossbar or within the vector unit."""

from __future__ import annotations

from functools import partial

import numpy as np

from amdgpu_isel.interpret.instructions.lanes import gather, moved_data, own_lane, shuffle
from amdgpu_isel.interpret.instructions.registry import BY_LANE_NUMBER
from amdgpu_isel.interpret.values import Value, any_lane, blend, constant, truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr
from amdgpu_isel.semantics.domain import select
from amdgpu_isel.semantics.integers import reverse
from amdgpu_isel.semantics.operands import OP_SEL, named_uses

register, executes = BY_LANE_NUMBER.register, BY_LANE_NUMBER.executes

_QUADS, _ROTATE, _FFT = 0x8000, 0xC000, 0xE000  # where the modes of a swizzle's pattern start
_DPP8_FETCHES_INACTIVE = 0xEA


def _fetch(wave: Wave, data: Value, lanes: Value, otherwise: Value | None) -> Value:
    """The data of other lanes. For an inactive one it is `otherwise`, or what was left there."""
    value, is_active = gather(wave, data, lanes.data)
    # In a pixel shader, llc has yet to decide where helper lanes are active.
    may_help = wave.program.is_per_lane and wave.kernel.ir.calling_convention == "amdgpu_ps"
    if otherwise is not None and not may_help:
        value = blend(is_active, value, otherwise)
    elif wave.program.is_ssa:
        value = wave.domain.poison(value, truth(~is_active))
    return value.undefined_in(lanes.undefined_lanes)


def _addressed_lane(wave: Wave, instr: Instr) -> Value:
    address, _, *offset = instr.uses
    lane = wave.source(address, 32) + sum(offset) >> 2 & wave.size - 1
    if wave.subtarget.has("bpermute-within-halves"):
        return lane & 31 | own_lane(wave) & 32
    return lane


def _pull(fetches_inactive: bool, wave: Wave, instr: Instr) -> None:
    data = moved_data(wave, instr, instr.uses[1])
    otherwise = None if fetches_inactive else data.like(0)
    wave.write(instr.defs[0], _fetch(wave, data, _addressed_lane(wave, instr), otherwise))


register("ds.bpermute DS_BPERMUTE_B32", partial(_pull, False))
register("ds.bpermute.fi.b32 DS_BPERMUTE_FI_B32", partial(_pull, True))


@executes("ds.permute DS_PERMUTE_B32")
def _push(wave: Wave, instr: Instr) -> None:
    """The highest lane that sends to a lane wins. One that nobody sends to gets zero."""
    target, data = _addressed_lane(wave, instr), moved_data(wave, instr, instr.uses[1])
    lane, trial = np.nonzero(wave.exec)
    senders = np.full(wave.exec.shape, -1)
    receivers = np.broadcast_to(target.data, wave.exec.shape)[lane, trial].astype(np.intp)
    np.maximum.at(senders, (receivers, trial), lane)
    result = blend(senders >= 0, wave.from_lanes(data, senders), data.like(0))
    if (unknown := target.undefined_lanes) is not None:
        result = result.undefined_in(any_lane(unknown & wave.exec))
    wave.write(instr.defs[0], result)


@executes("wave.shuffle")
def _shuffle_wave(wave: Wave, instr: Instr) -> None:
    lane = wave.read(instr.uses[1])
    shuffle(wave, instr, instr.uses[0], wave.domain.poison(lane, truth(lane.data >= wave.size)))


@executes("permlane64 V_PERMLANE64_B32")
def _swap_halves(wave: Wave, instr: Instr) -> None:
    """In a wave of 32 it does nothing, so the result is whatever its register held."""
    if wave.size == 64:
        data = moved_data(wave, instr, instr.uses[0])
        wave.write(instr.defs[0], _fetch(wave, data, own_lane(wave) ^ 32, None))


@executes("ds.swizzle DS_SWIZZLE_B32")
def _swizzle(wave: Wave, instr: Instr) -> None:
    lane, pattern = own_lane(wave), instr.uses[1] & 0xFFFF
    mask, amount = pattern & 31, pattern >> 5 & 31
    if pattern >= _ROTATE and wave.subtarget.has("gfx9-insts"):
        if pattern >= _FFT:
            moved = reverse(lane.field(0, 5)).zext(32) >> mask.bit_count()
        else:
            moved = lane + (-amount if pattern >> 10 & 1 else amount) & 31 & ~mask
        origin = lane & (32 | mask) | moved
    elif pattern >= _QUADS:
        origin = lane & ~3 | constant(32, pattern) >> ((lane & 3) << 1) & 3
    else:
        origin = lane & 32 | (lane & mask | amount) ^ pattern >> 10 & 31
    data = moved_data(wave, instr, instr.uses[0])
    wave.write(instr.defs[0], _fetch(wave, data, origin, data.like(0)))


@executes("mov.dpp8 V_MOV_B32_dpp8", "gfx10 gfx11 gfx12")
def _move_within_eight(wave: Wave, instr: Instr) -> None:
    operand, selectors, *mode = instr.uses if instr.opcode.is_intrinsic else instr.uses[1:]
    lane, data = own_lane(wave), moved_data(wave, instr, operand)
    origin = lane & ~7 | constant(32, selectors) >> (lane & 7) * 3 & 7
    otherwise = None if _DPP8_FETCHES_INACTIVE in mode else data.like(0)
    wave.write(instr.defs[0], _fetch(wave, data, origin, otherwise))


def _for_inactive(old: Value, fetches: int, zero_fill: int) -> Value | None:
    return None if fetches else old.like(0) if zero_fill else old


def _permute_rows(row_change: int, wave: Wave, instr: Instr) -> None:
    """Each lane's selector is a digit of two scalars, or its own."""
    if instr.opcode.is_intrinsic:
        old, data, *selectors, fetches, zero_fill = instr.uses
    else:
        uses = named_uses(wave.subtarget, instr)
        old, data, *selectors = (uses[n] for n in ("vdst_in", "src0", "src1", "src2") if n in uses)
        fetches, zero_fill = (uses[f"src{at}_modifiers"] & OP_SEL for at in (0, 1))
    lane, (within, *high) = own_lane(wave), (wave.source(each, 32) for each in selectors)
    if high:
        digits = select(lane & 8, wave.first_lane(high[0]), wave.first_lane(within))
        within = digits >> ((lane & 7) << 2)
    origin = (lane & ~15 | within & 15) ^ row_change
    otherwise = _for_inactive(moved_data(wave, instr, old), fetches, zero_fill)
    wave.write(instr.defs[0], _fetch(wave, moved_data(wave, instr, data), origin, otherwise))


def _swap_rows(length: int, wave: Wave, instr: Instr) -> None:
    """The odd rows of the first register change places with the even rows of the second."""
    first, second = (wave.source(operand, 32) for operand in instr.uses[:2])
    fetches, zero_fill = instr.uses[2:4] or (0, 0)
    partner, is_odd = own_lane(wave) ^ length, wave.lane_ids & length != 0
    sides = (first, second, is_odd), (second, first, ~is_odd)
    for target, (own, other, takes) in zip(instr.defs, sides, strict=True):
        fetched = _fetch(wave, other, partner, _for_inactive(own, fetches, zero_fill))
        wave.write(target, blend(takes, fetched, own))


for _name, _change in ("permlane16", 0), ("permlanex16", 16):
    _names = f"{_name} {_name}.var V_{_name.upper()}_B32 V_{_name.upper()}_VAR_B32"
    register(_names, partial(_permute_rows, _change), "e64")
for _length in 16, 32:
    _names = f"permlane{_length}.swap V_PERMLANE{_length}_SWAP_B32"
    register(_names, partial(_swap_rows, _length), "e32 e64")
