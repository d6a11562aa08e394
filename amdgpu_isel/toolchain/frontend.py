"""From OpenCL or LLVM IR to generic MIR, with clang and llc's IR translator."""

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
from amdgpu_isel.toolchain import faults
from amdgpu_isel.toolchain.llvm import (
    VERSION,
    MissingToolError,
    ToolchainError,
    run_tool,
    run_tool_with_log,
    target_flags,
)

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
    suffix = source.suffix.lower()
    if suffix == ".cl":
        text = opencl_to_ir(source, _subtarget(choice, IRModule()), optimize, clang_flags)
    elif suffix == ".bc":
        text = run_tool("llvm-dis", [str(source), "-o", "-"]).decode()
    else:
        text = read_text(source).removeprefix("\ufeff")
    run_line = re.search(
        r"(?m)^[ \t]*;+[ \t]*RUN:(.*\bllc\b.*)", re.sub(r"\\\s*;\s*RUN:", "", text)
    )
    ir = choice.retargeted(IRModule(f"\n{text}", run_line[1] if run_line else ""))
    target_words = target_flags(_subtarget(choice, ir))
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
    arguments = [*_clang_arguments(source, subtarget, optimize), "-emit-llvm", "-S", "-o", "-"]
    if found:
        arguments += ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(found)]
    ir = run_tool("clang", [*arguments, *clang_flags, str(source)]).decode()
    if not found and (built_ins := _undefined_built_ins(ir)):
        raise MissingToolError(
            f"nothing defines {', '.join(built_ins)}: OpenCL's built-ins come from libclc, which "
            f"is not at {' or '.join(places)}. Install it (on Debian: apt-get install "
            f"libclc-{VERSION}), or set LIBCLC to its amdgcn-amd-amdhsa.bc"
        )

    def if_called(twin: re.Match[str]) -> str:
        return twin[0] if ir.count(twin[1]) > 1 else ""

    # clang gives each kernel a twin that other kernels can call, which cannot use its LDS.
    return re.sub(r"(?ms)^define [^@\n]*(@__clang_ocl_kern_imp_\w+\().*?^}$", if_called, ir)


def _undefined_built_ins(ir: str) -> list[str]:
    """Built-ins are overloaded, so unlike a program's own functions they have mangled names."""
    mangled = re.findall(r"(?m)^declare [^@\n]*@_Z(\d+)(\w+)", ir)
    return sorted({name[: int(length)] for length, name in mangled})


def _clang_arguments(source: Path, subtarget: Subtarget, optimize: bool) -> list[str]:
    arguments = ["-x", "cl", "-target", subtarget.triple, f"-mcpu={subtarget.name}", "-nogpulib"]
    for feature in filter(None, subtarget.feature_string.split(",")):
        arguments += ["-Xclang", "-target-feature", "-Xclang", feature]
    return [*arguments, f"-O{2 * optimize}", f"-I{source.parent}"]


def included_files(
    path: str | os.PathLike[str],
    target: Target = None,
    *,
    optimize: bool = True,
    clang_flags: Sequence[str] = (),
) -> list[str]:
    """The files that `to_mir` reads for a `.cl` file with the same arguments, itself included."""
    os.stat(path)
    source = Path(path).absolute()
    arguments = _clang_arguments(source, _subtarget(TargetChoice.of(target), IRModule()), optimize)
    rule = run_tool("clang", [*arguments, *clang_flags, "-M", "-MT", "_", str(source)])
    words = re.findall(r"(?:\\ |\S)+", os.fsdecode(rule).replace(" \\\n", " "))[1:]
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]  # make's escapes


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
