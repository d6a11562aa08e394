# Exports, interpolation and the lanes of a pixel shader. README.md explains the notation.

- flags: ""
  divergence: varies
  legalize: legal
  needs: lds-interpolation
  rows:
    interp.mov: {operands: b32 = i i i b32, banks: vgpr = first}
    interp.p1: {operands: b32 = b32 i i b32, banks: vgpr = vgpr first}
    interp.p1.f16: {operands: b32 = b32 i i i b32, banks: vgpr = vgpr first}
    interp.p2: {operands: b32 = b32 b32 i i b32, banks: vgpr = vgpr vgpr first}
    interp.p2.f16: {operands: b16 = b32 b32 i i i b32, banks: vgpr = vgpr vgpr first}

- flags: ""
  divergence: varies
  banks: vgprs
  legalize: legal
  needs: register-interpolation
  rows:
    interp.inreg.p10.f16 interp.p10.rtz.f16: {operands: b32 = b32 b32 b32 i}
    interp.inreg.p2.f16 interp.p2.rtz.f16: {operands: b16 = b32 b32 b32 i}
    interp.inreg.{p2,p10}: {operands: b32 = b32 b32 b32}
    lds.direct.load: {operands: v = b32, flags: side_effects, banks: vgpr = first}
    lds.param.load: {operands: b32 = i i b32, banks: vgpr = first}

- flags: side_effects
  divergence: follows
  banks: vgprs
  legalize: legal
  rows:
    exp: {operands: = i i 0 0 0 0 i i, needs: export-insts}
    exp.compr: {operands: = i i 0 0 i i, needs: export-insts compressed-export}
    exp.row: {operands: = i i 0 0 0 0 i b32, banks: = vgpr vgpr vgpr vgpr first, needs: row-exports}
    kill wqm.demote: {operands: = b1, banks: = vcc}

- operands: 0 = 0
  flags: ""
  divergence: follows
  banks: vgprs
  legalize: legal
  rows:
    softwqm wqm: {legalize: widen_for_all_lanes}

- flags: convergent
  divergence: follows
  legalize: legal
  rows:
    strict.wqm: {operands: 0 = 0, banks: vgprs, legalize: widen_for_all_lanes}
    wqm.vote: {operands: b1 = b1, banks: vcc = vcc}

- flags: side_effects convergent
  divergence: follows
  banks: none
  legalize: legal
  rows:
    cs.chain: {operands: ...}
    init.exec: {operands: = i}
    init.exec.from.input: {operands: = b32 i, banks: salu}

- operands: b1 =
  divergence: varies
  banks: vcc = vcc
  legalize: legal
  rows:
    live.mask: {flags: side_effects}
    ps.live: {flags: ""}
