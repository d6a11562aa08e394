# Every amdgcn processor that llc 22 knows, as deltas. docs/subtargets.md describes the format.
format: 1

# llc's own features, by llc's names. Many change nothing before instruction scheduling.
features: [
  1024-addressable-vgprs, 16-bit-insts, 45-bit-num-records-buffer-resource, 64-bit-literals, a16,
  add-min-max-insts, add-no-carry-insts, add-sub-u64-insts, addressablelocalmemorysize163840,
  addressablelocalmemorysize32768, addressablelocalmemorysize327680,
  addressablelocalmemorysize65536, agent-scope-fine-grained-remote-memory-atomics,
  allocate1_5xvgprs, aperture-regs, architected-flat-scratch, architected-sgprs, ashr-pk-insts,
  assembler-permissive-wavesize, atomic-buffer-global-pk-add-f16-insts,
  atomic-buffer-global-pk-add-f16-no-rtn-insts, atomic-buffer-pk-add-bf16-inst,
  atomic-csub-no-rtn-insts, atomic-ds-pk-add-16-insts, atomic-fadd-no-rtn-insts,
  atomic-fadd-rtn-insts, atomic-flat-pk-add-16-insts, atomic-fmin-fmax-flat-f32,
  atomic-fmin-fmax-flat-f64, atomic-fmin-fmax-global-f32, atomic-fmin-fmax-global-f64,
  atomic-global-pk-add-bf16-inst, auto-waitcnt-before-barrier, back-off-barrier, bf16-cvt-insts,
  bf16-pk-insts, bf16-trans-insts, bf8-cvt-scale-insts, bitop3-insts, block-vgpr-csr,
  bvh-dual-bvh-8-insts, ci-insts, clusters, cube-insts, cumode, cvt-fp8-vop1-bug, cvt-norm-insts,
  cvt-pk-f16-f32-inst, cvt-pknorm-vop2-insts, cvt-pknorm-vop3-insts, d16-write-vgpr32,
  default-component-broadcast, default-component-zero, dl-insts, dot1-insts, dot10-insts,
  dot11-insts, dot12-insts, dot13-insts, dot2-insts, dot3-insts, dot4-insts, dot5-insts, dot6-insts,
  dot7-insts, dot8-insts, dot9-insts, dpp, dpp-64bit, dpp-src1-sgpr, dpp8, ds-src2-insts, dumpcode,
  emulated-system-scope-atomics, enable-ds128, enable-flat-scratch, enable-prt-strict-null,
  extended-image-insts, f16bf16-to-fp6bf6-cvt-scale-insts, f32-to-f16bf16-cvt-sr-insts,
  fast-denormal-f32, fast-fmaf, flat-address-space, flat-atomic-fadd-f32-inst,
  flat-buffer-global-fadd-f64-inst, flat-for-global, flat-global-insts, flat-gvs-mode,
  flat-inst-offsets, flat-scratch-insts, flat-segment-offset-bug, fma-mix-bf16-insts, fma-mix-insts,
  fmacf64-inst, fmaf, fp4-cvt-scale-insts, fp64, fp6bf6-cvt-scale-insts, fp8-conversion-insts,
  fp8-cvt-scale-insts, fp8-insts, fp8e5m3-insts, full-rate-64-ops, g16, gcn3-encoding, gds,
  get-wave-id-inst, gfx10-3-insts, gfx10-insts, gfx10_a-encoding, gfx10_b-encoding, gfx11-insts,
  gfx12-insts, gfx1250-insts, gfx7-gfx8-gfx9-insts, gfx8-insts, gfx9-insts, gfx90a-insts,
  gfx940-insts, gfx950-insts, globally-addressable-scratch, gws, half-rate-64-ops,
  ieee-minimum-maximum-insts, image-gather4-d16-bug, image-insts, image-store-d16-bug,
  inst-fwd-prefetch-bug, int-clamp-insts, inv-2pi-inline-imm, kernarg-preload,
  lds-barrier-arrive-atomic, lds-branch-vmem-war-hazard, lds-misaligned-bug, ldsbankcount16,
  ldsbankcount32, lerp-inst, load-store-opt, lshl-add-u64-inst, mad-intra-fwd-bug,
  mad-mac-f32-insts, mad-mix-insts, mad-u32-inst, mai-insts, max-hard-clause-length-32,
  max-hard-clause-length-63, max-private-element-size-16, max-private-element-size-4,
  max-private-element-size-8, mcast-load-insts, memory-atomic-fadd-f32-denormal-support,
  mfma-inline-literal-bug, mimg-r128, min3-max3-pkf16, minimum3-maximum3-f16, minimum3-maximum3-f32,
  minimum3-maximum3-pkf16, movrel, msaa-load-dst-sel-bug, negative-scratch-offset-bug,
  negative-unaligned-scratch-offset-bug, no-data-dep-hazard, no-sdst-cmpx, nsa-clause-bug,
  nsa-encoding, nsa-to-vmem-bug, offset-3f-bug, packed-fp32-ops, packed-tid, partial-nsa-encoding,
  permlane16-swap, permlane32-swap, pk-add-min-max-insts, pk-fmac-f16-inst, point-sample-accel,
  precise-memory, priv-enabled-trap2-nop-bug, prng-inst, promote-alloca, pseudo-scalar-trans,
  qsad-insts, r128-a16, real-true16, relaxed-buffer-oob-mode, required-export-priority,
  requires-cov6, restricted-soffset, s-memrealtime, s-memtime-inst, s-wakeup-barrier-inst,
  sad-insts, safe-cu-prefetch, safe-smem-prefetch, salu-float, scalar-atomics, scalar-dwordx3-loads,
  scalar-flat-scratch-insts, scalar-stores, sdwa, sdwa-mav, sdwa-omod, sdwa-out-mods-vopc,
  sdwa-scalar, sdwa-sdst, setprio-inc-wg-inst, setreg-vgpr-msb-fixup, sgpr-init-bug,
  shader-cycles-hi-lo-registers, shader-cycles-register, si-scheduler, smem-to-vector-write-hazard,
  sramecc, sramecc-support, tanh-insts, tensor-cvt-lut-insts, tgsplit, transpose-load-f4f6-insts,
  trap-handler, trig-reduced-range, true16, unaligned-access-mode, unaligned-buffer-access,
  unaligned-ds-access, unaligned-scratch-access, unpacked-d16-vmem, unsafe-ds-offset-folding,
  user-sgpr-init16-bug, valu-trans-use-hazard, vcmpx-exec-war-hazard, vcmpx-permlane-hazard,
  vgpr-align2, vgpr-index-mode, vmem-pref-insts, vmem-to-lds-load-insts,
  vmem-to-scalar-write-hazard, vmem-write-vgpr-in-order, vop3-literal, vop3p, vopd, vscnt,
  wait-xcnt, waits-before-system-scope-stores, wavefrontsize16, wavefrontsize32, wavefrontsize64,
  xf32-insts, xnack, xnack-support,
]

