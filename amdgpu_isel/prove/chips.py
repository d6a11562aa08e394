"""The chips that a rule is proved on. Those that answer its questions alike need one proof."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from amdgpu_isel import tables
from amdgpu_isel.errors import Error
from amdgpu_isel.semantics import UnsupportedError
from amdgpu_isel.targets import Subtarget, builtin_catalog, subtarget
from amdgpu_isel.targets.offsets import AddressMode

# Each of these features is also tried the other way, on the chips that have the first of the pair.
_SWITCHES = (
    ("gfx10-insts", "wavefrontsize64"),
    ("true16", "real-true16"),
    ("flat-scratch-insts", "enable-flat-scratch"),
    ("flat-address-space", "flat-for-global"),
)
_Question = tuple[str, tuple[Any, ...] | None]  # an attribute, or a method with its arguments
_INCIDENTAL = ("name", "wave_size", "aligned_vgprs")


@cache
def every_chip() -> list[Subtarget]:
    chips = [subtarget(name) for name in reversed(builtin_catalog().names())]
    chips += [
        subtarget(chip.name, f"{'-' if chip.has(feature) else '+'}{feature}")
        for chip in chips
        for needed, feature in _SWITCHES
        if chip.has(needed)
    ]
    return [*{frozenset(chip.features): chip for chip in reversed(chips)}.values()][::-1]


class _AddressModes:
    """Only the modes that are looked up tell chips apart."""

    def __init__(self, interview: Interview) -> None:
        self.interview = interview

    def get(self, name: str) -> AddressMode | None:
        self.interview.questions.add(("address_mode", (name,)))
        return self.interview.chip.address_modes.get(name)

    def __contains__(self, name: str) -> bool:
        return self.get(name) is not None


class Interview:
    """Stands for a chip, and keeps what it is asked."""

    def __init__(self, chip: Subtarget) -> None:
        self.chip = chip
        self.questions: set[_Question] = set()
        self.address_modes = _AddressModes(self)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.chip, name)
        if callable(found):
            self.__dict__[name] = method = self._noting(name, found)
            return method
        is_user_asking = not sys._getframe(1).f_code.co_filename.startswith(tables.PACKAGE)
        if name == "name" and is_user_asking:
            raise UnsupportedError("it asks for the chip's name, and not for its features")
        if name not in _INCIDENTAL or is_user_asking:
            self.questions.add((name, None))
        return found

    def _noting(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        def ask(*arguments: Any) -> Any:
            self.questions.add((name, arguments))
            return method(*arguments)

        return ask

    def lacks(self, opcode: str) -> str | None:
        return None if self.has_instruction(opcode) else self.chip.lacks(opcode)

    def forget(self, *features: str) -> None:
        for feature in features:
            self.questions.discard(("has", (feature,)))

    def speaks_for(self) -> frozenset[Subtarget]:
        """The chips that would have given the same answers."""
        groups = (answering_alike(self.chip, *question) for question in self.questions)
        return frozenset(every_chip()).intersection(*groups)


@cache
def answering_alike(chip: Subtarget, name: str, asked: Any = None) -> frozenset[Subtarget]:
    answers = _answers(name, asked)
    return frozenset(other for other, answer in answers.items() if answer == answers[chip])


def _comparable(answer: object) -> object:
    if isinstance(answer, AddressMode):
        return str(answer.encodable), str(answer.folded), answer.errata, answer.remainder_in_soffset
    return answer


@cache
def _answers(name: str, asked: tuple[Any, ...] | None) -> dict[Subtarget, object]:
    def answer(chip: Subtarget) -> object:
        try:
            return _comparable(
                getattr(chip, name) if asked is None else getattr(chip, name)(*asked)
            )
        except Error:
            return None

    return {chip: answer(chip) for chip in every_chip()}
