// Arithmetic and conversions that round to nearest (_rn), toward zero (_rz), up (_ru) or down (_rd).
#pragma once

// `direction` is 0 for toward zero, 1 for up and -1 for down.
#define HIP2PY_DIRECTED_ARITHMETIC(T)               \
  __device__ T __directed_add(T, T, int direction); \
  __device__ T __directed_mul(T, T, int direction); \
  __device__ T __directed_div(T, T, int direction); \
  __device__ T __directed_sqrt(T, int direction);
HIP2PY_DIRECTED_ARITHMETIC(float)
HIP2PY_DIRECTED_ARITHMETIC(double)
__device__ float __directed_fmaf(float, float, float, int direction);
__device__ double __directed_fma(double, double, double, int direction);
__device__ float __directed_float(double, int direction);
__device__ float __directed_float(long long, int direction);
__device__ float __directed_float(unsigned long long, int direction);
__device__ double __directed_double(long long, int direction);
__device__ double __directed_double(unsigned long long, int direction);

#define HIP2PY_DIRECTED(result, name, parameters, operation, ...)                            \
  __device__ inline result name##_rz parameters { return operation(__VA_ARGS__, 0); }        \
  __device__ inline result name##_ru parameters { return operation(__VA_ARGS__, 1); }        \
  __device__ inline result name##_rd parameters { return operation(__VA_ARGS__, -1); }
#define HIP2PY_OPERATION(T, name, parameters, ...) \
  __device__ T name##_rn parameters;               \
  HIP2PY_DIRECTED(T, name, parameters, __VA_ARGS__)
#define HIP2PY_ARITHMETIC(T, prefix)                                    \
  HIP2PY_OPERATION(T, prefix##add, (T x, T y), __directed_add, x, y)    \
  HIP2PY_OPERATION(T, prefix##sub, (T x, T y), __directed_add, x, -y)   \
  HIP2PY_OPERATION(T, prefix##mul, (T x, T y), __directed_mul, x, y)    \
  HIP2PY_OPERATION(T, prefix##div, (T x, T y), __directed_div, x, y)    \
  HIP2PY_OPERATION(T, prefix##rcp, (T x), __directed_div, T(1), x)      \
  HIP2PY_OPERATION(T, prefix##sqrt, (T x), __directed_sqrt, x)
HIP2PY_ARITHMETIC(float, __f)
HIP2PY_ARITHMETIC(double, __d)
HIP2PY_OPERATION(float, __fmaf, (float x, float y, float z), __directed_fmaf, x, y, z)
HIP2PY_OPERATION(double, __fma, (double x, double y, double z), __directed_fma, x, y, z)

#define HIP2PY_TO_INTEGER(name, From, To)                                \
  __device__ inline To name##_rn(From x) { return static_cast<To>(rint(x)); }         \
  __device__ inline To name##_rz(From x) { return static_cast<To>(x); }               \
  __device__ inline To name##_ru(From x) { return static_cast<To>(ceil(x)); }         \
  __device__ inline To name##_rd(From x) { return static_cast<To>(floor(x)); }
#define HIP2PY_TO_INTEGERS(From)                             \
  HIP2PY_TO_INTEGER(__##From##2int, From, int)               \
  HIP2PY_TO_INTEGER(__##From##2uint, From, unsigned)         \
  HIP2PY_TO_INTEGER(__##From##2ll, From, long long)          \
  HIP2PY_TO_INTEGER(__##From##2ull, From, unsigned long long)
HIP2PY_TO_INTEGERS(float)
HIP2PY_TO_INTEGERS(double)

#define HIP2PY_TO_FLOAT(name, From, Exact, To)             \
  __device__ inline To name##_rn(From x) { return static_cast<To>(x); } \
  HIP2PY_DIRECTED(To, name, (From x), __directed_##To, static_cast<Exact>(x))
HIP2PY_TO_FLOAT(__double2float, double, double, float)
HIP2PY_TO_FLOAT(__int2float, int, double, float)
HIP2PY_TO_FLOAT(__uint2float, unsigned, double, float)
HIP2PY_TO_FLOAT(__ll2float, long long, long long, float)
HIP2PY_TO_FLOAT(__ull2float, unsigned long long, unsigned long long, float)
HIP2PY_TO_FLOAT(__ll2double, long long, long long, double)
HIP2PY_TO_FLOAT(__ull2double, unsigned long long, unsigned long long, double)
__device__ inline double __int2double_rn(int x) { return x; }
__device__ inline double __uint2double_rn(unsigned x) { return x; }
