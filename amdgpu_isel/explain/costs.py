"""Prices instructions by their rows, and sums the prices for each loop."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from amdgpu_isel.explain.findings import UNITS, FinalInstr, Region
from amdgpu_isel.explain.places import brief, split_place
from amdgpu_isel.mir.machine_rows import file_of, machine_row

_UNITS = {
    "salu": "scalar",
    "valu": "vector",
    "lds": "lds",
    **dict.fromkeys(("smem", "vmem", "export"), "memory"),
}


@cache
def price(opcode: str) -> tuple[str, int]:
    """The unit and the issue cycles. What computes nothing, as a wait or a branch, is control."""
    row = machine_row(opcode)
    if row is None or row["unit"] not in _UNITS:
        return "control", 1
    if row["unit"] == "salu" and "=" not in row["operands"] and not row.get("writes"):
        return "control", 1
    return "matrix" if file_of(opcode) == "matrix" else _UNITS[row["unit"]], row["cost"]


def cycles_by_unit(code: Iterable[FinalInstr]) -> dict[str, int]:
    cycles = dict.fromkeys(UNITS, 0)
    for instr in code:
        cycles[instr.unit] += instr.cycles
    return cycles


def regions_of(code: Sequence[FinalInstr]) -> tuple[Region, ...]:
    members: dict[str, list[FinalInstr]] = defaultdict(list)
    for instr in code:
        members[instr.loop].append(instr)
    return tuple(
        Region(
            f"loop {loop}" if loop else "outside loops",
            own[0].depth,
            _span(own) if loop else "",
            len(own),
            cycles_by_unit(own),
        )
        for loop, own in members.items()
    )


def _span(code: Sequence[FinalInstr]) -> str:
    places = [split_place(instr.place) for instr in code if instr.place]
    if not places:
        return ""
    file = places[0][0]
    lines = [line for each, line in places if each == file]
    return f"{brief(file)}:{min(lines)}" + f"-{max(lines)}" * (max(lines) > min(lines))
