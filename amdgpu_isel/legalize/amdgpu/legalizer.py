"""The builder that AMDGPU's custom handlers work with."""

from __future__ import annotations

from functools import cached_property

from amdgpu_isel.analysis.float_mode import FloatMode
from amdgpu_isel.analysis.known_bits import MAX_DEPTH, ValueTracker
from amdgpu_isel.legalize.legalizer import Legalizer
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir.function import Function
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget


class AMDGPULegalizer(Legalizer):
    def __init__(
        self, function: Function, rules: RuleSet, subtarget: Subtarget, options: Options
    ) -> None:
        values = ValueTracker(function, subtarget, MAX_DEPTH if options.optimize else 2)
        super().__init__(function, rules, optimize=options.optimize, values=values)
        self.subtarget = subtarget
        self.options = options

    @cached_property
    def mode(self) -> FloatMode:
        return FloatMode(self.function, self.subtarget)
