#pragma once

// What these kernels need of OpenCL's library, in terms of the compiler's own builtins:
//   clang -x cl -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -emit-llvm -S saxpy.cl

#define KERNEL(size) kernel __attribute__((reqd_work_group_size(size, 1, 1))) void

static inline uint local_id(void) { return __builtin_amdgcn_workitem_id_x(); }

static inline uint global_id(uint group_size) {
  return __builtin_amdgcn_workgroup_id_x() * group_size + local_id();
}

static inline uint lane_id(void) {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}

static inline void group_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