# Turning a feature on turns these on. Turning one of these off turns the feature off.
implies:
  atomic-buffer-global-pk-add-f16-insts: [flat-global-insts]
  atomic-buffer-global-pk-add-f16-no-rtn-insts: [flat-global-insts]
  atomic-fadd-no-rtn-insts: [flat-global-insts]
  atomic-fadd-rtn-insts: [flat-global-insts]
  atomic-fmin-fmax-flat-f32: [flat-address-space]
  atomic-fmin-fmax-flat-f64: [flat-address-space]
  atomic-global-pk-add-bf16-inst: [flat-global-insts]
  cvt-fp8-vop1-bug: [fp8-conversion-insts]
  flat-atomic-fadd-f32-inst: [flat-address-space]
  flat-global-insts: [flat-address-space]
  flat-gvs-mode: [flat-address-space]
  flat-scratch-insts: [flat-address-space]
  gfx950-insts: [
    ashr-pk-insts, bf8-cvt-scale-insts, cvt-pk-f16-f32-inst, f16bf16-to-fp6bf6-cvt-scale-insts,
    f32-to-f16bf16-cvt-sr-insts, fp4-cvt-scale-insts, fp6bf6-cvt-scale-insts, fp8-cvt-scale-insts,
    minimum3-maximum3-f32, minimum3-maximum3-pkf16, permlane16-swap, permlane32-swap,
  ]

# Facts that llc reads off the generation. Passes ask for them as for any feature.
traits:
  - addr64                        # MUBUF takes a 64-bit address in VGPRs
  - flat-insts                    # FLAT instructions exist, so global memory can go through them
  - lds-needs-m0                  # DS instructions read the LDS limit from M0
  - usable-ds-offset              # a DS offset is right even when the base is negative
  - private-range-checked         # MUBUF range-checks a private address before adding the offset
  - soffset-clamp-bug             # MUBUF address clamping goes wrong with a nonzero soffset
  - signed-scratch-offsets        # the address registers of a scratch access may be negative
  - flat-scratch-svs-swizzle-bug  # SGPR + VGPR scratch addresses break on a carry out of bit 1
  - multi-dword-flat-scratch      # a FLAT access to scratch may be wider than a dword
  - d16-load-store                # loads and stores of either half of a VGPR
  - d16-images                    # images and formatted buffers with 16-bit data
  - scalar-subword-loads          # SMEM loads of 8 and 16 bits
  - scalar-compare-eq64           # S_CMP_EQ_U64 and S_CMP_LG_U64
  - scalar-add-64                 # S_ADD_U64 and S_SUB_U64
  - scalar-mul-64                 # S_MUL_U64
  - unreversed-valu-shifts        # V_LSHL, V_LSHR and V_ASHR, besides their REV forms
  - mad-u64-u32                   # V_MAD_U64_U32 and V_MAD_I64_I32
  - mad-f16                       # V_MAD_F16
  - med3-16                       # V_MED3 of 16-bit values
  - minmax-insts                  # V_MINMAX and V_MAXMIN
  - fmin-fmax-legacy              # V_MIN_LEGACY_F32 and V_MAX_LEGACY_F32
  - min-max-denorm-modes          # float min and max obey the denormal mode
  - zeroes-high-16-bits           # most 16-bit VALU results clear the high half of their VGPR
  - fract-bug                     # V_FRACT_F64 is unreliable
  - usable-div-scale-condition    # the condition result of V_DIV_SCALE is right
  - denorm-mode-inst              # S_DENORM_MODE
  - ieee-mode                     # the mode register has the IEEE bit
  - dx10-clamp-mode               # the mode register has the DX10_CLAMP bit
  - permlane-x16                  # V_PERMLANE16 and V_PERMLANEX16
  - permlane-64                   # V_PERMLANE64
  - split-barriers                # a barrier is a signal and a wait
  - doorbell-id                   # a trap handler can find its queue without the queue pointer
  - workgroup-processors          # two compute units can share a work-group
  - sgprs-limit-occupancy         # the waves of a SIMD divide one SGPR file
  - prefer-vgpr-index-mode        # what llc's -amdgpu-vgpr-index-mode asks for

# The operating systems of a triple, each a feature too. `chip` stands in for a missing -mcpu, and
# `generation` for a missing generation.
systems:
  unknown: {chip: generic, generation: southern-islands}
  mesa3d: {chip: generic, generation: southern-islands}
  amdpal: {chip: generic, generation: southern-islands}
  amdhsa: {chip: generic-hsa, generation: sea-islands}

# Features that are on where their condition holds, unless -mattr names them.
defaults:
  promote-alloca: {}
  load-store-opt: {}
  enable-ds128: {}
  enable-prt-strict-null: {}
  unaligned-access-mode: {all: [amdhsa]}
  trap-handler: {all: [amdhsa]}
  flat-for-global: {all: [flat-insts], any: [amdhsa, not addr64]}
  # Code must allow for these two unless it is told that they are off.
  xnack: {all: [xnack-support]}
  sramecc: {all: [sramecc-support]}

