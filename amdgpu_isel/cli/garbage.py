"""Keeps Python's cycle collector out of a command's way."""

from __future__ import annotations

import atexit
import contextlib
import gc
from collections.abc import Iterator

_OBJECTS_BETWEEN_COLLECTIONS = 300_000  # about what 50,000 instructions take


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    """A function is one large cycle that lives until it is printed, so early scans are waste."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # spares the interpreter a last scan of everything
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
