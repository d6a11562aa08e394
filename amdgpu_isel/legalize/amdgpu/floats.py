"""Rules for floating-point arithmetic and conversions."""

from __future__ import annotations

from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget


def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
    pass
