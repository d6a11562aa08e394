"""Compares, their negations, and the branches on them."""

from __future__ import annotations

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.vocabulary import j, k, predicate, x, y
from amdgpu_isel.match import G, choose, float_const, root
from amdgpu_isel.match.facts import flags_of, holds_pointers, is_constant, same_type, swapped, width
from amdgpu_isel.match.numbers import is_nan, rank
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DISJOINT
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import FLOAT_PREDICATES, float_predicate, int_predicate

rules = Combines()
combine = rules.combine


# The bit that stands for the constants' relation in a predicate's number.
_RELATION = choose(
    is_nan(j) | is_nan(k), 8, choose(rank(j) == rank(k), 1, choose(rank(j) > rank(k), 2, 4))
)
for number, name in enumerate(FLOAT_PREDICATES):
    combine(
        G.FCMP(float_predicate(name), float_const(j), float_const(k)),
        choose(_RELATION & number != 0, 1, 0),
        name="fold_float_compare",
    )

# Patterns look for a constant only on the right.
for compare in (G.ICMP, G.FCMP):
    combine(
        compare(predicate, x, y),
        compare(swapped(predicate), y, x, flags=flags_of(root)),
        worth=is_constant(x) & ~is_constant(y),
        bonus=1,
        name="compared_constant_to_right",
    )

_EQ, _NE = int_predicate("eq"), int_predicate("ne")
for changed in (G.ADD(x, y), G.SUB(x, y), G.XOR(x, y)):
    combine(
        [G.ICMP(predicate, changed, x), G.ICMP(predicate, x, changed)],
        G.ICMP(predicate, y, 0),
        requires=predicate.among(_EQ, _NE),
        name="cancel_in_equality",
    )

# Two values are both zero just when their OR is.
for join, test in ((G.AND, _EQ), (G.OR, _NE)):
    combine(
        join(G.ICMP(test, x, 0), G.ICMP(test, y, 0)),
        G.ICMP(test, G.OR(x, y), 0),
        requires=same_type(x, y) & ~holds_pointers(x),
        name="join_zero_tests",
    )

_DUALS = {op.G_AND: op.G_OR, op.G_OR: op.G_AND}
_MAX_TREE = 64


def tree(_: Combiner, instr: Instr, x: VReg) -> list[Instr] | None:
    """The compares, and the ANDs and ORs of them, that make `x` and nothing else."""
    nodes: list[Instr] = []
    pending = [x]
    while pending:
        reg = pending.pop()
        node = reg.definition
        if node is None or not reg.has_one_use or len(nodes) == _MAX_TREE:
            return None
        if node.opcode in _DUALS:
            pending += node.uses
        elif node.opcode not in (op.G_ICMP, op.G_FCMP):
            return None
        nodes.append(node)
    return nodes


@combine(G.XOR(x, -1), requires=width(x) == 1, when=tree)
def invert_compares(_: Combiner, instr: Instr, x: VReg, tree: list[Instr]) -> VReg:
    """Negate a compare, or ANDs and ORs of compares, by inverting the predicates."""
    for node in tree:
        if node.opcode in _DUALS:
            node.flags &= ~DISJOINT
            node.update(_DUALS[node.opcode])
        else:
            node.set_use(0, node.uses[0].inverse)
    return x


def conditional_jump_to_next(c: Combiner, instr: Instr) -> Instr | None:
    branch = instr.prev
    if branch is None or branch.opcode is not op.G_BRCOND or branch.uses[1] is instr.uses[0]:
        return None
    return branch if branch.uses[1] is c.next_blocks.get(instr.parent) else None


@combine(G.BR, when=conditional_jump_to_next)
def fall_through(c: Combiner, instr: Instr, conditional_jump_to_next: Instr) -> None:
    """Invert a branch to the next block, so that control can fall into that."""
    branch = conditional_jump_to_next
    (condition, following), (elsewhere,) = branch.uses, instr.uses
    true = c.before(branch).constant(condition.type, 1)
    opposite = c.build(op.G_XOR, condition.type, condition, true)
    instr.set_use(0, following)
    branch.update(uses=[opposite, elsewhere])
