"""Compares, their negations, and the branches on them."""

from __future__ import annotations

from amdgpu_isel.analysis.values import source_of
from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.combine.vocabulary import each, inner, is_constant, j, k, number, width, x, y
from amdgpu_isel.match import G, named, variables
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.flags import DISJOINT
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.mir.operands import FLOAT_PREDICATES, FloatConst, Predicate, int_predicate

rules = Combines()
combine = rules.combine

(predicate,) = variables("predicate")


def _float_relation(left: float, right: float) -> int:
    """The bit that stands for it in a predicate's number."""
    return 1 if left == right else 2 if left > right else 4 if left < right else 8


@combine(G.FCMP(predicate, number(j), number(k)))
def fold_float_compare(
    c: Combiner, instr: Instr, predicate: Predicate, j: FloatConst, k: FloatConst
) -> None:
    """A compare of float constants is a constant."""
    holds = FLOAT_PREDICATES.index(predicate.name) & _float_relation(j.value, k.value)
    c.constant(instr.defs[0], int(holds != 0))


def constant_on_left(_: Combiner, instr: Instr, x: VReg, y: VReg) -> bool:
    return is_constant(source_of(x)) and not is_constant(source_of(y))


@combine(each((G.ICMP, G.FCMP), predicate, x, y), when=constant_on_left, bonus=1)
def compared_constant_to_right(
    c: Combiner, instr: Instr, predicate: Predicate, x: VReg, y: VReg
) -> None:
    """Put a compare's constant on the right, where patterns look for it."""
    c.build(instr.opcode, instr.defs[0], predicate.swapped, y, x, flags=instr.flags)


def is_equality(_: Combiner, instr: Instr, predicate: Predicate) -> bool:
    return predicate.is_equality


for changed in (G.ADD(x, y), G.SUB(x, y), G.XOR(x, y)):
    combine(
        [G.ICMP(predicate, changed, x), G.ICMP(predicate, x, changed)],
        G.ICMP(predicate, y, 0),
        when=is_equality,
        name="cancel_in_equality",
    )


def can_be_joined(c: Combiner, _: Instr, x: VReg, y: VReg) -> bool:
    return x.type is y.type and x.type.element.is_scalar and c.can_build(op.G_OR, x.type)


@combine(
    [
        join(named(inner, G.ICMP(test, x, 0)), G.ICMP(test, y, 0))
        for join, test in ((G.AND, int_predicate("eq")), (G.OR, int_predicate("ne")))
    ],
    when=can_be_joined,
)
def join_zero_tests(c: Combiner, instr: Instr, inner: Instr, x: VReg, y: VReg) -> None:
    """Two values are both zero just when their OR is."""
    joined = c.build(op.G_OR, x.type, x, y)
    c.build(op.G_ICMP, instr.defs[0], inner.uses[0], joined, c.constant(x.type, 0))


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


def is_boolean(_: Combiner, instr: Instr) -> bool:
    return width(instr) == 1


@combine(G.XOR(x, -1), when=[is_boolean, tree])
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
