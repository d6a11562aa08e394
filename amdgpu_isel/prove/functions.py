"""Proves that one function refines another. Each must be a single block."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from attrs import evolve

from amdgpu_isel.interpret import Report, check
from amdgpu_isel.interpret.program import subtarget_for
from amdgpu_isel.mir import Builder, Function, PhysReg, phys_reg
from amdgpu_isel.mir.instr import Operand, register_of
from amdgpu_isel.mir.opcode import opcode
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.prove import formulas
from amdgpu_isel.prove.execution import Run
from amdgpu_isel.prove.formulas import Formula
from amdgpu_isel.prove.refinement import Outcome, Refinement
from amdgpu_isel.prove.solver import DEFAULT_SECONDS, Model, OutOfTimeError, require_solver
from amdgpu_isel.prove.values import Side, Value
from amdgpu_isel.semantics import Lane, UnsupportedError
from amdgpu_isel.targets import Subtarget

_ENDS = ("S_ENDPGM", "SI_RETURN", "SI_RETURN_TO_EPILOG")


class _Body(Run):
    """Each physical register starts with an unknown value, which `inputs` collects."""

    inputs: dict[str, Formula]

    def is_boolean(self, operand: Operand) -> bool:
        return Lane.is_boolean(self, operand)

    def read_unit(self, name: str, *, is_scalar: bool) -> Value:
        if name not in self.units and name.startswith((SGPR, VGPR)):
            self.units[name] = Value(self.inputs.setdefault(name, formulas.variable(name, 32)))
        return super().read_unit(name, is_scalar=is_scalar)


def prove_function(
    before: Function,
    after: Function,
    subtarget: Subtarget | str,
    *,
    seconds: float = DEFAULT_SECONDS,
    seed: int = 0,
    trials: int | None = None,
) -> Report:
    """Like `interpret.check`, but `equal` holds for every input of a lane.

    That check comes first, as only it sees whether a scalar register's value is really uniform.
    """
    require_solver()
    chip = subtarget_for(before, subtarget)
    report = check(before, after, chip, seed=seed, trials=trials)
    if report.difference:
        return report
    inputs: dict[str, Formula] = {}
    sides = (partial(_run, each, _left_behind(before), chip, inputs) for each in (before, after))
    is_generic = any(instr.opcode.is_generic for instr in after.instructions())
    try:
        question = Refinement(next(sides), next(sides), (), {}, generic=is_generic)
        found = question.counterexample(seconds, [formulas.TRUE])
    except (UnsupportedError, OutOfTimeError) as error:
        return Report(before.name, "unsupported", f"no proof: {error}")
    if found is None:
        names = tuple(sorted(question.approximated))
        return evolve(report, verdict="equal", reason="", is_proved=True, uninterpreted=names)
    started = (_started_with(each, inputs, found.model) for each in (before, after))
    if (replayed := check(next(started), next(started), chip, trials=4)).difference:
        shown = {f"${name}": f"{found.model.get(each, 0):#010x}" for name, each in inputs.items()}
        return evolve(replayed, difference=evolve(replayed.difference, inputs=shown))
    return Report(before.name, "unsupported", f"no proof: {question.doubt(found)}")


def _left_behind(function: Function) -> list[Operand]:
    """The physical registers that a function without a return writes."""
    if any(instr.opcode.name in _ENDS for instr in function.instructions()):
        return []
    written = (register_of(each) for instr in function.instructions() for each in instr.defs)
    return list(dict.fromkeys(each for each in written if type(each) is PhysReg))


def _run(
    function: Function, left: list[Operand], chip: Subtarget, inputs: dict[str, Formula], side: Side
) -> Outcome:
    if len(function.blocks) != 1:
        raise UnsupportedError("it has more than one block")
    code, run = list(function.instructions()), _Body(side, function, chip)
    returned = code.pop().implicit if code and code[-1].opcode.name in _ENDS else ()
    run.inputs = inputs
    run.through(code, {})
    outcome = run.outcome([*returned, *left])
    if not outcome.results:
        raise UnsupportedError("it has no results")
    return outcome


def _started_with(function: Function, inputs: Mapping[str, Formula], model: Model) -> Function:
    copy = function.copy()
    builder = Builder(copy).before(next(copy.instructions()))
    for name, unknown in inputs.items():
        move = opcode("S_MOV_B32" if name.startswith(SGPR) else "V_MOV_B32_e32")
        builder.emit(move, [phys_reg(name)], [model.get(unknown, 0)])
    return copy
