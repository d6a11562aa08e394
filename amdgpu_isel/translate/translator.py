"""The state of one function's translation: which registers and blocks stand for which IR."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypeAlias

from amdgpu_isel import limits
from amdgpu_isel.ir import types as ir_types
from amdgpu_isel.ir.module import IRFunction
from amdgpu_isel.ir.types import IRType
from amdgpu_isel.ir.values import (
    Address,
    BasicBlock,
    Composite,
    Instruction,
    Number,
    Undefined,
    Value,
    Zero,
)
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.builder import Builder, Dest
from amdgpu_isel.mir.flags import FAST_MATH, INBOUNDS, INSTRUCTION_FLAGS, NUSW
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Block, Instr, Operand, VReg
from amdgpu_isel.mir.opcode import COMMUTATIVE, HINT, Opcode
from amdgpu_isel.mir.operands import FloatConst, Global
from amdgpu_isel.mir.registers import phys_reg
from amdgpu_isel.mir.types import Type, bf16, pointer, s16, scalar, vector
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.translate.frame import Frame

# Gives the registers of an instruction's result: one for each leaf of its type.
Handler: TypeAlias = Callable[["Translator", Instruction], Sequence[VReg]]

_FLAGS = INSTRUCTION_FLAGS | {"fast": FAST_MATH, "inbounds": INBOUNDS | NUSW}


class CannotTranslate(Exception):
    """Why not. The driver adds the function and the instruction."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise CannotTranslate(reason)


@cache
def low_level_type(ty: IRType) -> Type:
    """That of anything but an aggregate. A vector of one element is the element."""
    if ty.bits > limits.TYPE_BITS or ty.count > limits.VECTOR_ELEMENTS:
        most = f"{limits.TYPE_BITS} bits and {limits.VECTOR_ELEMENTS} elements"
        raise CannotTranslate(f"the type is past the limit of {most}")
    if ty.kind == ir_types.VECTOR:
        return vector(ty.count, low_level_type(ty.scalar))
    if ty.kind == ir_types.POINTER:
        return pointer(ty.address_space)
    require(ty.bits or ty.text == "token", f"no register holds a value of type {ty.text}")
    return bf16 if ty.text == "bfloat" else scalar(ty.bits)


def as_bits(ty: Type) -> Type:
    """The type for where it does not matter what the bits mean, as in memory."""
    return ty.with_element(s16) if ty.element is bf16 else ty


def leaves(ty: IRType) -> list[tuple[IRType, int]]:
    most = limits.IR_AGGREGATE_LEAVES
    require(ty.leaves <= most, f"the aggregate is past the limit of {most} members")
    return ty.flattened()


def leaf_types(ty: IRType) -> list[Type]:
    return [low_level_type(leaf) for leaf, _ in leaves(ty)]


def flags_of(instr: Instruction) -> int:
    flags = 0
    for word in instr.keywords:
        flags |= _FLAGS.get(word, 0)
    return flags


