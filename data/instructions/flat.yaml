# Flat, global and scratch memory instructions.
# index.yaml explains the notation.

defaults:
  unit: vmem
  reads: exec flat_scr
  flags: load
  cost: 4
  divergence: varies

profiles:
  like_flat_atomic_add:
    flags: load store
    forms:
      "": vaddr vdata offset cpol
      _RTN: vdst = vaddr vdata:v32 offset cpol
      _SADDR: vaddr:v32 vdata saddr:s64 offset cpol
      _SADDR_RTN: vdst = vaddr:v32 vdata:v32 saddr:s64 offset cpol
    by_form: {_SADDR _SADDR_RTN: {needs: flat-gvs-mode}}
    kinds: {vdst: v32, vaddr: v64, vdata: data32}
    families:
      - {needs: flat-atomic-fadd-f32-inst, opcodes: FLAT_ATOMIC_ADD_F32}
      - {needs: atomic-flat-pk-add-16-insts, opcodes: "FLAT_ATOMIC_PK_ADD_{BF16,F16}"}
      - needs: flat-address-space
        opcodes: FLAT_ATOMIC_{ADD,AND,DEC,INC,OR,SMAX,SMIN,SUB,SWAP,UMAX,UMIN,XOR}
      - {needs: atomic-fmin-fmax-flat-f32, opcodes: "FLAT_ATOMIC_{FMAX,FMIN}"}

  like_flat_atomic_cmpswap_x2:
    flags: load store
    forms:
      "": vaddr vdata offset cpol
      _RTN: vdst = vaddr vdata:v128 offset cpol
      _SADDR: vaddr:v32 vdata saddr:s64 offset cpol
      _SADDR_RTN: vdst = vaddr:v32 vdata:v128 saddr:s64 offset cpol
    by_form: {_SADDR _SADDR_RTN: {needs: flat-gvs-mode}}
    kinds: {vdst: v64, vaddr: v64, vdata: data128}
    families:
      - {needs: flat-address-space, opcodes: FLAT_ATOMIC_CMPSWAP_X2}
      - needs: atomic-fmin-fmax-flat-f64
        unless: gfx90a-insts gfx12-insts
        opcodes: FLAT_ATOMIC_FCMPSWAP_X2

  like_flat_atomic_csub_u32:
    flags: load store
    needs: atomic-guarded-sub
    forms:
      "": vaddr vdata offset cpol
      _RTN: vdst = vaddr vdata offset cpol
      _SADDR: vaddr:v32 vdata saddr:s64 offset cpol
      _SADDR_RTN: vdst = vaddr:v32 vdata saddr:s64 offset cpol
    by_form: {_SADDR _SADDR_RTN: {needs: flat-gvs-mode}}
    kinds: {vdst: v32, vaddr: v64, vdata: v32}
    opcodes: FLAT_ATOMIC_COND_SUB_U32 FLAT_ATOMIC_CSUB_U32

  like_flat_atomic_or_x2:
    flags: load store
    forms:
      "": vaddr vdata offset cpol
      _RTN: vdst = vaddr vdata:v64 offset cpol
      _SADDR: vaddr:v32 vdata saddr:s64 offset cpol
      _SADDR_RTN: vdst = vaddr:v32 vdata:v64 saddr:s64 offset cpol
    by_form: {_SADDR _SADDR_RTN: {needs: flat-gvs-mode}}
    kinds: {vaddr: v64, vdata: data64}
    by_family: vdst
    families:
      - kinds: v64
        needs: flat-address-space
        opcodes: FLAT_ATOMIC_{ADD,AND,DEC,INC,OR,SMAX,SMIN,SUB,SWAP,UMAX,UMIN,XOR}_X2
      - {kinds: v64, needs: flat-buffer-global-fadd-f64-inst, opcodes: FLAT_ATOMIC_ADD_F64}
      - {kinds: v64, needs: atomic-fmin-fmax-flat-f64, opcodes: "FLAT_ATOMIC_{MAX,MIN}_F64"}
      - {kinds: v32, needs: flat-address-space, opcodes: FLAT_ATOMIC_CMPSWAP}
      - kinds: v32
        needs: atomic-fmin-fmax-flat-f32
        unless: gfx12-insts
        opcodes: FLAT_ATOMIC_FCMPSWAP

  like_flat_load_dword:
    forms:
      "": vdst = vaddr offset cpol
      _SADDR: vdst = saddr vaddr:v32 offset cpol
    by_form: {_SADDR: {needs: flat-gvs-mode}}
    kinds: {saddr: s64_xexec_xnull, vaddr: v64}
    by_family: vdst
    families:
      - kinds: data32
        needs: flat-address-space
        opcodes: FLAT_LOAD_{DWORD,SBYTE,SSHORT,UBYTE,USHORT}
      - {kinds: data64, needs: flat-address-space, opcodes: FLAT_LOAD_DWORDX2}
      - {kinds: data96, needs: flat-address-space, opcodes: FLAT_LOAD_DWORDX3}
      - {kinds: data128, needs: flat-address-space, opcodes: FLAT_LOAD_DWORDX4}
      - {kinds: v32, needs: load-monitors, opcodes: FLAT_LOAD_MONITOR_B32}
      - {kinds: v64, needs: load-monitors, opcodes: FLAT_LOAD_MONITOR_B64}
      - {kinds: v128, needs: load-monitors, opcodes: FLAT_LOAD_MONITOR_B128}

  like_flat_load_sbyte_d16_t16:
    operands: vdst = vaddr offset cpol
    by_family: vdst vaddr
    families:
      - {kinds: v16 v64, needs: use-real-true16, opcodes: "FLAT_LOAD_{SBYTE,SHORT,UBYTE}_D16_t16"}
      - kinds: v16 v64
        reads: exec
        needs: use-real-true16
        opcodes: GLOBAL_LOAD_{SBYTE,SHORT,UBYTE}_D16_t16
      - kinds: v16 v32
        needs: use-real-true16
        opcodes: SCRATCH_LOAD_{SBYTE,SHORT,UBYTE}_D16_t16

  like_flat_load_sbyte_d16:
    needs: flat-address-space d16-load-store
    forms:
      "": vdst = vaddr offset cpol vdst_in@vdst
      _SADDR: vdst = saddr vaddr:v32 offset cpol vdst_in@vdst
    by_form: {_SADDR: {needs: flat-gvs-mode}}
    kinds: {vdst: data32, saddr: s64_xexec_xnull, vaddr: v64}
    opcodes: FLAT_LOAD_{SBYTE,SHORT,UBYTE}_D16{,_HI}

  like_flat_store_dword:
    flags: store
    forms:
      "": vaddr vdata offset cpol
      _SADDR: vaddr:v32 vdata saddr offset cpol
    by_form: {_SADDR: {needs: flat-gvs-mode}}
    kinds: {vaddr: v64, saddr: s64_xexec_xnull}
    by_family: vdata
    families:
      - {kinds: data32, needs: flat-address-space, opcodes: "FLAT_STORE_{BYTE,DWORD,SHORT}"}
      - kinds: data32
        needs: flat-address-space d16-load-store
        opcodes: FLAT_STORE_{BYTE,SHORT}_D16_HI
      - {kinds: data64, needs: flat-address-space, opcodes: FLAT_STORE_DWORDX2}
      - {kinds: data96, needs: flat-address-space, opcodes: FLAT_STORE_DWORDX3}
      - {kinds: data128, needs: flat-address-space, opcodes: FLAT_STORE_DWORDX4}

  like_flat_store_byte_t16:
    flags: store
    needs: use-real-true16
    operands: vaddr vdata offset cpol
    kinds: {vaddr: v64, vdata: v16}
    families:
      - {opcodes: "FLAT_STORE_{BYTE,SHORT}_t16"}
      - {reads: exec, opcodes: "GLOBAL_STORE_{BYTE,SHORT}_t16"}

  like_flat_prefetch_b8:
    flags: load store
    needs: vmem-pref-insts
    forms:
      "": vaddr offset cpol
      _SADDR: saddr vaddr:v32 offset cpol
    kinds: {saddr: s64, vaddr: v64}
    families:
      - {opcodes: FLAT_PREFETCH_B8}
      - {reads: exec, opcodes: GLOBAL_PREFETCH_B8}

  like_global_atomic_add:
    reads: exec
    flags: load store
    forms:
      "": vaddr vdata offset cpol
      _RTN: vdst = vaddr vdata:v32 offset cpol
      _SADDR: vaddr:v32 vdata saddr offset cpol
      _SADDR_RTN: vdst = vaddr:v32 vdata:v32 saddr offset cpol
    kinds: {vdst: v32, vaddr: v64, vdata: data32, saddr: s64_xexec_xnull}
    families:
      - needs: atomic-fadd-no-rtn-insts
        by_form: {_RTN _SADDR_RTN: {needs: atomic-fadd-rtn-insts}}
        opcodes: GLOBAL_ATOMIC_ADD_F32
      - {needs: atomic-global-pk-add-bf16-inst, opcodes: GLOBAL_ATOMIC_PK_ADD_BF16}
      - needs: atomic-pk-add-f16
        by_form: {_RTN _SADDR_RTN: {needs: atomic-buffer-global-pk-add-f16-insts}}
        opcodes: GLOBAL_ATOMIC_PK_ADD_F16
      - needs: flat-global-insts
        opcodes: GLOBAL_ATOMIC_{ADD,AND,DEC,INC,OR,SMAX,SMIN,SUB,SWAP,UMAX,UMIN,XOR}
      - {needs: flat-global-insts atomic-fmin-fmax-global-f32, opcodes: "GLOBAL_ATOMIC_{FMAX,FMIN}"}

  like_global_atomic_cmpswap_x2:
    reads: exec
    flags: load store
    forms:
      "": vaddr vdata offset cpol
      _RTN: vdst = vaddr vdata:v128 offset cpol
      _SADDR: vaddr:v32 vdata saddr offset cpol
      _SADDR_RTN: vdst = vaddr:v32 vdata:v128 saddr offset cpol
    kinds: {vdst: v64, vaddr: v64, vdata: data128, saddr: s64_xexec_xnull}
    families:
      - {needs: flat-global-insts, opcodes: GLOBAL_ATOMIC_CMPSWAP_X2}
      - needs: flat-global-insts atomic-fmin-fmax-global-f64
        unless: gfx90a-insts gfx12-insts
        opcodes: GLOBAL_ATOMIC_FCMPSWAP_X2

  like_global_atomic_csub:
    reads: exec
    flags: load store
    forms:
      "": vaddr vdata offset cpol
      _RTN: vdst = vaddr vdata offset cpol
      _SADDR: vaddr:v32 vdata saddr offset cpol
      _SADDR_RTN: vdst = vaddr:v32 vdata saddr offset cpol
    kinds: {vaddr: v64, saddr: s64_xexec_xnull}
    by_family: vdst vdata
    families:
      - {kinds: v32 v32, needs: atomic-guarded-sub, opcodes: GLOBAL_ATOMIC_COND_SUB_U32}
      - {kinds: v32 v32, needs: gfx10_b-encoding, opcodes: GLOBAL_ATOMIC_CSUB}
      - {kinds: v64 v64, needs: atomic-ordered-add, opcodes: GLOBAL_ATOMIC_ORDERED_ADD_B64}

  like_global_atomic_or_x2:
    reads: exec
    flags: load store
    forms:
      "": vaddr vdata offset cpol
      _RTN: vdst = vaddr vdata:v64 offset cpol
      _SADDR: vaddr:v32 vdata saddr offset cpol
      _SADDR_RTN: vdst = vaddr:v32 vdata:v64 saddr offset cpol
    kinds: {vaddr: v64, vdata: data64, saddr: s64_xexec_xnull}
    by_family: vdst
    families:
      - kinds: v64
        needs: flat-global-insts
        opcodes: GLOBAL_ATOMIC_{ADD,AND,DEC,INC,OR,SMAX,SMIN,SUB,SWAP,UMAX,UMIN,XOR}_X2
      - {kinds: v64, needs: flat-buffer-global-fadd-f64-inst, opcodes: GLOBAL_ATOMIC_ADD_F64}
      - kinds: v64
        needs: flat-global-insts atomic-fmin-fmax-global-f64
        opcodes: GLOBAL_ATOMIC_{MAX,MIN}_F64
      - {kinds: v32, needs: flat-global-insts, opcodes: GLOBAL_ATOMIC_CMPSWAP}
      - kinds: v32
        needs: flat-global-insts atomic-fmin-fmax-global-f32
        unless: gfx12-insts
        opcodes: GLOBAL_ATOMIC_FCMPSWAP

  like_global_load_dword:
    reads: exec
    forms:
      "": vdst = vaddr offset cpol
      _SADDR: vdst = saddr vaddr:v32 offset cpol
    kinds: {saddr: s64_xexec_xnull, vaddr: v64}
    by_family: vdst
    families:
      - kinds: data32
        needs: flat-global-insts
        opcodes: GLOBAL_LOAD_{DWORD,SBYTE,SSHORT,UBYTE,USHORT}
      - {kinds: data64, needs: flat-global-insts, opcodes: GLOBAL_LOAD_DWORDX2}
      - {kinds: data96, needs: flat-global-insts, opcodes: GLOBAL_LOAD_DWORDX3}
      - {kinds: data128, needs: flat-global-insts, opcodes: GLOBAL_LOAD_DWORDX4}
      - kinds: v128
        needs: global-transposed-loads wavefrontsize32
        opcodes: GLOBAL_LOAD_TR_B128_w32
      - kinds: v64
        needs: global-transposed-loads wavefrontsize64
        opcodes: GLOBAL_LOAD_TR_B128_w64
      - kinds: v64
        needs: global-transposed-loads wavefrontsize32
        opcodes: GLOBAL_LOAD_TR_B64_w32
      - kinds: v32
        needs: global-transposed-loads wavefrontsize64
        opcodes: GLOBAL_LOAD_TR_B64_w64
      - {kinds: v64, needs: transpose-load-f4f6-insts, opcodes: GLOBAL_LOAD_TR4_B64}
      - {kinds: v96_unaligned, needs: transpose-load-f4f6-insts, opcodes: GLOBAL_LOAD_TR6_B96}
      - {kinds: v32, needs: load-monitors, opcodes: GLOBAL_LOAD_MONITOR_B32}
      - {kinds: v64, needs: load-monitors, opcodes: GLOBAL_LOAD_MONITOR_B64}
      - {kinds: v128, needs: load-monitors, opcodes: GLOBAL_LOAD_MONITOR_B128}

  like_global_load_dword_addtid:
    reads: exec
    needs: gfx10_b-encoding
    forms:
      "": vdst = offset cpol
      _SADDR: vdst = saddr offset cpol
    kinds: {vdst: v32, saddr: s64}
    opcodes: GLOBAL_LOAD_DWORD_ADDTID

  like_global_load_lds_dword:
    reads: m0 exec
    flags: load store
    forms:
      "": vaddr offset cpol
      _SADDR: saddr vaddr:v32 offset cpol
    kinds: {saddr: s64, vaddr: v64}
    families:
      - needs: vmem-to-lds-load-insts
        opcodes: GLOBAL_LOAD_LDS_{DWORD,SBYTE,SSHORT,UBYTE,USHORT}
      - {needs: wide-loads-to-lds, opcodes: "GLOBAL_LOAD_LDS_{DWORDX3,DWORDX4}"}

  like_global_load_sbyte_d16:
    reads: exec
    needs: flat-global-insts d16-load-store
    forms:
      "": vdst = vaddr offset cpol vdst_in@vdst
      _SADDR: vdst = saddr vaddr:v32 offset cpol vdst_in@vdst
    kinds: {vdst: data32, saddr: s64_xexec_xnull, vaddr: v64}
    opcodes: GLOBAL_LOAD_{SBYTE,SHORT,UBYTE}_D16{,_HI}

  like_global_load_sbyte_d16_saddr_t16:
    needs: use-real-true16
    operands: vdst = saddr vaddr offset cpol
    kinds: {vdst: v16, saddr: s64_xexec_xnull, vaddr: v32}
    families:
      - {reads: exec, opcodes: "GLOBAL_LOAD_{SBYTE,SHORT,UBYTE}_D16_SADDR_t16"}
      - {needs: flat-gvs-mode, opcodes: "FLAT_LOAD_{SBYTE,SHORT,UBYTE}_D16_t16_SADDR"}

  like_global_store_byte_saddr_t16:
    flags: store
    needs: use-real-true16
    operands: vaddr vdata saddr offset cpol
    kinds: {vaddr: v32, vdata: v16, saddr: s64_xexec_xnull}
    families:
      - {reads: exec, opcodes: "GLOBAL_STORE_{BYTE,SHORT}_SADDR_t16"}
      - {needs: flat-gvs-mode, opcodes: "FLAT_STORE_{BYTE,SHORT}_SADDR_t16"}

  like_global_store_dword:
    reads: exec
    flags: store
    forms:
      "": vaddr vdata offset cpol
      _SADDR: vaddr:v32 vdata saddr offset cpol
    kinds: {vaddr: v64, saddr: s64_xexec_xnull}
    by_family: vdata
    families:
      - {kinds: data32, needs: flat-global-insts, opcodes: "GLOBAL_STORE_{BYTE,DWORD,SHORT}"}
      - kinds: data32
        needs: flat-global-insts d16-load-store
        opcodes: GLOBAL_STORE_{BYTE,SHORT}_D16_HI
      - {kinds: data64, needs: flat-global-insts, opcodes: GLOBAL_STORE_DWORDX2}
      - {kinds: data96, needs: flat-global-insts, opcodes: GLOBAL_STORE_DWORDX3}
      - {kinds: data128, needs: flat-global-insts, opcodes: GLOBAL_STORE_DWORDX4}

  like_global_store_dword_addtid:
    reads: exec
    flags: store
    needs: gfx10_b-encoding
    forms:
      "": vdata offset cpol
      _SADDR: vdata saddr offset cpol
    kinds: {vdata: v32, saddr: s64}
    opcodes: GLOBAL_STORE_DWORD_ADDTID

  like_global_wb:
    reads: exec
    flags: side_effects
    needs: gfx12-insts
    operands: cpol
    opcodes: GLOBAL_{INV,WB,WBINV}

  like_scratch_load_dword:
    needs: flat-scratch-insts
    forms:
      "": vdst = vaddr offset cpol
      _SADDR: vdst = saddr offset cpol
      _ST: vdst = offset cpol
      _SVS: vdst = vaddr saddr offset cpol
    kinds: {vaddr: v32, saddr: s32_xexec_hi}
    by_family: vdst
    families:
      - {kinds: data32, opcodes: "SCRATCH_LOAD_{DWORD,SBYTE,SSHORT,UBYTE,USHORT}"}
      - {kinds: data64, opcodes: SCRATCH_LOAD_DWORDX2}
      - {kinds: data96, opcodes: SCRATCH_LOAD_DWORDX3}
      - {kinds: data128, opcodes: SCRATCH_LOAD_DWORDX4}

  like_scratch_load_lds_dword:
    reads: m0 exec
    flags: load store
    needs: vmem-to-lds-load-insts
    forms:
      "": vaddr offset cpol
      _SADDR: saddr offset cpol
      _ST: offset cpol
      _SVS: vaddr saddr offset cpol
    kinds: {vaddr: v32, saddr: s32_xexec_hi}
    opcodes: SCRATCH_LOAD_LDS_{DWORD,SBYTE,SSHORT,UBYTE,USHORT}

  like_scratch_load_sbyte_d16:
    needs: flat-scratch-insts d16-load-store
    forms:
      "": vdst = vaddr offset cpol vdst_in@vdst
      _SADDR: vdst = saddr offset cpol vdst_in@vdst
      _ST: vdst = offset cpol vdst_in@vdst
      _SVS: vdst = vaddr saddr offset cpol vdst_in@vdst
    kinds: {vdst: data32, vaddr: v32, saddr: s32_xexec_hi}
    opcodes: SCRATCH_LOAD_{SBYTE,SHORT,UBYTE}_D16{,_HI}

  like_scratch_load_sbyte_d16_saddr_t16:
    needs: use-real-true16
    operands: vdst = saddr offset cpol
    kinds: {vdst: v16, saddr: s32_xexec_hi}
    opcodes: SCRATCH_LOAD_{SBYTE,SHORT,UBYTE}_D16_SADDR_t16

  like_scratch_load_sbyte_d16_st_t16:
    needs: use-real-true16 flat-scratch-st-mode
    operands: vdst = offset cpol
    kinds: {vdst: v16}
    opcodes: SCRATCH_LOAD_{SBYTE,SHORT,UBYTE}_D16_ST_t16

  like_scratch_load_sbyte_d16_svs_t16:
    needs: use-real-true16 flat-scratch-svs-mode
    operands: vdst = vaddr saddr offset cpol
    kinds: {vdst: v16, vaddr: v32, saddr: s32_xexec_hi}
    opcodes: SCRATCH_LOAD_{SBYTE,SHORT,UBYTE}_D16_SVS_t16

  like_scratch_store_byte_saddr_t16:
    flags: store
    needs: use-real-true16
    operands: vdata saddr offset cpol
    kinds: {vdata: v16, saddr: s32_xexec_hi}
    opcodes: SCRATCH_STORE_{BYTE,SHORT}_SADDR_t16

  like_scratch_store_byte_st_t16:
    flags: store
    needs: use-real-true16 flat-scratch-st-mode
    operands: vdata offset cpol
    kinds: {vdata: v16}
    opcodes: SCRATCH_STORE_{BYTE,SHORT}_ST_t16

  like_scratch_store_byte_svs_t16:
    flags: store
    needs: use-real-true16 flat-scratch-svs-mode
    operands: vdata vaddr saddr offset cpol
    kinds: {vdata: v16, vaddr: v32, saddr: s32_xexec_hi}
    opcodes: SCRATCH_STORE_{BYTE,SHORT}_SVS_t16

  like_scratch_store_byte_t16:
    flags: store
    needs: use-real-true16
    operands: vdata vaddr offset cpol
    kinds: {vdata: v16, vaddr: v32}
    opcodes: SCRATCH_STORE_{BYTE,SHORT}_t16

  like_scratch_store_dword:
    flags: store
    forms:
      "": vdata vaddr offset cpol
      _SADDR: vdata saddr offset cpol
      _ST: vdata offset cpol
      _SVS: vdata vaddr saddr offset cpol
    kinds: {vaddr: v32, saddr: s32_xexec_hi}
    by_family: vdata
    families:
      - {kinds: data32, needs: flat-scratch-insts, opcodes: "SCRATCH_STORE_{BYTE,DWORD,SHORT}"}
      - kinds: data32
        needs: flat-scratch-insts d16-load-store
        opcodes: SCRATCH_STORE_{BYTE,SHORT}_D16_HI
      - {kinds: data64, needs: flat-scratch-insts, opcodes: SCRATCH_STORE_DWORDX2}
      - {kinds: data96, needs: flat-scratch-insts, opcodes: SCRATCH_STORE_DWORDX3}
      - {kinds: data128, needs: flat-scratch-insts, opcodes: SCRATCH_STORE_DWORDX4}
