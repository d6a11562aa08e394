"""The pattern vocabulary that selection rules and combines share, and its dispatch."""

from amdgpu_isel.match.patterns import (
    G,
    TypeSet,
    amdgcn,
    const,
    extractor,
    named,
    one_use,
    sized,
    through_copies,
    variables,
)

__all__ = [
    "G",
    "TypeSet",
    "amdgcn",
    "const",
    "extractor",
    "named",
    "one_use",
    "sized",
    "through_copies",
    "variables",
]
