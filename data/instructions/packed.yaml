# Packed arithmetic and dot products.
# index.yaml explains the notation.

defaults:
  unit: valu
  reads: mode exec
  flags: fp_exception
  cost: 1
  divergence: varies

profiles:
  like_v_dot2c_f32_bf16:
    forms:
      _e32: vdst = src0 src1:v32 src2@vdst
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst clamp omod
    kinds: {vdst: v32, src2: v32}
    by_family: src0 src1
    families:
      - {kinds: v2bf16 v2bf16, needs: dot13-insts, opcodes: V_DOT2C_F32_BF16}
      - kinds: v2f16 v2f16
        needs: dot5-insts
        by_form: {_e64: {unless: gfx10-insts}}
        opcodes: V_DOT2C_F32_F16

  like_v_dot2_bf16_bf16:
    needs: dot9-insts
    forms:
      "{,_fake16,_t16}_e64": >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {vdst: half}
    by_family: src0 src1 src2
    families:
      - {kinds: v2bf16 v2bf16 bf16, opcodes: V_DOT2_BF16_BF16}
      - {kinds: v2f16 v2f16 f16, opcodes: V_DOT2_F16_F16}

  like_v_dot4c_i32_i8:
    reads: exec
    flags: ""
    forms:
      _e32: vdst = src0 src1:v32 src2@vdst
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst clamp
    kinds: {vdst: v32, src0: i32, src1: i32, src2: v32}
    families:
      - {needs: dot4-insts, opcodes: V_DOT2C_I32_I16}
      - {needs: dot6-insts, by_form: {_e64: {unless: gfx10-insts}}, opcodes: V_DOT4C_I32_I8}
      - {needs: dot3-insts, opcodes: V_DOT8C_I32_I4}

  like_v_dot4_f32_bf8_bf8:
    needs: dot11-insts
    operands: vdst = src0 src1 src2_modifiers src2 neg_lo neg_hi
    kinds: {vdst: v32, src0: i32, src1: i32, src2: f32}
    opcodes: V_DOT4_F32_{BF8,FP8}_{BF8,FP8}

  like_v_dot4_i32_i8:
    reads: exec
    flags: ""
    operands: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp neg_lo neg_hi
    kinds: {vdst: v32, src0: i32, src1: i32, src2: i32}
    families:
      - {needs: dot1-insts, opcodes: V_DOT4_I32_I8 V_DOT8_I32_I4}
      - {needs: dot8-insts, opcodes: V_DOT4_I32_IU8 V_DOT8_I32_IU4}
      - {needs: dot7-insts, opcodes: V_DOT4_U32_U8 V_DOT8_U32_U4}

  like_v_pk_add_i16:
    reads: exec
    flags: ""
    operands: vdst = src0_modifiers src0 src1_modifiers src1 clamp op_sel op_sel_hi neg_lo neg_hi
    by_family: vdst src0 src1
    families:
      - kinds: v32 v2f16 v2f16
        reads: mode exec
        flags: fp_exception
        needs: vop3p
        opcodes: V_PK_{ADD,MAX,MIN,MUL}_F16
      - kinds: v64 v2f32 v2f32
        reads: mode exec
        flags: fp_exception
        needs: packed-fp32-ops
        opcodes: V_PK_{ADD,MUL}_F32
      - kinds: v32 v2i16 v2i16
        needs: vop3p
        opcodes: >-
          V_PK_MUL_LO_U16 V_PK_{ADD,ASHRREV,MAX,MIN,SUB}_I16 V_PK_{ADD,MAX,MIN,SUB}_U16
          V_PK_{LSHLREV,LSHRREV}_B16
      - kinds: v32 v2f16 v2f16
        needs: ieee-minimum-maximum-insts
        opcodes: V_PK_{MAXIMUM,MINIMUM}_F16
      - {kinds: v64 v2i32 v2i32, needs: gfx90a-insts, opcodes: V_PK_MOV_B32}

  like_v_pk_fmac_f16:
    needs: pk-fmac-f16-inst
    forms:
      _e32: vdst = src0 src1:v32
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp omod op_sel
    by_form: {_e64: {needs: gfx90a-insts}}
    kinds: {vdst: v32, src0: v2f16, src1: v2f16}
    opcodes: V_PK_FMAC_F16

  like_v_pk_fma_f16:
    operands: >-
      vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp op_sel op_sel_hi
      neg_lo neg_hi
    by_family: vdst src0 src1 src2
    families:
      - {kinds: v32 v2bf16 v2bf16 f32, needs: dot12-insts, opcodes: V_DOT2_F32_BF16}
      - {kinds: v32 v2f16 v2f16 f32, needs: dot10-insts, opcodes: V_DOT2_F32_F16}
      - kinds: v32 v2i16 v2i16 i32
        reads: exec
        flags: ""
        needs: dot2-insts
        opcodes: V_DOT2_I32_I16 V_DOT2_U32_U16
      - {kinds: v32 v2f16 v2f16 v2f16, needs: vop3p, opcodes: V_PK_FMA_F16}
      - kinds: v32 v2f16 v2f16 v2f16
        needs: minimum3-maximum3-pkf16
        opcodes: V_PK_{MAXIMUM3,MINIMUM3}_F16
      - {kinds: v64 v2f32 v2f32 v2f32, needs: packed-fp32-ops, opcodes: V_PK_FMA_F32}
      - kinds: v32 v2i16 v2i16 v2i16
        reads: exec
        flags: ""
        needs: vop3p
        opcodes: V_PK_MAD_{I16,U16}

  like_v_pk_add_bf16:
    needs: bf16-pk-insts
    operands: vdst = src0_modifiers src0 src1_modifiers src1 clamp op_sel op_sel_hi neg_lo neg_hi
    kinds: {vdst: v32, src0: v2bf16, src1: v2bf16}
    opcodes: V_PK_{ADD,MUL,MAX_NUM,MIN_NUM}_BF16

  like_v_pk_fma_bf16:
    operands: >-
      vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2
      clamp op_sel op_sel_hi neg_lo neg_hi
    kinds: {vdst: v32}
    by_family: src0 src1 src2
    families:
      - {kinds: v2bf16 v2bf16 v2bf16, needs: bf16-pk-insts, opcodes: V_PK_FMA_BF16}
      - {kinds: v2f16 v2f16 v2f16, needs: min3-max3-pkf16, opcodes: "V_PK_{MAX3,MIN3}_NUM_F16"}

  like_v_pk_add_max_i16:
    reads: exec
    flags: ""
    operands: >-
      vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp op_sel op_sel_hi
    kinds: {vdst: v32, src0: v2i16, src1: v2i16, src2: v2i16}
    families:
      - {needs: pk-add-min-max-insts, opcodes: "V_PK_ADD_{MAX,MIN}_{I16,U16}"}
      - {needs: packed-min3-max3, opcodes: "V_PK_{MAX3,MIN3}_{I16,U16}"}
