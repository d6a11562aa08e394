"""Values of 16 and 32 bits as the dwords that image and buffer instructions move, and back."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.types import s16, s32, v2s16


def elements(b: AMDGPUBuilder, value: VReg) -> list[VReg]:
    return b.unmerge(value.type.element, value) if value.type.is_vector else [value]


def joined(b: AMDGPUBuilder, words: Sequence[VReg]) -> VReg:
    return b.merge(s32.with_lanes(len(words)), words) if len(words) > 1 else words[0]


def as_tuples(b: AMDGPUBuilder, words: Sequence[VReg], sizes: Sequence[int]) -> list[VReg]:
    rest = iter(words)
    return [joined(b, list(islice(rest, size))) for size in sizes]


def pack(b: AMDGPUBuilder, values: Sequence[VReg], *, is_unpacked: bool = False) -> list[VReg]:
    """Halves go two to a dword, unless `is_unpacked`."""
    if values[0].type.bits == 32:
        return list(values)
    step = 1 if is_unpacked else 2
    groups = (values[at : at + step] for at in range(0, len(values), step))
    return [
        b.cast(s32, b.merge(v2s16, group)) if group[1:] else b.build(op.G_ANYEXT, s32, group[0])
        for group in groups
    ]


def unpack(b: AMDGPUBuilder, dest: VReg, words: Sequence[VReg], *, is_unpacked: bool) -> None:
    """The opposite of `pack`. Elements beyond the words are undefined."""
    ty, parts = dest.type, list(words)
    if ty.element.bits == 16 and (is_unpacked or not ty.is_vector):
        parts = [b.build(op.G_TRUNC, s16, word) for word in words]
    elif ty.element.bits == 16:
        parts = [b.cast(v2s16, word) for word in words]
        if ty.lanes % 2:
            parts = [half for pair in parts for half in b.unmerge(s16, pair)]
    count = ty.bits // parts[0].type.bits
    parts += [b.undef(parts[0].type) for _ in range(count - len(parts))]
    b.merge_bits(dest, parts[:count])
