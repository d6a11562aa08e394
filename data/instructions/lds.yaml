# Local and global data share instructions (DS).
# index.yaml explains the notation.

defaults:
  unit: lds
  reads: exec
  flags: load store
  cost: 4
  divergence: varies

profiles:
  like_ds_add_f32:
    flags: store
    forms:
      "":
        operands: addr data0 offset gds
        reads: m0 exec
      _gfx9: addr data0 offset gds
    by_form: {"": {unless: gfx10-insts}, _gfx9: {needs: gfx8-insts}}
    kinds: {addr: v32}
    by_family: data0
    families:
      - kinds: data32
        flags: load store
        opcodes: DS_{ADD,DEC,INC,MAX,MIN,RSUB,SUB}_U32 DS_{AND,OR,XOR}_B32 DS_{MAX,MIN}_{F32,I32}
      - {kinds: data32, flags: load store, needs: lds-atomic-add-f32, opcodes: DS_ADD_F32}
      - kinds: data64
        flags: load store
        opcodes: DS_{ADD,DEC,INC,MAX,MIN,RSUB,SUB}_U64 DS_{AND,OR,XOR}_B64 DS_{MAX,MIN}_{F64,I64}
      - {kinds: data128, needs: ds96-and-ds128, opcodes: DS_WRITE_B128}
      - {kinds: data32, opcodes: "DS_WRITE_{B8,B16,B32}"}
      - {kinds: data64, opcodes: DS_WRITE_B64}
      - {kinds: data96, needs: ds96-and-ds128, opcodes: DS_WRITE_B96}

  like_ds_add_gs_reg_rtn:
    reads: m0 exec
    flags: load store side_effects
    needs: gds-registers
    operands: vdst = data0 offset
    kinds: {vdst: v64, data0: v32}
    opcodes: DS_{ADD,SUB}_GS_REG_RTN

  like_ds_append:
    reads: m0 exec
    operands: vdst = offset gds
    kinds: {vdst: data32}
    families:
      - {opcodes: "DS_{APPEND,CONSUME}"}
      - {flags: load, needs: gfx9-insts, opcodes: DS_READ_ADDTID_B32}

  like_ds_atomic_async_barrier_arrive_b64:
    reads: exec asynccnt
    writes: asynccnt
    needs: lds-barrier-arrive-atomic
    operands: addr offset gds
    kinds: {addr: v32}
    opcodes: DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64

  like_ds_cmpst_b32:
    forms:
      "":
        operands: addr data0 data1 offset gds
        reads: m0 exec
      _gfx9: addr data0 data1 offset gds
    by_form: {"": {unless: gfx10-insts}, _gfx9: {needs: gfx8-insts}}
    kinds: {addr: v32}
    by_family: data0 data1
    families:
      - {kinds: v32 v32, unless: ds-cmpstore, opcodes: "DS_CMPST_{B32,F32}"}
      - {kinds: v32 v32, needs: ds-cmpstore, opcodes: DS_CMPSTORE_B32}
      - {kinds: v32 v32, opcodes: DS_MSKOR_B32}
      - {kinds: v32 v32, needs: ds-cmpstore, unless: gfx12-insts, opcodes: DS_CMPSTORE_F32}
      - {kinds: v64 v64, unless: ds-cmpstore, opcodes: "DS_CMPST_{B64,F64}"}
      - {kinds: v64 v64, needs: ds-cmpstore, opcodes: DS_CMPSTORE_B64}
      - {kinds: v64 v64, opcodes: DS_MSKOR_B64}
      - {kinds: v64 v64, needs: ds-cmpstore, unless: gfx12-insts, opcodes: DS_CMPSTORE_F64}

  like_ds_gws_barrier:
    reads: m0 exec
    flags: load store side_effects convergent
    needs: gws
    operands: data0 offset
    kinds: {data0: data32_or_64}
    families:
      - {opcodes: DS_GWS_BARRIER DS_GWS_SEMA_BR}
      - {flags: store side_effects convergent, opcodes: DS_GWS_INIT}

  like_ds_gws_sema_p:
    reads: m0 exec
    flags: load store side_effects convergent
    operands: offset
    families:
      - {needs: gws ci-insts, opcodes: DS_GWS_SEMA_RELEASE_ALL}
      - {needs: gws, opcodes: "DS_GWS_SEMA_{P,V}"}

  like_ds_nop:
    reads: m0 exec
    flags: side_effects
    needs: ci-insts
    operands: ""
    opcodes: DS_NOP

  like_ds_ordered_count:
    reads: m0 exec
    needs: gds
    operands: vdst = addr offset
    kinds: {vdst: data32, addr: v32}
    opcodes: DS_ORDERED_COUNT

  like_ds_or_rtn_b32:
    forms:
      "":
        operands: vdst = addr data0 offset gds
        reads: m0 exec
      _gfx9: vdst = addr data0 offset gds
    by_form: {"": {unless: gfx10-insts}, _gfx9: {needs: gfx8-insts}}
    kinds: {addr: v32}
    by_family: vdst data0
    families:
      - kinds: v32 v32
        opcodes: >-
          DS_{ADD,DEC,INC,MAX,MIN,RSUB,SUB}_RTN_U32 DS_{AND,OR,WRXCHG,XOR}_RTN_B32
          DS_{MAX,MIN}_RTN_{F32,I32}
      - {kinds: v32 v32, needs: lds-atomic-add-f32, opcodes: DS_ADD_RTN_F32}
      - kinds: v64 v64
        opcodes: >-
          DS_{ADD,DEC,INC,MAX,MIN,RSUB,SUB}_RTN_U64 DS_{AND,OR,WRXCHG,XOR}_RTN_B64
          DS_{MAX,MIN}_RTN_{F64,I64}
      - {kinds: v64 v64, needs: ci-insts, opcodes: DS_CONDXCHG32_RTN_B64}

  like_ds_permute_b32:
    flags: convergent
    operands: vdst = addr data0 offset
    kinds: {addr: v32}
    by_family: vdst data0
    families:
      - {kinds: v32 v32, needs: ds-permute, opcodes: "DS_{BPERMUTE,PERMUTE}_B32"}
      - {kinds: data32 data32, reads: m0 exec, needs: ds-bpermute-fi, opcodes: DS_BPERMUTE_FI_B32}

  like_ds_pk_add_f16:
    operands: addr data0 offset gds
    kinds: {addr: v32}
    by_family: data0
    families:
      - {kinds: data64, needs: lds-atomic-add-f64, opcodes: DS_ADD_F64}
      - {kinds: data32, needs: atomic-guarded-sub, opcodes: DS_COND_SUB_U32 DS_SUB_CLAMP_U32}
      - {kinds: data32, needs: atomic-ds-pk-add-16-insts, opcodes: "DS_PK_ADD_{BF16,F16}"}
      - {kinds: data32, flags: store, needs: d16-load-store, opcodes: "DS_WRITE_{B8,B16}_D16_HI"}
      - {kinds: v16, flags: store, needs: use-real-true16, opcodes: "DS_WRITE_{B8,B16}_t16"}

  like_ds_pk_add_rtn_f16:
    operands: vdst = addr data0 offset gds
    kinds: {addr: v32}
    by_family: vdst data0
    families:
      - {kinds: v64 v64, needs: lds-atomic-add-f64, opcodes: DS_ADD_RTN_F64}
      - kinds: v64 v64
        needs: lds-barrier-arrive-atomic
        opcodes: DS_ATOMIC_BARRIER_ARRIVE_RTN_B64
      - kinds: v32 v32
        needs: atomic-guarded-sub
        opcodes: DS_COND_SUB_RTN_U32 DS_SUB_CLAMP_RTN_U32
      - {kinds: v32 v32, needs: atomic-ds-pk-add-16-insts, opcodes: "DS_PK_ADD_RTN_{BF16,F16}"}

  like_ds_read2_b32:
    flags: load
    forms:
      "":
        operands: vdst = addr offset0 offset1 gds
        reads: m0 exec
      _gfx9: vdst = addr offset0 offset1 gds
    by_form: {"": {unless: gfx10-insts}, _gfx9: {needs: gfx8-insts}}
    kinds: {addr: v32}
    by_family: vdst
    families:
      - {kinds: data64, opcodes: "DS_{READ2,READ2ST64}_B32"}
      - {kinds: data128, opcodes: "DS_{READ2,READ2ST64}_B64"}

  like_ds_read_b64_tr_b4:
    flags: load
    operands: vdst = addr offset gds
    kinds: {addr: v32}
    by_family: vdst
    families:
      - {kinds: v128, needs: lds-transposed-loads, opcodes: DS_LOAD_TR16_B128}
      - {kinds: v64, needs: lds-transposed-loads, opcodes: DS_LOAD_TR8_B64}
      - {kinds: v64, needs: transpose-load-f4f6-insts, opcodes: DS_LOAD_TR4_B64}
      - {kinds: v96_unaligned, needs: transpose-load-f4f6-insts, opcodes: DS_LOAD_TR6_B96}
      - {kinds: data64, needs: lds-transposed-reads, opcodes: "DS_READ_B64_TR_{B4,B8,B16}"}
      - {kinds: data96_unaligned, needs: lds-transposed-reads, opcodes: DS_READ_B96_TR_B6}
      - {kinds: v16, needs: use-real-true16, opcodes: "DS_READ_{I8,U8,U16}_t16"}
      - {kinds: data32, flags: convergent, opcodes: DS_SWIZZLE_B32}

  like_ds_read_i8:
    flags: load
    forms:
      "":
        operands: vdst = addr offset gds
        reads: m0 exec
      _gfx9: vdst = addr offset gds
    by_form: {"": {unless: gfx10-insts}, _gfx9: {needs: gfx8-insts}}
    kinds: {addr: v32}
    by_family: vdst
    families:
      - {kinds: data128, needs: ds96-and-ds128, opcodes: DS_READ_B128}
      - {kinds: data32, opcodes: "DS_READ_{B32,I8,I16,U8,U16}"}
      - {kinds: data64, opcodes: DS_READ_B64}
      - {kinds: data96, needs: ds96-and-ds128, opcodes: DS_READ_B96}

  like_ds_read_i8_d16:
    flags: load
    needs: d16-load-store
    operands: vdst = addr offset gds vdst_in@vdst
    kinds: {vdst: data32, addr: v32}
    opcodes: DS_READ_{I8,U8,U16}_D16{,_HI}

  like_ds_wrap_rtn_b32:
    forms:
      "":
        operands: vdst = addr data0 data1 offset gds
        reads: m0 exec
      _gfx9: vdst = addr data0 data1 offset gds
    by_form: {"": {unless: gfx10-insts}, _gfx9: {needs: gfx8-insts}}
    kinds: {addr: v32}
    by_family: vdst data0 data1
    families:
      - {kinds: v32 v32 v32, unless: ds-cmpstore, opcodes: "DS_CMPST_RTN_{B32,F32}"}
      - {kinds: v32 v32 v32, needs: ds-cmpstore, opcodes: DS_CMPSTORE_RTN_B32}
      - {kinds: v32 v32 v32, opcodes: DS_MSKOR_RTN_B32}
      - {kinds: v32 v32 v32, needs: ci-insts, unless: gfx12-insts, opcodes: DS_WRAP_RTN_B32}
      - {kinds: v32 v32 v32, needs: ds-cmpstore, unless: gfx12-insts, opcodes: DS_CMPSTORE_RTN_F32}
      - {kinds: v64 v64 v64, unless: ds-cmpstore, opcodes: "DS_CMPST_RTN_{B64,F64}"}
      - {kinds: v64 v64 v64, needs: ds-cmpstore, opcodes: DS_CMPSTORE_RTN_B64}
      - {kinds: v64 v64 v64, opcodes: DS_MSKOR_RTN_B64}
      - {kinds: v64 v64 v64, needs: ds-cmpstore, unless: gfx12-insts, opcodes: DS_CMPSTORE_RTN_F64}

  like_ds_write2_b32:
    flags: store
    forms:
      "":
        operands: addr data0 data1 offset0 offset1 gds
        reads: m0 exec
      _gfx9: addr data0 data1 offset0 offset1 gds
    by_form: {"": {unless: gfx10-insts}, _gfx9: {needs: gfx8-insts}}
    kinds: {addr: v32}
    by_family: data0 data1
    families:
      - {kinds: v32 v32, opcodes: "DS_{WRITE2,WRITE2ST64}_B32"}
      - {kinds: v64 v64, opcodes: "DS_{WRITE2,WRITE2ST64}_B64"}

  like_ds_write_addtid_b32:
    reads: m0 exec
    flags: store
    needs: gfx9-insts
    operands: data0 offset gds
    kinds: {data0: data32}
    opcodes: DS_WRITE_ADDTID_B32

  like_ds_wrxchg2_rtn_b32:
    forms:
      "":
        operands: vdst = addr data0 data1 offset0 offset1 gds
        reads: m0 exec
      _gfx9: vdst = addr data0 data1 offset0 offset1 gds
    by_form: {"": {unless: gfx10-insts}, _gfx9: {needs: gfx8-insts}}
    kinds: {addr: v32}
    by_family: vdst data0 data1
    families:
      - {kinds: v64 v32 v32, opcodes: "DS_{WRXCHG2,WRXCHG2ST64}_RTN_B32"}
      - {kinds: v128 v64 v64, opcodes: "DS_{WRXCHG2,WRXCHG2ST64}_RTN_B64"}
