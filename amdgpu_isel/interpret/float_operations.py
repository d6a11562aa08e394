"""Float operations that generic instructions, intrinsics and the hardware have in common.

Each takes the float unit and its operands. The names are those of the hardware.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce
from typing import TypeAlias

import numpy as np

from amdgpu_isel.interpret import division
from amdgpu_isel.interpret.floats import FloatUnit, float_format, larger, smaller
from amdgpu_isel.interpret.values import Array, Value, blend, select

Operation: TypeAlias = Callable[..., Value]


def of_reals(function: Callable[..., Array]) -> Operation:
    return lambda unit, *operands: unit.apply(function, *operands)


def transcendental(function: Callable[[Array], Array]) -> Operation:
    """In single precision these know no denormals, whatever the mode."""
    return lambda unit, a: unit.apply(function, a, flush=True if a.bits == 32 else None)


def _fract(unit: FloatUnit, a: Value) -> Value:
    below_one = 1 - 2.0 ** -(float_format(a.bits).fraction + 1)
    return unit.apply(lambda x: np.minimum(x - np.floor(x), below_one), a)


def _revolutions(function: Callable[[Array], Array]) -> Operation:
    return of_reals(lambda x: function((x - np.rint(x)) * (2 * np.pi)))


def _reciprocal_root(x: Array) -> Array:
    root: Array = 1 / np.sqrt(x)
    return root


def _finite(operation: Operation, replacement: Callable[[Array, float], Array]) -> Operation:
    """The old forms of an operation, which give something else for an infinity."""

    def limited(unit: FloatUnit, a: Value) -> Value:
        largest = float(np.finfo(float_format(a.bits).dtype).max)
        return unit.apply(
            lambda x: np.where(np.isinf(x), replacement(x, largest), x), operation(unit, a)
        )

    return limited


def _zero_wins(operation: Operation) -> Operation:
    """DirectX 9's product, in which zero times anything is zero."""

    def legacy(unit: FloatUnit, a: Value, b: Value, *addend: Value) -> Value:
        zero = (unit.read(a) == 0) | (unit.read(b) == 0)
        factors = (blend(zero, x & 0, x).doubting(unit.doubts(a, b)) for x in (a, b))
        return operation(unit, *factors, *addend)

    return legacy


def _median(unit: FloatUnit, a: Value, b: Value, c: Value) -> Value:
    """With a NaN among the operands it is their minimum."""
    low, high = unit.minimum(a, b), unit.maximum(a, b)
    any_nan = unit.compare("uno", a, b) | unit.compare("uno", c, c)
    return select(any_nan, unit.minimum(low, c), unit.maximum(low, unit.minimum(high, c)))


def _of_three(operation: Operation) -> Operation:
    return lambda unit, *operands: reduce(partial(operation, unit), operands)


def _then(first: Operation, second: Operation) -> Operation:
    return lambda unit, a, b, c: second(unit, first(unit, a, b), c)


def _cube(part: str) -> Operation:
    """The face of a cube map that a direction meets, and its coordinates there."""

    def project(x: Array, y: Array, z: Array) -> Array:
        on_x, on_y, on_z = {
            "id": (1.0 * (x < 0), 2.0 + (y < 0), 4.0 + (z < 0)),
            "sc": (np.where(x < 0, z, -z), x, np.where(z < 0, -x, x)),
            "tc": (-y, np.where(y < 0, -z, z), -y),
            "ma": (2 * x, 2 * y, 2 * z),
        }[part]
        z_is_major = (np.abs(z) >= np.abs(x)) & (np.abs(z) >= np.abs(y))
        return np.where(z_is_major, on_z, np.where(np.abs(y) >= np.abs(x), on_y, on_x))

    return of_reals(project)


def _byte_to_float(index: int, unit: FloatUnit, a: Value) -> Value:
    return unit.from_integer(a.field(8 * index, 8), 32, signed=False)


BYTE_CONVERSIONS = {f"CVT_F32_UBYTE{index}": partial(_byte_to_float, index) for index in range(4)}

_reciprocal = transcendental(np.reciprocal)
_minimum, _maximum = of_reals(smaller), of_reals(larger)

OPERATIONS: dict[str, Operation] = {
    "ADD": FloatUnit.add,
    "SUB": FloatUnit.subtract,
    "MUL": FloatUnit.multiply,
    "FMA": FloatUnit.fma,
    "MAD": FloatUnit.mad,
    "MUL_LEGACY": _zero_wins(FloatUnit.multiply),
    "FMA_LEGACY": _zero_wins(FloatUnit.fma),
    "MAD_LEGACY": _zero_wins(FloatUnit.mad),
    "MIN": FloatUnit.minimum,
    "MAX": FloatUnit.maximum,
    "MIN3": _of_three(FloatUnit.minimum),
    "MAX3": _of_three(FloatUnit.maximum),
    "MINMAX": _then(FloatUnit.minimum, FloatUnit.maximum),
    "MAXMIN": _then(FloatUnit.maximum, FloatUnit.minimum),
    "MED3": _median,
    "MINIMUM": _minimum,
    "MAXIMUM": _maximum,
    "MINIMUM3": _of_three(_minimum),
    "MAXIMUM3": _of_three(_maximum),
    "MINIMUMMAXIMUM": _then(_minimum, _maximum),
    "MAXIMUMMINIMUM": _then(_maximum, _minimum),
    "MIN_LEGACY": lambda unit, a, b: select(unit.compare("olt", a, b), a, b),
    "MAX_LEGACY": lambda unit, a, b: select(unit.compare("ogt", a, b), a, b),
    "TRUNC": of_reals(np.trunc),
    "CEIL": of_reals(np.ceil),
    "FLOOR": of_reals(np.floor),
    "RNDNE": of_reals(np.rint),
    "FRACT": _fract,
    "LDEXP": FloatUnit.ldexp,
    "FREXP_MANT": FloatUnit.frexp_mantissa,
    "RCP": _reciprocal,
    "RCP_IFLAG": _reciprocal,
    "RCP_LEGACY": _finite(_reciprocal, lambda x, _: np.copysign(0, x)),
    "RSQ": transcendental(_reciprocal_root),
    "RSQ_LEGACY": _finite(transcendental(_reciprocal_root), lambda x, _: np.copysign(0, x)),
    "RSQ_CLAMP": _finite(transcendental(_reciprocal_root), lambda x, top: np.copysign(top, x)),
    "SQRT": transcendental(np.sqrt),
    "EXP": transcendental(np.exp2),
    "LOG": transcendental(np.log2),
    "LOG_CLAMP": _finite(transcendental(np.log2), lambda x, top: np.copysign(top, x)),
    "SIN": _revolutions(np.sin),
    "COS": _revolutions(np.cos),
    "DIV_FIXUP": division.fix_up,
    "DIV_FMAS": division.multiply_add,
    **{f"CUBE{part.upper()}": _cube(part) for part in ("id", "sc", "tc", "ma")},
}
