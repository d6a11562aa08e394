"""What `explain` and `compare` answer with. `attrs.asdict` of a record is its JSON."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

import attrs

from amdgpu_isel.explain.findings import Build, NotScalar, Origin, Profile, RuleUse

Unit = Literal["scalar", "vector", "memory", "control", "pseudo"]
Fate = Literal["selected", "folded", "dead", "kept"]

PROOF_IN_WORDS = {True: "proved", False: "not proved", None: "proof not recorded"}
_DETAIL = re.compile(r"(?<=\w):\w+|,? (implicit|debug-location|::).*|nofpexcept ")


@attrs.frozen
class RuleSite:
    """A selection rule, and where it is declared."""

    name: str
    pattern: str
    file: str
    line: int
    is_proved: bool | None = None

    @property
    def proof(self) -> str:
        return PROOF_IN_WORDS[self.is_proved]

    def __str__(self) -> str:
        return f"{self.name} ({self.file}:{self.line}), {self.proof}"


@attrs.frozen
class MachineInstr:
    """A selected instruction, as it is finally printed."""

    text: str
    opcode: str
    unit: Unit

    @property
    def brief(self) -> str:
        """Without its register classes, implicit operands and memory operands."""
        return _DETAIL.sub("", self.text)


@attrs.frozen
class Access:
    """How an instruction reaches `memory`, and what became of the constant in its address.

    Of `offset`, `folded` bytes are in the instruction. They had to lie in the chip's range called
    `limits`, which is `lowest..highest`. If the rest is not there, `reason` is the selector's.
    """

    memory: str
    mode: str
    limits: str
    lowest: int
    highest: int
    offset: int
    folded: int
    reason: str
    fact: str
    cost: str = ""
    remedy: str = ""
    in_range_on: tuple[str, ...] = ()
    adders: tuple[int, ...] = ()  # the steps that add what did not fold

    @property
    def folds(self) -> bool:
        return not self.reason

    def __str__(self) -> str:
        return "; ".join(filter(None, (self.fact, self.cost, self.remedy)))


@attrs.frozen
class Step:
    """One instruction that selection was given. `folded` and `folded_into` index the other steps.

    An instruction that was folded into one reader is still selected if another needs its value.
    """

    block: str
    text: str
    fate: Fate
    rule: RuleSite | None = None
    became: tuple[MachineInstr, ...] = ()
    folded: tuple[int, ...] = ()
    folded_into: tuple[int, ...] = ()
    access: Access | None = None
    place: str = ""
    origin: int | None = None
    not_scalar: NotScalar | None = None

    @property
    def label(self) -> str:
        """Enough to find it by: `%3 = G_PTR_ADD`."""
        results, equals, rest = self.text.partition(" = ")
        opcode = re.search(r"(?<=intrinsic\(@)[\w.]+|\b(?!G_INTRINSIC)[A-Z]\w+", rest or results)
        name = opcode[0] if opcode else ""
        if name == "COPY" and (physical := re.match(r"COPY \$\w+", rest)):
            name = physical[0]
        return f"{results.partition(':')[0]} = {name}" if equals else name


@attrs.frozen
class Counts:
    """Instructions by the unit that runs them. Copies, phis and the like are `pseudo`."""

    scalar: int = 0
    vector: int = 0
    memory: int = 0
    control: int = 0
    pseudo: int = 0

    @staticmethod
    def of(steps: Iterable[Step]) -> Counts:
        units: Counter[str] = Counter(instr.unit for step in steps for instr in step.became)
        return Counts(**units)


@attrs.frozen
class NearMiss:
    rule: RuleSite
    obstacle: str


@attrs.frozen
class Failure:
    """An instruction that a pass could not `action`. If no rule matched, the `nearest` ones."""

    action: str
    instruction: str
    reason: str
    nearest: tuple[NearMiss, ...] = ()

    def __str__(self) -> str:
        return ": ".join(filter(None, (self.instruction, self.reason)))


@attrs.frozen
class Explanation:
    """One function on one chip, after `earlier_passes`. With a `failure`, it has no steps."""

    function: str
    cpu: str
    earlier_passes: tuple[str, ...] = ()
    counts: Counts = Counts()
    failure: Failure | None = None
    steps: tuple[Step, ...] = ()
    origins: tuple[Origin, ...] = ()
    source: dict[str, str] = attrs.field(factory=dict, hash=False)  # the text at each place
    rules: tuple[RuleUse, ...] = ()
    profile: Profile | None = None

    def chain(self, index: int) -> list[int]:
        """The steps from one that is not scalar back to the cause of that."""
        chain = [index]
        while (cause := self.steps[chain[-1]].not_scalar) and cause.source is not None:
            chain.append(cause.source)
        return chain

    def uniform_causes(self) -> list[tuple[int, int]]:
        """A step for each line and reason that keeps uniform values in VGPRs, and how many."""
        alike: dict[object, tuple[int, int]] = {}
        for root, size in Counter(self.roots().values()).items():
            if (cause := self.steps[root].not_scalar) and cause.is_uniform:
                key = self.steps[root].place or root, cause.reason
                first, count = alike.get(key, (root, 0))
                alike[key] = first, count + size
        return sorted(alike.values(), key=lambda each: -each[1])

    def roots(self) -> dict[int, int]:
        """The end of the chain of each step that is not scalar."""
        roots: dict[int, int] = {}
        for start in range(len(self.steps)):
            path, index = [], start
            while index not in roots and (cause := self.steps[index].not_scalar):
                path.append(index)
                if cause.source is None:
                    roots[index] = index
                else:
                    index = cause.source
            roots.update((each, roots[index]) for each in path)
        return roots

    @property
    def accesses(self) -> list[Access]:
        return [step.access for step in self.steps if step.access]


@attrs.frozen
class Outcome:
    """How many of one chip's `accesses` at an offset fold, and one that does not, if any."""

    accesses: int
    folded: int
    example: Access

    @property
    def folds(self) -> bool:
        return self.folded == self.accesses

    @property
    def verdict(self) -> str:
        if self.folds:
            return "folds"
        return f"{self.folded} of {self.accesses} fold" if self.folded else self.example.reason


