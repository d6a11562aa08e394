"""From OpenCL, HIP or LLVM IR to generic MIR, with clang, llc's IR passes and our translator."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from amdgpu_isel import pipeline
from amdgpu_isel.errors import TargetError
from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.mir import Module
from amdgpu_isel.mir.text.reader import read_text
from amdgpu_isel.options import Options
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.choice import Target, TargetChoice
from amdgpu_isel.toolchain import clang, ir_passes
from amdgpu_isel.toolchain.llvm import run_tool, target_flags
from amdgpu_isel.toolchain.optimizer import optimized
from amdgpu_isel.translate.driver import untranslated


def to_mir(
    path: str | os.PathLike[str],
    target: Target = None,
    *,
    optimize: bool = True,
    clang_flags: Sequence[str] = (),
    run_opt: bool = False,
) -> str:
    """The generic MIR of a `.cl`, `.hip`, `.ll` or `.bc` file. Its first line names the target."""
    ir = read_source(path, target, optimize=optimize, clang_flags=clang_flags)
    return with_run_line(translate_ir(ir, target, optimize=optimize, run_opt=run_opt))


def with_run_line(module: Module) -> str:
    """A translated module's text, under a comment that names its target."""
    return f"# RUN: {module.ir_module.run_line}\n{module}"


def read_source(
    path: str | os.PathLike[str],
    target: Target = None,
    *,
    optimize: bool = True,
    clang_flags: Sequence[str] = (),
) -> str:
    """The LLVM IR of a `.cl`, `.hip`, `.ll` or `.bc` file."""
    os.stat(path)  # a missing file is reported under the name that was given
    source = Path(path).absolute()  # so that no name can be taken for a flag
    suffix = source.suffix.lower()
    if suffix in (".cl", ".hip"):
        to_ir = clang.opencl_to_ir if suffix == ".cl" else clang.hip_to_ir
        return to_ir(source, _subtarget(TargetChoice.of(target), IRModule()), optimize, clang_flags)
    if suffix == ".bc":
        return run_tool("llvm-dis", [str(source), "-o", "-"]).decode()
    return read_text(source)


def translate_ir(
    text: str,
    target: Target = None,
    *,
    optimize: bool = True,
    run_opt: bool = False,
    as_given: bool = False,
) -> Module:
    """The generic MIR of LLVM IR. With `run_opt`, LLVM's optimizer goes over the IR first.

    With `as_given` no pass of llc does. Such a module has the program's meaning, but cannot be
    compiled, as its divergent branches are not structured.
    """
    choice = TargetChoice.of(target)
    text, subtarget = retargeted(text, choice, run_opt=run_opt)
    if not as_given:
        return translated(ir_passes.prepared(text, subtarget, optimize), choice, optimize)
    source = ir_passes.as_given(text, subtarget)
    source.is_as_given = True
    return translated(source, choice, optimize)


def retargeted(text: str, choice: TargetChoice, *, run_opt: bool = False) -> tuple[str, Subtarget]:
    """The IR that llc is given, and the target that it is told."""
    text = text.removeprefix("\ufeff")
    run_line = re.search(
        r"(?m)^[ \t]*;+[ \t]*RUN:(.*\bllc\b.*)", re.sub(r"\\\s*;\s*RUN:", "", text)
    )
    given = IRModule(f"\n{text}", run_line[1] if run_line else "")
    source = choice.retargeted(given)
    text, subtarget = source.text.removeprefix("\n"), _subtarget(choice, source)
    if source is not given and not all(map(subtarget.has, ("aperture-regs", "doorbell-id"))):
        # The optimizer declined these for a chip that had another way to what they hold.
        text = re.sub(r'"amdgpu-no-(implicitarg|queue)-ptr"', "", text)
    return optimized(text, target_flags(subtarget)) if run_opt else text, subtarget


def translated(ir: IRModule, choice: TargetChoice, optimize: bool) -> Module:
    module, options = untranslated(ir), Options(optimize=optimize)
    for function in module:
        pipeline.run_pass(pipeline.TRANSLATOR, function, choice.for_function(function), options)
    return module


def mir_from_llc(ir: str, subtarget: Subtarget, *flags: str, timeout: float | None = None) -> str:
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
    named = sorted(ir.chips, key=lambda name: (name.startswith("generic"), name))
    if not (choice.cpu or ir.runs_llc):
        first = TargetChoice("".join(named[:1]), catalog=choice.catalog)
        for other in named:
            if not other.startswith("generic") and not first.is_chosen_chip(other):
                raise TargetError(f"the functions are for {first.cpu} and for {other}: give --cpu")
    attributed = "" if "-mcpu" in ir.run_line else "".join(named[:1])
    return module_subtarget(choice, ir, choice.cpu or attributed)


def module_subtarget(choice: TargetChoice, ir: IRModule, cpu: str) -> Subtarget:
    """The target of a whole module: what was chosen, and for the rest what the file says."""
    stated = ir.target_flags
    if not (cpu or ir.runs_llc):
        raise TargetError("nothing names a chip: give --cpu")
    features = [choice.features]
    if choice.cpu in ("", stated.get("cpu")):
        features.insert(0, stated.get("attr", ""))
    cpu = cpu or stated.get("cpu", "")
    triple = choice.triple or ir.triple or stated.get("triple")
    triple = triple or default_triple(choice.catalog.subtarget(cpu))
    return choice.catalog.subtarget(cpu, ",".join(filter(None, features)), triple)
