"""Terms: the guards and computed operands of rules, as data.

    requires=(0 < k) & (j + k <= width(x))

builds a tree that can be printed, evaluated for a match, and handed to a solver. Its leaves are the
pattern's variables, `root` (the matched instruction) and literals. Numbers are unbounded, as in
Python. On truths, `&`, `|` and `~` are and, or and not, and the first two stop as soon as they can.

A new word is best an `abbreviation` of others, as that needs no further meaning. A word that looks
at the code is a `quantity` or a `question`, and states its `Basis`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Final, TypeAlias

from amdgpu_isel.errors import RuleError
from amdgpu_isel.mir.instr import Instr
from amdgpu_isel.native import mypyc_attr

Bindings: TypeAlias = dict[str, Any]
# The pass that is matching: a Selector or a Combiner.
Context: TypeAlias = Any
Evaluator: TypeAlias = Callable[[Context, Instr, Bindings], Any]
Word: TypeAlias = Callable[..., "Term"]


class Basis:
    """What a word's value depends on, which tells a prover how to treat it."""

    ARITHMETIC: Final = 0  # its arguments alone
    STATIC: Final = 1  # types, banks, flags, the chip or the mode; never the value in a register
    ANALYSIS: Final = 2  # what is known of the values that a register can hold
    HEURISTIC: Final = 4  # anything; so it may judge profit, and nothing else
    OPAQUE: Final = 8  # a function that is known only by running it


@mypyc_attr(allow_interpreted_subclasses=True)
class Term:
    """An expression over a match. `basis` is that of all its words."""

    __slots__ = ("basis", "is_truth")

    def __init__(self, basis: int, is_truth: bool) -> None:
        self.basis = basis
        self.is_truth = is_truth

    @property
    def names(self) -> frozenset[str]:
        """Its variables."""
        return frozenset()

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        raise NotImplementedError

    def among(self, *choices: object) -> Term:
        """Whether it equals one of these."""
        return any_of(*(self == choice for choice in choices))

    def __bool__(self) -> bool:
        raise RuleError(f"{self} has no value until a rule matches: join terms with &, | and ~")

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> Term:  # type: ignore[override]
        return _apply("==", self, other)

    def __ne__(self, other: object) -> Term:  # type: ignore[override]
        return _apply("!=", self, other)

    def __lt__(self, other: object) -> Term:
        return _apply("<", self, other)

    def __le__(self, other: object) -> Term:
        return _apply("<=", self, other)

    def __gt__(self, other: object) -> Term:
        return _apply(">", self, other)

    def __ge__(self, other: object) -> Term:
        return _apply(">=", self, other)

    def __neg__(self) -> Term:
        return _apply("neg", self)

    def __invert__(self) -> Term:
        return _apply("not" if self.is_truth else "~", self)

    def __add__(self, other: object) -> Term:
        return _apply("+", self, other)

    def __radd__(self, other: object) -> Term:
        return _apply("+", other, self)

    def __sub__(self, other: object) -> Term:
        return _apply("-", self, other)

    def __rsub__(self, other: object) -> Term:
        return _apply("-", other, self)

    def __mul__(self, other: object) -> Term:
        return _apply("*", self, other)

    def __rmul__(self, other: object) -> Term:
        return _apply("*", other, self)

    def __floordiv__(self, other: object) -> Term:
        return _apply("//", self, other)

    def __rfloordiv__(self, other: object) -> Term:
        return _apply("//", other, self)

    def __mod__(self, other: object) -> Term:
        return _apply("%", self, other)

    def __rmod__(self, other: object) -> Term:
        return _apply("%", other, self)

    def __lshift__(self, other: object) -> Term:
        return _apply("<<", self, other)

    def __rlshift__(self, other: object) -> Term:
        return _apply("<<", other, self)

    def __rshift__(self, other: object) -> Term:
        return _apply(">>", self, other)

    def __rrshift__(self, other: object) -> Term:
        return _apply(">>", other, self)

    def __xor__(self, other: object) -> Term:
        return _apply("^", self, other)

    def __rxor__(self, other: object) -> Term:
        return _apply("^", other, self)

    def __and__(self, other: object) -> Term:
        return all_of(self, other) if self.is_truth else _apply("&", self, other)

    def __rand__(self, other: object) -> Term:
        return all_of(other, self) if self.is_truth else _apply("&", other, self)

    def __or__(self, other: object) -> Term:
        return any_of(self, other) if self.is_truth else _apply("|", self, other)

    def __ror__(self, other: object) -> Term:
        return any_of(other, self) if self.is_truth else _apply("|", other, self)


