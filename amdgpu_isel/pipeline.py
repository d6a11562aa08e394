"""The passes, under llc's names and in llc's order, and three of our own among them."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from itertools import takewhile
from types import FrameType

from amdgpu_isel import check, limits
from amdgpu_isel.errors import CompileError, Error, UnavailableError, suggest
from amdgpu_isel.lowering import handover
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

Pass = Callable[[Function, Subtarget, Options], None]


def _translator() -> Pass:
    from amdgpu_isel.translate.driver import translate

    return translate


def _prelegalizer_combiner() -> Pass:
    from amdgpu_isel.combine.passes import combine_before_legalizer

    return combine_before_legalizer


def _address_former() -> Pass:
    from amdgpu_isel.planning.forms import form_addresses

    return form_addresses


def _localizer() -> Pass:
    from amdgpu_isel.lowering.localizer import localize

    return localize


def _legalizer() -> Pass:
    from amdgpu_isel.legalize.amdgpu import legalize

    return legalize


def _postlegalizer_combiner() -> Pass:
    from amdgpu_isel.combine.passes import combine_after_legalizer

    return combine_after_legalizer


def _divergence_lowering() -> Pass:
    from amdgpu_isel.lowering.divergence import lower_divergence

    return lower_divergence


def _bank_assigner() -> Pass:
    from amdgpu_isel.regbank.assign import assign_banks

    return assign_banks


def _bank_combiner() -> Pass:
    from amdgpu_isel.combine.passes import combine_after_banks

    return combine_after_banks


def _base_sharer() -> Pass:
    from amdgpu_isel.planning.bases import share_bases

    return share_bases


def _orderer() -> Pass:
    from amdgpu_isel.planning.order import order_by_use

    return order_by_use


def _selector() -> Pass:
    from amdgpu_isel.selectors.driver import select_instructions

    return select_instructions


TRANSLATOR = "irtranslator"

# Each pass is imported when it is first run. It raises CompileError for what it cannot handle.
_LOADERS = {
    TRANSLATOR: _translator,
    "amdgpu-prelegalizer-combiner": _prelegalizer_combiner,
    "amdgpu-form-addresses": _address_former,
    "localizer": _localizer,
    "legalizer": _legalizer,
    "amdgpu-postlegalizer-combiner": _postlegalizer_combiner,
    "amdgpu-global-isel-divergence-lowering": _divergence_lowering,
    "regbankselect": _bank_assigner,
    "amdgpu-regbank-combiner": _bank_combiner,
    "amdgpu-share-bases": _base_sharer,
    "amdgpu-order-by-use": _orderer,
    "instruction-select": _selector,
}
ALL_PASSES = tuple(_LOADERS)
PASSES = ALL_PASSES[1:]  # those that take MIR
NOT_IN_LLC = ("amdgpu-form-addresses", "amdgpu-share-bases", "amdgpu-order-by-use")

# What a pass raises when it takes something for granted that no check has caught.
_UNEXPECTED = (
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
    if name not in ALL_PASSES:
        raise Error(f"unknown pass '{name}'{suggest(name, ALL_PASSES)}")


def remaining_passes(function: Function) -> Sequence[str]:
    """The passes that stand between a function, as its header describes it, and selected code."""
    if function.header.flag("selected"):
        return ()
    if function.header.flag("regBankSelected"):
        return PASSES[-1:]
    if function.header.flag("legalized"):
        return PASSES[PASSES.index("legalizer") + 1 :]
    return PASSES


def checked_copy(original: Function) -> Function:
    """A copy to run passes on, of a function that a program may have built or edited."""
    if original.ir_module.is_as_given:
        raise Error(f"{original.name} was translated `as_given`: it can be run, but not compiled")
    check.verify(original)
    function = original.copy()
    if not (function.meaningless or function.header.flag("failedISel")):
        found = next(check.meaning_problems(function), None)
        function.meaningless = (str(found.instr), found.reason) if found else None
    return function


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
        _ensure_valid(function, subtarget, "pass on as it is")
    elif early and not function.meaningless:
        # Selection, if it follows, gives machine instructions their classes and then checks them.
        target = subtarget if len(early) == len(names) else None
        _ensure_valid(function, target, f"run {early[0]}")
        for name in early:
            run_pass(name, function, subtarget, options)
        blame = f"{INTERNAL_ERROR}: the passes made it, and "
        _ensure_valid(function, target, f"finish {early[-1]}", blame)
        names = names[len(early) :]
    for name in names:
        run_pass(name, function, subtarget, options, selector if name == PASSES[-1] else None)


def run_pass(
    name: str, function: Function, subtarget: Subtarget, options: Options, body: Pass | None = None
) -> None:
    """Run one pass in place. Like llc's, it leaves alone a function that has already failed."""
    if function.header.flag("failedISel") or function.header.flag("selected"):
        return
    action = f"run {name}"
    if function.meaningless:
        raise CompileError(action, function.name, *function.meaningless)
    run_it = body or _LOADERS[name]()
    function.at_hand = None
    try:
        run_it(function, subtarget, options)
    except UnavailableError as error:
        action = "select" if name == PASSES[-1] else action
        raise CompileError(action, function.name, _culprit(error, function), str(error)) from None
    except _UNEXPECTED as error:
        raise CompileError(
            action, function.name, _culprit(error, function), _blame(error)
        ) from error
    if function.next_register > limits.REGISTER_NUMBER + 1:
        reason = f"new registers would pass the limit of %{limits.REGISTER_NUMBER}; renumber them"
        raise CompileError(action, function.name, f"%{function.next_register - 1}", reason)
    if name == PASSES[-1]:
        handover.prepare(function)
    if name in MILESTONES:
        function.header.set(MILESTONES[name], True)
    if function.observer:
        function.observer.finished(name)


def _ensure_valid(
    function: Function, subtarget: Subtarget | None, action: str, preface: str = ""
) -> None:
    for problem in check.problems(function, subtarget):
        raise CompileError(action, function.name, str(problem.instr), preface + problem.reason)


def _frames(error: Exception) -> list[tuple[FrameType, int]]:
    """The frames that `error` left, innermost first, each with its line."""
    from traceback import walk_tb

    return list(walk_tb(error.__traceback__))[::-1]


def _culprit(error: Exception, function: Function) -> str:
    """The instruction that a pass was at. A compiled frame shows no variables."""
    found = [*(frame.f_locals.get("instr") for frame, _ in _frames(error)), function.at_hand]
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
