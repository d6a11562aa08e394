"""Image operations, from `data/images.yaml`, and the operands of their generic instructions."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from amdgpu_isel import tables
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.operands import Symbol
from amdgpu_isel.mir.registers import phys_reg

_PREFIX = "llvm.amdgcn.image."
_NO_RESULT = ".nortn"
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


class ImageAccess(NamedTuple):
    """The operands of an image intrinsic, or of the G_AMDGPU_INTRIN_IMAGE_* that it becomes.

    That has the intrinsic's name in front and `halves` behind. Its data and address are packed as
    the chip wants them, with `$noreg` in the places that are left over.
    """

    operation: Operation
    dimension: Dimension
    data: list[VReg]
    dmask: int  # 0 for an atomic, which has none
    address: list[VReg]
    resource: VReg
    sampler: VReg | None
    unorm: int
    texfail: int
    policy: int
    halves: int

    def legalized_uses(self, *, has_result: bool) -> list[Operand]:
        operation = self.operation
        name = f"{_PREFIX}{operation.name}.{self.dimension.name}"
        name += _NO_RESULT * (operation.action == "load" and not has_result)

        def padded(registers: list[VReg], count: int) -> list[Operand]:
            return [*registers, *[phys_reg("noreg")] * (count - len(registers))]

        return [
            Symbol(f"intrinsic(@{name})"),
            *padded(self.data, operation.data_operands),
            *([] if operation.action == "atomic" else [self.dmask]),
            *padded(self.address, len(operation.address_names(self.dimension))),
            self.resource,
            *([self.sampler, self.unorm] if self.sampler else []),
            self.texfail,
            self.policy,
            self.halves,
        ]


def image_access(instr: Instr) -> ImageAccess | None:
    """None if the operands are not those of an image operation."""
    name, uses, halves = instr.opcode.name, instr.uses, 0
    if not instr.opcode.is_intrinsic and len(uses) > 1:
        symbol, *uses, halves = uses
        name = str(symbol).removeprefix("intrinsic(@").removesuffix(")")
    stem, _, shape = name.removeprefix(_PREFIX).removesuffix(_NO_RESULT).rpartition(".")
    operation, dimension = operations().get(stem), dimensions().get(shape)
    if operation is None or dimension is None:
        return None
    counts = (
        operation.data_operands,
        operation.action != "atomic",
        len(operation.address_names(dimension)),
        1 + operation.has_sampler,
        2 + operation.has_sampler,
    )
    if len(uses) != sum(counts):
        return None
    rest = iter(uses)
    data, dmask, address, descriptors, settings = ([next(rest) for _ in range(n)] for n in counts)
    if not instr.opcode.is_intrinsic:
        data, address = (part[:1] + _given(part[1:]) for part in (data, address))
    are_registers = all(type(use) is VReg for use in (*data, *address, *descriptors))
    if not are_registers or any(type(use) is not int for use in (*dmask, *settings, halves)):
        return None
    if instr.opcode.is_intrinsic:
        bits = dict(zip(operation.address_names(dimension), address, strict=True))
        halves = A16 * (address[-1].type.bits == 16)
        halves |= G16 * (bits.get("ds/dh", address[-1]).type.bits == 16)
    return ImageAccess(
        operation,
        dimension,
        data,
        dmask[0] & 15 if dmask else 0,
        address,
        descriptors[0],
        descriptors[1] if operation.has_sampler else None,
        settings[0] if operation.has_sampler else 1,
        settings[-2],
        settings[-1],
        halves,
    )


def _given(operands: list[Operand]) -> list[Operand]:
    return [operand for operand in operands if operand is not phys_reg("noreg")]
