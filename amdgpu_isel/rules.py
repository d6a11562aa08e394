"""The vocabulary for selection rules and combines of your own. See docs/rules.md."""

from amdgpu_isel.combine import CombineInfo, Combiner, Combines, Stage, combine_names
from amdgpu_isel.combine.plans import nth, resize
from amdgpu_isel.match import (
    G,
    amdgcn,
    choose,
    computed,
    const,
    extractor,
    float_const,
    named,
    one_use,
    root,
    sized,
    variables,
)
from amdgpu_isel.match.facts import (
    fits,
    fits_signed,
    flagged,
    flags_of,
    has_one_use,
    is_clear,
    known_ones,
    known_zeros,
    never_nan,
    type_of,
    width,
)
from amdgpu_isel.match.numbers import is_power_of_two, log2, ones
from amdgpu_isel.mir.registers import AGPR, SGPR, VCC, VGPR
from amdgpu_isel.selectors.conditions import bus_can_carry, fits_constant_bus
from amdgpu_isel.selectors.modifiers import mods
from amdgpu_isel.selectors.registry import SelectionRules
from amdgpu_isel.selectors.selector import Selector
from amdgpu_isel.selectors.templates import M, copy, sequence, undefined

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
    "float_const",
    "fits_constant_bus",
    # Words for terms
    "root",
    "choose",
    "ones",
    "log2",
    "is_power_of_two",
    "width",
    "type_of",
    "flags_of",
    "flagged",
    "bus_can_carry",
    "has_one_use",
    "fits",
    "fits_signed",
    "is_clear",
    "known_zeros",
    "known_ones",
    "never_nan",
    # Templates
    "M",
    "computed",
    "copy",
    "sequence",
    "undefined",
    "nth",
    "resize",
]
