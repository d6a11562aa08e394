"""The three combiner passes, which differ in their rules and in little else."""

from __future__ import annotations

from functools import lru_cache
from numbers import Integral
from typing import Any, Final

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.names import combine_names
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.rule import Combine
from amdgpu_isel.combine.rules import COMBINES
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.combine.worklist import Worklist
from amdgpu_isel.errors import Error, suggest
from amdgpu_isel.match.dispatch import Candidate, Dispatch
from amdgpu_isel.match.rules import Rule
from amdgpu_isel.match.terms import Bindings
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.registers import VCC
from amdgpu_isel.mir.types import bf16
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

# Every step leaves correct code, so a pass may stop when it has taken this many an instruction.
# That keeps time linear, even with users' combines that undo each other.
_STEPS_PER_INSTRUCTION: Final = 32
_SPARE_STEPS: Final = 4096


def combine_before_legalizer(function: Function, subtarget: Subtarget, options: Options) -> None:
    if any(reg.type.element is bf16 for reg in function.registers):
        from amdgpu_isel.legalize.amdgpu.bfloat import lower_bfloats

        lower_bfloats(function, subtarget)
    _run(Stage.BEFORE_LEGALIZER, function, subtarget, options)


def combine_after_legalizer(function: Function, subtarget: Subtarget, options: Options) -> None:
    _run(Stage.AFTER_LEGALIZER, function, subtarget, options)


def combine_after_banks(function: Function, subtarget: Subtarget, options: Options) -> None:
    _run(Stage.AFTER_BANKS, function, subtarget, options)


def _run(stage: Stage, function: Function, subtarget: Subtarget, options: Options) -> None:
    own = tuple(rules for rules in options.rules if isinstance(rules, Combines))
    size = sum(rules.count for rules in own)
    dispatch = _dispatch(
        stage, subtarget, options.like_llc, options.enable, options.disable, own, size
    )
    if not options.optimize or not function.blocks:
        return
    if function.observer:
        dispatch = function.observer.watched(dispatch)
    combiner = Combiner(function, subtarget, options, stage)
    combiner.next_listener = worklist = Worklist(function, sweep=combiner.before_legalizer)
    with combiner:
        _drain(worklist, dispatch, combiner)
        if options.beyond_llc and not combiner.before_legalizer:
            from amdgpu_isel.combine.pruning import prune

            prune(combiner)
            combiner.values.forget()
            worklist.settle()
            _drain(worklist, dispatch, combiner)


@lru_cache(maxsize=256)
def _dispatch(
    stage: Stage,
    subtarget: Subtarget,
    like_llc: bool,
    enable: frozenset[str],
    disable: frozenset[str],
    own: tuple[Combines, ...],
    _size: int,
) -> Dispatch:
    """`_size` only keeps a table from outliving an addition to the user's `own` combines."""
    known = combine_names(own) if enable or disable else {}
    for name in sorted((enable | disable).difference(known)):
        raise Error(f"unknown combine '{name}'{suggest(name, known)}")

    def is_enabled(rule: Rule) -> bool:
        assert isinstance(rule, Combine)
        is_wanted = rule.name in enable or not rule.optional
        return stage in rule.stages and is_wanted and rule.name not in disable

    return Dispatch([*own, COMBINES.chosen(like_llc=like_llc)], subtarget, is_enabled)


def _drain(worklist: Worklist, dispatch: Dispatch, combiner: Combiner) -> None:
    steps_left = _STEPS_PER_INSTRUCTION * len(worklist) + _SPARE_STEPS
    while (instr := worklist.take()) is not None:
        combiner.function.at_hand = instr
        found = dispatch.find(instr, combiner)
        if found is None:
            continue
        candidate, bindings = found
        apply_combine(combiner, instr, candidate, bindings)
        combiner.values.forget()
        worklist.settle()
        steps_left -= 1
        if not steps_left:
            _warn(combiner, f"the combines do not settle; the last was {candidate.rule.name}")
            return


def apply_combine(
    combiner: Combiner, instr: Instr, candidate: Candidate, bindings: Bindings
) -> None:
    result = instr.defs[0] if instr.defs and type(instr.defs[0]) is VReg else None
    bank = result.bank if result else None
    # A branch makes its condition a lane mask early. What the condition is made from is none.
    combiner.before(instr).bank = None if bank == VCC and not combiner.after_banks else bank
    replacement: Any = candidate.apply(combiner, instr, bindings)
    if result is None or instr.block is None:
        return
    if replacement is not None and isinstance(replacement, Integral):
        replacement = combiner.constant(result, replacement)
    if isinstance(replacement, VReg) and replacement is not result:
        combiner.replace(result, replacement)
        instr.erase()
    elif instr.defs[0].definition is not instr:
        instr.erase()


def _warn(combiner: Combiner, message: str) -> None:
    if combiner.options.warn:
        combiner.options.warn(f"{message} (in function: {combiner.function.name})")
