// Barriers, clocks, and the integer and bit intrinsics.
#pragma once

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef unsigned long long ullong;

__device__ void __syncthreads();
__device__ int __syncthreads_count(int predicate);
__device__ int __syncthreads_and(int predicate);
__device__ int __syncthreads_or(int predicate);
__device__ void __threadfence();
__device__ void __threadfence_block();
__device__ void __threadfence_system();

__device__ long long clock();
__device__ long long clock64();
__device__ long long __clock();
__device__ long long __clock64();
__device__ long long wall_clock64();
__device__ unsigned __smid();

__device__ unsigned __popc(unsigned);
__device__ unsigned __popcll(unsigned long long);
__device__ int __clz(int);
__device__ int __clzll(long long);
__device__ unsigned __ffs(int);
__device__ unsigned __ffsll(long long);
__device__ unsigned __brev(unsigned);
__device__ unsigned long long __brevll(unsigned long long);
__device__ unsigned __fns(unsigned mask, unsigned base, int offset) __asm__("fns32");
__device__ unsigned __fns32(unsigned mask, unsigned base, int offset);
__device__ unsigned __fns64(unsigned long long mask, unsigned base, int offset);
__device__ unsigned __lastbit_u32_u64(unsigned long long);
__device__ unsigned __bitextract_u32(unsigned value, unsigned offset, unsigned width);
__device__ uint64_t __bitextract_u64(uint64_t value, unsigned offset, unsigned width);
__device__ unsigned __bitinsert_u32(unsigned value, unsigned field, unsigned offset, unsigned width);
__device__ uint64_t __bitinsert_u64(uint64_t value, uint64_t field, unsigned offset, unsigned width);
__device__ unsigned __byte_perm(unsigned low, unsigned high, unsigned selector);
__device__ unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift);
__device__ unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift);
__device__ unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift);
__device__ unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift);

__device__ int __hadd(int, int);
__device__ int __rhadd(int, int);
__device__ unsigned __uhadd(unsigned, unsigned);
__device__ unsigned __urhadd(unsigned, unsigned);
__device__ int __mul24(int, int);
__device__ unsigned __umul24(unsigned, unsigned);
__device__ int __mulhi(int, int);
__device__ unsigned __umulhi(unsigned, unsigned);
__device__ long long __mul64hi(long long, long long);
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long);
__device__ unsigned __sad(int, int, unsigned);
__device__ unsigned __usad(unsigned, unsigned, unsigned);

__device__ int __float_as_int(float);
__device__ unsigned __float_as_uint(float);
__device__ float __int_as_float(int);
__device__ float __uint_as_float(unsigned);
__device__ long long __double_as_longlong(double);
__device__ double __longlong_as_double(long long);
__device__ int __double2hiint(double);
__device__ int __double2loint(double);
__device__ double __hiloint2double(int high, int low);

template <class T> __device__ inline T __ldg(const T* address) { return *address; }

template <class T, unsigned Rank, class Sum>
__device__ inline Sum amd_mixed_dot(HIP_vector_type<T, Rank> a, HIP_vector_type<T, Rank> b, Sum sum, bool saturate) {
  long long total = sum;
  for (unsigned i = 0; i < Rank; ++i) total += static_cast<long long>(a[i]) * b[i];
  using Limits = std::numeric_limits<typename std::conditional<std::is_signed<T>::value, int, unsigned>::type>;
  return Sum(saturate ? max<long long>(min<long long>(total, Limits::max()), Limits::min()) : total);
}
__device__ int amd_mixed_dot(int nibbles, int other, int sum, bool saturate) __asm__("amdgcn_sdot8");
__device__ unsigned amd_mixed_dot(unsigned nibbles, unsigned other, unsigned sum, bool saturate) __asm__("amdgcn_udot8");
