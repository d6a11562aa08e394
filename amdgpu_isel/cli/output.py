"""What the commands write: diagnostics, and results, which a run that fails never destroys."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
from collections.abc import Iterable

from amdgpu_isel.errors import CompileError, Error, ParseError


def write_output(path: str, chunks: Iterable[bytes]) -> None:
    """Write to standard output for "-"; replace a file whole, or leave it as it was."""
    if path == "-":
        sys.stdout.buffer.writelines(list(chunks))
        sys.stdout.buffer.flush()
    elif os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe
        with open(path, "wb") as file:
            file.writelines(list(chunks))
    else:
        _replace(os.path.realpath(path), chunks)


def _replace(path: str, chunks: Iterable[bytes]) -> None:
    scratch = os.path.join(os.path.dirname(path), f".amdgpu-isel.{os.getpid()}.tmp")
    try:
        with open(scratch, "wb") as file:
            file.writelines(chunks)
        if os.path.exists(path):
            os.chmod(scratch, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(scratch, path)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(scratch)
        if isinstance(error, OSError) and error.filename in (None, scratch):
            raise OSError(error.errno, error.strerror, path) from None
        raise


def refuse_to_overwrite(inputs: Iterable[str], outputs: Iterable[str]) -> None:
    """Raise unless every output is a different file from every input."""
    taken = {_identity(path) for path in inputs} - {None}
    for output in outputs:
        if _identity(output) in taken:
            raise Error(f"{output} is an input, and writing to it would destroy it")


def _identity(path: str) -> tuple[int, int] | None:
    if path == "-" or not os.path.isfile(path):
        return None
    status = os.stat(path)
    return status.st_dev, status.st_ino


def exit_status(error: BaseException) -> int:
    return 1 if isinstance(error, (CompileError, BrokenPipeError)) else 2


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def report(program: str, error: BaseException, path: str = "") -> None:
    """Say on standard error what went wrong, in one message. `path` is the input it concerns."""
    if isinstance(error, BrokenPipeError):
        # The reader has gone; keep the interpreter's last flush from failing as well.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    elif isinstance(error, ParseError):
        print(error, file=sys.stderr)
    else:
        message = str(error)
        if isinstance(error, OSError):
            message = f"{error.filename or 'standard output'}: {error.strerror}"
        where = f"{path}: " if path and not message.startswith(path) else ""
        print(f"{program}: error: {where}{message}", file=sys.stderr)
