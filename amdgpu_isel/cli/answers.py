"""`explain`'s answers on a terminal: why not scalar, why not merged, a line's fate, and rules."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from amdgpu_isel.cli.summary import quoted
from amdgpu_isel.cli.terminal import step_lines
from amdgpu_isel.cli.text import Line, columns, plain
from amdgpu_isel.explain import Explanation, merges
from amdgpu_isel.explain.findings import Change, Profile, RuleUse, counted
from amdgpu_isel.explain.places import brief, is_at, without_location

_MOST_CHAINS, _LONGEST_CHAIN, _MOST_SHOWN = 6, 9, 12


def _places_at(explanation: Explanation, wanted: Sequence[str]) -> list[str]:
    return [place for place in explanation.source if any(is_at(place, each) for each in wanted)]


def origins_at(explanation: Explanation, wanted: Sequence[str]) -> list[int]:
    places = set(_places_at(explanation, wanted))
    return [
        index
        for index, origin in enumerate(explanation.origins)
        if not places.isdisjoint((origin.place, *origin.inlined))
    ]


def _heading(explanation: Explanation, place: str, what: str = "") -> Line:
    (where, _), (text, _) = quoted(explanation, place, 70)
    parts = [(where * bool(place), "cyan"), (what, "bold"), (text, "dim")]
    return [(f"  {part}", style) for part, style in parts if part]


def _more(count: int, words: str = "more") -> str:
    return f", and {count} {words}" * bool(count)


def why_not_scalar(
    explanation: Explanation, wanted: Sequence[str], width: int | None
) -> Iterator[Line]:
    """For the values of the lines `wanted`; or else for what is uniform, and for loads."""
    if wanted:
        yield from _line_not_scalar(explanation, set(origins_at(explanation, wanted)), width)
        return
    uniform = explanation.uniform_causes()
    yield plain(
        "The same in every lane, yet on the vector unit" + ": nothing" * (not uniform), "bold"
    )
    for root, count in uniform:
        yield from _chain(explanation, root, _more(count - 1, "more with it"), width)
    loads: dict[object, list[int]] = defaultdict(list)
    for index, step in enumerate(explanation.steps):
        if step.access and step.not_scalar and not step.not_scalar.is_uniform:
            loads[step.place or index].append(index)
    if loads:
        yield []
        yield plain("Loads whose address differs between lanes", "bold")
    for first, *rest in list(loads.values())[:_MOST_CHAINS]:
        yield from _chain(explanation, first, _more(len(rest)), width)
    if len(loads) > _MOST_CHAINS:
        yield plain(f"  and those of {counted(len(loads) - _MOST_CHAINS, 'more line')}", "dim")
    if explanation.source:
        yield plain("For any other value, add --line FILE:N.", "dim")


def _line_not_scalar(
    explanation: Explanation, origins: set[int], width: int | None
) -> Iterator[Line]:
    """One chain for each cause: from a load, as people ask about those, or else the last value."""
    steps, roots = explanation.steps, explanation.roots()
    own = [index for index in sorted(roots) if steps[index].origin in origins]
    ends = {roots[index]: index for index in sorted(own, key=lambda at: bool(steps[at].access))}
    if not ends:
        yield plain("  It makes no value in a VGPR.", "green")
    for index in list(ends.values())[:_MOST_CHAINS]:
        yield from _chain(explanation, index, "", width)


def _chain(explanation: Explanation, index: int, more: str, width: int | None) -> Iterator[Line]:
    steps, chain = explanation.steps, explanation.chain(index)
    yield _heading(explanation, steps[index].place, steps[index].label + more)
    rows: list[Line] = []
    for _, run in groupby(chain[1:], lambda at: steps[at].place or at):
        step = steps[[*run][-1]]  # of several steps on one line, the last says enough
        if step.place or step is not steps[chain[-1]]:  # else the reason names it
            where = quoted(explanation, step.place) if step.place else ()
            rows.append([("  from", "dim"), (step.label, "none"), *where])
    if len(rows) > _LONGEST_CHAIN:
        half = _LONGEST_CHAIN // 2
        rows[half:-half] = [[("", "none"), (f"... {len(rows) - 2 * half} more", "dim")]]
    yield from columns(rows, width)
    for at in chain:
        cause = steps[at].not_scalar
        if cause and cause.reason:
            subject = f"{steps[at].label}: " * (at != index)
            yield plain(f"    {subject}{cause.reason}", "yellow")
        if cause and cause.culprit is not None:
            writer = steps[cause.culprit]
            text = quoted(explanation, writer.place)[1][0] or without_location(writer.text)
            yield ("    the writer: ", "none"), (text, "dim")
        if cause and cause.remedy:
            yield plain(f"    remedy: {cause.remedy}", "green")


def why_not_merged(
    explanation: Explanation, made: Profile, wanted: Sequence[str]
) -> Iterator[Line]:
    origins = set(origins_at(explanation, wanted))
    found = [each for each in made.not_merged if not wanted or origins.intersection(each.origins)]
    if not found:
        yield plain("  No narrow accesses off one base stay apart.", "green")
    for same in merges.alike(found):
        for each in same[:_MOST_CHAINS]:
            yield _heading(explanation, each.place, each.subject)
        if rest := same[_MOST_CHAINS:]:
            yield plain(f"  and {sum(each.count for each in rest)} more", "dim")
        yield plain(f"    {same[0].reason}", "yellow")
        yield plain(f"    remedy: {same[0].remedy}", "green")


def line_fate(explanation: Explanation, made: Profile, wanted: Sequence[str]) -> Iterator[Line]:
    """What the lines became: pass by pass, and in the end."""
    origins, steps = explanation.origins, explanation.steps
    own, places = origins_at(explanation, wanted), _places_at(explanation, wanted)
    for place in places:
        yield _heading(explanation, place)
    of_origin: dict[int | None, list[int]] = defaultdict(list)
    for index, step in enumerate(steps):
        of_origin[step.origin].append(index)
    alike: dict[object, list[int]] = defaultdict(list)
    for index in own:
        way = [(each.pass_name, each.rules) for each in origins[index].history]
        rules = frozenset(steps[at].rule for at in of_origin[index])
        alike[origins[index].opcode, rules, *way].append(index)
    yield []
    yield plain("History", "bold")
    for first, *rest in alike.values():
        yield (f"  {origins[first].text}", "bold"), (_more(len(rest), "like it"), "dim")
        for change in origins[first].history:
            yield from _change(change)
        if of_origin[first]:
            yield plain("    instruction-select", "magenta")
        for step in (steps[index] for index in of_origin[first]):
            if step.became or not step.label.endswith("COPY"):
                yield from ([("    ", "none"), *line] for line in step_lines(step, steps))
    own_steps = {index for origin in own for index in of_origin[origin]}
    code = [instr for instr in made.code if instr.step in own_steps or instr.place in places]
    price = counted(len(code), "instruction"), counted(sum(i.cycles for i in code), "issue cycle")
    yield []
    yield plain(f"{'Final' if made.pressure else 'Selected'} code: {', '.join(price)}", "bold")
    for (block, loop), run in groupby(code, lambda instr: (instr.block, instr.loop)):
        yield plain(f"  {block}" + f", in loop {loop}" * bool(loop) + ":", "dim")
        yield from (plain(f"    {instr.text}") for instr in run)


def _change(change: Change) -> Iterator[Line]:
    how = f": {'; '.join(change.rules)}" * bool(change.rules)
    yield (f"    {change.pass_name}", "magenta"), (how, "none")
    for text in change.code[:_MOST_SHOWN] or ["(gone: its readers need it no more)"]:
        yield plain(f"      {text}")
    if len(change.code) > _MOST_SHOWN:
        yield plain(f"      and {len(change.code) - _MOST_SHOWN} more", "dim")


def rule_uses(uses: Iterable[RuleUse]) -> Iterator[Line]:
    yield plain("Your rules", "bold")
    for use in uses:
        name = f"  {use.name} ({os.path.basename(use.file)}:{use.line}) ", "none"
        fired = f"fired {counted(use.fired, 'time')}", "green"
        yield name, fired if use.fired else ("never fired", "red")
        if use.instruction:
            place = f"  {brief(use.place)}" * bool(use.place), "cyan"
            yield ("    nearest: ", "dim"), (use.instruction, "none"), place
        if use.why_not:
            yield plain(f"    {use.why_not}", "yellow")
