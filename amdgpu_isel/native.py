"""The compiled core: extension modules that a wheel may have beside their sources."""

import os
import sys
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    SOURCE_SUFFIXES,
    FileFinder,
    PathFinder,
    SourceFileLoader,
)
from typing import TYPE_CHECKING

__all__ = ["BUILD", "IS_COMPILED", "PLAIN", "mypyc_attr"]

PLAIN = "AMDGPU_ISEL_PLAIN"  # in the environment: 1 for the sources, 0 for the core


def _may_prove() -> bool:
    """Proofs need the sources. A command says if it proves; a program can if it has the solver."""
    command, *words = sys.argv or [""]
    if os.path.basename(command) in ("amdgpu-isel", "amdgpu-llc"):
        return words[:1] == ["prove"] or "--prove" in words
    return PathFinder.find_spec("z3") is not None


def _wants_sources() -> bool:
    stated = os.environ.get(PLAIN)
    return stated != "0" if stated else _may_prove()


_PACKAGE = os.path.dirname(__file__)
_HAS_CORE = os.path.exists(os.path.join(_PACKAGE, f"core__mypyc{EXTENSION_SUFFIXES[0]}"))
IS_COMPILED = _HAS_CORE and not _wants_sources()
BUILD = "compiled core" if IS_COMPILED else "plain Python"


def _source_finder(folder: str) -> FileFinder:
    if not folder.startswith(_PACKAGE + os.sep):
        raise ImportError(folder)
    return FileFinder(folder, (SourceFileLoader, SOURCE_SUFFIXES))


# Only subpackages have compiled modules, and the package imports this before any of them.
if _HAS_CORE and not IS_COMPILED:
    sys.path_hooks.insert(0, _source_finder)

if TYPE_CHECKING:
    from mypy_extensions import mypyc_attr
else:

    def mypyc_attr(**_):
        """Only the compiler reads it."""
        return lambda cls: cls
