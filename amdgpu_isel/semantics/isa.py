"""The integer arithmetic of both units, by mnemonic, as AMD's ISA manuals define it.

A mnemonic here lacks the unit and the encoding: `MIN_I16` serves V_MIN_I16_e64 and each half of
V_PK_MIN_I16. Operands, modifiers and condition codes are the business of `alu`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

from amdgpu_isel.semantics import integers
from amdgpu_isel.semantics.domain import Bits, join, pick, select
from amdgpu_isel.semantics.integers import Extension, compare, sext, zext
from amdgpu_isel.semantics.operands import (
    Results,
)

Compute = Callable[..., Results]


class Operation(NamedTuple):
    """`compute` takes the float unit, then sources of the widths in `sources`.

    A source of width 1 is a lane's bit of a mask, or SCC; a second result is one too. `clamped`
    stands in for `compute` when the clamp bit of an integer operation is set.
    """

    compute: Compute
    sources: tuple[int, ...]
    bits: int
    is_float: bool = False
    clamped: Compute | None = None


def plain(compute: Compute) -> Compute:
    return lambda _, *sources: compute(*sources)


def _reversed(compute: Compute) -> Compute:
    return lambda a, b, *rest: compute(b, a, *rest)


def _shift(shift: Callable[[Bits, Bits], Bits]) -> Callable[[Bits, Bits], Bits]:
    return lambda a, amount: shift(a, amount & a.bits - 1)


_shl, _lshr, _ashr = (
    _shift(operator.lshift),
    _shift(operator.rshift),
    _shift(lambda a, n: a.ashr(n)),
)


def _permute(high: Bits, low: Bits, selectors: Bits) -> Bits:
    data = join([low, high])
    signs = [half.sign.sext(8) for half in data.split(16)]
    choices = [*data.split(8), *signs, low.constant(8, 0)]
    return join([pick(selector, choices, selector.like(-1)) for selector in selectors.split(8)])


def _truth_table(a: Bits, b: Bits, c: Bits, table: Bits) -> Bits:
    result, known = a.like(0), table.known
    for row in range(8):
        if known is None or known >> row & 1:
            matches = (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
            result |= matches & table.field(row, 1).sext(a.bits)
    return result


def _differences(unit: int, a: Bits, b: Bits, *, masked: bool = False) -> Bits:
    """The sum of absolute differences. A masked one skips the zeros of the reference."""
    total = a.constant(32, 0)
    for x, y in zip(a.split(unit), b.split(unit), strict=True):
        difference = (integers.umax(x, y) - integers.umin(x, y)).zext(32)
        total += select(y, difference, 0) if masked else difference
    return total


def _sliding_differences(a: Bits, b: Bits, sums: Bits, *, masked: bool) -> Bits:
    """Four sums, for the words that start at each of the first four bytes."""
    return join(
        [
            total + _differences(8, a.field(8 * at, 32), b, masked=masked).field(0, total.bits)
            for at, total in enumerate(sums.split(sums.bits // 4))
        ]
    )


def _interpolate(a: Bits, b: Bits, c: Bits) -> Bits:
    triples = zip(a.split(8), b.split(8), c.split(8), strict=True)
    return join([(x.zext(9) + y.zext(9) + (z & 1).zext(9)).field(1, 8) for x, y, z in triples])


def dot(unit: int, extends: tuple[Extension, Extension], a: Bits, b: Bits) -> Bits:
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

    def clamped(*operands: Bits) -> Bits:
        result = exact(*operands)
        assert isinstance(result, Bits)
        return integers.saturate(result, bits, signed=signed)

    return Operation(plain(exact), sources, bits, clamped=plain(clamped))


def _carrying(arithmetic: Compute, sources: tuple[int, ...], limit: int) -> Operation:
    def clamped(*operands: Bits) -> Results:
        result, carry = arithmetic(*operands)  # type: ignore[misc]
        return select(~carry, result, limit), carry

    return Operation(plain(arithmetic), sources, 32, clamped=plain(clamped))


def _integer_operations() -> dict[str, Operation]:
    table: dict[str, Operation] = {}

    def enter(names: str, compute: Compute, sources: tuple[int, ...], bits: int = 32) -> None:
        table.update(dict.fromkeys(names.split(), Operation(plain(compute), sources, bits)))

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
            sum_ = Operation(plain(wrapping), (bits, bits), bits, clamped=plain(clamped))
            table[f"{stem}_{ty}"] = table[f"{stem}_NC_{ty}"] = sum_
        enter(f"CNDMASK_{ty}", lambda a, b, mask: select(mask, b, a), (bits, bits, 1), bits)
        enter(f"CSELECT_{ty}", lambda a, b, scc: select(scc, a, b), (bits, bits, 1), bits)
        enter(f"BITOP3_{ty}", _truth_table, (bits, bits, bits, 8), bits)
        enter(f"BFM_{ty}", partial(_bit_mask, bits), (32, 32), bits)
        enter(f"BITCMP1_{ty}", _lshr, (bits, 32), 1)
        enter(f"BITCMP0_{ty}", lambda a, place: _lshr(~a, place), (bits, 32), 1)
        enter(f"BITSET1_{ty}", lambda place, a: a | _shl(a.like(1), place), (32, bits), bits)
        enter(f"BITSET0_{ty}", lambda place, a: a & ~_shl(a.like(1), place), (32, bits), bits)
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
    sums: dict[str, Callable[[Bits, Bits], Bits]] = {
        "SAD_U8": partial(_differences, 8),
        "SAD_U16": partial(_differences, 16),
        "SAD_U32": partial(_differences, 32),
        "SAD_HI_U8": lambda a, b: _differences(8, a, b) << 16,
        "MSAD_U8": partial(_differences, 8, masked=True),
    }
    for name, differences in sums.items():
        table[name] = _saturating(_accumulating(differences, zext), (32, 32, 32), 32, False)
    for name, bits in ("QSAD_PK_U16_U8", 64), ("MQSAD_PK_U16_U8", 64), ("MQSAD_U32_U8", 128):
        enter(name, partial(_sliding_differences, masked=name[0] == "M"), (64, 32, bits), bits)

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


def _bit_mask(bits: int, width: Bits, offset: Bits) -> Bits:
    return _shl(integers.low_mask(bits, width & bits - 1), offset)


def _at_most_16_bits(value: Bits) -> Bits:
    return integers.umin(value, value.like(0xFFFF)).zext(16)


def _pack_saturated(bits: int, signed: bool, *parts: Bits) -> Bits:
    return join([integers.saturate(part, bits, signed=signed) for part in parts])


def _shift_and_pack(signed: bool, a: Bits, b: Bits, amount: Bits) -> Bits:
    return _pack_saturated(8, signed, _ashr(a, amount), _ashr(b, amount))


def _accumulating(product: Callable[[Bits, Bits], Bits], extend: Extension) -> Compute:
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
    multiply_add = plain(partial(integers.wide_multiply_add, extend))
    table["MAD_?64_?32"] = Operation(multiply_add, (32, 32, 64), 64)
    table["MAD_NC_?64_?32"] = Operation(plain(lambda a, b, c: product(a, b) + c), (32, 32, 64), 64)
    table["MAD_?32"] = Operation(plain(lambda a, b, c: a * b + c), (32, 32, 32), 32)
    table["MUL_?64_?32"] = Operation(plain(product), (32, 32), 64)
    return {name.replace("?", letter): operation for name, operation in table.items()}


def _comparisons() -> dict[str, Operation]:
    table = {}
    for letter, bits in ((letter, bits) for letter in "IU" for bits in (16, 32, 64)):
        sign = "s" if letter == "I" else "u"
        tests: dict[str, Compute] = {
            "F": lambda a, _: a.constant(1, 0),
            "T": lambda a, _: a.constant(1, 1),
            "EQ": partial(compare, "eq"),
            "NE": partial(compare, "ne"),
            "LG": partial(compare, "ne"),
            **{name.upper(): partial(compare, sign + name) for name in ("lt", "le", "gt", "ge")},
        }
        for name, test in tests.items():
            table[f"CMP_{name}_{letter}{bits}"] = Operation(plain(test), (bits, bits), 1)
    return table


OPERATIONS = _integer_operations() | _comparisons()
