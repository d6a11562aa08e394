"""Operands other than registers, blocks and plain immediates. All are immutable."""

from __future__ import annotations

import math
import operator
import re
import struct
from functools import lru_cache
from typing import Final, SupportsIndex

from amdgpu_isel.ir.types import FLOAT_BITS as FLOAT_BITS
from amdgpu_isel.mir.interning import interned


class Symbol:
    """An operand that prints as `text`. Those that no pass looks into are plain Symbols."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Symbol) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)


def to_signed(value: int, bits: int) -> int:
    """The low `bits` of `value`, read as two's complement."""
    sign = 1 << (bits - 1)
    return (value & (2 * sign - 1) ^ sign) - sign


class IntConst(Symbol):
    """The operand of a G_CONSTANT, such as `i32 -1`. `value` is signed."""

    __slots__ = ("bits", "value")

    def __init__(self, bits: int, value: SupportsIndex) -> None:
        self.bits = bits
        self.value = number = to_signed(operator.index(value), bits)
        if bits == 1:
            self.text = "i1 true" if number else "i1 false"
        elif number.bit_length() < 8192:
            self.text = f"i{bits} {number}"
        else:  # Python refuses to print so many decimal digits
            self.text = f"i{bits} u0x{self.unsigned:X}"

    @property
    def unsigned(self) -> int:
        return self.value & ((1 << self.bits) - 1)


FRACTION_BITS: Final = {"half": 10, "bfloat": 7, "float": 23, "double": 52}
FLOAT_KINDS: Final = {16: "half", 32: "float", 64: "double"}
HEX_FLOAT_LETTERS: Final = {"half": "H", "bfloat": "R", "x86_fp80": "K", "fp128": "L"}
_STRUCT_CODES: Final = {"half": ">e", "float": ">f", "double": ">d"}


def float_pattern(bits: int, value: float) -> int:
    """The bits of the nearest half, float or double to `value`."""
    code = _STRUCT_CODES[FLOAT_KINDS[bits]]
    try:
        return int.from_bytes(struct.pack(code, value))
    except OverflowError:
        return int.from_bytes(struct.pack(code, math.copysign(math.inf, value)))


class FloatConst(Symbol):
    """The operand of a G_FCONSTANT, held as its bit `pattern`."""

    __slots__ = ("kind", "bits", "pattern")

    def __init__(self, kind: str, pattern: int) -> None:
        self.kind = kind
        self.bits = FLOAT_BITS[kind]
        self.pattern = pattern
        self.text = f"{kind} {self._digits()}"

    @staticmethod
    def of(bits: int, value: float) -> FloatConst:
        """The nearest half, float or double to `value`."""
        return FloatConst(FLOAT_KINDS[bits], float_pattern(bits, value))

    @staticmethod
    def bfloat(value: float) -> FloatConst:
        """The nearest bfloat. To go by the nearest float would round twice."""
        if math.isfinite(value):
            step = math.ldexp(1, max(math.frexp(value)[1], -125) - 8)
            value = math.copysign(round(value / step) * step, value)
        return FloatConst("bfloat", float_pattern(32, value) >> 16)

    @property
    def value(self) -> float:
        """The number itself, for the kinds that fit a double."""
        if self.kind == "bfloat":
            return FloatConst("float", self.pattern << 16).value
        packed = self.pattern.to_bytes(self.bits // 8)
        return float(struct.unpack(_STRUCT_CODES[self.kind], packed)[0])

    def _digits(self) -> str:
        if self.kind in HEX_FLOAT_LETTERS:
            return f"0x{HEX_FLOAT_LETTERS[self.kind]}{self.pattern:0{self.bits // 4}X}"
        value = self.value
        if math.isfinite(value) and float(short := f"{value:.5e}") == value:
            return short.replace("e", "0e")
        if self.kind == "double":
            return f"0x{self.pattern:X}"
        if math.isnan(value):  # by hand, since a conversion would quiet it
            sign, payload = self.pattern >> 31, self.pattern & 0x7FFFFF
            return f"0x{sign << 63 | 0x7FF << 52 | payload << 29:X}"
        return f"0x{int.from_bytes(struct.pack('>d', value)):X}"


INT_PREDICATES: Final = ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")
# In LLVM's numbering, where the bits say: equal, greater, less, unordered.
FLOAT_PREDICATES: Final = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"),
)
_INT_INVERSES: Final = ("ne", "eq", "ule", "ult", "uge", "ugt", "sle", "slt", "sge", "sgt")


