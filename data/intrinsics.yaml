# The operands of intrinsics, which the reader checks: `results = sources`, where `v` is a virtual
# register with a type and `i` an immediate. Names lack their `llvm.` or `llvm.amdgcn.`, and a final
# `*` stands for any ending. As in llc, the types themselves are left to the passes.
"=": buffer.* endpgm s.barrier s.cluster.barrier s.dcache.* s.wait.event.export.ready unreachable
  wave.barrier
"= i": iglp.opt init.exec s.barrier.leave s.barrier.signal s.barrier.wait s.decperflevel
  s.incperflevel s.monitor.sleep s.nop s.sethalt s.setprio s.setprio.inc.wg s.sleep s.ttracedata.imm
  s.wait.asynccnt s.wait.bvhcnt s.wait.dscnt s.wait.expcnt s.wait.kmcnt s.wait.loadcnt
  s.wait.samplecnt s.wait.storecnt s.wait.tensorcnt s.waitcnt sched.barrier
"= v": ds.atomic.async.barrier.arrive.b64 ds.gws.sema.p ds.gws.sema.release.all ds.gws.sema.v end.cf
  kill s.barrier.join s.sleep.var s.ttracedata s.wakeup.barrier wqm.demote
"= i v": s.sendmsg s.sendmsghalt s.setreg
"= v i": flat.prefetch global.prefetch init.exec.from.input
"= v v": ds.gws.barrier ds.gws.init ds.gws.sema.br s.barrier.init s.barrier.signal.var
  s.prefetch.data
"= i i i": sched.group.barrier
"= v i v": s.buffer.prefetch.data
"= v v i": tensor.load.to.lds.d2 tensor.store.from.lds.d2
"= v v i i": global.load.async.* global.store.*
"= v v i i i": global.load.lds load.to.lds
"= v v i i v": cluster.load.async.*
"= v v v v i": raw.buffer.store raw.buffer.store.format raw.ptr.buffer.store
  raw.ptr.buffer.store.format tensor.load.to.lds tensor.store.from.lds
"= i i v v i i": exp.compr
"= v v v v i i": raw.ptr.tbuffer.store raw.tbuffer.store
"= v v v v v i": struct.buffer.store struct.buffer.store.format struct.ptr.buffer.store
  struct.ptr.buffer.store.format
"= v v i v v i i": raw.buffer.load.lds raw.ptr.buffer.load.lds
"= v v v v v i i": struct.ptr.tbuffer.store struct.tbuffer.store
"= i i v v v v i i": exp
"= i i v v v v i v": exp.row
"= v v i v v v i i": struct.buffer.load.lds struct.ptr.buffer.load.lds
"v =": cluster.id.* cluster.workgroup.* dispatch.* groupstaticsize implicit.buffer.ptr
  implicitarg.ptr init.whole.wave kernarg.segment.ptr lds.kernel.id live.mask pops.exiting.wave.id
  ps.live queue.ptr s.get.waveid.in.workgroup s.getpc s.memrealtime s.memtime wave.id wavefrontsize
  workgroup.* workitem.*
"v = i": returnaddress s.barrier.signal.isfirst s.getreg s.sendmsg.rtn
"v = v": addrspacecast.nonnull ballot cos cvt.off.f32.i4 cvt.pk.bf8.f16 cvt.pk.f16.* cvt.pk.fp8.f16
  ds.load.* ds.read.* exp2 fract frexp.* global.load.tr.* global.load.tr4.b64 global.load.tr6.b96
  inverse.ballot is.* lds.direct.load log log.clamp loop permlane64 prng.b32 rcp rcp.legacy
  readfirstlane rsq rsq.* s.bitreplicate s.get.barrier.state s.get.named.barrier.state s.quadmask
  s.wqm sat.* sffbh sin softwqm sqrt strict.* tanh wqm wqm.vote wwm
"v = v i": cvt.f16.* cvt.f32.* cvt.pk.f32.* ds.add.gs.reg.rtn ds.append ds.consume ds.sub.gs.reg.rtn
  ds.swizzle flat.load.* global.load.monitor.* mov.dpp8 wave.reduce.*
"v = v v": class cvt.pk.i16 cvt.pk.u16 cvt.pknorm.* cvt.pkrtz cvt.scalef32.pk16.*
  cvt.scalef32.pk32.* cvt.scalef32.pk8.* ds.atomic.barrier.arrive.rtn.b64 ds.bpermute
  ds.bpermute.fi.b32 ds.permute fdiv.fast flat.atomic.* fmul.legacy global.atomic.* if.break mbcnt.*
  mul.* mulhi.* permlane.idx.gen readlane set.* trig.preop wave.shuffle
