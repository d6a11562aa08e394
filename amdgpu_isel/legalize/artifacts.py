"""Folds away the casts, merges and unmerges that actions leave between each other."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr

if TYPE_CHECKING:
    from amdgpu_isel.legalize.legalizer import Legalizer

ARTIFACTS = frozenset(
    (
        *(op.G_TRUNC, op.G_ANYEXT, op.G_ZEXT, op.G_SEXT, op.G_EXTRACT, op.G_INSERT),
        *(op.G_MERGE_VALUES, op.G_BUILD_VECTOR, op.G_CONCAT_VECTORS, op.G_UNMERGE_VALUES),
    )
)


class ArtifactCombiner:
    def __init__(self, legalizer: Legalizer, revisit: Callable[[Instr], None]) -> None:
        self.b = legalizer
        self.revisit = revisit

    def combine(self, instr: Instr) -> bool:
        return False
