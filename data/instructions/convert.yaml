# Vector conversions.
# index.yaml explains the notation.

defaults:
  unit: valu
  reads: mode exec
  cost: 1
  divergence: varies

profiles:
  like_v_cvt_f16_f32:
    flags: fp_exception
    forms:
      _e32: vdst = src0
      "{,_fake16}_e64": vdst = src0_modifiers src0 clamp omod
      _fake16_e32: vdst:v32_lo128 = src0
      _t16_e64: vdst = src0_modifiers src0 clamp omod op_sel
    by_form: {_e32 _e64: {unless: true16}}
    kinds: {vdst: half, src0: f32}
    opcodes: V_CVT_F16_F32

  like_v_cvt_f16_i16:
    flags: fp_exception
    needs: 16-bit-insts
    forms:
      _e32: vdst = src0
      "{,_fake16}_e64": vdst = src0 clamp omod
      _t16_e64: vdst = src0_modifiers src0 clamp omod op_sel
    by_form: {_e32 _e64: {unless: true16}}
    kinds: {vdst: half, src0: i16}
    opcodes: V_CVT_F16_{I16,U16}

  like_v_cvt_f32_bf8_op_sel:
    needs: fp8-conversion-insts gfx12-insts
    forms:
      _e32: vdst = src0
      _e64: vdst = src0 byte_sel
    kinds: {vdst: v32, src0: i32}
    opcodes: V_CVT_F32_{BF8,FP8}_OP_SEL

  like_v_cvt_f32_bf8_sdwa:
    needs: fp8-conversion-insts
    unless: gfx12-insts
    operands: vdst = src0_modifiers src0 clamp omod src0_sel
    kinds: {src0: i32_inline}
    by_family: vdst
    families:
      - {kinds: v32, opcodes: "V_CVT_F32_{BF8,FP8}_sdwa"}
      - {kinds: v64, opcodes: "V_CVT_PK_F32_{BF8,FP8}_sdwa"}

  like_v_cvt_f32_f16:
    flags: fp_exception
    forms:
      _e32: vdst = src0
      "{,_fake16}_e64": vdst = src0_modifiers src0 clamp omod
      _fake16_e32: vdst = src0:vs32_lo128_f16
      _t16_e64: vdst = src0_modifiers src0 clamp omod op_sel
    by_form: {_e32 _e64: {unless: true16}}
    kinds: {vdst: v32, src0: f16}
    opcodes: V_CVT_F32_F16

  like_v_cvt_f32_f64:
    flags: fp_exception
    forms:
      _e32: vdst = src0
      _e64: vdst = src0_modifiers src0 clamp omod
    by_family: vdst src0
    families:
      - {kinds: v32 f64, cost: 4, opcodes: "V_CVT_{F32,I32,U32}_F64"}
      - {kinds: v64 f32, cost: 4, opcodes: V_CVT_F64_F32}
      - {kinds: v32 f32, opcodes: "V_CVT_{I32,U32}_F32"}

  like_v_cvt_f32_ubyte0:
    forms:
      _e32: vdst = src0
      _e64: vdst = src0 clamp omod
    kinds: {src0: i32}
    by_family: vdst
    families:
      - kinds: v32
        needs: fp8-conversion-insts
        unless: gfx12-insts
        opcodes: V_CVT_F32_{BF8,FP8}
      - {kinds: v32, opcodes: "V_CVT_F32_{I32,U32}"}
      - {kinds: v32, reads: exec, opcodes: "V_CVT_F32_UBYTE{0,1,2,3} V_CVT_OFF_F32_I4"}
      - {kinds: v64, cost: 4, opcodes: "V_CVT_F64_{I32,U32}"}

  like_v_cvt_flr_i32_f32:
    reads: exec
    forms:
      _e32: vdst = src0
      _e64: vdst = src0_modifiers src0 clamp
    kinds: {vdst: v32, src0: f32}
    opcodes: V_CVT_{FLR,RPI}_I32_F32

  like_v_cvt_i16_f16:
    flags: fp_exception
    forms:
      _e32: vdst = src0
      "{,_fake16}_e64": vdst = src0_modifiers src0 clamp omod
      _t16_e64: vdst = src0_modifiers src0 clamp omod op_sel
    by_form: {_e32 _e64: {unless: true16}}
    by_family: vdst src0
    families:
      - {kinds: v32 bf16, needs: bf16-cvt-insts, unless: newer-half-forms, opcodes: V_CVT_F32_BF16}
      - {kinds: half f16, needs: 16-bit-insts, opcodes: "V_CVT_{I16,U16}_F16"}
      - {kinds: half f16, flags: "", needs: cvt-norm-insts, opcodes: "V_CVT_NORM_{I16,U16}_F16"}

  like_v_cvt_i32_i16:
    reads: exec
    needs: true16
    forms:
      _fake16_e64 _{e32,e64}: vdst = src0
      _t16_e64: vdst = src0_modifiers src0 op_sel
    by_form: {_e32 _e64: {unless: true16}}
    kinds: {vdst: v32, src0: i16}
    opcodes: V_CVT_I32_I16 V_CVT_U32_U16

  like_v_cvt_pknorm_i16_f16:
    flags: fp_exception
    needs: cvt-pknorm-vop3-insts
    forms:
      "{,_fake16,_t16}_e64": vdst = src0_modifiers src0 src1_modifiers src1 clamp op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {vdst: v32, src0: f16, src1: f16}
    opcodes: V_CVT_PKNORM_{I16,U16}_F16

  like_v_cvt_pknorm_i16_f32:
    forms:
      _e32: vdst = src0 src1:v32
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp
    by_form: {_e32: {unless: gfx8-insts}}
    kinds: {vdst: v32, src0: f32}
    by_family: src1
    families:
      - {kinds: i32, flags: fp_exception, unless: gfx10-insts, opcodes: V_CVT_PKACCUM_U8_F32}
      - {kinds: f32, reads: exec, opcodes: "V_CVT_PKNORM_{I16,U16}_F32"}

  like_v_cvt_pkrtz_f16_f32:
    flags: fp_exception
    forms:
      _e32: vdst = src0 src1:v32
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp omod
    by_form: {_e32: {unless: gcn3-encoding}}
    kinds: {vdst: v32, src0: f32, src1: f32}
    opcodes: V_CVT_PKRTZ_F16_F32

  like_v_cvt_pk_bf8_f32:
    needs: fp8-conversion-insts
    forms:
      "{,_fake16,_t16}_e64": vdst = src0_modifiers src0 src1_modifiers src1 vdst_in@vdst op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {vdst: half, src0: f32, src1: f32}
    opcodes: V_CVT_PK_{BF8,FP8}_F32

  like_v_cvt_pk_f16_f32:
    reads: exec
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp omod
    kinds: {vdst: v32, src0: f32, src1: f32}
    families:
      - {needs: bf16-cvt-insts, opcodes: V_CVT_PK_BF16_F32}
      - {needs: cvt-pk-f16-f32-inst, opcodes: V_CVT_PK_F16_F32}

  like_v_cvt_pk_f32_bf8:
    needs: fp8-conversion-insts
    forms:
      _e32: vdst = src0
      _e64: vdst = src0 clamp omod
      _fake16_e32: vdst = src0:vs32_lo128_f16
      _fake16_e64: vdst = src0_modifiers src0:f16 op_sel
      _t16_e64: vdst = src0_modifiers src0:vs16_f16 op_sel
    by_form: {_e32 _e64: {unless: true16}}
    kinds: {vdst: v64, src0: i32}
    opcodes: V_CVT_PK_F32_{BF8,FP8}

  like_v_cvt_pk_i16_f32:
    flags: fp_exception
    needs: gfx11-insts
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp
    kinds: {vdst: v32, src0: f32, src1: f32}
    opcodes: V_CVT_PK_{I16,U16}_F32

  like_v_cvt_pk_i16_i32:
    reads: exec
    forms:
      _e32: vdst = src0 src1:v32
      _e64: vdst = src0 src1
    by_form: {_e32: {unless: gfx8-insts}}
    kinds: {vdst: v32, src0: i32, src1: i32}
    opcodes: V_CVT_PK_I16_I32 V_CVT_PK_U16_U32

  like_v_cvt_pk_u8_f32:
    flags: fp_exception
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp
    kinds: {vdst: v32, src0: f32, src1: i32, src2: i32}
    opcodes: V_CVT_PK_U8_F32

  like_v_cvt_scalef32_f16_bf8:
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 vdst_in@vdst op_sel
    kinds: {vdst: v32}
    by_family: src0 src1
    families:
      - {kinds: i32 f32, needs: bf8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_F16_BF8}
      - {kinds: i32 f32, needs: fp8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_F16_FP8}
      - {kinds: v2bf16 f32, needs: bf8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_BF8_BF16}
      - {kinds: v2bf16 f32, needs: fp8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_FP8_BF16}
      - {kinds: v2f16 f32, needs: bf8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_BF8_F16}
      - {kinds: v2f16 f32, needs: fp8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_FP8_F16}
      - kinds: f32 i32
        flags: fp_exception
        needs: f32-to-f16bf16-cvt-sr-insts
        opcodes: V_CVT_SR_{BF16,F16}_F32

  like_v_cvt_scalef32_f32_bf8:
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 op_sel
    kinds: {src0: i32, src1: f32}
    by_family: vdst
    families:
      - kinds: v32
        needs: bf8-cvt-scale-insts
        opcodes: V_CVT_SCALEF32_F32_BF8 V_CVT_SCALEF32_PK_{BF16,F16}_BF8
      - kinds: v32
        needs: fp8-cvt-scale-insts
        opcodes: V_CVT_SCALEF32_F32_FP8 V_CVT_SCALEF32_PK_{BF16,F16}_FP8
      - {kinds: v32, needs: fp4-cvt-scale-insts, opcodes: "V_CVT_SCALEF32_PK_{BF16,F16}_FP4"}
      - {kinds: v64, needs: bf8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_F32_BF8}
      - {kinds: v64, needs: fp4-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_F32_FP4}
      - {kinds: v64, needs: fp8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_F32_FP8}

  like_v_cvt_scalef32_pk32_f16_bf6:
    early_clobber: vdst
    forms:
      _e64: vdst = src0 src1
    kinds: {src1: f32}
    by_family: vdst src0
    families:
      - kinds: v512 v192
        needs: fp6bf6-cvt-scale-insts
        opcodes: V_CVT_SCALEF32_PK32_{BF16,F16}_{BF6,FP6}
      - kinds: v192 v512
        needs: f16bf16-to-fp6bf6-cvt-scale-insts
        opcodes: V_CVT_SCALEF32_PK32_{BF6,FP6}_{BF16,F16}
      - kinds: v1024 v192
        needs: fp6bf6-cvt-scale-insts
        opcodes: V_CVT_SCALEF32_PK32_F32_{BF6,FP6}

  like_v_cvt_scalef32_pk_bf8_f32:
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 vdst_in@vdst op_sel
    kinds: {vdst: v32, src2: f32}
    by_family: src0 src1
    families:
      - {kinds: f32 f32, needs: bf8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_BF8_F32}
      - {kinds: f32 f32, needs: fp4-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_FP4_F32}
      - {kinds: f32 f32, needs: fp8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_FP8_F32}
      - {kinds: bf16 i32, needs: bf8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_SR_BF8_BF16}
      - {kinds: bf16 i32, needs: fp8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_SR_FP8_BF16}
      - {kinds: f16 i32, needs: bf8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_SR_BF8_F16}
      - {kinds: f16 i32, needs: fp8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_SR_FP8_F16}
      - {kinds: f32 i32, needs: bf8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_SR_BF8_F32}
      - {kinds: f32 i32, needs: fp8-cvt-scale-insts, opcodes: V_CVT_SCALEF32_SR_FP8_F32}

  like_v_cvt_scalef32_sr_pk32_bf6_f16:
    early_clobber: vdst
    needs: fp6bf6-cvt-scale-insts
    forms:
      _e64: vdst = src0 src1 src2
    kinds: {vdst: v192, src2: f32}
    by_family: src0 src1
    families:
      - {kinds: v512 v512, early_clobber: "", opcodes: "V_CVT_SCALEF32_2XPK16_{BF6,FP6}_F32"}
      - {kinds: v512 i32, opcodes: "V_CVT_SCALEF32_SR_PK32_{BF6,FP6}_{BF16,F16}"}
      - {kinds: v1024 i32, opcodes: "V_CVT_SCALEF32_SR_PK32_{BF6,FP6}_F32"}

  like_v_cvt_scalef32_sr_pk_fp4_bf16:
    early_clobber: vdst
    needs: fp4-cvt-scale-insts
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 vdst_in:v32 op_sel
    kinds: {vdst: v32, src1: i32, src2: f32}
    by_family: src0
    families:
      - {kinds: v2bf16, opcodes: V_CVT_SCALEF32_SR_PK_FP4_BF16}
      - {kinds: v2f16, opcodes: V_CVT_SCALEF32_SR_PK_FP4_F16}
      - {kinds: v64, opcodes: V_CVT_SCALEF32_SR_PK_FP4_F32}

  like_v_cvt_sr_bf8_f32:
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2@vdst op_sel
    kinds: {vdst: v32, src2: v32}
    by_family: src0 src1
    families:
      - {kinds: v2bf16 f32, needs: fp4-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_FP4_BF16}
      - {kinds: v2f16 f32, needs: fp4-cvt-scale-insts, opcodes: V_CVT_SCALEF32_PK_FP4_F16}
      - kinds: f32 i32
        needs: fp8-conversion-insts
        unless: gfx12-insts
        opcodes: V_CVT_SR_{BF8,FP8}_F32

  like_v_cvt_sr_bf8_f32_gfx12:
    needs: fp8-conversion-insts gfx12-insts
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 vdst_in@vdst byte_sel
    kinds: {vdst: v32, src0: f32, src1: i32}
    opcodes: V_CVT_SR_{BF8,FP8}_F32_gfx12

  like_v_cvt_f32_bf16_gfx1250:
    flags: fp_exception
    needs: bf16-cvt-insts newer-half-forms
    forms:
      "_{fake16,t16}_e64": vdst = src0_modifiers src0 op_sel
    kinds: {vdst: v32, src0: bf16}
    opcodes: V_CVT_F32_BF16_gfx1250

  # In these three, `clamp` chooses the format E5M3.
  like_v_cvt_f32_fp8_gfx1250:
    needs: fp8e5m3-insts
    forms:
      _e64: vdst = src0 clamp byte_sel
    kinds: {vdst: v32, src0: i32}
    opcodes: V_CVT_F32_FP8_gfx1250

  like_v_cvt_pk_fp8_f32_gfx1250:
    needs: fp8e5m3-insts
    forms:
      "_{fake16,t16}_e64": vdst = src0_modifiers src0 src1_modifiers src1 clamp vdst_in@vdst op_sel
    kinds: {vdst: half, src0: f32, src1: f32}
    opcodes: V_CVT_PK_FP8_F32_gfx1250

  like_v_cvt_sr_fp8_f32_gfx1250:
    needs: fp8e5m3-insts
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp vdst_in@vdst byte_sel
    kinds: {vdst: v32, src0: f32, src1: i32}
    opcodes: V_CVT_SR_FP8_F32_gfx1250

  like_v_cvt_f16_fp8:
    needs: wide-tiny-conversions
    forms:
      "_{fake16,t16}_e64": vdst = src0_modifiers src0 byte_sel op_sel
    kinds: {vdst: half, src0: i32}
    opcodes: V_CVT_F16_{BF8,FP8}

  like_v_cvt_pk_f16_fp8:
    needs: wide-tiny-conversions
    forms:
      "_{fake16,t16}_e64": vdst = src0_modifiers src0 op_sel
    kinds: {vdst: v32, src0: i16}
    opcodes: V_CVT_PK_F16_{BF8,FP8}

  like_v_cvt_pk_fp8_f16:
    reads: exec
    needs: wide-tiny-conversions
    forms:
      "_gfx1250_{fake16,t16}_e64": vdst = src0_modifiers src0 clamp op_sel
    kinds: {vdst: half, src0: v2f16}
    opcodes: V_CVT_PK_{BF8,FP8}_F16

  like_v_cvt_sr_fp8_f16:
    reads: exec
    needs: wide-tiny-conversions
    forms:
      "_{fake16,t16}_e64": >-
        vdst = src0_modifiers src0 src1_modifiers src1 vdst_in@vdst byte_sel op_sel
    kinds: {vdst: v32, src0: f16, src1: i32}
    opcodes: V_CVT_SR_{BF8,FP8}_F16

  like_v_cvt_sr_pk_f16_f32:
    reads: exec
    needs: wide-tiny-conversions
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod
    kinds: {vdst: v32, src0: f32, src1: f32, src2: i32}
    opcodes: V_CVT_SR_PK_{BF16,F16}_F32

  like_v_cvt_scalef32_pk8_fp8_f32:
    flags: fp_exception
    early_clobber: vdst
    needs: wide-tiny-conversions
    forms:
      _e64: vdst = src0 src1
    kinds: {src1: f32}
    by_family: vdst src0
    families:
      - {kinds: v32 v128, opcodes: "V_CVT_SCALEF32_PK8_FP4_{BF16,F16}"}
      - {kinds: v32 v256, opcodes: "V_CVT_SCALEF32_PK8_FP4_F32"}
      - {kinds: v64 v128, opcodes: "V_CVT_SCALEF32_PK8_{BF8,FP8}_{BF16,F16}"}
      - {kinds: v64 v256, opcodes: "V_CVT_SCALEF32_PK8_{BF8,FP8}_F32"}
      - {kinds: v96 v256, opcodes: "V_CVT_SCALEF32_PK16_{BF6,FP6}_{BF16,F16}"}
      - {kinds: v96 v512, opcodes: "V_CVT_SCALEF32_PK16_{BF6,FP6}_F32"}

  like_v_cvt_scalef32_sr_pk8_fp8_f32:
    flags: fp_exception
    early_clobber: vdst
    needs: wide-tiny-conversions
    forms:
      _e64: vdst = src0 src1 src2
    kinds: {src1: i32, src2: f32}
    by_family: vdst src0
    families:
      - {kinds: v32 v128, opcodes: "V_CVT_SCALEF32_SR_PK8_FP4_{BF16,F16}"}
      - {kinds: v32 v256, opcodes: "V_CVT_SCALEF32_SR_PK8_FP4_F32"}
      - {kinds: v64 v128, opcodes: "V_CVT_SCALEF32_SR_PK8_{BF8,FP8}_{BF16,F16}"}
      - {kinds: v64 v256, opcodes: "V_CVT_SCALEF32_SR_PK8_{BF8,FP8}_F32"}
      - {kinds: v96 v256, opcodes: "V_CVT_SCALEF32_SR_PK16_{BF6,FP6}_{BF16,F16}"}
      - {kinds: v96 v512, opcodes: "V_CVT_SCALEF32_SR_PK16_{BF6,FP6}_F32"}

  like_v_cvt_scale_pk8_f32_fp8:
    reads: exec
    early_clobber: vdst
    needs: wide-tiny-conversions
    forms:
      _e64: vdst = src0 src1 scale_sel
    kinds: {src1: i32}
    by_family: vdst src0
    families:
      - {kinds: v128 v32, early_clobber: "", opcodes: "V_CVT_SCALE_PK8_{BF16,F16}_FP4"}
      - {kinds: v256 v32, early_clobber: "", opcodes: V_CVT_SCALE_PK8_F32_FP4}
      - {kinds: v128 v64, opcodes: "V_CVT_SCALE_PK8_{BF16,F16}_{BF8,FP8}"}
      - {kinds: v256 v64, opcodes: "V_CVT_SCALE_PK8_F32_{BF8,FP8}"}
      - {kinds: v256 v96, opcodes: "V_CVT_SCALE_PK16_{BF16,F16}_{BF6,FP6}"}
      - {kinds: v512 v96, opcodes: "V_CVT_SCALE_PK16_F32_{BF6,FP6}"}
