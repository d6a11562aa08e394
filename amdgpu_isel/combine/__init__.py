"""The combiners: named rewrites of generic instructions, applied from a worklist."""

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.names import CombineInfo, combine_names
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.stages import Stage

__all__ = ["CombineInfo", "Combiner", "Combines", "Stage", "combine_names"]
