"""Ranks what a kernel's author could be rid of, by the final code that it costs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amdgpu_isel.explain.findings import ASSUMED_TRIPS, Chance, FinalInstr, NotMerged
from amdgpu_isel.explain.places import brief
from amdgpu_isel.explain.records import Explanation

_APPROXIMATE = "allow an approximation (afn, or a native or fast function)"
# Operations that the chip may have to spell out: what to call one, and the remedy.
_EXPANSIONS = {
    "G_FDIV": ("exact division", "multiply by one reciprocal, or allow arcp and afn"),
    "G_FREM": ("float remainder", "subtract a multiple of floor(x / y), if that is exact enough"),
    "G_FSQRT": ("exact square root", _APPROXIMATE),
    **dict.fromkeys(("G_FEXP", "G_FEXP2", "G_FEXP10"), ("exact exponential", _APPROXIMATE)),
    **dict.fromkeys(("G_FLOG", "G_FLOG2", "G_FLOG10"), ("exact logarithm", _APPROXIMATE)),
    **dict.fromkeys(
        ("G_SDIV", "G_UDIV", "G_SREM", "G_UREM"),
        ("integer division", "divide by a constant, at best an unsigned power of two"),
    ),
    "G_MUL": ("wide product", "keep the factors to 32 bits, or to 24"),
    "G_FPTRUNC": ("rounding in software", "keep the wider type until the end, or truncate"),
    **dict.fromkeys(
        ("G_EXTRACT_VECTOR_ELT", "G_INSERT_VECTOR_ELT"),
        ("variable index", "unroll until the index is a constant, or keep the array in LDS"),
    ),
}
_SHORTEST_EXPANSION = 4


class _Waste(NamedTuple):
    """`code` is spent on something, and `share` of it could go."""

    kind: str
    place: str
    noun: str
    detail: str
    remedy: str
    code: Sequence[FinalInstr]
    share: float = 1
    number: int = 1


def missed_chances(
    explanation: Explanation, code: Sequence[FinalInstr], not_merged: Sequence[NotMerged]
) -> tuple[Chance, ...]:
    """Dearest first. The same chance at several places is one, with the dearest place."""
    groups: dict[tuple[str, ...], list[_Waste]] = defaultdict(list)
    for waste in _wastes(explanation, code, not_merged):
        if waste.code:
            groups[waste.kind, waste.noun, waste.detail, waste.remedy].append(waste)
    return tuple(sorted(map(_chance, groups.values()), key=lambda chance: -chance.weight))


def _chance(wastes: Sequence[_Waste]) -> Chance:
    weights: dict[str, float] = defaultdict(float)
    for waste in wastes:
        weights[waste.place] += waste.share * sum(instr.weight for instr in waste.code)
    first, number = wastes[0], sum(waste.number for waste in wastes)
    code = [instr for waste in wastes for instr in waste.code]
    subject = f"{number} {first.noun.format(s='s' * (number > 1))}"
    if len(weights) > 1:
        subject += f" on {len(weights)} lines"
    fact = subject + first.detail.replace("{cycles}", str(sum(each.cycles for each in code)))
    place = max(weights, key=lambda place: (bool(place), weights[place]))
    in_loop = any(instr.depth for instr in code)
    return Chance(first.kind, place, fact, first.remedy, round(sum(weights.values())), in_loop)


def _wastes(
    explanation: Explanation, code: Sequence[FinalInstr], not_merged: Sequence[NotMerged]
) -> Iterator[_Waste]:
    steps = explanation.steps
    of_step: dict[int, list[FinalInstr]] = defaultdict(list)
    of_origin: dict[int | None, list[FinalInstr]] = defaultdict(list)
    for instr in code:
        if instr.is_spill:
            remedy = "keep fewer values live (see --pressure), or ask for smaller work-groups"
            yield _Waste("spill", instr.place, "spill{s} or reload{s}", "", remedy, [instr])
        elif instr.step is not None and instr.unit != "control":
            of_step[instr.step].append(instr)
            of_origin[steps[instr.step].origin].append(instr)
    for each in not_merged:
        own = [i for at in each.origins for i in of_origin[at] if i.unit in ("memory", "lds")]
        noun = f"{each.what}{{s}} of {each.size} byte{'s' * (each.size > 1)}"
        if each.size < 4 or "apart" not in each.reason:
            detail, share = f": {each.reason}", 1 - each.size / 16
            yield _Waste(
                "not merged", each.place, noun, detail, each.remedy, own, share, each.count
            )
    for index, origin in enumerate(explanation.origins):
        own = of_origin[index]
        if origin.opcode in _EXPANSIONS and len(own) >= _SHORTEST_EXPANSION:
            name, remedy = _EXPANSIONS[origin.opcode]
            noun = name.replace(" in ", "{s} in ") if " in " in name else name + "{s}"
            noun = noun.replace("index{s}", "index operation{s}")
            yield _Waste("expansion", origin.place, noun, ": {cycles} cycles", remedy, own, 0.8)
    followers: dict[int, list[FinalInstr]] = defaultdict(list)
    for index, root in explanation.roots().items():
        followers[root] += (instr for instr in of_step[index] if instr.unit != "scalar")
    for index, step in enumerate(steps):
        cause, access, own = step.not_scalar, step.access, of_step[index]
        if cause and cause.remedy:
            noun = "uniform load{s}" if access else "uniform value{s}"
            culprit = "" if cause.culprit is None else steps[cause.culprit].place
            detail = f" on the vector unit: {cause.reason}" + f" ({brief(culprit)})" * bool(culprit)
            yield _Waste(
                "not scalar", step.place, noun, detail, cause.remedy, followers[index], 0.5
            )
        if access and access.cost and own:
            add = _one_cycle(own[0])
            detail = f" outside the {access.limits} range {access.lowest}..{access.highest}"
            if access.lowest <= access.offset <= access.highest:
                detail = f" not folded: {access.reason}"
            share = 1 / ASSUMED_TRIPS if add.depth else 1  # the add may well be hoisted
            yield _Waste("offset", step.place, "offset{s}", detail, access.remedy, [add], share)
        if any(instr.opcode == "SI_WATERFALL_LOOP" for instr in step.became):
            detail = ": an operand that must be scalar may differ between lanes"
            remedy = "make it uniform, or pass it through readfirstlane if it is"
            own = of_origin[step.origin]
            yield _Waste("waterfall", step.place, "loop{s} over the lanes", detail, remedy, own)


def _one_cycle(instr: FinalInstr) -> FinalInstr:
    return FinalInstr("", "vector", 1, instr.block, instr.loop, instr.depth)
