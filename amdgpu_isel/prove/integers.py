"""Python's unbounded integers, with unknown values. Rules compute on them as on any others."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import Any, TypeAlias

from amdgpu_isel.prove import formulas
from amdgpu_isel.prove.formulas import FALSE, TRUE, Formula, apply, constant, sign_extend
from amdgpu_isel.prove.paths import current_path
from amdgpu_isel.semantics import UnsupportedError

Number: TypeAlias = "Unknown | int"
_LONGEST_SHIFT = 130  # by an unknown amount: enough for a product of two 64-bit values
_MOST_VALUES = 70  # that are tried one by one where Python needs a real integer


def _width(lowest: int, highest: int) -> int:
    return max(max(bound, ~bound).bit_length() for bound in (lowest, highest)) + 1


def bounds(number: Number) -> tuple[int, int]:
    return (number.lowest, number.highest) if isinstance(number, Unknown) else (number, number)


def formula_of(number: Number, bits: int) -> Formula:
    """Its low bits, in two's complement."""
    if isinstance(number, Unknown):
        return sign_extend(number.formula, bits)
    return constant(bits, number)


def between(formula: Formula, lowest: int, highest: int) -> Any:
    """The signed value of a formula that is known to lie between the two."""
    formula = sign_extend(formula, _width(lowest, highest))
    if formula.known is not None:
        return formula.known - (formula.known >> formula.bits - 1 << formula.bits)
    return lowest if lowest == highest else Unknown(formula, lowest, highest)


def signed(formula: Formula) -> Any:
    return between(formula, -1 << formula.bits - 1, (1 << formula.bits - 1) - 1)


def unsigned(formula: Formula) -> Any:
    return between(formulas.zero_extend(formula, formula.bits + 1), 0, (1 << formula.bits) - 1)


def _operate(name: str, a: Number, b: Number, lowest: int, highest: int) -> Any:
    bits = _width(lowest, highest)
    if name not in ("bvadd", "bvsub", "bvmul", "bvand", "bvor", "bvxor"):
        bits = max(bits, _width(*bounds(a)), _width(*bounds(b)))
    return between(apply(name, formula_of(a, bits), formula_of(b, bits)), lowest, highest)


def holds(relation: str, a: Number, b: Number) -> Formula:
    """The condition that `a` is `eq`, `ne`, `lt`, `le`, `gt` or `ge` to `b`."""
    if relation in ("ne", "ge", "le"):
        return ~holds({"ne": "eq", "ge": "lt", "le": "gt"}[relation], a, b)
    if relation == "gt":
        return holds("lt", b, a)
    (low, high), (least, most) = bounds(a), bounds(b)
    if high < least:
        return TRUE if relation == "lt" else FALSE
    if low > most or (low == most and relation == "lt"):
        return FALSE
    bits = _width(min(low, least), max(high, most))
    predicate = "slt" if relation == "lt" else "eq"
    return formulas.compare(predicate, formula_of(a, bits), formula_of(b, bits))


def choose(condition: Formula, a: Number, b: Number) -> Any:
    span = (*bounds(a), *bounds(b))
    bits = _width(min(span), max(span))
    chosen = formulas.choose(condition, formula_of(a, bits), formula_of(b, bits))
    return between(chosen, min(span), max(span))


def _add(a: Number, b: Number) -> Any:
    (low, high), (least, most) = bounds(a), bounds(b)
    return _operate("bvadd", a, b, low + least, high + most)


def _subtract(a: Number, b: Number) -> Any:
    (low, high), (least, most) = bounds(a), bounds(b)
    return _operate("bvsub", a, b, low - most, high - least)


def _multiply(a: Number, b: Number) -> Any:
    corners = [x * y for x in bounds(a) for y in bounds(b)]
    return _operate("bvmul", a, b, min(corners), max(corners))


def _bitwise(name: str) -> Callable[[Number, Number], Any]:
    def operate(a: Number, b: Number) -> Any:
        limits = [high for low, high in map(bounds, (a, b)) if low >= 0]
        if name == "bvand" and limits:
            return _operate(name, a, b, 0, min(limits))
        half = 1 << max(_width(*bounds(a)), _width(*bounds(b))) - 1
        return _operate(name, a, b, 0 if len(limits) == 2 else -half, half - 1)

    return operate


def _shift_left(a: Number, places: Number) -> Any:
    longest = _LONGEST_SHIFT if isinstance(places, Unknown) else max(places, 0)
    current_path().raise_if(holds("lt", places, 0) | holds("gt", places, longest))
    longest = min(max(bounds(places)[1], 0), longest)
    low, high = bounds(a)
    low, high = min(low << longest, low), max(high << longest, high)
    bits = max(_width(low, high), 9)
    amount = formulas.zero_extend(formula_of(places, longest.bit_length() + 1), bits)
    return between(apply("bvshl", formula_of(a, bits), amount), low, high)


