# Barriers, waits, messages, hardware registers and hints to the scheduler.
# README.md explains the notation.

- flags: side_effects convergent
  divergence: follows
  banks: = first
  legalize: legal
  rows:
    s.barrier.init s.barrier.signal.var: {operands: = b32 b32, needs: split-barriers}
    s.barrier.join: {operands: = b32, needs: split-barriers}
    s.barrier.signal.isfirst: {operands: b1 = i, banks: sgpr = first, needs: split-barriers}
    s.get.barrier.state: {operands: b32 = b32, banks: sgpr = first, needs: split-barriers}
    s.get.named.barrier.state: {operands: b32 = b32, banks: sgpr = first, needs: split-barriers}
    s.wakeup.barrier: {operands: = b32, needs: s-wakeup-barrier-inst}
    sched.group.barrier: {operands: = i i i, banks: none}

- operands: = i
  flags: side_effects convergent
  divergence: follows
  banks: none
  legalize: legal
  rows:
    iglp.opt sched.barrier:
    s.barrier.{leave,signal,wait}: {needs: split-barriers}

- operands: "="
  flags: side_effects convergent
  divergence: uniform
  banks: none
  legalize: legal
  rows:
    endpgm unreachable wave.barrier:
    s.barrier: {unless: split-barriers}
    s.cluster.barrier: {needs: clusters}

- flags: side_effects
  divergence: follows
  banks: = first
  legalize: legal
  rows:
    s.sendmsg.rtn: {operands: v = i, banks: salu, needs: sendmsg-rtn}
    s.sleep.var: {operands: = b32, needs: gfx12-insts}
    s.ttracedata: {operands: = b32}
    s.{sendmsg,sendmsghalt,setreg}: {operands: = i b32}

- operands: = i
  flags: side_effects
  divergence: follows
  banks: none
  legalize: legal
  rows:
    s.monitor.sleep: {needs: load-monitors}
    s.wait.{asynccnt,tensorcnt}: {needs: async-lds-transfers}
    s.setprio.inc.wg: {needs: setprio-inc-wg-inst}
    s.ttracedata.imm: {needs: gfx10-insts}
    s.wait.{bvhcnt,expcnt,samplecnt}: {needs: split-wait-counters graphics-waits}
    s.wait.{dscnt,kmcnt,loadcnt,storecnt}: {needs: split-wait-counters}
    s.waitcnt: {needs: graphics-waits}
    s.{decperflevel,incperflevel,nop,sethalt,setprio,sleep}:

- flags: side_effects
  divergence: uniform
  banks: salu
  legalize: legal
  rows:
    s.get.waveid.in.workgroup: {operands: s32 =, needs: get-wave-id-inst}
    s.getreg: {operands: b32 = i}
    s.memrealtime: {operands: b64 =, needs: s-memrealtime}
    s.memtime: {operands: b64 =, needs: s-memtime-inst}
    s.wait.event.export.ready: {operands: "=", banks: none, needs: gfx11-insts graphics-waits}

- operands: b64 =
  flags: ""
  divergence: uniform
  banks: salu
  legalize: legal
  rows:
    s.getpc:
