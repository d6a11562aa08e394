"""Sets our final code beside that of llc's two selectors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from amdgpu_isel.explain.costs import cycles_by_unit, price
from amdgpu_isel.explain.findings import UNITS, Build, FinalInstr, Resources
from amdgpu_isel.explain.occupancy import resources_of
from amdgpu_isel.explain.records import Explanation
from amdgpu_isel.targets.choice import TargetChoice
from amdgpu_isel.toolchain import frontend
from amdgpu_isel.toolchain.listing import Listing, listings
from amdgpu_isel.toolchain.llvm import MissingToolError, ToolchainError, target_flags

OURS = "amdgpu-isel"
_SELECTORS = {"SelectionDAG": "-global-isel=0", "GlobalISel": "-global-isel"}
_RESOURCES = {
    "VGPRs": "vgprs",
    "SGPRs": "sgprs",
    "LDS bytes": "lds",
    "scratch bytes": "scratch",
    "occupancy": "occupancy",
    "code bytes": "code_size",
}

# A title, and a figure for each build.
Row = tuple[str, list[int | None]]


def beside_llc(
    ours: Sequence[Explanation], ir: str, choice: TargetChoice, *, optimize: bool, run_opt: bool
) -> dict[str, list[Build]]:
    """For each of the profiled functions of `ir`: our build, and llc's two."""
    text, chip = frontend.retargeted(ir, choice, run_opt=run_opt)
    builds = {each.function: [_ours(each)] for each in ours}
    for name, flag in _SELECTORS.items():
        found, error = {}, "it made no such function"
        try:
            found = listings([*target_flags(chip), f"-O{2 * optimize}", flag], text)
        except MissingToolError:
            raise
        except ToolchainError as failure:
            error = str(failure).partition("\n")[0]
        for each in ours:
            listing = found.get(each.function)
            builds[each.function].append(
                _build(each.cpu, name, resources_of(listing, chip), _code(listing))
                if listing
                else Build(each.cpu, name, error=error)
            )
    return builds


def _ours(explanation: Explanation) -> Build:
    made = explanation.profile
    if made is None or not made.pressure:
        return Build(
            explanation.cpu, OURS, error=made.missing[0] if made else str(explanation.failure)
        )
    return _build(explanation.cpu, OURS, made.resources, made.code)


def _code(listing: Listing) -> list[FinalInstr]:
    return [
        FinalInstr(statement.text, *price(statement.opcode), "", depth=block.depth)
        for block in listing.blocks.values()
        for statement in block.statements
        if statement.text
    ]


def _build(cpu: str, name: str, resources: Resources | None, code: Sequence[FinalInstr]) -> Build:
    opcodes = Counter(instr.mnemonic for instr in code)
    in_loops = sum(instr.cycles for instr in code if instr.depth)
    return Build(cpu, name, resources, cycles_by_unit(code), in_loops, dict(opcodes.most_common()))


def figure_rows(builds: Sequence[Build]) -> list[Row]:
    def row(title: str, figures: Iterable[int | None]) -> Row:
        return title, [None if b.error else each for b, each in zip(builds, figures, strict=True)]

    rows = [row(t, (getattr(b.resources, f, None) for b in builds)) for t, f in _RESOURCES.items()]
    rows.append(row("instructions", (sum(build.opcodes.values()) for build in builds)))
    rows.append(row("cycles in loops", (build.cycles_in_loops for build in builds)))
    rows.append(row("cycles in all", (sum(build.cycles.values()) for build in builds)))
    return rows + [row(f"  {unit}", (b.cycles.get(unit) for b in builds)) for unit in UNITS]


def opcode_rows(builds: Sequence[Build]) -> list[Row]:
    """Those whose counts differ, by falling difference."""
    made = [build for build in builds if not build.error]

    def spread(opcode: str) -> int:
        counts = [build.opcodes.get(opcode, 0) for build in made]
        return max(counts) - min(counts)

    opcodes = sorted(filter(spread, sorted({name for b in made for name in b.opcodes})), key=spread)
    return [
        (name, [None if build.error else build.opcodes.get(name, 0) for build in builds])
        for name in reversed(opcodes)
    ]
