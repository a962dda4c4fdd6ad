// Eight-bit floats: E4M3 and E5M2, each in OCP's form and in AMD's FNUZ form (no infinity, no negative zero).
#pragma once
#pragma GCC system_header

#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned int __hip_fp8x4_storage_t;

struct __hip2py_fp8_format {
  bool fnuz;
  int fraction_bits, bias, largest;

  HIP2PY_BOTH constexpr __hip2py_fp8_format(__hip_fp8_interpretation_t kind)
      : fnuz(kind >= __HIP_E4M3_FNUZ),
        fraction_bits(kind & 1 ? 2 : 3),
        bias((kind & 1 ? 15 : 7) + fnuz),
        largest(fnuz ? 0x7f : kind & 1 ? 0x7b : 0x7e) {}

  HIP2PY_BOTH static float power_of_two(int exponent) { return __builtin_bit_cast(float, (exponent + 127) << 23); }

  HIP2PY_BOTH __hip_fp8_storage_t encode(float x, __hip_saturation_t saturation) const {
    unsigned bits = __builtin_bit_cast(unsigned, x), sign = bits >> 24 & 0x80;
    if (x != x) return fnuz ? 0x80 : sign | 0x7f;
    float size = __builtin_fminf(__builtin_fabsf(x), 1e6f);
    int exponent = (__builtin_bit_cast(int, size) >> 23) - 127;
    if (exponent < 1 - bias) exponent = 1 - bias;
    // The rounded significand keeps its leading one, which carries into the exponent field.
    int code = ((exponent + bias - 1) << fraction_bits) + int(__builtin_rintf(size * power_of_two(fraction_bits - exponent)));
    // As on the GPUs that have these types, saturation clamps only finite numbers.
    if (code > largest) return saturation && !__builtin_isinf(x) ? sign | largest : fnuz ? 0x80 : sign | (largest + 1);
    return fnuz && code == 0 ? 0 : sign | code;
  }

  HIP2PY_BOTH float decode(__hip_fp8_storage_t byte) const {
    int code = byte & 0x7f, field = code >> fraction_bits ? code >> fraction_bits : 1;
    float size = (code - ((field - 1) << fraction_bits)) * power_of_two(field - bias - fraction_bits);
    if (code > largest) size = code == 0x7c ? __builtin_inff() : __builtin_nanf("");
    return fnuz && byte == 0x80 ? __builtin_nanf("") : byte & 0x80 ? -size : size;
  }
};

#define HIP2PY_TO_FP8(name, T, pair_name, T2, wide)                                                               \
  HIP2PY_BOTH __hip_fp8_storage_t __hip_cvt_##name##_to_fp8(T x, __hip_saturation_t saturation,                   \
                                                            __hip_fp8_interpretation_t kind) {                    \
    return __hip2py_fp8_format(kind).encode(wide, saturation);                                                    \
  }                                                                                                               \
  HIP2PY_BOTH __hip_fp8x2_storage_t __hip_cvt_##pair_name##_to_fp8x2(T2 pair, __hip_saturation_t saturation,      \
                                                                     __hip_fp8_interpretation_t kind) {           \
    return __hip_cvt_##name##_to_fp8(T{pair.x}, saturation, kind) | __hip_cvt_##name##_to_fp8(T{pair.y}, saturation, kind) << 8; \
  }
HIP2PY_TO_FP8(float, float, float2, float2, x)
HIP2PY_TO_FP8(double, double, double2, double2, __hip2py_round_to_odd(x))
HIP2PY_TO_FP8(halfraw, __half_raw, halfraw2, __half2_raw, x.data)
HIP2PY_TO_FP8(bfloat16raw, __hip_bfloat16_raw, bfloat16raw2, __hip_bfloat162_raw, __hip_bfloat16(x).to_float())

HIP2PY_BOTH __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t byte, __hip_fp8_interpretation_t kind) {
  return {{_Float16(__hip2py_fp8_format(kind).decode(byte))}};
}
HIP2PY_BOTH __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t pair, __hip_fp8_interpretation_t kind) {
  return __half2(__hip_cvt_fp8_to_halfraw(pair, kind), __hip_cvt_fp8_to_halfraw(pair >> 8, kind));
}

