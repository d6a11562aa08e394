"""IEEE 754 on formulas.

The solver's own theory of floats is slow. So an operation is first taken for an unknown function of
its operands' magnitudes, which settles any rule that only moves signs and operands about.
"""

from __future__ import annotations

from amdgpu_isel.prove import formulas
from amdgpu_isel.prove.formulas import FALSE, Formula, choose, constant, field, less
from amdgpu_isel.prove.values import Side, Value, derived
from amdgpu_isel.semantics import Arithmetic, UnsupportedError
from amdgpu_isel.semantics.domain import ones, select
from amdgpu_isel.semantics.floats import float_format
from amdgpu_isel.semantics.integers import nonzero

_ROUNDINGS = ("trunc", "floor", "ceil", "roundeven", "round")
_SPELLINGS = {
    "add": "(fp.add RNE {} {})",
    "multiply": "(fp.mul RNE {} {})",
    "divide": "(fp.div RNE {} {})",
    "fma": "(fp.fma RNE {} {} {})",
    "sqrt": "(fp.sqrt RNE {})",
}
_WIDE_EXPONENT = 15  # bits: a double times any power of two that matters is exact with so many


def _sort(bits: int) -> str:
    fraction = float_format(bits).fraction
    return f"{bits - 1 - fraction} {fraction + 1}"


def _real(index: int, operand: Formula) -> str:
    return f"((_ to_fp {_sort(operand.bits)}) {{{index}}})"


def _sign(a: Formula) -> Formula:
    return field(a, a.bits - 1, 1)


def _size(a: Formula) -> Formula:
    return field(a, 0, a.bits - 1)


def _signed(sign: Formula, a: Formula) -> Formula:
    return formulas.concatenate([_size(a), sign])


def _is_nan(a: Formula) -> Formula:
    return less(constant(a.bits - 1, float_format(a.bits).infinity), _size(a), signed=False)


def _is_zero(a: Formula) -> Formula:
    return ~formulas.nonzero(_size(a))


def _below(a: Formula, b: Formula) -> Formula:
    """In the order that has -0 below +0."""
    keys = (choose(_sign(x), ~x, _signed(~_sign(x), x)) for x in (a, b))
    return less(*keys, signed=False)


def _sorted(a: Formula, b: Formula) -> tuple[Formula, Formula]:
    if a.rank > b.rank:
        a, b = b, a
    in_order = less(a, b, signed=False)
    return choose(in_order, a, b), choose(in_order, b, a)


def rounded(name: str, a: Formula) -> Formula:
    """To a whole number. On bits, that is far quicker than in the solver's theory."""
    layout, size, sign = float_format(a.bits), Value(_size(a)), Value(_sign(a))
    one, half = (size.like(power << layout.fraction) for power in (layout.bias, layout.bias - 1))
    places = (size >> layout.fraction) - layout.bias
    fraction = size.like(ones(layout.fraction)) >> places
    if name in ("round", "roundeven"):
        is_odd = nonzero(size & fraction + 1).zext(size.bits)
        nudge = (fraction >> 1) + (1 if name == "round" else is_odd) & fraction
        goes_to_one = size.compare("uge" if name == "round" else "ugt", half)
    else:
        goes_out = {"trunc": sign.like(0), "floor": sign, "ceil": ~sign}[name]
        nudge = select(goes_out, fraction, 0)
        goes_to_one = goes_out & nonzero(size)
    whole = select(size.compare("ult", one), select(goes_to_one, one, 0), size + nudge & ~fraction)
    return formulas.concatenate([whole.formula, sign.formula])


