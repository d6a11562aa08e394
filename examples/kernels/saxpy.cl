// y = a * x + y, one element to a work-item.
#include "wave.h"

KERNEL(256) saxpy(float a, global const float *x, global float *y, uint count) {
  uint i = global_id(256);
  if (i < count)
    y[i] = a * x[i] + y[i];
}
