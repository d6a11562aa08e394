"""The names by which combines are listed and switched."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.rule import Combine
from amdgpu_isel.combine.rules import COMBINES
from amdgpu_isel.combine.stages import PASS_NAMES


class CombineInfo(NamedTuple):
    """What `combine_names` tells of a name. An `optional` combine is off unless enabled."""

    description: str
    passes: tuple[str, ...]
    optional: bool


def combine_names(rules: Iterable[object] = ()) -> dict[str, CombineInfo]:
    """Every combine by name, sorted: the built-in ones and those of the sets among `rules`."""
    by_name: dict[str, list[Combine]] = {}
    for combines in (COMBINES, *(each for each in rules if isinstance(each, Combines))):
        for rule in combines:
            assert isinstance(rule, Combine)
            by_name.setdefault(rule.name, []).append(rule)
    return {name: _summary(by_name[name]) for name in sorted(by_name)}


def _summary(namesakes: list[Combine]) -> CombineInfo:
    first, *others = dict.fromkeys(rule.description for rule in namesakes)
    passes = [
        name
        for stage, name in PASS_NAMES.items()
        if any(stage in rule.stages for rule in namesakes)
    ]
    description = f"{first.rstrip('.')}, and the like" if others else first.rstrip(".")
    return CombineInfo(description, tuple(passes), namesakes[0].optional)
