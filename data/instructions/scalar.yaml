# Scalar ALU, scalar memory and program control instructions.
# index.yaml explains the notation.

defaults:
  unit: salu
  cost: 1
  divergence: follows

profiles:
  like_s_addk_i32:
    operands: sdst = src0@sdst simm16
    kinds: {sdst: s32, src0: s32}
    families:
      - {writes: scc, opcodes: S_ADDK_I32}
      - {opcodes: S_MULK_I32}

  like_s_add_co_pseudo:
    writes: scc
    flags: expands
    cost: 2
    operands: sdst sdst1 = src0 src1 src2
    kinds: {sdst: s32, sdst1: mask_xexec, src0: s_i32, src1: s_i32, src2: mask_xexec}
    opcodes: S_{ADD,SUB}_CO_PSEUDO

  like_s_add_i32:
    operands: sdst = src0 src1
    by_family: sdst src0 src1
    families:
      - kinds: s32 s_i32 s_i32
        writes: scc
        opcodes: >-
          S_{ABSDIFF,ADD,ASHR,BFE,MAX,MIN,SUB}_I32 S_{ADD,BFE,MAX,MIN,SUB}_U32
          S_{AND,ANDN2,LSHL,LSHR,NAND,NOR,OR,ORN2,XNOR,XOR}_B32
      - kinds: s32 s_i32 s_i32
        writes: scc
        needs: scalar-shift-add
        opcodes: S_{LSHL1,LSHL2,LSHL3,LSHL4}_ADD_U32
      - {kinds: s32 s_i32 s_i32, reads: scc, writes: scc, opcodes: "S_{ADDC,SUBB}_U32"}
      - kinds: s32 s_f16 s_f16
        reads: mode
        flags: fp_exception
        needs: salu-float
        opcodes: S_{ADD,MAX,MIN,MUL,SUB}_F16
      - kinds: s32 s_f32 s_f32
        reads: mode
        flags: fp_exception
        needs: salu-float
        opcodes: S_CVT_PK_RTZ_F16_F32 S_{ADD,MAX,MIN,MUL,SUB}_F32
      - kinds: s64 s_i64 s_i64
        needs: scalar-mul-hi
        cost: 2
        flags: expands
        opcodes: S_MUL_I64_I32_PSEUDO S_MUL_U64_U32_PSEUDO
      - {kinds: s64 s_i64 s_i64, needs: scalar-add-64, opcodes: "S_{ADD,SUB}_U64"}
      - {kinds: s64 s_i64 s_i64, needs: scalar-mul-64, opcodes: S_MUL_U64}
      - kinds: s64 s_i64 s_i64
        writes: scc
        cost: 2
        flags: expands
        opcodes: S_{ADD,SUB}_U64_PSEUDO
      - kinds: s64 s_i64 s_i64
        writes: scc
        opcodes: S_{AND,ANDN2,NAND,NOR,OR,ORN2,XNOR,XOR}_B64
      - kinds: s32 s_i32 s_i32
        writes: scc
        flags: terminator
        opcodes: S_{AND,ANDN2,OR,XOR}_B32_term
      - kinds: s64 s_i64 s_i64
        writes: scc
        flags: terminator
        opcodes: S_{AND,ANDN2,OR,XOR}_B64_term
      - kinds: s64 s_i64 s_i32
        writes: scc
        opcodes: S_ASHR_I64 S_BFE_{I64,U64} S_{LSHL,LSHR}_B64
      - {kinds: s32 s_i32 s_i32, opcodes: S_BFM_B32 S_MUL_I32}
      - {kinds: s32 s_i32 s_i32, needs: scalar-mul-hi, opcodes: "S_MUL_HI_{I32,U32}"}
      - {kinds: s32 s_i32 s_i32, needs: scalar-pack, opcodes: "S_PACK_{HH,LH,LL}_B32_B16"}
      - {kinds: s32 s_i32 s_i32, needs: scalar-pack-hl, opcodes: S_PACK_HL_B32_B16}
      - {kinds: s64 s_i32 s_i32, opcodes: S_BFM_B64}
      - {kinds: s32 s_i32 s_i32, reads: scc, opcodes: S_CSELECT_B32}
      - {kinds: s64 s_i64 s_i64, reads: scc, opcodes: S_CSELECT_B64}
      - kinds: s32 s_f16 s_f16
        flags: fp_exception
        needs: ieee-minimum-maximum-insts
        opcodes: S_{MAXIMUM,MINIMUM}_F16
      - kinds: s32 s_f32 s_f32
        flags: fp_exception
        needs: ieee-minimum-maximum-insts
        opcodes: S_{MAXIMUM,MINIMUM}_F32

  like_s_barrier_join_imm:
    flags: side_effects convergent
    operands: src0
    by_family: src0
    families:
      - kinds: s_i64
        unit: control
        flags: terminator barrier
        needs: 64-bit-literals
        opcodes: S_ADD_PC_I64
      - {kinds: s_i32, writes: scc, flags: side_effects, needs: gfx12-insts, opcodes: S_ALLOC_VGPR}
      - {kinds: imm, reads: m0, needs: split-barriers, opcodes: S_BARRIER_INIT_IMM}
      - {kinds: imm, needs: split-barriers, opcodes: "S_BARRIER_{JOIN,SIGNAL}_IMM"}
      - {kinds: imm, needs: s-wakeup-barrier-inst, opcodes: S_WAKEUP_BARRIER_IMM}
      - kinds: imm
        reads: scc
        writes: scc
        needs: split-barriers
        opcodes: S_BARRIER_SIGNAL_ISFIRST_IMM
      - {kinds: s64, flags: "", opcodes: S_RFE_B64}
      - {kinds: s64, unit: control, flags: terminator barrier, opcodes: "S_SETPC_B64{,_return}"}
      - kinds: s_i32
        reads: m0 mode
        writes: m0 mode
        flags: ""
        needs: vgpr-index-mode
        opcodes: S_SET_GPR_IDX_IDX
      - {kinds: s_i32, flags: side_effects, needs: gfx12-insts, opcodes: S_SLEEP_VAR}

  like_s_bitset0_b32:
    operands: sdst = src0 sdst_in@sdst
    kinds: {src0: s_i32}
    by_family: sdst
    families:
      - {kinds: s32, opcodes: "S_{BITSET0,BITSET1}_B32"}
      - {kinds: s64, opcodes: "S_{BITSET0,BITSET1}_B64"}

  like_s_buffer_load_dword:
    unit: smem
    flags: load
    forms:
      _IMM: sdst = sbase offset cpol
      _SGPR: sdst = sbase soffset cpol
      _SGPR_IMM: sdst = sbase soffset offset cpol
    by_form: {_SGPR: {unless: gfx12-insts}, _SGPR_IMM: {needs: gfx9-insts}}
    kinds: {sdst: s32_xm0_xexec, soffset: s32}
    by_family: sbase
    families:
      - {kinds: s128_xnull, opcodes: S_BUFFER_LOAD_DWORD}
      - {kinds: s128_xnull, needs: scalar-subword-loads, opcodes: "S_BUFFER_LOAD_{I8,I16,U8,U16}"}
      - {kinds: s64, opcodes: S_LOAD_DWORD}
      - {kinds: s64, needs: scalar-subword-loads, opcodes: "S_LOAD_{I8,I16,U8,U16}"}

  like_s_buffer_load_dwordx16:
    unit: smem
    flags: load
    forms:
      _IMM: sdst = sbase offset cpol
      _IMM_ec:
        operands: sdst = sbase offset cpol
        early_clobber: sdst
      _SGPR: sdst = sbase soffset cpol
      _SGPR_IMM: sdst = sbase soffset offset cpol
      _SGPR_IMM_ec:
        operands: sdst = sbase soffset offset cpol
        early_clobber: sdst
      _SGPR_ec:
        operands: sdst = sbase soffset cpol
        early_clobber: sdst
    by_form: {_SGPR _SGPR_ec: {unless: gfx12-insts}, _SGPR_IMM _SGPR_IMM_ec: {needs: gfx9-insts}}
    kinds: {soffset: s32}
    by_family: sdst sbase
    families:
      - {kinds: s512 s128_xnull, opcodes: S_BUFFER_LOAD_DWORDX16}
      - {kinds: s64_xexec s128_xnull, opcodes: S_BUFFER_LOAD_DWORDX2}
      - {kinds: s96 s128_xnull, needs: scalar-dwordx3-loads, opcodes: S_BUFFER_LOAD_DWORDX3}
      - {kinds: s128 s128_xnull, opcodes: S_BUFFER_LOAD_DWORDX4}
      - {kinds: s256 s128_xnull, opcodes: S_BUFFER_LOAD_DWORDX8}
      - {kinds: s512 s64, opcodes: S_LOAD_DWORDX16}
      - {kinds: s64_xexec s64, opcodes: S_LOAD_DWORDX2}
      - {kinds: s96 s64, needs: scalar-dwordx3-loads, opcodes: S_LOAD_DWORDX3}
      - {kinds: s128 s64, opcodes: S_LOAD_DWORDX4}
      - {kinds: s256 s64, opcodes: S_LOAD_DWORDX8}

  like_s_load_dword_imm_ci:
    unit: smem
    flags: load
    needs: ci-insts
    unless: gfx8-insts
    operands: sdst = sbase offset cpol
    by_family: sdst sbase
    families:
      - {kinds: s32_xm0_xexec s128_xnull, opcodes: S_BUFFER_LOAD_DWORD_IMM_ci}
      - {kinds: s64_xexec s128_xnull, opcodes: S_BUFFER_LOAD_DWORDX2_IMM_ci}
      - {kinds: s128 s128_xnull, opcodes: S_BUFFER_LOAD_DWORDX4_IMM_ci}
      - {kinds: s256 s128_xnull, opcodes: S_BUFFER_LOAD_DWORDX8_IMM_ci}
      - {kinds: s512 s128_xnull, opcodes: S_BUFFER_LOAD_DWORDX16_IMM_ci}
      - {kinds: s32_xm0_xexec s64, opcodes: S_LOAD_DWORD_IMM_ci}
      - {kinds: s64_xexec s64, opcodes: S_LOAD_DWORDX2_IMM_ci}
      - {kinds: s128 s64, opcodes: S_LOAD_DWORDX4_IMM_ci}
      - {kinds: s256 s64, opcodes: S_LOAD_DWORDX8_IMM_ci}
      - {kinds: s512 s64, opcodes: S_LOAD_DWORDX16_IMM_ci}

  like_s_ceil_f16:
    operands: sdst = src0
    by_family: sdst src0
    families:
      - kinds: s32 s_i32
        writes: scc
        opcodes: S_ABS_I32 S_{BCNT0,BCNT1}_I32_B32 S_{NOT,QUADMASK,WQM}_B32
      - kinds: s32 s_i32
        reads: exec
        writes: exec scc
        flags: side_effects
        needs: gfx10-insts
        opcodes: >-
          S_{AND,ANDN1,ANDN2,NAND,NOR,OR,ORN1,ORN2,XNOR,XOR}_SAVEEXEC_B32 S_{ANDN1,ANDN2}_WREXEC_B32
      - kinds: s64 s_i64
        reads: exec
        writes: exec scc
        flags: side_effects
        opcodes: S_{AND,ANDN2,NAND,NOR,OR,ORN2,XNOR,XOR}_SAVEEXEC_B64
      - kinds: s64 s_i64
        reads: exec
        writes: exec scc
        flags: side_effects
        needs: gfx9-insts
        opcodes: S_{ANDN1,ANDN2}_WREXEC_B64 S_{ANDN1,ORN1}_SAVEEXEC_B64
      - kinds: s32 s_i32
        reads: exec
        writes: exec scc
        flags: side_effects terminator
        needs: gfx10-insts
        opcodes: S_AND_SAVEEXEC_B32_term
      - kinds: s64 s_i64
        reads: exec
        writes: exec scc
        flags: side_effects terminator
        opcodes: S_AND_SAVEEXEC_B64_term
      - {kinds: s32 s_i64, writes: scc, opcodes: "S_{BCNT0,BCNT1}_I32_B64"}
      - {kinds: s64 s_i32, needs: scalar-bit-replicate, opcodes: S_BITREPLICATE_B64_B32}
      - kinds: s32 s_i32
        opcodes: >-
          S_FLBIT_I32 S_INVERSE_BALLOT_U32 S_SEXT_I32_{I8,I16} S_{BREV,MOV}_B32
          S_{FF1,FLBIT}_I32_B32
      - {kinds: s32 s_i32, unless: gfx11-insts, opcodes: S_FF0_I32_B32}
      - {kinds: s64 s_i64, opcodes: "S_INVERSE_BALLOT_U64 S_{BREV,MOV}_B64"}
      - kinds: s32 s_i32
        reads: mode
        flags: fp_exception
        needs: salu-float
        opcodes: S_CVT_{F16,I32,U32}_F32 S_CVT{,_HI}_F32_F16 S_{CEIL,FLOOR,RNDNE,TRUNC}_{F16,F32}
      - {kinds: s32 s_i32, reads: scc, opcodes: S_CMOV_B32}
      - {kinds: s64 s_i64, reads: scc, opcodes: S_CMOV_B64}
      - {kinds: s32 s_i32, reads: mode, needs: salu-float, opcodes: "S_CVT_F32_{I32,U32}"}
      - {kinds: s32 s_i64, opcodes: "S_FF1_I32_B64 S_FLBIT_I32_{B64,I64}"}
      - {kinds: s32 s_i64, unless: gfx11-insts, opcodes: S_FF0_I32_B64}
      - kinds: s_i32 imm
        flags: side_effects convergent
        needs: split-barriers
        opcodes: S_GET_BARRIER_STATE_IMM
      - {kinds: s32 s_i32, reads: m0, needs: gfx10-insts, opcodes: S_MOVRELSD_2_B32}
      - {kinds: s32 s32, reads: m0, opcodes: S_MOVRELS_B32}
      - {kinds: s64 s64, reads: m0, opcodes: S_MOVRELS_B64}
      - {kinds: s32 s_i32, flags: side_effects, opcodes: S_MOV_B32_sideeffects}
      - {kinds: s32 s_i32, flags: terminator, opcodes: S_MOV_B32_term}
      - {kinds: s64 imm, cost: 2, flags: expands, opcodes: S_MOV_B64_IMM_PSEUDO}
      - {kinds: s64 s_i64, flags: terminator, opcodes: S_MOV_B64_term}
      - {kinds: s64 s_i64, writes: scc, opcodes: "S_{NOT,QUADMASK,WQM}_B64"}
      - {kinds: s32 imm, flags: side_effects, needs: sendmsg-rtn, opcodes: S_SENDMSG_RTN_B32}
      - {kinds: s64 imm, flags: side_effects, needs: sendmsg-rtn, opcodes: S_SENDMSG_RTN_B64}
      - {kinds: s64 s_i64, unit: control, flags: call, opcodes: S_SWAPPC_B64}

  like_s_cmp_eq_i32:
    writes: scc
    operands: src0 src1
    by_family: src0 src1
    families:
      - {kinds: s_i32 s_i32, opcodes: "S_CMP_{EQ,GE,GT,LE,LG,LT}_{I32,U32} S_{BITCMP0,BITCMP1}_B32"}
      - {kinds: s_i32 s_i32, unless: gfx10-insts, opcodes: S_SETVSKIP}
      - {kinds: s_i64 s_i32, opcodes: "S_{BITCMP0,BITCMP1}_B64"}
      - kinds: s_i16 s_i16
        reads: mode
        flags: fp_exception
        needs: salu-float
        opcodes: S_CMP_{EQ,GE,GT,LE,LG,LT,NEQ,NGE,NGT,NLE,NLG,NLT,O,U}_F16
      - kinds: s_i32 s_i32
        reads: mode
        flags: fp_exception
        needs: salu-float
        opcodes: S_CMP_{EQ,GE,GT,LE,LG,LT,NEQ,NGE,NGT,NLE,NLG,NLT,O,U}_F32
      - {kinds: s_i64 s_i64, needs: scalar-compare-eq64, opcodes: "S_CMP_{EQ,LG}_U64"}
      - kinds: s_i64 s_i32
        writes: ""
        flags: side_effects
        needs: gcn3-encoding
        opcodes: S_RFE_RESTORE_B64
      - kinds: s_i32 imm
        reads: m0 mode
        writes: m0 mode
        flags: side_effects
        needs: vgpr-index-mode
        opcodes: S_SET_GPR_IDX_ON

  like_s_cmpk_eq_i32:
    writes: scc
    unless: gfx12-insts
    operands: sdst simm16
    kinds: {sdst: s32}
    opcodes: S_CMPK_{EQ,GE,GT,LE,LG,LT}_{I32,U32}

  like_s_fmaak_f32:
    reads: mode
    flags: fp_exception
    needs: salu-float
    operands: sdst = src0 src1 imm
    kinds: {sdst: s32, src0: s_f32, src1: s_f32}
    opcodes: S_FMAAK_F32

  like_s_fmac_f16:
    reads: mode
    flags: fp_exception
    needs: salu-float
    operands: sdst = src0 src1 src2@sdst
    kinds: {sdst: s32, src2: s32}
    by_family: src0 src1
    families:
      - {kinds: s_f16 s_f16, opcodes: S_FMAC_F16}
      - {kinds: s_f32 s_f32, opcodes: S_FMAC_F32}

  like_s_fmamk_f32:
    reads: mode
    flags: fp_exception
    needs: salu-float
    operands: sdst = src0 imm src1
    kinds: {sdst: s32, src0: s_f32, src1: s_f32}
    opcodes: S_FMAMK_F32

  like_s_getpc_b64:
    flags: side_effects
    operands: sdst =
    by_family: sdst
    families:
      - {kinds: s64, flags: "", opcodes: "S_GETPC_B64{,_pseudo}"}
      - kinds: s_i32
        reads: m0
        flags: side_effects convergent
        needs: split-barriers
        opcodes: S_GET_BARRIER_STATE_M0
      - {kinds: s64, needs: shader-cycles-64, opcodes: S_GET_SHADER_CYCLES_U64}
      - kinds: s32_xm0_xexec
        unit: smem
        needs: get-wave-id-inst
        opcodes: S_GET_WAVEID_IN_WORKGROUP
      - {kinds: s64_xexec, unit: smem, needs: s-memrealtime, opcodes: S_MEMREALTIME}
      - {kinds: s64_xexec, unit: smem, needs: s-memtime-inst, opcodes: S_MEMTIME}

  like_s_gl1_inv:
    flags: side_effects convergent
    operands: ""
    families:
      - {unless: split-barriers, opcodes: S_BARRIER}
      - {reads: m0, needs: split-barriers, opcodes: "S_BARRIER_{INIT,JOIN,SIGNAL}_M0"}
      - {reads: m0, needs: s-wakeup-barrier-inst, opcodes: S_WAKEUP_BARRIER_M0}
      - {writes: scc, needs: split-barriers, opcodes: S_BARRIER_LEAVE}
      - {reads: m0 scc, writes: scc, needs: split-barriers, opcodes: S_BARRIER_SIGNAL_ISFIRST_M0}
      - {unit: control, flags: terminator barrier, needs: gfx10-insts, opcodes: S_CODE_END}
      - unit: control
        flags: terminator barrier
        needs: gfx9-insts
        unless: gfx12-insts
        opcodes: S_ENDPGM_ORDERED_PS_DONE
      - {unit: control, flags: terminator barrier, needs: gfx8-insts, opcodes: S_ENDPGM_SAVED}
      - {unit: smem, flags: side_effects, opcodes: S_DCACHE_INV}
      - {unit: smem, flags: side_effects, needs: gfx7-gfx8-gfx9-insts, opcodes: S_DCACHE_INV_VOL}
      - {unit: smem, flags: side_effects, needs: scalar-stores, opcodes: S_DCACHE_WB}
      - unit: smem
        flags: side_effects
        needs: scalar-stores
        unless: gfx10-insts
        opcodes: S_DCACHE_WB_VOL
      - unit: smem
        flags: side_effects
        needs: gfx10-insts
        unless: gfx12-insts
        opcodes: S_GL1_INV
      - {flags: side_effects, opcodes: S_ICACHE_INV}
      - reads: mode
        writes: mode
        flags: side_effects
        needs: vgpr-index-mode
        opcodes: S_SET_GPR_IDX_OFF
      - {reads: m0, flags: side_effects, opcodes: S_TTRACEDATA}
      - {flags: "", opcodes: S_WAITCNT_lds_direct}
      - {flags: "", needs: gfx10-insts, opcodes: S_WAIT_IDLE}
      - {flags: load store side_effects, needs: gfx8-insts, opcodes: S_WAKEUP}

  like_s_indirect_reg_write_movrel_b32_v1:
    reads: m0
    flags: side_effects expands
    operands: sdst = src0@sdst src1 src2
    by_family: sdst src0 src1
    families:
      - {kinds: s32 s32 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V1}
      - {kinds: s320 s320 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V10}
      - {kinds: s352 s352 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V11}
      - {kinds: s384 s384 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V12}
      - {kinds: s512 s512 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V16}
      - {kinds: s64 s64 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V2}
      - {kinds: s96 s96 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V3}
      - {kinds: s1024 s1024 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V32}
      - {kinds: s128 s128 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V4}
      - {kinds: s160 s160 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V5}
      - {kinds: s192 s192 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V6}
      - {kinds: s224 s224 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V7}
      - {kinds: s256 s256 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V8}
      - {kinds: s288 s288 s_i32, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B32_V9}
      - {kinds: s64 s64 s_i64, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B64_V1}
      - {kinds: s1024 s1024 s_i64, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B64_V16}
      - {kinds: s128 s128 s_i64, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B64_V2}
      - {kinds: s256 s256 s_i64, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B64_V4}
      - {kinds: s512 s512 s_i64, opcodes: S_INDIRECT_REG_WRITE_MOVREL_B64_V8}

  like_s_movk_i32:
    operands: sdst = simm16
    by_family: sdst simm16
    families:
      - {kinds: s64 any, unit: control, flags: call, needs: gfx9-insts, opcodes: S_CALL_B64}
      - {kinds: s32 imm, reads: scc, opcodes: S_CMOVK_I32}
      - {kinds: s32 imm, reads: mode, flags: side_effects, opcodes: S_GETREG_B32}
      - {kinds: s32 imm, opcodes: S_GETREG_B32_const S_MOVK_I32}

  like_s_movreld_b32:
    reads: m0
    operands: sdst src0
    by_family: sdst src0
    families:
      - {kinds: s32 s_i32, opcodes: S_MOVRELD_B32}
      - {kinds: s64 s_i64, opcodes: S_MOVRELD_B64}

  like_s_nop:
    flags: terminator
    operands: simm16
    by_family: simm16
    families:
      - {kinds: imm, flags: side_effects convergent, needs: split-barriers, opcodes: S_BARRIER_WAIT}
      - {kinds: any, unit: control, flags: terminator barrier, opcodes: "S_BRANCH{,_pad_s_nop}"}
      - {kinds: any, unit: control, reads: exec, opcodes: "S_CBRANCH_{EXECNZ,EXECZ}{,_pad_s_nop}"}
      - {kinds: any, unit: control, reads: scc, opcodes: "S_CBRANCH_{SCC0,SCC1}{,_pad_s_nop}"}
      - {kinds: any, unit: control, reads: vcc, opcodes: "S_CBRANCH_{VCCNZ,VCCZ}{,_pad_s_nop}"}
      - kinds: any
        unit: control
        unless: gfx12-insts
        opcodes: S_CBRANCH_CDBG{SYS,USER,SYS_AND_USER,SYS_OR_USER}{,_pad_s_nop}
      - {kinds: imm, flags: "", needs: gfx11-insts, opcodes: S_DELAY_ALU}
      - {kinds: imm, flags: "", needs: gfx10-insts, unless: gfx12-insts, opcodes: S_INST_PREFETCH}
      - {kinds: imm, flags: "", needs: gfx10-insts, opcodes: "S_WAITCNT_DEPCTR S_{CLAUSE,VERSION}"}
      - {kinds: imm, flags: side_effects, needs: load-monitors, opcodes: S_MONITOR_SLEEP}
      - {kinds: imm, flags: side_effects, needs: setprio-inc-wg-inst, opcodes: S_SETPRIO_INC_WG}
      - {kinds: imm, flags: side_effects, needs: gfx10-insts, opcodes: S_TTRACEDATA_IMM}
      - kinds: imm
        flags: side_effects
        opcodes: >-
          S_WAITCNT_soft
          S_{DECPERFLEVEL,INCPERFLEVEL,NOP,SETHALT,SETPRIO,SLEEP,TRAP}
      - {kinds: imm, flags: side_effects, needs: graphics-waits, opcodes: S_SETKILL S_WAITCNT}
      - kinds: imm
        flags: side_effects
        needs: split-wait-counters
        opcodes: >-
          S_WAIT_{DSCNT,KMCNT,LOADCNT,STORECNT}
          S_WAIT_{BVHCNT,DSCNT,KMCNT,LOADCNT,SAMPLECNT,STORECNT}_soft
          S_WAIT_{LOADCNT,STORECNT}_DSCNT
      - kinds: imm
        flags: side_effects
        needs: split-wait-counters graphics-waits
        opcodes: S_WAIT_{BVHCNT,EXPCNT,SAMPLECNT}
      - {kinds: imm, flags: side_effects, needs: gfx11-insts graphics-waits, opcodes: S_WAIT_EVENT}
      - {kinds: imm, flags: side_effects, needs: wait-xcnt, opcodes: S_WAIT_XCNT S_WAIT_XCNT_soft}
      - kinds: imm
        reads: mode
        writes: mode
        flags: ""
        needs: denorm-mode-inst
        opcodes: S_DENORM_MODE
      - kinds: imm
        reads: mode
        writes: mode
        flags: ""
        needs: gfx10-insts
        opcodes: S_ROUND_MODE
      - {kinds: imm, unit: control, flags: side_effects terminator barrier, opcodes: S_ENDPGM}
      - {kinds: imm, reads: exec m0, flags: side_effects, opcodes: "S_{SENDMSG,SENDMSGHALT}"}
      - kinds: imm
        reads: mode
        writes: m0 mode
        flags: ""
        needs: vgpr-index-mode
        opcodes: S_SET_GPR_IDX_MODE
      - kinds: imm
        writes: mode
        flags: side_effects
        needs: 1024-addressable-vgprs
        opcodes: S_SET_VGPR_MSB
      - kinds: imm
        reads: asynccnt
        writes: asynccnt
        flags: load store side_effects
        needs: async-lds-transfers
        opcodes: S_WAIT_ASYNCCNT
      - kinds: imm
        reads: tensorcnt
        writes: tensorcnt
        flags: load store side_effects
        needs: async-lds-transfers
        opcodes: S_WAIT_TENSORCNT

  like_s_prefetch_data:
    unit: smem
    flags: load store
    needs: prefetch
    operands: sbase offset soffset sdata
    kinds: {soffset: s32}
    by_family: sbase
    families:
      - {kinds: s128_xnull, opcodes: S_BUFFER_PREFETCH_DATA}
      - {kinds: s64, opcodes: "S_PREFETCH_{DATA,INST}"}

  like_s_prefetch_data_pc_rel:
    unit: smem
    flags: load store
    needs: prefetch
    operands: offset soffset sdata
    kinds: {soffset: s32}
    opcodes: S_PREFETCH_{DATA,INST}_PC_REL

  like_s_setreg_imm32_b32:
    reads: mode
    writes: mode
    operands: imm simm16
    families:
      - {flags: side_effects, opcodes: S_SETREG_IMM32_B32}
      - {opcodes: S_SETREG_IMM32_B32_mode}

  like_s_uaddo_pseudo:
    writes: scc
    flags: expands
    cost: 2
    operands: sdst sdst1 = src0 src1
    kinds: {sdst: s32, sdst1: mask_xexec, src0: s_i32, src1: s_i32}
    opcodes: S_{UADDO,USUBO}_PSEUDO

  like_s_waitcnt_vmcnt:
    reads: mode
    writes: mode
    operands: sdst simm16
    kinds: {sdst: s32}
    families:
      - {flags: side_effects, opcodes: S_SETREG_B32}
      - {opcodes: S_SETREG_B32_mode}
      - reads: ""
        writes: ""
        flags: load store side_effects
        needs: vscnt
        opcodes: S_WAITCNT_VSCNT_soft
      - reads: ""
        writes: ""
        flags: load store side_effects
        needs: gfx10-insts
        unless: gfx12-insts
        opcodes: S_WAITCNT_{EXPCNT,LGKMCNT,VMCNT,VSCNT}