@attrs.frozen
class Offset:
    """A constant offset into one kind of memory. A chip that has no such access has None."""

    memory: str
    offset: int
    outcomes: tuple[Outcome | None, ...]

    @property
    def folds_on_some_only(self) -> bool:
        return len({each.folds for each in self.outcomes if each}) > 1

    @property
    def misses_on_all(self) -> bool:
        return not any(each.folds for each in self.outcomes if each)


@attrs.frozen
class Comparison:
    """One function on several chips, with the `offsets` that fold on some of them only.

    Each of the `rows` is one generic instruction: its index among each chip's steps, or None.
    """

    function: str
    chips: tuple[Explanation, ...]
    offsets: tuple[Offset, ...]
    rows: tuple[tuple[int | None, ...], ...]
    builds: tuple[Build, ...] = ()

    @property
    def failing(self) -> list[Explanation]:
        return [chip for chip in self.chips if chip.failure]

    @property
    def caveat(self) -> str:
        """What keeps the chips from being compared fairly, if the input is too far along."""
        if len(self.chips) == 1:
            return ""
        if all(
            chip.steps and {step.fate for step in chip.steps} == {"kept"} for chip in self.chips
        ):
            return "The input is selected already, so every chip shows the same code."
        was_legal = "legalizer" not in self.chips[0].earlier_passes
        if was_legal and 0 < len(self.failing) < len(self.chips):
            return (
                "The input is legalized already, perhaps for another chip. Source code, or MIR "
                "from before the legalizer, is adapted to each chip."
            )
        return ""

    def steps_in(self, row: tuple[int | None, ...]) -> list[Step | None]:
        pairs = zip(self.chips, row, strict=True)
        return [None if index is None else chip.steps[index] for chip, index in pairs]
