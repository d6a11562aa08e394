# Ray tracing: tests of a ray against a node of a bounding volume hierarchy, and its stack in LDS.
# index.yaml explains the notation.

defaults:
  unit: vmem
  reads: exec
  flags: load
  cost: 4
  divergence: varies

profiles:
  # The ray is one tuple, or a register for each dword, or one for each of its parts.
  like_image_bvh_intersect_ray_sa:
    forms:
      _gfx10 _gfx11: vdata = vaddr srsrc a16
    needs: gfx10_a-encoding
    by_form:
      _gfx10: {unless: gfx11-insts}
      _gfx11: {needs: gfx11-insts, unless: gfx12-insts}
    kinds: {vdata: v128, srsrc: s128_xnull}
    by_family: vaddr
    families:
      - {kinds: v352_unaligned, opcodes: IMAGE_BVH_INTERSECT_RAY_sa}
      - {kinds: v256_unaligned, opcodes: IMAGE_BVH_INTERSECT_RAY_a16_sa}
      - {kinds: v384_unaligned, opcodes: IMAGE_BVH64_INTERSECT_RAY_sa}
      - {kinds: v288_unaligned, opcodes: IMAGE_BVH64_INTERSECT_RAY_a16_sa}

  like_image_bvh_intersect_ray_nsa_gfx10:
    needs: gfx10_a-encoding gfx10-3-insts nsa-encoding
    unless: gfx11-insts
    kinds: {vdata: v128, srsrc: s128_xnull, node: v32, node_hi: v32, extent: v32, x: v32, y: v32,
            z: v32, way0: v32, way1: v32, way2: v32, way3: v32, way4: v32, way5: v32}
    families:
      - operands: vdata = node extent x y z way0 way1 way2 way3 way4 way5 srsrc a16
        opcodes: IMAGE_BVH_INTERSECT_RAY_nsa_gfx10
      - operands: vdata = node extent x y z way0 way1 way2 srsrc a16
        opcodes: IMAGE_BVH_INTERSECT_RAY_a16_nsa_gfx10
      - operands: vdata = node node_hi extent x y z way0 way1 way2 way3 way4 way5 srsrc a16
        opcodes: IMAGE_BVH64_INTERSECT_RAY_nsa_gfx10
      - operands: vdata = node node_hi extent x y z way0 way1 way2 srsrc a16
        opcodes: IMAGE_BVH64_INTERSECT_RAY_a16_nsa_gfx10

  like_image_bvh_intersect_ray_nsa_gfx11:
    forms:
      _nsa_gfx11 _gfx12: vdata = node extent origin direction inverse srsrc a16
      _a16_nsa_gfx11 _a16_gfx12: vdata = node extent origin direction srsrc a16
    needs: gfx10_a-encoding
    by_form:
      "{,_a16}_nsa_gfx11": {needs: gfx11-insts nsa-encoding, unless: gfx12-insts}
      "{,_a16}_gfx12": {needs: gfx12-insts image-insts}
    kinds: {vdata: v128, extent: v32, origin: v96, direction: v96, inverse: v96, srsrc: s128_xnull}
    by_family: node
    families:
      - {kinds: v32, opcodes: IMAGE_BVH_INTERSECT_RAY}
      - {kinds: v64, opcodes: IMAGE_BVH64_INTERSECT_RAY}

  like_image_bvh8_intersect_ray:
    needs: bvh-dual-bvh-8-insts
    operands: >-
      vdata origin_out direction_out
      = node extent_and_mask origin@origin_out direction@direction_out offsets srsrc
    kinds: {vdata: v320_unaligned, origin_out: v96, direction_out: v96, node: v64,
            extent_and_mask: v64, srsrc: s128_xnull}
    by_family: offsets
    families:
      - {kinds: v32, opcodes: IMAGE_BVH8_INTERSECT_RAY_gfx12}
      - {kinds: v64, opcodes: IMAGE_BVH_DUAL_INTERSECT_RAY_gfx12}

  like_ds_bvh_stack_rtn_b32:
    unit: lds
    reads: m0 exec
    flags: load store
    operands: vdst addr = addr_in@addr data0 data1 offset
    kinds: {addr: v32, data0: v32}
    by_family: vdst data1
    families:
      - {kinds: v32 v128, needs: gfx11-insts image-insts, opcodes: DS_BVH_STACK_RTN_B32}
      - {kinds: v32 v256, needs: bvh-dual-bvh-8-insts, opcodes: DS_BVH_STACK_PUSH8_POP1_RTN_B32}
      - {kinds: v64 v256, needs: bvh-dual-bvh-8-insts, opcodes: DS_BVH_STACK_PUSH8_POP2_RTN_B64}
