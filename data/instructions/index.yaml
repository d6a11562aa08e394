# The instruction table: which file describes an opcode, and the vocabulary that the files share.
#
# A file lists profiles. A profile is an operand list that many opcodes have in common:
#
#   operands    `defs = uses`, in MIR's order and with LLVM's names. `src1:v32` sets the kind of
#               an operand in this list alone; `vdst_in@vdst` ties a use to a def.
#   forms       In place of `operands`: a list for each suffix that the opcodes take.
#   kinds       The kind of each operand, from `kinds` below. An operand without one is an
#               immediate, or, if it is tied, of the same kind as its def.
#   opcodes     The opcodes, without the suffix. Braces expand as in a shell.
#   families    In place of `opcodes`: rows of opcodes, each with the `kinds` of the operands
#               that `by_family` names.
#
# These may be set in a file's `defaults`, a profile, a family or a form. The last one wins.
#
#   unit            salu, valu, smem, vmem, lds, export, control or pseudo
#   cost            Issue cycles, the same for every chip: 1 at full rate, 4 at quarter rate.
#   divergence      uniform, follows (its sources) or varies (between lanes, whatever they are)
#   reads, writes   Implicit register operands, in order.
#   flags           load, store, side_effects, fp_exception, terminator, call, convergent, variadic,
#                   barrier (control never falls through it), vop3,
#                   expands (a later pass replaces it, and makes its sources legal),
#                   narrow_bus (the constant bus carries one value, whatever the chip's limit)
#   early_clobber   Defs that may not share a register with a use.
#
# These say which chips have an opcode. A profile, a family and `suffixes` may set them, and all
# must hold.
#
#   needs           Features of data/subtargets.yaml that the chip must have.
#   unless          Features that it must not have.
#   by_form         More of both, for the forms with the given suffixes.

# encodings.yaml derives the short, SDWA, DPP, CMPX and dual forms that these files do not list.

# What a word in the suffix of a form means, in every file.
suffixes:
  e64: {flags: vop3}
  t16: {needs: use-real-true16}
  fake16: {needs: true16}
  vgprcd: {needs: vgpr-accumulators}
  ADDR64: {needs: addr64}
  VBUFFER: {needs: gfx12-insts}
  ST: {needs: flat-scratch-st-mode}
  SVS: {needs: flat-scratch-svs-mode}

# What a word means wherever it stands in an opcode.
words:
  FORMAT: {needs: formatted-buffers}

# Where to look for a row: the first start that matches an opcode names its file. A name that
# matches none is no AMDGPU opcode. An opcode without a row is read, and passed on as it is.
files:
  V_CMP_: compare
  V_MFMA_: matrix
  V_SMFMAC_: matrix
  V_WMMA_: wmma
  V_SWMMAC_: wmma
  V_PK_: packed
  V_DOT: packed
  V_CVT_: convert
  V_FMA: multiply_add
  V_MAC_: multiply_add
  V_MAD: multiply_add
  V_INTERP_: interpolation
  V_MOV: move
  V_ACCVGPR_: move
  V_INDIRECT_: move
  V_PERMLANE: move
  V_READ: move
  V_WRITELANE_: move
  V_SET_INACTIVE_: move
  V_: vector
  S_: scalar
  DS_BVH_: ray_tracing
  LDS_: interpolation
  DS_PARAM_: interpolation
  DS_DIRECT_: interpolation
  DS_: lds
  BUFFER_: buffer
  TBUFFER_: buffer
  TENSOR_: transfers
  CLUSTER_: transfers
  GLOBAL_LOAD_ASYNC_: transfers
  GLOBAL_STORE_ASYNC_: transfers
  FLAT_: flat
  GLOBAL_: flat
  SCRATCH_: flat
  SI_: pseudo
  AV_: pseudo
  EXP: pseudo
  ADJCALLSTACK: pseudo
  ATOMIC_FENCE: pseudo
  GET_: pseudo
  WQM: pseudo
  SOFT_WQM: pseudo
  STRICT_W: pseudo
  ENTER_: pseudo
  EXIT_: pseudo
  WWM_: pseudo
  WAVE_: pseudo
  SCHED_: pseudo
  IGLP_OPT: pseudo
  ENDPGM_TRAP: pseudo
  SIMULATED_TRAP: pseudo
  FPTRUNC_: pseudo
  IMAGE_BVH: ray_tracing
  IMAGE_: images  # no file here: the rows are spelled from data/images.yaml

# Immediates that a rule may leave out, and that are then 0.
optional: [src0_modifiers, src1_modifiers, src2_modifiers, clamp, omod, op_sel, op_sel_hi, neg_lo,
           neg_hi, byte_sel, index_key, cpol, swz, gds, fi, r128, matrix_a_reuse, matrix_b_reuse]

