# Registers, register classes and subregister indices, named as MIR prints them.

# Numbered registers. A tuple of them starts at a multiple of its length rounded up to a power
# of two, or of `alignment` if that is less.
files:
  sgpr: {bank: sgpr, count: 106, alignment: 4}
  ttmp: {bank: sgpr, count: 16, alignment: 4}
  vgpr: {bank: vgpr, count: 1024, alignment: 1}
  agpr: {bank: agpr, count: 256, alignment: 1}

# Scalar registers that have a name of their own, by width.
named:
  1: [scc]
  32: [vcc_lo, vcc_hi, exec_lo, exec_hi, m0, flat_scr_lo, flat_scr_hi, xnack_mask_lo,
       xnack_mask_hi, tba_lo, tba_hi, tma_lo, tma_hi, sgpr_null, sgpr_null_hi, src_shared_base_lo,
       src_shared_limit_lo, src_private_base_lo, src_private_limit_lo, src_flat_scratch_base_lo,
       src_flat_scratch_base_hi, src_pops_exiting_wave_id, src_vccz, src_execz, src_scc,
       lds_direct, sp_reg, fp_reg]
  64: [vcc, exec, flat_scr, xnack_mask, tba, tma, sgpr_null64, src_flat_scratch_base,
       src_shared_base, src_shared_limit, src_private_base, src_private_limit]
  128: [sgpr_null128, private_rsrc_reg]
  256: [sgpr_null256]

# The 32-bit parts of the named registers that have any.
parts:
  vcc: [vcc_lo, vcc_hi]
  exec: [exec_lo, exec_hi]
  flat_scr: [flat_scr_lo, flat_scr_hi]
  xnack_mask: [xnack_mask_lo, xnack_mask_hi]
  tba: [tba_lo, tba_hi]
  tma: [tma_lo, tma_hi]
  sgpr_null64: [sgpr_null, sgpr_null_hi]
  src_flat_scratch_base: [src_flat_scratch_base_lo, src_flat_scratch_base_hi]
  src_shared_base: [src_shared_base_lo]
  src_shared_limit: [src_shared_limit_lo]
  src_private_base: [src_private_base_lo]
  src_private_limit: [src_private_limit_lo]

# Machine state that instructions name as an operand, but that holds no value of the program.
state: [noreg, mode, pc_reg, asynccnt, tensorcnt]

