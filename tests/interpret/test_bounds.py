"""Whatever is chosen within the operands' intervals, the result lies within its own."""

import numpy as np
import pytest

from amdgpu_isel.interpret.arithmetic import ArrayArithmetic, patterns
from amdgpu_isel.interpret.bounds import BoundedArithmetic, judge
from amdgpu_isel.interpret.values import Value, bounds_of
from amdgpu_isel.semantics.domain import EXACT_OPERATIONS, NAMED_FUNCTIONS

EXACT, BOUNDED = ArrayArithmetic(), BoundedArithmetic()
SHAPE = (1, 3000)
BINARY = (
    "add",
    "subtract",
    "multiply",
    "divide",
    "remainder",
    "pow",
    "atan2",
    "minimum",
    "maximum",
)


def uncertain(random, bits):
    """A value with bounds, and one of the values that it stands for."""
    special = random.choice([0.0, -0.0, 1, -1, 2, np.inf, -np.inf, np.nan, 1e-7, 1e-40], SHAPE)
    first = np.where(random.random(SHAPE) < 0.3, special, random.normal(0, 3, SHAPE))
    gap = random.normal(size=SHAPE) * random.choice([0, 1e-6, 1e-2, 3], SHAPE)
    share = random.choice([0, 0.3, 0.5, 1], SHAPE)
    a, b, between = (Value(bits, patterns(first + gap * t, bits)) for t in (0, 1, share))
    return BOUNDED.either(a, b), between


def assert_holds(bounded, chosen):
    mask = 0 if bounded.undefined is None else bounded.undefined
    assert not ((bounded.data ^ chosen.data) & ~np.uint64(mask)).any()
    assert np.count_nonzero(mask == 0) > 100
    if bounded.bounded_bits:
        assert not judge(chosen.data, *bounds_of(bounded), bounded.bits)[1].any()


@pytest.mark.parametrize("bits", [16, 32, 64])
@np.errstate(all="ignore")
def test_bounds_hold(bits):
    random = np.random.default_rng(bits)
    for name in (*EXACT_OPERATIONS, *NAMED_FUNCTIONS):
        count = 3 if name == "fma" else 2 if name.removesuffix("_number") in BINARY else 1
        loose, chosen = zip(*(uncertain(random, bits) for _ in range(count)), strict=True)
        assert_holds(BOUNDED.compute(name, *loose), EXACT.compute(name, *chosen))
    (x, a), (y, b) = uncertain(random, bits), uncertain(random, bits)
    for operation in (
        lambda floats, p, q: floats.compare("olt", p, q),
        lambda floats, p, q: floats.compare("une", p, q),
        lambda floats, p, _: floats.to_integer(p, 32, signed=True)[0],
        lambda floats, p, _: floats.convert(p, 16, towards_zero=True),
        lambda floats, p, q: floats.compute("add", p.with_sign_cleared(), q.with_sign_flipped()),
    ):
        assert_holds(operation(BOUNDED, x, y), operation(EXACT, a, b))