class Translator(Builder):
    """Builds each pure instruction once in a block, and each constant once in the function.

    Blocks are translated in an order in which definitions come first. So an instruction that only
    renames a value, as `extractvalue` does, shares that value's registers and emits nothing.
    """

    def __init__(
        self, function: Function, subtarget: Subtarget, optimize: bool, handlers: dict[str, Handler]
    ) -> None:
        super().__init__(function)
        self.subtarget = subtarget
        self.optimize = optimize
        self.ir = function.ir
        self.module = function.ir_module
        self.frame = Frame(function, subtarget)
        self.values: dict[Value, Sequence[VReg]] = {}
        self.blocks: dict[BasicBlock, Block] = {}
        # For each edge of the IR, the blocks that take it: a switch becomes several.
        self.edges: dict[tuple[BasicBlock, BasicBlock], list[Block]] = {}
        # What a pointer was derived from, and its offset from that if it is constant.
        self.origins: dict[Value, tuple[Value, int | None]] = {}
        self.source = BasicBlock("")  # the block that is being translated
        self.following: Block | None = None  # the one that it would fall through to
        self._handlers = handlers
        self._built: dict[object, VReg] = {}
        self._built_in_prologue: dict[object, VReg] = {}
        self._end_of_prologue: Instr | None = None

    def end_prologue(self) -> None:
        """Constants will go here, behind the arguments."""
        self._end_of_prologue = self.block.last
        self._built_in_prologue, self._built = self._built, {}

    def enter(self, block: Block) -> None:
        self.at(block)
        self._built = {}

    def build(self, opcode: Opcode, dest: Dest, *uses: Operand, flags: int = 0) -> VReg:
        is_pure = not opcode.traits & ~(COMMUTATIVE | HINT) and opcode is not op.COPY
        key = opcode, dest, uses, flags
        result = self._built.get(key) if is_pure else None
        if result is None:
            result = self.function.new_register(dest) if isinstance(dest, Type) else dest
            made = Instr(opcode, [result], [*uses], flags, (), (), self.metadata)
            self.block.insert(made, self.point)
            self._built[key] = result
        return result

    def reinterpret(self, ty: Type, reg: VReg) -> VReg:
        return reg if reg.type is ty else self.cast(ty, reg)

    def fit(self, extend: Opcode, ty: Type, reg: VReg) -> VReg:
        """An integer, extended or truncated to `ty` unless it has that type."""
        return reg if reg.type is ty else self.resize(extend, ty, reg)

    def elements(self, reg: VReg) -> list[VReg]:
        return self.unmerge(reg.type.element, reg) if reg.type.is_vector else [reg]

    def assemble(self, ty: Type, parts: Sequence[VReg]) -> VReg:
        return self.merge(ty, parts) if len(parts) > 1 else parts[0]

    def require_stack_pointer(self) -> None:
        """A shader with many arguments has one in that register."""
        is_taken = self.ir.is_entry and phys_reg("sgpr32") in self.function.blocks[0].live_ins
        require(not is_taken, "it needs the stack pointer, but an argument arrives in s32")

    def declaration(self, callee: Value) -> IRFunction | None:
        """That of a function that is called by its name."""
        found = self.module.global_value(callee.text[1:]) if isinstance(callee, Address) else None
        return found if isinstance(found, IRFunction) else None

    def register(self, value: Value) -> VReg:
        return (self.values.get(value) or self.registers(value))[0]

    def registers(self, value: Value) -> Sequence[VReg]:
        found = self.values.get(value)
        if found is None:
            require(value.text[:1] != "%", f"{value.text} is used before its definition")
            found = self.values[value] = self._in_prologue(value)
        return found

    def _in_prologue(self, value: Value) -> Sequence[VReg]:
        if self._built is self._built_in_prologue:
            return self._constant(value)
        saved = self.block, self.point, self.metadata, self._built
        entry, last = self.function.blocks[0], self._end_of_prologue
        self.block, self.point = entry, last.next if last else entry.first
        self.metadata, self._built = "", self._built_in_prologue
        made = self._constant(value)
        self._end_of_prologue = self.point.prev if self.point else entry.last
        self.block, self.point, self.metadata, self._built = saved
        return made

    def _constant(self, value: Value) -> Sequence[VReg]:
        ty = value.type
        if isinstance(value, Number):
            return [self._number(ty, value.value)]
        if isinstance(value, Zero):
            return [self._number(leaf, 0) for leaf, _ in leaves(ty)]
        if isinstance(value, Undefined):
            return [self.undef(each) for each in leaf_types(ty)]
        if isinstance(value, Address):
            return [self.build(op.G_GLOBAL_VALUE, low_level_type(ty), Global(value.text[1:]))]
        if isinstance(value, Composite):
            parts = [reg for member in value.members for reg in self.registers(member)]
            return parts if ty.is_aggregate else [self.assemble(low_level_type(ty), parts)]
        if isinstance(value, Instruction):
            return self._handlers[value.opcode](self, value)
        raise CannotTranslate(f"{value.text} has no value at run time")

    def _number(self, ty: IRType, value: int) -> VReg:
        result = low_level_type(ty)
        if not result.bits:
            return self.undef(result)
        if ty.scalar.kind != ir_types.FLOAT:
            return self.constant(result, value)
        return self._splat(result, op.G_FCONSTANT, FloatConst(ty.scalar.text, value))


def constant_integer(value: Value) -> int | None:
    """That of a constant, or of every lane of one."""
    if isinstance(value, Number):
        return value.value
    if isinstance(value, Composite):
        lanes = set(map(constant_integer, value.members))
        return lanes.pop() if len(lanes) == 1 else None
    return 0 if isinstance(value, Zero) else None


def immediate(value: Value) -> int:
    number = constant_integer(value)
    if number is None:
        raise CannotTranslate(f"expected a constant integer, not {value.text}")
    return number
