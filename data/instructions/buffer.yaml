# Buffer instructions, untyped (MUBUF) and typed (MTBUF).
# index.yaml explains the notation.

defaults:
  unit: vmem
  reads: exec
  flags: load
  cost: 4
  divergence: varies

profiles:
  like_buffer_atomic_add:
    flags: load store side_effects
    forms:
      "{,_VBUFFER}_{ADDR64,BOTHEN}": vdata vaddr:v64 srsrc soffset offset cpol
      "{,_VBUFFER}_{ADDR64,BOTHEN}_RTN": vdata = vdata_in@vdata vaddr:v64 srsrc soffset offset cpol
      "{,_VBUFFER}_{IDXEN,OFFEN}": vdata vaddr srsrc soffset offset cpol
      "{,_VBUFFER}_{IDXEN,OFFEN}_RTN": vdata = vdata_in@vdata vaddr srsrc soffset offset cpol
      "{,_VBUFFER}_OFFSET": vdata srsrc soffset offset cpol
      "{,_VBUFFER}_OFFSET_RTN": vdata = vdata_in@vdata srsrc soffset offset cpol
    by_form: {"_{ADDR64,BOTHEN,IDXEN,OFFEN,OFFSET}{,_RTN}": {unless: gfx12-insts}}
    kinds: {vaddr: v32, srsrc: s128_xnull, soffset: buffer_offset}
    by_family: vdata
    families:
      - kinds: data32
        needs: atomic-fadd-no-rtn-insts
        by_form:
          "{,_VBUFFER}_{ADDR64,BOTHEN,IDXEN,OFFEN,OFFSET}_RTN": {needs: atomic-fadd-rtn-insts}
        opcodes: BUFFER_ATOMIC_ADD_F32
      - {kinds: data32, needs: atomic-buffer-pk-add-bf16-inst, opcodes: BUFFER_ATOMIC_PK_ADD_BF16}
      - kinds: data32
        needs: atomic-pk-add-f16
        by_form:
          "{,_VBUFFER}_{ADDR64,BOTHEN,IDXEN,OFFEN,OFFSET}_RTN":
            needs: atomic-buffer-global-pk-add-f16-insts
        opcodes: BUFFER_ATOMIC_PK_ADD_F16
      - kinds: data32
        opcodes: BUFFER_ATOMIC_{ADD,AND,DEC,INC,OR,SMAX,SMIN,SUB,SWAP,UMAX,UMIN,XOR}
      - {kinds: data32, needs: atomic-fmin-fmax-global-f32, opcodes: "BUFFER_ATOMIC_{FMAX,FMIN}"}
      - kinds: data64
        opcodes: >-
          BUFFER_ATOMIC_CMPSWAP
          BUFFER_ATOMIC_{ADD,AND,DEC,INC,OR,SMAX,SMIN,SUB,SWAP,UMAX,UMIN,XOR}_X2
      - {kinds: data64, needs: flat-buffer-global-fadd-f64-inst, opcodes: BUFFER_ATOMIC_ADD_F64}
      - {kinds: data64, needs: atomic-fmin-fmax-global-f64, opcodes: "BUFFER_ATOMIC_{MAX,MIN}_F64"}
      - kinds: data64
        needs: atomic-fmin-fmax-global-f32
        unless: gfx12-insts
        opcodes: BUFFER_ATOMIC_FCMPSWAP
      - {kinds: data128, opcodes: BUFFER_ATOMIC_CMPSWAP_X2}
      - {kinds: v32, needs: atomic-guarded-sub, opcodes: BUFFER_ATOMIC_COND_SUB_U32}
      - {kinds: v32, needs: gfx10_b-encoding, opcodes: BUFFER_ATOMIC_CSUB}
      - kinds: v128
        needs: atomic-fmin-fmax-global-f64
        unless: gfx90a-insts gfx12-insts
        opcodes: BUFFER_ATOMIC_FCMPSWAP_X2

  like_buffer_inv:
    flags: side_effects
    operands: cpol
    families:
      - {needs: gfx940-insts, opcodes: BUFFER_INV}
      - {needs: gfx90a-insts, opcodes: BUFFER_WBL2}

  like_buffer_invl2:
    flags: side_effects
    operands: ""
    families:
      - {needs: gfx90a-insts, unless: gfx940-insts, opcodes: BUFFER_INVL2}
      - {unless: gfx940-insts gfx10-insts, opcodes: BUFFER_WBINVL1}
      - {unless: ci-insts, opcodes: BUFFER_WBINVL1_SC}
      - {needs: ci-insts, unless: gfx940-insts gfx10-insts, opcodes: BUFFER_WBINVL1_VOL}
      - {needs: gfx10-insts, unless: gfx12-insts, opcodes: "BUFFER_{GL0,GL1}_INV"}

  like_buffer_load_dwordx2:
    forms:
      "{,_VBUFFER}_ADDR64 {,_VBUFFER}_BOTHEN{,_exact}": >-
        vdata = vaddr:v64 srsrc soffset offset cpol swz
      "{,_VBUFFER}_{IDXEN,OFFEN}{,_exact}": vdata = vaddr srsrc soffset offset cpol swz
      "{,_VBUFFER}_OFFSET{,_exact}": vdata = srsrc soffset offset cpol swz
    kinds: {vaddr: v32, srsrc: s128_xnull, soffset: buffer_offset}
    by_family: vdata
    families:
      - {kinds: data32, needs: d16-load-store, opcodes: BUFFER_LOAD_FORMAT_D16_HI_X}
      - kinds: data32
        needs: d16-images
        unless: unpacked-d16-vmem
        opcodes: BUFFER_LOAD_FORMAT_D16_{X,XY}
      - {kinds: data32, needs: unpacked-d16-vmem, opcodes: BUFFER_LOAD_FORMAT_D16_X_gfx80}
      - kinds: data32
        opcodes: BUFFER_LOAD_FORMAT_X BUFFER_LOAD_{DWORD,SBYTE,SSHORT,UBYTE,USHORT}
      - {kinds: data64, opcodes: BUFFER_LOAD_DWORDX2 BUFFER_LOAD_FORMAT_XY}
      - kinds: data64
        needs: d16-load-store
        unless: gfx90a-insts
        opcodes: BUFFER_LOAD_FORMAT_D16_HI_X_TFE
      - kinds: data64
        needs: d16-images
        unless: unpacked-d16-vmem gfx90a-insts
        opcodes: BUFFER_LOAD_FORMAT_D16_{X,XY}_TFE
      - {kinds: data64, needs: unpacked-d16-vmem, opcodes: BUFFER_LOAD_FORMAT_D16_XY_gfx80}
      - kinds: data64
        needs: unpacked-d16-vmem
        unless: gfx90a-insts
        opcodes: BUFFER_LOAD_FORMAT_D16_X_gfx80_TFE
      - kinds: data64
        needs: d16-images
        unless: unpacked-d16-vmem
        opcodes: BUFFER_LOAD_FORMAT_D16_{XYZ,XYZW}
      - kinds: data64
        unless: gfx90a-insts
        opcodes: BUFFER_LOAD_FORMAT_X_TFE BUFFER_LOAD_{DWORD,SBYTE,SSHORT,UBYTE,USHORT}_TFE
      - kinds: data96
        unless: gfx90a-insts
        opcodes: BUFFER_LOAD_DWORDX2_TFE BUFFER_LOAD_FORMAT_XY_TFE
      - {kinds: data96, opcodes: BUFFER_LOAD_DWORDX3 BUFFER_LOAD_FORMAT_XYZ}
      - kinds: data96
        needs: d16-images
        unless: unpacked-d16-vmem gfx90a-insts
        opcodes: BUFFER_LOAD_FORMAT_D16_{XYZ,XYZW}_TFE
      - {kinds: data96, needs: unpacked-d16-vmem, opcodes: BUFFER_LOAD_FORMAT_D16_XYZ_gfx80}
      - kinds: data96
        needs: unpacked-d16-vmem
        unless: gfx90a-insts
        opcodes: BUFFER_LOAD_FORMAT_D16_XY_gfx80_TFE
      - kinds: data128
        unless: gfx90a-insts
        opcodes: BUFFER_LOAD_DWORDX3_TFE BUFFER_LOAD_FORMAT_XYZ_TFE
      - {kinds: data128, opcodes: BUFFER_LOAD_DWORDX4 BUFFER_LOAD_FORMAT_XYZW}
      - {kinds: data128, needs: unpacked-d16-vmem, opcodes: BUFFER_LOAD_FORMAT_D16_XYZW_gfx80}
      - kinds: data128
        needs: unpacked-d16-vmem
        unless: gfx90a-insts
        opcodes: BUFFER_LOAD_FORMAT_D16_XYZ_gfx80_TFE
      - kinds: data160
        unless: gfx90a-insts
        opcodes: BUFFER_LOAD_DWORDX4_TFE BUFFER_LOAD_FORMAT_XYZW_TFE
      - kinds: data160
        needs: unpacked-d16-vmem
        unless: gfx90a-insts
        opcodes: BUFFER_LOAD_FORMAT_D16_XYZW_gfx80_TFE

  like_buffer_load_dword_lds:
    reads: exec m0
    flags: load store
    forms:
      "{,_VBUFFER}_ADDR64 {,_VBUFFER}_BOTHEN{,_exact}": vaddr:v64 srsrc soffset offset cpol swz
      "{,_VBUFFER}_{IDXEN,OFFEN}{,_exact}": vaddr srsrc soffset offset cpol swz
      "{,_VBUFFER}_OFFSET{,_exact}": srsrc soffset offset cpol swz
    kinds: {vaddr: v32, srsrc: s128_xnull, soffset: buffer_offset}
    families:
      - needs: buffer-loads-to-lds
        opcodes: BUFFER_LOAD_FORMAT_X_LDS BUFFER_LOAD_{DWORD,SBYTE,SSHORT,UBYTE,USHORT}_LDS
      - {needs: wide-loads-to-lds, opcodes: "BUFFER_LOAD_{DWORDX3,DWORDX4}_LDS"}

  like_buffer_load_sbyte_d16:
    needs: d16-load-store
    forms:
      "{,_VBUFFER}_ADDR64 {,_VBUFFER}_BOTHEN{,_exact}": >-
        vdata = vaddr:v64 srsrc soffset offset cpol swz vdata_in@vdata
      "{,_VBUFFER}_{IDXEN,OFFEN}{,_exact}": >-
        vdata = vaddr srsrc soffset offset cpol swz vdata_in@vdata
      "{,_VBUFFER}_OFFSET{,_exact}": vdata = srsrc soffset offset cpol swz vdata_in@vdata
    kinds: {vaddr: v32, srsrc: s128_xnull, soffset: buffer_offset}
    by_family: vdata
    families:
      - {kinds: data32, opcodes: "BUFFER_LOAD_{SBYTE,SHORT,UBYTE}_D16{,_HI}"}
      - kinds: data64
        unless: gfx90a-insts
        opcodes: BUFFER_LOAD_{SBYTE,SHORT,UBYTE}_D16{,_HI}_TFE

  like_buffer_store_dwordx2:
    flags: store
    forms:
      "{,_VBUFFER}_ADDR64 {,_VBUFFER}_BOTHEN{,_exact}": >-
        vdata vaddr:v64 srsrc soffset offset cpol swz
      "{,_VBUFFER}_{IDXEN,OFFEN}{,_exact}": vdata vaddr srsrc soffset offset cpol swz
      "{,_VBUFFER}_OFFSET{,_exact}": vdata srsrc soffset offset cpol swz
    kinds: {vaddr: v32, srsrc: s128_xnull, soffset: buffer_offset}
    by_family: vdata
    families:
      - kinds: data32
        needs: d16-load-store
        opcodes: BUFFER_STORE_FORMAT_D16_HI_X BUFFER_STORE_{BYTE,SHORT}_D16_HI
      - kinds: data32
        needs: d16-images
        unless: unpacked-d16-vmem
        opcodes: BUFFER_STORE_FORMAT_D16_{X,XY}
      - {kinds: data32, needs: unpacked-d16-vmem, opcodes: BUFFER_STORE_FORMAT_D16_X_gfx80}
      - {kinds: data32, opcodes: "BUFFER_STORE_FORMAT_X BUFFER_STORE_{BYTE,DWORD,SHORT}"}
      - {kinds: data64, opcodes: BUFFER_STORE_DWORDX2 BUFFER_STORE_FORMAT_XY}
      - {kinds: data64, needs: unpacked-d16-vmem, opcodes: BUFFER_STORE_FORMAT_D16_XY_gfx80}
      - kinds: data64
        needs: d16-images
        unless: unpacked-d16-vmem
        opcodes: BUFFER_STORE_FORMAT_D16_{XYZ,XYZW}
      - {kinds: data96, opcodes: BUFFER_STORE_DWORDX3 BUFFER_STORE_FORMAT_XYZ}
      - {kinds: data96, needs: unpacked-d16-vmem, opcodes: BUFFER_STORE_FORMAT_D16_XYZ_gfx80}
      - {kinds: data128, opcodes: BUFFER_STORE_DWORDX4 BUFFER_STORE_FORMAT_XYZW}
      - {kinds: data128, needs: unpacked-d16-vmem, opcodes: BUFFER_STORE_FORMAT_D16_XYZW_gfx80}

  like_buffer_store_lds_dword:
    reads: exec m0
    flags: load store
    needs: gfx8-insts
    unless: gfx940-insts gfx10-insts
    operands: srsrc soffset offset cpol swz
    kinds: {srsrc: s128_xnull, soffset: s_i32_inline}
    opcodes: BUFFER_STORE_LDS_DWORD

  like_tbuffer_load_format_xy:
    forms:
      "{,_VBUFFER}_ADDR64 {,_VBUFFER}_BOTHEN{,_exact}": >-
        vdata = vaddr:v64_unaligned srsrc soffset offset format cpol swz
      "{,_VBUFFER}_{IDXEN,OFFEN}{,_exact}": vdata = vaddr srsrc soffset offset format cpol swz
      "{,_VBUFFER}_OFFSET{,_exact}": vdata = srsrc soffset offset format cpol swz
    kinds: {vaddr: v32, srsrc: s128_xnull, soffset: buffer_offset}
    by_family: vdata
    families:
      - kinds: data32
        needs: d16-images
        unless: unpacked-d16-vmem
        opcodes: TBUFFER_LOAD_FORMAT_D16_{X,XY}
      - {kinds: data32, needs: unpacked-d16-vmem, opcodes: TBUFFER_LOAD_FORMAT_D16_X_gfx80}
      - {kinds: data32, opcodes: TBUFFER_LOAD_FORMAT_X}
      - {kinds: data64, needs: unpacked-d16-vmem, opcodes: TBUFFER_LOAD_FORMAT_D16_XY_gfx80}
      - kinds: data64
        needs: d16-images
        unless: unpacked-d16-vmem
        opcodes: TBUFFER_LOAD_FORMAT_D16_{XYZ,XYZW}
      - {kinds: data64, opcodes: TBUFFER_LOAD_FORMAT_XY}
      - {kinds: data128, needs: unpacked-d16-vmem, opcodes: TBUFFER_LOAD_FORMAT_D16_XYZW_gfx80}
      - {kinds: data128, opcodes: TBUFFER_LOAD_FORMAT_XYZW}
      - {kinds: data96, needs: unpacked-d16-vmem, opcodes: TBUFFER_LOAD_FORMAT_D16_XYZ_gfx80}
      - {kinds: data96, opcodes: TBUFFER_LOAD_FORMAT_XYZ}

  like_tbuffer_store_format_xy:
    flags: store
    forms:
      "{,_VBUFFER}_ADDR64 {,_VBUFFER}_BOTHEN{,_exact}": >-
        vdata vaddr:v64_unaligned srsrc soffset offset format cpol swz
      "{,_VBUFFER}_{IDXEN,OFFEN}{,_exact}": vdata vaddr srsrc soffset offset format cpol swz
      "{,_VBUFFER}_OFFSET{,_exact}": vdata srsrc soffset offset format cpol swz
    kinds: {vaddr: v32, srsrc: s128_xnull, soffset: buffer_offset}
    by_family: vdata
    families:
      - kinds: data32
        needs: d16-images
        unless: unpacked-d16-vmem
        opcodes: TBUFFER_STORE_FORMAT_D16_{X,XY}
      - {kinds: data32, needs: unpacked-d16-vmem, opcodes: TBUFFER_STORE_FORMAT_D16_X_gfx80}
      - {kinds: data32, opcodes: TBUFFER_STORE_FORMAT_X}
      - {kinds: data64, needs: unpacked-d16-vmem, opcodes: TBUFFER_STORE_FORMAT_D16_XY_gfx80}
      - kinds: data64
        needs: d16-images
        unless: unpacked-d16-vmem
        opcodes: TBUFFER_STORE_FORMAT_D16_{XYZ,XYZW}
      - {kinds: data64, opcodes: TBUFFER_STORE_FORMAT_XY}
      - {kinds: data128, needs: unpacked-d16-vmem, opcodes: TBUFFER_STORE_FORMAT_D16_XYZW_gfx80}
      - {kinds: data128, opcodes: TBUFFER_STORE_FORMAT_XYZW}
      - {kinds: data96, needs: unpacked-d16-vmem, opcodes: TBUFFER_STORE_FORMAT_D16_XYZ_gfx80}
      - {kinds: data96, opcodes: TBUFFER_STORE_FORMAT_XYZ}
