# Images and ray tracing. README.md explains the notation.

# Those that work out derivatives read the neighbouring lanes.
- operands: ...
  flags: side_effects convergent
  divergence: follows
  banks: sampled_image
  legalize: image
  needs: image-insts
  rows:
    image.sample{,.c}{,.b}{,.cl}{,.o}.{1d,2d,3d,cube,1darray,2darray}{,.nortn}:
    image.getlod.{1d,2d,3d,cube,1darray,2darray}: {flags: convergent}

- operands: ...
  flags: side_effects
  divergence: follows
  banks: sampled_image
  legalize: image
  needs: image-insts
  rows:
    image.sample{,.c}.{d,cd}{,.cl}{,.o}.{1d,2d,3d,cube,1darray,2darray}{,.nortn}:
    image.sample{,.c}.{l,lz}{,.o}.{1d,2d,3d,cube,1darray,2darray}{,.nortn}:
    image.gather4{,.c}{,.cl,.b,.b.cl,.l,.lz}{,.o}.{2d,cube,2darray}:

- operands: ...
  flags: side_effects
  divergence: follows
  banks: image
  legalize: image
  needs: image-insts
  rows:
    image.{load,store}.{1d,2d,3d,cube,1darray,2darray,2dmsaa,2darraymsaa}:
    image.{load,store}.mip.{1d,2d,3d,cube,1darray,2darray}:
    image.msaa.load{,.x}.{2dmsaa,2darraymsaa}:
    image.getresinfo.{1d,2d,3d,cube,1darray,2darray,2dmsaa,2darraymsaa}: {flags: ""}

- operands: ...
  flags: side_effects
  divergence: varies
  banks: image
  legalize: image
  needs: image-insts
  rows:
    image.atomic.{swap,cmpswap,add,sub}.{1d,2d,3d,cube,1darray,2darray,2dmsaa,2darraymsaa}:
    image.atomic.{and,or,xor,inc,dec}.{1d,2d,3d,cube,1darray,2darray,2dmsaa,2darraymsaa}:
    image.atomic.{s,u,f}{min,max}.{1d,2d,3d,cube,1darray,2darray,2dmsaa,2darraymsaa}:
    image.atomic.{add,min,max}.flt.{1d,2d,3d,cube,1darray,2darray,2dmsaa,2darraymsaa}:
    image.atomic.pk.add.{f16,bf16}.{1d,2d,3d,cube,1darray,2darray,2dmsaa,2darraymsaa}:

- flags: side_effects
  divergence: follows
  banks: none
  needs: bvh-dual-bvh-8-insts
  rows:
    image.bvh.intersect.ray:
      operands: b128 = v s32 b96 0 0 b128
      legalize: intersect_ray
      needs: gfx10_a-encoding
    image.bvh.dual.intersect.ray:
      operands: b320 b96 b96 = s64 s32 s8 b96 b96 b64 b128
      legalize: [intersect_instances, BVH_DUAL]
    image.bvh8.intersect.ray:
      operands: b320 b96 b96 = s64 s32 s8 b96 b96 s32 b128
      legalize: [intersect_instances, BVH8]
