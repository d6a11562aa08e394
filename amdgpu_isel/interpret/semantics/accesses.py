"""What generic and machine memory instructions share: atomics and buffer descriptors."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

import numpy as np
from attrs import frozen

from amdgpu_isel.interpret import integers
from amdgpu_isel.interpret.float_operations import OPERATIONS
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
_FLOAT_ATOMICS = {
    f"F{name}": OPERATIONS[name] for name in ("ADD", "SUB", "MIN", "MAX", "MINIMUM", "MAXIMUM")
}
ATOMICS = (*_INTEGER_ATOMICS, *_FLOAT_ATOMICS)


def atomic_update(wave: Wave, name: str, element_bits: int) -> Update:
    if name in _INTEGER_ATOMICS:
        return _INTEGER_ATOMICS[name]
    operation = partial(_FLOAT_ATOMICS[name], wave.floats)
    return lambda *pair: join(list(map(operation, *(side.split(element_bits) for side in pair))))


@frozen
class Access:
    """Where each lane goes in memory. Only the active lanes that are `in_range` do."""

    wave: Wave
    space: int
    address: Value
    in_range: Array | None = None

    @property
    def _lanes(self) -> Array:
        return self.wave.active if self.in_range is None else self.wave.active & self.in_range

    def load(self, size: int) -> Value:
        lanes = None if self.in_range is None else self._lanes
        return self.wave.load(self.space, self.address, size, lanes)

    def store(self, value: Value) -> None:
        self.wave.store(self.space, self.address, value, self._lanes)

    def atomic(self, update: Update, operands: list[Value]) -> Value:
        """Update memory one lane after another, the lowest first; give what each lane found."""
        lanes, found = self._lanes, constant(operands[0].bits, 0)
        for lane in np.flatnonzero(lanes.any(axis=1)):
            alone = lanes & (np.arange(len(lanes)) == lane)[:, None]
            old = self.wave.load(self.space, self.address, found.bits // 8, alone)
            self.wave.store(self.space, self.address, update(old, *operands), alone)
            found = blend(alone, old, found)
        return found


def buffer_access(
    wave: Wave, descriptor: Value, index: Value | None, offset: Value, soffset: Value
) -> Access:
    """An access through a descriptor: a base, a stride and a number of records.

    Out of range, a load gives zero and a store does nothing. Swizzling is not modelled.
    """
    stride, records = descriptor.field(48, 14), descriptor.field(64, 32)
    address = descriptor.field(0, 48).zext(64) + offset.zext(64) + soffset.zext(64)
    in_range = compare("ult", offset, records)
    if index is not None:
        address += index.zext(64) * stride.zext(64)
        in_range = select(nonzero(stride), compare("ult", index, records), in_range)
    return Access(wave, types.GLOBAL, address.doubting(in_range.doubtful), in_range.data != 0)


def scalar_buffer_load(wave: Wave, descriptor: Value, offset: Value, size: int) -> Value:
    """`offset` has 64 bits: the hardware does not wrap when it adds the parts of an offset."""
    value = wave.load(types.GLOBAL, descriptor.field(0, 48).zext(64) + offset, size)
    past_end = compare("ugt", offset + size, descriptor.field(64, 32).zext(64))
    return wave.assume(value, past_end.data != 0).doubting(past_end.doubtful)
