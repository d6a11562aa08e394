"""Asks z3 whether a condition can hold."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from typing import Any

from amdgpu_isel.errors import Error
from amdgpu_isel.prove.formulas import FALSE, Formula, every, in_order
from amdgpu_isel.prove.products import is_costly, lemmas
from amdgpu_isel.semantics import UnsupportedError

Model = dict[Formula, int]
DEFAULT_SECONDS = 2.0
# The solver's time is counted in its own steps, so that a verdict does not depend on the load.
_STEPS_A_SECOND, _MOST_STEPS = 4_000_000, (1 << 32) - 1
_STEPS_TO_SET_UP = 20_000
_MOST_MEGABYTES = 1000  # turning floats into bits can fill the memory in few steps


class OutOfTimeError(Error):
    """The solver gave no answer."""


class _Work:
    """All that this process has had the solver do."""

    steps = questions = 0
    deadline = math.inf


_WORK = _Work()


def seconds_spent() -> float:
    """By the solver's steps too. Each question takes some more to be set up."""
    return (_WORK.steps + _WORK.questions * _STEPS_TO_SET_UP) / _STEPS_A_SECOND


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """For all the questions within, together. It stands in for any outer limit."""
    outer, _WORK.deadline = _WORK.deadline, seconds_spent() + seconds
    try:
        yield
    finally:
        _WORK.deadline = outer


def require_solver() -> None:
    if find_spec("z3") is None:
        raise Error(
            "proofs need z3: install amdgpu-isel[prove], as with `pip install '.[prove]'` in a "
            "checkout, or `pip install z3-solver`"
        )


def can_hold(condition: Formula, seconds: float) -> bool:
    if condition.known is not None:
        return bool(condition.known)
    return solve(condition, seconds) is not None


def solve(condition: Formula, seconds: float, wanted: Sequence[Formula] = ()) -> Model | None:
    """None if it never holds. Else values for which it does: of its unknowns, and of `wanted`."""
    if condition is FALSE or not _is_possible(condition, seconds):
        return None
    return example(condition, seconds, wanted) if wanted else {}


def example(condition: Formula, seconds: float, wanted: Sequence[Formula]) -> Model | None:
    """`solve`, for a condition that is likely to hold."""
    return _example(condition, seconds, *wanted)


@lru_cache(maxsize=4096)
def _example(condition: Formula, seconds: float, *wanted: Formula) -> Model | None:
    asked = [*filter(_is_unknown, in_order([*wanted, condition])), *wanted]
    model = _check(_script(condition, asked, ()), seconds)
    if model is None:
        return None
    return {
        formula: _answer(model, f"a{index}", formula.bits) for index, formula in enumerate(asked)
    }


@lru_cache(maxsize=4096)
def _is_possible(condition: Formula, seconds: float) -> bool:
    if costly := [formula for formula in in_order([condition]) if is_costly(formula)]:
        with contextlib.suppress(OutOfTimeError):
            if (
                _check(_script(every([condition, *lemmas(costly)]), (), costly), seconds / 2)
                is None
            ):
                return False
    return _check(_script(condition, (), ()), seconds) is not None


def _is_unknown(formula: Formula) -> bool:
    return formula.kind in ("variable", "function")


def _script(condition: Formula, asked: Sequence[Formula], hidden: Sequence[Formula]) -> str:
    """SMT-LIB, in which each of `hidden` may have any value, and `a0` is the first of `asked`."""
    formulas = in_order([*asked, condition])
    names = {formula: f"t{index}" for index, formula in enumerate(formulas)}
    lines = list(dict.fromkeys(map(_declaration, filter(_is_unknown, formulas))))
    lines += [f"(declare-const {names[formula]} {_sort(formula)})" for formula in hidden]
    lines += [f"(declare-const a{index} {_sort(formula)})" for index, formula in enumerate(asked)]
    lets = [
        f"(let (({names[formula]} {formula.spelling.format(*map(names.get, formula.parts))}))"
        for formula in formulas
        if formula not in hidden
    ]
    answers = " ".join(f"(= a{index} {names[formula]})" for index, formula in enumerate(asked))
    claim = f"(and (= {names[condition]} #b1) {answers})"
    return "\n".join([*lines, "(assert", *lets, claim, ")" * (len(lets) + 1)])


def _sort(formula: Formula) -> str:
    return f"(_ BitVec {formula.bits})"


def _declaration(unknown: Formula) -> str:
    name = unknown.spelling.split("|")[1]
    return f"(declare-fun |{name}| ({' '.join(map(_sort, unknown.parts))}) {_sort(unknown)})"


def _check(script: str, seconds: float) -> Any:
    """z3's model, or None."""
    import z3

    if seconds_spent() > _WORK.deadline:
        raise OutOfTimeError("its cases took the solver too long")
    solver = _strategy("(fp." in script or "to_fp" in script).solver()
    solver.set(rlimit=min(max(int(seconds * _STEPS_A_SECOND), 1), _MOST_STEPS))
    solver.set(max_memory=(z3.Z3_get_estimated_alloc_size() >> 20) + _MOST_MEGABYTES)
    try:
        solver.from_string(script)
    except z3.Z3Exception:  # as when a width is itself unknown
        raise UnsupportedError("the solver cannot read the formula that it gives") from None
    answer = solver.check()
    _WORK.steps = solver.statistics().get_key_value("rlimit count")
    _WORK.questions += 1
    if answer == z3.unknown:
        raise OutOfTimeError(f"the solver gave no answer in {seconds:g} s")
    return solver.model() if answer == z3.sat else None


@cache
def _strategy(has_floats: bool) -> Any:
    """Straight to bits. z3's own choice of tactics takes longer to set up than most proofs do."""
    import z3

    if has_floats:
        return z3.Tactic("smt")
    steps = ("simplify", "propagate-values", "solve-eqs", "ackermannize_bv", "simplify")
    return z3.Then(*steps, "max-bv-sharing", "bit-blast", "aig", "sat")


def _answer(model: Any, name: str, bits: int) -> int:
    import z3

    return int(model.eval(z3.BitVec(name, bits), model_completion=True).as_long())