# What an operand takes.
#
#   class         Its register class.
#   wave32        The class in wave32, if that differs.
#   aligned       The class on chips whose VGPR tuples start at an even register, if that differs.
#   aligned32     The class on such chips in wave32, none of which has AGPRs, if that differs.
#   type          It also takes a constant of this type.
#   inline_only   The constant may not be a literal.
#   _suffix       The kind that replaces this one in the forms that contain the suffix.
kinds:
  imm: {immediate: true}
  any: {immediate: true, register: true}  # a block, a symbol, or a register of any class

  # Vector and accumulation registers.
  a32: {class: agpr_32}
  a64: {class: areg_64, aligned: areg_64_align2, _vgprcd: v64}
  a128: {class: areg_128, aligned: areg_128_align2, _vgprcd: v128}
  a256: {class: areg_256, aligned: areg_256_align2, _vgprcd: v256}
  a512: {class: areg_512, aligned: areg_512_align2, _vgprcd: v512}
  a1024: {class: areg_1024, aligned: areg_1024_align2, _vgprcd: v1024}
  av32: {class: av_32}
  av64: {class: av_64, aligned: av_64_align2}
  av64_align2: {class: av_64_align2}
  av64_unaligned: {class: av_64}
  av128: {class: av_128, aligned: av_128_align2}
  av128_align2: {class: av_128_align2}
  av192: {class: av_192, aligned: av_192_align2}
  av256: {class: av_256, aligned: av_256_align2}
  av256_align2: {class: av_256_align2}
  av512_align2: {class: av_512_align2}
  half: {class: vgpr_32, _t16: v16}
  v16: {class: vgpr_16}
  v16_lo128: {class: vgpr_16_lo128}
  v32: {class: vgpr_32}
  v32_lo128: {class: vgpr_32_lo128}
  v64: {class: vreg_64, aligned: vreg_64_align2}
  v64_unaligned: {class: vreg_64}
  v96: {class: vreg_96, aligned: vreg_96_align2}
  v96_unaligned: {class: vreg_96}
  v128: {class: vreg_128, aligned: vreg_128_align2}
  v128_unaligned: {class: vreg_128}
  v160_unaligned: {class: vreg_160}
  v192: {class: vreg_192, aligned: vreg_192_align2}
  v192_unaligned: {class: vreg_192}
  v224_unaligned: {class: vreg_224}
  v256: {class: vreg_256, aligned: vreg_256_align2}
  v256_unaligned: {class: vreg_256}
  v288_unaligned: {class: vreg_288}
  v320_unaligned: {class: vreg_320}
  v352_unaligned: {class: vreg_352}
  v384_unaligned: {class: vreg_384}
  v384: {class: vreg_384, aligned: vreg_384_align2}
  v512: {class: vreg_512, aligned: vreg_512_align2}
  v512_unaligned: {class: vreg_512}
  v1024: {class: vreg_1024, aligned: vreg_1024_align2}
  v1024_unaligned: {class: vreg_1024}
  # A factor of 8, 6 or 4 bits an element, as in `_f6_f4_w32`.
  matrix_a: {class: vreg_512, aligned: vreg_512_align2, _f6_f: v384, _f4_f: v256}
  matrix_b: {class: vreg_512, aligned: vreg_512_align2, _f6_w: v384, _f4_w: v256}
  vregorlds_32: {class: vregorlds_32}
  vs32: {class: vs_32}

  # Sources that take a register or a constant.
  a64_f64_inline: {class: areg_64, aligned: areg_64_align2, type: f64, inline_only: true, _vgprcd: v64_f64_inline}
  a128_f32_inline: {class: areg_128, aligned: areg_128_align2, type: f32, inline_only: true, _vgprcd: v128_f32_inline}
  a128_i32_inline: {class: areg_128, aligned: areg_128_align2, type: i32, inline_only: true, _vgprcd: v128_i32_inline}
  a256_f64_inline: {class: areg_256, aligned: areg_256_align2, type: f64, inline_only: true, _vgprcd: v256_f64_inline}
  a512_f32_inline: {class: areg_512, aligned: areg_512_align2, type: f32, inline_only: true, _vgprcd: v512_f32_inline}
  a512_i32_inline: {class: areg_512, aligned: areg_512_align2, type: i32, inline_only: true, _vgprcd: v512_i32_inline}
  a1024_f32_inline: {class: areg_1024, aligned: areg_1024_align2, type: f32, inline_only: true, _vgprcd: v1024_f32_inline}
  a1024_i32_inline: {class: areg_1024, aligned: areg_1024_align2, type: i32, inline_only: true, _vgprcd: v1024_i32_inline}
  bf16: {class: vs_32, type: bf16, _t16: vs16_bf16}
  bf16_inline: {class: vs_32, type: bf16, inline_only: true}
  buffer_offset: {class: sreg_32, type: i32, inline_only: true, _VBUFFER: s32}
  f16: {class: vs_32, type: f16, _t16: vs16_f16}
  f16_inline: {class: vs_32, type: f16, inline_only: true}
  f32: {class: vs_32, type: f32}
  f64: {class: vs_64, aligned: vs_64_align2, type: f64}
  i16: {class: vs_32, type: i16, _t16: vs16_i16}
  i32: {class: vs_32, type: i32}
  i32_inline: {class: vs_32, type: i32, inline_only: true}
  i64: {class: vs_64, aligned: vs_64_align2, type: i64}
  mask_xexec_src: {class: sreg_64_xexec, wave32: sreg_32_xm0_xexec, type: i32}
  s_f16: {class: sreg_32, type: f16}
  s_f32: {class: sreg_32, type: f32}
  s_i16: {class: sreg_32, type: i16}
  s_i32: {class: sreg_32, type: i32}
  s_i32_inline: {class: sreg_32, type: i32, inline_only: true}
  s_i64: {class: sreg_64_encodable, type: i64}
  scale32: {class: vs_32_lo256, type: i32, inline_only: true}
  scale64: {class: vs_64_lo256, type: i64, inline_only: true}
  v2bf16: {class: vs_32, type: v2bf16}
  v2f16: {class: vs_32, type: v2f16}
  v2f32: {class: vs_64, aligned: vs_64_align2, type: v2f32}
  v2i16: {class: vs_32, type: v2i16}
  v2i32: {class: vs_64, aligned: vs_64_align2, type: v2i32}
  v64_bf16_inline: {class: vreg_64, aligned: vreg_64_align2, type: bf16, inline_only: true}
  v64_f16_inline: {class: vreg_64, aligned: vreg_64_align2, type: f16, inline_only: true}
  v64_f64_inline: {class: vreg_64, aligned: vreg_64_align2, type: f64, inline_only: true}
  v128_bf16_inline: {class: vreg_128, aligned: vreg_128_align2, type: bf16, inline_only: true}
  v128_f16_inline: {class: vreg_128, aligned: vreg_128_align2, type: f16, inline_only: true}
  v128_f32_inline: {class: vreg_128, aligned: vreg_128_align2, type: f32, inline_only: true}
  v128_i32_inline: {class: vreg_128, aligned: vreg_128_align2, type: i32, inline_only: true}
  v256_f32_inline: {class: vreg_256, aligned: vreg_256_align2, type: f32, inline_only: true}
  v256_f64_inline: {class: vreg_256, aligned: vreg_256_align2, type: f64, inline_only: true}
  v256_i32_inline: {class: vreg_256, aligned: vreg_256_align2, type: i32, inline_only: true}
  v512_f32_inline: {class: vreg_512, aligned: vreg_512_align2, type: f32, inline_only: true}
  v512_i32_inline: {class: vreg_512, aligned: vreg_512_align2, type: i32, inline_only: true}
  v1024_f32_inline: {class: vreg_1024, aligned: vreg_1024_align2, type: f32, inline_only: true}
  v1024_i32_inline: {class: vreg_1024, aligned: vreg_1024_align2, type: i32, inline_only: true}
  vs16_bf16: {class: vs_16, type: bf16}
  vs16_f16: {class: vs_16, type: f16}
  vs16_i16: {class: vs_16, type: i16}
  vs16_lo128: {class: vs_16_lo128, type: f16}
  vs32_lo128_f16: {class: vs_32_lo128, type: f16}

  # Scalar registers.
  ccr_sgpr_64: {class: ccr_sgpr_64}
  gfx_ccr_sgpr_64: {class: gfx_ccr_sgpr_64}
  s32: {class: sreg_32}
  s32_xexec: {class: sreg_32_xexec}
  s32_xexec_hi: {class: sreg_32_xexec_hi}
  s32_xm0: {class: sreg_32_xm0}
  s32_xm0_xexec: {class: sreg_32_xm0_xexec}
  s64: {class: sreg_64}
  s64_xexec: {class: sreg_64_xexec}
  s64_xexec_xnull: {class: sreg_64_xexec_xnull}
  s96: {class: sreg_96}
  s128: {class: sreg_128}
  s128_xnull: {class: sreg_128_xnull}
  s160: {class: sreg_160}
  s192: {class: sreg_192}
  s224: {class: sreg_224}
  s256: {class: sreg_256}
  s256_xnull: {class: sreg_256_xnull}
  s288: {class: sreg_288}
  s320: {class: sreg_320}
  s352: {class: sreg_352}
  s384: {class: sreg_384}
  s512: {class: sreg_512}
  s1024: {class: sreg_1024}
  sgpr32: {class: sgpr_32}
  sgpr64: {class: sgpr_64}

  # Lane masks.
  mask: {class: sreg_64, wave32: sreg_32}
  mask_xexec: {class: sreg_64_xexec, wave32: sreg_32_xm0_xexec}

  # Data of memory instructions: on chips with aligned VGPRs it may also be in AGPRs.
  data32: {class: vgpr_32, aligned: av_32, aligned32: vgpr_32}
  data32_or_64: {class: vgpr_32, aligned: av_64_align2, aligned32: vgpr_32}
  data64: {class: vreg_64, aligned: av_64_align2, aligned32: vreg_64_align2}
  data96: {class: vreg_96, aligned: av_96_align2, aligned32: vreg_96_align2}
  data96_unaligned: {class: vreg_96, aligned: av_96, aligned32: vreg_96}
  data128: {class: vreg_128, aligned: av_128_align2, aligned32: vreg_128_align2}
  data160: {class: vreg_160, aligned: av_160_align2, aligned32: vreg_160_align2}
