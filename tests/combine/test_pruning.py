"""Work on bits that nothing reads goes, and what is read keeps its value."""

import pytest

from amdgpu_isel.options import Options
from support.combine_runs import Run, body
from support.random_expressions import assert_keeps_its_value


@pytest.mark.parametrize(
    ("case", "gone"),
    [
        ("post s32: trunc[s16](add(and_(a, 0xFFFFF), b))", "G_AND"),
        ("post s32: mul_i24(sext_inreg(a, 24), b)", "G_SEXT_INREG"),
        ("post s32: shl(xor(or_(shl(a, 28), b), c), 4)", "G_OR"),
        ("post s32: and_(add(ashr(a, 4), b), 0xFFFF)", "G_ASHR"),
        ("post s64: trunc[s32](xor(select(p, a, b), c))", "(s64) = G_SELECT"),
        ("post s32: unmerge[s32](mad_i64_i32[s64](a, b, s64(0))[0])[1]", "MAD"),
        ("post gfx942: unmerge[s32](fma(av2s32, bv2s32, cv2s32))[1]", "s32>) = G_FMA"),
        ("banks s32: or_(and_(shl(a, 8), 255), b)", "G_SHL"),
    ],
)
def test_unread_work_goes(case, gone):
    run = Run(case)
    run.assert_sound()
    assert gone not in body(run.after)
    assert gone in body(Run(case, Options(like_llc=True)).after)


def test_a_promise_about_the_dropped_bits_goes_too():
    run = Run("post s32: shl.nuw(and_(a, 0x0FFFFFFF), 4)")
    run.assert_sound()
    assert "G_AND" not in body(run.after) and "nuw" not in body(run.after)


def test_a_value_is_computed_once():
    assert body(Run("post s32: add(a, 40), add(a, 40)").after).count("G_ADD") == 1


@pytest.mark.parametrize("seed", range(70))
def test_random_expressions_keep_their_value_through_all_passes(seed):
    assert_keeps_its_value(seed)
