"""Address modes: which byte offsets an instruction can hold, for one offset or for an array."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, overload

from amdgpu_isel.targets.frozen import Frozen

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from amdgpu_isel.targets.arrays import Booleans, Integers

# An `int` or an int64 array, or the truth values that comparing them gives.
Values = Any

_LARGEST_INLINE_INTEGER = 64


class OffsetRange(Frozen):
    """The offsets `lowest..highest`, both included, in steps that are powers of two."""

    __slots__ = ("lowest", "highest", "step", "negative_step")
    lowest: int
    highest: int
    step: int
    negative_step: int

    def __init__(self, lowest: int, highest: int, step: int = 1, negative_step: int = 1) -> None:
        negative_step = max(step, negative_step)
        self._fill(lowest=lowest, highest=highest, step=step, negative_step=negative_step)

    def holds(self, offsets: Values) -> Values:
        inside = (offsets >= self.lowest) & (offsets <= self.highest)
        if self.step > 1:
            inside &= offsets & (self.step - 1) == 0
        if self.negative_step > self.step:
            inside &= (offsets >= 0) | (offsets & (self.negative_step - 1) == 0)
        return inside

    def low_part(self, offsets: Values) -> Values:
        """What remains in range after taking whole spans of the range off, towards zero."""
        part = (offsets % (self.highest + self.step) & -self.step) * (offsets >= 0)
        if self.lowest < 0:
            part += -(-(offsets % self.lowest) & -self.negative_step) * (offsets < 0)
        return part

    def __str__(self) -> str:
        text = f"{self.lowest}..{self.highest}"
        if self.step > 1:
            text += f" in steps of {self.step}"
        if self.negative_step > self.step:
            text += f" (negative ones in steps of {self.negative_step})"
        return text

    def __repr__(self) -> str:
        return f"<OffsetRange {self}>"


class AddressMode(Frozen):
    """The immediate offset of one family of memory instructions on one subtarget.

    `encodable` is what the instruction's field can hold. `folded` is the part of it that selection
    uses, less whatever the features named in `errata` rule out. Each method takes an `int`, or any
    array-like of integers that fit int64, and answers in kind.
    """

    __slots__ = ("name", "encodable", "folded", "scale", "errata", "remainder_in_soffset")
    name: str
    encodable: OffsetRange
    folded: OffsetRange
    scale: int
    errata: tuple[str, ...]
    remainder_in_soffset: bool

    def __init__(self, name: str, entry: dict[str, Any], features: frozenset[str]) -> None:
        scale = entry.get("scale", 1)
        lowest, highest = entry.get("folded", entry["encodable"])
        negative_step = 1
        errata = {bug: cut for bug, cut in entry.get("errata", {}).items() if bug in features}
        for cut in errata.values():
            lowest = max(lowest, cut.get("lowest", lowest))
            highest = min(highest, cut.get("highest", highest))
            negative_step = max(negative_step, cut.get("negative_step", 1))
        self._fill(
            name=name,
            encodable=OffsetRange(entry["encodable"][0], entry["encodable"][1], scale),
            folded=OffsetRange(lowest, highest, scale, negative_step),
            scale=scale,
            errata=tuple(errata),
            remainder_in_soffset=entry.get("remainder") == "soffset",
        )

    @overload
    def folds(self, offsets: int) -> bool: ...
    @overload
    def folds(self, offsets: ArrayLike) -> Booleans: ...
    def folds(self, offsets: Values) -> Values:
        """Whether selection puts the offset in the instruction."""
        return _evaluate(self.folded.holds, offsets, bool)

    @overload
    def encodes(self, offsets: int) -> bool: ...
    @overload
    def encodes(self, offsets: ArrayLike) -> Booleans: ...
    def encodes(self, offsets: Values) -> Values:
        """Whether the instruction's field can hold the offset."""
        return _evaluate(self.encodable.holds, offsets, bool)

    @overload
    def encode(self, offsets: int) -> int: ...
    @overload
    def encode(self, offsets: ArrayLike) -> Integers: ...
    def encode(self, offsets: Values) -> Values:
        """The instruction's offset operand. Raises ValueError if an offset is not encodable."""
        offsets = _checked(offsets)
        fits = _evaluate(self.encodable.holds, offsets, bool)
        single = isinstance(offsets, int)
        if not (fits if single else fits.all()):
            misfit = offsets if single else offsets[~fits][0]
            raise ValueError(f"{misfit} is outside the {self.name} range {self.encodable}")
        return offsets // self.scale

    @overload
    def split(self, offsets: int, alignment: int = 4) -> tuple[int, int]: ...
    @overload
    def split(self, offsets: ArrayLike, alignment: int = 4) -> tuple[Integers, Integers]: ...
    def split(self, offsets: Values, alignment: int = 4) -> tuple[Values, Values]:
        """An immediate that folds and a remainder for a register, in bytes, that sum to the offset.

        A remainder bound for soffset keeps both parts of an offset multiples of its `alignment`.
        """
        if alignment < 1 or alignment & (alignment - 1):
            raise ValueError(f"the alignment must be a power of two, not {alignment}")

        def immediate_of(offsets: Values) -> Values:
            if self.remainder_in_soffset:
                return self._beside_soffset(offsets, alignment)
            return _choose(self.folded.holds(offsets), offsets, self.folded.low_part(offsets))

        offsets = _checked(offsets)
        immediate = _evaluate(immediate_of, offsets, "int64")
        return immediate, offsets - immediate

    def _beside_soffset(self, offsets: Values, alignment: int) -> Values:
        # soffset is unsigned and 32 bits wide; nothing folds of an offset that it cannot help with.
        offsets = offsets * ((offsets >= 0) & (offsets < 1 << 32))
        largest = self.folded.highest & -alignment
        # A remainder just short of a multiple of the span serves neighbouring accesses too, and
        # more often fits the 16 bits of S_MOVK_I32.
        far = self.folded.low_part(offsets + alignment)
        near = _choose(offsets <= largest, offsets & -self.scale, largest)
        return _choose(offsets <= largest + _LARGEST_INLINE_INTEGER, near, far)

    def __repr__(self) -> str:
        return f"<AddressMode {self.name}: folds {self.folded}>"


def _choose(condition: Values, if_true: Values, if_false: Values) -> Values:
    return if_true * condition + if_false * (condition ^ True)


def _is_single(offsets: Values) -> bool:
    """An `int`, or a number that stands in for one, as the prover's do."""
    return isinstance(offsets, int) or getattr(offsets, "stands_for_int", False)


def _checked(offsets: Values) -> Values:
    if _is_single(offsets):
        return offsets
    from amdgpu_isel.targets import arrays

    return arrays.offsets(offsets)


def _evaluate(kernel: Callable[[Values], Values], offsets: Values, dtype: type | str) -> Values:
    if _is_single(offsets):
        return kernel(offsets)
    from amdgpu_isel.targets import arrays

    return arrays.blockwise(kernel, arrays.offsets(offsets), dtype)
