"""Keeps Python's cycle collector out of a command's way."""

from __future__ import annotations

import atexit
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 300_000  # about what 50,000 instructions take


def collect_rarely() -> None:
    """A function is one large cycle that lives until it is printed, so early scans are waste."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # spares the interpreter a last scan of everything
