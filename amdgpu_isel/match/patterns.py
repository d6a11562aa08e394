"""Patterns over generic instructions.

    G.ADD[s32, VGPR](one_use(G.SHL(a, b)), c)

matches a 32-bit add in the vector bank, either operand of which is a shift that nothing else
reads, and binds `a`, `b` and `c`. Brackets constrain a result, or a variable, by type and bank.
A variable that appears twice must be the same operand both times. A number matches that immediate
or constant. An opcode without parentheses matches any operands.

Matching never changes the code. A pattern is only a description until it is `readied`.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import Any, TypeAlias

from amdgpu_isel.analysis.values import float_splat_of, integer_of, may_give_constant
from amdgpu_isel.errors import RuleError, suggest
from amdgpu_isel.match.terms import Bindings, Context, Term, Var
from amdgpu_isel.mir.instr import Instr, Operand, VReg
from amdgpu_isel.mir.intrinsics import intrinsic_rows
from amdgpu_isel.mir.opcode import COMMUTATIVE, OPCODES, Opcode
from amdgpu_isel.mir.operands import Predicate, float_pattern, to_signed
from amdgpu_isel.mir.registers import Bank
from amdgpu_isel.mir.types import Type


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

    __slots__ = ("choices", "_answers")

    def __init__(self, choices: Any) -> None:
        self.choices: tuple[Any, ...] = choices if type(choices) is tuple else (choices,)
        self._answers: dict[tuple[Type | None, Bank | None], bool] = {}

    def admits(self, ty: Type | None, bank: Bank | None) -> bool:
        answer = self._answers.get((ty, bank))
        if answer is None:
            banks = [each for each in self.choices if type(each) is str]
            answer = self._answers[ty, bank] = (not banks or bank in banks) and self.admits_type(ty)
        return answer

    def admits_type(self, ty: Type | None) -> bool:
        types = [each for each in self.choices if type(each) is not str]
        sets = (each for each in types if type(each) is TypeSet)
        return not types or ty in types or any(ty and each.holds(ty) for each in sets)

    def __repr__(self) -> str:
        return f"[{', '.join(map(str, self.choices))}]"


class Pattern:
    """Something that one operand may match."""

    __slots__ = ()

    @property
    def names(self) -> frozenset[str]:
        """The variables that it binds."""
        return frozenset(self.mentions())

    def size(self) -> int:
        """Larger patterns are tried first."""
        return 0

    def is_constant(self) -> bool:
        """Constants are kept on the right of commutative operations, and sought only there."""
        return False

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        raise NotImplementedError

    def may_match(self, maker: Opcode | None) -> bool:
        """False if it matches no register that this opcode defines. None is any other operand."""
        return True

    def may_commute(self) -> bool:
        """False if it has but one form."""
        return False

    def commuted(self, repeated: set[str]) -> list[Pattern]:
        """This pattern, then each form of it with commutative operands exchanged."""
        return [self]

    def readied(self, bound: set[str]) -> Pattern:
        """A form for matching when the variables `bound` already have values. Adds its own."""
        return self

    def mentions(self) -> list[str]:
        """Each mention of a variable."""
        return []

    def mismatch(self, operand: Operand, bindings: Bindings, context: Context) -> str | None:
        """Like `match`, but says in words what stopped it."""
        return None if self.match(operand, bindings, context) else f"{operand} is not {self}"


class Bind(Pattern):
    """A variable, as a pattern."""

    __slots__ = ("name", "constraint")

    def __init__(self, variable: Var) -> None:
        self.name = variable.name
        self.constraint = Constraint(variable.brackets) if variable.brackets else None

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        bindings[self.name] = operand
        constraint = self.constraint
        if constraint is None:
            return True
        reg = operand[0] if isinstance(operand, tuple) else operand  # with what was folded off it
        return type(reg) is VReg and constraint.admits(reg.type, reg.bank)

    def readied(self, bound: set[str]) -> Pattern:
        if self.name in bound:
            return _Again(self.name, self if self.constraint else None)
        bound.add(self.name)
        return self

    def mentions(self) -> list[str]:
        return [self.name]

    def mismatch(self, operand: Operand, bindings: Bindings, context: Context) -> str | None:
        matches = self.match(operand, bindings, context)
        return None if matches else f"{_described(operand)} is not {self.constraint}"

    def __repr__(self) -> str:
        return f"{self.name}{self.constraint or ''}"


class _Again(Pattern):
    """A later mention of a variable, with what else that mention asks of the operand."""

    __slots__ = ("name", "also")

    def __init__(self, name: str, also: Pattern | None) -> None:
        self.name = name
        self.also = also

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        if bindings[self.name] != operand:
            return False
        return self.also is None or self.also.match(operand, bindings, context)

    def __repr__(self) -> str:
        return f"the same {self.name}" + ("" if self.also is None else f", and {self.also}")


class Exactly(Pattern):
    """One immediate, predicate or constant. A float zero has its sign."""

    __slots__ = ("value",)

    def __init__(self, value: int | float | Predicate) -> None:
        self.value = value

    def size(self) -> int:
        return 5

    def is_constant(self) -> bool:
        return True

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        value = self.value
        if type(operand) is not VReg or isinstance(value, Predicate):
            return bool(operand == value)
        if isinstance(value, float):
            number = float_splat_of(operand)
            return number is not None and number.pattern == float_pattern(number.bits, value)
        found = integer_of(operand)
        return found is not None and found == to_signed(value, operand.type.element.bits)

    def may_match(self, maker: Opcode | None) -> bool:
        return maker is None or may_give_constant(maker)

    def __repr__(self) -> str:
        return str(self.value)


class Extractor:
    """A pure function `(context, operand) -> value`, where None is no match. See `extractor`."""

    __slots__ = ("name", "function", "size", "only_on_right", "may_match")

    def __init__(
        self, name: str, function: Callable[[Context, Operand], Any], size: int, only_on_right: bool
    ) -> None:
        self.name = name
        self.function = function
        self.size = size
        self.only_on_right = only_on_right
        # `Pattern.may_match`, given the inner pattern too, for those that can tell.
        self.may_match: Callable[[Opcode | None, Pattern], bool] | None = None

    def __call__(self, inner: Any) -> Extract:
        return Extract(self, as_pattern(inner))


def extractor(
    size: int = 0, *, only_on_right: bool = False
) -> Callable[[Callable[[Any, Any], Any]], Extractor]:
    """Make a pattern of a function. `size` is what it adds; one instruction counts 3."""
    return lambda function: Extractor(function.__name__, function, size, only_on_right)


class Extract(Pattern):
    """Computes a value from an operand, and matches `inner` against that."""

    __slots__ = ("extractor", "inner")

    def __init__(self, extractor: Extractor, inner: Pattern) -> None:
        self.extractor = extractor
        self.inner = inner

    def size(self) -> int:
        return self.extractor.size + self.inner.size()

    def is_constant(self) -> bool:
        return self.extractor.only_on_right

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        value = self.extractor.function(context, operand)
        return value is not None and self.inner.match(value, bindings, context)

    def may_match(self, maker: Opcode | None) -> bool:
        test = self.extractor.may_match
        return test is None or test(maker, self.inner)

    def may_commute(self) -> bool:
        return self.inner.may_commute()

    def commuted(self, repeated: set[str]) -> list[Pattern]:
        return [Extract(self.extractor, form) for form in self.inner.commuted(repeated)]

    def readied(self, bound: set[str]) -> Pattern:
        return Extract(self.extractor, self.inner.readied(bound))

    def mentions(self) -> list[str]:
        return self.inner.mentions()

    def mismatch(self, operand: Operand, bindings: Bindings, context: Context) -> str | None:
        value = self.extractor.function(context, operand)
        if value is None:
            return f"{operand} fails {self.extractor.name}"
        return self.inner.mismatch(value, bindings, context)

    def __repr__(self) -> str:
        return f"{self.extractor.name}({self.inner})"


class Named(Pattern):
    """Binds the operand that `inner` matches. See `named`."""

    __slots__ = ("name", "inner")

    def __init__(self, name: str, inner: Pattern) -> None:
        self.name = name
        self.inner = inner

    def size(self) -> int:
        return self.inner.size()

    def is_constant(self) -> bool:
        return self.inner.is_constant()

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        bindings[self.name] = operand
        return self.inner.match(operand, bindings, context)

    def may_match(self, maker: Opcode | None) -> bool:
        return self.inner.may_match(maker)

    def may_commute(self) -> bool:
        return self.inner.may_commute()

    def commuted(self, repeated: set[str]) -> list[Pattern]:
        return [Named(self.name, form) for form in self.inner.commuted(repeated)]

    def readied(self, bound: set[str]) -> Pattern:
        if self.name in bound:
            return _Again(self.name, self.inner.readied(bound))
        bound.add(self.name)
        return Named(self.name, self.inner.readied(bound))

    def mentions(self) -> list[str]:
        return [self.name, *self.inner.mentions()]

    def mismatch(self, operand: Operand, bindings: Bindings, context: Context) -> str | None:
        return self.inner.mismatch(operand, bindings, context)

    def __repr__(self) -> str:
        return repr(self.inner)


@extractor(size=1)
def one_use(_: Context, reg: Operand) -> VReg | None:
    """A register that nothing else reads, so that folding its instruction removes it."""
    return reg if type(reg) is VReg and reg.has_one_use else None


one_use.may_match = lambda maker, inner: inner.may_match(maker)


class Op(Pattern):
    """An instruction with the opcode `name`. Get one from `G` or `amdgcn`.

    It serves in the result of a combine too. Only there may its operands and brackets be any
    terms, and may it have `flags`.
    """

    __slots__ = (
        *("name", "constraint", "operands", "label", "flags"),
        *("_children", "_bound", "_tested"),
    )

    def __init__(
        self,
        name: str,
        constraint: Constraint | None = None,
        operands: tuple[Any, ...] | None = None,
        label: str = "",
        flags: Term | int = 0,
    ) -> None:
        self.name = name
        self.constraint = constraint
        self.operands = operands
        self.label = label
        self.flags = flags
        self._children: list[Pattern] | None = None
        # Once readied: the operands that are only bound, perhaps after an extractor; the others.
        self._bound: tuple[tuple[int, Extractor | None, str], ...] = ()
        self._tested: tuple[tuple[int, Pattern], ...] = ()

    def __getitem__(self, choices: Any) -> Op:
        return Op(self.name, Constraint(choices))

    def __call__(self, *operands: Any, flags: Term | int = 0) -> Op:
        return Op(self.name, self.constraint, operands, "", flags)

    @property
    def children(self) -> list[Pattern]:
        if self._children is None:
            self._children = [as_pattern(operand) for operand in self.operands or ()]
        return self._children

    def size(self) -> int:
        return 3 + sum([child.size() for child in self.children])

    def admits(self, ty: Type | None, bank: Bank | None) -> bool:
        return self.constraint is None or self.constraint.admits(ty, bank)

    def match(self, operand: Operand, bindings: Bindings, context: Context) -> bool:
        instr = operand.definition if type(operand) is VReg else None
        if instr is None or instr.opcode.name != self.name or instr.defs[0] is not operand:
            return False
        if instr.implicit:  # such as a copy that keeps what each lane last saw in a loop
            return False
        if not self.admits(operand.type, operand.bank):
            return False
        if self.label:
            bindings[self.label] = instr
        return self.match_operands(instr, bindings, context)

    def match_operands(self, instr: Instr, bindings: Bindings, context: Context) -> bool:
        if self.operands is None:
            return True
        uses = instr.uses
        if len(uses) != len(self.operands):
            return False
        for index, extract, name in self._bound:
            if extract is None:
                bindings[name] = uses[index]
            else:
                value = bindings[name] = extract.function(context, uses[index])
                if value is None:
                    return False
        for index, pattern in self._tested:
            if not pattern.match(uses[index], bindings, context):
                return False
        return True

    def may_commute(self) -> bool:
        return self._is_commutative() or any(child.may_commute() for child in self.children)

    def _is_commutative(self) -> bool:
        opcode = OPCODES.get(self.name)
        if opcode is None or not opcode.traits & COMMUTATIVE or self.operands is None:
            return False
        return not self.children[1].is_constant()

    def commuted(self, repeated: set[str]) -> list[Pattern]:
        if not self.may_commute():
            return [self]
        children = self.children
        orders = [children]
        # Operands that are tested alike can match nothing new when exchanged.
        if self._is_commutative() and len({_shape(each, repeated) for each in children[:2]}) > 1:
            orders.append([children[1], children[0], *children[2:]])
        return [
            Op(self.name, self.constraint, operands, self.label)
            for order in orders
            for operands in product(*(child.commuted(repeated) for child in order))
        ]

    def readied(self, bound: set[str]) -> Op:
        plain: list[tuple[int, Extractor | None, str]] = []
        others = []
        for index, child in enumerate(self.children):
            leaf = child.inner if type(child) is Extract else child
            if type(leaf) is not Bind or leaf.constraint is not None or leaf.name in bound:
                others.append((index, child))
            else:
                bound.add(leaf.name)
                plain.append(
                    (index, child.extractor if type(child) is Extract else None, leaf.name)
                )
        ready = Op(self.name, self.constraint, self.operands, self.label)
        ready._bound = tuple(plain)
        ready._tested = tuple((index, child.readied(bound)) for index, child in others)
        return ready

    def variants(self) -> list[Op]:
        """The pattern as written, and then every commuted form."""
        if not self.may_commute():
            return [self]
        mentions = self.mentions()
        repeated = {name for name in mentions if mentions.count(name) > 1}
        return [form for form in self.commuted(repeated) if type(form) is Op]

    def mentions(self) -> list[str]:
        below = [name for child in self.children for name in child.mentions()]
        return [self.label, *below] if self.label else below

    def may_match(self, maker: Opcode | None) -> bool:
        return maker is not None and maker.name == self.name

    def mismatch(self, operand: Operand, bindings: Bindings, context: Context) -> str | None:
        instr = operand.definition if type(operand) is VReg else None
        if instr is None or instr.opcode.name != self.name or instr.defs[0] is not operand:
            return f"{operand} is not the result of {self.name}"
        if instr.implicit:
            return f"the {self.name} that gives {operand} depends on where it stands"
        return self.instruction_mismatch(instr, bindings, context)

    def instruction_mismatch(
        self, instr: Instr, bindings: Bindings, context: Context
    ) -> str | None:
        if not self.admits(*signature(instr)):
            return f"{_described((instr.defs or instr.uses)[0])} is not {self.constraint}"
        if self.operands is not None and len(instr.uses) != len(self.operands):
            return f"it does not have {len(self.operands)} operands"
        if self.label:
            bindings[self.label] = instr
        for index, extract, name in self._bound:
            operand = instr.uses[index]
            bindings[name] = extract.function(context, operand) if extract else operand
            if extract and bindings[name] is None:
                return f"{operand} fails {extract.name}"
        for index, test in self._tested:
            if reason := test.mismatch(instr.uses[index], bindings, context):
                return reason
        return None

    def __repr__(self) -> str:
        spelled = (getattr(each, "__name__", None) or repr(each) for each in self.operands or ())
        operands = "" if self.operands is None else f"({', '.join(spelled)})"
        return f"{self.name}{self.constraint or ''}{operands}"


def signature(instr: Instr) -> tuple[Type | None, Bank | None]:
    """The type and bank that brackets on an opcode constrain: its result's, else its source's."""
    operands = instr.defs or instr.uses
    if operands and type(operands[0]) is VReg:
        return operands[0].type, operands[0].bank
    return None, None


def named(variable: Var, pattern: Any) -> Pattern:
    """Also bind what a nested pattern matches: the instruction of an opcode, else the operand."""
    if isinstance(pattern, Op):
        return Op(pattern.name, pattern.constraint, pattern.operands, variable.name)
    return Named(variable.name, as_pattern(pattern))


# What may stand for an operand in a pattern, besides a number.
Source: TypeAlias = Pattern | Var


def as_pattern(value: Any) -> Pattern:
    if isinstance(value, Pattern):
        return value
    if isinstance(value, Var):
        return Bind(value)
    if isinstance(value, (int, float, Predicate)):
        return Exactly(value)
    raise RuleError(f"{value} is no pattern: match a variable, and test it in `requires`")


def _shape(pattern: Pattern, repeated: set[str]) -> object:
    """What a pattern tests, whatever it calls the variables that it mentions only once."""
    if type(pattern) is Bind:
        return pattern.name if pattern.name in repeated else "", repr(pattern.constraint)
    if type(pattern) is Extract:
        return pattern.extractor, _shape(pattern.inner, repeated)
    return pattern


def _described(operand: Operand) -> str:
    if type(operand) is not VReg:
        return str(operand)
    return f"{operand} ({', '.join(filter(None, (operand.type.text, operand.bank)))})"


class _GenericOpcodes:
    """`G.ADD` is the pattern for G_ADD, and `G[opcode]` that for any opcode."""

    def __init__(self) -> None:
        self._made: dict[str, Op] = {}

    def __getattr__(self, name: str) -> Op:
        """Always the same object, since loops over rules ask whether `generic is G.SHL`."""
        if name not in self._made:
            if f"G_{name}" not in OPCODES:
                raise AttributeError(f"there is no opcode G_{name}")
            self._made[name] = Op(f"G_{name}")
        return self._made[name]

    def __getitem__(self, opcode: Opcode) -> Op:
        return Op(opcode.name)


G = _GenericOpcodes()


def amdgcn(name: str) -> Op:
    """The pattern for the intrinsic `llvm.amdgcn.<name>`."""
    if f"llvm.amdgcn.{name}" not in intrinsic_rows():
        known = (each.removeprefix("llvm.amdgcn.") for each in intrinsic_rows())
        raise RuleError(f"unknown intrinsic llvm.amdgcn.{name}{suggest(name, known)}")
    return Op(f"llvm.amdgcn.{name}")
