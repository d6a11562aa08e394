"""What each instruction does. Importing a module enters its opcodes in the registry."""

from amdgpu_isel.interpret.semantics import (  # noqa: F401
    alu,
    control,
    generic_float,
    generic_integer,
    generic_memory,
    lanes,
    machine_memory,
    moves,
    opaque,
)
from amdgpu_isel.interpret.semantics.registry import Handler, handler_for

__all__ = ["Handler", "handler_for"]
