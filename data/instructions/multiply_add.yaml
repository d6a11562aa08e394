# Vector multiply-add, fused and unfused.
# index.yaml explains the notation.

defaults:
  unit: valu
  reads: mode exec
  flags: fp_exception
  cost: 1
  divergence: varies

profiles:
  like_v_fmaak_f16:
    operands: vdst = src0 src1 imm
    by_family: vdst src0 src1
    families:
      - {kinds: v32 f16 v32, needs: gfx10-insts, unless: gfx11-insts, opcodes: V_FMAAK_F16}
      - {kinds: v32_lo128 vs32_lo128_f16 v32_lo128, needs: true16, opcodes: V_FMAAK_F16_fake16}
      - {kinds: v16_lo128 vs16_lo128 v16_lo128, needs: use-real-true16, opcodes: V_FMAAK_F16_t16}
      - {kinds: v32 f32 v32, needs: fma-literal, opcodes: V_FMAAK_F32}
      - {kinds: v32 f16 v32, flags: "", needs: mad-f16, opcodes: V_MADAK_F16}
      - {kinds: v32 f32 v32, flags: "", needs: mad-mac-f32-insts, opcodes: V_MADAK_F32}

  like_v_fmac_f16:
    needs: fmac-f16
    forms:
      _e32: vdst = src0 src1:v32 src2@vdst
      "{,_fake16}_e64": >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst clamp omod
      _t16_e64: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst clamp omod op_sel
    by_form: {_e32 _e64: {unless: true16}}
    kinds: {vdst: half, src0: f16, src1: f16, src2: half}
    opcodes: V_FMAC_F16

  like_v_fmac_f32:
    forms:
      _e32: vdst = src0 src1:v32 src2@vdst
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst clamp omod
    kinds: {vdst: v32, src2: v32}
    by_family: src0 src1
    families:
      - {kinds: f32 f32, needs: dl-insts, opcodes: V_FMAC_F32}
      - {kinds: f32 f32, needs: fmac-legacy, opcodes: V_FMAC_LEGACY_F32}
      - {kinds: f16 f16, needs: mad-f16, opcodes: V_MAC_F16}
      - {kinds: f32 f32, flags: "", needs: mad-mac-f32-insts, opcodes: V_MAC_F32}
      - {kinds: f32 f32, flags: "", needs: mac-legacy, opcodes: V_MAC_LEGACY_F32}

  like_v_fmac_f64:
    needs: fmacf64-inst
    cost: 4
    forms:
      _e32: vdst = src0 src1:v64 src2@vdst
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst clamp omod
    kinds: {vdst: v64, src0: f64, src1: f64, src2: v64}
    opcodes: V_FMAC_F64

  like_v_fmamk_f16:
    operands: vdst = src0 imm src1
    by_family: vdst src0 src1
    families:
      - {kinds: v32 f16 v32, needs: gfx10-insts, unless: gfx11-insts, opcodes: V_FMAMK_F16}
      - {kinds: v32 f16 v32, needs: mad-f16, opcodes: V_MADMK_F16}
      - {kinds: v32_lo128 vs32_lo128_f16 v32_lo128, needs: true16, opcodes: V_FMAMK_F16_fake16}
      - {kinds: v16_lo128 vs16_lo128 v16_lo128, needs: use-real-true16, opcodes: V_FMAMK_F16_t16}
      - {kinds: v32 f32 v32, needs: fma-literal, opcodes: V_FMAMK_F32}
      - {kinds: v32 f32 v32, needs: mad-mac-f32-insts, opcodes: V_MADMK_F32}

  like_v_fma_f16_gfx9:
    needs: vop3-op-sel
    forms:
      "{,_fake16,_t16}_e64": >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {vdst: half, src0: f16, src1: f16, src2: f16}
    opcodes: V_FMA_F16_gfx9

  like_v_fma_mixhi_f16:
    operands: >-
      vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp vdst_in@vdst op_sel
      op_sel_hi
    kinds: {vdst: v32, src0: f16_inline, src1: f16_inline, src2: f16_inline}
    families:
      - {needs: fma-mix-insts, opcodes: "V_FMA_{MIXHI,MIXLO}_F16"}
      - {flags: "", needs: mad-mix-insts, opcodes: "V_MAD_{MIXHI,MIXLO}_F16"}

  like_v_fma_mix_f16_t16:
    operands: >-
      vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp op_sel op_sel_hi
    kinds: {src0: f16_inline, src1: f16_inline, src2: f16_inline}
    by_family: vdst
    families:
      - {kinds: v16, needs: use-real-true16 fma-mix-insts, opcodes: V_FMA_MIX_F16_t16}
      - {kinds: v32, needs: fma-mix-insts, opcodes: V_FMA_MIX_F32}
      - {kinds: v32, flags: "", needs: mad-mix-insts, opcodes: V_MAD_MIX_F32}

  like_v_mad_f16_gfx9:
    needs: gfx90a-insts
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod op_sel
    kinds: {vdst: v32, src0: f16, src1: f16, src2: f16}
    opcodes: V_MAD_F16_gfx9

  like_v_mad_f32:
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod
    by_family: vdst src0 src1 src2
    families:
      - {kinds: v32 f16 f16 f16, needs: 16-bit-insts, unless: gfx10-insts, opcodes: V_FMA_F16}
      - {kinds: v32 f16 f16 f16, needs: mad-f16, opcodes: V_MAD_F16}
      - {kinds: v32 f32 f32 f32, opcodes: V_FMA_F32}
      - {kinds: v64 f64 f64 f64, cost: 4, opcodes: V_FMA_F64}
      - {kinds: v32 f32 f32 f32, flags: "", needs: fma-legacy, opcodes: V_FMA_LEGACY_F32}
      - kinds: v32 f32 f32 f32
        flags: ""
        needs: mad-mac-f32-insts
        opcodes: V_MAD_F32 V_MAD_LEGACY_F32

  like_v_mad_i16:
    reads: exec
    flags: ""
    forms:
      _e64: vdst = src0 src1 src2 clamp
    kinds: {vdst: v32}
    by_family: src0 src1 src2
    families:
      - {kinds: i16 i16 i16, needs: 16-bit-insts, unless: gfx10-insts, opcodes: "V_MAD_{I16,U16}"}
      - {kinds: i32 i32 i32, opcodes: V_MAD_I32_I24 V_MAD_U32_U24}

  like_v_mad_i16_gfx9:
    reads: exec
    flags: ""
    forms:
      "{,_fake16,_t16}_e64": >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {src0: i16, src1: i16}
    by_family: vdst src2
    families:
      - {kinds: half i16, needs: mad-16-op-sel, opcodes: "V_MAD_{I16,U16}_gfx9"}
      - {kinds: v32 i32, needs: gfx9-insts, opcodes: V_MAD_I32_I16 V_MAD_U32_U16}

  like_v_mad_i64_i32:
    reads: exec
    flags: ""
    needs: mad-u64-u32
    cost: 4
    forms:
      _e64: vdst sdst = src0 src1 src2 clamp
    kinds: {vdst: v64, sdst: mask, src0: i32, src1: i32, src2: i64}
    families:
      - {opcodes: V_MAD_I64_I32 V_MAD_U64_U32}
      - {early_clobber: vdst, opcodes: V_MAD_I64_I32_gfx11 V_MAD_U64_U32_gfx11}

  like_v_mad_u32:
    reads: exec
    flags: ""
    needs: mad-u32-inst
    cost: 4
    forms:
      _e64: vdst = src0 src1 src2
    kinds: {vdst: v32, src0: i32, src1: i32, src2: i32}
    opcodes: V_MAD_U32

  like_v_mad_nc_u64_u32:
    reads: exec
    flags: ""
    needs: vector-arithmetic-64
    cost: 4
    forms:
      _e64: vdst = src0 src1 src2 clamp
    kinds: {vdst: v64, src0: i32, src1: i32, src2: i64}
    opcodes: V_MAD_NC_I64_I32 V_MAD_NC_U64_U32

  like_v_fmaak_f64:
    needs: 64-bit-literals
    cost: 4
    operands: vdst = src0 src1 imm
    kinds: {vdst: v64, src0: f64, src1: v64}
    opcodes: V_FMAAK_F64

  like_v_fmamk_f64:
    needs: 64-bit-literals
    cost: 4
    operands: vdst = src0 imm src1
    kinds: {vdst: v64, src0: f64, src1: v64_unaligned}
    opcodes: V_FMAMK_F64

  like_v_fma_mix_f32_bf16:
    needs: fma-mix-bf16-insts
    forms:
      _MIX_F32_BF16: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp op_sel op_sel_hi
      "_{MIXHI,MIXLO}_BF16": >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp vdst_in@vdst
        op_sel op_sel_hi
    kinds: {vdst: v32, src0: bf16_inline, src1: bf16_inline, src2: bf16_inline}
    opcodes: V_FMA
