"""A function that holds one instance of a pattern, with unknown inputs and constants."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from amdgpu_isel.mir import Builder, Function, phys_reg
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Instr, Operand, VReg, implicit_use
from amdgpu_isel.mir.opcode import Opcode, opcode
from amdgpu_isel.mir.operands import FLOAT_KINDS, FloatConst, IntConst, int_const
from amdgpu_isel.mir.types import Type
from amdgpu_isel.prove import formulas, integers
from amdgpu_isel.prove.instances import Instance
from amdgpu_isel.prove.paths import current_path
from amdgpu_isel.prove.sketches import Open, Slot, Step

_STACK_BYTES = 256
_DENORMALS = [f"{g}-{way}-denormals" for g in ("fp32", "fp64-fp16") for way in ("input", "output")]
# What each float mode turns off.
FLUSHING, NOT_IEEE = "flushing denormals", "without IEEE mode"
MODES = {"": (), FLUSHING: _DENORMALS, NOT_IEEE: ("ieee", "dx10-clamp")}


class UnknownInteger(IntConst):
    __slots__ = ()

    def __init__(self, bits: int, value: Any) -> None:
        self.bits, self.value, self.text = bits, value, f"i{bits} {value}"


class UnknownFloat(FloatConst):
    __slots__ = ()

    def __init__(self, bits: int, pattern: Any) -> None:
        self.kind, self.bits, self.pattern = FLOAT_KINDS[bits], bits, pattern
        self.text = f"{self.kind} {pattern}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FloatConst) and bool(self.pattern == other.pattern)

    def __hash__(self) -> int:
        return hash(self.text)


class Origin(Instr):
    """Stands for whatever defines an input. It notes if anything asks what that is."""

    was_asked = False

    @property
    def opcode(self) -> Opcode:
        self.was_asked = True
        return op.COPY

    @opcode.setter
    def opcode(self, _: Opcode) -> None:
        pass


class Setting(NamedTuple):
    """What varies among the specimens of an instance. `unread` is a result that nothing reads.

    The inputs `twins` are one register, and `number` is a plain value for the integer constants.
    """

    flags: Mapping[Step, int] = {}
    mode: str = ""
    unread: int | None = None
    twins: tuple[Slot, ...] = ()
    number: int | None = None


class Specimen:
    """The function ends by reading the root's results."""

    def __init__(self, instance: Instance, setting: Setting) -> None:
        self.instance = instance
        self.function = function = Function("rule")
        for name in MODES[setting.mode]:
            function.header.set(f"machineFunctionInfo.mode.{name}", False)
        self.builder = builder = Builder(function)
        self.registers = {
            slot: function.new_register(instance.types[slot], instance.banks[slot])
            for slot in instance.sketch.slots
        }
        self.inputs = {slot: reg for slot, reg in self.registers.items() if slot.maker is None}
        for slot in setting.twins[1:]:
            self.registers[slot] = self.registers[setting.twins[0]]
            del self.inputs[slot]
        self._number = setting.number
        self.origins: list[Origin] = []
        for slot, reg in self.inputs.items():
            self.define(slot, reg)
        for step in instance.sketch.steps:
            self.root = self._build(step, step.flags | setting.flags.get(step, 0))
        read = [reg for index, reg in enumerate(self.root.defs) if index != setting.unread]
        builder.emit(opcode("S_ENDPGM"), [], [0], implicit=tuple(map(implicit_use, read)))

    def define(self, slot: Slot, reg: VReg) -> None:
        self.origins.append(origin := Origin(op.COPY, [reg], [phys_reg("vgpr0")]))
        self.builder.block.insert(origin, None)

    def _build(self, step: Step, flags: int) -> Instr:
        builder, defs = self.builder, [self.registers[slot] for slot in step.defs]
        uses = [self._operand(step, use) for use in step.uses]
        if step.opcode in (op.G_CONSTANT, op.G_FCONSTANT) and defs[0].type.is_vector:
            builder.bank = defs[0].bank
            element = builder.build(step.opcode, defs[0].type.element, *uses)
            return builder.emit(op.G_BUILD_VECTOR, defs, [element] * defs[0].type.lanes)
        access = self.instance.accesses.get(step)
        return builder.emit(step.opcode, defs, uses, flags, (access,) if access else ())

    def _operand(self, step: Step, use: Any) -> Operand:
        if isinstance(use, Slot):
            return self.registers[use]
        ty = self.instance.types[step.defs[0]].element if step.defs else None
        if isinstance(use, Open):
            if use.kind == "frame":
                return self.function.new_stack_object(_STACK_BYTES, 4)
            chosen = self.instance.choices.get(use.name)
            return self.number(step, use, ty) if chosen is None else chosen
        if ty and step.opcode is op.G_CONSTANT:
            return int_const(ty.bits, use)
        return FloatConst.of(ty.bits, use) if ty and step.opcode is op.G_FCONSTANT else use

    def number(self, step: Step, use: Open, ty: Type | None) -> Operand:
        bits = ty.bits if ty and use.kind != "i" else 32
        formula = formulas.variable(use.name, bits)
        if use.kind == "float":
            return UnknownFloat(bits, integers.unsigned(formula))
        number = integers.signed(formula)
        if use.kind == "int" and self._number is not None:
            return int_const(bits, self._number)
        if use.kind == "int":
            return UnknownInteger(bits, number)
        if ty and step.opcode in (op.G_SEXT_INREG, op.G_ASSERT_SEXT, op.G_ASSERT_ZEXT):
            limits = integers.holds("ge", number, 1) & integers.holds("lt", number, ty.bits)
            current_path().assumed.append(limits)
            return integers.between(formula, 1, ty.bits - 1)
        return number
