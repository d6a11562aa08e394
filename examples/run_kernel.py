"""Run a kernel on numpy buffers, before and after compiling it, and check both against numpy."""

import numpy as np

import amdgpu_isel
from amdgpu_isel.interpret import Buffer, run

# if (i < n) y[i] = a * x[i] + y[i], for work-groups of 32
SAXPY = """
--- |
  define amdgpu_kernel void @saxpy(ptr addrspace(1) %x, ptr addrspace(1) %y, float %a, i32 %n) {
    ret void
  }
...
---
name: saxpy
tracksRegLiveness: true
machineFunctionInfo:
  explicitKernArgSize: 24
  isEntryFunction: true
  argumentInfo:
    kernargSegmentPtr: { reg: '$sgpr0_sgpr1' }
    workGroupIDX: { reg: '$sgpr2' }
    workItemIDX: { reg: '$vgpr0' }
body: |
  bb.0:
    successors: %bb.1, %bb.2
    liveins: $sgpr0_sgpr1, $sgpr2, $vgpr0
    %args:_(p4) = COPY $sgpr0_sgpr1
    %group:_(s32) = COPY $sgpr2
    %item:_(s32) = COPY $vgpr0
    %sixteen:_(s64) = G_CONSTANT i64 16
    %numbers_at:_(p4) = G_PTR_ADD %args, %sixteen
    %numbers:_(<2 x s32>) = G_LOAD %numbers_at :: (invariant load (<2 x s32>), addrspace 4)
    %a:_(s32), %n:_(s32) = G_UNMERGE_VALUES %numbers
    %size:_(s32) = G_CONSTANT i32 32
    %first:_(s32) = G_MUL %group, %size
    %i:_(s32) = G_ADD %first, %item
    %inside:_(s1) = G_ICMP intpred(ult), %i, %n
    %any:_(s1), %saved:_(s32) = G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.if), %inside
    G_BRCOND %any, %bb.1
    G_BR %bb.2

  bb.1:
    successors: %bb.2
    %pointers:_(<2 x p1>) = G_LOAD %args :: (invariant load (<2 x p1>), addrspace 4)
    %x:_(p1), %y:_(p1) = G_UNMERGE_VALUES %pointers
    %index:_(s64) = G_ZEXT %i
    %four:_(s64) = G_CONSTANT i64 4
    %offset:_(s64) = G_MUL %index, %four
    %x_at:_(p1) = G_PTR_ADD %x, %offset
    %y_at:_(p1) = G_PTR_ADD %y, %offset
    %x_i:_(s32) = G_LOAD %x_at :: (load (s32), addrspace 1)
    %y_i:_(s32) = G_LOAD %y_at :: (load (s32), addrspace 1)
    %product:_(s32) = G_FMUL %a, %x_i
    %sum:_(s32) = G_FADD %product, %y_i
    G_STORE %sum, %y_at :: (store (s32), addrspace 1)

  bb.2:
    G_INTRINSIC_W_SIDE_EFFECTS intrinsic(@llvm.amdgcn.end.cf), %saved
    S_ENDPGM 0
...
"""

chip = amdgpu_isel.subtarget("gfx1100", triple="amdgcn-amd-amdhsa")
generic = amdgpu_isel.parse(SAXPY)["saxpy"]
selected = amdgpu_isel.select(generic, chip)

x, y = np.random.default_rng(0).normal(size=(2, 100)).astype(np.float32)
a = np.float32(2.5)

for stage, function in ("generic", generic), ("selected", selected):
    result = y.copy()
    arguments = [Buffer(x), Buffer(result), a, np.uint32(len(x))]
    run(function, chip, arguments=arguments, workgroups=4)
    np.testing.assert_array_equal(result, a * x + y)
    print(f"{stage}: all {len(result)} elements equal numpy's")
