"""What the passes know of each intrinsic: its row in `data/intrinsics/`."""

from __future__ import annotations

import os
import re
from functools import cache, lru_cache
from typing import Any

from amdgpu_isel import tables
from amdgpu_isel.errors import UnknownIntrinsicError, suggest

_PREFIX = "llvm.amdgcn."
_MOST_OVERLOADS = 12
_MANGLED_TYPE = re.compile(r"\.(?:(?:[va][0-9]+)*(?:[ip][0-9]+|b?f[0-9]+|sl?_.*s))$")


class IntrinsicInfo:
    """One intrinsic's facts. `data/intrinsics/README.md` says what each means."""

    __slots__ = (
        "operands",
        "has_side_effects",
        "is_convergent",
        "is_canonical",
        "divergence",
        "banks",
        "handler",
        "handler_arguments",
        "needs",
        "unless",
    )

    def __init__(self, row: dict[str, Any]) -> None:
        self.operands: str = row["operands"]
        flags = row["flags"].split()
        self.has_side_effects = "side_effects" in flags
        self.is_convergent = "convergent" in flags
        self.is_canonical = "canonical" in flags
        self.divergence: str = row["divergence"]
        self.banks: str = row["banks"]
        legalize = row["legalize"]
        handler, *arguments = [legalize] if isinstance(legalize, str) else legalize
        self.handler: str | None = None if handler == "legal" else handler
        self.handler_arguments: list[str | int] = arguments
        self.needs: list[str] = row.get("needs", "").split()
        self.unless: list[str] = row.get("unless", "").split()


@cache
def intrinsic_info(name: str) -> IntrinsicInfo:
    """The facts of an intrinsic that is named in full, as `llvm.amdgcn.rcp`."""
    row = intrinsic_rows().get(name)
    if row is None:
        raise UnknownIntrinsicError(f"unknown intrinsic {name}{suggest(name, intrinsic_rows())}")
    return IntrinsicInfo(row)


@lru_cache(maxsize=4096)
def without_types(name: str) -> str:
    """Less the types behind an overloaded intrinsic's name. Some real names end in a type."""
    for _ in range(_MOST_OVERLOADS):
        if name not in intrinsic_rows():
            name = _MANGLED_TYPE.sub("", name)
    return name


@cache
def intrinsic_rows() -> dict[str, dict[str, Any]]:
    """Every intrinsic's row, by its full name."""
    folder = os.path.join(tables.DATA, "intrinsics")
    rows: dict[str, dict[str, Any]] = tables.derived(
        "intrinsics", [folder, __file__], lambda: _read(folder)
    )
    return rows


def _read(folder: str) -> dict[str, dict[str, Any]]:
    rows = {}
    for file in sorted(name for name in os.listdir(folder) if name.endswith(".yaml")):
        for shared in tables.load(f"intrinsics/{file}"):
            for names, own in shared.pop("rows").items():
                row = shared | (own or {})
                for name in tables.expand(names):
                    full = name if name.startswith("llvm.") else _PREFIX + name
                    assert full not in rows, f"{full} has two rows"
                    rows[full] = row
    return rows
