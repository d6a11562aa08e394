"""AMDGPU's legalization rules.

Each family is a module with one function, called once for each subtarget:

    def declare(rules: RuleSet, subtarget: Subtarget, options: Options) -> None:
        rules.on(op.G_FNEG).legal_for([s32]).custom_for([s64], negate_high_half).scalarize(0)
        rules.intrinsic_handlers(wave_size=wave_size)  # for the row of `wavefrontsize` to name

    def wave_size(b: AMDGPUBuilder, instr: Instr) -> None:
        b.constant(instr.defs[0], b.subtarget.wave_size)

Decisions are cached, so a predicate may look only at its query, the subtarget and the options
`new_legality` and `like_llc`. A handler finds the builder in front of its instruction. It may leave
the instruction as it is, edit it, or define its results anew, and then the old one is erased.
One without results it must erase. It raises `CannotLegalize` for what it cannot handle.
"""

from __future__ import annotations

from functools import lru_cache

from amdgpu_isel.legalize.amdgpu import (
    addresses,
    buffers,
    control,
    division,
    float_division,
    floats,
    inputs,
    integers,
    intrinsics,
    memory,
    powers,
    roots,
    transcendentals,
    values,
    vectors,
)
from amdgpu_isel.legalize.amdgpu.legalizer import AMDGPULegalizer
from amdgpu_isel.legalize.rules import RuleSet
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.opcode import OPCODES, Kind
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget

__all__ = ["AMDGPULegalizer", "rules_for"]

_FAMILIES = (
    addresses,
    buffers,
    control,
    division,
    float_division,
    floats,
    inputs,
    integers,
    intrinsics,
    memory,
    powers,
    roots,
    transcendentals,
    values,
    vectors,
)


def rules_for(
    subtarget: Subtarget, *, new_legality: bool = False, like_llc: bool = True
) -> RuleSet:
    """A new copy of AMDGPU's rules, which the caller may change."""
    rules = RuleSet()
    known = list(OPCODES.values())  # another thread may add one meanwhile
    rules.exempt(*(opcode for opcode in known if opcode.kind is Kind.TARGET))
    for family in _FAMILIES:
        family.declare(rules, subtarget, Options(new_legality=new_legality, like_llc=like_llc))
    return rules


shared_rules = lru_cache(maxsize=64)(rules_for)


def legalize(function: Function, subtarget: Subtarget, options: Options) -> None:
    rules = shared_rules(subtarget, new_legality=options.new_legality, like_llc=options.like_llc)
    AMDGPULegalizer(function, rules, subtarget, options).run()
