# Matrix products. README.md explains the notation.

- flags: convergent
  divergence: varies
  banks: matrix_product
  legalize: legal
  needs: fp8-insts
  rows:
    mfma.f32.16x16x32.{bf8,fp8}.{bf8,fp8}: {operands: b128 = b64 b64 b128 i i i}
    mfma.f32.32x32x16.{bf8,fp8}.{bf8,fp8}: {operands: b512 = b64 b64 b512 i i i}
    smfmac.f32.16x16x64.{bf8,fp8}.{bf8,fp8}: {operands: b128 = b64 b128 b128 b32 i i}
    smfmac.f32.32x32x32.{bf8,fp8}.{bf8,fp8}: {operands: b512 = b64 b128 b512 b32 i i}

- flags: convergent
  divergence: varies
  banks: matrix_product
  legalize: legal
  needs: gfx90a-insts
  rows:
    mfma.f32.32x32x4bf16.1k: {operands: b1024 = b64 b64 b1024 i i i}
    mfma.f32.{16x16x4bf16,32x32x8bf16}.1k: {operands: b512 = b64 b64 b512 i i i}
    mfma.f32.{4x4x4bf16,16x16x16bf16}.1k: {operands: b128 = b64 b64 b128 i i i}
    mfma.f64.16x16x4f64: {operands: b256 = b64 b64 b256 i i i}
    mfma.f64.4x4x4f64: {operands: b64 = b64 b64 b64 i i i}

- flags: convergent
  divergence: varies
  banks: matrix_product
  legalize: legal
  needs: gfx940-insts
  rows:
    mfma.i32.16x16x32.i8: {operands: b128 = b64 b64 b128 i i i}
    mfma.i32.32x32x16.i8: {operands: b512 = b64 b64 b512 i i i}
    smfmac.f32.16x16x32.{bf16,f16} smfmac.i32.16x16x64.i8: {operands: b128 = b64 b128 b128 b32 i i}
    smfmac.f32.32x32x16.{bf16,f16} smfmac.i32.32x32x32.i8: {operands: b512 = b64 b128 b512 b32 i i}

- flags: convergent
  divergence: varies
  banks: matrix_product
  legalize: legal
  needs: gfx950-insts
  rows:
    mfma.f32.16x16x32.{bf16,f16} mfma.i32.16x16x64.i8: {operands: b128 = b128 b128 b128 i i i}
    mfma.f32.32x32x16.{bf16,f16} mfma.i32.32x32x32.i8: {operands: b512 = b128 b128 b512 i i i}
    mfma.scale.f32.16x16x128.f8f6f4: {operands: b128 = v v b128 i i i b32 i b32}
    mfma.scale.f32.32x32x64.f8f6f4: {operands: b512 = v v b512 i i i b32 i b32}
    smfmac.f32.16x16x128.{bf8,fp8}.{bf8,fp8}: {operands: b128 = b128 b256 b128 b32 i i}
    smfmac.f32.16x16x64.{bf16,f16}: {operands: b128 = b128 b256 b128 b32 i i}
    smfmac.f32.32x32x32.{bf16,f16}: {operands: b512 = b128 b256 b512 b32 i i}
    smfmac.f32.32x32x64.{bf8,fp8}.{bf8,fp8}: {operands: b512 = b128 b256 b512 b32 i i}
    smfmac.i32.16x16x128.i8: {operands: b128 = b128 b256 b128 b32 i i}
    smfmac.i32.32x32x64.i8: {operands: b512 = b128 b256 b512 b32 i i}

- flags: convergent
  divergence: varies
  banks: matrix_product
  legalize: legal
  needs: mai-insts
  rows:
    mfma.f32.32x32x1f32 mfma.i32.32x32x4i8: {operands: b1024 = b32 b32 b1024 i i i}
    mfma.f32.32x32x2bf16: {operands: b1024 = b32 b32 b1024 i i i, unless: gfx940-insts}
    mfma.f32.32x32x4f16: {operands: b1024 = b64 b64 b1024 i i i}
    mfma.f32.{16x16x1f32,32x32x2f32} mfma.i32.16x16x4i8: {operands: b512 = b32 b32 b512 i i i}
    mfma.f32.{16x16x2bf16,32x32x4bf16}: {operands: b512 = b32 b32 b512 i i i, unless: gfx940-insts}
    mfma.f32.{16x16x4f16,32x32x8f16}: {operands: b512 = b64 b64 b512 i i i}
    mfma.f32.{4x4x1f32,16x16x4f32} mfma.i32.4x4x4i8: {operands: b128 = b32 b32 b128 i i i}
    mfma.f32.{4x4x2bf16,16x16x8bf16}: {operands: b128 = b32 b32 b128 i i i, unless: gfx940-insts}
    mfma.f32.{4x4x4f16,16x16x16f16}: {operands: b128 = b64 b64 b128 i i i}
    mfma.i32.16x16x16i8: {operands: b128 = b32 b32 b128 i i i, unless: gfx940-insts}
    mfma.i32.32x32x8i8: {operands: b512 = b32 b32 b512 i i i, unless: gfx940-insts}