# Features that follow from others, worked out last and in this order.
derived:
  # a memory access may be replayed after a page fault
  xnack-enabled: {all: [xnack-support, xnack]}
  # VGPRs may be protected by ECC
  sramecc-enabled: {all: [sramecc-support, sramecc]}
  # a D16 load keeps the other half of its VGPR
  d16-preserves-unused-bits: {all: [d16-load-store, not sramecc-enabled]}
  # private memory goes through SCRATCH instructions, not MUBUF
  flat-scratch-enabled:
    all: [flat-scratch-insts]
    any: [architected-flat-scratch, enable-flat-scratch]
  # a scratch address may be an SGPR plus a VGPR
  flat-scratch-svs-mode: {any: [gfx940-insts, gfx11-insts]}
  # global and buffer accesses need no alignment
  unaligned-buffer-access-enabled: {all: [unaligned-buffer-access, unaligned-access-mode]}
  # LDS accesses need no alignment
  unaligned-ds-access-enabled: {all: [unaligned-ds-access, unaligned-access-mode]}
  # private accesses need no alignment
  unaligned-scratch-access-enabled: {all: [unaligned-scratch-access, unaligned-access-mode]}
  # an LDS access wider than a dword needs its natural alignment
  lds-misaligned-bug-in-effect: {all: [lds-misaligned-bug, not cumode]}
  # a work-group spreads over two compute units
  wgp-mode: {all: [workgroup-processors, not cumode]}
  # a work-group has two SIMDs, not four
  half-processor-mode: {all: [workgroup-processors, cumode, not gfx1250-insts]}
  # 96-bit vector loads and stores
  dwordx3-load-stores: {all: [ci-insts]}
  # DS accesses of 96 and 128 bits exist
  ds96-and-ds128: {all: [ci-insts]}
  # DS accesses of 96 and 128 bits are wanted
  use-ds128: {all: [ds96-and-ds128, enable-ds128]}
  # the remainder of a buffer offset may go in soffset
  mubuf-soffset-split: {all: [not soffset-clamp-bug, not restricted-soffset]}
  # the cache policy of an access is a temporal hint and a scope, not GLC, SLC and DLC
  scoped-cache-policy: {all: [gfx12-insts]}
  # DS_CMPSTORE, which takes its operands in the other order, replaces DS_CMPST
  ds-cmpstore: {all: [gfx11-insts]}
  # DS_ORDERED_COUNT is told how many dwords to update
  ordered-count-dwords: {all: [gfx10-insts]}
  # DS_ORDERED_COUNT is told the kind of shader
  ordered-count-shader-type: {all: [not gfx11-insts]}
  # DS_ADD_GS_REG_RTN and DS_SUB_GS_REG_RTN
  gds-registers: {all: [gfx11-insts, gds]}
  # DS_ADD_F32
  lds-atomic-add-f32: {all: [gfx8-insts]}
  # DS_ADD_F64
  lds-atomic-add-f64: {any: [gfx90a-insts, gfx1250-insts]}
  # V_TRUNC_F64, V_CEIL_F64, V_FLOOR_F64 and V_RNDNE_F64
  round-f64: {all: [ci-insts]}
  # S_MUL_HI_U32 and S_MUL_HI_I32
  scalar-mul-hi: {all: [gfx9-insts]}
  # a matrix instruction can accumulate in VGPRs as well as in AGPRs
  vgpr-accumulators: {all: [gfx90a-insts]}
  # S_PACK_LL, S_PACK_LH and S_PACK_HH
  scalar-pack: {all: [gfx9-insts]}
  # V_RCP_LEGACY, V_RSQ_LEGACY, V_RSQ_CLAMP and V_LOG_CLAMP
  legacy-transcendentals: {all: [not gfx8-insts]}
  # a wide multiply-add whose high half is unused can stall on a false dependency
  mad-64-false-dependency: {all: [gfx10-insts]}
  # V_MAC_LEGACY_F32
  mac-legacy: {all: [mad-mac-f32-insts], any: [not gfx8-insts, gfx10-insts]}
  # S_PACK_HL
  scalar-pack-hl: {all: [gfx11-insts]}
  # V_MINIMUM and V_MAXIMUM, which pass a NaN on
  ieee-min-max: {all: [ieee-minimum-maximum-insts]}
  # 16-bit values live in VGPR halves (the _t16 opcodes)
  use-real-true16: {all: [true16, real-true16]}
  # 16-bit values fill whole VGPRs (the _fake16 opcodes)
  use-fake-true16: {all: [true16, not real-true16]}
  # vectors are indexed in GPR index mode, not with MOVREL
  use-vgpr-index-mode: {all: [vgpr-index-mode], any: [not movrel, prefer-vgpr-index-mode]}
  # DS_BPERMUTE reaches only the 32 lanes of its own half of the wave
  bpermute-within-halves: {all: [gfx10-insts, wavefrontsize64, not gfx12-insts]}
  # a dot product must not select the halves of its sources
  dot-op-sel-hazard: {any: [gfx940-insts, gfx11-insts]}
  # EXP
  export-insts: {all: [not gfx90a-insts, not gfx1250-insts]}
  # V_INTERP fetches its parameters from LDS
  lds-interpolation: {all: [not gfx90a-insts, not gfx11-insts]}
  # V_INTERP takes its parameters in VGPRs, from LDS_PARAM_LOAD
  register-interpolation: {all: [gfx11-insts, not gfx90a-insts, not gfx1250-insts]}
  # EXP has the COMPR flag
  compressed-export: {all: [not gfx11-insts]}
  # IMAGE_ATOMIC_FMIN and IMAGE_ATOMIC_FMAX
  image-atomic-fmin-fmax: {all: [not gfx11-insts], any: [not gfx8-insts, gfx10-insts]}
  # samples without a result, which only fill the cache
  image-prefetch: {all: [gfx10-insts]}
  # S_PREFETCH_DATA
  prefetch: {all: [gfx12-insts]}
  # a kernel's preloaded SGPRs are padded to 16
  user-sgpr-init16-bug-in-effect: {all: [user-sgpr-init16-bug, wavefrontsize32]}
  # a kernel may have 32 user SGPRs, not 16
  32-user-sgprs: {all: [gfx1250-insts]}
  # hull and geometry shaders run in one wave with the stage before them
  merged-shader-stages: {all: [gfx9-insts]}
  # V_ADD3, V_OR3, V_XAD, V_AND_OR, V_LSHL_ADD, V_ADD_LSHL and V_LSHL_OR
  fused-integer-ops: {all: [gfx9-insts]}
  # S_LSHL1_ADD_U32 to S_LSHL4_ADD_U32
  scalar-shift-add: {all: [gfx9-insts]}
  # V_MAD_U64_U32 is as fast as a 32-bit multiply
  full-rate-mad-64: {all: [gfx9-insts]}
  # the mode register has the FP16_OVFL bit
  half-overflow-mode: {all: [gfx9-insts]}
  # V_XOR3_B32
  xor3: {all: [gfx10-insts]}
  # V_PERM_B32
  byte-permute: {all: [gfx8-insts]}
  # a VOP3 instruction can choose the halves of its operands: the _gfx9 and _opsel opcodes
  vop3-op-sel: {all: [gfx9-insts]}
  # 64-bit adds, multiplies and left shifts have a VOP2 form: the _pseudo opcodes
  vop2-64-bit: {all: [gfx12-insts]}
  # 16-bit integer arithmetic is VOP3 only, and its adds are named NC
  vop3-only-short-integers: {all: [gfx10-insts]}
  # V_FMAC_F16
  fmac-f16: {all: [gfx10-insts]}
  # V_FMA_LEGACY_F32
  fma-legacy: {all: [gfx10-3-insts]}
  # V_FMAC_LEGACY_F32
  fmac-legacy: {all: [gfx10-3-insts, not gfx12-insts]}
  # V_MIN_NUM_F64 and V_MAX_NUM_F64
  min-max-num: {all: [gfx12-insts]}
  # V_CMP_F and V_CMP_TRU
  constant-float-compares: {all: [not gfx12-insts]}
  # 8-bit floats have one zero, one NaN and no infinity, unlike those of the OCP
  fp8-fnuz: {all: [fp8-insts, not gfx950-insts]}
  # DS_PERMUTE_B32 and DS_BPERMUTE_B32
  ds-permute: {all: [gfx8-insts]}
  # DS_BPERMUTE_FI_B32
  ds-bpermute-fi: {all: [gfx12-insts]}
  # V_PERMLANE16_VAR and V_PERMLANEX16_VAR
  permlane-var: {all: [gfx12-insts]}
  # the float atomics that ignore a NaN
  atomic-min-max-num: {all: [gfx12-insts]}
  # GLOBAL_ATOMIC_ORDERED_ADD_B64
  atomic-ordered-add: {all: [gfx12-insts, not gfx1250-insts]}
  # atomic subtractions that clamp or are conditional, in every address space
  atomic-guarded-sub: {all: [gfx12-insts]}
  # GLOBAL_LOAD_TR
  global-transposed-loads: {all: [gfx12-insts]}
  # DS_READ_*_TR
  lds-transposed-reads: {all: [gfx950-insts]}
  # loads of 96 and 128 bits straight into LDS
  wide-loads-to-lds: {all: [gfx950-insts]}
  # BUFFER_LOAD with the LDS flag
  buffer-loads-to-lds: {all: [not gfx11-insts]}
  # S_WAIT_LOADCNT and its like, one for each counter
  split-wait-counters: {all: [gfx12-insts]}
  # S_SENDMSG_RTN
  sendmsg-rtn: {all: [gfx11-insts]}
  # EXP_ROW
  row-exports: {all: [gfx11-insts, not gfx1250-insts]}
  # the source SRC_POPS_EXITING_WAVE_ID
  pops-wave-id: {all: [gfx9-insts, not gfx11-insts]}
  # S_BITREPLICATE_B64_B32
  scalar-bit-replicate: {all: [gfx9-insts]}
  # WMMA, with each operand repeated in every group of 16 lanes
  wmma-replicated: {all: [gfx11-insts, not gfx12-insts]}
  # WMMA and SWMMAC, with each operand spread over the whole wave
  wmma-spread: {all: [gfx12-insts, not gfx1250-insts]}
  # WMMA and SWMMAC of greater depths, with scales and with hints to reuse a factor
  wmma-deep: {all: [gfx1250-insts]}
  # V_MOVRELS and V_MOVRELD, which a chip without GPR index mode is taken to have
  relative-moves: {any: [movrel, not vgpr-index-mode]}
  # V_FMAAK_F32 and V_FMAMK_F32
  fma-literal: {any: [gfx940-insts, gfx10-insts]}
  # the 16-bit multiply-adds that can choose the halves of their operands
  mad-16-op-sel: {any: [gfx90a-insts, gfx10-insts]}
  # a scratch address may be the offset alone
  flat-scratch-st-mode: {any: [gfx940-insts, gfx10-3-insts]}
  # buffer and global atomics that add pairs of halves, with or without a result
  atomic-pk-add-f16:
    any: [atomic-buffer-global-pk-add-f16-insts, atomic-buffer-global-pk-add-f16-no-rtn-insts]
  # S_WAIT_EVENT names the events to wait for; before, it named those to ignore
  wait-event-mask: {all: [gfx12-insts]}
  # buffer accesses that convert between formats: the FORMAT and TBUFFER instructions
  formatted-buffers: {all: [not gfx1250-insts]}
  # S_WAITCNT and S_SETKILL, and the waits for exports, samples, rays and events
  graphics-waits: {all: [not gfx1250-insts]}
  # V_MOV_B64
  vector-move-64: {any: [gfx940-insts, gfx1250-insts]}
  # V_MUL_U64, V_MAD_NC, and V_MIN and V_MAX of 64-bit integers
  vector-arithmetic-64: {all: [gfx1250-insts]}
  # V_PK_MIN3 and V_PK_MAX3 of 16-bit integers
  packed-min3-max3: {all: [gfx1250-insts]}
  # V_BITOP3_B16 and V_CVT_F32_BF16 can name a VGPR's halves: the _gfx1250 opcodes
  newer-half-forms: {all: [gfx1250-insts]}
  # conversions between halves and 8-bit floats, and of 8 or 16 tiny floats at once
  wide-tiny-conversions: {all: [gfx1250-insts]}
  # V_PERMLANE_BCAST, UP, DOWN, XOR and IDX_GEN
  permlane-groups: {all: [gfx1250-insts]}
  # the VGPR that is added to an SGPR base is signed
  signed-vector-offsets: {all: [gfx1250-insts]}
  # an access can multiply its offset register by its own size
  scaled-offsets: {all: [gfx1250-insts]}
  # a buffer access adds its VGPR and its immediate in more than 32 bits
  wide-buffer-offsets: {all: [gfx1250-insts]}
  # copies between global memory and LDS that the wave does not wait for, of lanes or of tensors
  async-lds-transfers: {all: [gfx1250-insts]}
  # loads that watch their address, and S_MONITOR_SLEEP
  load-monitors: {all: [gfx1250-insts]}
  # DS_LOAD_TR
  lds-transposed-loads: {all: [gfx1250-insts]}
  # atomic loads and stores that the lanes of a wave make together
  cooperative-atomics: {all: [gfx1250-insts]}
  # S_GET_SHADER_CYCLES_U64
  shader-cycles-64: {all: [gfx1250-insts]}

