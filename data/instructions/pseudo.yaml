# Pseudo-instructions that later passes expand, and exports.
# index.yaml explains the notation.

defaults:
  unit: pseudo
  reads: exec
  cost: 1
  divergence: follows

profiles:
  like_adjcallstackup:
    writes: exec scc
    flags: side_effects
    operands: src0 src1
    by_family: src0 src1
    families:
      - {kinds: imm imm, reads: "", writes: scc, opcodes: "{ADJCALLSTACKDOWN,ADJCALLSTACKUP}"}
      - {kinds: imm imm, reads: "", writes: "", opcodes: ATOMIC_FENCE}
      - kinds: s_i64 any
        unit: control
        reads: ""
        writes: ""
        flags: call convergent
        opcodes: SI_CALL_ISEL
      - {kinds: mask_xexec_src imm, flags: store, opcodes: SI_DEMOTE_I1}
      - {kinds: s_i32 imm, reads: "", writes: exec, opcodes: SI_INIT_EXEC_FROM_INPUT}
      - kinds: mask_xexec_src imm
        flags: load store side_effects convergent
        opcodes: SI_KILL_I1_PSEUDO
      - kinds: mask_xexec_src imm
        unit: control
        flags: side_effects terminator
        opcodes: SI_KILL_I1_TERMINATOR
      - kinds: mask any
        unit: control
        flags: side_effects terminator
        divergence: varies
        opcodes: SI_LOOP

  like_av_mov_b32_imm_pseudo:
    needs: mai-insts
    operands: vdst = src0
    by_family: vdst src0
    families:
      - {kinds: av32 i32_inline, opcodes: AV_MOV_B32_IMM_PSEUDO}
      - {kinds: av64_unaligned imm, cost: 2, opcodes: AV_MOV_B64_IMM_PSEUDO}

  like_endpgm_trap:
    reads: ""
    flags: side_effects
    operands: ""
    families:
      - {opcodes: "{ENDPGM,SIMULATED}_TRAP"}
      - {reads: exec scc, opcodes: SI_EARLY_TERMINATE_SCC0}
      - {flags: load store side_effects, cost: 0, opcodes: SI_MASKED_UNREACHABLE}
      - {unit: control, flags: terminator barrier, opcodes: SI_RETURN}
      - {unit: control, flags: variadic terminator barrier, opcodes: SI_RETURN_TO_EPILOG}
      - {flags: side_effects convergent, cost: 0, opcodes: WAVE_BARRIER}

  like_enter_strict_wqm:
    reads: ""
    operands: sdst = src0
    by_family: sdst src0
    families:
      - {kinds: mask imm, reads: exec, writes: exec scc, opcodes: "ENTER_STRICT_{WQM,WWM}"}
      - {kinds: mask mask, opcodes: "EXIT_STRICT_{WQM,WWM}"}
      - {kinds: s64 any, needs: 64-bit-literals, opcodes: SI_PC_ADD_REL_OFFSET64}

  like_exp:
    unit: export
    flags: store
    operands: tgt src0 src1 src2 src3 vm compr en
    kinds: {src0: v32, src1: v32, src2: v32, src3: v32}
    families:
      - {needs: export-insts, opcodes: EXP}
      - {flags: load store, needs: export-insts, opcodes: EXP_DONE}
      - {reads: exec m0, needs: row-exports, opcodes: EXP_ROW}
      - {reads: exec m0, flags: load store, needs: row-exports, opcodes: EXP_ROW_DONE}

  like_fptrunc_round_f16_f32_pseudo:
    reads: mode exec
    operands: vdst = src0 src1
    kinds: {vdst: v32}
    by_family: src0
    families:
      - {kinds: v32, unless: true16, opcodes: FPTRUNC_ROUND_F16_F32_PSEUDO}
      - {kinds: v32, needs: true16, opcodes: FPTRUNC_ROUND_F16_F32_PSEUDO_fake16_e32}
      - {kinds: v64_unaligned, opcodes: FPTRUNC_ROUND_F32_F64_PSEUDO}

  like_fptrunc_round_f16_f32_pseudo_t16_e64:
    reads: mode exec
    needs: use-real-true16
    operands: vdst = src0_modifiers src0 clamp omod op_sel round
    kinds: {vdst: v16, src0: f32}
    opcodes: FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64

  like_iglp_opt:
    reads: ""
    flags: side_effects terminator
    operands: src0
    by_family: src0
    families:
      - {kinds: imm, flags: side_effects convergent, cost: 0, opcodes: IGLP_OPT SCHED_BARRIER}
      - {kinds: any, unit: control, opcodes: SI_BR_UNDEF}
      - kinds: mask
        reads: exec
        writes: exec scc
        flags: load store side_effects
        opcodes: SI_END_CF
      - {kinds: imm, writes: exec, flags: side_effects, opcodes: SI_INIT_EXEC}
      - {kinds: s_i32, writes: m0, flags: side_effects, opcodes: SI_INIT_M0}
      - {kinds: any, unit: control, reads: exec, flags: terminator, opcodes: SI_WATERFALL_LOOP}
      - kinds: mask
        unit: control
        flags: side_effects terminator barrier
        opcodes: SI_WHOLE_WAVE_FUNC_RETURN

  like_sched_group_barrier:
    writes: vcc
    flags: side_effects convergent
    operands: src0 src1 src2
    by_family: src0
    families:
      - {kinds: imm, reads: "", writes: "", cost: 0, opcodes: SCHED_GROUP_BARRIER}
      - kinds: i32
        flags: load store side_effects convergent
        opcodes: SI_KILL_F32_COND_IMM_PSEUDO
      - kinds: i32
        unit: control
        flags: side_effects terminator
        opcodes: SI_KILL_F32_COND_IMM_TERMINATOR

  like_si_call:
    unit: control
    reads: ""
    flags: side_effects call convergent
    operands: dst = src0 callee
    kinds: {dst: s64, src0: s_i64, callee: any}
    opcodes: SI_CALL

  like_si_cs_chain_tc_w32:
    unit: control
    reads: ""
    flags: terminator call convergent barrier
    operands: src0 callee fpdiff exec
    kinds: {src0: sgpr64, callee: any}
    by_family: exec
    families:
      - {kinds: s_i32, opcodes: SI_CS_CHAIN_TC_W32}
      - {kinds: s_i64, opcodes: SI_CS_CHAIN_TC_W64}

  like_si_indirect_dst_v1:
    writes: m0 exec scc
    operands: vdst = src@vdst idx offset val
    kinds: {idx: vs32, val: v32}
    by_family: vdst src
    families:
      - {kinds: v32 v32, flags: side_effects, opcodes: SI_INDIRECT_DST_V1}
      - {kinds: v320_unaligned v320_unaligned, opcodes: SI_INDIRECT_DST_V10}
      - {kinds: v352_unaligned v352_unaligned, opcodes: SI_INDIRECT_DST_V11}
      - {kinds: v384_unaligned v384_unaligned, opcodes: SI_INDIRECT_DST_V12}
      - {kinds: v512_unaligned v512_unaligned, opcodes: SI_INDIRECT_DST_V16}
      - {kinds: v64_unaligned v64_unaligned, opcodes: SI_INDIRECT_DST_V2}
      - {kinds: v96_unaligned v96_unaligned, opcodes: SI_INDIRECT_DST_V3}
      - {kinds: v1024_unaligned v1024_unaligned, opcodes: SI_INDIRECT_DST_V32}
      - {kinds: v128_unaligned v128_unaligned, opcodes: SI_INDIRECT_DST_V4}
      - {kinds: v160_unaligned v160_unaligned, opcodes: SI_INDIRECT_DST_V5}
      - {kinds: v192_unaligned v192_unaligned, opcodes: SI_INDIRECT_DST_V6}
      - {kinds: v224_unaligned v224_unaligned, opcodes: SI_INDIRECT_DST_V7}
      - {kinds: v256_unaligned v256_unaligned, opcodes: SI_INDIRECT_DST_V8}
      - {kinds: v288_unaligned v288_unaligned, opcodes: SI_INDIRECT_DST_V9}

  like_si_indirect_src_v1:
    writes: m0 exec scc
    operands: vdst = src idx offset
    kinds: {vdst: v32, idx: vs32}
    by_family: src
    families:
      - {kinds: v32, flags: side_effects, opcodes: SI_INDIRECT_SRC_V1}
      - {kinds: v320_unaligned, opcodes: SI_INDIRECT_SRC_V10}
      - {kinds: v352_unaligned, opcodes: SI_INDIRECT_SRC_V11}
      - {kinds: v384_unaligned, opcodes: SI_INDIRECT_SRC_V12}
      - {kinds: v512_unaligned, opcodes: SI_INDIRECT_SRC_V16}
      - {kinds: v64_unaligned, opcodes: SI_INDIRECT_SRC_V2}
      - {kinds: v96_unaligned, opcodes: SI_INDIRECT_SRC_V3}
      - {kinds: v1024_unaligned, opcodes: SI_INDIRECT_SRC_V32}
      - {kinds: v128_unaligned, opcodes: SI_INDIRECT_SRC_V4}
      - {kinds: v160_unaligned, opcodes: SI_INDIRECT_SRC_V5}
      - {kinds: v192_unaligned, opcodes: SI_INDIRECT_SRC_V6}
      - {kinds: v224_unaligned, opcodes: SI_INDIRECT_SRC_V7}
      - {kinds: v256_unaligned, opcodes: SI_INDIRECT_SRC_V8}
      - {kinds: v288_unaligned, opcodes: SI_INDIRECT_SRC_V9}

  like_si_init_whole_wave:
    reads: ""
    operands: sdst =
    by_family: sdst
    families:
      - {kinds: s32, opcodes: GET_GROUPSTATICSIZE}
      - kinds: s64
        writes: scc
        flags: side_effects
        needs: shader-cycles-hi-lo-registers
        opcodes: GET_SHADERCYCLESHILO
      - kinds: mask
        reads: exec
        writes: exec
        flags: side_effects convergent
        divergence: varies
        opcodes: SI_INIT_WHOLE_WAVE SI_WHOLE_WAVE_FUNC_SETUP
      - {kinds: mask, reads: exec, flags: load, divergence: varies, opcodes: SI_LIVE_MASK}
      - {kinds: mask, divergence: varies, opcodes: SI_PS_LIVE}

  like_si_spill_s32:
    reads: exec
    forms:
      _SAVE: {operands: data addr, flags: store}
      _RESTORE: {operands: data = addr, flags: load}
    kinds: {data: any, addr: any}
    opcodes: SI_SPILL_S{32,64,96,128,160,192,224,256,288,320,352,384,512,1024}

  like_si_spill_s32_to_vgpr:
    reads: ""
    flags: convergent
    operands: vdst = src0 src1 vdst_in@vdst
    kinds: {vdst: v32, src0: s32}
    opcodes: SI_SPILL_S32_TO_VGPR

  like_si_restore_s32_from_vgpr:
    reads: ""
    flags: convergent
    operands: sdst = src0 src1
    kinds: {sdst: s32, src0: v32}
    opcodes: SI_RESTORE_S32_FROM_VGPR

  like_si_spill_v32:
    forms:
      _SAVE: {operands: data addr soffset offset, flags: store}
      _RESTORE: {operands: data = addr soffset offset, flags: load}
    kinds: {data: any, addr: any, soffset: s32}
    opcodes: >-
      SI_SPILL_{V,A,AV}{32,64,96,128,160,192,224,256,288,320,352,384,512,1024}
      SI_SPILL_WWM_{V,AV}32

  like_si_tcreturn:
    unit: control
    reads: ""
    flags: terminator call convergent
    operands: src0 callee fpdiff
    kinds: {callee: any}
    by_family: src0
    families:
      - {kinds: ccr_sgpr_64, flags: terminator call convergent barrier, opcodes: SI_TCRETURN}
      - kinds: sgpr64
        flags: side_effects terminator call convergent barrier
        opcodes: SI_TCRETURN_CHAIN
      - kinds: gfx_ccr_sgpr_64
        flags: terminator call convergent barrier
        opcodes: SI_TCRETURN_GFX

  like_si_tcreturn_gfx_wholewave:
    unit: control
    reads: ""
    flags: side_effects terminator call convergent barrier
    operands: orig_exec src0 callee fpdiff
    kinds: {orig_exec: mask, src0: gfx_ccr_sgpr_64, callee: any}
    opcodes: SI_TCRETURN_GFX_WholeWave

  like_wave_reduce_or_pseudo_b32:
    operands: sdst = src0 src1
    by_family: sdst src0 src1
    families:
      - kinds: mask mask any
        unit: control
        writes: exec scc
        flags: side_effects terminator
        divergence: varies
        opcodes: SI_{ELSE,IF}
      - {kinds: mask mask mask, reads: "", writes: scc, opcodes: SI_IF_BREAK}
      - {kinds: s64 any any, reads: "", writes: scc, opcodes: SI_PC_ADD_REL_OFFSET}
      - kinds: sgpr32 i32 i32
        opcodes: >-
          WAVE_REDUCE_{ADD,MAX,MIN,SUB}_PSEUDO_I32 WAVE_REDUCE_{AND,OR,XOR}_PSEUDO_B32
          WAVE_REDUCE_{FADD,FMAX,FMIN,FSUB}_PSEUDO_F32 WAVE_REDUCE_{UMAX,UMIN}_PSEUDO_U32
      - kinds: sgpr64 i64 i32
        opcodes: >-
          WAVE_REDUCE_{ADD,SUB,UMAX,UMIN}_PSEUDO_U64 WAVE_REDUCE_{AND,OR,XOR}_PSEUDO_B64
          WAVE_REDUCE_{MAX,MIN}_PSEUDO_I64

  like_wqm:
    operands: dst = src0
    kinds: {dst: any, src0: any}
    families:
      - {writes: exec vcc, flags: side_effects, opcodes: SI_ILLEGAL_COPY}
      - {opcodes: SOFT_WQM WQM}
      - {early_clobber: dst, opcodes: "STRICT_{WQM,WWM}"}
      - {reads: "", flags: convergent, opcodes: WWM_COPY}

  like_si_cs_chain_tc_w32_dvgpr:
    unit: control
    reads: ""
    flags: terminator call convergent variadic barrier
    needs: gfx12-insts
    operands: src0 callee fpdiff exec
    kinds: {src0: sgpr64, callee: any}
    by_family: exec
    families:
      - {kinds: s_i32, opcodes: SI_CS_CHAIN_TC_W32_DVGPR}
      - {kinds: s_i64, opcodes: SI_CS_CHAIN_TC_W64_DVGPR}