- operands: 0 = v v 0 v
  flags: convergent
  divergence: varies
  banks: valu
  needs: wmma-spread
  rows:
    swmmac.f32.16x16x32.{bf8,fp8}.{bf8,fp8}: {legalize: [widen_index, 3]}
    swmmac.i32.16x16x32.{iu4,iu8}: {operands: 0 = i v i v 0 v i, legalize: [widen_index, 5]}
    swmmac.i32.16x16x64.iu4: {operands: 0 = i v i v 0 v i, legalize: [widen_index, 5]}
    swmmac.{bf16,f32}.16x16x32.bf16 swmmac.{f16,f32}.16x16x32.f16: {legalize: [widen_index, 3]}

- operands: 0 = i v i v 0 v i i
  flags: convergent
  divergence: varies
  banks: valu
  legalize: [fill_index, 5, 32]
  needs: wmma-deep
  rows:
    swmmac.{bf16,bf16f32,f32}.16x16x64.bf16 swmmac.{f16,f32}.16x16x64.f16:
    swmmac.i32.16x16x128.iu8: {operands: 0 = i v i v 0 v i i i, legalize: [fill_index, 5, 64]}
    swmmac.{f16,f32}.16x16x128.{bf8,fp8}.{bf8,fp8}:
      operands: 0 = v v 0 v i i
      legalize: [fill_index, 3, 64]

- flags: convergent
  divergence: varies
  banks: valu
  legalize: legal
  rows:
    wmma.bf16.16x16x16.bf16 wmma.f16.16x16x16.f16: {operands: 0 = 1 1 0 i}
    wmma.bf16.16x16x16.bf16.tied: {operands: 0 = 1 1 0 i, needs: wmma-replicated}
    wmma.f16.16x16x16.f16.tied: {operands: 0 = 1 1 0 i, needs: wmma-replicated}
    wmma.f32.16x16x16.{bf16,f16}: {operands: 0 = 1 1 0}
    wmma.f32.16x16x16.{bf8,fp8}.{bf8,fp8}: {operands: 0 = 1 1 0, needs: wmma-spread}
    wmma.i32.16x16x16.{iu4,iu8}: {operands: 0 = i 1 i 1 0 i}
    wmma.i32.16x16x32.iu4: {operands: 0 = i 1 i 1 0 i, needs: wmma-spread}

- operands: 0 = 1 1 i 0 i i
  flags: convergent
  divergence: varies
  banks: valu
  legalize: legal
  needs: wmma-deep
  rows:
    wmma.bf16f32.16x16x32.bf16: {operands: v = i 1 i 1 i v i i}
    wmma.f32.16x16x128.f8f6f4: {operands: 0 = i v i v i 0}
    wmma.f32.16x16x4.f32 wmma.{bf16,f32}.16x16x32.bf16: {operands: 0 = i 1 i 1 i 0 i i}
    wmma.f32.32x16x128.f4: {operands: 0 = v v i 0}
    wmma.i32.16x16x64.iu8: {operands: 0 = i 1 i 1 0 i i i}
    wmma.scale.f32.16x16x128.f8f6f4: {operands: 0 = i v i v i 0 i i b32 i i b32 i i}
    wmma.scale.f32.32x16x128.f4: {operands: 0 = v v i 0 i i b32 i i b32 i i}
    wmma.scale16.f32.16x16x128.f8f6f4: {operands: 0 = i v i v i 0 i i b64 i i b64 i i}
    wmma.scale16.f32.32x16x128.f4: {operands: 0 = v v i 0 i i b64 i i b64 i i}
    wmma.{f16,f32}.16x16x32.f16: {operands: 0 = i 1 i 1 i 0 i i}
    wmma.{f16,f32}.{16x16x64,16x16x128}.{bf8,fp8}.{bf8,fp8}:

- flags: convergent
  divergence: varies
  banks: matrix_product
  legalize: legal
  needs: xf32-insts
  rows:
    mfma.f32.16x16x8.xf32: {operands: b128 = b64 b64 b128 i i i}
    mfma.f32.32x32x4.xf32: {operands: b512 = b64 b64 b512 i i i}
