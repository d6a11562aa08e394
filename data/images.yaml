# Image operations. Intrinsics and machine opcodes are both spelled from these tables:
#
#   llvm.amdgcn.image.sample.c.d.2d     an operation and a dimension
#   IMAGE_SAMPLE_C_D_V4_V7_nsa_gfx11    an operation, dwords of data and of address, an encoding

# `code` is the DIM field, and `layered` the DA bit of the chips without one. A derivative is taken
# of the first `axes` coordinates.
dimensions:
  1d: {code: 0, coordinates: s, axes: 1}
  2d: {code: 1, coordinates: s t, axes: 2}
  3d: {code: 2, coordinates: s t r, axes: 3}
  cube: {code: 3, coordinates: s t face, axes: 2, layered: true}
  1darray: {code: 4, coordinates: s slice, axes: 1, layered: true}
  2darray: {code: 5, coordinates: s t slice, axes: 2, layered: true}
  2dmsaa: {code: 6, coordinates: s t fragment, axes: 2}
  2darraymsaa: {code: 7, coordinates: s t slice fragment, axes: 2, layered: true}

# The words of an operation's name that add to its address, in the order of the operands. Where
# the operand is zero, the word may be replaced with that of `if_zero`, or dropped for "".
modifiers:
  o: {operand: offset, if_zero: ""}
  b: {operand: bias, if_zero: ""}
  c: {operand: compare}
  d: {operand: gradients}
  cd: {operand: gradients}
  l: {operand: lod, follows_coordinates: true, if_zero: lz}
  cl: {operand: clamp, follows_coordinates: true}
  mip: {operand: mip, follows_coordinates: true, if_zero: ""}

# `action` is load, store, atomic or query, which reads no texel. `form` picks the encodings. The
# opcode is the name in capitals, unless one is given. The flags:
#
#   sampler      It takes a sampler's descriptor.
#   gathers      DMASK picks one channel, which it gives of four texels.
#   level_only   Its address is a mip level, with no coordinates.
operations:
  load{,.mip}: {action: load, form: texel}
  store{,.mip}: {action: store, form: texel}
  getresinfo: {action: query, form: texel, flags: level_only, opcode: GET_RESINFO}
  msaa.load.x: {action: load, form: texel, needs: gfx10_a-encoding, unless: gfx11-insts}
  msaa.load: {action: load, form: sample, flags: gathers, needs: gfx11-insts}

  sample: {action: load, form: sample, flags: sampler}
  ? sample.{o,c,c.o} sample{,.c}.{cl,b,b.cl,l,lz,d,d.cl}{,.o}
  : {action: load, form: sample, flags: sampler, needs: extended-image-insts}
  sample{,.c}.cd{,.cl}{,.o}:
    {action: load, form: sample, flags: sampler, needs: extended-image-insts, unless: gfx11-insts}
  getlod:
    {action: query, form: sample, flags: sampler, needs: extended-image-insts, opcode: GET_LOD}
  ? gather4{,.c}{,.cl,.b,.b.cl,.l,.lz} gather4{,.lz,.c.lz}.o
  : {action: load, form: sample, flags: sampler gathers, needs: extended-image-insts}
  ? gather4.c.o gather4{,.c}.{cl,b,b.cl,l}.o
  : action: load
    form: sample
    flags: sampler gathers
    needs: extended-image-insts
    unless: gfx11-insts

  atomic.{swap,cmpswap,add,sub,smin,umin,smax,umax,and,or,xor,inc,dec}:
    {action: atomic, form: atomic}
  atomic.{fmin,fmax}: {action: atomic, form: atomic, needs: image-atomic-fmin-fmax}
  atomic.{add,min,max}.flt atomic.pk.add.{f16,bf16}:
    {action: atomic, form: atomic, needs: gfx12-insts}

# The first that the chip has, and that can hold the address, is used.
#
#   forms       The operations that it encodes; by default, all.
#   registers   How many address operands it has at most. Each is a dword; with `open_ended`, the
#               last is a tuple of all that are left.
#   optional    A non-sequential address (NSA) that a plain tuple may stand in for.
#   fields      The immediates. Loads and stores have `d16` behind them.
encodings:
  - suffix: _gfx12
    forms: sample
    needs: gfx12-insts
    registers: 4
    open_ended: true
    fields: &gfx10 dmask dim unorm cpol r128 a16 tfe lwe
  - suffix: _gfx12
    forms: texel atomic
    needs: gfx12-insts
    registers: 5
    fields: dmask dim cpol r128 a16 tfe
  - suffix: _nsa_gfx11
    needs: gfx11-insts nsa-encoding
    unless: gfx12-insts
    registers: 5
    open_ended: true
    optional: true
    fields: *gfx10
  - {suffix: _gfx11, needs: gfx11-insts, unless: gfx12-insts, fields: *gfx10}
  - suffix: _nsa_gfx10
    needs: gfx10-insts nsa-encoding
    unless: gfx11-insts
    registers: 5
    optional: true
    fields: *gfx10
  - suffix: _nsa_gfx10
    needs: gfx10-3-insts nsa-encoding
    unless: gfx11-insts
    registers: 13
    optional: true
    fields: *gfx10
  - {suffix: _gfx10, needs: gfx10-insts, unless: gfx11-insts, fields: *gfx10}
  - {suffix: _gfx90a, needs: gfx90a-insts, aligned: true, fields: dmask unorm cpol r128 lwe da}
  - suffix: ""
    forms: texel sample
    unless: gfx90a-insts gfx10-insts
    fields: &gfx6 dmask unorm cpol r128 tfe lwe da
  - {suffix: _vi, forms: atomic, needs: gfx8-insts, unless: gfx90a-insts gfx10-insts, fields: *gfx6}
  - {suffix: _si, forms: atomic, unless: gfx8-insts, fields: *gfx6}
