"""The contents of a module's constants, which a compiler may read ahead of time."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

import numpy as np

from amdgpu_isel.interpret.abi import symbol_address
from amdgpu_isel.interpret.values import Array
from amdgpu_isel.ir import types, values
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.ir.operands import OperandReader
from amdgpu_isel.ir.tokens import Malformed
from amdgpu_isel.semantics.domain import ones


@lru_cache(maxsize=2)
def constant_data(module: IRModule) -> list[tuple[int, Array]]:
    """The address and the bytes of each. One that holds an expression is left arbitrary.

    An undefined byte is -1.
    """
    found = []
    for name in module.variable_names():
        variable = module.global_value(name)
        if variable and variable.is_constant and variable.size:
            reader = OperandReader(module)
            with suppress(Malformed):
                reader.start(variable.contents)
                found.append((symbol_address(name), _encoded(reader.typed_value())))
    return found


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
