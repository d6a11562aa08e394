"""The results of combines that are written as expressions, in the vocabulary of patterns.

    G.AND(G.LSHR(x, j + k), ones(width(x) - k), flags=flags_of(root) & EXACT)

A leaf is a term or a number; a variable that names an instruction stands for its result. A number,
or a nested instruction, has the type in its brackets, else the one that its place demands, else
that of its own operands, else that of the old operand in the same place. `G.CONSTANT[ty](k)` gives
a number a type, and brackets may hold terms, and a bank. A node that appears twice is built once.
A tuple has an expression for each result, and the empty one erases the instruction.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, TypeAlias

from amdgpu_isel.combine.combiner import Combiner
from amdgpu_isel.combine.plans import Plan, Planner, after, nth, resize
from amdgpu_isel.errors import RuleError
from amdgpu_isel.match.functions import Guard, by_name
from amdgpu_isel.match.patterns import Op
from amdgpu_isel.match.rules import Condition, Result
from amdgpu_isel.match.terms import Bindings, Evaluator, Term
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.mir.opcode import OPCODES
from amdgpu_isel.targets import Subtarget

Expression: TypeAlias = (
    Op | after | nth | resize | Term | int | float | tuple[Any, ...] | Callable[..., Any]
)

_PLAN: Final = "(plan)"  # among the bindings, between the guard that makes it and the building


class Rewrite(Result):
    """After the legalizer, it applies only if all that it builds is legal."""

    __slots__ = ("expression", "keeps", "_leaves")

    def __init__(self, expression: Any, keeps: int) -> None:
        super().__init__("")
        self.expression = expression
        self.keeps = keeps
        self._leaves: dict[int, Evaluator] | None = None

    def leaves(self) -> list[Condition]:
        nodes = nodes_of(self.expression)
        return [node for node in nodes if isinstance(node, Term) or _is_function(node)]

    def check(self) -> None:
        for node in nodes_of(self.expression):
            opcode = OPCODES.get(node.name) if isinstance(node, Op) else None
            if opcode is None or opcode.is_variadic:
                continue
            if len(opcode.use_kinds) != len(node.operands or ()):
                raise RuleError(f"{opcode} takes {len(opcode.use_kinds)} operands, unlike {node}")

    def guards(self) -> list[Guard]:
        return [Guard(_Legality(self), self._can_build)]

    def _can_build(self, combiner: Combiner, instr: Instr, bindings: Bindings) -> bool:
        if self._leaves is None:
            self._leaves = {
                id(leaf): leaf.evaluate if isinstance(leaf, Term) else by_name(leaf)
                for leaf in self.leaves()
            }
        planner = Planner(combiner, instr, bindings, self._leaves)
        plan = bindings[_PLAN] = planner.plan(self.expression, instr.flags & self.keeps)
        return plan is not None

    def prepare(self, subtarget: Subtarget) -> Evaluator:
        def apply(combiner: Combiner, instr: Instr, bindings: Bindings) -> None:
            plan: Plan = bindings[_PLAN]
            plan.carry_out(combiner, instr)

        return apply

    def __repr__(self) -> str:
        return str(self.expression)


class _Legality:
    """Describes a guard. To spell out every expression would slow each start."""

    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite = rewrite

    def __repr__(self) -> str:
        return f"the legality of {self._rewrite}"


def _is_function(node: object) -> bool:
    return callable(node) and not isinstance(node, Op)


def nodes_of(node: Any) -> list[Any]:
    """It, and all that is below it."""
    parts: tuple[Any, ...] = node if type(node) is tuple else ()
    if isinstance(node, Op):
        brackets = node.constraint.choices if node.constraint else ()
        parts = (*(node.operands or ()), *brackets, node.flags)
    elif isinstance(node, (after, nth, resize)):
        parts = node.parts
    return [node, *[below for part in parts for below in nodes_of(part)]]
