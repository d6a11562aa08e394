// C = A * B for row-major matrices whose sides are multiples of 16: halves in, floats out.
// Each work-group makes one 16 x 16 tile of C, on the chip's matrix unit if it has one.
#include "wave.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define TILE 16

// A lane holds a part of one column of C: element `i` of its `Sums` is in row ROW(part, i).
// `multiply` adds the product of two tiles to it; `line` is the number of that column.
#if __has_builtin(__builtin_amdgcn_mfma_f32_16x16x16f16)

#define LANES 64
#define ROW(part, i) (4 * (part) + (i))
typedef float4 Sums;
static Sums multiply(local half a[][TILE], local half b[][TILE], uint line, uint part, Sums sums) {
  half4 row = ((local half4 *)a[line])[part], column = ((local half4 *)b[line])[part];
  return __builtin_amdgcn_mfma_f32_16x16x16f16(row, column, sums, 0, 0, 0);
}

#elif defined(__GFX12__) && __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12)

#define LANES 32
#define ROW(part, i) (8 * (part) + (i))
typedef float8 Sums;
static Sums multiply(local half a[][TILE], local half b[][TILE], uint line, uint part, Sums sums) {
  half8 row = ((local half8 *)a[line])[part], column = ((local half8 *)b[line])[part];
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(row, column, sums);
}

#elif defined(__GFX11__) && __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)

#define LANES 32
#define ROW(part, i) (2 * (i) + (part))
typedef float8 Sums;
static Sums multiply(local half a[][TILE], local half b[][TILE], uint line, uint part, Sums sums) {
  half16 row = *(local half16 *)a[line], column = *(local half16 *)b[line];
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(row, column, sums);
}

#else

#define LANES 64
#define ROW(part, i) (4 * (part) + (i))
typedef float4 Sums;
static Sums multiply(local half a[][TILE], local half b[][TILE], uint line, uint part, Sums sums) {
#pragma nounroll
  for (uint k = 0; k < TILE; k++)
    for (uint i = 0; i < 4; i++)
      sums[i] += (float)a[ROW(part, i)][k] * (float)b[line][k];
  return sums;
}

#endif

KERNEL(LANES) matmul(global const half *a, global const half *b, global float *c, uint depth,
                     uint width) {
  // B's tile is kept transposed, so that a lane finds its column in one piece.
  local half a_tile[TILE][TILE] __attribute__((aligned(32)));
  local half b_tile[TILE][TILE] __attribute__((aligned(32)));
  uint top = __builtin_amdgcn_workgroup_id_y() * TILE;
  uint left = __builtin_amdgcn_workgroup_id_x() * TILE;
  uint line = local_id() % TILE, part = local_id() / TILE;

  Sums sums = 0;
  for (uint k = 0; k < depth; k += TILE) {
    for (uint row = part; row < TILE; row += LANES / TILE) {
      a_tile[row][line] = a[(top + row) * depth + k + line];
      b_tile[line][row] = b[(k + row) * width + left + line];
    }
    group_barrier();
    sums = multiply(a_tile, b_tile, line, part, sums);
    group_barrier();
  }
  for (uint i = 0; i < TILE * TILE / LANES; i++)
    c[(top + ROW(part, i)) * width + left + line] = sums[i];
}
