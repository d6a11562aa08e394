"""The two domains of numpy arrays: one marks undefined bits, and the other makes them arbitrary."""

from __future__ import annotations

import numpy as np

from amdgpu_isel.interpret.arithmetic import ArrayArithmetic
from amdgpu_isel.interpret.bounds import BoundedArithmetic
from amdgpu_isel.interpret.values import Value, blend, constant, piecewise, truth
from amdgpu_isel.semantics.domain import Domain, join, ones


class MarkingDomain(Domain[Value]):
    """For the reference, whose undefined bits are not compared.

    Poison is not told apart from a value of which every bit is undefined.
    """

    def __init__(self, *, lenient: bool = False) -> None:
        self.arithmetic = BoundedArithmetic() if lenient else ArrayArithmetic()

    def constant(self, bits: int, number: int) -> Value:
        return constant(bits, number)

    def undefined(self, bits: int) -> Value:
        return piecewise(lambda zero: Value(zero.bits, zero.data, (~zero).data), constant(bits, 0))

    def poison(self, value: Value, when: Value) -> Value:
        return value.undefined_in(when.data != 0)

    def unspecified(self, value: Value, when: Value) -> Value:
        return self.poison(value, when)

    def is_poison(self, value: Value) -> Value | None:
        return None if value.undefined is None else truth(value.undefined == ones(value.bits))

    def freeze(self, value: Value) -> Value:
        """The bits stay marked: they are fixed, but nobody can say at what."""
        return value


class ArbitraryDomain(MarkingDomain):
    """For the code under test. Undefined bits are random, so that relying on one shows."""

    is_reference = False

    def __init__(self, trials: int) -> None:
        super().__init__()
        self._trials = trials
        self._random = np.random.default_rng(0)

    def undefined(self, bits: int) -> Value:
        words = self._random.integers(0, 1 << 32, (-(-bits // 32), 1, self._trials), "u8")
        return join([Value(32, word) for word in words]).zext(bits)

    def poison(self, value: Value, when: Value) -> Value:
        if not np.count_nonzero(when.data):
            return value
        return blend(when.data != 0, self.undefined(value.bits), value)

    def assume(self, value: Value, broken: Value) -> Value:
        """llc keeps flags on operations that it widens, where they no longer hold. That shows as a
        difference once something relies on them."""
        return value
