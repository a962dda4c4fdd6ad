// Votes, shuffles, matches and reductions across a wavefront.
#pragma once

__device__ unsigned __lane_id();
__device__ int __all(int predicate);
__device__ int __any(int predicate);
__device__ unsigned long long __ballot(int predicate);
__device__ unsigned long long __ballot64(int predicate) __asm__("_Z8__balloti");
__device__ unsigned long long __activemask();
__device__ uint64_t __lanemask_lt();
__device__ uint64_t __lanemask_gt();
__device__ uint64_t __lanemask_eq();
__device__ void __syncwarp();

#define HIP2PY_ACROSS_LANES(T)                                            \
  __device__ T __shfl(T value, int source_lane, int width = warpSize);    \
  __device__ T __shfl_up(T value, unsigned delta, int width = warpSize);  \
  __device__ T __shfl_down(T value, unsigned delta, int width = warpSize); \
  __device__ T __shfl_xor(T value, int lane_mask, int width = warpSize);  \
  __device__ unsigned long long __match_any(T value);                     \
  __device__ unsigned long long __match_all(T value, int* all_match);
HIP2PY_ACROSS_LANES(int)
HIP2PY_ACROSS_LANES(unsigned)
HIP2PY_ACROSS_LANES(long)
HIP2PY_ACROSS_LANES(unsigned long)
HIP2PY_ACROSS_LANES(long long)
HIP2PY_ACROSS_LANES(unsigned long long)
HIP2PY_ACROSS_LANES(float)
HIP2PY_ACROSS_LANES(double)

__device__ unsigned __hip_ds_bpermute(int byte_index, unsigned value) __asm__("amdgcn_ds_bpermute");
__device__ unsigned __hip_ds_permute(int byte_index, unsigned value) __asm__("amdgcn_ds_permute");

// A lane mask. As in HIP it must have 64 bits, which catches CUDA's 0xffffffff.
#define HIP2PY_CHECK_MASK(Mask) \
  static_assert(std::is_integral<Mask>::value && sizeof(Mask) == 8, "the mask of a _sync function must be a 64-bit integer")

template <class Mask> __device__ inline void __syncwarp(Mask) { __syncwarp(); }

template <class Mask> __device__ inline unsigned long long __ballot_sync(Mask mask, int predicate) {
  HIP2PY_CHECK_MASK(Mask);
  return __ballot(predicate) & mask;
}
template <class Mask> __device__ inline int __all_sync(Mask mask, int predicate) { return !__ballot_sync(mask, !predicate); }
template <class Mask> __device__ inline int __any_sync(Mask mask, int predicate) { return !!__ballot_sync(mask, predicate); }

template <class Mask, class T> __device__ inline unsigned long long __match_any_sync(Mask mask, T value) {
  HIP2PY_CHECK_MASK(Mask);
  return __match_any(value) & mask;
}
template <class Mask, class T> __device__ inline unsigned long long __match_all_sync(Mask mask, T value, int* all_match) {
  unsigned long long members = __ballot_sync(mask, 1);
  *all_match = __match_any_sync(mask, value) == members;
  return *all_match ? members : 0;
}

#define HIP2PY_SYNC_SHUFFLE(name, Lane)                                                                  \
  template <class Mask, class T> __device__ inline T name##_sync(Mask, T value, Lane lane, int width = warpSize) { \
    HIP2PY_CHECK_MASK(Mask);                                                                             \
    return name(value, lane, width);                                                                     \
  }
HIP2PY_SYNC_SHUFFLE(__shfl, int)
HIP2PY_SYNC_SHUFFLE(__shfl_up, unsigned)
HIP2PY_SYNC_SHUFFLE(__shfl_down, unsigned)
HIP2PY_SYNC_SHUFFLE(__shfl_xor, int)

#define HIP2PY_REDUCE_INTEGERS(name)                                             \
  __device__ int name(unsigned long long mask, int value);                       \
  __device__ unsigned name(unsigned long long mask, unsigned value);             \
  __device__ long name(unsigned long long mask, long value);                     \
  __device__ unsigned long name(unsigned long long mask, unsigned long value);   \
  __device__ long long name(unsigned long long mask, long long value);           \
  __device__ unsigned long long name(unsigned long long mask, unsigned long long value);
#define HIP2PY_REDUCE_NUMBERS(name)                             \
  HIP2PY_REDUCE_INTEGERS(name)                                  \
  __device__ float name(unsigned long long mask, float value);  \
  __device__ double name(unsigned long long mask, double value);
HIP2PY_REDUCE_NUMBERS(__reduce_add_sync)
HIP2PY_REDUCE_NUMBERS(__reduce_min_sync)
HIP2PY_REDUCE_NUMBERS(__reduce_max_sync)
HIP2PY_REDUCE_INTEGERS(__reduce_and_sync)
HIP2PY_REDUCE_INTEGERS(__reduce_or_sync)
HIP2PY_REDUCE_INTEGERS(__reduce_xor_sync)
