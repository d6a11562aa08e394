"""The compiled core: extension modules that a wheel may have beside their sources."""

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, SOURCE_SUFFIXES, FileFinder, SourceFileLoader
from typing import TYPE_CHECKING

__all__ = ["BUILD", "IS_COMPILED", "PLAIN", "mypyc_attr"]

PLAIN = "AMDGPU_ISEL_PLAIN"  # the environment variable that asks for the sources

_PACKAGE = os.path.dirname(__file__)
_HAS_CORE = os.path.exists(os.path.join(_PACKAGE, f"core__mypyc{EXTENSION_SUFFIXES[0]}"))
IS_COMPILED = _HAS_CORE and not os.environ.get(PLAIN)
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