"v = i i v": lds.param.load
"v = v i v": cluster.load.b128 cluster.load.b32 cluster.load.b64
"v = v v i": cvt.scale.* cvt.scalef32.f32.* cvt.scalef32.pk.bf16.* cvt.scalef32.pk.f16.*
  cvt.scalef32.pk.f32.* fcmp icmp s.buffer.load
"v = v v v": alignbyte ashr.* cubeid cubema cubesc cubetc cvt.pk.u8.f32 cvt.scalef32.2xpk16.*
  cvt.scalef32.sr.pk16.* cvt.scalef32.sr.pk32.* cvt.scalef32.sr.pk8.* cvt.sr.pk.* div.fixup dot4.*
  fdot2.bf16.bf16 fdot2.f16.f16 fma.legacy fmad.ftz fmed3 interp.inreg.p10 interp.inreg.p2 lerp
  mqsad.* msad.u8 perm perm.* permlane.bcast permlane.down permlane.up permlane.xor qsad.pk.u16.u8
  sad.* sbfe ubfe wmma.f32.16x16x16.* writelane
"v = i i i v": interp.mov
"v = v i i v": interp.p1
"v = v v i v": wmma.f32.32x16x128.f4
"v = v v v i": add.* bitop3 cvt.pk.bf8.f32 cvt.pk.fp8.f32 cvt.pk.fp8.f32.e5m3
  cvt.scalef32.pk.bf8.bf16 cvt.scalef32.pk.bf8.f16 cvt.scalef32.pk.fp4.bf16 cvt.scalef32.pk.fp4.f16
  cvt.scalef32.pk.fp8.bf16 cvt.scalef32.pk.fp8.f16 cvt.sr.bf16.f32 cvt.sr.bf8.* cvt.sr.f16.f32
  cvt.sr.fp8.* fdot2 fdot2.f32.bf16 fdot2c.f32.bf16 interp.inreg.p10.f16 interp.inreg.p2.f16
  interp.p10.rtz.f16 interp.p2.rtz.f16 pk.* sdot2 sdot4 sdot8 udot2 udot4 udot8 wmma.bf16.16x16x16.*
  wmma.f16.16x16x16.*
"v = v v v v": div.fmas make.buffer.rsrc swmmac.bf16.16x16x32.bf16 swmmac.f16.16x16x32.f16
  swmmac.f32.16x16x32.*
"v = v i i i i": mov.dpp
"v = v i i i v": interp.p1.f16
"v = v v i i v": interp.p2
"v = v v v i i": cvt.scalef32.f16.* permlane16.var permlanex16.var raw.ptr.tbuffer.load
  raw.tbuffer.load
"v = v v v v i": cvt.scalef32.pk.bf8.f32 cvt.scalef32.pk.fp4.f32 cvt.scalef32.pk.fp8.f32
  cvt.scalef32.sr.bf8.* cvt.scalef32.sr.fp8.* cvt.scalef32.sr.pk.* raw.buffer.atomic.add
  raw.buffer.atomic.and raw.buffer.atomic.cond.sub.u32 raw.buffer.atomic.dec raw.buffer.atomic.fadd
  raw.buffer.atomic.fmax raw.buffer.atomic.fmin raw.buffer.atomic.inc raw.buffer.atomic.or
  raw.buffer.atomic.smax raw.buffer.atomic.smin raw.buffer.atomic.sub
  raw.buffer.atomic.sub.clamp.u32 raw.buffer.atomic.swap raw.buffer.atomic.umax
  raw.buffer.atomic.umin raw.buffer.atomic.xor raw.ptr.buffer.atomic.add raw.ptr.buffer.atomic.and
  raw.ptr.buffer.atomic.cond.sub.u32 raw.ptr.buffer.atomic.dec raw.ptr.buffer.atomic.fadd
  raw.ptr.buffer.atomic.fmax raw.ptr.buffer.atomic.fmin raw.ptr.buffer.atomic.inc
  raw.ptr.buffer.atomic.or raw.ptr.buffer.atomic.smax raw.ptr.buffer.atomic.smin
  raw.ptr.buffer.atomic.sub raw.ptr.buffer.atomic.sub.clamp.u32 raw.ptr.buffer.atomic.swap
  raw.ptr.buffer.atomic.umax raw.ptr.buffer.atomic.umin raw.ptr.buffer.atomic.xor
