# The operands of intrinsics, as `results = sources`. `i` is an immediate, `b32` a register of 32 bits,
# `s32` one of just that type, and `v` one of any type; equal digits are registers of equal types.
# Names lack their `llvm.` or `llvm.amdgcn.`, and a final `*` stands for any ending. A buffer load may
# also give a status.
"b32 = b32 b32 b32 i": add.* cvt.pk.bf8.f32 cvt.pk.fp8.f32 cvt.pk.fp8.f32.e5m3
  cvt.scalef32.pk.bf8.bf16 cvt.scalef32.pk.bf8.f16 cvt.scalef32.pk.fp4.bf16 cvt.scalef32.pk.fp4.f16
  cvt.scalef32.pk.fp8.bf16 cvt.scalef32.pk.fp8.f16 cvt.sr.bf16.f32 cvt.sr.bf8.f32 cvt.sr.f16.f32
  cvt.sr.fp8.f32 cvt.sr.fp8.f32.e5m3 fdot2 fdot2.f32.bf16 fdot2c.f32.bf16 interp.inreg.p10.f16
  interp.p10.rtz.f16 pk.* sdot2 sdot4 sdot8 udot2 udot4 udot8
"v = v": addrspacecast.nonnull frexp.exp s.quadmask s.wqm
"b32 = b32 b32 b32": alignbyte cubeid cubema cubesc cubetc cvt.pk.u8.f32 cvt.sr.pk.* dot4.*
  fma.legacy interp.inreg.p10 interp.inreg.p2 lerp msad.u8 perm permlane.bcast permlane.down
  permlane.up permlane.xor sad.*
"b16 = b32 b32 b32": ashr.*
"v = b1": ballot
"0 = 0 0 0 i": bitop3
"=": buffer.* endpgm s.barrier s.cluster.barrier s.dcache.* s.wait.event.export.ready unreachable
  wave.barrier
"b1 = v b32": class
"s32 =": cluster.id.* cluster.workgroup.* groupstaticsize lds.kernel.id pops.exiting.wave.id
  s.get.waveid.in.workgroup wave.id wavefrontsize workgroup.* workitem.*
"= b64 b32 i i b32": cluster.load.async.*
"v = b64 i b32": cluster.load.b128 cluster.load.b32 cluster.load.b64
"0 = 0": cos exp2 fract frexp.mant log log.clamp permlane64 rcp readfirstlane rsq rsq.clamp sffbh
  sin softwqm sqrt strict.* tanh wqm wwm
"b16 = b32 i": cvt.f16.*
"b32 = b32 i": cvt.f32.* ds.swizzle
"b32 = b32": cvt.off.f32.i4 prng.b32 rcp.legacy rsq.legacy s.get.barrier.state
  s.get.named.barrier.state
"b16 = b32": cvt.pk.bf8.f16 cvt.pk.fp8.f16 sat.*
"b32 = b16": cvt.pk.f16.*
"b64 = b32 i": cvt.pk.f32.*
"b32 = b32 b32": cvt.pk.i16 cvt.pk.u16 cvt.pknorm.* cvt.pkrtz ds.bpermute ds.bpermute.fi.b32
  ds.permute permlane.idx.gen
"s32 = s32 s32": fdiv.fast fmul.legacy mbcnt.* mulhi.*
"b256 = b96 b32 i": cvt.scale.pk16.bf16.* cvt.scale.pk16.f16.*
"b512 = b96 b32 i": cvt.scale.pk16.f32.*
"b128 = b64 b32 i": cvt.scale.pk8.bf16.bf8 cvt.scale.pk8.bf16.fp8 cvt.scale.pk8.f16.bf8
  cvt.scale.pk8.f16.fp8
