"""The passes, under llc's names and in llc's order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module

from amdgpu_isel.errors import CompileError, Error, suggest
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.verifier import verify_structure
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

Pass = Callable[[Function, Subtarget, Options], None]

# Each pass is imported when it is first run. It raises CompileError for what it cannot handle.
_ENTRY_POINTS = {
    "amdgpu-prelegalizer-combiner": "combine.passes:combine_before_legalizer",
    "localizer": "lowering.localizer:localize",
    "legalizer": "legalize.amdgpu:legalize",
    "amdgpu-postlegalizer-combiner": "combine.passes:combine_after_legalizer",
    "amdgpu-global-isel-divergence-lowering": "lowering.divergence:lower_divergence",
    "regbankselect": "regbank.assign:assign_banks",
    "amdgpu-regbank-combiner": "combine.passes:combine_after_banks",
    "instruction-select": "selectors.driver:select_instructions",
}
PASSES = tuple(_ENTRY_POINTS)

# What a pass raises when it takes something for granted that no check has caught.
_STUMBLES = (
    *(ArithmeticError, AssertionError, AttributeError, LookupError),
    *(RuntimeError, StopIteration, TypeError, ValueError),
)

# The header field that each of these passes sets.
MILESTONES = {
    "legalizer": "legalized",
    "regbankselect": "regBankSelected",
    "instruction-select": "selected",
}


def check_pass_name(name: str) -> None:
    if name not in PASSES:
        raise Error(f"unknown pass '{name}'{suggest(name, PASSES)}")


def remaining_passes(function: Function) -> Sequence[str]:
    """The passes that stand between a function, as its header describes it, and selected code."""
    if function.header.flag("selected"):
        return ()
    if function.header.flag("regBankSelected"):
        return PASSES[-1:]
    if function.header.flag("legalized"):
        return PASSES[PASSES.index("legalizer") + 1 :]
    return PASSES


def run(
    function: Function, subtarget: Subtarget, options: Options, passes: Sequence[str] | None = None
) -> None:
    """Run `passes` in place; by default, those that remain."""
    for name in remaining_passes(function) if passes is None else passes:
        run_pass(name, function, subtarget, options)


def run_pass(
    name: str, function: Function, subtarget: Subtarget, options: Options, body: Pass | None = None
) -> None:
    """Run one pass in place. Like llc's, it leaves alone a function that has already failed."""
    if function.header.flag("failedISel") or function.header.flag("selected"):
        return
    action, flaw = f"run {name}", function.flaw
    if flaw and name not in flaw.tolerant:
        raise CompileError(action, function.name, flaw.instruction, flaw.reason)
    run_it = body or _load(name)  # `explain` brings a selector that takes notes
    try:
        run_it(function, subtarget, options)
    except _STUMBLES as error:
        if flaw:
            raise CompileError(action, function.name, flaw.instruction, flaw.reason) from None
        reason = f"it is malformed or unsupported ({type(error).__name__}: {error})"
        raise CompileError(action, function.name, _culprit(error), reason) from error
    if name in MILESTONES:
        function.header.set(MILESTONES[name], True)


def _culprit(error: Exception) -> str:
    """The instruction that a pass was at: the innermost one in the frames that `error` left."""
    culprit, trace = "an instruction", error.__traceback__
    while trace:
        if type(instr := trace.tb_frame.f_locals.get("instr")) is Instr:
            culprit = str(instr)
        trace = trace.tb_next
    return culprit


def verify(function: Function, subtarget: Subtarget) -> None:
    """Raise `InvalidMIRError` unless the function is well formed, generic or selected."""
    from amdgpu_isel.targets.verifier import verify_selected

    verify_structure(function)
    verify_selected(function, subtarget)


@cache
def _load(name: str) -> Pass:
    module, _, entry_point = _ENTRY_POINTS[name].partition(":")
    run: Pass = getattr(import_module(f"amdgpu_isel.{module}"), entry_point)
    return run
