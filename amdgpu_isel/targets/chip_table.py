"""Looks into a table in the format of data/subtargets.yaml."""

from __future__ import annotations

from typing import Any

Table = dict[str, Any]


def declared_features(table: Table) -> frozenset[str]:
    sections = ("features", "traits", "derived", "systems", "generations")
    return frozenset(name for section in sections for name in table[section])


def lineage(table: Table, name: str) -> list[str]:
    """A chip or generation and all that it extends, oldest first."""
    names = [name]
    while parent := entry_of(table, names[-1]).get("extends"):
        names.append(parent)
    return names[::-1]


def address_modes_of(table: Table, ancestors: list[str]) -> dict[str, Table]:
    modes: dict[str, Table] = {}
    for ancestor in ancestors:
        for name, delta in entry_of(table, ancestor).get("address_modes", {}).items():
            inherited = modes.setdefault(name, {})
            if delta is None:
                del modes[name]
                continue
            # A new field is folded in full, unless the same entry says otherwise.
            if "encodable" in delta:
                inherited.pop("folded", None)
            errata = inherited.get("errata", {}) | delta.get("errata", {})
            inherited |= delta | {"errata": errata}
    return modes


def entry_of(table: Table, name: str) -> Table:
    entry: Table = table["chips" if name in table["chips"] else "generations"][name]
    return entry
