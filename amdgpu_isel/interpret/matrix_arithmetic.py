"""Products of whole matrices, on values whose arrays have any number of axes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import itemgetter

import numpy as np

from amdgpu_isel.interpret.arithmetic import fused, numbers, patterns, reals_of
from amdgpu_isel.interpret.bounds import enclosing, interval_ends
from amdgpu_isel.interpret.values import Array, Bounded, Value, bounds_of, fit, union

_SUMMING_ERROR = 2.0**-44  # of up to 256 terms in doubles, as a share of their magnitudes


def stacked(parts: Sequence[Value], shape: tuple[int, ...]) -> Value:
    """Values of one width, each spread to that shape, along a new first axis."""

    def stack(arrays: Sequence[Array | None]) -> Array:
        whole = np.zeros((len(parts), *shape), np.uint64)
        for at, array in enumerate(arrays):
            if array is not None:
                whole[at] = array
        return whole

    bits, data = parts[0].bits, stack([part.data for part in parts])
    if all(part.undefined is None for part in parts):
        return Value(bits, data)
    undefined = stack([part.undefined for part in parts])
    if not any(isinstance(part, Bounded) for part in parts):
        return Value(bits, data, undefined)
    low, high = map(stack, zip(*map(bounds_of, parts), strict=True))
    return Bounded(bits, data, undefined, low, high)


def unstacked(value: Value) -> list[Value]:
    return [value.across_lanes(itemgetter(at)) for at in range(len(value.data))]


def moved(value: Value, move: Callable[[Array], Array]) -> Value:
    """The result of a function that only moves elements, given each array at its full shape."""
    shape = value.data.shape
    return value.across_lanes(lambda array: move(np.broadcast_to(array, shape)))


def _reached(in_a: Array | None, in_b: Array | None, in_c: Array | None) -> Array | None:
    """The results that depend on the marked elements."""
    rows, columns = (
        None if marks is None else np.asarray(marks.any(axis=axis, keepdims=True))
        for marks, axis in ((in_a, -1), (in_b, -2))
    )
    return union(rows, columns, in_c)


def integer_product(a: Value, b: Value, c: Value) -> Value:
    """Signed elements, and an exact result of 64 bits."""
    x, y = (factor.signed.astype(np.float64) for factor in (a, b))  # small, so these are exact
    total = Value(64, fit((x @ y).astype(np.int64) + c.signed, 64))
    return total.undefined_in(_reached(a.undefined_lanes, b.undefined_lanes, c.undefined_lanes))


def _middle_and_radius(value: Value) -> tuple[Array, Array, Array]:
    """Also gives the elements that have no finite interval."""
    ends, unknown = interval_ends(value)
    radius = np.where(ends[0] == ends[-1], 0, np.abs(ends[-1] - ends[0]) / 2)
    radius[np.isnan(ends).all(axis=0)] = 0
    unknown = unknown | ~np.isfinite(radius)
    return np.where(unknown, 0, (ends[0] + ends[-1]) / 2), np.where(unknown, 0, radius), unknown


def float_product(a: Value, b: Value, c: Value, *, stepwise: bool, lenient: bool) -> Value:
    """a @ b + c. It is rounded once, or if `stepwise` after each fused multiply-add."""
    x, y, total = map(numbers, (a, b, c))
    if stepwise:
        for k in range(x.shape[-1]):
            step = fused(x[..., k, None], y[..., None, k, :], total, c.bits)
            total = reals_of(patterns(step, c.bits), c.bits)
    else:
        total = x @ y + total
    usual = patterns(total, c.bits)
    if not lenient:
        marked = _reached(a.undefined_lanes, b.undefined_lanes, c.undefined_lanes)
        return Value(c.bits, usual).undefined_in(marked)

    (x, dx, no_x), (y, dy, no_y), (z, dz, no_z) = map(_middle_and_radius, (a, b, c))
    x_size, y_size = np.abs(x), np.abs(y)
    radius = (x_size + dx) @ dy + dx @ y_size + dz
    error = x.shape[-1] * float(np.finfo(f"f{c.bits // 8}").eps) if stepwise else _SUMMING_ERROR
    varies = _reached(dx != 0, dy != 0, dz != 0)
    assert varies is not None
    radius += error * (x_size @ y_size + np.abs(z) + radius)
    middle = x @ y + z
    ends = np.where(varies, np.stack([middle - radius, middle + radius]), total)
    unknown = union(_reached(no_x, no_y, no_z), varies & ~np.isfinite(radius))
    assert unknown is not None
    return enclosing(usual, [ends], unknown, c.bits)
