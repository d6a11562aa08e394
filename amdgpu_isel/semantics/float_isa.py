"""The float instructions, by mnemonic: arithmetic, conversions and comparisons."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from amdgpu_isel.semantics import division, floats
from amdgpu_isel.semantics.bfloat import BFLOAT_OPERATIONS, hardware_rounded, widened
from amdgpu_isel.semantics.domain import Bits, join, select
from amdgpu_isel.semantics.floats import is_nan, is_signaling, number
from amdgpu_isel.semantics.hardware_floats import BY_SOURCES, Unit, byte_to_float
from amdgpu_isel.semantics.isa import Operation, plain
from amdgpu_isel.semantics.rounding import TOWARDS_ZERO

_WIDTHS = (16, 32, 64)


def _arithmetic() -> Iterator[tuple[str, Operation]]:
    for bits, (count, operations) in product(_WIDTHS, BY_SOURCES.items()):
        for stems, compute in operations.items():
            irregular = {"LDEXP": (bits, min(bits, 32)), "DIV_FMAS": (bits, bits, bits, 1)}
            operation = Operation(compute, irregular.get(stems, (bits,) * count), bits, True)
            yield from ((f"{stem}_F{bits}", operation) for stem in stems.split())
    for stem, (compute, count) in BFLOAT_OPERATIONS.items():
        yield f"{stem}_BF16", Operation(compute, (16,) * count, 16)
    for bits in 32, 64:
        yield f"DIV_SCALE_F{bits}", Operation(division.scale, (bits,) * 3, bits, True)


def _convert(to: str, bits: int, origin: str, unit: Unit, a: Bits) -> Bits:
    if origin != "F":
        unit.require_nearest(bits)
        return unit.arithmetic.from_integer(a, bits, signed=origin == "I")
    if to != "F":
        return unit.arithmetic.to_integer(a, bits, signed=to == "I")[0]
    return unit.convert(a, bits)


def _conversions() -> Iterator[tuple[str, Operation]]:
    for to, bits, origin, from_bits in product("FIU", _WIDTHS, "FIU", _WIDTHS):
        if "F" in (to, origin):
            operation = Operation(
                partial(_convert, to, bits, origin), (from_bits,), bits, to == "F"
            )
            yield f"CVT_{to}{bits}_{origin}{from_bits}", operation


def _towards_zero(unit: Unit, a: Bits) -> Bits:
    return unit.convert(a, 16, TOWARDS_ZERO)


def _rounded(
    bits: int, signed: bool, rounding: str, *steps: tuple[str, float]
) -> Callable[[Unit, Bits], Bits]:
    """A single as an integer, after some steps with constants. Doubles keep those exact."""

    def convert(unit: Unit, a: Bits) -> Bits:
        arithmetic, wide = unit.arithmetic, unit.arithmetic.convert(unit.read(a), 64)
        for name, operand in steps:
            wide = arithmetic.compute(name, wide, number(wide, operand))
        return arithmetic.to_integer(arithmetic.compute(rounding, wide), bits, signed=signed)[0]

    return convert


def _exponent(unit: Unit, a: Bits) -> Bits:
    return unit.frexp(a)[1]


def _canonical_half(unit: Unit, half: Bits) -> Bits:
    """A quiet NaN keeps its sign and payload."""
    return select(is_nan(half) & ~is_signaling(half), half, unit.canonicalize(half))


def _pairwise(convert: Callable[[Unit, Bits], Bits], bits: int = 32) -> Operation:
    def both(unit: Unit, *pair: Bits) -> Bits:
        return join([convert(unit, half) for half in pair])

    return Operation(both, (bits, bits), 32)


def _to_single(unit: Unit, a: Bits) -> Bits:
    return unit.convert(a, 32)


def _float_dot(kind: str, bits: int) -> Operation:
    """It adds the low product and then the high one, in single precision."""

    def compute(unit: Unit, a: Bits, b: Bits, c: Bits) -> Bits:
        widen = widened if kind == "BF16" else partial(_to_single, unit)
        total = c if bits == 32 else widen(c)
        for x, y in zip(a.split(16), b.split(16), strict=True):
            total = unit.compute("fma", widen(x), widen(y), total)
        if bits == 32:
            return total
        return hardware_rounded(unit, total) if kind == "BF16" else unit.convert(total, 16)

    return Operation(compute, (32, 32, bits), bits, True)


def _sixteenths(unit: Unit, a: Bits) -> Bits:
    whole = unit.arithmetic.from_integer(a.field(0, 4), 32, signed=True)
    return unit.arithmetic.scale(whole, a.like(-4))


def _insert_byte(unit: Unit, a: Bits, place: Bits, old: Bits) -> Bits:
    byte, shift = unit.arithmetic.to_integer(a, 8, signed=False)[0].zext(32), (place & 3) << 3
    return old & ~(old.like(0xFF) << shift) | byte << shift


_SIGNED_NORM = _rounded(16, True, "roundeven", ("maximum", -1), ("minimum", 1), ("multiply", 32767))
_UNSIGNED_NORM = _rounded(16, False, "roundeven", ("minimum", 1), ("multiply", 65535))

_IRREGULAR: dict[str, Operation] = {
    **{
        f"CVT_F32_UBYTE{n}": Operation(partial(byte_to_float, n), (32,), 32, True) for n in range(4)
    },
    "CVT_HI_F32_F16": Operation(lambda unit, a: _to_single(unit, a.field(16, 16)), (32,), 32, True),
    "CVT_F32_BF16": Operation(plain(widened), (16,), 32, True),
    "CVT_FLR_I32_F32": Operation(_rounded(32, True, "floor"), (32,), 32),
    "CVT_RPI_I32_F32": Operation(_rounded(32, True, "floor", ("add", 0.5)), (32,), 32),
    "CVT_PKRTZ_F16_F32": _pairwise(_towards_zero),
    "CVT_PK_RTZ_F16_F32": _pairwise(_towards_zero),
    "CVT_PK_F16_F32": _pairwise(lambda unit, a: unit.convert(a, 16)),
    "CVT_PK_BF16_F32": _pairwise(hardware_rounded),
    "CVT_PKNORM_I16_F32": _pairwise(_SIGNED_NORM),
    "CVT_PKNORM_U16_F32": _pairwise(_UNSIGNED_NORM),
    "CVT_PK_U8_F32": Operation(_insert_byte, (32, 32, 32), 32),
    "PACK_B32_F16": _pairwise(_canonical_half, 16),
    "FREXP_EXP_I16_F16": Operation(_exponent, (16,), 16),
    "FREXP_EXP_I32_F32": Operation(_exponent, (32,), 32),
    "FREXP_EXP_I32_F64": Operation(_exponent, (64,), 32),
    "CVT_OFF_F32_I4": Operation(_sixteenths, (32,), 32, True),
    "DOT2_F32_F16": _float_dot("F16", 32),
    "DOT2C_F32_F16": _float_dot("F16", 32),
    "DOT2_F16_F16": _float_dot("F16", 16),
    "DOT2_F32_BF16": _float_dot("BF16", 32),
    "DOT2C_F32_BF16": _float_dot("BF16", 32),
    "DOT2_BF16_BF16": _float_dot("BF16", 16),
}

_FLOAT_CONDITIONS = {
    "F": "false",
    "TRU": "true",
    "T": "true",
    "O": "ord",
    "U": "uno",
    "LT": "olt",
    "EQ": "oeq",
    "LE": "ole",
    "GT": "ogt",
    "LG": "one",
    "GE": "oge",
    "NLT": "uge",
    "NEQ": "une",
    "NLE": "ugt",
    "NGT": "ule",
    "NLG": "ueq",
    "NGE": "ult",
}


def _compare(predicate: str, unit: Unit, a: Bits, b: Bits) -> Bits:
    return unit.compare(predicate, a, b)


def _comparisons() -> Iterator[tuple[str, Operation]]:
    for bits in _WIDTHS:
        yield f"CMP_CLASS_F{bits}", Operation(plain(floats.in_class), (bits, 16), 1)
        for name, predicate in _FLOAT_CONDITIONS.items():
            yield f"CMP_{name}_F{bits}", Operation(partial(_compare, predicate), (bits, bits), 1)


OPERATIONS = dict([*_arithmetic(), *_conversions(), *_comparisons()]) | _IRREGULAR
