// Complex numbers as float2 and double2: x is the real part and y the imaginary.
#pragma once
#pragma GCC system_header

#include <hip/hip_vector_types.h>
#include <math.h>

typedef float2 hipFloatComplex;
typedef float2 hipComplex;
typedef double2 hipDoubleComplex;

#define HIP2PY_COMPLEX_FUNCTION static inline __host__ __device__
// `f` is the suffix of the single-precision names.
#define HIP2PY_COMPLEX(C, T, f)                                                                          \
  HIP2PY_COMPLEX_FUNCTION C make_##C(T real, T imaginary) { return make_##T##2(real, imaginary); }       \
  HIP2PY_COMPLEX_FUNCTION T hipCreal##f(C z) { return z.x; }                                             \
  HIP2PY_COMPLEX_FUNCTION T hipCimag##f(C z) { return z.y; }                                             \
  HIP2PY_COMPLEX_FUNCTION C hipConj##f(C z) { return make_##C(z.x, -z.y); }                              \
  HIP2PY_COMPLEX_FUNCTION T hipCsqabs##f(C z) { return z.x * z.x + z.y * z.y; }                          \
  HIP2PY_COMPLEX_FUNCTION T hipCabs##f(C z) { return sqrt##f(hipCsqabs##f(z)); }                         \
  HIP2PY_COMPLEX_FUNCTION C hipCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }              \
  HIP2PY_COMPLEX_FUNCTION C hipCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }              \
  HIP2PY_COMPLEX_FUNCTION C hipCmul##f(C a, C b) { return make_##C(a.x * b.x - a.y * b.y, a.y * b.x + a.x * b.y); } \
  HIP2PY_COMPLEX_FUNCTION C hipCdiv##f(C a, C b) {                                                       \
    C product = hipCmul##f(a, hipConj##f(b));                                                            \
    return make_##C(product.x / hipCsqabs##f(b), product.y / hipCsqabs##f(b));                           \
  }                                                                                                      \
  HIP2PY_COMPLEX_FUNCTION C hipCfma##f(C a, C b, C c) {                                                  \
    return make_##C(a.x * b.x + c.x - a.y * b.y, a.y * b.x + c.y + a.x * b.y);                           \
  }
HIP2PY_COMPLEX(hipFloatComplex, float, f)
HIP2PY_COMPLEX(hipDoubleComplex, double, )

HIP2PY_COMPLEX_FUNCTION hipComplex make_hipComplex(float real, float imaginary) { return make_float2(real, imaginary); }
HIP2PY_COMPLEX_FUNCTION hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) { return make_float2(z.x, z.y); }
HIP2PY_COMPLEX_FUNCTION hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) { return make_double2(z.x, z.y); }
