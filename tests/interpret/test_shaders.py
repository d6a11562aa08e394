"""A shader that is selected rightly is equal, and one with a single wrong operand is not."""

from pathlib import Path

import pytest

from amdgpu_isel import parse, select
from amdgpu_isel.interpret import check

GOLDEN = Path(__file__).parents[1] / "golden" / "instruction-select"

# A golden input, its function and chip, and a change to the selected code.
MISTAKES = [
    ("interpolation", "floats", "gfx1030", "V_INTERP_P1_F32 %i, 2, 1", "V_INTERP_P1_F32 %i, 1, 2"),
    ("interpolation", "floats", "gfx1030", "V_INTERP_MOV_F32 2", "V_INTERP_MOV_F32 1"),
    ("interpolation", "floats", "gfx1030", "$m0 = COPY %m", "$m0 = S_MOV_B32 0"),
    ("interpolation", "halves", "stoney", "V_INTERP_MOV_F32 2", "V_INTERP_MOV_F32 0"),
    ("interpolation", "halves", "gfx1030", "2, 1, -1", "2, 1, 0"),
    ("parameters", "floats", "gfx1200", "P2_F32", "P10_F32"),
    ("parameters", "halves", "gfx1200", "P2_RTZ_F16", "P2_F16"),
    ("parameters", "halves", "gfx1100", "hi16", "lo16"),
    ("kills", "compare_unlike_llc", "tahiti", "V_CMP_NLT", "V_CMP_GE"),
    ("kills", "negated", "tahiti", "%c, -1", "%c, 0"),
    # What llc selects: it kills the lanes outside the branch too.
    ("kills", "negated_in_a_branch_unlike_llc", "tahiti", "%n, 0", "%c, -1"),
    ("uniform_copies", "negation_to_scalar_unlike_llc", "tahiti", "%n, $exec", "%n, %n"),
    ("exports", "export", "tahiti", "EXP_DONE", "EXP"),
    ("exports", "packed_export", "tahiti", "1, 5", "0, 5"),
]


@pytest.mark.parametrize(("file", "name", "chip", "right", "wrong"), MISTAKES)
def test_a_mistake_shows(file, name, chip, right, wrong):
    before = parse((GOLDEN / f"{file}.mir").read_text())[name]
    after = str(select(before, chip))
    assert right in after
    texts = after, after.replace(right, wrong)
    verdicts = [check(before, parse(text)[name], chip, trials=42).verdict for text in texts]
    assert verdicts == ["equal", "different"]
