"""Where the elements of a matrix instruction's operands lie among lanes and registers.

A layout names a coordinate for each bit of a lane's number, then for each bit of an element's
number within the lane, lowest first: `i` is a row, `j` a column, `k` the depth that is summed over,
and `b` a block, which is a product of its own. A lane whose `-` bit is set holds nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from amdgpu_isel.interpret.values import Array

Layout = tuple[tuple[str, int], ...]  # for each bit: the coordinate, and which of its bits


class Shape(NamedTuple):
    """Each block is a square of `side` rows. A sparse A holds half of `depth` columns."""

    side: int
    depth: int
    results: int  # in one lane
    wave_size: int
    is_sparse: bool


class Layouts(NamedTuple):
    a: Layout
    b: Layout
    result: Layout


def _log(number: int) -> int:
    return number.bit_length() - 1


def _bits(coordinate: str, end: int, first: int = 1) -> Layout:
    """The bits of a coordinate that are worth from `first` up to, but without, `end`."""
    return tuple((coordinate, bit) for bit in range(_log(first), _log(end)))


def _cdna(shape: Shape, a_bits: int, b_bits: int, result_bits: int) -> Layouts:
    side, blocks = shape.side, shape.results * shape.wave_size // shape.side**2
    groups = shape.wave_size // (side * blocks)

    def factor(outer: str, depth: int, bits: int) -> Layout:
        """Groups of lanes take turns along the depth, with at most 16 bytes each."""
        run = depth // groups if bits < 8 else min(depth // groups, 128 // bits)
        lanes = _bits(outer, side) + _bits("b", blocks) + _bits("k", run * groups, run)
        return lanes + _bits("k", run) + _bits("k", depth, run * groups)

    run = 1 if result_bits == 64 else 4  # the rows that a lane holds in neighbouring registers
    abreast = max(shape.wave_size * run // side**2, 1)  # the blocks that share a register
    rows = run * shape.wave_size // (side * abreast)
    lanes = _bits("j", side) + _bits("b", abreast) + _bits("i", rows, run)
    result = lanes + _bits("i", run) + _bits("i", side, rows) + _bits("b", blocks, abreast)
    a = factor("i", shape.depth >> shape.is_sparse, a_bits)
    return Layouts(a, factor("j", shape.depth, b_bits), result)


def _replicated(shape: Shape, a_bits: int, b_bits: int, result_bits: int) -> Layouts:
    """GFX11. Each 16 lanes have all of A and B, and make every second or fourth row from those."""
    groups = shape.wave_size // shape.side
    copies, depth = _bits("b", groups), _bits("k", shape.depth)
    a = copies + _bits("i", shape.results) + copies + depth
    result = _bits("j", shape.side) + copies + _bits("i", shape.results)
    return Layouts(a, _bits("j", shape.side) + copies + depth, result)


def _spread(shape: Shape, a_bits: int, b_bits: int, result_bits: int) -> Layouts:
    """GFX12. Each 16 lanes have a half. In a wave of 64, lanes 32 and up take half of that."""

    def halved(outer: str, inner: str, length: int, bits: int) -> Layout:
        lanes = _bits(outer, shape.side) + _bits(inner, length, length // 2)
        if shape.wave_size == 32:
            return lanes + _bits(inner, length // 2)
        if length // 2 * bits <= 32:  # a register is not split
            return (*lanes, ("-", 0), *_bits(inner, length // 2))
        return lanes + _bits(inner, length // 2, length // 4) + _bits(inner, length // 4)

    return Layouts(
        halved("i", "k", shape.depth >> shape.is_sparse, a_bits),
        halved("j", "k", shape.depth, b_bits),
        halved("j", "i", shape.side, result_bits),
    )


# By the feature of the chips that have them.
LAYOUTS: dict[str, Callable[[Shape, int, int, int], Layouts]] = {
    "mai-insts": _cdna,
    "wmma-replicated": _replicated,
    "wmma-spread": _spread,
    "wmma-deep": _spread,  # a dense product is the same in any order of depths that A and B share
}


@cache
def places(layout: Layout, axes: str) -> Array:
    """An array with an axis for each of those coordinates, of `element * wave size + lane`.

    A coordinate's bit that a layout names twice is set in both places.
    """
    sizes = [1 << len({bit for name, bit in layout if name == axis}) for axis in axes]
    coordinates = dict(zip(axes, np.indices(sizes), strict=True))
    found = np.zeros(sizes, np.intp)
    for at, (name, bit) in enumerate(layout):
        if name in coordinates:
            found |= (coordinates[name] >> bit & 1) << at
    return found
