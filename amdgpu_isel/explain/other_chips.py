"""Which other chips have room for an offset, asked of the whole catalog in batches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache
from itertools import compress

from amdgpu_isel.targets import Catalog, Subtarget

# The kind of memory, the name of the range that was used for it, and the offset.
Question = tuple[str, str, int]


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
    if memory == "global":
        uses_mubuf = chip.has("addr64") and not chip.has("flat-for-global")
        return ("mubuf",) if uses_mubuf else ("global",)
    if memory == "private":
        return ("scratch",) if chip.has("flat-scratch-enabled") else ("mubuf_offen",)
    if memory == "scalar":
        return "smem", "smem_literal"
    return (limits,)


def _real_chips(catalog: Catalog) -> list[str]:
    return [name for name in catalog.aliases() if "generic" not in name]


@lru_cache(maxsize=256)
def chips_in_words(names: tuple[str, ...], catalog: Catalog) -> str:
    """Names a whole generation as one: `GFX11 (gfx1100..gfx1153), gfx1200`."""
    generations: dict[str, list[str]] = defaultdict(list)
    for name in _real_chips(catalog):
        generations[catalog.subtarget(name).generation].append(name)
    parts = []
    for generation, members in generations.items():
        listed = [name for name in members if name in names]
        if listed == members and len(members) > 2:
            parts.append(f"{generation} ({members[0]}..{members[-1]})")
        else:
            parts += listed
    return ", ".join(parts)