# A class is the union of `of` (files, named registers and other classes) less `except`. Of the
# VGPRs and AGPRs, it keeps those that end `below` a number, and only `even` ones if it says so.
# `sgprs` is a half-open range of SGPR numbers.
# `halves` are the 16-bit halves of the registers. `*` stands for each width of the group.
# A class that only constrains operands is not `allocatable`; an empty one names its `bank`.
classes:
  - widths: [1]
    classes:
      scc_class: {of: [scc], allocatable: false}
      vreg_1: {of: [], bank: vgpr}

  - widths: [16]
    classes:
      vs_16: {of: [vgpr_16, sreg_32, lds_direct], allocatable: false}
      vs_16_lo128: {of: [vgpr_16_lo128, sreg_32, lds_direct], allocatable: false}
      vgpr_16: {halves: [vgpr]}
      vgpr_16_lo128: {halves: [vgpr], below: 128, allocatable: false}
      agpr_lo16: {halves: [agpr], allocatable: false}
      sreg_lo16: {halves: [sgpr, ttmp], allocatable: false}
      sgpr_lo16: {halves: [sgpr]}

  - widths: [32]
    classes:
      av_32: {of: [vgpr, agpr]}
      vs_32: {of: [vgpr, sreg_32, lds_direct], allocatable: false}
      vs_32_lo256: {of: [vgpr, sreg_32, lds_direct], below: 256, allocatable: false}
      vs_32_lo128: {of: [vgpr, sreg_32, lds_direct], below: 128, allocatable: false}
      vregorlds_32: {of: [vgpr, lds_direct], allocatable: false}
      sregorlds_32: {of: [sreg_32, lds_direct], allocatable: false}
      vgpr_32: {of: [vgpr]}
      vgpr_32_lo256: {of: [vgpr], below: 256}
      vgpr_32_lo128: {of: [vgpr], below: 128}
      agpr_32: {of: [agpr]}
      sreg_32: {of: [sreg_32_xm0_xexec, m0, exec_lo, exec_hi]}
      sreg_32_xexec_hi: {of: [sreg_32], except: [exec_hi]}
      sreg_32_xm0: {of: [sreg_32], except: [m0]}
      sreg_32_xexec: {of: [sreg_32], except: [exec_lo, exec_hi]}
      sreg_32_xexec_hi_and_sreg_32_xm0: {of: [sreg_32], except: [exec_hi, m0]}
      sreg_32_xm0_xexec:
        of: [sgpr, ttmp, vcc_lo, vcc_hi, flat_scr_lo, flat_scr_hi, xnack_mask_lo, xnack_mask_hi,
             tba_lo, tba_hi, tma_lo, tma_hi, sgpr_null, sgpr_null_hi, src_shared_base_lo,
             src_shared_limit_lo, src_private_base_lo, src_private_limit_lo,
             src_flat_scratch_base_lo, src_flat_scratch_base_hi, src_pops_exiting_wave_id,
             src_vccz, src_execz, src_scc]
      sgpr_32: {of: [sgpr]}
      ttmp_32: {of: [ttmp], allocatable: false}
      pseudo_sreg_32: {of: [sp_reg, fp_reg], allocatable: false}

  - widths: [64]
    classes:
      vs_64: {of: [vgpr, sreg_64_encodable], allocatable: false}
      vs_64_align2: {of: [vgpr, sreg_64_encodable], even: true, allocatable: false}
      vs_64_lo256: {of: [vgpr, sreg_64_encodable], even: true, below: 256, allocatable: false}
      sreg_64_encodable: {of: [sreg_64, aperture_class], allocatable: false}
      sreg_64: {of: [sreg_64_xexec, exec]}
      sreg_64_xexec: {of: [sreg_64_xexec_xnull, sgpr_null64]}
      sreg_64_xexec_xnull:
        of: [sgpr, ttmp, vcc, flat_scr, xnack_mask, tba, tma, src_flat_scratch_base]
      ccr_sgpr_64: {of: [sgpr], sgprs: [0, 30]}
      gfx_ccr_sgpr_64: {of: [sgpr], sgprs: [36, 64]}
      aperture_class:
        of: [src_shared_base, src_shared_limit, src_private_base, src_private_limit]
        allocatable: false

  - widths: [128]
    classes:
      vs_128: {of: [vgpr, sreg_128], allocatable: false}
      vs_128_align2: {of: [vgpr, sreg_128], even: true, allocatable: false}
      sreg_128: {of: [sgpr, ttmp, sgpr_null128], allocatable: false}
      pseudo_sreg_128: {of: [private_rsrc_reg], allocatable: false}

  - widths: [256]
    classes:
      sreg_256: {of: [sgpr, ttmp, sgpr_null256], allocatable: false}

  - widths: [128, 256]
    classes:
      sreg_*_xnull: {of: [sgpr, ttmp], allocatable: false}

  - widths: [96, 160, 192, 224, 288, 320, 352, 384, 512, 1024]
    classes:
      sreg_*: {of: [sgpr, ttmp], allocatable: false}

  - widths: [64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 512]
    classes:
      ttmp_*: {of: [ttmp], allocatable: false}

  - widths: [64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 512, 1024]
    classes:
      av_*: {of: [vgpr, agpr]}
      av_*_align2: {of: [vgpr, agpr], even: true}
      vreg_*: {of: [vgpr]}
      vreg_*_align2: {of: [vgpr], even: true}
      vreg_*_lo256_align2: {of: [vgpr], even: true, below: 256}
      areg_*: {of: [agpr]}
      areg_*_align2: {of: [agpr], even: true}
      sgpr_*: {of: [sgpr]}

# The class of a value of some width in each bank.
# `_align2` is added on chips whose VGPR tuples must start at an even register.
bank_classes:
  sgpr: {16: sreg_32, 32: sreg_32, 64: sreg_64, wider: sgpr_*}
  vgpr: {1: vreg_1, 16: vgpr_16, 32: vgpr_32, wider: vreg_*}
  agpr: {16: agpr_lo16, 32: agpr_32, wider: areg_*}

# A physical register's base class is the first of these that holds it.
base_classes: [vgpr_16_lo128, vgpr_*, agpr_*, agpr_lo*, vreg_*_align2, vreg_*, areg_*_align2,
               areg_*, sreg_*, sreg_lo*, pseudo_sreg_*, aperture_class, scc_class]

# The lengths, in 32-bit registers, for which a subregister index exists at every offset.
subregister_lengths: [1, 2, 3, 4, 5, 6, 8, 16]
