"""The compiled core: a library that a wheel may have beside the sources of its modules."""

import gc
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from typing import TYPE_CHECKING

from amdgpu_isel.bundle import Bundle

__all__ = ["BUILD", "IS_COMPILED", "PLAIN", "mypyc_attr"]

PLAIN = "AMDGPU_ISEL_PLAIN"  # in the environment: 1 for the sources, 0 for the core
_IS_COMMAND = os.path.basename("".join(sys.argv[:1])) in ("amdgpu-isel", "amdgpu-llc")


def _may_prove() -> bool:
    """Proofs need the sources. A command says if it proves; a program can if it has the solver."""
    if _IS_COMMAND:
        return sys.argv[1:2] == ["prove"] or "--prove" in sys.argv
    return PathFinder.find_spec("z3") is not None


def _wants_sources() -> bool:
    stated = os.environ.get(PLAIN)
    return stated != "0" if stated else _may_prove()


_PACKAGE = os.path.dirname(__file__)
_HAS_CORE = os.path.exists(os.path.join(_PACKAGE, f"core__mypyc{EXTENSION_SUFFIXES[0]}"))
IS_COMPILED = _HAS_CORE and not _wants_sources()
BUILD = "compiled core" if IS_COMPILED else "plain Python"


if _IS_COMMAND:  # imports leave no garbage to look for
    gc.set_threshold(200_000)

# Only subpackages have compiled modules, and the package imports this before any of them.
if IS_COMPILED:
    sys.meta_path.insert(0, _bundle := Bundle(_PACKAGE))
    if _IS_COMMAND:
        _bundle.supply_regexes()

if TYPE_CHECKING:
    from mypy_extensions import mypyc_attr
else:

    def mypyc_attr(**_):
        """Only the compiler reads it."""
        return lambda cls: cls
