"""What the selector asks about offsets and immediates, answered in batches and remembered."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from amdgpu_isel.targets.immediates import InlineConstants
from amdgpu_isel.targets.offsets import Values
from amdgpu_isel.targets.subtarget import Subtarget

_Answer = TypeVar("_Answer")


class _Question(dict[int, _Answer], Generic[_Answer]):
    """One question's answers by value. A miss answers every constant primed since the last."""

    __slots__ = ("_kernel", "_finish", "_primed", "_answered")

    def __init__(
        self,
        primed: list[int],
        kernel: Callable[[Values], Values],
        finish: Callable[[int, Values], _Answer],
    ) -> None:
        self._primed = primed
        self._answered = 0
        self._kernel = kernel
        self._finish = finish

    def __missing__(self, value: int) -> _Answer:
        if batch := self._primed[self._answered :]:
            from amdgpu_isel.targets import arrays

            self._answered += len(batch)
            results = self._kernel(arrays.offsets(batch)).tolist()
            self.update(zip(batch, map(self._finish, batch, results), strict=True))
        if value not in self:
            self[value] = self._finish(value, self._kernel(value))
        return self[value]


class Answers:
    """A subtarget's answers for the constants of the code being selected.

    Priming is optional: a value that was not primed goes through the scalar form of the same
    kernel, so a run that never primes never imports numpy.
    """

    __slots__ = ("subtarget", "_seen", "_primed", "_encoded", "_splits", "_inline")

    def __init__(self, subtarget: Subtarget) -> None:
        self.subtarget = subtarget
        self._seen: set[int] = set()
        self._primed: list[int] = []
        self._encoded: dict[str, _Question[int | None]] = {}
        self._splits: dict[str, _Question[tuple[int, int]]] = {}
        self._inline: dict[tuple[int, str], _Question[bool]] = {}

    def prime(self, constants: Iterable[int]) -> None:
        """Announce constants. Each question answers them in one batch, when it is next asked."""
        fresh = set(constants) - self._seen
        self._seen |= fresh
        self._primed += (value for value in fresh if -(1 << 63) <= value < 1 << 63)

    def encoded_offset(self, mode_name: str, offset: int) -> int | None:
        """The offset operand, or None if the offset does not fold or the chip lacks the mode."""
        question = self._encoded.get(mode_name)
        if question is None:
            mode = self.subtarget.address_modes.get(mode_name)
            if mode is None:
                return None
            question = self._encoded[mode_name] = _Question(
                self._primed,
                mode.folded.holds,
                lambda offset, folds: offset // mode.scale if folds else None,
            )
        return question[offset]

    def split(self, mode_name: str, offset: int) -> tuple[int, int]:
        """The immediate and the remainder, in bytes."""
        question = self._splits.get(mode_name)
        if question is None:
            mode = self.subtarget.address_mode(mode_name)
            question = self._splits[mode_name] = _Question(
                self._primed,
                lambda offsets: mode.split(offsets)[0],
                lambda offset, immediate: (immediate, offset - immediate),
            )
        return question[offset]

    def is_inline(self, value: int, bits: int, kind: str = "int") -> bool:
        """Whether a bit pattern, signed or unsigned, is an inline constant of such an operand."""
        question = self._inline.get((bits, kind))
        if question is None:
            constants = InlineConstants(bits, kind, self.subtarget.features)
            question = self._inline[bits, kind] = _Question(
                self._primed, constants.holds, lambda _, inline: bool(inline)
            )
        return question[value]
