"""What each pure instruction computes for one lane, written once for every domain of values.

`domain` is the protocol, and `lane.Lane` runs straight-line code on any domain that keeps it.
Importing a module enters its opcodes in `PURE`, or those that reach memory in `memory.ACCESSES`.
"""

from amdgpu_isel.semantics import (  # noqa: F401
    alu,
    generic_float,
    generic_integer,
    generic_memory,
    indexing,
    machine_memory,
    moves,
    tiny_conversions,
)
from amdgpu_isel.semantics.domain import Arithmetic, Bits, Domain, UnsupportedError
from amdgpu_isel.semantics.lane import Lane
from amdgpu_isel.semantics.registry import PURE

__all__ = ["Bits", "Arithmetic", "Domain", "Lane", "PURE", "UnsupportedError"]
