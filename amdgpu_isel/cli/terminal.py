"""The listings of `explain` and `compare` on a terminal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest
from operator import attrgetter

import attrs

from amdgpu_isel.cli.text import Line, Span, columns, print_lines, terminal_width
from amdgpu_isel.explain import Access, Comparison, Counts, Explanation, Offset, Step
from amdgpu_isel.explain.builds import figure_rows, opcode_rows
from amdgpu_isel.explain.comparison import tabulate_offsets
from amdgpu_isel.explain.findings import Build
from amdgpu_isel.explain.overview import Overview
from amdgpu_isel.explain.places import brief, without_location

_UNIT_STYLES = {
    "scalar": "magenta",
    "vector": "blue",
    "memory": "yellow",
    "control": "none",
    "pseudo": "dim",
}
_MOST_READERS, _MOST_OPCODES = 3, 20


def show(comparisons: Sequence[Comparison]) -> None:
    """Each function in full. As failures scroll out of sight, they are named again at the end."""
    width = terminal_width()
    for comparison in comparisons:
        print_lines([*_comparison(comparison, width), []])
    if len(comparisons) > 1:
        print_lines(failing_functions(comparisons))


def summarize(comparisons: Sequence[Comparison]) -> None:
    """What goes with a page: the totals, the offsets worth a look, and what went wrong."""
    if len(comparisons) == 1:
        print_lines(_heading(comparisons[0], terminal_width()))
    else:
        overview = Overview.of(comparisons)
        print_lines([[(f"In {overview.complete} of {overview.functions} functions", "bold")]])
        print_lines(
            columns(_table(overview.cpus, overview.totals, overview.offsets), terminal_width())
        )
        print_lines(failing_functions(comparisons))


def listing(explanation: Explanation) -> Iterator[Line]:
    heading = f"{explanation.function} on {explanation.cpu}", "bold"
    if explanation.failure:
        yield [heading]
        yield from failure_lines(explanation)
        return
    counts = attrs.asdict(explanation.counts).items()
    yield heading, (": " + ", ".join(f"{count} {unit}" for unit, count in counts), "none")
    if explanation.earlier_passes:
        yield [("The generic instructions are as the earlier passes left them.", "dim")]
    for block, steps in groupby(explanation.steps, attrgetter("block")):
        yield [(f"{block}:", "bold")]
        for step in steps:
            yield from step_lines(step, explanation.steps)


def step_lines(step: Step, steps: Sequence[Step]) -> Iterator[Line]:
    def field(name: str, value: Span) -> Line:
        return (f"      {name:<8}", "dim"), value

    def labels(indices: Sequence[int]) -> str:
        return ", ".join(steps[index].label for index in indices)

    place = f"  {brief(step.place)}" if step.place else ""
    yield (f"  {without_location(step.text)}", "none"), (place, "cyan")
    if step.fate == "dead":
        yield field("dead", ("nothing needs it", "dim"))
    elif step.fate == "kept":
        yield field("kept", ("it is a machine instruction already", "dim"))
    elif step.fate == "folded":
        more = len(step.folded_into) - _MOST_READERS
        readers = labels(step.folded_into[:_MOST_READERS]) + f" and {more} more" * (more > 0)
        yield field("folded", (f"into {readers}", "green"))
    else:
        code = [(without_location(instr.text), _UNIT_STYLES[instr.unit]) for instr in step.became]
        for index, span in enumerate(code or [("nothing: its readers use its source", "dim")]):
            yield field("" if index else "became", span)
        yield field("rule", (str(step.rule), "dim"))
        if step.folded:
            yield field("folds", (labels(step.folded), "green"))
        if step.access:
            yield field("address", _access(step.access))


def _access(access: Access) -> Span:
    return f"{access.mode}: {access}", "green" if access.folds else "red"


def failure_lines(explanation: Explanation) -> Iterator[Line]:
    failure = explanation.failure
    if failure:
        yield (f"  {explanation.cpu} cannot {failure.action}: ", "bold red"), (str(failure), "none")
        for miss in failure.nearest:
            yield ("      nearest ", "dim"), (f"{miss.rule}: ", "none"), (miss.obstacle, "red")
            yield [(f"              {miss.rule.pattern}", "dim")]


def failing_functions(comparisons: Sequence[Comparison]) -> Iterator[Line]:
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
    if comparison.rows and not comparison.builds:
        titles = [(title, "bold") for title in ("generic", *(c.cpu for c in comparison.chips))]
        yield []
        yield from columns([titles, *_side_by_side(comparison)], width)


def _heading(comparison: Comparison, width: int | None) -> Iterator[Line]:
    chips = comparison.chips
    yield [(comparison.function, "bold")]
    if comparison.builds:
        for _, builds in groupby(comparison.builds, attrgetter("cpu")):
            yield from _builds(list(builds), width)
    elif len(comparison.failing) < len(chips):
        counts = [None if chip.failure else chip.counts for chip in chips]
        offsets = tabulate_offsets([chip.accesses for chip in chips])
        yield from columns(_table([chip.cpu for chip in chips], counts, offsets), width)
    for chip in comparison.failing:
        yield from failure_lines(chip)
    if comparison.caveat:
        yield [(f"  {comparison.caveat}", "yellow")]


def _builds(builds: Sequence[Build], width: int | None) -> Iterator[Line]:
    """One chip's: their figures, and the opcodes in which they differ most."""

    def cells(title: str, figures: Sequence[int | None]) -> Line:
        ours, *theirs = figures
        row = [(title, "none"), ("-" if ours is None else str(ours), "none")]
        for each in theirs:
            change = "" if each is None or ours is None or each == ours else f" ({each - ours:+})"
            row.append(("-" if each is None else f"{each}{change}", "none"))
        return row

    opcodes = opcode_rows(builds)
    rows: list[Line] = [[(builds[0].cpu, "bold"), *((build.compiler, "bold") for build in builds)]]
    rows += [cells(*row) for row in figure_rows(builds)]
    rows += [[], [("opcodes that differ" if opcodes else "no opcode differs", "bold")]]
    yield from columns([*rows, *(cells(*row) for row in opcodes[:_MOST_OPCODES])], width)
    if len(opcodes) > _MOST_OPCODES:
        yield [(f"  and {len(opcodes) - _MOST_OPCODES} more, in --json and on the page", "dim")]
    for build in builds:
        if build.error:
            yield (f"  {build.compiler} has no code: ", "red"), (build.error, "none")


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


def _side_by_side(comparison: Comparison) -> Iterator[Line]:
    block = ""
    for row in comparison.rows:
        steps = comparison.steps_in(row)
        source = next(filter(None, steps))
        if source.block != block:
            block = source.block
            yield [(f"{block}:", "bold")]
        yield from zip_longest(
            [(without_location(source.text), "none")], *map(_code, steps), fillvalue=("", "none")
        )


def _code(step: Step | None) -> list[Span]:
    if step is None:
        return []
    code = [(instr.brief, _UNIT_STYLES[instr.unit]) for instr in step.became]
    return code or [("(no code)" if step.fate == "selected" else f"({step.fate})", "dim")]
