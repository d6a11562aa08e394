"""The passes, under llc's names and in llc's order."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from itertools import takewhile
from types import FrameType

from amdgpu_isel import limits
from amdgpu_isel.errors import CompileError, Error, UnavailableError, suggest
from amdgpu_isel.lowering import handover
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.verifier import structure_fault, verify_structure
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

Pass = Callable[[Function, Subtarget, Options], None]
_Finding = tuple[Instr, str] | None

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

_DEPENDENCIES = ("attr", "attrs", "numpy", "yaml")
INTERNAL_ERROR = "internal error in amdgpu-isel, please report it"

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
    function: Function,
    subtarget: Subtarget,
    options: Options,
    passes: Sequence[str] | None = None,
    selector: Pass | None = None,
) -> None:
    """Run `passes` in place; by default, those that remain. `explain` brings its own `selector`.

    Selection answers for its own output. The passes before it are slow enough for a check of the
    whole function on either side of them to go unnoticed.
    """
    names = remaining_passes(function) if passes is None else passes
    early = list(takewhile(lambda name: name != PASSES[-1], names))
    if passes is None and function.header.flag("failedISel"):
        raise CompileError("select", function.name, "failedISel: true", "an earlier pass gave up")
    if function.header.flag("failedISel") or function.header.flag("selected"):
        _refuse(function, "pass on as it is", _malformation(function, subtarget))
    elif early and not function.flaw:
        # Selection, if it follows, gives machine instructions their classes and then checks them.
        target = subtarget if len(early) == len(names) else None
        _refuse(function, f"run {early[0]}", _malformation(function, target))
        for name in early:
            run_pass(name, function, subtarget, options)
        blame = f"{INTERNAL_ERROR}: the passes made it, and "
        _refuse(function, f"finish {early[-1]}", _malformation(function, target), blame)
        names = names[len(early) :]
    for name in names:
        run_pass(name, function, subtarget, options, selector if name == PASSES[-1] else None)


def run_pass(
    name: str, function: Function, subtarget: Subtarget, options: Options, body: Pass | None = None
) -> None:
    """Run one pass in place. Like llc's, it leaves alone a function that has already failed."""
    if function.header.flag("failedISel") or function.header.flag("selected"):
        return
    action, flaw = f"run {name}", function.flaw
    if flaw:
        raise CompileError(action, function.name, flaw.instruction, flaw.reason)
    run_it = body or _load(name)
    try:
        run_it(function, subtarget, options)
    except UnavailableError as error:
        action = "select" if name == PASSES[-1] else action
        raise CompileError(action, function.name, _culprit(error), str(error)) from None
    except _STUMBLES as error:
        raise CompileError(action, function.name, _culprit(error), _blame(error)) from error
    if function.next_register > limits.REGISTER_NUMBER + 1:
        reason = f"new registers would pass the limit of %{limits.REGISTER_NUMBER}; renumber them"
        raise CompileError(action, function.name, f"%{function.next_register - 1}", reason)
    if name == PASSES[-1]:
        handover.prepare(function)
    if name in MILESTONES:
        function.header.set(MILESTONES[name], True)


def _malformation(function: Function, subtarget: Subtarget | None = None) -> _Finding:
    """With a subtarget, the machine instructions are checked too."""
    from amdgpu_isel.analysis.dominance import undominated_use
    from amdgpu_isel.targets.verifier import selected_fault

    found = structure_fault(function) or undominated_use(function)
    return selected_fault(function, subtarget) if subtarget and not found else found


def _refuse(function: Function, action: str, found: _Finding, preface: str = "") -> None:
    if found:
        instr, reason = found
        raise CompileError(action, function.name, str(instr), preface + reason)


def _frames(error: Exception) -> list[tuple[FrameType, int]]:
    """The frames that `error` left, innermost first, each with its line."""
    from traceback import walk_tb

    return list(walk_tb(error.__traceback__))[::-1]


def _culprit(error: Exception) -> str:
    """The instruction that a pass was at."""
    found = (frame.f_locals.get("instr") for frame, _ in _frames(error))
    return next((str(instr) for instr in found if type(instr) is Instr), "an instruction")


def _blame(error: Exception) -> str:
    """A stray exception comes of a user's rule if one was running, and else of a bug here."""
    cause = f"{type(error).__name__}: {error}"
    for frame, line in _frames(error):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in (__package__, *sys.stdlib_module_names, *_DEPENDENCIES):
            code = frame.f_code
            return f"{code.co_name} ({code.co_filename}:{line}) raised {cause}"
    return f"{INTERNAL_ERROR}: {cause}"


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
