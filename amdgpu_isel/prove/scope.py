"""All that a rule is tried on: the instances of its pattern, at each stage and on each chip."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from amdgpu_isel.combine.results import Rewrite, nodes_of
from amdgpu_isel.combine.rule import Combine
from amdgpu_isel.combine.stages import Stage
from amdgpu_isel.legalize import Action
from amdgpu_isel.legalize.amdgpu import shared_rules
from amdgpu_isel.match.rules import Rule
from amdgpu_isel.match.terms import Abbreviation, Compound
from amdgpu_isel.mir.opcode import Opcode
from amdgpu_isel.mir.registers import SGPR, VGPR
from amdgpu_isel.mir.types import Type
from amdgpu_isel.prove.instances import COMBINE_TYPES, SELECTION_TYPES, Instance, instances
from amdgpu_isel.prove.signatures import units_of
from amdgpu_isel.prove.sketches import Slot, sketches
from amdgpu_isel.selectors.templates import Spelled, Template
from amdgpu_isel.targets import Subtarget

_legality = cache(shared_rules)  # of more chips than the passes keep


def instances_of(
    rule: Rule, universe: Sequence[Type] = COMBINE_TYPES
) -> Iterator[tuple[Stage | None, Instance]]:
    """A selection rule has no stage, and types of its own."""
    words = words_of(rule)
    for sketch in sketches(rule.pattern):
        if not isinstance(rule, Combine):
            units, given = units_of(sketch.steps[-1].opcode), rule.pattern.constraint
            units = (VGPR, SGPR) if given and SGPR in given.choices else units
            yield from ((None, each) for each in instances(sketch, SELECTION_TYPES, units, words))
            continue
        stages = [stage for stage in Stage if stage in rule.stages]
        for stage in stages[:1] if rule.is_term and "before_legalizer" not in words else stages:
            banks = (VGPR, SGPR) if stage is Stage.AFTER_BANKS else (None,)
            yield from ((stage, each) for each in instances(sketch, universe, banks, words))


def is_legal(instance: Instance, chip: Subtarget) -> bool:
    """A type that no bracket names reaches the selector only if it is legal."""
    for step in instance.sketch.steps:
        slots = [slot for slot in (*step.defs, *step.uses) if isinstance(slot, Slot)]
        if step not in instance.accesses and instance.is_free.intersection(slots):
            by_digit = {k: instance.types[s] for s in slots for at, k in s.kinds if at is step}
            if not _is_legal(chip, step.opcode, *(by_digit[k] for k in sorted(by_digit))):
                return False
    return True


@cache
def _is_legal(chip: Subtarget, opcode: Opcode, *types: Type) -> bool:
    if opcode.is_intrinsic or not types or not (rules := _legality(chip)).covers(opcode):
        return True
    return rules.action(opcode, *types) in (Action.LEGAL, Action.CUSTOM)


def words_of(rule: Rule) -> set[str]:
    """The names of the words that its conditions and its result are made of."""
    pending: list[Any] = [*rule.requires, rule.result]
    words = set()
    while pending:
        part = pending.pop()
        if isinstance(part, Rewrite):
            pending += nodes_of(part.expression)
            words |= {"flags_of"} if part.keeps else set()
        elif isinstance(part, Template):
            pending += part.sources
            pending += (part.opcode, part.at) if isinstance(part, Spelled) else ()
        elif isinstance(part, Compound):
            words.add(part.name)
            pending += [part.body] if isinstance(part, Abbreviation) else part.arguments
    return words
