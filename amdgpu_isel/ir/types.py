"""The types of LLVM IR, laid out as AMDGPU's data layout says."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Final

from amdgpu_isel.ir.address_spaces import pointer_bits

INTEGER: Final = "integer"
FLOAT: Final = "float"
POINTER: Final = "pointer"
VECTOR: Final = "vector"
ARRAY: Final = "array"
STRUCT: Final = "struct"
UNSIZED: Final = "unsized"  # void, label, token, metadata, and a structure with no body

FLOAT_BITS: Final = {
    "half": 16,
    "bfloat": 16,
    "float": 32,
    "double": 64,
    "x86_fp80": 80,
    "fp128": 128,
}
_WIDEST_INTEGER_ALIGNMENT: Final = 8


def aligned(offset: int, alignment: int) -> int:
    return offset + -offset % alignment


def _natural_alignment(bits: int) -> int:
    return 1 << max((bits + 7) // 8 - 1, 0).bit_length()


class IRType:
    """`size` is the distance between neighbours in an array, and like `alignment` is in bytes.

    A vector or an array has `count` times its one member. `leaves` counts the scalars and vectors
    in it, and `depth` the levels of aggregates above them.
    """

    __slots__ = (
        "text",
        "kind",
        "bits",
        "alignment",
        "size",
        "address_space",
        "count",
        "members",
        "offsets",
        "leaves",
        "first_leaves",
        "depth",
    )

    def __init__(self, text: str, kind: str, bits: int, alignment: int = 0) -> None:
        self.text = text
        self.kind = kind
        self.bits = bits
        self.alignment = alignment or _natural_alignment(bits)
        self.size = aligned((bits + 7) // 8, self.alignment)
        self.address_space = 0
        self.count = 1
        self.members: Sequence[IRType] = ()
        self.offsets: list[int] = []
        self.leaves = 0 if text == "void" else 1
        self.first_leaves: list[int] = []
        self.depth = 0

    @property
    def is_aggregate(self) -> bool:
        return self.kind in (ARRAY, STRUCT)

    @property
    def scalar(self) -> IRType:
        """A vector's element, and any other type itself."""
        return self.members[0] if self.kind == VECTOR else self

    def member(self, index: int) -> tuple[IRType, int]:
        """The member at an index, and its offset in bytes."""
        if self.kind == STRUCT:
            return self.members[index], self.offsets[index]
        return self.members[0], index * self.members[0].size

    def first_leaf(self, index: int) -> int:
        """How many leaves lie in front of a member."""
        return self.first_leaves[index] if self.kind == STRUCT else index * self.members[0].leaves

    def flattened(self, start: int = 0) -> list[tuple[IRType, int]]:
        """Its leaves in order, each with its offset in bytes."""
        if not self.leaves:
            return []
        if not self.is_aggregate:
            return [(self, start)]
        members = map(self.member, range(self.count))
        return [leaf for ty, offset in members for leaf in ty.flattened(start + offset)]

    def __repr__(self) -> str:
        return self.text


@cache
def integer(bits: int) -> IRType:
    alignment = min(_natural_alignment(bits), _WIDEST_INTEGER_ALIGNMENT)
    return IRType(f"i{bits}", INTEGER, bits, alignment)


@cache
def pointer(space: int) -> IRType:
    made = IRType(f"ptr addrspace({space})" if space else "ptr", POINTER, pointer_bits(space))
    made.address_space = space
    return made


@cache
def vector(count: int, element: IRType) -> IRType:
    made = IRType(f"<{count} x {element.text}>", VECTOR, count * element.bits)
    made.count, made.members = count, (element,)
    return made


def array(count: int, element: IRType) -> IRType:
    made = IRType(f"[{count} x {element.text}]", ARRAY, 8 * count * element.size, element.alignment)
    made.count, made.members = count, (element,)
    made.leaves, made.depth = count * element.leaves, element.depth + 1
    return made


def structure(members: Sequence[IRType], is_packed: bool) -> IRType:
    offsets, end, alignment = [], 0, 1
    for member in members:
        step = 1 if is_packed else member.alignment
        offsets.append(aligned(end, step))
        end, alignment = offsets[-1] + member.size, max(alignment, step)
    text = f"{{ {', '.join([member.text for member in members])} }}" if members else "{}"
    made = IRType(
        f"<{text}>" if is_packed else text, STRUCT, 8 * aligned(end, alignment), alignment
    )
    made.count, made.members, made.offsets = len(members), members, offsets
    *made.first_leaves, made.leaves = accumulate((each.leaves for each in members), initial=0)
    made.depth = 1 + max((member.depth for member in members), default=0)
    return made


KEYWORD_TYPES: Final = {
    **{name: IRType(name, FLOAT, bits) for name, bits in FLOAT_BITS.items()},
    **{name: IRType(name, UNSIZED, 0) for name in ("void", "label", "token", "metadata", "opaque")},
    "ptr": pointer(0),
}
VOID: Final = KEYWORD_TYPES["void"]
