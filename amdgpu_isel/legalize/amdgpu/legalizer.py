"""The legalizer for AMDGPU, as its users see it."""

from __future__ import annotations

from collections.abc import Sequence

from amdgpu_isel.legalize.amdgpu import calls
from amdgpu_isel.legalize.amdgpu.bfloat import lower_bfloats
from amdgpu_isel.legalize.amdgpu.builder import AMDGPUBuilder
from amdgpu_isel.mir.instr import VReg
from amdgpu_isel.native import mypyc_attr


@mypyc_attr(allow_interpreted_subclasses=True)
class AMDGPULegalizer(AMDGPUBuilder):
    """Applies a rule set for a subtarget, with AMDGPU's convention for library calls."""

    def run(self) -> None:
        lower_bfloats(self.function, self.subtarget)
        super().run()

    def call_routine(self, name: str, dest: VReg, arguments: Sequence[VReg]) -> None:
        calls.call_routine(self, name, dest, arguments)
