"""KnownBits never rules out a result that its operands allow."""

import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel.analysis.bits import KnownBits
from amdgpu_isel.mir.operands import to_signed


def signed(operation):
    return lambda x, y, bits: operation(to_signed(x, bits), to_signed(y, bits))


def unsigned(operation):
    return lambda x, y, bits: operation(x, y)


OPERATIONS = {
    "add": unsigned(operator.add),
    "sub": unsigned(operator.sub),
    "mul": unsigned(operator.mul),
    "__and__": unsigned(operator.and_),
    "__or__": unsigned(operator.or_),
    "__xor__": unsigned(operator.xor),
    "umin": unsigned(min),
    "umax": unsigned(max),
    "smin": signed(min),
    "smax": signed(max),
    "umulh": lambda x, y, bits: x * y >> bits,
    "smulh": lambda x, y, bits: to_signed(x, bits) * to_signed(y, bits) >> bits,
    "shl": lambda x, y, bits: x << y if y < bits else None,
    "lshr": lambda x, y, bits: x >> y if y < bits else None,
    "ashr": lambda x, y, bits: to_signed(x, bits) >> y if y < bits else None,
}


@st.composite
def pairs(draw):
    bits = draw(st.integers(1, 5))
    masks = st.integers(0, (1 << bits) - 1)
    drawn = [(draw(masks), draw(masks)) for _ in range(2)]
    return [KnownBits(bits, ~value & known, value & known) for value, known in drawn]


def values(known):
    return [value for value in range(1 << known.bits) if known.allows(value)]


@pytest.mark.parametrize("name", OPERATIONS)
@settings(max_examples=60, derandomize=True, deadline=None)
@given(pairs())
def test_every_result_is_allowed(name, pair):
    left, right = pair
    known = getattr(left, name)(right)
    results = {OPERATIONS[name](x, y, left.bits) for x in values(left) for y in values(right)}
    results.discard(None)
    assert all(map(known.allows, results))
    if results and left.is_constant and right.is_constant:
        assert known.is_constant


@settings(max_examples=200, derandomize=True, deadline=None)
@given(pairs())
def test_bounds_are_tight_and_extensions_sound(pair):
    known = pair[0]
    numbers = [to_signed(value, known.bits) for value in values(known)]
    assert (known.min_value, known.max_value) == (min(values(known)), max(values(known)))
    assert (known.signed_min, known.signed_max) == (min(numbers), max(numbers))
    assert all(known.abs().allows(abs(number)) for number in numbers)
    assert all(map(known.sext(9).allows, numbers))
    assert all(map(known.zext(9).allows, values(known)))
