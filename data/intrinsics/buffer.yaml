# Buffers, through a resource descriptor. README.md explains the notation.

- flags: side_effects
  divergence: follows
  banks: none
  legalize: [buffer_load, plain]
  rows:
    raw{,.ptr}.atomic.buffer.load raw{,.ptr}.buffer.load: {operands: v... = b128 s32 s32 i}
    raw{,.ptr}.buffer.load.format:
      operands: v... = b128 s32 s32 i
      legalize: [buffer_load, formatted]
    raw{,.ptr}.buffer.load.lds:
      operands: = b128 b32 i b32 b32 i i
      banks: = first first vgpr first
      legalize: legal
      needs: buffer-loads-to-lds
    raw{,.ptr}.buffer.store: {operands: = v b128 s32 s32 i, legalize: [buffer_store, plain]}
    raw{,.ptr}.buffer.store.format:
      operands: = v b128 s32 s32 i
      legalize: [buffer_store, formatted]
    raw{,.ptr}.tbuffer.load:
      operands: v... = b128 s32 s32 i i
      legalize: [buffer_load, typed]
    raw{,.ptr}.tbuffer.store: {operands: = v b128 s32 s32 i i, legalize: [buffer_store, typed]}
    s.buffer.prefetch.data: {operands: = b128 i b32, legalize: buffer_prefetch}
    struct{,.ptr}.atomic.buffer.load: {operands: v... = b128 s32 s32 s32 i}
    struct{,.ptr}.buffer.load: {operands: v... = b128 s32 s32 s32 i}
    struct{,.ptr}.buffer.load.format:
      operands: v... = b128 s32 s32 s32 i
      legalize: [buffer_load, formatted]
    struct{,.ptr}.buffer.load.lds:
      operands: = b128 b32 i b32 b32 b32 i i
      banks: = first first vgpr vgpr first
      legalize: legal
      needs: buffer-loads-to-lds
    struct{,.ptr}.buffer.store: {operands: = v b128 s32 s32 s32 i, legalize: [buffer_store, plain]}
    struct{,.ptr}.buffer.store.format:
      operands: = v b128 s32 s32 s32 i
      legalize: [buffer_store, formatted]
    struct{,.ptr}.tbuffer.load:
      operands: v... = b128 s32 s32 s32 i i
      legalize: [buffer_load, typed]
    struct{,.ptr}.tbuffer.store:
      operands: = v b128 s32 s32 s32 i i
      legalize: [buffer_store, typed]

- operands: 0 = 0 b128 s32 s32 i
  flags: side_effects
  divergence: varies
  banks: none
  rows:
    raw{,.ptr}.buffer.atomic.add: {legalize: [buffer_atomic, ADD]}
    raw{,.ptr}.buffer.atomic.and: {legalize: [buffer_atomic, AND]}
    raw{,.ptr}.buffer.atomic.cmpswap:
      operands: 0 = 0 0 b128 s32 s32 i
      legalize: [buffer_atomic, CMPSWAP]
    raw{,.ptr}.buffer.atomic.cond.sub.u32: {legalize: [buffer_atomic, COND_SUB_U32]}
    raw{,.ptr}.buffer.atomic.dec: {legalize: [buffer_atomic, DEC]}
    raw{,.ptr}.buffer.atomic.fadd: {legalize: [buffer_atomic, FADD]}
    raw{,.ptr}.buffer.atomic.fmax: {legalize: [buffer_atomic, FMAX]}
    raw{,.ptr}.buffer.atomic.fmin: {legalize: [buffer_atomic, FMIN]}
    raw{,.ptr}.buffer.atomic.inc: {legalize: [buffer_atomic, INC]}
    raw{,.ptr}.buffer.atomic.or: {legalize: [buffer_atomic, OR]}
    raw{,.ptr}.buffer.atomic.smax: {legalize: [buffer_atomic, SMAX]}
    raw{,.ptr}.buffer.atomic.smin: {legalize: [buffer_atomic, SMIN]}
    raw{,.ptr}.buffer.atomic.sub: {legalize: [buffer_atomic, SUB]}
    raw{,.ptr}.buffer.atomic.sub.clamp.u32: {legalize: [buffer_atomic, SUB_CLAMP_U32]}
    raw{,.ptr}.buffer.atomic.swap: {legalize: [buffer_atomic, SWAP]}
    raw{,.ptr}.buffer.atomic.umax: {legalize: [buffer_atomic, UMAX]}
    raw{,.ptr}.buffer.atomic.umin: {legalize: [buffer_atomic, UMIN]}
    raw{,.ptr}.buffer.atomic.xor: {legalize: [buffer_atomic, XOR]}

- operands: 0 = 0 b128 s32 s32 s32 i
  flags: side_effects
  divergence: varies
  banks: none
  rows:
    struct{,.ptr}.buffer.atomic.add: {legalize: [buffer_atomic, ADD]}
    struct{,.ptr}.buffer.atomic.and: {legalize: [buffer_atomic, AND]}
    struct{,.ptr}.buffer.atomic.cmpswap:
      operands: 0 = 0 0 b128 s32 s32 s32 i
      legalize: [buffer_atomic, CMPSWAP]
    struct{,.ptr}.buffer.atomic.cond.sub.u32: {legalize: [buffer_atomic, COND_SUB_U32]}
    struct{,.ptr}.buffer.atomic.dec: {legalize: [buffer_atomic, DEC]}
    struct{,.ptr}.buffer.atomic.fadd: {legalize: [buffer_atomic, FADD]}
    struct{,.ptr}.buffer.atomic.fmax: {legalize: [buffer_atomic, FMAX]}
    struct{,.ptr}.buffer.atomic.fmin: {legalize: [buffer_atomic, FMIN]}
    struct{,.ptr}.buffer.atomic.inc: {legalize: [buffer_atomic, INC]}
    struct{,.ptr}.buffer.atomic.or: {legalize: [buffer_atomic, OR]}
    struct{,.ptr}.buffer.atomic.smax: {legalize: [buffer_atomic, SMAX]}
    struct{,.ptr}.buffer.atomic.smin: {legalize: [buffer_atomic, SMIN]}
    struct{,.ptr}.buffer.atomic.sub: {legalize: [buffer_atomic, SUB]}
    struct{,.ptr}.buffer.atomic.sub.clamp.u32: {legalize: [buffer_atomic, SUB_CLAMP_U32]}
    struct{,.ptr}.buffer.atomic.swap: {legalize: [buffer_atomic, SWAP]}
    struct{,.ptr}.buffer.atomic.umax: {legalize: [buffer_atomic, UMAX]}
    struct{,.ptr}.buffer.atomic.umin: {legalize: [buffer_atomic, UMIN]}
    struct{,.ptr}.buffer.atomic.xor: {legalize: [buffer_atomic, XOR]}

- flags: ""
  divergence: follows
  banks: none
  rows:
    make.buffer.rsrc: {operands: b128 = b64 s16 s64 s32, legalize: make_resource}
    s.buffer.load: {operands: v = b128 s32 i, legalize: scalar_buffer_load}