def _shift_right(a: Number, places: Number) -> Any:
    current_path().raise_if(holds("lt", places, 0))
    low, high = bounds(a)
    least = max(bounds(places)[0], 0)
    return _operate("bvashr", a, places, min(low >> least, 0), max(high >> least, -1))


def _of_naturals(name: str, a: Number, b: Number) -> Any:
    bits = max(bounds(a) + bounds(b)).bit_length()
    return unsigned(apply(name, formula_of(a, bits), formula_of(b, bits)))


def _modulo(a: Number, b: Number) -> Any:
    if isinstance(b, int) and b > 0 and b.bit_count() == 1:
        return a & b - 1
    current_path().raise_if(holds("eq", b, 0))
    if min(bounds(a) + bounds(b)) >= 0:
        return _of_naturals("bvurem", a, b)
    least, most = bounds(b)
    return _operate("bvsmod", a, b, min(least + 1, 0), max(most - 1, 0))


def _divide(a: Number, b: Number) -> Any:
    if isinstance(b, int) and b > 0 and b.bit_count() == 1:
        return a >> b.bit_length() - 1
    if min(bounds(a) + bounds(b)) >= 0:
        current_path().raise_if(holds("eq", b, 0))
        return _of_naturals("bvudiv", a, b)
    size = max(map(abs, bounds(a)))
    return _operate("bvsdiv", a - a % b, b, -size, size)


def _forward(operate: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda a, b: operate(a, b) if isinstance(b, Unknown | int) else NotImplemented


def _reflected(operate: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return _forward(lambda a, b: operate(b, a))


def _decision(relation: str) -> Callable[[Any, Any], Any]:
    return _forward(lambda a, b: current_path().decide(holds(relation, a, b)))


class Unknown:
    """An integer between two bounds. To compare it is to take one of two paths."""

    __slots__ = ("formula", "lowest", "highest")
    stands_for_int = True

    def __init__(self, formula: Formula, lowest: int, highest: int) -> None:
        self.formula = formula
        self.lowest = lowest
        self.highest = highest

    __add__ = __radd__ = _forward(_add)
    __mul__ = __rmul__ = _forward(_multiply)
    __and__ = __rand__ = _forward(_bitwise("bvand"))
    __or__ = __ror__ = _forward(_bitwise("bvor"))
    __xor__ = __rxor__ = _forward(_bitwise("bvxor"))
    __sub__, __rsub__ = _forward(_subtract), _reflected(_subtract)
    __mod__, __rmod__ = _forward(_modulo), _reflected(_modulo)
    __floordiv__, __rfloordiv__ = _forward(_divide), _reflected(_divide)
    __lshift__, __rlshift__ = _forward(_shift_left), _reflected(_shift_left)
    __rshift__, __rrshift__ = _forward(_shift_right), _reflected(_shift_right)
    __eq__, __ne__ = _decision("eq"), _decision("ne")
    __lt__, __le__, __gt__, __ge__ = map(_decision, ("lt", "le", "gt", "ge"))

    def __neg__(self) -> Any:
        return 0 - self

    def __invert__(self) -> Any:
        return between(~self.formula, ~self.highest, ~self.lowest)

    def __divmod__(self, divisor: Number) -> tuple[Any, Any]:
        return self // divisor, self % divisor

    def __abs__(self) -> Any:
        size = choose(holds("lt", self, 0), -self, self)
        return between(formula_of(size, self.formula.bits + 1), 0, max(-self.lowest, self.highest))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __index__(self) -> int:
        first = self.lowest if self.highest - self.lowest < _MOST_VALUES else 0
        for number in range(first, first + _MOST_VALUES):
            if self == number:
                return number
        raise UnsupportedError("it needs the very value of a constant that may be any")

    def __hash__(self) -> int:
        return hash(int(self))

    def _digits(self) -> list[Formula]:
        size = self if self.lowest >= 0 else abs(self)
        count = bounds(size)[1].bit_length()
        return [formulas.field(formula_of(size, count), at, 1) for at in range(count)]

    def bit_length(self) -> Any:
        length: Number = 0
        for at, digit in enumerate(self._digits()):
            length = choose(digit, at + 1, length)
        return length

    def bit_count(self) -> Any:
        return sum(map(unsigned, self._digits()))

    def __repr__(self) -> str:
        return f"unknown{abs(self.formula.rank):x}"

    text = property(__repr__)  # as an operand


Integral.register(Unknown)
