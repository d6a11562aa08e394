"""Loads in which the lanes work together: those that transpose, and those that go into LDS."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from amdgpu_isel.interpret.instructions.accesses import access_at
from amdgpu_isel.interpret.instructions.registry import BY_LANE_NUMBER, register
from amdgpu_isel.interpret.matrix_arithmetic import stacked, unstacked
from amdgpu_isel.interpret.values import Array, Value, truth
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import Instr, phys_reg, types
from amdgpu_isel.semantics import addresses
from amdgpu_isel.semantics.addresses import Place
from amdgpu_isel.semantics.domain import join
from amdgpu_isel.semantics.operands import Uses, named_uses

Locate = Callable[[Wave, Instr, Uses], Place[Value]]
Origins = Callable[[Array, Array], Array]


def _in_sixteens(count: int) -> Origins:
    """Each 16 lanes read `count` rows of 16 elements, and each lane gets a column."""
    return lambda lane, element: lane & ~15 | element * (16 // count) + lane % 16 // count


def _six_bits(lane: Array, element: Array) -> Array:
    return np.asarray(lane & 32 | element // 4 * 8 + (lane & 16) // 4 + element % 4)


def _in_eights(lane: Array, element: Array) -> Array:
    """Only 32 lanes read. In a wave of 64, the others get the second half of each column."""
    return np.asarray((lane & 24) + lane // 32 * 4 + element)


def _transposing_load(
    locate: Locate, bits: int, count: int, origins: Origins, wave: Wave, instr: Instr
) -> None:
    """A lane reads `count` elements. `origins` says which lane read each one that a lane gets."""
    if instr.opcode.is_intrinsic:
        address = wave.read(instr.uses[0])
        place = Place(types.LOCAL if address.bits == 32 else types.GLOBAL, address)
    else:
        uses = named_uses(wave.subtarget, instr) | {"bytes": bits * count // 8}
        place = locate(wave, instr, uses)
    loaded = access_at(wave, place).load(bits * count // 8)
    elements = stacked(wave.domain.poison(loaded, truth(~wave.exec)).split(bits), wave.exec.shape)
    element, lane = np.indices((wave.bits(instr.defs[0]) // bits, wave.size))
    found = lane % count, origins(lane, element)
    wave.write(instr.defs[0], join(unstacked(elements.across_lanes(lambda array: array[found]))))


for _bits, _count in (4, 16), (6, 16), (8, 8), (16, 4):
    _origins, _size = _six_bits if _bits == 6 else _in_sixteens(_count), _bits * _count
    BY_LANE_NUMBER.register(
        f"ds.read.tr{_bits}.b{_size} DS_READ_B{_size}_TR_B{_bits}",
        partial(_transposing_load, addresses.locate_lds, _bits, _count, _origins),
    )
for _bits in 8, 16:
    BY_LANE_NUMBER.register(
        f"global.load.tr.b{8 * _bits} GLOBAL_LOAD_TR_B{8 * _bits}",
        partial(_transposing_load, addresses.locate_flat, _bits, 8, _in_eights),
        "w32 w64 SADDR",
    )
    BY_LANE_NUMBER.register(
        f"ds.load.tr{_bits}.b{8 * _bits} DS_LOAD_TR{_bits}_B{8 * _bits}",
        partial(_transposing_load, addresses.locate_lds, _bits, 8, _in_eights),
    )


def _into_lds(wave: Wave, origin: Place[Value], start: Value, size: int, *, signed: bool) -> None:
    """Each lane fills a slot of one word or of four, by its number."""
    value, stride = access_at(wave, origin).load(size), 4 if size <= 4 else 16
    extend = Value.sext if signed else Value.zext
    address = wave.first_lane(start) + Value(32, wave.lane_ids) * stride
    wave.store(types.LOCAL, address, extend(value, 32) if size < 4 else value)


def _pointer_intrinsic(wave: Wave, instr: Instr) -> None:
    """The offset counts on both sides."""
    pointer, target, size, offset, _ = instr.uses
    origin = Place(types.GLOBAL, wave.read(pointer) + offset)
    _into_lds(wave, origin, wave.read(target) + offset, size, signed=False)


def _buffer_intrinsic(wave: Wave, instr: Instr) -> None:
    descriptor, target, size, *index, voffset, soffset, offset, _ = instr.uses
    origin = addresses.in_buffer(
        wave,
        wave.read(descriptor),
        wave.read(index[0]) if index else None,
        wave.read(voffset) + offset,
        wave.read(soffset),
    )
    _into_lds(wave, origin, wave.read(target) + offset, size, signed=False)


def _instruction(locate: Locate, size: int, signed: bool, wave: Wave, instr: Instr) -> None:
    uses = named_uses(wave.subtarget, instr)
    start = wave.read(phys_reg("m0")) + uses["offset"]
    _into_lds(wave, locate(wave, instr, uses), start, size, signed=signed)


register("global.load.lds load.to.lds", _pointer_intrinsic)
for _kind, _form in product(("raw", "struct"), ("", ".ptr")):
    register(f"{_kind}{_form}.buffer.load.lds", _buffer_intrinsic)

_SIZES = {
    "UBYTE": 1,
    "SBYTE": 1,
    "USHORT": 2,
    "SSHORT": 2,
    "DWORD": 4,
    "DWORDX3": 12,
    "DWORDX4": 16,
}
for _unit, _size in _SIZES.items():
    for _name, _locate in (
        (f"GLOBAL_LOAD_LDS_{_unit}", addresses.locate_flat),
        (f"SCRATCH_LOAD_LDS_{_unit}", addresses.locate_scratch),
        (f"BUFFER_LOAD_{_unit}_LDS", addresses.locate_buffer),
    ):
        _handler = partial(_instruction, _locate, _size, _unit[0] == "S")
        register(_name, _handler, "SADDR SVS ST VBUFFER OFFSET OFFEN IDXEN BOTHEN ADDR64 exact")
