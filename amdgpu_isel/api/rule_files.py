"""Loads a user's rules from a Python file."""

from __future__ import annotations

import contextlib
import copyreg
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from pickle import PicklingError
from traceback import extract_tb
from types import ModuleType
from typing import Any

from amdgpu_isel.combine.registry import Combines
from amdgpu_isel.errors import Error, ParseError
from amdgpu_isel.match.rules import RuleSet
from amdgpu_isel.selectors.registry import SelectionRules

# The file that a set came from, that file's content, and the set's place among the file's.
_Origin = tuple[str, bytes, int]
_ORIGINS: dict[RuleSet, _Origin] = {}


def load_rules(*paths: str | os.PathLike[str]) -> list[RuleSet]:
    """Run each file, and give the `SelectionRules` and `Combines` at its top level, in order.

    Unlike sets that are made in place, these can be sent to the workers of a process pool.
    """
    found = (_run(os.fsdecode(path), Path(path).read_bytes()) for path in paths)
    return list(dict.fromkeys(rules for sets in found for rules in sets))


@cache
def _run(path: str, source: bytes) -> list[RuleSet]:
    module = ModuleType(f"<rules in {path}>")
    module.__file__ = path
    sys.modules[module.__name__] = module  # where dataclasses look for it
    try:
        with contextlib.redirect_stdout(sys.stderr):  # standard output may be carrying MIR
            exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise _located(error, path, source) from error
    values = (value for value in vars(module).values() if isinstance(value, RuleSet))
    sets = list(dict.fromkeys(values))
    if not any(rules.count for rules in sets):
        raise Error(f"{path} has no SelectionRules or Combines with a rule at its top level")
    _ORIGINS.update((rules, (path, source, index)) for index, rules in enumerate(sets))
    return sets


def _located(error: BaseException, path: str, source: bytes) -> ParseError:
    """`error`, at the innermost line of the file that led to it."""
    frames = [frame for frame in extract_tb(error.__traceback__) if frame.filename == path]
    line, column, reason = 1, 1, str(error)
    if frames:
        line, column = frames[-1].lineno or 1, (frames[-1].colno or 0) + 1
    elif isinstance(error, SyntaxError):
        line, column, reason = error.lineno or 1, error.offset or 1, error.msg
    text = b"".join(source.splitlines()[line - 1 : line]).decode("utf-8-sig", "replace")
    return ParseError(f"{type(error).__name__}: {reason}", path, line, column, text)


def _from_origin(path: str, source: bytes, index: int) -> RuleSet:
    return _run(path, source)[index]


def _pickled(rules: RuleSet) -> tuple[Callable[..., Any], _Origin]:
    """A rule holds code, so a worker is sent the file and runs it once."""
    if rules not in _ORIGINS:
        raise PicklingError("only rules from load_rules can be sent to another process")
    return _from_origin, _ORIGINS[rules]


copyreg.pickle(Combines, _pickled)
copyreg.pickle(SelectionRules, _pickled)
