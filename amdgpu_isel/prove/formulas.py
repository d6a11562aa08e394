"""Formulas over bit vectors. A condition is a vector of one bit.

They are interned and simplified as they are made, so most rules are proved by their two sides being
the same object, and never reach the solver.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from weakref import WeakValueDictionary
from zlib import crc32

from amdgpu_isel.mir.operands import to_signed


class Formula:
    """`spelling` is SMT-LIB with `{0}` for the first of `parts`. `known` is a constant's value."""

    __slots__ = ("kind", "spelling", "bits", "parts", "known", "offset", "rank", "__weakref__")

    def __init__(self, kind: str, spelling: str, bits: int, parts: tuple[Formula, ...]) -> None:
        self.kind = kind
        self.spelling = spelling
        self.bits = bits
        self.parts = parts
        self.known: int | None = None
        self.offset = 0  # of a field
        # Orders the operands of commutative operations, alike in every run.
        self.rank: int = hash((crc32(spelling.encode()), bits, *(part.rank for part in parts)))

    def __and__(self, other: Formula) -> Formula:
        return apply("bvand", self, other)

    def __or__(self, other: Formula) -> Formula:
        return apply("bvor", self, other)

    def __xor__(self, other: Formula) -> Formula:
        return apply("bvxor", self, other)

    def __invert__(self) -> Formula:
        return self ^ constant(self.bits, -1)

    def __bool__(self) -> bool:
        raise TypeError("a formula has no value yet")


_INTERNED: WeakValueDictionary[tuple[object, ...], Formula] = WeakValueDictionary()
# The cases of a rule build mostly the same formulas.
_remembered = lru_cache(maxsize=1 << 15)


def node(kind: str, spelling: str, bits: int, *parts: Formula) -> Formula:
    key = (spelling, bits, *parts)
    found = _INTERNED.get(key)
    if found is None:
        found = _INTERNED[key] = Formula(kind, spelling, bits, parts)
    return found


@_remembered
def constant(bits: int, number: int) -> Formula:
    number &= (1 << bits) - 1
    made = node("constant", f"(_ bv{number} {bits})", bits)
    made.known = number
    return made


TRUE, FALSE = constant(1, 1), constant(1, 0)


@_remembered
def variable(name: str, bits: int) -> Formula:
    return node("variable", f"|{name}.{bits}|", bits)


def unknown_function(name: str, bits: int, *arguments: Formula) -> Formula:
    """A function of which the solver knows only that it is one."""
    sizes = ".".join(str(each.bits) for each in arguments)
    places = " ".join(f"{{{index}}}" for index in range(len(arguments)))
    return node("function", f"(|{name}.{sizes}.{bits}| {places})", bits, *arguments)


_WRAPPING: dict[str, Callable[[int, int], int]] = {
    "bvadd": operator.add,
    "bvsub": operator.sub,
    "bvmul": operator.mul,
    "bvand": operator.and_,
    "bvor": operator.or_,
    "bvxor": operator.xor,
}
_COMMUTATIVE = ("bvadd", "bvmul", "bvand", "bvor", "bvxor")


@_remembered
def apply(name: str, a: Formula, b: Formula) -> Formula:
    """An operation of SMT-LIB on two vectors of one width."""
    assert a.bits == b.bits, (name, a.bits, b.bits)
    if a.known is not None and b.known is not None and name in _WRAPPING:
        return constant(a.bits, _WRAPPING[name](a.known, b.known))
    if name in _COMMUTATIVE and b.known is None and (a.known is not None or a.rank > b.rank):
        a, b = b, a
    if b.known is not None and (simple := _with_constant(name, a, b.known)) is not None:
        return simple
    if name == "bvxor" and b.known is None:  # constants move outwards, where they may cancel
        for one, other in (a, b), (b, a):
            if one.kind == "bvxor" and one.parts[1].known is not None:
                return one.parts[0] ^ other ^ one.parts[1]
    if a is b and name in ("bvand", "bvor"):
        return a
    if a is b and name in ("bvxor", "bvsub"):
        return constant(a.bits, 0)
    return node(name, f"({name} {{0}} {{1}})", a.bits, a, b)


def _with_constant(name: str, a: Formula, number: int) -> Formula | None:
    bits, every = a.bits, (1 << a.bits) - 1
    if (name, number) in (("bvand", 0), ("bvmul", 0), ("bvor", every)):
        return constant(bits, number)
    if (name, number) in (("bvand", every), ("bvmul", 1)):
        return a
    if number == 0 and name in ("bvadd", "bvsub", "bvor", "bvxor", "bvshl", "bvlshr", "bvashr"):
        return a
    if name == "bvxor" and a.kind == "bvxor" and a.parts[1].known is not None:
        return a.parts[0] ^ constant(bits, a.parts[1].known ^ number)
    if name == "bvxor" and number == 1 << bits - 1 > 1:  # so that a negation has one spelling
        return concatenate([field(a, 0, bits - 1), ~field(a, bits - 1, 1)])
    if name == "bvand" and not number & number + 1:
        return zero_extend(field(a, 0, number.bit_length()), bits)
    if name == "bvashr":
        number = min(number, bits - 1)
        return sign_extend(field(a, number, bits - number), bits)
    if name in ("bvshl", "bvlshr") and number >= bits:
        return constant(bits, 0)
    if name == "bvshl":
        return concatenate([constant(number, 0), field(a, 0, bits - number)])
    return zero_extend(field(a, number, bits - number), bits) if name == "bvlshr" else None