"b128 = b32 b32 i": cvt.scale.pk8.bf16.fp4 cvt.scale.pk8.f16.fp4
"b256 = b64 b32 i": cvt.scale.pk8.f32.bf8 cvt.scale.pk8.f32.fp8
"b256 = b32 b32 i": cvt.scale.pk8.f32.fp4
"b192 = b512 b512 b32": cvt.scalef32.2xpk16.*
"b32 = b32 b32 b32 i i": cvt.scalef32.f16.* permlane16.var permlanex16.var
"b32 = b32 b32 i": cvt.scalef32.f32.* cvt.scalef32.pk.bf16.* cvt.scalef32.pk.f16.*
"b32 = b32 b32 b32 b32 i": cvt.scalef32.pk.bf8.f32 cvt.scalef32.pk.fp4.f32 cvt.scalef32.pk.fp8.f32
  cvt.scalef32.sr.bf8.f32 cvt.scalef32.sr.fp8.f32 cvt.scalef32.sr.pk.fp4.bf16
  cvt.scalef32.sr.pk.fp4.f16
"b64 = b32 b32 i": cvt.scalef32.pk.f32.*
"b96 = b256 b32": cvt.scalef32.pk16.bf6.bf16 cvt.scalef32.pk16.bf6.f16 cvt.scalef32.pk16.fp6.bf16
  cvt.scalef32.pk16.fp6.f16
"b96 = b512 b32": cvt.scalef32.pk16.bf6.f32 cvt.scalef32.pk16.fp6.f32
"b512 = b192 b32": cvt.scalef32.pk32.bf16.* cvt.scalef32.pk32.f16.*
"b192 = b512 b32": cvt.scalef32.pk32.bf6.* cvt.scalef32.pk32.fp6.*
"b1024 = b192 b32": cvt.scalef32.pk32.f32.*
"b64 = b128 b32": cvt.scalef32.pk8.bf8.bf16 cvt.scalef32.pk8.bf8.f16 cvt.scalef32.pk8.fp8.bf16
  cvt.scalef32.pk8.fp8.f16
"b64 = b256 b32": cvt.scalef32.pk8.bf8.f32 cvt.scalef32.pk8.fp8.f32
"b32 = b128 b32": cvt.scalef32.pk8.fp4.bf16 cvt.scalef32.pk8.fp4.f16
"b32 = b256 b32": cvt.scalef32.pk8.fp4.f32
"b32 = b32 b16 b32 b32 i": cvt.scalef32.sr.bf8.bf16 cvt.scalef32.sr.bf8.f16 cvt.scalef32.sr.fp8.bf16
  cvt.scalef32.sr.fp8.f16
"b32 = b32 b64 b32 b32 i": cvt.scalef32.sr.pk.fp4.f32
"b96 = b256 b32 b32": cvt.scalef32.sr.pk16.bf6.bf16 cvt.scalef32.sr.pk16.bf6.f16
  cvt.scalef32.sr.pk16.fp6.bf16 cvt.scalef32.sr.pk16.fp6.f16
"b96 = b512 b32 b32": cvt.scalef32.sr.pk16.bf6.f32 cvt.scalef32.sr.pk16.fp6.f32
"b192 = b512 b32 b32": cvt.scalef32.sr.pk32.bf6.bf16 cvt.scalef32.sr.pk32.bf6.f16
  cvt.scalef32.sr.pk32.fp6.bf16 cvt.scalef32.sr.pk32.fp6.f16
"b192 = b1024 b32 b32": cvt.scalef32.sr.pk32.bf6.f32 cvt.scalef32.sr.pk32.fp6.f32
"b64 = b128 b32 b32": cvt.scalef32.sr.pk8.bf8.bf16 cvt.scalef32.sr.pk8.bf8.f16
  cvt.scalef32.sr.pk8.fp8.bf16 cvt.scalef32.sr.pk8.fp8.f16
