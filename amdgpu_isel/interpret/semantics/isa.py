"""The arithmetic of the scalar and vector units, by mnemonic, as AMD's ISA manuals define it.

A mnemonic here lacks the unit and the encoding: `ADD_F32` serves S_ADD_F32, V_ADD_F32_e64 and each
half of V_PK_ADD_F32. Operands, modifiers and condition codes are the business of `alu`.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import partial, reduce

import numpy as np
from attrs import frozen

from amdgpu_isel.interpret import division, floats, integers
from amdgpu_isel.interpret.float_operations import BYTE_CONVERSIONS, OPERATIONS
from amdgpu_isel.interpret.floats import FloatUnit
from amdgpu_isel.interpret.integers import Extension, compare, sext, zext
from amdgpu_isel.interpret.semantics.registry import Results
from amdgpu_isel.interpret.values import Array, Value, constant, join, pick, select

Compute = Callable[..., Results]


@frozen
class Operation:
    """`compute` takes the float unit, then sources of the widths in `sources`.

    A source of width 1 is a lane's bit of a mask, or SCC; a second result is one too. `clamped`
    stands in for `compute` when the clamp bit of an integer operation is set.
    """

    compute: Compute
    sources: tuple[int, ...]
    bits: int
    is_float: bool = False
    clamped: Compute | None = None


def _plain(compute: Compute) -> Compute:
    return lambda _, *sources: compute(*sources)


def _reversed(compute: Compute) -> Compute:
    return lambda a, b, *rest: compute(b, a, *rest)


def _shift(shift: Callable[[Value, Value], Value]) -> Callable[[Value, Value], Value]:
    return lambda a, amount: shift(a, amount & a.bits - 1)


_shl, _lshr, _ashr = _shift(operator.lshift), _shift(operator.rshift), _shift(Value.ashr)


def _permute(high: Value, low: Value, selectors: Value) -> Value:
    data = join([low, high])
    signs = [half.sign.sext(8) for half in data.split(16)]
    choices = [*data.split(8), *signs, constant(8, 0)]
    return join([pick(selector, choices, constant(8, -1)) for selector in selectors.split(8)])


def _truth_table(a: Value, b: Value, c: Value, table: Value) -> Value:
    result = constant(a.bits, 0)
    for row in range(8):
        if table.data.item() >> row & 1:
            result |= (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
    return result


def _differences(unit: int, a: Value, b: Value, *, masked: bool = False) -> Value:
    """The sum of absolute differences. A masked one skips the zeros of the reference."""
    total = constant(32, 0)
    for x, y in zip(a.split(unit), b.split(unit), strict=True):
        difference = (integers.umax(x, y) - integers.umin(x, y)).zext(32)
        total += select(y, difference, 0) if masked else difference
    return total


def _interpolate(a: Value, b: Value, c: Value) -> Value:
    triples = zip(a.split(8), b.split(8), c.split(8), strict=True)
    return join([(x.zext(9) + y.zext(9) + (z & 1).zext(9)).field(1, 8) for x, y, z in triples])


def dot(unit: int, extends: tuple[Extension, Extension], a: Value, b: Value) -> Value:
    """The exact sum of the products of fields of that width, in 64 bits."""
    pairs = zip(a.split(unit), b.split(unit), strict=True)
    return reduce(operator.add, (extends[0](x, 64) * extends[1](y, 64) for x, y in pairs))


def _pack(*halves: int) -> Compute:
    return lambda a, b: join([a.field(16 * halves[0], 16), b.field(16 * halves[1], 16)])


# Operations whose sources and result all have the width that ends the mnemonic, by source count.
_BY_WIDTH: dict[int, dict[str, Compute]] = {
    1: {
        "MOV ACCVGPR_MOV ACCVGPR_READ ACCVGPR_WRITE": lambda a: a,
        "NOT": operator.invert,
        "BREV BFREV": integers.reverse,
        "ABS": integers.absolute,
    },
    2: {
        "AND": operator.and_,
        "OR": operator.or_,
        "XOR": operator.xor,
        "NAND": lambda a, b: ~(a & b),
        "NOR": lambda a, b: ~(a | b),
        "XNOR": lambda a, b: ~(a ^ b),
        "ANDN1": lambda a, b: ~a & b,
        "ANDN2": lambda a, b: a & ~b,
        "ORN1": lambda a, b: ~a | b,
        "ORN2": lambda a, b: a | ~b,
        "MUL MUL_LO": operator.mul,
        "ABSDIFF": lambda a, b: integers.absolute(a - b),
    },
    3: {
        "ADD3": lambda a, b, c: a + b + c,
        "OR3": lambda a, b, c: a | b | c,
        "XOR3": lambda a, b, c: a ^ b ^ c,
        "AND_OR": lambda a, b, c: a & b | c,
        "XAD": lambda a, b, c: (a ^ b) + c,
        "ADD_LSHL": lambda a, b, c: _shl(a + b, c),
        "LSHL_ADD": lambda a, b, c: _shl(a, b) + c,
        "LSHL_OR": lambda a, b, c: _shl(a, b) | c,
        "BFI": lambda mask, a, b: mask & a | ~mask & b,
        "PERM": _permute,
    },
}


def _by_signedness(signed: bool) -> dict[str, tuple[int, Compute]]:
    """The same for operations that differ between the I and U types, with their source counts."""
    extend = sext if signed else zext
    low, high = (integers.smin, integers.smax) if signed else (integers.umin, integers.umax)
    extract = integers.signed_field if signed else integers.unsigned_field
    return {
        "MIN": (2, low),
        "MAX": (2, high),
        "MIN3": (3, lambda a, b, c: low(low(a, b), c)),
        "MAX3": (3, lambda a, b, c: high(high(a, b), c)),
        "MINMAX": (3, lambda a, b, c: high(low(a, b), c)),
        "MAXMIN": (3, lambda a, b, c: low(high(a, b), c)),
        "MED3": (3, partial(integers.median, low, high)),
        "MUL_HI": (2, partial(integers.high_product, extend)),
        "BFE": (3, lambda a, offset, width: extract(a, offset & 31, width & 31)),
    }


def _saturating(exact: Compute, sources: tuple[int, ...], bits: int, signed: bool) -> Operation:
    """An operation given by its exact 64-bit result, which wraps or, when clamped, saturates."""

    def clamped(*operands: Value) -> Value:
        result = exact(*operands)
        assert isinstance(result, Value)
        return integers.saturate(result, bits, signed=signed)

    return Operation(_plain(exact), sources, bits, clamped=_plain(clamped))


def _carrying(arithmetic: Compute, sources: tuple[int, ...], limit: int) -> Operation:
    def clamped(*operands: Value) -> Results:
        result, carry = arithmetic(*operands)  # type: ignore[misc]
        return select(~carry, result, limit), carry

    return Operation(_plain(arithmetic), sources, 32, clamped=_plain(clamped))


def _integer_operations() -> dict[str, Operation]:
    table: dict[str, Operation] = {}

    def enter(names: str, compute: Compute, sources: tuple[int, ...], bits: int = 32) -> None:
        table.update(dict.fromkeys(names.split(), Operation(_plain(compute), sources, bits)))

    for letter, bits in ((letter, bits) for letter in "BIU" for bits in (16, 32, 64)):
        ty, signed = f"{letter}{bits}", letter == "I"
        for count, operations in _BY_WIDTH.items():
            for stems, compute in operations.items():
                enter(
                    " ".join(f"{stem}_{ty}" for stem in stems.split()),
                    compute,
                    (bits,) * count,
                    bits,
                )
        for stem, (count, compute) in _by_signedness(signed).items():
            enter(f"{stem}_{ty}", compute, (bits,) * count, bits)
        for stem, shift in ("LSHL", _shl), ("LSHR", _lshr), ("ASHR", _ashr):
            enter(f"{stem}_{ty}", shift, (bits, min(bits, 32)), bits)
            enter(f"{stem}REV_{ty}", _reversed(shift), (min(bits, 32), bits), bits)
        add, subtract = (
            (integers.saddsat, integers.ssubsat) if signed else (integers.uaddsat, integers.usubsat)
        )
        for stem, wrapping, clamped in (
            ("ADD", operator.add, add),
            ("SUB", operator.sub, subtract),
            ("SUBREV", _reversed(operator.sub), _reversed(subtract)),
        ):
            sum_ = Operation(_plain(wrapping), (bits, bits), bits, clamped=_plain(clamped))
            table[f"{stem}_{ty}"] = table[f"{stem}_NC_{ty}"] = sum_
        enter(f"CNDMASK_{ty}", lambda a, b, mask: select(mask, b, a), (bits, bits, 1), bits)
        enter(f"CSELECT_{ty}", lambda a, b, scc: select(scc, a, b), (bits, bits, 1), bits)
        enter(f"BITOP3_{ty}", _truth_table, (bits, bits, bits, 8), bits)
        enter(f"BFM_{ty}", partial(_bit_mask, bits), (32, 32), bits)
        enter(f"BCNT1_I32_{ty}", integers.population, (bits,))
        enter(f"BCNT0_I32_{ty}", lambda a: integers.population(~a), (bits,))
        enter(f"FF1_I32_{ty}", integers.first_bit_low, (bits,))
        enter(f"FF0_I32_{ty}", lambda a: integers.first_bit_low(~a), (bits,))

    for letter, extend in ("U", zext), ("I", sext):
        table |= _multiplications(letter, extend)
    for stem, arithmetic, limit in (
        ("ADD_CO ADDC", integers.add_carry, -1),
        ("SUB_CO SUBB", integers.subtract_borrow, 0),
        ("SUBREV_CO SUBBREV", _reversed(integers.subtract_borrow), 0),
    ):
        first, chained = stem.split()
        table[f"{first}_U32"] = _carrying(arithmetic, (32, 32), limit)
        table[f"{chained}_U32"] = _carrying(arithmetic, (32, 32, 1), limit)
    sums: dict[str, Callable[[Value, Value], Value]] = {
        "SAD_U8": partial(_differences, 8),
        "SAD_U16": partial(_differences, 16),
        "SAD_U32": partial(_differences, 32),
        "SAD_HI_U8": lambda a, b: _differences(8, a, b) << 16,
        "MSAD_U8": partial(_differences, 8, masked=True),
    }
    for name, differences in sums.items():
        table[name] = _saturating(_accumulating(differences, zext), (32, 32, 32), 32, False)

    enter("FFBH_U32 FLBIT_I32_B32", integers.first_bit_high, (32,))
    enter("FLBIT_I32_B64", integers.first_bit_high, (64,))
    enter("FFBH_I32 FLBIT_I32", integers.first_bit_unlike_sign, (32,))
    enter("FLBIT_I32_I64", integers.first_bit_unlike_sign, (64,))
    enter("FFBL_B32", integers.first_bit_low, (32,))
    enter("BCNT_U32_B32", lambda a, b: integers.population(a) + b, (32, 32))
    enter("ALIGNBIT_B32", integers.funnel_right, (32, 32, 16))
    enter("ALIGNBYTE_B32", lambda a, b, c: integers.funnel_right(a, b, c << 3), (32, 32, 16))
    enter("LSHL_ADD_U64", lambda a, b, c: (a << (b & 7)) + c, (64, 32, 64), 64)
    enter("LERP_U8", _interpolate, (32, 32, 32))
    enter("SEXT_I32_I8", lambda a: a.field(0, 8).sext(32), (32,))
    enter("SEXT_I32_I16 CVT_I32_I16", lambda a: a.sext(32), (16,))
    enter("CVT_U32_U16", lambda a: a, (16,))
    enter("BITREPLICATE_B64_B32", lambda a: join([b.sext(2) for b in a.split(1)]), (32,), 64)
    enter("CVT_PK_I16_I32", partial(_pack_saturated, 16, True), (32, 32))
    enter("CVT_PK_U16_U32", lambda *ab: join([_at_most_16_bits(x) for x in ab]), (32, 32))
    enter("SAT_PK_U8_I16", lambda a: _pack_saturated(8, False, *a.split(16)), (32,), 16)
    enter("ASHR_PK_I8_I32", partial(_shift_and_pack, True), (32, 32, 32), 16)
    enter("ASHR_PK_U8_I32", partial(_shift_and_pack, False), (32, 32, 32), 16)
    for halves in "LL", "LH", "HL", "HH":
        enter(f"PACK_{halves}_B32_B16", _pack(*map("LH".index, halves)), (32, 32))
    return table


def _bit_mask(bits: int, width: Value, offset: Value) -> Value:
    return _shl(integers.low_mask(bits, width & bits - 1), offset)


def _at_most_16_bits(value: Value) -> Value:
    return integers.umin(value, value.like(0xFFFF)).zext(16)


def _pack_saturated(bits: int, signed: bool, *parts: Value) -> Value:
    return join([integers.saturate(part, bits, signed=signed) for part in parts])


def _shift_and_pack(signed: bool, a: Value, b: Value, amount: Value) -> Value:
    return _pack_saturated(8, signed, _ashr(a, amount), _ashr(b, amount))


def _accumulating(product: Callable[[Value, Value], Value], extend: Extension) -> Compute:
    return lambda a, b, c: extend(product(a, b), 64) + extend(c, 64)


def _multiplications(letter: str, extend: Extension) -> dict[str, Operation]:
    signed = letter == "I"
    product24 = partial(integers.product24, extend)
    product = partial(integers.full_product, extend)
    exact: dict[str, tuple[Compute, tuple[int, ...], int]] = {
        "MUL_?32_?24": (product24, (32, 32), 32),
        "MUL_HI_?32_?24": (lambda a, b: product24(a, b).ashr(32), (32, 32), 32),
        "MAD_?32_?24": (_accumulating(product24, extend), (32, 32, 32), 32),
        "MAD_?16": (_accumulating(product, extend), (16, 16, 16), 16),
        "MAD_?32_?16": (_accumulating(product, extend), (16, 16, 32), 32),
    }
    for unit in 4, 8, 16:
        total = _accumulating(partial(dot, unit, (extend, extend)), extend)
        for accumulates in "", "C":
            exact[f"DOT{32 // unit}{accumulates}_?32_?{unit}"] = total, (32, 32, 32), 32
    table = {name: _saturating(*entry, signed) for name, entry in exact.items()}
    multiply_add = _plain(partial(integers.wide_multiply_add, extend))
    table["MAD_?64_?32"] = Operation(multiply_add, (32, 32, 64), 64)
    table["MUL_?64_?32"] = Operation(_plain(product), (32, 32), 64)
    return {name.replace("?", letter): operation for name, operation in table.items()}


# Floating point.

_TERNARY = re.compile(r"FMA|MAD|\w+3|MINMAX|MAXMIN|M\w+MUMM\w+|DIV_|CUBE")
_BINARY = re.compile(r"ADD|SUB|MUL|MIN|MAX|LDEXP")
_SYNONYMS = {"FMAC": "FMA", "MAC": "MAD", "FMAAK": "FMA", "FMAMK": "FMA", "MADAK": "MAD"}
_SYNONYMS |= {"MADMK": "MAD", "MIN_NUM": "MIN", "MAX_NUM": "MAX"}
_SYNONYMS |= {"FMAC_LEGACY": "FMA_LEGACY", "MAC_LEGACY": "MAD_LEGACY"}


def _float_arithmetic(stem: str, bits: int) -> Operation | None:
    stem = _SYNONYMS.get(stem, stem)
    if stem == "SUBREV":
        return Operation(lambda unit, a, b: unit.subtract(b, a), (bits, bits), bits, True)
    if stem == "DIV_SCALE":
        return Operation(division.scale, (bits,) * 3, bits, True)
    if stem not in OPERATIONS:
        return None
    sources = (bits,) * (3 if _TERNARY.match(stem) else 2 if _BINARY.match(stem) else 1)
    sources = {"LDEXP": (bits, min(bits, 32)), "DIV_FMAS": (*sources, 1)}.get(stem, sources)
    return Operation(OPERATIONS[stem], sources, bits, True)


def _conversion(to: str, to_bits: int, origin: str, from_bits: int) -> Operation:
    def convert(unit: FloatUnit, a: Value) -> Value:
        if origin != "F":
            return unit.from_integer(a, to_bits, signed=origin == "I")
        if to != "F":
            return unit.to_integer(a, to_bits, signed=to == "I")[0]
        return unit.convert(a, to_bits)

    return Operation(convert, (from_bits,), to_bits, to == "F")


def _towards_zero(unit: FloatUnit, a: Value) -> Value:
    def truncated(x: Array) -> Array:
        nearest = x.astype(np.float16)
        inner = np.nextafter(nearest, np.float16(0))
        return np.where(np.abs(nearest) > np.abs(x), inner, nearest).astype(np.float64)

    return unit.apply(truncated, a, bits=16)


def _rounded(rounding: Callable[[Array], Array], bits: int, signed: bool) -> Compute:
    return lambda unit, a: unit.to_integer(unit.apply(rounding, a), bits, signed=signed)[0]


def _to_bfloat(unit: FloatUnit, a: Value) -> Value:
    rounded = a + 0x7FFF + a.field(16, 1).zext(32)
    return select(unit.compare("ord", a, a), rounded.field(16, 16), 0x7FC0)


def _from_bfloat(a: Value) -> Value:
    return join([constant(16, 0), a])


def _pairwise(convert: Compute, bits: int = 32) -> Operation:
    def both(unit: FloatUnit, *pair: Value) -> Value:
        return join([convert(unit, half) for half in pair])  # type: ignore[misc]

    return Operation(both, (bits, bits), 32)


def _float_dot(widen: Callable[[FloatUnit, Value], Value], bits: int) -> Operation:
    def compute(unit: FloatUnit, a: Value, b: Value, c: Value) -> Value:
        halves = [widen(unit, half) for half in (*a.split(16), *b.split(16))]
        return unit.apply(lambda z, w, x, u, v: w * u + x * v + z, c, *halves)

    return Operation(compute, (32, 32, bits), bits, True)


def _insert_byte(unit: FloatUnit, a: Value, place: Value, old: Value) -> Value:
    byte, shift = unit.to_integer(a, 8, signed=False)[0].zext(32), (place & 3) << 3
    return old & ~(old.like(0xFF) << shift) | byte << shift


def _to_single(unit: FloatUnit, a: Value) -> Value:
    return unit.convert(a, 32)


_SIGNED_NORM = _rounded(lambda x: np.rint(np.clip(x, -1, 1) * 32767), 16, True)
_UNSIGNED_NORM = _rounded(lambda x: np.rint(np.clip(x, 0, 1) * 65535), 16, False)

_IRREGULAR: dict[str, Operation] = {
    **{name: Operation(convert, (32,), 32, True) for name, convert in BYTE_CONVERSIONS.items()},
    "CVT_HI_F32_F16": Operation(lambda unit, a: _to_single(unit, a.field(16, 16)), (32,), 32, True),
    "CVT_F32_BF16": Operation(_plain(_from_bfloat), (16,), 32, True),
    "CVT_FLR_I32_F32": Operation(_rounded(np.floor, 32, True), (32,), 32),
    "CVT_RPI_I32_F32": Operation(_rounded(lambda x: np.floor(x + 0.5), 32, True), (32,), 32),
    "CVT_PKRTZ_F16_F32": _pairwise(_towards_zero),
    "CVT_PK_RTZ_F16_F32": _pairwise(_towards_zero),
    "CVT_PK_F16_F32": _pairwise(lambda unit, a: unit.convert(a, 16)),
    "CVT_PK_BF16_F32": _pairwise(_to_bfloat),
    "CVT_PKNORM_I16_F32": _pairwise(_SIGNED_NORM),
    "CVT_PKNORM_U16_F32": _pairwise(_UNSIGNED_NORM),
    "CVT_PK_U8_F32": Operation(_insert_byte, (32, 32, 32), 32),
    "PACK_B32_F16": _pairwise(FloatUnit.canonicalize, 16),
    "FREXP_EXP_I16_F16": Operation(FloatUnit.frexp_exponent, (16,), 16),
    "FREXP_EXP_I32_F32": Operation(FloatUnit.frexp_exponent, (32,), 32),
    "FREXP_EXP_I32_F64": Operation(FloatUnit.frexp_exponent, (64,), 32),
    "DOT2_F32_F16": _float_dot(_to_single, 32),
    "DOT2C_F32_F16": _float_dot(_to_single, 32),
    "DOT2_F16_F16": _float_dot(_to_single, 16),
    "DOT2_F32_BF16": _float_dot(lambda _, a: _from_bfloat(a), 32),
    "DOT2C_F32_BF16": _float_dot(lambda _, a: _from_bfloat(a), 32),
    **_integer_operations(),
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


def _comparison(condition: str, letter: str, bits: int) -> Operation | None:
    if condition == "CLASS":
        return Operation(_plain(floats.in_class), (bits, 16), 1)
    if letter == "F" and condition in _FLOAT_CONDITIONS:
        predicate = _FLOAT_CONDITIONS[condition]
        return Operation(lambda unit, a, b: unit.compare(predicate, a, b), (bits, bits), 1)
    if condition in ("F", "T"):
        return Operation(lambda *_: constant(1, condition == "T"), (bits, bits), 1)
    relation = condition.lower().replace("lg", "ne")
    if relation not in integers.RELATIONS:
        return None
    return Operation(_plain(partial(compare, "us"[letter == "I"] + relation)), (bits, bits), 1)


def operation(mnemonic: str) -> Operation | None:
    if mnemonic in _IRREGULAR:
        return _IRREGULAR[mnemonic]
    if parts := re.fullmatch(r"CMP_([A-Z]+)_([FIU])(16|32|64)", mnemonic):
        return _comparison(parts[1], parts[2], int(parts[3]))
    if parts := re.fullmatch(r"CVT_([FIU])(16|32|64)_([FIU])(16|32|64)", mnemonic):
        return _conversion(parts[1], int(parts[2]), parts[3], int(parts[4]))
    if parts := re.fullmatch(r"(\w+)_F(16|32|64)", mnemonic):
        return _float_arithmetic(parts[1], int(parts[2]))
    return None
