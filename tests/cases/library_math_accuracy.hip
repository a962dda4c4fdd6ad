// Each maths function stays within HIP's bound of the long double result: on random bits, on a range where
// it is interesting, and on every pair of special values. An argument sets the number of samples.
#include "checked.h"

#include <vector>

using Wide = long double;
const Wide PI = 3.141592653589793238462643383279502884L;
int samples = 1 << 13;

Wide sinpi_reference(Wide x) {
  Wide r = remainderl(x, 2);
  Wide sine = sinl(PI * (fabsl(r) > 0.5L ? copysignl(1, r) - r : r));
  return sine == 0 ? copysignl(0, x) : sine;
}
Wide cospi_reference(Wide x) { return sinpi_reference(0.5L - fabsl(remainderl(x, 2))); }

// Bisects over the bits of a positive double, then takes one linear step.
Wide solve(Wide (*function)(Wide), Wide wanted, bool rising) {
  uint64_t low = 0, high = __builtin_bit_cast(uint64_t, 30.0);
  while (high - low > 1) {
    uint64_t middle = (low + high) / 2;
    ((function(__builtin_bit_cast(double, middle)) < wanted) == rising ? low : high) = middle;
  }
  Wide a = __builtin_bit_cast(double, low), b = __builtin_bit_cast(double, high);
  return a + (b - a) * ((wanted - function(a)) / (function(b) - function(a)));
}
Wide erfcinv_reference(Wide y);
Wide erfinv_reference(Wide x) {
  if (x == 0 || x != x) return x;
  return copysignl(fabsl(x) > 0.5L ? erfcinv_reference(1 - fabsl(x)) : solve(erfl, fabsl(x), true), x);
}
Wide erfcinv_reference(Wide y) {
  if (!(y > 0)) return y == 0 ? INFINITY : NAN;
  return y < 0.5L ? solve(erfcl, y, false) : erfinv_reference(1 - y);
}
Wide erfcx_reference(Wide x) {
  if (x > 100) return (1 - (0.5L - (0.75L - (1.875L - 6.5625L / (x * x)) / (x * x)) / (x * x)) / (x * x)) / x / sqrtl(PI);
  Wide square = x * x, result = expl(square) * erfcl(x);
  return std::isfinite(result) ? result * (1 + fmal(x, x, -square)) : result;
}
Wide normcdf_reference(Wide x) {
  const Wide root_half = 0.707106781186547524400844362104849039L, root_half_low = 1.895032558893257e-20L;
  Wide t = -x * root_half, result = erfcl(t) / 2;
  return t > 1 && t < 100 ? result * (1 - 2 * t * (fmal(-x, root_half, -t) - x * root_half_low)) : result;
}
Wide bessel_i(int order, Wide x) {
  Wide term = order ? x / 2 : 1, sum = term;
  for (int k = 1; k < 2000 && fabsl(term) > 1e-22L * fabsl(sum); ++k) sum += term *= x * x / 4 / k / (k + order);
  return x != x ? x : sum;
}

// name, device expression, reference, range of interest, bound in float, bound in double
#define EXPONENTIALS(F)                                                      \
  F(exp, exp(x), expl(x), 90, 2, 1) F(exp2, exp2(x), exp2l(x), 150, 2, 1)    \
  F(exp10, exp10(x), exp10l(x), 45, 2, 1) F(expm1, expm1(x), expm1l(x), 3, 1, 1) \
  F(log, log(x), logl(x), 4, 1, 1) F(log2, log2(x), log2l(x), 4, 1, 1)       \
  F(log10, log10(x), log10l(x), 4, 2, 1) F(log1p, log1p(x), log1pl(x), 2, 1, 1) \
  F(sinh, sinh(x), sinhl(x), 3, 3, 2) F(cosh, cosh(x), coshl(x), 3, 2, 1) F(tanh, tanh(x), tanhl(x), 3, 2, 1)
