"""Finds LLVM's tools and runs them."""

from __future__ import annotations

import os
import re
import shutil
import signal
import subprocess
import threading
from collections.abc import Sequence
from functools import cache
from io import BufferedReader

from amdgpu_isel.errors import Error
from amdgpu_isel.targets import Subtarget

VERSION = 22
_LONGEST_REASON = 4000
_LOG_INTERVAL = 0.005  # seconds, in which llc writes a quarter of what a pipe holds
_CRASH_REPORT = r"""Running pass ['"](.*)['"] on (\w+) ['"]@?(.*)['"]"""
_TRACE = r"Executing Pass '(.*)' on (Function) '(.*)'"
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
    status, output, log = _run(name, arguments, stdin, timeout)
    if status == 0:
        return output, log
    place = _place(_CRASH_REPORT, log)
    if name == "llc" and not place and log.startswith("error: "):  # it does not say where
        trace = _run(name, [*arguments, "-debug-pass=Executions"], stdin, timeout)[2]
        place = _place(_TRACE, trace.partition("\nerror: ")[0].rpartition("\n")[2])
    verb = "crashed" if status < 0 else "failed"
    raise ToolchainError(f"{name} {verb}{place}: {_reason(status, log)}")


def _run(
    name: str, arguments: Sequence[str], stdin: bytes, timeout: float | None
) -> tuple[int, bytes, str]:
    environment = {**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"}
    command = [find_tool(name), *arguments]
    pipe, log, is_over = subprocess.PIPE, bytearray(), threading.Event()
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as tool:
        reader = threading.Thread(target=_gather, args=(tool.stderr, log, is_over), daemon=True)
        tool.stderr = None  # it is the reader's
        reader.start()
        try:
            output, _ = tool.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise ToolchainError(f"{name} gave no answer in {timeout} seconds") from None
        finally:
            tool.kill()  # if it has not ended
            is_over.set()
    reader.join()
    return tool.returncode, output, log.decode(errors="replace")


def _gather(pipe: BufferedReader, log: bytearray, is_over: threading.Event) -> None:
    """Empty the pipe only now and then.

    LLVM writes its log a word at a time. A reader that woke for each, or a file, would double
    the time that llc takes to show its IR.
    """
    with pipe:
        while words := pipe.read1(1 << 16):
            log.extend(words)
            is_over.wait(_LOG_INTERVAL)


def _reason(status: int, log: str) -> str:
    """A tool's own words, less the report of a crash."""
    reason = log.partition("PLEASE submit")[0].partition("Stack dump:")[0].strip()
    if len(reason) > _LONGEST_REASON:
        return f"{reason[:_LONGEST_REASON]} ..."
    return reason or (signal.strsignal(-status) or "" if status < 0 else f"exit status {status}")


def _place(mention: str, log: str) -> str:
    """The last pass that a log mentions, and what it worked on."""
    if not (running := re.findall(mention, log)):
        return ""
    name, unit, subject = running[-1]
    return f" in pass '{name}' on {unit.lower()} {subject}"


def target_flags(subtarget: Subtarget) -> list[str]:
    """How llc and llvm-mc are told the target."""
    flags = {"triple": subtarget.triple, "cpu": subtarget.name, "attr": subtarget.feature_string}
    return [f"-m{name}={value}" for name, value in flags.items() if value]