@_remembered
def field(whole: Formula, offset: int, bits: int) -> Formula:
    assert bits > 0 and 0 <= offset <= whole.bits - bits, (whole.bits, offset, bits)
    if bits == whole.bits:
        return whole
    if whole.known is not None:
        return constant(bits, whole.known >> offset)
    if whole.kind == "field":
        return field(whole.parts[0], whole.offset + offset, bits)
    if whole.kind == "sign_extend" and offset + bits <= whole.parts[0].bits:
        return field(whole.parts[0], offset, bits)
    if whole.kind == "concat":
        pieces, start = [], 0
        for part in whole.parts:
            first, end = max(offset, start), min(offset + bits, start + part.bits)
            if first < end:
                pieces.append(field(part, first - start, end - first))
            start += part.bits
        return concatenate(pieces)
    if whole.kind in ("bvand", "bvor", "bvxor") and whole.parts[1].known is not None:
        return apply(whole.kind, *(field(part, offset, bits) for part in whole.parts))
    made = node("field", f"((_ extract {offset + bits - 1} {offset}) {{0}})", bits, whole)
    made.offset = offset
    return made


def concatenate(pieces: Iterable[Formula]) -> Formula:
    """Side by side, the first lowest."""
    return _concatenate(*pieces)


@_remembered
def _concatenate(*pieces: Formula) -> Formula:
    parts: list[Formula] = []
    for piece in pieces:
        for part in piece.parts if piece.kind == "concat" else (piece,):
            if parts and (merged := _merged(parts[-1], part)) is not None:
                parts[-1] = merged
            else:
                parts.append(part)
    if len(parts) == 1:
        return parts[0]
    places = " ".join(f"{{{index}}}" for index in reversed(range(len(parts))))
    return node("concat", f"(concat {places})", sum(part.bits for part in parts), *parts)


def _merged(low: Formula, high: Formula) -> Formula | None:
    if low.known is not None and high.known is not None:
        return constant(low.bits + high.bits, high.known << low.bits | low.known)
    are_fields = low.kind == high.kind == "field" and low.parts[0] is high.parts[0]
    if are_fields and low.offset + low.bits == high.offset:
        return field(low.parts[0], low.offset, low.bits + high.bits)
    return None


@_remembered
def zero_extend(a: Formula, bits: int) -> Formula:
    """Or truncate."""
    return field(a, 0, bits) if bits <= a.bits else concatenate([a, constant(bits - a.bits, 0)])


@_remembered
def sign_extend(a: Formula, bits: int) -> Formula:
    """Or truncate."""
    if bits <= a.bits:
        return field(a, 0, bits)
    if a.known is not None:
        return constant(bits, to_signed(a.known, a.bits))
    if a.kind == "sign_extend":
        return sign_extend(a.parts[0], bits)
    if field(a, a.bits - 1, 1) is FALSE:
        return zero_extend(a, bits)
    return node("sign_extend", f"((_ sign_extend {bits - a.bits}) {{0}})", bits, a)


@_remembered
def choose(condition: Formula, chosen: Formula, other: Formula) -> Formula:
    assert condition.bits == 1 and chosen.bits == other.bits
    if condition is TRUE or chosen is other:
        return chosen
    if condition is FALSE:
        return other
    if condition.kind == "bvxor" and condition.parts[1] is TRUE:
        return choose(condition.parts[0], other, chosen)
    if condition.kind == "less" and {*condition.parts} == {chosen, other}:  # a minimum or maximum
        a, b = condition.parts
        if a.rank > b.rank:
            return choose(node("less", condition.spelling, 1, b, a), other, chosen)
    if chosen is TRUE and other is FALSE:
        return condition
    return node("ite", "(ite (= {0} #b1) {1} {2})", chosen.bits, condition, chosen, other)


def _test(kind: str, spelling: str, *parts: Formula) -> Formula:
    """A truth of SMT-LIB, as a bit."""
    return node(kind, f"(ite {spelling} #b1 #b0)", 1, *parts)


@_remembered
def equal(a: Formula, b: Formula) -> Formula:
    assert a.bits == b.bits
    if a is b or (a.known is not None and b.known is not None):
        return TRUE if a is b else FALSE
    if a.bits == 1:
        return ~(a ^ b)
    return _test("equal", "(= {0} {1})", *sorted((a, b), key=lambda part: part.rank))


@_remembered
def less(a: Formula, b: Formula, *, signed: bool) -> Formula:
    if a.known is not None and b.known is not None:
        flip = signed << a.bits - 1
        return TRUE if a.known ^ flip < b.known ^ flip else FALSE
    return FALSE if a is b else _test("less", f"(bv{'s' if signed else 'u'}lt {{0}} {{1}})", a, b)


def compare(predicate: str, a: Formula, b: Formula) -> Formula:
    """`predicate` is spelled as in G_ICMP."""
    if predicate in ("eq", "ne"):
        return equal(a, b) if predicate == "eq" else ~equal(a, b)
    if predicate[1:] in ("gt", "le"):
        a, b = b, a
    strictly = less(a, b, signed=predicate[0] == "s")
    return strictly if predicate[2] == "t" else ~strictly


@_remembered
def nonzero(a: Formula) -> Formula:
    if a.kind == "sign_extend":
        return nonzero(a.parts[0])
    if a.kind == "concat":
        return some(map(nonzero, a.parts))
    return ~equal(a, constant(a.bits, 0))


def every(conditions: Iterable[Formula]) -> Formula:
    return reduce(operator.and_, conditions, TRUE)


def some(conditions: Iterable[Formula]) -> Formula:
    return reduce(operator.or_, conditions, FALSE)


def in_order(roots: Sequence[Formula]) -> list[Formula]:
    """Each formula that these are made of, after its parts."""
    done: dict[Formula, None] = {}
    pending = list(roots)
    while pending:
        missing = [part for part in pending[-1].parts if part not in done]
        if missing:
            pending += missing
        else:
            done[pending.pop()] = None
    return list(done)