#define POWERS(F)                                                                                \
  F(pow, pow(x, y), powl(x, y), 25, 4, 2) F(pow_whole, pow(x, rint(y)), powl(x, rintl(y)), 25, 4, 2) \
  F(pow_large, pow(1 + x / 4096, y), powl(T(1 + x / 4096), y), 2000, 4, 2)                       \
  F(powi, pow(x, small(y)), powl(x, small(y)), 20, 2, 2)                                         \
  F(cbrt, cbrt(x), cbrtl(x), 100, 1, 1) F(rcbrt, rcbrt(x), 1 / cbrtl(x), 100, 1, 1)              \
  F(rsqrt, rsqrt(x), 1 / sqrtl(x), 100, 2, 1) F(hypot, hypot(x, y), hypotl(x, y), 10, 3, 2)      \
  F(rhypot, rhypot(x, y), 1 / hypotl(x, y), 10, 2, 2)                                            \
  F(norm3d, norm3d(x, y, x), hypotl(hypotl(x, y), x), 10, 3, 2)
#define CIRCULAR(F)                                                                              \
  F(sin, sin(x), sinl(x), 10, 2, 2) F(cos, cos(x), cosl(x), 3e5, 2, 2) F(tan, tan(x), tanl(x), 10, 4, 2) \
  F(sinpi, sinpi(x), sinpi_reference(x), 3, 2, 2) F(cospi, cospi(x), cospi_reference(x), 3, 2, 2) \
  F(asin, asin(x), asinl(x), 1, 2, 2) F(acos, acos(x), acosl(x), 1, 2, 2)                        \
  F(atan, atan(x), atanl(x), 3, 2, 2) F(atan2, atan2(x, y), atan2l(x, y), 3, 3, 2)
#define EXACT(F)                                                                                 \
  F(round, round(x), roundl(x), 9, 0, 0) F(fmod, fmod(x, y), fmodl(x, y), 9, 0, 0)               \
  F(remainder, remainder(x, y), remainderl(x, y), 9, 0, 0) F(logb, logb(x), logbl(x), 9, 0, 0)   \
  F(ldexp, ldexp(x, small(y)), ldexpl(x, small(y)), 2000, 0, 0)                                  \
  F(nextafter, nextafter(x, y), std::nextafter(T(x), T(y)), 9, 0, 0)                             \
  F(fdim, fdim(x, y), std::fdim(T(x), T(y)), 9, 0, 0) F(modf, modf(x, &whole), modfl(x, &whole), 9, 0, 0) \
  F(frexp, frexp(x, &count), frexpl(x, &count), 9, 0, 0)                                         \
  F(frexp_exponent, (frexp(x, &count), count), (frexpl(x, &count), count), 9, 0, 0)              \
  F(remquo, (remquo(x, y, &count), x == 0 || y != y || y == 0 || x - x != 0 ? 0 : count % 8),    \
    (remquol(x, y, &count), x == 0 || y != y || y == 0 || x - x != 0 ? 0 : count % 8), 99, 0, 0)
#define SPECIAL(F)                                                                               \
  F(erf, erf(x), erfl(x), 5, 2, 2) F(erfc, erfc(x), erfcl(x), 9, 4, 5)                           \
  F(erfcx, erfcx(x), erfcx_reference(x), 30, 4, 4) F(erfinv, erfinv(x), erfinv_reference(x), 1, 2, 5) \
  F(erfcinv, erfcinv(x), erfcinv_reference(x), 2, 4, 6) F(normcdf, normcdf(x), normcdf_reference(x), 30, 5, 5) \
  F(normcdfinv, normcdfinv(x), 0 - sqrtl(2) * erfcinv_reference(2 * x), 1, 5, 6)                 \
  F(asinh, asinh(x), asinhl(x), 3, 3, 2) F(tgamma, tgamma(x), tgammal(x), 30, 5, 10)             \
  F(cyl_bessel_i0, cyl_bessel_i0(x), bessel_i(0, x), 40, 6, 6)                                   \
  F(cyl_bessel_i1, cyl_bessel_i1(x), bessel_i(1, x), 40, 6, 6)

template <class T> __host__ __device__ int small(T x) { return x > -3000 && x < 3000 ? int(x) : 3; }

template <class T> void fill(T* xs, T* ys, double range) {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special;
  for (T size : {T(0), T(0.5), T(1), T(2), T(3), T(2.5), T(1e10), Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity()})
    special.insert(special.end(), {size, -size});
  special.push_back(Limits::quiet_NaN());
  for (size_t i = 0; i < size_t(samples); ++i) {
    for (T* values : {xs, ys}) {
      uint64_t bits = scramble(2 * i + (values == ys));
      memcpy(values + i, &bits, sizeof(T));
      if (i % 4 || values[i] != values[i]) values[i] = T(int64_t(bits) * 0x1p-63 * range);
    }
    if (i < special.size() * special.size()) xs[i] = special[i % special.size()], ys[i] = special[i / special.size()];
  }
}

