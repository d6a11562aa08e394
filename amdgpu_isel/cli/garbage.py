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


def collect_on_request() -> None:
    """For a command that calls `collect_if_due` whenever it has let go of a function."""
    collect_rarely()
    gc.disable()


def collect_if_due() -> None:
    if not gc.isenabled() and gc.get_count()[0] > gc.get_threshold()[0]:
        gc.collect()
