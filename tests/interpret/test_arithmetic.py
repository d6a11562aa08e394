"""The interpreter's numbers, against Python's integers and fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amdgpu_isel.interpret import arithmetic
from amdgpu_isel.interpret.values import Value, constant
from amdgpu_isel.mir.operands import to_signed
from amdgpu_isel.semantics import integers
from amdgpu_isel.semantics.domain import join, ones

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
widths = st.sampled_from([1, 8, 24, 32, 33, 64, 65, 96, 128])
patterns = st.one_of(st.integers(-3, 130), st.integers(0, ones(128)))

REFERENCES = {
    "add": (Value.__add__, lambda a, b, n: a + b),
    "sub": (Value.__sub__, lambda a, b, n: a - b),
    "mul": (Value.__mul__, lambda a, b, n: a * b),
    "shl": (Value.__lshift__, lambda a, b, n: a << min(b, n)),
    "ashr": (Value.ashr, lambda a, b, n: to_signed(a, n) >> min(b, n)),
    "smin": (integers.smin, lambda a, b, n: min(to_signed(a, n), to_signed(b, n))),
    "uaddsat": (integers.uaddsat, lambda a, b, n: min(a + b, ones(n))),
    "ssubsat": (
        integers.ssubsat,
        lambda a, b, n: max(-1 << n - 1, min(to_signed(a, n) - to_signed(b, n), ones(n - 1))),
    ),
    "smulh": (
        lambda a, b: integers.high_product(integers.sext, a, b),
        lambda a, b, n: to_signed(a, n) * to_signed(b, n) >> n,
    ),
    "sdiv": (
        lambda a, b: integers.sdivrem(a, b | 1)[0],
        lambda a, b, n: math.trunc(Fraction(to_signed(a, n), to_signed(b | 1, n))),
    ),
    "rotl": (
        lambda a, b: integers.funnel_left(a, a, b),
        lambda a, b, n: a << b % n | a >> n - b % n,
    ),
    "ctlz": (lambda a, _: integers.leading_zeros(a), lambda a, _, n: n - a.bit_length()),
}


@pytest.mark.parametrize("name", REFERENCES)
@quick
@given(bits=widths, a=patterns, b=patterns)
def test_integers_of_any_width(name, bits, a, b):
    ours, reference = REFERENCES[name]
    a, b = a & ones(bits), b & ones(bits)
    with np.errstate(all="ignore"):
        result = ours(constant(bits, a), constant(bits, b))
    assert result.data.item() == reference(a, b, bits) & ones(result.bits)


@pytest.mark.parametrize("name", [*REFERENCES])
@quick
@given(a=patterns, b=patterns, mask=st.integers(1, 255), noise=st.integers(0, 255))
def test_defined_bits_do_not_depend_on_undefined_ones(name, a, b, mask, noise):
    operation = REFERENCES[name][0]
    marked = Value(8, constant(8, a).data, constant(8, mask).data)
    result = operation(marked, constant(8, b))
    other = operation(constant(8, a ^ noise & mask), constant(8, b))
    undefined = 0 if result.undefined is None else result.undefined.item()
    assert (result.data.item() ^ other.data.item()) & ~undefined == 0


@quick
@given(parts=st.lists(st.tuples(widths, patterns), min_size=1, max_size=4), data=st.data())
def test_fields_of_joined_values(parts, data):
    whole, number, bits = join([constant(*part) for part in parts]), 0, 0
    for width, pattern in parts:
        number, bits = number | (pattern & ones(width)) << bits, bits + width
    offset = data.draw(st.integers(0, bits - 1))
    width = data.draw(st.integers(1, bits - offset))
    assert whole.field(offset, width).data.item() == number >> offset & ones(width)


@pytest.mark.parametrize(("bits", "dtype"), [(16, np.float16), (32, np.float32), (64, np.float64)])
def test_fused_multiply_add_rounds_once(bits, dtype):
    random = np.random.default_rng(bits)
    a, b, c = random.normal(size=(3, 300)).astype(dtype)
    c[::2] = -(a * b)[::2]  # all that is left is the product's rounding error
    results = arithmetic.fused(*(x.astype(np.float64) for x in (a, b, c)), bits).astype(dtype)
    for x, y, z, result in zip(a.tolist(), b.tolist(), c.tolist(), results, strict=True):
        exact = Fraction(x) * Fraction(y) + Fraction(z)
        neighbours = [np.nextafter(result, dtype(side)) for side in (-np.inf, np.inf)]
        errors = [abs(Fraction(float(value)) - exact) for value in (result, *neighbours)]
        assert errors[0] == min(errors)
