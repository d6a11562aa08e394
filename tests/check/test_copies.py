"""Copies between classes that do not fit."""

import pytest

import amdgpu_isel

PRODUCT = """
name: f
legalized: true
regBankSelected: true
body: |
  bb.0:
    %0:vgpr(s32) = COPY $vgpr0
    %1:vgpr(s64) = COPY $vgpr2_vgpr3
    %2:vgpr(s64), %3:vreg_64 = G_AMDGPU_MAD_U64_U32 %0, %0, %1
    S_ENDPGM 0, implicit %2
"""


@pytest.mark.parametrize("chip", ["gfx900", "gfx1200"])
def test_a_spare_carry_may_have_the_class_that_llc_gives_it(chip):
    assert "V_MAD_U64_U32" in str(amdgpu_isel.select(amdgpu_isel.parse(PRODUCT), chip))
