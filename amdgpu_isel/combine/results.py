"""Right-hand sides that are written as expressions, in the vocabulary of patterns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from amdgpu_isel.match.patterns import Bindings, Op, Var
from amdgpu_isel.match.rules import Result, Step, by_name
from amdgpu_isel.mir.builder import Dest, type_of
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import OPCODES, intrinsic
from amdgpu_isel.mir.operands import FloatConst
from amdgpu_isel.mir.types import Type
from amdgpu_isel.targets import Subtarget

if TYPE_CHECKING:
    from amdgpu_isel.combine.combiner import Combiner


class Rewrite(Result):
    """An expression such as `G.ADD(a, G.SHL(b, 1))` that takes the place of the matched one.

    A leaf is a variable, a number, or a function that takes what a condition takes and returns
    an operand or a number. A number or a nested instruction has the type that its place demands.
    Where that is free it is the type in brackets, else that of the old operand in the same place.
    """

    __slots__ = ("expression", "keeps")

    def __init__(self, expression: Any, keeps: int) -> None:
        self.expression = expression
        self.keeps = keeps
        self.name = _spelled(expression)

    def prepare(self, subtarget: Subtarget) -> Step:
        def apply(combiner: Combiner, instr: Instr, bindings: Bindings) -> Operand:
            writer = _Writer(combiner, instr, bindings)
            return writer.register(self.expression, instr.defs[0], instr.flags & self.keeps)

        return apply


def _spelled(term: Any) -> str:
    if isinstance(term, Op):
        return f"{term.name}({', '.join(map(_spelled, term.operands or ()))})"
    return getattr(term, "__name__", None) or str(term)


class _Writer:
    """Builds one expression for one match."""

    def __init__(self, combiner: Combiner, root: Instr, bindings: Bindings) -> None:
        self.combiner = combiner
        self.root = root
        self.bindings = bindings

    def register(self, term: Any, dest: Dest, flags: int = 0) -> Operand:
        term = self._resolved(term)
        if isinstance(term, Op):
            return self._instruction(term, dest, flags)
        if isinstance(term, int):
            return self.combiner.constant(dest, term)
        if isinstance(term, float):
            return self.combiner.float_constant(dest, term)
        if isinstance(term, FloatConst):
            return self.combiner.build(OPCODES["G_FCONSTANT"], dest, term)
        return term

    def _resolved(self, term: Any) -> Any:
        if isinstance(term, Var):
            return self.bindings[term.name]
        if callable(term) and not isinstance(term, Op):
            return by_name(term)(self.combiner, self.root, self.bindings)
        return term

    def _instruction(self, term: Op, dest: Dest, flags: int) -> VReg:
        opcode = OPCODES.get(term.name) or intrinsic(term.name)
        terms = [self._resolved(operand) for operand in term.operands or ()]
        kinds = ["0"] * len(terms) if opcode.is_variadic else opcode.use_kinds
        types = {kind: t.type for kind, t in zip(kinds, terms, strict=True) if type(t) is VReg}
        types["0"] = type_of(dest)
        for index, kind in enumerate(kinds):
            if kind.isdigit():
                ty = types.get(kind) or self._free_type(terms[index], index)
                terms[index] = self.register(terms[index], ty)
        return self.combiner.build(opcode, dest, *terms, flags=flags)

    def _free_type(self, term: Any, index: int) -> Type:
        has_brackets = isinstance(term, Op) and term.constraint
        ty: Type = term.constraint.terms[0] if has_brackets else self.root.uses[index].type
        return ty