// How many steps lie between two floats. A NaN or a wrong sign is infinitely far away.
template <class T> double distance(T a, T b) {
  if (a != a || b != b) return a != a && b != b ? 0 : INFINITY;
  if (std::signbit(a) != std::signbit(b)) return INFINITY;
  using Bits = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;
  return std::abs(__builtin_bit_cast(Bits, a) - __builtin_bit_cast(Bits, b));
}

template <class T, class Reference> void judge(const char* name, T* xs, T* ys, T* results, Reference reference, int bound) {
  for (int i = 0; i < samples; ++i) {
    T wanted = T(reference(xs[i], ys[i]));
    if (distance(results[i], wanted) <= bound) continue;
    printf("%s(%a, %a) is %a, not %a\n", name, double(xs[i]), double(ys[i]), double(results[i]), double(wanted));
    return;
  }
}

#define COUNT(...) +1
#define FILL(name, computed, reference, range, ...) fill(xs + at, ys + at, range), at += samples;
#define COMPUTE(name, computed, ...) x = xs[at], y = ys[at], results[at] = computed, at += samples;
#define JUDGE(name, computed, reference, range, single, twice)                                                  \
  judge(#name, xs + at, ys + at, results + at, [&](Wide x, Wide y) { return reference; }, sizeof(T) == 4 ? single : twice); \
  at += samples;
#define SWEEP(table)                                                                           \
  template <class T> __global__ void compute_##table(T* xs, T* ys, T* results, int samples) {  \
    int at = blockIdx.x * blockDim.x + threadIdx.x, count;                                     \
    T x, y, whole;                                                                             \
    table(COMPUTE)                                                                             \
  }                                                                                            \
  template <class T> void sweep_##table() {                                                    \
    int functions = 0 table(COUNT), at = 0, count;                                             \
    Wide whole;                                                                                \
    T *xs = managed<T>(functions * samples), *ys = managed<T>(functions * samples), *results = managed<T>(functions * samples); \
    table(FILL)                                                                                \
    compute_##table<<<samples / 256, 256>>>(xs, ys, results, samples);                         \
    finish();                                                                                  \
    at = 0;                                                                                    \
    table(JUDGE)                                                                               \
    printf(#table ": %d functions in %zu bytes\n", functions, sizeof(T));                      \
    for (T* values : {xs, ys, results}) assert(hipFree(values) == hipSuccess);                 \
  }
SWEEP(EXPONENTIALS)
SWEEP(POWERS)
SWEEP(CIRCULAR)
SWEEP(EXACT)
SWEEP(SPECIAL)

// libstdc++ lacks these names, and HIP gives them to both sides.
__host__ __device__ float standard_names(float x) { return std::floorf(std::sqrtf(x)); }

// Programs truncate these, so near is not enough.
__device__ void exact_results() {
  int n = threadIdx.x % 10 + 1, base = threadIdx.x / 10 + 1, power = 1, ten = 1;
  for (int k = 0; k < n; ++k) power *= k < 6 ? base : 1, ten *= k < 9 ? 10 : 1;
  assert(powf(base, min(n, 6)) == power && pow(double(base), double(min(n, 6))) == power);
  assert(log2f(1 << n) == n && log2(double(1 << n)) == n && exp2f(n) == 1 << n);
  assert(log10f(ten) == min(n, 9) && log10(double(ten)) == min(n, 9) && exp10(double(min(n, 9))) == ten);
  assert(standard_names(n * n + 1) == n);
  assert(cbrtf(base * base * base) == base && cbrt(double(n * n * n)) == n);
}

template <class T> void sweep_all() {
  sweep_EXPONENTIALS<T>(), sweep_POWERS<T>(), sweep_CIRCULAR<T>(), sweep_EXACT<T>(), sweep_SPECIAL<T>();
}

int main(int argc, char** argv) {
  if (argc > 1) samples = atoi(argv[1]);
  assert(standard_names(10) == 3);
  sweep_all<float>();
  sweep_all<double>();
  RUN(exact_results, 160);
}
