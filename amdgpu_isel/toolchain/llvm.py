"""Finds LLVM's tools and runs them."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache

from amdgpu_isel.errors import Error
from amdgpu_isel.targets import Subtarget

VERSION = 22
_LONGEST_REASON = 4000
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
        if not folder and (path.endswith(f"-{VERSION}") or path.startswith(_USUAL_FOLDERS)):
            return path  # to ask it would take a quarter of what it takes to compile a kernel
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
    return run_tool_with_log(name, arguments, stdin, timeout)[0]


def run_tool_with_log(
    name: str, arguments: Sequence[str], stdin: bytes = b"", timeout: float | None = None
) -> tuple[bytes, str]:
    """Like `run_tool`, and what the tool wrote to standard error."""
    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    command = [find_tool(name), *arguments]
    # LLVM writes its log a word at a time, and a pipe would wake us for each.
    with tempfile.TemporaryFile() as log_file:
        try:
            done = subprocess.run(
                command,
                input=stdin,
                stdout=subprocess.PIPE,
                stderr=log_file,
                env=environment,
                timeout=timeout,
            )
        except subprocess.TimeoutExpired:
            raise ToolchainError(f"{name} gave no answer in {timeout} seconds") from None
        log_file.seek(0)
        log = log_file.read().decode(errors="replace")
    if done.returncode != 0:
        raise ToolchainError(_failure(name, done.returncode, log))
    return done.stdout, log


def _failure(name: str, status: int, log: str) -> str:
    """A tool's own words, and from the report of a crash, the pass and the function."""
    reason, _, crash = log.partition("PLEASE submit")
    reason = reason.partition("Stack dump:")[0].strip()
    if len(reason) > _LONGEST_REASON:
        reason = f"{reason[:_LONGEST_REASON]} ..."
    if not reason:
        reason = signal.strsignal(-status) or "" if status < 0 else f"exit status {status}"
    running = re.findall(r"Running pass ['\"](.*)['\"] on (\w+) ['\"]@?(.*)['\"]", crash or log)
    place = " in pass '{}' on {} {}".format(*running[-1]) if running else ""
    return f"{name} {'crashed' if status < 0 else 'failed'}{place}: {reason}"


def target_flags(subtarget: Subtarget) -> list[str]:
    """How llc and llvm-mc are told the target."""
    flags = {"triple": subtarget.triple, "cpu": subtarget.name, "attr": subtarget.feature_string}
    return [f"-m{name}={value}" for name, value in flags.items() if value]
