"""Checks a subtarget table from outside. Every message names the key at fault."""

from __future__ import annotations

import re
import reprlib
from collections.abc import Callable, Collection, Iterator
from os import PathLike
from typing import Any, NoReturn

from amdgpu_isel.errors import TargetError, suggest
from amdgpu_isel.targets import safe_yaml
from amdgpu_isel.targets.chip_table import Table, address_modes_of, declared_features, lineage
from amdgpu_isel.targets.subtarget import LIMITS

FORMAT = 1
MAX_ENTRIES = 1000  # in one list or mapping
MAX_ANCESTORS = 32
MAX_OFFSET = 1 << 48  # keeps the kernels' arithmetic far from the edges of int64

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,99}")

# Takes a value and its key, such as "chips.gfx900.add", and raises if the value is wrong.
Check = Callable[[Any, str], None]


def extended(base: Table, path: str | PathLike[str]) -> Table:
    """`base` with the entries of a file added. An entry of the same name is replaced."""
    try:
        document = safe_yaml.read(path)
        _check_format(document)
        # Shape comes first, so that the names which the file declares can be trusted.
        _table_check(_name, _name, _name)(document, "")
        table = _yielding(base, [*document.get("features", ()), *document.get("traits", ())])
        for section in document.keys() - {"format"}:
            if isinstance(table[section], list):
                table[section] = list(dict.fromkeys(table[section] + document[section]))
            else:
                table[section] = table[section] | document[section]
        _check_meaning(table)
    except TargetError as error:
        raise TargetError(f"{path}: {error}") from None
    return table


def _yielding(base: Table, claimed: list[str]) -> Table:
    """A copy of `base` in which the derived features that a file claims are only defaults.

    So a file still opens after a release has come to derive a feature of the same name.
    """
    derived = dict(base["derived"])
    given_up = {name: derived.pop(name) for name in claimed if name in derived}
    return base | {"derived": derived, "defaults": base["defaults"] | given_up}


def _fail(key: str, reason: str) -> NoReturn:
    raise TargetError(f"{key}: {reason}" if key else reason)


def _expect(holds: object, what: str, value: Any, key: str) -> None:
    if not holds:
        _fail(key, f"expected {what}, not {'nothing' if value is None else reprlib.repr(value)}")


def _check_format(document: Any) -> None:
    if not isinstance(document, dict) or "format" not in document:
        _fail("format", f"missing; a subtarget table is a mapping with 'format: {FORMAT}'")
    version = document["format"]
    _expect(type(version) is int and version >= 1, str(FORMAT), version, "format")
    if version > FORMAT:
        _fail("format", f"{version} is newer than this amdgpu-isel, which reads format {FORMAT}")


# The vocabulary of shapes.


def _name(value: Any, key: str) -> None:
    is_name = isinstance(value, str) and _NAME.fullmatch(value)
    _expect(is_name, "a name of lower-case letters, digits, '-', '_' and '.'", value, key)


def _text(value: Any, key: str) -> None:
    _expect(isinstance(value, str) and value.isprintable(), "one line of text", value, key)


def _power_of_two(value: Any, key: str) -> None:
    holds = type(value) is int and 0 < value <= 1024 and value.bit_count() == 1
    _expect(holds, "a power of two up to 1024", value, key)


def _integer(lowest: int, highest: int) -> Check:
    def check(value: Any, key: str) -> None:
        holds = type(value) is int and lowest <= value <= highest
        _expect(holds, f"an integer in {lowest}..{highest}", value, key)

    return check


def _one_of(*choices: object) -> Check:
    def check(value: Any, key: str) -> None:
        holds = type(value) is type(choices[0]) and value in choices
        _expect(holds, " or ".join(map(str, choices)), value, key)

    return check


def _known(what: str, names: Collection[str]) -> Check:
    def check(value: Any, key: str) -> None:
        _name(value, key)
        if value not in names:
            _fail(key, f"unknown {what} '{value}'{suggest(value, names)}")

    return check


