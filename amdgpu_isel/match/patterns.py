"""Patterns over generic instructions.

    G.ADD[s32, VGPR](one_use(G.SHL(a, b)), c)

matches a 32-bit add in the vector bank, either operand of which is a shift that nothing else
reads, and binds `a`, `b` and `c`. Brackets constrain a result, or a variable, by type and bank.
A variable that appears twice must be the same operand both times. An integer matches that
immediate or constant. An opcode without parentheses matches any operands.

Matching never changes the code. A pattern is only a description until it is `readied`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import product
from typing import Any, TypeAlias

from amdgpu_isel.analysis.values import constant_of, source_of, splat_of
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.opcode import COMMUTATIVE, OPCODES, Opcode
from amdgpu_isel.mir.operands import Predicate, to_signed
from amdgpu_isel.mir.registers import Bank
from amdgpu_isel.mir.types import Type

Bindings: TypeAlias = dict[str, Any]
# The pass that is matching. Patterns only hand it on, to extractors and conditions.
Context: TypeAlias = Any


class TypeSet:
    """A named family of types, such as all those of 32 bits."""

    __slots__ = ("name", "holds")

    def __init__(self, name: str, holds: Callable[[Type], bool]) -> None:
        self.name = name
        self.holds = holds

    def __repr__(self) -> str:
        return self.name


def sized(*sizes: int) -> TypeSet:
    """Every type with one of these sizes in bits."""
    return TypeSet(f"{'/'.join(map(str, sizes))} bits", lambda ty: ty.bits in sizes)


class Constraint:
    """What stands in brackets: types, type sets and banks. Each kind lists alternatives."""

    __slots__ = ("terms", "_answers")

    def __init__(self, terms: Any) -> None:
        self.terms: tuple[Any, ...] = terms if type(terms) is tuple else (terms,)
        self._answers: dict[tuple[Type | None, Bank | None], bool] = {}

    def admits(self, ty: Type | None, bank: Bank | None) -> bool:
        answer = self._answers.get((ty, bank))
        if answer is None:
            banks = [term for term in self.terms if type(term) is str]
            answer = self._answers[ty, bank] = (not banks or bank in banks) and self.admits_type(ty)
        return answer

    def admits_type(self, ty: Type | None) -> bool:
        types = [term for term in self.terms if type(term) is not str]
        sets = (term for term in types if type(term) is TypeSet)
        return not types or ty in types or any(ty and each.holds(ty) for each in sets)

    def __repr__(self) -> str:
        return f"[{', '.join(map(str, self.terms))}]"


class Pattern:
    """Something that one operand may match."""

    __slots__ = ()

    # Larger patterns are tried first.
    size = 0
    # Constants are kept on the right of commutative operations, so they are not sought on the left.
    only_on_right = False

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        raise NotImplementedError

    def commuted(self, repeated: set[str]) -> list[Pattern]:
        """This pattern, then each form of it with commutative operands exchanged."""
        return [self]

    def readied(self, bound: set[str]) -> Pattern:
        """A form for matching when the variables `bound` already have values. Adds its own."""
        return self

    def names(self) -> Iterator[str]:
        """Each mention of a variable."""
        return iter(())

    def mismatch(self, operand: Operand, bindings: Bindings, context: Context) -> str | None:
        """Like `match`, but says in words what stopped it."""
        return None if self.match(operand, bindings, context) else f"{operand} is not {self}"


class Var(Pattern):
    """Binds an operand to a name."""

    __slots__ = ("name", "constraint")

    def __init__(self, name: str, constraint: Constraint | None = None) -> None:
        self.name = name
        self.constraint = constraint

    def __getitem__(self, terms: Any) -> Var:
        return Var(self.name, Constraint(terms))

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        bindings[self.name] = operand
        constraint = self.constraint
        if constraint is None:
            return True
        reg = operand[0] if isinstance(operand, tuple) else operand  # with what was folded off it
        return type(reg) is VReg and constraint.admits(reg.type, reg.bank)

    def readied(self, bound: set[str]) -> Pattern:
        if self.name in bound:
            return _Again(self.name)
        bound.add(self.name)
        return self

    def names(self) -> Iterator[str]:
        yield self.name

    def mismatch(self, operand: Operand, bindings: Bindings, context: Context) -> str | None:
        matches = self.match(operand, bindings, context)
        return None if matches else f"{_described(operand)} is not {self.constraint}"

    def __repr__(self) -> str:
        return f"{self.name}{self.constraint or ''}"


def variables(names: str) -> list[Var]:
    """`a, b = variables("a b")`"""
    return [Var(name) for name in names.split()]


class _Again(Pattern):
    __slots__ = ("name",)

    def __init__(self, name: str) -> None:
        self.name = name

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        return bool(bindings[self.name] == operand)

    def __repr__(self) -> str:
        return f"the same {self.name}"


class _Literal(Pattern):
    __slots__ = ("value",)
    size = 5
    only_on_right = True

    def __init__(self, value: int | Predicate) -> None:
        self.value = value

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        value = self.value
        if type(operand) is not VReg or not isinstance(value, int):
            return bool(operand == value)
        found = splat_of(operand) if operand.type.is_vector else constant_of(operand)
        return found is not None and found == to_signed(value, operand.type.element.bits)

    def __repr__(self) -> str:
        return str(self.value)


class Extract(Pattern):
    """Computes a value from an operand, and matches `inner` against that. See `extractor`."""

    __slots__ = ("function", "inner", "size", "only_on_right")

    def __init__(
        self,
        function: Callable[[Context, Operand], Any],
        inner: Pattern,
        size: int,
        only_on_right: bool,
    ) -> None:
        self.function = function
        self.inner = inner
        self.size = size
        self.only_on_right = only_on_right

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        value = self.function(context, operand)
        return value is not None and self.inner.match(value, bindings, context)

    def _around(self, inner: Pattern) -> Extract:
        return Extract(self.function, inner, self.size, self.only_on_right)

    def commuted(self, repeated: set[str]) -> list[Pattern]:
        return [self._around(form) for form in self.inner.commuted(repeated)]

    def readied(self, bound: set[str]) -> Pattern:
        return self._around(self.inner.readied(bound))

    def names(self) -> Iterator[str]:
        return self.inner.names()

    def mismatch(self, operand: Operand, bindings: Bindings, context: Context) -> str | None:
        value = self.function(context, operand)
        if value is None:
            return f"{operand} fails {self.function.__name__}"
        return self.inner.mismatch(value, bindings, context)

    def __repr__(self) -> str:
        return f"{self.function.__name__}({self.inner})"


def extractor(
    size: int = 0, *, only_on_right: bool = False
) -> Callable[[Callable[[Any, Any], Any]], Callable[[Any], Pattern]]:
    """Make a pattern of a pure function `(context, operand) -> value`, where None is no match.

    `size` is what it adds to a pattern's size; one instruction counts 3.
    """

    def decorate(function: Callable[[Any, Any], Any]) -> Callable[[Any], Pattern]:
        def apply(inner: Any) -> Pattern:
            pattern = as_pattern(inner)
            return Extract(function, pattern, size + pattern.size, only_on_right)

        apply.__doc__ = function.__doc__
        return apply

    return decorate


@extractor(size=1)
def one_use(_: Context, reg: VReg) -> VReg | None:
    """A register that nothing else reads, so that folding its instruction removes it."""
    return reg if reg.has_one_use else None


@extractor()
def through_copies(_: Context, reg: VReg) -> VReg:
    """The register that an operand is a copy of."""
    return source_of(reg)


@extractor(size=3, only_on_right=True)
def const(_: Context, reg: VReg) -> int | None:
    """The signed value of an integer constant, or of every lane of a vector."""
    return splat_of(reg) if reg.type.is_vector else constant_of(reg)


class Op(Pattern):
    """An instruction with the opcode `name`. Get one from `G` or `amdgcn`."""

    __slots__ = ("name", "constraint", "operands", "label", "_children", "_bound", "_tested")
    # Once readied: the operands that are only bound, perhaps after an extractor, and the others.
    _bound: list[tuple[int, Callable[[Context, Operand], Any] | None, str]]
    _tested: list[tuple[int, Pattern]]

    def __init__(
        self,
        name: str,
        constraint: Constraint | None = None,
        operands: tuple[Any, ...] | None = None,
        label: str = "",
    ) -> None:
        self.name = name
        self.constraint = constraint
        self.operands = operands
        self.label = label
        self._children: list[Pattern] | None = None

    def __getitem__(self, terms: Any) -> Op:
        return Op(self.name, Constraint(terms))

    def __call__(self, *operands: Any) -> Op:
        return Op(self.name, self.constraint, operands)

    @property
    def children(self) -> list[Pattern]:
        if self._children is None:
            self._children = [*map(as_pattern, self.operands or ())]
        return self._children

    @property
    def size(self) -> int:  # type: ignore[override]
        return 3 + sum([child.size for child in self.children])

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        instr = operand.definition if type(operand) is VReg else None
        if instr is None or instr.opcode.name != self.name or instr.defs[0] is not operand:
            return False
        if self.constraint is not None and not self.constraint.admits(operand.type, operand.bank):
            return False
        if self.label:
            bindings[self.label] = instr
        return self.match_operands(instr, bindings, context)

    def match_operands(self, instr: Instr, bindings: Bindings, context: Context) -> bool:
        uses = instr.uses
        if self.operands is not None and len(uses) != len(self.operands):
            return False
        for index, extract, name in self._bound:
            if extract is None:
                bindings[name] = uses[index]
            else:
                value = bindings[name] = extract(context, uses[index])
                if value is None:
                    return False
        if self._tested:
            for index, pattern in self._tested:
                if not pattern.match(uses[index], bindings, context):
                    return False
        return True

    def commuted(self, repeated: set[str]) -> list[Pattern]:
        if self.operands is None:
            return [self]
        children = self.children
        orders = [children]
        if self._commutes(children, repeated):
            orders.append([children[1], children[0], *children[2:]])
        return [
            Op(self.name, self.constraint, operands, self.label)
            for order in orders
            for operands in product(*(child.commuted(repeated) for child in order))
        ]

    def _commutes(self, children: list[Pattern], repeated: set[str]) -> bool:
        """Whether exchanging the first two operands gives a form that can match something new."""
        opcode = OPCODES.get(self.name)
        if opcode is None or not opcode.traits & COMMUTATIVE or children[1].only_on_right:
            return False
        return _shape(children[0], repeated) != _shape(children[1], repeated)

    def readied(self, bound: set[str]) -> Op:
        ready = Op(self.name, self.constraint, self.operands, self.label)
        ready._bound, others = [], []
        for index, child in enumerate(self.children):
            var = child.inner if type(child) is Extract else child
            if type(var) is not Var or var.constraint is not None or var.name in bound:
                others.append((index, child))
                continue
            bound.add(var.name)
            extract = child.function if type(child) is Extract else None
            ready._bound.append((index, extract, var.name))
        ready._tested = [(index, child.readied(bound)) for index, child in others]
        return ready

    def variants(self) -> list[Op]:
        """The pattern as written, and then every commuted form."""
        mentions = list(self.names())
        repeated = {name for name in mentions if mentions.count(name) > 1}
        return [form for form in self.commuted(repeated) if type(form) is Op]

    def names(self) -> Iterator[str]:
        for child in self.children:
            yield from child.names()

    def required_source(self) -> tuple[int, str]:
        """An operand that must be defined by a certain opcode, and that opcode; else (0, "")."""
        for index, child in enumerate(self.children):
            if type(child) is Extract and child.function.__name__ == "one_use":
                child = child.inner
            if type(child) is Op:
                return index, child.name
        return 0, ""

    def mismatch(self, operand: Operand, bindings: Bindings, context: Context) -> str | None:
        instr = operand.definition if type(operand) is VReg else None
        if instr is None or instr.opcode.name != self.name or instr.defs[0] is not operand:
            return f"{operand} is not the result of {self.name}"
        return self.instruction_mismatch(instr, bindings, context)

    def instruction_mismatch(
        self, instr: Instr, bindings: Bindings, context: Context
    ) -> str | None:
        if self.constraint and not self.constraint.admits(*signature(instr)):
            return f"{_described((instr.defs or instr.uses)[0])} is not {self.constraint}"
        if self.operands is not None and len(instr.uses) != len(self.operands):
            return f"it does not have {len(self.operands)} operands"
        if self.label:
            bindings[self.label] = instr
        for index, extract, name in self._bound:
            bindings[name] = extract(context, instr.uses[index]) if extract else instr.uses[index]
            if extract and bindings[name] is None:
                return f"{instr.uses[index]} fails {extract.__name__}"
        faults = (test.mismatch(instr.uses[i], bindings, context) for i, test in self._tested)
        return next(filter(None, faults), None)

    def __repr__(self) -> str:
        operands = "" if self.operands is None else f"({', '.join(map(repr, self.children))})"
        return f"{self.name}{self.constraint or ''}{operands}"


def signature(instr: Instr) -> tuple[Type | None, Bank | None]:
    """The type and bank that brackets on an opcode constrain: its result's, else its source's."""
    operands = instr.defs or instr.uses
    if operands and type(operands[0]) is VReg:
        return operands[0].type, operands[0].bank
    return None, None


def named(variable: Var, pattern: Op) -> Op:
    """Also bind the instruction that a nested pattern matches."""
    return Op(pattern.name, pattern.constraint, pattern.operands, variable.name)


def as_pattern(value: Any) -> Pattern:
    return value if isinstance(value, Pattern) else _Literal(value)


def _shape(pattern: Pattern, repeated: set[str]) -> object:
    """What a pattern tests, whatever it calls the variables that it mentions only once."""
    if type(pattern) is Var:
        return pattern.name if pattern.name in repeated else "", repr(pattern.constraint)
    if type(pattern) is Extract:
        return pattern.function, _shape(pattern.inner, repeated)
    return pattern


def _described(operand: Operand) -> str:
    if type(operand) is not VReg:
        return str(operand)
    return f"{operand} ({', '.join(filter(None, (operand.type.text, operand.bank)))})"


class _GenericOpcodes:
    """`G.ADD` is the pattern for G_ADD, and `G[opcode]` that for any opcode."""

    def __getattr__(self, name: str) -> Op:
        if f"G_{name}" not in OPCODES:
            raise AttributeError(f"there is no opcode G_{name}")
        pattern = self.__dict__[name] = Op(f"G_{name}")
        return pattern

    def __getitem__(self, opcode: Opcode) -> Op:
        return Op(opcode.name)


G = _GenericOpcodes()


def amdgcn(name: str) -> Op:
    """The pattern for the intrinsic `llvm.amdgcn.<name>`."""
    return Op(f"llvm.amdgcn.{name}")
