"""A catalog of chips, and how a chip, a triple and a feature string make a subtarget."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from amdgpu_isel import tables
from amdgpu_isel.errors import TargetError, suggest
from amdgpu_isel.targets.chip_table import (
    Table,
    address_modes_of,
    declared_features,
    entry_of,
    lineage,
)
from amdgpu_isel.targets.offsets import AddressMode
from amdgpu_isel.targets.subtarget import Subtarget

if TYPE_CHECKING:
    from os import PathLike


_WAVE_SIZES = ("wavefrontsize16", "wavefrontsize32", "wavefrontsize64")
# What a target id may set, and the feature of the chips on which it may.
_TARGET_ID_FEATURES = {"sramecc": "sramecc-support", "xnack": "xnack-support"}


class Catalog:
    """The chips of a table in the format of data/subtargets.yaml."""

    __slots__ = (
        *("table", "feature_names"),
        *("_chips", "_refused", "_traits", "_implied", "_subtargets"),
    )

    def __init__(self, table: Table) -> None:
        self.table = table
        self.feature_names = declared_features(table)
        self._chips: dict[str, str] = {}
        self._refused: dict[str, str] = dict(table["unsupported"])
        for chip, entry in table["chips"].items():
            names = chip, *entry.get("aliases", ())
            if reasons := [self._refused[name] for name in names if name in self._refused]:
                self._refused |= dict.fromkeys(names, reasons[0])
            else:
                self._chips |= dict.fromkeys(names, chip)
        self._traits = frozenset(table["traits"])
        self._implied: dict[str, Iterable[str]] = dict(table["implies"])
        for name in table["generations"]:
            self._implied[name] = self._features_of(lineage(table, name)) - self._traits
        self._subtargets: dict[tuple[str, str, str], Subtarget] = {}

    def names(self) -> list[str]:
        """Every name that `subtarget` takes, each chip followed by its aliases."""
        return list(self._chips)

    def aliases(self) -> dict[str, list[str]]:
        """Every chip's own name, with its other names."""
        chips = {chip: self.table["chips"][chip] for chip in self._chips.values()}
        return {chip: list(entry.get("aliases", ())) for chip, entry in chips.items()}

    def subtarget(self, cpu: str = "", features: str = "", triple: str = "amdgcn--") -> Subtarget:
        """The subtarget that llc's `-mcpu`, `-mattr` and `-mtriple` would name.

        `cpu` may be a target id, such as `gfx942:sramecc+:xnack-`.
        """
        cpu, features = self.split_target_id(cpu, features)
        cpu = cpu or self.table["systems"][self._system_of(triple)]["chip"]
        key = (cpu, features, triple)
        if key not in self._subtargets:
            self._subtargets[key] = self._build(*key)
        return self._subtargets[key]

    def split_target_id(self, target_id: str, features: str = "") -> tuple[str, str]:
        """A target id's chip, and its settings as a feature string in front of `features`."""
        cpu, *settings = target_id.split(":")
        edits: dict[str, str] = {}
        for setting in settings:
            name, sign = setting[:-1], setting[-1:]
            if name not in _TARGET_ID_FEATURES or sign not in "+-" or name in edits:
                raise TargetError(
                    f"'{target_id}' is no target id: after the chip come "
                    f"{' and '.join(_TARGET_ID_FEATURES)}, once at most, each with + or -"
                )
            if not self.subtarget(self._chip_named(cpu)).has(_TARGET_ID_FEATURES[name]):
                raise TargetError(f"'{target_id}' is no target id: {cpu} has no {name}")
            edits[name] = sign + name
        return cpu, ",".join(filter(None, (*edits.values(), features)))

    def _build(self, cpu: str, feature_string: str, triple: str) -> Subtarget:
        table = self.table
        system = self._system_of(triple)
        edits = self._parse_edits(feature_string)
        ancestors = lineage(table, self._chip_named(cpu))
        own_generation = [name for name in ancestors if name in table["generations"]][-1:]

        features = self._features_of(ancestors) | set(own_generation)
        self._edit(features, edits)
        # As in llc, a generation is only a feature: -mattr can change it, or turn it off.
        present = [name for name in table["generations"] if name in features]
        generation = present[-1] if present else table["systems"][system]["generation"]
        if generation not in own_generation:
            ancestors = lineage(table, generation)
            features -= self._traits
            features |= self._features_of(ancestors) & self._traits
            self._edit(features, [edit for edit in edits if edit[0] in self._traits])

        features.add(system)
        if {"wavefrontsize32", "wavefrontsize64"} <= features:
            raise TargetError("wavefrontsize32 and wavefrontsize64 cannot both be on")
        named = {name for name, _ in edits}
        wave_size = self._limits_of(ancestors, features, named)["wave_size"]
        features = features.difference(_WAVE_SIZES[1:]) | {f"wavefrontsize{wave_size}"}
        removed = {name for each in ancestors for name in entry_of(table, each).get("remove", ())}
        for name, condition in (table["defaults"] | table["derived"]).items():
            if name not in named | removed and _holds(condition, features):
                features.add(name)

        settled = frozenset(features)
        return Subtarget(
            self,
            name=cpu,
            generation=table["generations"][generation].get("title", generation),
            triple=triple,
            os="" if system == "unknown" else system,
            feature_string=feature_string,
            features=settled,
            limits=self._limits_of(ancestors, features, named),
            address_modes={
                name: AddressMode(name, entry, settled)
                for name, entry in address_modes_of(table, ancestors).items()
                if "requires" not in entry or entry["requires"] in features
            },
        )

    def _chip_named(self, cpu: str) -> str:
        if cpu in self._chips:
            return self._chips[cpu]
        if reason := self._refused.get(cpu):
            raise TargetError(f"{cpu} is not supported: {reason}")
        raise TargetError(f"unknown chip '{cpu}'{suggest(cpu.lower(), self._chips)}")

    def _system_of(self, triple: str) -> str:
        architecture, *rest = triple.split("-")
        if architecture != "amdgcn":
            raise TargetError(f"unsupported triple '{triple}': the architecture must be amdgcn")
        # LLVM finds the system in any position: amdgcn-amdhsa means amdgcn-unknown-amdhsa.
        known = [part for part in rest if part in self.table["systems"] and part != "unknown"]
        return known[0] if known else "unknown"

    def _parse_edits(self, feature_string: str) -> list[tuple[str, bool]]:
        """Each feature that the string names, and whether it turns it on."""
        edits = []
        for item in feature_string.lower().replace(",", " ").split():
            name = item[1:] if item[0] in "+-" else item
            if name not in self.feature_names:
                raise TargetError(f"unknown feature '{name}'{suggest(name, self.feature_names)}")
            if name in self.table["derived"] or name in self.table["systems"]:
                raise TargetError(f"'{name}' follows from the triple and other features")
            edits.append((name, item[0] != "-"))
        if any(on and name in _WAVE_SIZES for name, on in edits):
            named = {name for name, _ in edits}
            edits[:0] = [(size, False) for size in _WAVE_SIZES if size not in named]
        return edits

    def _edit(self, features: set[str], edits: Iterable[tuple[str, bool]]) -> None:
        for name, on in edits:
            if on:
                features |= self._with_implied([name])
            else:
                impliers = [other for other in self._implied if name in self._with_implied([other])]
                features -= {name, *impliers}

    def _with_implied(self, names: Iterable[str]) -> set[str]:
        found: set[str] = set()
        fresh = set(names)
        while fresh:
            found |= fresh
            fresh = {implied for name in fresh for implied in self._implied.get(name, ())} - found
        return found

    def _features_of(self, ancestors: list[str]) -> set[str]:
        features: set[str] = set()
        for name in ancestors:
            entry = entry_of(self.table, name)
            features |= self._with_implied(entry.get("add", ()))
            features.difference_update(entry.get("remove", ()))
        return features

    def _limits_of(
        self, ancestors: list[str], features: set[str], named: set[str]
    ) -> dict[str, int]:
        """A feature settles a limit, unless a later chip than the one that added it states one."""
        limits: dict[str, int] = {}
        outranked: dict[str, set[str]] = {}
        for place, name in enumerate(ancestors):
            stated = entry_of(self.table, name).get("limits", {})
            limits |= stated
            if stated and name in self.table["chips"]:
                outranked |= dict.fromkeys(stated, self._features_of(ancestors[:place]) - named)
        for feature, overrides in self.table["feature_limits"].items():
            for key in overrides if feature in features else ():
                if feature not in outranked.get(key, ()):
                    limits[key] = overrides[key]
        return limits

    def __reduce__(self) -> tuple[Any, ...]:
        return (builtin_catalog, ()) if self is builtin_catalog() else (Catalog, (self.table,))


@functools.cache
def builtin_catalog() -> Catalog:
    """The chips that llc 22 knows."""
    return Catalog(tables.load("subtargets.yaml"))


def load_subtargets(path: str | PathLike[str]) -> Catalog:
    """The built-in chips, and those that a YAML file describes."""
    from amdgpu_isel.targets import schema

    return Catalog(schema.extended(builtin_catalog().table, path))


def _holds(condition: Table, features: set[str]) -> bool:
    def is_true(term: str) -> bool:
        return (term.removeprefix("not ") in features) != term.startswith("not ")

    needed, choices = condition.get("all", ()), condition.get("any", ())
    return all(map(is_true, needed)) and (not choices or any(map(is_true, choices)))
