"""Runs a function without branches on formulas."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from amdgpu_isel.interpret.instructions.registry import WAVE
from amdgpu_isel.mir import Function, Instr
from amdgpu_isel.mir.instr import Operand, VReg, register_of
from amdgpu_isel.mir.operands import FloatConst, FrameIndex, IntConst
from amdgpu_isel.mir.registers import VCC
from amdgpu_isel.mir.types import s1
from amdgpu_isel.prove import formulas, integers
from amdgpu_isel.prove.effects import Effect, Journal, outcome
from amdgpu_isel.prove.operations import operation_of
from amdgpu_isel.prove.refinement import Outcome
from amdgpu_isel.prove.values import Side, Value, derived
from amdgpu_isel.semantics import PURE, Lane, UnsupportedError
from amdgpu_isel.semantics.memory import ACCESSES


@cache
def _handlers(name: str) -> tuple[Any, Any, bool]:
    return PURE.get(name), ACCESSES.get(name), WAVE.get(name) is not None


class Run(Lane[Value]):
    """One lane, in any place of its wave. Its immediates may be unknown."""

    def __init__(self, side: Side, function: Function, chip: Any) -> None:
        place = Value(formulas.variable("lane", chip.wave_size.bit_length() - 1))
        super().__init__(side, function, chip, place.zext(32))
        self.side = side
        self.journal = Journal(self)

    def through(self, code: Iterable[Instr], inputs: Mapping[VReg, Value]) -> None:
        self.registers.update(inputs)
        for instr in code:
            if not instr.defs or instr.defs[0] not in inputs:
                self._execute(instr)

    def outcome(self, results: Iterable[Operand]) -> Outcome:
        """The reference is taken to have no undefined behaviour."""
        effects = self.journal.effects
        values = [*map(self.read, results), *(v for e in effects for v in (*e.controls, *e.data))]
        controls = [v for effect in effects for v in effect.controls if self.side.is_reference]
        is_defined = formulas.every(~formulas.nonzero(value.poison) for value in controls)
        return Outcome(values, is_defined, [effect.kind for effect in effects])

    def _execute(self, instr: Instr) -> None:
        compute, access, is_overridden = _handlers(instr.opcode.name)
        if compute and not (is_overridden and operation_of(self, instr)):
            compute(self, instr)
        elif access:
            access(self.journal, instr)
            self.journal.close(instr)
        elif operation := operation_of(self, instr):
            effects, (name, details, operands) = self.journal.effects, operation
            for at, result in enumerate(instr.defs):
                self.write(result, outcome(f"effect {len(effects)}.{at}", 0, self.bits(result)))
            effects.append(
                Effect((name, *details, *(each.bits for each in operands)), [], operands)
            )
            self.side.operations.add(name)
        else:
            raise UnsupportedError(f"{instr.opcode.name} has no meaning for one lane")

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
        if isinstance(operand, FrameIndex):
            return Value(formulas.variable(operand.text, 32)).zext(bits)
        return super().source(operand, bits)


def needed(function: Function) -> list[Instr]:
    """Its instructions, less the generic ones that nothing needs."""
    *code, end = function.instructions()
    read, found = set(end.read_registers()), [end]
    for instr in reversed(code):
        is_pure = instr.opcode.is_generic and not instr.has_effects
        if not is_pure or read.intersection(instr.written_registers()):
            read.update(instr.read_registers())
            found.append(instr)
    return found[::-1]
