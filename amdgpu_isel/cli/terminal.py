"""Explanations and comparisons on a terminal.

Everything goes out as rich's segments: they are never read as markup, and a listing of thousands
of rows takes a fraction of the time that a rich table would.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

import attrs

from amdgpu_isel.explain import Access, Comparison, Explanation, Step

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


class Terminal:
    def __init__(self) -> None:
        from rich.console import Console

        self._console = Console()
        self._width = self._console.width if self._console.is_terminal else None

    def explanation(self, explanation: Explanation, *, listing: bool) -> None:
        """Without `listing`, only the counts and what went wrong."""
        self._print(_explanation(explanation, listing))

    def comparison(self, comparison: Comparison, *, listing: bool) -> None:
        self._print(_comparison(comparison, listing, self._width))

    def _print(self, lines: Iterable[Line]) -> None:
        from rich.segment import Segment, Segments
        from rich.style import Style

        segments = []
        for line in lines:
            segments += [Segment(_printable(text), Style.parse(style)) for text, style in line]
            segments.append(Segment.line())
        self._console.print(Segments([*segments, Segment.line()]), crop=False)


def _printable(text: str) -> str:
    """Names come from the input, and must not be able to steer the terminal."""
    return text if text.isprintable() else text.encode("unicode_escape").decode()


def _explanation(explanation: Explanation, listing: bool) -> Iterator[Line]:
    heading = f"{explanation.function} on {explanation.cpu}", "bold"
    if explanation.failure:
        yield [heading]
        yield from _failure(explanation)
        return
    counts = attrs.asdict(explanation.counts).items()
    yield heading, (": " + ", ".join(f"{count} {unit}" for unit, count in counts), "none")
    if listing and explanation.earlier_passes:
        yield [("The generic instructions are as the earlier passes left them.", "dim")]
    block = ""
    for step in explanation.steps:
        if listing:
            if step.block != block:
                block = step.block
                yield [(f"{block}:", "bold")]
            yield from _step(step, explanation.steps)
        elif step.access and not step.access.folds:
            yield (f"  {step.label}: ", "none"), _access(step.access)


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
        action = f"  {explanation.cpu} cannot {failure.action}: ", "bold red"
        yield action, (": ".join(filter(None, (failure.instruction, failure.reason))), "none")
        for miss in failure.nearest:
            yield ("      nearest ", "dim"), (f"{miss.rule}: ", "none"), (miss.obstacle, "red")
            yield [(f"              {miss.rule.pattern}", "dim")]


def _comparison(comparison: Comparison, listing: bool, width: int | None) -> Iterator[Line]:
    chips = comparison.chips
    names = [(chip.cpu, "bold") for chip in chips]
    summary: list[Line] = [[("", "none"), *names]]
    for unit, style in _UNIT_STYLES.items():
        counts = [
            ("fails", "red") if chip.failure else (str(getattr(chip.counts, unit)), "none")
            for chip in chips
        ]
        summary.append([(unit, style), *counts])
    for offset in comparison.offsets:
        verdicts = [
            (each.verdict, "green" if each.folds else "red") if each else ("-", "dim")
            for each in offset.outcomes
        ]
        summary.append([(f"{offset.memory} offset {offset.offset}", "none"), *verdicts])
    yield [(comparison.function, "bold")]
    yield from _columns(summary, width)
    for chip in chips:
        yield from _failure(chip)
    if listing and comparison.rows:
        yield []
        yield from _columns([[("generic", "bold"), *names], *_listing(comparison)], width)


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