// What the types of one, two and four numbers share. They saturate.
#define HIP2PY_FP8_MEMBERS(Type, Storage, kind)                                                            \
  Storage __x;                                                                                             \
  static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE;                              \
  static constexpr __hip_fp8_interpretation_t __default_interpret = kind;                                  \
  Type() = default;                                                                                        \
  template <class T> HIP2PY_BOTH static Storage packed(T x, int place) {                                   \
    return Storage(__hip_cvt_float_to_fp8(__hip2py_round_to_odd(x), __HIP_SATFINITE, kind)) << 8 * place;  \
  }                                                                                                        \
  HIP2PY_BOTH float element(int place) const { return __hip2py_fp8_format(kind).decode(__x >> 8 * place); }

#define HIP2PY_FP8_TYPES(name, kind)                                                                       \
  struct __hip_fp8_##name {                                                                                \
    HIP2PY_FP8_MEMBERS(__hip_fp8_##name, __hip_fp8_storage_t, kind)                                        \
    template <class T, HIP2PY_IF_ARITHMETIC(T)> HIP2PY_BOTH __hip_fp8_##name(T x) : __x(packed(x, 0)) {}   \
    HIP2PY_BOTH __hip_fp8_##name(__half x) : __x(packed(x.to_float(), 0)) {}                               \
    HIP2PY_BOTH __hip_fp8_##name(__hip_bfloat16 x) : __x(packed(x.to_float(), 0)) {}                       \
    HIP2PY_BOTH operator __half() const { return __half::from_float(element(0)); }                         \
    HIP2PY_BOTH operator __hip_bfloat16() const { return element(0); }                                     \
    template <class T, HIP2PY_IF_ARITHMETIC(T)> HIP2PY_BOTH operator T() const {                           \
      float x = element(0);                                                                                \
      if (std::is_floating_point<T>::value || std::is_same<T, bool>::value) return T(x);                   \
      using Limits = std::numeric_limits<T>;                                                               \
      return x != x ? T(0) : x >= Limits::max() ? Limits::max() : x <= Limits::min() ? Limits::min() : T(x); \
    }                                                                                                      \
  };                                                                                                       \
  struct __hip_fp8x2_##name {                                                                              \
    HIP2PY_FP8_MEMBERS(__hip_fp8x2_##name, __hip_fp8x2_storage_t, kind)                                    \
    template <class T>                                                                                     \
    HIP2PY_BOTH __hip_fp8x2_##name(HIP_vector_type<T, 2> v) : __x(packed(v.x, 0) | packed(v.y, 1)) {}      \
    HIP2PY_BOTH __hip_fp8x2_##name(__half2 v) : __hip_fp8x2_##name(__half22float2(v)) {}                   \
    HIP2PY_BOTH __hip_fp8x2_##name(__hip_bfloat162 v) : __hip_fp8x2_##name(__bfloat1622float2(v)) {}       \
    HIP2PY_BOTH operator __half2() const { return __half2::from_floats(element(0), element(1)); }          \
    HIP2PY_BOTH operator float2() const { return float2(element(0), element(1)); }                         \
  };                                                                                                       \
  struct __hip_fp8x4_##name {                                                                              \
    HIP2PY_FP8_MEMBERS(__hip_fp8x4_##name, __hip_fp8x4_storage_t, kind)                                    \
    template <class T> HIP2PY_BOTH __hip_fp8x4_##name(HIP_vector_type<T, 4> v)                             \
        : __x(packed(v.x, 0) | packed(v.y, 1) | packed(v.z, 2) | packed(v.w, 3)) {}                        \
    template <class Pair> HIP2PY_BOTH __hip_fp8x4_##name(Pair low, Pair high)                              \
        : __x(__hip_fp8x2_##name(low).__x | unsigned(__hip_fp8x2_##name(high).__x) << 16) {}               \
    HIP2PY_BOTH operator float4() const { return float4(element(0), element(1), element(2), element(3)); } \
  };
HIP2PY_FP8_TYPES(e4m3, __HIP_E4M3)
HIP2PY_FP8_TYPES(e5m2, __HIP_E5M2)
HIP2PY_FP8_TYPES(e4m3_fnuz, __HIP_E4M3_FNUZ)
HIP2PY_FP8_TYPES(e5m2_fnuz, __HIP_E5M2_FNUZ)
