"""Lays out a kernel's variables in LDS and GDS, and keeps the header's sizes up to date."""

from __future__ import annotations

import re

from amdgpu_isel.ir.module import IRGlobal
from amdgpu_isel.legalize.mutations import round_up
from amdgpu_isel.legalize.query import CannotLegalize
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.types import LOCAL, REGION

_NAMES = {LOCAL: "lds", REGION: "gds"}
_DYNAMIC_ALIGNMENT = "machineFunctionInfo.dynLDSAlign"


class SharedMemory:
    """Variables get their addresses in the order in which they are asked for."""

    def __init__(self, function: Function) -> None:
        self._header = function.header
        self._addresses: dict[str, int] = {}
        self._used: dict[int, int] = {}
        for space, name in _NAMES.items():
            stated = re.match(r"[0-9]{1,9}", function.ir.attributes.get(f"amdgpu-{name}-size", ""))
            in_header = self._header.number(f"machineFunctionInfo.{name}Size")
            self._used[space] = max(int(stated[0]) if stated else 0, in_header)

    def address_of(self, name: str, variable: IRGlobal, space: int) -> int:
        if variable.absolute_address is not None:
            return variable.absolute_address
        if variable.size is None:
            raise CannotLegalize(f"the size of @{name} is not known")
        if name not in self._addresses:
            self._addresses[name] = round_up(self._used[space], variable.alignment)
            self._used[space] = self._addresses[name] + variable.size
            self._record(space)
        return self._addresses[name]

    def align_dynamic_part(self, alignment: int) -> None:
        """Memory whose size is chosen at launch starts behind all the variables."""
        if alignment > self._header.number(_DYNAMIC_ALIGNMENT, 1):
            self._header.set(_DYNAMIC_ALIGNMENT, alignment)
            self._record(LOCAL)

    def _record(self, space: int) -> None:
        alignment = self._header.number(_DYNAMIC_ALIGNMENT, 1) if space == LOCAL else 1
        size = round_up(self._used[space], max(alignment, 1))
        self._header.set(f"machineFunctionInfo.{_NAMES[space]}Size", size)
