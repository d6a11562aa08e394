"""From OpenCL, HIP or LLVM IR to generic MIR, with clang and llc's IR translator."""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from amdgpu_isel.errors import TargetError
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.mir.text.reader import read_text
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.choice import Target, TargetChoice
from amdgpu_isel.toolchain import clang, faults
from amdgpu_isel.toolchain.llvm import (
    ToolchainError,
    run_tool,
    run_tool_with_log,
    target_flags,
)
from amdgpu_isel.toolchain.optimizer import optimized


def to_mir(
    path: str | os.PathLike[str],
    target: Target = None,
    *,
    optimize: bool = True,
    clang_flags: Sequence[str] = (),
    run_opt: bool = False,
) -> str:
    """The generic MIR of a `.cl`, `.hip`, `.ll` or `.bc` file. Its first line names the target."""
    choice = TargetChoice.of(target)
    os.stat(path)  # a missing file is reported under the name that was given
    source = Path(path).absolute()  # so that no name can be taken for a flag
    suffix = source.suffix.lower()
    if suffix in (".cl", ".hip"):
        to_ir = clang.opencl_to_ir if suffix == ".cl" else clang.hip_to_ir
        text = to_ir(source, _subtarget(choice, IRModule()), optimize, clang_flags)
    elif suffix == ".bc":
        text = run_tool("llvm-dis", [str(source), "-o", "-"]).decode()
    else:
        text = read_text(source)
    return ir_to_mir(text, choice, optimize=optimize, run_opt=run_opt)


def ir_to_mir(
    text: str, target: Target = None, *, optimize: bool = True, run_opt: bool = False
) -> str:
    """The generic MIR of LLVM IR. With `run_opt`, LLVM's optimizer goes over the IR first."""
    choice, text = TargetChoice.of(target), text.removeprefix("\ufeff")
    run_line = re.search(
        r"(?m)^[ \t]*;+[ \t]*RUN:(.*\bllc\b.*)", re.sub(r"\\\s*;\s*RUN:", "", text)
    )
    ir = choice.retargeted(IRModule(f"\n{text}", run_line[1] if run_line else ""))
    target_words = target_flags(_subtarget(choice, ir))
    if run_opt:
        ir = IRModule(f"\n{optimized(ir.text[1:], target_words)}", ir.run_line)
    mir = _translate_soundly(ir.text.removeprefix("\n"), [*target_words, f"-O{2 * optimize}"])
    faults.require_kernels(ir.text, mir)
    return f"# RUN: llc {' '.join(target_words)}\n{mir}"


def _translate_soundly(ir: str, flags: list[str]) -> str:
    """One run of llc, which shows the IR on its way, or several if that needs mending."""
    flags = [*flags, "-global-isel", *faults.flags(), "-o", "-"]
    mends = faults.ir_mends(ir)
    start: list[str] = []
    while True:
        stops = [stop for stop in faults.STOPS if any(each.stop == stop for each in mends)]
        mir, shown = _watch([*flags, *start, "-stop-after=irtranslator"], ir, stops)
        stop = next((s for s in stops if _mended(shown[s], s, mends) != shown[s]), None)
        if stop is None:
            return mir
        halfway = run_tool("llc", [*flags, *start, f"-stop-after={stop}"], ir.encode()).decode()
        document = halfway.partition("--- |\n")[2].partition("\n...\n")[0]
        ir, start = _mended(textwrap.dedent(document), stop, mends), [f"-start-after={stop}"]
        mends = [each for each in mends if each.stop in stops[stops.index(stop) + 1 :]]


def _watch(flags: list[str], ir: str, stops: list[str]) -> tuple[str, dict[str, str]]:
    """What llc prints, and the functions as they were after each of the passes `stops`."""
    showing = [f"-print-after={stop}" for stop in stops]
    try:
        output, log = run_tool_with_log("llc", [*flags, *showing], ir.encode())
    except ToolchainError:
        run_tool("llc", flags, ir.encode())  # for a message without all that IR
        raise
    parts = re.split(r"(?m)^(?:; )?\*\*\* IR Dump After .*\(([-\w]+)\) \*\*\*", log)
    dumps = list(zip(parts[1::2], parts[2::2], strict=True))
    shown = {stop: "\n".join(text for name, text in dumps if name == stop) for stop in stops}
    return output.decode(), shown


def _mended(ir: str, stop: str, mends: list[faults.MendIR]) -> str:
    for each in mends:
        if each.stop == stop:
            ir = each.mend(ir)
    return ir


def translate(ir: str, subtarget: Subtarget, *flags: str, timeout: float | None = None) -> str:
    """What llc by itself makes of LLVM IR, where `flags` say how far it goes."""
    target = target_flags(subtarget)
    mir = run_tool("llc", [*target, "-global-isel", *flags, "-o", "-"], ir.encode(), timeout)
    return f"# RUN: llc {' '.join(target)}\n{mir.decode()}"


def included_files(
    path: str | os.PathLike[str],
    target: Target = None,
    *,
    optimize: bool = True,
    clang_flags: Sequence[str] = (),
) -> list[str]:
    """The files that `to_mir` reads for a source with the same arguments, itself included."""
    os.stat(path)
    subtarget = _subtarget(TargetChoice.of(target), IRModule())
    return clang.dependencies(Path(path).absolute(), subtarget, optimize, clang_flags)


def default_triple(chip: Subtarget) -> str:
    """Code objects are for HSA, which needs flat addresses."""
    return "amdgcn-amd-amdhsa" if chip.has("flat-address-space") else "amdgcn-mesa-mesa3d"


def _subtarget(choice: TargetChoice, ir: IRModule) -> Subtarget:
    attributed = "" if "-mcpu" in ir.run_line else min(ir.chips, default="")
    return module_subtarget(choice, ir, choice.cpu or attributed)


def module_subtarget(choice: TargetChoice, ir: IRModule, cpu: str) -> Subtarget:
    """The target of a whole module: what was chosen, and for the rest what the file says."""
    run_line = ir.run_line.partition("|")[0]
    stated = dict(re.findall(r"""-m(cpu|attr|triple)[= ]["']?([^\s"']+)""", run_line))
    if not (cpu or "llc" in run_line):
        raise TargetError("nothing names a chip: give --cpu")
    features = [choice.features]
    if choice.cpu in ("", stated.get("cpu")):
        features.insert(0, stated.get("attr", ""))
    cpu = cpu or stated.get("cpu", "")
    triple = choice.triple or ir.triple or stated.get("triple")
    triple = triple or default_triple(choice.catalog.subtarget(cpu))
    return choice.catalog.subtarget(cpu, ",".join(filter(None, features)), triple)
