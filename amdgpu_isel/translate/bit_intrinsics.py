"""Intrinsics on the bits of integers and pointers that no generic opcode stands for."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from itertools import count

from amdgpu_isel.ir.values import Instruction
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.mir.types import scalar
from amdgpu_isel.translate.translator import Handler, Translator


def _carryless_product(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """Ordinary products of every `stride`th bit, whose carries stay in the gaps between them."""
    a, b = map(t.register, instr.operands)
    ty, bits = a.type, a.type.element.bits
    stride = next(n for n in count(1) if (bits - 1) // n < 1 << n)
    combs = [
        t.constant(ty, sum(1 << bit for bit in range(first, bits, stride)))
        for first in range(stride)
    ]
    left, right = ([t.build(op.G_AND, ty, factor, comb) for comb in combs] for factor in (a, b))
    teeth = []
    for place, comb in enumerate(combs):
        products = [t.build(op.G_MUL, ty, left[n], right[place - n]) for n in range(stride)]
        teeth.append(t.build(op.G_AND, ty, reduce(partial(t.build, op.G_XOR, ty), products), comb))
    return (reduce(partial(t.build, op.G_OR, ty), teeth),)


def _masked_pointer(t: Translator, instr: Instruction) -> Sequence[VReg]:
    """The mask is as wide as an index. A buffer's pointer has more bits, and keeps them."""
    pointer, mask = map(t.register, instr.operands)
    ty = pointer.type
    if mask.type.bits == ty.bits:
        return (t.build(op.G_PTRMASK, ty, pointer, mask),)
    whole = ty.with_element(scalar(ty.element.bits))
    kept = t.constant(whole, -1 << mask.type.element.bits)
    mask = t.build(op.G_OR, whole, t.build(op.G_ZEXT, whole, mask), kept)
    masked = t.build(op.G_AND, whole, t.build(op.G_PTRTOINT, whole, pointer), mask)
    return (t.build(op.G_INTTOPTR, ty, masked),)


HANDLERS: dict[str, Handler] = {"clmul": _carryless_product, "ptrmask": _masked_pointer}
