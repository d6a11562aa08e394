"""The YAML fields above a function's body.

They are kept as text and only looked into on request: libyaml alone would take about as long on
these files as llc's whole run. The reader has put those that are looked into in llc's layout.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Final

from amdgpu_isel.errors import InvalidMIRError

BOOLEANS = dict.fromkeys(("true", "yes", "on", "y"), True)
BOOLEANS |= dict.fromkeys(("false", "no", "off", "n"), False)

_SCALAR: Final = r"'(?:[^'\n]|'')*+'"
_PAIR: Final = re.compile(rf"([-\w]++): *+({_SCALAR}|\[[^\]]*+\]|[^,}}\n]*+)|(\{{)")
_VALUE: Final = re.compile(rf" *+({_SCALAR}|.*+)")


def unquote(value: str) -> str:
    if value.startswith('"'):  # as `quote` writes it
        return re.sub(r"\\U(\w{8})", lambda escape: chr(int(escape[1], 16)), value[1:-1])
    return value[1:-1].replace("''", "'") if value.startswith("'") else value


def quote(value: str) -> str:
    """`value` as a YAML scalar."""
    if re.fullmatch(r"\w[\w.$-]*", value, re.ASCII):
        return value
    if not value.isprintable():
        escaped = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08X}" for c in value)
        return f'"{"".join(escaped)}"'
    return "'" + value.replace("'", "''") + "'"


class Header:
    """Top-level fields in order, each with the text that follows its colon.

    Nested values are named by a dotted path, as in `get("machineFunctionInfo.mode.ieee")`.
    """

    __slots__ = ("fields",)

    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields

    @staticmethod
    def for_new_function(name: str) -> Header:
        header = Header({})
        header.set("name", name)
        return header

    def copy(self) -> Header:
        return Header(self.fields.copy())

    def get(self, path: str, default: str = "") -> str:
        value = _value(self.fields.get(path.partition(".")[0], ""), path)
        return default if value is None else value

    def flag(self, path: str, default: bool = False) -> bool:
        value = self.get(path)
        found = BOOLEANS.get(value.lower()) if value else default
        if found is None:
            raise self._invalid(path, "true or false")
        return found

    def number(self, path: str, default: int = 0) -> int:
        value = self.get(path)
        if value and not re.fullmatch(r"0|[1-9][0-9]{0,18}|0x[0-9a-fA-F]{1,16}", value):
            raise self._invalid(path, "a whole number")
        return int(value, 0) if value else default

    def _invalid(self, path: str, expected: str) -> InvalidMIRError:
        where = f"{path} of function {self.get('name')}"
        return InvalidMIRError(f"{where}: expected {expected}, not '{self.get(path)[:40]}'")

    def has(self, path: str) -> bool:
        field, *keys = path.split(".")
        return field in self.fields and not _descend(self.fields[field], keys)[2]

    def set(self, path: str, value: object) -> None:
        """`value` is a string, a number or a truth. Compiled, an `int` would turn True into 1."""
        field, *keys = path.split(".")
        spelled = quote(value) if isinstance(value, str) else str(value).lower()
        padded = " " * max(1, 16 - len(path.rpartition(".")[2])) + spelled
        text = self.fields.get(field, "")
        start, end, missing, indent = _descend(text, keys)
        if missing:
            lines = (f"\n{indent}{'  ' * depth}{key}:" for depth, key in enumerate(missing))
            start, padded = end, "".join(lines) + padded
        self.fields[field] = text[:start] + padded + text[end:]

    def raise_max_alignment(self, alignment: int) -> None:
        if alignment > self.number("frameInfo.maxAlignment", 1):
            self.set("frameInfo.maxAlignment", alignment)

    def entries(self, field: str) -> list[dict[str, str]]:
        """The items of a list field such as `stack`, with their values as spelled."""
        items: list[dict[str, str]] = []
        text = self.fields.get(field, "")
        for key, value, opener in _PAIR.findall(text):
            if opener:
                items.append({})
            elif items:
                items[-1][key] = value.strip()
        return items

    def set_entries(self, field: str, items: list[dict[str, str]]) -> None:
        self.fields[field] = entries_text(items)


def entries_text(items: list[dict[str, str]]) -> str:
    pairs = (", ".join(f"{key}: {value}" for key, value in item.items()) for item in items)
    return "".join(f"\n  - {{ {text} }}" for text in pairs) or " []"


@lru_cache(maxsize=256)
def _value(text: str, path: str) -> str | None:
    """`text` is that of the field at the start of `path`."""
    start, _, missing, _ = _descend(text, path.split(".")[1:])
    value = None if missing else _VALUE.match(text, start)
    return unquote(value[1]) if value and value[1] else None


def _descend(text: str, keys: list[str]) -> tuple[int, int, list[str], str]:
    """Follow `keys` into indented mappings.

    Gives the span of the last value reached, the keys not found, and the indent they would have.
    """
    start, end, indent = 0, len(text), ""
    for depth, key in enumerate(keys):
        indent += "  "
        label = f"\n{indent}{key}:"
        found = text.find(label, start, end)
        if found < 0:
            return start, end, keys[depth:], indent
        start = found + len(label)
        sibling = re.compile(rf"\n {{0,{len(indent)}}}\S").search(text, start, end)
        end = sibling.start() if sibling else end
    return start, end, [], indent