"b64 = b256 b32 b32": cvt.scalef32.sr.pk8.bf8.f32 cvt.scalef32.sr.pk8.fp8.f32
"b32 = b128 b32 b32": cvt.scalef32.sr.pk8.fp4.bf16 cvt.scalef32.sr.pk8.fp4.f16
"b32 = b256 b32 b32": cvt.scalef32.sr.pk8.fp4.f32
"b32 = b16 b32 b32 i": cvt.sr.bf8.f16 cvt.sr.fp8.f16
"v... =": dead
"b64 =": dispatch.* implicit.buffer.ptr implicitarg.ptr kernarg.segment.ptr queue.ptr s.getpc
  s.memrealtime s.memtime
"0 = 0 0 0": div.fixup fmad.ftz fmed3
"0 = 0 0 0 b1": div.fmas
"0 b1 = 0 0 i": div.scale
"v = b32 i": ds.add.gs.reg.rtn ds.sub.gs.reg.rtn
"b32 = v i": ds.append ds.consume
"= b32": ds.atomic.async.barrier.arrive.b64 ds.gws.sema.p ds.gws.sema.release.all ds.gws.sema.v
  s.barrier.join s.sleep.var s.ttracedata s.wakeup.barrier
"b64 = b32 b64": ds.atomic.barrier.arrive.rtn.b64
"b32 b32 = b32 b32 b128 i": ds.bvh.stack.push4.pop1.rtn ds.bvh.stack.rtn
"b32 b32 = b32 b32 b256 i": ds.bvh.stack.push8.pop1.rtn
"b64 b32 = b32 b32 b256 i": ds.bvh.stack.push8.pop2.rtn
"= b32 b32": ds.gws.barrier ds.gws.init ds.gws.sema.br s.barrier.init s.barrier.signal.var
"v = b32": ds.load.* ds.read.* lds.direct.load
"b32 = b32 b32 i i i i i i": ds.ordered.*
"b1 v = v": else
"= v": end.cf
"= i i 0 0 0 0 i i": exp
"= i i 0 0 i i": exp.compr
"= i i 0 0 0 0 i b32": exp.row
"v = 1 1 i": fcmp icmp
"b16 = b32 b32 b16": fdot2.bf16.bf16 fdot2.f16.f16
"v = v v": flat.atomic.* global.atomic.fmax.num global.atomic.fmin.num
"v = b64 i": flat.load.* global.load.monitor.*
"= b64 i": flat.prefetch global.prefetch
"b64 = b64 b64": global.atomic.ordered.add.b64
"= b64 b32 i i": global.load.async.* global.store.*
"= b64 b32 i i i": global.load.lds
"v = b64": global.load.tr.* global.load.tr4.b64 global.load.tr6.b96
"b1 v = b1": if
"0 = b1 0": if.break
"= i": iglp.opt init.exec s.barrier.leave s.barrier.signal s.barrier.wait s.decperflevel
  s.incperflevel s.monitor.sleep s.nop s.sethalt s.setprio s.setprio.inc.wg s.sleep s.ttracedata.imm
  s.wait.asynccnt s.wait.bvhcnt s.wait.dscnt s.wait.expcnt s.wait.kmcnt s.wait.loadcnt
  s.wait.samplecnt s.wait.storecnt s.wait.tensorcnt s.waitcnt sched.barrier
"= b32 i": init.exec.from.input
"b1 =": init.whole.wave live.mask ps.live
"b16 = b32 b32 b32 i": interp.inreg.p2.f16 interp.p2.rtz.f16
"b32 = i i i b32": interp.mov
"b32 = b32 i i b32": interp.p1
"b32 = b32 i i i b32": interp.p1.f16
"b32 = b32 b32 i i b32": interp.p2
"b16 = b32 b32 i i i b32": interp.p2.f16
"b1 = v": inverse.ballot loop
"b1 = b64": is.*
"= b1": kill wqm.demote
"b32 = i i b32": lds.param.load
"= v b32 i i i": load.to.lds
"b128 = b64 s16 s64 s32": make.buffer.rsrc
"b128 = b64 b64 b128 i i i": mfma.f32.16x16x16bf16.1k mfma.f32.16x16x16f16 mfma.f32.16x16x32.bf8.*
  mfma.f32.16x16x32.fp8.* mfma.f32.16x16x8.xf32 mfma.f32.4x4x4bf16.1k mfma.f32.4x4x4f16
  mfma.i32.16x16x32.i8
