# The encodings that llc's later passes give a vector instruction. Selection emits none of them.
# Each row is made from that of the `_e64` form, by mir/encodings.py.
#
#   drops     Operands that the encoding has no room for.
#   adds      Those that it has at its end.
#   needs     The features of the chips that have it.

# A lane mask is VCC here and in `sdwa` and `dpp`, except for the result of an SDWA comparison.
e32:
  drops: src0_modifiers src1_modifiers src2_modifiers clamp omod op_sel byte_sel

# Every source has modifiers and a selection. Only a float result has `omod`.
sdwa:
  needs: sdwa
  drops: src2_modifiers clamp omod op_sel
  adds: clamp omod dst_sel dst_unused src0_sel src1_sel
  integer_results: >-
    V_CVT_{I32,U32}_F32 V_CVT_{FLR,RPI}_I32_F32 V_CVT{,_NORM}_{I16,U16}_F16 V_FREXP_EXP_I16_F16

# `old` comes first, unless the result is a mask or is tied to a source.
dpp:
  needs: dpp
  drops: src2_modifiers clamp omod op_sel
  adds: dpp_ctrl row_mask bank_mask bound_ctrl

e64_dpp:
  needs: dpp gfx11-insts
  adds: dpp_ctrl row_mask bank_mask bound_ctrl

# V_CMPX: a comparison whose only result is EXEC.
nosdst:
  needs: no-sdst-cmpx
  drops: sdst

# A `threeaddr` matrix product is the `twoaddr` one, with the addend not tied to the result.

# V_DUAL: two instructions, with their results and then their sources side by side.
# In the `_e96` form each is an `_e64` form less `wide_drops`, and a truth table has two sources.
dual:
  needs: vopd
  wide_drops: clamp omod op_sel
