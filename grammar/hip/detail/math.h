// Device maths. Each function comes as NAMEf(float), NAME(float) and NAME(double).
#pragma once

#define HIP2PY_REAL(T) T
#define HIP2PY_VOID(T) void
#define HIP2PY_INT(T) int
#define HIP2PY_LONG(T) long
#define HIP2PY_LONG_LONG(T) long long
#define HIP2PY_X(T) (T)
#define HIP2PY_XY(T) (T, T)
#define HIP2PY_XYZ(T) (T, T, T)
#define HIP2PY_XYZW(T) (T, T, T, T)
#define HIP2PY_X_INT(T) (T, int)
#define HIP2PY_X_LONG(T) (T, long)
#define HIP2PY_INT_X(T) (int, T)
#define HIP2PY_INT_ARRAY(T) (int, const T*)
#define HIP2PY_X_OUT(T) (T, T*)
#define HIP2PY_X_OUT_OUT(T) (T, T*, T*)
#define HIP2PY_X_INT_OUT(T) (T, int*)
#define HIP2PY_XY_INT_OUT(T) (T, T, int*)

// The result, the name and the parameters.
#define HIP2PY_STANDARD_MATH(F)                                                                            \
  F(REAL, acos, X) F(REAL, acosh, X) F(REAL, asin, X) F(REAL, asinh, X) F(REAL, atan, X) F(REAL, atanh, X) \
  F(REAL, cbrt, X) F(REAL, ceil, X) F(REAL, cos, X) F(REAL, cosh, X) F(REAL, erf, X) F(REAL, erfc, X)      \
  F(REAL, exp, X) F(REAL, exp2, X) F(REAL, expm1, X) F(REAL, fabs, X) F(REAL, floor, X) F(REAL, lgamma, X) \
  F(REAL, log, X) F(REAL, log10, X) F(REAL, log1p, X) F(REAL, log2, X) F(REAL, logb, X)                    \
  F(REAL, nearbyint, X) F(REAL, rint, X) F(REAL, round, X) F(REAL, sin, X) F(REAL, sinh, X)                \
  F(REAL, sqrt, X) F(REAL, tan, X) F(REAL, tanh, X) F(REAL, tgamma, X) F(REAL, trunc, X)                   \
  F(REAL, atan2, XY) F(REAL, copysign, XY) F(REAL, fdim, XY) F(REAL, fmax, XY) F(REAL, fmin, XY)           \
  F(REAL, fmod, XY) F(REAL, hypot, XY) F(REAL, nextafter, XY) F(REAL, pow, XY) F(REAL, remainder, XY)      \
  F(REAL, fma, XYZ) F(REAL, ldexp, X_INT) F(REAL, scalbn, X_INT) F(REAL, scalbln, X_LONG)                  \
  F(REAL, frexp, X_INT_OUT) F(REAL, modf, X_OUT) F(REAL, remquo, XY_INT_OUT) F(INT, ilogb, X)              \
  F(LONG, lrint, X) F(LONG, lround, X) F(LONG_LONG, llrint, X) F(LONG_LONG, llround, X)
#define HIP2PY_EXTRA_MATH(F)                                                                               \
  F(REAL, cospi, X) F(REAL, sinpi, X) F(REAL, cyl_bessel_i0, X) F(REAL, cyl_bessel_i1, X)                  \
  F(REAL, erfcinv, X) F(REAL, erfcx, X) F(REAL, erfinv, X) F(REAL, exp10, X) F(REAL, j0, X) F(REAL, j1, X) \
  F(REAL, y0, X) F(REAL, y1, X) F(REAL, normcdf, X) F(REAL, normcdfinv, X) F(REAL, rcbrt, X)               \
  F(REAL, rsqrt, X) F(REAL, jn, INT_X) F(REAL, yn, INT_X) F(REAL, powi, X_INT) F(REAL, rhypot, XY)         \
  F(REAL, norm3d, XYZ) F(REAL, rnorm3d, XYZ) F(REAL, norm4d, XYZW) F(REAL, rnorm4d, XYZW)                  \
  F(REAL, norm, INT_ARRAY) F(REAL, rnorm, INT_ARRAY) F(VOID, sincos, X_OUT_OUT)                            \
  F(VOID, sincospi, X_OUT_OUT)

