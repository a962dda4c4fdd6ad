// Each directed operation gives what the CPU gives in that rounding mode.
#include "checked.h"

#include <cfenv>
#include <cfloat>

struct Inputs {
  float a, b, c;
  double x, y, z;
  long long n;
};

#define OPERATIONS(F)                                                                                 \
  F(__fadd, (a, b), a + b) F(__fsub, (a, b), a - b) F(__fmul, (a, b), a * b) F(__fdiv, (a, b), a / b) \
  F(__frcp, (a), 1 / a) F(__fsqrt, (fabsf(a)), sqrtf(fabsf(a))) F(__fmaf, (a, b, c), fmaf(a, b, c))   \
  F(__dadd, (x, y), x + y) F(__dmul, (x, y), x * y) F(__ddiv, (x, y), x / y)                          \
  F(__dsqrt, (fabs(x)), sqrt(fabs(x))) F(__double2float, (x), float(x))                               \
  F(__int2float, (int(n)), float(int(n))) F(__ll2float, (n), float(n)) F(__ll2double, (n), double(n)) \
  F(__ull2float, (n), float(uint64_t(n))) F(__double2ll, (n / 4096 * 0.25), llrint(n / 4096 * 0.25)) \
  F(__fma, (x, y, z), fma(x, y, z))
#define COUNT(...) +1
const int OPERATION_COUNT = 0 OPERATIONS(COUNT), SAMPLES = 8192;

__global__ void compute(const Inputs* inputs, double* results) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  auto [a, b, c, x, y, z, n] = inputs[i];
  double* next = results + 4 * OPERATION_COUNT * i;
#define COMPUTE(name, arguments, reference) \
  *next++ = name##_rn arguments, *next++ = name##_rz arguments, *next++ = name##_ru arguments, *next++ = name##_rd arguments;
  OPERATIONS(COMPUTE)
}

void compare(const char* name, int mode, double result, double wanted) {
  if (memcmp(&result, &wanted, 8) && (result == result || wanted == wanted))
    printf("%s in mode %x is %a, not %a\n", name, mode, result, wanted);
}

__attribute__((optnone, noinline)) void check(Inputs inputs, const double* results) {
  auto [a, b, c, x, y, z, n] = inputs;
#define CHECK(name, arguments, reference)                                  \
  for (int mode : {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD}) { \
    fesetround(mode);                                                      \
    double wanted = reference;                                             \
    fesetround(FE_TONEAREST);                                              \
    compare(#name, mode, *results++, wanted);                              \
  }
  OPERATIONS(CHECK)
}

int main() {
  Inputs* inputs = managed<Inputs>(SAMPLES);
  double* results = managed<double>(4 * OPERATION_COUNT * SAMPLES);
  uint64_t seed = 0;
  auto number = [&](int spread) { return ldexp(int64_t(scramble(seed++)), int(scramble(seed++) % (2 * spread)) - spread - 63); };
  for (int i = 0; i < SAMPLES; ++i) {
    int spread = i % 2 ? 4 : 127, wide = i % 4 ? spread + 40 : 1075;
    double x = number(wide), y = number(i % 4 ? 30 : wide);
    inputs[i] = {float(number(spread)), float(number(spread)), float(number(spread)), x, y, i % 3 ? number(wide) : -x * y,
                 int64_t(scramble(seed++)) >> i % 64};
  }
  // Every triple of the numbers at the edges.
  const float floats[] = {0, -0.0f, 1, -1, 3, FLT_MAX, -FLT_MAX, 0x1.8p104f, FLT_MIN, FLT_TRUE_MIN, INFINITY, NAN};
  const double doubles[] = {0, -0.0, 1, -1, 3, DBL_MAX, -DBL_MAX, 0x1.8p971, DBL_MIN, DBL_TRUE_MIN, INFINITY, NAN};
  for (int i = 0; i < 12 * 12 * 12; ++i) {
    int j = i % 12, k = i / 12 % 12, l = i / 144;
    inputs[i] = {floats[j], floats[k], floats[l], doubles[j], doubles[k], doubles[l], i % 2 ? LLONG_MAX : LLONG_MIN};
  }
  compute<<<SAMPLES / 64, 64>>>(inputs, results);
  finish();
  for (int i = 0; i < SAMPLES; ++i) check(inputs[i], results + 4 * OPERATION_COUNT * i);
  printf("%d operations in 4 modes\n", OPERATION_COUNT);
}
