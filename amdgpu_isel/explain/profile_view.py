"""Lays out a profile for the page: the plot of pressure, and what its script looks up."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

import attrs

from amdgpu_isel.explain.findings import Profile
from amdgpu_isel.explain.places import brief, without_location
from amdgpu_isel.explain.records import Explanation

_MOST_COLUMNS = 1000


@attrs.frozen
class Plot:
    """`vgprs` and `sgprs` are SVG paths, with an instruction and a register for their units."""

    top: int
    vgprs: str
    sgprs: str
    loops: list[tuple[int, int]]


def plot_of(made: Profile) -> Plot | None:
    if not made.pressure:
        return None
    allocated = made.resources.vgprs if made.resources else 0
    top = max(allocated, *(peak.live for peak in made.pressure)) * 9 // 8 + 1
    size = -(-len(made.code) // _MOST_COLUMNS)

    def path(counts: Sequence[int]) -> str:
        ends = [(at, min(at + size, len(counts))) for at in range(0, len(counts), size)]
        steps = "".join(f"V{top - max(counts[start:end])}H{end}" for start, end in ends)
        return f"M0 {top}{steps}V{top}"

    loops, start = [], 0
    for depth, run in groupby(made.code, lambda instr: instr.depth):
        length = len(list(run))
        loops += [(start, length)] * min(depth, 4)  # so that a deeper loop is darker
        start += length
    vgprs, sgprs = zip(*((each.vgprs, each.sgprs) for each in made.code), strict=True)
    return Plot(top, path(vgprs), path(sgprs), loops)


def script_data(explanation: Explanation, made: Profile) -> dict[str, object]:
    """The three panes' rows and the history behind them. A place is its index in `source`."""
    numbers = {place: number for number, place in enumerate(explanation.source)}
    shares = dict(made.shares(lambda instr: instr.place))
    return {
        "source": [
            {"place": place, "name": brief(place), "text": text, "share": shares.get(place, 0)}
            for place, text in explanation.source.items()
        ],
        "origins": [
            {
                "text": origin.text,
                "places": [numbers[at] for at in (origin.place, *origin.inlined) if at],
                "history": [[each.pass_name, each.rules, each.code] for each in origin.history],
            }
            for origin in explanation.origins
        ],
        "steps": [
            {
                "text": without_location(step.text),
                "place": numbers.get(step.place),
                "origin": step.origin,
                "fate": step.fate,
                "rule": step.rule and str(step.rule),
                "became": [instr.brief for instr in step.became],
                "into": step.folded_into,
                "access": step.access and f"{step.access.mode}: {step.access}",
                "cause": (cause := step.not_scalar) and [cause.source, cause.reason, cause.remedy],
            }
            for step in explanation.steps
        ],
        "code": [
            [each.text, each.unit, each.step, numbers.get(each.place), each.block, each.vgprs]
            for each in made.code
        ],
    }
