"""Image operations, from `data/images.yaml`."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from amdgpu_isel import tables

# The bits of `texfail`. Each asks for a status behind the data.
TFE, LWE = 1, 2
# The bits of `halves`: 16-bit coordinates, and 16-bit gradients.
A16, G16 = 1, 2


class Dimension(NamedTuple):
    name: str
    code: int
    coordinates: str
    axes: int
    layered: bool = False


class Operation:
    """A row of `operations`, for one name."""

    def __init__(self, name: str, row: dict[str, str]) -> None:
        self.name = name
        self.opcode = row.get("opcode") or name.upper().replace(".", "_")
        self.action = row["action"]
        self.form = row["form"]
        self.needs = ("image-insts", *row.get("needs", "").split())
        self.unless = tuple(row.get("unless", "").split())
        flags = row.get("flags", "").split()
        self.has_sampler = "sampler" in flags
        self.gathers = "gathers" in flags
        self.is_level_only = "level_only" in flags
        self.has_d16 = self.action in ("load", "store")
        self.data_operands = (self.action in ("store", "atomic")) + (name == "atomic.cmpswap")
        words = name.split(".")
        self.modifiers = {word: row for word, row in table()["modifiers"].items() if word in words}
        self.has_gradients = any(row["operand"] == "gradients" for row in self.modifiers.values())

    def address_groups(self, dimension: Dimension) -> list[list[str]]:
        """The names of its address operands. Each group starts a dword; the last has the
        coordinates."""
        groups: list[list[str]] = []
        last = ["mip"] if self.is_level_only else dimension.coordinates.split()
        for row in self.modifiers.values():
            if row.get("follows_coordinates"):
                last.append(row["operand"])
            elif row["operand"] == "gradients":
                groups += [[f"d{axis}/d{way}" for axis in "str"[: dimension.axes]] for way in "hv"]
            else:
                groups.append([row["operand"]])
        return [*groups, last]

    def address_names(self, dimension: Dimension) -> list[str]:
        return [name for group in self.address_groups(dimension) for name in group]

    def address_words(self, dimension: Dimension, halves: int) -> list[tuple[list[str], int]]:
        """For each dword of its address, the operands in it and their width."""
        words = []
        for group in self.address_groups(dimension):
            wanted = G16 if "/" in group[0] else 0 if group[0] in ("offset", "compare") else A16
            step = 2 if halves & wanted else 1
            words += [(group[at : at + step], 32 // step) for at in range(0, len(group), step)]
        return words

    def without(self, operand: str) -> Operation | None:
        """The operation that does the same, less an address operand that is zero."""
        for word, row in self.modifiers.items():
            if row["operand"] == operand and "if_zero" in row:
                words = (row["if_zero"] if own == word else own for own in self.name.split("."))
                return operations()[".".join(filter(None, words))]
        return None


@cache
def table() -> dict[str, Any]:
    found: dict[str, Any] = tables.load("images.yaml")
    return found


@cache
def dimensions() -> dict[str, Dimension]:
    return {name: Dimension(name, **row) for name, row in table()["dimensions"].items()}


@cache
def operations() -> dict[str, Operation]:
    rows = table()["operations"].items()
    return {name: Operation(name, row) for names, row in rows for name in tables.expand(names)}
