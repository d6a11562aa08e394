"""Proves many rules, on several cores."""

from __future__ import annotations

import multiprocessing
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor

from amdgpu_isel.combine.rules import COMBINES
from amdgpu_isel.errors import Error, suggest
from amdgpu_isel.match.rules import Rule, Rules
from amdgpu_isel.prove.address_modes import ADDRESS_MODES
from amdgpu_isel.prove.proofs import prove_rule
from amdgpu_isel.prove.solver import DEFAULT_SECONDS, require_solver
from amdgpu_isel.prove.verdicts import Proof
from amdgpu_isel.selectors.rules import RULES

_INHERITED: list[Rule] = []  # by the workers, as a rule holds code and cannot be sent


def prove(
    rules: Rules | Iterable[Rules] | None = None,
    *,
    names: Iterable[str] = (),
    jobs: int = 1,
    seconds: float = DEFAULT_SECONDS,
) -> list[Proof]:
    """A verdict for each rule of these sets, or of the built-in ones; or for those with `names`.

    `seconds` is the time that the solver has for each question.
    """
    return list(proofs_of(chosen_rules(rules, names), jobs, seconds))


def chosen_rules(rules: Rules | Iterable[Rules] | None, names: Iterable[str]) -> list[Rule]:
    sets = [COMBINES, RULES] if rules is None else [rules] if isinstance(rules, Rules) else rules
    found = [rule for each in sets for rule in each]
    found += [shapes[0] for shapes in ADDRESS_MODES.values()] if rules is None else []
    wanted, known = {names} if isinstance(names, str) else set(names), {r.name for r in found}
    for name in sorted(wanted - known):
        raise Error(f"no rule is named '{name}'{suggest(name, known)}")
    return [rule for rule in found if not wanted or rule.name in wanted]


def proofs_of(rules: list[Rule], jobs: int, seconds: float) -> Iterator[Proof]:
    require_solver()
    if jobs < 1 or not seconds > 0:
        raise Error("a proof needs at least one job, and some time")
    if jobs == 1 or len(rules) == 1 or "fork" not in multiprocessing.get_all_start_methods():
        yield from (prove_rule(rule, seconds) for rule in rules)
        return
    _INHERITED[:] = rules
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
        yield from pool.map(_prove_inherited, range(len(rules)), [seconds] * len(rules))


def _prove_inherited(index: int, seconds: float) -> Proof:
    return prove_rule(_INHERITED[index], seconds)
