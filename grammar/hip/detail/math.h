// Device maths. Each function comes as NAMEf(float), NAME(float) and NAME(double).
#pragma once

#define HIP2PY_MATH(result, name, parameters)                                    \
  __device__ result(float) name##f parameters(float);                            \
  __device__ result(float) name parameters(float) __asm__(#name "f");            \
  __device__ result(double) name parameters(double);
#define HIP2PY_STANDARD_MATH(result, name, parameters) \
  HIP2PY_MATH(result, name, parameters)                \
  namespace std {                                      \
  using ::name;                                        \
  using ::name##f;                                     \
  }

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

#define HIP2PY_UNARY(name) HIP2PY_STANDARD_MATH(HIP2PY_REAL, name, HIP2PY_X)
#define HIP2PY_BINARY(name) HIP2PY_STANDARD_MATH(HIP2PY_REAL, name, HIP2PY_XY)
#define HIP2PY_EXTRA_UNARY(name) HIP2PY_MATH(HIP2PY_REAL, name, HIP2PY_X)

HIP2PY_UNARY(acos) HIP2PY_UNARY(acosh) HIP2PY_UNARY(asin) HIP2PY_UNARY(asinh)
HIP2PY_UNARY(atan) HIP2PY_UNARY(atanh) HIP2PY_UNARY(cbrt) HIP2PY_UNARY(ceil)
HIP2PY_UNARY(cos) HIP2PY_UNARY(cosh) HIP2PY_UNARY(erf) HIP2PY_UNARY(erfc)
HIP2PY_UNARY(exp) HIP2PY_UNARY(exp2) HIP2PY_UNARY(expm1) HIP2PY_UNARY(fabs)
HIP2PY_UNARY(floor) HIP2PY_UNARY(lgamma) HIP2PY_UNARY(log) HIP2PY_UNARY(log10)
HIP2PY_UNARY(log1p) HIP2PY_UNARY(log2) HIP2PY_UNARY(logb) HIP2PY_UNARY(nearbyint)
HIP2PY_UNARY(rint) HIP2PY_UNARY(round) HIP2PY_UNARY(sin) HIP2PY_UNARY(sinh)
HIP2PY_UNARY(sqrt) HIP2PY_UNARY(tan) HIP2PY_UNARY(tanh) HIP2PY_UNARY(tgamma)
HIP2PY_UNARY(trunc)
HIP2PY_BINARY(atan2) HIP2PY_BINARY(copysign) HIP2PY_BINARY(fdim) HIP2PY_BINARY(fmax)
HIP2PY_BINARY(fmin) HIP2PY_BINARY(fmod) HIP2PY_BINARY(hypot) HIP2PY_BINARY(nextafter)
HIP2PY_BINARY(pow) HIP2PY_BINARY(remainder)
HIP2PY_STANDARD_MATH(HIP2PY_REAL, fma, HIP2PY_XYZ)
HIP2PY_STANDARD_MATH(HIP2PY_REAL, ldexp, HIP2PY_X_INT)
HIP2PY_STANDARD_MATH(HIP2PY_REAL, scalbn, HIP2PY_X_INT)
HIP2PY_STANDARD_MATH(HIP2PY_REAL, scalbln, HIP2PY_X_LONG)
HIP2PY_STANDARD_MATH(HIP2PY_REAL, frexp, HIP2PY_X_INT_OUT)
HIP2PY_STANDARD_MATH(HIP2PY_REAL, modf, HIP2PY_X_OUT)
HIP2PY_STANDARD_MATH(HIP2PY_REAL, remquo, HIP2PY_XY_INT_OUT)
HIP2PY_STANDARD_MATH(HIP2PY_INT, ilogb, HIP2PY_X)
HIP2PY_STANDARD_MATH(HIP2PY_LONG, lrint, HIP2PY_X)
HIP2PY_STANDARD_MATH(HIP2PY_LONG, lround, HIP2PY_X)
HIP2PY_STANDARD_MATH(HIP2PY_LONG_LONG, llrint, HIP2PY_X)
HIP2PY_STANDARD_MATH(HIP2PY_LONG_LONG, llround, HIP2PY_X)

HIP2PY_EXTRA_UNARY(cospi) HIP2PY_EXTRA_UNARY(sinpi) HIP2PY_EXTRA_UNARY(cyl_bessel_i0) HIP2PY_EXTRA_UNARY(cyl_bessel_i1)
HIP2PY_EXTRA_UNARY(erfcinv) HIP2PY_EXTRA_UNARY(erfcx) HIP2PY_EXTRA_UNARY(erfinv) HIP2PY_EXTRA_UNARY(exp10)
HIP2PY_EXTRA_UNARY(j0) HIP2PY_EXTRA_UNARY(j1) HIP2PY_EXTRA_UNARY(y0) HIP2PY_EXTRA_UNARY(y1)
HIP2PY_EXTRA_UNARY(normcdf) HIP2PY_EXTRA_UNARY(normcdfinv) HIP2PY_EXTRA_UNARY(rcbrt) HIP2PY_EXTRA_UNARY(rsqrt)
HIP2PY_MATH(HIP2PY_REAL, jn, HIP2PY_INT_X)
HIP2PY_MATH(HIP2PY_REAL, yn, HIP2PY_INT_X)
HIP2PY_MATH(HIP2PY_REAL, powi, HIP2PY_X_INT)
HIP2PY_MATH(HIP2PY_REAL, rhypot, HIP2PY_XY)
HIP2PY_MATH(HIP2PY_REAL, norm3d, HIP2PY_XYZ)
HIP2PY_MATH(HIP2PY_REAL, rnorm3d, HIP2PY_XYZ)
HIP2PY_MATH(HIP2PY_REAL, norm4d, HIP2PY_XYZW)
HIP2PY_MATH(HIP2PY_REAL, rnorm4d, HIP2PY_XYZW)
HIP2PY_MATH(HIP2PY_REAL, norm, HIP2PY_INT_ARRAY)
HIP2PY_MATH(HIP2PY_REAL, rnorm, HIP2PY_INT_ARRAY)
HIP2PY_MATH(HIP2PY_VOID, sincos, HIP2PY_X_OUT_OUT)
HIP2PY_MATH(HIP2PY_VOID, sincospi, HIP2PY_X_OUT_OUT)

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
using ::pow;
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
