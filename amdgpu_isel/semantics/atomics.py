"""What an atomic instruction leaves in memory."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import cast

from amdgpu_isel.mir import Instr
from amdgpu_isel.mir.types import bf16
from amdgpu_isel.semantics import integers
from amdgpu_isel.semantics.bfloat import in_bfloats, is_bfloat
from amdgpu_isel.semantics.domain import Bits, V, join, select
from amdgpu_isel.semantics.hardware_floats import OPERATIONS
from amdgpu_isel.semantics.integers import compare, nonzero
from amdgpu_isel.semantics.state import State

Update = Callable[..., Bits]


def _decrement(old: Bits, limit: Bits) -> Bits:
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
_FLOAT_ATOMICS |= {f"B{name}": partial(in_bfloats, each) for name, each in _FLOAT_ATOMICS.items()}


def for_operands_of(instr: Instr, name: str) -> str:
    """The atomic `name`, or its twin if a generic instruction's values or memory are bfloats."""
    in_memory = any(access.type and access.type.element is bf16 for access in instr.memory)
    has_bfloats = in_memory or any(map(is_bfloat, instr.uses))
    return f"B{name}" if has_bfloats and name in _FLOAT_ATOMICS else name


def atomic_update(state: State[V], name: str, element_bits: int) -> Callable[..., V]:
    if name in _INTEGER_ATOMICS:
        return cast(Callable[..., V], _INTEGER_ATOMICS[name])
    operation = cast(Callable[..., V], partial(_FLOAT_ATOMICS[name], state.floats))
    return lambda *pair: join(list(map(operation, *(side.split(element_bits) for side in pair))))
