"""Shares the functions of one large module among forked processes.

It only tries. If a function fails, warns or changes the module's IR, the work is dropped, and the
caller does it in order; so what comes out never depends on the number of processes.
"""

from __future__ import annotations

import io
import marshal
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.text.reader import ModuleReader

_SMALLEST_SHARE = 300_000  # characters of MIR; each process has to load the rules for itself
_KILL = 9  # importing `signal` would slow every start


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def complain(warning: str) -> None:
    """How `work` must warn for the caller to hear of it."""
    print(warning, file=sys.stderr)


def in_shares(reader: ModuleReader, work: Callable[[Function], str], jobs: int) -> list[str] | None:
    """What `work` gives for each function; None if the caller has to do it itself."""
    shares = _shares(reader.sizes(), jobs)
    if len(shares) < 2 or sys.platform != "linux":
        return None
    workers: dict[int, io.BufferedReader] = {}
    done: dict[int, tuple[str, str]] = {}
    try:
        for share in shares:
            incoming, outgoing = os.pipe()
            if not (pid := os.fork()):
                os.close(incoming)
                _work_on(share, reader, work, outgoing)
            os.close(outgoing)
            workers[pid] = open(incoming, "rb")  # noqa: SIM115
        for pipe in workers.values():
            done |= marshal.loads(pipe.read())
    except (EOFError, OSError):  # a worker gave up or was killed, or none could be started
        return None
    finally:
        for pid, pipe in workers.items():
            pipe.close()
            with suppress(ProcessLookupError, ChildProcessError):  # if SIGCHLD is ignored
                os.kill(pid, _KILL)
                os.waitpid(pid, 0)
    texts = dict(done[index] for index in sorted(done))
    return list(texts.values()) if len(texts) == len(done) else None


def _shares(sizes: list[int], jobs: int) -> list[list[int]]:
    """The indices of functions, in groups of about the same size."""
    count = max(1, min(jobs, len(sizes), sum(sizes) // _SMALLEST_SHARE))
    if sum(sizes) - max(sizes, default=0) < _SMALLEST_SHARE:
        return []
    shares: list[list[int]] = [[] for _ in range(count)]
    loads = [0] * count
    for index in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(index)
        loads[lightest] += sizes[index]
    return shares


def _work_on(
    share: list[int], reader: ModuleReader, work: Callable[[Function], str], pipe: int
) -> NoReturn:
    try:
        sys.stderr = complaints = io.StringIO()
        ir, done = reader.ir_module.document, {}
        for index in share:
            function = reader.function(index)
            done[index] = function.name, work(function)
        if not complaints.getvalue() and reader.ir_module.document == ir:
            with open(pipe, "wb") as file:
                file.write(marshal.dumps(done))
    finally:
        os._exit(0)
