# Vector ALU instructions, except those that have a file of their own.
# index.yaml explains the notation.

defaults:
  unit: valu
  reads: exec
  cost: 1
  divergence: varies

profiles:
  like_v_addc_u32:
    forms:
      _e32:
        operands: vdst = src0 src1:v32
        reads: vcc exec
        writes: vcc
      _e64: vdst sdst = src0 src1 src2 clamp
    kinds: {vdst: v32, sdst: mask, src0: i32, src1: i32, src2: mask_xexec}
    opcodes: V_{ADDC,SUBB,SUBBREV}_U32

  like_v_add_co_u32:
    forms:
      _e32:
        operands: vdst = src0 src1:v32
        writes: vcc
      _e64: vdst sdst = src0 src1 clamp
    by_form: {_e32: {unless: gfx10-insts}}
    kinds: {vdst: v32, sdst: mask, src0: i32, src1: i32}
    opcodes: V_{ADD,SUB,SUBREV}_CO_U32

  like_v_add_f16:
    reads: mode exec
    flags: fp_exception
    needs: 16-bit-insts
    forms:
      _e32: vdst = src0 src1:v32
      "{,_fake16}_e64": vdst = src0_modifiers src0 src1_modifiers src1 clamp omod
      _t16_e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp omod op_sel
    by_form: {_e32 _e64: {unless: true16}}
    kinds: {vdst: half, src0: f16, src1: f16}
    opcodes: V_{ADD,LDEXP,MAX,MIN,MUL,SUB,SUBREV}_F16

  like_v_add_f32:
    reads: mode exec
    flags: fp_exception
    forms:
      _e32: vdst = src0 src1:v32
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp omod
    kinds: {vdst: v32, src0: f32}
    by_family: src1
    families:
      - {kinds: f32, opcodes: "V_{ADD,MAX,MIN,MUL,SUB,SUBREV}_F32"}
      - {kinds: f32, needs: fmin-fmax-legacy, opcodes: "V_{MAX,MIN}_LEGACY_F32"}
      - {kinds: f32, by_form: {_e32: {unless: gfx90a-insts}}, opcodes: V_MUL_LEGACY_F32}
      - {kinds: i32, by_form: {_e32: {unless: gfx8-insts}}, opcodes: V_LDEXP_F32}

  like_v_add_f64:
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp omod
    by_family: vdst src0 src1
    families:
      - kinds: v64 f64 f64
        reads: mode exec
        flags: fp_exception
        unless: vop2-64-bit
        cost: 4
        opcodes: V_{ADD,MUL}_F64
      - kinds: v64 f64 f64
        reads: mode exec
        flags: fp_exception
        unless: min-max-num
        cost: 4
        opcodes: V_{MAX,MIN}_F64
      - {kinds: v64 f64 i32, reads: mode exec, flags: fp_exception, cost: 4, opcodes: V_LDEXP_F64}
      - kinds: v64 f64 i32
        reads: mode exec
        flags: fp_exception
        cost: 16
        opcodes: V_TRIG_PREOP_F64
      - {kinds: v32 f32 f32, needs: ieee-minimum-maximum-insts, opcodes: "V_{MAXIMUM,MINIMUM}_F32"}
      - kinds: v64 f64 f64
        needs: ieee-minimum-maximum-insts
        cost: 4
        opcodes: V_{MAXIMUM,MINIMUM}_F64

  like_v_add_i16:
    forms:
      "{,_fake16,_t16}_e64": vdst = src0_modifiers src0 src1_modifiers src1 clamp op_sel
    by_form: {_e64: {unless: true16}}
    by_family: vdst src0 src1
    families:
      - {kinds: half i16 i16, needs: gfx9-insts, opcodes: "V_{ADD,SUB}_I16"}
      - {kinds: half i16 i16, needs: vop3-only-short-integers, opcodes: "V_{ADD,SUB}_NC_U16"}
      - kinds: v32 f16 f16
        reads: mode exec
        flags: fp_exception
        needs: gfx9-insts
        opcodes: V_PACK_B32_F16

  like_v_add_i32:
    needs: add-no-carry-insts
    forms:
      _e64: vdst = src0 src1 clamp
    kinds: {vdst: v32, src0: i32, src1: i32}
    opcodes: V_{ADD,SUB}_I32

  like_v_add_u32:
    forms:
      _e32: vdst = src0 src1:v32
      _e64: vdst = src0 src1 clamp
    kinds: {vdst: v32}
    by_family: src0 src1
    families:
      - kinds: i16 i16
        needs: 16-bit-insts
        unless: gfx10-insts
        opcodes: V_{ADD,SUB,SUBREV}_U16
      - {kinds: i32 i32, opcodes: V_MUL_I32_I24 V_MUL_U32_U24}
      - {kinds: i32 i32, needs: add-no-carry-insts, opcodes: "V_{ADD,SUB,SUBREV}_U32"}

  like_v_add_u64_pseudo:
    writes: vcc
    flags: expands
    cost: 2
    operands: vdst = src0 src1
    kinds: {vdst: v64, src0: i64, src1: i64}
    opcodes: V_{ADD,SUB}_U64_PSEUDO

  like_v_alignbit_b32:
    forms:
      _e64: vdst = src0 src1 src2
      _fake16_e64: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2:i16 clamp op_sel
      _t16_e64: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2:vs16_i16 clamp op_sel
    by_form: {_e64: {unless: gfx10-insts}}
    kinds: {vdst: v32, src0: i32, src1: i32, src2: i32}
    opcodes: V_{ALIGNBIT,ALIGNBYTE}_B32

  like_v_alignbit_b32_opsel:
    needs: gfx8-insts
    unless: gfx11-insts
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp op_sel
    kinds: {vdst: v32, src0: i32, src1: i32, src2: i32}
    opcodes: V_{ALIGNBIT,ALIGNBYTE}_B32_opsel

  like_v_ashr_pk_i8_i32:
    needs: ashr-pk-insts
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 op_sel
    kinds: {vdst: v32, src0: i32, src1: i32, src2: i32}
    opcodes: V_ASHR_PK_{I8,U8}_I32

  like_v_bitop3_b16:
    needs: bitop3-insts
    forms:
      "{,_gfx1250_fake16,_gfx1250_t16}_e64": >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 bitop3 op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {vdst: half, src0: i16, src1: i16, src2: i16}
    opcodes: V_BITOP3_B16

  like_v_bitop3_b32:
    needs: bitop3-insts
    forms:
      _e64: vdst = src0 src1 src2 bitop3
    kinds: {vdst: v32, src0: i32, src1: i32, src2: i32}
    opcodes: V_BITOP3_B32

  like_v_cndmask_b16:
    needs: true16
    forms:
      _fake16_e64: vdst = src0_modifiers src0 src1_modifiers src1 src2
      _t16_e64: vdst = src0_modifiers src0 src1_modifiers src1 src2 op_sel
    kinds: {vdst: half, src0: i16, src1: i16, src2: mask_xexec}
    opcodes: V_CNDMASK_B16

  like_v_cndmask_b32:
    forms:
      _e32:
        operands: vdst = src0:f32 src1:v32
        reads: vcc exec
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2
    kinds: {vdst: v32, src0: i32, src1: i32, src2: mask_xexec}
    opcodes: V_CNDMASK_B32

  like_v_cndmask_b64_pseudo:
    flags: expands
    cost: 2
    operands: vdst = src0 src1 src2
    kinds: {vdst: v64_unaligned, src0: i64, src1: i64, src2: s_i64}
    opcodes: V_CNDMASK_B64_PSEUDO

  like_v_cos_f16:
    reads: mode exec
    flags: fp_exception
    needs: 16-bit-insts
    forms:
      _e32: vdst = src0
      "{,_fake16}_e64": vdst = src0_modifiers src0 clamp omod
      _t16_e64: vdst = src0_modifiers src0 clamp omod op_sel
    by_form: {_e32 _e64: {unless: true16}}
    kinds: {vdst: half, src0: f16}
    families:
      - {opcodes: "V_FREXP_EXP_I16_F16 V_FREXP_MANT_F16 V_{CEIL,FLOOR,FRACT,RNDNE,TRUNC}_F16"}
      - {cost: 4, opcodes: "V_{COS,EXP,LOG,RCP,RSQ,SIN,SQRT}_F16"}

  like_v_cos_f32:
    reads: mode exec
    flags: fp_exception
    forms:
      _e32: vdst = src0
      _e64: vdst = src0_modifiers src0 clamp omod
    by_family: vdst src0
    families:
      - {kinds: v32 f32, opcodes: "V_FREXP_MANT_F32 V_{CEIL,FLOOR,FRACT,RNDNE,TRUNC}_F32"}
      - {kinds: v32 f32, cost: 4, opcodes: "V_RCP_IFLAG_F32 V_{COS,EXP,LOG,RCP,RSQ,SIN,SQRT}_F32"}
      - {kinds: v32 f32, needs: gfx7-gfx8-gfx9-insts, cost: 4, opcodes: "V_{EXP,LOG}_LEGACY_F32"}
      - kinds: v32 f32
        needs: legacy-transcendentals
        cost: 4
        opcodes: V_{LOG,RCP,RSQ}_CLAMP_F32 V_{RCP,RSQ}_LEGACY_F32
      - {kinds: v64 f64, cost: 4, opcodes: V_FRACT_F64 V_FREXP_MANT_F64}
      - {kinds: v64 f64, needs: round-f64, cost: 4, opcodes: "V_{CEIL,FLOOR,RNDNE,TRUNC}_F64"}
      - {kinds: v64 f64, cost: 16, opcodes: "V_{RCP,RSQ,SQRT}_F64"}
      - {kinds: v64 f64, needs: legacy-transcendentals, cost: 16, opcodes: "V_{RCP,RSQ}_CLAMP_F64"}
      - {kinds: v32 f64, cost: 4, opcodes: V_FREXP_EXP_I32_F64}

  like_v_div_scale_f32:
    reads: mode exec
    forms:
      _e64: vdst sdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod
    kinds: {sdst: mask}
    by_family: vdst src0 src1 src2
    families:
      - {kinds: v32 f32 f32 f32, opcodes: V_DIV_SCALE_F32}
      - {kinds: v64 f64 f64 f64, cost: 4, opcodes: V_DIV_SCALE_F64}

  like_v_frexp_exp_i32_f32:
    reads: mode exec
    flags: fp_exception
    forms:
      _e32: vdst = src0
      _e64: vdst = src0_modifiers src0 clamp
    kinds: {vdst: v32, src0: f32}
    opcodes: V_FREXP_EXP_I32_F32

  like_v_lshlrev_b64_pseudo:
    needs: vop2-64-bit
    cost: 2
    forms:
      _e32: vdst = src0 src1:v64
      _e64: vdst = src0 src1
    kinds: {vdst: v64, src0: i32, src1: i64}
    opcodes: V_LSHLREV_B64_pseudo

  like_v_lshl_add_u32:
    forms:
      _e64: vdst = src0 src1 src2
    kinds: {src1: i32}
    by_family: vdst src0 src2
    families:
      - kinds: v32 i32 i32
        needs: fused-integer-ops
        opcodes: V_ADD_LSHL_U32 V_LSHL_ADD_U32 V_OR3_B32 V_{ADD3,XAD}_U32 V_{AND,LSHL}_OR_B32
      - {kinds: v32 i32 i32, needs: lerp-inst, opcodes: V_LERP_U8}
      - {kinds: v32 i32 i32, opcodes: "V_BFI_B32 V_{BFE,MAX3,MED3,MIN3}_{I32,U32}"}
      - {kinds: v32 i32 i32, needs: minmax-insts, opcodes: "V_{MAXMIN,MINMAX}_{I32,U32}"}
      - {kinds: v32 i32 i32, needs: byte-permute, opcodes: V_PERM_B32}
      - {kinds: v32 i32 i32, needs: xor3, opcodes: V_XOR3_B32}
      - {kinds: v64 i64 i64, needs: lshl-add-u64-inst, opcodes: V_LSHL_ADD_U64}

  like_v_max3_f16:
    forms:
      "{,_fake16,_t16}_e64": >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {vdst: half, src0: f16, src1: f16, src2: f16}
    families:
      - {reads: mode exec, flags: fp_exception, needs: vop3-op-sel, opcodes: V_DIV_FIXUP_F16_gfx9}
      - {reads: mode exec, flags: fp_exception, needs: gfx9-insts, opcodes: "V_{MAX3,MIN3}_F16"}
      - reads: mode exec
        flags: fp_exception
        needs: minmax-insts
        opcodes: V_{MAXMIN,MINMAX}_F16
      - {reads: mode exec, flags: fp_exception, needs: med3-16, opcodes: V_MED3_F16}
      - {needs: minimum3-maximum3-f16, opcodes: "V_{MAXIMUM3,MINIMUM3}_F16"}
      - {needs: ieee-minimum-maximum-insts, opcodes: "V_{MAXIMUMMINIMUM,MINIMUMMAXIMUM}_F16"}

  like_v_max3_f32:
    reads: mode exec
    flags: fp_exception
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp omod
    by_family: vdst src0 src1 src2
    families:
      - kinds: v32 f32 f32 f32
        flags: ""
        needs: cube-insts
        opcodes: V_{CUBEID,CUBEMA,CUBESC,CUBETC}_F32
      - {kinds: v32 f32 f32 f32, flags: "", opcodes: "V_{MAX3,MED3,MIN3}_F32"}
      - {kinds: v32 f16 f16 f16, needs: 16-bit-insts, unless: gfx10-insts, opcodes: V_DIV_FIXUP_F16}
      - {kinds: v32 f32 f32 f32, opcodes: V_DIV_FIXUP_F32}
      - {kinds: v32 f32 f32 f32, needs: minmax-insts, opcodes: "V_{MAXMIN,MINMAX}_F32"}
      - {kinds: v32 f32 f32 f32, unless: gcn3-encoding, opcodes: V_MULLIT_F32}
      - {kinds: v64 f64 f64 f64, cost: 4, opcodes: V_DIV_FIXUP_F64}
      - {kinds: v32 f32 f32 f32, reads: mode vcc exec, opcodes: V_DIV_FMAS_F32}
      - {kinds: v64 f64 f64 f64, reads: mode vcc exec, cost: 4, opcodes: V_DIV_FMAS_F64}
      - kinds: v32 f32 f32 f32
        reads: exec
        flags: ""
        needs: minimum3-maximum3-f32
        opcodes: V_{MAXIMUM3,MINIMUM3}_F32
      - kinds: v32 f32 f32 f32
        reads: exec
        flags: ""
        needs: ieee-minimum-maximum-insts
        opcodes: V_{MAXIMUMMINIMUM,MINIMUMMAXIMUM}_F32

  like_v_max3_i16:
    forms:
      "{,_fake16,_t16}_e64": >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {vdst: half, src0: i16, src1: i16, src2: i16}
    families:
      - {needs: gfx9-insts, opcodes: "V_{MAX3,MIN3}_{I16,U16}"}
      - {needs: med3-16, opcodes: "V_MED3_{I16,U16}"}

  like_v_maximum_f16:
    needs: ieee-minimum-maximum-insts
    forms:
      "{,_fake16,_t16}_e64": vdst = src0_modifiers src0 src1_modifiers src1 clamp omod op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {vdst: half, src0: f16, src1: f16}
    opcodes: V_{MAXIMUM,MINIMUM}_F16

  like_v_max_i16:
    needs: 16-bit-insts
    forms:
      _e32: vdst = src0 src1:v32
      "{,_fake16}_e64": vdst = src0 src1
      _t16_e64: vdst = src0_modifiers src0 src1_modifiers src1 op_sel
    by_form: {_e32 _e64: {unless: gfx10-insts}}
    kinds: {vdst: half, src0: i16, src1: i16}
    opcodes: V_MUL_LO_U16 V_{ASHRREV,MAX,MIN}_I16 V_{LSHLREV,LSHRREV}_B16 V_{MAX,MIN}_U16

  like_v_max_i16_opsel:
    needs: gfx10-insts
    unless: gfx11-insts
    forms:
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp op_sel
    kinds: {vdst: v32, src0: i16, src1: i16}
    opcodes: >-
      V_MUL_LO_U16_opsel V_{ASHRREV,MAX,MIN}_I16_opsel V_{LSHLREV,LSHRREV}_B16_opsel
      V_{MAX,MIN}_U16_opsel

  like_v_max_num_f64:
    reads: mode exec
    flags: fp_exception
    cost: 4
    forms:
      _e32: vdst = src0 src1:v64
      _e64: vdst = src0_modifiers src0 src1_modifiers src1 clamp omod
    kinds: {vdst: v64, src0: f64, src1: f64}
    families:
      - {needs: vop2-64-bit, opcodes: "V_{ADD,MUL}_F64_pseudo"}
      - {needs: min-max-num, opcodes: "V_{MAX,MIN}_NUM_F64"}

  like_v_mul_hi_i32:
    flags: narrow_bus
    forms:
      _e64: vdst = src0 src1
    by_family: vdst src0 src1
    families:
      - {kinds: v64 i32 i64, needs: gfx8-insts, cost: 2, opcodes: V_ASHRREV_I64 V_LSHRREV_B64}
      - kinds: v64 i32 i64
        needs: gfx8-insts
        unless: vop2-64-bit
        cost: 2
        opcodes: V_LSHLREV_B64
      - kinds: v64 i64 i32
        needs: unreversed-valu-shifts
        cost: 2
        opcodes: V_ASHR_I64 V_{LSHL,LSHR}_B64
      - {kinds: v32 i32 i32, flags: "", cost: 4, opcodes: "V_MUL_HI_I32 V_MUL_{HI,LO}_U32"}
      - {kinds: v32 i32 i32, flags: "", unless: gfx10-3-insts, cost: 4, opcodes: V_MUL_LO_I32}

  like_v_nop:
    forms:
      _{e32,e64}: ""
    opcodes: V_NOP

  like_v_not_b16:
    forms:
      _fake16_e64 _{e32,e64}: vdst = src0
      _t16_e64: vdst = src0_modifiers src0 op_sel
    by_form: {_e32 _e64: {unless: true16}}
    kinds: {vdst: half}
    by_family: src0
    families:
      - {kinds: i16, needs: true16, opcodes: V_NOT_B16}
      - {kinds: i32, needs: gfx9-insts, opcodes: V_SAT_PK_U8_I16}

  like_v_not_b32:
    forms:
      _{e32,e64}: vdst = src0
    kinds: {vdst: v32, src0: i32}
    families:
      - {opcodes: "V_FFBH_{I32,U32} V_{BFREV,FFBL,NOT}_B32"}
      - {needs: gfx9-insts, unless: gfx10-insts, opcodes: V_SCREEN_PARTITION_4SE_B32}
      - {needs: prng-inst, opcodes: V_PRNG_B32}

  like_v_or_b16:
    needs: true16
    forms:
      _fake16_e64: vdst = src0 src1
      _t16_e64: vdst = src0_modifiers src0 src1_modifiers src1 op_sel
    kinds: {vdst: half, src0: i16, src1: i16}
    opcodes: V_{AND,OR,XOR}_B16

  like_v_or_b32:
    forms:
      _e32: vdst = src0 src1:v32
      _e64: vdst = src0 src1
    kinds: {vdst: v32, src0: i32, src1: i32}
    families:
      - by_form: {_e32: {unless: gfx8-insts}}
        opcodes: V_BCNT_U32_B32 V_BFM_B32 V_MBCNT_{HI,LO}_U32_B32
      - opcodes: >-
          V_MUL_HI_I32_I24 V_MUL_HI_U32_U24 V_{AND,LSHLREV,LSHRREV,OR,XOR}_B32
          V_{ASHRREV,MAX,MIN}_I32 V_{MAX,MIN}_U32
      - {needs: unreversed-valu-shifts, opcodes: "V_ASHR_I32 V_{LSHL,LSHR}_B32"}
      - {needs: dl-insts, opcodes: V_XNOR_B32}

  like_v_sad_u8:
    early_clobber: vdst
    forms:
      _e64: vdst = src0 src1 src2 clamp
    kinds: {src1: i32}
    by_family: vdst src0 src2
    families:
      - {kinds: v64 i64 i64, cost: 4, opcodes: V_MQSAD_PK_U16_U8}
      - {kinds: v64 i64 i64, needs: qsad-insts, cost: 4, opcodes: V_QSAD_PK_U16_U8}
      - {kinds: v128 i64 v128, needs: qsad-insts, cost: 4, opcodes: V_MQSAD_U32_U8}
      - kinds: v32 i32 i32
        early_clobber: ""
        needs: sad-insts
        opcodes: V_SAD_HI_U8 V_SAD_{U8,U16,U32}
      - {kinds: v32 i32 i32, early_clobber: "", opcodes: V_MSAD_U8}

  like_v_swap_b32:
    operands: vdst vdst1 = src0@vdst1 src1@vdst
    kinds: {vdst: v32, vdst1: v32}
    needs: gfx9-insts
    opcodes: V_SWAP_B32

  like_v_s_exp_f16:
    reads: mode exec
    flags: fp_exception
    needs: pseudo-scalar-trans
    cost: 4
    forms:
      _e64: vdst = src0_modifiers src0 clamp omod
    kinds: {vdst: s32_xexec}
    by_family: src0
    families:
      - {kinds: s_f16, opcodes: "V_S_{EXP,LOG,RCP,RSQ,SQRT}_F16"}
      - {kinds: s_f32, opcodes: "V_S_{EXP,LOG,RCP,RSQ,SQRT}_F32"}

  like_v_add_max_i32:
    needs: add-min-max-insts
    forms:
      _e64: vdst = src0 src1 src2 clamp
    kinds: {vdst: v32, src0: i32, src1: i32, src2: i32}
    opcodes: V_ADD_{MAX,MIN}_{I32,U32}

  like_v_add_u64:
    needs: add-sub-u64-insts
    forms:
      _e64: vdst = src0 src1 clamp
    kinds: {vdst: v64, src0: i64, src1: i64}
    opcodes: V_{ADD,SUB}_U64

  like_v_mul_u64:
    needs: vector-arithmetic-64
    forms:
      _e64: vdst = src0 src1
    kinds: {vdst: v64, src0: i64, src1: i64}
    families:
      - {cost: 4, opcodes: V_MUL_U64}
      - {cost: 2, opcodes: "V_{MAX,MIN}_{I64,U64}"}

  like_v_rcp_bf16:
    reads: mode exec
    flags: fp_exception
    needs: bf16-trans-insts
    cost: 4
    forms:
      _fake16_e64: vdst = src0_modifiers src0
      _t16_e64: vdst = src0_modifiers src0 op_sel
    kinds: {vdst: half, src0: bf16}
    opcodes: V_{COS,EXP,LOG,RCP,RSQ,SIN,SQRT,TANH}_BF16

  like_v_tanh_f16:
    reads: mode exec
    flags: fp_exception
    needs: tanh-insts
    cost: 4
    forms:
      _F16_fake16_e64: vdst = src0_modifiers src0 clamp omod
      _F16_t16_e64: vdst = src0_modifiers src0 clamp omod op_sel
      _F32_e64: vdst = src0_modifiers src0:f32 clamp omod
    kinds: {vdst: half, src0: f16}
    opcodes: V_TANH

  like_v_sat_pk4_i4_i8:
    needs: wide-tiny-conversions
    forms:
      _fake16_e64: vdst = src0
      _t16_e64: vdst = src0_modifiers src0 op_sel
    kinds: {vdst: half, src0: i32}
    opcodes: V_SAT_PK4_I4_I8 V_SAT_PK4_U4_U8

  like_v_perm_pk16_b4_u4:
    needs: tensor-cvt-lut-insts
    forms:
      _e64: vdst = src0 src1 src2
    kinds: {src2: v2i32}
    by_family: vdst src0 src1
    families:
      - {kinds: v64 i32 i32, opcodes: V_PERM_PK16_B4_U4}
      - {kinds: v96 i32 i64, opcodes: V_PERM_PK16_B6_U4}
      - {kinds: v128 i64 i64, opcodes: V_PERM_PK16_B8_U4}
