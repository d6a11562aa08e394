// Counts the bytes of an array. Each work-group counts in LDS, then adds its counts to `bins`.
#include "wave.h"

#define BINS 256

KERNEL(BINS) histogram(global const uchar *bytes, uint count, uint stride, global uint *bins) {
  local uint counts[BINS];
  counts[local_id()] = 0;
  group_barrier();

  for (uint i = global_id(BINS); i < count; i += stride) {
    // Runs of one value are common, so the lanes that agree with the first make one addition.
    uint bin = bytes[i];
    bool like_first = bin == __builtin_amdgcn_readfirstlane(bin);
    ulong alike = __builtin_amdgcn_ballot_w64(like_first);
    if (!like_first || lane_id() == __builtin_ctzl(alike)) {
      uint amount = like_first ? __builtin_popcountl(alike) : 1;
      __scoped_atomic_fetch_add(&counts[bin], amount, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    }
  }
  group_barrier();

  uint seen = counts[local_id()];
  if (seen)
    __scoped_atomic_fetch_add(&bins[local_id()], seen, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