class Literal(Term):
    """A value that is known where the rule is declared: a number, a type, a bank, a predicate."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        super().__init__(Basis.ARITHMETIC, type(value) is bool)
        self.value = value

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        return self.value

    def __repr__(self) -> str:
        value = self.value
        if type(value) is dict:
            return "{...}"
        return hex(value) if type(value) is int and abs(value) >= 255 else str(value)


class Var(Term):
    """What a pattern binds to `name`. In a pattern, `a[s32, SGPR]` also constrains it."""

    __slots__ = ("name", "brackets")

    def __init__(self, name: str, brackets: tuple[Any, ...] = ()) -> None:
        super().__init__(Basis.ARITHMETIC, False)
        self.name = name
        self.brackets = brackets

    def __getitem__(self, brackets: Any) -> Var:
        return Var(self.name, brackets if type(brackets) is tuple else (brackets,))

    @property
    def names(self) -> frozenset[str]:
        return frozenset((self.name,))

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        return bindings[self.name]

    def __repr__(self) -> str:
        return self.name


def variables(names: str) -> list[Var]:
    """`a, b = variables("a b")`"""
    return [Var(name) for name in names.split()]


class _Root(Term):
    __slots__ = ()

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        return instr

    def __repr__(self) -> str:
        return "root"


root: Term = _Root(Basis.ARITHMETIC, False)


class Primitive:
    """A word that Python computes. If it `takes_context`, `function` is given the pass first."""

    __slots__ = ("name", "function", "basis", "is_truth", "takes_context")

    def __init__(self, name: str, function: Callable[..., Any], basis: int, is_truth: bool) -> None:
        self.name = name
        self.function = function
        self.basis = basis
        self.is_truth = is_truth
        self.takes_context = basis not in (Basis.ARITHMETIC, Basis.OPAQUE)


class Compound(Term):
    """A word, called `name`, applied to `arguments`."""

    __slots__ = ("name", "arguments")

    def __init__(self, name: str, arguments: tuple[object, ...], basis: int, truth: bool) -> None:
        self.name = name
        self.arguments = [as_term(argument) for argument in arguments]
        for term in self.arguments:
            basis |= term.basis
        super().__init__(basis, truth)

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for term in self.arguments for name in term.names)

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(repr, self.arguments))})"


class Call(Compound):
    __slots__ = ("primitive",)

    def __init__(self, primitive: Primitive, arguments: tuple[object, ...]) -> None:
        super().__init__(primitive.name, arguments, primitive.basis, primitive.is_truth)
        self.primitive = primitive

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        # Guards are most of a combiner's time, so the usual counts are spared a list.
        function, terms = self.primitive.function, self.arguments
        takes_context = self.primitive.takes_context
        if len(terms) == 1:
            first = terms[0].evaluate(context, instr, bindings)
            return function(context, first) if takes_context else function(first)
        if len(terms) == 2:
            first = terms[0].evaluate(context, instr, bindings)
            second = terms[1].evaluate(context, instr, bindings)
            return function(context, first, second) if takes_context else function(first, second)
        values = [term.evaluate(context, instr, bindings) for term in terms]
        return function(context, *values) if takes_context else function(*values)

    def __repr__(self) -> str:
        if self.name not in OPERATORS:
            return super().__repr__()
        if len(self.arguments) == 1:
            return f"{'-' if self.name == 'neg' else '~'}{_enclosed(self.arguments[0])}"
        return f" {self.name} ".join(map(_enclosed, self.arguments))


class Junction(Compound):
    """`all_of` or `any_of` its arguments."""

    __slots__ = ()

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        deciding = self.name == "|"
        for term in self.arguments:
            if bool(term.evaluate(context, instr, bindings)) is deciding:
                return deciding
        return not deciding

    def __repr__(self) -> str:
        return f" {self.name} ".join(map(_enclosed, self.arguments))


class Choice(Compound):
    """See `choose`."""

    __slots__ = ()

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        holds = self.arguments[0].evaluate(context, instr, bindings)
        return self.arguments[1 if holds else 2].evaluate(context, instr, bindings)


class Abbreviation(Compound):
    """Prints as a call, and means `body`."""

    __slots__ = ("body",)

    def __init__(self, name: str, arguments: tuple[object, ...], body: Term) -> None:
        super().__init__(name, arguments, body.basis, body.is_truth)
        self.body = body

    @property
    def names(self) -> frozenset[str]:
        return self.body.names.union(*[term.names for term in self.arguments])

    def evaluate(self, context: Context, instr: Instr, bindings: Bindings) -> Any:
        return self.body.evaluate(context, instr, bindings)


def as_term(value: object) -> Term:
    return value if isinstance(value, Term) else Literal(value)


def _enclosed(term: Term) -> str:
    is_infix = isinstance(term, Call) and term.name in OPERATORS and len(term.arguments) == 2
    return f"({term})" if is_infix or isinstance(term, Junction) else repr(term)


_ARITHMETIC: Final[dict[str, Callable[..., Any]]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "//": operator.floordiv,
    "%": operator.mod,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "~": operator.invert,
}
_TESTS: Final[dict[str, Callable[..., Any]]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "not": operator.not_,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
OPERATORS: Final = {
    name: Primitive(name, function, Basis.ARITHMETIC, name in _TESTS)
    for name, function in (_ARITHMETIC | _TESTS).items()
}


def _apply(name: str, *arguments: object) -> Term:
    return Call(OPERATORS[name], arguments)


def as_truth(value: object) -> Term:
    term = as_term(value)
    if not term.is_truth:
        raise RuleError(f"{term} is neither true nor false; is a comparison or a bracket missing?")
    return term


def _junction(symbol: str, truths: tuple[object, ...]) -> Term:
    parts: list[Term] = []
    for term in map(as_truth, truths):
        parts += term.arguments if isinstance(term, Junction) and term.name == symbol else [term]
    return parts[0] if len(parts) == 1 else Junction(symbol, tuple(parts), Basis.ARITHMETIC, True)


def all_of(*truths: object) -> Term:
    return _junction("&", truths)


def any_of(*truths: object) -> Term:
    return _junction("|", truths)


def conjuncts(term: Term) -> list[Term]:
    return term.arguments if isinstance(term, Junction) and term.name == "&" else [term]


def choose(test: object, chosen: object, other: object) -> Term:
    """`chosen` if the test holds, and else `other`. Only that one is evaluated."""
    is_truth = as_term(chosen).is_truth and as_term(other).is_truth
    return Choice("choose", (as_truth(test), chosen, other), Basis.ARITHMETIC, is_truth)


def abbreviation(expand: Callable[..., object]) -> Word:
    """Make a word of a function from terms to a term."""

    def word(*arguments: object) -> Term:
        body = as_term(expand(*[as_term(argument) for argument in arguments]))
        return Abbreviation(expand.__name__, arguments, body)

    word.__doc__ = expand.__doc__
    return word


def _primitive(basis: int, is_truth: bool) -> Callable[[Callable[..., Any]], Word]:
    def decorate(function: Callable[..., Any]) -> Word:
        primitive = Primitive(function.__name__, function, basis, is_truth)

        def word(*arguments: object) -> Term:
            return Call(primitive, arguments)

        word.__doc__ = function.__doc__
        return word

    return decorate


def quantity(basis: int) -> Callable[[Callable[..., Any]], Word]:
    """Make a word of a function that gives a number, a type or an operand."""
    return _primitive(basis, False)


def question(basis: int) -> Callable[[Callable[..., bool]], Word]:
    """Make a word of a function that says yes or no."""
    return _primitive(basis, True)


def computed(function: Callable[..., Any], *sources: object) -> Term:
    """An operand that any function works out: `computed(operator.neg, k)`. It cannot be proved."""
    return Call(Primitive(function.__name__, function, Basis.OPAQUE, False), sources)
