"""The prover's verdict on each built-in rule, from `data/proofs.txt`. This needs no solver."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from functools import cache
from hashlib import blake2b

from amdgpu_isel import tables
from amdgpu_isel.errors import Error
from amdgpu_isel.match.rules import Rule

_HEADING = (
    "# Verdicts, by the fingerprints of rules. `amdgpu-isel prove --record FILE` writes it.\n"
)


def fingerprint(rule: Rule) -> str:
    """It changes with what the rule states, and not with where it stands."""
    functions = [function.__name__ for function in rule.when]
    stated = rule.name, rule.pattern, rule.result, rule.requires, functions, rule.needs, rule.unless
    text = re.sub(r" at 0x\w+", "", repr(stated))
    return blake2b(text.encode(), digest_size=4).hexdigest()


def read_record(path: str) -> dict[str, str]:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        text = file.read()
    if text.strip() and _HEADING.strip() not in text:
        raise Error(f"{path} is no record of verdicts")
    rows = [line.partition("#")[0].split() for line in text.splitlines()]
    return {mark: row[0] for row in rows for mark in row[1:]}


def record_text(verdicts: Mapping[str, str]) -> str:
    """A line has fingerprints that start alike, so that a new rule changes only one."""
    rows: dict[tuple[str, str], list[str]] = {}
    for mark, verdict in sorted(verdicts.items()):
        rows.setdefault((verdict, mark[: 2 if verdict == "proved" else 1]), []).append(mark)
    return _HEADING + "".join(f"{key[0]} {' '.join(rows[key])}\n" for key in sorted(rows))


@cache
def _built_in() -> dict[str, str]:
    return read_record(os.path.join(tables.DATA, "proofs.txt"))


def is_proved(rule: Rule) -> bool | None:
    """None for a rule that the record lacks, as it does all but the built-in ones."""
    verdict = _built_in().get(fingerprint(rule)) if rule.place.is_in_library else None
    return None if verdict is None else verdict == "proved"
