# RDNA's matrix multiplication: WMMA and SWMMAC.
# index.yaml explains the notation.

defaults:
  unit: valu
  reads: mode exec
  flags: convergent
  cost: 1
  divergence: varies

profiles:
  like_v_swmmac_f16_16x16x32_f16_w32_twoaddr:
    reads: exec
    early_clobber: vdst
    cost: 16
    operands: >-
      vdst = src0_modifiers src0 src1_modifiers src1 src_tied@vdst src2 index_key neg_lo neg_hi
    kinds: {src2: v32}
    by_family: vdst src0 src1
    families:
      - kinds: v128 v128 v256
        needs: wmma-spread wavefrontsize32
        opcodes: V_SWMMAC_BF16_16X16X32_BF16_w32_twoaddr V_SWMMAC_F16_16X16X32_F16_w32_twoaddr
      - kinds: v64 v64 v128
        needs: wmma-spread wavefrontsize64
        opcodes: V_SWMMAC_BF16_16X16X32_BF16_w64_twoaddr V_SWMMAC_F16_16X16X32_F16_w64_twoaddr
      - kinds: v256 v128 v256
        needs: wmma-spread wavefrontsize32
        opcodes: V_SWMMAC_F32_16X16X32_{BF16,F16}_w32_twoaddr
      - kinds: v128 v64 v128
        needs: wmma-spread wavefrontsize64
        opcodes: V_SWMMAC_F32_16X16X32_{BF16,F16}_w64_twoaddr

  like_v_swmmac_f32_16x16x32_bf8_bf8_w32_twoaddr:
    reads: exec
    early_clobber: vdst
    cost: 16
    operands: vdst = src0 src1 src_tied@vdst src2 index_key
    kinds: {src2: v32}
    by_family: vdst src0 src1
    families:
      - kinds: v256 v64 v128
        needs: wmma-spread wavefrontsize32
        opcodes: V_SWMMAC_F32_16X16X32_{BF8,FP8}_{BF8,FP8}_w32_twoaddr
      - kinds: v128 v32 v64
        needs: wmma-spread wavefrontsize64
        opcodes: V_SWMMAC_F32_16X16X32_{BF8,FP8}_{BF8,FP8}_w64_twoaddr

  like_v_swmmac_i32_16x16x32_iu8_w64_twoaddr:
    reads: exec
    early_clobber: vdst
    operands: >-
      vdst = src0_modifiers src0 src1_modifiers src1 src_tied@vdst src2 index_key clamp neg_lo
    kinds: {src2: v32}
    by_family: vdst src0 src1
    families:
      - kinds: v256 v32 v64
        needs: wmma-spread wavefrontsize32
        cost: 8
        opcodes: V_SWMMAC_I32_16X16X32_IU4_w32_twoaddr
      - kinds: v128 v32 v32
        needs: wmma-spread wavefrontsize64
        cost: 8
        opcodes: V_SWMMAC_I32_16X16X32_IU4_w64_twoaddr
      - kinds: v256 v64 v128
        needs: wmma-spread wavefrontsize32
        cost: 16
        opcodes: V_SWMMAC_I32_16X16X32_IU8_w32_twoaddr
      - kinds: v128 v32 v64
        needs: wmma-spread wavefrontsize64
        cost: 16
        opcodes: V_SWMMAC_I32_16X16X32_IU8_w64_twoaddr
      - kinds: v128 v32 v64
        needs: wmma-spread wavefrontsize64
        cost: 8
        opcodes: V_SWMMAC_I32_16X16X64_IU4_w64_twoaddr

  like_v_swmmac_i32_16x16x64_iu4_w32_twoaddr:
    reads: exec
    early_clobber: vdst
    needs: wmma-spread wavefrontsize32
    cost: 8
    operands: vdst = src0_modifiers src0 src1_modifiers src1 src_tied@vdst src2 clamp neg_lo
    kinds: {vdst: v256, src0: v64, src1: v128, src2: v32}
    opcodes: V_SWMMAC_I32_16X16X64_IU4_w32_twoaddr

  like_v_wmma_f16_16x16x16_f16_twoaddr_w32:
    reads: exec
    flags: ""
    early_clobber: vdst
    cost: 16
    operands: >-
      vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst op_sel op_sel_hi
      neg_lo neg_hi
    kinds: {src0: v256, src1: v256}
    by_family: vdst src2
    families:
      - kinds: v256 v256_f64_inline
        needs: wmma-replicated wavefrontsize32
        opcodes: >-
          V_WMMA_BF16_16X16X16_BF16{,_TIED}_twoaddr_w32 V_WMMA_F16_16X16X16_F16{,_TIED}_twoaddr_w32
      - kinds: v128 v128_f32_inline
        needs: wmma-replicated wavefrontsize64
        opcodes: >-
          V_WMMA_BF16_16X16X16_BF16{,_TIED}_twoaddr_w64 V_WMMA_F16_16X16X16_F16{,_TIED}_twoaddr_w64

  like_v_wmma_f32_16x16x16_bf8_bf8_w32_twoaddr:
    reads: exec
    early_clobber: vdst
    cost: 16
    forms:
      _twoaddr: vdst = src0 src1 src2_modifiers src2@vdst neg_lo neg_hi
      _threeaddr: vdst = src0 src1 src2_modifiers src2 neg_lo neg_hi
    by_family: vdst src0 src1 src2
    families:
      - kinds: v256 v64 v64 v256_f32_inline
        needs: wmma-spread wavefrontsize32
        opcodes: V_WMMA_F32_16X16X16_{BF8,FP8}_{BF8,FP8}_w32
      - kinds: v128 v32 v32 v128_f32_inline
        needs: wmma-spread wavefrontsize64
        opcodes: V_WMMA_F32_16X16X16_{BF8,FP8}_{BF8,FP8}_w64

  like_v_wmma_f32_16x16x16_f16_twoaddr_w32:
    reads: exec
    flags: ""
    early_clobber: vdst
    cost: 16
    operands: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst neg_lo neg_hi
    by_family: vdst src0 src1 src2
    families:
      - kinds: v256 v256 v256 v256_f64_inline
        needs: wmma-replicated wavefrontsize32
        opcodes: V_WMMA_F32_16X16X16_{BF16,F16}_twoaddr_w32
      - kinds: v128 v256 v256 v128_f32_inline
        needs: wmma-replicated wavefrontsize64
        opcodes: V_WMMA_F32_16X16X16_{BF16,F16}_twoaddr_w64

  like_v_wmma_f32_16x16x16_f16_threeaddr_w32:
    reads: exec
    flags: ""
    early_clobber: vdst
    cost: 16
    operands: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 neg_lo neg_hi
    by_family: vdst src0 src1 src2
    families:
      - kinds: v256 v256 v256 v256_f64_inline
        needs: wmma-replicated wavefrontsize32
        opcodes: V_WMMA_F32_16X16X16_{BF16,F16}_threeaddr_w32
      - kinds: v128 v256 v256 v128_f32_inline
        needs: wmma-replicated wavefrontsize64
        opcodes: V_WMMA_F32_16X16X16_{BF16,F16}_threeaddr_w64

  like_v_wmma_f32_16x16x16_f16_w32_twoaddr:
    reads: exec
    early_clobber: vdst
    cost: 16
    forms:
      _twoaddr: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst neg_lo neg_hi
      _threeaddr: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 neg_lo neg_hi
    by_family: vdst src0 src1 src2
    families:
      - kinds: v128 v128 v128 v128_bf16_inline
        needs: wmma-spread wavefrontsize32
        opcodes: V_WMMA_BF16_16X16X16_BF16_w32
      - kinds: v64 v64 v64 v64_bf16_inline
        needs: wmma-spread wavefrontsize64
        opcodes: V_WMMA_BF16_16X16X16_BF16_w64
      - kinds: v128 v128 v128 v128_f16_inline
        needs: wmma-spread wavefrontsize32
        opcodes: V_WMMA_F16_16X16X16_F16_w32
      - kinds: v64 v64 v64 v64_f16_inline
        needs: wmma-spread wavefrontsize64
        opcodes: V_WMMA_F16_16X16X16_F16_w64
      - kinds: v256 v128 v128 v256_f32_inline
        needs: wmma-spread wavefrontsize32
        opcodes: V_WMMA_F32_16X16X16_{BF16,F16}_w32
      - kinds: v128 v64 v64 v128_f32_inline
        needs: wmma-spread wavefrontsize64
        opcodes: V_WMMA_F32_16X16X16_{BF16,F16}_w64

  like_v_wmma_i32_16x16x16_iu4_twoaddr_w32:
    reads: exec
    flags: ""
    early_clobber: vdst
    operands: >-
      vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst clamp neg_lo neg_hi
    by_family: vdst src0 src1 src2
    families:
      - kinds: v256 v64 v64 v256_f64_inline
        needs: wmma-replicated wavefrontsize32
        cost: 8
        opcodes: V_WMMA_I32_16X16X16_IU4_twoaddr_w32
      - kinds: v128 v64 v64 v128_f32_inline
        needs: wmma-replicated wavefrontsize64
        cost: 8
        opcodes: V_WMMA_I32_16X16X16_IU4_twoaddr_w64
      - kinds: v256 v128 v128 v256_f64_inline
        needs: wmma-replicated wavefrontsize32
        cost: 16
        opcodes: V_WMMA_I32_16X16X16_IU8_twoaddr_w32
      - kinds: v128 v128 v128 v128_f32_inline
        needs: wmma-replicated wavefrontsize64
        cost: 16
        opcodes: V_WMMA_I32_16X16X16_IU8_twoaddr_w64

  like_v_wmma_i32_16x16x16_iu4_w64_twoaddr:
    reads: exec
    early_clobber: vdst
    forms:
      _twoaddr: vdst = src0_modifiers src0 src1_modifiers src1 src2@vdst clamp neg_lo
      _threeaddr: vdst = src0_modifiers src0 src1_modifiers src1 src2 clamp neg_lo
    by_family: vdst src0 src1 src2
    families:
      - kinds: v256 v32 v32 v256_i32_inline
        needs: wmma-spread wavefrontsize32
        cost: 8
        opcodes: V_WMMA_I32_16X16X16_IU4_w32
      - kinds: v128 v32 v32 v128_i32_inline
        needs: wmma-spread wavefrontsize64
        cost: 8
        opcodes: V_WMMA_I32_{16X16X16,16X16X32}_IU4_w64
      - kinds: v128 v32 v32 v128_i32_inline
        needs: wmma-spread wavefrontsize64
        cost: 16
        opcodes: V_WMMA_I32_16X16X16_IU8_w64
      - kinds: v256 v64 v64 v256_i32_inline
        needs: wmma-spread wavefrontsize32
        cost: 16
        opcodes: V_WMMA_I32_16X16X16_IU8_w32
      - kinds: v256 v64 v64 v256_i32_inline
        needs: wmma-spread wavefrontsize32
        cost: 8
        opcodes: V_WMMA_I32_16X16X32_IU4_w32

  like_v_wmma_f32_16x16x32_f16:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      _w32_twoaddr: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst matrix_a_reuse
        matrix_b_reuse neg_lo neg_hi
      _w32_threeaddr: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 matrix_a_reuse
        matrix_b_reuse neg_lo neg_hi
    by_family: vdst src0 src1 src2
    families:
      - {kinds: v256 v64 v64 v256_f32_inline, cost: 16, opcodes: V_WMMA_F32_16X16X4_F32}
      - {kinds: v256 v256 v256 v256_f32_inline, opcodes: "V_WMMA_F32_16X16X32_{BF16,F16}"}
      - {kinds: v128 v256 v256 v128_f16_inline, opcodes: V_WMMA_F16_16X16X32_F16}
      - {kinds: v128 v256 v256 v128_bf16_inline, opcodes: V_WMMA_BF16_16X16X32_BF16}

  # Its result is narrower than its accumulator, so neither form ties them.
  like_v_wmma_bf16f32_16x16x32_bf16:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      _w32_{twoaddr,threeaddr}: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2
        matrix_a_reuse matrix_b_reuse neg_lo neg_hi
    kinds: {vdst: v128, src0: v256, src1: v256, src2: v256_f32_inline}
    opcodes: V_WMMA_BF16F32_16X16X32_BF16

  like_v_wmma_f32_16x16x64_fp8_fp8:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      _w32_twoaddr: >-
        vdst = src0 src1 src2_modifiers src2@vdst matrix_a_reuse matrix_b_reuse neg_lo neg_hi
      _w32_threeaddr: >-
        vdst = src0 src1 src2_modifiers src2 matrix_a_reuse matrix_b_reuse neg_lo neg_hi
    by_family: vdst src0 src1 src2
    families:
      - {kinds: v256 v256 v256 v256_f32_inline, opcodes: "V_WMMA_F32_16X16X64_{BF8,FP8}_{BF8,FP8}"}
      - {kinds: v128 v256 v256 v128_f16_inline, opcodes: "V_WMMA_F16_16X16X64_{BF8,FP8}_{BF8,FP8}"}
      - {kinds: v256 v512 v512 v256_f32_inline, opcodes: "V_WMMA_F32_16X16X128_{BF8,FP8}_{BF8,FP8}"}
      - {kinds: v128 v512 v512 v128_f16_inline, opcodes: "V_WMMA_F16_16X16X128_{BF8,FP8}_{BF8,FP8}"}

  like_v_wmma_i32_16x16x64_iu8:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      _w32_twoaddr: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2@vdst clamp matrix_a_reuse matrix_b_reuse
        neg_lo
      _w32_threeaddr: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2 clamp matrix_a_reuse matrix_b_reuse
        neg_lo
    kinds: {vdst: v256, src0: v256, src1: v256, src2: v256_i32_inline}
    opcodes: V_WMMA_I32_16X16X64_IU8

  like_v_wmma_f32_16x16x128_f8f6f4:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      "_f{4,6,8}_f{4,6,8}_w32_twoaddr": >-
        vdst = src0 src1 src2_modifiers src2@vdst matrix_a_fmt matrix_b_fmt neg_lo neg_hi
      "_f{4,6,8}_f{4,6,8}_w32_threeaddr": >-
        vdst = src0 src1 src2_modifiers src2 matrix_a_fmt matrix_b_fmt neg_lo neg_hi
    kinds: {vdst: v256, src0: matrix_a, src1: matrix_b, src2: v256_f32_inline}
    opcodes: V_WMMA_F32_16X16X128_F8F6F4

  like_v_wmma_scale_f32_16x16x128_f8f6f4:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      "_f{4,6,8}_f{4,6,8}_w32_twoaddr": >-
        vdst = src0 src1 src2_modifiers src2@vdst scale_src0 scale_src1 matrix_a_fmt matrix_b_fmt
        matrix_a_scale matrix_b_scale matrix_a_scale_fmt matrix_b_scale_fmt matrix_a_reuse
        matrix_b_reuse neg_lo neg_hi
      "_f{4,6,8}_f{4,6,8}_w32_threeaddr": >-
        vdst = src0 src1 src2_modifiers src2 scale_src0 scale_src1 matrix_a_fmt matrix_b_fmt
        matrix_a_scale matrix_b_scale matrix_a_scale_fmt matrix_b_scale_fmt matrix_a_reuse
        matrix_b_reuse neg_lo neg_hi
    kinds: {vdst: v256, src0: matrix_a, src1: matrix_b, src2: v256_f32_inline}
    by_family: scale_src0 scale_src1
    families:
      - {kinds: scale32 scale32, opcodes: V_WMMA_SCALE_F32_16X16X128_F8F6F4}
      - {kinds: scale64 scale64, opcodes: V_WMMA_SCALE16_F32_16X16X128_F8F6F4}

  like_v_wmma_f32_32x16x128_f4:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      _w32_twoaddr: >-
        vdst = src0 src1 src2_modifiers src2@vdst neg_lo neg_hi
      _w32_threeaddr: >-
        vdst = src0 src1 src2_modifiers src2 neg_lo neg_hi
    kinds: {vdst: v512, src0: v512, src1: v256, src2: v512_i32_inline}
    opcodes: V_WMMA_F32_32X16X128_F4

  like_v_wmma_scale_f32_32x16x128_f4:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      _w32_twoaddr: >-
        vdst = src0 src1 src2_modifiers src2@vdst scale_src0 scale_src1 matrix_a_scale
        matrix_b_scale matrix_a_scale_fmt matrix_b_scale_fmt matrix_a_reuse matrix_b_reuse neg_lo
        neg_hi
      _w32_threeaddr: >-
        vdst = src0 src1 src2_modifiers src2 scale_src0 scale_src1 matrix_a_scale matrix_b_scale
        matrix_a_scale_fmt matrix_b_scale_fmt matrix_a_reuse matrix_b_reuse neg_lo neg_hi
    kinds: {vdst: v512, src0: v512, src1: v256, src2: v512_i32_inline}
    by_family: scale_src0 scale_src1
    families:
      - {kinds: scale32 scale32, opcodes: V_WMMA_SCALE_F32_32X16X128_F4}
      - {kinds: scale64 scale64, opcodes: V_WMMA_SCALE16_F32_32X16X128_F4}

  like_v_wmma_ld_scale_paired_b32:
    reads: exec
    needs: wmma-deep
    operands: >-
      src0 src1 matrix_a_scale matrix_b_scale matrix_a_scale_fmt matrix_b_scale_fmt
      matrix_a_reuse matrix_b_reuse
    by_family: src0 src1
    families:
      - {kinds: scale32 scale32, opcodes: V_WMMA_LD_SCALE_PAIRED_B32}
      - {kinds: scale64 scale64, opcodes: V_WMMA_LD_SCALE16_PAIRED_B64}

  like_v_swmmac_f32_16x16x64_f16:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      _w32_twoaddr: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src_tied@vdst src2 index_key
        matrix_a_reuse matrix_b_reuse neg_lo neg_hi
    kinds: {src0: v256, src1: v512, src2: v32}
    by_family: vdst
    families:
      - {kinds: v256, opcodes: "V_SWMMAC_F32_16X16X64_{BF16,F16} V_SWMMAC_BF16F32_16X16X64_BF16"}
      - {kinds: v128, opcodes: V_SWMMAC_BF16_16X16X64_BF16 V_SWMMAC_F16_16X16X64_F16}

  like_v_swmmac_f32_16x16x128_fp8_fp8:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      _w32_twoaddr: vdst = src0 src1 src_tied@vdst src2 index_key matrix_a_reuse matrix_b_reuse
    kinds: {src0: v256, src1: v512, src2: v64}
    by_family: vdst
    families:
      - {kinds: v256, opcodes: "V_SWMMAC_F32_16X16X128_{BF8,FP8}_{BF8,FP8}"}
      - {kinds: v128, opcodes: "V_SWMMAC_F16_16X16X128_{BF8,FP8}_{BF8,FP8}"}

  like_v_swmmac_i32_16x16x128_iu8:
    reads: exec
    early_clobber: vdst
    needs: wmma-deep
    cost: 8
    forms:
      _w32_twoaddr: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src_tied@vdst src2 index_key clamp
        matrix_a_reuse matrix_b_reuse neg_lo
    kinds: {vdst: v256, src0: v256, src1: v512, src2: v64}
    opcodes: V_SWMMAC_I32_16X16X128_IU8
