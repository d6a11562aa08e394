"""The chips that a rule is proved on. Those that answer its questions alike need one proof."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

from amdgpu_isel.targets import Subtarget, builtin_catalog, subtarget

# Each of these features is also tried the other way, on the chips that have the first of the pair.
_SWITCHES = (
    ("gfx10-insts", "wavefrontsize64"),
    ("true16", "real-true16"),
    ("flat-scratch-insts", "enable-flat-scratch"),
    ("addr64", "flat-for-global"),
)
_INCIDENTAL = ("name", "wave_size", "aligned_vgprs")


@cache
def every_chip() -> list[Subtarget]:
    chips = [subtarget(name) for name in reversed(builtin_catalog().names())]
    return chips + [
        subtarget(chip.name, f"{'-' if chip.has(feature) else '+'}{feature}")
        for chip in chips
        for needed, feature in _SWITCHES
        if chip.has(needed)
    ]


class Interview:
    """Stands for a chip, and keeps what it is asked."""

    def __init__(self, chip: Subtarget) -> None:
        self.chip = chip
        self.answers: dict[tuple[str, tuple[Any, ...] | None], Any] = {}

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.chip, name)
        if callable(found):
            return self._noting(name, found)
        if name not in _INCIDENTAL:
            self.answers[name, None] = found
        return found

    def _noting(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def ask(*arguments: Any) -> Any:
            answer = self.answers[name, arguments] = method(*arguments)
            return answer

        return ask

    def forget(self, *features: str) -> None:
        for feature in features:
            self.answers.pop(("has", (feature,)), None)

    def speaks_for(self, other: Subtarget) -> bool:
        return all(
            answer == (getattr(other, name) if asked is None else getattr(other, name)(*asked))
            for (name, asked), answer in self.answers.items()
        )
