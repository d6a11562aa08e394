"""Guards as conditions for the solver, and what the analyses promise when they answer."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from amdgpu_isel.analysis.bits import KnownBits
from amdgpu_isel.analysis.known_bits import ValueTracker
from amdgpu_isel.analysis.values import integer_of
from amdgpu_isel.match.facts import register_in
from amdgpu_isel.match.terms import Abbreviation, Basis, Bindings, Call, Choice, Junction, Term
from amdgpu_isel.mir.instr import Instr, VReg
from amdgpu_isel.prove import formulas, integers
from amdgpu_isel.prove.formulas import FALSE, TRUE, Formula, every, nonzero
from amdgpu_isel.prove.integers import Unknown
from amdgpu_isel.prove.paths import current_path
from amdgpu_isel.prove.values import Value
from amdgpu_isel.semantics import UnsupportedError, floats
from amdgpu_isel.semantics.state import State

# What holds of one element of each of some registers.
Property: TypeAlias = Callable[..., Formula]


def _unless_poison(test: Callable[..., Value]) -> Property:
    def holds(state: State[Value], value: Value) -> Formula:
        return nonzero(value.poison) | test(state, value).formula

    return holds


def _is_canonical(state: State[Value], value: Value) -> Value:
    """Arithmetic that flushes leaves no denormal, and any leaves no signaling NaN."""
    flushed = floats.is_denormal(value) & int(not all(state.floats.denormals[value.bits]))
    return ~(floats.is_signaling(value) | flushed)


# What a yes from each analysis means, by its word.
MEANINGS: dict[str, Property] = {
    "never_nan": _unless_poison(lambda _, value: ~floats.is_nan(value)),
    "never_signaling": _unless_poison(lambda _, value: ~floats.is_signaling(value)),
    "is_canonical": _unless_poison(_is_canonical),
    "has_one_bit_set": _unless_poison(lambda _, v: v.population().compare("eq", v.constant(32, 1))),
    "well_defined": lambda _, value: ~nonzero(value.poison),
    "same_value": lambda _, a, b: (
        formulas.equal(a.formula, b.formula) & formulas.equal(a.poison, b.poison)
    ),
}


class Oracle(ValueTracker):
    """Stands in for the analyses. It answers with unknowns, and `promises` says what they mean."""

    def __init__(self, registers: Sequence[VReg]) -> None:
        self.registers = list(registers)
        self.promises: dict[str, tuple[Property, list[int]]] = {}

    def _promise(
        self, word: str, bits: int, meaning: Callable[..., Formula], *regs: VReg
    ) -> Formula:
        places = [self.registers.index(reg) for reg in regs]
        answer = formulas.variable(name := f"{word} {places}", bits)
        self.promises[name] = (lambda *values: meaning(answer, *values), places)
        return answer

    def facts(self, state: State[Value]) -> Iterator[Formula]:
        """What the answers mean, once the function, or a copy of it, has run."""
        for holds, places in self.promises.values():
            columns = [state.elements(state.function.registers[place]) for place in places]
            yield from (holds(state, *row) for row in zip(*columns, strict=True))

    def answer(self, word: str, *regs: VReg) -> Formula:
        if word not in MEANINGS:
            raise UnsupportedError(f"the prover does not know what `{word}` promises")
        if len({reg.type for reg in regs}) > 1:
            return FALSE
        return self._promise(word, 1, lambda yes, *rest: ~yes | MEANINGS[word](*rest), *regs)

    def known_bits(self, reg: VReg) -> KnownBits:
        bits = reg.type.element.bits
        number = integer_of(reg) if type(reg.definition) is Instr else None
        if number is not None:
            return KnownBits.constant(bits, number)

        def are_zeros(mask: Formula, _: object, value: Value) -> Formula:
            return ~nonzero(mask & value.formula & ~value.poison)

        def are_ones(mask: Formula, _: object, value: Value) -> Formula:
            return ~nonzero(mask & ~value.formula & ~value.poison)

        zeros = self._promise("zeros", bits, are_zeros, reg)
        ones = self._promise("ones", bits, are_ones, reg)
        return KnownBits(bits, integers.unsigned(zeros), integers.unsigned(ones & ~zeros))

    def remembered_bits(self, reg: VReg) -> KnownBits:
        return self.known_bits(reg)

    def sign_bits(self, reg: VReg) -> Any:
        bits = reg.type.element.bits

        def are_alike(spare: Formula, _: object, value: Value) -> Formula:
            is_kept = (value << Value(spare)).ashr(Value(spare)).compare("eq", value)
            in_range = integers.holds("lt", integers.unsigned(spare), bits)
            return in_range & (is_kept.formula | is_kept.poison)

        spare = self._promise("spare signs", bits.bit_length(), are_alike, reg)
        return integers.unsigned(spare) + 1

    def is_power_of_two(self, reg: VReg) -> bool:
        return current_path().decide(self.answer("has_one_bit_set", reg))


_RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


class Reader:
    """Evaluates terms for a match. Unlike Python, it takes both ways of a test at once."""

    def __init__(self, context: Any, root: Instr, bindings: Bindings) -> None:
        self.context = context
        self.root = root
        self.bindings = bindings

    def truth(self, term: Term) -> Formula:
        value = self.value(term)
        return value if isinstance(value, Formula) else TRUE if value else FALSE

    def value(self, term: Term) -> Any:
        if isinstance(term, Abbreviation):
            return self.value(term.body)
        if isinstance(term, Junction):
            return self._junction(term)
        if isinstance(term, Choice):
            return self._choice(term)
        if not isinstance(term, Call):
            return term.evaluate(self.context, self.root, self.bindings)
        word, arguments = term.primitive, [self.value(each) for each in term.arguments]
        if word.name == "not":
            return ~self.truth(term.arguments[0])
        if word.basis == Basis.ANALYSIS and word.is_truth:
            return self.context.values.answer(word.name, *map(register_in, arguments))
        numbers = [each for each in arguments if isinstance(each, Unknown | int)]
        if word.name in _RELATIONS and len(numbers) == 2:
            return integers.holds(_RELATIONS[word.name], *numbers)
        plain = [current_path().decide(a) if isinstance(a, Formula) else a for a in arguments]
        return word.function(*[self.context] * word.takes_context, *plain)

    def _only_if(self, condition: Formula, evaluate: Callable[[Term], Any], term: Term) -> Any:
        path = current_path()
        outer, path.reached = path.reached, path.reached & condition
        value = evaluate(term)
        path.reached = outer
        return value

    def _junction(self, term: Junction) -> Formula:
        flip = TRUE if term.name == "|" else FALSE
        goes_on = TRUE
        for part in term.arguments:
            if goes_on is not FALSE:
                goes_on = every([goes_on, self._only_if(goes_on, self.truth, part) ^ flip])
        return goes_on ^ flip

    def _choice(self, term: Choice) -> Any:
        test, chosen, other = self.truth(term.arguments[0]), *term.arguments[1:]
        if test.known is not None:
            return self.value(chosen if test.known else other)
        evaluate = self.truth if term.is_truth else self.value
        arms = self._only_if(test, evaluate, chosen), self._only_if(~test, evaluate, other)
        if term.is_truth:
            return formulas.choose(test, *arms)
        if all(isinstance(arm, Unknown | int) for arm in arms):
            return integers.choose(test, *arms)
        return arms[not current_path().decide(test)]
