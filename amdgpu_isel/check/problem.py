"""What a check finds."""

from __future__ import annotations

from typing import NamedTuple

from amdgpu_isel.errors import InvalidMIRError
from amdgpu_isel.mir.instr import Instr, VReg


class Problem(NamedTuple):
    """An invalid instruction. `undefined` is a source that some path leaves without a value."""

    instr: Instr
    reason: str
    undefined: VReg | None = None

    def error(self) -> InvalidMIRError:
        where = f"(in function: {self.instr.parent.function.name})"
        return InvalidMIRError(f"invalid MIR: {self.instr} {where}: {self.reason}")
