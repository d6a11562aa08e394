"""Rules with one fault each, to show that the prover can fail."""

import copy
import random
from itertools import islice

from amdgpu_isel.combine.results import Rewrite
from amdgpu_isel.errors import Error
from amdgpu_isel.interpret import check
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.terms import Term, Var
from amdgpu_isel.mir.machine_rows import has_row
from amdgpu_isel.mir.opcode import OPCODES
from amdgpu_isel.selectors.templates import Machine, vop3
from support.witnesses import witnesses

_PAIRS = "ADD SUB,AND OR,XOR OR,MIN MAX,LSHL LSHR,LSHR ASHR,SHL LSHR,U32 I32,LT LE,GT GE,ZEXT SEXT"
NEIGHBOURS = [pair.split()[::way] for pair in _PAIRS.split(",") for way in (1, -1)]


def _variants(name, operands, exists):
    for at in range(len(operands) - 1):
        if operands[at] is not operands[at + 1]:
            swapped = (*operands[:at], operands[at + 1], operands[at], *operands[at + 2 :])
            yield "swapped operands", name, swapped
    for old, new in NEIGHBOURS:
        if old in name and exists(name.replace(old, new)):
            yield "a neighbouring opcode", name.replace(old, new), operands
    for at, each in enumerate(operands):
        if type(each) is int or (isinstance(each, Term) and type(each) is not Var):
            yield "a constant off by one", name, (*operands[:at], each + 1, *operands[at + 1 :])


def mutants(rule):
    """Each with the kind of its fault."""

    def changed(**parts):
        mutant = copy.copy(rule)
        for name, part in parts.items():
            setattr(mutant, name, part)
        return mutant

    for at in range(len(rule.requires)):
        yield "a dropped guard", changed(requires=rule.requires[:at] + rule.requires[at + 1 :])
    result = rule.result
    if type(result) in (Machine, vop3):
        exists = lambda name: has_row(name) or has_row(f"{name}_e64")  # noqa: E731
        for kind, name, operands in _variants(result.name, result.ordered, exists):
            yield kind, changed(result=type(result)(name, operands, result.named, result.flags))
    elif type(result) is Rewrite and type(old := result.expression) is Op:
        for kind, name, operands in _variants(old.name, old.operands or (), OPCODES.__contains__):
            new = Op(name, old.constraint, operands, flags=old.flags)
            yield kind, changed(result=Rewrite(new, result.keeps))


def sample(rules, seed):
    """An endless run of mutants that fire, each with whether the interpreter finds it different."""
    draw = random.Random(seed)
    while True:
        if not (options := list(mutants(draw.choice(rules)))):
            continue
        kind, mutant = draw.choice(options)
        try:
            reports = [check(*case, trials=64) for case in islice(witnesses(mutant, 60), 8)]
        except (Error, TypeError, AttributeError, ValueError):  # it does not even build
            continue
        differences = [report.difference for report in reports if report.difference]
        if reports and not any(each.what == "the encoding" for each in differences):
            yield kind, mutant, bool(differences)
