# LDS, GDS and global memory, caches and address spaces. README.md explains the notation.

- operands: b1 = b64
  flags: ""
  divergence: follows
  banks: none
  rows:
    addrspacecast.nonnull: {operands: v = v, legalize: cast_non_null}
    is.private: {legalize: [is_in_segment, 5]}
    is.shared: {legalize: [is_in_segment, 3]}

- flags: side_effects convergent
  divergence: follows
  banks: = vgpr first
  legalize: legal
  rows:
    ds.gws.sema.br ds.gws.{barrier,init}: {operands: = b32 b32, needs: gws}
    ds.gws.sema.release.all: {operands: = b32, banks: = first, needs: gws ci-insts}
    ds.gws.sema.{p,v}: {operands: = b32, banks: = first, needs: gws}
    ds.{append,consume}: {operands: b32 = v i, banks: vgpr = first}

- flags: side_effects convergent
  divergence: follows
  banks: vgprs
  legalize: legal
  needs: async-lds-transfers
  rows:
    cluster.load.{b32,b64,b128}:
      operands: v = b64 i b32
      banks: vgpr = vgpr first
      needs: mcast-load-insts
    ds.atomic.async.barrier.arrive.b64: {operands: = b32, needs: lds-barrier-arrive-atomic}
    "{flat,global}.load.monitor.{b32,b64,b128}": {operands: v = b64 i, needs: load-monitors}
    tensor.load.to.lds tensor.store.from.lds: {operands: = b128 b256 b128 b128 i, banks: = first}
    tensor.load.to.lds.d2 tensor.store.from.lds.d2: {operands: = b128 b256 i, banks: = first}

- operands: v = b32
  flags: side_effects convergent
  divergence: varies
  banks: vgprs
  legalize: legal
  needs: lds-transposed-reads
  rows:
    ds.read.tr6.b96 ds.read.{tr4,tr8,tr16}.b64:
    global.load.tr.{b64,b128}: {operands: v = b64, needs: global-transposed-loads}

- operands: v = b32
  flags: side_effects convergent
  divergence: varies
  banks: vgprs
  legalize: legal
  needs: transpose-load-f4f6-insts
  rows:
    cooperative.atomic.{load,store}.{8x16B,16x8B,32x4B}: {operands: ..., needs: cooperative-atomics}
    ds.atomic.barrier.arrive.rtn.b64: {operands: b64 = b32 b64, needs: lds-barrier-arrive-atomic}
    ds.load.tr4.b64 ds.load.tr6.b96:
    ds.load.tr8.b64 ds.load.tr16.b128: {needs: lds-transposed-loads}
    global.load.tr4.b64 global.load.tr6.b96: {operands: v = b64}

- flags: side_effects
  divergence: follows
  banks: = vgpr first
  legalize: legal
  needs: vmem-to-lds-load-insts
  rows:
    global.load.lds: {operands: = b64 b32 i i i}
    load.to.lds: {operands: = v b32 i i i}
    s.prefetch.data: {operands: = v b32, banks: scalar_prefetch, needs: prefetch}

- operands: = b64 b32 i i
  flags: side_effects
  divergence: follows
  banks: vgprs
  legalize: legal
  needs: async-lds-transfers
  rows:
    cluster.load.async.to.lds.{b8,b32,b64,b128}:
      operands: = b64 b32 i i b32
      banks: = vgpr vgpr first
      needs: mcast-load-insts
    flat.prefetch global.prefetch: {operands: = b64 i, needs: vmem-pref-insts}
    global.load.async.to.lds.{b8,b32,b64,b128} global.store.async.from.lds.{b8,b32,b64,b128}:

- operands: "="
  flags: side_effects
  divergence: uniform
  banks: none
  legalize: legal
  rows:
    buffer.wbinvl1: {unless: gfx940-insts gfx10-insts}
    buffer.wbinvl1.sc: {unless: ci-insts}
    buffer.wbinvl1.vol: {needs: ci-insts, unless: gfx940-insts gfx10-insts}
    s.dcache.inv:
    s.dcache.inv.vol: {needs: gfx7-gfx8-gfx9-insts}
    s.dcache.wb: {needs: scalar-stores}
    s.dcache.wb.vol: {needs: gfx8-insts gfx7-gfx8-gfx9-insts scalar-stores, unless: gfx10-insts}

- flags: side_effects
  divergence: varies
  banks: vgprs
  legalize: legal
  rows:
    ds.bvh.stack.push4.pop1.rtn: {operands: b32 b32 = b32 b32 b128 i, needs: gfx11-insts}
    ds.bvh.stack.push8.pop1.rtn: {operands: b32 b32 = b32 b32 b256 i, needs: bvh-dual-bvh-8-insts}
    ds.bvh.stack.push8.pop2.rtn: {operands: b64 b32 = b32 b32 b256 i, needs: bvh-dual-bvh-8-insts}
    ds.bvh.stack.rtn: {operands: b32 b32 = b32 b32 b128 i, needs: gfx11-insts}
    ds.ordered.{add,swap}:
      operands: b32 = b32 b32 i i i i i i
      banks: vgpr = first vgpr
      needs: gds
    ds.{add,sub}.gs.reg.rtn: {operands: v = b32 i, needs: gds-registers}
    flat.atomic.{fmax,fmin}.num: {operands: v = v v, needs: atomic-min-max-num}
    global.atomic.ordered.add.b64:
      operands: b64 = b64 b64
      needs: flat-global-insts atomic-ordered-add
    global.atomic.{fmax,fmin}.num: {operands: v = v v, needs: flat-global-insts atomic-min-max-num}
