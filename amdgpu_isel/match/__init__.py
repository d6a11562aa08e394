"""The language of rules, which selection and the combiners share, and its dispatch."""

from amdgpu_isel.match.extractors import const, float_const, through_copies
from amdgpu_isel.match.patterns import G, TypeSet, amdgcn, extractor, named, one_use, sized
from amdgpu_isel.match.terms import choose, computed, root, variables

__all__ = [
    "G",
    "TypeSet",
    "amdgcn",
    "choose",
    "computed",
    "const",
    "extractor",
    "float_const",
    "named",
    "one_use",
    "root",
    "sized",
    "through_copies",
    "variables",
]
