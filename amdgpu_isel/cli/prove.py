"""`amdgpu-isel prove`."""

from __future__ import annotations

import argparse
import json
import os
from collections import Counter

import attrs

from amdgpu_isel.api.rule_files import load_rules
from amdgpu_isel.prove.runs import DEFAULT_SECONDS, chosen_rules, proofs_of
from amdgpu_isel.prove.verdicts import VERDICTS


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
        help=f"the solver's time for each question (default: {DEFAULT_SECONDS:g})",
    )


def run(arguments: argparse.Namespace) -> int:
    rules = chosen_rules(load_rules(*arguments.rules) if arguments.rules else None, arguments.rule)
    are_named = bool(arguments.rules or arguments.rule)
    proofs, failed = [], False
    for proof in proofs_of(rules, arguments.jobs, arguments.timeout):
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
