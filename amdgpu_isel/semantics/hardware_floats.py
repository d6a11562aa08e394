"""The hardware's float operations, by mnemonic. Each takes the float unit and its sources."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from amdgpu_isel.semantics import division
from amdgpu_isel.semantics.domain import Bits, select
from amdgpu_isel.semantics.floats import (
    FloatUnit,
    copy_sign,
    default_nan,
    float_format,
    is_infinite,
    is_signaling,
    magnitude,
    negate,
    number,
)

Unit: TypeAlias = FloatUnit[Bits]
Operation: TypeAlias = Callable[..., Bits]


def exact(name: str) -> Operation:
    """An operation of IEEE 754."""
    return lambda unit, *operands: unit.compute(name, *operands)


def _approximate(name: str) -> Operation:
    """In single precision these know no denormals, whatever the mode."""
    return lambda unit, a: unit.function(name, a, flush=a.bits == 32 or None)


def mad(unit: Unit, a: Bits, b: Bits, c: Bits) -> Bits:
    """The unfused multiply-add, which knows no denormals."""
    return unit.compute("add", unit.compute("multiply", a, b, flush=True), c, flush=True)


def clamp(unit: Unit, a: Bits) -> Bits:
    compute, raised = unit.arithmetic.compute, "maximum_number" if unit.dx10_clamp else "maximum"
    return unit.apply(
        lambda x: compute("minimum", compute(raised, x, number(x, 0)), number(x, 1)), a
    )


def _extreme(name: str, unit: Unit, a: Bits, b: Bits) -> Bits:
    """It passes over a NaN, but before GFX12 in IEEE mode only over a quiet one."""
    chosen = unit.compute(name, a, b, flush=None if unit.min_max_flushes else False)
    signals = unit.ieee and unit.min_max_signals
    if not signals or unit.arithmetic.lenient:  # which leaves the result open
        return chosen
    return select(is_signaling(a) | is_signaling(b), default_nan(a), chosen)


_min, _max = partial(_extreme, "minimum_number"), partial(_extreme, "maximum_number")
_minimum, _maximum = exact("minimum"), exact("maximum")


def _median(unit: Unit, a: Bits, b: Bits, c: Bits) -> Bits:
    """The larger of two, without the first that equals the largest. With a NaN, the minimum."""
    largest = _max(unit, _max(unit, a, b), c)
    is_a, is_b = (unit.compare("oeq", largest, each) for each in (a, b))
    middle = _max(unit, select(is_a, b, a), select(is_a | is_b, c, b))
    low, high = _min(unit, a, b), _max(unit, a, b)
    if unit.arithmetic.lenient:  # the same but for a zero's sign, and it keeps error bounds
        middle = unit.arithmetic.either_zero(_max(unit, low, _min(unit, high, c)))
    any_nan = unit.compare("uno", a, b) | unit.compare("uno", c, c)
    return select(any_nan, _min(unit, low, c), middle)


def _then(first: Operation, second: Operation) -> Operation:
    return lambda unit, a, b, c: second(unit, first(unit, a, b), c)


def _fract(unit: Unit, a: Bits) -> Bits:
    compute, below_one = unit.arithmetic.compute, number(a, 1) - 1
    return unit.apply(
        lambda x: compute("minimum", compute("subtract", x, compute("floor", x)), below_one), a
    )


def _finite(name: str, *, largest: bool) -> Operation:
    """The old forms of a function, which give zero or the largest number for an infinity."""

    def limited(unit: Unit, a: Bits) -> Bits:
        result = _approximate(name)(unit, a)
        limit = a.like(float_format(a.bits).infinity - 1 if largest else 0)
        return select(is_infinite(result), copy_sign(limit, result), result)

    return limited


def _zero_wins(operation: Operation) -> Operation:
    """DirectX 9's product, in which zero times anything is zero."""

    def legacy(unit: Unit, a: Bits, b: Bits, *addend: Bits) -> Bits:
        zero = a.like(0)
        has_zero = unit.compare("oeq", a, zero) | unit.compare("oeq", b, zero)
        return operation(unit, select(has_zero, zero, a), select(has_zero, zero, b), *addend)

    return legacy


