"""From debug locations to files, lines and their text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from amdgpu_isel.ir.module import IRModule
from amdgpu_isel.ir.tokens import unescape

LOCATION = re.compile(r"debug-location (![a-z]*\d+|!DILocation\([^()]*\))")
_LARGEST_SOURCE = 16 << 20
_LONGEST_LINE = 400
_DEEPEST_INLINING = 64


def without_location(text: str) -> str:
    found = LOCATION.search(text)
    return text[: found.start()].rstrip(", ") + text[found.end() :] if found else text


def split_place(place: str) -> tuple[str, int]:
    file, _, line = place.rpartition(":")
    return file, int(line or 0)


def brief(place: str) -> str:
    """Without the folders."""
    return os.path.basename(place) or "(no line)"


def is_at(place: str, wanted: str) -> bool:
    """`wanted` is a line, or a file's last path components and a line."""
    (file, line), (ending, number) = split_place(place), split_place(wanted)
    parts = Path(ending).parts
    is_file = not parts or Path(file).parts[-len(parts) :] == parts
    return line == number and (is_file or os.path.abspath(file) == os.path.abspath(ending))


class Places:
    """A module's debug locations."""

    def __init__(self, module: IRModule) -> None:
        self._module = module
        self._files: dict[str, str] = {}
        self._known: dict[str, tuple[str, ...]] = {}

    def of(self, metadata: str) -> tuple[str, ...]:
        """The places of an instruction and the calls that it was inlined at.

        First comes the innermost in the function's own file, and so not one in a library.
        """
        if metadata not in self._known:
            found = LOCATION.search(metadata)
            node = (self._module.node(found[1]) or found[1]) if found else ""
            frames = []
            for _ in range(_DEEPEST_INLINING):
                if (line := _field(node, "line")) not in ("", "0"):
                    frames.append((self._file(_field(node, "scope")), line))
                if not (node := self._child(node, "inlinedAt")):
                    break
            ordered = sorted(frames, key=lambda frame: frame[0] != frames[-1][0])
            self._known[metadata] = tuple(f"{file}:{line}" for file, line in ordered)
        return self._known[metadata]

    def _file(self, scope: str) -> str:
        if scope not in self._files:
            file = self._child(self._module.node(scope), "file")
            self._files[scope] = Path(
                _field(file, "directory"), _field(file, "filename")
            ).as_posix()
        return self._files[scope]

    def _child(self, node: str, name: str) -> str:
        return self._module.node(_field(node, name))


def _field(node: str, name: str) -> str:
    found = re.search(rf'[( ]{name}: ("[^"]*"|!?\d{{1,18}})', node)
    return unescape(found[1]) if found else ""


def source_lines(places: Iterable[str], folder: str = "") -> dict[str, str]:
    """The text at each place, in order. A file that has moved is looked for in `folder`."""
    files: dict[str, list[str]] = {}
    found = {}
    for place in sorted(set(places) - {""}, key=split_place):
        file, line = split_place(place)
        if file not in files:
            files[file] = next(filter(None, map(_read, source_paths(file, folder))), [])
        found[place] = "".join(files[file][line - 1 : line]).rstrip()[:_LONGEST_LINE]
    return found


def source_paths(file: str, folder: str) -> tuple[Path, Path]:
    return Path(file), Path(folder, os.path.basename(file))


def _read(path: Path) -> list[str]:
    try:
        if path.is_file() and 0 < path.stat().st_size <= _LARGEST_SOURCE:
            return path.read_text("utf-8-sig", "replace").expandtabs(4).split("\n")
    except (OSError, ValueError):
        pass
    return []
