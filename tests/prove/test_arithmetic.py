"""The floats that the prover computes on bits, against the solver's own theory."""

import pytest

from amdgpu_isel.prove import formulas
from amdgpu_isel.prove.arithmetic import rounded
from amdgpu_isel.prove.solver import can_hold

pytest.importorskip("z3")

MODES = {"trunc": "RTZ", "floor": "RTN", "ceil": "RTP", "roundeven": "RNE", "round": "RNA"}


@pytest.mark.parametrize("name", MODES)
def test_every_half_rounds_to_the_whole_number_that_ieee_754_gives(name):
    a = formulas.variable("a", 16)
    theirs = f"(fp.roundToIntegral {MODES[name]} ((_ to_fp 5 11) {{0}}))"
    differs = f"(ite (= {theirs} ((_ to_fp 5 11) {{1}})) #b0 #b1)"
    assert not can_hold(formulas.node("float", differs, 1, a, rounded(name, a)), 20)
    assert can_hold(formulas.node("float", differs, 1, a, a), 20)
