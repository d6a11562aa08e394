"""`amdgpu-isel explain`."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Iterator, Sequence

from amdgpu_isel.cli import answers, inputs, reports, summary, terminal
from amdgpu_isel.cli.text import Line, print_lines, terminal_width
from amdgpu_isel.errors import Error
from amdgpu_isel.explain import Explanation, profile, side_by_side
from amdgpu_isel.explain.places import brief, split_place
from amdgpu_isel.explain.rule_use import merged
from amdgpu_isel.explain.steps import run_explained

_QUESTIONS = {
    "summary": "resources, costs and missed chances; a terminal's default for a long function",
    "pressure": "the registers that are live where most are, and the lines that made them",
    "why-not-scalar": "the chain from a value in a VGPR back to the cause of that",
    "why-not-merged": "what keeps neighbouring accesses apart",
    "steps": "every generic instruction, and what it became",
}
# A function with more generic instructions than this has a listing of several screens.
_LONG = 60
_MORE = "More: --pressure, --why-not-scalar, --why-not-merged, --line FILE:N, --steps, --html PAGE"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("questions")
    for name, text in _QUESTIONS.items():
        group.add_argument(f"--{name}", action="append_const", const=name, dest="asked", help=text)
    group.add_argument(
        "--line",
        action="append",
        default=[],
        type=_line,
        metavar="FILE:N",
        help="what a source line became; with a --why-not, ask about that line alone",
    )
    reports.add_arguments(parser, cpu=True)


def _line(text: str) -> str:
    if not re.fullmatch(r"(?s)(.*:)?[0-9]{1,9}", text):
        raise argparse.ArgumentTypeError("expected FILE:N or N, such as kernel.py:12")
    return text


def run(arguments: argparse.Namespace) -> int:
    reports.check_outputs(arguments)
    choice, options = inputs.target_choice(arguments), inputs.pass_options(arguments)
    module = reports.read_with_lines(arguments, choice)[0]
    functions = inputs.chosen_functions(module, arguments.file, arguments.function)
    asked = list(dict.fromkeys(arguments.asked or ()))
    if arguments.line and not any(name.startswith("why") for name in asked):
        asked.append("line")
    is_long = any(len(list(function.instructions())) > _LONG for function in functions)
    if not asked:
        asked = ["summary" if arguments.html or (is_long and terminal_width()) else "steps"]
    folder = os.path.dirname(arguments.file)
    if arguments.json or arguments.html or {*asked} - {"steps", "why-not-scalar"}:
        found = profile(module, choice, options, arguments.function or (), folder)
    else:
        found = [run_explained(each, choice, options, folder).explanation for each in functions]
    shown = _with_lines(found, arguments.line)
    comparisons = [side_by_side([each]) for each in found]
    if reports.publish(found, comparisons, arguments):
        if arguments.html and len(found) > 1 and not arguments.asked and not arguments.line:
            terminal.summarize(comparisons)
        else:
            for explanation in shown:
                print_lines([*_answers(explanation, asked, arguments.line), []])
            if len(found) > 1:
                print_lines(terminal.failing_functions(comparisons))
        if uses := merged(use for each in found for use in each.rules):
            print_lines(answers.rule_uses(uses))
        if arguments.html:
            print_lines([[(f"Wrote {arguments.html}", "none")]])
        elif asked == ["summary"]:
            print_lines([[(_MORE, "dim")]])
    return int(any(each.failure for each in found))


def _with_lines(found: Sequence[Explanation], lines: Sequence[str]) -> Sequence[Explanation]:
    """The functions that have code from those lines."""
    places = [place for each in found for place in each.source]
    for line in () if any(each.failure for each in found) else lines:
        if not places:
            raise Error("--line needs debug information, and the input has none")
        if not any(answers.origins_at(each, [line]) for each in found):
            number = split_place(line)[1]
            nearest = sorted({*places}, key=lambda at: (abs(split_place(at)[1] - number), at))
            names = ", ".join(map(brief, nearest[:3]))
            raise Error(f"no code comes from {line}; the nearest lines with some are {names}")
    return [each for each in found if not lines or each.failure or answers.origins_at(each, lines)]


def _answers(explanation: Explanation, asked: list[str], lines: Sequence[str]) -> Iterator[Line]:
    if explanation.failure:
        yield from terminal.listing(explanation)
        return
    width, made = terminal_width(), explanation.profile
    if asked != ["steps"]:
        yield [(f"{explanation.function} on {explanation.cpu}", "bold")]
    for position, question in enumerate(asked):
        if position:
            yield []
        if question == "steps":
            yield from terminal.listing(explanation)
        elif question == "why-not-scalar":
            yield from answers.why_not_scalar(explanation, lines, width)
        elif made and question == "why-not-merged":
            yield from answers.why_not_merged(explanation, made, lines)
        elif made and question == "line":
            yield from answers.line_fate(explanation, made, lines)
        elif made and question == "summary":
            yield from summary.summary(explanation, made, width)
        elif made:
            yield from () if "summary" in asked else [*summary.resources(made), []]
            yield from summary.pressure(explanation, made, width)
    if made and made.missing:
        yield []
        yield from ([(f"{each}.", "yellow")] for each in made.missing)
