"""The installed commands. They leave without tearing the interpreter down, a twentieth of a run."""

from __future__ import annotations

import os
import sys
from typing import NoReturn


def llc() -> NoReturn:
    from amdgpu_isel.cli.llc import main

    _leave(main())


def isel() -> NoReturn:
    # Nothing here multiplies matrices, and starting the threads for that doubles numpy's import.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from amdgpu_isel.cli.main import main

    _leave(main())


def _leave(status: int) -> NoReturn:
    # Success means that the output is flushed and the files are closed. A worker pool's helper
    # process, though, relies on an orderly exit.
    if status or "multiprocessing" in sys.modules:
        sys.exit(status)
    sys.stderr.flush()
    os._exit(0)
