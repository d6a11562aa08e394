"""Has llc finish a module that was explained, and ties its final code back to the steps."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import attrs

from amdgpu_isel.analysis.cycles import Cycles
from amdgpu_isel.analysis.dominators import Dominators
from amdgpu_isel.api.passes import select
from amdgpu_isel.errors import Error
from amdgpu_isel.explain.chances import missed_chances
from amdgpu_isel.explain.costs import price, regions_of
from amdgpu_isel.explain.findings import FinalInstr, Profile
from amdgpu_isel.explain.merges import Neighbours
from amdgpu_isel.explain.occupancy import occupancy_of, resources_of
from amdgpu_isel.explain.places import without_location
from amdgpu_isel.explain.pressure import Liveness
from amdgpu_isel.explain.records import Explanation
from amdgpu_isel.explain.steps import Run, run_explained
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.mir import Function, Module
from amdgpu_isel.mir.opcode import DEBUG_INFO
from amdgpu_isel.options import Options
from amdgpu_isel.targets.choice import Target
from amdgpu_isel.toolchain import backend
from amdgpu_isel.toolchain.listing import Listing, Statement, listings

_LAST_COLUMN = 0xFFFF


def profile(
    module: Module,
    target: Target = None,
    options: Options | None = None,
    names: Collection[str] = (),
    folder: str = "",
) -> list[Explanation]:
    """`explain` for the functions in `names`, or all, each with the `Profile` of its final code.

    Source files that are not where the debug information says are looked for in `folder`.
    """
    if not isinstance(module, Module):
        raise TypeError(f"expected a Module, not {type(module).__name__}")
    options = options or Options(batch=False)
    chosen = [module[name] for name in dict.fromkeys(names)] or module.functions
    runs = {each.name: run_explained(each, target, options, folder) for each in chosen}
    final, missing = {}, "llc printed no code for it"
    try:
        final = _finished(module, runs, target, options)
    except Error as error:
        missing = str(error).partition("\n")[0]
    return [_profiled(module[name], run, final.get(name), missing) for name, run in runs.items()]


def _finished(
    module: Module, runs: dict[str, Run], target: Target, options: Options
) -> dict[str, Listing]:
    """All functions go to llc, as a caller's registers depend on those of its callees."""
    for name, run in runs.items():
        if run.explanation.failure:
            raise Error(f"{name} is not selected, and llc needs the whole module")
    rest = [function for function in module if function.name not in runs]
    others = select(Module(rest, module.ir_module), target, options).functions if rest else []
    selected = {each.name: each for each in (*others, *(run.function for run in runs.values()))}
    # A pass may have declared something in its function's copy of the IR.
    ir = max((each.ir_module for each in selected.values()), key=lambda ir: len(ir.text))
    ir = IRModule(ir.text, ir.run_line)
    functions = {name: each.copy() for name, each in selected.items()}
    if ir.text:  # a location needs a scope, which only IR can declare
        last = max(map(int, re.findall(r"\n *!(\d{1,9}) =", ir.text)), default=-1)
        ir.text += f'\n  !{last + 1} = distinct !DISubprogram(name: "steps")\n'
        for name, run in runs.items():
            own = re.search(r"!dbg (!\d+)", run.function.ir.line)
            scope = own[1] if own else f"!{last + 1}"
            lines = {place: line for line, place in enumerate(_places(run.explanation))}
            for instr, step in zip(functions[name].instructions(), run.steps, strict=True):
                if not instr.opcode.traits & DEBUG_INFO:
                    # llc keeps the line of instructions that it merges, if they share it.
                    line = lines[run.explanation.steps[step].place]
                    column = step + 1 if step < _LAST_COLUMN else 0
                    location = f"!DILocation(line: {line + 1}, column: {column}, scope: {scope})"
                    parts = without_location(instr.metadata), f"debug-location {location}"
                    instr.metadata = ", ".join(filter(None, parts))
    whole = Module([functions[each.name] for each in module], ir)
    return listings(backend.resume_flags(whole, target, options.optimize), backend.for_llc(whole))


def _places(explanation: Explanation) -> list[str]:
    return list(dict.fromkeys(step.place for step in explanation.steps))


def _profiled(given: Function, run: Run, listing: Listing | None, why_missing: str) -> Explanation:
    explanation = run.explanation
    if explanation.failure:
        return explanation
    missing = []
    if listing is None:
        missing.append(
            f"Registers and occupancy are not known, and costs are of selected MIR: {why_missing}"
        )
        made = Profile(tuple(_selected_code(run)), ())
    else:
        made = _of_listing(run, listing)
        if made.resources is None:
            missing.append("llc states no resources for it, as they depend on its callees")
    if not explanation.source:
        missing.append("There is no debug information, so no source lines")
    elif not any(explanation.source.values()):
        file = next(iter(explanation.source)).rpartition(":")[0]
        missing.append(f"The text of {file} was not found, so its lines are not quoted")
    accesses = Counter(
        origin
        for instr in made.code
        if instr.step is not None and instr.is_access
        if (origin := explanation.steps[instr.step].origin) is not None
    )
    not_merged = Neighbours(given, run.chip).not_merged(explanation.origins, accesses)
    made = attrs.evolve(
        made,
        regions=regions_of(made.code),
        not_merged=tuple(sorted(not_merged, key=lambda each: -each.count)),
        chances=missed_chances(given, explanation, made.code, not_merged),
        missing=tuple(missing),
    )
    return attrs.evolve(explanation, profile=made)


def _of_listing(run: Run, listing: Listing) -> Profile:
    places: Sequence[str] = ["", *_places(run.explanation)] if run.function.ir_module.text else []
    steps = len(run.explanation.steps)

    def place_of(statement: Statement) -> str:
        return places[statement.line] if statement.line < len(places) else ""

    liveness, code = Liveness(listing, place_of), []
    for number, index in liveness.live:
        block = listing.blocks[number]
        statement = block.statements[index]
        unit, cycles = price(statement.opcode)
        code.append(
            FinalInstr(
                statement.text,
                unit,
                cycles,
                f"bb.{number}",
                "" if block.loop is None else f"bb.{block.loop}",
                block.depth,
                statement.column - 1 if 0 < statement.column <= steps else None,
                place_of(statement),
                statement.is_spill and unit == "memory",  # and not a move to an AGPR
                *liveness.counts((number, index)),
            )
        )
    resources = resources_of(listing, run.chip)
    occupancy = occupancy_of(run.function, run.chip, resources) if resources else None
    return Profile(tuple(code), (), resources, occupancy, liveness.peaks())


def _selected_code(run: Run) -> Iterator[FinalInstr]:
    function = run.function
    loops = Cycles(function, Dominators(function)).innermost if function.blocks else {}
    became = {index: iter(step.became) for index, step in enumerate(run.explanation.steps)}
    for instr, step in zip(function.instructions(), run.steps, strict=True):
        machine, loop, depth = next(became[step]), loops.get(instr.parent), 0
        header = loop.header.text[1:] if loop else ""
        while loop:
            loop, depth = loop.parent, depth + 1
        if machine.unit != "pseudo":
            block, place = instr.parent.text[1:], run.explanation.steps[step].place
            yield FinalInstr(
                machine.brief, *price(machine.opcode), block, header, depth, step, place
            )
