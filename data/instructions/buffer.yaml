# Buffer instructions, untyped (MUBUF) and typed (MTBUF).
# index.yaml explains the notation.

defaults:
  unit: vmem
  reads: exec
  flags: load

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
    kinds: {vaddr: v32, srsrc: s128_xnull, soffset: buffer_offset}
    by_family: vdata
    families:
      - kinds: data32
        opcodes: >-
          BUFFER_ATOMIC_ADD_F32 BUFFER_ATOMIC_PK_ADD_{BF16,F16}
          BUFFER_ATOMIC_{ADD,AND,DEC,FMAX,FMIN,INC,OR,SMAX,SMIN,SUB,SWAP,UMAX,UMIN,XOR}
      - kinds: data64
        opcodes: >-
          BUFFER_ATOMIC_{ADD,AND,DEC,INC,OR,SMAX,SMIN,SUB,SWAP,UMAX,UMIN,XOR}_X2
          BUFFER_ATOMIC_{ADD,MAX,MIN}_F64 BUFFER_ATOMIC_{CMPSWAP,FCMPSWAP}
      - {kinds: data128, opcodes: BUFFER_ATOMIC_CMPSWAP_X2}
      - {kinds: v32, opcodes: BUFFER_ATOMIC_COND_SUB_U32 BUFFER_ATOMIC_CSUB}
      - {kinds: v128, opcodes: BUFFER_ATOMIC_FCMPSWAP_X2}

  like_buffer_inv:
    flags: side_effects
    operands: cpol
    opcodes: BUFFER_{INV,WBL2}

  like_buffer_invl2:
    flags: side_effects
    operands: ""
    opcodes: BUFFER_INVL2 BUFFER_WBINVL1{,_SC,_VOL} BUFFER_{GL0,GL1}_INV

  like_buffer_load_dwordx2:
    forms:
      "{,_VBUFFER}_ADDR64 {,_VBUFFER}_BOTHEN{,_exact}": >-
        vdata = vaddr:v64 srsrc soffset offset cpol swz
      "{,_VBUFFER}_{IDXEN,OFFEN}{,_exact}": vdata = vaddr srsrc soffset offset cpol swz
      "{,_VBUFFER}_OFFSET{,_exact}": vdata = srsrc soffset offset cpol swz
    kinds: {vaddr: v32, srsrc: s128_xnull, soffset: buffer_offset}
    by_family: vdata
    families:
      - kinds: data32
        opcodes: >-
          BUFFER_LOAD_FORMAT_D16_HI_X BUFFER_LOAD_FORMAT_D16_XY BUFFER_LOAD_FORMAT_D16_X{,_gfx80}
          BUFFER_LOAD_FORMAT_X BUFFER_LOAD_{DWORD,SBYTE,SSHORT,UBYTE,USHORT}
      - kinds: data64
        opcodes: >-
          BUFFER_LOAD_DWORDX2 BUFFER_LOAD_FORMAT_D16_HI_X_TFE BUFFER_LOAD_FORMAT_D16_XY_{TFE,gfx80}
          BUFFER_LOAD_FORMAT_D16_X{,_gfx80}_TFE BUFFER_LOAD_FORMAT_D16_{XYZ,XYZW}
          BUFFER_LOAD_FORMAT_XY BUFFER_LOAD_FORMAT_X_TFE
          BUFFER_LOAD_{DWORD,SBYTE,SSHORT,UBYTE,USHORT}_TFE
      - kinds: data96
        opcodes: >-
          BUFFER_LOAD_DWORDX2_TFE BUFFER_LOAD_DWORDX3 BUFFER_LOAD_FORMAT_D16_XYZW_TFE
          BUFFER_LOAD_FORMAT_D16_XYZ_{TFE,gfx80} BUFFER_LOAD_FORMAT_D16_XY_gfx80_TFE
          BUFFER_LOAD_FORMAT_XYZ BUFFER_LOAD_FORMAT_XY_TFE
      - kinds: data128
        opcodes: >-
          BUFFER_LOAD_DWORDX3_TFE BUFFER_LOAD_DWORDX4 BUFFER_LOAD_FORMAT_D16_XYZW_gfx80
          BUFFER_LOAD_FORMAT_D16_XYZ_gfx80_TFE BUFFER_LOAD_FORMAT_XYZW BUFFER_LOAD_FORMAT_XYZ_TFE
      - kinds: data160
        opcodes: >-
          BUFFER_LOAD_DWORDX4_TFE BUFFER_LOAD_FORMAT_D16_XYZW_gfx80_TFE BUFFER_LOAD_FORMAT_XYZW_TFE

  like_buffer_load_dword_lds:
    reads: exec m0
    flags: load store
    forms:
      "{,_VBUFFER}_ADDR64 {,_VBUFFER}_BOTHEN{,_exact}": vaddr:v64 srsrc soffset offset cpol swz
      "{,_VBUFFER}_{IDXEN,OFFEN}{,_exact}": vaddr srsrc soffset offset cpol swz
      "{,_VBUFFER}_OFFSET{,_exact}": srsrc soffset offset cpol swz
    kinds: {vaddr: v32, srsrc: s128_xnull, soffset: buffer_offset}
    opcodes: >-
      BUFFER_LOAD_FORMAT_X_LDS BUFFER_LOAD_{DWORD,DWORDX3,DWORDX4,SBYTE,SSHORT,UBYTE,USHORT}_LDS

  like_buffer_load_sbyte_d16:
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
      - {kinds: data64, opcodes: "BUFFER_LOAD_{SBYTE,SHORT,UBYTE}_D16{,_HI}_TFE"}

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
        opcodes: >-
          BUFFER_STORE_FORMAT_D16_HI_X BUFFER_STORE_FORMAT_D16_XY BUFFER_STORE_FORMAT_D16_X{,_gfx80}
          BUFFER_STORE_FORMAT_X BUFFER_STORE_{BYTE,DWORD,SHORT} BUFFER_STORE_{BYTE,SHORT}_D16_HI
      - kinds: data64
        opcodes: >-
          BUFFER_STORE_DWORDX2 BUFFER_STORE_FORMAT_D16_HI_X_TFE
          BUFFER_STORE_FORMAT_D16_XY_{TFE,gfx80} BUFFER_STORE_FORMAT_D16_X{,_gfx80}_TFE
          BUFFER_STORE_FORMAT_D16_{XYZ,XYZW} BUFFER_STORE_FORMAT_XY BUFFER_STORE_FORMAT_X_TFE
          BUFFER_STORE_{BYTE,DWORD,SHORT}_TFE BUFFER_STORE_{BYTE,SHORT}_D16_HI_TFE
      - kinds: data96
        opcodes: >-
          BUFFER_STORE_DWORDX2_TFE BUFFER_STORE_DWORDX3 BUFFER_STORE_FORMAT_D16_XYZW_TFE
          BUFFER_STORE_FORMAT_D16_XYZ_{TFE,gfx80} BUFFER_STORE_FORMAT_D16_XY_gfx80_TFE
          BUFFER_STORE_FORMAT_XYZ BUFFER_STORE_FORMAT_XY_TFE
      - kinds: data128
        opcodes: >-
          BUFFER_STORE_DWORDX3_TFE BUFFER_STORE_DWORDX4 BUFFER_STORE_FORMAT_D16_XYZW_gfx80
          BUFFER_STORE_FORMAT_D16_XYZ_gfx80_TFE BUFFER_STORE_FORMAT_XYZW BUFFER_STORE_FORMAT_XYZ_TFE
      - kinds: data160
        opcodes: >-
          BUFFER_STORE_DWORDX4_TFE BUFFER_STORE_FORMAT_D16_XYZW_gfx80_TFE
          BUFFER_STORE_FORMAT_XYZW_TFE

  like_buffer_store_lds_dword:
    reads: exec m0
    flags: load store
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
        opcodes: TBUFFER_LOAD_FORMAT_D16_XY TBUFFER_LOAD_FORMAT_D16_X{,_gfx80} TBUFFER_LOAD_FORMAT_X
      - kinds: data64
        opcodes: >-
          TBUFFER_LOAD_FORMAT_D16_XY_gfx80 TBUFFER_LOAD_FORMAT_D16_{XYZ,XYZW} TBUFFER_LOAD_FORMAT_XY
      - {kinds: data128, opcodes: TBUFFER_LOAD_FORMAT_D16_XYZW_gfx80 TBUFFER_LOAD_FORMAT_XYZW}
      - {kinds: data96, opcodes: TBUFFER_LOAD_FORMAT_D16_XYZ_gfx80 TBUFFER_LOAD_FORMAT_XYZ}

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
        opcodes: >-
          TBUFFER_STORE_FORMAT_D16_XY TBUFFER_STORE_FORMAT_D16_X{,_gfx80} TBUFFER_STORE_FORMAT_X
      - kinds: data64
        opcodes: >-
          TBUFFER_STORE_FORMAT_D16_XY_gfx80 TBUFFER_STORE_FORMAT_D16_{XYZ,XYZW}
          TBUFFER_STORE_FORMAT_XY
      - {kinds: data128, opcodes: TBUFFER_STORE_FORMAT_D16_XYZW_gfx80 TBUFFER_STORE_FORMAT_XYZW}
      - {kinds: data96, opcodes: TBUFFER_STORE_FORMAT_D16_XYZ_gfx80 TBUFFER_STORE_FORMAT_XYZ}