def _list_of(item: Check) -> Check:
    def check(value: Any, key: str) -> None:
        _expect(isinstance(value, list), "a list", value, key)
        _expect(len(value) <= MAX_ENTRIES, f"at most {MAX_ENTRIES} items", len(value), key)
        for each in value:
            item(each, key)

    return check


def _mapping(name: Check, entry: Check, *, removable: bool = False) -> Check:
    def check(value: Any, key: str) -> None:
        _expect(isinstance(value, dict), "a mapping", value, key)
        _list_of(name)(list(value), key)
        for each, content in value.items():
            if not (removable and content is None):
                entry(content, f"{key}.{each}")

    return check


def _record(fields: dict[str, Check], required: Collection[str] = ()) -> Check:
    def check(value: Any, key: str) -> None:
        _expect(isinstance(value, dict), "a mapping", value, key)
        for field, content in value.items():
            if field not in fields:
                hint = suggest(str(field), fields) or f"; the keys are {', '.join(fields)}"
                _fail(key, f"unknown key {reprlib.repr(field)}{hint}")
            fields[field](content, f"{key}.{field}" if key else field)
        for field in required:
            if field not in value:
                _fail(key, f"'{field}' is missing")

    return check


_lowest_offset = _integer(-MAX_OFFSET, 0)
_highest_offset = _integer(0, MAX_OFFSET)


def _range(value: Any, key: str) -> None:
    _expect(isinstance(value, list) and len(value) == 2, "[lowest, highest]", value, key)
    _lowest_offset(value[0], key)
    _highest_offset(value[1], key)


def _table_check(feature: Check, settable: Check, parent: Check) -> Check:
    """The format, given the checks for the three kinds of name that one entry takes of another."""

    def term(value: Any, key: str) -> None:
        feature(value.removeprefix("not ") if isinstance(value, str) else value, key)

    condition = _record({"all": _list_of(term), "any": _list_of(term)})
    limits = _record(
        dict.fromkeys(LIMITS, _integer(1, (1 << 32) - 1)) | {"wave_size": _one_of(32, 64)}
    )
    erratum = _record(
        {"lowest": _lowest_offset, "highest": _highest_offset, "negative_step": _power_of_two}
    )
    address_mode = _record(
        {
            "encodable": _range,
            "folded": _range,
            "scale": _power_of_two,
            "remainder": _one_of("address", "soffset"),
            "requires": feature,
            "errata": _mapping(feature, erratum),
        }
    )
    delta = {
        "extends": parent,
        "add": _list_of(settable),
        "remove": _list_of(settable),
        "limits": limits,
        "address_modes": _mapping(_name, address_mode, removable=True),
    }
    system = _record({"chip": parent, "generation": parent}, required=("chip", "generation"))
    return _record(
        {
            "format": _one_of(FORMAT),
            "features": _list_of(_name),
            "implies": _mapping(settable, _list_of(settable)),
            "traits": _list_of(_name),
            "systems": _mapping(_name, system),
            "defaults": _mapping(settable, condition),
            "derived": _mapping(_name, condition),
            "feature_limits": _mapping(feature, limits),
            "generations": _mapping(_name, _record(delta | {"title": _text})),
            "chips": _mapping(_name, _record(delta | {"aliases": _list_of(_name)})),
            "unsupported": _mapping(_name, _text),
        }
    )


# What must hold between entries.


def _check_meaning(table: Table) -> None:
    chips, generations = table["chips"], table["generations"]
    _check_unique(table, "features", "traits", "derived", "systems", "generations")
    _check_unique(table, "generations", "chips")
    feature = _known("feature", declared_features(table))

    def settable(value: Any, key: str) -> None:
        feature(value, key)
        for section in ("derived", "systems", "generations"):
            if value in table[section]:
                _fail(key, f"'{value}' cannot be set here: it is one of '{section}'")

    _table_check(feature, settable, _known("chip or generation", chips | generations))(table, "")
    for name, system in table["systems"].items():
        _known("chip", chips)(system["chip"], f"systems.{name}.chip")
        _known("generation", generations)(system["generation"], f"systems.{name}.generation")
    _check_condition_order(table)
    for section in ("generations", "chips"):
        for name in table[section]:
            _check_ancestry(table, section, name)
    for section in ("generations", "chips"):
        for name in table[section]:
            _check_resolved(table, section, name)


