"""The one screen that `explain` starts with, and its account of the registers."""

from __future__ import annotations

from collections.abc import Iterator

from amdgpu_isel.cli.text import Line, Span, columns, plain, shortened
from amdgpu_isel.explain import Explanation
from amdgpu_isel.explain.findings import (
    ASSUMED_TRIPS,
    UNITS,
    LiveValues,
    Pressure,
    Profile,
    counted,
)
from amdgpu_isel.explain.occupancy import occupancy_in_words
from amdgpu_isel.explain.places import brief

_MOST_REGIONS, _MOST_LINES, _MOST_CHANCES, _MOST_HOLDERS = 6, 5, 5, 2
# If no line has this share, as when each is one instruction, opcodes say more.
_NOTABLE_SHARE = 0.05
_NOTABLE_CHANCE = 0.005
_BARS, _PLOT_HEIGHT, _PLOT_WIDTH = " ▁▂▃▄▅▆▇█", 6, 72


def quoted(explanation: Explanation, place: str, room: int = 400) -> tuple[Span, Span]:
    return (brief(place), "cyan"), (
        shortened(explanation.source.get(place, "").strip(), room),
        "dim",
    )


def summary(explanation: Explanation, made: Profile, width: int | None) -> Iterator[Line]:
    """With its heading and what is missing, it is never more than 50 lines."""
    yield from resources(made)
    for peak in made.pressure[:1]:
        yield plain(f"  At most {counted(peak.live, 'VGPR')} live at once")
        for each in peak.values[:_MOST_HOLDERS]:
            if each.place and each.count > 1:
                makers = f"  {', '.join(each.makers)}", "dim"
                yield (f"  {each.count:5} from ", "none"), (_holder(each), "cyan"), makers
    yield []
    yield from _costs(made, width)
    yield []
    yield from _dearest(explanation, made, width)
    yield []
    least = _NOTABLE_CHANCE * made.weight
    notable = [chance for chance in made.chances[:_MOST_CHANCES] if chance.weight >= least]
    yield plain("Missed chances" if notable else "No notable chance is missed", "bold")
    for number, chance in enumerate(notable, 1):
        place, (text, _) = quoted(explanation, chance.place, 60)
        where = ", in a loop" * chance.in_loop, "none"
        yield (f"  {number}. ", "none"), place, where, (f"  {text}".rstrip(), "dim")
        yield plain(f"     {chance.fact}")
        yield plain(f"     remedy: {chance.remedy}", "green")
    if rest := len(made.chances) - len(notable):
        yield plain(f"  --json and the page have {counted(rest, 'lesser one')}", "dim")


def resources(made: Profile) -> Iterator[Line]:
    if used := made.resources:
        agprs = f" ({used.agprs} of them AGPRs)" * bool(used.agprs)
        is_dynamic = made.occupancy is not None and made.occupancy.dynamic_lds is not None
        text = f"  {used.vgprs} VGPRs{agprs}, {used.sgprs} SGPRs, "
        text += f"{used.lds} bytes of {'static ' * is_dynamic}LDS, "
        scratch = f"{used.scratch} bytes of scratch", "red" if used.scratch else "none"
        yield (text, "none"), scratch
        for sentence in occupancy_in_words(made.occupancy, used) if made.occupancy else ():
            yield plain(f"  {sentence}")


def _holder(values: LiveValues) -> str:
    return brief(values.place) + f" and {counted(values.lines - 1, 'more line')}" * (
        values.lines > 1
    )


def _costs(made: Profile, width: int | None) -> Iterator[Line]:
    yield ("Issue cycles", "bold"), (", for one pass through each part", "dim")
    shown = sorted(made.regions, key=lambda region: -region.weight)[:_MOST_REGIONS]
    titles = "instructions", *UNITS
    rows: list[Line] = [[(title, "dim") for title in ("", *titles, "")]]
    for region in filter(shown.__contains__, made.regions):
        name = "  " * min(max(region.depth - 1, 0), 4) + region.name
        figures = zip((region.instructions, *region.cycles.values()), titles, strict=True)
        cells = [(str(figure).rjust(len(title)), "none") for figure, title in figures]
        rows.append([(name, "none"), *cells, (region.lines, "cyan")])
    yield from columns(rows, width)
    if rest := len(made.regions) - len(shown):
        yield plain(f"  and {counted(rest, 'cheaper part')}", "dim")


def _dearest(explanation: Explanation, made: Profile, width: int | None) -> Iterator[Line]:
    lines = made.shares(lambda instr: instr.place)[:_MOST_LINES]
    rows: list[Line] = [[(f"{part:4.0%}", "none"), *quoted(explanation, at)] for at, part in lines]
    title = "Dearest lines"
    if not lines or lines[0][1] < _NOTABLE_SHARE:
        opcodes = made.shares(lambda instr: instr.mnemonic)[:_MOST_LINES]
        rows = [[(f"{part:4.0%}", "none"), (name, "none")] for name, part in opcodes]
        title = "Dearest opcodes"
    has_loops = any(region.depth for region in made.regions)
    yield (title, "bold"), (f", if each loop runs {ASSUMED_TRIPS} times" * has_loops, "dim")
    yield from columns(rows, width)


def pressure(explanation: Explanation, made: Profile, width: int | None) -> Iterator[Line]:
    if made.pressure:
        yield from _plot(made, max(8, min(_PLOT_WIDTH, (width or 80) - 8)))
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
    yield plain("Live VGPRs along the code", "bold")
    for row in reversed(range(_PLOT_HEIGHT)):
        label = str(top) if row == _PLOT_HEIGHT - 1 else "" if row else "0"
        bars = "".join(_BARS[max(0, min(8, height - 8 * row))] for height in heights)
        yield (f"{label:>6} ", "dim"), (bars.rstrip(), "blue")
    if loops := "".join("=" if any(i.depth for i in span) else " " for span in spans).rstrip():
        yield plain(f" loops {loops}", "dim")


def _peak(
    explanation: Explanation, made: Profile, peak: Pressure, width: int | None
) -> Iterator[Line]:
    at = made.code[peak.at]
    where = f" in loop {at.loop}" if at.loop else f" in {at.block}"
    title = f"{counted(peak.live, peak.file)} live", "bold"
    yield title, (f"{where}, at {at.text}", "none"), (f"  {brief(at.place)}", "cyan")
    rows: list[Line] = [[(title, "dim") for title in ("count", "idle", "made by", "line")]]
    for each in peak.values:
        counts = (f"{each.count:5}", "none"), (f"{each.idle or '':4}", "yellow")
        text = quoted(explanation, each.place)[1]
        rows.append([*counts, (", ".join(each.makers), "none"), (_holder(each), "cyan"), text])
    yield from columns(rows, width)
    if idle := sum(each.idle for each in peak.values):
        yield plain(f"  {idle} are idle: only code after the loop reads them.", "yellow")
    if spills := sum(instr.is_spill for instr in made.code):
        yield plain(f"  More values wait in scratch: {spills} instructions spill or reload.", "red")
    if peak.file == "VGPR" and made.resources and (rest := made.resources.vgprs - peak.live) > 0:
        yield plain(f"  The allocator took {rest} more, which are not live at this point.", "dim")
