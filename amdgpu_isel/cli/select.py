"""`amdgpu-isel select`."""

from __future__ import annotations

import argparse
import contextlib
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from amdgpu_isel.api.batch import FileResult, select_files
from amdgpu_isel.api.shares import cores
from amdgpu_isel.cli import inputs
from amdgpu_isel.cli.garbage import collect_rarely
from amdgpu_isel.cli.output import exit_status, report, write_output
from amdgpu_isel.errors import Error

if TYPE_CHECKING:
    from concurrent.futures import Executor

_FILES_WORTH_NUMPY = 100  # importing it takes as long as selecting a few files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a file, or a folder of .mir files"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("-o", dest="output", default="-", metavar="OUT", help="for one file")
    where.add_argument("--out-dir", metavar="DIR", help="for any number of files")
    parser.add_argument(
        "-j", dest="jobs", type=int, metavar="N", help="processes (default: all cores)"
    )
    inputs.add_target_arguments(parser)
    inputs.add_pass_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    collect_rarely()
    if arguments.jobs is not None and arguments.jobs < 1:
        raise Error("-j needs at least 1")
    outputs = _plan(arguments)
    choice = inputs.target_choice(arguments)
    options = inputs.pass_options(arguments, batch=len(outputs) >= _FILES_WORTH_NUMPY)
    status = 0
    jobs = arguments.jobs or cores()
    with _executor(min(jobs, len(outputs))) as executor:
        load = partial(inputs.mir_text, choice=choice, arguments=arguments)
        results = select_files(outputs, choice, options, executor=executor, load=load, jobs=jobs)
        for result in _with_progress(results, len(outputs)):
            for error in result.errors:
                report("amdgpu-isel", error, result.path)
                status = max(status, exit_status(error))
            if result.text is not None:
                if arguments.out_dir:
                    os.makedirs(os.path.dirname(outputs[result.path]), exist_ok=True)
                write_output(outputs[result.path], [result.text.encode()])
    return status


def _plan(arguments: argparse.Namespace) -> dict[str, str]:
    """The output path for each input. Files found in a folder keep their place within it."""
    names: dict[str, str] = {}
    for path in arguments.files:
        if not os.path.isdir(path):
            names[path] = os.path.splitext(os.path.basename(path))[0] + ".mir"
            continue
        found = [os.path.join(folder, name) for folder, _, files in os.walk(path) for name in files]
        found = sorted(file for file in found if file.endswith(".mir"))
        if not found:
            raise Error(f"{path} has no .mir files")
        names |= {file: os.path.relpath(file, path) for file in found}
    if arguments.out_dir:
        outputs = {path: os.path.join(arguments.out_dir, name) for path, name in names.items()}
    elif len(names) == 1:
        outputs = dict.fromkeys(names, arguments.output)
    else:
        raise Error(f"{len(names)} files need --out-dir")
    writers: dict[str, str] = {}
    for path, output in outputs.items():
        if writers.setdefault(output, path) != path:
            raise Error(f"{writers[output]} and {path} would both be written to {output}")
    inputs.protect(outputs, outputs.values(), arguments)
    return outputs


@contextlib.contextmanager
def _executor(jobs: int) -> Iterator[Executor | None]:
    """Workers only compute; this process writes, and stops them however it ends."""
    if jobs == 1:
        yield None
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    ignore_interrupts = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    with ProcessPoolExecutor(jobs, initializer=ignore_interrupts) as executor:
        try:
            yield executor
        except BrokenExecutor:
            raise Error("a worker process was killed; try a smaller -j") from None
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise


def _with_progress(results: Iterable[FileResult], total: int) -> Iterable[FileResult]:
    if total == 1 or not sys.stderr.isatty():
        return results
    from rich.console import Console
    from rich.progress import track

    # No refreshing thread: workers are forked while the bar is shown.
    console = Console(stderr=True)
    return track(results, "selecting", total, auto_refresh=False, console=console, transient=True)
