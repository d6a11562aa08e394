"""The numpy side of the legality kernels: checked conversion, and evaluation in blocks.

A kernel is written with operators that serve `int` and `ndarray` alike. This module is imported
only when one is given an array, so a run that asks about single values never imports numpy.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]

# Small enough that a kernel's temporaries stay in the processor's cache.
_BLOCK = 1 << 15


def blockwise(kernel: Callable[[Any], Any], values: Integers, dtype: DTypeLike) -> NDArray[Any]:
    """`kernel(values)`, reading the values from memory only once."""
    flat = values.reshape(-1)
    result = np.empty(flat.size, dtype)
    for start in range(0, flat.size, _BLOCK):
        result[start : start + _BLOCK] = kernel(flat[start : start + _BLOCK])
    return result.reshape(values.shape)


def offsets(values: ArrayLike) -> Integers:
    """The values as int64, which they must fit."""
    return _integers(values, -(1 << 63), (1 << 63) - 1).astype(np.int64, copy=False)


def bit_patterns(values: ArrayLike, bits: int) -> Integers:
    """Signed or unsigned values of that width, as int64. Those of 64 bits become signed."""
    array = _integers(values, -(1 << bits - 1), (1 << bits) - 1)
    if array.dtype == object:
        array = np.asarray(array % (1 << 64), np.uint64)
    return array.astype(np.int64, copy=False)


def holds_floats(values: ArrayLike) -> bool:
    if isinstance(values, np.ndarray):
        return bool(np.issubdtype(values.dtype, np.floating))
    # numpy's own guess will not do: it takes [-1, 2**63] for floats.
    return any(isinstance(item, float | np.floating) for item in np.asarray(values, object).flat)


def float_patterns(values: ArrayLike, bits: int, *, bfloat: bool) -> Integers:
    """The bit patterns of the values, each rounded to the nearest float of that format."""
    size = 4 if bfloat else bits // 8
    try:
        with np.errstate(over="raise"):
            rounded = np.asarray(values).astype(f"f{size}")
    except FloatingPointError:
        raise OverflowError(f"a value is too large for a {bits}-bit float") from None
    patterns = rounded.view(f"i{size}").astype(np.int64)
    if bfloat:
        nearest_even = (patterns + 0x7FFF + (patterns >> 16 & 1)) >> 16
        return np.where(np.isnan(rounded), 0x7FC0, nearest_even)
    return patterns


def _integers(values: ArrayLike, lowest: int, highest: int) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind in "iu":
        limits = np.iinfo(array.dtype)
        if lowest <= limits.min and limits.max <= highest:
            return array
    else:
        # Python integers that share no numpy type are still exact as objects.
        try:
            exact = [operator.index(item) for item in np.asarray(values, object).flat]
        except TypeError as error:
            raise TypeError(f"expected integers: {error}") from None
        array = np.array(exact, object).reshape(array.shape)
    for extreme in (array.min(initial=0), array.max(initial=0)):
        if not lowest <= int(extreme) <= highest:
            raise OverflowError(f"{extreme} is outside {lowest}..{highest}")
    return array
