// The core of HIP's kernel language over clang's built-ins, so that kernels compile without ROCm.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads, ...) \
  __attribute__((amdgpu_flat_work_group_size(1, threads) \
                 __VA_OPT__(, amdgpu_waves_per_eu(__VA_ARGS__))))

#define __ISEL_INLINE static __device__ __forceinline__

// Where a thread is. Each member is read from the hardware when it is named.

#define __ISEL_AXIS(axis, value) \
  __ISEL_INLINE unsigned __get_##axis() { return value(axis); } \
  __declspec(property(get = __get_##axis)) unsigned axis;
#define __ISEL_AXES(name, value) \
  struct __##name##_t { __ISEL_AXIS(x, value) __ISEL_AXIS(y, value) __ISEL_AXIS(z, value) }; \
  static constexpr __device__ __##name##_t name{};

#define __ISEL_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define __ISEL_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define __ISEL_THREADS(axis) __builtin_amdgcn_workgroup_size_##axis()
#define __ISEL_BLOCKS(axis) (__builtin_amdgcn_grid_size_##axis() / __ISEL_THREADS(axis))
__ISEL_AXES(threadIdx, __ISEL_THREAD)
__ISEL_AXES(blockIdx, __ISEL_BLOCK)
__ISEL_AXES(blockDim, __ISEL_THREADS)
__ISEL_AXES(gridDim, __ISEL_BLOCKS)

static constexpr __device__ struct {
  __device__ __forceinline__ operator int() const { return __builtin_amdgcn_wavefrontsize(); }
} warpSize{};

// Vectors.

#define __ISEL_VECTORS(name, T) \
  struct __align__(2 * sizeof(T)) name##2 { T x, y; }; \
  struct __align__(4 * sizeof(T)) name##4 { T x, y, z, w; }; \
  __ISEL_INLINE name##2 make_##name##2(T x, T y) { return {x, y}; } \
  __ISEL_INLINE name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
__ISEL_VECTORS(int, int)
__ISEL_VECTORS(uint, unsigned)
__ISEL_VECTORS(float, float)
__ISEL_VECTORS(double, double)

// Barriers, fences and atomics.

__ISEL_INLINE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
__ISEL_INLINE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__ISEL_INLINE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

#define __ISEL_ATOMIC(name, operation) \
  template <class T> __ISEL_INLINE T name(T *address, __typeof__(+*address) value) { \
    return __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); \
  }
__ISEL_ATOMIC(atomicAdd, fetch_add)
__ISEL_ATOMIC(atomicSub, fetch_sub)
__ISEL_ATOMIC(atomicMin, fetch_min)
__ISEL_ATOMIC(atomicMax, fetch_max)
__ISEL_ATOMIC(atomicAnd, fetch_and)
__ISEL_ATOMIC(atomicOr, fetch_or)
__ISEL_ATOMIC(atomicXor, fetch_xor)
__ISEL_ATOMIC(atomicExch, exchange)

template <class T>
__ISEL_INLINE T atomicCAS(T *address, __typeof__(+*address) old, __typeof__(+*address) value) {
  __hip_atomic_compare_exchange_strong(address, &old, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_AGENT);
  return old;
}

// Across a wave. A shuffle stays within its group of `width` lanes.

__ISEL_INLINE int __lane_id() {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}
__ISEL_INLINE unsigned long long __ballot(int test) { return __builtin_amdgcn_ballot_w64(test); }
__ISEL_INLINE int __any(int test) { return __ballot(test) != 0; }
__ISEL_INLINE int __all(int test) { return __ballot(!test) == 0; }

template <class T> __ISEL_INLINE T __isel_read_lane(T value, int lane) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int &word : words) word = __builtin_amdgcn_ds_bpermute(lane << 2, word);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}
template <class T> __ISEL_INLINE T __shfl(T value, int lane, int width = warpSize) {
  return __isel_read_lane(value, (__lane_id() & -width) + (lane & (width - 1)));
}
template <class T> __ISEL_INLINE T __shfl_up(T value, unsigned by, int width = warpSize) {
  unsigned own = __lane_id();
  return __isel_read_lane(value, own % width >= by ? own - by : own);
}
template <class T> __ISEL_INLINE T __shfl_down(T value, unsigned by, int width = warpSize) {
  unsigned own = __lane_id();
  return __isel_read_lane(value, own % width + by < width ? own + by : own);
}
template <class T> __ISEL_INLINE T __shfl_xor(T value, int mask, int width = warpSize) {
  int own = __lane_id(), other = own ^ mask;
  return __isel_read_lane(value, other < (own & -width) + width ? other : own);
}

// The arithmetic that needs no library.

#define __ISEL_UNARY(name, T) __ISEL_INLINE T name(T x) { return __builtin_##name(x); }
#define __ISEL_BINARY(name, T) __ISEL_INLINE T name(T x, T y) { return __builtin_##name(x, y); }
#define __ISEL_BOTH(kind, name) kind(name##f, float) kind(name, double)
__ISEL_BOTH(__ISEL_UNARY, fabs)
__ISEL_BOTH(__ISEL_UNARY, sqrt)
__ISEL_BOTH(__ISEL_UNARY, floor)
__ISEL_BOTH(__ISEL_UNARY, ceil)
__ISEL_BOTH(__ISEL_UNARY, trunc)
__ISEL_BOTH(__ISEL_UNARY, round)
__ISEL_BOTH(__ISEL_UNARY, rint)
__ISEL_BOTH(__ISEL_BINARY, fmin)
__ISEL_BOTH(__ISEL_BINARY, fmax)
__ISEL_BOTH(__ISEL_BINARY, fmod)
__ISEL_BOTH(__ISEL_BINARY, copysign)
__ISEL_UNARY(expf, float)
__ISEL_UNARY(exp2f, float)
__ISEL_UNARY(logf, float)
__ISEL_UNARY(log2f, float)
__ISEL_UNARY(log10f, float)
__ISEL_BINARY(powf, float)
__ISEL_INLINE float fmaf(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
__ISEL_INLINE double fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
__ISEL_INLINE float rsqrtf(float x) { return 1 / sqrtf(x); }
__ISEL_INLINE float __expf(float x) { return __builtin_amdgcn_exp2f(x * 0x1.715476p0f); }
__ISEL_INLINE float __sinf(float x) { return __builtin_sinf(x); }
__ISEL_INLINE float __cosf(float x) { return __builtin_cosf(x); }
__ISEL_INLINE int __popc(unsigned x) { return __builtin_popcount(x); }
__ISEL_INLINE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }

#define __ISEL_EXTREMES(T) \
  __ISEL_INLINE T min(T x, T y) { return x < y ? x : y; } \
  __ISEL_INLINE T max(T x, T y) { return x > y ? x : y; }
__ISEL_EXTREMES(int)
__ISEL_EXTREMES(unsigned)
__ISEL_EXTREMES(long)
__ISEL_EXTREMES(unsigned long)
__ISEL_EXTREMES(long long)
__ISEL_EXTREMES(unsigned long long)
__ISEL_INLINE float min(float x, float y) { return fminf(x, y); }
__ISEL_INLINE float max(float x, float y) { return fmaxf(x, y); }
__ISEL_INLINE double min(double x, double y) { return fmin(x, y); }
__ISEL_INLINE double max(double x, double y) { return fmax(x, y); }
