"""The records that answer a kernel author's questions. A `place` is `file:line`, or empty."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import Literal

import attrs

UNITS = ("scalar", "vector", "matrix", "memory", "lds", "control")
# Trip counts are not known, so a ranking takes each loop to run this often.
ASSUMED_TRIPS = 8


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def mnemonic(instruction: str) -> str:
    """Without the suffix of its encoding."""
    name = instruction.rpartition(" = ")[2].partition(" ")[0]
    return name.removesuffix("_e32").removesuffix("_e64")


@attrs.frozen
class Change:
    """What a pass left of an instruction, and the combines or legalizer actions that it took."""

    pass_name: str
    rules: tuple[str, ...]
    code: tuple[str, ...]


@attrs.frozen
class Origin:
    """An instruction of the input, or of its translation. `inlined` are its other places."""

    text: str
    opcode: str
    place: str = ""
    inlined: tuple[str, ...] = ()
    history: tuple[Change, ...] = ()


@attrs.frozen
class NotScalar:
    """Why a result is on the vector unit: through the step `source`, or else for a `reason`.

    `culprit` is the step that may write what a load reads.
    """

    is_uniform: bool
    source: int | None = None
    reason: str = ""
    remedy: str = ""
    culprit: int | None = None


@attrs.frozen
class NotMerged:
    """Accesses of `size` bytes that stay apart: `origins`, which became `count` instructions.

    If they do not adjoin, `stride` is the commonest distance between them.
    """

    place: str
    what: str
    size: int
    count: int
    origins: tuple[int, ...]
    reason: str
    remedy: str
    stride: int = 0

    @property
    def subject(self) -> str:
        return f"{counted(self.count, self.what)} of {counted(self.size, 'byte')}"


@attrs.frozen
class RuleUse:
    """How often a user's rule `fired`. If never, its nearest miss: `why_not`, at `instruction`."""

    name: str
    file: str
    line: int
    fired: int
    why_not: str = ""
    instruction: str = ""
    place: str = ""
    nearness: tuple[int, ...] = ()


@attrs.frozen
class FinalInstr:
    """An instruction of the assembly, with the registers that are live at it."""

    text: str
    unit: str
    cycles: int
    block: str
    loop: str = ""
    depth: int = 0
    step: int | None = None
    place: str = ""
    is_spill: bool = False
    vgprs: int = 0
    sgprs: int = 0

    @property
    def mnemonic(self) -> str:
        return mnemonic(self.text)

    @property
    def is_access(self) -> bool:
        return self.unit in ("memory", "lds") and not self.is_spill

    @property
    def weight(self) -> int:
        """Its cycles, as often as it is assumed to run."""
        return int(self.cycles * ASSUMED_TRIPS**self.depth)


@attrs.frozen
class Region:
    """A loop without those in it, or at `depth` 0 the rest, with its issue cycles by unit."""

    name: str
    depth: int
    lines: str
    instructions: int
    cycles: dict[str, int]

    @property
    def weight(self) -> int:
        return int(sum(self.cycles.values()) * ASSUMED_TRIPS**self.depth)


@attrs.frozen
class Resources:
    """What the code object states. `vgprs` has the `agprs` in it, and sizes are in bytes."""

    vgprs: int
    agprs: int
    sgprs: int
    lds: int
    scratch: int
    code_size: int
    occupancy: int | None


@attrs.frozen
class Occupancy:
    """Waves on a SIMD. With no more than `vgprs_for_next` VGPRs, they would allow one more.

    `dynamic_lds` is how much a launch may add without loss, if the kernel takes any.
    """

    waves: int
    most: int
    limited_by: tuple[str, ...]
    vgprs_for_next: int | None = None
    lds_for_next: int | None = None
    dynamic_lds: int | None = None


@attrs.frozen
class LiveValues:
    """The registers that a line holds at the peak, or several `lines` that are alike.

    Some may be `idle`: the loop that has the peak does not touch them.
    """

    place: str
    lines: int
    count: int
    idle: int
    registers: str
    makers: tuple[str, ...]


@attrs.frozen
class Pressure:
    """The instruction `at` which most registers of a file are `live`."""

    file: Literal["VGPR", "SGPR"]
    at: int
    live: int
    values: tuple[LiveValues, ...]


@attrs.frozen
class Chance:
    """Code that need not be there. `weight` ranks it: cycles, times the assumed trips."""

    kind: str
    place: str
    fact: str
    remedy: str
    weight: int
    in_loop: bool


@attrs.frozen
class Profile:
    """The final code, or else the selected code and, among what is `missing`, the reason."""

    code: tuple[FinalInstr, ...]
    regions: tuple[Region, ...]
    resources: Resources | None = None
    occupancy: Occupancy | None = None
    pressure: tuple[Pressure, ...] = ()
    not_merged: tuple[NotMerged, ...] = ()
    chances: tuple[Chance, ...] = ()
    missing: tuple[str, ...] = ()

    @property
    def weight(self) -> int:
        return sum(instr.weight for instr in self.code) or 1

    def shares(self, key: Callable[[FinalInstr], str]) -> list[tuple[str, float]]:
        """Each key that is not empty with its share of the weight, largest first."""
        weights = Counter[str]()
        for instr in self.code:
            weights[key(instr)] += instr.weight
        total = self.weight
        return [(name, weight / total) for name, weight in weights.most_common() if name]


@attrs.frozen
class Build:
    """One compiler's final code for a chip, or its `error`. `opcodes` counts each mnemonic."""

    cpu: str
    compiler: str
    resources: Resources | None = None
    cycles: dict[str, int] = attrs.Factory(dict)
    cycles_in_loops: int = 0
    opcodes: dict[str, int] = attrs.Factory(dict)
    error: str = ""
