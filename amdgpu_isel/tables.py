"""Loads the YAML tables in `data/`, through a cache that spares a run from importing PyYAML."""

from __future__ import annotations

import contextlib
import marshal
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

PACKAGE = os.path.dirname(__file__)
# A wheel carries the tables inside the package; a checkout has them beside it.
DATA = os.path.join(PACKAGE, "data")
if not os.path.isdir(DATA):
    DATA = os.path.join(os.path.dirname(PACKAGE), "data")


def cache_folder() -> str:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(home, "amdgpu-isel")


def load(name: str) -> Any:
    """The plain data of the built-in table `data/<name>`."""
    with open(os.path.join(DATA, name), "rb") as file:
        source = file.read()

    def parse() -> Any:
        import yaml

        return yaml.load(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))

    return _cached(name.replace("/", "-"), source, parse)


def derived(name: str, paths: Iterable[str], derive: Callable[[], Any]) -> Any:
    """The plain data that `derive` gives. `paths` hold all that it reads, and its code."""
    return _cached(name, repr([_version(path) for path in paths]).encode(), derive)


@cache
def _version(path: str) -> object:
    """Of a file, or of all that is in a folder."""
    status = os.stat(path)
    if not stat.S_ISDIR(status.st_mode):
        return path, status.st_mtime_ns, status.st_size
    return [_version(entry.path) for entry in os.scandir(path) if entry.name != "__pycache__"]


def _cached(name: str, source: bytes, make: Callable[[], Any]) -> Any:
    # Named by its source, so that an edit never finds a stale entry.
    key = f"{zlib.crc32(source):08x}{len(source):x}.{sys.implementation.cache_tag}"
    entry = os.path.join(cache_folder(), "tables", f"{name}.{key}")
    with contextlib.suppress(OSError), open(entry, "rb") as file:
        checksum, payload = file.read(4), file.read()
        if payload and checksum == _checksum(payload):
            return marshal.loads(payload)
    table = make()
    _store(entry, marshal.dumps(table))
    return table


def expand(patterns: str) -> list[str]:
    """Shell-style brace expansion, without nesting: `A_{B,C} D` gives A_B, A_C and D."""
    expanded = []
    for pattern in patterns.split():
        head, *groups = pattern.split("{")
        names = [head]
        for group in groups:
            choices, _, tail = group.partition("}")
            names = [name + choice + tail for name in names for choice in choices.split(",")]
        expanded += names
    return expanded


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(4)


def _store(entry: str, payload: bytes) -> None:
    """Write a cache entry, whole or not at all. A home that is read-only only costs time."""
    if not os.path.isabs(entry):  # there is no home
        return
    scratch = f"{entry}.{os.getpid()}"
    with contextlib.suppress(OSError):
        os.makedirs(os.path.dirname(entry), exist_ok=True)
        with open(scratch, "wb") as file:
            file.write(_checksum(payload) + payload)
        os.replace(scratch, entry)
    with contextlib.suppress(OSError):
        os.unlink(scratch)  # it is left if the disk is full
