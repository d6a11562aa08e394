"""Has llc parse LLVM IR, run its passes on it, and print it in the form that we read."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Container

from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.toolchain import faults, removals
from amdgpu_isel.toolchain.llvm import ToolchainError, run_tool, run_tool_with_log, target_flags
from amdgpu_isel.toolchain.unread_inputs import declining_unread_inputs

_END = "-stop-before=irtranslator"


def as_given(ir: str, subtarget: Subtarget) -> IRModule:
    """Parsed, upgraded and verified, and changed by no pass."""
    flags = [*_flags(subtarget), f"-stop-before={faults.AT_START}"]
    return embedded_module(run_tool("llc", flags, _encoded(ir)).decode(), subtarget)


def embedded_module(mir: str, subtarget: Subtarget) -> IRModule:
    """The IR that llc prints when it stops among its IR passes."""
    return IRModule(faults.name_functions(_module_text(mir)), _run_line(subtarget))


def prepared(
    ir: str,
    subtarget: Subtarget,
    optimize: bool = True,
    end: str = _END,
    passed: Container[str] = faults.STOPS,
) -> IRModule:
    """As llc would hand it to its own translator, less the faults of its passes.

    Or as it is at an earlier `end`, in front of which lie the passes in `passed`.
    """
    flags = [*_flags(subtarget), f"-O{2 * optimize}", *faults.flags()]
    mends = [each for each in faults.ir_mends(ir) if each.stop in passed]
    text, log = _run_soundly(ir, flags, end, mends)
    if removed := removals.removed_functions(log):
        removals.ensure_dispensable(as_given(ir, subtarget), removed)
    module = IRModule(text, _run_line(subtarget))
    return declining_unread_inputs(module, subtarget) if optimize and end == _END else module


def _flags(subtarget: Subtarget) -> list[str]:
    return [*target_flags(subtarget), "-global-isel", "-o", "-"]


def _run_line(subtarget: Subtarget) -> str:
    return " ".join(["llc", *target_flags(subtarget)])


def _encoded(ir: str) -> bytes:
    return ir.removeprefix("\ufeff").encode()


def _module_text(mir: str) -> str:
    """llc stops only in MIR. Its functions are still empty, and the IR stands above them."""
    return mir.partition("--- |")[2].partition("\n...\n")[0].rstrip()


def _run_soundly(
    ir: str, flags: list[str], end: str, mends: list[faults.MendIR]
) -> tuple[str, str]:
    """The IR and llc's log. One run shows the IR on its way, and more follow to mend it."""
    start: list[str] = []
    logs = ""
    while True:
        stops = [stop for stop in faults.STOPS if any(each.stop == stop for each in mends)]
        mir, log = _watch([*flags, *start, end], ir, stops)
        logs, shown = logs + log, _dumps(log, stops)
        stop = next((s for s in stops if _mended(shown[s], s, mends) != shown[s]), None)
        if stop is None:
            return _module_text(mir), logs
        halfway = run_tool("llc", [*flags, *start, f"-stop-after={stop}"], _encoded(ir)).decode()
        ir = _mended(textwrap.dedent(_module_text(halfway)) + "\n", stop, mends)
        start = [f"-start-after={stop}"]
        mends = [each for each in mends if each.stop in stops[stops.index(stop) + 1 :]]


def _watch(flags: list[str], ir: str, stops: list[str]) -> tuple[str, str]:
    """What llc prints, and its log, with the functions as they were after each of `stops`."""
    showing = [removals.FLAG, *(f"-print-after={stop}" for stop in stops)]
    try:
        output, log = run_tool_with_log("llc", [*flags, *showing], _encoded(ir))
    except ToolchainError:
        run_tool("llc", flags, _encoded(ir))  # for a message without all that IR
        raise
    return output.decode(), log


def _dumps(log: str, stops: list[str]) -> dict[str, str]:
    parts = re.split(r"(?m)^(?:; )?\*\*\* IR Dump After .*\(([-\w]+)\) \*\*\*", log)
    dumps = list(zip(parts[1::2], parts[2::2], strict=True))
    return {stop: "\n".join(text for name, text in dumps if name == stop) for stop in stops}


def _mended(ir: str, stop: str, mends: list[faults.MendIR]) -> str:
    for each in mends:
        if each.stop == stop:
            ir = each.mend(ir)
    return ir
