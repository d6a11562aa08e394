# CDNA's matrix multiplication: MFMA and SMFMAC.
# index.yaml explains the notation.

defaults:
  unit: valu
  reads: mode exec
  flags: convergent
  cost: 1
  divergence: varies

profiles:
  like_v_mfma_f32_16x16x128_f8f6f4_f4_f4:
    needs: gfx950-insts
    cost: 8
    forms:
      "{,_vgprcd}_e64": vdst = src0 src1 src2 cbsz blgp
    kinds: {vdst: a128, src2: a128_f32_inline}
    by_family: src0 src1
    families:
      - {kinds: av128 av128, opcodes: V_MFMA_F32_16X16X128_F8F6F4_f4_f4}
      - {kinds: av128 av192, opcodes: V_MFMA_F32_16X16X128_F8F6F4_f4_f6}
      - {kinds: av128 av256, opcodes: V_MFMA_F32_16X16X128_F8F6F4_f4_f8}
      - {kinds: av192 av128, opcodes: V_MFMA_F32_16X16X128_F8F6F4_f6_f4}
      - {kinds: av192 av192, opcodes: V_MFMA_F32_16X16X128_F8F6F4_f6_f6}
      - {kinds: av192 av256, opcodes: V_MFMA_F32_16X16X128_F8F6F4_f6_f8}
      - {kinds: av256 av128, opcodes: V_MFMA_F32_16X16X128_F8F6F4_f8_f4}
      - {kinds: av256 av192, opcodes: V_MFMA_F32_16X16X128_F8F6F4_f8_f6}
      - {kinds: av256 av256, opcodes: V_MFMA_F32_16X16X128_F8F6F4_f8_f8}

  like_v_mfma_f32_16x16x4f16:
    forms:
      "{,_vgprcd}_e64":
        operands: vdst = src0 src1 src2 cbsz abid blgp
        early_clobber: vdst
      _mac{,_vgprcd}_e64: vdst = src0 src1 src2@vdst cbsz abid blgp
    by_family: vdst src0 src1 src2
    families:
      - kinds: a512 av32 av32 a512_f32_inline
        needs: mai-insts
        cost: 8
        opcodes: V_MFMA_F32_16X16X1F32
      - kinds: a512 av32 av32 a512_f32_inline
        needs: mai-insts
        cost: 16
        opcodes: V_MFMA_F32_32X32X2F32
      - kinds: a512 av32 av32 a512_i32_inline
        needs: mai-insts
        unless: gfx940-insts
        cost: 8
        opcodes: V_MFMA_F32_16X16X2BF16
      - kinds: a512 av32 av32 a512_i32_inline
        needs: mai-insts
        unless: gfx940-insts
        cost: 16
        opcodes: V_MFMA_F32_32X32X4BF16 V_MFMA_I32_32X32X8I8
      - kinds: a512 av32 av32 a512_i32_inline
        needs: mai-insts
        cost: 8
        opcodes: V_MFMA_I32_16X16X4I8
      - kinds: a512 av64 av64 a512_i32_inline
        needs: fp8-insts
        cost: 8
        opcodes: V_MFMA_F32_32X32X16_{BF8,FP8}_{BF8,FP8}
      - kinds: a512 av64 av64 a512_i32_inline
        needs: gfx90a-insts
        cost: 8
        opcodes: V_MFMA_F32_{16X16X4BF16,32X32X8BF16}_1K
      - kinds: a512 av64 av64 a512_i32_inline
        needs: mai-insts
        cost: 8
        opcodes: V_MFMA_F32_{16X16X4F16,32X32X8F16}
      - kinds: a512 av64 av64 a512_i32_inline
        needs: xf32-insts
        cost: 8
        opcodes: V_MFMA_F32_32X32X4XF32
      - kinds: a512 av64 av64 a512_i32_inline
        needs: gfx940-insts
        cost: 8
        opcodes: V_MFMA_I32_32X32X16I8
      - kinds: a512 av128 av128 a512_f32_inline
        needs: gfx950-insts
        cost: 8
        opcodes: V_MFMA_F32_32X32X16_{BF16,F16}
      - kinds: a1024 av32 av32 a1024_f32_inline
        needs: mai-insts
        cost: 16
        opcodes: V_MFMA_F32_32X32X1F32
      - kinds: a1024 av32 av32 a1024_i32_inline
        needs: mai-insts
        unless: gfx940-insts
        cost: 16
        opcodes: V_MFMA_F32_32X32X2BF16
      - kinds: a1024 av32 av32 a1024_i32_inline
        needs: mai-insts
        cost: 16
        opcodes: V_MFMA_I32_32X32X4I8
      - kinds: a1024 av64 av64 a1024_i32_inline
        needs: gfx90a-insts
        cost: 16
        opcodes: V_MFMA_F32_32X32X4BF16_1K
      - kinds: a1024 av64 av64 a1024_i32_inline
        needs: mai-insts
        cost: 16
        opcodes: V_MFMA_F32_32X32X4F16
      - kinds: a256 av64 av64 a256_f64_inline
        needs: gfx90a-insts
        cost: 8
        opcodes: V_MFMA_F64_16X16X4F64
      - kinds: a512 av128 av128 a512_i32_inline
        needs: gfx950-insts
        cost: 8
        opcodes: V_MFMA_I32_32X32X32_I8

  like_v_mfma_f32_32x32x64_f8f6f4_f4_f4:
    needs: gfx950-insts
    cost: 16
    forms:
      "{,_vgprcd}_e64":
        operands: vdst = src0 src1 src2 cbsz blgp
        early_clobber: vdst
      _mac{,_vgprcd}_e64: vdst = src0 src1 src2@vdst cbsz blgp
    kinds: {vdst: a512, src2: a512_f32_inline}
    by_family: src0 src1
    families:
      - {kinds: av128 av128, opcodes: V_MFMA_F32_32X32X64_F8F6F4_f4_f4}
      - {kinds: av128 av192, opcodes: V_MFMA_F32_32X32X64_F8F6F4_f4_f6}
      - {kinds: av128 av256, opcodes: V_MFMA_F32_32X32X64_F8F6F4_f4_f8}
      - {kinds: av192 av128, opcodes: V_MFMA_F32_32X32X64_F8F6F4_f6_f4}
      - {kinds: av192 av192, opcodes: V_MFMA_F32_32X32X64_F8F6F4_f6_f6}
      - {kinds: av192 av256, opcodes: V_MFMA_F32_32X32X64_F8F6F4_f6_f8}
      - {kinds: av256 av128, opcodes: V_MFMA_F32_32X32X64_F8F6F4_f8_f4}
      - {kinds: av256 av192, opcodes: V_MFMA_F32_32X32X64_F8F6F4_f8_f6}
      - {kinds: av256 av256, opcodes: V_MFMA_F32_32X32X64_F8F6F4_f8_f8}

  like_v_mfma_f32_4x4x4f16:
    forms:
      "{,_vgprcd}_e64": vdst = src0 src1 src2 cbsz abid blgp
    by_family: vdst src0 src1 src2
    families:
      - kinds: a128 av64 av64 a128_i32_inline
        needs: fp8-insts
        cost: 4
        opcodes: V_MFMA_F32_16X16X32_{BF8,FP8}_{BF8,FP8}
      - kinds: a128 av64 av64 a128_i32_inline
        needs: gfx90a-insts
        cost: 2
        opcodes: V_MFMA_F32_4X4X4BF16_1K
      - kinds: a128 av64 av64 a128_i32_inline
        needs: gfx90a-insts
        cost: 4
        opcodes: V_MFMA_F32_16X16X16BF16_1K
      - kinds: a128 av64 av64 a128_i32_inline
        needs: mai-insts
        cost: 2
        opcodes: V_MFMA_F32_4X4X4F16
      - kinds: a128 av64 av64 a128_i32_inline
        needs: xf32-insts
        cost: 4
        opcodes: V_MFMA_F32_16X16X8XF32
      - kinds: a128 av64 av64 a128_i32_inline
        needs: mai-insts
        cost: 4
        opcodes: V_MFMA_F32_16X16X16F16
      - kinds: a128 av64 av64 a128_i32_inline
        needs: gfx940-insts
        cost: 4
        opcodes: V_MFMA_I32_16X16X32I8
      - kinds: a128 av128 av128 a128_f32_inline
        needs: gfx950-insts
        cost: 4
        opcodes: V_MFMA_F32_16X16X32_{BF16,F16} V_MFMA_I32_16X16X64_I8
      - kinds: a128 av32 av32 a128_f32_inline
        needs: mai-insts
        cost: 2
        opcodes: V_MFMA_F32_4X4X1F32
      - kinds: a128 av32 av32 a128_f32_inline
        needs: mai-insts
        cost: 8
        opcodes: V_MFMA_F32_16X16X4F32
      - kinds: a128 av32 av32 a128_i32_inline
        needs: mai-insts
        unless: gfx940-insts
        cost: 2
        opcodes: V_MFMA_F32_4X4X2BF16
      - kinds: a128 av32 av32 a128_i32_inline
        needs: mai-insts
        unless: gfx940-insts
        cost: 8
        opcodes: V_MFMA_F32_16X16X8BF16 V_MFMA_I32_16X16X16I8
      - kinds: a128 av32 av32 a128_i32_inline
        needs: mai-insts
        cost: 2
        opcodes: V_MFMA_I32_4X4X4I8
      - kinds: a64 av64 av64 a64_f64_inline
        needs: gfx90a-insts
        cost: 4
        opcodes: V_MFMA_F64_4X4X4F64

  like_v_mfma_ld_scale_b32:
    reads: exec
    flags: ""
    needs: gfx950-insts
    operands: src0_modifiers src0 src1_modifiers src1 op_sel op_sel_hi
    kinds: {src0: i32, src1: i32}
    opcodes: V_MFMA_LD_SCALE_B32

  like_v_mfma_scale_f32_16x16x128_f8f6f4_f4_f4:
    flags: fp_exception
    needs: gfx950-insts
    cost: 8
    forms:
      "{,_vgprcd}_e64": >-
        vdst = src0 src1 src2 cbsz blgp scale_src0 scale_src1 src0_modifiers src1_modifiers
    kinds: {vdst: a128, src2: a128_f32_inline, scale_src0: v32, scale_src1: v32}
    by_family: src0 src1
    families:
      - {kinds: av128 av128, opcodes: V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f4}
      - {kinds: av128 av192, opcodes: V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f6}
      - {kinds: av128 av256, opcodes: V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f8}
      - {kinds: av192 av128, opcodes: V_MFMA_SCALE_F32_16X16X128_F8F6F4_f6_f4}
      - {kinds: av192 av192, opcodes: V_MFMA_SCALE_F32_16X16X128_F8F6F4_f6_f6}
      - {kinds: av192 av256, opcodes: V_MFMA_SCALE_F32_16X16X128_F8F6F4_f6_f8}
      - {kinds: av256 av128, opcodes: V_MFMA_SCALE_F32_16X16X128_F8F6F4_f8_f4}
      - {kinds: av256 av192, opcodes: V_MFMA_SCALE_F32_16X16X128_F8F6F4_f8_f6}
      - {kinds: av256 av256, opcodes: V_MFMA_SCALE_F32_16X16X128_F8F6F4_f8_f8}

  like_v_mfma_scale_f32_32x32x64_f8f6f4_f4_f4:
    flags: fp_exception
    needs: gfx950-insts
    cost: 16
    forms:
      "{,_vgprcd}_e64": >-
        vdst = src0 src1 src2 cbsz blgp scale_src0 scale_src1 src0_modifiers src1_modifiers
      _mac{,_vgprcd}_e64: >-
        vdst = src0 src1 src2@vdst cbsz blgp scale_src0 scale_src1 src0_modifiers src1_modifiers
    kinds: {vdst: a512, src2: a512_f32_inline, scale_src0: v32, scale_src1: v32}
    by_family: src0 src1
    families:
      - {kinds: av128 av128, opcodes: V_MFMA_SCALE_F32_32X32X64_F8F6F4_f4_f4}
      - {kinds: av128 av192, opcodes: V_MFMA_SCALE_F32_32X32X64_F8F6F4_f4_f6}
      - {kinds: av128 av256, opcodes: V_MFMA_SCALE_F32_32X32X64_F8F6F4_f4_f8}
      - {kinds: av192 av128, opcodes: V_MFMA_SCALE_F32_32X32X64_F8F6F4_f6_f4}
      - {kinds: av192 av192, opcodes: V_MFMA_SCALE_F32_32X32X64_F8F6F4_f6_f6}
      - {kinds: av192 av256, opcodes: V_MFMA_SCALE_F32_32X32X64_F8F6F4_f6_f8}
      - {kinds: av256 av128, opcodes: V_MFMA_SCALE_F32_32X32X64_F8F6F4_f8_f4}
      - {kinds: av256 av192, opcodes: V_MFMA_SCALE_F32_32X32X64_F8F6F4_f8_f6}
      - {kinds: av256 av256, opcodes: V_MFMA_SCALE_F32_32X32X64_F8F6F4_f8_f8}

  like_v_smfmac_f32_16x16x64_f16:
    forms:
      _e64: vdst = src0 src1 idx cbsz abid src2@vdst
    kinds: {idx: v32}
    by_family: vdst src0 src1 src2
    families:
      - kinds: av128_align2 av128_align2 av256_align2 av128_align2
        needs: gfx950-insts
        cost: 4
        opcodes: >-
          V_SMFMAC_F32_16X16X128_{BF8,FP8}_{BF8,FP8} V_SMFMAC_F32_16X16X64_{BF16,F16}
          V_SMFMAC_I32_16X16X128_I8
      - kinds: av128_align2 av64_align2 av128_align2 av128_align2
        needs: gfx940-insts
        cost: 4
        opcodes: V_SMFMAC_F32_16X16X32_{BF16,F16} V_SMFMAC_I32_16X16X64_I8
      - kinds: av128_align2 av64_align2 av128_align2 av128_align2
        needs: fp8-insts
        cost: 4
        opcodes: V_SMFMAC_F32_16X16X64_{BF8,FP8}_{BF8,FP8}
      - kinds: av512_align2 av64_align2 av128_align2 av512_align2
        needs: gfx940-insts
        cost: 8
        opcodes: V_SMFMAC_F32_32X32X16_{BF16,F16} V_SMFMAC_I32_32X32X32_I8
      - kinds: av512_align2 av64_align2 av128_align2 av512_align2
        needs: fp8-insts
        cost: 8
        opcodes: V_SMFMAC_F32_32X32X32_{BF8,FP8}_{BF8,FP8}
      - kinds: av512_align2 av128_align2 av256_align2 av512_align2
        needs: gfx950-insts
        cost: 8
        opcodes: >-
          V_SMFMAC_F32_32X32X32_{BF16,F16} V_SMFMAC_F32_32X32X64_{BF8,FP8}_{BF8,FP8}
          V_SMFMAC_I32_32X32X64_I8
