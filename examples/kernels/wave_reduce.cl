// Adds up an array. Each wave sums its lanes in registers, and one lane adds that to the total.
#include "wave.h"

// The value of the lane whose number differs by `bits`, within each 32 lanes.
#define SWIZZLE_XOR(value, bits) __builtin_amdgcn_ds_swizzle(value, (bits) << 10 | 0x1f)
#define QUAD_PERM(a, b, c, d) ((a) | (b) << 2 | (c) << 4 | (d) << 6)

static int wave_sum(int value) {
#if __has_builtin(__builtin_amdgcn_update_dpp)
  value += __builtin_amdgcn_update_dpp(0, value, QUAD_PERM(1, 0, 3, 2), 0xf, 0xf, true);
  value += __builtin_amdgcn_update_dpp(0, value, QUAD_PERM(2, 3, 0, 1), 0xf, 0xf, true);
#else
  value += SWIZZLE_XOR(value, 1);
  value += SWIZZLE_XOR(value, 2);
#endif
  value += SWIZZLE_XOR(value, 4);
  value += SWIZZLE_XOR(value, 8);
#if __has_builtin(__builtin_amdgcn_permlanex16)
  value += __builtin_amdgcn_permlanex16(value, value, 0, 0, false, false);
#else
  value += SWIZZLE_XOR(value, 16);
#endif
  int sum = __builtin_amdgcn_readfirstlane(value);
  if (__builtin_amdgcn_wavefrontsize() == 64)
    sum += __builtin_amdgcn_readlane(value, 32);
  return sum;
}

KERNEL(256) wave_reduce(global const int *values, uint count, global int *total) {
  uint i = global_id(256);
  int sum = wave_sum(i < count ? values[i] : 0);
  if (lane_id() == 0)
    __scoped_atomic_fetch_add(total, sum, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
