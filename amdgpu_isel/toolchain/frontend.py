"""From OpenCL or LLVM IR to generic MIR, with clang and llc's IR translator."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from amdgpu_isel.errors import TargetError
from amdgpu_isel.mir.ir_module import IRModule
from amdgpu_isel.mir.text.reader import read_text
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.targets.choice import Target, TargetChoice
from amdgpu_isel.toolchain.llvm import run_tool, target_flags

_LIBCLC_PLACES = ("/usr/lib/clc/amdgcn-amd-amdhsa.bc", "/usr/share/clc/amdgcn-amd-amdhsa.bc")


def to_mir(
    path: str | os.PathLike[str],
    target: Target = None,
    *,
    optimize: bool = True,
    clang_flags: Sequence[str] = (),
) -> str:
    """The generic MIR of a `.cl`, `.ll` or `.bc` file. Its first line names the target."""
    choice = TargetChoice.of(target)
    os.stat(path)  # a missing file is reported under the name that was given
    source = Path(path).absolute()  # so that no name can be taken for a flag
    if source.suffix == ".cl":
        ir = IRModule(opencl_to_ir(source, _subtarget(choice, IRModule()), optimize, clang_flags))
    elif source.suffix == ".bc":
        ir = IRModule(run_tool("llvm-dis", [str(source), "-o", "-"]).decode())
    else:
        ir = IRModule(read_text(source).removeprefix("\ufeff"))
    ir = choice.retargeted(ir)
    no_division = "-amdgpu-codegenprepare-disable-idiv-expansion"  # it is inexact
    return translate(
        ir.text,
        _subtarget(choice, ir),
        "-stop-after=irtranslator",
        f"-O{2 * optimize}",
        no_division,
    )


def translate(ir: str, subtarget: Subtarget, *flags: str, timeout: float | None = None) -> str:
    """What llc makes of LLVM IR, where `flags` say how far it goes."""
    target = target_flags(subtarget)
    mir = run_tool("llc", [*target, "-global-isel", *flags, "-o", "-"], ir.encode(), timeout)
    return f"# RUN: llc {' '.join(target)}\n{mir.decode()}"


def opencl_to_ir(
    source: Path,
    subtarget: Subtarget,
    optimize: bool = True,
    clang_flags: Sequence[str] = (),
    library: Path | None = None,
) -> str:
    """OpenCL's built-in functions come from `library`, or else from an installed libclc."""
    places = [os.environ["LIBCLC"]] if "LIBCLC" in os.environ else _LIBCLC_PLACES
    found = library or next(filter(os.path.exists, places), None)
    arguments = ["-x", "cl", "-target", subtarget.triple, f"-mcpu={subtarget.name}", "-nogpulib"]
    arguments += [f"-O{2 * optimize}", f"-I{source.parent}", "-emit-llvm", "-S", "-o", "-"]
    if found:
        arguments += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(found)]
    for feature in filter(None, subtarget.feature_string.split(",")):
        arguments += ["-Xclang", "-target-feature", "-Xclang", feature]
    ir = run_tool("clang", [*arguments, *clang_flags, str(source)]).decode()

    def if_called(twin: re.Match[str]) -> str:
        return twin[0] if ir.count(twin[1]) > 1 else ""

    # clang gives each kernel a twin that other kernels can call, which cannot use its LDS.
    return re.sub(r"(?ms)^define [^@\n]*(@__clang_ocl_kern_imp_\w+\().*?^}$", if_called, ir)


def default_triple(chip: Subtarget) -> str:
    """Code objects are for HSA, which needs flat addresses."""
    return "amdgcn-amd-amdhsa" if chip.has("flat-address-space") else "amdgcn-mesa-mesa3d"


def _subtarget(choice: TargetChoice, ir: IRModule) -> Subtarget:
    cpu = choice.cpu or min(ir.chips, default="")
    if not cpu:
        raise TargetError("nothing names a chip: give --cpu")
    triple = choice.triple or ir.triple or default_triple(choice.catalog.subtarget(cpu))
    return choice.catalog.subtarget(cpu, choice.features, triple)
