"""Selects many files, text to text, here or on any executor."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from amdgpu_isel import pipeline
from amdgpu_isel.api.shares import complain, in_shares
from amdgpu_isel.check import ensure_fit
from amdgpu_isel.errors import CompileError, Error
from amdgpu_isel.mir.function import Function
from amdgpu_isel.mir.text.reader import ModuleReader, read_text
from amdgpu_isel.options import Options
from amdgpu_isel.targets.choice import Target, TargetChoice

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_FILES_IN_FLIGHT = 256


class FileResult(NamedTuple):
    """What became of one file: its selected MIR, or else None and the errors."""

    path: str
    text: str | None
    errors: tuple[Exception, ...] = ()


def select_files(
    paths: Iterable[str | os.PathLike[str]],
    target: Target = None,
    options: Options | None = None,
    *,
    executor: Executor | None = None,
    load: Callable[[str], str] = read_text,
    jobs: int = 1,
) -> Iterator[FileResult]:
    """Select each file, and yield the results in the order of `paths`. A bad file fails alone.

    Files are read here, by `load`, and sent as text, so an executor's workers need no access to
    them. Without an executor, up to `jobs` forked processes share the functions of a large file.
    """
    choice, options = TargetChoice.of(target), options or Options()
    pending: deque[FileResult | Future[FileResult]] = deque()

    def oldest() -> FileResult:
        job = pending.popleft()
        return job if isinstance(job, FileResult) else job.result()

    for path in map(os.fsdecode, paths):
        try:
            job = path, load(path), choice, options, 1 if executor else jobs
        except (Error, OSError) as error:
            pending.append(FileResult(path, None, (error,)))
        else:
            pending.append(executor.submit(select_text, *job) if executor else select_text(*job))
        while pending and (len(pending) > _FILES_IN_FLIGHT or _is_ready(pending[0])):
            yield oldest()
    while pending:
        yield oldest()


def _is_ready(job: FileResult | Future[FileResult]) -> bool:
    return isinstance(job, FileResult) or job.done()


def select_text(
    path: str, text: str, choice: TargetChoice, options: Options, jobs: int = 1
) -> FileResult:
    """Holds one function at a time, and goes on past those that fail in order to name them all."""
    errors: list[Exception] = []
    try:
        reader = ModuleReader(text, path)
        source = reader.ir_module
        reader.ir_module = choice.retargeted(source)

        def selected(function: Function, options: Options = options) -> str:
            chip = choice.for_function(function)
            ensure_fit(function, chip, source)
            pipeline.run(function, chip, options)
            return str(function)

        in_worker = partial(selected, options=options.warning_by(options.warn and complain))
        documents = in_shares(reader, in_worker, 1 if options.rules else jobs) or []
        for function in () if documents else reader:
            try:
                documents.append(selected(function))
            except CompileError as error:
                errors.append(error)
        if not documents and not errors:
            raise Error(f"{path} has no functions")
        documents.insert(0, reader.ir_module.document)  # selection may declare a symbol in it
    except Error as error:
        errors.append(error)
    return FileResult(path, None, tuple(errors)) if errors else FileResult(path, "".join(documents))
