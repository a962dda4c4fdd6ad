// hip_bfloat16, the older bfloat16 type that ROCm's libraries use.
#pragma once
#pragma GCC system_header

#include <hip/detail/narrow_float.h>

#include <ostream>

struct hip_bfloat16 {
  enum truncate_t { truncate };

  uint16_t data;

  hip_bfloat16() = default;
  HIP2PY_BOTH explicit constexpr hip_bfloat16(float x) : data(__hip2py_bfloat16_bits(x)) {}
  HIP2PY_BOTH hip_bfloat16(float x, truncate_t) : data(__builtin_bit_cast(unsigned, x) >> 16 | (x != x) << 6) {}
  HIP2PY_BOTH static hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
  HIP2PY_BOTH static hip_bfloat16 round_to_bfloat16(float x, truncate_t) { return hip_bfloat16(x, truncate); }
  HIP2PY_BOTH hip_bfloat16& operator=(float x) { return *this = hip_bfloat16(x); }
  HIP2PY_BOTH operator float() const { return to_float(); }

  HIP2PY_BOTH float to_float() const { return __builtin_bit_cast(float, unsigned(data) << 16); }
  HIP2PY_BOTH static hip_bfloat16 from_float(float x) { return hip_bfloat16(x); }
  HIP2PY_SCALAR_OPERATORS(hip_bfloat16)
};

inline std::ostream& operator<<(std::ostream& stream, hip_bfloat16 value) { return stream << value.to_float(); }

namespace std {
HIP2PY_BOTH constexpr bool isinf(hip_bfloat16 a) { return (a.data & 0x7fff) == 0x7f80; }
HIP2PY_BOTH constexpr bool isnan(hip_bfloat16 a) { return (a.data & 0x7fff) > 0x7f80; }
HIP2PY_BOTH constexpr bool iszero(hip_bfloat16 a) { return (a.data & 0x7fff) == 0; }
}
