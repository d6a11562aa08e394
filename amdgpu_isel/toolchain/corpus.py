"""Builds other people's GPU programs, from Debian and PyPI packages, into MIR in the cache."""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import attrs

from amdgpu_isel import tables
from amdgpu_isel.targets import Subtarget
from amdgpu_isel.toolchain.clang import opencl_to_ir
from amdgpu_isel.toolchain.frontend import mir_from_llc
from amdgpu_isel.toolchain.llvm import VERSION, ToolchainError, run_tool

# Sizes that these packages' host code passes to their kernels.
_DEFINITIONS = {"WORKGROUP_SIZE": 64, "WG": 64, "NIMAGE": 1024, "IMAGE_WIDTH": 512, "NBINS": 256}
_OPENCL_FLAGS = ["-w", "-cl-std=CL1.2", *(f"-D{name}={n}" for name, n in _DEFINITIONS.items())]
_KERNELS_A_FILE = 3
_SLICES, _SLICES_A_DRAW = 601, 12
_SECONDS_A_PROGRAM = 120  # llc loops on a few


@attrs.frozen
class Program:
    name: str
    to_ir: Callable[[Subtarget], str]


def cache_folder() -> Path:
    return Path(tables.cache_folder(), "conformance")


def _unpacked(package: str, unpack: Callable[[Path], object]) -> Path:
    """A package's files. It is only downloaded and unpacked, never installed."""
    folder = cache_folder() / "packages" / package
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            try:
                unpack(Path(scratch))
            except (subprocess.CalledProcessError, FileNotFoundError) as error:
                raise ToolchainError(f"cannot fetch {package}: {error}") from None
            Path(scratch, "files").rename(folder)
    return folder


def _from_debian(package: str) -> Path:
    def unpack(scratch: Path) -> None:
        quietly = partial(subprocess.run, cwd=scratch, check=True, capture_output=True)
        quietly(["apt-get", "download", package])
        quietly(["dpkg-deb", "--extract", *map(str, scratch.glob("*.deb")), "files"])

    return _unpacked(package, unpack)


def _from_pypi(requirement: str) -> Path:
    def unpack(scratch: Path) -> None:
        download = ["pip", "download", "--no-deps", "--only-binary", ":all:", requirement]
        subprocess.run(
            [sys.executable, "-m", *download], cwd=scratch, check=True, capture_output=True
        )
        with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
            wheel.extractall(scratch / "files")

    return _unpacked(requirement, unpack)


def _libclc() -> Path:
    return next(_from_debian(f"libclc-{VERSION}").rglob("amdgcn-amd-amdhsa.bc"))


def _only(ir: bytes, functions: list[str]) -> str:
    """Those functions, and all that they use."""
    keep = f"-internalize-public-api-list={','.join(functions)}"
    return run_tool("opt", ["-S", "-passes=internalize,globaldce", keep], ir).decode()


def _opencl_programs(fetch: Callable[[], Path], draw: int) -> Iterator[Program]:
    """A few kernels of each file; another `draw` takes the next few."""
    library = _libclc()

    def to_ir(source: Path, subtarget: Subtarget) -> str:
        ir = opencl_to_ir(source, subtarget, clang_flags=_OPENCL_FLAGS, library=library)
        kernels = re.findall(r"^define [^@]*amdgpu_kernel [^@]*@(\w+)", ir, re.M)
        if not kernels:
            raise ToolchainError("no kernels")
        turns = range(draw * _KERNELS_A_FILE, (draw + 1) * _KERNELS_A_FILE)
        return _only(ir.encode(), sorted({kernels[turn % len(kernels)] for turn in turns}))

    for source in sorted(fetch().rglob("*.cl")):
        yield Program(f"{source.parent.name}-{source.stem}", partial(to_ir, source))


def _libclc_programs(draw: int) -> Iterator[Program]:
    """Slices through the library's sorted functions, so that each mixes many families."""
    library = _libclc()
    symbols = run_tool("llvm-nm", ["--defined-only", "--extern-only", "-j", str(library)])
    names = sorted(name for name in symbols.decode().split() if name.startswith("_Z"))

    def to_ir(start: int, _: Subtarget) -> str:
        chosen = [f"--func={name}" for name in names[start::_SLICES]]
        ir = run_tool("llvm-extract", ["-S", *chosen, str(library), "-o", "-"]).decode()
        return re.sub(r' "target-\w+"="[^"]*"', "", ir)  # so that the chosen chip applies

    for turn in range(draw * _SLICES_A_DRAW, (draw + 1) * _SLICES_A_DRAW):
        start = 47 * turn % _SLICES
        yield Program(f"slice-{start}", partial(to_ir, start))


SETS: dict[str, Callable[[int], Iterator[Program]]] = {
    "silx": partial(_opencl_programs, partial(_from_pypi, "silx==3.1.3")),
    "pyfai": partial(_opencl_programs, partial(_from_pypi, "pyFAI==2025.3.0")),
    "darktable": partial(_opencl_programs, partial(_from_debian, "darktable")),
    "libclc": _libclc_programs,
}


def build(program: Program, subtarget: Subtarget, first_pass: str, folder: Path) -> Path | None:
    """The program as llc hands it to `first_pass`; None if it does not compile for that target."""
    features = re.sub(r"[^\w+-]", "_", subtarget.feature_string)
    path = folder / f"{program.name}.{subtarget.name}{features}.mir"
    if not path.exists():
        try:
            ir = re.sub(r", !mmra !\d+", "", program.to_ir(subtarget))  # llc cannot read it back
            stop = f"-stop-before={first_pass}"
            mir = mir_from_llc(ir, subtarget, stop, timeout=_SECONDS_A_PROGRAM)
        except ToolchainError:
            return None
        folder.mkdir(parents=True, exist_ok=True)
        scratch = path.with_suffix(".tmp")
        scratch.write_text(mir.replace("\n", f" -run-pass={first_pass}\n", 1))
        scratch.replace(path)
    return path
