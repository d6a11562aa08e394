"""From OpenCL and HIP to LLVM IR, with clang."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from amdgpu_isel.targets import Subtarget
from amdgpu_isel.toolchain.llvm import VERSION, MissingToolError, run_tool

_LIBCLC_PLACES = ("/usr/lib/clc/amdgcn-amd-amdhsa.bc", "/usr/share/clc/amdgcn-amd-amdhsa.bc")
_HIP_HEADERS = Path(__file__).with_name("include")


def hip_to_ir(
    source: Path, subtarget: Subtarget, optimize: bool = True, clang_flags: Sequence[str] = ()
) -> str:
    """The device side of a HIP source. Our own `hip/hip_runtime.h` stands in for ROCm's."""
    arguments = [*_arguments(source, subtarget, optimize), "-emit-llvm", "-S", "-o", "-"]
    return run_tool("clang", [*arguments, *clang_flags, str(source)]).decode()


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
    arguments = [*_arguments(source, subtarget, optimize), "-emit-llvm", "-S", "-o", "-"]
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


def dependencies(
    source: Path, subtarget: Subtarget, optimize: bool, clang_flags: Sequence[str]
) -> list[str]:
    arguments = [*_arguments(source, subtarget, optimize), *clang_flags, "-M", "-MT", "_"]
    rule = run_tool("clang", [*arguments, str(source)])
    words = re.findall(r"(?:\\ |\S)+", os.fsdecode(rule).replace(" \\\n", " "))[1:]
    return [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]  # make's escapes


def _arguments(source: Path, subtarget: Subtarget, optimize: bool) -> list[str]:
    if source.suffix.lower() == ".hip":
        arguments = ["-x", "hip", "--offload-device-only", f"--offload-arch={subtarget.name}"]
        arguments += ["-nogpuinc", "-fuse-cuid=none", "-isystem", str(_HIP_HEADERS)]
        arguments += ["-include", "hip/hip_runtime.h"]
    else:
        arguments = ["-x", "cl", "-target", subtarget.triple, f"-mcpu={subtarget.name}"]
    for feature in filter(None, subtarget.feature_string.split(",")):
        arguments += ["-Xclang", "-target-feature", "-Xclang", feature]
    return [*arguments, "-nogpulib", f"-O{2 * optimize}", f"-I{source.parent}"]
