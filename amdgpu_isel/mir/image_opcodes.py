"""The machine opcodes of images. They are thousands, so a row is made from its opcode's name."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from amdgpu_isel.mir.image_operations import Operation, operations, table

_NAME = re.compile(r"IMAGE_(\w+?)(_G16)?(_NORTN|_nortn)?(?:_V([1-5]))?_V(1[0-2]|[1-9])(\D\w*)?")
_FLAGS = {"load": "load", "store": "store", "atomic": "load store side_effects", "query": ""}


class Encoding(NamedTuple):
    """A row of `encodings`."""

    suffix: str
    fields: str
    forms: str = "texel sample atomic"
    needs: str = ""
    unless: str = ""
    registers: int = 0
    open_ended: bool = False
    optional: bool = False
    aligned: bool = False

    def address_sizes(self, dwords: int) -> list[int] | None:
        """The dwords in each of its address operands. None if it cannot hold that many."""
        if not self.registers:
            return [dwords]
        if dwords <= self.registers:
            return None if self.optional and dwords == 1 else [1] * dwords
        apart = self.registers - 1
        return [1] * apart + [dwords - apart] if self.open_ended else None


@cache
def _encodings_of(form: str) -> list[Encoding]:
    encodings = (Encoding(**row) for row in table()["encodings"])
    return [encoding for encoding in encodings if form in encoding.forms.split()]


def encodings(operation: Operation, has: Callable[[str], bool]) -> list[Encoding]:
    """Those of a chip, the best first."""
    return [
        encoding
        for encoding in _encodings_of(operation.form)
        if all(map(has, encoding.needs.split())) and not any(map(has, encoding.unless.split()))
    ]


class ImageOpcode(NamedTuple):
    """What an opcode's name says. `data` and `address` count dwords."""

    operation: Operation
    is_g16: bool
    has_result: bool
    data: int
    address: int
    encoding: Encoding

    @property
    def name(self) -> str:
        silent = {"atomic": "_NORTN", "load": "_nortn"}.get(self.operation.action, "")
        form = "_G16" * self.is_g16 + silent * (not self.has_result)
        sizes = "".join(f"_V{dwords}" for dwords in (self.data, self.address) if dwords)
        return f"IMAGE_{self.operation.opcode}{form}{sizes}{self.encoding.suffix}"


@cache
def image_opcode(name: str) -> ImageOpcode | None:
    if not (parts := _NAME.fullmatch(name)):
        return None
    stem, g16, silent, data, address, suffix = parts.groups("")
    operation = next((each for each in operations().values() if each.opcode == stem), None)
    if operation is None or (g16 and not operation.has_gradients):
        return None
    has_result = not silent and operation.action != "store"
    if bool(data) != (has_result or operation.data_operands > 0):
        return None
    for encoding in _encodings_of(operation.form):
        found = ImageOpcode(
            operation, bool(g16), has_result, int(data or 0), int(address), encoding
        )
        if encoding.suffix == suffix and encoding.address_sizes(found.address):
            return found if found.name == name else None
    return None


def image_profile(name: str) -> dict[str, Any] | None:
    """The opcode as a profile of the instruction table."""
    if (opcode := image_opcode(name)) is None:
        return None
    operation, encoding = opcode.operation, opcode.encoding
    data = f"vdata:data{32 * opcode.data}"
    if operation.action == "atomic" and opcode.has_result:
        operands = [f"vdst:data{32 * opcode.data} = vdata@vdst"]
    else:
        operands = [f"{data} ="] if opcode.has_result else [data] if opcode.data else []
    for index, dwords in enumerate(encoding.address_sizes(opcode.address) or ()):
        kind = f"v{32 * dwords}{'' if encoding.aligned or dwords == 1 else '_unaligned'}"
        operands.append(f"vaddr{index}:{kind}")
    operands += ["srsrc:s256_xnull", "ssamp:s128_xnull" * operation.has_sampler]
    operands += [encoding.fields, "d16" * operation.has_d16]
    is_prefetch = not opcode.data
    needs = [*operation.needs, *encoding.needs.split()]
    needs += ["g16"] * opcode.is_g16 + ["image-prefetch"] * is_prefetch
    return {
        "operands": " ".join(operands),
        "unit": "vmem",
        "cost": 4,
        "divergence": "varies",
        "reads": "exec",
        "flags": _FLAGS["atomic" if is_prefetch else operation.action],
        "needs": " ".join(needs),
        "unless": " ".join((*operation.unless, encoding.unless)),
    }
