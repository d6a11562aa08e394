# Vector comparisons (VOPC).
# index.yaml explains the notation.

defaults:
  unit: valu
  reads: exec
  cost: 1
  divergence: varies

profiles:
  like_v_cmp_class_f16:
    needs: 16-bit-insts
    forms:
      _e64: sdst = src0_modifiers src0 src1
      _fake16_e64: sdst = src0_modifiers src0 src1_modifiers src1:f16
      _t16_e64: sdst = src0_modifiers src0 src1_modifiers src1:vs16_f16 op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {sdst: mask, src0: f16, src1: i32}
    opcodes: V_CMP_CLASS_F16

  like_v_cmp_class_f32:
    forms:
      _e64: sdst = src0_modifiers src0 src1
    kinds: {sdst: mask, src1: i32}
    by_family: src0
    families:
      - {kinds: f32, opcodes: V_CMP_CLASS_F32}
      - {kinds: f64, cost: 2, opcodes: V_CMP_CLASS_F64}

  like_v_cmp_eq_f16:
    reads: mode exec
    flags: fp_exception
    forms:
      "{,_fake16}_e64": sdst = src0_modifiers src0 src1_modifiers src1 clamp
      _t16_e64: sdst = src0_modifiers src0 src1_modifiers src1 clamp op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {sdst: mask, src0: f16, src1: f16}
    families:
      - {needs: 16-bit-insts, opcodes: "V_CMP_{EQ,GE,GT,LE,LG,LT,NEQ,NGE,NGT,NLE,NLG,NLT,O,U}_F16"}
      - {needs: 16-bit-insts constant-float-compares, opcodes: "V_CMP_{F,TRU}_F16"}

  like_v_cmp_eq_f32:
    reads: mode exec
    flags: fp_exception
    forms:
      _e64: sdst = src0_modifiers src0 src1_modifiers src1 clamp
    kinds: {sdst: mask}
    by_family: src0 src1
    families:
      - {kinds: f32 f32, opcodes: "V_CMP_{EQ,GE,GT,LE,LG,LT,NEQ,NGE,NGT,NLE,NLG,NLT,O,U}_F32"}
      - {kinds: f32 f32, needs: constant-float-compares, opcodes: "V_CMP_{F,TRU}_F32"}
      - kinds: f64 f64
        cost: 2
        opcodes: V_CMP_{EQ,GE,GT,LE,LG,LT,NEQ,NGE,NGT,NLE,NLG,NLT,O,U}_F64
      - {kinds: f64 f64, needs: constant-float-compares, cost: 2, opcodes: "V_CMP_{F,TRU}_F64"}

  like_v_cmp_eq_i32:
    forms:
      _e64: sdst = src0 src1
    kinds: {sdst: mask}
    by_family: src0 src1
    families:
      - {kinds: i32 i32, opcodes: "V_CMP_{EQ,GE,GT,LE,LT,NE}_{I32,U32}"}
      - {kinds: i32 i32, needs: constant-float-compares, opcodes: "V_CMP_F_{I32,U32}"}
      - {kinds: i32 i32, unless: gfx12-insts, opcodes: "V_CMP_T_{I32,U32}"}
      - {kinds: i64 i64, cost: 2, opcodes: "V_CMP_{EQ,GE,GT,LE,LT,NE}_{I64,U64}"}
      - {kinds: i64 i64, needs: constant-float-compares, cost: 2, opcodes: "V_CMP_F_{I64,U64}"}
      - {kinds: i64 i64, unless: gfx12-insts, cost: 2, opcodes: "V_CMP_T_{I64,U64}"}

  like_v_cmp_f_i16:
    needs: 16-bit-insts
    forms:
      "{,_fake16}_e64": sdst = src0 src1
      _t16_e64: sdst = src0_modifiers src0 src1_modifiers src1 op_sel
    by_form: {_e64: {unless: true16}}
    kinds: {sdst: mask, src0: i16, src1: i16}
    families:
      - {opcodes: "V_CMP_{EQ,GE,GT,LE,LT,NE}_{I16,U16}"}
      - {unless: gfx10-insts, opcodes: "V_CMP_{F,T}_{I16,U16}"}
