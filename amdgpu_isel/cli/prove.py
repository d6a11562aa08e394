"""`amdgpu-isel prove`."""

from __future__ import annotations

import argparse
import json
import os
import random
import time
from collections import Counter
from collections.abc import Iterator

import attrs

from amdgpu_isel.api.rule_files import load_rules
from amdgpu_isel.cli.output import write_output
from amdgpu_isel.errors import Error
from amdgpu_isel.match.record import fingerprint, read_record, record_text
from amdgpu_isel.match.rules import Rule
from amdgpu_isel.prove.analyses import prove_analyses
from amdgpu_isel.prove.runs import chosen_rules, proofs_of
from amdgpu_isel.prove.solver import DEFAULT_SECONDS, require_solver
from amdgpu_isel.prove.verdicts import VERDICTS, Proof


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--rules",
        action="append",
        default=[],
        metavar="FILE.py",
        help="prove only these files' rules",
    )
    add("--rule", action="append", default=[], metavar="NAME", help="prove only the rules so named")
    add("--analyses", action="store_true", help="prove the analyses that guards lean on instead")
    add("--record", metavar="FILE", help="keep the built-in rules' verdicts in this file")
    add("--changed", action="store_true", help="with --record: only the rules that it lacks")
    add("--minutes", type=float, metavar="N", help="start no more proofs after so long")
    add("--json", action="store_true", help="print a list with each verdict")
    add(
        "-j",
        "--jobs",
        type=int,
        default=os.cpu_count() or 1,
        metavar="N",
        help="processes to use (default: one for each core)",
    )
    add(
        "--timeout",
        type=float,
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help=f"the solver's steps a question, in seconds' worth (default: {DEFAULT_SECONDS:g})",
    )


def run(arguments: argparse.Namespace) -> int:
    are_named = bool(arguments.rules or arguments.rule)
    proofs, failed = [], False
    for proof in _proofs(arguments, are_named):
        proofs.append(proof)
        is_fault = proof.verdict == "refuted" or proof.is_error or (are_named and not proof)
        failed |= is_fault
        if not arguments.json and (are_named or is_fault):
            print(proof, flush=True)
    if arguments.json:
        print(json.dumps([attrs.asdict(proof) for proof in proofs], indent=2))
    else:
        counts = Counter[str](proof.verdict for proof in proofs)
        print(", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS))
    return int(failed)


def _proofs(arguments: argparse.Namespace, are_named: bool) -> Iterator[Proof]:
    if are_named + arguments.analyses + bool(arguments.record) > 1:
        raise Error("--analyses and --record go neither together, nor with --rule or --rules")
    if (arguments.changed or arguments.minutes is not None) and not arguments.record:
        raise Error("--changed and --minutes go with --record")
    if arguments.analyses:
        require_solver()
        return prove_analyses(arguments.timeout)
    if arguments.record:
        return _recorded(arguments)
    rules = chosen_rules(load_rules(*arguments.rules) if arguments.rules else None, arguments.rule)
    return proofs_of(rules, arguments.jobs, arguments.timeout)


def _in_time(rules: list[Rule], arguments: argparse.Namespace) -> Iterator[Proof]:
    start = time.monotonic()
    for proof in proofs_of(rules, arguments.jobs, arguments.timeout):
        yield proof
        if arguments.minutes is not None and time.monotonic() - start > 60 * arguments.minutes:
            return


def _recorded(arguments: argparse.Namespace) -> Iterator[Proof]:
    """Rules that print alike share a fingerprint, which is `proved` only if they all are."""
    path, rules = arguments.record, chosen_rules(None, ())
    old = read_record(path) if os.path.exists(path) else {}
    if not set(old.values()) <= set(VERDICTS):
        raise Error(f"{path} is no record of verdicts")
    marks = {rule: fingerprint(rule) for rule in rules}
    pending = [rule for rule in rules if marks[rule] not in old]
    if not arguments.changed:  # in a new order each time, as a run may be cut short
        known = [rule for rule in rules if marks[rule] in old]
        pending += random.sample(known, len(known))
    new: dict[str, str] = {}
    try:
        for rule, proof in zip(pending, _in_time(pending, arguments), strict=False):
            if new.get(marks[rule], "proved") == "proved":
                new[marks[rule]] = proof.verdict
            yield proof
    finally:
        verdicts, current = old | new, set(marks.values())
        text = record_text({mark: verdicts[mark] for mark in verdicts.keys() & current})
        write_output(path, [text.encode()])
