"""Makes instructions at an insertion point."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Self, SupportsFloat, TypeAlias

from amdgpu_isel.errors import CompileError
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Function, Listener
from amdgpu_isel.mir.instr import Block, Instr, Operand, RegRef, VReg
from amdgpu_isel.mir.memory import MemOperand
from amdgpu_isel.mir.opcode import PHI_LIKE, Opcode
from amdgpu_isel.mir.operands import (
    FLOAT_KINDS,
    FloatConst,
    float_predicate,
    int_const,
    int_predicate,
)
from amdgpu_isel.mir.registers import Bank, PhysReg
from amdgpu_isel.mir.types import Type, bf16, s1, scalar
from amdgpu_isel.native import mypyc_attr

LARGEST_ALIGNMENT = 16  # in bytes: no access gains by more

# Where a result goes: a new register of this type, or this very register.
Dest: TypeAlias = Type | VReg


def type_of(dest: Dest) -> Type:
    return dest if isinstance(dest, Type) else dest.type


@mypyc_attr(allow_interpreted_subclasses=True)
class Builder(Listener):
    """Inserts instructions in front of `point`, or at the end of `block` when that is None.

    Every instruction goes through `emit`, which a subclass may override. New registers get `bank`.
    It hears of edits only if it is made the function's listener.
    """

    def __init__(self, function: Function, bank: Bank | None = None) -> None:
        self.function = function
        self.bank = bank
        self.block = function.blocks[-1] if function.blocks else function.new_block()
        self.point: Instr | None = None
        self.metadata = ""
        self._last_phis: dict[Block, Instr] = {}

    def at(self, block: Block, point: Instr | None = None) -> Self:
        self.block, self.point = block, point
        return self

    def before(self, instr: Instr) -> Self:
        """Insert in front of `instr`, with its debug location."""
        self.metadata = instr.metadata and debug_location(instr)
        return self.at(instr.parent, instr)

    def after(self, instr: Instr) -> Self:
        self.metadata = debug_location(instr)
        return self.at(instr.parent, instr.next)

    def behind(self, instr: Instr) -> Self:
        """Like `after`, but past all the phis that `instr` is among."""
        self.after(instr)
        return self.after_phis(instr.parent) if instr.opcode.traits & PHI_LIKE else self

    def after_phis(self, block: Block) -> Self:
        """Insert behind a block's phis. Where they end is remembered, as there may be many."""
        last = self._last_phis.get(block)
        point = last if last and last.block is block else block.first
        while point is not None and point.opcode.traits & PHI_LIKE:
            self._last_phis[block], point = point, point.next
        return self.at(block, point)

    def emit(
        self,
        opcode: Opcode,
        defs: Iterable[Operand],
        uses: Iterable[Operand],
        flags: int = 0,
        memory: tuple[MemOperand, ...] = (),
        implicit: tuple[RegRef, ...] = (),
    ) -> Instr:
        """Insert one instruction. A Type among `defs` stands for a new register of that type."""
        function, bank = self.function, self.bank
        results = [function.new_register(to, bank) if type(to) is Type else to for to in defs]
        instr = Instr(opcode, results, list(uses), flags, memory, implicit, self.metadata)
        return self.block.insert(instr, self.point)

    def build(self, opcode: Opcode, dest: Dest, *uses: Operand, flags: int = 0) -> VReg:
        """Insert an instruction with one result, and return that."""
        result: VReg = self.emit(opcode, (dest,), uses, flags).defs[0]
        return result

    def copy(self, dest: Dest, source: VReg | PhysReg) -> VReg:
        return self.build(op.COPY, dest, source)

    def undef(self, dest: Dest) -> VReg:
        return self.build(op.G_IMPLICIT_DEF, dest)

    def constant(self, dest: Dest, value: Any) -> VReg:
        """An integer constant; for a vector type, in every element. numpy's integers do too."""
        return self._splat(dest, op.G_CONSTANT, int_const(type_of(dest).element.bits, value))

    def float_constant(self, dest: Dest, value: SupportsFloat | FloatConst) -> VReg:
        if isinstance(value, FloatConst):
            return self._splat(dest, op.G_FCONSTANT, value)
        if type_of(dest).element is bf16:
            return self._splat(dest, op.G_FCONSTANT, FloatConst.bfloat(float(value)))
        bits = type_of(dest).element.bits
        if bits not in FLOAT_KINDS:
            reason = f"the target has no floats of {bits} bits"
            raise CompileError("make a constant", self.function.name, f"{dest} = {value}", reason)
        return self._splat(dest, op.G_FCONSTANT, FloatConst.of(bits, float(value)))

    def _splat(self, dest: Dest, opcode: Opcode, value: Operand) -> VReg:
        ty = type_of(dest)
        if not ty.is_vector:
            return self.build(opcode, dest, value)
        return self.merge(dest, [self.build(opcode, ty.element, value)] * ty.lanes)

    def icmp(self, predicate: str, left: VReg, right: VReg, dest: Dest | None = None) -> VReg:
        dest = dest or left.type.with_element(s1)
        return self.build(op.G_ICMP, dest, int_predicate(predicate), left, right)

    def fcmp(
        self, predicate: str, left: VReg, right: VReg, dest: Dest | None = None, flags: int = 0
    ) -> VReg:
        dest = dest or left.type.with_element(s1)
        return self.build(op.G_FCMP, dest, float_predicate(predicate), left, right, flags=flags)

    def invert(self, value: VReg) -> VReg:
        return self.build(op.G_XOR, value.type, value, self.constant(value.type, -1))

    def resize(self, extend: Opcode, dest: Dest, source: VReg) -> VReg:
        """Extend with `extend`, truncate or copy, as the sizes require."""
        growth = type_of(dest).bits - source.type.bits
        return self.build(extend if growth > 0 else op.G_TRUNC if growth else op.COPY, dest, source)

    def cast(self, dest: Dest, source: VReg) -> VReg:
        """The same bits as another type."""
        ty = type_of(dest)
        if ty is source.type:
            return self.copy(dest, source)
        if source.type.element.is_pointer and ty.lanes == source.type.lanes:
            return self.build(op.G_PTRTOINT, dest, source)
        if ty.element.is_pointer and ty.lanes == source.type.lanes:
            return self.build(op.G_INTTOPTR, dest, source)
        return self.build(op.G_BITCAST, dest, source)

    def merge(self, dest: Dest, parts: Sequence[VReg]) -> VReg:
        """Join `parts`, lowest first, with the merge, build or concat that their types call for."""
        ty, part = type_of(dest), parts[0].type
        if not ty.is_vector:
            opcode = op.G_MERGE_VALUES
        elif part.is_vector:
            opcode = op.G_CONCAT_VECTORS
        else:
            opcode = op.G_BUILD_VECTOR_TRUNC if part.bits > ty.element.bits else op.G_BUILD_VECTOR
        return self.build(opcode, dest, *parts)

    def unmerge(self, part: Type, source: VReg) -> list[VReg]:
        count = source.type.bits // part.bits
        return list(self.emit(op.G_UNMERGE_VALUES, [part] * count, (source,)).defs)

    def offset_pointer(self, base: VReg, offset: Any, flags: int = 0) -> VReg:
        if not offset:
            return base
        amount = self.constant(scalar(base.type.bits), offset)
        dest = self.function.new_register(base.type, self.bank)
        return self.build(op.G_PTR_ADD, dest, base, amount, flags=flags)

    def load(
        self,
        dest: Dest,
        address: VReg,
        access: MemOperand | None = None,
        opcode: Opcode = op.G_LOAD,
    ) -> VReg:
        """Without `access`, a plain load of the whole result, aligned as in a packed array."""
        access = access or _plain_access(type_of(dest), address, loads=True)
        result: VReg = self.emit(opcode, (dest,), (address,), memory=(access,)).defs[0]
        return result

    def store(self, value: VReg, address: VReg, access: MemOperand | None = None) -> Instr:
        access = access or _plain_access(value.type, address, loads=False)
        return self.emit(op.G_STORE, (), (value, address), memory=(access,))


def _plain_access(ty: Type, address: VReg, *, loads: bool) -> MemOperand:
    alignment = min(ty.bytes & -ty.bytes, LARGEST_ALIGNMENT)
    return MemOperand(loads, not loads, ty, address.type.address_space or 0, alignment)


def debug_location(instr: Instr) -> str:
    """The part of an instruction's metadata that instructions made from it inherit."""
    start = instr.metadata.find("debug-location")
    return instr.metadata[start:] if start >= 0 else ""
