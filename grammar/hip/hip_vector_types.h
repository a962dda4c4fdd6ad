// char1 to double4, with their make_ functions and element-wise operators.
#pragma once
#pragma GCC system_header

#include <hip/hip_common.h>

#if defined(__cplusplus)
extern "C++" {

template <class T, unsigned Rank> struct HIP_vector_type;

// Apart from T, no template parameter is one letter: programs are often built with -DN=... and the like.

// A scalar fills every element; a vector of another element type converts element by element.
#define HIP2PY_VECTOR_MEMBERS                                                      \
  using value_type = T;                                                            \
  HIP_vector_type() = default;                                                     \
  __host__ __device__ T& operator[](unsigned long index) { return (&x)[index]; }   \
  __host__ __device__ const T& operator[](unsigned long index) const { return (&x)[index]; }
#define HIP2PY_IF_SCALAR(From) class = decltype(static_cast<double>(*static_cast<From*>(nullptr)))

template <class T> struct HIP_vector_type<T, 1> {
  T x;
  HIP2PY_VECTOR_MEMBERS
  template <class From, HIP2PY_IF_SCALAR(From)>
  __host__ __device__ constexpr HIP_vector_type(From x) : x(T(x)) {}
  template <class From>
  __host__ __device__ constexpr explicit HIP_vector_type(const HIP_vector_type<From, 1>& v) : x(T(v.x)) {}
};

template <class T> struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
  T x, y;
  HIP2PY_VECTOR_MEMBERS
  template <class From, HIP2PY_IF_SCALAR(From)>
  __host__ __device__ constexpr explicit HIP_vector_type(From all) : x(T(all)), y(T(all)) {}
  template <class ForX, class ForY>
  __host__ __device__ constexpr HIP_vector_type(ForX x, ForY y) : x(T(x)), y(T(y)) {}
  template <class From>
  __host__ __device__ constexpr explicit HIP_vector_type(const HIP_vector_type<From, 2>& v)
      : x(T(v.x)), y(T(v.y)) {}
};

template <class T> struct HIP_vector_type<T, 3> {
  T x, y, z;
  HIP2PY_VECTOR_MEMBERS
  template <class From, HIP2PY_IF_SCALAR(From)>
  __host__ __device__ constexpr explicit HIP_vector_type(From all) : x(T(all)), y(T(all)), z(T(all)) {}
  template <class ForX, class ForY, class ForZ>
  __host__ __device__ constexpr HIP_vector_type(ForX x, ForY y, ForZ z) : x(T(x)), y(T(y)), z(T(z)) {}
  template <class From>
  __host__ __device__ constexpr explicit HIP_vector_type(const HIP_vector_type<From, 3>& v)
      : x(T(v.x)), y(T(v.y)), z(T(v.z)) {}
};

template <class T> struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> {
  T x, y, z, w;
  HIP2PY_VECTOR_MEMBERS
  template <class From, HIP2PY_IF_SCALAR(From)>
  __host__ __device__ constexpr explicit HIP_vector_type(From all) : x(T(all)), y(T(all)), z(T(all)), w(T(all)) {}
  template <class ForX, class ForY, class ForZ, class ForW>
  __host__ __device__ constexpr HIP_vector_type(ForX x, ForY y, ForZ z, ForW w)
      : x(T(x)), y(T(y)), z(T(z)), w(T(w)) {}
  template <class From>
  __host__ __device__ constexpr explicit HIP_vector_type(const HIP_vector_type<From, 4>& v)
      : x(T(v.x)), y(T(v.y)), z(T(v.z)), w(T(v.w)) {}
};

#define HIP2PY_VECTOR HIP_vector_type<T, Rank>
#define HIP2PY_VECTOR_FUNCTION template <class T, unsigned Rank> __host__ __device__ constexpr
#define HIP2PY_SCALAR_FUNCTION \
  template <class T, unsigned Rank, class From, HIP2PY_IF_SCALAR(From)> __host__ __device__ constexpr

// These are templates so that a program's own overloads, such as helper_math.h's, are preferred.
#define HIP2PY_VECTOR_OPERATOR(op)                                                                 \
  HIP2PY_VECTOR_FUNCTION HIP2PY_VECTOR& operator op##=(HIP2PY_VECTOR& a, const HIP2PY_VECTOR& b) { \
    a.x op## = b.x;                                                                                \
    if constexpr (Rank > 1) a.y op## = b.y;                                                        \
    if constexpr (Rank > 2) a.z op## = b.z;                                                        \
    if constexpr (Rank > 3) a.w op## = b.w;                                                        \
    return a;                                                                                      \
  }                                                                                                \
  HIP2PY_SCALAR_FUNCTION HIP2PY_VECTOR& operator op##=(HIP2PY_VECTOR& a, From b) {                 \
    return a op## = HIP2PY_VECTOR(b);                                                              \
  }                                                                                                \
  HIP2PY_VECTOR_FUNCTION HIP2PY_VECTOR operator op(HIP2PY_VECTOR a, HIP2PY_VECTOR b) {             \
    return ::operator op##= <T, Rank>(a, b);                                                       \
  }                                                                                                \
  HIP2PY_SCALAR_FUNCTION HIP2PY_VECTOR operator op(HIP2PY_VECTOR a, From b) {                      \
    return ::operator op##= <T, Rank>(a, HIP2PY_VECTOR(b));                                        \
  }                                                                                                \
  HIP2PY_SCALAR_FUNCTION HIP2PY_VECTOR operator op(From a, HIP2PY_VECTOR b) {                      \
    return ::operator op <T, Rank>(HIP2PY_VECTOR(a), b);                                           \
  }

