# Vector moves: between registers, between lanes, and with an index.
# index.yaml explains the notation.

defaults:
  unit: valu
  reads: m0 exec
  flags: side_effects
  cost: 1
  divergence: varies

profiles:
  like_v_accvgpr_mov_b32:
    reads: exec
    flags: ""
    operands: vdst = src0
    by_family: vdst src0
    families:
      - {kinds: a32 a32, needs: gfx90a-insts, opcodes: V_ACCVGPR_MOV_B32}
      - {kinds: v64 i64, cost: 2, flags: expands, opcodes: V_MOV_B64_PSEUDO}
      - {kinds: v32 v32, needs: permlane-64, opcodes: V_PERMLANE64_B32}
      - kinds: s32_xm0 vregorlds_32
        flags: convergent
        divergence: uniform
        opcodes: V_READFIRSTLANE_B32

  like_v_accvgpr_read_b32:
    reads: exec
    flags: ""
    needs: mai-insts
    forms:
      _e64: vdst = src0
    by_family: vdst src0
    families:
      - {kinds: v32 a32, opcodes: V_ACCVGPR_READ_B32}
      - {kinds: a32 i32_inline, opcodes: V_ACCVGPR_WRITE_B32}

  like_v_indirect_reg_read_gpr_idx_b32_v1:
    writes: m0
    flags: side_effects expands
    needs: vgpr-index-mode
    operands: vdst = src0 src1 src2
    kinds: {vdst: v32, src1: s_i32}
    by_family: src0
    families:
      - {kinds: v32, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V1}
      - {kinds: v320_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V10}
      - {kinds: v352_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V11}
      - {kinds: v384_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V12}
      - {kinds: v512_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V16}
      - {kinds: v64_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V2}
      - {kinds: v96_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V3}
      - {kinds: v1024_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V32}
      - {kinds: v128_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V4}
      - {kinds: v160_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V5}
      - {kinds: v192_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V6}
      - {kinds: v224_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V7}
      - {kinds: v256_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V8}
      - {kinds: v288_unaligned, opcodes: V_INDIRECT_REG_READ_GPR_IDX_B32_V9}

  like_v_indirect_reg_write_gpr_idx_b32_v1:
    writes: m0
    flags: side_effects expands
    needs: vgpr-index-mode
    operands: vdst = src0@vdst src1 src2 src3
    kinds: {src1: i32, src2: s_i32}
    by_family: vdst src0
    families:
      - {kinds: v32 v32, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V1}
      - {kinds: v320_unaligned v320_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V10}
      - {kinds: v352_unaligned v352_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V11}
      - {kinds: v384_unaligned v384_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V12}
      - {kinds: v512_unaligned v512_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V16}
      - {kinds: v64_unaligned v64_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V2}
      - {kinds: v96_unaligned v96_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V3}
      - {kinds: v1024_unaligned v1024_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V32}
      - {kinds: v128_unaligned v128_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V4}
      - {kinds: v160_unaligned v160_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V5}
      - {kinds: v192_unaligned v192_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V6}
      - {kinds: v224_unaligned v224_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V7}
      - {kinds: v256_unaligned v256_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V8}
      - {kinds: v288_unaligned v288_unaligned, opcodes: V_INDIRECT_REG_WRITE_GPR_IDX_B32_V9}

  like_v_indirect_reg_write_movrel_b32_v1:
    flags: side_effects expands
    needs: relative-moves
    operands: vdst = src0@vdst src1 src2
    kinds: {src1: i32}
    by_family: vdst src0
    families:
      - {kinds: v32 v32, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V1}
      - {kinds: v320_unaligned v320_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V10}
      - {kinds: v352_unaligned v352_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V11}
      - {kinds: v384_unaligned v384_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V12}
      - {kinds: v512_unaligned v512_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V16}
      - {kinds: v64_unaligned v64_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V2}
      - {kinds: v96_unaligned v96_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V3}
      - {kinds: v1024_unaligned v1024_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V32}
      - {kinds: v128_unaligned v128_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V4}
      - {kinds: v160_unaligned v160_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V5}
      - {kinds: v192_unaligned v192_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V6}
      - {kinds: v224_unaligned v224_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V7}
      - {kinds: v256_unaligned v256_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V8}
      - {kinds: v288_unaligned v288_unaligned, opcodes: V_INDIRECT_REG_WRITE_MOVREL_B32_V9}

  like_v_movreld_b32:
    flags: ""
    needs: relative-moves
    forms:
      _{e32,e64}: vdst src0
    kinds: {vdst: v32, src0: i32}
    opcodes: V_MOVRELD_B32

  like_v_movrels_b32:
    reads: exec
    flags: ""
    forms:
      _{e32,e64}: vdst = src0
    by_family: vdst src0
    families:
      - {kinds: v32 v32, reads: m0 exec, needs: relative-moves, opcodes: V_MOVRELS_B32}
      - {kinds: v32 i32, opcodes: V_MOV_B32}
      - {kinds: v64 i64, needs: vector-move-64, opcodes: V_MOV_B64}

  like_v_mov_b32_indirect_read:
    flags: ""
    forms:
      _read: vdst = src0
      _write: vdst src0
    needs: vgpr-index-mode
    kinds: {vdst: v32, src0: i32}
    opcodes: V_MOV_B32_indirect

  like_v_mov_b16:
    reads: exec
    flags: ""
    forms:
      _t16_e64: vdst = src0_modifiers src0 op_sel
    kinds: {vdst: half, src0: i16}
    opcodes: V_MOV_B16

  like_v_mov_b32_dpp:
    reads: exec
    flags: convergent
    needs: dpp
    operands: vdst = old@vdst src0 dpp_ctrl row_mask bank_mask bound_ctrl
    by_family: vdst src0
    families:
      - {kinds: v32 v32, opcodes: V_MOV_B32_dpp}
      - {kinds: v64 v64, cost: 2, flags: convergent expands, opcodes: V_MOV_B64_DPP_PSEUDO}

  like_v_mov_b32_dpp8_gfx10:
    reads: exec
    flags: convergent
    operands: vdst = old@vdst src0 dpp8 fi
    kinds: {vdst: v32, src0: v32}
    families:
      - {needs: dpp8, unless: gfx11-insts, opcodes: V_MOV_B32_dpp8_gfx10}
      - {needs: dpp8 gfx11-insts, unless: gfx12-insts, opcodes: V_MOV_B32_dpp8_gfx11}
      - {needs: dpp8 gfx12-insts, opcodes: V_MOV_B32_dpp8_gfx12}

  like_v_mov_b32_sdwa:
    reads: exec
    flags: ""
    needs: sdwa
    operands: vdst = src0_modifiers src0 clamp dst_sel dst_unused src0_sel
    kinds: {vdst: v32, src0: i32_inline}
    opcodes: V_MOV_B32_sdwa

  like_v_permlane16_b32:
    reads: exec
    flags: convergent
    needs: permlane-x16
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 vdst_in@vdst op_sel
    kinds: {vdst: v32, src0: v32, src1: s_i32, src2: s_i32}
    opcodes: V_{PERMLANE16,PERMLANEX16}_B32

  like_v_permlane16_swap_b32:
    reads: exec
    flags: convergent
    forms:
      _e32: vdst src0_out = vdst_in@vdst src0@src0_out
      _e64: vdst src0_out = vdst_in@vdst src0@src0_out fi bound_ctrl
    kinds: {vdst: v32, src0_out: v32, src0: v32}
    families:
      - {needs: permlane16-swap, opcodes: V_PERMLANE16_SWAP_B32}
      - {needs: permlane32-swap, opcodes: V_PERMLANE32_SWAP_B32}

  like_v_permlane16_var_b32:
    reads: exec
    flags: ""
    needs: permlane-var
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 vdst_in@vdst op_sel
    kinds: {vdst: v32, src0: v32, src1: v32}
    opcodes: V_{PERMLANE16,PERMLANEX16}_VAR_B32

  like_v_readlane_b32:
    divergence: uniform
    reads: ""
    flags: convergent
    operands: vdst = src0 src1
    kinds: {vdst: s32_xm0, src0: vregorlds_32, src1: s_i32_inline}
    opcodes: V_READLANE_B32

  like_v_set_inactive_b32:
    reads: exec
    flags: convergent
    operands: vdst = src0_modifiers src0 src1_modifiers src1 src2
    kinds: {vdst: v32, src0: i32, src1: i32, src2: mask_xexec}
    opcodes: V_SET_INACTIVE_B32

  like_v_writelane_b32:
    reads: ""
    flags: convergent
    operands: vdst = src0 src1 vdst_in@vdst
    kinds: {vdst: v32, src0: s_i32_inline, src1: s_i32_inline}
    opcodes: V_WRITELANE_B32

  like_v_permlane_bcast_b32:
    reads: exec
    flags: ""
    needs: permlane-groups
    forms:
      "_{BCAST,DOWN,UP,XOR}_B32_e64": vdst = src0 src1 src2
      _IDX_GEN_B32_e64: vdst = src0 src1
    kinds: {vdst: v32, src0: v32, src1: s_i32, src2: s_i32}
    opcodes: V_PERMLANE
