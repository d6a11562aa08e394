"""Keeps Python's cycle collector out of a command's way."""

from __future__ import annotations

import atexit
import gc

_OBJECTS_AN_INSTRUCTION = 7


def collect_rarely(instructions: int = 300_000) -> None:
    """Collect about once in so many instructions, each of which holds about a kilobyte till then.

    A function is one large cycle that lives until it is printed, so earlier scans are waste.
    """
    gc.set_threshold(instructions * _OBJECTS_AN_INSTRUCTION)
    atexit.register(gc.freeze)  # spares the interpreter a last scan of everything
