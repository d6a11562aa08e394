"""An instruction selector for AMD GPUs, in the shape of LLVM's GlobalISel.

import amdgpu_isel

chip = amdgpu_isel.subtarget("gfx1100")
print(amdgpu_isel.select(amdgpu_isel.read("kernel.mir"), chip))
"""

from typing import TYPE_CHECKING

from amdgpu_isel import native as native  # first, as it chooses between the builds
from amdgpu_isel.api.batch import FileResult, select_files
from amdgpu_isel.api.passes import read, run_passes, select
from amdgpu_isel.errors import (
    CompileError,
    Error,
    InvalidMIRError,
    ParseError,
    RuleError,
    TargetError,
)
from amdgpu_isel.mir import Function, Module, parse
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget, load_subtargets, subtarget
from amdgpu_isel.targets.choice import TargetChoice

__version__ = "0.2.0"

__all__ = [
    "subtarget",
    "load_subtargets",
    "Subtarget",
    "parse",
    "read",
    "Module",
    "Function",
    "select",
    "run_passes",
    "load_rules",
    "select_files",
    "FileResult",
    "KernelBuilder",
    "Options",
    "TargetChoice",
    "Error",
    "ParseError",
    "InvalidMIRError",
    "TargetError",
    "CompileError",
    "RuleError",
]

if TYPE_CHECKING:
    from amdgpu_isel.api.kernel import KernelBuilder
    from amdgpu_isel.api.rule_files import load_rules
else:

    def __getattr__(name):
        """Imports these on first use, so that the commands start without them."""
        if name == "KernelBuilder":
            from amdgpu_isel.api.kernel import KernelBuilder

            return KernelBuilder
        if name == "load_rules":
            from amdgpu_isel.api.rule_files import load_rules

            return load_rules
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
