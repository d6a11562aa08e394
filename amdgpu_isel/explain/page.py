"""Writes comparisons as one self-contained HTML page. An explanation compares just one chip."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import attrs

from amdgpu_isel.explain.builds import figure_rows, opcode_rows
from amdgpu_isel.explain.findings import UNITS
from amdgpu_isel.explain.merges import alike
from amdgpu_isel.explain.occupancy import occupancy_in_words
from amdgpu_isel.explain.overview import Overview
from amdgpu_isel.explain.picture import lay_out
from amdgpu_isel.explain.places import brief, without_location
from amdgpu_isel.explain.profile_view import plot_of, script_data
from amdgpu_isel.explain.records import Comparison, Step
from amdgpu_isel.explain.rule_use import merged

# A profile's panes take the place of a longer table of steps.
_LONGEST_TABLE = 400
_HELPERS: tuple[Callable[..., object], ...] = (
    *(brief, without_location, occupancy_in_words, alike),
    *(figure_rows, opcode_rows, plot_of, script_data),
)


@attrs.frozen
class Cell:
    """What one chip made of a row. `sources` are the rows that went into that code."""

    step: Step
    sources: list[int]
    readers: list[str]


@attrs.frozen
class Row:
    number: int
    source: Step
    starts_block: bool
    cells: list[Cell | None]


def render_page(title: str, comparisons: Sequence[Comparison]) -> str:
    """`comparisons` must have the same number of chips."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update({each.__name__: each for each in _HELPERS})
    environment.globals.update(final_units=UNITS, longest_table=_LONGEST_TABLE)
    chips = (chip for comparison in comparisons for chip in comparison.chips)
    overview = Overview.of(comparisons)
    return environment.get_template("page.html").render(
        title=title,
        comparisons=comparisons,
        **attrs.asdict(overview, recurse=False),
        picture=lay_out(overview.cpus, overview.accesses),
        rows=_rows,
        rule_uses=merged(use for chip in chips for use in chip.rules),
    )


def _rows(comparison: Comparison) -> Iterator[Row]:
    row_of = {
        (column, index): number
        for number, row in enumerate(comparison.rows)
        for column, index in enumerate(row)
    }

    def cell(number: int, column: int, step: Step) -> Cell:
        steps = comparison.chips[column].steps
        sources = [number, *(row_of[column, index] for index in step.folded)]
        return Cell(step, sources, [steps[index].label for index in step.folded_into])

    block = ""
    for number, row in enumerate(comparison.rows):
        steps = comparison.steps_in(row)
        source = next(filter(None, steps))
        cells = [cell(number, column, step) if step else None for column, step in enumerate(steps)]
        yield Row(number, source, source.block != block, cells)
        block = source.block
