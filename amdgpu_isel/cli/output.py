"""What the commands write: diagnostics, and results, which a run that fails never destroys."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
from collections.abc import Iterable, Iterator

from amdgpu_isel.errors import CompileError, Error, ParseError

# What ends a command with a message.
FAILURES = (Error, OSError, MemoryError)
_DESCRIPTORS = ("/dev/stderr", "/dev/fd/", "/proc/self/fd/")


def replace_closed_streams() -> None:
    """Python has no stream for a closed descriptor. Results then fail, and messages go unheard."""
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def write_output(path: str, chunks: Iterable[bytes]) -> None:
    """Replace a file whole, or leave it as it was. A stream, such as "-", is added to."""
    if path in ("-", "/dev/stdout"):
        sys.stdout.buffer.writelines(list(chunks))
        sys.stdout.buffer.flush()
    elif path.startswith(_DESCRIPTORS) or (os.path.exists(path) and not os.path.isfile(path)):
        content = list(chunks)
        with _blaming(path), open(path, "ab") as file:
            file.writelines(content)
    else:
        _replace(path, list(chunks))


@contextlib.contextmanager
def _blaming(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None


def _replace(path: str, chunks: list[bytes]) -> None:
    target = os.path.realpath(path)
    scratch = os.path.join(os.path.dirname(target), f".amdgpu-isel.{os.getpid()}.tmp")
    try:
        with _blaming(path):
            with open(scratch, "wb") as file:
                file.writelines(chunks)
            if os.path.exists(target):
                os.chmod(scratch, stat.S_IMODE(os.stat(target).st_mode))
            os.replace(scratch, target)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(scratch)


def refuse_to_overwrite(inputs: Iterable[str | None], outputs: Iterable[str]) -> None:
    """Raise unless every output is a different file from every input that is given."""
    taken = {_identity(0 if path == "-" else path) for path in inputs if path} - {None}
    for output in outputs:
        if output != "-" and _identity(os.path.realpath(output)) in taken:
            raise Error(f"{output} is an input, and writing to it would destroy it")


def _identity(file: str | int) -> tuple[int, int] | None:
    if not os.path.isfile(file):
        return None
    status = os.stat(file)
    return status.st_dev, status.st_ino


def exit_status(error: BaseException) -> int:
    return 1 if isinstance(error, (CompileError, BrokenPipeError)) else 2


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def report(program: str, error: BaseException, path: str = "") -> None:
    """Say on standard error what went wrong, in one message. `path` is the input it concerns."""
    message = str(error)
    if isinstance(error, OSError):
        message = f"{error.filename or 'standard output'}: {error.strerror}"
        if not error.filename:  # keep the interpreter's last flush from failing as well
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    elif isinstance(error, MemoryError):
        error.__traceback__ = None  # which frees what the run held
        message = "out of memory"
    if not isinstance(error, ParseError):
        where = f"{path}: " if path and not message.startswith(path) else ""
        message = f"{program}: error: {where}{message}"
    if not isinstance(error, BrokenPipeError):  # whoever was reading has seen enough
        print(message, file=sys.stderr)