"b512 = b32 b32 b512 i i i": mfma.f32.16x16x1f32 mfma.f32.16x16x2bf16 mfma.f32.32x32x2f32
  mfma.f32.32x32x4bf16 mfma.i32.16x16x4i8 mfma.i32.32x32x8i8
"b128 = b128 b128 b128 i i i": mfma.f32.16x16x32.bf16 mfma.f32.16x16x32.f16 mfma.i32.16x16x64.i8
"b512 = b64 b64 b512 i i i": mfma.f32.16x16x4bf16.1k mfma.f32.16x16x4f16 mfma.f32.32x32x16.bf8.*
  mfma.f32.32x32x16.fp8.* mfma.f32.32x32x4.xf32 mfma.f32.32x32x8bf16.1k mfma.f32.32x32x8f16
  mfma.i32.32x32x16.i8
"b128 = b32 b32 b128 i i i": mfma.f32.16x16x4f32 mfma.f32.16x16x8bf16 mfma.f32.4x4x1f32
  mfma.f32.4x4x2bf16 mfma.i32.16x16x16i8 mfma.i32.4x4x4i8
"b512 = b128 b128 b512 i i i": mfma.f32.32x32x16.bf16 mfma.f32.32x32x16.f16 mfma.i32.32x32x32.i8
"b1024 = b32 b32 b1024 i i i": mfma.f32.32x32x1f32 mfma.f32.32x32x2bf16 mfma.i32.32x32x4i8
"b1024 = b64 b64 b1024 i i i": mfma.f32.32x32x4bf16.1k mfma.f32.32x32x4f16
"b256 = b64 b64 b256 i i i": mfma.f64.16x16x4f64
"b64 = b64 b64 b64 i i i": mfma.f64.4x4x4f64
"b128 = v v b128 i i i b32 i b32": mfma.scale.f32.16x16x128.f8f6f4
"b512 = v v b512 i i i b32 i b32": mfma.scale.f32.32x32x64.f8f6f4
"0 = 0 i i i i": mov.dpp
"0 = 0 i": mov.dpp8 wave.reduce.*
"b64 = b64 b32 b64": mqsad.pk.u16.u8 qsad.pk.u16.u8
"b128 = b64 b32 b128": mqsad.u32.u8
"v = s32 s32": mul.*
"b64 = b32 b32 b64": perm.pk16.b4.u4
"b96 = b32 b64 b64": perm.pk16.b6.u4
"b128 = b64 b64 b64": perm.pk16.b8.u4
"0 = 0 0 b32 b32 i i": permlane16 permlanex16
"b32 b32 = b32 b32 i i": permlane16.swap permlane32.swap
"v... = b128 s32 s32 i": raw.atomic.buffer.load raw.buffer.load raw.buffer.load.format
  raw.ptr.atomic.buffer.load raw.ptr.buffer.load raw.ptr.buffer.load.format
"0 = 0 b128 s32 s32 i": raw.buffer.atomic.add raw.buffer.atomic.and raw.buffer.atomic.cond.sub.u32
  raw.buffer.atomic.dec raw.buffer.atomic.fadd raw.buffer.atomic.fmax raw.buffer.atomic.fmin
  raw.buffer.atomic.inc raw.buffer.atomic.or raw.buffer.atomic.smax raw.buffer.atomic.smin
  raw.buffer.atomic.sub raw.buffer.atomic.sub.clamp.u32 raw.buffer.atomic.swap
  raw.buffer.atomic.umax raw.buffer.atomic.umin raw.buffer.atomic.xor raw.ptr.buffer.atomic.add
  raw.ptr.buffer.atomic.and raw.ptr.buffer.atomic.cond.sub.u32 raw.ptr.buffer.atomic.dec
  raw.ptr.buffer.atomic.fadd raw.ptr.buffer.atomic.fmax raw.ptr.buffer.atomic.fmin
  raw.ptr.buffer.atomic.inc raw.ptr.buffer.atomic.or raw.ptr.buffer.atomic.smax
  raw.ptr.buffer.atomic.smin raw.ptr.buffer.atomic.sub raw.ptr.buffer.atomic.sub.clamp.u32
  raw.ptr.buffer.atomic.swap raw.ptr.buffer.atomic.umax raw.ptr.buffer.atomic.umin
  raw.ptr.buffer.atomic.xor
