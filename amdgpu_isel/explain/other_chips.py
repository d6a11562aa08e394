"""Which other chips have room for an offset, asked of the whole catalog in batches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from itertools import compress, groupby

from amdgpu_isel.mir.types import CONSTANT, GLOBAL, PRIVATE
from amdgpu_isel.targets import Catalog, Subtarget

# The kind of memory, the name of the range that was used for it, and the offset.
Question = tuple[str, str, int]

_SPACES = {"global": GLOBAL, "private": PRIVATE, "scalar": CONSTANT}


def chips_in_range(
    chip: Subtarget, questions: Collection[Question]
) -> dict[Question, tuple[str, ...]]:
    batches: dict[tuple[str, str], list[int]] = defaultdict(list)
    for memory, limits, offset in questions:
        batches[memory, limits].append(offset)
    found: dict[Question, dict[str, None]] = {question: {} for question in questions}
    for (memory, limits), offsets in batches.items():
        for name in _real_chips(chip.catalog):
            other = chip.catalog.subtarget(name, "", chip.triple)
            for mode in _ranges_for(other, memory, limits):
                if mode in other.address_modes:
                    for offset in compress(offsets, other.legal_offsets(mode, offsets)):
                        found[memory, limits, offset][name] = None
    return {question: tuple(names) for question, names in found.items()}


def _ranges_for(chip: Subtarget, memory: str, limits: str) -> tuple[str, ...]:
    """The ranges that `chip` would try for an access that took `limits` on another."""
    if memory in _SPACES:
        return chip.modes_for(_SPACES[memory])
    if memory == "scalar buffer":
        if limits == "smem_soffset":
            return ("smem_buffer",) if limits in chip.address_modes else ()
        return "smem_buffer", "smem_literal"
    return (limits,)


def _real_chips(catalog: Catalog) -> list[str]:
    return [name for name in catalog.aliases() if "generic" not in name]


@lru_cache(maxsize=256)
def chips_in_words(names: tuple[str, ...], catalog: Catalog) -> str:
    """Abbreviates neighbours in the catalog: `gfx900..gfx950, gfx1200, gfx1201`."""
    parts = []
    for is_named, neighbours in groupby(_real_chips(catalog), set(names).__contains__):
        if is_named:
            run = list(neighbours)
            parts += run if len(run) <= 2 else [f"{run[0]}..{run[-1]}"]
    return ", ".join(parts)
