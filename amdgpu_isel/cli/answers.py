"""`explain`'s answers on a terminal: why not scalar, why not merged, a line's fate, and rules."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from amdgpu_isel.cli.summary import quoted
from amdgpu_isel.cli.terminal import step_lines
from amdgpu_isel.cli.text import Line, columns, counted, shortened
from amdgpu_isel.explain import Explanation
from amdgpu_isel.explain.findings import Change, Profile, RuleUse
from amdgpu_isel.explain.places import brief, is_at

_MOST_CHAINS, _LONGEST_CHAIN, _MOST_SHOWN = 8, 9, 12


def origins_at(explanation: Explanation, wanted: Sequence[str]) -> list[int]:
    places = {place for place in explanation.source if any(is_at(place, w) for w in wanted)}
    return [
        index
        for index, origin in enumerate(explanation.origins)
        if not places.isdisjoint((origin.place, *origin.inlined))
    ]


def _heading(explanation: Explanation, place: str, what: str = "") -> Line:
    where, (text, _) = quoted(explanation, place)
    line = [("  ", "none"), where, (f"  {what}" * bool(what), "bold")]
    return [*line, (f"  {shortened(text, 70)}".rstrip(), "dim")]


def why_not_scalar(
    explanation: Explanation, wanted: Sequence[str], width: int | None
) -> Iterator[Line]:
    """For the last values of the lines `wanted`; or else for what is uniform, and for loads."""
    steps, roots = explanation.steps, explanation.roots()
    if wanted:
        origins = set(origins_at(explanation, wanted))
        own = [index for index in sorted(roots) if steps[index].origin in origins]
        # A load is what people ask about, and else the line's result.
        ends = {roots[index]: index for index in sorted(own, key=lambda i: bool(steps[i].access))}
        if not ends:
            yield [("  It makes no value in a VGPR.", "green")]
        for index in list(ends.values())[:_MOST_CHAINS]:
            yield from _chain(explanation, index, "", width)
        return
    sizes = Counter(roots.values())
    alike: dict[object, list[int]] = defaultdict(list)
    for root, _ in sizes.most_common():
        if (cause := steps[root].not_scalar) and cause.is_uniform:
            alike[steps[root].place or root, cause.reason].append(root)
    yield [("The same in every lane, yet on the vector unit" + ": nothing" * (not alike), "bold")]
    for group in alike.values():
        others = sum(sizes[root] for root in group) - 1
        yield from _chain(
            explanation, group[0], f", and {others} more with it" * bool(others), width
        )
    loads: dict[object, list[int]] = defaultdict(list)
    for index in sorted(roots):
        cause = steps[index].not_scalar
        if steps[index].access and cause and not cause.is_uniform:
            loads[steps[index].place or roots[index]].append(index)
    if loads:
        yield []
        yield [("Loads whose address differs between lanes", "bold")]
    for group in list(loads.values())[:_MOST_CHAINS]:
        yield from _chain(
            explanation, group[0], f", and {len(group) - 1} more" * (len(group) > 1), width
        )
    if len(loads) > _MOST_CHAINS:
        yield [(f"  and those of {counted(len(loads) - _MOST_CHAINS, 'more line')}", "dim")]
    if explanation.source:
        yield [("For any other value, add --line FILE:N.", "dim")]


def _chain(explanation: Explanation, index: int, more: str, width: int | None) -> Iterator[Line]:
    steps = explanation.steps
    yield _heading(explanation, steps[index].place, steps[index].label + more)
    *links, last = chain = explanation.chain(index)
    # Of a run of steps on one line, the last says enough.
    shown = [[*run][-1] for _, run in groupby(chain[1:], lambda at: steps[at].place or at)]
    rows: list[Line] = [
        [("  from", "dim"), (steps[at].label, "none"), *quoted(explanation, steps[at].place)]
        for at in shown
    ]
    if len(rows) > _LONGEST_CHAIN:
        half = _LONGEST_CHAIN // 2
        rows[half:-half] = [[("", "none"), (f"... {len(rows) - 2 * half} more", "dim")]]
    yield from columns(rows, width)
    for cause in filter(None, (steps[at].not_scalar for at in (*links[:1], last))):
        if cause.reason:
            yield [(f"    {cause.reason}", "yellow")]
        if cause.culprit is not None:
            culprit = steps[cause.culprit]
            place, (text, _) = quoted(explanation, culprit.place)
            yield ("    the writer: ", "none"), place, (f"  {text or culprit.text}", "dim")
        if cause.remedy:
            yield [(f"    remedy: {cause.remedy}", "green")]


def why_not_merged(
    explanation: Explanation, made: Profile, wanted: Sequence[str]
) -> Iterator[Line]:
    origins = set(origins_at(explanation, wanted))
    groups = [each for each in made.not_merged if not wanted or origins.intersection(each.origins)]
    if not groups:
        yield [("  No narrow accesses off one base stay apart.", "green")]
    # Without debug information, an unrolled line is as many lines as it has accesses.
    alike = defaultdict(list)
    for each in groups:
        alike[each.what, each.size, each.reason, each.remedy].append(each)
    for (_, _, reason, remedy), same in alike.items():
        for each in same[:_MOST_CHAINS]:
            yield _heading(explanation, each.place, each.subject)
        if len(same) > _MOST_CHAINS:
            yield [(f"  and {sum(each.count for each in same[_MOST_CHAINS:])} more", "dim")]
        yield [(f"    {reason}", "yellow")]
        yield [(f"    remedy: {remedy}", "green")]


def line_fate(explanation: Explanation, made: Profile, wanted: Sequence[str]) -> Iterator[Line]:
    """What the lines became: in the end, and pass by pass."""
    origins, steps = explanation.origins, explanation.steps
    own = origins_at(explanation, wanted)
    places = dict.fromkeys(p for p in explanation.source if any(is_at(p, w) for w in wanted))
    for place in places:
        yield _heading(explanation, place)
    of_origin: dict[int | None, list[int]] = defaultdict(list)
    for index, step in enumerate(steps):
        of_origin[step.origin].append(index)
    own_steps = {index for origin in own for index in of_origin[origin]}
    code = [instr for instr in made.code if instr.step in own_steps or instr.place in places]
    cycles = counted(sum(instr.cycles for instr in code), "issue cycle")
    yield []
    yield [
        (
            f"{'Final' if made.pressure else 'Selected'} code: {counted(len(code), 'instruction')}, {cycles}",
            "bold",
        )
    ]
    for (block, loop), run in groupby(code, lambda instr: (instr.block, instr.loop)):
        yield [(f"  {block}" + f", in loop {loop}" * bool(loop) + ":", "dim")]
        yield from ([(f"    {instr.text}", "none")] for instr in run)
    alike: dict[object, list[int]] = defaultdict(list)
    for index in own:
        way = [
            (change.pass_name, change.rules, len(change.code)) for change in origins[index].history
        ]
        alike[origins[index].opcode, *way, *(steps[at].rule for at in of_origin[index])].append(
            index
        )
    yield []
    yield [("History", "bold")]
    for first, *rest in alike.values():
        yield (
            (f"  {origins[first].text}", "bold"),
            (f"  and {len(rest)} like it" * bool(rest), "dim"),
        )
        for change in origins[first].history:
            yield from _change(change)
        if of_origin[first]:
            yield [("    instruction-select", "magenta")]
        for index in of_origin[first]:
            if steps[index].became or not steps[index].label.endswith("COPY"):
                yield from ([("    ", "none"), *line] for line in step_lines(steps[index], steps))


def _change(change: Change) -> Iterator[Line]:
    how = f": {'; '.join(change.rules)}" * bool(change.rules)
    yield (f"    {change.pass_name}", "magenta"), (how, "none")
    for text in change.code[:_MOST_SHOWN] or ["(gone: its readers need it no more)"]:
        yield [(f"      {text}", "none")]
    if len(change.code) > _MOST_SHOWN:
        yield [(f"      and {len(change.code) - _MOST_SHOWN} more", "dim")]


def rule_uses(uses: Iterable[RuleUse]) -> Iterator[Line]:
    yield [("Your rules", "bold")]
    for use in uses:
        verdict = (
            (f"fired {counted(use.fired, 'time')}", "green")
            if use.fired
            else ("never fired", "red")
        )
        yield (f"  {use.name} ({os.path.basename(use.file)}:{use.line}) ", "none"), verdict
        if use.instruction:
            yield (
                ("    nearest: ", "dim"),
                (use.instruction, "none"),
                (f"  {brief(use.place)}" * bool(use.place), "cyan"),
            )
        if use.why_not:
            yield [(f"    {use.why_not}", "yellow")]
