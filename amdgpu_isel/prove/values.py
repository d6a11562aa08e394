"""The domain in which the semantics runs on formulas."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from amdgpu_isel.prove import formulas
from amdgpu_isel.prove.formulas import FALSE, Formula, apply, constant, nonzero, sign_extend
from amdgpu_isel.prove.integers import formula_of
from amdgpu_isel.semantics import Bits, Domain

# Settles a freedom of the reference, given its number and the usual choice.
Chooser: TypeAlias = Callable[[int, Formula], Formula]


class Value(Bits):
    """`poison` masks the bits that are poison.

    `free` masks those that the reference may choose at will. That is a shortcut for the choices
    in `formula`, and is dropped wherever it is not plain how it goes on.
    """

    __slots__ = ("formula", "bits", "poison", "free")

    def __init__(
        self, formula: Formula, poison: Formula | None = None, free: Formula | None = None
    ) -> None:
        self.formula = formula
        self.bits = formula.bits
        self.poison = constant(self.bits, 0) if poison is None else poison
        self.free = constant(self.bits, 0) if free is None else free

    @property
    def known(self) -> int | None:
        return self.formula.known if self.poison.known == self.free.known == 0 else None

    def constant(self, bits: int, number: int) -> Value:
        return Value(formula_of(number, int(bits)))

    def like(self, other: Value | int) -> Value:
        return other if isinstance(other, Value) else Value(formula_of(other, self.bits))

    def _layers(self) -> tuple[Formula, Formula, Formula]:
        return self.formula, self.poison, self.free

    def followed_by(self, higher: Sequence[Value]) -> Value:
        layers = zip(*(value._layers() for value in (self, *higher)), strict=True)
        return Value(*map(formulas.concatenate, layers))

    def field(self, offset: int, bits: int) -> Value:
        offset, bits = int(offset), int(bits)  # an unknown one is tried at each value
        return Value(*(formulas.field(layer, offset, bits) for layer in self._layers()))

    def sext(self, bits: int) -> Value:
        return Value(sign_extend(self.formula, int(bits)), sign_extend(self.poison, int(bits)))

    def _operate(self, name: str, other: Value | int) -> Value:
        other = self.like(other)
        result = derived(apply(name, self.formula, other.formula), self, other)
        frees = {self.free.known, other.free.known}
        if name in ("bvadd", "bvsub") and frees == {0, (1 << self.bits) - 1}:
            result.free = constant(self.bits, -1)
        return result

    def __add__(self, other: Value | int) -> Value:
        return self._operate("bvadd", other)

    def __sub__(self, other: Value | int) -> Value:
        return self._operate("bvsub", other)

    def __mul__(self, other: Value | int) -> Value:
        return self._operate("bvmul", other)

    def _logic(self, name: str, other: Value, passes: Callable[[Formula], Formula]) -> Value:
        """`passes` gives the bits at which an operand lets the other one through."""
        loose, fixed = (self, other) if other.free.known == 0 else (other, self)
        free = loose.free & passes(fixed.formula) if fixed.free.known == 0 else None
        return Value(apply(name, self.formula, other.formula), self.poison | other.poison, free)

    def __and__(self, other: Value | int) -> Value:
        return self._logic("bvand", self.like(other), lambda mask: mask)

    def __or__(self, other: Value | int) -> Value:
        return self._logic("bvor", self.like(other), lambda mask: ~mask)

    def __xor__(self, other: Value | int) -> Value:
        return self._logic("bvxor", self.like(other), lambda mask: constant(mask.bits, -1))

    def _shift(self, name: str, amount: Value | int) -> Value:
        if isinstance(amount, int):
            amount = self.constant(max(amount.bit_length(), 1), amount)
        places = amount.formula
        if places.bits > self.bits:
            is_long = nonzero(formulas.field(places, self.bits, places.bits - self.bits))
            places = formulas.field(places, 0, self.bits) | sign_extend(is_long, self.bits)
        places = formulas.zero_extend(places, self.bits)
        return derived(apply(name, self.formula, places), self, amount)

    def __lshift__(self, amount: Value | int) -> Value:
        return self._shift("bvshl", amount)

    def __rshift__(self, amount: Value | int) -> Value:
        return self._shift("bvlshr", amount)

    def ashr(self, amount: Value | int) -> Value:
        return self._shift("bvashr", amount)

    def divide(self, divisor: Value) -> tuple[Value, Value]:
        return self._operate("bvudiv", divisor), self._operate("bvurem", divisor)

    def compare(self, predicate: str, other: Value) -> Value:
        return derived(formulas.compare(predicate, self.formula, other.formula), self, other)

    def choose(self, chosen: Value, other: Value) -> Value:
        test, pairs = nonzero(self.formula), zip(chosen._layers(), other._layers(), strict=True)
        formula, poison, free = (formulas.choose(test, *pair) for pair in pairs)
        return Value(formula, poison | sign_extend(nonzero(self.poison), chosen.bits), free)


def derived(formula: Formula, *sources: Value) -> Value:
    """A result that is poison if any bit of a source is."""
    spoiled = FALSE
    for source in sources:
        if source.poison.known != 0:
            spoiled |= nonzero(source.poison)
    return Value(formula, sign_extend(spoiled, formula.bits))


class Side(Domain[Value]):
    """The values of the reference, or of the candidate.

    Where code leaves a choice, the candidate's is a new unknown, as it must be right for each.
    The reference makes the same one where it meets the same question, unless `chooser` knows
    better.
    """

    def __init__(self, candidate: Side | None = None, chooser: Chooser | None = None) -> None:
        self.is_reference = candidate is not None
        self.candidate = candidate
        self.chooser = chooser
        self.choices: list[Formula] = []
        self.operations: set[str] = set()  # those that are compared by their operands
        self.uses_floats = False
        self.has_extremes = False  # minima or maxima of floats, which IEEE mode bears on
        self._answers: dict[tuple[Formula, ...], Formula] = {}
        self._precedents: dict[Formula, Formula] = {}

    def choice(self, usual: Formula, *question: Formula, about: Formula | None = None) -> Formula:
        """Failing the same question, the reference follows one that is `about` the same thing."""
        index = len(self.choices)
        if self.candidate is None:
            made = formulas.variable(f"choice {index}", usual.bits)
            if question:
                made = self._answers.setdefault(question, made)
            if about is not None:
                self._precedents.setdefault(about, made)
        else:
            usual = usual if about is None else self.candidate._precedents.get(about, usual)
            made = self.candidate._answers.get(question, usual)
            made = self.chooser(index, made) if self.chooser else made
        self.choices.append(made)
        return made

    def constant(self, bits: int, number: int) -> Value:
        return Value(formula_of(number, int(bits)))

    def _any(self, usual: Formula, *question: Formula) -> Value:
        free = constant(usual.bits, -self.is_reference)
        return Value(self.choice(usual, *question), None, free)

    def undefined(self, bits: int) -> Value:
        return self._any(constant(bits, 0))

    def unspecified(self, value: Value, when: Value) -> Value:
        if when.formula is FALSE:
            return value
        anything = self._any(value.formula, value.formula, when.formula)
        return when.choose(Value(anything.formula, value.poison, anything.free), value)

    def poison(self, value: Value, when: Value) -> Value:
        spoiled = sign_extend(nonzero(when.formula) | nonzero(when.poison), value.bits)
        return Value(value.formula, value.poison | spoiled, value.free)

    def is_poison(self, value: Value) -> Value | None:
        return None if value.poison.known == 0 else Value(nonzero(value.poison))

    def freeze(self, value: Value) -> Value:
        if value.poison.known == 0:
            return value
        other = self.choice(value.formula, value.formula, value.poison)
        free = value.free | value.poison if self.is_reference else None
        return Value(value.formula & ~value.poison | other & value.poison, None, free)