def _declarations(table: Table, sections: Collection[str]) -> Iterator[tuple[str, str]]:
    for section in sections:
        for name in table[section]:
            yield name, f"{section}.{name}"
            if section == "chips":
                for alias in table[section][name].get("aliases", ()):
                    yield alias, f"chips.{name}.aliases"


def _check_unique(table: Table, *sections: str) -> None:
    first: dict[str, str] = {}
    for name, key in _declarations(table, sections):
        if name in first:
            _fail(key, f"the name '{name}' is taken by {first[name]}")
        first[name] = key


def _check_condition_order(table: Table) -> None:
    pending = {*table["defaults"], *table["derived"]}
    for section in ("defaults", "derived"):
        for name, condition in table[section].items():
            for term in (*condition.get("all", ()), *condition.get("any", ())):
                if (used := term.removeprefix("not ")) in pending:
                    _fail(f"{section}.{name}", f"'{used}' is not worked out until later")
            pending.remove(name)


def _check_ancestry(table: Table, section: str, name: str) -> None:
    key = f"{section}.{name}.extends"
    if section == "generations" and table[section][name].get("extends") in table["chips"]:
        _fail(key, "a generation extends a generation, not a chip")
    chain = [name]
    while len(chain) <= MAX_ANCESTORS:
        entry = table["chips" if chain[-1] in table["chips"] else "generations"][chain[-1]]
        if "extends" not in entry:
            return
        chain.append(entry["extends"])
        if chain[-1] in chain[:-1]:
            _fail(key, f"a cycle: {' -> '.join(chain)}")
    _fail(key, f"more than {MAX_ANCESTORS} ancestors")


def _check_resolved(table: Table, section: str, name: str) -> None:
    key, entry = f"{section}.{name}", table[section][name]
    ancestors = lineage(table, name)
    if ancestors[0] in table["chips"]:
        # Only the chips that stand in for a missing -mcpu take their generation from the triple.
        if all(system["chip"] != name for system in table["systems"].values()):
            _fail(f"{key}.extends", "must name a generation, or a chip that has one")
        if entry.keys() & {"limits", "address_modes"}:
            _fail(key, "a chip without a generation cannot have limits or address modes")
        return
    if ancestors == [name] and (missing := set(LIMITS) - entry.get("limits", {}).keys()):
        _fail(f"{key}.limits", f"with nothing to extend, it needs {', '.join(sorted(missing))}")
    if both := set(entry.get("add", ())) & set(entry.get("remove", ())):
        _fail(key, f"'{min(both)}' is both added and removed")
    modes = address_modes_of(table, ancestors)
    inherited = address_modes_of(table, ancestors[:-1])
    for mode, delta in entry.get("address_modes", {}).items():
        if mode not in inherited and "encodable" not in (delta or {}):
            reason = "not an inherited mode, and a new one needs 'encodable'"
            _fail(f"{key}.address_modes.{mode}", reason + suggest(mode, inherited))
        if delta is not None and "encodable" in modes[mode]:
            _check_address_mode(modes[mode], f"{key}.address_modes.{mode}")


def _check_address_mode(mode: Table, key: str) -> None:
    encodable, scale = mode["encodable"], mode.get("scale", 1)
    folded = mode.get("folded") or encodable
    if folded[0] < encodable[0] or folded[1] > encodable[1]:
        _fail(f"{key}.folded", f"{folded} is not within the encodable range {encodable}")
    ends = {"encodable": encodable, "folded": folded}
    for bug, cut in mode["errata"].items():
        ends[f"errata.{bug}"] = [cut.get("lowest", 0), cut.get("highest", 0)]
    for field, (lowest, highest) in ends.items():
        if lowest % scale or highest % scale:
            _fail(f"{key}.{field}", f"the ends must be multiples of the scale, {scale}")