"0 = 0 0 b128 s32 s32 i": raw.buffer.atomic.cmpswap raw.ptr.buffer.atomic.cmpswap
"= b128 b32 i b32 b32 i i": raw.buffer.load.lds raw.ptr.buffer.load.lds
"= v b128 s32 s32 i": raw.buffer.store raw.buffer.store.format raw.ptr.buffer.store
  raw.ptr.buffer.store.format
"v... = b128 s32 s32 i i": raw.ptr.tbuffer.load raw.tbuffer.load
"= v b128 s32 s32 i i": raw.ptr.tbuffer.store raw.tbuffer.store
"0 = 0 b32": readlane trig.preop wave.shuffle
"b32 = global": reloc.constant
"b64 = i": returnaddress
"b1 = i": s.barrier.signal.isfirst
"b64 = b32": s.bitreplicate
"v = b128 s32 i": s.buffer.load
"= b128 i b32": s.buffer.prefetch.data
"b32 = i": s.getreg
"= v b32": s.prefetch.data
"= i b32": s.sendmsg s.sendmsghalt s.setreg
"v = i": s.sendmsg.rtn
"0 = 0 s32 s32": sbfe ubfe
"= i i i": sched.group.barrier
"0 = 0 0": set.*
"b128 = b128 b256 b128 b32 i i": smfmac.f32.16x16x128.* smfmac.f32.16x16x64.bf16
  smfmac.f32.16x16x64.f16 smfmac.i32.16x16x128.i8
"b128 = b64 b128 b128 b32 i i": smfmac.f32.16x16x32.* smfmac.f32.16x16x64.bf8.*
  smfmac.f32.16x16x64.fp8.* smfmac.i32.16x16x64.i8
"b512 = b64 b128 b512 b32 i i": smfmac.f32.32x32x16.* smfmac.f32.32x32x32.bf8.*
  smfmac.f32.32x32x32.fp8.* smfmac.i32.32x32x32.i8
"b512 = b128 b256 b512 b32 i i": smfmac.f32.32x32x32.bf16 smfmac.f32.32x32x32.f16
  smfmac.f32.32x32x64.* smfmac.i32.32x32x64.i8
"v... = b128 s32 s32 s32 i": struct.atomic.buffer.load struct.buffer.load struct.buffer.load.format
  struct.ptr.atomic.buffer.load struct.ptr.buffer.load struct.ptr.buffer.load.format
"0 = 0 b128 s32 s32 s32 i": struct.buffer.atomic.add struct.buffer.atomic.and
  struct.buffer.atomic.cond.sub.u32 struct.buffer.atomic.dec struct.buffer.atomic.fadd
  struct.buffer.atomic.fmax struct.buffer.atomic.fmin struct.buffer.atomic.inc
  struct.buffer.atomic.or struct.buffer.atomic.smax struct.buffer.atomic.smin
  struct.buffer.atomic.sub struct.buffer.atomic.sub.clamp.u32 struct.buffer.atomic.swap
  struct.buffer.atomic.umax struct.buffer.atomic.umin struct.buffer.atomic.xor
  struct.ptr.buffer.atomic.add struct.ptr.buffer.atomic.and struct.ptr.buffer.atomic.cond.sub.u32
  struct.ptr.buffer.atomic.dec struct.ptr.buffer.atomic.fadd struct.ptr.buffer.atomic.fmax
  struct.ptr.buffer.atomic.fmin struct.ptr.buffer.atomic.inc struct.ptr.buffer.atomic.or
  struct.ptr.buffer.atomic.smax struct.ptr.buffer.atomic.smin struct.ptr.buffer.atomic.sub
  struct.ptr.buffer.atomic.sub.clamp.u32 struct.ptr.buffer.atomic.swap struct.ptr.buffer.atomic.umax
  struct.ptr.buffer.atomic.umin struct.ptr.buffer.atomic.xor