# Limits that a feature overrides, whatever the chip. The last that applies wins.
feature_limits:
  wavefrontsize32: {wave_size: 32}
  wavefrontsize64: {wave_size: 64}
  addressablelocalmemorysize32768: {lds_size: 32768}
  addressablelocalmemorysize65536: {lds_size: 65536}
  addressablelocalmemorysize163840: {lds_size: 163840}
  addressablelocalmemorysize327680: {lds_size: 327680}
  sgpr-init-bug: {addressable_sgprs: 96, allocatable_sgprs: 96}
  gfx90a-insts: {max_waves_per_eu: 8}
  gfx10-3-insts: {max_waves_per_eu: 16}

# A generation's name is also a feature, which implies llc's features of that generation.
# Offsets are in bytes. `folded` is what llc selects, and is `encodable` unless it is given.
generations:
  southern-islands:
    title: GFX6
    add: [
      addr64, addressablelocalmemorysize32768, atomic-fmin-fmax-global-f32,
      atomic-fmin-fmax-global-f64, cube-insts, cvt-pknorm-vop2-insts, default-component-zero,
      ds-src2-insts, dx10-clamp-mode, extended-image-insts, fmin-fmax-legacy, fp64, fract-bug, gds,
      gws, ieee-mode, image-insts, lds-needs-m0, ldsbankcount32, lerp-inst, mad-mac-f32-insts,
      mimg-r128, movrel, private-range-checked, s-memtime-inst, sad-insts, sgprs-limit-occupancy,
      soffset-clamp-bug, trig-reduced-range, unreversed-valu-shifts, vmem-write-vgpr-in-order,
      wavefrontsize64,
    ]
    limits:
      wave_size: 64
      constant_bus_limit: 1             # SGPRs and literals that one VALU instruction may read
      lds_size: 32768                   # bytes that a work-group can address
      max_wave_scratch_size: 8387584    # 2^13 - 1 blocks of 1024 bytes
      max_waves_per_eu: 10
      addressable_sgprs: 104            # that an instruction can name
      allocatable_sgprs: 104            # that a wave can own, the reserved ones included
      sgpr_file_size: 512               # that the waves of a SIMD divide
      sgpr_granule: 8
      reserved_sgprs_xnack: 4           # VCC and XNACK_MASK
      reserved_sgprs_flat_scratch: 2    # VCC, and FLAT_SCRATCH with what lies between them
      buffer_format: 0xf000             # last word of a descriptor for global memory
      hsa_buffer_format: 0x100f000      # the same under amdhsa
    address_modes:
      mubuf: {encodable: [0, 4095], remainder: soffset}
      mubuf_offen: {encodable: [0, 4095]}
      smem: {encodable: [0, 1020], scale: 4}
      smem_buffer: {encodable: [0, 1020], scale: 4}
      ds: {encodable: [0, 65535]}
      # The second element lies one step further, and needs an offset too.
      ds2_b32: {encodable: [0, 1020], folded: [0, 1016], scale: 4}
      ds2_b64: {encodable: [0, 2040], folded: [0, 2032], scale: 8}

  sea-islands:
    title: GFX7
    extends: southern-islands
    add: [
      addressablelocalmemorysize65536, atomic-fmin-fmax-flat-f32, atomic-fmin-fmax-flat-f64,
      ci-insts, flat-address-space, flat-insts, gfx7-gfx8-gfx9-insts, mad-u64-u32, qsad-insts,
      unaligned-buffer-access, usable-div-scale-condition, usable-ds-offset,
    ]
    remove: [addressablelocalmemorysize32768, fract-bug, ldsbankcount32]
    limits: {reserved_sgprs_flat_scratch: 4}
    address_modes:
      flat: {requires: flat-address-space, encodable: [0, 0]}
      smem_literal: {requires: sea-islands, encodable: [0, 0x3fffffffc], scale: 4}

  volcanic-islands:
    title: GFX8
    extends: sea-islands
    add: [
      16-bit-insts, d16-images, dpp, fast-denormal-f32, gcn3-encoding, gfx8-insts, int-clamp-insts,
      inv-2pi-inline-imm, mad-f16, s-memrealtime, scalar-compare-eq64, scalar-stores, sdwa,
      sdwa-mav, sdwa-out-mods-vopc, vgpr-index-mode, zeroes-high-16-bits,
    ]
    remove: [
      addr64, atomic-fmin-fmax-flat-f32, atomic-fmin-fmax-flat-f64, atomic-fmin-fmax-global-f32,
      atomic-fmin-fmax-global-f64, fmin-fmax-legacy, soffset-clamp-bug, unreversed-valu-shifts,
    ]
    limits:
      addressable_sgprs: 102
      allocatable_sgprs: 112
      sgpr_file_size: 800
      sgpr_granule: 16
      reserved_sgprs_flat_scratch: 6
      hsa_buffer_format: 0x1100f000
    address_modes:
      smem: {encodable: [0, 0xfffff], scale: 1}
      smem_buffer: {encodable: [0, 0xfffff], scale: 1}
      smem_literal: null

  gfx9:
    title: GFX9
    extends: volcanic-islands
    add: [
      a16, add-no-carry-insts, aperture-regs, cvt-norm-insts, cvt-pknorm-vop3-insts, d16-load-store,
      doorbell-id, fast-fmaf, flat-global-insts, flat-inst-offsets, flat-scratch-insts, gfx9-insts,
      med3-16, min-max-denorm-modes, multi-dword-flat-scratch, negative-scratch-offset-bug,
      r128-a16, scalar-atomics, scalar-flat-scratch-insts, sdwa-omod, sdwa-scalar, sdwa-sdst,
      unaligned-ds-access, unaligned-scratch-access, vmem-to-lds-load-insts, vop3p, xnack-support,
    ]
    remove: [
      addressablelocalmemorysize65536, ds-src2-insts, extended-image-insts, gds, image-insts,
      lds-needs-m0, mad-mac-f32-insts, mimg-r128, movrel, private-range-checked, sdwa-mav,
      sdwa-out-mods-vopc, trig-reduced-range,
    ]
    limits: {hsa_buffer_format: 0xf000}
    address_modes:
      flat:
        encodable: [0, 4095]
        errata:
          flat-segment-offset-bug: {lowest: 0, highest: 0}
      global: {requires: flat-global-insts, encodable: [-4096, 4095]}
      scratch:
        requires: flat-scratch-insts
        encodable: [-4096, 4095]
        errata:
          negative-scratch-offset-bug: {lowest: 0}
          negative-unaligned-scratch-offset-bug: {negative_step: 4}
      # A negative offset is safe only beside an soffset that keeps the sum from being negative.
      smem: {encodable: [-0x100000, 0xfffff], folded: [0, 0x7ffff]}
      smem_soffset: {encodable: [-0x100000, 0xfffff], folded: [-0x80000, 0x7ffff]}

  gfx10:
    title: GFX10
    extends: gfx9
    add: [
      addressablelocalmemorysize65536, atomic-fmin-fmax-flat-f32, atomic-fmin-fmax-flat-f64,
      atomic-fmin-fmax-global-f32, atomic-fmin-fmax-global-f64, denorm-mode-inst, dpp8,
      extended-image-insts, fma-mix-insts, g16, gds, gfx10-insts, image-insts,
      max-hard-clause-length-63, mimg-r128, movrel, no-data-dep-hazard, no-sdst-cmpx, permlane-x16,
      pk-fmac-f16-inst, vop3-literal, vscnt, workgroup-processors,
    ]
    remove: [
      gcn3-encoding, gfx7-gfx8-gfx9-insts, mad-f16, negative-scratch-offset-bug, r128-a16,
      scalar-atomics, scalar-flat-scratch-insts, scalar-stores, sgprs-limit-occupancy,
      vgpr-index-mode, wavefrontsize64, xnack-support, zeroes-high-16-bits,
    ]
    limits:
      wave_size: 32
      constant_bus_limit: 2             # but 1 for the 64-bit shifts
      max_waves_per_eu: 20
      addressable_sgprs: 106
      allocatable_sgprs: 108
      reserved_sgprs_xnack: 2
      reserved_sgprs_flat_scratch: 2
      buffer_format: 0x31016000
      hsa_buffer_format: 0x31016000
    address_modes:
      flat: {encodable: [0, 2047]}
      global: {encodable: [-2048, 2047]}
      scratch: {encodable: [-2048, 2047]}

  gfx11:
    title: GFX11
    extends: gfx10
    add: [
      flat-scratch-svs-swizzle-bug, gfx10-3-insts, gfx10_a-encoding, gfx10_b-encoding, gfx11-insts,
      max-hard-clause-length-32, minmax-insts, permlane-64, true16, vopd,
    ]
    remove: [
      atomic-fmin-fmax-flat-f64, atomic-fmin-fmax-global-f64, image-insts,
      max-hard-clause-length-63, s-memrealtime, s-memtime-inst, sdwa, sdwa-omod, sdwa-scalar,
      sdwa-sdst, vmem-to-lds-load-insts,
    ]
    limits: {max_wave_scratch_size: 8388352}  # 2^15 - 1 blocks of 256 bytes
    address_modes:
      flat: {encodable: [0, 4095]}
      global: {encodable: [-4096, 4095]}
      scratch: {encodable: [-4096, 4095]}

  gfx12:
    title: GFX12
    extends: gfx11
    add: [
      agent-scope-fine-grained-remote-memory-atomics, default-component-broadcast, gfx12-insts,
      ieee-minimum-maximum-insts, minimum3-maximum3-f16, minimum3-maximum3-f32, scalar-add-64,
      scalar-mul-64, scalar-subword-loads, signed-scratch-offsets, split-barriers,
    ]
    remove: [
      addressablelocalmemorysize65536, cube-insts, cvt-norm-insts, cvt-pknorm-vop2-insts,
      cvt-pknorm-vop3-insts, default-component-zero, dx10-clamp-mode, extended-image-insts,
      flat-scratch-svs-swizzle-bug, gds, gws, ieee-mode, lerp-inst, qsad-insts, sad-insts,
      vmem-write-vgpr-in-order,
    ]
    limits: {max_wave_scratch_size: 67108608}  # 2^18 - 1 blocks of 256 bytes
    address_modes:
      flat: {encodable: [-0x800000, 0x7fffff]}
      global: {encodable: [-0x800000, 0x7fffff]}
      scratch: {encodable: [-0x800000, 0x7fffff]}
      mubuf: {encodable: [0, 0x7fffff]}
      mubuf_offen: {encodable: [0, 0x7fffff]}
      smem: {encodable: [-0x800000, 0x7fffff], folded: [0, 0x7fffff]}
      smem_soffset: {encodable: [-0x800000, 0x7fffff]}
      smem_buffer: {encodable: [0, 0x7fffff]}

