# Moves between lanes, lane masks and structured control flow. README.md explains the notation.

- operands: s32 = s32 s32
  flags: ""
  divergence: varies
  banks: valu
  legalize: legal
  rows:
    dead: {operands: v... =, banks: none, legalize: undefined}
    mbcnt.{hi,lo}:

- flags: convergent
  divergence: follows
  banks: vgprs
  legalize: legal
  rows:
    ds.bpermute: {operands: b32 = b32 b32, needs: ds-permute}
    ds.bpermute.fi.b32: {operands: b32 = b32 b32, needs: ds-bpermute-fi}
    permlane64: {operands: 0 = 0, legalize: [move_by_dwords, 0], needs: permlane-64}
    s.bitreplicate: {operands: b64 = b32, banks: sgpr = first, needs: scalar-bit-replicate}
    s.{quadmask,wqm}: {operands: v = v, banks: sgpr = first}
    strict.wwm wwm: {operands: 0 = 0, legalize: widen_for_all_lanes}
    wave.shuffle: {operands: 0 = 0 b32, legalize: [move_by_dwords, 0]}

- operands: 0 = 0 i
  flags: convergent
  divergence: uniform
  banks: wave_reduction
  legalize: legal
  rows:
    ballot: {operands: v = b1, banks: sgpr = vcc}
    fcmp: {operands: v = 1 1 i, banks: sgpr = vgpr, legalize: widen_halves}
    icmp: {operands: v = 1 1 i, banks: sgpr = vgpr, legalize: widen_comparands}
    readfirstlane: {operands: 0 = 0, banks: sgpr = vgpr, legalize: [move_by_dwords, 0]}
    readlane: {operands: 0 = 0 b32, banks: sgpr = vgpr first, legalize: [move_by_dwords, 0]}
    wave.reduce.{add,and,fadd,fmax,fmin,fsub,max,min,or,sub,umax,umin,xor}:

- flags: convergent
  divergence: varies
  banks: vgprs
  legalize: legal
  rows:
    ds.permute: {operands: b32 = b32 b32, needs: ds-permute}
    ds.swizzle: {operands: b32 = b32 i}
    inverse.ballot: {operands: b1 = v, banks: vcc = first, legalize: cut_to_wave}
    mov.dpp: {operands: 0 = 0 i i i i, needs: dpp}
    mov.dpp8: {operands: 0 = 0 i, legalize: [move_by_dwords, 0], needs: dpp8}
    permlane.idx.gen: {operands: b32 = b32 b32, banks: vgpr = vgpr first, needs: permlane-groups}
    permlane.{bcast,down,up,xor}:
      operands: b32 = b32 b32 b32
      banks: vgpr = vgpr first
      needs: permlane-groups
    permlane16:
      operands: 0 = 0 0 b32 b32 i i
      banks: vgpr = vgpr vgpr first
      legalize: [move_by_dwords, 0, 1]
      needs: permlane-x16
    permlane16.swap: {operands: b32 b32 = b32 b32 i i, needs: permlane16-swap}
    permlane16.var permlanex16.var: {operands: b32 = b32 b32 b32 i i, needs: permlane-var}
    permlane32.swap: {operands: b32 b32 = b32 b32 i i, needs: permlane32-swap}
    permlanex16:
      operands: 0 = 0 0 b32 b32 i i
      banks: vgpr = vgpr vgpr first
      legalize: [move_by_dwords, 0, 1]
      needs: permlane-x16
    set.inactive set.inactive.chain.arg: {operands: 0 = 0 0, legalize: [move_by_dwords, 0, 1]}
    update.dpp: {operands: 0 = 0 0 i i i i, legalize: move_by_dpp, needs: dpp}
    writelane:
      operands: 0 = 0 b32 0
      banks: vgpr = first first vgpr
      legalize: [move_by_dwords, 0, 2]

- flags: side_effects
  divergence: varies
  banks: none
  rows:
    else: {operands: b1 v = v, banks: lane_mask_then_scalars, legalize: [branch, SI_ELSE]}
    if: {operands: b1 v = b1, legalize: [branch, SI_IF]}
    loop: {operands: b1 = v, legalize: [branch, SI_LOOP]}

- operands: 0 = b1 0
  flags: ""
  divergence: uniform
  banks: sgpr = vcc sgpr
  legalize: legal
  rows:
    if.break:

- flags: side_effects convergent
  divergence: varies
  legalize: legal
  rows:
    call.whole.wave: {operands: ..., banks: none}
    init.whole.wave: {operands: b1 =, banks: vcc = vcc}

- operands: = v
  flags: side_effects
  divergence: follows
  banks: salu
  legalize: legal
  rows:
    end.cf:
