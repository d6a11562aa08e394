"""The vocabulary for selection rules and combines of your own. See docs/rules.md."""

from amdgpu_isel.combine import CombineInfo, Combiner, Combines, Stage, combine_names
from amdgpu_isel.match import G, amdgcn, const, extractor, named, one_use, sized, variables
from amdgpu_isel.mir.registers import AGPR, SGPR, VCC, VGPR
from amdgpu_isel.selectors.conditions import fits_constant_bus
from amdgpu_isel.selectors.modifiers import mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, computed, copy, sequence, undefined

__all__ = [
    # Sets of rules, and the passes that their functions are given
    "SelectionRules",
    "Selector",
    "Combines",
    "Combiner",
    "Stage",
    "combine_names",
    "CombineInfo",
    # Patterns
    "G",
    "amdgcn",
    "variables",
    "named",
    "sized",
    "SGPR",
    "VGPR",
    "AGPR",
    "VCC",
    # Extractors and conditions
    "extractor",
    "const",
    "one_use",
    "mods",
    "fits_constant_bus",
    # Templates
    "M",
    "computed",
    "copy",
    "sequence",
    "undefined",
]
