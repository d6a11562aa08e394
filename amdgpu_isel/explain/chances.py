"""Ranks what a kernel's author could be rid of, by the final code that it costs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amdgpu_isel.analysis.values import constant_of, defined_by
from amdgpu_isel.explain.findings import Chance, FinalInstr, NotMerged, counted
from amdgpu_isel.explain.records import Explanation
from amdgpu_isel.mir import generic as op
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.instr import Instr

_APPROXIMATE = "allow an approximation (afn, or a native or fast function)"
_DIVISIONS = ("G_SDIV", "G_UDIV", "G_SREM", "G_UREM")
_INDEXING = ("G_EXTRACT_VECTOR_ELT", "G_INSERT_VECTOR_ELT")
# Operations that the chip may have to spell out: what to call them, and the remedy.
_EXPANSIONS = {
    "G_FDIV": ("exact division{s}", "multiply by one reciprocal, or allow arcp and afn"),
    "G_FREM": ("float remainder{s}", "subtract a multiple of floor(x / y), if that will do"),
    "G_FSQRT": ("exact square root{s}", _APPROXIMATE),
    **dict.fromkeys(("G_FEXP", "G_FEXP2", "G_FEXP10"), ("exact exponential{s}", _APPROXIMATE)),
    **dict.fromkeys(("G_FLOG", "G_FLOG2", "G_FLOG10"), ("exact logarithm{s}", _APPROXIMATE)),
    **dict.fromkeys(_DIVISIONS, ("division{s} by a variable", "make the divisor a constant")),
    "G_MUL": ("wide product{s}", "keep the factors to 32 bits, or to 24"),
    "G_FPTRUNC": ("rounding{s} in software", "keep the wider type until the end, or truncate"),
    **dict.fromkeys(
        _INDEXING, ("element{s} at a variable index", "unroll, or keep the array in LDS")
    ),
}
_SHORTEST_EXPANSION = 4
_WIDEST_ACCESS, _WORD = 16, 4


class _Waste(NamedTuple):
    """`code` is spent on a `number` of things, and `share` of it could go."""

    kind: str
    place: str
    noun: str
    detail: str
    remedy: str
    code: Sequence[FinalInstr]
    share: float = 1
    number: int = 1


def missed_chances(
    given: Function,
    explanation: Explanation,
    code: Sequence[FinalInstr],
    not_merged: Sequence[NotMerged],
) -> tuple[Chance, ...]:
    """Dearest first. The same chance at several places is one, with the dearest place."""
    search = _Search(explanation, code)
    groups: dict[tuple[str, ...], list[_Waste]] = defaultdict(list)
    for waste in (
        *_spills(code),
        *search.narrow_accesses(not_merged),
        *search.expansions(given),
        *search.uniform_values(),
        *search.offsets(),
        *search.waterfalls(),
    ):
        if waste.code:
            groups[waste.kind, waste.noun, waste.detail, waste.remedy].append(waste)
    return tuple(sorted(map(_chance, groups.values()), key=lambda chance: -chance.weight))


def _chance(wastes: Sequence[_Waste]) -> Chance:
    weights: dict[str, float] = defaultdict(float)
    for waste in wastes:
        weights[waste.place] += waste.share * sum(instr.weight for instr in waste.code)
    first, number = wastes[0], sum(waste.number for waste in wastes) or 1
    code = [instr for waste in wastes for instr in waste.code]
    fact = f"{number} {first.noun.format(s='s' * (number > 1))}"
    fact += f" on {len(weights)} lines" * (len(weights) > 1)
    fact += f", {counted(sum(each.cycles for each in code), 'cycle')}"
    fact += f": {first.detail}" * bool(first.detail)
    place = max(weights, key=lambda place: (bool(place), weights[place]))
    in_loop = any(each.depth for waste in wastes if waste.place == place for each in waste.code)
    return Chance(first.kind, place, fact, first.remedy, round(sum(weights.values())), in_loop)


def _spills(code: Sequence[FinalInstr]) -> Iterator[_Waste]:
    remedy = "keep fewer values live (see --pressure), or ask for smaller work-groups"
    for instr in code:
        if instr.is_spill:
            yield _Waste("spill", instr.place, "spill{s} or reload{s}", "", remedy, [instr])


class _Search:
    def __init__(self, explanation: Explanation, code: Sequence[FinalInstr]) -> None:
        self._explanation, self._steps = explanation, explanation.steps
        self._of_step: dict[int, list[FinalInstr]] = defaultdict(list)
        self._of_origin: dict[int | None, list[FinalInstr]] = defaultdict(list)
        for instr in code:
            if instr.step is not None and instr.unit != "control" and not instr.is_spill:
                self._of_step[instr.step].append(instr)
                self._of_origin[self._steps[instr.step].origin].append(instr)

    def narrow_accesses(self, not_merged: Sequence[NotMerged]) -> Iterator[_Waste]:
        """Whole words at a stride are how lanes usually share a row, and no loss."""
        for each in not_merged:
            if each.size < _WORD or not each.stride:
                code = [i for at in each.origins for i in self._of_origin[at] if i.is_access]
                noun = f"{each.what}{{s}} of {counted(each.size, 'byte')}"
                words = each.place, noun, each.reason, each.remedy
                yield _Waste("not merged", *words, code, 1 - each.size / _WIDEST_ACCESS, each.count)

    def expansions(self, given: Function) -> Iterator[_Waste]:
        for index, instr in enumerate(given.instructions()):
            code, place = self._of_origin[index], self._explanation.origins[index].place
            if _may_be_avoided(instr) and len(code) >= _SHORTEST_EXPANSION * _elements(instr):
                noun, remedy = _EXPANSIONS[instr.opcode.name]
                yield _Waste("expansion", place, noun, "", remedy, code, 0.8, _elements(instr))

    def uniform_values(self) -> Iterator[_Waste]:
        followers: dict[int, list[FinalInstr]] = defaultdict(list)
        for index, root in self._explanation.roots().items():
            followers[root] += (each for each in self._of_step[index] if each.unit != "scalar")
        counted_origins: set[int | None] = set()
        for root, code in followers.items():
            step = self._steps[root]
            if (cause := step.not_scalar) and cause.remedy:
                noun = f"uniform {'load' if step.access else 'value'}{{s}} on the vector unit"
                words = step.place, noun, cause.reason, cause.remedy
                yield _Waste("not scalar", *words, code, 0.5, step.origin not in counted_origins)
                counted_origins.add(step.origin)

    def offsets(self) -> Iterator[_Waste]:
        paid: set[int] = set()
        for step in self._steps:
            if (access := step.access) and (adders := set(access.adders) - paid):
                paid |= adders
                code = [instr for adder in adders for instr in self._of_step[adder]]
                detail, remedy = access.reason, access.remedy
                if not access.lowest <= access.offset <= access.highest:
                    detail = f"outside the {access.limits} range {access.lowest}..{access.highest}"
                    remedy = "step a pointer, so that each offset stays in range"
                    remedy += f" (it {access.remedy})" * bool(access.in_range_on)
                yield _Waste("offset", step.place, "unfolded offset{s}", detail, remedy, code)

    def waterfalls(self) -> Iterator[_Waste]:
        detail = "an operand that must be scalar may differ between lanes"
        remedy = "make it uniform, or pass it through readfirstlane if it is"
        for step in self._steps:
            if any(instr.opcode == "SI_WATERFALL_LOOP" for instr in step.became):
                noun, code = "loop{s} over the lanes", self._of_origin[step.origin]
                yield _Waste("waterfall", step.place, noun, detail, remedy, code)


def _may_be_avoided(instr: Instr) -> bool:
    name = instr.opcode.name
    if name == "G_FDIV":  # a reciprocal is the remedy
        return defined_by(op.G_FCONSTANT, instr.uses[0]) is None
    if name in (*_DIVISIONS, *_INDEXING):
        return constant_of(instr.uses[-1]) is None
    return name in _EXPANSIONS and (name != "G_MUL" or instr.defs[0].type.element.bits > 32)


def _elements(instr: Instr) -> int:
    ty = instr.defs[0].type
    return int(ty.lanes) if ty.is_vector and instr.opcode.name not in _INDEXING else 1