#define HIP2PY_DECLARE(result, name, parameters)                                        \
  __device__ HIP2PY_##result(float) name##f HIP2PY_##parameters(float);                 \
  __device__ HIP2PY_##result(float) name HIP2PY_##parameters(float) __asm__(#name "f"); \
  __device__ HIP2PY_##result(double) name HIP2PY_##parameters(double);
#define HIP2PY_USE(result, name, parameters) using ::name;
#define HIP2PY_USE_SINGLE(result, name, parameters) using ::name##f;
HIP2PY_STANDARD_MATH(HIP2PY_DECLARE)
HIP2PY_EXTRA_MATH(HIP2PY_DECLARE)

#define HIP2PY_CLASSIFY(result, name) \
  __device__ result name(float);      \
  __device__ result name(double);     \
  namespace std {                     \
  using ::name;                       \
  }
HIP2PY_CLASSIFY(bool, isnan)
HIP2PY_CLASSIFY(bool, isinf)
HIP2PY_CLASSIFY(bool, isfinite)
HIP2PY_CLASSIFY(bool, signbit)

#define HIP2PY_C_CLASSIFY(name, label)                        \
  __device__ bool name##f(float) __asm__(label "f");          \
  __device__ bool name(double) __asm__(label "d");
HIP2PY_C_CLASSIFY(__isnan, "_Z5isnan")
HIP2PY_C_CLASSIFY(__isinf, "_Z5isinf")
HIP2PY_C_CLASSIFY(__finite, "_Z8isfinite")
HIP2PY_C_CLASSIFY(__signbit, "_Z7signbit")

__device__ float pow(float, int) __asm__("powif");
__device__ double pow(double, int) __asm__("powi");
__device__ inline _Float16 pow(_Float16 x, int n) { return powif(x, n); }
__device__ inline _Float16 fma(_Float16 x, _Float16 y, _Float16 z) { return fmaf(x, y, z); }
template <class T> __device__ double fma(_Float16 x, _Float16 y, T z) { return fma(double(x), double(y), double(z)); }
__device__ float fdividef(float, float);
__device__ inline float nanf(const char*) { return __builtin_nanf(""); }
__device__ inline double nan(const char*) { return __builtin_nan(""); }

// The labels that start with _Z name a generic function of hip2py.lang together with its argument types.
__device__ int abs(int);
__device__ long abs(long);
__device__ long long abs(long long);
__device__ float abs(float) __asm__("fabsf");
__device__ double abs(double) __asm__("_Z4fabsd");
__device__ long labs(long) __asm__("_Z3absl");
__device__ long long llabs(long long) __asm__("_Z3absx");

namespace std {
using ::abs;
HIP2PY_STANDARD_MATH(HIP2PY_USE)
}

// As in HIP, mixed integer arguments choose the int overload, and the host has no other.
#define HIP2PY_EXTREME(name, compare)                                                              \
  template <class T> __device__ T name(T a, T b) { return a compare b ? a : b; }                   \
  template <> __device__ unsigned name(unsigned, unsigned) __asm__("_Z3" #name "jj");              \
  template <> __device__ long name(long, long) __asm__("_Z3" #name "ll");                          \
  template <> __device__ unsigned long name(unsigned long, unsigned long) __asm__("_Z3" #name "mm"); \
  __device__ int name(int, int);                                                                   \
  __device__ float name(float, float) __asm__("f" #name "f");                                      \
  __device__ double name(double, double) __asm__("_Z4f" #name "dd");                               \
  __host__ static inline int name(int a, int b) { return a compare b ? a : b; }
HIP2PY_EXTREME(min, <)
HIP2PY_EXTREME(max, >)

// The fast forms are the accurate ones: on a CPU those cost no more.
__device__ float __cosf(float);
__device__ float __sinf(float);
__device__ float __tanf(float);
__device__ float __expf(float);
__device__ float __exp2f(float);
__device__ float __exp10f(float);
__device__ float __logf(float);
__device__ float __log2f(float);
__device__ float __log10f(float);
__device__ float __powf(float, float);
__device__ float __fdividef(float, float);
__device__ float __saturatef(float);
__device__ float __frsqrt_rn(float);
__device__ void __sincosf(float, float*, float*);

// With ours declared first, clang keeps the standard library's constexpr twins off the device.
#include <math.h>

// std::sinf and its kin, which libstdc++ lacks, now mean the host's functions as well.
namespace std {
HIP2PY_STANDARD_MATH(HIP2PY_USE_SINGLE)
}
