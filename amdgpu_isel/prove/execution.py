"""Runs a function without branches on formulas."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from amdgpu_isel.mir import Function
from amdgpu_isel.mir.instr import Operand, VReg, register_of
from amdgpu_isel.mir.operands import FloatConst, IntConst
from amdgpu_isel.mir.registers import VCC
from amdgpu_isel.mir.types import s1
from amdgpu_isel.prove import formulas, integers
from amdgpu_isel.prove.values import Side, Value, derived
from amdgpu_isel.semantics import Lane


class Run(Lane[Value]):
    """One lane, in any place of its wave. Its immediates may be unknown."""

    def __init__(
        self, side: Side, function: Function, chip: Any, inputs: Mapping[VReg, Value]
    ) -> None:
        place = Value(formulas.variable("lane", chip.wave_size.bit_length() - 1))
        super().__init__(side, function, chip, place.zext(32))
        self.registers.update(inputs)
        *code, self.end = function.instructions()
        self.run(instr for instr in code if not instr.defs or instr.defs[0] not in inputs)

    @property
    def results(self) -> list[Value]:
        return [self.read(operand) for operand in self.end.implicit]

    def write_virtual(self, register: VReg, value: Value) -> None:
        if value.poison.known is None and register.type.bits:  # an element is poison as a whole
            elements = value.split(register.type.element.bits)
            poison = formulas.concatenate(derived(each.formula, each).poison for each in elements)
            value = Value(value.formula, poison, value.free)
        super().write_virtual(register, value)

    def is_boolean(self, operand: Operand) -> bool:
        reg = register_of(operand)
        return type(reg) is VReg and reg.type is s1 and reg.bank in (None, VCC)

    def source(self, operand: Operand, bits: int) -> Value:
        if isinstance(operand, IntConst | FloatConst):
            operand = operand.value if isinstance(operand, IntConst) else operand.pattern
        if isinstance(operand, integers.Unknown):
            return Value(integers.formula_of(operand, bits))
        return super().source(operand, bits)
