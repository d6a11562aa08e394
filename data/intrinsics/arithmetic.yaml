# Arithmetic that has no generic opcode. README.md explains the notation.

- flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  rows:
    add.{max,min}.{i32,u32}: {operands: b32 = b32 b32 b32 i, needs: add-min-max-insts}
    alignbyte fma.legacy: {operands: b32 = b32 b32 b32}
    bitop3: {operands: 0 = 0 0 0 i, needs: bitop3-insts}
    class: {operands: b1 = v b32}
    dot4.f32.{bf8,fp8}.{bf8,fp8}: {operands: b32 = b32 b32 b32, needs: dot11-insts}
    fdiv.fast: {operands: s32 = s32 s32, banks: none, legalize: divide_fast}
    fdot2.bf16.bf16 fdot2.f16.f16: {operands: b16 = b32 b32 b16, needs: dot9-insts}
    fdot2.f32.bf16: {operands: b32 = b32 b32 b32 i, needs: dot12-insts}
    fdot2c.f32.bf16: {operands: b32 = b32 b32 b32 i, needs: dot13-insts}
    frexp.exp: {operands: v = v}
    lerp: {operands: b32 = b32 b32 b32, needs: lerp-inst}
    mqsad.pk.u16.u8: {operands: b64 = b64 b32 b64}
    mqsad.u32.u8: {operands: b128 = b64 b32 b128, needs: ci-insts qsad-insts}
    msad.u8: {operands: b32 = b32 b32 b32}
    sad.hi.u8 sad.{u8,u16}: {operands: b32 = b32 b32 b32, needs: sad-insts}
    mul.{i24,u24}: {operands: v = s32 s32}
    mulhi.{i24,u24}: {operands: s32 = s32 s32}
    perm: {operands: b32 = b32 b32 b32, needs: byte-permute}
    pk.add.{max,min}.{i16,u16}: {operands: b32 = b32 b32 b32 i, needs: pk-add-min-max-insts}
    prng.b32: {operands: b32 = b32, needs: prng-inst}
    qsad.pk.u16.u8: {operands: b64 = b64 b32 b64, needs: qsad-insts}
    sbfe: {operands: 0 = 0 s32 s32, banks: signed_field}
    sdot2 sdot4 sdot8: {operands: b32 = b32 b32 b32 i}
    sffbh: {operands: 0 = 0}
    sudot4 sudot8: {operands: b32 = i b32 i b32 b32 i, needs: dot8-insts}
    ubfe: {operands: 0 = 0 s32 s32, banks: unsigned_field}
    udot2: {operands: b32 = b32 b32 b32 i, needs: dot2-insts}
    udot4 udot8: {operands: b32 = b32 b32 b32 i, needs: dot7-insts}

- flags: canonical
  divergence: follows
  banks: valu
  legalize: legal
  rows:
    cos fract frexp.mant sin: {operands: 0 = 0}
    cubeid cubema cubesc cubetc: {operands: b32 = b32 b32 b32, needs: cube-insts}
    div.fixup fmad.ftz: {operands: 0 = 0 0 0}
    div.fmas: {operands: 0 = 0 0 0 b1}
    div.scale: {operands: 0 b1 = 0 0 i}
    exp2 log rcp rsq sqrt: {operands: 0 = 0, banks: transcendental}
    fdot2: {operands: b32 = b32 b32 b32 i}
    fmed3: {operands: 0 = 0 0 0, legalize: median}
    fmul.legacy: {operands: s32 = s32 s32}
    log.clamp: {operands: 0 = 0, needs: legacy-transcendentals}
    rcp.legacy rsq.legacy: {operands: b32 = b32, needs: legacy-transcendentals}
    rsq.clamp: {operands: 0 = 0, legalize: clamped_reciprocal_root}
    tanh: {operands: 0 = 0, needs: tanh-insts}
    trig.preop: {operands: 0 = 0 b32}
