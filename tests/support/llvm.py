"""Finds and runs the LLVM 22 tools that the differential tests compare against."""

import os
import subprocess
from pathlib import Path

import pytest

LLVM_BIN = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))

needs_llvm = pytest.mark.skipif(
    not (LLVM_BIN / "llc").exists(),
    reason=f"needs LLVM 22: no llc in {LLVM_BIN} (set LLVM_BIN for another place)",
)


def attempt(tool, *args, stdin=""):
    """Run a tool that may fail; the result has `returncode`, `stdout` and `stderr`."""
    command = [LLVM_BIN / tool, *args]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)


def run(tool, *args, stdin=""):
    """The standard output of a tool that must succeed."""
    result = attempt(tool, *args, stdin=stdin)
    assert result.returncode == 0, f"{tool} failed:\n{result.stderr}"
    return result.stdout
