"""The operands of generic image instructions, by name."""

from __future__ import annotations

from typing import NamedTuple

from amdgpu_isel.mir.image_operations import A16, G16, Dimension, Operation, dimensions, operations
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.operands import Symbol
from amdgpu_isel.mir.registers import phys_reg

_PREFIX = "llvm.amdgcn.image."
_NO_RESULT = ".nortn"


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
