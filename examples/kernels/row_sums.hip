// Adds up each row of a matrix, a block to a row.
#include <hip/hip_runtime.h>

extern "C" __global__ __launch_bounds__(256) void row_sums(float *sums, const float *matrix,
                                                           int columns) {
  float sum = 0;
  for (int column = threadIdx.x; column < columns; column += blockDim.x)
    sum += matrix[blockIdx.x * columns + column];
  for (int distance = warpSize / 2; distance; distance /= 2) sum += __shfl_down(sum, distance);
  if (threadIdx.x % warpSize == 0) atomicAdd(&sums[blockIdx.x], sum);
}