"0 = 0 0 b128 s32 s32 s32 i": struct.buffer.atomic.cmpswap struct.ptr.buffer.atomic.cmpswap
"= b128 b32 i b32 b32 b32 i i": struct.buffer.load.lds struct.ptr.buffer.load.lds
"= v b128 s32 s32 s32 i": struct.buffer.store struct.buffer.store.format struct.ptr.buffer.store
  struct.ptr.buffer.store.format
"v... = b128 s32 s32 s32 i i": struct.ptr.tbuffer.load struct.tbuffer.load
"= v b128 s32 s32 s32 i i": struct.ptr.tbuffer.store struct.tbuffer.store
"b32 = i b32 i b32 b32 i": sudot4 sudot8
"0 = v v 0 v": swmmac.bf16.16x16x32.bf16 swmmac.f16.16x16x32.f16 swmmac.f32.16x16x32.*
"0 = i v i v 0 v i i": swmmac.bf16.16x16x64.bf16 swmmac.bf16f32.16x16x64.bf16
  swmmac.f16.16x16x64.f16 swmmac.f32.16x16x64.*
"0 = v v 0 v i i": swmmac.f16.16x16x128.* swmmac.f32.16x16x128.*
"0 = i v i v 0 v i i i": swmmac.i32.16x16x128.iu8
"0 = i v i v 0 v i": swmmac.i32.16x16x32.* swmmac.i32.16x16x64.iu4
"= b128 b256 b128 b128 i": tensor.load.to.lds tensor.store.from.lds
"= b128 b256 i": tensor.load.to.lds.d2 tensor.store.from.lds.d2
"0 = 0 0 i i i i": update.dpp
"0 = 1 1 0 i": wmma.bf16.16x16x16.* wmma.f16.16x16x16.*
"0 = i 1 i 1 i 0 i i": wmma.bf16.16x16x32.bf16 wmma.f16.16x16x32.f16 wmma.f32.16x16x32.*
  wmma.f32.16x16x4.f32
"v = i 1 i 1 i v i i": wmma.bf16f32.16x16x32.bf16
"0 = 1 1 i 0 i i": wmma.f16.16x16x128.* wmma.f16.16x16x64.* wmma.f32.16x16x128.bf8.*
  wmma.f32.16x16x128.fp8.* wmma.f32.16x16x64.*
"0 = i v i v i 0": wmma.f32.16x16x128.f8f6f4
"0 = 1 1 0": wmma.f32.16x16x16.*
"0 = v v i 0": wmma.f32.32x16x128.f4
"0 = i 1 i 1 0 i": wmma.i32.16x16x16.* wmma.i32.16x16x32.iu4
"0 = i 1 i 1 0 i i i": wmma.i32.16x16x64.iu8
"0 = i v i v i 0 i i b32 i i b32 i i": wmma.scale.f32.16x16x128.f8f6f4
"0 = v v i 0 i i b32 i i b32 i i": wmma.scale.f32.32x16x128.f4
"0 = i v i v i 0 i i b64 i i b64 i i": wmma.scale16.f32.16x16x128.f8f6f4
"0 = v v i 0 i i b64 i i b64 i i": wmma.scale16.f32.32x16x128.f4
"b1 = b1": wqm.vote
"0 = 0 b32 0": writelane