HIP2PY_VECTOR_OPERATOR(+)
HIP2PY_VECTOR_OPERATOR(-)
HIP2PY_VECTOR_OPERATOR(*)
HIP2PY_VECTOR_OPERATOR(/)
HIP2PY_VECTOR_OPERATOR(%)
HIP2PY_VECTOR_OPERATOR(&)
HIP2PY_VECTOR_OPERATOR(|)
HIP2PY_VECTOR_OPERATOR(^)
HIP2PY_VECTOR_OPERATOR(<<)
HIP2PY_VECTOR_OPERATOR(>>)

HIP2PY_VECTOR_FUNCTION HIP2PY_VECTOR operator-(HIP2PY_VECTOR a) { return ::operator*= <T, Rank>(a, HIP2PY_VECTOR(-1)); }
HIP2PY_VECTOR_FUNCTION HIP2PY_VECTOR operator~(HIP2PY_VECTOR a) { return ::operator^= <T, Rank>(a, HIP2PY_VECTOR(-1)); }
HIP2PY_VECTOR_FUNCTION HIP2PY_VECTOR& operator++(HIP2PY_VECTOR& a) { return a += 1; }
HIP2PY_VECTOR_FUNCTION HIP2PY_VECTOR& operator--(HIP2PY_VECTOR& a) { return a -= 1; }
HIP2PY_VECTOR_FUNCTION HIP2PY_VECTOR operator++(HIP2PY_VECTOR& a, int) {
  HIP2PY_VECTOR before = a;
  ++a;
  return before;
}
HIP2PY_VECTOR_FUNCTION HIP2PY_VECTOR operator--(HIP2PY_VECTOR& a, int) {
  HIP2PY_VECTOR before = a;
  --a;
  return before;
}

HIP2PY_VECTOR_FUNCTION bool operator==(const HIP2PY_VECTOR& a, const HIP2PY_VECTOR& b) {
  bool same = a.x == b.x;
  if constexpr (Rank > 1) same &= a.y == b.y;
  if constexpr (Rank > 2) same &= a.z == b.z;
  if constexpr (Rank > 3) same &= a.w == b.w;
  return same;
}
HIP2PY_SCALAR_FUNCTION bool operator==(const HIP2PY_VECTOR& a, From b) { return a == HIP2PY_VECTOR(b); }
HIP2PY_SCALAR_FUNCTION bool operator==(From a, const HIP2PY_VECTOR& b) { return HIP2PY_VECTOR(a) == b; }
HIP2PY_VECTOR_FUNCTION bool operator!=(const HIP2PY_VECTOR& a, const HIP2PY_VECTOR& b) { return !(a == b); }
HIP2PY_SCALAR_FUNCTION bool operator!=(const HIP2PY_VECTOR& a, From b) { return !(a == b); }
HIP2PY_SCALAR_FUNCTION bool operator!=(From a, const HIP2PY_VECTOR& b) { return !(a == b); }

}  // extern "C++"

#define HIP2PY_VECTOR_TYPES(name, T)          \
  using name##1 = HIP_vector_type<T, 1>;      \
  using name##2 = HIP_vector_type<T, 2>;      \
  using name##3 = HIP_vector_type<T, 3>;      \
  using name##4 = HIP_vector_type<T, 4>;
#define HIP2PY_MAKE static inline __host__ __device__ constexpr
#define HIP2PY_VALUE(type) type
#else
#define HIP2PY_VECTOR_TYPES(name, T)                                         \
  typedef struct { T x; } name##1;                                           \
  typedef struct __align__(2 * sizeof(T)) { T x, y; } name##2;               \
  typedef struct { T x, y, z; } name##3;                                     \
  typedef struct __align__(4 * sizeof(T)) { T x, y, z, w; } name##4;
#define HIP2PY_MAKE static inline
#define HIP2PY_VALUE(type) (type)
#endif

#define HIP2PY_VECTOR_FAMILY(name, T)                                                                         \
  HIP2PY_VECTOR_TYPES(name, T)                                                                                \
  HIP2PY_MAKE name##1 make_##name##1(T x) { return HIP2PY_VALUE(name##1){x}; }                                \
  HIP2PY_MAKE name##2 make_##name##2(T x, T y) { return HIP2PY_VALUE(name##2){x, y}; }                        \
  HIP2PY_MAKE name##3 make_##name##3(T x, T y, T z) { return HIP2PY_VALUE(name##3){x, y, z}; }                \
  HIP2PY_MAKE name##4 make_##name##4(T x, T y, T z, T w) { return HIP2PY_VALUE(name##4){x, y, z, w}; }

HIP2PY_VECTOR_FAMILY(char, char)
HIP2PY_VECTOR_FAMILY(uchar, unsigned char)
HIP2PY_VECTOR_FAMILY(short, short)
HIP2PY_VECTOR_FAMILY(ushort, unsigned short)
HIP2PY_VECTOR_FAMILY(int, int)
HIP2PY_VECTOR_FAMILY(uint, unsigned int)
HIP2PY_VECTOR_FAMILY(long, long)
HIP2PY_VECTOR_FAMILY(ulong, unsigned long)
HIP2PY_VECTOR_FAMILY(longlong, long long)
HIP2PY_VECTOR_FAMILY(ulonglong, unsigned long long)
HIP2PY_VECTOR_FAMILY(float, float)
HIP2PY_VECTOR_FAMILY(double, double)
