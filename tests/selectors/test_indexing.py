import amdgpu_isel
from amdgpu_isel.interpret import check

WIDE_ELEMENTS = """
name: f
legalized: true
regBankSelected: true
body: |
  bb.0:
    %0:sgpr(<4 x s64>) = COPY $sgpr0_sgpr1_sgpr2_sgpr3_sgpr4_sgpr5_sgpr6_sgpr7
    %1:sgpr(s32) = COPY $sgpr8
    %2:sgpr(s64) = COPY $sgpr10_sgpr11
    %3:sgpr(s32) = G_CONSTANT i32 3
    %4:sgpr(s32) = G_AND %1, %3
    %5:sgpr(s64) = G_EXTRACT_VECTOR_ELT %0, %4
    %6:sgpr(<4 x s64>) = G_INSERT_VECTOR_ELT %0, %2, %4
    S_ENDPGM 0, implicit %5, implicit %6
"""


def test_the_index_of_a_wide_element_counts_two_registers():
    chip = amdgpu_isel.subtarget("gfx900")
    (before,) = amdgpu_isel.parse(WIDE_ELEMENTS)
    assert check(before, amdgpu_isel.select(before, chip), chip).verdict == "equal"
