"""The contents of a module's constants, which a compiler may read ahead of time."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import lru_cache

import numpy as np

from amdgpu_isel.interpret.abi import symbol_address
from amdgpu_isel.interpret.values import Array
from amdgpu_isel.ir import types, values
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.ir.operands import OperandReader
from amdgpu_isel.ir.tokens import NAME, Malformed
from amdgpu_isel.semantics.domain import ones


@lru_cache(maxsize=2)
def constant_data(module: IRModule) -> list[tuple[int, Array]]:
    """The address and the bytes of each. One that holds an expression is left arbitrary.

    An undefined byte is -1.
    """
    names = (name for name in module.variable_names() if _is_constant(module, name))
    found = ((symbol_address(name), _initializer(module, name)) for name in names)
    return [(address, data) for address, data in found if data is not None]


def _is_constant(module: IRModule, name: str) -> bool:
    return (variable := module.global_value(name)) is not None and variable.is_constant


@lru_cache(maxsize=2)
def changed_initializer(before: IRModule, after: IRModule) -> tuple[str, int, int, int] | None:
    """A variable of both that starts with other contents: a byte's offset, and its two values."""
    for name in before.variable_names():
        old, new = (module.global_value(name) for module in (before, after))
        if old and new and old.contents != new.contents and _can_name_all(after, old.contents):
            first, second = _initializer(before, name), _initializer(after, name)
            if first is not None and second is not None:
                second = np.append(second, np.full(len(first), -1))[: len(first)]
                for at in np.flatnonzero((first != second) & (first >= 0)).tolist():
                    return name, at, int(first[at]), int(second[at])
    return None


def _can_name_all(module: IRModule, contents: str) -> bool:
    """llc puts null for the address of a function that the chip cannot run."""
    return all(map(module.global_value, re.findall(f"@({NAME})", contents)))


def _initializer(module: IRModule, name: str) -> Array | None:
    variable = module.global_value(name)
    if variable and variable.size:
        reader = OperandReader(module)
        with suppress(Malformed):
            reader.start(variable.contents)
            return _encoded(reader.typed_value())
    return None


def _encoded(value: values.Value) -> Array:
    ty = value.type
    data = np.full(ty.size, -isinstance(value, values.Undefined), np.int16)
    is_packed = ty.kind == types.VECTOR and ty.members[0].bits != 8 * ty.members[0].size
    if isinstance(value, values.Number):
        data[:] = list((value.value & ones(ty.bits)).to_bytes(ty.size, "little"))
    elif isinstance(value, values.Address) and ty.size == 8:
        data[:] = list(symbol_address(value.text[1:]).to_bytes(8, "little"))
    elif isinstance(value, values.Composite) and not is_packed:
        for index, member in enumerate(value.members):
            offset = ty.member(index)[1]
            data[offset : offset + member.type.size] = _encoded(member)
    elif not isinstance(value, values.Zero | values.Undefined):
        raise Malformed("it is not plain data", value.text)
    return data
