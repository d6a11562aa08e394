"""Memory operands: what an access touches, and what is known about it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, Final

from amdgpu_isel.mir.operands import offset_suffix
from amdgpu_isel.mir.types import Type, parse_type, scalar

_QUALIFIERS: Final = ("volatile", "non-temporal", "dereferenceable", "invariant")
_ORDERING: Final = "unordered|monotonic|acquire|release|acq_rel|seq_cst"
_METADATA: Final = ("!tbaa", "!alias.scope", "!noalias", "!noalias.addrspace", "!range")


class MemOperand:
    """One memory access. Immutable: `replace` and `part` make changed copies.

    `qualifiers` are words such as `volatile`, `invariant` and `"amdgpu-noclobber"` (with its
    quotes). `pointer` is the text of what is accessed, such as `%ir.out`, or empty. `type` is None
    for an unknown size. `metadata` holds entries such as `!tbaa !4`.
    """

    _FIELDS = (
        "loads",
        "stores",
        "type",
        "address_space",
        "base_align",
        "qualifiers",
        "pointer",
        "offset",
        "ordering",
        "failure_ordering",
        "sync_scope",
        "metadata",
    )
    __slots__ = (*_FIELDS, "bits", "align", "text")

    def __init__(
        self,
        loads: bool,
        stores: bool,
        type: Type | None,
        address_space: int = 0,
        base_align: int = 0,
        qualifiers: tuple[str, ...] = (),
        pointer: str = "",
        offset: int = 0,
        ordering: str = "",
        failure_ordering: str = "",
        sync_scope: str = "",
        metadata: tuple[str, ...] = (),
    ) -> None:
        self.loads = loads
        self.stores = stores
        self.type = type
        self.bits = type.bits if type else 0
        self.address_space = address_space
        natural = 1 << max(self.size - 1, 0).bit_length()
        self.base_align = base_align = base_align or natural
        self.align = min(base_align, offset & -offset) if offset else base_align
        self.qualifiers = qualifiers
        self.pointer = pointer
        self.offset = offset
        self.ordering = ordering
        self.failure_ordering = failure_ordering
        self.sync_scope = sync_scope
        self.metadata = metadata
        self.text = self._spell()

    @property
    def size(self) -> int:
        """In bytes."""
        return (self.bits + 7) // 8

    @property
    def kind(self) -> tuple[bool, bool, int]:
        """All that an instruction's validity depends on."""
        return self.loads, self.stores, self.bits

    @property
    def is_atomic(self) -> bool:
        return bool(self.ordering)

    @property
    def is_volatile(self) -> bool:
        return "volatile" in self.qualifiers

    @property
    def is_invariant(self) -> bool:
        return "invariant" in self.qualifiers

    @property
    def is_unordered(self) -> bool:
        """Whether the access may be moved, or dropped when its result is unused."""
        return self.ordering in ("", "unordered") and not self.is_volatile

    def replace(self, **changes: Any) -> MemOperand:
        return MemOperand(**{name: getattr(self, name) for name in self._FIELDS} | changes)

    def part(self, offset: int, type: Type) -> MemOperand:
        """An access of `type` that starts `offset` bytes into this one."""
        base_align = self.base_align
        if offset and not self.pointer:  # no base is named, so only the sum's alignment is known
            base_align = min(base_align, offset & -offset)
        metadata = tuple(entry for entry in self.metadata if not entry.startswith("!range"))
        return self.replace(
            type=type, offset=self.offset + offset, base_align=base_align, metadata=metadata
        )

    def _spell(self) -> str:
        words = [*self.qualifiers]
        if len(words) > 1:
            words.sort(key=lambda word: _QUALIFIERS.index(word) if word in _QUALIFIERS else 9)
        if self.loads:
            words.append("load")
        if self.stores:
            words.append("store")
        if self.sync_scope:
            words.append(f'syncscope("{self.sync_scope}")')
        if self.ordering:
            words.append(f"{self.ordering} {self.failure_ordering}".rstrip())
        words.append(f"({self.type.text})" if self.type else "unknown-size")
        if self.pointer or self.offset:
            words.append("into" if not self.loads else "on" if self.stores else "from")
            words.append((self.pointer or "unknown-address") + offset_suffix(self.offset))
        parts = [" ".join(words)]
        if not self.type or (self.bits and self.align != self.size):
            parts.append(f"align {self.align}")
        if self.align != self.base_align:
            parts.append(f"basealign {self.base_align}")
        parts += self.metadata
        if self.address_space:
            parts.append(f"addrspace {self.address_space}")
        return f"({', '.join(parts)})"

    def __repr__(self) -> str:
        return self.text


_NAME: Final = r'(?:[-\w.$]++|"[^"]*+")'
_ACCESS: Final = re.compile(
    rf"""\s*+\(\s*+((?:(?:{"|".join(_QUALIFIERS)}|"[^"]*+")\s++)*+)
    (load\s*+)?(store\s*+)?(?:syncscope\("([^"]*+)"\)\s*+)?
    (?:({_ORDERING})\s*+)?(?:({_ORDERING})\s*+)?
    (?:\(([^()]*+)\)|([0-9]{{1,4}})|unknown-size)\s*+
    (?:(?:from|into|on)\s++((?:custom\s|call-entry\s)?[%@&]?(?:ir\.)?{_NAME}|`[^`]*+`)\s*+
       (?:([-+])\s*+([0-9]{{1,19}})\s*+)?)?
    ((?:,[^,()]*+(?:\([^()]*+\)\s*+)?)*+)\)\s*+(?:,|$)""",
    re.VERBOSE,
)


def parse_memory_operands(text: str) -> tuple[MemOperand, ...]:
    """What follows the `::` of an instruction; else a ValueError."""
    accesses: list[MemOperand] = []
    position = 0
    while position < len(text) or not accesses:
        found = _ACCESS.match(text, position)
        if not found or not (found[2] or found[3]):
            raise ValueError("expected a memory operand such as (load (s32), addrspace 1)")
        position = found.end()
        qualifiers, load, store, scope, order, failure, ty, size, base, sign, offset, tail = (
            found.groups("")
        )
        align, address_space, metadata = _parse_attributes(tail)
        accesses.append(
            MemOperand(
                bool(load),
                bool(store),
                parse_type(ty) if ty else scalar(8 * int(size)) if size else None,
                address_space,
                align,
                tuple(qualifiers.split()),
                "" if base == "unknown-address" else base,
                int(sign + offset) if offset else 0,
                order,
                failure,
                scope,
                metadata,
            )
        )
    return tuple(accesses)


@lru_cache(maxsize=1024)
def _parse_attributes(text: str) -> tuple[int, int, tuple[str, ...]]:
    """The base alignment (0 if not given), address space and metadata in `, align 4, ...`."""
    align = address_space = 0
    metadata = {}
    for attribute in text.split(",")[1:]:
        key, _, value = " ".join(attribute.split()).partition(" ")
        is_number = re.fullmatch(r"[0-9]{1,19}", value)
        if key in _METADATA and value[:1] in ("!", "<"):
            metadata[key] = f"{key} {value}"
        elif key == "addrspace" and is_number:
            address_space = int(value)
        elif key in ("align", "basealign") and is_number:
            align = int(value)
            if align.bit_count() != 1:
                raise ValueError(f"expected a power of two after '{key}'")
        else:
            raise ValueError(f"unknown memory operand attribute '{attribute.strip()}'")
    return align, address_space, tuple(metadata[key] for key in _METADATA if key in metadata)
