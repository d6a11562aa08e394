"""What generic and machine memory instructions share: atomics and buffer descriptors."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from amdgpu_isel.interpret import integers
from amdgpu_isel.interpret.floats import FloatUnit, larger, smaller
from amdgpu_isel.interpret.integers import compare, nonzero
from amdgpu_isel.interpret.values import Array, Value, blend, constant, join, select
from amdgpu_isel.interpret.wave import Wave
from amdgpu_isel.mir import types

Update = Callable[..., Value]


def _decrement(old: Value, limit: Value) -> Value:
    return select(~nonzero(old) | compare("ugt", old, limit), limit, old - 1)


# The new contents of memory, from the old ones and the operands.
_INTEGER_ATOMICS: dict[str, Update] = {
    "SWAP": lambda _, new: new,
    "CMPSWAP": lambda old, new, expected: select(compare("eq", old, expected), new, old),
    "ADD": operator.add,
    "SUB": operator.sub,
    "RSUB": lambda old, value: value - old,
    "AND": operator.and_,
    "NAND": lambda old, value: ~(old & value),
    "OR": operator.or_,
    "XOR": operator.xor,
    "SMIN": integers.smin,
    "SMAX": integers.smax,
    "UMIN": integers.umin,
    "UMAX": integers.umax,
    "INC": lambda old, limit: select(compare("ult", old, limit), old + 1, 0),
    "DEC": _decrement,
    "COND_SUB": lambda old, value: select(compare("uge", old, value), old - value, old),
    "SUB_CLAMP": integers.usubsat,
}
_FLOAT_ATOMICS: dict[str, Update] = {
    "FADD": FloatUnit.add,
    "FSUB": FloatUnit.subtract,
    "FMIN": FloatUnit.minimum,
    "FMAX": FloatUnit.maximum,
    "FMINIMUM": lambda unit, a, b: unit.apply(smaller, a, b),
    "FMAXIMUM": lambda unit, a, b: unit.apply(larger, a, b),
}
ATOMICS = (*_INTEGER_ATOMICS, *_FLOAT_ATOMICS)


def atomic_update(wave: Wave, name: str, element_bits: int) -> Update:
    if name in _INTEGER_ATOMICS:
        return _INTEGER_ATOMICS[name]
    operation = partial(_FLOAT_ATOMICS[name], wave.floats)
    return lambda *pair: join(list(map(operation, *(side.split(element_bits) for side in pair))))


def atomic(
    wave: Wave,
    space: int,
    address: Value,
    update: Update,
    operands: list[Value],
    lanes: Array | None = None,
) -> Value:
    """Update memory one lane after another, the lowest first, and give what each lane found."""
    lanes = wave.active if lanes is None else lanes
    found = constant(operands[0].bits, 0)
    for lane in np.flatnonzero(lanes.any(axis=1)):
        alone = lanes & (np.arange(len(lanes)) == lane)[:, None]
        old = wave.load(space, address, found.bits // 8, alone)
        wave.store(space, address, update(old, *operands), alone)
        found = blend(alone, old, found)
    return found


class BufferAccess:
    """An access through a descriptor: a base, a stride and a number of records.

    Out of range, a load gives zero and a store does nothing. Swizzling is not modelled.
    """

    def __init__(
        self, wave: Wave, descriptor: Value, index: Value | None, offset: Value, soffset: Value
    ) -> None:
        self._wave = wave
        stride, records = descriptor.field(48, 14), descriptor.field(64, 32)
        self.address = descriptor.field(0, 48).zext(64) + offset.zext(64) + soffset.zext(64)
        in_range = compare("ult", offset, records)
        if index is not None:
            self.address += index.zext(64) * stride.zext(64)
            in_range = select(nonzero(stride), compare("ult", index, records), in_range)
        self.address = self.address.doubting(in_range.doubtful)
        self._in_range = in_range
        self.lanes = wave.active & (in_range.data != 0)

    def load(self, size: int) -> Value:
        value = self._wave.load(types.GLOBAL, self.address, size, self.lanes)
        return value.doubting(self._in_range.doubtful)

    def store(self, value: Value) -> None:
        self._wave.store(types.GLOBAL, self.address, value, self.lanes)

    def atomic(self, update: Update, operands: list[Value]) -> Value:
        return atomic(self._wave, types.GLOBAL, self.address, update, operands, self.lanes)


def scalar_buffer_load(wave: Wave, descriptor: Value, offset: Value, size: int) -> Value:
    """`offset` has 64 bits: the hardware does not wrap when it adds the parts of an offset."""
    value = wave.load(types.GLOBAL, descriptor.field(0, 48).zext(64) + offset, size)
    past_end = compare("ugt", offset + size, descriptor.field(64, 32).zext(64))
    return wave.assume(value, past_end.data != 0).doubting(past_end.doubtful)