chips:
  # What llc assumes without -mcpu. Their generation comes from the triple.
  generic: {}
  generic-hsa:
    add: [flat-address-space]

  gfx600:
    extends: southern-islands
    aliases: [tahiti]
    add: [fast-fmaf, half-rate-64-ops]
  gfx601:
    extends: southern-islands
    aliases: [pitcairn, verde]
  gfx602:
    extends: southern-islands
    aliases: [hainan, oland]

  gfx700:
    extends: sea-islands
    aliases: [kaveri]
    add: [ldsbankcount32]
  gfx701:
    extends: gfx700
    aliases: [hawaii]
    add: [fast-fmaf, half-rate-64-ops]
  gfx702:
    extends: sea-islands
    add: [fast-fmaf, ldsbankcount16]
  gfx703:
    extends: sea-islands
    aliases: [kabini, mullins]
    add: [ldsbankcount16]
  gfx704:
    extends: gfx700
    aliases: [bonaire]
  gfx705: {extends: gfx703}

  gfx801:
    extends: volcanic-islands
    aliases: [carrizo]
    add: [fast-fmaf, half-rate-64-ops, ldsbankcount32, unpacked-d16-vmem, xnack-support]
  gfx802:
    extends: volcanic-islands
    aliases: [iceland, tonga]
    add: [ldsbankcount32, sgpr-init-bug, unpacked-d16-vmem]
  gfx803:
    extends: gfx802
    aliases: [fiji, polaris10, polaris11]
    remove: [sgpr-init-bug]
  gfx805:
    extends: gfx802
    aliases: [tongapro]
  gfx810:
    extends: volcanic-islands
    aliases: [stoney]
    add: [image-gather4-d16-bug, image-store-d16-bug, ldsbankcount16, xnack-support]

  gfx900:
    extends: gfx9
    add: [
      addressablelocalmemorysize65536, ds-src2-insts, extended-image-insts, gds,
      image-gather4-d16-bug, image-insts, ldsbankcount32, mad-mac-f32-insts, mad-mix-insts,
    ]
  gfx902: {extends: gfx900}
  gfx904:
    extends: gfx900
    add: [fma-mix-insts]
    remove: [mad-mix-insts]
  gfx906:
    extends: gfx904
    add: [
      dl-insts, dot1-insts, dot10-insts, dot2-insts, dot7-insts, half-rate-64-ops, sramecc-support,
    ]
  gfx908:
    extends: gfx906
    add: [
      atomic-buffer-global-pk-add-f16-no-rtn-insts, atomic-fadd-no-rtn-insts, dot3-insts,
      dot4-insts, dot5-insts, dot6-insts, mai-insts, mfma-inline-literal-bug, pk-fmac-f16-inst,
    ]
  gfx909: {extends: gfx900}
  gfx90a:
    extends: gfx908
    add: [
      atomic-buffer-global-pk-add-f16-insts, atomic-fadd-rtn-insts, atomic-fmin-fmax-flat-f64,
      atomic-fmin-fmax-global-f64, back-off-barrier, dpp-64bit, flat-buffer-global-fadd-f64-inst,
      fmacf64-inst, full-rate-64-ops, gfx90a-insts, kernarg-preload, packed-fp32-ops, packed-tid,
      vgpr-align2,
    ]
    remove: [
      atomic-buffer-global-pk-add-f16-no-rtn-insts, ds-src2-insts, extended-image-insts, gds,
      half-rate-64-ops, image-gather4-d16-bug, mfma-inline-literal-bug,
    ]
  gfx90c: {extends: gfx900}
  gfx942:
    extends: gfx90a
    add: [
      agent-scope-fine-grained-remote-memory-atomics, architected-flat-scratch,
      atomic-ds-pk-add-16-insts, atomic-flat-pk-add-16-insts, atomic-global-pk-add-bf16-inst,
      cvt-fp8-vop1-bug, flat-atomic-fadd-f32-inst, fp8-conversion-insts, fp8-insts, gfx940-insts,
      lshl-add-u64-inst, memory-atomic-fadd-f32-denormal-support, xf32-insts,
    ]
    remove: [image-insts, mad-mac-f32-insts]
  gfx950:
    extends: gfx942
    add: [
      addressablelocalmemorysize163840, ashr-pk-insts, atomic-buffer-pk-add-bf16-inst,
      bf16-cvt-insts, bf8-cvt-scale-insts, bitop3-insts, cvt-pk-f16-f32-inst, dot12-insts,
      dot13-insts, f16bf16-to-fp6bf6-cvt-scale-insts, f32-to-f16bf16-cvt-sr-insts,
      fp4-cvt-scale-insts, fp6bf6-cvt-scale-insts, fp8-cvt-scale-insts, gfx950-insts,
      minimum3-maximum3-f32, minimum3-maximum3-pkf16, permlane16-swap, permlane32-swap, prng-inst,
    ]
    remove: [addressablelocalmemorysize65536, cvt-fp8-vop1-bug, xf32-insts]
  gfx9-4-generic:
    extends: gfx942
    add: [requires-cov6]
    remove: [cvt-fp8-vop1-bug, fp8-conversion-insts, fp8-insts, xf32-insts]
  gfx9-generic:
    extends: gfx900
    add: [requires-cov6]
    remove: [mad-mix-insts]

  gfx1010:
    extends: gfx10
    add: [
      back-off-barrier, dl-insts, ds-src2-insts, flat-segment-offset-bug, get-wave-id-inst,
      inst-fwd-prefetch-bug, lds-branch-vmem-war-hazard, lds-misaligned-bug, ldsbankcount32,
      mad-mac-f32-insts, negative-unaligned-scratch-offset-bug, nsa-clause-bug, nsa-encoding,
      nsa-to-vmem-bug, offset-3f-bug, scalar-atomics, scalar-flat-scratch-insts, scalar-stores,
      smem-to-vector-write-hazard, vcmpx-exec-war-hazard, vcmpx-permlane-hazard,
      vmem-to-scalar-write-hazard, xnack-support,
    ]
  gfx1011:
    extends: gfx1010
    add: [dot1-insts, dot10-insts, dot2-insts, dot5-insts, dot6-insts, dot7-insts]
  gfx1012: {extends: gfx1011}
  gfx1013:
    extends: gfx1010
    add: [gfx10_a-encoding]
  gfx1030:
    extends: gfx10
    add: [
      back-off-barrier, dl-insts, dot1-insts, dot10-insts, dot2-insts, dot5-insts, dot6-insts,
      dot7-insts, gfx10-3-insts, gfx10_a-encoding, gfx10_b-encoding, ldsbankcount32, nsa-encoding,
      shader-cycles-register,
    ]
  gfx1031: {extends: gfx1030}
  gfx1032: {extends: gfx1030}
  gfx1033: {extends: gfx1030}
  gfx1034: {extends: gfx1030}
  gfx1035: {extends: gfx1030}
  gfx1036: {extends: gfx1030}
  gfx10-1-generic:
    extends: gfx1010
    add: [requires-cov6]
  gfx10-3-generic:
    extends: gfx1030
    add: [requires-cov6]

  gfx1100:
    extends: gfx11
    add: [
      allocate1_5xvgprs, architected-flat-scratch, atomic-fadd-no-rtn-insts, atomic-fadd-rtn-insts,
      back-off-barrier, d16-write-vgpr32, dl-insts, dot10-insts, dot12-insts, dot5-insts,
      dot7-insts, dot8-insts, dot9-insts, flat-atomic-fadd-f32-inst, image-insts, ldsbankcount32,
      mad-intra-fwd-bug, memory-atomic-fadd-f32-denormal-support, msaa-load-dst-sel-bug,
      nsa-encoding, packed-tid, partial-nsa-encoding, priv-enabled-trap2-nop-bug, real-true16,
      shader-cycles-register, user-sgpr-init16-bug, valu-trans-use-hazard, vcmpx-permlane-hazard,
    ]
  gfx1101:
    extends: gfx1100
    remove: [user-sgpr-init16-bug]
  gfx1102:
    extends: gfx1100
    remove: [allocate1_5xvgprs]
  gfx1103:
    extends: gfx1101
    remove: [allocate1_5xvgprs]
  gfx1150:
    extends: gfx1103
    add: [dpp-src1-sgpr, point-sample-accel, required-export-priority, salu-float]
    remove: [
      mad-intra-fwd-bug, msaa-load-dst-sel-bug, priv-enabled-trap2-nop-bug, valu-trans-use-hazard,
    ]
  gfx1151:
    extends: gfx1150
    add: [allocate1_5xvgprs]
  gfx1152: {extends: gfx1150}
  gfx1153:
    extends: gfx1150
    remove: [point-sample-accel]
  gfx11-generic:
    extends: gfx1102
    add: [required-export-priority, requires-cov6]

  gfx1200:
    extends: gfx12
    add: [
      addressablelocalmemorysize65536, allocate1_5xvgprs, architected-flat-scratch,
      architected-sgprs, atomic-buffer-global-pk-add-f16-insts, atomic-buffer-pk-add-bf16-inst,
      atomic-ds-pk-add-16-insts, atomic-fadd-no-rtn-insts, atomic-fadd-rtn-insts,
      atomic-flat-pk-add-16-insts, atomic-global-pk-add-bf16-inst, back-off-barrier,
      bvh-dual-bvh-8-insts, cube-insts, cvt-norm-insts, cvt-pknorm-vop2-insts,
      cvt-pknorm-vop3-insts, d16-write-vgpr32, dl-insts, dot10-insts, dot11-insts, dot12-insts,
      dot7-insts, dot8-insts, dot9-insts, dpp-src1-sgpr, extended-image-insts,
      flat-atomic-fadd-f32-inst, fp8-conversion-insts, image-insts, ldsbankcount32, lerp-inst,
      memory-atomic-fadd-f32-denormal-support, nsa-encoding, packed-tid, partial-nsa-encoding,
      pseudo-scalar-trans, qsad-insts, restricted-soffset, sad-insts, salu-float,
      scalar-dwordx3-loads, shader-cycles-hi-lo-registers, vcmpx-permlane-hazard,
      waits-before-system-scope-stores,
    ]
  gfx1201: {extends: gfx1200}
  gfx12-generic:
    extends: gfx1200
    add: [requires-cov6]
  gfx1250:
    extends: gfx1200
    add: [
      1024-addressable-vgprs, 45-bit-num-records-buffer-resource, 64-bit-literals,
      add-min-max-insts, add-sub-u64-insts, addressablelocalmemorysize327680, ashr-pk-insts,
      atomic-fmin-fmax-flat-f64, atomic-fmin-fmax-global-f64, bf16-cvt-insts, bf16-pk-insts,
      bf16-trans-insts, bitop3-insts, clusters, cumode, cvt-pk-f16-f32-inst,
      emulated-system-scope-atomics, flat-buffer-global-fadd-f64-inst, flat-gvs-mode,
      fma-mix-bf16-insts, fmacf64-inst, fp8e5m3-insts, gfx1250-insts, globally-addressable-scratch,
      kernarg-preload, lds-barrier-arrive-atomic, lshl-add-u64-inst, mad-u32-inst,
      max-hard-clause-length-63, mcast-load-insts, min3-max3-pkf16, minimum3-maximum3-pkf16,
      packed-fp32-ops, permlane16-swap, pk-add-min-max-insts, prng-inst, s-wakeup-barrier-inst,
      setprio-inc-wg-inst, setreg-vgpr-msb-fixup, sramecc-support, tanh-insts, tensor-cvt-lut-insts,
      transpose-load-f4f6-insts, vgpr-align2, vmem-pref-insts, wait-xcnt, xnack, xnack-support,
    ]
    remove: [
      addressablelocalmemorysize65536, allocate1_5xvgprs, back-off-barrier, bvh-dual-bvh-8-insts,
      dot10-insts, dot11-insts, dot12-insts, dot9-insts, extended-image-insts, image-insts,
      nsa-encoding, partial-nsa-encoding, waits-before-system-scope-stores,
    ]
  gfx1251:
    extends: gfx1250
    add: [dpp-64bit]
    remove: [setreg-vgpr-msb-fixup]

# Chips that are refused, each with the reason.
unsupported: {}
