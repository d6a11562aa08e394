"""Explanations and comparisons on a terminal.

Everything goes out as rich's segments: they are never read as markup, and a listing of thousands
of rows takes a fraction of the time that a rich table would.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from operator import attrgetter

import attrs

from amdgpu_isel.explain import Access, Comparison, Counts, Explanation, Offset, Step
from amdgpu_isel.explain.comparison import tabulate_offsets
from amdgpu_isel.explain.overview import Overview

# Text and the name of its style.
Span = tuple[str, str]
Line = Sequence[Span]

_UNIT_STYLES = {
    "scalar": "magenta",
    "vector": "blue",
    "memory": "yellow",
    "control": "none",
    "pseudo": "dim",
}
_GUTTER = "  "
_NARROWEST_COLUMN, _WIDEST_COLUMN = 16, 56
_MOST_READERS = 3


def show(records: Iterable[Explanation | Comparison], comparisons: Sequence[Comparison]) -> None:
    """Each function in full. As failures scroll out of sight, they are named again at the end."""
    width = _width()
    for record in records:
        lines = (
            _comparison(record, width) if isinstance(record, Comparison) else _explanation(record)
        )
        _print([*lines, []])
    if len(comparisons) > 1:
        _print(_failing_functions(comparisons))


def summarize(comparisons: Sequence[Comparison], page: str) -> None:
    """What goes with a page: the totals, the offsets worth a look, and what went wrong."""
    if len(comparisons) == 1:
        _print(_heading(comparisons[0], _width()))
    else:
        overview = Overview.of(comparisons)
        _print([[(f"In {overview.complete} of {overview.functions} functions", "bold")]])
        _print(_columns(_table(overview.cpus, overview.totals, overview.offsets), _width()))
        _print(_failing_functions(comparisons))
    _print([[(f"Wrote {page}", "none")]])


def _width() -> int | None:
    from rich.console import Console

    console = Console()
    return console.width if console.is_terminal else None


def _print(lines: Iterable[Line]) -> None:
    from rich.console import Console
    from rich.segment import Segment, Segments
    from rich.style import Style

    segments = []
    for line in lines:
        segments += [Segment(_printable(text), Style.parse(style)) for text, style in line]
        segments.append(Segment.line())
    Console().print(Segments(segments), crop=False)


def _printable(text: str) -> str:
    """Names come from the input, and must not be able to steer the terminal."""
    return text if text.isprintable() else text.encode("unicode_escape").decode()


def _explanation(explanation: Explanation) -> Iterator[Line]:
    heading = f"{explanation.function} on {explanation.cpu}", "bold"
    if explanation.failure:
        yield [heading]
        yield from _failure(explanation)
        return
    counts = attrs.asdict(explanation.counts).items()
    yield heading, (": " + ", ".join(f"{count} {unit}" for unit, count in counts), "none")
    if explanation.earlier_passes:
        yield [("The generic instructions are as the earlier passes left them.", "dim")]
    for block, steps in groupby(explanation.steps, attrgetter("block")):
        yield [(f"{block}:", "bold")]
        for step in steps:
            yield from _step(step, explanation.steps)


def _step(step: Step, steps: Sequence[Step]) -> Iterator[Line]:
    def field(name: str, value: Span) -> Line:
        return (f"      {name:<8}", "dim"), value

    def labels(indices: Sequence[int]) -> str:
        return ", ".join(steps[index].label for index in indices)

    yield [(f"  {step.text}", "none")]
    if step.fate == "dead":
        yield field("dead", ("nothing needs it", "dim"))
    elif step.fate == "kept":
        yield field("kept", ("it is a machine instruction already", "dim"))
    elif step.fate == "folded":
        more = len(step.folded_into) - _MOST_READERS
        readers = labels(step.folded_into[:_MOST_READERS]) + f" and {more} more" * (more > 0)
        yield field("folded", (f"into {readers}", "green"))
    else:
        code = [(instr.text, _UNIT_STYLES[instr.unit]) for instr in step.became]
        for index, span in enumerate(code or [("nothing: its readers use its source", "dim")]):
            yield field("" if index else "became", span)
        yield field("rule", (str(step.rule), "dim"))
        if step.folded:
            yield field("folds", (labels(step.folded), "green"))
        if step.access:
            yield field("address", _access(step.access))


def _access(access: Access) -> Span:
    return f"{access.mode}: {access}", "green" if access.folds else "red"


def _failure(explanation: Explanation) -> Iterator[Line]:
    failure = explanation.failure
    if failure:
        yield (f"  {explanation.cpu} cannot {failure.action}: ", "bold red"), (str(failure), "none")
        for miss in failure.nearest:
            yield ("      nearest ", "dim"), (f"{miss.rule}: ", "none"), (miss.obstacle, "red")
            yield [(f"              {miss.rule.pattern}", "dim")]


def _failing_functions(comparisons: Sequence[Comparison]) -> Iterator[Line]:
    """One line for each function and cause, with the chips that share it."""
    failed = [comparison for comparison in comparisons if comparison.failing]
    if failed:
        verb = "fails" if len(failed) == 1 else "fail"
        yield [(f"{len(failed)} of {len(comparisons)} functions {verb}:", "bold red")]
    for comparison in failed:
        cpus: dict[str, list[str]] = defaultdict(list)
        for chip in comparison.chips:
            if chip.failure:
                cpus[f"cannot {chip.failure.action}: {chip.failure}"].append(chip.cpu)
        for cause, names in cpus.items():
            where = "every chip" if len(names) == len(comparison.chips) > 1 else ", ".join(names)
            yield (f"  {comparison.function} on {where}: ", "none"), (cause, "dim")
    for caveat in dict.fromkeys(filter(None, (each.caveat for each in comparisons))):
        yield [(caveat, "yellow")]


def _comparison(comparison: Comparison, width: int | None) -> Iterator[Line]:
    yield from _heading(comparison, width)
    if comparison.rows:
        titles = [(title, "bold") for title in ("generic", *(c.cpu for c in comparison.chips))]
        yield []
        yield from _columns([titles, *_listing(comparison)], width)


def _heading(comparison: Comparison, width: int | None) -> Iterator[Line]:
    chips = comparison.chips
    yield [(comparison.function, "bold")]
    if len(comparison.failing) < len(chips):
        counts = [None if chip.failure else chip.counts for chip in chips]
        offsets = tabulate_offsets([chip.accesses for chip in chips])
        yield from _columns(_table([chip.cpu for chip in chips], counts, offsets), width)
    for chip in comparison.failing:
        yield from _failure(chip)
    if comparison.caveat:
        yield [(f"  {comparison.caveat}", "yellow")]


def _table(
    cpus: Sequence[str], counts: Sequence[Counts | None], offsets: Iterable[Offset]
) -> list[Line]:
    """Instructions by unit, then the offsets that some chip does not fold."""
    rows: list[Line] = [[("", "none"), *((cpu, "bold") for cpu in cpus)]]
    for unit, style in _UNIT_STYLES.items():
        cells = [
            (str(getattr(each, unit)), "none") if each else ("fails", "red") for each in counts
        ]
        rows.append([(unit, style), *cells])
    for offset in offsets:
        if offset.folds_on_some_only or offset.misses_on_all:
            verdicts = [
                (each.verdict, "green" if each.folds else "red") if each else ("-", "dim")
                for each in offset.outcomes
            ]
            rows.append([(f"{offset.memory} offset {offset.offset}", "none"), *verdicts])
    return rows


def _listing(comparison: Comparison) -> Iterator[Line]:
    block = ""
    for row in comparison.rows:
        steps = comparison.steps_in(row)
        source = next(filter(None, steps))
        if source.block != block:
            block = source.block
            yield [(f"{block}:", "bold")]
        yield from zip_longest([(source.text, "none")], *map(_code, steps), fillvalue=("", "none"))


def _code(step: Step | None) -> list[Span]:
    if step is None:
        return []
    code = [(instr.brief, _UNIT_STYLES[instr.unit]) for instr in step.became]
    return code or [("(no code)" if step.fate == "selected" else f"({step.fate})", "dim")]


def _columns(rows: Sequence[Line], width: int | None) -> Iterator[Line]:
    """Cells are cut short where the terminal is too narrow for them."""
    columns = list(zip_longest(*rows, fillvalue=("", "")))
    room = max(_NARROWEST_COLUMN, width // len(columns) - len(_GUTTER)) if width else _WIDEST_COLUMN
    widths = [min(room, max(len(text) for text, _ in column)) for column in columns]
    for row in rows:
        line = [
            (_GUTTER + (text.ljust(size) if len(text) <= size else text[: size - 3] + "..."), style)
            for (text, style), size in zip(row, widths, strict=False)
        ]
        while line and line[-1][0].isspace():
            line.pop()
        yield [*line[:-1], *((text.rstrip(), style) for text, style in line[-1:])]