def _cube(part: str) -> Operation:
    """The face of a cube map that a direction meets, and its coordinates there."""

    def project(unit: Unit, x: Bits, y: Bits, z: Bits) -> Bits:
        compare, compute = unit.arithmetic.compare, unit.arithmetic.compute

        def by_sign(axis: Bits, negative: Bits, positive: Bits) -> Bits:
            return select(compare("olt", axis, axis.like(0)), negative, positive)

        def dominates(a: Bits, b: Bits) -> Bits:
            return compare("oge", magnitude(a), magnitude(b))

        axes = list(enumerate((x, y, z)))
        on_x, on_y, on_z = {
            "ID": [by_sign(axis, number(x, 2 * n + 1), number(x, 2 * n)) for n, axis in axes],
            "SC": [by_sign(x, z, negate(z)), x, by_sign(z, negate(x), x)],
            "TC": [negate(y), by_sign(y, negate(z), z), negate(y)],
            "MA": [compute("add", axis, axis) for _, axis in axes],
        }[part]
        flat = select(dominates(y, x), on_y, on_x)
        return compute("copy", select(dominates(z, x) & dominates(z, y), on_z, flat))

    return lambda unit, *direction: unit.apply(partial(project, unit), *direction)


def byte_to_float(index: int, unit: Unit, a: Bits) -> Bits:
    return unit.arithmetic.from_integer(a.field(8 * index, 8), 32, signed=False)


# A key may list several mnemonics.
_UNARY: dict[str, Operation] = {
    "TRUNC": exact("trunc"),
    "CEIL": exact("ceil"),
    "FLOOR": exact("floor"),
    "RNDNE": exact("roundeven"),
    "FRACT": _fract,
    "FREXP_MANT": lambda unit, a: unit.frexp(a)[0],
    "RCP RCP_IFLAG": _approximate("v_rcp"),
    "RCP_LEGACY": _finite("v_rcp", largest=False),
    "RSQ": _approximate("v_rsq"),
    "RSQ_LEGACY": _finite("v_rsq", largest=False),
    "RSQ_CLAMP": _finite("v_rsq", largest=True),
    "SQRT": _approximate("v_sqrt"),
    "EXP": _approximate("v_exp"),
    "LOG": _approximate("v_log"),
    "LOG_CLAMP": _finite("v_log", largest=True),
    "TANH": lambda unit, a: unit.function("tanh", a),
    "SIN": lambda unit, a: unit.function("v_sin", a),
    "COS": lambda unit, a: unit.function("v_cos", a),
}
_BINARY: dict[str, Operation] = {
    "ADD": exact("add"),
    "SUB": exact("subtract"),
    "SUBREV": lambda unit, a, b: unit.compute("subtract", b, a),
    "MUL": exact("multiply"),
    "MUL_LEGACY": _zero_wins(exact("multiply")),
    "MIN MIN_NUM": _min,
    "MAX MAX_NUM": _max,
    "MINIMUM": _minimum,
    "MAXIMUM": _maximum,
    "MIN_LEGACY": lambda unit, a, b: select(unit.compare("olt", a, b), a, b),
    "MAX_LEGACY": lambda unit, a, b: select(unit.compare("ogt", a, b), a, b),
    "LDEXP": FloatUnit.ldexp,
}
_TERNARY: dict[str, Operation] = {
    "FMA FMAC FMAAK FMAMK": exact("fma"),
    "MAD MAC MADAK MADMK": mad,
    "FMA_LEGACY FMAC_LEGACY": _zero_wins(exact("fma")),
    "MAD_LEGACY MAC_LEGACY": _zero_wins(mad),
    "MIN3": _then(_min, _min),
    "MAX3": _then(_max, _max),
    "MINMAX": _then(_min, _max),
    "MAXMIN": _then(_max, _min),
    "MED3": _median,
    "MINIMUM3": _then(_minimum, _minimum),
    "MAXIMUM3": _then(_maximum, _maximum),
    "MINIMUMMAXIMUM": _then(_minimum, _maximum),
    "MAXIMUMMINIMUM": _then(_maximum, _minimum),
    "DIV_FIXUP": division.fix_up,
    "DIV_FMAS": division.multiply_add,
    **{f"CUBE{part}": _cube(part) for part in ("ID", "SC", "TC", "MA")},
}
BY_SOURCES = {1: _UNARY, 2: _BINARY, 3: _TERNARY}
OPERATIONS = {
    name: operation
    for operations in BY_SOURCES.values()
    for names, operation in operations.items()
    for name in names.split()
}
