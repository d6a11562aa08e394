# Interpolation of a pixel shader's attributes. index.yaml explains the notation.

defaults:
  unit: valu
  reads: mode m0 exec
  cost: 1
  divergence: varies

profiles:
  # These fetch their parameters from LDS themselves.
  like_v_interp_mov_f32:
    needs: lds-interpolation
    operands: vdst = param attr attrchan
    kinds: {vdst: v32}
    opcodes: V_INTERP_MOV_F32

  like_v_interp_p1_f32:
    needs: lds-interpolation
    operands: vdst = src0 attr attrchan
    kinds: {vdst: v32, src0: v32}
    families:
      - {unless: ldsbankcount16, opcodes: V_INTERP_P1_F32}
      - {needs: ldsbankcount16, early_clobber: vdst, opcodes: V_INTERP_P1_F32_16bank}

  like_v_interp_p2_f32:
    needs: lds-interpolation
    operands: vdst = src2@vdst src0 attr attrchan
    kinds: {vdst: v32, src0: v32}
    opcodes: V_INTERP_P2_F32

  like_v_interp_p1ll_f16:
    needs: lds-interpolation 16-bit-insts
    unless: ldsbankcount16
    flags: vop3
    operands: vdst = src0_modifiers src0 attr attrchan high clamp omod
    kinds: {vdst: v32, src0: v32}
    opcodes: V_INTERP_P1LL_F16

  like_v_interp_p1lv_f16:
    needs: lds-interpolation 16-bit-insts
    flags: vop3
    operands: vdst = src0_modifiers src0 attr attrchan src2_modifiers src2 high clamp omod
    kinds: {vdst: v32, src0: v32, src2: v32}
    opcodes: V_INTERP_P1LV_F16

  like_v_interp_p2_f16:
    needs: lds-interpolation 16-bit-insts
    flags: vop3
    operands: vdst = src0_modifiers src0 attr attrchan src2_modifiers src2 high clamp
    kinds: {vdst: v32, src0: v32, src2: v32}
    opcodes: V_INTERP_P2_F16

  # These load the parameters into the lanes of each quad,
  like_lds_param_load:
    unit: lds
    reads: m0 exec
    flags: load
    needs: register-interpolation
    unless: gfx12-insts
    forms:
      _PARAM_LOAD: vdst = attr attrchan waitvdst
      _DIRECT_LOAD: vdst = waitvdst
    kinds: {vdst: v32}
    opcodes: LDS

  like_ds_param_load:
    unit: lds
    reads: m0 exec
    flags: load
    needs: register-interpolation gfx12-insts
    forms:
      _PARAM_LOAD: vdst = attr attrchan waitvdst waitvsrc
      _DIRECT_LOAD: vdst = waitvdst waitvsrc
    kinds: {vdst: v32}
    opcodes: DS

  # and these read them there.
  like_v_interp_p10_f32_inreg:
    reads: m0 exec mode
    needs: register-interpolation
    operands: vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp waitexp
    kinds: {vdst: v32, src0: v32, src1: v32, src2: v32}
    opcodes: V_INTERP_{P10,P2}_F32_inreg

  like_v_interp_p10_f16_f32_inreg:
    reads: m0 exec mode
    needs: register-interpolation
    forms:
      _{t16,fake16}: >-
        vdst = src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp op_sel waitexp
    kinds: {src0: half, src1: v32}
    by_family: vdst src2
    families:
      - {kinds: v32 half, opcodes: V_INTERP_P10_F16_F32_inreg}
      - {kinds: half v32, opcodes: V_INTERP_P2_F16_F32_inreg}
      - {kinds: v32 half, reads: m0 exec, opcodes: V_INTERP_P10_RTZ_F16_F32_inreg}
      - {kinds: half v32, reads: m0 exec, opcodes: V_INTERP_P2_RTZ_F16_F32_inreg}