"v = i v i v i v": wmma.f32.16x16x128.f8f6f4
"v = i v i v v i": sudot4 sudot8 wmma.i32.16x16x16.* wmma.i32.16x16x32.iu4
"v = v v i i i i": update.dpp
"v = v v i i i v": interp.p2.f16
"v = v v i v i i": wmma.f16.16x16x128.* wmma.f16.16x16x64.* wmma.f32.16x16x128.bf8.*
  wmma.f32.16x16x128.fp8.* wmma.f32.16x16x64.*
"v = v v v i i i": mfma.f32.* mfma.f64.* mfma.i32.*
"v = v v v v i i": permlane16 permlanex16 smfmac.* struct.ptr.tbuffer.load struct.tbuffer.load
  swmmac.f16.16x16x128.* swmmac.f32.16x16x128.*
"v = v v v v v i": raw.buffer.atomic.cmpswap raw.ptr.buffer.atomic.cmpswap struct.buffer.atomic.add
  struct.buffer.atomic.and struct.buffer.atomic.cond.sub.u32 struct.buffer.atomic.dec
  struct.buffer.atomic.fadd struct.buffer.atomic.fmax struct.buffer.atomic.fmin
  struct.buffer.atomic.inc struct.buffer.atomic.or struct.buffer.atomic.smax
  struct.buffer.atomic.smin struct.buffer.atomic.sub struct.buffer.atomic.sub.clamp.u32
  struct.buffer.atomic.swap struct.buffer.atomic.umax struct.buffer.atomic.umin
  struct.buffer.atomic.xor struct.ptr.buffer.atomic.add struct.ptr.buffer.atomic.and
  struct.ptr.buffer.atomic.cond.sub.u32 struct.ptr.buffer.atomic.dec struct.ptr.buffer.atomic.fadd
  struct.ptr.buffer.atomic.fmax struct.ptr.buffer.atomic.fmin struct.ptr.buffer.atomic.inc
  struct.ptr.buffer.atomic.or struct.ptr.buffer.atomic.smax struct.ptr.buffer.atomic.smin
  struct.ptr.buffer.atomic.sub struct.ptr.buffer.atomic.sub.clamp.u32 struct.ptr.buffer.atomic.swap
  struct.ptr.buffer.atomic.umax struct.ptr.buffer.atomic.umin struct.ptr.buffer.atomic.xor
"v = i v i v v v i": swmmac.i32.16x16x32.* swmmac.i32.16x16x64.iu4
"v = v v v v v v i": struct.buffer.atomic.cmpswap struct.ptr.buffer.atomic.cmpswap
"v = i v i v i v i i": wmma.bf16.16x16x32.bf16 wmma.bf16f32.16x16x32.bf16 wmma.f16.16x16x32.f16
  wmma.f32.16x16x32.* wmma.f32.16x16x4.f32
"v = i v i v v i i i": wmma.i32.16x16x64.iu8
"v = i v i v v v i i": swmmac.bf16.16x16x64.bf16 swmmac.bf16f32.16x16x64.bf16
  swmmac.f16.16x16x64.f16 swmmac.f32.16x16x64.*
"v = v v i i i i i i": ds.ordered.*
"v = i v i v v v i i i": swmmac.i32.16x16x128.iu8
"v = v v v i i i v i v": mfma.scale.*
"v = v v i v i i v i i v i i": wmma.scale.f32.32x16x128.f4 wmma.scale16.f32.32x16x128.f4
"v = i v i v i v i i v i i v i i": wmma.scale.f32.16x16x128.f8f6f4 wmma.scale16.f32.16x16x128.f8f6f4
"v v = v": else if
"v v = v v i": div.scale
"v v = v v i i": permlane16.swap permlane32.swap
"v v = v v v i": ds.bvh.*
# A buffer load may also give a status, and `dead` may give a structure.
"v... =": dead
"v... = v v v i": raw.atomic.buffer.load raw.buffer.load raw.buffer.load.format
  raw.ptr.atomic.buffer.load raw.ptr.buffer.load raw.ptr.buffer.load.format
"v... = v v v v i": struct.atomic.buffer.load struct.buffer.load struct.buffer.load.format
  struct.ptr.atomic.buffer.load struct.ptr.buffer.load struct.ptr.buffer.load.format