class Predicate(Symbol):
    """The condition of a compare. Interned: get one from `int_predicate` or `float_predicate`."""

    __slots__ = ("name", "is_float")

    def __init__(self, name: str, is_float: bool) -> None:
        self.name = name
        self.is_float = is_float
        self.text = f"{'float' if is_float else 'int'}pred({name})"

    @property
    def is_signed(self) -> bool:
        return self.name[0] == "s"

    @property
    def is_equality(self) -> bool:
        """Whether it is one of the two integer predicates that ask for no order."""
        return self.name in ("eq", "ne")

    @property
    def inverse(self) -> Predicate:
        """The predicate that holds exactly when this one does not."""
        if self.is_float:
            return float_predicate(FLOAT_PREDICATES[15 - FLOAT_PREDICATES.index(self.name)])
        return int_predicate(_INT_INVERSES[INT_PREDICATES.index(self.name)])

    @property
    def swapped(self) -> Predicate:
        """The same test with its operands exchanged."""
        name = self.name
        if len(name) == 3:
            name = name.translate(str.maketrans("gl", "lg"))
        return float_predicate(name) if self.is_float else int_predicate(name)


@interned
def int_predicate(name: str) -> Predicate:
    if name not in INT_PREDICATES:
        raise KeyError(name)
    return Predicate(name, is_float=False)


@interned
def float_predicate(name: str) -> Predicate:
    if name not in FLOAT_PREDICATES:
        raise KeyError(name)
    return Predicate(name, is_float=True)


def offset_suffix(offset: int) -> str:
    return f" {'+' if offset > 0 else '-'} {abs(offset)}" if offset else ""


class Global(Symbol):
    """The address of a global. `name` is spelled as in the IR, less the `@`."""

    __slots__ = ("name", "offset", "target_flags")

    def __init__(self, name: str, offset: int = 0, target_flags: str = "") -> None:
        self.name = name
        self.offset = offset
        self.target_flags = target_flags
        prefix = f"target-flags({target_flags}) " if target_flags else ""
        self.text = f"{prefix}@{name}{offset_suffix(offset)}"


class FrameIndex(Symbol):
    """A stack object, with the size and alignment that the function's header gives it."""

    __slots__ = ("index", "is_fixed", "size", "alignment")

    def __init__(
        self, index: int, is_fixed: bool, size: int, alignment: int, name: str = ""
    ) -> None:
        self.index = index
        self.is_fixed = is_fixed
        self.size = size
        self.alignment = alignment
        suffix = f".{name}" if re.fullmatch(r"[\w.$-]+", name) else ""
        self.text = f"%{'fixed-' * is_fixed}stack.{index}{suffix}"


class ShuffleMask(Symbol):
    """The elements that a G_SHUFFLE_VECTOR picks; -1 is `undef`."""

    __slots__ = ("picks",)

    def __init__(self, picks: tuple[int, ...]) -> None:
        self.picks = picks
        self.text = f"shufflemask({', '.join('undef' if n < 0 else str(n) for n in picks)})"


class CommentedImmediate(Symbol):
    """A flag word of inline assembly, with the comment that decodes it."""

    __slots__ = ("value",)

    def __init__(self, value: int, comment: str) -> None:
        self.value = value
        self.text = f"{value} /* {comment} */"


int_const = lru_cache(maxsize=4096, typed=True)(IntConst)
