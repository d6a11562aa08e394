"""Finds the row of a machine opcode in `data/instructions/`, whose `index.yaml` has the notation.

A file is read when one of its opcodes is first asked for, and only that row is put together.
"""

from __future__ import annotations

from functools import cache
from typing import Final

from amdgpu_isel import tables
from amdgpu_isel.mir.encodings import Row as Row
from amdgpu_isel.mir.encodings import encoded_row

_IMAGES: Final = "images"


@cache
def index() -> Row:
    found: Row = tables.load("instructions/index.yaml")
    return found


def file_of(name: str) -> str | None:
    """The file that would describe an opcode, or None if it is not AMDGPU's."""
    files: dict[str, str] = index()["files"]
    for start, file in files.items():
        if name.startswith(start):
            return file
    return None


def has_row(name: str) -> bool:
    """Whether a table lists it. The encodings that llc's later passes choose are not listed."""
    return _located(name) is not None


@cache
def machine_row(name: str) -> Row | None:
    """All that the table says of an opcode, with its `suffix`. Features and flags are tuples."""
    found = _located(name)
    return _merged(name, *found) if found else encoded_row(name, machine_row)


@cache
def _located(name: str) -> tuple[Row, Row, Row, str] | None:
    if not (file := file_of(name)):
        return None
    if file == _IMAGES:
        from amdgpu_isel.mir.image_opcodes import image_profile

        profile = image_profile(name)
        return None if profile is None else ({}, profile, {}, "")
    stems, stem = _stems(file), name
    while stem:
        suffix = name[len(stem) :]
        if stem in stems and suffix in _forms(stems[stem][1]):
            return *stems[stem], suffix
        stem = stem.rpartition("_")[0]
    return None


def opcodes_in(file: str) -> list[str]:
    """Those of images are too many to list."""
    stems = () if file == _IMAGES else _stems(file).items()
    return [stem + suffix for stem, (_, profile, _) in stems for suffix in _forms(profile)]


def _merged(name: str, defaults: Row, profile: Row, family: Row, suffix: str) -> Row:
    row = defaults | profile | family | _forms(profile)[suffix]
    row["suffix"] = suffix
    row["kinds"] = profile.get("kinds", {})
    if "by_family" in profile:
        own = zip(profile["by_family"].split(), family["kinds"].split(), strict=True)
        row["kinds"] = row["kinds"] | dict(own)

    of_suffix = [index()["suffixes"].get(word, {}) for word in suffix.split("_")]
    layers = [profile, family, *(index()["words"].get(word, {}) for word in name.split("_"))]
    for layer in profile, family:
        for suffixes, features in layer.get("by_form", {}).items():
            if suffix in (tables.expand(suffixes) or [""]):
                layers.append(features)
    row["needs"] = _words("needs", layers + of_suffix)
    row["unless"] = _words("unless", layers + of_suffix)
    row["flags"] = _words("flags", [row, *of_suffix])
    return row


def _words(key: str, layers: list[Row]) -> tuple[str, ...]:
    return tuple(" ".join([layer[key] for layer in layers if key in layer]).split())


@cache
def _stems(file: str) -> dict[str, tuple[Row, Row, Row]]:
    """For each opcode of a file, less its suffix: the file's defaults, its profile and family."""
    name = f"instructions/{file}.yaml"
    sources = f"{tables.DATA}/{name}", f"{tables.PACKAGE}/mir/machine_rows.py"
    stems: dict[str, tuple[Row, Row, Row]] = tables.derived(
        f"stems-{file}", sources, lambda: _by_stem(tables.load(name))
    )
    return stems


def _by_stem(table: Row) -> dict[str, tuple[Row, Row, Row]]:
    stems: dict[str, tuple[Row, Row, Row]] = {}
    for profile in table["profiles"].values():
        for family in profile.get("families", (profile,)):
            layers = table["defaults"], profile, family
            stems.update(dict.fromkeys(tables.expand(family["opcodes"]), layers))
    return stems


def _forms(profile: Row) -> dict[str, Row]:
    """A profile's forms by suffix. They are expanded on first use and kept in the profile."""
    if "forms_by_suffix" not in profile:
        profile["forms_by_suffix"] = {
            suffix: {"operands": form} if isinstance(form, str) else form
            for patterns, form in profile.get("forms", {"": {}}).items()
            for suffix in tables.expand(patterns) or [""]
        }
    forms: dict[str, Row] = profile["forms_by_suffix"]
    return forms
