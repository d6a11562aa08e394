"""Runs the solver's counterexample in the interpreter, which shares none of its formulas."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any

from amdgpu_isel.interpret import check
from amdgpu_isel.interpret.report import Difference
from amdgpu_isel.mir import Builder, Function, phys_reg
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.instr import Operand, VReg
from amdgpu_isel.mir.operands import FloatConst, IntConst, to_signed
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import s32, scalar
from amdgpu_isel.prove.formulas import Formula, in_order
from amdgpu_isel.prove.integers import Unknown
from amdgpu_isel.prove.refinement import Counterexample
from amdgpu_isel.prove.solver import Model
from amdgpu_isel.prove.values import Value
from amdgpu_isel.targets import Subtarget


def _number_in(operand: Operand) -> Any:
    if isinstance(operand, IntConst | FloatConst):
        return operand.value if isinstance(operand, IntConst) else operand.pattern
    return operand


def unknowns_in(function: Function) -> Iterator[Formula]:
    numbers = (_number_in(use) for instr in function.instructions() for use in instr.uses)
    return (number.formula for number in numbers if isinstance(number, Unknown))


def settled(function: Function, model: Model) -> Function:
    """A copy, with the model's value for each unknown constant."""
    copy = function.copy()
    for instr in copy.instructions():
        for index, use in enumerate(instr.uses):
            if isinstance(unknown := _number_in(use), Unknown):
                number = to_signed(model[unknown.formula], unknown.formula.bits)
                if isinstance(use, FloatConst):
                    instr.uses[index] = FloatConst(use.kind, number)
                else:
                    instr.uses[index] = number if use is unknown else IntConst(use.bits, number)
    return copy


def confirms(
    pair: tuple[Function, Function],
    inputs: Mapping[int, Value],
    example: Counterexample,
    chip: Subtarget,
    *,
    is_exact: bool = True,
) -> bool:
    """Whether the two differ there too. `inputs` are by their places among the registers.

    The solver's word on poison counts only if its arithmetic `is_exact`.
    """
    model = example.model
    before, after = (settled(function, model) for function in pair)
    for function in before, after:
        for place, value in inputs.items():
            _define(function, function.registers[place], model[value.formula], model[value.poison])
    if check(before, after, chip, trials=4).verdict == "different":
        return True
    # The interpreter follows poison only in a reference, where it leaves nothing to compare.
    pairs = zip(example.expected, example.actual, strict=False)
    adds_poison = any(model[new.poison] & ~model[old.poison] for old, new in pairs)
    if not is_exact or not adds_poison or check(after, after, chip, trials=4):
        return False
    # An unknown function may have kept the solver's reference from being poison too.
    is_guessed = any(f.kind == "function" for f in in_order([v.poison for v in example.expected]))
    return not is_guessed or bool(check(before, before, chip, trials=4))


def difference_between_lanes(
    pair: tuple[Function, Function], places: Iterable[int], model: Model, chip: Subtarget
) -> Difference | None:
    """On sampled inputs. The solver's, which are one lane's, show no wrong move between lanes."""
    before, after = (settled(function, model) for function in pair)
    for function in before, after:
        numbers = count()
        for reg in (function.registers[place] for place in places):
            if reg.type.bits % 16 or reg.definition is None:
                return None
            origin, bank = reg.definition, SGPR if reg.bank == SGPR else VGPR
            builder = Builder(function, reg.bank).before(origin)
            units = [phys_reg(f"{bank}{next(numbers)}") for _ in range(0, reg.type.bits, 32)]
            words = [builder.copy(s32, unit) for unit in units]
            whole = builder.merge(scalar(32 * len(words)), words) if words[1:] else words[0]
            bits = builder.resize(op.G_ANYEXT, scalar(reg.type.bits), whole)
            builder.copy(reg, builder.cast(reg.type, bits))
            origin.erase()
    return check(before, after, chip).difference


def _define(function: Function, reg: VReg, number: int, poison: int) -> None:
    origin, ty = reg.definition, reg.type
    assert origin is not None
    builder = Builder(function, reg.bank).before(origin)
    element, elements = scalar(ty.element.bits), []
    for offset in range(0, ty.bits, element.bits):
        made = builder.constant(element, number >> offset)
        if poison >> offset & 1:
            made = builder.build(op.G_LSHR, element, made, builder.constant(s32, element.bits))
        elements.append(builder.cast(ty.element, made))
    if ty.is_vector:
        builder.merge(reg, elements)
    else:
        builder.copy(reg, elements[0])
    origin.erase()
