"""Why each instruction was selected as it was, and how that differs between chips."""

from amdgpu_isel.explain.comparison import compare, side_by_side
from amdgpu_isel.explain.profiles import profile
from amdgpu_isel.explain.records import (
    Access,
    Comparison,
    Counts,
    Explanation,
    Failure,
    MachineInstr,
    NearMiss,
    Offset,
    Outcome,
    RuleSite,
    Step,
)
from amdgpu_isel.explain.steps import explain

__all__ = [
    "explain",
    "profile",
    "compare",
    "side_by_side",
    "Explanation",
    "Step",
    "MachineInstr",
    "RuleSite",
    "Access",
    "Counts",
    "Failure",
    "NearMiss",
    "Comparison",
    "Offset",
    "Outcome",
]