class Floats(Arithmetic[Value]):
    """`hidden` names the exact operations that it took for unknown ones, unless it `is_exact`.

    `approximated` names those functions of which nothing more is known.
    """

    def __init__(self, side: Side, *, lenient: bool, is_exact: bool) -> None:
        self.side = side
        self.lenient = lenient
        self.is_exact = is_exact
        self.hidden: set[str] = set()
        self.approximated: set[str] = set()

    def _theory(self, name: str, spelling: str, bits: int, *parts: Formula) -> Formula:
        """`spelling` gives a float of that width."""
        if not self.is_exact:
            self.hidden.add(name)
            return formulas.unknown_function(name, bits, *parts)
        nan = constant(bits, float_format(bits).quiet_nan).spelling
        pattern = f"(let ((r {spelling})) (ite (fp.isNaN r) {nan} (fp.to_ieee_bv r)))"
        return formulas.node("float", pattern, bits, *parts)

    def _operation(self, name: str, *parts: Formula) -> Formula:
        spelling = _SPELLINGS[name].format(*(_real(*each) for each in enumerate(parts)))
        return self._theory(name, spelling, parts[0].bits, *parts)

    def _result(self, number: Formula, is_nan: Formula, *sources: Value) -> Value:
        self.side.uses_floats = True
        layout = float_format(number.bits)
        is_nan |= _is_nan(number)
        nan = constant(number.bits, layout.quiet_nan)
        payload = constant(number.bits, ~layout.quiet_nan)
        if self.lenient:
            nan |= self.side.choice(constant(number.bits, 0), number, is_nan) & payload
        result = derived(choose(is_nan, nan, number), *sources)
        if self.lenient and self.side.is_reference:
            result.free = formulas.sign_extend(is_nan, number.bits) & payload
        return result

    def compute(self, name: str, *operands: Value) -> Value:
        parts = [operand.formula for operand in operands]
        nans = [_is_nan(part) for part in parts]
        if name in ("minimum", "maximum", "minimum_number", "maximum_number"):
            self.side.has_extremes = True
            a, b = sorted(parts, key=lambda part: part.rank)
            takes_first = _below(a, b) if name.startswith("min") else _below(b, a)
            if name.endswith("number"):
                takes_first = _is_nan(b) | ~_is_nan(a) & takes_first
                return self._result(choose(takes_first, a, b), FALSE, *operands)
            return self._result(choose(takes_first, a, b), formulas.some(nans), *operands)
        return self._result(self._number(name, *parts), formulas.some(nans), *operands)

    def _number(self, name: str, a: Formula, *others: Formula) -> Formula:
        """The result, where no operand is a NaN."""
        if name == "copy":
            return a
        if name == "subtract":
            return self._sum(a, _signed(~_sign(others[0]), others[0]))
        if name == "add":
            return self._sum(a, *others)
        if name in ("multiply", "divide", "fma"):
            b, *addend = others
            sign, sizes = _sign(a) ^ _sign(b), (_signed(FALSE, a), _signed(FALSE, b))
            if name == "divide":
                return _signed(sign, self._operation(name, *sizes))
            one = constant(a.bits, float_format(a.bits).bias << float_format(a.bits).fraction)
            if name == "multiply" and one in sizes:
                return _signed(sign, sizes[sizes[0] is one])
            first, second = _sorted(*sizes)
            if name == "fma":
                return self._operation(name, _signed(sign, first), second, *addend)
            return _signed(sign, self._operation(name, first, second))
        if name in _ROUNDINGS:
            return rounded(name, a)
        if name in _SPELLINGS:
            return self._operation(name, a)
        self.approximated.add(name)
        return formulas.unknown_function(name, a.bits, a, *others)

    def _sum(self, a: Formula, b: Formula) -> Formula:
        for zero, other in ((a, b), (b, a)):
            if _size(zero).known == 0:
                return _signed(_sign(other) & (_sign(zero) | ~_is_zero(other)), other)
        return self._operation("add", *_sorted(a, b))

    def function(self, name: str, *operands: Value) -> Value:
        self.approximated.add(name)
        parts = [operand.formula for operand in operands]
        number = formulas.unknown_function(name, parts[0].bits, *parts)
        return self._result(number, _is_nan(parts[0]) if len(parts) == 1 else FALSE, *operands)

    def scale(self, value: Value, power: Value) -> Value:
        a, bias = value.formula, (1 << _WIDE_EXPONENT - 1) - 1
        count = formulas.sign_extend(power.formula, max(power.bits, 32))
        for limit, is_past in (
            (4096, less),
            (-4096, lambda x, y, signed: less(y, x, signed=signed)),
        ):
            bound = constant(count.bits, limit)
            count = choose(is_past(bound, count, signed=True), bound, count)
        biased = formulas.apply(
            "bvadd", field(count, 0, _WIDE_EXPONENT), constant(_WIDE_EXPONENT, bias)
        )
        fraction = float_format(a.bits).fraction
        wide = f"((_ to_fp {_WIDE_EXPONENT} {fraction + 1}) RNE {_real(0, a)})"
        product = f"(fp.mul RNE {wide} (fp #b0 {{1}} (_ bv0 {fraction})))"
        spelling = f"((_ to_fp {_sort(a.bits)}) RNE {product})"
        size = self._theory("scale", spelling, a.bits, _signed(FALSE, a), biased)
        return self._result(_signed(_sign(a), size), _is_nan(a), value, power)

    def scaled_fma(self, a: Value, b: Value, c: Value, power: Value) -> Value:
        self.approximated.add("scaled_fma")
        parts = (each.formula for each in (a, b, c, power))
        number = formulas.unknown_function("scaled_fma", a.bits, *parts)
        return self._result(number, FALSE, a, b, c, power)

    def compare(self, predicate: str, a: Value, b: Value) -> Value:
        self.side.uses_floats = True
        x, y = a.formula, b.formula
        unordered = _is_nan(x) | _is_nan(y)
        same = formulas.equal(x, y) | _is_zero(x) & _is_zero(y)
        below, above = _below(x, y) & ~same, _below(y, x) & ~same
        relations = {"eq": same, "ne": ~same, "lt": below, "ge": ~below, "gt": above, "le": ~above}
        if predicate in ("true", "false"):
            answer = constant(1, predicate == "true")
        elif predicate in ("ord", "uno"):
            answer = unordered if predicate == "uno" else ~unordered
        else:
            answer = choose(unordered, constant(1, predicate[0] == "u"), relations[predicate[1:]])
        return derived(answer, a, b)

    def convert(self, value: Value, bits: int, *, towards_zero: bool = False) -> Value:
        a, mode = value.formula, "RTZ" if towards_zero else "RNE"
        if bits != a.bits:
            spelling = f"((_ to_fp {_sort(bits)}) {mode} {_real(0, a)})"
            size = self._theory(f"convert {mode}", spelling, bits, _signed(FALSE, a))
            return self._result(_signed(_sign(a), size), _is_nan(a), value)
        return self._result(a, FALSE, value)

    def from_integer(self, value: Value, bits: int, *, signed: bool) -> Value:
        if value.bits > 64:
            raise UnsupportedError("it converts an integer of more than 64 bits")
        number = (value.sext if signed else value.zext)(65).formula
        if number.known == 0:
            return derived(constant(bits, 0), value)
        spelling = f"((_ to_fp {_sort(bits)}) RNE {{0}})"
        return derived(self._theory("from_integer", spelling, bits, number), value)

    def to_integer(self, value: Value, bits: int, *, signed: bool) -> tuple[Value, Value]:
        a, layout = value.formula, float_format(value.bits)
        room = bits + layout.fraction + 2
        power = formulas.zero_extend(field(a, layout.fraction, a.bits - 1 - layout.fraction), room)
        digits = formulas.concatenate([field(a, 0, layout.fraction), constant(1, 1)])
        places = formulas.apply("bvsub", power, constant(room, layout.bias))
        shifted = formulas.apply("bvshl", formulas.zero_extend(digits, room), places)
        size = field(shifted, layout.fraction, bits + 2)
        size = choose(
            less(power, constant(room, layout.bias), signed=False), constant(bits + 2, 0), size
        )
        is_huge = less(
            constant(room, min(layout.bias + bits, 2 * layout.bias)), power, signed=False
        )
        whole = choose(_sign(a), formulas.apply("bvsub", constant(bits + 2, 0), size), size)
        lowest, highest = (-1 << bits - 1, (1 << bits - 1) - 1) if signed else (0, (1 << bits) - 1)
        low, high = constant(bits + 2, lowest), constant(bits + 2, highest)
        misfits = is_huge | less(whole, low, signed=True) | less(high, whole, signed=True)
        saturated = choose(misfits, choose(_sign(a), low, high), whole)
        result = choose(_is_nan(a), constant(bits, 0), field(saturated, 0, bits))
        return derived(result, value), derived(misfits, value)

    def flush(self, value: Value) -> Value:
        a, fraction = value.formula, float_format(value.bits).fraction
        is_normal = formulas.nonzero(field(a, fraction, a.bits - 1 - fraction))
        digits = choose(is_normal, field(a, 0, fraction), constant(fraction, 0))
        flushed = formulas.concatenate([digits, field(a, fraction, a.bits - fraction)])
        free = value.free & formulas.sign_extend(is_normal, a.bits)
        return Value(flushed, value.poison, free)

    def either(self, usual: Value, other: Value) -> Value:
        if usual.formula is other.formula:
            return usual
        pick = self.side.choice(FALSE, usual.formula, other.formula, about=_size(usual.formula))
        chosen = Value(pick).choose(other, usual)
        if (sign := _sign(usual.formula)) is _sign(other.formula):  # kept apart, as everywhere
            size = choose(pick, _size(other.formula), _size(usual.formula))
            chosen.formula = formulas.concatenate([size, sign])
        return chosen

    def either_zero(self, value: Value) -> Value:
        if not self.lenient:
            return value
        a = value.formula
        flips = _is_zero(a) & self.side.choice(FALSE, a)
        may_flip = formulas.concatenate([constant(a.bits - 1, 0), _is_zero(a)])
        free = value.free | may_flip if self.side.is_reference else None
        return Value(_signed(_sign(a) ^ flips, a), value.poison, free)

    def near(self, value: Value, ulps: int, scale: Value | None = None) -> Value:
        parts = [each.formula for each in (value, scale) if each is not None]
        nearby = formulas.unknown_function(f"within {ulps} ulps", value.bits, *parts)
        return self.either(value, Value(nearby, value.poison))
