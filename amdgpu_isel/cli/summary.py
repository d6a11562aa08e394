"""The one screen that `explain` starts with, and its account of the registers."""

from __future__ import annotations

from collections.abc import Iterator

from amdgpu_isel.cli.text import Line, Span, columns, counted, shortened
from amdgpu_isel.explain import Explanation
from amdgpu_isel.explain.findings import ASSUMED_TRIPS, UNITS, Pressure, Profile, Region
from amdgpu_isel.explain.occupancy import occupancy_in_words
from amdgpu_isel.explain.places import brief

_MOST_REGIONS, _MOST_LINES, _MOST_CHANCES, _MOST_HOLDERS = 7, 5, 5, 3
_BARS, _PLOT_HEIGHT, _PLOT_WIDTH = " ▁▂▃▄▅▆▇█", 6, 72


def quoted(explanation: Explanation, place: str) -> tuple[Span, Span]:
    return (brief(place), "cyan"), (explanation.source.get(place, "").strip(), "dim")


def summary(explanation: Explanation, made: Profile, width: int | None) -> Iterator[Line]:
    yield from _resources(made)
    yield []
    yield from _costs(made, width)
    if dearest := made.dearest_lines()[:_MOST_LINES]:
        yield []
        assumption = f", if each loop runs {ASSUMED_TRIPS} times" * any(
            r.depth for r in made.regions
        )
        yield ("Dearest lines", "bold"), (assumption, "dim")
        rows = [[(f"{share:4.0%}", "none"), *quoted(explanation, at)] for at, share in dearest]
        yield from columns(rows, width)
    yield []
    yield [("Missed chances" if made.chances else "No missed chance was found", "bold")]
    for number, chance in enumerate(made.chances[:_MOST_CHANCES], 1):
        place, (text, _) = quoted(explanation, chance.place)
        where = ", in a loop" * chance.in_loop
        yield (
            (f"  {number}. ", "none"),
            place,
            (where, "none"),
            (f"  {shortened(text, 60)}".rstrip(), "dim"),
        )
        yield [(f"     {chance.fact}", "none")]
        yield [(f"     remedy: {chance.remedy}", "green")]
    if len(made.chances) > _MOST_CHANCES:
        yield [
            (f"  and {len(made.chances) - _MOST_CHANCES} more, in --json and on the page", "dim")
        ]


def _resources(made: Profile) -> Iterator[Line]:
    if used := made.resources:
        agprs = f" ({used.agprs} of them AGPRs)" * bool(used.agprs)
        is_dynamic = made.occupancy is not None and made.occupancy.dynamic_lds is not None
        text = f"  {used.vgprs} VGPRs{agprs}, {used.sgprs} SGPRs, "
        text += f"{used.lds} bytes of {'static ' * is_dynamic}LDS, "
        yield (
            (text, "none"),
            (f"{used.scratch} bytes of scratch", "red" if used.scratch else "none"),
        )
        for sentence in occupancy_in_words(made.occupancy, used) if made.occupancy else ():
            yield [(f"  {sentence}", "none")]
    for peak in made.pressure[:1]:
        holders = ", ".join(
            f"{v.count} from {brief(v.place)}" for v in peak.values[:_MOST_HOLDERS] if v.place
        )
        yield [
            (f"  At most {counted(peak.live, 'VGPR')} live{': ' * bool(holders)}{holders}", "none")
        ]


def _costs(made: Profile, width: int | None) -> Iterator[Line]:
    def weight(region: Region) -> int:
        return int(sum(region.cycles.values()) * ASSUMED_TRIPS**region.depth)

    yield ("Issue cycles", "bold"), (", for one pass through each part", "dim")
    shown = sorted(made.regions, key=weight, reverse=True)[:_MOST_REGIONS]
    rows: list[Line] = [[(title, "dim") for title in ("", "instructions", *UNITS)]]
    for region in filter(shown.__contains__, made.regions):
        name = "  " * min(max(region.depth - 1, 0), 4) + region.name
        figures = region.instructions, *region.cycles.values()
        cells = [
            (str(n).rjust(len(title)), "none")
            for n, (title, _) in zip(figures, rows[0][1:], strict=True)
        ]
        rows.append([(f"{name} {region.lines}".rstrip(), "none"), *cells])
    yield from columns(rows, width)
    if len(made.regions) > len(shown):
        yield [(f"  and {counted(len(made.regions) - len(shown), 'cheaper part')}", "dim")]


def pressure(explanation: Explanation, made: Profile, width: int | None) -> Iterator[Line]:
    yield from _resources(made)
    if not made.pressure:
        return
    yield []
    yield from _plot(made, min(_PLOT_WIDTH, (width or 80) - 8))
    limits = made.occupancy.limited_by if made.occupancy else ()
    for peak in made.pressure:
        if peak.live and (peak.file == "VGPR" or "SGPRs" in limits):
            yield []
            yield from _peak(explanation, made, peak, width)


def _plot(made: Profile, width: int) -> Iterator[Line]:
    size = -(-len(made.code) // width)
    spans = [made.code[start : start + size] for start in range(0, len(made.code), size)]
    top = made.pressure[0].live or 1
    heights = [round(max(each.vgprs for each in span) * 8 * _PLOT_HEIGHT / top) for span in spans]
    yield [("Live VGPRs along the code", "bold")]
    for row in reversed(range(_PLOT_HEIGHT)):
        label = str(top) if row == _PLOT_HEIGHT - 1 else "" if row else "0"
        bars = "".join(_BARS[max(0, min(8, height - 8 * row))] for height in heights)
        yield (f"{label:>6} ", "dim"), (bars.rstrip(), "blue")
    if loops := "".join("=" if any(i.depth for i in span) else " " for span in spans).rstrip():
        yield [(f" loops {loops}", "dim")]


def _peak(
    explanation: Explanation, made: Profile, peak: Pressure, width: int | None
) -> Iterator[Line]:
    at = made.code[peak.at]
    where = f" in loop {at.loop}" if at.loop else f" in {at.block}"
    yield (
        (f"{counted(peak.live, peak.file)} live", "bold"),
        (f"{where}, at {at.text}", "none"),
        (f"  {brief(at.place)}", "cyan"),
    )
    titles = "count", "idle", "made by", "registers", "line"
    rows: list[Line] = [[(title, "dim") for title in titles]]
    for each in peak.values:
        counts = (f"{each.count:5}", "none"), (f"{each.idle or '':4}", "yellow")
        what = (
            (shortened(", ".join(each.makers), 28), "none"),
            (shortened(each.registers, 20), "none"),
        )
        rows.append([*counts, *what, *quoted(explanation, each.place)])
    yield from columns(rows, width)
    if idle := sum(each.idle for each in peak.values):
        yield [
            (
                f"  {idle} are idle: the loop only carries them past. Compute them after it.",
                "yellow",
            )
        ]
    if peak.file == "VGPR" and made.resources and made.resources.vgprs > peak.live:
        rest = made.resources.vgprs - peak.live
        yield [
            (f"  Another {rest} are allocated, as tuples must be aligned and in one piece.", "dim")
        ]
    if spills := sum(instr.is_spill for instr in made.code):
        yield [
            (
                f"  More values than these wait in scratch: {spills} instructions spill or reload.",
                "red",
            )
        ]
