# Conversions between number formats. README.md explains the notation.

- flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  needs: bf8-cvt-scale-insts
  rows:
    cvt.scalef32.f16.bf8: {operands: b32 = b32 b32 b32 i i}
    cvt.scalef32.f32.bf8 cvt.scalef32.pk.{bf16,f16}.bf8: {operands: b32 = b32 b32 i}
    cvt.scalef32.pk.bf8.{bf16,f16}: {operands: b32 = b32 b32 b32 i}
    cvt.scalef32.pk.f32.bf8: {operands: b64 = b32 b32 i}
    cvt.scalef32.sr.bf8.{bf16,f16}: {operands: b32 = b32 b16 b32 b32 i}
    cvt.scalef32.{pk,sr}.bf8.f32: {operands: b32 = b32 b32 b32 b32 i}

- operands: b192 = b512 b32
  flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  needs: f16bf16-to-fp6bf6-cvt-scale-insts
  rows:
    cvt.scalef32.pk32.{bf6,fp6}.{bf16,f16}:

- flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  needs: fp4-cvt-scale-insts
  rows:
    cvt.scalef32.pk.f32.fp4: {operands: b64 = b32 b32 i}
    cvt.scalef32.pk.fp4.f32 cvt.scalef32.sr.pk.fp4.{bf16,f16}: {operands: b32 = b32 b32 b32 b32 i}
    cvt.scalef32.pk.fp4.{bf16,f16}: {operands: b32 = b32 b32 b32 i}
    cvt.scalef32.pk.{bf16,f16}.fp4: {operands: b32 = b32 b32 i}
    cvt.scalef32.sr.pk.fp4.f32: {operands: b32 = b32 b64 b32 b32 i}

- flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  needs: fp6bf6-cvt-scale-insts
  rows:
    cvt.scalef32.2xpk16.{bf6,fp6}.f32: {operands: b192 = b512 b512 b32}
    cvt.scalef32.pk32.f32.{bf6,fp6}: {operands: b1024 = b192 b32}
    cvt.scalef32.pk32.{bf16,f16}.{bf6,fp6}: {operands: b512 = b192 b32}
    cvt.scalef32.sr.pk32.{bf6,fp6}.f32: {operands: b192 = b1024 b32 b32}
    cvt.scalef32.sr.pk32.{bf6,fp6}.{bf16,f16}: {operands: b192 = b512 b32 b32}

- flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  needs: fp8-conversion-insts
  rows:
    cvt.f32.{bf8,fp8}: {operands: b32 = b32 i}
    cvt.pk.f32.{bf8,fp8}: {operands: b64 = b32 i}
    cvt.{pk,sr}.{bf8,fp8}.f32: {operands: b32 = b32 b32 b32 i}

- flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  needs: fp8-cvt-scale-insts
  rows:
    cvt.scalef32.f16.fp8: {operands: b32 = b32 b32 b32 i i}
    cvt.scalef32.f32.fp8 cvt.scalef32.pk.{bf16,f16}.fp8: {operands: b32 = b32 b32 i}
    cvt.scalef32.pk.f32.fp8: {operands: b64 = b32 b32 i}
    cvt.scalef32.pk.fp8.{bf16,f16}: {operands: b32 = b32 b32 b32 i}
    cvt.scalef32.sr.fp8.{bf16,f16}: {operands: b32 = b32 b16 b32 b32 i}
    cvt.scalef32.{pk,sr}.fp8.f32: {operands: b32 = b32 b32 b32 b32 i}

- operands: b32 = b32 b32 b32 i
  flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  needs: fp8e5m3-insts
  rows:
    cvt.f32.fp8.e5m3: {operands: b32 = b32 i}
    cvt.{pk,sr}.fp8.f32.e5m3:

- flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  needs: wide-tiny-conversions
  rows:
    cvt.f16.{bf8,fp8}: {operands: b16 = b32 i}
    cvt.pk.f16.{bf8,fp8}: {operands: b32 = b16}
    cvt.pk.{bf8,fp8}.f16: {operands: b16 = b32}
    cvt.scalef32.pk16.{bf6,fp6}.f32: {operands: b96 = b512 b32}
    cvt.scalef32.pk16.{bf6,fp6}.{bf16,f16}: {operands: b96 = b256 b32}
    cvt.scalef32.pk8.fp4.f32: {operands: b32 = b256 b32}
    cvt.scalef32.pk8.fp4.{bf16,f16}: {operands: b32 = b128 b32}
    cvt.scalef32.pk8.{bf8,fp8}.f32: {operands: b64 = b256 b32}
    cvt.scalef32.pk8.{bf8,fp8}.{bf16,f16}: {operands: b64 = b128 b32}
    cvt.scalef32.sr.pk16.{bf6,fp6}.f32: {operands: b96 = b512 b32 b32}
    cvt.scalef32.sr.pk16.{bf6,fp6}.{bf16,f16}: {operands: b96 = b256 b32 b32}
    cvt.scalef32.sr.pk8.fp4.f32: {operands: b32 = b256 b32 b32}
    cvt.scalef32.sr.pk8.fp4.{bf16,f16}: {operands: b32 = b128 b32 b32}
    cvt.scalef32.sr.pk8.{bf8,fp8}.f32: {operands: b64 = b256 b32 b32}
    cvt.scalef32.sr.pk8.{bf8,fp8}.{bf16,f16}: {operands: b64 = b128 b32 b32}
    cvt.sr.pk.{bf16,f16}.f32: {operands: b32 = b32 b32 b32}
    cvt.sr.{bf8,fp8}.f16: {operands: b32 = b16 b32 b32 i}

- operands: b32 = b32 b32
  flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  rows:
    cvt.off.f32.i4: {operands: b32 = b32}
    cvt.pk.u8.f32: {operands: b32 = b32 b32 b32}
    cvt.pkrtz: {flags: canonical, banks: float_unit}
    cvt.{pk,pknorm}.{i16,u16}:

- flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  needs: tensor-cvt-lut-insts
  rows:
    perm.pk16.b4.u4: {operands: b64 = b32 b32 b64}
    perm.pk16.b6.u4: {operands: b96 = b32 b64 b64}
    perm.pk16.b8.u4: {operands: b128 = b64 b64 b64}

- flags: convergent
  divergence: follows
  banks: valu
  legalize: legal
  needs: wide-tiny-conversions
  rows:
    cvt.scale.pk16.f32.{bf6,fp6}: {operands: b512 = b96 b32 i}
    cvt.scale.pk16.{bf16,f16}.{bf6,fp6}: {operands: b256 = b96 b32 i}
    cvt.scale.pk8.f32.fp4: {operands: b256 = b32 b32 i}
    cvt.scale.pk8.f32.{bf8,fp8}: {operands: b256 = b64 b32 i}
    cvt.scale.pk8.{bf16,f16}.fp4: {operands: b128 = b32 b32 i}
    cvt.scale.pk8.{bf16,f16}.{bf8,fp8}: {operands: b128 = b64 b32 i}

- flags: ""
  divergence: follows
  banks: valu
  legalize: legal
  rows:
    ashr.pk.{i8,u8}.i32: {operands: b16 = b32 b32 b32, needs: ashr-pk-insts}
    cvt.sr.{bf16,f16}.f32: {operands: b32 = b32 b32 b32 i, needs: f32-to-f16bf16-cvt-sr-insts}
    sat.pk4.i4.i8 sat.pk4.u4.u8: {operands: b16 = b32, needs: wide-tiny-conversions}
