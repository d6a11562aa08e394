"""Finds LLVM's tools and runs them."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache

from amdgpu_isel.errors import Error
from amdgpu_isel.targets import Subtarget

VERSION = 22
_USUAL_FOLDERS = (f"/usr/lib/llvm-{VERSION}/bin", f"/opt/homebrew/opt/llvm@{VERSION}/bin")
_HOW_TO_INSTALL = (
    f"install it (on Debian: apt-get install llvm-{VERSION} clang-{VERSION} lld-{VERSION} "
    f"libclc-{VERSION}), or set LLVM_BIN to the folder that holds it"
)


class ToolchainError(Error):
    """An LLVM tool that is missing, or that refuses its input."""


class MissingToolError(ToolchainError):
    """An LLVM tool that is not installed, or not in the right version."""


def find_tool(name: str) -> str:
    """The path of a tool: in `LLVM_BIN` if that is set, and else wherever LLVM 22 is found."""
    return _find_tool(name, os.environ.get("LLVM_BIN", ""))


@cache
def _find_tool(name: str, folder: str) -> str:
    usual = [f"{name}-{VERSION}", *(os.path.join(each, name) for each in _USUAL_FOLDERS), name]
    other_versions = []
    for path in filter(None, map(shutil.which, [os.path.join(folder, name)] if folder else usual)):
        banner = subprocess.run([path, "--version"], capture_output=True, text=True).stdout
        version = re.search(r"(?:version|LLD) (\d+)\.", banner)
        if version and int(version[1]) == VERSION:
            return path
        other_versions.append(f" ({path} is version {version[1] if version else 'unknown'})")
    raise MissingToolError(
        f"{name} of LLVM {VERSION} was not found{''.join(other_versions[:1])}: {_HOW_TO_INSTALL}"
    )


def run_tool(
    name: str, arguments: Sequence[str], stdin: bytes = b"", timeout: float | None = None
) -> bytes:
    """A tool's standard output. Raises `ToolchainError`, with its messages, if it fails."""
    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    command = [find_tool(name), *arguments]
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env=environment, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        raise ToolchainError(f"{name} gave no answer in {timeout} seconds") from None
    if done.returncode != 0:
        messages = done.stderr.decode(errors="replace").partition("PLEASE submit")[0].strip()
        raise ToolchainError(
            f"{name} failed with status {done.returncode}\n{messages[-4000:]}".strip()
        )
    return done.stdout


def target_flags(subtarget: Subtarget) -> list[str]:
    """How llc and llvm-mc are told the target."""
    flags = {"triple": subtarget.triple, "cpu": subtarget.name, "attr": subtarget.feature_string}
    return [f"-m{name}={value}" for name, value in flags.items() if value]
