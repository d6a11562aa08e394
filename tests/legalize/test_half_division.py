"""One correction rounds every quotient of halves rightly, whatever the reciprocal's error."""

import numpy as np
import pytest

from amdgpu_isel import parse, select, subtarget
from amdgpu_isel.interpret import check

DIVISION = """name: f
body: |
  bb.0:
    %a:_(s32) = COPY $vgpr0
    %b:_(s32) = COPY $vgpr1
    %x:_(s16) = G_TRUNC %a
    %y:_(s16) = G_TRUNC %b
    %q:_(s16) = G_FDIV %x, %y
    %r:_(s32) = G_ZEXT %q
    $vgpr0 = COPY %r
"""


def single(number):
    return number.astype(np.float32).astype(np.float64)


@pytest.mark.parametrize("ulps", [-1, 0, 1])
def test_every_pair_of_fractions(ulps):
    x, y = np.meshgrid(*[np.arange(1024.0, 2048.0)] * 2)
    inverse = ((1 / y).astype(np.float32).view(np.int32) + ulps).view(np.float32).astype(np.float64)
    rough = single(x * inverse)
    quotient = single(rough + single(single(x - y * rough) * inverse))
    # A denormal result keeps fewer bits, so that a quotient can be a tie.
    for places in range(12):
        scale = 2.0**places
        assert (np.rint(quotient * scale) == np.rint(x / y * scale))[(x < y) | (places < 11)].all()


@pytest.mark.parametrize(
    ("cpu", "is_fused"), [("gfx1100", True), ("gfx906", True), ("fiji", False)]
)
def test_only_an_unfused_correction_is_repeated(cpu, is_fused):
    before, chip = parse(DIVISION)["f"], subtarget(cpu)
    after = select(before, chip)
    assert (str(0xFF800000 - 2**32) not in str(after)) == is_fused  # the second one's mask
    assert "MIXLO" not in str(after)
    assert check(before, after, chip).verdict == "equal"
