"""The built-in rules of a pass: a package with a module, and in it a rule set, for each family."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from importlib import import_module

from amdgpu_isel import tables
from amdgpu_isel.match.rules import Rule, Rules, RuleSet


class Library(Rules):
    """Imports only the families that have a rule for an opcode that is asked for.

    Which those are is worked out, and the rules are checked, when a file has changed; it is cached.
    Where rules tie, the earlier of `families` wins. Those `beyond_llc` only improve on llc's code.
    """

    def __init__(
        self, package: str, folder: str, families: Sequence[str], beyond_llc: Collection[str] = ()
    ) -> None:
        self.package = package
        self.folder = folder
        self.families = families
        self.beyond_llc = beyond_llc
        self._index: dict[str, list[str]] | None = None

    def chosen(self, *, like_llc: bool) -> Library:
        if not like_llc or not self.beyond_llc:
            return self
        plain = [family for family in self.families if family not in self.beyond_llc]
        return Library(self.package, self.folder, plain)

    def family(self, name: str) -> RuleSet:
        rules: RuleSet = import_module(f"{self.package}.{name}").rules
        return rules

    def for_opcode(self, name: str) -> Sequence[Rule]:
        if self._index is None:
            sources = (os.path.dirname(self.folder), tables.DATA)
            self._index = tables.derived(
                f"{self.package}.{len(self.families)}", sources, self._families_by_opcode
            )
        families = self._index.get(name, ())
        return [rule for family in families for rule in self.family(family).for_opcode(name)]

    def _families_by_opcode(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for rule in self:
            rule.check()
        for family in self.families:
            for opcode in self.family(family).by_opcode:
                index.setdefault(opcode, []).append(family)
        return index

    def __iter__(self) -> Iterator[Rule]:
        return (rule for family in self.families for rule in self.family(family))
