"""Styled lines and tables on a terminal.

Everything goes out as rich's segments: they are never read as markup, and a listing of thousands
of rows takes a fraction of the time that a rich table would.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

# Text and the name of its style.
Span = tuple[str, str]
Line = Sequence[Span]

_GUTTER = "  "
_NARROWEST_COLUMN, _WIDEST_COLUMN = 16, 56


def terminal_width() -> int | None:
    """None if the output goes elsewhere."""
    from rich.console import Console

    console = Console()
    return console.width if console.is_terminal else None


def print_lines(lines: Iterable[Line]) -> None:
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


def plain(text: str, style: str = "none") -> Line:
    return [(text, style)]


def shortened(text: str, size: int) -> str:
    return text if len(text) <= size else text[: size - 3] + "..."


def columns(rows: Sequence[Line], width: int | None) -> Iterator[Line]:
    """Cells are cut short where the terminal is too narrow for them."""
    by_column = zip_longest(*rows, fillvalue=("", ""))
    needs = [max(len(text) for text, _ in column) for column in by_column]
    room = _WIDEST_COLUMN
    if width:
        room = max(needs, default=0)
        while room > _NARROWEST_COLUMN and sum(min(n, room) + len(_GUTTER) for n in needs) > width:
            room -= 1
    sizes = [min(room, need) for need in needs]
    for row in rows:
        line = [
            (_GUTTER + shortened(text, size).ljust(size), style)
            for (text, style), size in zip(row, sizes, strict=False)
        ]
        while line and line[-1][0].isspace():
            line.pop()
        yield [*line[:-1], *((text.rstrip(), style) for text, style in line[-1:])]
